"""Kotlin."""

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.writer import Writer
from bicameral.locator.languages.light.language import PartlyParsed, write_text
from bicameral.locator.languages.shared.nodes import child_of, compact, parts_of

_PARENTHESES = ("parenthesized_expression", "value_arguments", "indexing_suffix")


def _minding_line_ends(writer: Writer, node: Node) -> None:
    """The grammar reads on where Kotlin ends the statement: before a `+`, `(` or `[`, and after a `return`."""
    children = [child for child in node.children if child.type not in writer.language.comments]
    is_broken = len(children) > 1 and b"\n" in writer.data[children[0].end_byte : children[1].start_byte]
    if is_broken and not _is_in_parentheses(node) and not writer.text(children[1]).startswith("{"):
        writer.token("(end of line)", children[1])
    writer.default(node)


def _is_in_parentheses(node: Node) -> bool:
    holder = node.parent
    while holder and holder.type not in ("statements", *_PARENTHESES):
        node, holder = holder, holder.parent
        if holder and holder.type in ("if_expression", "while_statement") and node.type != "control_structure_body":
            return True
    return holder is not None and holder.type in _PARENTHESES


class Kotlin(PartlyParsed):
    name = grammar = "kotlin"
    definitions = {
        "function_declaration": "function",
        **dict.fromkeys(("class_declaration", "object_declaration"), "class"),
        **dict.fromkeys(("property_declaration", "enum_entry"), "constant"),
    }
    containers = frozenset({"statements", "class_body"})
    comments = frozenset({"line_comment", "multiline_comment"})
    optional_tokens = frozenset({";"})
    rules = {
        **dict.fromkeys(("string_literal", "character_literal"), write_text),
        **dict.fromkeys(("additive_expression", "call_expression", "indexing_expression"), _minding_line_ends),
        **dict.fromkeys(("jump_expression", "postfix_expression"), _minding_line_ends),
    }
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
