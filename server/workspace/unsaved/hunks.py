"""The runs of lines in which two texts differ."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from bicameral.locator.sequences import common_end_lengths


class Hunk(NamedTuple):
    """The lines from `start` up to `end`, counted from 0, became `lines`."""

    start: int
    end: int
    lines: Sequence[str]


def span_of_change(before: Sequence[str], after: Sequence[str]) -> Hunk:
    """From the first line that differs to the last. Much cheaper than finding each hunk."""
    head, tail = common_end_lengths(list(before), list(after))
    return Hunk(head, len(before) - tail, after[head : len(after) - tail])


def hunks_between(before: Sequence[str], after: Sequence[str]) -> list[Hunk]:
    start, end, lines = span_of_change(before, after)
    opcodes = SequenceMatcher(None, before[start:end], lines).get_opcodes()
    return [
        Hunk(start + old_start, start + old_end, lines[new_start:new_end])
        for tag, old_start, old_end, new_start, new_end in opcodes
        if tag != "equal"
    ]


def with_hunks(lines: Sequence[str], hunks: Iterable[Hunk]) -> str:
    changed = list(lines)
    for hunk in sorted(hunks, reverse=True):
        changed[hunk.start : hunk.end] = hunk.lines
    return "\n".join(changed)


def line_after(hunks: Sequence[Hunk], index: int) -> int:
    """Where a line is once the hunks are applied, or the nearest line to where it was."""
    shift = 0
    for start, end, lines in hunks:
        if index < start:
            break
        if index < end:
            return start + shift + min(index - start, max(len(lines) - 1, 0))
        shift += len(lines) - (end - start)
    return index + shift
