"""Choosing and ordering decisions for a reader."""

from collections.abc import Iterable

from bicameral.ledger.status import STATUSES_BY_URGENCY
from bicameral.locator.following.requests import RegionRequest, find_place
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.writing.verdicts import is_under


def by_urgency(reports: Iterable[Report]) -> list[Report]:
    return sorted(reports, key=lambda report: STATUSES_BY_URGENCY.index(report.status))


def by_feature(reports: Iterable[Report]) -> dict[str, list[Report]]:
    """Groups by name, with the unnamed one last, and the most urgent first in each."""
    groups: dict[str, list[Report]] = {}
    for report in by_urgency(reports):
        groups.setdefault(report.decision.feature_group, []).append(report)
    return dict(sorted(groups.items(), key=lambda group: (not group[0], group[0].casefold())))


def behind(snapshot: Snapshot, place: str) -> list[Report]:
    """The decisions bound at a folder, file, symbol or lines, or whose code reads a constant defined there."""
    request = RegionRequest.parse(place, snapshot.workspace.root)
    path = snapshot.workspace.relative(request.path)
    if (snapshot.workspace.root / path).is_dir():
        return by_urgency(report for report in snapshot.reports() if _is_in_folder(report, path))
    if snapshot.view.code(path) is None and (lost := snapshot.reports_for(path)):
        return by_urgency(lost)
    lines = _lines(snapshot, request._replace(path=path))
    return by_urgency(
        report
        for report in snapshot.reports_reading([path])
        if report.has_in_scope(path) or any(_rests_on(region, path, lines) for region in report.regions)
    )


def _lines(snapshot: Snapshot, request: RegionRequest) -> range:
    code = snapshot.view.code(request.path)
    # A blank line can't be bound, but inside a function it has decisions too.
    if code and not request.symbol and 0 < request.start_line <= len(code.lines):
        return range(request.start_line, request.end_line + 1)
    capture = find_place(request, snapshot.view).capture
    return range(capture.start_line, max(capture.end_line, 1) + 1)


def _is_in_folder(report: Report, folder: str) -> bool:
    paths = [*(region.path for region in report.regions), *(scope.anchor["path"] for scope in report.scopes)]
    return any(is_under(path, folder) for path in paths) or report.has_in_scope(f"{folder}/")


def _rests_on(region: RegionReport, path: str, lines: range) -> bool:
    def overlaps(other_path: str, start_line: int, end_line: int) -> bool:
        return other_path == path and start_line < lines.stop and lines.start <= end_line

    if overlaps(region.path, region.start_line, region.end_line):
        return True
    constants = region.place.capture.constants if region.place else ()
    return any(overlaps(each.path, each.span.start_line, each.span.end_line) for each in constants)
