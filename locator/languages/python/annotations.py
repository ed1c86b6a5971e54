"""What a value may be, going by its Python annotation."""

from __future__ import annotations

import ast
from collections.abc import Callable

from bicameral.locator.languages.python.meanings import (
    ANY_CONTAINER,
    FOREIGN,
    PLAIN,
    UNKNOWN,
    Container,
    Foreign,
    Meaning,
    Meanings,
    any_of,
    classes_of,
    instances_of,
)

_MAX_LENGTH = 1000
_MAX_DEPTH = 12
_PLAIN_TYPES = frozenset({"str", "bytes", "bytearray", "int", "float", "bool", "Literal", "LiteralString", "AnyStr"})
_OPEN_TYPES = frozenset({"Any", "object", "Callable", "type", "Type", ""})
_QUALIFIERS = frozenset({"Annotated", "ClassVar", "Final", "InitVar", "Mapped", "Awaitable"})
_MAPPINGS = frozenset({"dict", "defaultdict", "ordereddict", "mapping", "mutablemapping"})
_COLLECTIONS = frozenset(
    {"list", "set", "frozenset", "deque", "tuple", "sequence", "mutablesequence", "collection", "iterable"}
    | {"iterator", "generator", "asynciterable", "asynciterator", "asyncgenerator"}
)


class AnnotationReader:
    """Python's own parser reads them, since a quoted one has no tree."""

    def __init__(self, named: Callable[[tuple[str, ...]], Meanings], own_type: Meanings) -> None:
        self._named = named
        self._own_type = own_type

    def read(self, text: str, depth: int = 0) -> Meanings:
        if len(text) > _MAX_LENGTH or "\\" in text:
            return UNKNOWN
        try:
            return self._type(ast.parse(f"({text}\n)", mode="eval").body, depth)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return UNKNOWN

    def _type(self, node: ast.expr, depth: int) -> Meanings:
        if depth > _MAX_DEPTH:
            return UNKNOWN
        if isinstance(node, ast.Constant):
            return self.read(node.value, depth + 1) if isinstance(node.value, str) else ()
        if isinstance(node, ast.BinOp):
            return any_of(self._type(side, depth + 1) for side in (node.left, node.right))
        arguments: list[ast.expr] = []
        if isinstance(node, ast.Subscript):
            arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
            node = node.value
        path: tuple[str, ...] = ()
        while isinstance(node, ast.Attribute):
            path, node = (node.attr, *path), node.value
        if not isinstance(node, ast.Name):
            return UNKNOWN
        return any_of(self._applied(generic, arguments, depth + 1) for generic in self._named((node.id, *path)))

    def _applied(self, generic: Meaning, arguments: list[ast.expr], depth: int) -> Meanings:
        if not isinstance(generic, Foreign):
            return instances_of((generic,))
        name = generic.name
        if name in _PLAIN_TYPES:
            return PLAIN
        if name == "Self":
            return self._own_type
        if name in ("Optional", "Union"):
            return any_of(self._type(argument, depth) for argument in arguments)
        if name in _QUALIFIERS:
            return self._type(arguments[0], depth) if arguments else UNKNOWN
        if name in ("type", "Type") and arguments:
            return classes_of(self._type(arguments[0], depth))
        if name.lower() not in _MAPPINGS | _COLLECTIONS:
            return UNKNOWN if name in _OPEN_TYPES else FOREIGN
        if not arguments:
            return ANY_CONTAINER
        first = self._type(arguments[0], depth)
        if name.lower() in _MAPPINGS:
            return (Container(self._type(arguments[-1], depth), first),)
        is_mixed = name.lower() == "tuple" and any(self._type(each, depth) not in (first, ()) for each in arguments[1:])
        return ANY_CONTAINER if is_mixed else (Container(first, first),)
