"""Resolves a Python name through classes and imports to the constant or outside package behind it."""

from __future__ import annotations

import builtins
import re
from collections.abc import Hashable, Iterator

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.language import Callee, Definition, Outside, Reference, Target, Unreadable
from bicameral.locator.languages.python.bindings import (
    STAR,
    Binding,
    Class,
    Import,
    Value,
    bindings_of,
    instance_values,
)
from bicameral.locator.languages.python.modules import module_named
from bicameral.locator.languages.shared.values import IMPORTED, constants_among, is_first_visit, position_of

SUPER = "(super)"  # the head of a path that is read from `super()`
_MAX_STEPS = 60
_DJANGO_SETTINGS = ("settings.py", *(f"settings/{name}.py" for name in ("__init__", "base", "common", "production")))

Path = tuple[str, ...]


class Lookup:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._visited: set[Hashable] = set()
        self._spelling = ""
        self._read_at: tuple[CodeFile, int] | None = None

    def resolve(self, code: CodeFile, scope: str, reference: Reference) -> list[Target]:
        path = reference.path
        self._spelling = path[0]
        position = position_of(reference)
        self._read_at = code, position
        if path[0] == IMPORTED:
            return constants_among(self._in_import(code, Import(path[1], ()), path[2:]))
        if path[0] == SUPER:
            return self._in_bases(code, code.class_around(scope), path[1:]) if path[1:] else []
        if path[0] in ("self", "cls"):
            owner, path = code.class_around(scope), path[2:] if path[1:2] == ("__class__",) else path[1:]
            return constants_among(self._in_class(code, owner, path)) if owner and path else []
        owner = scope
        while owner:
            kinds = {symbol.kind for symbol in code.symbols_named(owner)}
            is_searched = not reference.is_in_function if "class" in kinds else reference.is_outer_local
            bindings = bindings_of(code, owner).get(path[0]) if is_searched and scope != f"{owner}.{path[0]}" else None
            if bindings and not _holds(bindings[0], position):  # `LIMIT = LIMIT` reads from further out
                return [target for binding in bindings for target in self._in_binding(code, owner, binding, path)]
            owner = owner.rpartition(".")[0]
        if reference.is_outer_local:
            return []
        found = list(self._in_module(code, path))
        if not hasattr(builtins, path[0]):
            return found or self._from_outside_stars(code, path[0])
        is_shadowed = path[0] != scope.partition(".")[0] and any(isinstance(target, Callee) for target in found)
        return [*found, Outside(path[0], "the repository")] if is_shadowed else found

    def _from_outside_stars(self, code: CodeFile, name: str) -> list[Target]:
        table = bindings_of(code, "")
        modules = sorted(source.module for source in table.get(STAR, ()) if isinstance(source, Import))
        outside = (each for each in modules if not each.startswith(".") and not module_named(self._files, code, each))
        return [] if name in table else [Outside(name, f"{module}.{name}") for module in outside]

    def _in_module(self, code: CodeFile, path: Path) -> Iterator[Target]:
        if not is_first_visit(self._visited, (code.path, "", path), _MAX_STEPS):
            return
        table = bindings_of(code, "")
        bindings = table.get(path[0], ())
        for binding in bindings:
            yield from self._in_binding(code, "", binding, path)
        if path[1:]:
            for binding in table.get(".".join(path[:2]), ()):  # `Class.LIMIT = 5`, further down
                yield from self._in_binding(code, path[0], binding, path[1:])
        if STAR in table and not path[0].startswith("_"):
            names = list(table)
            if not bindings or names.index(path[0]) < names.index(STAR) or len(table[STAR]) > 1:
                yield from self._in_star_imports(code, table[STAR], path)
        if code.has_errors and _error_may_hide(code, path[0]):
            yield Unreadable(path[0])

    def _in_star_imports(self, code: CodeFile, sources: list[Binding], path: Path) -> list[Target]:
        for source in reversed(sources):
            module = module_named(self._files, code, source.module) if isinstance(source, Import) else None
            if module and (found := list(self._in_module(module, path))):
                return found
        return []

    def _in_binding(self, code: CodeFile, owner: str, binding: Binding, path: Path) -> Iterator[Target]:
        """`path` starts with the name that is bound."""
        name, rest = path[0], path[1:]
        if isinstance(binding, Value):
            dotted = f"{owner}.{name}" if owner else name
            yield Definition(code, dotted, binding.start_byte, binding.end_byte, binding.implied)
            if binding.source and rest:
                yield from constants_among(self._in_module(code, (*binding.source, *rest)))
        elif isinstance(binding, Import):
            found = list(self._in_import(code, binding, rest))
            if all(isinstance(target, Callee) for target in found) and binding.path and binding.path[-1] != name:
                found.append(Outside(self._spelling, binding.path[-1]))
            yield from found
        else:
            if not owner:
                yield Callee(self._spelling, code, binding.name)
            if isinstance(binding, Class) and rest:
                yield from constants_among(self._in_class(code, binding.name, rest))
            elif isinstance(binding, Class) and binding.is_enum and self._read_at and not _is_type(*self._read_at):
                # `Role(value)`, `Role[name]` and `for role in Role` can reach any member.
                members = (code.symbols_named(f"{binding.name}.{key}") for key in bindings_of(code, binding.name))
                constants = (symbol for symbols in members for symbol in symbols if symbol.kind == "constant")
                yield from (Definition(code, each.name, each.start_byte, each.end_byte) for each in constants)

    def _in_class(self, code: CodeFile, name: str, path: Path) -> Iterator[Target]:
        if not is_first_visit(self._visited, (code.path, name, path), _MAX_STEPS):
            return
        if code.has_errors and _error_may_hide(code, path[0]):
            yield Unreadable(path[0])
        bindings = bindings_of(code, name).get(path[0], ())
        for binding in (*bindings, *instance_values(code, name).get(path[0], ())):
            yield from self._in_binding(code, name, binding, path)
        if not bindings:
            yield from self._in_bases(code, name, path)

    def _in_bases(self, code: CodeFile, name: str, path: Path) -> list[Target]:
        """A base that only inherits the member may share its ancestor with a later base, which then comes first."""
        owner, _, own_name = name.rpartition(".")
        found: list[Target] = []
        for definition in bindings_of(code, owner).get(own_name, ()):
            if not isinstance(definition, Class):
                continue
            for base in definition.bases:
                found += constants_among(self._in_module(code, (*base, *path)))
                if any(target.name == f"{base[-1]}.{path[0]}" for target in found):
                    return found
        return found

    def _in_import(self, code: CodeFile, source: Import, rest: Path) -> Iterator[Target]:
        name, path = source.module, (*source.path, *rest)
        module = module_named(self._files, code, name)
        is_inside = module is not None or name.startswith(".")
        while path:
            if module and (bindings := bindings_of(module, "").get(path[0])):
                found = list(self._in_module(module, path))
                if found or not isinstance(bindings[-1], Import):
                    yield from found
                    return
            is_package = module is None or module.path.endswith(("__init__.py", "__init__.pyi"))
            inner_name = name + path[0] if name.endswith(".") else f"{name}.{path[0]}"
            inner = module_named(self._files, code, inner_name) if is_package else None
            if inner is None and module:
                yield from self._in_module(module, path)
                return
            name, module, path = inner_name, inner, path[1:]
            is_inside |= module is not None
        if not is_inside:
            yield Outside(self._spelling, ".".join((source.module, *source.path)))
            if (source.module, *source.path) == ("django.conf", "settings") and rest:
                yield from self._in_django_settings(rest)

    def _in_django_settings(self, path: Path) -> Iterator[Target]:
        """Which module is in force is chosen at run time, so each with a usual name counts."""
        for file in (file for ending in _DJANGO_SETTINGS for file in self._files.paths_ending(ending)):
            if module := self._files.code(file):
                yield from constants_among(self._in_module(module, path))


def _holds(binding: Binding, byte: int) -> bool:
    return isinstance(binding, Value) and binding.start_byte <= byte < binding.end_byte


def _is_type(code: CodeFile, byte: int) -> bool:
    """Whether the name here is in an annotation, or is what a value is tested or cast against."""
    around = ancestors_at(code.root, byte, byte + 1)
    callees = [node.children[0].text for node in around if node.type == "call"]
    return callees[-1:] in ([b"isinstance"], [b"cast"]) or any(node.type == "type" for node in around)


def _error_may_hide(code: CodeFile, name: str) -> bool:
    """Whether a line that seems to bind the name has a syntax error, or was swallowed by one."""
    word = re.escape(name.encode())
    binding = rb"(?m)^(?:[ \t]*%s[ \t]*(?:[:=].*)?|(?:from|import)\b.*\b%s\b.*|[ \t]+%s,[ \t]*)$" % (word, word, word)
    for match in re.finditer(binding, code.data):
        if any(start < match.end() and end > match.start() for start, end in code.errors):
            return True
        is_top_level = not match[0][:1].isspace()
        if is_top_level and name not in bindings_of(code, ""):
            return True
    return False
