"""Swift."""

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.light.language import (
    PartlyParsed,
    is_exposed_by_subtype,
    write_text,
    write_to_closing_margin,
)
from bicameral.locator.languages.shared.nodes import child_of, compact, parts_of, text_of

_FUNCTIONS = ("function_declaration", "init_declaration", "protocol_function_declaration")


class Swift(PartlyParsed):
    name = grammar = "swift"
    definitions = {
        **dict.fromkeys(_FUNCTIONS, "function"),
        **dict.fromkeys(("class_declaration", "protocol_declaration"), "class"),
        **dict.fromkeys(("property_declaration", "enum_entry"), "constant"),
    }
    containers = frozenset({"statements", "class_body", "enum_class_body", "protocol_body"})
    comments = frozenset({"comment", "multiline_comment"})
    optional_tokens = frozenset({";"})
    rules = {
        **dict.fromkeys(("line_string_literal", "raw_string_literal", "regex_literal"), write_text),
        "multi_line_string_literal": write_to_closing_margin,
    }
    identifiers = frozenset({"simple_identifier"})
    functions = frozenset(_FUNCTIONS)
    special_names = r"main|init|callAsFunction|\W+"

    def kind_of(self, node: Node) -> str:
        return "function" if child_of(node, "computed_property") else super().kind_of(node)

    def signature_of(self, code: CodeFile, node: Node) -> str:
        """Overloads may differ by their labels alone."""
        parameters = [parts_of(part) for part in node.children if part.type == "parameter"]
        listed = ", ".join(f"{text_of(parts[0])}: {compact(parts[-1])}" for parts in parameters)
        return f"({listed})" if node.type in _FUNCTIONS else ""

    def may_override(self, definition: Node, name: Node) -> bool:
        """Nothing marks a method that a protocol asks for."""
        is_method = self.kind_of(definition) == "function"
        return is_method and is_exposed_by_subtype(definition, name, "inheritance_specifier")


LANGUAGE = Swift()
