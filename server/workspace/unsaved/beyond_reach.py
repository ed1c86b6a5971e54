"""Which decisions an edit can't reach, told from names and lines, without following their code.

It shortens the look before an edit. The look after it spares only what `carrying.py` proves, so a mistake here only
delays a warning.
"""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from bicameral.ledger.abridged import at_hand
from bicameral.locator.fingerprint.stored import uses_in
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.unsaved.buffer_snapshot import BufferSnapshot
from bicameral.server.workspace.unsaved.hunks import hunks_between
from bicameral.server.workspace.unsaved.line_shifts import line_shift

_WORD = re.compile(r"\w+")
# A name that is assigned to, indexed, or has a method called on it.
_MAYBE_WRITTEN = re.compile(r"\b(\w+)\s*(?:[.\[]|[-+*/|&:]?=(?!=)|\+\+|--)")
# On one line, and naming all that it brings in.
_IMPORT = re.compile(r"(?:from \S+ )?import (?!\.)([^*;#]*?)(?: from \S+)?;?")
_COMMENT_OPENINGS = ("#", "//")


class _Extent(NamedTuple):
    """Of an edit that gives no name a new meaning."""

    code: CodeFile  # before it
    spans: list[tuple[int, int]]  # the lines that it may have changed
    text: str  # what it took out or put in, with the functions around that


def ids_within_reach(after: BufferSnapshot) -> set[str]:
    """Of the decisions that read the edited file, those that have to be judged again."""
    saved, path = after.saved, next(iter(after.buffers), "")
    old = saved.view.code(path) if after.reading_ids and len(after.buffers) == 1 else None
    extent = old and (_inside_bodies(old, after.buffers[path]) or _between_definitions(old, after.buffers[path]))
    if not extent:
        return after.reading_ids
    is_reached = _reach_of(extent)
    return {
        decision.id
        for decision in filter(None, map(saved.ledger.get, after.reading_ids))
        if any(is_reached(saved.region_report(decision, region)) for region in decision.regions)
    }


def _inside_bodies(old: CodeFile, new: CodeFile) -> _Extent | None:
    edit = line_shift({old.path: old}, {old.path: new})
    if edit is None or edit.fields:
        return None
    spans = [(each.start_line, each.end_line) for each in edit.functions]
    lines = [line for start, end in spans for line in old.lines[start - 1 : end]]
    return _Extent(old, spans, "\n".join([*lines, *(line for hunk in edit.hunks for line in hunk.lines)]))


def _between_definitions(old: CodeFile, new: CodeFile) -> _Extent | None:
    """One insertion at the top level, of nothing but comments, and imports and functions of names that are new."""
    hunks = hunks_between(old.lines, new.lines)
    if len(hunks) != 1 or hunks[0].start != hunks[0].end or not old.language or old.has_errors or new.has_errors:
        return None
    above, lines = hunks[0].start, hunks[0].lines
    old_names, new_names = (Counter(each.name for each in code.symbols) for code in (old, new))
    if old_names - new_names or any(each.start_line <= above < each.end_line for each in old.symbols):
        return None
    added = [each for each in new.symbols if above < each.start_line and each.end_line <= above + len(lines)]
    functions = [each for each in added if each.kind == "function" and "." not in each.name]
    names = {each.name for each in functions}
    for number, line in enumerate(lines, above + 1):
        is_in_function = any(each.start_line <= number <= each.end_line for each in functions)
        if imported := _IMPORT.fullmatch(line):
            names.update(set(_WORD.findall(imported[1])) - {"as"})
        # `#define` and `#[cfg]` are code.
        elif line.strip() and not (is_in_function or line.partition(" ")[0] in _COMMENT_OPENINGS):
            return None
    if not names.isdisjoint(_WORD.findall(old.text)):
        return None
    # It may part a decorator or a directive from what is below.
    return _Extent(old, [(above, above + 1)], "\n".join(lines))


def _reach_of(extent: _Extent) -> Callable[[RegionReport], bool]:
    def overlaps(start_line: int, end_line: int) -> bool:
        return any(start_line <= end and start <= end_line for start, end in extent.spans)

    code = extent.code
    words, written = set(_WORD.findall(extent.text)), set(_MAYBE_WRITTEN.findall(extent.text))
    touched = {each.name for each in code.symbols if overlaps(each.start_line, each.end_line)}
    spared = {each.name for each in code.symbols} - touched

    def is_reached(region: RegionReport) -> bool:
        watched, is_here = region.location.watched, region.path == code.path
        if region.status != "reflected" or region.location.is_lost or (is_here and overlaps(*region.lines)):
            return True
        if is_here and region.region.kind == "file":
            return True
        if any(path == code.path and symbol not in spared for path, symbol in watched.helpers):
            return True
        if any(name in touched or not written.isdisjoint(name.split(".")) for _, name in watched.constants):
            return True
        # The edit may remove its last use, which another file can make under an alias.
        is_used = any(uses_in(each.capture) for each in (*region.standing, *at_hand(region.region.verdicts)))
        return is_used and not (is_here and words.isdisjoint(region.symbol.split(".")))

    return is_reached
