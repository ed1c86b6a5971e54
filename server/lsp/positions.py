"""The one place that converts between our spans and the protocol's positions, in any of its encodings."""

from collections.abc import Sequence
from typing import NamedTuple

from lsprotocol import types

from bicameral.locator.model import Span

_BYTE_ORDER_MARK = "\ufeff"


class Mapper(NamedTuple):
    """`lines` end only where the protocol says, so a form feed or U+2028 is an ordinary character."""

    lines: Sequence[str]
    encoding: str
    has_byte_order_mark: bool = False  # in the client's text; ours never has one

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(*span[:2]), self.position(*span[2:]))

    def visible_range(self, span: Span) -> types.Range:
        return self.range(self.visible(span))

    def visible(self, span: Span) -> Span:
        """An empty span can't be seen or pointed at, so it becomes its line."""
        if span[:2] != span[2:]:
            return span
        text = self._line(span.start_line)
        start = len(text) - len(text.lstrip()) if text.strip() else 0
        return Span(span.start_line, start, span.start_line, len(text))

    def position(self, line: int, column: int) -> types.Position:
        before = self._mark(line) + self._line(line)[:column]
        return types.Position(min(max(line - 1, 0), len(self.lines) or 2**31 - 1), self._units(before))

    def point(self, position: types.Position) -> tuple[int, int]:
        """The line from 1 and the column in code points. A position inside a character means that character."""
        line = position.line + 1
        text, units = self._line(line), position.character - self._units(self._mark(line))
        for column, character in enumerate(text):
            units -= self._units(character)
            if units < 0:
                return line, column
        return line, len(text)

    def _line(self, line: int) -> str:
        return self.lines[line - 1] if 1 <= line <= len(self.lines) else ""

    def _mark(self, line: int) -> str:
        return _BYTE_ORDER_MARK if self.has_byte_order_mark and line == 1 else ""

    def _units(self, text: str) -> int:
        if text.isascii() or self.encoding == "utf-32":
            return len(text)
        return len(text.encode()) if self.encoding == "utf-8" else len(text.encode("utf-16-le")) // 2


def selected_lines(selection: types.Range) -> tuple[int, int]:
    """A selection that ends at the start of a line doesn't include that line."""
    start, end = sorted((selection.start, selection.end))
    return start.line + 1, max(start.line + 1, end.line + (end.character > 0))
