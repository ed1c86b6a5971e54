"""Saying that a helper doesn't matter to a decision, and giving old verdicts the helpers that they didn't store."""

from typing import TYPE_CHECKING, NamedTuple

from bicameral.ledger.model import Verdict
from bicameral.locator.fingerprint.stored import HelperAddress, covers_helpers, watched_in
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.status.causes import Cause
from bicameral.server.workspace.status.codebase import COMMITS_SEARCHED
from bicameral.server.workspace.status.location import anchor_of
from bicameral.server.workspace.status.locations import Locations
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.writing.batch import Batch
from bicameral.server.workspace.writing.lifecycle import checked_remark

if TYPE_CHECKING:
    from bicameral.server.workspace.status.matching import Matching


class Renewal(NamedTuple):
    region: RegionReport  # as it was before
    commit: str  # where the helpers were taken from; empty for the code as it is now


def ignore_helper(batch: Batch, decision_id: str, name: str, reason: str = "") -> Cause:
    """`name` is the helper's, or `path:name`. It may be one that was removed since the verdict."""
    report = batch.report(decision_id)
    addresses = [each for region in report.regions for each in region.location.watched.helpers]
    if not any(Cause(*each).is_named(name) for each in addresses):
        judged = (region.verified.capture for region in report.regions if region.verified)
        addresses += [each for capture in judged for each in watched_in(capture).helpers]
    helper = _named([Cause(*each) for each in addresses], name, f"{report.decision.id} has no helper")
    if helper not in report.decision.ignored_helpers:
        data = {"path": helper.path, "symbol": helper.name, "reason": checked_remark(reason)}
        batch.emit("helper_ignored", report.decision.id, data)
    return helper


def watch_helper(batch: Batch, decision_id: str, name: str) -> Cause:
    """Undo `ignore_helper`. If the helper has changed since the last verdict, that is drift again."""
    decision = batch.find(decision_id)
    helper = _named([Cause(*each) for each in decision.ignored_helpers], name, f"{decision.id} ignores no helper")
    batch.emit("helper_watched", decision.id, {"path": helper.path, "symbol": helper.name})
    return helper


def keep_ignoring(batch: Batch, report: RegionReport, matching: "Matching") -> None:
    """A new verdict stores a helper under its present name, so one that was renamed or moved is ignored there too."""
    ignored = batch.find(report.decision.id).ignored_helpers
    if ignored and (last := report.region.verdicts[-1:]) and "text" in last[0].capture:
        moves: dict[HelperAddress, HelperAddress] = matching.compared(last[0]).addresses
        for old, (path, symbol) in moves.items():
            if old in ignored and (path, symbol) not in ignored:
                batch.emit("helper_ignored", report.decision.id, ignored[old].data | {"path": path, "symbol": symbol})


def renew(batch: Batch) -> tuple[list[Renewal], list[RegionReport]]:
    """Those that were renewed, and those that can't be, since the verified code is neither in git nor here."""
    renewed, left = [], []
    regions = (region for report in batch.snapshot.reports() if report.decision.is_live for region in report.regions)
    for region in sorted(regions, key=lambda each: each.path):
        verdict = region.standing[-1] if region.standing else region.verified
        # The text of a git-ignored file stays out of any event that may be shared.
        if verdict is None or not _lacks_helpers(verdict) or anchor_of(verdict.event).ignored:
            continue
        locations = _where_verified(batch.snapshot.locations, region, verdict)
        matching = locations and locations.matching_of(region.region)
        if not (locations and matching):
            left.append(region)
            continue
        commit = locations.view.commit or ""
        data = {"region_id": region.id, "verdict_id": verdict.event.id, "commit": commit, "capture": matching.to_json()}
        batch.emit("renewed", region.decision.id, data)
        renewed.append(Renewal(region, commit))
    return renewed, left


def _lacks_helpers(verdict: Verdict) -> bool:
    return "text" in verdict.capture and not covers_helpers(verdict.capture)


def _where_verified(here: Locations, region: RegionReport, verdict: Verdict) -> Locations | None:
    """The commit under the verdict; if it judged uncommitted work, the first that holds that; or else the work tree."""

    def holds_it(locations: Locations) -> bool:
        location = locations.of(region.region)
        return verdict.event.id in location.verdicts and not location.is_broken

    anchor, codebase, head = anchor_of(verdict.event), here.codebase, here.commit
    commit = codebase.resolve(anchor.commit) if anchor.commit else None
    if commit and holds_it(at_verdict := here.at(commit)):
        return at_verdict
    paths = sorted({anchor.path, *watched_in(verdict.capture).paths})
    later = codebase.git.first_commits(head, paths, commit, COMMITS_SEARCHED) if head else []
    return next(filter(holds_it, [*map(here.at, later), here]), None)


def _named(helpers: list[Cause], name: str, absence: str) -> Cause:
    known = list(dict.fromkeys(helpers))
    found = [each for each in known if each.is_named(name)]
    if not found:
        raise WorkspaceError(f"{absence} named {name}. It has: {', '.join(map(str, known)) or 'none'}.")
    if len(found) > 1:
        raise WorkspaceError(f"{len(found)} helpers are named {name}. Name one: {', '.join(map(str, found))}.")
    return found[0]
