"""Most keystrokes are inside one function, and do nothing to the file's other regions but push them down a line."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.model import Span, Symbol
from bicameral.server.workspace.status.location import Location
from bicameral.server.workspace.unsaved.hunks import Hunk, hunks_between, line_after

LineMap = Callable[[str, int], int]  # a path and a line, to that line's number now

MOST_HUNKS = 4
# Other code takes its types and constants from the bodies of these.
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "constructor", "init", "new")


class BodyEdit(NamedTuple):
    """An edit that stays inside the bodies of plain functions, so no name means anything new outside them."""

    path: str
    hunks: list[Hunk]
    functions: list[Symbol]  # as they were before it

    def carry(self, location: Location) -> Location | None:
        """The location after the edit. None if the edit may have changed more than its lines."""
        is_touched = any(
            path == self.path and start <= function.end_line and function.start_line <= end
            for path, start, end in location.extents
            for function in self.functions
        )
        if is_touched or location.is_lost or not location.extents:
            return None
        return shifted(location, lambda path, line: line_after(self.hunks, line - 1) + 1 if path == self.path else line)


def body_edit(before: Mapping[str, CodeFile], after: Mapping[str, CodeFile]) -> BodyEdit | None:
    """Between two sets of buffers. None for any other kind of change."""
    paths = [path for path in after if after[path] is not before.get(path)]
    if before.keys() != after.keys() or len(paths) != 1:
        return None
    old, new = before[paths[0]], after[paths[0]]
    hunks = hunks_between(old.lines, new.lines)
    if len(hunks) > MOST_HUNKS or old.has_errors or new.has_errors:
        return None
    if [each[:3] for each in old.symbols] != [each[:3] for each in new.symbols]:
        return None
    functions = [function for hunk in hunks if (function := _function_around(old, new, hunks, hunk))]
    return BodyEdit(new.path, hunks, functions) if len(functions) == len(hunks) else None


def shifted(location: Location, line_now: LineMap) -> Location:
    def moved(path: str, span: Span) -> Span:
        return span._replace(start_line=line_now(path, span.start_line), end_line=line_now(path, span.end_line))

    path = location.path
    return location._replace(
        start_line=line_now(path, location.start_line),
        end_line=line_now(path, location.end_line),
        head=moved(path, Span(*location.head)),
        changes=[
            each._replace(span=moved(each.path, each.span), reads=tuple(moved(path, span) for span in each.reads))
            for each in location.changes
        ],
        extents=[(file, line_now(file, start), line_now(file, end)) for file, start, end in location.extents],
    )


def _function_around(old: CodeFile, new: CodeFile, hunks: list[Hunk], hunk: Hunk) -> Symbol | None:
    # With the line above it, which is unchanged, so that the hunk can't hold the function's head.
    function = old.symbol_around(hunk.start, max(hunk.start, hunk.end))
    if function is None or function.kind not in ("function", "method") or _is_constructor(function):
        return None
    position = old.symbols.index(function)
    now, following = new.symbols[position], new.symbols[position + 1 : position + 2]
    if any(each.start_byte < now.end_byte for each in following):  # it holds other symbols, which see its variables
        return None
    first = line_after(hunks, hunk.start - 1) + 2
    start, end = new.line_bytes(first, first + max(len(hunk.lines), 1) - 1)
    start += len(new.data[start:end]) - len(new.data[start:end].lstrip())
    definitions = (each for each in ancestors_at(new.root, start, start + 1) if each.start_byte >= now.start_byte)
    body = next(filter(None, (each.child_by_field_name("body") for each in definitions)), None)
    return function if body and body.start_byte <= start and end <= now.end_byte else None


def _is_constructor(function: Symbol) -> bool:
    *owners, name = function.name.split(".")
    return name in _CONSTRUCTORS or name in owners[-1:]
