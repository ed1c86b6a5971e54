"""Snapshots of unsaved text: an editor's buffers, or an agent's edit before it is applied."""

import threading
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from functools import cached_property

from bicameral.ledger.model import Decision, Region
from bicameral.locator.code_file import CodeFile
from bicameral.locator.reads import EVERYTHING
from bicameral.locator.text import normalise
from bicameral.locator.views import Buffers
from bicameral.server.workspace.reports import RegionReport, Report
from bicameral.server.workspace.sightings import depends_on_any_file
from bicameral.server.workspace.snapshot import Snapshot


class BufferSnapshot(Snapshot):
    """Only the decisions that the buffers can affect are worked out again; the rest are the saved snapshot's."""

    def __init__(self, saved: Snapshot, buffers: Mapping[str, CodeFile], steady: Snapshot | None = None) -> None:
        """With `steady`, a region that a syntax error unsettles is reported as it is there."""
        view = Buffers(saved.moment.work_tree, buffers)
        super().__init__(saved.workspace, saved.store, saved.ledger, saved.moment, view)
        self.saved = saved
        self.buffers = buffers
        self._steady = steady
        self._line_maps: dict[str, list[int]] = {}

    def affected_reports(self) -> list[Report]:
        """The only reports that can differ from the saved snapshot's."""
        return self.reports_reading(())

    def report(self, decision: Decision) -> Report:
        saved = self.saved.report(decision)
        affected = (
            depends_on_any_file(region.sighting) or not region.sighting.reads.keys().isdisjoint(self.buffers)
            for region in saved.regions
        )
        return super().report(decision) if any(affected) else saved

    def decisions_reading(self, paths: Iterable[str]) -> list[Decision]:
        return self.saved.decisions_reading([*paths, *self.buffers, EVERYTHING])

    def region_report(self, decision: Decision, region: Region) -> RegionReport:
        if self._steady and (broken := self._broken_paths):
            before = next((each for each in self._steady.report(decision).regions if each.region is region), None)
            if before and not broken.isdisjoint(before.sighting.reads):
                now = self.sighting(decision, region, self.view)
                intact = not (now.broken or depends_on_any_file(now)) and now[:2] == before.sighting[:2]
                # A half-typed line can change how the lines around it parse, so only its absence proves a change.
                changed = now.fingerprint != before.content_hash
                if not intact or (changed and self._may_be_misread(before, now.start_line, now.end_line)):
                    return before.held(self._line_now)
        return super().region_report(decision, region)

    def _may_be_misread(self, before: RegionReport, start_line: int, end_line: int) -> bool:
        pushed = (self._line_now(before.path, before.start_line), self._line_now(before.path, before.end_line))
        return pushed != (start_line, end_line) or not self._broken_paths <= {before.path}

    @cached_property
    def _broken_paths(self) -> set[str]:
        return {path for path, code in self.buffers.items() if code.has_errors}

    def _line_now(self, path: str, line: int) -> int:
        before = self._steady.view.code(path) if self._steady and path in self._broken_paths else None
        if before is None:
            return line
        if path not in self._line_maps:
            self._line_maps[path] = _map_lines(before.text.split("\n"), self.buffers[path].text.split("\n"))
        lines = self._line_maps[path]
        return lines[min(line, len(lines)) - 1] + 1


def with_edits(saved: Snapshot, texts: Mapping[str, str]) -> BufferSnapshot:
    """What would be, if these files held these texts."""
    return BufferSnapshot(saved, {path: CodeFile(path, normalise(text)) for path, text in texts.items()})


class Editing:
    """An editor's open files. While one has a syntax error, its regions keep their last status and don't jump."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._texts: dict[str, str] = {}
        self._parsed: dict[str, CodeFile] = {}
        self._last_good: dict[str, CodeFile] = {}
        self._steady: BufferSnapshot | None = None

    def set_text(self, path: str, text: str) -> None:
        """Cheap: parsing waits for the next snapshot."""
        self._texts[path] = normalise(text)

    def copy(self) -> "Editing":
        """For use with another saved snapshot, in another thread."""
        other = Editing()
        with self._lock:
            other._texts, other._parsed, other._last_good = self._texts.copy(), self._parsed, self._last_good
        return other

    def close(self, path: str) -> None:
        self._texts.pop(path, None)

    def snapshot(self, saved: Snapshot) -> BufferSnapshot:
        """Pass the same `saved` snapshot until the disk or the ledger changes."""
        with self._lock:
            self._parsed = self._unsaved(saved)
            good = {path: self._last_good.get(path) if code.has_errors else code for path, code in self._parsed.items()}
            self._last_good = {path: code for path, code in good.items() if code}
            if not (self._steady and self._steady.saved is saved and self._steady.buffers == self._last_good):
                self._steady = BufferSnapshot(saved, self._last_good)
            if self._parsed == self._last_good:
                return self._steady
            return BufferSnapshot(saved, self._parsed, self._steady)

    def _unsaved(self, saved: Snapshot) -> dict[str, CodeFile]:
        unsaved = {}
        for path, text in self._texts.copy().items():
            on_disk = saved.view.code(path)
            if on_disk is None or on_disk.text != text:
                previous = self._parsed.get(path) or on_disk
                if previous is None:
                    unsaved[path] = CodeFile(path, text)
                else:
                    unsaved[path] = previous if previous.text == text else previous.edited(text)
        return unsaved


def _map_lines(before: list[str], after: list[str]) -> list[int]:
    """For each line before, its index after, or that of the nearest line to where it was."""
    shortest = min(len(before), len(after))
    start = next((each for each in range(shortest) if before[each] != after[each]), shortest)
    kept = next((each for each in range(shortest - start) if before[-1 - each] != after[-1 - each]), shortest - start)
    lines = list(range(start))
    matcher = SequenceMatcher(None, before[start : len(before) - kept], after[start : len(after) - kept])
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        lines += [start + min(new_start + each, max(new_end - 1, new_start)) for each in range(old_end - old_start)]
    return [min(line, len(after) - 1) for line in [*lines, *range(len(after) - kept, len(after))]]
