"""What `this` and `super` stand for in JavaScript and TypeScript."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from bicameral.locator.languages.ecmascript.builtins import INVOKERS
from bicameral.locator.languages.ecmascript.declared_types import instances_of, typed
from bicameral.locator.languages.ecmascript.nodes import (
    FIELDS,
    FUNCTIONS,
    assigned_path,
    dotted_path,
    has_word,
    name_in,
)
from bicameral.locator.languages.ecmascript.things import UNKNOWN, Defined, Instance, Things
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.shared.nodes import first_part, parent_beyond, parts_of

if TYPE_CHECKING:
    from bicameral.locator.languages.ecmascript.meanings import Meanings


def this_at(meanings: Meanings, code: CodeFile, word: Node) -> Things:
    for node in reversed(ancestors_at(code.root, *word.byte_range)):
        holder = node.parent if node.type in FUNCTIONS | FIELDS | {"class_static_block"} else None
        if holder is None or node.type == "arrow_function" or _is_bound_to_this(node):
            continue
        if holder.type == "class_body" and holder.parent:
            is_static = node.type == "class_static_block" or has_word(node, "static")
            owner = Defined(code, holder.parent) if is_static else Instance(code, holder.parent)
            return meanings.inherited_by(owner) if word.type == "super" else [owner]
        return _this_in_function(meanings, code, node, holder) if word.type == "this" else [UNKNOWN]
    return [UNKNOWN]


def _this_in_function(meanings: Meanings, code: CodeFile, function: Node, holder: Node) -> Things:
    first = first_part(function.child_by_field_name("parameters"))
    if first and (pattern := first.child_by_field_name("pattern")) and pattern.type == "this":
        return typed(meanings, code, first.child_by_field_name("type"), None)
    literal = holder.parent if holder.type == "pair" else holder
    if literal and literal.type == "object":
        return [*_owner_named(meanings, code, _name_given_to(literal)), Defined(code, literal)]
    name = function.child_by_field_name("name") if function.type.endswith("declaration") else None
    name = name or _name_given_to(function)
    if name and name.type == "member_expression" and assigned_path(name) != ("exports",):
        return _owner_named(meanings, code, name.child_by_field_name("object")) or [UNKNOWN]
    named = meanings.of(code, name or function.child_by_field_name("name"))
    return instances_of(meanings, named) if meanings.member(named, "prototype") not in ([], [UNKNOWN]) else [UNKNOWN]


def _owner_named(meanings: Meanings, code: CodeFile, name: Node | None) -> Things:
    """What `this` is in a function that is put on the object of this name."""
    if name and dotted_path(name)[-1:] == ("prototype",):
        return instances_of(meanings, meanings.of(code, name.child_by_field_name("object")))
    return meanings.of(code, name) if name else []


def _name_given_to(value: Node) -> Node | None:
    """The variable or member that a value is put in, or that `Object.assign` merges it into."""
    holder = parent_beyond(value, ("parenthesized_expression", "as_expression", "satisfies_expression"))
    if holder and holder.type == "arguments" and holder.parent:
        is_merged = dotted_path(holder.parent.child_by_field_name("function")) == ("Object", "assign")
        return parts_of(holder)[0] if is_merged else None
    if holder and holder.type in ("variable_declarator", "assignment_expression"):
        return holder.child_by_field_name("name") or holder.child_by_field_name("left")
    return None


def _is_bound_to_this(function: Node) -> bool:
    """`function () {}.bind(this)`."""
    member = function.parent
    member = member.parent if member and member.type == "parenthesized_expression" else member
    if member is None or member.type != "member_expression" or member.parent is None:
        return False
    arguments = parts_of(member.parent.child_by_field_name("arguments"))
    return name_in(parts_of(member)[-1]) in INVOKERS and [each.type for each in arguments[:1]] == ["this"]
