"""Parsing, and reading the nodes of a syntax tree."""

from tree_sitter import Node, Parser

from bicameral.locator.languages.grammars import load_grammar
from bicameral.locator.languages.shared.nodes import text_of as text_of


def parse(grammar: str, source: bytes) -> Node:
    return Parser(load_grammar(grammar)).parse(source).root_node


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def named_nodes_in(node: Node) -> list[Node]:
    """The node and every named node under it, in source order."""
    found, pending = [], [node]
    while pending:
        found.append(current := pending.pop())
        pending.extend(reversed(current.named_children))
    return found
