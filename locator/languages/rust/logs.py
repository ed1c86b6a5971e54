"""Finds the literal words of the messages of the log and tracing macros."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.engine.minor import MinorPart
from bicameral.locator.languages.shared.logs import KEPT_RECORD, words_in
from bicameral.locator.languages.shared.nodes import child_of, compact, descendants, text_of

SIGN_OF_LOG_MACRO = re.compile(rb"(?:trace|debug|info|warn|error|log|event)\s*!")
_LOG_MACRO = re.compile(r"(?:(?:::)?(?:log|tracing)::)?(?:trace|debug|info|warn|error)|log::log|tracing::event")
_LEVELLED_MACROS = ("log", "event")


def macro_wording(root: Node) -> Iterator[MinorPart]:
    for macro in descendants(root, ("macro_invocation",)):
        name, tree = compact(macro.child_by_field_name("macro")), child_of(macro, "token_tree")
        is_log = _LOG_MACRO.fullmatch(name) or (name in _LEVELLED_MACROS and "Level::" in text_of(tree))
        if tree is None or not is_log or macro.has_error:
            continue
        tokens = [token for token in tree.children if "comment" not in token.type]
        for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if KEPT_RECORD.search(text_of(before)):
                break
            # Any earlier string is a target, a field's name or a field's value.
            starts_argument = before == tokens[0] or text_of(before) in (",", ";")
            ends_argument = after == tokens[-1] or text_of(after) in (",", ";")
            if token.type.endswith("string_literal") and starts_argument and ends_argument:
                yield from words_in([token])
                break
