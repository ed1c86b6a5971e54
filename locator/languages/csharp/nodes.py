"""Small questions about C# nodes."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.shared.classes import Path
from bicameral.locator.languages.shared.nodes import child_of, compact, parts_of, text_of


def modifiers_of(node: Node) -> set[str]:
    return {text_of(child) for child in node.children if child.type == "modifier"}


def value_of(declarator: Node) -> Node | None:
    return declarator.children[-1] if child_of(declarator, "=") else None


def declarators_of(declaration: Node | None) -> list[Node]:
    """Of a field, or of a statement that declares variables."""
    return parts_of(child_of(declaration, "variable_declaration"))[1:]


def path_of(node: Node) -> Path:
    return tuple(compact(node, ("type_argument_list", "argument_list")).removeprefix("global::").split("."))
