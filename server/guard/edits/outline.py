"""The functions in the changed part of a file, with what each asserts, skips, calls and swallows."""

import re
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from bicameral.server.guard.edits.syntax import VACUOUS, Assertion, Skip, Syntax, ancestor, statements
from bicameral.server.guard.grammars import field_text, text_of
from bicameral.server.guard.redaction import redacted_code

_LOOPS = ("for_statement", "for_in_statement", "for_expression", "enhanced_for_statement")
_CATCHES_FAILURES = (
    r"except\s*:|except[^:]*\b(?:AssertionError|(?:Base)?Exception)\b"
    r"|catch\s*(?:\{|\(\w+(?::\s*\w+)?\)|\([^)]*\b(?:AssertionError|Throwable)\b)"
)


class Check(NamedTuple):
    """An assertion where it stands. Its key survives reformatting and a change of assertion style."""

    assertion: Assertion
    key: tuple[str, ...]
    words: frozenset[str]
    node: Node


class Function:
    def __init__(self, name: str, node: Node, body: Node, *, is_test: bool) -> None:
        self.name, self.node, self.body, self.is_test = name, node, body, is_test
        self.checks: list[Check] = []
        self.skips: list[tuple[Skip, Node]] = []
        self.calls: set[str] = set()
        self.cases = self.loops = 0

    @cached_property
    def words(self) -> frozenset[str]:
        return distinct_words(text_of(self.body))


class Outline:
    def __init__(self, root: Node, syntax: Syntax, changed: range) -> None:
        self.root, self.syntax = root, syntax
        # Nested functions count as part of the outermost; what lies in none belongs to `top`.
        self.top = Function("", root, root, is_test=False)
        self.functions: list[Function] = []
        self.nested: list[Function] = []
        self.swallowed: list[Node] = []
        self.discarded: dict[str, Node] = {}
        pending = [(root, self.top)]
        while pending:
            node, owner = pending.pop()
            owner = self._visit(node, owner)
            pending += [
                (child, owner)
                for child in reversed(node.named_children)
                if owner is not self.top or (child.end_byte >= changed.start and child.start_byte <= changed.stop)
            ]

    def _visit(self, node: Node, owner: Function) -> Function:
        syntax = self.syntax
        definition = node.child_by_field_name("definition") if node.type == "decorated_definition" else None
        if node != owner.node and (found := syntax.function(definition or node)):
            function = Function(
                found[0], definition or node, found[1], is_test=syntax.is_test(definition or node, found[0])
            )
            if owner is self.top or (function.is_test and not owner.is_test and node.type == "call_expression"):
                self.functions.append(owner := function)
                _note_early_return(function)
            elif node.parent is None or node.parent.type != "decorated_definition":
                self.nested.append(function)
        if assertion := syntax.assertion(node):
            operands = sorted(re.sub(r"""[\s'"`(),]""", "", operand) for operand in assertion.operands)
            key = (*operands, str(assertion.strength), str(assertion.tolerance))
            if _is_unreachable(node) or _is_caught(node):
                assertion, key = assertion._replace(strength=VACUOUS), (*key, "disarmed")
            owner.checks.append(Check(assertion, key, distinct_words(" ".join(assertion.operands)), node))
        elif node.type in syntax.call_types:
            owner.calls.add(re.split(r"[.:]", field_text(node, "function") or field_text(node, "name"))[-1])
        if skip := syntax.skip(node):
            owner.skips.append((skip, node))
        if syntax.swallows(node):
            self.swallowed.append(node)
        if call := syntax.discarded_call(node):
            self.discarded[call] = node
        owner.cases += syntax.cases(node)
        owner.loops += node.type in _LOOPS
        return owner


def distinct_words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def overlap(left: frozenset[str], right: frozenset[str]) -> float:
    return len(left & right) / (len(left | right) or 1)


def line_of(node: Node) -> int:
    return node.start_point.row + 1


def excerpt(node: Node) -> str:
    return redacted_code(text_of(node), 100)


def _note_early_return(function: Function) -> None:
    for statement in statements(function.body)[:-1]:
        if function.is_test and text_of(statement) in ("return", "return;"):
            function.skips.append(("always", statement))


def _is_caught(node: Node) -> bool:
    """Whether a handler around this assertion catches its failure and carries on."""
    attempt = ancestor(node, "try_statement")
    body = attempt.child_by_field_name("body") if attempt else None
    if attempt is None or body is None or node.start_byte >= body.end_byte:
        return False
    handlers = (text_of(child) for child in attempt.children if child.type in ("except_clause", "catch_clause"))
    return any(
        re.match(_CATCHES_FAILURES, handler)
        and not re.search(r"\b(?:raise|throw|assert|expect|fail|done|reject|t\.)", handler)
        for handler in handlers
    )


def _is_unreachable(node: Node) -> bool:
    branch = ancestor(node, "if_statement", "if_expression")
    return branch is not None and field_text(branch, "condition").strip("()") in ("False", "false", "0")
