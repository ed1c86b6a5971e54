"""The one answer to "where is this region in this view, and what does it read?"."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING
from zlib import crc32

from bicameral.ledger.abridged import at_hand
from bicameral.ledger.model import Region, Verdict
from bicameral.ledger.status import standing_approvals
from bicameral.locator.files import stamp
from bicameral.locator.fingerprint.stored import Leniency
from bicameral.locator.following.anchor import Anchor
from bicameral.locator.reads import Reads
from bicameral.locator.recent import Recent
from bicameral.locator.text import whole_words
from bicameral.locator.views import Buffers, View
from bicameral.server.workspace.status.baseline import MOST_BASELINES, Lineage
from bicameral.server.workspace.status.codebase import Codebase
from bicameral.server.workspace.status.last_seen import LastSeen
from bicameral.server.workspace.status.location import REMOVED, Footprints, Location, anchor_of
from bicameral.server.workspace.status.location_cache import LocationCache
from bicameral.server.workspace.status.untouched import location_if_slice_is_untouched, location_if_untouched

if TYPE_CHECKING:
    from bicameral.locator.following.place import Place
    from bicameral.server.workspace.status.matching import Matching

_PLACES_KEPT = 8


class Locations:
    def __init__(
        self, codebase: Codebase, cache: LocationCache, leniency_for: Callable[[Region], Leniency], view: View, ref: str
    ) -> None:
        self.codebase = codebase
        self.cache = cache
        self.view = view
        self.ref = ref
        self.leniency_for = leniency_for
        # A place holds its whole file, so only the latest are kept. An editor asks about one after locating several.
        self._latest: Recent[tuple[Matching | None, Reads]] = Recent(_PLACES_KEPT if isinstance(view, Buffers) else 0)

    @property
    def commit(self) -> str | None:
        """The commit in view, or the one under the work tree."""
        return self.view.commit or self.codebase.resolve("HEAD")

    @property
    def branch(self) -> str:
        return self.codebase.branch(self.ref)

    def in_view(self, view: View, ref: str = "HEAD") -> "Locations":
        return Locations(self.codebase, self.cache, self.leniency_for, view, ref)

    def at(self, commit: str) -> "Locations":
        return self.in_view(self.codebase.at(commit), commit)

    def of(self, region: Region) -> Location:
        key = self.key_of(region)
        location = self._known(region, key)
        if location is None:
            location = location_if_untouched(region, self.view) or location_if_slice_is_untouched(region, self.view)
            location = location or self._locate(region)
            location = location._replace(history=self._history_of(region)) if location.is_lost else location
            self.cache.put(key, self.view, location)
        self._note_seen(region, key, location)
        return location

    def key_of(self, region: Region) -> str:
        """Differs whenever anything but the code could change its location."""
        leniency = crc32(ascii(self.leniency_for(region)).encode())
        return f"{region.seal} {leniency}"

    def place_of(self, region: Region) -> "Place | None":
        """The code itself, which means parsing it. None if it is gone."""
        matching = self.matching_of(region)
        return matching.place if matching else None

    def matching_of(self, region: Region) -> "Matching | None":
        known = None if self._latest.get(region) else self._known(region, self.key_of(region))
        return None if known and known.fingerprint == REMOVED else self._follow(region)[0]

    def _known(self, region: Region, key: str) -> Location | None:
        location = self.cache.get(key, self.view)
        return None if location and location.is_lost and location.history != self._history_of(region) else location

    def _history_of(self, region: Region) -> str:
        """Differs whenever git may know more of where lost code went. A fetch can do that, and move no branch."""
        anchor, common_dir = anchor_of(region.placements[-1]), self.codebase.checkout.common_dir
        if common_dir is None:
            return ""
        anchored = self.codebase.at(anchor.commit).digest(anchor.path) if anchor.commit else ""
        return f"{self.commit} {self.branch} {stamp(common_dir / 'shallow')} {anchored}"

    def _follow(self, region: Region) -> "tuple[Matching | None, Reads]":
        from bicameral.locator.following.follow import Follower
        from bicameral.locator.following.moves import History
        from bicameral.server.workspace.status.matching import Matching

        latest = self._latest.get(region)
        if latest is None:
            codebase, reads = self.codebase, Reads(self.view)
            follower = Follower(Footprints(region), reads, codebase.search, History(codebase.git, codebase.at))
            place = follower.follow(lambda: self._last_anchor(region))
            matching = place and Matching(region, place, codebase.search, self.leniency_for(region))
            self._latest.add(region, latest := (matching, reads), 1)
        return latest

    def _locate(self, region: Region) -> Location:
        matching, reads = self._follow(region)
        if matching:
            return matching.location(lambda: self._baselines(region))
        last = self._last_anchor(region) or anchor_of(region.placements[-1])
        line = _last_known_line(last, self.view)
        verdicts = [each.event.id for each in region.verdicts if each.capture.get("fingerprint") == REMOVED]
        baseline = next((each.event.id for each in self._baselines(region)), "")
        compared = baseline or next((each.event.id for each in reversed(region.verdicts) if "text" in each.capture), "")
        location = Location(last.path, last.symbol, line, line, (line, 0, line, 0), REMOVED, verdicts, reads.seen)
        location = location._replace(baseline=baseline, compared=compared)
        if _is_lost_in_syntax_error(last, self.view):
            return location._replace(is_broken=True, why_unread="has a syntax error")
        return location._replace(why_unread=self.view.why_unread(last.path))

    def _last_anchor(self, region: Region) -> Anchor | None:
        """Where lost code last was, if not at its anchor: by the saved files, by history, or as last seen."""
        from bicameral.server.workspace.status.trail import last_anchor

        anchor, seen = anchor_of(region.placements[-1]), self._last_seen(region)
        if isinstance(self.view, Buffers):
            saved = self.in_view(self.view.work_tree).of(region)
            if saved.fingerprint != REMOVED and not saved.guessed_for:
                path, symbol = (seen.path, seen.symbol) if seen.path else (saved.path, saved.symbol)
                if (path, symbol) == (anchor.path, anchor.symbol):
                    return None
                lines = (saved.start_line, saved.end_line)
                return anchor._replace(path=path, symbol=symbol, lines=lines, commit=self.commit or "")
        known, tip = self.codebase.last_anchors, self.commit if self.codebase.checkout.git_dir else None
        key = (tip or "", self.key_of(region))
        if key not in known:
            known[key] = last_anchor(Footprints(region), self.codebase, tip) if tip else None
        return known[key] or (anchor._replace(path=seen.path, symbol=seen.symbol) if seen.path else None)

    def _baselines(self, region: Region) -> list[Verdict]:
        """The approvals that the code in view may have come from, the likeliest first."""
        last_seen = self._last_seen(region).approval
        if not isinstance(self.view, Buffers):
            lineage = Lineage(region, self.codebase, self.ref, lambda commit: self._verdicts_at(commit, region))
            return lineage.baselines(last_seen)
        # Buffers come from the saved code, or from unsaved code that was approved since. So a keystroke runs no git.
        origin, found = self.in_view(self.view.work_tree).of(region).baseline, list[Verdict]()
        for approval in reversed(standing_approvals(region)):
            if approval.event.id == origin:
                found.insert(0, approval)
                break
            if anchor_of(approval.event).branch == self.branch and len(found) < MOST_BASELINES:
                found.append(approval)
        latest_wording = max((each.generation for each in found), default=0)
        found = [each for each in found if each.generation == latest_wording]
        return sorted(found, key=lambda each: each.event.id != last_seen)

    def _verdicts_at(self, commit: str, region: Region) -> Sequence[str]:
        there, key, known = self.at(commit), self.key_of(region), self.codebase.verdicts_at
        if (commit, key) not in known:
            if location := self.cache.get(key, there.view) or location_if_untouched(region, there.view):
                known[commit, key] = location.verdicts
            else:
                matching = there.matching_of(region)
                known[commit, key] = matching.verdict_ids if matching else ()
        return known[commit, key]

    def _last_seen(self, region: Region) -> LastSeen:
        return LastSeen() if self.view.commit else self.cache.last_seen.last(self.key_of(region), self.branch)

    def _note_seen(self, region: Region, key: str, location: Location) -> None:
        is_found = location.fingerprint != REMOVED and not location.guessed_for
        has_moved = (location.path, location.symbol) != (region.path, region.symbol)
        has_versions = len(at_hand(region.verdicts)) > 1
        if self.view.commit or not is_found or not (has_moved or has_versions or key in self.cache.last_seen):
            return
        place = (location.path, location.symbol) if has_moved else ("", "")
        seen = LastSeen(self.branch, location.baseline, *place)
        if isinstance(self.view, Buffers):
            self.cache.last_seen.note_unsaved(key, seen, location.reads)
        elif self.view is self.codebase.work_tree:
            self.cache.last_seen.note_saved(key, seen)


def _is_lost_in_syntax_error(anchor: Anchor, view: View) -> bool:
    """As `def allow(user:` is, where the parser makes no symbol of it."""
    code = view.code(anchor.path)
    if code is None or not anchor.symbol or code.symbols_named(anchor.symbol):
        return False
    lines = (code.line_bytes(code.line_at(start), code.line_at(end)) for start, end in code.errors)
    return any(any(whole_words(code.data[start:end], anchor.own_name)) for start, end in lines)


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
