"""The parts of a C# expression that matter to calls: what is called, on what, and with which arguments."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.csharp.members import type_name
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.shared.class_calls import Invocation
from bicameral.locator.languages.shared.nodes import (
    child_of,
    descendants,
    first_part,
    parts_of,
    text_of,
    without_parentheses,
)
from bicameral.locator.model import Symbol

_CREATIONS = ("object_creation_expression", "implicit_object_creation_expression")
CALLS = frozenset({"invocation_expression", "constructor_initializer", *_CREATIONS})
ACCESSES = ("member_access_expression", "member_binding_expression")
LAMBDAS = frozenset({"lambda_expression", "anonymous_method_expression"})
_HOLDING_VALUES = frozenset(
    {"argument", "arrow_expression_clause", "return_statement", "yield_statement", "variable_declarator"}
    | {"interpolation", "if_statement", "while_statement", "do_statement", "switch_statement", "foreach_statement"}
    | {"throw_statement", "switch_expression_arm", "when_clause", "where_clause", "select_clause", "lock_statement"}
    | {"for_statement", "using_statement", "catch_filter_clause", "with_initializer", "expression_element"}
    | {"spread_element", "from_clause", "let_clause", "join_clause", "order_by_clause", "group_clause"}
)
_MAX_WORDS_IN_NAMEOF = 4


def invocation_of(function: Node, arguments: list[Node] | None) -> Invocation | None:
    receiver, name = None, function
    if function.type in ACCESSES:
        receiver = function.child_by_field_name("expression") or _tested_for_null(function)
        name = function.child_by_field_name("name") or function
    if name.type == "generic_name":
        given = parts_of(child_of(name, "type_argument_list"))
        return Invocation(receiver, name.children[0], arguments, [type_name(each) for each in given])
    return Invocation(receiver, name, arguments) if name.type == "identifier" else None


def initialised_by(name: Node) -> Node | None:
    """The `new Cart { Size = 1 }` around `Size`."""
    assignment = name.parent
    if assignment is None or assignment.type != "assignment_expression" or assignment.children[0] != name:
        return None
    holder = assignment.parent
    return holder.parent if holder and holder.type == "initializer_expression" else None


def is_value(node: Node) -> bool:
    """Whether a name is read here, and not declared, called or used as a type."""
    holder = node.parent
    if holder is None or not (holder.type.endswith("_expression") or holder.type in _HOLDING_VALUES):
        return False
    is_being_named = holder.type in ("with_initializer", "let_clause") and node == first_part(holder)
    if is_being_named or node in map(holder.child_by_field_name, ("name", "type", "function")):
        return False
    for _ in range(_MAX_WORDS_IN_NAMEOF):
        if holder and holder.type in ACCESSES:
            holder = holder.parent
    call = holder.parent.parent if holder and holder.type == "argument" and holder.parent else None
    return call is None or text_of(call.child_by_field_name("function")) != "nameof"


def arguments_of(call: Node) -> list[Node]:
    return values_in(child_of(call, "argument_list"))


def values_in(argument_list: Node | None) -> list[Node]:
    """A named argument may be out of its place, so it is left whole, and has no type."""
    return [
        each if each.child_by_field_name("name") else each.children[-1]
        for each in parts_of(argument_list)
        if each.child_count
    ]


def _tested_for_null(binding: Node) -> Node:
    """The `a` of `a?.b`."""
    node = binding
    while holder := node.parent:
        if holder.type == "conditional_access_expression" and holder.children[0] != node:
            return holder.children[0]
        node = holder
    return binding


def is_wrapper(code: CodeFile, symbol: Symbol) -> bool:
    """An overload that passes a call on to its namesake may work out the missing arguments with calls of its own."""
    function = code.root.descendant_for_byte_range(symbol.start_byte, symbol.end_byte)
    if function is None or symbol.kind not in ("function", "method"):
        return False
    bodies = descendants(function, ("block", "arrow_expression_clause", "constructor_initializer"))
    statements = [each for body in bodies for each in ([body] if body.type in CALLS else parts_of(body))]
    if len(statements) != 1:
        return False
    call = _without_waiting(statements[0])
    if call.type not in CALLS:
        return False
    invocation = invocation_of(call.children[0], None) if call.type == "invocation_expression" else None
    is_to_namesake = call.type == "constructor_initializer" or (
        invocation is not None
        and text_of(invocation.name) == symbol.own_name
        and text_of(invocation.receiver) in ("", "this")
    )
    logic = {*LAMBDAS, "switch_expression", "query_expression", *(() if is_to_namesake else CALLS)}
    return not any(next(descendants(part, logic), None) for part in call.children)


def _without_waiting(node: Node) -> Node:
    while node.type in ("return_statement", "expression_statement", "await_expression") and (parts := parts_of(node)):
        node = without_parentheses(parts[0])
    invocation = invocation_of(node.children[0], None) if node.type == "invocation_expression" else None
    is_configured = invocation is not None and text_of(invocation.name) == "ConfigureAwait"
    return invocation.receiver if is_configured and invocation and invocation.receiver else node
