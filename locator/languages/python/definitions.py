"""Small questions about the definition of a Python function or class."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.python.bindings import dotted_path
from bicameral.locator.languages.shared.nodes import parts_of, text_of


def decorators_of(definition: Node) -> list[Node]:
    parent = definition.parent
    return parts_of(parent)[:-1] if parent and parent.type == "decorated_definition" else []


def decorator_names(definition: Node) -> list[str]:
    """The last word of each, without its arguments."""
    expressions = [part for decorator in decorators_of(definition) for part in parts_of(decorator)]
    return [name for each in expressions for name in dotted_path(each.child_by_field_name("function") or each)[-1:]]


def statements_of(definition: Node) -> list[Node]:
    """Without comments and the docstring."""
    statements = parts_of(definition.child_by_field_name("body"))
    return [each for each in statements if each.type not in ("string", "concatenated_string")]


def is_property(definition: Node) -> bool:
    return any(name.endswith(("property", "setter", "getter")) for name in decorator_names(definition))


def is_abstract(definition: Node) -> bool:
    """Its body only holds a place for an override."""
    statements = statements_of(definition)
    if len(statements) > 1:
        return False
    if not statements or statements[0].type == "pass_statement":
        return any(name.startswith("abstract") for name in decorator_names(definition))
    return statements[0].type == "ellipsis" or text_of(statements[0]).startswith("raise NotImplementedError")
