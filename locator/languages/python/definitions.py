"""Small questions about the definition of a Python function or class."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.python.bindings import dotted_path
from bicameral.locator.languages.shared.nodes import parts_of, text_of
from bicameral.locator.model import Symbol


def definition_of(code: CodeFile, symbol: Symbol) -> Node:
    name = code.name_node(symbol)
    return (name and name.parent) or code.root


def decorators_of(definition: Node) -> list[tuple[str, ...]]:
    """The dotted name of each, without its arguments."""
    parent = definition.parent
    decorators = parts_of(parent)[:-1] if parent and parent.type == "decorated_definition" else []
    expressions = [part for decorator in decorators for part in parts_of(decorator)]
    return [dotted_path(each.child_by_field_name("function") or each) or ("",) for each in expressions]


def statements_of(definition: Node) -> list[Node]:
    """Without comments and the docstring."""
    statements = parts_of(definition.child_by_field_name("body"))
    return [each for each in statements if each.type not in ("string", "concatenated_string")]


def is_property(definition: Node) -> bool:
    return any(name[-1].endswith(("property", "setter", "getter")) for name in decorators_of(definition))


def is_abstract(definition: Node) -> bool:
    """Its body only holds a place for an override."""
    statements = statements_of(definition)
    if len(statements) > 1:
        return False
    if not statements or statements[0].type == "pass_statement":
        return any(name[-1].startswith("abstract") for name in decorators_of(definition))
    return statements[0].type == "ellipsis" or text_of(statements[0]).startswith("raise NotImplementedError")
