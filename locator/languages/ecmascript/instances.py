"""The fields that a constructor or a static block sets to fixed values, which are constants in all but spelling."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.ecmascript.nodes import (
    DECLARATIONS,
    bound_names,
    dotted_path,
    is_field,
    name_in,
    value_of,
)
from bicameral.locator.languages.shared.nodes import parts_of, without_parentheses

_LITERALS = frozenset({"number", "string", "template_string", "regex", "true", "false"})


def fixed_fields(initialiser: Node) -> Iterator[tuple[str, Node]]:
    """The name and value of each `this.limit = 5` and `private limit = 5`, and the default of `this.limit = limit`."""
    parameters, body = initialiser.child_by_field_name("parameters"), initialiser.child_by_field_name("body")
    variables: dict[str, Node | None] = {}
    for parameter in parts_of(parameters):
        default = value_of(parameter)
        for name, _ in bound_names(parameter):
            variables[name_in(name)] = default if name.parent == parameter else _default_of_option(name)
            if default and is_field(parameter):
                yield name_in(name), default
    for statement in parts_of(body):
        for part in parts_of(statement):
            if statement.type in DECLARATIONS:
                variables |= {name_in(name): None for name, _ in bound_names(part.child_by_field_name("name"))}
            path, value = dotted_path(part.child_by_field_name("left")), part.child_by_field_name("right")
            is_own = len(path) == 2 and (path[0] == "this" or parameters is None)
            if part.type == "assignment_expression" and is_own and value:
                value = without_parentheses(value)
                default = variables.get(name_in(value)) if value.type == "identifier" else None
                if _is_fixed(default or value, set() if default else {*variables}):
                    yield path[1], default or value


def _default_of_option(name: Node) -> Node | None:
    """The `5` of `constructor({ limit = 5 })` and of `constructor({ limit: most = 5 })`."""
    pattern = name.parent
    is_option = pattern and pattern.parent and pattern.parent.type in ("object_pattern", "pair_pattern")
    return pattern.child_by_field_name("right") if pattern and is_option else None


def _is_fixed(value: Node, variables: set[str]) -> bool:
    """It spells out a literal or names a constant, and reads no variable. `null` and `[]` only hold a place."""
    has_constant, pending = False, [value]
    while pending:
        node = pending.pop()
        name = name_in(node) if node.type.endswith("identifier") else ""
        if node.type == "this" or (name in variables and node.type != "property_identifier"):
            return False
        has_constant |= node.type in _LITERALS or name.isupper()
        pending += node.named_children
    return has_constant
