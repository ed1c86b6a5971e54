"""Clauses: the runs of tokens between commas, semicolons, braces and the ends of statements."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from bicameral.locator.languages.engine.lexicons import Lexicon
from bicameral.locator.languages.engine.pieces import DIRECTIVE, GROUP, SIGN, Piece
from bicameral.locator.text import line_before

SEPARATORS = (b",", b";")
_ONLY_INFIX = frozenset(b"= == != === !== <= += -= *= /= %= |= &= := ?? % . ?. => ->".split())
_NEED_OPERAND = _ONLY_INFIX | frozenset(b"+ - * / ** // & && | || ^ << @ :: and or not".split())
_ANGLES = frozenset(b"< > >= >>".split())
_ANGLES_CLOSED = {b"<": -1, b"<-": -1, b"<<": -2, b">": 1, b">>": 2, b">>>": 3}
_MAY_END_LINE = frozenset(b"++ -- > >> >>> !".split())
_CONTINUATIONS = frozenset(b"else elif except catch finally".split())
_ANNOTATION_STARTS = (b"@", b"#", b"[")


class Level(NamedTuple):
    """The pieces directly inside one pair of brackets, or at the top of the file."""

    lexicon: Lexicon
    data: bytes
    opener: bytes
    pieces: Sequence[Piece]

    def inside(self, group: Piece) -> Level:
        words = self.lexicon.list_words
        if words and group.text == b"(" and self.data[max(group.start - 16, 0) : group.start].rstrip().endswith(words):
            return self._replace(opener=b"{", pieces=group.inner)
        return self._replace(opener=group.text if group.kind == GROUP else b"<", pieces=group.inner)

    @property
    def holds_statements(self) -> bool:
        return not self.opener or (self.opener == b"{" and not self.lexicon.is_indented)

    def line_ends_statement(self, index: int) -> bool:
        """Whether a line break before this piece does what a semicolon would."""
        if not (self.lexicon.lines_end_statements and self.holds_statements and self._starts_line(index)):
            return False
        before, after = self.pieces[index - 1], self.pieces[index]
        if self.lexicon.is_indented:
            return not self.data[before.end : after.start].lstrip(b" \t").startswith(b"\\")
        goes_on = after.kind == SIGN and after.text not in (b"@", b"#", b"++", b"--")
        return not goes_on and (before.kind != SIGN or before.text in _MAY_END_LINE)

    def starts_statement(self, index: int) -> bool:
        if not 0 < index < len(self.pieces):
            return True
        before, after = self.pieces[index - 1], self.pieces[index]
        if before.text == b";" or DIRECTIVE in (before.kind, after.kind) or self.line_ends_statement(index):
            return True
        return self.holds_statements and before.text == b"{" and after.kind != SIGN

    def sections(self) -> Iterable[tuple[int, int]]:
        """The bytes of a file, cut before each statement that starts at the margin and can stand alone."""
        starts, is_decorated = [0], False
        for index, piece in enumerate(self.pieces):
            if piece.kind == DIRECTIVE and piece.text.startswith(b"#if"):
                break
            if self.starts_statement(index):
                is_at_margin = self.data[piece.start - 1 : piece.start] == b"\n" and piece.kind != GROUP
                if is_at_margin and not is_decorated and piece.text not in _CONTINUATIONS:
                    starts.append(piece.start)
                is_decorated = piece.text == b"@" and self.lexicon.lines_end_statements
        return pairwise((*starts, len(self.data)))

    def clause_around(self, first: int, last: int) -> tuple[int, int]:
        """`last` is exclusive, here and in the answer."""
        while not self.starts_statement(first) and not self._ends_clause(first - 1):
            first -= 1
        while not self.starts_statement(last) and not self._ends_clause(last):
            last += 1
        return first, last

    def is_unfinished(self, first: int, last: int) -> bool:
        """Whether a clause has a slip that no new syntax would explain."""
        if any(map(self._lacks_operand, range(first, last))):
            return True
        groups = (self.inside(piece) for piece in self.pieces[first:last] if piece.kind == GROUP)
        if any(group._has_loose_end() for group in groups):
            return True
        return self.holds_statements and (self._lacks_body(first, last) or self._runs_on(first, last))

    def _ends_clause(self, index: int) -> bool:
        text = self.pieces[index].text
        return text in SEPARATORS or (text == b"{" and not self.lexicon.is_indented)

    def _starts_line(self, index: int) -> bool:
        return index > 0 and b"\n" in self.data[self.pieces[index - 1].end : self.pieces[index].start]

    def _has_loose_end(self) -> bool:
        groups = (self.inside(piece) for piece in self.pieces if piece.kind == GROUP)
        return any(map(self._lacks_operand, range(len(self.pieces)))) or any(map(Level._has_loose_end, groups))

    def _lacks_operand(self, index: int) -> bool:
        text = self.pieces[index].text
        is_alone = index == 0 or self.pieces[index - 1].text == b","  # as the star in `def f(a, *, b)` is
        if text in _ANGLES:
            return self._ends_in_comparison(index)
        if text not in _NEED_OPERAND or (is_alone and text in (b"*", b"/")):
            return False
        if self.starts_statement(index + 1):
            return True
        following = self.pieces[index + 1].text
        return following in SEPARATORS or (following in _ONLY_INFIX and following != b"->")

    def _ends_in_comparison(self, index: int) -> bool:
        """Whether this angle bracket ends its statement, and neither closes types nor is a macro's argument."""
        following = self.pieces[index + 1].text if index + 1 < len(self.pieces) else b";"
        if following != b";" and not (self.lexicon.is_indented and self.starts_statement(index + 1)):
            return False
        if self.lexicon.has_macros and not (self.holds_statements and index and self.pieces[index - 1].kind != SIGN):
            return False
        return not self._follows_open_angle(index)

    def _follows_open_angle(self, index: int) -> bool:
        """A list of types may hold braces and line breaks, so only a semicolon surely stands before its start."""
        closed = 0
        for piece in reversed(self.pieces[:index]):
            closed += _ANGLES_CLOSED.get(piece.text, 0)
            if closed < 0 or piece.text == b";":
                break
        return closed < 0 and not self.lexicon.is_indented

    def _lacks_body(self, first: int, last: int) -> bool:
        while not self.starts_statement(first):
            first -= 1
        while not self.starts_statement(last):
            last += 1
        texts = [piece.text for piece in self.pieces[first:last]]
        if self.lexicon.is_indented:
            return (texts[0] in self.lexicon.headers or texts[0] == b"async") and b":" not in texts
        has_body = b"{" in texts or b";" in texts or (last < len(self.pieces) and self.pieces[last].text == b"{")
        return not has_body and not self.lexicon.headers.isdisjoint(texts)

    def _runs_on(self, first: int, last: int) -> bool:
        """A statement that goes on is indented. One that isn't has lost its end, and taken in the next."""
        starts = [first, *(index for index in range(first + 1, last) if self._starts_line(index))]
        heads = [self.pieces[index] for index in starts]
        margins = [self._margin(piece) for piece in heads]
        return any(
            margin <= margins[0] and above.text not in _ANNOTATION_STARTS and below.text != b"where"
            for (above, below), margin in zip(pairwise(heads), margins[1:], strict=True)
        )

    def _margin(self, piece: Piece) -> int:
        line = line_before(self.data, piece.start)
        return len(line) - len(line.lstrip())
