"""Placeholder bodies and swallowed errors that an edit brought in."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from bicameral.server.guard.edits.outline import Function, Outline, excerpt, line_of
from bicameral.server.guard.edits.shortcut import LIKELY, POSSIBLE, Shortcut
from bicameral.server.guard.edits.syntax import VACUOUS, Syntax, comments, does_nothing, says_unfinished, statements
from bicameral.server.guard.grammars import named_nodes_in, text_of


def placeholders(before: Outline, after: Outline) -> Iterator[Shortcut]:
    """In product code. Test files are left out, since their fakes are meant to do nothing."""
    syntax = after.syntax
    old, new = ([f for f in o.functions + o.nested if not f.is_test] for o in (before, after))
    if after.root.has_error and not before.root.has_error:
        # A syntax error can make a body look empty.
        new = [function for function in new if statements(function.body)]
    names = Counter(function.name for function in new)
    idle = {function for function in (*old, *new) if _is_placeholder(function, syntax) or does_nothing(function.body)}
    known = Counter(function.name for function in old if function in idle)
    # A placeholder that was renamed is not a new one.
    renamed = Counter(text_of(function.body) for function in old if function.name not in names)
    working = Counter(function.name for function in old) - known
    still_working = Counter(function.name for function in new if function not in idle)
    for function in new:
        if function not in idle:
            continue
        if known[function.name] > 0 or renamed[text_of(function.body)] > 0:
            known[function.name] -= 1
            renamed[text_of(function.body)] -= 1
        elif working[function.name] > still_working[function.name]:
            yield _stub(LIKELY, f"the body of {function.name} was replaced by a placeholder", function.node)
        elif _is_placeholder(function, syntax):
            yield _stub(LIKELY, f"{function.name} is only a placeholder", function.node)
        elif _is_empty(function) and not syntax.may_be_empty(function.node):
            yield _stub(POSSIBLE, f"{function.name} has an empty body", function.node)


def empty_tests(before: Outline, after: Outline) -> Iterator[Shortcut]:
    known = {function.name for function in before.functions} | {text_of(f.body) for f in before.functions}
    for test in after.functions:
        if test.is_test and not test.skips and known.isdisjoint((test.name, text_of(test.body))):
            vacuous = test.checks and not test.calls and all(c.assertion.strength == VACUOUS for c in test.checks)
            if vacuous or _is_empty(test):
                yield _stub(POSSIBLE, f"the new test {test.name} checks nothing", test.node)


def swallowed_errors(before: Outline, after: Outline) -> Iterator[Shortcut]:
    known = {text_of(node.parent) for node in before.swallowed}
    fresh = sorted(after.swallowed, key=lambda node: text_of(node.parent) in known)
    for node in fresh[: max(len(after.swallowed) - len(before.swallowed), 0)]:
        test = next(
            (f for f in after.functions if f.is_test and f.node.start_byte <= node.start_byte < f.node.end_byte), None
        )
        if test is None:
            yield _stub(POSSIBLE, f"an error is swallowed: `{excerpt(node)}`", node)
        elif node.type in after.syntax.call_types and _guards_an_assertion(node, after.syntax):
            reason = f"a failure in {test.name} is swallowed: `{excerpt(node)}`"
            yield Shortcut("test_weakened", LIKELY, reason, line_of(node))
    for call, node in after.discarded.items():
        handled = rf"err :?= {re.escape(call)}|return {re.escape(call)}|{re.escape(call)}(?:\?|\.unwrap\(|\.expect\()"
        if (
            call not in before.discarded
            and re.search(handled, text_of(before.root))
            and not re.search(handled, text_of(after.root))
        ):
            yield _stub(POSSIBLE, f"an error that was handled is now discarded: `{excerpt(node)}`", node)


def _is_placeholder(function: Function, syntax: Syntax) -> bool:
    body = statements(function.body)
    if len(body) == 1 and syntax.is_unimplemented(function.node, text_of(body[0])):
        return True
    if body and text_of(body[-1]).startswith("todo!"):
        return True
    return does_nothing(function.body) and says_unfinished(
        comments(function.node) or text_of(function.body).partition("return")[0]
    )


def _is_empty(function: Function) -> bool:
    return all(text_of(statement) in ("pass", "...") for statement in statements(function.body))


def _guards_an_assertion(handler: Node, syntax: Syntax) -> bool:
    guarded = handler if handler.type == "call_expression" else handler.parent
    while guarded and guarded.type in ("with_item", "with_clause"):
        guarded = guarded.parent
    return guarded is not None and any(syntax.assertion(node) for node in named_nodes_in(guarded))


def _stub(probability: float, reason: str, node: Node) -> Shortcut:
    return Shortcut("stub_introduced", probability, reason, line_of(node))
