"""Bash."""

import re

from tree_sitter import Node

from bicameral.locator.languages.engine.writer import Writer
from bicameral.locator.languages.light.language import Light, write_as, write_text
from bicameral.locator.languages.shared.nodes import child_of


def _heredoc(writer: Writer, node: Node) -> None:
    """The grammar leaves out the white space that it starts with. `<<-` takes the tabs off each line."""
    earlier = node.prev_sibling
    start = writer.data.find(b"\n", earlier.end_byte if earlier else 0, node.start_byte) + 1 or node.start_byte
    closer = node.next_sibling
    text = writer.data[start : closer.start_byte if closer else node.end_byte].decode(errors="replace")
    write_as(writer, node, '"' + (re.sub(r"(?m)^\t+", "", text) if child_of(node.parent, "<<-") else text))


def _command_name(writer: Writer, node: Node) -> None:
    (Writer.use if node.children[0].type == "word" else Writer.default)(writer, node)


def _substitution(writer: Writer, node: Node) -> None:
    """shfmt turns backticks into `$( )`, which differ only in what they make of a backslash."""
    if "\\" in writer.text(node) and node.children[0].type == "`":
        writer.default(node)
    else:
        writer.group(node.type, node, node.children[1:-1], "()")


def _counting_loop(writer: Writer, node: Node) -> None:
    """The semicolons in `for ((a; b; c))` say which clause is which."""
    end_of_clauses = (child_of(node, "))") or node).end_byte
    writer.group_with(node, Writer.leaf, lambda child: child.type == ";" and child.end_byte < end_of_clauses)


class Bash(Light):
    name = grammar = "bash"
    definitions = {"function_definition": "function", "variable_assignment": "constant"}
    containers = frozenset({"compound_statement", "do_group"})
    optional_tokens = frozenset({";", "\n"})
    trailing_tokens = ()
    rules = {
        **dict.fromkeys(("string", "translated_string", "expansion", "concatenation"), write_text),
        "heredoc_body": _heredoc,
        "command_substitution": _substitution,
        "command_name": _command_name,
        "c_style_for_statement": _counting_loop,
    }
    identifiers = frozenset({"variable_name"})
    functions = frozenset({"function_definition"})

    def name_of(self, node: Node) -> Node | None:
        is_for_one_command = node.parent is not None and node.parent.type == "command"
        return None if is_for_one_command else child_of(node, "variable_name", "word")

    def extent_of(self, node: Node) -> tuple[int, int]:
        parent = node.parent
        is_alone = parent and parent.type == "declaration_command" and parent.named_child_count == 1
        return parent.byte_range if parent and is_alone else node.byte_range


LANGUAGE = Bash()
