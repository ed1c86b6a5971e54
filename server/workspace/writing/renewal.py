"""Giving old verdicts the helpers and callers that they didn't store."""

from typing import NamedTuple

from bicameral.ledger.model import Verdict
from bicameral.ledger.status import unreplaced
from bicameral.locator.fingerprint.stored import covers_helpers, watched_in
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.status.codebase import COMMITS_SEARCHED
from bicameral.server.workspace.status.location import anchor_of
from bicameral.server.workspace.status.locations import Locations
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.writing.batch import Batch


class Renewal(NamedTuple):
    region: RegionReport  # as it was before
    commit: str  # where the helpers were taken from; empty for the code as it is now
    is_verified_commit: bool  # or else the helpers may have changed in between


def renew(batch: Batch) -> tuple[list[Renewal], list[RegionReport]]:
    """Those that were renewed, and those that can't be, since the verified code is neither in git nor here."""
    renewed, left = [], []
    regions = (region for report in batch.snapshot.reports() if report.decision.is_live for region in report.regions)
    for region in sorted(regions, key=lambda each: each.path):
        present = region.standing[-1] if region.standing else region.compared
        # The code may go back to what any of them judged.
        for verdict in filter(_lacks_helpers, unreplaced(region.region.verdicts)):
            if renewal := _renew(batch, region, verdict):
                renewed.append(renewal)
            elif verdict is present:
                left.append(region)
    return renewed, left


def _renew(batch: Batch, region: RegionReport, verdict: Verdict) -> Renewal | None:
    locations = _where_verified(batch.snapshot.locations, region, verdict)
    matching = locations and locations.matching_of(region.region)
    if not (locations and matching):
        return None
    commit = locations.view.commit or ""
    data = {"region_id": region.id, "verdict_id": verdict.event.id, "commit": commit, "capture": matching.to_json()}
    batch.emit("renewed", region.decision.id, data)
    return Renewal(region, commit, bool(commit) and commit == anchor_of(verdict.event).commit)


def _lacks_helpers(verdict: Verdict) -> bool:
    """The text of a git-ignored file stays out of any event that may be shared, so its verdict is left as it is."""
    return "text" in verdict.capture and not covers_helpers(verdict.capture) and not anchor_of(verdict.event).ignored


def _where_verified(here: Locations, region: RegionReport, verdict: Verdict) -> Locations | None:
    """The commit under the verdict; if it judged uncommitted work, the first that holds that; or else the work tree."""

    def holds_it(locations: Locations) -> bool:
        location = locations.of(region.region)
        return verdict.event.id in location.verdicts and not location.is_broken

    anchor, codebase, head = anchor_of(verdict.event), here.codebase, here.commit
    commit = codebase.resolve(anchor.commit) if anchor.commit else None
    if anchor.commit and not commit and codebase.git.is_shallow():
        raise WorkspaceError(
            f"This clone is shallow, and lacks the commit at which {region.label} was verified. "
            "Nothing was renewed. Run `git fetch --unshallow` first."
        )
    if commit and holds_it(at_verdict := here.at(commit)):
        return at_verdict
    paths = sorted({anchor.path, *watched_in(verdict.capture).paths})
    later = codebase.git.first_commits(head, paths, commit, COMMITS_SEARCHED) if head else []
    return next(filter(holds_it, [*map(here.at, later), here]), None)
