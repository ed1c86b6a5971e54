"""The names that a Java or C# file imports and uses. Either may use a class without ever importing it by name."""

from __future__ import annotations

import posixpath
import re
from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.names import (
    EVERY_NAME,
    MAX_PIECES,
    FileUse,
    IsWanted,
    Name,
    Names,
    Use,
    bare_pieces,
    is_under,
    members,
    name_of,
)
from bicameral.locator.languages.shared.classes import ClassLookup, ClassPart
from bicameral.locator.languages.shared.nodes import parts_of, text_of
from bicameral.locator.languages.shared.values import words_in

EVERY_CLASS = "(classes)"  # what an import of a whole namespace is called in the file
_HOLDS_A_CLASS = re.compile(r"^[A-Z]|\.[A-Z]\w*[a-z]|\.\w+\.[A-Z]")
_AS_WRITTEN = ""  # the first piece of a name whose namespace the file doesn't give


class Role(Enum):
    """What a name is declared as, or what its place calls for. A variable hides no type, and a method no variable."""

    TYPE = auto()
    METHOD = auto()
    VALUE = auto()


class _Declared(NamedTuple):
    role: Role
    start_byte: int  # of where it can be seen
    end_byte: int


class ClassNames(Names):
    suffix: str
    chains: Collection[str]  # `a.b`
    generics: Collection[str]  # `a<b>`
    scopes: Collection[str]
    bodies: Collection[str]  # scopes in which the order of declarations doesn't matter
    platform_classes: Collection[str]  # their short names never mean a class of the project

    @property
    @abstractmethod
    def lookup(self) -> ClassLookup: ...

    @abstractmethod
    def role_declared(self, name: Node) -> Role | None:
        """None where a name isn't being declared."""

    @abstractmethod
    def role_read(self, chain: Node, head: Node) -> Role | None:
        """None where a name isn't being read."""

    @abstractmethod
    def is_implied(self, namespace: str) -> bool:
        """Whether the file sees a namespace without importing it."""

    @abstractmethod
    def files_of(self, namespace: Name) -> Sequence[str]:
        """The project's files in a namespace, as far as its name says where they are."""

    @abstractmethod
    def short_names(self, name: Name) -> Iterator[Name]:
        """A full name without its namespace."""

    def may_declare(self, word: str, is_wanted: IsWanted) -> bool:
        """Whether a wanted file may hold a class of this name. It spares reading the others."""
        return any(map(is_wanted, self.files.paths_ending(word + self.suffix)))

    def chain_around(self, word: Node) -> tuple[Node, list[Node]]:
        """The chain, and its words. There are none if it starts with anything but a name."""
        chain = word
        for _ in range(MAX_PIECES):
            parent = chain.parent
            is_generic = parent is not None and parent.type in self.generics and parent.children[0] == chain
            if parent is None or not (is_generic or parent.type in self.chains):
                break
            chain = parent
        return chain, self.words_in_chain(chain)

    def words_in_chain(self, chain: Node) -> list[Node]:
        words, pending = list[Node](), [chain]
        while pending:
            node = pending.pop()
            if node.type in self.generics:
                pending.append(node.children[0])
            elif node.type in self.chains and len(words) + len(pending) < MAX_PIECES and (parts := parts_of(node)):
                pending += [parts[-1]] if node.type.startswith("alias") or not parts[1:] else [parts[-1], parts[0]]
            elif node.type.endswith(("identifier", "predefined_type")):
                words.append(node)
            else:
                return []
        return words

    def read_uses(self, word: Node) -> Iterator[Use]:
        chain, nodes = self.chain_around(word)
        if word not in nodes or any(each.statement[0] <= word.start_byte < each.statement[1] for each in self.imports):
            return
        role = None if self.role_declared(nodes[0]) else self.role_read(chain, nodes[0])
        if role is None or self._is_hidden(nodes[0], role):
            return
        words, extent = [text_of(node) for node in nodes], (nodes[0].start_byte, nodes[-1].end_byte)
        rest = members(words[1:])
        if imported := self.imports_named(words[0]):
            yield from (Use(*extent, each.use.name + rest, each.use.start_byte) for each in imported)
            return
        # `okhttp3.Call` is a class, but `request.LIMIT` is read from an inherited field.
        if role is Role.TYPE or (role is Role.VALUE and _HOLDS_A_CLASS.search(".".join(words))):
            yield Use(*extent, (_AS_WRITTEN, *members(words)))
        for each in self.imports_named(EVERY_NAME):
            yield Use(*extent, each.use.name + members(words), spare=len(rest))

    def spellings(self, use: Use, forbidden: str) -> Iterator[Name]:
        if use.name[0] != _AS_WRITTEN:
            yield use.name
            yield from self.short_names(use.name)
            return
        words = bare_pieces(use.name[1:])
        written = name_of(words)
        yield from self.short_names(written)
        namespace, has_head, _ = f".{forbidden}.".rpartition(f".{words[0]}.")
        if not has_head:
            return
        own = self._project_class(words[0]) if self.files.paths_ending(words[0] + self.suffix) else None
        if not (own and words[0] in self.platform_classes):
            yield written
        namespace = namespace[1:]
        whole = name_of((*namespace.split("."), *words))
        is_meant = namespace and is_under(whole, forbidden)
        if is_meant and (own.declared.namespace == namespace if own else self.is_reached(namespace, words)):
            yield whole

    def is_reached(self, namespace: str, words: list[str]) -> bool:
        """Whether a chain may go on from a namespace."""
        opened = ("".join(each.use.name) for each in self.imports_named(EVERY_CLASS))
        return namespace in opened or self.is_implied(namespace)

    def rule_name(self, use: Use) -> str | None:
        return "".join(use.name).removeprefix(".")

    def file_uses(self, is_wanted: IsWanted) -> Iterator[FileUse]:
        reported = set()  # the namespaces whose import says it all
        for use, local, _, _ in self.imports:
            if local != EVERY_CLASS and (found := self._wanted_class(bare_pieces(use.name), is_wanted)):
                yield FileUse(use.start_byte, use.end_byte, found.code.path)
            elif local != EVERY_NAME and (paths := self.files_of(use.name)) and all(map(is_wanted, paths)):
                reported.add("".join(use.name))
                yield FileUse(use.start_byte, use.end_byte, posixpath.dirname(min(paths)))
        classes = (word for word in words_in(self.code) if word[:1].isupper())
        for word in sorted(word for word in classes if self.may_declare(word, is_wanted)):
            for use in (use for use in self.uses_of(word) if use.name[0] == _AS_WRITTEN):
                words = bare_pieces(use.name[1:])
                found = self._project_class(word) if words[0] == word else self._wanted_class(words, is_wanted)
                if found and is_wanted(found.code.path) and found.declared.namespace not in reported:
                    yield FileUse(use.start_byte, use.end_byte, found.code.path)

    def _wanted_class(self, words: list[str], is_wanted: IsWanted) -> ClassPart | None:
        """The project's class that a qualified name is, or is in."""
        if not any(self.may_declare(word, is_wanted) for word in words[1:]):
            return None
        found, rest = self.lookup.qualified(self.code, tuple(words))
        is_qualified = len(rest) < len(words) - 1
        return next((part for part in found if is_qualified and is_wanted(part.code.path)), None)

    def _project_class(self, word: str) -> ClassPart | None:
        def find() -> ClassPart | None:
            found = self.lookup.classes_named(self.code, word)
            return next((part for part in found if self.is_reached(part.declared.namespace, [word])), None)

        return self.files.remembered(("visible class", self.code, word), find)

    def _is_hidden(self, name: Node, role: Role) -> bool:
        word = text_of(name)
        hiding = (role, Role.TYPE) if role is Role.VALUE else (role,)
        declared = self.code.cached(("declared as", word), lambda: list(self._declarations(word)))
        return any(each.role in hiding and each.start_byte <= name.start_byte < each.end_byte for each in declared)

    def _declarations(self, word: str) -> Iterator[_Declared]:
        for name in self.nodes_spelling(word):
            role, scope = self.role_declared(name), name.parent
            if role is None or scope is None:
                continue
            if role is not Role.VALUE:  # a class or a method is a scope, but isn't declared in it
                scope = scope.parent or scope
            while scope.parent and scope.type not in self.scopes and scope.type not in self.bodies:
                scope = scope.parent
            is_local = role is Role.VALUE and scope.type not in self.bodies
            yield _Declared(role, name.start_byte if is_local else scope.start_byte, scope.end_byte)
