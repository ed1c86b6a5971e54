"""What a Go expression can stand for."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.calls import Function
from bicameral.locator.languages.engine.code_file import CodeFile

PREDECLARED = frozenset(
    {"append", "cap", "clear", "close", "complex", "copy", "delete", "imag", "len", "make", "max", "min", "new"}
    | {"panic", "print", "println", "real", "recover", "any", "bool", "byte", "comparable", "error", "rune", "string"}
    | {"int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr"}
    | {"float32", "float64", "complex64", "complex128"}
)


class Leaves(Enum):
    OUTSIDE = "a builtin, another module, or a value of one of their types"


class Package(NamedTuple):
    folder: str


class Functions(NamedTuple):
    """One for each build that has its own."""

    targets: tuple[Function, ...]


class Value(NamedTuple):
    """A value of the type that the node spells, or the function that it declares."""

    code: CodeFile
    node: Node


class Elements(NamedTuple):
    """A variadic parameter."""

    element: Value


class TypeName(NamedTuple):
    code: CodeFile
    spec: Node


OUTSIDE = Leaves.OUTSIDE
Meaning = Leaves | Package | Functions | Value | Elements | TypeName | None  # None where it can't be told
