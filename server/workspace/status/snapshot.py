"""The ledger together with one view of the code. Status is worked out here, on demand, and never stored."""

import math
import time
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from bicameral.ledger.ledger import Ledger
from bicameral.ledger.model import Decision, Region
from bicameral.ledger.status import decision_status, rule_on_region
from bicameral.locator.views import View
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.settings import Settings
from bicameral.server.workspace.status.exceptions import why_not_drift
from bicameral.server.workspace.status.location import Location
from bicameral.server.workspace.status.locations import Locations
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.survey import Survey

if TYPE_CHECKING:
    from bicameral.locator.following.place import Place


class Snapshot:
    def __init__(self, ledger: Ledger, locations: Locations, settings: Settings, mode: str) -> None:
        self.ledger = ledger
        self.locations = locations
        self.settings = settings
        self.mode = mode
        self.codebase = locations.codebase
        self.checkout = locations.codebase.checkout
        self.view = locations.view
        self._reports: dict[str, Report] = {}
        self._survey: Survey | None = None

    @property
    def is_team(self) -> bool:
        return self.mode == "team"

    @property
    def commit(self) -> str | None:
        return self.locations.commit

    @property
    def branch(self) -> str:
        return self.locations.branch

    def at(self, ref: str) -> "Snapshot":
        """The same decisions, uncommitted ones included, against a git ref's code."""
        return self.in_view(self.codebase.at(self.codebase.git.require(ref)), ref)

    def in_view(self, view: View, ref: str = "HEAD") -> "Snapshot":
        return Snapshot(self.ledger, self.locations.in_view(view, ref), self.settings, self.mode)

    def find(self, decision_id: str) -> Report:
        """By id or unique prefix."""
        return self.report(self.ledger.find(decision_id))

    def reports(self) -> list[Report]:
        """Every decision that wasn't retracted, oldest first."""
        if self.view is self.codebase.work_tree:
            self.survey()
        decisions = self.ledger.decisions
        for decision in _file_by_file([each for each in decisions if each.id not in self._reports]):
            self.report(decision)
        return [self.report(decision) for decision in decisions]

    def report(self, decision: Decision) -> Report:
        known = self._reports.get(decision.id)
        if known is None or known.decision is not decision:
            regions = [self.region_report(decision, region) for region in decision.regions]
            known = Report(decision, decision_status(decision, (each.status for each in regions)), regions)
            self._reports[decision.id] = known
        return known

    def region_report(self, decision: Decision, region: Region) -> RegionReport:
        location = self.locations.of(region)
        status, standing = rule_on_region(decision, region, () if location.is_broken else location.verdicts)
        note = ""
        if status == "drifted" and not standing:
            note = why_not_drift(region, location, self.locations, self.mode)
        elif status == "pending" and standing:
            note = "the decision was amended after its last verdict"
        return RegionReport(decision, region, location, "pending" if note else status, standing, note)

    def place_of(self, region: RegionReport) -> "Place | None":
        """The code itself, which means parsing it. None if it is gone."""
        return self.locations.place_of(region.region)

    def reports_near(self, paths: Collection[str]) -> list[Report]:
        """At least those that these files concern in any way, oldest first. `affected` narrows them down."""
        survey = self.survey()
        return self.reports_of(survey.reading(paths, self.view) | survey.scoping(paths))

    def reports_placed_near(self, paths: Collection[str]) -> list[Report]:
        """The same, for just those whose own code or scope is there. It is quicker while no code has moved."""
        last = None if self._survey else self.locations.cache.survey_of(self.ledger.stamp)
        survey = last if last and last.has_places_of(self.view) else self.survey()
        return self.reports_of(survey.holding(paths, self.view) | survey.scoping(paths))

    def reports_of(self, decision_ids: Iterable[str]) -> list[Report]:
        found = {each for each in map(self.ledger.get, decision_ids) if each and each.retraction is None}
        return [self.report(each) for each in sorted(found, key=lambda each: (each.recorded.clock, each.recorded.id))]

    def survey(self, seconds: float = math.inf) -> Survey:
        """The last one, with whatever has changed since located again. Out of time, the cache keeps what was done."""
        if self._survey is None:
            ledger, cache, deadline = self.ledger, self.locations.cache, time.monotonic() + seconds
            is_kept = self.view is self.codebase.work_tree and bool(ledger.stamp)
            if survey := cache.survey_of(ledger.stamp):
                outdated = list(filter(None, map(ledger.get, survey.outdated_in(self.view))))
            else:
                survey, outdated = Survey(ledger.stamp, {}, {}, {}, {}, {}), ledger.decisions
                if is_kept := is_kept and ledger.is_whole:
                    cache.keep_only(region for decision in outdated for region in decision.regions)
            located: dict[Decision, list[Location]] = {}
            for decision in _file_by_file(outdated):
                if time.monotonic() > deadline:
                    cache.has_news = True
                    left = len(outdated) - len(located)
                    raise WorkspaceError(f"{left:,} are still to be located in the code. `bicameral check` does that.")
                located[decision] = [region.location for region in self.report(decision).regions]
            self._survey = survey.updated(located) if located else survey
            if is_kept and located:
                cache.put_survey(self._survey)
        return self._survey


def _file_by_file(decisions: list[Decision]) -> list[Decision]:
    """So that each file is parsed once."""
    return sorted(decisions, key=lambda decision: [binding.path for binding in decision.bindings.values()])
