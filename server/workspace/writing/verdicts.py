"""Verdicts: the only events that clear drift."""

from collections.abc import Collection
from typing import NamedTuple

from bicameral.ledger.events import VERDICTS
from bicameral.ledger.model import Region
from bicameral.locator.following.requests import RegionRequest
from bicameral.server.workspace.errors import StaleHash, UnknownRegion, WorkspaceError
from bicameral.server.workspace.status.affected import is_under
from bicameral.server.workspace.status.causes import drifted_by
from bicameral.server.workspace.status.location import REMOVED, anchor_of
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.status.untouched import with_note_of_slice
from bicameral.server.workspace.writing.batch import Batch
from bicameral.server.workspace.writing.binding import dated, dismiss_suggestion, find_bindings, placement
from bicameral.server.workspace.writing.ignoring import keep_ignoring
from bicameral.server.workspace.writing.lifecycle import checked_remark
from bicameral.server.workspace.writing.shown import group_hash


class Judgment(NamedTuple):
    verdict: str
    explanation: str = ""
    confidence: str = ""


class Group(NamedTuple):
    """The regions that one verdict is given on. Each part that is set narrows it."""

    path: str = "."  # a file or folder
    cause: str = ""
    decision_ids: Collection[str] = ()

    def regions(self, snapshot: Snapshot) -> list[RegionReport]:
        """A violation is judged again only where it is what was meant: its decision is named, or nothing else fits."""
        members = self._members(snapshot)
        return members if self.decision_ids else [each for each in members if not _is_violation(each)] or members

    def awaiting(self, snapshot: Snapshot) -> list[RegionReport]:
        return [each for each in self._members(snapshot) if not _is_violation(each)]

    def violations(self, snapshot: Snapshot) -> list[RegionReport]:
        return list(filter(_is_violation, self._members(snapshot)))

    def _members(self, snapshot: Snapshot) -> list[RegionReport]:
        # An editor asks at each move of the cursor, and a cause's full name says which file to start from.
        cause_path = self.cause.rpartition(":")[0]
        reports = snapshot.reports_near([cause_path]) if snapshot.view.digest(cause_path) else snapshot.reports()
        reports = [each for each in reports if each.decision.id in self.decision_ids or not self.decision_ids]
        awaiting = (region for report in reports for region in report.regions_with("drifted", "pending"))
        regions = [region for region in awaiting if is_under(region.path, self.path)]
        return drifted_by(regions, self.cause) if self.cause else regions


def judge_group(batch: Batch, group: Group, judgment: Judgment, shown_hash: str = "") -> list[RegionReport]:
    """`shown_hash` is the `group_hash` of those that awaited a verdict when the caller was shown them."""
    regions = group.awaiting(batch.snapshot) if shown_hash else group.regions(batch.snapshot)
    if shown_hash and shown_hash != group_hash(regions):
        raise StaleHash(
            f"{group.cause.rpartition(':')[2] or group.path}, or what rests on it, was changed or judged after you "
            "chose this verdict, so it is stale and nothing was recorded. Look at it again."
        )
    if not regions:
        what = f"has drifted through {group.cause} alone" if group.cause else f"in {group.path} awaits a verdict"
        raise WorkspaceError(f"Nothing {what}. `bicameral check` lists the drift and its causes.")
    # File by file, so that each is parsed once.
    for region in sorted(regions, key=lambda each: each.path):
        _judge(batch, batch.snapshot, region, judgment)
    return regions


def judge_decision(batch: Batch, decision_id: str, region: str | None, judgment: Judgment) -> list[RegionReport]:
    """Judge the named region; with none, those that await a verdict, or else all of them."""
    report, snapshot = batch.report(decision_id), batch.snapshot
    if region:
        try:
            found = find_bindings(snapshot, report.decision, region)
        except UnknownRegion:
            if judgment.verdict != "not_relevant" or region.startswith("r-"):
                raise
            dismiss_suggestion(batch, decision_id, RegionRequest.parse(region, snapshot.checkout.root))
            return []
        regions = [snapshot.region_report(report.decision, each) for each in found if isinstance(each, Region)]
    else:
        regions = [each for each in report.regions if each.status != "reflected"] or report.regions
    if not regions and report.rules:
        remedy = f"Mend a violation, or accept it with `bicameral waive {report.decision.id} PATH:LINE -m WHY`."
        raise WorkspaceError(f"A rule takes no verdict: it is reflected while nothing violates it. {remedy}")
    if not regions:
        raise WorkspaceError(f"{report.decision.id} has no code to judge. Bind it to a symbol, key or lines first.")
    if not region and len(regions) > 1 and judgment.verdict == "not_relevant":
        raise WorkspaceError(f"Name the region to remove: {', '.join(each.label for each in regions)}.")
    for each in regions:
        _judge(batch, snapshot, each, judgment)
    return regions


def judge_shown(
    batch: Batch,
    decision_id: str,
    region_id: str,
    content_hash: str,
    judgment: Judgment,
    also_shown: Snapshot | None = None,
) -> None:
    """Judge code that the caller was shown earlier, here or in that other view. If it has changed since, refuse."""
    decision, snapshot = batch.find(decision_id), batch.snapshot
    region = decision.bindings.get(region_id)
    if not isinstance(region, Region) or (region.removal and not region.removal.by_agent):
        known = ", ".join(f"{each.id} ({each.label})" for each in snapshot.report(decision).regions)
        raise UnknownRegion(f"{decision.id} has no region {region_id!r}. Its regions: {known or 'none'}.")
    report = snapshot.region_report(decision, region)
    if also_shown and report.content_hash != content_hash:
        there = also_shown.region_report(decision, region)
        snapshot, report = (also_shown, there) if there.content_hash == content_hash else (snapshot, report)
    require_hash(report, content_hash)
    _judge(batch, snapshot, report, judgment)


def verify_bound(batch: Batch, decision_id: str, region_id: str, shown_hash: str = "") -> RegionReport:
    """Say that code which this batch bound complies. `shown_hash` is its `Reach.fingerprint` when it was chosen."""
    report = batch.report(decision_id)
    region = report.region(region_id)
    if region is None or not report.decision.is_in_force:
        raise WorkspaceError("Only code can comply, and only with a decision. A scope or an open question can't.")
    if _is_violation(region):
        raise WorkspaceError(
            f"{region.label} was judged to violate {decision_id}, so nothing was recorded. Read that verdict, and "
            "judge the code again if you disagree."
        )
    matching = batch.snapshot.matching_of(region)
    if shown_hash not in ("", region.content_hash, matching and matching.reach.fingerprint):
        raise StaleHash(
            f"{region.label} has changed since you chose it, so nothing was recorded. Look at it, and try again."
        )
    _judge(batch, batch.snapshot, region, Judgment("compliant"))
    return region


def require_hash(report: RegionReport, content_hash: str) -> None:
    if content_hash != report.content_hash:
        raise StaleHash(
            f"{report.label} has changed since that content_hash was read, so the verdict is stale. "
            "Look at the present code, and judge it again."
        )


def _is_violation(region: RegionReport) -> bool:
    return region.status == "drifted" and bool(region.standing)


def _judge(batch: Batch, snapshot: Snapshot, report: RegionReport, judgment: Judgment) -> None:
    if judgment.verdict not in VERDICTS:
        raise WorkspaceError(f"{judgment.verdict!r} is not a verdict. Give one of {', '.join(VERDICTS)}.")
    if judgment.verdict != "not_relevant" and report.is_broken:
        raise WorkspaceError(f"{report.label} has a syntax error, so it can't be judged. Fix it first.")
    if judgment.verdict == "compliant" and report.is_removed:
        raise WorkspaceError(
            f"{report.label} is gone, so it can't comply. If it moved, use `bicameral bind {report.decision.id} "
            f"REGION --replace {report.id}`; if it no longer matters, give the verdict not_relevant."
        )
    judgment = judgment._replace(explanation=checked_remark(judgment.explanation))
    remarks = {"explanation": judgment.explanation, "confidence": judgment.confidence}
    if _repeats(batch, report, judgment):
        return
    if matching := snapshot.matching_of(report):
        data = placement(snapshot, matching.place, matching.to_json())
        if matching.is_stored_whole:
            data = with_note_of_slice(data, snapshot.view)
        keep_ignoring(batch, report, matching)
    else:
        data = {"anchor": dated(anchor_of(report.region.placements[-1]), snapshot), "capture": {"fingerprint": REMOVED}}
    data |= {"region_id": report.id, "verdict": judgment.verdict, "revision": report.decision.revision}
    data |= {"replaces": list(report.location.verdicts), **{name: text for name, text in remarks.items() if text}}
    batch.emit("judged", report.decision.id, data)


def _repeats(batch: Batch, report: RegionReport, judgment: Judgment) -> bool:
    """A retried call adds no second event."""
    location = report.location
    if len(report.standing) != 1 or report.path != report.region.path or location.uncovered or location.minor:
        return False
    last = report.standing[0]
    said = (last.value, last.revision, last.explanation, last.event.author, last.event.surface)
    return said == (judgment.verdict, report.decision.revision, judgment.explanation, batch.author, batch.surface)
