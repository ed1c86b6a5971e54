"""The lines that show how some code changed. Comments, layout and renamed locals are no part of that."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, compress, count, pairwise
from operator import ne
from typing import NamedTuple

from bicameral.locator.fingerprint.alignment import Hunk, Side, aligned, opcodes, widened
from bicameral.locator.fingerprint.form import LOCAL
from bicameral.locator.fingerprint.stored import Excerpt
from bicameral.locator.languages.engine.writer import CLOSE

_MOST_LINES_BRIDGED = 2  # between two hunks, which would cost as much to leave out
_MOST_BLANK_LINES = 2
_MOST_RELATED_LINES = 8
_MOST_CANDIDATE_LINES = 400
_MOST_WORDS_NESTED_ANEW = 30
_ASSIGNMENTS = ("=", ":=")


class Row(NamedTuple):
    sign: str  # "-", "+" or " "
    text: str
    line: int  # from 0 in the present text; for a removed line, the present one that follows it
    old_line: int


class Run(NamedTuple):
    """Rows whose present lines follow on from each other."""

    rows: list[Row]
    follows_comments: bool = False  # nothing but comments lies between it and the run before


class Version(NamedTuple):
    excerpt: Excerpt
    indent: str = ""  # of its first line, which an excerpt starts after


class LineDiff:
    def __init__(self, old: Version, new: Version, renames: Mapping[str, str]) -> None:
        before, now, hunks = aligned(old.excerpt, new.excerpt, renames)
        self._old, self._new = _Lines(before, old.indent), _Lines(now, new.indent)
        hunks = sorted([*hunks, *_changes_of_nesting(before, now, hunks)])
        hunks = widened(before, now, hunks, lambda a, c: before.starts_line(a) and now.starts_line(c))
        self._hunks = _joined(hunks) or [(0, len(before.words), 0, len(now.words))]
        self._removed: dict[int, list[int]] = {}  # by the present line that they stood above
        self._added: set[int] = set()
        self._marks: set[int] = set()  # present lines at or beside a change
        for a, b, c, d in self._hunks:
            gone, came = self._old.between(a, b), self._new.between(c, d)
            self._marks.update(self._new.holding(c, d))
            for tag, start, end, new_start, new_end in opcodes(self._old.texts_of(gone), self._new.texts_of(came)):
                position = came[new_start] if came[new_start:] else came[-1] + 1 if came else self._new.line_after(c)
                if tag != "equal":
                    self._added.update(came[new_start:new_end])
                    self._removed.setdefault(position, []).extend(gone[start:end])
                    self._marks.add(position)
        self._removed = {line: gone for line, gone in self._removed.items() if gone}

    @property
    def changed_text(self) -> tuple[str, str]:
        """The lines that went, and those that came."""
        gone = (self._old.texts[line] for lines in self._removed.values() for line in lines)
        return "\n".join(gone), "\n".join(self._new.texts[line] for line in sorted(self._added))

    def changes_alone(self) -> list[Run]:
        return _runs(self._new, self._added, self._added, self._rows_removed)

    def with_neighbours(self, lines_around: int) -> list[Run]:
        """With the lines beside each change, and those that open the blocks around it."""
        return _runs(self._new, self._new.framed(self._neighbours(lines_around)), self._added, self._rows_removed)

    def with_surroundings(self, lines_around: int, weight_of: Callable[[str], float]) -> list[Run]:
        """Also with what sets the variables that a change reads, and with the lines that `weight_of` rates highest."""
        shown, changed = self._neighbours(lines_around), self._marks or {0}
        others = [line for line in self._new.code if line not in shown]
        others.sort(key=lambda line: abs(line - min(changed)))
        related = dict.fromkeys([*self._assignments(), *self._new.by_weight(others, weight_of)])
        for line in [each for each in related if each not in shown][:_MOST_RELATED_LINES]:
            shown.update([line, *self._new.first_of_block(line)])
        return _runs(self._new, self._new.framed(shown), self._added, self._rows_removed)

    def _neighbours(self, lines_around: int) -> set[int]:
        code, shown = self._new.code, set(self._added)
        for line in self._marks:
            place = bisect_right(code, line - 1)
            shown.update(code[max(place - lines_around, 0) : place + lines_around + (line in self._added)])
        return shown

    @property
    def _rows_removed(self) -> dict[int, list[Row]]:
        removed = self._removed.items()
        return {line: [Row("-", self._old.texts[each], line, each) for each in gone] for line, gone in removed}

    def _assignments(self) -> Iterator[int]:
        """The lines above a change that set a variable which it reads, the nearest first."""
        words = self._new.side.words
        for _, _, c, d in self._hunks:
            read = {word for word in words[c:d] if word.startswith(LOCAL)}
            if not read:
                continue
            for place in reversed(range(c)):
                is_declared = words[place] in read and words.index(words[place]) == place
                if is_declared or (words[place] in read and words[place + 1] in _ASSIGNMENTS):
                    yield from self._new.holding(place, place + 1)


def all_removed(version: Version) -> list[Run]:
    lines = _Lines(Side(version.excerpt), version.indent)
    return [Run([Row("-", lines.texts[line], 0, line) for line in lines.code])]


def all_added(version: Version, most_lines: int, weight_of: Callable[[str], float]) -> list[Run]:
    """Of longer code, the lines that `weight_of` rates highest."""
    lines = _Lines(Side(version.excerpt), version.indent)
    shown = set(lines.code)
    if len(shown) > most_lines:
        shown = {*lines.code[:1], *lines.code[-1:]}
        for line in [*lines.by_weight(lines.code, weight_of), *lines.code]:
            if len(shown) < most_lines:
                shown.update([line, *lines.first_of_block(line), *lines.headers_of(line)])
    return _runs(lines, shown, shown, {})


def _runs(lines: _Lines, shown: set[int], added: set[int], removed: Mapping[int, list[Row]]) -> list[Run]:
    """Blank rows stand for a line or two of comments, so that each row's number follows from the last."""
    runs, next_line, shift = list[Run](), 0, 0
    for line in sorted(shown | removed.keys()):
        skipped = lines.texts[next_line:line]
        if not runs or any(skipped) or len(skipped) > _MOST_BLANK_LINES:
            runs.append(Run([], follows_comments=bool(runs) and not any(skipped)))
        else:
            sign = "+" if {next_line - 1, line} <= added and line not in removed else " "
            runs[-1].rows.extend(Row(sign, "", each, each + shift) for each in range(next_line, line))
        runs[-1].rows.extend(removed.get(line, ()))
        shift = removed[line][-1].old_line + 1 - line if line in removed else shift
        next_line = line
        if line in shown:
            runs[-1].rows.append(Row("+" if line in added else " ", lines.texts[line], line, max(line + shift, 0)))
            next_line, shift = line + 1, shift - (line in added)
    return runs


def _joined(hunks: Sequence[Hunk]) -> list[Hunk]:
    """Those that touch, so that a block's old lines all come before its new ones."""
    found: list[Hunk] = []
    for a, b, c, d in hunks:
        if found and found[-1][1] >= a:
            a, _, c, _ = found.pop()
        found.append((a, b, c, d))
    return found


class _Lines:
    def __init__(self, side: Side, indent: str) -> None:
        self.side = side
        lines = side.data.split(b"\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in lines)]
        self.texts = [line.decode(errors="replace").rstrip() for line in lines]
        if self.texts[0] and not self.texts[0][0].isspace():
            self.texts[0] = indent + self.texts[0]
        self.code = [number for number, text in enumerate(self.texts) if text]

    def holding(self, start: int, end: int) -> list[int]:
        """The lines of some words."""
        if start >= end:
            return []
        low, high = self.side.extent(start, end)
        first, last = (bisect_right(self._starts, byte) - 1 for byte in (low, max(high - 1, low)))
        return [line for line in range(first, last + 1) if self.texts[line]]

    def between(self, start: int, end: int) -> list[int]:
        """The same, with the lines on either side that hold nothing but optional punctuation."""
        below = self.holding(end, end + 1) if end < len(self.side.words) else []
        return [
            line for line in range(self.line_after(start), below[0] if below else len(self.texts)) if self.texts[line]
        ]

    def texts_of(self, lines: Sequence[int]) -> list[str]:
        return [self.texts[line] for line in lines]

    def by_weight(self, lines: Sequence[int], weight_of: Callable[[str], float]) -> list[int]:
        """Those that have any, the weightiest first."""
        weights = {line: weight_of(self.texts[line]) for line in lines[:_MOST_CANDIDATE_LINES]}
        return sorted(filter(weights.__getitem__, weights), key=lambda line: -weights[line])

    def framed(self, lines: set[int]) -> set[int]:
        """With the lines that open the blocks around them, and any short gap that is left."""
        shown = lines | {header for line in lines for header in self.headers_of(line)}
        places = [place for place, line in enumerate(self.code) if line in shown]
        for start, end in pairwise([-1, *places, len(self.code)]):
            if end - start - 1 <= _MOST_LINES_BRIDGED:
                shown.update(self.code[start + 1 : end])
        return shown

    def line_after(self, words: int) -> int:
        """The first line below so many words."""
        above = self.holding(words - 1, words) if words else []
        return above[-1] + 1 if above else 0

    def headers_of(self, line: int) -> Iterator[int]:
        """The lines that open the blocks around a line, by their indentation."""
        depth = self._depth(line) if line < len(self.texts) else 0
        for above in reversed(self.code[: bisect_right(self.code, line - 1)]):
            if not depth:
                break
            # A signature's closing bracket stands for the line that opens it.
            if self._depth(above) < depth and not self.texts[above].lstrip().startswith((")", "]")):
                depth = self._depth(above)
                yield above

    def first_of_block(self, line: int) -> list[int]:
        """A condition says little without what it leads to."""
        return [
            each for each in self.code[bisect_right(self.code, line) :][:1] if self._depth(each) > self._depth(line)
        ]

    def _depth(self, line: int) -> int:
        return len(self.texts[line]) - len(self.texts[line].lstrip())


def _changes_of_nesting(old: Side, new: Side, hunks: Sequence[Hunk]) -> Iterator[Hunk]:
    """Words that are the same, and grouped in another way. A long block that was only wrapped stays as it reads now."""
    old_shapes, new_shapes = old.shapes(), new.shapes()
    ends = [(0, 0), *((b, d) for _, b, _, d in hunks)]
    for (start, new_start), end in zip(ends, [*(hunk[0] for hunk in hunks), len(old.words)], strict=True):
        shift, is_short = new_start - start, end - start <= _MOST_WORDS_NESTED_ANEW
        # The word after an edit is grouped anew by that edit.
        first = start + bool(hunks)
        regrouped = set(compress(count(first), map(ne, old_shapes[first:end], new_shapes[first + shift : end + shift])))
        depths = zip(_depths(old, start, end), _depths(new, new_start, end + shift), strict=False) if is_short else ()
        nested_anew = {word for word, (before, now) in enumerate(depths, start) if before != now}
        for word in sorted(regrouped | nested_anew):
            is_statement = old.starts_statement(word) and new.starts_statement(word + shift)
            if is_statement or (word in regrouped and not hunks):
                yield word, word + 1, word + shift, word + shift + 1


def _depths(side: Side, start: int, end: int) -> Iterator[int]:
    """Of the node that each of these words goes into, before any that the word itself opens."""
    tokens, position = side.form.tokens, side.indexes[start - 1] + 1 if 0 < start <= len(side.indexes) else 0
    depth = position - start - 2 * tokens[:position].count(CLOSE)
    for index in side.indexes[start:end]:
        closed = tokens[position:index].count(CLOSE)
        yield depth - closed
        depth, position = depth + index - position - 2 * closed, index + 1
