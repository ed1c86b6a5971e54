"""Most keystrokes are inside one function, and do nothing to the file's other regions but push them down a line."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from bicameral.locator.languages.engine.body_edits import Exposure, body_edits, body_of
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Span, Symbol
from bicameral.locator.views import View
from bicameral.server.workspace.status.location import Location
from bicameral.server.workspace.unsaved.hunks import Hunk, line_after, span_of_change

LineMap = Callable[[str, int], int]  # a path and a line, to that line's number now

_MOST_BYTES = 40_000  # a larger function is a wrapper around a whole module, which other code looks into
_WORD = re.compile(r"[^\W\d]\w*")
_ATTRIBUTE = re.compile(r"\.[ \t]*([^\W\d]\w*)")


class LineShift(NamedTuple):
    """An edit that stays inside the bodies of functions, so no name means anything new outside them."""

    path: str
    hunks: list[Hunk]
    functions: list[Symbol]  # as they were before it
    fields: set[str]  # but for these, which an edited constructor may now set otherwise

    def carry(self, location: Location, before: View) -> Location | None:
        """The location after the edit. None if the edit may have changed more than its lines."""
        if location.is_lost or not location.extents:
            return None
        for path, start, end in location.extents:
            if path == self.path and any(start <= each.end_line and each.start_line <= end for each in self.functions):
                return None
            code = before.code(path) if self.fields else None
            if code and not self.fields.isdisjoint(_names_in(code.lines[start - 1 : end])):
                return None
        return shifted(location, lambda path, line: line_after(self.hunks, line - 1) + 1 if path == self.path else line)


def line_shift(before: Mapping[str, CodeFile], after: Mapping[str, CodeFile]) -> LineShift | None:
    """Between two sets of buffers. None for any other kind of change."""
    paths = [path for path in after if after[path] is not before.get(path)]
    if before.keys() != after.keys() or len(paths) != 1:
        return None
    old, new = before[paths[0]], after[paths[0]]
    edits = body_edits(old, new, _MOST_BYTES)
    if edits is None or edits.has_comment_edits or any(each.exposure is Exposure.ANYTHING for each in edits.functions):
        return None
    hunks, fields = list[Hunk](), set[str]()
    for was, now, _, exposure in edits.functions:
        above = was.start_line - 1
        start, end, lines = span_of_change(
            old.lines[above : was.end_line], new.lines[now.start_line - 1 : now.end_line]
        )
        hunks.append(Hunk(above + start, above + end, lines))
        if exposure is Exposure.FIELDS:
            fields |= _names_set(old, was, hunks[-1])
    return LineShift(new.path, hunks, [each.was for each in edits.functions], fields)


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


def _names_set(old: CodeFile, constructor: Symbol, hunk: Hunk) -> set[str]:
    """The words of the changed statements, and of those that share one: `n = 5`, then `self.limit = n`."""
    language = old.language

    def names(lines: Iterable[str]) -> set[str]:
        words = _names_in(lines)
        return {each for each in words if language and not (each in language.self_names or language.is_keyword(each))}

    last = old.data[: constructor.end_byte].rstrip(b"; ")
    body = body_of(old, constructor, len(last) - 1)
    statements = [each for each in body.named_children if not each.is_extra] if body else []
    spans = [old.span(*each.byte_range) for each in statements] or [old.span(constructor.start_byte, len(last))]
    texts = {each: "\n".join(old.lines[each.start_line - 1 : each.end_line]) for each in spans}
    changed = [
        *hunk.lines,
        *(texts[each] for each in spans if each.start_line <= hunk.end and hunk.start < each.end_line),
    ]
    changed_names = names(changed)
    changed += [text for text in texts.values() if not changed_names.isdisjoint(_names_in([text]))]
    if language and language.family == "python":  # where a field is only ever set through its object
        return set(_ATTRIBUTE.findall("\n".join(changed)))
    return names(changed)


def _names_in(lines: Iterable[str]) -> set[str]:
    return set(_WORD.findall("\n".join(lines)))
