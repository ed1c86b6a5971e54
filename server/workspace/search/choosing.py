"""Choosing code for a decision by hand: what typed words may mean, and a look at each choice before it is bound."""

from typing import NamedTuple

from bicameral.locator.errors import LocatorError
from bicameral.locator.following.requests import RegionRequest, require_code
from bicameral.locator.model import outer_first
from bicameral.locator.scopes import in_scope
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.search.locating import best_matches
from bicameral.server.workspace.search.suggestions import Suggestion
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.writing.binding import resolve_by_hand

MOST_MATCHES = 9


class Choice(NamedTuple):
    label: str
    request: RegionRequest
    why: str = ""
    is_confident: bool = False
    is_scope: bool = False

    @classmethod
    def of(cls, suggestion: Suggestion) -> "Choice":
        return cls(suggestion.label, suggestion.request, suggestion.why, suggestion.is_confident)


class Preview(NamedTuple):
    """Exactly what a binding would cover."""

    path: str  # empty for a scope, whose text is the list of its files
    text: str
    first_line: int


def choices_for(snapshot: Snapshot, typed: str) -> list[Choice]:
    """The region that the text spells, or else the code that a search finds for it."""
    typed = typed.strip()
    try:
        target = resolve_by_hand(snapshot, request := RegionRequest.parse(typed, snapshot.checkout.root))
    except (LocatorError, WorkspaceError):
        # Plainly meant as a region, so its near matches help more than a search would.
        if snapshot.view.digest(typed.partition(":")[0]):
            raise
        return _matches(snapshot, typed)
    if isinstance(target, str):
        # A word such as "billing" may be a folder's name by chance.
        scope = Choice(target, request, "a scope: context only, never drifts", is_scope=True)
        return [*_matches(snapshot, typed), scope] if typed.isalnum() else [scope]
    path, lines = target.code.path, (target.capture.start_line, target.capture.end_line)
    if target.kind == "file":
        return choices_in(snapshot, path)
    exact = _choice(path, "" if target.kind == "lines" else target.name, *lines)._replace(why="as typed")
    others = [] if snapshot.view.digest(request.path) else _matches(snapshot, typed)
    return [exact, *(each for each in others if each.request != exact.request)]


def choices_in(snapshot: Snapshot, path: str) -> list[Choice]:
    """A file, and then its symbols in order."""
    symbols = sorted(require_code(path, snapshot.view).symbols, key=outer_first)
    whole = Choice(path, RegionRequest(path), "the whole file")
    return [whole, *(_choice(path, each.name, each.start_line, each.end_line) for each in symbols)]


def preview_of(snapshot: Snapshot, choice: Choice) -> Preview:
    target = resolve_by_hand(snapshot, choice.request)
    if isinstance(target, str):
        return Preview("", "\n".join(path for path in snapshot.view.listing.paths if in_scope(target, path)), 1)
    start, end = target.capture.start_line, target.capture.end_line
    return Preview(target.code.path, "\n".join(target.code.lines[start - 1 : end]), start)


def _matches(snapshot: Snapshot, typed: str) -> list[Choice]:
    found = best_matches(snapshot.codebase.fresh_index(), typed, MOST_MATCHES)
    return [_choice(each["file_path"], each["symbol"], *each["lines"]) for each in found]


def _choice(path: str, symbol: str, start_line: int, end_line: int) -> Choice:
    return Choice(f"{path}:{symbol or f'{start_line}-{end_line}'}", RegionRequest(path, symbol, start_line, end_line))
