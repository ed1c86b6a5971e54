"""Where one scope of JavaScript or TypeScript declares each name, and what its own statements assign."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.ecmascript.bindings import EVERYTHING
from bicameral.locator.languages.ecmascript.nodes import (
    CLASSES,
    DECLARATIONS,
    FUNCTIONS,
    Path,
    assigned_path,
    bound_names,
    dotted_path,
    has_word,
    name_in,
    plain_value,
)
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.shared.nodes import parts_of

SIGNATURES = frozenset({"function_signature", "method_signature", "abstract_method_signature"})
TYPES = frozenset({"interface_declaration", "type_alias_declaration"})
_BLOCKS = frozenset({"program", "statement_block", "switch_body", "for_statement", "for_in_statement", "catch_clause"})
SCOPES = _BLOCKS | FUNCTIONS | CLASSES | SIGNATURES | TYPES

_NAMED = TYPES | {"class_declaration", "abstract_class_declaration", "enum_declaration", "internal_module"}
_NAMED_FUNCTIONS = frozenset({"function_declaration", "generator_function_declaration", "function_signature"})
_HOLDS_STATEMENTS = ("_statement", "_clause", "_block", "switch_body", "switch_case", "switch_default", "ERROR")
_INHERITS = (("util", "inherits"), ("inherits",))
_MERGES = (("Object", "assign"), ("Object", "setPrototypeOf"), ("setPrototypeOf",))


class Spot(NamedTuple):
    """A node, in a form that can be cached."""

    start_byte: int
    end_byte: int
    kind: str

    def node_in(self, code: CodeFile) -> Node | None:
        node = code.root.descendant_for_byte_range(self.start_byte, self.end_byte)
        while node and node.type != self.kind:
            node = node.parent
        return node


class Assigned(NamedTuple):
    value: Spot
    member: str = ""  # of the value, which is what is meant


class Scope(NamedTuple):
    names: dict[str, list[Spot]]  # the identifiers that declare each
    assigned: dict[Path, list[Assigned]]  # a path that ends in EVERYTHING is where other members come from
    owners: set[Path]  # each path that is assigned, or has a member that is


def spot_of(node: Node) -> Spot:
    return Spot(*node.byte_range, node.type)


def nodes_at(code: CodeFile, spots: Iterable[Spot]) -> list[Node]:
    return [node for spot in spots if (node := spot.node_in(code))]


def scope_of(code: CodeFile, node: Node) -> Scope:
    return code.cached(("scope", spot_of(node)), lambda: _read(node))


def top_scope(code: CodeFile) -> Scope:
    """An index file leads to dozens of others, whose trees may have been released. This doesn't parse them again."""
    return code.cached("top scope", lambda: scope_of(code, code.root))


def declarations_of(code: CodeFile, name: Node) -> tuple[Node, list[Spot]]:
    """The scope that declares a name, and the identifiers that do. The module and none, if nothing does."""
    text = name_in(name)
    for scope in reversed(ancestors_at(code.root, *name.byte_range)):
        if scope.type in SCOPES and (spots := scope_of(code, scope).names.get(text)):
            return scope, spots
    return code.root, []


def names_merged_into(call: Node) -> list[str]:
    """The `plan` of `Object.assign(plan, rates)`."""
    return [name for path, _ in _assignments(call) for name in path if name != EVERYTHING]


def _read(node: Node) -> Scope:
    scope = Scope({}, {}, set())
    names = list(_names_in_head(node))
    if node.type in _BLOCKS:
        is_whole_body = node.parent is None or node.parent.type in FUNCTIONS
        for statement, is_own in _statements(node):
            if is_own or (is_whole_body and statement.type in ("variable_declaration", *_NAMED_FUNCTIONS)):
                names += _names_declared_by(statement)
            for path, assigned in _assignments(statement):
                scope.assigned.setdefault(path, []).append(assigned)
                scope.owners.update(path[:length] for length in range(1, len(path) + 1))
    for name in names:
        scope.names.setdefault(name_in(name), []).append(spot_of(name))
    return scope


def _names_in_head(node: Node) -> Iterator[Node]:
    field = node.child_by_field_name
    is_declaring_loop = node.type == "for_in_statement" and field("kind") is not None
    pattern = field("left") if is_declaring_loop else field("parameters") or field("parameter")
    yield from (name for name, _ in bound_names(pattern))
    yield from filter(None, (each.child_by_field_name("name") for each in parts_of(field("type_parameters"))))
    if node.type in ("function_expression", "generator_function", "class") and (name := field("name")):
        yield name


def _statements(block: Node) -> Iterator[tuple[Node, bool]]:
    """All but those inside functions, each with whether it is the block's own or an inner block's."""
    pending = [(child, True) for child in reversed(block.named_children)]
    while pending:
        node, is_own = pending.pop()
        yield node, is_own
        if node.type.endswith((*_HOLDS_STATEMENTS, "ambient_declaration", "sequence_expression")):
            pending += [(child, is_own and node.type not in _BLOCKS) for child in reversed(node.named_children)]


def _names_declared_by(statement: Node) -> list[Node]:
    if statement.type in DECLARATIONS:
        return [name for each in parts_of(statement) for name, _ in bound_names(each.child_by_field_name("name"))]
    name = statement.child_by_field_name("name")
    return [name] if name and statement.type in _NAMED | _NAMED_FUNCTIONS else []


def _assignments(statement: Node) -> Iterator[tuple[Path, Assigned]]:
    field = statement.child_by_field_name
    if statement.type == "assignment_expression":
        targets, value = _chain(statement)
        yield from ((target, Assigned(spot_of(value))) for target in targets)
    elif statement.type in DECLARATIONS:
        for declarator in parts_of(statement):
            name, first = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
            if name and first and name.type == "identifier":
                # After `var app = module.exports = {}`, what is added to `app` is exported.
                targets, value = _chain(first)
                targets += [("exports",)] if assigned_path(value) == ("exports",) else []
                yield from ((target, Assigned(spot_of(name))) for target in targets)
    elif statement.type == "export_statement":
        if default := field("value"):
            yield ("exports", "default"), Assigned(spot_of(default))
        elif has_word(statement, "=") and (parts := parts_of(statement)):
            yield ("exports",), Assigned(spot_of(parts[-1]))
    elif statement.type == "call_expression" and (arguments := parts_of(field("arguments"))):
        callee, target = dotted_path(field("function")), assigned_path(arguments[0])
        for source in arguments[1:]:
            if target and callee in _MERGES:
                yield (*target, EVERYTHING), Assigned(spot_of(source))
            elif target and callee in _INHERITS:
                yield (*target, "prototype", EVERYTHING), Assigned(spot_of(source), "prototype")


def _chain(node: Node) -> tuple[list[Path], Node]:
    """The targets and the value of `a = b = value`."""
    targets = []
    while (plain := plain_value(node)).type == "assignment_expression" and (
        right := plain.child_by_field_name("right")
    ):
        targets.append(assigned_path(plain.child_by_field_name("left")))
        node = right
    return [target for target in targets if target], node
