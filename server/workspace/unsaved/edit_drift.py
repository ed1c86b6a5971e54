"""The drift that one edit brings about, as opposed to the drift that was already there."""

import time
from collections.abc import Mapping
from typing import NamedTuple

from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.status.sightings import cache_key
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.unsaved.editing import with_edits


class NewDrift(NamedTuple):
    before: RegionReport
    after: RegionReport

    @property
    def breaks_ratified_decision(self) -> bool:
        return self.before.status == "reflected" and self.after.decision.signoff is not None


def drift_if_written(saved: Snapshot, texts: Mapping[str, str]) -> list[NewDrift]:
    """For an edit that is yet to be applied."""
    return _between(saved, with_edits(saved, texts))


def drift_since(saved: Snapshot, earlier_texts: Mapping[str, str]) -> list[NewDrift]:
    """For an edit that is already on disk."""
    return _between(with_edits(saved, earlier_texts), saved)


def note_where_code_is(whole: Snapshot, seconds: float = 2) -> None:
    """Lets a snapshot near a file find the code that has moved into it. What time doesn't allow waits for next time."""
    deadline, decisions = time.monotonic() + seconds, whole.ledger.decisions
    for decision in decisions:
        if time.monotonic() < deadline:
            whole.report(decision)
    whole.workspace.sightings.save({cache_key(each.id, region) for each in decisions for region in each.regions})


def _between(before: Snapshot, after: Snapshot) -> list[NewDrift]:
    """Goes through every decision, so give it a snapshot that is near the edit."""
    binding = (decision for decision in after.ledger.decisions if decision.is_live and not decision.is_open_question)
    judged = (after.region_report(each, region) for each in binding for region in each.regions if region.verdicts)
    drifted = (report for report in judged if report.status == "drifted")
    pairs = (NewDrift(before.region_report(report.decision, report.region), report) for report in drifted)
    return [pair for pair in pairs if pair.before.status != "drifted"]
