"""The one answer to "where is this region in this view, and what does it read?"."""

from collections.abc import Callable
from typing import TYPE_CHECKING
from zlib import crc32

from bicameral.ledger.model import Region
from bicameral.locator.fingerprint.stored import Leniency
from bicameral.locator.following.anchor import Anchor, Footprint
from bicameral.locator.reads import Reads
from bicameral.locator.views import View
from bicameral.server.workspace.status.codebase import Codebase
from bicameral.server.workspace.status.location import REMOVED, Location, anchor_of
from bicameral.server.workspace.status.location_cache import LocationCache
from bicameral.server.workspace.status.untouched import location_if_untouched

if TYPE_CHECKING:
    from bicameral.locator.following.place import Place
    from bicameral.server.workspace.status.matching import Matching


class Locations:
    def __init__(
        self, codebase: Codebase, cache: LocationCache, leniency_for: Callable[[Region], Leniency], view: View, ref: str
    ) -> None:
        self.codebase = codebase
        self.cache = cache
        self.view = view
        self.ref = ref
        self._leniency_for = leniency_for
        # A place holds its whole file, so only the latest is kept. Callers ask about one region at a time.
        self._latest: tuple[Region, Matching | None, Reads] | None = None

    @property
    def commit(self) -> str | None:
        """The commit in view, or the one under the work tree."""
        return self.view.commit or self.codebase.resolve("HEAD")

    @property
    def branch(self) -> str:
        return self.codebase.branch(self.ref)

    def in_view(self, view: View, ref: str = "HEAD") -> "Locations":
        return Locations(self.codebase, self.cache, self._leniency_for, view, ref)

    def at(self, commit: str) -> "Locations":
        return self.in_view(self.codebase.at(commit), commit)

    def of(self, region: Region) -> Location:
        key = self.key_of(region)
        location = self.cache.get(key, self.view)
        if location is None:
            location = location_if_untouched(region, self.view) or self._locate(region)
            self.cache.put(key, self.view, location)
        return location

    def key_of(self, region: Region) -> str:
        """Differs whenever anything but the code could change its location."""
        renewals = [each.renewal.id for each in region.verdicts if each.renewal]
        leniency = crc32(ascii(self._leniency_for(region)).encode())
        return " ".join([*[event.id for event in region.placements], *renewals, f"{len(region.verdicts)} {leniency}"])

    def place_of(self, region: Region) -> "Place | None":
        """The code itself, which means parsing it. None if it is gone."""
        matching = self.matching_of(region)
        return matching.place if matching else None

    def matching_of(self, region: Region) -> "Matching | None":
        return self._follow(region)[0]

    def _follow(self, region: Region) -> "tuple[Matching | None, Reads]":
        from bicameral.locator.following.follow import Follower
        from bicameral.locator.following.moves import History
        from bicameral.server.workspace.status.matching import Matching

        latest = self._latest
        if latest is None or latest[0] is not region:
            footprints = [
                Footprint(anchor_of(each), each.data.get("capture", {})) for each in reversed(region.placements)
            ]
            codebase, reads = self.codebase, Reads(self.view)
            place = Follower(footprints, reads, codebase.search, History(codebase.git, codebase.code_at)).follow()
            matching = place and Matching(region, place, codebase.search, self._leniency_for(region))
            latest = self._latest = region, matching, reads
        return latest[1:]

    def _locate(self, region: Region) -> Location:
        matching, reads = self._follow(region)
        if matching:
            return matching.location()
        line = _last_known_line(anchor_of(region.placements[-1]), self.view)
        verdicts = [each.event.id for each in region.verdicts if each.capture.get("fingerprint") == REMOVED]
        return Location(region.path, region.symbol, line, line, (line, 0, line, 0), REMOVED, verdicts, reads.seen)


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
