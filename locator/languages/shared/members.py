"""What a Java or C# class declares, as a file's table keeps it: without nodes, and with types as they are written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.shared.classes import Class, Path
from bicameral.locator.languages.shared.nodes import compact, descendants
from bicameral.locator.model import Symbol

ARRAY = "[]"  # the name of every array's type, whose one argument is its element
CONSTRUCTOR = "(new)"
MAX_TYPE_NESTING = 8


class TypeName(NamedTuple):
    path: Path
    position: int  # which says what classes are around it
    arguments: tuple[TypeName | None, ...] = ()


TypeVariables = dict[str, TypeName | None]  # each with its bound


class Method(NamedTuple):
    symbol: Symbol | None  # None where the compiler writes it, as it does a record's constructor
    parameters: tuple[TypeName | None, ...]
    returns: TypeName | None
    variables: TypeVariables
    has_body: bool = True
    is_variadic: bool = False
    optional_count: int = 0
    is_extension: bool = False

    def accepts(self, count: int) -> bool:
        most = len(self.parameters)
        least = most - self.optional_count - int(self.is_variadic)
        return least <= count and (self.is_variadic or count <= most)


class Field(NamedTuple):
    type: TypeName | None
    built: TypeName | Class | None = None  # the one class that it is ever set to an object of
    accessors: Symbol | None = None  # a property that has a body


class Members(NamedTuple):
    kind: str  # the type of the declaration's node
    variables: TypeVariables
    bases: list[TypeName]
    methods: dict[str, list[Method]]
    fields: dict[str, Field]

    @property
    def is_interface(self) -> bool:
        return self.kind == "interface_declaration"


def function_at(code: CodeFile, start_byte: int) -> Symbol | None:
    def read() -> dict[int, Symbol]:
        return {symbol.start_byte: symbol for symbol in code.symbols if symbol.kind in ("function", "method")}

    return code.cached("functions by start", read).get(start_byte)


def assigned_by_constructors(declarations: Iterable[Node]) -> Iterator[tuple[str, Node | None]]:
    """The name and value of each `limit = ...` or `this.limit = ...`, however it is nested."""
    for constructor in (each for each in declarations if each.type == "constructor_declaration"):
        for assignment in descendants(constructor, ("assignment_expression",)):
            yield compact(assignment.child(0)).removeprefix("this."), assignment.child_by_field_name("right")


def only_class_built(values: list[Node | None], type_name: Callable[[Node | None], TypeName | None]) -> TypeName | None:
    """The one class that all these values are new objects of."""
    creations = [value for value in values if value and value.type == "object_creation_expression"]
    built = [type_name(creation.child_by_field_name("type")) for creation in creations]
    return built[0] if len(creations) == len(values) and len({name and name.path for name in built}) == 1 else None
