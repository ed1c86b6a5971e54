"""Verdicts: the only events that clear drift."""

from collections.abc import Iterable
from typing import NamedTuple

from bicameral.ledger.events import VERDICTS
from bicameral.locator.following.requests import RegionRequest
from bicameral.server.workspace.errors import StaleHash, UnknownRegion, WorkspaceError
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.sightings import REMOVED
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.writing.batch import Batch
from bicameral.server.workspace.writing.binding import dismiss_suggestion, find_regions, placement
from bicameral.server.workspace.writing.lifecycle import checked_remark


class Judgment(NamedTuple):
    verdict: str
    explanation: str = ""
    confidence: str = ""


def judge_shown(batch: Batch, decision_id: str, region_id: str, content_hash: str, judgment: Judgment) -> RegionReport:
    """Judge code that the caller was shown earlier. If it has changed since, nothing is recorded."""
    decision = batch.find(decision_id)
    region = decision.all_regions.get(region_id)
    if region is None or region.anchor["kind"] == "scope" or (region.removal and not region.removal.by_agent):
        known = ", ".join(f"{each.id} ({each.label})" for each in batch.snapshot.report(decision).regions)
        raise UnknownRegion(f"{decision.id} has no region {region_id!r}. Its regions: {known or 'none'}.")
    report = batch.snapshot.region_report(decision, region)
    require_hash(report, content_hash)
    judge(batch, report, judgment)
    return report


def require_hash(report: RegionReport, content_hash: str) -> None:
    if content_hash != report.content_hash:
        raise StaleHash(
            f"{report.label} has changed since that content_hash was read, so the verdict is stale. "
            "Look at the present code, and judge it again."
        )


def judge_decision(batch: Batch, decision_id: str, region: str | None, judgment: Judgment) -> list[RegionReport]:
    """Judge the named region; with none, those that await a verdict, or else all of them."""
    report, snapshot = batch.report(decision_id), batch.snapshot
    if region:
        try:
            found = [each for each in find_regions(snapshot, report.decision, region) if each not in report.scopes]
        except UnknownRegion:
            if judgment.verdict != "not_relevant" or region.startswith("r-"):
                raise
            dismiss_suggestion(batch, decision_id, RegionRequest.parse(region, batch.workspace.root))
            return []
        regions = [snapshot.region_report(report.decision, each) for each in found]
    else:
        regions = [each for each in report.regions if each.status != "reflected"] or report.regions
    if not regions:
        raise WorkspaceError(f"{report.decision.id} has no code to judge. Bind it to a symbol, key or lines first.")
    if not region and len(regions) > 1 and judgment.verdict == "not_relevant":
        raise WorkspaceError(f"Name the region to remove: {', '.join(each.label for each in regions)}.")
    for each in regions:
        judge(batch, each, judgment)
    return regions


def judge(batch: Batch, report: RegionReport, judgment: Judgment) -> None:
    if judgment.verdict not in VERDICTS:
        raise WorkspaceError(f"{judgment.verdict!r} is not a verdict. Give one of {', '.join(VERDICTS)}.")
    if judgment.verdict != "not_relevant" and (report.sighting.broken or report.is_held):
        raise WorkspaceError(f"{report.label} has a syntax error, so it can't be judged. Fix it first.")
    if judgment.verdict == "compliant" and report.is_removed:
        raise WorkspaceError(
            f"{report.label} is gone, so it can't comply. If it moved, use `bicameral bind {report.decision.id} "
            f"REGION --replace {report.id}`; if it no longer matters, give the verdict not_relevant."
        )
    remarks = {"explanation": checked_remark(judgment.explanation), "confidence": judgment.confidence}
    if _repeats(batch, report, judgment):
        return
    if report.place:
        data = placement(report.snapshot, report.place)
    else:
        where = {"commit": report.snapshot.commit or "", "branch": report.snapshot.branch}
        data = {"anchor": report.region.anchor | where, "capture": {"fingerprint": REMOVED}}
    data |= {"region_id": report.id, "verdict": judgment.verdict, "revision": report.decision.revision}
    data |= {"replaces": list(report.sighting.verdicts), **{name: text for name, text in remarks.items() if text}}
    batch.emit("judged", report.decision.id, data)


def awaiting_in(snapshot: Snapshot, path: str) -> list[RegionReport]:
    """The drifted and pending regions in a file or folder."""
    awaiting = (
        each
        for report in snapshot.reports()
        for each in report.regions_with("drifted") + report.regions_with("pending")
    )
    return [region for region in awaiting if is_under(region.path, path)]


def drifted_by(reports: Iterable[Report], constant: str) -> list[RegionReport]:
    """The regions that drifted through this constant and nothing else. One with other changes needs its own look."""
    drifted = [region for report in reports for region in report.regions_with("drifted")]

    def is_cause(path: str, name: str | None) -> bool:
        return bool(name) and (constant == f"{path}:{name}" or f".{name}".endswith(f".{constant}"))

    return [each for each in drifted if each.changes and all(is_cause(c.path, c.constant) for c in each.changes)]


def require_one_constant(regions: Iterable[RegionReport], constant: str) -> None:
    """A verdict on one constant must not clear the drift of its namesake in another file."""
    causes = sorted({f"{change.path}:{change.constant}" for region in regions for change in region.changes})
    if len(causes) > 1:
        raise WorkspaceError(f"{len(causes)} changed constants are named {constant}. Name one: {', '.join(causes)}.")


def is_under(path: str, file_or_folder: str) -> bool:
    return file_or_folder in (path, ".") or path.startswith(f"{file_or_folder}/")


def _repeats(batch: Batch, report: RegionReport, judgment: Judgment) -> bool:
    """A retried call adds no second event."""
    if len(report.standing) != 1 or report.path != report.region.anchor["path"]:
        return False
    last, workspace = report.standing[0], batch.workspace
    said = (last.value, last.revision, last.explanation, last.event.author, last.event.surface)
    return said == (
        judgment.verdict,
        report.decision.revision,
        judgment.explanation.strip(),
        workspace.author,
        workspace.surface,
    )
