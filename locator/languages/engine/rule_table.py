"""Compiles a language's tables into the rule for each node type."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bicameral.locator.languages.engine.writer import Rule, Scope, Writer

if TYPE_CHECKING:
    from tree_sitter import Node

    from bicameral.locator.languages.engine.language import Language


def rule_table(language: Language) -> dict[int, Rule]:
    """A language's tables as one look-up by the grammar's number for a node type."""
    named: dict[str, Rule] = {
        **dict.fromkeys(language.comments, Writer.skip),
        **dict.fromkeys(language.transparent, Writer.unwrap),
        **dict.fromkeys(language.verbatim, Writer.leaf),
        **dict.fromkeys(language.identifiers, Writer.use),
        **{kind: _member_rule(*fields) for kind, fields in language.members.items()},
        **language.rules,
    }
    for scope_kind, kinds in (("function", language.functions), ("block", language.scopes)):
        named.update({kind: _scoped_rule(scope_kind, named.get(kind, Writer.default)) for kind in kinds})
    table: dict[int, Rule] = {}
    syntax = language.syntax
    for number in range(syntax.node_kind_count):
        kind = syntax.node_kind_for_id(number) or ""
        if syntax.node_kind_is_named(number):
            table[number] = named.get(kind, Writer.default)
        elif kind in language.optional_tokens:
            table[number] = Writer.skip
        else:
            table[number] = Writer.default if " " in kind else Writer.leaf  # `not in` is two tokens
    return table


def _member_rule(owner_field: str, name_field: str) -> Rule:
    def write(writer: Writer, node: Node) -> None:
        writer.member(node, node.child_by_field_name(owner_field), node.child_by_field_name(name_field))

    return write


def _scoped_rule(kind: str, rule: Rule) -> Rule:
    def write(writer: Writer, node: Node) -> None:
        outer = writer.scope
        writer.scope = Scope(kind, node.start_byte, node.end_byte, outer)
        rule(writer, node)
        writer.scope = outer

    return write
