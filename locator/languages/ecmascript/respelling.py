"""Valid TypeScript and JSX that the grammar can't read, respelled with every offset as it was."""

import re

from tree_sitter import Node

from bicameral.locator.languages.engine import lexicons
from bicameral.locator.languages.engine.pieces import ATTRIBUTE_TEXT, MARKUP_TEXT, all_pieces, pieces_of
from bicameral.locator.languages.engine.syntax_errors import errors_in

_VARIANCE = re.compile(rb"(?<=[<,/\n])[ \t]*(?:(?:in|out)[ \t]+){1,2}(?=[A-Z$_])")
_EXPORTED_TYPES = re.compile(rb"(?<=\bexport )type(?= \*)")
_MEMBER = re.compile(rb"(?m)^[ \t]+(?=<[\w$\n]|in\??:)")
_MAX_ERRORS = 200
_REACH = 1000  # bytes, with room for a comment between the two
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)
_LONE_AMPERSAND = re.compile(rb"&(?<!&&)(?!&|#?\w+;)")
_LETTER = re.compile(rb"\w")


def without_ampersands(data: bytes, root: Node) -> bytes:
    """In JSX the grammar takes each `&` for the start of an entity. Canonical forms read the real text."""
    # Reading the file as tokens is slow, and most errors are slips made while typing.
    if not _LONE_AMPERSAND.search(data) and not any(b"&&" in data[start:end] for start, end in errors_in(root)):
        return data
    patched = bytearray(data)
    for piece in all_pieces(pieces_of(lexicons.JSX, data) or ()):
        if piece.kind in (MARKUP_TEXT, ATTRIBUTE_TEXT):
            patched[piece.start : piece.end] = piece.text.replace(b"&", b"_")
    return bytes(patched)


def respelled(data: bytes, root: Node) -> bytes:
    """`root` is what the grammar made of the data."""
    # `<in I, out O>` and `export type * from`. Canonical forms read these words from the real text.
    for pattern in (_VARIANCE, _EXPORTED_TYPES):
        data = pattern.sub(lambda match: _LETTER.sub(b" ", match[0]), data)
    errors = errors_in(root)[:_MAX_ERRORS]

    def with_semicolon(match: re.Match[bytes]) -> bytes:
        """Without one, a line such as `<T>(a: T): T` or `in: T` is taken for the end of the member above it."""
        # The parser stumbles between the end of that member and the end of this one.
        low, high = match.start() - _REACH, match.end() + _REACH
        is_near_error = any(start < high and low < end for start, end in errors)
        above = _COMMENT.sub(b"", data[max(low, 0) : match.start()]).rstrip() if is_near_error else b""
        is_unfinished = above.endswith((b"(", b"{", b"=", b":", b",", b";", b"=>", b"?"))
        return match[0][:-1] + b";" if is_near_error and not is_unfinished else match[0]

    return _MEMBER.sub(with_semicolon, data)
