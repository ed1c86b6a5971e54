"""Most keystrokes are inside one function, and do nothing to the file's other regions but push them down a line."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.model import Span, Symbol
from bicameral.locator.views import View
from bicameral.server.workspace.status.location import Location
from bicameral.server.workspace.unsaved.hunks import Hunk, hunks_between, line_after

LineMap = Callable[[str, int], int]  # a path and a line, to that line's number now

MOST_HUNKS = 4
_WORD = re.compile(r"[^\W\d]\w*")
_ATTRIBUTE = re.compile(r"\.[ \t]*([^\W\d]\w*)")
# Other code takes its types and constants from the bodies of these.
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "constructor", "init", "new")


class BodyEdit(NamedTuple):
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
            if code and not self.fields.isdisjoint(_words(code.lines[start - 1 : end])):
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
    if len(functions) < len(hunks):
        return None
    edits = zip(functions, hunks, strict=True)
    fields = {name for function, hunk in edits if _is_constructor(function) for name in _names_set(old, function, hunk)}
    return BodyEdit(new.path, hunks, functions, fields)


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
    if function is None or function.kind not in ("function", "method"):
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


def _names_set(old: CodeFile, constructor: Symbol, hunk: Hunk) -> set[str]:
    """The words of the changed lines, and of the constructor's lines that share one: `n = 5`, then `self.limit = n`."""
    language = old.language

    def names(lines: Iterable[str]) -> set[str]:
        words = _words(lines)
        return {each for each in words if language and not (each in language.self_names or language.is_keyword(each))}

    changed = names([*old.lines[hunk.start : hunk.end], *hunk.lines])
    body = old.lines[constructor.start_line - 1 : constructor.end_line]
    related = [line for line in body if not changed.isdisjoint(_words([line]))]
    if language and language.family == "python":  # where a field is only ever set through its object
        return set(_ATTRIBUTE.findall("\n".join([*old.lines[hunk.start : hunk.end], *hunk.lines, *related])))
    return changed | names(related)


def _words(lines: Iterable[str]) -> set[str]:
    return set(_WORD.findall("\n".join(lines)))
