"""The one answer to "where is this region in this view, and what does it read?"."""

from typing import TYPE_CHECKING

from bicameral.ledger.model import Region, Verdict
from bicameral.ledger.status import verified_verdict
from bicameral.locator.following.anchor import Anchor, Mark
from bicameral.locator.model import Span
from bicameral.locator.reads import Reads
from bicameral.locator.views import View
from bicameral.server.workspace.status.codebase import Codebase
from bicameral.server.workspace.status.location import REMOVED, Location, anchor_of
from bicameral.server.workspace.status.location_cache import LocationCache
from bicameral.server.workspace.status.untouched import location_if_untouched

if TYPE_CHECKING:
    from bicameral.locator.fingerprint.capture import Capture
    from bicameral.locator.following.place import Place


class Locations:
    def __init__(self, codebase: Codebase, cache: LocationCache, view: View, ref: str = "HEAD") -> None:
        self.codebase = codebase
        self.cache = cache
        self.view = view
        self.ref = ref
        # A place holds its whole file, so only the latest is kept. Callers ask about one region at a time.
        self._latest: tuple[Region, Place | None, Reads] | None = None

    @property
    def commit(self) -> str | None:
        """The commit in view, or the one under the work tree."""
        return self.view.commit or self.codebase.resolve("HEAD")

    @property
    def branch(self) -> str:
        return self.codebase.branch(self.ref)

    def in_view(self, view: View, ref: str = "HEAD") -> "Locations":
        return Locations(self.codebase, self.cache, view, ref)

    def at(self, commit: str) -> "Locations":
        return self.in_view(self.codebase.at(commit), commit)

    def of(self, region: Region) -> Location:
        location = self.cache.get(region, self.view)
        if location is None:
            location = location_if_untouched(region, self.view) or self._locate(region)
            self.cache.put(region, self.view, location)
        return location

    def place_of(self, region: Region) -> "Place | None":
        """The code itself, which means parsing it. None if it is gone."""
        return self._follow(region)[0]

    def _follow(self, region: Region) -> "tuple[Place | None, Reads]":
        from bicameral.locator.following.follow import Follower
        from bicameral.locator.following.moves import History

        latest = self._latest
        if latest is None or latest[0] is not region:
            marks = [Mark(anchor_of(each), each.data.get("capture", {})) for each in reversed(region.placements)]
            codebase, reads = self.codebase, Reads(self.view)
            place = Follower(marks, reads, codebase.search, History(codebase.git, codebase.code_at)).follow()
            latest = self._latest = region, place, reads
        return latest[1:]

    def _locate(self, region: Region) -> Location:
        from bicameral.locator.fingerprint.compare import changes

        place, reads = self._follow(region)
        if place is None:
            line = _last_known_line(anchor_of(region.placements[-1]), self.view)
            verdicts = [each.event.id for each in region.verdicts if each.capture.get("fingerprint") == REMOVED]
            return Location(region.path, region.symbol, line, line, (line, 0, line, 0), REMOVED, verdicts, reads.seen)
        capture, verified = place.capture, verified_verdict(region)
        verdicts = [each.event.id for each in region.verdicts if _judged(each, capture)]
        can_compare = verified and verified.event.id not in verdicts and "text" in verified.capture
        return Location(
            place.code.path,
            place.name,
            capture.start_line,
            capture.end_line,
            _head(place),
            capture.fingerprint,
            verdicts,
            reads.seen,
            sorted({constant.path for constant in capture.constants}),
            capture.broken,
            changes(verified.capture, capture) if verified and can_compare and not capture.broken else (),
        )


def _head(place: "Place") -> Span:
    if place.symbol and place.kind != "lines":
        return place.symbol.name_span
    line, text = place.capture.start_line, place.capture.text.partition("\n")[0]
    return Span(line, len(text) - len(text.lstrip()), line, len(text))


def _judged(verdict: Verdict, capture: "Capture") -> bool:
    from bicameral.locator.fingerprint.compare import same_code

    if "text" not in verdict.capture:  # of a git-ignored file, only the fingerprint is shared
        return verdict.capture.get("fingerprint") == capture.fingerprint
    return same_code(verdict.capture, capture)


def _last_known_line(anchor: Anchor, view: View) -> int:
    line = max(anchor.lines[0], 1) if anchor.lines else 1
    code = view.code(anchor.path)
    if code is None:
        return line
    parent = anchor.symbol.rpartition(".")[0]
    by_name = {symbol.name: symbol for symbol in code.symbols}
    before = by_name.get(f"{parent}.{anchor.neighbours[0]}".lstrip(".")) if anchor.neighbours else None
    if around := by_name.get(anchor.symbol):
        line = min(max(line, around.start_line), around.end_line)
    elif before:
        line = before.end_line + 1
    return min(line, len(code.lines) or 1)
