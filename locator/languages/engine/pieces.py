"""Code as tokens and brackets, read without a grammar. Languages gain syntax often, and new kinds of token seldom."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from bicameral.locator.languages.engine.lexicons import Lexicon

WORD, SIGN, LITERAL, GROUP, DIRECTIVE = "word", "sign", "literal", "group", "directive"
ELEMENT, MARKUP_TEXT, ATTRIBUTE_TEXT = "element", "markup text", "attribute text"  # JSX

_MAX_DEPTH = 100
_MAX_FALSE_ELEMENTS = 200
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}
_TOKEN = rb"""(?P<space>\s+|\\\n|%s)|(?P<fault>(?m:^(?:<{7}|={7}|>{7})(?:\ |$))|/\*)|(?P<directive>%s)
    |(?P<literal>%s|\.?\d(?:[eEpP][-+]\d|\.(?![.A-Za-z_])|\w)*)|(?P<word>[\w$\x80-\xff]+)
    |(?P<opener>[(\[{])|(?P<closer>[)\]}])
    |(?P<sign>\.\.[.=]?|[-=]>|<-|::|\?\.|\+\+|--|[=!]==|(?:>>>?|<<|\*\*|//|&&|\|\||\?\?|&\^|[-+*/%%&|^<>=!:])=?|[^"'`])"""
_REGULAR_EXPRESSION = re.compile(rb"/(?:\\.|\[(?:\\.|[^\]\\\n])*+\]|[^/\\\n])++/\w*")
_TEMPLATE_TEXT = re.compile(rb"(?:\\.|\$(?!\{)|[^`\\$])*+", re.DOTALL)
_TAG_START = re.compile(rb"<(?:>|[A-Za-z_$][\w$.:-]*+(?!\s*,|\s+extends\s))")
_GENERIC_TYPE = re.compile(rb"<[^()]{1,300}>\s*\(")  # `<T>(a: T) => T` starts as a tag does
_IN_TAG = re.compile(rb"""(\s+|//[^\n]*|/\*.*?\*/)|("[^"]*"|'[^']*')|([\w$\x80-\xff]+)|/>|[^"'}]""", re.DOTALL)
_MARKUP_TEXT = re.compile(rb"[^<>{}]*")
_END_TAG = re.compile(rb"</[\w$.:\s-]*>")
_BEFORE_VALUES = frozenset(b"return yield await case default typeof void in of else do throw".split())
_AFTER_VALUES = (b"++", b"--", b"!")


class Piece(NamedTuple):
    kind: str
    start: int
    end: int
    text: bytes  # of a group, only its opening bracket
    inner: Sequence[Piece] = ()


class Unsound(Exception):
    """A bracket, string or comment is left open, or there is a conflict marker."""


def pieces_of(lexicon: Lexicon, data: bytes) -> list[Piece] | None:
    """Without comments. None if no version of the language could accept the text."""
    try:
        return _Scanner(lexicon, data).until(b"", 0, 0)[0]
    except Unsound:
        return None


def all_pieces(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """In source order, each before those inside it."""
    pending = list(reversed(pieces))
    while pending:
        yield (piece := pending.pop())
        pending += reversed(piece.inner)


class _Scanner:
    def __init__(self, lexicon: Lexicon, data: bytes) -> None:
        self._lexicon = lexicon
        self._data = data
        self._token = _token_pattern(lexicon)
        self._false_elements: set[int] = set()

    def until(self, closer: bytes, position: int, depth: int) -> tuple[list[Piece], int]:
        """The pieces up to a closing bracket, and the byte after it."""
        if depth > _MAX_DEPTH:
            raise Unsound
        data, pieces = self._data, list[Piece]()
        while position < len(data):
            match = self._token.match(data, position)
            kind = match and match.lastgroup
            if kind == "space" and match:
                position = match.end()
                continue
            piece = self._script_value(pieces, position, depth) if self._lexicon.is_script else None
            if piece is None:
                if match is None or kind is None or kind == "fault" or (kind == "closer" and match[0] != closer):
                    raise Unsound
                if kind == "closer":
                    return pieces, match.end()
                piece = self._group(position, depth) if kind == "opener" else Piece(kind, *match.span(), match[0])
            pieces.append(piece)
            position = piece.end
        if closer:
            raise Unsound
        return pieces, position

    def _group(self, start: int, depth: int) -> Piece:
        opener = self._data[start : start + 1]
        inner, end = self.until(_CLOSERS[opener], start + 1, depth + 1)
        return Piece(GROUP, start, end, opener, inner)

    def _script_value(self, before: Sequence[Piece], start: int, depth: int) -> Piece | None:
        """JavaScript's templates, regular expressions and JSX, which one pattern can't tell."""
        first = self._data[start : start + 1]
        if first == b"`":
            return self._template(start, depth)
        if first not in b"/<" or self._data.startswith(b"/*", start):
            return None
        if before and not (
            before[-1].text in _BEFORE_VALUES or (before[-1].kind == SIGN and before[-1].text not in _AFTER_VALUES)
        ):
            return None
        if match := _REGULAR_EXPRESSION.match(self._data, start):
            return Piece(LITERAL, *match.span(), match[0])
        if self._lexicon.has_markup and start not in self._false_elements and _TAG_START.match(self._data, start):
            try:
                return self._element(start, depth + 1)
            except Unsound:
                self._false_elements.add(start)
                if len(self._false_elements) > _MAX_FALSE_ELEMENTS or not _GENERIC_TYPE.match(self._data, start):
                    raise
        return None

    def _template(self, start: int, depth: int) -> Piece:
        data, position = self._data, start + 1
        while text := _TEMPLATE_TEXT.match(data, position):
            if data.startswith(b"`", text.end()):
                return Piece(LITERAL, start, text.end() + 1, data[start : text.end() + 1])
            if not data.startswith(b"${", text.end()):
                break
            position = self._group(text.end() + 1, depth).end
        raise Unsound

    def _element(self, start: int, depth: int) -> Piece:
        if depth > _MAX_DEPTH or len(self._false_elements) > _MAX_FALSE_ELEMENTS:
            raise Unsound
        data, inner = self._data, self._opening_tag(start, depth)
        is_closed = inner[-1].text == b"/>"
        while not is_closed:
            position = inner[-1].end
            if (text := _MARKUP_TEXT.match(data, position)) and text[0]:
                inner.append(Piece(MARKUP_TEXT, *text.span(), text[0]))
            elif data.startswith(b"{", position):
                inner.append(self._group(position, depth))
            elif end_tag := _END_TAG.match(data, position):
                inner.append(Piece(LITERAL, *end_tag.span(), b"".join(end_tag[0].split())))
                is_closed = True
            elif _TAG_START.match(data, position):
                inner.append(self._element(position, depth + 1))
            else:
                raise Unsound
        return Piece(ELEMENT, start, inner[-1].end, b"", inner)

    def _opening_tag(self, position: int, depth: int) -> list[Piece]:
        pieces, open_angles = list[Piece](), 0
        while match := _IN_TAG.match(self._data, position):
            if match[1]:
                position = match.end()
                continue
            kind = ATTRIBUTE_TEXT if match[2] else WORD if match[3] else SIGN
            pieces.append(self._group(position, depth) if match[0] == b"{" else Piece(kind, *match.span(), match[0]))
            position = pieces[-1].end
            open_angles += {b"<": 1, b">": -1, b"/>": -1}.get(match[0], 0)
            if not open_angles:
                return pieces
        raise Unsound


@cache
def _token_pattern(lexicon: Lexicon) -> re.Pattern[bytes]:
    return re.compile(_TOKEN % (lexicon.comment, lexicon.directive, lexicon.string), re.VERBOSE | re.DOTALL)
