"""Writes the clauses that a grammar rejects token for token, in place of what their masked tree gave."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from bicameral.locator.languages.engine.clauses import Level
from bicameral.locator.languages.engine.gaps import Gap
from bicameral.locator.languages.engine.pieces import ELEMENT, GROUP, MARKUP_TEXT, pieces_of
from bicameral.locator.languages.engine.writer import CLOSE, OPEN, Use, Writer

_Token = tuple[str, tuple[int, int]]
_NOWHERE: _Token = ("", (-1, -1))
_NAME = re.compile(rb"[\w$\x80-\xff]+")
_PATH = re.compile(rb"(?<![\w\x80-\xff])[A-Za-z_$\x80-\xff][\w$\x80-\xff]*(?:\s*(?:\??\.|::)\s*[\w$\x80-\xff]+)*")
_HOLE = re.compile(rb"\{.*\}", re.DOTALL)
_MARKUP_LINE_BREAK = re.compile(rb"[ \t]*\n[ \t\n]*")


def write_gaps(writer: Writer, gaps: Sequence[Gap]) -> None:
    """Call it once the tree is written."""
    lexicon = writer.language.lexicon
    if not (lexicon and gaps):
        return
    pieces = pieces_of(lexicon, writer.data)
    if pieces is None:  # with something left open, the tokens can't be told
        writer.errors += [(gap.start, gap.end) for gap in gaps]
        return
    tokens = list(_tokens_of(Level(lexicon, writer.data, b"", pieces)))
    for start, end in _clauses(gaps):
        # The tree may be wrong about what a name here stands for, so none of them may be renamed.
        writer.kept_names.update(name.decode(errors="replace") for name in _NAME.findall(writer.data, start, end))
        own = [token for token in tokens if start <= token[1][0] < end]
        _replace(writer, start, end, [(OPEN + "gap", (start, end)), *own, (CLOSE, (start, end))])
    hidden = [use for gap in gaps for use in _masked_uses(writer, gap)]
    seen = (use for use in writer.uses if not any(gap.mask_start <= use.start_byte < gap.mask_end for gap in gaps))
    writer.uses = sorted([*seen, *hidden], key=lambda use: use.start_byte)


def _clauses(gaps: Sequence[Gap]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for gap in sorted(gaps):
        if merged and gap.start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], gap.end)
        else:
            merged.append((gap.start, gap.end))
    return merged


def _tokens_of(level: Level) -> Iterator[_Token]:
    commas = sum(piece.text == b"," for piece in level.pieces)
    for index, piece in enumerate(level.pieces):
        start, end, text = piece.start, piece.end, piece.text
        if level.line_ends_statement(index):
            yield ";", (level.pieces[index - 1].end, level.pieces[index - 1].end)
        if piece.kind == GROUP:
            yield text.decode(), (start, start + 1)
            yield from _tokens_of(level.inside(piece))
            yield level.data[end - 1 : end].decode(), (end - 1, end)
        elif piece.kind == ELEMENT:
            yield from _tokens_of(level.inside(piece))
        elif piece.kind == MARKUP_TEXT:
            if rendered := b" ".join(filter(None, _MARKUP_LINE_BREAK.split(text))):
                yield ">" + rendered.decode(errors="replace"), (start, end)
        # A lone trailing comma can make a tuple, and a doubled one a hole.
        elif not (text == b"," and piece is level.pieces[-1] and commas > 1 and level.pieces[index - 1].text != b","):
            yield text.decode(errors="replace"), (start, end)


def _replace(writer: Writer, start: int, end: int, new: Sequence[_Token]) -> None:
    old = writer.tokens
    is_inside = [start <= low and high <= end for _, (low, high) in old]
    is_after = (low >= end and text != CLOSE for text, (low, _) in old)
    first = is_inside.index(True) if any(is_inside) else next((i for i, it in enumerate(is_after) if it), len(old))
    kept = [index for index in range(first, len(old)) if not is_inside[index]]
    writer.tokens = [*old[:first], *new, *(old[index] for index in kept), _NOWHERE]
    moved = {index: first + len(new) + place for place, index in enumerate(kept)}
    by_extent = {extent: first + place for place, (_, extent) in enumerate(new) if 0 < place < len(new) - 1}

    def index_now(index: int) -> int:
        if index < first:
            return index
        # A name inside a string has no token of its own.
        return moved[index] if index in moved else by_extent.get(old[index][1], len(writer.tokens) - 1)

    for use in writer.uses:
        use.token_indexes = [index_now(index) for index in use.token_indexes if index < len(old)] or [first]


def _masked_uses(writer: Writer, gap: Gap) -> Iterator[Use]:
    """Any name that the mask hid from the tree may be a constant's."""
    scopes = {writer.scope, *(use.scope for use in writer.uses), *(variable.scope for variable in writer.variables)}
    around = [scope for scope in scopes if scope.start_byte <= gap.mask_start and gap.mask_end <= scope.end_byte]
    scope = min(around, key=lambda each: (each.end_byte - each.start_byte, each.parent is None))
    code = bytearray(b" " * (gap.end - gap.start))
    for text, (start, end) in writer.tokens:
        if gap.start <= start < end <= gap.end and not text.startswith((OPEN, CLOSE)):
            if any(quote in text for quote in "\"'`"):
                hole = _HOLE.search(writer.data, start, end)
                start, end = hole.span() if hole else (start, start)
            code[start - gap.start : end - gap.start] = writer.data[start:end]
    for path in _PATH.finditer(code):
        start, end = gap.start + path.start(), gap.start + path.end()
        if start < gap.mask_end and gap.mask_start < end:  # the mask may have cut a dotted name in two
            names = [name.decode(errors="replace") for name in _NAME.findall(path[0])]
            yield Use(names, [len(writer.tokens) - 1], scope, start, end)
