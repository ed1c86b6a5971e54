"""Tells a Rust function whose body only passes a call on."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.rust.signatures import path_of
from bicameral.locator.languages.shared.nodes import descendants, parts_of, text_of
from bicameral.locator.model import Symbol

_AROUND_A_CALL = ("expression_statement", "return_expression", "await_expression", "try_expression")


def is_wrapper(code: CodeFile, symbol: Symbol) -> bool:
    name = code.name_node(symbol)
    function = name.parent if name else None
    parts = parts_of(function.child_by_field_name("body")) if function and function.type == "function_item" else []
    while len(parts) == 1 and (parts[0].type in _AROUND_A_CALL or _is_call_of(parts[0], "Ok")):
        parts = parts_of(parts[0].child_by_field_name("arguments") or parts[0])
    if len(parts) != 1 or parts[0].type != "call_expression":
        return False
    logic = ("call_expression", "closure_expression", "block", "match_expression")
    inner = [node for part in parts[0].children for node in descendants(part, logic)]
    is_building = path_of(parts[0].children[0])[-1][:1].isupper()
    return not is_building and all(map(_is_conversion, inner))


def _is_call_of(node: Node, name: str) -> bool:
    return node.type == "call_expression" and text_of(node.children[0]) == name


def _is_conversion(node: Node) -> bool:
    """`path.as_ref()` only passes `path` on."""
    method = node.children[0]
    if node.type != "call_expression" or method.type != "field_expression":
        return False
    is_plain = not any(descendants(method, ("call_expression",)))
    return is_plain and text_of(method.children[-1]) in ("clone", "into", "as_ref", "as_str", "to_owned", "to_string")
