"""Lua."""

from tree_sitter import Node

from bicameral.locator.languages.light.language import Light, bracketed, write_quoted
from bicameral.locator.languages.shared.nodes import child_of, parts_of

_NAMES = ("identifier", "dot_index_expression", "method_index_expression")


class Lua(Light):
    name = grammar = "lua"
    definitions = {"function_declaration": "function", "assignment_statement": "constant"}
    containers = frozenset({"block", "table_constructor"})
    comments = frozenset({"comment", "empty_statement"})
    optional_tokens = frozenset({";", ","})
    rules = {"string": write_quoted, "arguments": bracketed("()")}  # `f "a"` is `f("a")`
    identifiers = frozenset({"identifier"})
    members = {"dot_index_expression": ("table", "field")}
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
