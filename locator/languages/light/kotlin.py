"""Kotlin."""

from __future__ import annotations

from types import MappingProxyType

from tree_sitter import Node

from bicameral.locator.code_file import CodeFile
from bicameral.locator.languages.light.language import PartlyParsed, write_text
from bicameral.locator.languages.shared.nodes import child_of, compact, parts_of


class Kotlin(PartlyParsed):
    name = grammar = "kotlin"
    definitions = MappingProxyType(
        {
            "function_declaration": "function",
            **dict.fromkeys(("class_declaration", "object_declaration"), "class"),
            **dict.fromkeys(("property_declaration", "enum_entry"), "constant"),
        }
    )
    containers = frozenset({"statements", "class_body"})
    comments = frozenset({"line_comment", "multiline_comment"})
    optional_tokens = frozenset({";"})
    rules = MappingProxyType(dict.fromkeys(("string_literal", "character_literal"), write_text))
    identifiers = frozenset({"simple_identifier", "interpolated_identifier"})
    functions = frozenset({"function_declaration"})

    def name_of(self, node: Node) -> Node | None:
        return child_of(child_of(node, "variable_declaration") or node, "simple_identifier", "type_identifier")

    def extent_of(self, node: Node) -> tuple[int, int]:
        """The grammar puts accessors that start a line beside their property."""
        last = following = node
        while (sibling := following.next_named_sibling) and sibling.type in ("getter", "setter", *self.comments):
            following = sibling
            last = last if sibling.type in self.comments else sibling
        return node.start_byte, last.end_byte

    def signature_of(self, code: CodeFile, node: Node) -> str:
        parameters = [
            part for part in parts_of(child_of(node, "function_value_parameters")) if part.type == "parameter"
        ]
        types = ", ".join(compact(parts_of(parameter)[-1]) for parameter in parameters)
        return f"{compact(child_of(node, 'receiver_type'))}({types})"


LANGUAGE = Kotlin()
