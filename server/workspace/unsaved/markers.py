"""What an editor marks, and where: the changed tokens, not the whole function."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bicameral.locator.model import Span
from bicameral.server.workspace.finding.divergences import divergences_among
from bicameral.server.workspace.status import evidence
from bicameral.server.workspace.status.reports import RegionReport, Report

MOST_MARKS_PER_REGION = 12


class Related(NamedTuple):
    path: str
    span: Span
    message: str


class Marker(NamedTuple):
    code: str  # drifted, divergence, gap, pending, suggestion or source-changed
    path: str
    span: Span
    message: str
    decision_id: str = ""
    region: RegionReport | None = None
    related: tuple[Related, ...] = ()


def markers_of(report: Report) -> list[Marker]:
    decision = report.decision
    if report.status == "gap":
        message = f"Open question: {brief(decision.text)}"
        present = [region for region in report.regions if not region.is_removed]
        return [Marker("gap", region.path, region.head, message, decision.id, region) for region in present] + [
            Marker("gap", path, span, message, decision.id) for path, span, _ in stated_at(report)
        ]
    markers = [marker for region in report.regions_with("drifted") for marker in _drift(report, region)]
    for region in report.regions_with("pending"):
        if not region.is_removed:
            message = f"{brief(decision.text)} — {region.note or 'no verdict yet'}"
            markers.append(Marker("pending", region.path, region.head, message, decision.id, region, stated_at(report)))
    return markers


def divergence_markers(reports: Iterable[Report]) -> list[Marker]:
    """Each is the later decision's, so its actions are for that one."""
    markers = []
    for divergence in divergences_among(reports):
        shared, later = divergence.region, divergence.later
        regions = shared.snapshot.report(later).regions
        own = next((each for each in regions if overlaps(each, shared.path, shared.start_line, shared.end_line)), None)
        markers.append(Marker("divergence", shared.path, shared.head, brief(divergence.message, 400), later.id, own))
    return markers


def overlaps(region: RegionReport, path: str, start_line: int, end_line: int) -> bool:
    is_there = region.path == path and not region.is_removed
    return is_there and region.start_line <= end_line and start_line <= region.end_line


def stated_at(report: Report) -> tuple[Related, ...]:
    sources = [source for source in report.decision.sources if source.path]
    return tuple(Related(source.path, whole_line(source.line or 1), "Decided here") for source in sources)


def whole_line(line: int) -> Span:
    """An empty span at a line's start stands for the line."""
    return Span(line, 0, line, 0)


def brief(text: str, limit: int = 160) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def _drift(report: Report, region: RegionReport) -> Iterator[Marker]:
    decision, sources = report.decision, stated_at(report)

    def marker(path: str, span: Span, what: str, *related: Related) -> Marker:
        message = f"{brief(decision.text)} — {brief(what, 300)}"
        return Marker("drifted", path, span, message, decision.id, region, (*related, *sources))

    if region.is_removed and sources and region.snapshot.view.code(region.path) is None:
        yield marker(*sources[0][:2], evidence.what_changed(region))
    elif not region.changes:
        yield marker(region.path, region.head, evidence.what_changed(region))
    said = f"; {evidence.violation(region)}" if region.standing else ""
    for change in region.changes[:MOST_MARKS_PER_REGION]:
        reads = [span for span in change.reads if (region.path, span) != (change.path, change.span)]
        reads = reads or ([region.head] if change.path != region.path else [])
        readers = [Related(region.path, span, f"Read by {region.symbol or region.label}") for span in reads]
        yield marker(change.path, change.span, change.phrase + said, *readers[:3])
        defined = Related(change.path, change.span, f"{change.constant or 'It'} is defined here")
        for span in reads[:MOST_MARKS_PER_REGION]:
            yield marker(region.path, span, change.phrase + said, defined)
