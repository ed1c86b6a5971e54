"""The drift that one edit brings about, as opposed to the drift that was already there."""

from collections.abc import Mapping
from typing import NamedTuple

from bicameral.server.workspace.editing import with_edits
from bicameral.server.workspace.reports import RegionReport
from bicameral.server.workspace.snapshot import Snapshot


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


def _between(before: Snapshot, after: Snapshot) -> list[NewDrift]:
    """Goes through every decision, so give it a snapshot that is near the edit."""
    binding = (decision for decision in after.ledger.decisions if decision.is_live and not decision.is_open_question)
    judged = (after.region_report(each, region) for each in binding for region in each.regions if region.verdicts)
    drifted = (report for report in judged if report.status == "drifted")
    pairs = (NewDrift(before.region_report(report.decision, report.region), report) for report in drifted)
    return [pair for pair in pairs if pair.before.status != "drifted"]
