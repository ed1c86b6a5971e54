"""Scala."""

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.light.language import PartlyParsed, is_exposed_by_subtype, write_text
from bicameral.locator.languages.shared.nodes import compact, parts_of


class Scala(PartlyParsed):
    name = grammar = "scala"
    definitions = {
        **dict.fromkeys(("function_definition", "function_declaration"), "function"),
        **dict.fromkeys(("class_definition", "object_definition", "trait_definition", "enum_definition"), "class"),
        **dict.fromkeys(("val_definition", "var_definition"), "constant"),
    }
    containers = frozenset({"block", "indented_block", "template_body"})
    comments = frozenset({"comment", "block_comment"})
    optional_tokens = frozenset({";"})
    rules = dict.fromkeys(("string", "interpolated_string", "character_literal"), write_text)
    identifiers = frozenset({"identifier"})
    functions = frozenset({"function_definition"})
    special_names = r"main|apply|unapply\w*|update|\W+"

    def name_of(self, node: Node) -> Node | None:
        pattern = node.child_by_field_name("pattern")
        return super().name_of(node) or (pattern if pattern and pattern.type == "identifier" else None)

    def extent_of(self, node: Node) -> tuple[int, int]:
        """An indented block takes in the comments and blank lines below it."""
        last = node
        while children := [child for child in last.children if child.type not in self.comments]:
            if last.type in self.rules:
                break
            last = children[-1]
        return node.start_byte, last.end_byte

    def signature_of(self, code: CodeFile, node: Node) -> str:
        lists = (parts_of(child) for child in node.children if child.type == "parameters")
        return "".join(f"({', '.join(compact(part.child_by_field_name('type')) for part in each)})" for each in lists)

    def may_override(self, definition: Node, name: Node) -> bool:
        """Implementing an abstract method needs no `override`."""
        is_inherited = definition.type in self.functions and is_exposed_by_subtype(definition, name, "extends_clause")
        return is_inherited or super().may_override(definition, name)


LANGUAGE = Scala()
