"""Where a region is in a view and which verdicts fit it, cached for as long as the files that were read are the same.

A sighting holds no status, and deleting the cache loses nothing.
"""

import json
import os
import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import bicameral.locator
from bicameral.ledger.model import Region, Verdict
from bicameral.locator.fingerprint import stored
from bicameral.locator.following.anchor import Anchor, Mark
from bicameral.locator.model import Span
from bicameral.locator.reads import EVERYTHING, Reads, still_hold
from bicameral.locator.views import View, WorkTree
from bicameral.server.workspace.status.moment import Moment
from bicameral.server.workspace.status.witness import still_as_witnessed

if TYPE_CHECKING:
    from bicameral.locator.fingerprint.capture import Capture
    from bicameral.locator.following.place import Place

REMOVED = "removed"  # the fingerprint of code that is gone


class Sighting(NamedTuple):
    path: str  # where it was last, if it is gone
    symbol: str
    start_line: int
    end_line: int
    head: Sequence[int]  # the span of its name, or of its first line
    fingerprint: str
    broken: bool
    verdicts: Sequence[str]  # ids of those that judged this very code
    reads: dict[str, str]


def follow(region: Region, moment: Moment, reads: Reads) -> "Place | None":
    from bicameral.locator.following.follow import Follower
    from bicameral.locator.following.moves import History

    marks = [Mark(Anchor.from_json(each.data["anchor"]), each.data.get("capture", {})) for each in region.placements]
    return Follower(marks[::-1], reads, moment.search, History(moment.git, moment.code_at)).follow()


def sight(region: Region, moment: Moment, view: View) -> Sighting:
    if unchanged := still_as_witnessed(region, view):
        return Sighting(*unchanged)
    reads = Reads(view)
    place = follow(region, moment, reads)
    if place is None:
        anchor = Anchor.from_json(region.anchor)
        line = _last_known_line(anchor, view)
        verdicts = [each.event.id for each in region.verdicts if each.capture.get("fingerprint") == REMOVED]
        return Sighting(
            anchor.path, anchor.symbol, line, line, (line, 0, line, 0), REMOVED, False, verdicts, reads.seen
        )
    capture = place.capture
    start, end = capture.start_line, capture.end_line
    first_line = capture.text.partition("\n")[0]
    head = Span(start, len(first_line) - len(first_line.lstrip()), start, len(first_line))
    head = place.symbol.name_span if place.symbol and place.kind != "lines" else head
    verdicts = [each.event.id for each in region.verdicts if _judged(each, capture)]
    return Sighting(
        place.code.path, place.name, start, end, head, capture.fingerprint, capture.broken, verdicts, reads.seen
    )


class SightingCache:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._saved: dict[str, Sighting] | None = None  # of the work tree
        self._other: dict[str, Sighting] = {}  # the latest of any other view
        self._unsaved_changes = False

    def get(self, decision_id: str, region: Region, moment: Moment, view: View) -> Sighting:
        key = cache_key(decision_id, region)
        saved = self._load()
        for known in (saved.get(key), self._other.get(key)):
            if known and still_hold(known.reads, view):
                return known
        sighting = sight(region, moment, view)
        with self._lock:
            if isinstance(view, WorkTree):
                saved[key], self._unsaved_changes = sighting, True
            else:
                self._other[key] = sighting
        return sighting

    def decisions_reading(self, paths: Sequence[str]) -> set[str]:
        found = list(self._load().items())
        return {key.partition(" ")[0] for key, sighting in found if not sighting.reads.keys().isdisjoint(paths)}

    def save(self, keep: Collection[str]) -> None:
        """Write what changed, if the folder is there and allows it. Entries not in `keep` are for old events."""
        with self._lock:
            if not (self._unsaved_changes and self._saved is not None):
                return
            self._saved = {key: sighting for key, sighting in self._saved.items() if key in keep}
            self._other = {key: sighting for key, sighting in self._other.items() if key in keep}
            self._unsaved_changes = False
            content = json.dumps({"version": _version(), "sightings": self._saved}, separators=(",", ":"))
        if self._path:
            scratch = self._path.with_name(f".{os.urandom(8).hex()}.tmp")
            with suppress(OSError):
                try:
                    self._path.parent.mkdir(exist_ok=True)
                    scratch.write_text(content)
                    scratch.replace(self._path)
                finally:
                    scratch.unlink(missing_ok=True)

    def _load(self) -> dict[str, Sighting]:
        with self._lock:
            if self._saved is None:
                self._saved = {}
                with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
                    content = json.loads(self._path.read_bytes()) if self._path else {}
                    if content["version"] == _version():
                        self._saved = {key: Sighting(*fields) for key, fields in content["sightings"].items()}
            return self._saved


def cache_key(decision_id: str, region: Region) -> str:
    return " ".join([decision_id, *[event.id for event in region.placements], str(len(region.verdicts))])


def depends_on_any_file(sighting: Sighting) -> bool:
    return EVERYTHING in sighting.reads


def _judged(verdict: Verdict, capture: "Capture") -> bool:
    from bicameral.locator.fingerprint.compare import same_code

    if "text" not in verdict.capture:  # of a git-ignored file, only the fingerprint is shared
        return verdict.capture.get("fingerprint") == capture.fingerprint
    return same_code(verdict.capture, capture)


def _version() -> list[object]:
    # Any new install starts afresh, so no change to following can be hidden by the cache.
    return [stored.RULES_VERSION, os.stat(bicameral.locator.__file__).st_mtime_ns]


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
