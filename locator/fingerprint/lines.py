"""Finds bound lines again by their content."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel, LCSseq

from bicameral.locator.fingerprint.excerpt import framed
from bicameral.locator.fingerprint.form import LOCAL, Form, form_of
from bicameral.locator.fingerprint.stored import MAX_WORD_LENGTH, Excerpt, LinesContext, Surroundings, read_stored
from bicameral.locator.fingerprint.words import Words
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import LINES

_CONTEXT_TOKENS = 12
_JOINABLE_TOKENS = 60  # as many as a formatter may put on one line
_CONTEXT_LINES = 3
_MAX_TWINS = 16
_MIN_LIKENESS = 0.8  # of the content or of the surroundings; both together may be less alike


class _Tokens(NamedTuple):
    """Canonical tokens without the tree's shape."""

    loose: list[str]  # every local variable is the same word
    named: list[str]  # each has its name
    start_lines: list[int]
    end_lines: list[int]


def find_lines(stored: Mapping[str, Any], code: CodeFile, start_line: int, end_line: int) -> tuple[int, int] | None:
    """Where stored lines now are within these bounds: unchanged if they can be found so, or else changed."""
    old = read_stored(stored)
    if old is None:
        return None
    excerpt = old.excerpt
    if excerpt.language and code.language:
        excerpt = excerpt._replace(language=code.language.name)
    else:
        excerpt = excerpt._replace(language="")
    width = _CONTEXT_TOKENS if excerpt.language else _CONTEXT_LINES
    above, below = old.context.surroundings
    is_whole_file = start_line <= 1 and end_line >= len(code.lines)
    twins = old.context.twins + (old.context.far_twins if is_whole_file else ())
    context = LinesContext(Surroundings(above[-width:], below[:width]), twins, ())
    copies = list(_literal_copies(excerpt.text, code, start_line, end_line))
    if len(copies) == 1 and not twins and _is_read_alike(excerpt, code, *copies[0]):
        return copies[0]

    wanted = _wanted_words(excerpt, old.outer_locals)
    words = _words_between(code, excerpt.language, start_line, end_line)
    if not wanted.loose:
        return None
    size = len(wanted.loose)
    matches = [index for index in _matches(wanted, words) if not _is_twin(context, words, index, index + size)]
    if matches:
        first = max(
            matches,
            key=lambda index: (
                _fit(context.surroundings, words, index, index + size)
                + (words.named[index : index + size] == wanted.named)
            ),
        )
        found = words.start_lines[first], words.end_lines[first + size - 1]
        return next((copy for copy in copies if copy[0] <= found[0] and found[1] <= copy[1]), found)
    stretch = _closest_stretch(context.surroundings, wanted, words, excerpt.language)
    return stretch and (words.start_lines[stretch[0]], words.end_lines[stretch[1] - 1])


def context_of(
    code: CodeFile, excerpt: Excerpt, outer_locals: Collection[str], start_line: int, end_line: int
) -> LinesContext:
    """What is around these lines in their symbol, and around each of their twins."""
    wanted = _wanted_words(excerpt, outer_locals)
    symbol = code.symbol_around(start_line, end_line)
    whole_file = _words_between(code, excerpt.language, 1, len(code.lines))
    near = _words_between(code, excerpt.language, symbol.start_line, symbol.end_line) if symbol else whole_file
    inside = [i for i, line in enumerate(near.start_lines) if line <= end_line and near.end_lines[i] >= start_line]
    if not inside:
        return LinesContext(Surroundings((), ()), (), ())

    def twins_in(words: _Tokens, first_line: int, last_line: int) -> tuple[Surroundings, ...]:
        """Outside these lines, the nearest first."""
        size = len(wanted.loose)
        starts = [i for i in _matches(wanted, words) if not first_line <= words.start_lines[i] <= last_line]
        starts.sort(key=lambda index: abs(words.start_lines[index] - start_line))
        width = _CONTEXT_TOKENS if excerpt.language else _CONTEXT_LINES
        return tuple(_around(words, index, index + size, width) for index in starts[:_MAX_TWINS])

    return LinesContext(
        _around(near, inside[0], inside[-1] + 1, _JOINABLE_TOKENS if excerpt.language else _CONTEXT_LINES),
        twins_in(near, near.start_lines[inside[0]], near.start_lines[inside[0]]),
        twins_in(whole_file, symbol.start_line, symbol.end_line) if symbol else (),
    )


def _literal_copies(text: str, code: CodeFile, start_line: int, end_line: int) -> Iterator[tuple[int, int]]:
    wanted, lines = text.split("\n"), code.lines
    for index in range(max(start_line, 1) - 1, min(end_line, len(lines)) - len(wanted) + 1):
        if lines[index] == wanted[0] and lines[index : index + len(wanted)] == wanted:
            yield index + 1, index + len(wanted)


def _is_read_alike(excerpt: Excerpt, code: CodeFile, start_line: int, end_line: int) -> bool:
    """The same text may now be inside a comment or a string."""
    if not excerpt.language:
        return True
    present = framed(code, *code.line_bytes(start_line, end_line), LINES)._replace(class_name=excerpt.class_name)
    return form_of(present).digest == form_of(excerpt).digest


def _wanted_words(excerpt: Excerpt, outer_locals: Collection[str]) -> _Tokens:
    words = _Tokens([], [], [], [])
    excerpt = excerpt._replace(class_name="")
    _add_words(words, form_of(excerpt), excerpt.text.encode(), outer_locals)
    return words


def _words_between(code: CodeFile, language: str, start_line: int, end_line: int) -> _Tokens:
    words = _Tokens([], [], [], [])
    low, high = code.line_bytes(start_line, end_line)
    pieces = _pieces(code, low, high) if language else [(low, high)]
    for start, end in pieces:
        data = code.data[start:end]
        excerpt = framed(code, start, end, LINES) if language else Excerpt("", LINES, data.decode())
        form = form_of(excerpt)
        for index in _add_words(words, form, data, {local.name for local in form.locals if local.is_renamable}):
            words.start_lines.append(code.line_at(start + max(form.starts[index], 0)))
            words.end_lines.append(code.line_at(start + max(min(form.ends[index], len(data)) - 1, 0)))
    return words


def _pieces(code: CodeFile, low: int, high: int) -> list[tuple[int, int]]:
    """Top-level statements one by one, so that an edit leaves the forms of the others as they were."""
    if code.language is None or not code.language.functions:
        return [(low, high)]
    nodes = [node for node in code.root.children if node.start_byte < high and node.end_byte > low]
    return [(max(low, node.start_byte), min(high, node.end_byte)) for node in nodes if node.is_named]


def _add_words(words: _Tokens, form: Form, data: bytes, local_names: Collection[str]) -> Sequence[int]:
    indexes = Words(form).indexes
    names = set(form.name_indexes)
    for index in indexes:
        token = form.tokens[index]
        if token.startswith(LOCAL):
            words.loose.append(LOCAL)
            words.named.append(data[form.starts[index] : form.ends[index]].decode(errors="replace"))
        else:
            words.loose.append(LOCAL if index in names and token in local_names else token)
            words.named.append(token)
    return indexes


def _matches(wanted: _Tokens, words: _Tokens) -> Iterator[int]:
    if not (size := len(wanted.loose)):
        return
    for index in range(len(words.loose) - size + 1):
        if (words.loose[index] == wanted.loose[0] and words.loose[index : index + size] == wanted.loose) or (
            words.named[index] == wanted.named[0] and words.named[index : index + size] == wanted.named
        ):
            yield index


def _around(words: _Tokens, start: int, end: int, width: int) -> Surroundings:
    above, below = words.named[max(start - width, 0) : start], words.named[end : end + width]
    return Surroundings(*(tuple(word[:MAX_WORD_LENGTH] for word in side) for side in (above, below)))


def _fit(old: Surroundings, words: _Tokens, start: int, end: int) -> float:
    """From 0 to 2: how like the old surroundings those of a stretch are."""
    new = _around(words, start, end, max(len(old.above), len(old.below)))
    return _side_fit(old.above[::-1], new.above[::-1]) + _side_fit(old.below, new.below)


def _side_fit(old: Sequence[str], new: Sequence[str]) -> float:
    """The nearest tokens count most. The bounds may cut the new side short."""
    size = min(len(old), len(new))
    if not size:
        return 1.0 if len(old) == len(new) else 0.4
    lengths = (size, (size + 1) // 2, (size + 3) // 4)
    return sum(Indel.normalized_similarity(old[:length], new[:length]) for length in lengths) / len(lengths)


def _is_twin(old: LinesContext, words: _Tokens, start: int, end: int) -> bool:
    own = _fit(old.surroundings, words, start, end)
    return any(_fit(twin, words, start, end) > own for twin in old.twins)


def _closest_stretch(old: Surroundings, wanted: _Tokens, words: _Tokens, language: str) -> tuple[int, int] | None:
    """The run of whole lines most like the old ones, by content and by surroundings."""
    count, size = len(words.named), len(wanted.named)
    edges = [0, *(i for i in range(1, count) if words.start_lines[i] > words.end_lines[i - 1]), count]
    is_plain = not language
    copies = [(index, index + size) for index in _matches(wanted, words)]
    above, below = old
    width = max(len(above), len(below))

    def likeness(start: int, end: int) -> float:
        if is_plain and size <= 3:
            return float(Indel.normalized_similarity("\n".join(wanted.named), "\n".join(words.named[start:end])))
        named = Indel.normalized_similarity(wanted.named, words.named[start:end])
        return float(named + Indel.normalized_similarity(wanted.loose, words.loose[start:end])) / 2

    sides = {edge: _around(words, edge, edge, width) for edge in edges}
    top = {edge: _side_fit(above[::-1], sides[edge].above[::-1]) for edge in edges}
    bottom = {edge: _side_fit(below, sides[edge].below) for edge in edges}

    def promise(start: int) -> float:
        head = wanted.named[:40]
        return top[start] + float(LCSseq.normalized_similarity(head, words.named[start : start + len(head)]))

    best, best_score = None, 0.0
    for start in sorted(edges[:-1], key=promise, reverse=True)[:20]:
        ends = [end for end in edges if start < end <= start + 3 * size + (10 if is_plain else 80)]
        nearest = sorted(ends, key=lambda end: abs(end - start - size))[:12]
        for end in {*nearest, *sorted(ends, key=bottom.__getitem__)[-6:]}:
            if any(start < high and low < end for low, high in copies):
                continue
            content, fit = likeness(start, end), (top[start] + bottom[end]) / 2
            is_neighbour = (
                _side_fit(below, words.named[start:]) == 1 or _side_fit(above[::-1], sides[end].above[::-1]) == 1
            )
            if (
                max(content, fit, (content + fit) * 0.75) >= _MIN_LIKENESS
                and not is_neighbour
                and content + 2 * fit > best_score
            ):
                best, best_score = (start, end), content + 2 * fit
    return best
