"""What a TypeScript type says that a value stands for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from bicameral.locator.languages.ecmascript.declarations import SIGNATURES
from bicameral.locator.languages.ecmascript.nodes import name_in
from bicameral.locator.languages.ecmascript.things import (
    CARRIER,
    OUTSIDE,
    UNKNOWN,
    Defined,
    Holder,
    Instance,
    Opaque,
    Slot,
    Thing,
    Things,
    is_known,
    is_outside,
    joined,
)
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.shared.nodes import child_of, parts_of

if TYPE_CHECKING:
    from bicameral.locator.languages.ecmascript.meanings import Meanings

_SAME_MEMBERS = frozenset({"Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit"})
_ARRAYS = frozenset({"Array", "ReadonlyArray"})


def typed(meanings: Meanings, code: CodeFile, declared: Node | None, value: Node | None) -> Things:
    """What the code builds says more than the type that it is declared as."""
    built = meanings.of(code, value) if value else []
    return built if declared is None or is_known(built) else _of_type(meanings, code, declared)


def instances_of(meanings: Meanings, classes: Things) -> Things:
    """A constructor function's methods are on its prototype."""
    found = meanings.member([each for each in classes if isinstance(each, Slot)], "prototype")
    for thing in classes:
        if isinstance(thing, Opaque):
            found = [*found, thing]
        elif isinstance(thing, Defined) and thing.node.type == "type_alias_declaration":
            found = found + typed(meanings, thing.code, thing.node.child_by_field_name("value"), None)
        elif isinstance(thing, Defined) and thing.node.type not in SIGNATURES | {"object", "internal_module"}:
            found = [*found, Instance(*thing)]
    return found or [UNKNOWN]


def returned_by(meanings: Meanings, callee: Thing) -> Things:
    if isinstance(callee, Defined) and (declared := callee.node.child_by_field_name("return_type")):
        return _of_type(meanings, callee.code, declared)
    return [UNKNOWN]


def awaited(meanings: Meanings, thing: Thing) -> Things:
    return _of_type(meanings, thing.code, thing.node) if isinstance(thing, Holder) and thing.is_promise else [thing]


def elements_of(meanings: Meanings, owners: Things) -> Things:
    holders = (owner for owner in owners if isinstance(owner, Holder))
    return joined(_of_type(meanings, code, node) for code, node, _ in holders) or [UNKNOWN]


def _of_type(meanings: Meanings, code: CodeFile, node: Node) -> Things:
    return meanings.once(("type", code, node), lambda: _read_type(meanings, code, node))


def _read_type(meanings: Meanings, code: CodeFile, node: Node) -> Things:
    kind, parts = node.type, parts_of(node)
    if kind in ("type_identifier", "nested_type_identifier"):
        return instances_of(meanings, meanings.of(code, node))
    if kind in ("type_annotation", "parenthesized_type", "readonly_type", "union_type", "intersection_type"):
        return joined(_of_type(meanings, code, part) for part in parts)
    if kind == "generic_type" and len(parts) == 2 and (arguments := parts_of(parts[1])):
        made, name = _of_type(meanings, code, parts[0]), name_in(parts[0])
        if not is_outside(made):
            return made
        if name == "InstanceType":
            return instances_of(meanings, _of_type(meanings, code, arguments[0]))
        if name in _SAME_MEMBERS:
            return _of_type(meanings, code, arguments[0])
        return [Holder(code, arguments[0], name == "Promise") if name in (*_ARRAYS, "Promise") else CARRIER]
    if kind == "array_type" and parts:
        return [Holder(code, parts[0], is_promise=False)]
    if kind == "object_type":
        return [Instance(code, node)]
    if kind == "lookup_type" and len(parts) == 2 and (key := child_of(parts[1], "string")):  # App["scene"]
        return meanings.read(_of_type(meanings, code, parts[0]), name_in(key))
    if kind == "type_query" and parts:
        return meanings.of(code, parts[0])
    if kind in ("predefined_type", "literal_type", "template_literal_type"):
        text = name_in(node)
        return [] if text in ("null", "undefined") else [UNKNOWN if text in ("any", "unknown") else OUTSIDE]
    return [UNKNOWN]
