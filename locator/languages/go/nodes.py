"""Small questions about Go nodes."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.shared.nodes import child_of
from bicameral.locator.model import Symbol

BLOCKS = frozenset(
    {"block", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement"}
    | {"expression_case", "type_case", "default_case", "communication_case"}
)
FUNCTIONS = frozenset({"function_declaration", "method_declaration", "func_literal"})
SPECS = ("const_spec", "var_spec", "type_spec", "type_alias")
SHORT_DECLARATIONS = ("short_var_declaration", "range_clause", "receive_statement")  # each may have a `:=`


def declared_names(declaration: Node) -> list[Node]:
    """`a` and `b`, for `var a, b int`. The grammar counts the comma among them."""
    return [name for name in declaration.children_by_field_name("name") if name.is_named]


def declaration_of(code: CodeFile, function: Symbol) -> Node | None:
    """The node with a function's parameters and body."""
    name = code.name_node(function)
    node = name and name.parent
    if node and node.type == "var_spec":
        return child_of(node.child_by_field_name("value"), "func_literal")
    return node
