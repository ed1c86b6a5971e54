"""What each module and block of a Rust file declares."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.grammars import load_grammar
from bicameral.locator.languages.rust.imports import Path, imports_in
from bicameral.locator.languages.shared.nodes import child_of, compact, parts_of, text_of
from bicameral.locator.languages.shared.values import Value, enum_members, typed_value

_ITEMS = (
    *("const_item", "static_item", "use_declaration", "mod_item", "enum_item", "impl_item", "trait_item"),
    *("struct_item", "union_item", "type_item", "function_item", "macro_invocation"),
)
MEMBER_HOLDERS = ("impl_item", "trait_item")
_STATIC_MACROS = ("lazy_static", "thread_local")

Extent = tuple[int, int]  # the bytes of an item


class Items:
    """Of one module or block. A member's key is `Type::NAME`."""

    def __init__(self, modules: Path, start_byte: int, end_byte: int, is_module: bool) -> None:
        self.modules = modules  # the inline modules that lead to it
        self.start_byte = start_byte
        self.end_byte = end_byte
        self.is_module = is_module
        self.values: dict[str, list[Value]] = {}
        self.positions: dict[str, Value] = {}  # of variants, which count only where they are cast
        self.types: dict[str, list[Extent]] = {}  # several under conditional compilation
        self.functions: dict[str, list[Extent]] = {}
        self.implementations: dict[str, list[Extent]] = {}  # by the last word of the type
        self.imports: dict[str, list[Path]] = {}
        self.children: dict[str, Child] = {}


class Child(NamedTuple):
    """A module that another declares."""

    body_start: int | None  # None where it has a file of its own
    path: str  # of that file, if an attribute gives it


def items_of(code: CodeFile) -> dict[int, Items]:
    """By the first byte of each body, outer before inner. The file's own is at -1."""
    return code.cached("items", lambda: _read(code))


def items_around(code: CodeFile, byte: int) -> list[Items]:
    """Innermost first."""
    return [items for items in reversed(items_of(code).values()) if items.start_byte <= byte < items.end_byte]


def attributes_of(item: Node) -> list[Node]:
    """Nearest first."""
    found, earlier = [], item.prev_named_sibling
    while earlier and (earlier.type == "attribute_item" or "comment" in earlier.type):
        if earlier.type == "attribute_item":
            found.append(earlier)
        earlier = earlier.prev_named_sibling
    return found


def type_name(node: Node | None) -> str:
    """`Cart`, for `&mut shop::Cart<T>`."""
    while node and (inner := node.child_by_field_name("type") or node.child_by_field_name("trait")):
        node = inner
    return compact(node, ("type_arguments",)).rpartition("::")[2]


def owner_name(holder: Node) -> str:
    """The type that `Self` is in an `impl` or a trait."""
    return type_name(holder.child_by_field_name("name") or holder.child_by_field_name("type"))


@cache
def _query() -> Query:
    kinds = " ".join(f"({kind})" for kind in _ITEMS)
    return Query(load_grammar("rust"), f"[{kinds}] @item")


def _read(code: CodeFile) -> dict[int, Items]:
    bodies = {-1: Items((), 0, len(code.data) + 1, is_module=True)}
    nodes = QueryCursor(_query()).captures(code.root).get("item", [])
    around = [bodies[-1]]
    for node in sorted(nodes, key=lambda node: node.start_byte):
        if node.type == "macro_invocation" and type_name(node.children[0]) not in _STATIC_MACROS:
            continue
        while around[-1].end_byte <= node.start_byte:
            around.pop()
        body = node.parent
        body = body.parent if body and body.type == "expression_statement" else body
        if body and body.type == "block" and body.start_byte not in bodies:
            bodies[body.start_byte] = Items(around[-1].modules, *body.byte_range, is_module=False)
            around.append(bodies[body.start_byte])
        holder = body.parent if body and body.type == "declaration_list" else None
        if holder and holder.type in MEMBER_HOLDERS:
            if node.type == "const_item":
                _read_constant(around[-1], node, owner_name(holder) + "::")
        elif inner := _read_item(around[-1], node):
            bodies[inner.start_byte] = inner
            around.append(inner)
    return bodies


def _read_item(items: Items, node: Node) -> Items | None:
    """Returns the items of an inline module, which are still to be read."""
    name, body = text_of(node.child_by_field_name("name")), node.child_by_field_name("body")
    if node.type in ("const_item", "static_item"):
        _read_constant(items, node, "")
    elif node.type == "use_declaration":
        for name, path in imports_in(node):
            items.imports.setdefault(name, []).append(path)
    elif node.type == "macro_invocation":
        _read_statics(items, node)
    elif node.type == "mod_item":
        paths = (re.fullmatch(r'#\[path="(.*)"\]', compact(attribute)) for attribute in attributes_of(node))
        items.children[name] = Child(body and body.start_byte, next((path[1] for path in paths if path), ""))
        return body and Items((*items.modules, name), *body.byte_range, is_module=True)
    elif node.type == "function_item":
        items.functions.setdefault(name, []).append(node.byte_range)
    elif node.type == "impl_item":
        items.implementations.setdefault(type_name(node.child_by_field_name("type")), []).append(node.byte_range)
    elif name:
        items.types.setdefault(name, []).append(node.byte_range)
        if node.type == "enum_item":
            _read_enum(items, node, name)
    return None


def _read_constant(items: Items, node: Node, owner: str) -> None:
    key = owner + text_of(node.child_by_field_name("name"))
    name = ".".join((*items.modules, *key.split("::")))
    values = typed_value(name, node.child_by_field_name("value"), node.child_by_field_name("type"))
    conditions = [Value(name, *each.byte_range) for each in attributes_of(node) if compact(each).startswith("#[cfg")]
    items.values.setdefault(key, []).extend(values + conditions)


def _read_enum(items: Items, node: Node, owner: str) -> None:
    variants = [part for part in parts_of(node.child_by_field_name("body")) if part.type == "enum_variant"]
    is_numbered = any(variant.child_by_field_name("value") for variant in variants)
    is_numbered |= any(re.search(r"\b(?:repr|PartialOrd)\b", text_of(each)) for each in attributes_of(node))
    for variant, value, implied in enum_members(variants, compact):
        name = variant.child_by_field_name("name") or variant
        key = f"{owner}::{text_of(name)}"
        items.positions[key] = Value(f"{owner}.{text_of(name)}", *(value or name).byte_range, implied)
        items.values[key] = [items.positions[key]] if is_numbered else []


def _read_statics(items: Items, macro: Node) -> None:
    """`static ref NAME: Type = value;`, which is only tokens to the grammar."""
    if (tree := child_of(macro, "token_tree")) is None:
        return
    name, start, end = "", 0, 0
    for token in tree.children[1:]:
        if token.type in (";", "}", ")") and start:
            items.values.setdefault(name, []).append(Value(name, start, end))
            name, start = "", 0
        elif token.type == ":" and not name:
            name, start = text_of(token.prev_sibling), token.end_byte
        end = token.end_byte
