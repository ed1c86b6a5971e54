"""All that an editor shows of one saved snapshot, by file. It is slow to make, so it is made off the typing path."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from bicameral.ledger.model import Decision, Source
from bicameral.locator.model import Span
from bicameral.server.workspace.editing import BufferSnapshot
from bicameral.server.workspace.markers import Marker, brief, divergence_markers, markers_of, whole_line
from bicameral.server.workspace.snapshot import Snapshot
from bicameral.server.workspace.suggestions import Suggestion


class Overview:
    def __init__(self, saved: Snapshot, suggestions: Mapping[str, Sequence[Suggestion]]) -> None:
        self.saved = saved
        reports = saved.reports()
        self.markers = _by_path(
            [*(each for report in reports for each in markers_of(report)), *divergence_markers(reports)]
        )
        self.stated: defaultdict[str, list[tuple[Decision, Source]]] = defaultdict(list)
        self.suggested: defaultdict[str, list[tuple[Decision, Suggestion]]] = defaultdict(list)
        self.suggestions: dict[str, list[Suggestion]] = {}
        for report in saved.reports():
            decision = report.decision
            for source in decision.sources:
                self.stated[source.path].append((decision, source))
            if report.status == "ungrounded":
                offered = [each for each in suggestions.get(decision.id, ()) if each[:2] not in decision.dismissed]
                self.suggestions[decision.id] = offered
                for suggestion in filter(lambda each: each.is_confident, offered):
                    self.suggested[suggestion.path].append((decision, suggestion))
        saved.decisions_reading(())  # builds the table that each keystroke looks up


class Scene:
    """An overview with the editor's unsaved text over it."""

    def __init__(self, overview: Overview, snapshot: BufferSnapshot) -> None:
        self.overview = overview
        self.snapshot = snapshot
        affected = snapshot.affected_reports()
        self._affected_ids = {report.decision.id for report in affected}
        self._markers = _by_path(marker for report in affected for marker in markers_of(report))
        before = (markers_of(overview.saved.report(report.decision)) for report in affected)
        # The files whose markers may differ from the overview's.
        self.touched_paths = {*snapshot.buffers, *self._markers, *(each.path for found in before for each in found)}

    def markers_in(self, path: str) -> list[Marker]:
        saved = self.overview.markers.get(path, [])
        if path not in self.touched_paths:
            return saved
        kept = [each for each in saved if each.code != "divergence" and each.decision_id not in self._affected_ids]
        divergences = [each for each in divergence_markers(self.snapshot.reports_for(path)) if each.path == path]
        return [*kept, *self._markers.get(path, ()), *divergences]

    def markers_in_open_file(self, path: str) -> list[Marker]:
        """With the hints that are worth showing only to someone who is looking at the file."""
        hints = [
            Marker("suggestion", path, span, f"This may implement: {brief(decision.text)}", decision.id)
            for decision, _, span in self.suggested_in(path)
        ]
        return self.markers_in(path) + hints

    def suggested_in(self, path: str) -> list[tuple[Decision, Suggestion, Span]]:
        code = self.snapshot.view.code(path) if path in self.overview.suggested else None
        found = []
        for decision, suggestion in self.overview.suggested.get(path, ()):
            named = code.symbols_named(suggestion.symbol) if code else ()
            if symbol := min(named, key=lambda each: abs(each.start_line - suggestion.start_line), default=None):
                now = suggestion._replace(start_line=symbol.start_line, end_line=symbol.end_line)
                found.append((decision, now, symbol.name_span))
        return found

    def stated_in(self, path: str) -> list[tuple[Decision, Span]]:
        return [(decision, whole_line(source.line or 1)) for decision, source in self.overview.stated.get(path, ())]


def _by_path(markers: Iterable[Marker]) -> dict[str, list[Marker]]:
    by_path: dict[str, list[Marker]] = {}
    for marker in markers:
        by_path.setdefault(marker.path, []).append(marker)
    return by_path
