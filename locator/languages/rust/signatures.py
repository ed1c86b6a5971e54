"""The types that a Rust item declares, as they are written. They are read on demand, and kept without nodes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.rust.imports import Path
from bicameral.locator.languages.rust.items import Extent
from bicameral.locator.languages.shared.members import ARRAY, MAX_TYPE_NESTING, TypeName, TypeVariables
from bicameral.locator.languages.shared.nodes import child_of, compact, parts_of, text_of
from bicameral.locator.model import Symbol

BOUNDS = "(bounds)"  # a type of which only some traits are known: they are its arguments
TUPLE = "()"
FUNCTIONS = ("function_item", "function_signature_item")


class Signature(NamedTuple):
    """Of a function, a type, a trait or an `impl`."""

    kind: str  # the type of its node
    variables: TypeVariables
    type: TypeName | None  # what a function returns, an alias stands for, or an `impl` is of
    traits: list[TypeName]  # what an `impl` implements, or a trait requires
    fields: dict[str, TypeName | None]  # `total` or `0`; in an enum, `Paid::total`
    functions: dict[str, list[Extent]]


def signature_at(code: CodeFile, extent: Extent) -> Signature:
    def read() -> Signature:
        return signature_of(code.root.descendant_for_byte_range(*extent) or code.root)

    return code.cached(("signature", extent), read)


def signature_of(item: Node) -> Signature:
    field = item.child_by_field_name
    body = None if item.type in FUNCTIONS else field("body")
    traits = filter(None, map(written_type, [field("trait"), *parts_of(field("bounds"))]))
    own_type = written_type(field("return_type") or field("type"))
    signature = Signature(item.type, _variables(item), own_type, list(traits), dict(_fields(body)), {})
    for member in parts_of(body):
        name = text_of(member.child_by_field_name("name"))
        if member.type in FUNCTIONS:
            signature.functions.setdefault(name, []).append(member.byte_range)
        elif member.type == "enum_variant":
            fields = _fields(member.child_by_field_name("body"))
            signature.fields.update({f"{name}::{key}": written for key, written in fields})
    return signature


def function_symbol(code: CodeFile, extent: Extent) -> Symbol | None:
    """By its end, since a symbol starts with the attributes above its item."""

    def read() -> dict[int, Symbol]:
        return {symbol.end_byte: symbol for symbol in code.symbols if symbol.kind in ("function", "method")}

    return code.cached("functions by end", read).get(extent[1])


def written_type(node: Node | None, depth: int = 0) -> TypeName | None:
    """A reference is the type that it refers to."""
    if node is None or depth > MAX_TYPE_NESTING or node.type == "lifetime" or text_of(node) == "_":
        return None
    field = node.child_by_field_name
    if node.type in ("reference_type", "pointer_type", "type_binding", "qualified_type"):
        return written_type(field("type"), depth + 1)
    if node.type == "bracketed_type":
        return written_type(node.named_child(0) if node.named_child_count else None, depth + 1)
    if node.type in ("dynamic_type", "abstract_type", "bounded_type", "trait_bounds"):
        path, inner = (BOUNDS,), parts_of(node)
    elif node.type == "tuple_type":
        path, inner = (TUPLE,), parts_of(node)
    elif node.type == "array_type":
        path, inner = (ARRAY,), parts_of(node)[:1]
    else:
        given = parts_of(child_of(node, "type_arguments"))
        return TypeName(path_of(node), node.start_byte, _written_types(given, depth))
    return TypeName(path, node.start_byte, _written_types(inner, depth))


def path_of(node: Node) -> Path:
    return tuple(filter(None, compact(node, ("type_arguments",)).split("::"))) or ("",)


def _written_types(nodes: list[Node], depth: int) -> tuple[TypeName | None, ...]:
    return tuple(written_type(node, depth + 1) for node in nodes if node.type != "lifetime")


def _variables(item: Node) -> TypeVariables:
    variables: TypeVariables = {}
    for part in (*parts_of(item.child_by_field_name("type_parameters")), *parts_of(child_of(item, "where_clause"))):
        name = text_of(part.child_by_field_name("name") or part.child_by_field_name("left"))
        if part.type == "type_parameter" or (part.type == "where_predicate" and name != "Self"):
            bounds = filter(None, (variables.get(name), written_type(part.child_by_field_name("bounds"))))
            variables[name] = TypeName((BOUNDS,), part.start_byte, tuple(bounds))
    return variables


def _fields(body: Node | None) -> Iterator[tuple[str, TypeName | None]]:
    if body and body.type == "ordered_field_declaration_list":
        yield from ((str(index), written_type(each)) for index, each in enumerate(body.children_by_field_name("type")))
    for part in parts_of(body):
        if part.type == "field_declaration":
            yield text_of(part.child_by_field_name("name")), written_type(part.child_by_field_name("type"))
