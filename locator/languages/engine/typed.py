"""The symbols of a file that is being typed in: only those of the edited function are looked for again."""

from collections.abc import Callable, Sequence

from bicameral.locator.model import Span, Symbol

Describe = Callable[[int, int], list[Symbol]]  # the symbols whose definitions overlap these bytes


class Typed:
    """One edit, with the symbols from before it."""

    def __init__(self, earlier: Sequence[Symbol], start: int, old_end: int, shift: int, line_shift: int) -> None:
        self.described: Sequence[Symbol] = ()  # after it, once they are known
        self._earlier = earlier
        self._start, self._old_end = start, old_end
        self._shift, self._line_shift = shift, line_shift

    def symbols(self, data: bytes, describe: Describe) -> list[Symbol]:
        self.described = found = self._carried(data, describe) or describe(0, len(data))
        self._earlier = ()
        return found

    def _carried(self, data: bytes, describe: Describe) -> list[Symbol] | None:
        """None unless the edit is inside a function, which still ends where it did, as does all that is around it."""
        earlier, start, old_end, shift = self._earlier, self._start, self._old_end, self._shift
        around = [at for at, each in enumerate(earlier) if each.start_byte < start and old_end < each.end_byte]
        if not around or (function := earlier[around[-1]]).kind not in ("function", "method"):
            return None
        low, high = function.start_byte, function.end_byte
        if data.find(b"\n", old_end + shift, high + shift) < 0:
            return None  # an edit on its last line moves the columns of what follows there
        above, rest = list(earlier[: around[-1] + 1]), earlier[around[-1] + 1 :]
        inside = [each for each in rest if each.start_byte < high]
        # What its decorators define is listed above it.
        if sum(low < each.end_byte for each in above) > len(around):
            return None
        for at in around:
            was = above[at]
            above[at] = was._replace(end_line=was.end_line + self._line_shift, end_byte=was.end_byte + shift)
        fresh = describe(low, high + shift)
        is_around_alike, now_inside = fresh[: len(around)] == [above[at] for at in around], fresh[len(around) :]
        if not (is_around_alike and _lie_in(inside, low, high) and _lie_in(now_inside, low, high + shift)):
            return None
        return [*above, *now_inside, *(self._moved(each) for each in rest if high <= each.start_byte)]

    def _moved(self, symbol: Symbol) -> Symbol:
        name, kind, signature, first, last, head, start, end = symbol
        lines, shift = self._line_shift, self._shift
        if lines:
            head = Span(head.start_line + lines, head.start_column, head.end_line + lines, head.end_column)
        return Symbol(name, kind, signature, first + lines, last + lines, head, start + shift, end + shift)


def _lie_in(symbols: Sequence[Symbol], low: int, high: int) -> bool:
    return all(low <= each.start_byte and each.end_byte <= high for each in symbols)
