"""PHP."""

from tree_sitter import Node

from bicameral.locator.languages.light.language import (
    Light,
    bracketed,
    is_exposed_by_subtype,
    write_quoted,
    write_text,
    write_to_closing_margin,
)
from bicameral.locator.languages.shared.nodes import child_of
from bicameral.locator.languages.shared.rules import spelled

_CLASSES = ("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration")


class Php(Light):
    name = grammar = "php"
    definitions = {
        **dict.fromkeys(("function_definition", "method_declaration"), "function"),
        **dict.fromkeys(_CLASSES, "class"),
        **dict.fromkeys(("const_element", "enum_case"), "constant"),
    }
    containers = frozenset({"compound_statement", "declaration_list", "enum_declaration_list"})
    preamble = "<?php\n"
    verbatim = frozenset({"variable_name", "text_interpolation"})
    rules = {
        **dict.fromkeys(("string", "encapsed_string"), write_quoted),
        **dict.fromkeys(("heredoc", "nowdoc"), write_to_closing_margin),
        **dict.fromkeys(("boolean", "null"), spelled(str.lower)),
        "array_creation_expression": bracketed("[]"),  # `array(1)` is `[1]`
        "shell_command_expression": write_text,
    }
    identifiers = frozenset({"name"})
    functions = frozenset({"function_definition", "method_declaration"})
    special_names = r"__\w+"

    def name_of(self, node: Node) -> Node | None:
        return super().name_of(node) or child_of(node, "name")

    def extent_of(self, node: Node) -> tuple[int, int]:
        is_alone = node.type == "const_element" and not child_of(node.parent, ",")
        return node.parent.byte_range if is_alone and node.parent else node.byte_range

    def may_override(self, definition: Node, name: Node) -> bool:
        is_method = definition.type == "method_declaration"
        return is_method and is_exposed_by_subtype(definition, name, "base_clause", "class_interface_clause")


LANGUAGE = Php()
