"""Which functions' bodies an edit is in, and what other code can see of it. Every short cut past unchanged code asks.

A lookup that comes to read more of another function's body must be added, or those short cuts will hide drift.
"""

import sys
from enum import Enum, auto
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from bicameral.locator.languages.engine.calls import is_constructor
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.model import Symbol
from bicameral.locator.sequences import common_end_lengths, common_prefix_length

if TYPE_CHECKING:
    from tree_sitter import Node

_Bytes = tuple[int, int]


class Exposure(Enum):
    NOTHING = auto()
    FIELDS = auto()  # other code takes their types and values from a constructor
    ANYTHING = auto()


class SeenOfBody(NamedTuple):
    """All that lookups from other code learn of a function's body."""

    is_abstract: bool  # it is then nobody's helper, so a change gives its callers one or takes one
    is_read: bool  # as a constructor's is


class EditedFunction(NamedTuple):
    was: Symbol
    now: Symbol
    body: _Bytes  # now
    exposure: Exposure


class BodyEdits(NamedTuple):
    functions: list[EditedFunction]  # in order, and none inside another
    symbols: set[str]  # the names of all whose text differs, and of their owners
    has_comment_edits: bool  # outside those bodies


def body_edits(old: CodeFile, new: CodeFile, most_bytes: int = sys.maxsize) -> BodyEdits | None:
    """None unless all that differs is the bodies of functions of at most this size, and lines of comments."""
    if not _have_same_outline(old, new):
        return None
    functions, symbols, outside = list[EditedFunction](), set[str](), list[tuple[_Bytes, _Bytes]]()
    old_position = position = 0
    for was, now in zip(old.symbols, new.symbols, strict=True):
        before, text = old.data[was.start_byte : was.end_byte], new.data[now.start_byte : now.end_byte]
        if before == text:
            continue
        # It may be inside a setter, or the definition on another branch, which is part of its owner but no symbol.
        symbols.update(accumulate(now.name.split("."), "{}.{}".format))
        if now.kind not in ("function", "method") or len(text) > most_bytes:
            continue
        exposure, shared = _exposure(old, was, new, now), common_prefix_length(before, text)
        if now.start_byte < position:
            if exposure is not Exposure.NOTHING:
                functions[-1] = functions[-1]._replace(exposure=Exposure.ANYTHING)
        elif (old_body := _body_bytes(old, was, shared)) and (body := _body_bytes(new, now, shared)):
            functions.append(EditedFunction(was, now, body, exposure))
            outside.append(((old_position, old_body[0]), (position, body[0])))
            old_position, position = old_body[1], body[1]
    outside.append(((old_position, len(old.data)), (position, len(new.data))))
    differing = [pair for pair in outside if old.data[slice(*pair[0])] != new.data[slice(*pair[1])]]
    if not all(_differ_in_comments(old, before, new, now) for before, now in differing):
        return None
    return BodyEdits(functions, symbols, bool(differing))


def seen_of_body(code: CodeFile, function: Symbol) -> SeenOfBody:
    return SeenOfBody(bool(code.language and code.language.is_abstract(code, function)), is_constructor(code, function))


def body_of(code: CodeFile, function: Symbol, byte_within: int) -> "Node | None":
    """A lambda in a decorator has a body too, but above the function's name."""
    around = ancestors_at(code.root, byte_within, byte_within + 1)
    bodies = (each.child_by_field_name("body") for each in around if each.start_byte >= function.start_byte)
    body = next(filter(None, bodies), None)
    return body if body and body.start_byte >= code.byte_range(function.name_span)[1] else None


def _have_same_outline(old: CodeFile, new: CodeFile) -> bool:
    """If so, their symbols pair up in order."""
    if old.language is None or old.language is not new.language or old.has_errors or new.has_errors:
        return False
    return [each[:3] for each in old.symbols] == [each[:3] for each in new.symbols]


def _body_bytes(code: CodeFile, function: Symbol, unchanged_bytes: int) -> _Bytes | None:
    """From the end of its head, since a grammar may leave the comments at the top of a body out of it."""
    body = body_of(code, function, min(function.start_byte + unchanged_bytes, function.end_byte - 1))
    if body is None:
        return None
    head = body.prev_sibling
    while head and head.is_extra:
        head = head.prev_sibling
    return head.end_byte if head else body.start_byte, min(body.end_byte, function.end_byte)


def _exposure(old: CodeFile, was: Symbol, new: CodeFile, now: Symbol) -> Exposure:
    before, after = seen_of_body(old, was), seen_of_body(new, now)
    if before.is_abstract != after.is_abstract:
        return Exposure.ANYTHING
    return Exposure.FIELDS if before.is_read or after.is_read else Exposure.NOTHING


def _differ_in_comments(old: CodeFile, old_bytes: _Bytes, new: CodeFile, new_bytes: _Bytes) -> bool:
    """Whether every line from the first that differs to the last is blank or a comment."""
    sides = (old, old_bytes), (new, new_bytes)
    head, tail = common_end_lengths(*(code.data[start:end].split(b"\n") for code, (start, end) in sides))
    return all(
        _is_without_code(code, line)
        for code, (start, end) in sides
        for line in range(code.line_at(start) + head, code.line_at(end) + 1 - tail)
    )


def _is_without_code(code: CodeFile, line: int) -> bool:
    """A line of a string may look like a comment, or be blank."""
    start, end = code.line_bytes(line, line)
    text, language = code.data[start:end].lstrip(), code.language
    node = code.root.descendant_for_byte_range(end - len(text), end if text else end + 1)
    if node is None or language is None:
        return False
    if text:
        return node.type in language.comments and "comment" in node.type
    return node == code.root or node.type in language.containers
