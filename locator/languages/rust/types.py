"""Rust's types: which item a written type means, and which functions its `impl` blocks and traits give it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Definition, Target
from bicameral.locator.languages.rust.imports import Path
from bicameral.locator.languages.rust.items import Extent, items_around, items_of
from bicameral.locator.languages.rust.lookup import Lookup, TypeLookup
from bicameral.locator.languages.rust.rules import OWN_MODULE
from bicameral.locator.languages.rust.signatures import BOUNDS, TUPLE, Signature, signature_at, written_type
from bicameral.locator.languages.shared.members import ARRAY, TypeName, TypeVariables
from bicameral.locator.languages.shared.values import TYPE_SUFFIX

# A method called on one of these is its content's.
POINTERS = frozenset({"Box", "Arc", "Rc", "Pin", "Cow", "Ref", "RefMut", "MutexGuard", "Lazy", "LazyLock"})
# A derive or a blanket `impl` gives these, so a type that doesn't declare one isn't searched for it.
DERIVED_METHODS = frozenset(
    {"clone", "default", "eq", "ne", "cmp", "partial_cmp", "hash", "fmt", "into", "try_into", "to_string", "to_owned"}
)
_IMPLEMENTED = re.compile(r"\bimpl\b[^{;]{0,400}")
_MAX_DEPTH = 12
_MAX_TRAITS = 32


class Type(NamedTuple):
    """Wherever a type is optional, None means that it isn't known."""

    name: str  # empty where all that is known is that it isn't the repository's
    arguments: tuple[Type | None, ...] = ()
    code: CodeFile | None = None  # None outside the repository
    extent: Extent = (0, 0)

    @property
    def identity(self) -> tuple[str, str, Extent]:
        return self.name, self.code.path if self.code else "", self.extent

    @property
    def signature(self) -> Signature | None:
        return signature_at(self.code, self.extent) if self.code else None

    def argument(self, index: int) -> Type | None:
        return self.arguments[index] if index < len(self.arguments) else None


Bindings = Mapping[str, Type | None]


class Method(NamedTuple):
    """Or a free function."""

    code: CodeFile
    extent: Extent
    bindings: Bindings


class Types:
    """Remembers its answers, so it serves one view of the repository."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._found: dict[tuple[type[Lookup], str, int, Path], list[Target]] = {}

    def look_up(self, lookup: type[Lookup], code: CodeFile, position: int, path: Path) -> list[Target]:
        key = lookup, code.path, next((items.start_byte for items in items_around(code, position)), 0), path
        if key not in self._found:
            path = (OWN_MODULE, *path[1:]) if path[0] == "self" else path
            self._found[key] = lookup(self._files).resolve(code, position, path)
        return self._found[key]

    def resolve(self, code: CodeFile, written: TypeName | None, bindings: Bindings, depth: int = 0) -> Type | None:
        if written is None or depth > _MAX_DEPTH:
            return None
        path, name = written.path, written.path[-1]
        if path[0] in bindings or path[0] == "Self":
            return _shallow(bindings.get(name)) if len(path) == 1 else None
        arguments = tuple(self.resolve(code, argument, bindings, depth + 2) for argument in written.arguments)
        if name == BOUNDS:
            traits = (each.arguments if each.name == BOUNDS else (each,) for each in arguments if each)
            return Type(BOUNDS, tuple(trait for group in traits for trait in group))
        found = [] if name in (TUPLE, ARRAY) else self.look_up(TypeLookup, code, written.position, path)
        item = next((each for each in found if isinstance(each, Definition)), None)
        if item is None:
            return arguments[0] if name in POINTERS and arguments else Type(name, arguments)
        named = Type(item.name, arguments, item.code, (item.start_byte, item.end_byte))
        if (signature := named.signature) and signature.kind == "type_item":
            return self.resolve(item.code, signature.type, bindings_of(named), depth + 1)
        return named if signature and signature.kind.endswith("_item") else None

    def of_constant(self, code: CodeFile, position: int, path: Path) -> Type | None:
        for found in self.look_up(Lookup, code, position, path):
            if isinstance(found, Definition) and found.name.endswith(TYPE_SUFFIX):
                declared = found.code.root.descendant_for_byte_range(found.start_byte, found.end_byte)
                return self.resolve(found.code, written_type(declared), {})
        return None

    def with_bounds(self, code: CodeFile, variables: TypeVariables, outer: Bindings) -> dict[str, Type | None]:
        """A variable stands for the traits that it must have."""
        unknown = {**outer, **dict.fromkeys(variables)}
        return {**outer, **{name: self.resolve(code, bounds, unknown) for name, bounds in variables.items()}}

    def field(self, owner: Type | None, name: str) -> Type | None:
        if owner and owner.name == TUPLE and name.isdecimal():
            return owner.argument(int(name))
        if owner is None or owner.code is None or (signature := owner.signature) is None:
            return unless_involved([owner])
        return self.resolve(owner.code, signature.fields.get(name), {**bindings_of(owner), "Self": owner})

    def methods(self, owner: Type, name: str, caller: CodeFile) -> list[Method]:
        """Its own, or else those of its traits. Files beside its own are read only if they have to be."""
        signature = owner.signature
        if owner.name == BOUNDS or (signature and signature.kind == "trait_item"):
            return self._in_traits(owner.arguments if owner.name == BOUNDS else [owner], name, owner)
        near = {code.path: code for code in (owner.code, caller) if code}
        found = self._in_implementations(owner, name, near.values())
        if found or owner.code is None or name in DERIVED_METHODS:
            return found
        folders = dict.fromkeys((posixpath.dirname(owner.code.path), owner.code.path.removesuffix(".rs")))
        paths = (path for folder in folders for path in self._files.list_folder(folder) if path.endswith(".rs"))
        others = (self._files.code(path) for path in paths if path not in near)
        return self._in_implementations(owner, name, (code for code in others if code and owner.name in _heads(code)))

    def _in_implementations(self, owner: Type, name: str, files: Iterable[CodeFile]) -> list[Method]:
        inherent: list[Method] = []
        of_traits: list[Method] = []
        blocks = ((code, *found) for code in files for found in self._implementations(owner, name, code))
        for code, block, bindings in blocks:
            methods = [Method(code, extent, bindings) for extent in block.functions.get(name, ())]
            traits = (self.resolve(code, trait, bindings) for trait in block.traits)
            (of_traits if block.traits else inherent).extend(methods or self._in_trait(next(traits, None), name, owner))
        return inherent or of_traits

    def _implementations(self, owner: Type, name: str, code: CodeFile) -> Iterator[tuple[Signature, Bindings]]:
        """The blocks that may give a type a function of this name."""
        extents = (each for items in items_of(code).values() for each in items.implementations.get(owner.name, ()))
        blocks = (signature_at(code, extent) for extent in extents)
        for block in (block for block in blocks if block.traits or name in block.functions):
            bindings: dict[str, Type | None] = dict.fromkeys(block.variables)
            implemented = self.resolve(code, block.type, bindings)
            if block.type and implemented and _may_be(implemented, owner):
                for written, argument in zip(block.type.arguments, owner.arguments, strict=False):
                    if written and written.path[0] in bindings:
                        bindings[written.path[0]] = argument
                yield block, {**bindings, "Self": owner}

    def _in_traits(self, traits: Iterable[Type | None], name: str, owner: Type) -> list[Method]:
        """With the traits that they require."""
        pending = list(traits)
        for trait in pending:
            if found := self._in_trait(trait, name, owner):
                return found
            if trait and trait.code and (signature := trait.signature) and len(pending) < _MAX_TRAITS:
                pending.extend(self.resolve(trait.code, required, {}) for required in signature.traits)
        return []

    def _in_trait(self, trait: Type | None, name: str, owner: Type) -> list[Method]:
        if trait is None or trait.code is None or (signature := trait.signature) is None:
            return []
        bindings = {**bindings_of(trait), "Self": owner}
        return [Method(trait.code, extent, bindings) for extent in signature.functions.get(name, ())]


def bindings_of(owner: Type) -> dict[str, Type | None]:
    signature = owner.signature
    return {name: owner.argument(index) for index, name in enumerate(signature.variables if signature else ())}


def unless_involved(types: Iterable[Type | None]) -> Type | None:
    """Outside code can only give back a value of the repository's if it was told of one."""
    pending = list(types)
    while pending:
        each = pending.pop()
        if each is None or each.code:
            return None
        pending += each.arguments
    return Type("")


def _may_be(implemented: Type, owner: Type) -> bool:
    """`impl Door<Open>` says nothing of a `Door<Shut>`."""
    pairs = zip(implemented.arguments, owner.arguments, strict=False)
    known = [(one, other) for one, other in pairs if one and other and other.name not in ("", BOUNDS)]
    return implemented.identity == owner.identity and all(one.name == other.name for one, other in known)


def _shallow(bound: Type | None, depth: int = 4) -> Type | None:
    """A method that returns `Pair<T, T>` would double a type at each link of a chain."""
    if bound is None or depth == 0:
        return None
    return bound._replace(arguments=tuple(_shallow(argument, depth - 1) for argument in bound.arguments))


def _heads(code: CodeFile) -> frozenset[str]:
    """The words that head a file's `impl` blocks, found without parsing it."""
    return code.cached("impl words", lambda: frozenset(re.findall(r"\w+", " ".join(_IMPLEMENTED.findall(code.text)))))
