"""Edits that stay inside the body of one function, and what they can mean to the code around them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from bicameral.locator.fingerprint.long.versions import Window, window_between
from bicameral.locator.languages.engine.body_edits import Exposure, body_edits
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Symbol
from bicameral.locator.sequences import common_end_lengths
from bicameral.locator.text import whole_words

if TYPE_CHECKING:
    from tree_sitter import Node

_WORD = re.compile(r"[\w$]+")
_WORD_BYTES = bytes(byte for byte in range(256) if byte > 127 or _WORD.match(chr(byte)))
# In the names that the grammars give to nodes. One too many costs only time.
_MAY_BIND = re.compile(
    r"assign|declar|definition|for_|foreach|range|with_|import|use_|pattern|catch|except|named_expr|global|nonlocal"
    r"|delete|_spec|let_|instanceof|case|switch|match|parameter|resource|receive|lambda|macro|alias|_item|^function"
    r"|^class|local_|using"
)
# One with a `*` binds names that it doesn't spell.
_IMPORT = re.compile(r"import|use_declaration|using_d|include|extern_crate")
# What holds statements. Any other node may pass the value of what it holds on to a name.
_CONTROL_FLOW = re.compile(
    r"statement|block|clause|_case$|^switch_|_body$|_arm$|^(?:if|match|for|while|loop|switch)_expression"
)
_BOUND_FIELDS = ("left", "pattern", "declarator", "name")


class InnerEdit(NamedTuple):
    earlier: CodeFile
    code: CodeFile
    window: Window
    function: Symbol  # the outermost, as it is now
    words: set[str]  # those that the edit took out, put in or cut into
    bound: set[str]  # at least the names that the window declares or sets, or did

    def binds_nothing_used_elsewhere(self) -> bool:
        """Whether the function's other statements are sure to mean what they did."""
        start, _, end, around = self.window
        functions, data = self.code.language.functions if self.code.language else (), self.code.data
        in_function = takewhile(lambda node: node.type not in functions, reversed(around))
        if not all(_CONTROL_FLOW.search(node.type) for node in in_function):
            return False
        others = data[self.function.start_byte : start] + b" " + data[end : self.function.end_byte]
        return not any(any(whole_words(others, word)) for word in self.bound)


def inner_edit(earlier: CodeFile, code: CodeFile) -> InnerEdit | None:
    """None for any other change, for one in a constructor, whose body other code looks into, and near an import."""
    edits = body_edits(earlier, code)
    if not edits or edits.has_comment_edits or len(edits.functions) != 1 or earlier.gaps or code.gaps:
        return None
    [(_, function, (body_start, body_end), exposure)], window = edits.functions, window_between(earlier, code)
    if exposure is not Exposure.NOTHING or window is None or code.language is None:
        return None
    start, end = window.start_byte, window.end_byte
    if start < body_start or body_end < end:
        return None
    bound = set[str]()
    for version, last in ((earlier, window.old_end_byte), (code, end)):
        for node in _nodes_in(version, start, last):
            if _IMPORT.search(node.type):
                return None
            bound.update(_bound_by(version, node), code.language.names_set_by(node))
    words = _changed_words(earlier.data, code.data)
    return InnerEdit(earlier, code, window, function, words, bound.difference(code.language.self_names))


def _changed_words(before: bytes, now: bytes) -> set[str]:
    head, tail = common_end_lengths(before, now)
    head, tail = len(now[:head].rstrip(_WORD_BYTES)), len(now[len(now) - tail :].lstrip(_WORD_BYTES))
    return {word for data in (before, now) for word in _WORD.findall(data[head : len(data) - tail].decode())}


def _bound_by(code: CodeFile, node: Node) -> list[str]:
    if not _MAY_BIND.search(node.type):
        return []
    targets = next(filter(None, map(node.children_by_field_name, _BOUND_FIELDS)), [node])
    return [word for each in targets for word in _WORD.findall(code.text_of(each))]


def _nodes_in(code: CodeFile, start_byte: int, end_byte: int) -> Iterator[Node]:
    pending = [code.root]
    while pending:
        node = pending.pop()
        if start_byte <= node.start_byte and node.end_byte <= end_byte:
            yield node
        pending += [each for each in node.named_children if each.start_byte < end_byte and start_byte < each.end_byte]
