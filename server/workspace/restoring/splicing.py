"""Writes the old side of each difference into the new text, in the names, layout and comments that it has now."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, NamedTuple

from bicameral.locator.text import line_before, line_start, starts_line
from bicameral.server.workspace.restoring import layout
from bicameral.server.workspace.restoring.differences import Approach, Difference, Run
from bicameral.server.workspace.restoring.layout import comments_between, indent_at, next_line_start
from bicameral.server.workspace.restoring.versions import Key, Token, Version

if TYPE_CHECKING:
    from tree_sitter import Node

_OPENERS = frozenset("([{<|")


class Splice(NamedTuple):
    start: int
    end: int
    text: bytes


def spliced(data: bytes, splices: Sequence[Splice]) -> bytes | None:
    """None if any overlap."""
    parts, position = [], 0
    for start, end, text in sorted(splices, key=lambda each: each[:2]):
        if start < position:
            return None
        parts += [data[position:start], text]
        position = end
    return b"".join([*parts, data[position:]])


def token_splices(old_data: bytes, old: Sequence[Token], new: Sequence[Token], separator: bytes) -> list[Splice]:
    """Those that turn the new tokens back into the old."""
    if not new:
        return []
    splices = []
    words = [each.word for each in old], [each.word for each in new]
    for tag, a, b, c, d in SequenceMatcher(None, *words, autojunk=False).get_opcodes():
        if tag == "replace":
            splices.append(
                Splice(new[c].extent[0], new[d - 1].extent[1], old_data[old[a].extent[0] : old[b - 1].extent[1]])
            )
        elif tag == "delete" and c:  # only the old text has them
            at = new[c - 1].extent[1]
            splices.append(Splice(at, at, old_data[old[a - 1].extent[1] : old[b - 1].extent[1]]))
        elif tag == "delete":
            at = new[0].extent[0]
            splices.append(Splice(at, at, old_data[old[0].extent[0] : old[b - 1].extent[1]] + separator))
        elif tag == "insert" and c:
            splices.append(Splice(new[c - 1].extent[1], new[d - 1].extent[1], b""))
        elif tag == "insert":
            splices.append(Splice(new[0].extent[0], new[d].extent[0] if d < len(new) else new[-1].extent[1], b""))
    return splices


class Splicer:
    def __init__(self, old: Version, new: Version, differences: Sequence[Difference], approach: Approach) -> None:
        self._old = old
        self._new = new
        self._differences = differences
        self._approach = approach
        self._steps = layout.indent_step(old), layout.indent_step(new)
        self._old_texts = {old.data[start:end] for start, end in old.comments}
        # Code that was only moved or wrapped comes back as it is written now.
        self._reusable: dict[tuple[str, Key], Node] = {}
        pending = [node for each in differences for node in each.new.nodes]
        while pending:
            if new.key(node := pending.pop()) and self._can_move(node):
                self._reusable.setdefault((node.type, new.key(node)), node)
            pending += node.named_children
        removed = [self._removed_bytes(each) for each in differences if each.new.nodes]
        self._freed = [comment for start, end in removed for comment in comments_between(new, start, end)]
        self._freed_texts = {new.data[start:end] for start, end in self._freed}
        self._present_texts = {new.data[start:end] for start, end in new.comments}

    def splices(self) -> list[Splice]:
        """No comment is lost: one whose code goes stays behind, or follows that code to where it is written again."""
        splices = [self._splice(each) for each in self._differences]
        for start, end in self._freed:
            if not any(self._new.data[start:end].partition(b"\n")[0] in each.text for each in splices):
                self._keep_comment(splices, start, end)
        return splices

    def _splice(self, difference: Difference) -> Splice:
        old, new, _ = difference
        if not new.nodes:
            return self._inserted_lines(old, new) if self._is_by_lines(difference) else self._inserted(old, new)
        start, end = self._removed_bytes(difference)
        if not old.nodes:
            return Splice(start, end, b"")
        bases = indent_at(self._old.data, old.nodes[0].start_byte), indent_at(self._new.data, new.nodes[0].start_byte)
        if self._is_by_lines(difference):
            return Splice(start, end, self._old_lines(old, bases, self._freed_texts))
        return Splice(start, end, self._written(old.nodes[0].start_byte, self._old.end_of(old.nodes[-1]), old, bases))

    def _is_by_lines(self, difference: Difference) -> bool:
        old, new, _ = difference
        sides = [(version, run.nodes) for version, run in ((self._old, old), (self._new, new)) if run.nodes]
        if not all(layout.stands_alone(*side) for side in sides):
            return False
        if self._approach is Approach.WITH_COMMAS and any(_is_in_list(nodes[0]) for _, nodes in sides):
            return False
        if new.nodes:
            texts = (version.data[nodes[0].start_byte : version.end_of(nodes[-1])] for version, nodes in sides)
            return not old.nodes or any(b"\n" in text for text in texts)
        if new.before:
            return layout.ends_line(self._new, self._new.end_of(new.before))
        return new.after is not None and starts_line(self._new.data, new.after.start_byte)

    def _removed_bytes(self, difference: Difference) -> tuple[int, int]:
        version, (old, (nodes, before, after), _) = self._new, difference
        start, end = nodes[0].start_byte, version.end_of(nodes[-1])
        if self._is_by_lines(difference):
            top = min([start, *(each for each, _ in layout.comments_above(version, start))])
            start, end = line_start(version.data, top), next_line_start(version.data, end)
            headings = {version.data[slice(*each)] for each in layout.comments_above(version, nodes[0].start_byte)}
            leaves_lines = old.nodes or not headings <= self._old_texts
            return (start, end) if leaves_lines else self._with_blank_lines(start, end, difference)
        if old.nodes:
            return start, end
        if before and before.type not in _OPENERS:
            return version.end_of(before), end
        return start, after.start_byte if after else end

    def _with_blank_lines(self, start: int, end: int, difference: Difference) -> tuple[int, int]:
        """Lines that go leave the gap that their neighbours had. At a block's edge, the outer gap isn't theirs."""
        (old, new, _), wanted = difference, 0
        above = layout.blank_lines_before(self._new.data, start) if new.before else []
        below = layout.blank_lines_after(self._new, end) if new.after else []
        if old.before and old.after:
            wanted = len(layout.blank_lines_after(self._old, self._line_below(self._old, old.before)))
        spare = max(len(above) + len(below) - wanted, 0)
        above = above[:spare]
        return min([start, *above]), max([end, *below[: spare - len(above)]])

    def _inserted(self, old: Run, new: Run) -> Splice:
        first, last = old.nodes[0].start_byte, self._old.end_of(old.nodes[-1])
        if new.before and old.before and (old.before.type not in _OPENERS or not new.after):
            at, first = self._new.end_of(new.before), self._old.end_of(old.before)
        elif new.after:
            at, last = new.after.start_byte, old.after.start_byte if old.after else last
        else:
            at = self._new.end_of(new.before) if new.before else self._new.low
        bases = indent_at(self._old.data, first), indent_at(self._new.data, at)
        return Splice(at, at, self._written(first, last, old, bases))

    def _inserted_lines(self, old: Run, new: Run) -> Splice:
        old_data, data = self._old.data, self._new.data
        old_mate, mate = (old.before, new.before) if new.before else (old.after, new.after)
        if old.after and new.after and old.after.is_named and new.after.is_named:
            old_mate, mate = old.after, new.after
        bases = (
            indent_at(old_data, (old_mate or old.nodes[0]).start_byte),
            indent_at(data, mate.start_byte if mate else 0),
        )
        above = layout.comments_above(self._old, old.nodes[0].start_byte)
        absent = self._old_texts - self._present_texts
        text = self._old_lines(old, bases, absent | self._freed_texts)
        limit = new.after.start_byte if new.after else self._new.high
        heading = layout.comments_above(self._new, limit) if new.after else []
        at = self._line_below(self._new, new.before) if new.before else line_start(data, min([(limit, 0), *heading])[0])
        for start, end in comments_between(self._new, min(at, self._new.end_of_code_before(limit)), limit):
            if above and data[start:end] == old_data[slice(*above[-1])] and (start, end) not in self._freed:
                return Splice(next_line_start(data, end), next_line_start(data, end), text)  # its comment was left
        top = line_start(old_data, min([(old.nodes[0].start_byte, 0), *above])[0])
        before = len(layout.blank_lines_before(old_data, top)) if new.before else 0
        after = len(layout.blank_lines_after(self._old, self._line_below(self._old, old.nodes[-1]))) if new.after else 0
        gap = layout.blank_lines_after(self._new, at)
        passed = gap[: min(before, max(len(gap) - after, 0))]
        at = max([at, *passed])
        return Splice(at, at, b"\n" * (before - len(passed)) + text + b"\n" * (after - len(gap) + len(passed)))

    def _old_lines(self, run: Run, bases: tuple[bytes, bytes], wanted_comments: set[bytes]) -> bytes:
        """With those of the comments above and beside them that are wanted."""
        old, first, last = self._old, run.nodes[0].start_byte, self._old.end_of(run.nodes[-1])
        above = [each for each in layout.comments_above(old, first) if old.data[slice(*each)] in wanted_comments]
        end = next_line_start(old.data, last)
        beside = [
            start for start, stop in comments_between(old, last, end) if old.data[start:stop] not in wanted_comments
        ]
        lines = [
            layout.moved_indent(indent_at(old.data, start), bases, self._steps)
            + self._written(start, stop, run, bases).rstrip()
            + b"\n"
            for start, stop in (*above, (first, min([end, *beside])))
        ]
        return b"".join(lines)

    def _written(self, start: int, end: int, run: Run, bases: tuple[bytes, bytes]) -> bytes:
        """These bytes of the old text."""
        old, splices = self._old, []
        for node, reused in self._reused(run.nodes):
            if start <= node.start_byte < end:
                base = layout.moved_indent(indent_at(old.data, node.start_byte), bases, self._steps)
                extent, own_base = (
                    (reused.start_byte, self._new.end_of(reused)),
                    indent_at(self._new.data, reused.start_byte),
                )
                moves = _reindented(self._new, *extent, (own_base, base), (b"", b""))
                splices.append(Splice(node.start_byte, old.end_of(node), _cut(self._new.data, *extent, moves)))
        others = [Splice(*extent, name) for extent, name in old.respellings.items() if start <= extent[0] < end]
        others += _reindented(old, start, end, bases, self._steps)
        splices += [each for each in others if not any(low <= each.start < high for low, high, _ in splices)]
        return _cut(old.data, start, end, splices)

    def _reused(self, nodes: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
        pending = list(nodes)
        while pending:
            if reused := self._reusable.get(((node := pending.pop()).type, self._old.key(node))):
                yield node, reused
            else:
                pending += node.named_children

    def _can_move(self, node: Node) -> bool:
        """Lines that only the brackets around them hold together can't, and a block's comments would be doubled."""
        text = self._new.data[node.start_byte : self._new.end_of(node)]
        is_statement = node.parent is not None and node.parent.type in self._new.containers
        return node.type not in self._new.containers and (b"\n" not in text or is_statement or text[-1:] in b")]}")

    def _keep_comment(self, splices: list[Splice], start: int, end: int) -> None:
        new, comment = self._new, self._new.data[start:end]
        is_beside = not starts_line(new.data, start)
        code = line_before(new.data, start).strip() if is_beside else self._code_below(end)
        for position, splice in enumerate(splices):
            lines = splice.text.split(b"\n")
            for index, line in enumerate(lines[:-1]):
                if code and (line.strip() == code or (not is_beside and line.strip().startswith(code))):
                    lines[index] = (
                        line + b"  " + comment if is_beside else layout.indent_of(line) + comment + b"\n" + line
                    )
                    splices[position] = splice._replace(text=b"\n".join(lines))
                    return
        holder = next(each for each in splices if each.start <= start < each.end)
        at = line_start(new.data, holder.start)
        indent = indent_at(new.data, holder.start)
        splices.append(Splice(at, at, indent + comment + b"\n"))

    def _code_below(self, byte: int) -> bytes:
        new = self._new
        while (byte := next_line_start(new.data, byte)) < len(new.data):
            end = next_line_start(new.data, byte)
            if code := new.data[byte : min([(end, 0), *comments_between(new, byte, end)])[0]].strip():
                return code
        return b""

    @staticmethod
    def _line_below(version: Version, node: Node) -> int:
        return next_line_start(version.data, version.end_of(node))


def _reindented(
    version: Version, start: int, end: int, bases: tuple[bytes, bytes], steps: tuple[bytes, bytes]
) -> list[Splice]:
    """For each line that starts within these bytes."""
    data, splices = version.data, []
    while start < (start := next_line_start(data, start)) <= end:
        line = data[start : next_line_start(data, start)]
        indent = layout.indent_of(line)
        if (
            line.strip()
            and start + len(indent) <= end
            and start < end + bool(not indent)
            and not version.is_inside_token(start)
        ):
            splices.append(Splice(start, start + len(indent), layout.moved_indent(indent, bases, steps)))
    return splices


def _cut(data: bytes, start: int, end: int, splices: Sequence[Splice]) -> bytes:
    shifted = [Splice(low - start, high - start, text) for low, high, text in splices]
    return spliced(data[start:end], shifted) or data[start:end]


def _is_in_list(node: Node) -> bool:
    return node.parent is not None and any(
        each.type in (",", "[", "(") or each.type == "pair" for each in node.parent.children
    )
