"""Lines, indentation and comments around nodes."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bicameral.locator.text import line_start, starts_line
from bicameral.server.workspace.restoring.versions import Version

if TYPE_CHECKING:
    from tree_sitter import Node


def next_line_start(data: bytes, byte: int) -> int:
    return data.find(b"\n", byte) + 1 or len(data)


def indent_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]


def indent_at(data: bytes, byte: int) -> bytes:
    return indent_of(data[line_start(data, byte) : next_line_start(data, byte)])


def ends_line(version: Version, byte: int) -> bool:
    """Nothing follows but a separator and a comment."""
    end = next_line_start(version.data, byte)
    comment = next((start for start, _ in comments_between(version, byte, end)), end)
    return version.data[byte:comment].strip() in (b"", b",", b";")


def stands_alone(version: Version, nodes: Sequence[Node]) -> bool:
    return starts_line(version.data, nodes[0].start_byte) and ends_line(version, version.end_of(nodes[-1]))


def comments_between(version: Version, start: int, end: int) -> list[tuple[int, int]]:
    comments = version.comments
    starting = comments[bisect_left(comments, (start, 0)) : bisect_left(comments, (end, 0))]
    return [each for each in starting if each[1] <= end]


def comments_above(version: Version, byte: int) -> list[tuple[int, int]]:
    """Those on lines of their own directly above this byte's line, from the top."""
    found: list[tuple[int, int]] = []
    top = line_start(version.data, byte)
    for start, end in reversed(comments_between(version, version.low, top)):
        is_alone = starts_line(version.data, start) and ends_line(version, end)
        if next_line_start(version.data, end) != top or not is_alone:
            break
        found.insert(0, (start, end))
        top = line_start(version.data, start)
    return found


def blank_lines_before(data: bytes, line: int) -> list[int]:
    """Where each starts, nearest first. `line` is the byte at which a line starts."""
    starts = []
    while line and not data[(line := line_start(data, line - 1)) : next_line_start(data, line)].strip():
        starts.append(line)
    return starts


def blank_lines_after(version: Version, line: int) -> list[int]:
    """Where each ends, from the line that starts at this byte on."""
    ends = []
    while line < version.high and not version.data[line : (line := next_line_start(version.data, line))].strip():
        ends.append(line)
    return ends


def indent_step(version: Version) -> bytes:
    """One level of its indentation, or nothing if it is flat."""
    start = line_start(version.data, version.low)
    indents: list[bytes] = []
    for line in version.data[start : version.high].split(b"\n"):
        if line.strip() and not version.is_inside_token(start) and not line.lstrip().startswith(b"*"):
            indents.append(indent_of(line))
        start += len(line) + 1
    base = min(indents, key=len, default=b"")
    return min((each[len(base) :] for each in indents if each.startswith(base) and each != base), key=len, default=b"")


def moved_indent(indent: bytes, bases: tuple[bytes, bytes], steps: tuple[bytes, bytes]) -> bytes:
    """As deep below the second base as it is below the first, in the second's steps."""
    (base, new_base), (step, new_step) = bases, steps
    if not (step and new_step):
        step = new_step = b" " if b"\t" not in base + indent else b"\t"
    depth, rest = divmod(len(indent) - len(base), len(step))
    if depth < 0:
        return new_base[: max(len(new_base) + depth * len(new_step), 0)] + b" " * rest
    return new_base + new_step * depth + b" " * rest
