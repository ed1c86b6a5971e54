"""Tells a project's own debug printers, inside which a change is minor, from helpers that only sound like one."""

from __future__ import annotations

from collections.abc import Sequence

from bicameral.locator.fingerprint.capture import Capture
from bicameral.locator.fingerprint.stored import Excerpt
from bicameral.locator.fingerprint.words import words_of
from bicameral.locator.languages.engine.calls import Call
from bicameral.locator.languages.shared.logs import CALLS, KEPT_RECORD, is_statement, names_debug_printer
from bicameral.locator.lazy_patterns import lazy_pattern

_ABOUT_OUTPUT = lazy_pattern(
    r"(?i)\b(?:debug\w*|trac(?:e[sd]?|ing)|log(?:s|ged|ging)?|print\w*|warn\w*|redact\w*|mask\w*)\b"
)
_PRINTS = lazy_pattern(r"(?i)print|log|console|echo|stderr|stdout")
_STOPS = lazy_pattern(r"(?i)raise|throw|panic\w*|_?exit|abort|fatal\w*|assert\w*|global|nonlocal|del|delete")
_ASSIGNS = lazy_pattern(r"(?:[-+*/|&^%?]|\|\||&&|\?\?)?=|\+\+|--")
_MOST_NODES_UP = 3  # from a name to its call


def speaks_of_output(decision_text: str) -> bool:
    return _ABOUT_OUTPUT.search(decision_text) is not None


def are_statements(caller: Capture, calls: Sequence[Call]) -> bool:
    """Whether each calls its function, and does nothing with the result."""
    return bool(calls) and all(_is_statement(caller, call) for call in calls)


def is_debug_printer(excerpt: Excerpt) -> bool:
    """By its name, if its code bears that out: it prints, and neither stops the program nor sets a member."""
    if not names_debug_printer(excerpt.own_name) or KEPT_RECORD.search(excerpt.text):
        return False
    words = words_of(excerpt).numbered
    sets_member = any(
        _ASSIGNS.fullmatch(word) and (owner in (".", "*") or name == "]")
        for owner, name, word in zip(words, words[1:], words[2:], strict=False)
    )
    names = [word for word in words if word.isidentifier()]
    return any(map(_PRINTS.search, names)) and not any(map(_STOPS.fullmatch, names)) and not sets_member


def _is_statement(caller: Capture, call: Call) -> bool:
    node = caller.code.root.descendant_for_byte_range(call.start_byte, call.end_byte)
    for _ in range(_MOST_NODES_UP):
        if node is None or node.type in CALLS:
            break
        node = node.parent
    arguments = node.child_by_field_name("arguments") if node and node.type in CALLS else None
    return bool(node and arguments and arguments.start_byte >= call.end_byte and is_statement(node))
