"""Lua."""

from __future__ import annotations

from types import MappingProxyType

from tree_sitter import Node

from bicameral.locator.languages.engine.writer import Writer
from bicameral.locator.languages.light.language import Light, write_quoted
from bicameral.locator.languages.shared.nodes import child_of, parts_of

_NAMES = ("identifier", "dot_index_expression", "method_index_expression")


def _arguments(writer: Writer, node: Node) -> None:
    """`f "a"` is `f("a")`."""
    writer.group(node.type, node, parts_of(node), "()")


class Lua(Light):
    name = grammar = "lua"
    definitions = MappingProxyType({"function_declaration": "function", "assignment_statement": "constant"})
    containers = frozenset({"block", "table_constructor"})
    comments = frozenset({"comment", "empty_statement"})
    optional_tokens = frozenset({";", ","})
    rules = MappingProxyType({"string": write_quoted, "arguments": _arguments})
    identifiers = frozenset({"identifier"})
    members = MappingProxyType({"dot_index_expression": ("table", "field")})
    functions = frozenset({"function_declaration", "function_definition"})
    special_names = r"__\w+"

    def name_of(self, node: Node) -> Node | None:
        name = (child_of(node, "variable_list") or node).child_by_field_name("name")
        # `local M = {}` is only where a module's functions are kept.
        is_empty_table = [value.text for value in parts_of(child_of(node, "expression_list"))] == [b"{}"]
        return name if name and name.type in _NAMES and not is_empty_table else None

    def kind_of(self, node: Node) -> str:
        return (
            "function" if child_of(child_of(node, "expression_list"), "function_definition") else super().kind_of(node)
        )

    def extent_of(self, node: Node) -> tuple[int, int]:
        return node.parent.byte_range if node.parent and node.parent.type == "variable_declaration" else node.byte_range


LANGUAGE = Lua()
