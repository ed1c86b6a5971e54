"""The variables that Rust's patterns bind, each with a type that is worked out only if it is asked for."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.rust import library
from bicameral.locator.languages.rust.signatures import path_of
from bicameral.locator.languages.rust.type_scope import TypeScope
from bicameral.locator.languages.rust.types import Type, Types, unless_involved
from bicameral.locator.languages.shared.nodes import parts_of, text_of

SCOPES = ("block", "function_item", "closure_expression", "match_arm", "if_expression", "while_expression")
_MAX_PATTERN_DEPTH = 40

_LazyType = Callable[[], Type | None]


class Local(NamedTuple):
    start_byte: int  # of where it can be seen
    end_byte: int
    type: _LazyType


class Locals:
    def __init__(self, types: Types, type_scope: TypeScope, type_of: Callable[[Node | None], Type | None]) -> None:
        self._types = types
        self._type_scope = type_scope
        self._type_of = type_of
        self._by_name: dict[str, list[Local]] = {}

    def named(self, name: Node) -> Local | None:
        # In a pattern, `None` looks like a variable.
        namesakes = [] if text_of(name)[:1].isupper() else self._by_name.get(text_of(name), [])
        seen = (local for local in namesakes if local.start_byte <= name.start_byte < local.end_byte)
        return max(seen, key=lambda local: local.start_byte, default=None)

    def declare(self, node: Node, scope: Node) -> None:
        kind, field = node.type, node.child_by_field_name
        if kind in ("let_declaration", "let_condition", "parameter"):
            declared = field("type")
            source = partial(self._type_scope.written, declared) if declared else partial(self._type_of, field("value"))
            last = scope.child_by_field_name("consequence") or scope
            self._bind(field("pattern"), node.end_byte, last.end_byte, source)
        elif kind == "for_expression" and (body := field("body")):
            self._bind(field("pattern"), *body.byte_range, lambda: library.element_of(self._type_of(field("value"))))
        elif kind == "match_expression":
            for arm in parts_of(field("body")):
                if pattern := arm.child_by_field_name("pattern"):
                    self._bind(pattern.child(0), *arm.byte_range, partial(self._type_of, field("value")))
        elif kind == "closure_parameters":
            for pattern in parts_of(node):
                if pattern.type != "parameter":
                    self._bind(pattern, node.end_byte, scope.end_byte, partial(self._visited_by, scope))

    def _bind(self, pattern: Node | None, start_byte: int, end_byte: int, source: _LazyType, depth: int = 0) -> None:
        if pattern is None or depth > _MAX_PATTERN_DEPTH or pattern.type == "scoped_identifier":
            return
        if pattern.type in ("identifier", "shorthand_field_identifier"):
            self._by_name.setdefault(text_of(pattern), []).append(Local(start_byte, end_byte, source))
        named = pattern.child_by_field_name("type")
        parts = [part for part in pattern.children if part != named and (part.is_named or part.type == "_")]
        is_in_place = True
        for index, part in enumerate(part for part in parts if "comment" not in part.type):
            is_in_place &= part.type != "remaining_field_pattern"
            inner, inner_source = part, source
            if part.type == "field_pattern":
                name = part.child_by_field_name("name") or part
                inner = part.child_by_field_name("pattern") or name
                inner_source = partial(self._part_of, source, named, text_of(name))
            elif pattern.type in ("tuple_pattern", "tuple_struct_pattern", "slice_pattern"):
                inner_source = partial(self._part_of, source, named, str(index) if is_in_place else "")
            self._bind(inner, start_byte, end_byte, inner_source, depth + 1)

    def _part_of(self, source: _LazyType, named: Node | None, key: str) -> Type | None:
        """A field of a value that a pattern takes apart."""
        path = path_of(named) if named else ()
        if path in (("Some",), ("Ok",), ("Err",)):
            whole = source()
            is_fallible = whole is not None and whole.name in library.FALLIBLE
            return whole.argument(int(path == ("Err",))) if whole and is_fallible else unless_involved([whole])
        whole = source() or (self._type_scope.built_by(path, named.start_byte) if named else None)
        is_enum = whole is not None and (signature := whole.signature) is not None and signature.kind == "enum_item"
        return self._types.field(whole, f"{path[-1]}::{key}" if is_enum and path else key)

    def _visited_by(self, closure: Node) -> Type | None:
        """The parameter of a closure that is passed to an iterator or an option."""
        call = closure.parent.parent if closure.parent else None
        method = call.child_by_field_name("function") if call else None
        if method is None or text_of(method.child_by_field_name("field")) not in library.VISITING:
            return None
        return library.element_of(self._type_of(method.child_by_field_name("value")))
