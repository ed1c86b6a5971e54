"""Languages in which every constant lives in a class: Java and C#."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Callee, Definition, Target
from bicameral.locator.languages.shared.values import Value, definitions, hidden_by_error, is_first_visit
from bicameral.locator.model import Symbol

Path = tuple[str, ...]

# Ends the path of a method, whose name is never a field's.
CALL = "()"

_MAX_BASES = 32
_SELF_NAMES = ("this", "super", "base")


class Class(NamedTuple):
    name: str  # dotted, where it is nested
    namespace: str
    start_byte: int
    end_byte: int
    bases: list[Path]
    values: dict[str, list[Value]]
    fields: set[str]  # those that it declares; its constructors may give values to others too


class Import(NamedTuple):
    name: str  # what it makes known; * for all of a package's types or a type's members
    path: Path
    is_static: bool


class Declarations(NamedTuple):
    classes: list[Class]  # outer before inner
    imports: list[Import]


class ClassPart(NamedTuple):
    """A class, or one part of a partial class."""

    code: CodeFile
    declared: Class


def values_of(code: CodeFile, declarations: Declarations, symbol: Symbol) -> list[Definition]:
    """All that gives a constant its value, such as a static initialiser or its position in an enum."""
    owner = symbol.name.rpartition(".")[0]
    holders = (declared for declared in declarations.classes if symbol.kind == "constant" and declared.name == owner)
    return [Definition(code, *value) for holder in holders for value in holder.values.get(symbol.own_name, ())]


class ClassLookup(ABC):
    """Resolves one name through the classes around it, their bases and the file's imports.

    A method that returns None has not found the name; an empty list means that it is no constant.
    """

    def __init__(self, files: Files) -> None:
        self.files = files
        self._visited: set[Hashable] = set()
        self._set_on_the_way: list[Target] = []

    @abstractmethod
    def declarations_of(self, code: CodeFile) -> Declarations: ...

    @abstractmethod
    def classes_named(self, code: CodeFile, name: str) -> list[ClassPart]:
        """The outermost class that a file means by a bare name."""

    @abstractmethod
    def qualified(self, code: CodeFile, path: Path) -> tuple[list[ClassPart], Path]:
        """The outermost class in a path that starts with its namespace, and the rest of the path."""

    @abstractmethod
    def imported(self, code: CodeFile, path: Path) -> list[Target] | None:
        """What an import makes of a path."""

    def parts_of(self, place: ClassPart) -> list[ClassPart]:
        return [place]

    def resolve(self, code: CodeFile, position: int, path: Path) -> list[Target]:
        """A class that only sets a field doesn't hide its declaration, in a base, an outer class or an import."""
        self._set_on_the_way = []
        declared = self._declared(code, position, path)
        return self._set_on_the_way + declared

    def _declared(self, code: CodeFile, position: int, path: Path) -> list[Target]:
        classes = self.declarations_of(code).classes
        around = [ClassPart(code, each) for each in reversed(classes) if each.start_byte <= position < each.end_byte]
        is_on_self = path[0] in _SELF_NAMES
        for place in around:
            if (found := self.member(self.parts_of(place), path[1:] if is_on_self else path)) is not None:
                return found
        if is_on_self:
            return []
        if len(path) > 1 and (named := self.classes_named(code, path[0])):
            callees: list[Target] = [Callee(path[0], file, declared.name) for file, declared in named]
            return self.member(named, path[1:]) or (callees if len(callees) == 1 else [])  # not of a partial class
        if (found := self.imported(code, path)) is not None:
            return found
        return (len(path) > 2 and self.member(*self.qualified(code, path))) or hidden_by_error(code, path[0])

    def member(self, parts: list[ClassPart], path: Path) -> list[Target] | None:
        if not parts or not path:
            return None
        if not is_first_visit(self._visited, (parts[0].code.path, parts[0].declared.name, path), _MAX_BASES):
            return None
        name, rest = path[0], path[1:]
        if holders := [part for part in parts if name in part.declared.values and rest != (CALL,)]:
            own = [
                target
                for code, holder in holders
                for target in (*definitions(code, holder.values[name]), *hidden_by_error(code, name))
            ]
            if any(name in holder.fields for _, holder in holders):
                return own
            self._set_on_the_way += own
        if nested := self.nested(parts, name):
            return self.member(nested, rest) or []
        for code, declared in parts:
            for base in declared.bases:
                if (found := self.member(self._base(code, declared, base), path)) is not None:
                    return found
        return next(filter(None, (hidden_by_error(part.code, name) for part in parts)), None)

    def class_at(self, code: CodeFile, path: Path) -> list[ClassPart]:
        """The class that an import names, which may be a nested one."""
        found, rest = self.qualified(code, path)
        return self.nested(found, ".".join(rest)) if found and rest else found

    def in_files(self, candidates: Iterable[CodeFile | None], name: str) -> list[ClassPart]:
        return [
            ClassPart(code, declared)
            for code in candidates
            if code
            for declared in self.declarations_of(code).classes
            if declared.name == name
        ]

    def nested(self, parts: list[ClassPart], name: str) -> list[ClassPart]:
        return self.in_files({part.code.path: part.code for part in parts}.values(), f"{parts[0].declared.name}.{name}")

    def _base(self, code: CodeFile, declared: Class, path: Path) -> list[ClassPart]:
        owner = declared.name
        found: list[ClassPart] = []
        while "." in owner and not found:
            owner = owner.rpartition(".")[0]
            found = self.in_files([code], f"{owner}.{path[0]}")
        found = found or self.classes_named(code, path[0])
        found, rest = (found, path[1:]) if found else self.qualified(code, path)
        for name in rest:
            found = found and self.nested(found, name)
        return found
