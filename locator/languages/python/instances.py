"""The attributes that a constructor sets to fixed values, which are constants in all but spelling."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.python.outline import bound_names

_LITERALS = frozenset({"integer", "float", "string", "true", "false"})


def fixed_attributes(constructor: Node) -> Iterator[tuple[Node, Node]]:
    """The name and value of each `self.limit = 5`, and of `self.limit = limit` where the parameter has a default."""
    parameters, body = constructor.child_by_field_name("parameters"), constructor.child_by_field_name("body")
    if parameters is None or body is None:
        return
    variables = {name_of_parameter(each).text: each.child_by_field_name("value") for each in parameters.named_children}
    for statement in body.named_children:
        target, value = statement.child_by_field_name("left"), statement.child_by_field_name("right")
        if statement.type != "assignment" or target is None or value is None:
            continue
        variables |= dict.fromkeys(name.text for name in bound_names(target))
        if target.type == "attribute" and target.named_children[0].text == b"self":
            while value.type == "parenthesized_expression" and value.named_child_count == 1:
                value = value.named_children[0]
            default = variables.get(value.text) if value.type == "identifier" else None
            if _is_fixed(default or value, set() if default else set(variables)):
                yield target.named_children[-1], default or value


def name_of_parameter(parameter: Node) -> Node:
    while parameter.named_child_count:
        parameter = parameter.named_children[0]
    return parameter


def _is_fixed(value: Node, variables: set[bytes | None]) -> bool:
    """It spells out a literal or names a constant, and reads no variable. `None` and `[]` only hold a place."""
    has_constant, pending = False, [value]
    while pending:
        node = pending.pop()
        if node.type == "identifier" and node.text in variables:
            return False
        has_constant |= node.type in _LITERALS or (node.type == "identifier" and (node.text or b"").isupper())
        pending += node.named_children[node.type == "keyword_argument" :]
    return has_constant
