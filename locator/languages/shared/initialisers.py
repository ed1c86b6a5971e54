"""What constructors, static blocks and Go's `init` add to the values of constants."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from tree_sitter import Node

from bicameral.locator.languages.shared.nodes import (
    child_of,
    compact,
    descendants,
    parent_beyond,
    parts_of,
    text_of,
    without_parentheses,
)

_LITERAL = re.compile(r'"|\b(?:\d|true\b|false\b)')
_NAMES = ("identifier", "member_access_expression")  # C# spells a constant like any other member
_DECLARING = ("declaration_expression", "declaration_pattern", "recursive_pattern", "tuple_pattern", "var_pattern")


def fixed_in_constructor(constructor: Node, defaults: Mapping[str, Node | None]) -> Iterator[tuple[str, Node]]:
    """The name and value of each `limit = 5` or `this.limit = 5`, and the default of `this.limit = limit`.

    `defaults` has every parameter.
    """
    body = constructor.child_by_field_name("body")
    local_names = {*defaults, *_variables_in(constructor)}
    patterns = descendants(body, (*_DECLARING, "instanceof_expression"))
    matched = {text_of(name) for each in patterns for name in each.children_by_field_name("name")}
    for statement in parts_of(body):
        assignment = child_of(body if statement.type == "assignment_expression" else statement, "assignment_expression")
        value = assignment and assignment.child_by_field_name("right")
        if assignment is None or value is None or (target := compact(assignment.child(0))) in local_names:
            continue
        names, plain = identifiers_in(value), without_parentheses(value)
        is_named = plain.type in _NAMES and matched.isdisjoint(names)
        is_constant = is_named or _LITERAL.search(text_of(value)) or any(map(str.isupper, names))
        if fixed := value if is_constant and local_names.isdisjoint(names) else defaults.get(text_of(plain)):
            yield target.removeprefix("this."), fixed


def statements_setting(block: Node | None, owner: str, fields: Collection[str]) -> dict[str, list[Node]]:
    """For each field, its `LIMIT = 5` and `LIMITS.put(...)`, however they are nested, and then what feeds them."""

    def changed_by(statement: Node) -> set[str]:
        changes = descendants(statement, ("assignment_expression", "method_invocation", "invocation_expression"))
        paths = (identifiers_in(change.children[0]) for change in changes)
        return {name for path in paths for name in path[: 2 if path[:1] == [owner.rpartition(".")[2]] else 1]}

    setting: dict[str, list[Node]] = {}
    for statement in parts_of(block):
        for name in filter(fields.__contains__, changed_by(statement)):
            setting.setdefault(name, []).append(statement)
    local_values = LocalValues(parts_of(block), _declared_by, changed_by)
    return {name: [*statements, *local_values.feeding(statements)] for name, statements in setting.items()}


class LocalValues:
    """The statements of a block that give its variables their values."""

    def __init__(
        self,
        statements: Sequence[Node],
        declared_by: Callable[[Node], Iterable[str]],
        changed_by: Callable[[Node], Iterable[str]],
    ) -> None:
        self._sources: dict[str, list[Node]] = {}
        for statement in statements:
            for name in declared_by(statement):
                self._sources.setdefault(name, []).append(statement)
            for name in filter(self._sources.__contains__, changed_by(statement)):
                self._sources[name].append(statement)

    def feeding(self, readers: Sequence[Node]) -> list[Node]:
        """Those whose variables these nodes read, directly or not, in source order."""
        found, pending, unread = set[Node](), list(readers), dict(self._sources)
        while pending and unread:
            sources = {each for name in _names_read(pending.pop()) for each in unread.pop(name, ())}
            pending += sources - found
            found |= sources
        return sorted(found.difference(readers), key=lambda statement: statement.start_byte)


def identifiers_in(node: Node) -> list[str]:
    return [text_of(name) for name in descendants(node, ("identifier",))]


def _names_read(node: Node) -> list[str]:
    """Not the `err` of `limit, err = load()`, whose earlier values don't matter to it."""
    return [text_of(name) for name in descendants(node, ("identifier",)) if not _is_overwritten(name)]


def _is_overwritten(name: Node) -> bool:
    holder = parent_beyond(name, ("expression_list",))
    target = holder and child_of(holder, "=", ":=") and holder.child_by_field_name("left")
    return target in (name, name.parent)


def _declared_by(statement: Node) -> list[str]:
    return _variables_in(statement) if statement.type.startswith("local_") else []


def _variables_in(node: Node) -> list[str]:
    return [text_of(each.child_by_field_name("name")) for each in descendants(node, ("variable_declarator",))]
