"""The ledger together with one view of the code. Status is worked out here, on demand, and never stored."""

import math
import time
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from bicameral.ledger.ledger import Ledger
from bicameral.ledger.model import Decision, Region, Rule
from bicameral.ledger.status import decision_status, rule_on_region
from bicameral.locator.fingerprint.stored import Leniency
from bicameral.locator.git_views import GitView
from bicameral.locator.rules.terms import Terms
from bicameral.locator.views import View
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.settings import Settings
from bicameral.server.workspace.status.codebase import Codebase
from bicameral.server.workspace.status.exceptions import why_not_drift
from bicameral.server.workspace.status.location import REMOVED, Location
from bicameral.server.workspace.status.location_cache import LocationCache
from bicameral.server.workspace.status.locations import Locations
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.rule_reports import RuleReport, terms_of
from bicameral.server.workspace.status.spare_cores import locate_on_spare_cores
from bicameral.server.workspace.status.survey import Survey
from bicameral.server.workspace.status.sweep_cache import carried_to

if TYPE_CHECKING:
    from bicameral.locator.following.place import Place
    from bicameral.locator.sweeps import Sweep
    from bicameral.server.workspace.status.matching import Matching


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
        self._sweeps: dict[Terms, Sweep] = {}
        self._survey: Survey | None = None

    @staticmethod
    def of(ledger: Ledger, codebase: Codebase, cache: LocationCache, settings: Settings, mode: str) -> "Snapshot":
        """Of the work tree."""

        def leniency_for(region: Region) -> Leniency:
            decision = ledger.get(region.placements[-1].subject)
            text, ignored = (decision.statement, sorted(decision.ignored_helpers)) if decision else ("", [])
            return Leniency(not settings.is_strict, text, ignored)

        return Snapshot(ledger, Locations(codebase, cache, leniency_for, codebase.work_tree, "HEAD"), settings, mode)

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
            regions = [self.region_report(decision, region) for region in self._regions_of(decision)]
            rules = [self.rule_report(decision, rule) for rule in decision.rules if decision.is_in_force]
            statuses = [each.status for each in regions] + [each.status for each in rules]
            known = Report(decision, decision_status(decision, statuses), regions, rules)
            self._reports[decision.id] = known
        return known

    def region_report(self, decision: Decision, region: Region) -> RegionReport:
        location = self.locations.of(region)
        on_present_code = () if location.is_broken else location.verdicts
        status, standing, departed_from = rule_on_region(decision, region, on_present_code)
        note = ""
        if status == "drifted" and not standing:
            note = why_not_drift(region, departed_from, location, self.locations, self.mode)
        elif status == "pending" and standing:
            note = "the decision was amended after its last verdict"
        elif region.predecessor:
            note = f"taken over from {region.predecessor}, with no verdict yet"
        return RegionReport(decision, region, location, "pending" if note else status, standing, note)

    def rule_report(self, decision: Decision, rule: Rule) -> RuleReport:
        report = RuleReport.of(decision, rule, self.sweep_of(terms_of(rule)), self.view)
        if report.spent_waivers and not isinstance(self.view, GitView):
            return report._replace(left_out=self.codebase.files_left_out())
        return report

    def sweep_of(self, terms: Terms) -> "Sweep":
        """What a rule finds in this view."""
        self.sweep_ahead({terms})
        return self._sweeps[terms]

    def sweep_ahead(self, rules: set[Terms]) -> None:
        """All at once, and with the ledger's own, since rules share each parse."""
        if not rules <= self._sweeps.keys():
            self._sweeps |= self._sweep({*rules, *(terms for _, terms in self.rules_in_force)} - self._sweeps.keys())

    @cached_property
    def rules_in_force(self) -> list[tuple[Decision, Terms]]:
        """Listing them reads no code."""
        return [(each, terms_of(rule)) for each in self.ledger.decisions if each.is_in_force for rule in each.rules]

    def matching_of(self, region: RegionReport) -> "Matching | None":
        """The code itself beside its verdicts, which means parsing it. None if it is gone."""
        return self.locations.matching_of(region.region)

    def place_of(self, region: RegionReport) -> "Place | None":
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
                    cache.keep_only({self.locations.key_of(each) for decision in outdated for each in decision.regions})
            located: dict[Decision, list[Location]] = {}
            outdated = _file_by_file(outdated)
            if seconds == math.inf:
                locate_on_spare_cores([each for decision in outdated for each in decision.regions], self.locations)
            for decision in outdated:
                if time.monotonic() > deadline:
                    cache.has_news = True
                    left = len(outdated) - len(located)
                    raise WorkspaceError(f"{left:,} are still to be located in the code. `bicameral check` does that.")
                located[decision] = [self.locations.of(region) for region in decision.regions]
            self._survey = survey.updated(located, self.view) if located else survey
            if is_kept and located:
                cache.put_survey(self._survey)
        return self._survey

    def _sweep(self, rules: set[Terms]) -> "dict[Terms, Sweep]":
        caches, work_tree = self.codebase.sweep_caches, self.codebase.work_tree
        in_force = {terms for _, terms in self.rules_in_force}
        if self.ledger.stamp:
            caches.drop_all_but(in_force, len(self.ledger.purged))
        sweeps = caches.in_work_tree(rules, in_force, work_tree)
        return sweeps if self.view is work_tree else carried_to(self.view, work_tree, sweeps)

    def _regions_of(self, decision: Decision) -> list[Region]:
        """Of those that it took over, not code that is gone, or that it binds or has unbound under another id."""
        if not any(region.predecessor for region in decision.regions):
            return decision.regions
        regions, spoken_for = [], set()
        bindings = (each for each in decision.bindings.values() if isinstance(each, Region))
        for region in sorted(bindings, key=lambda each: bool(each.predecessor and each.removal is None)):
            at = self.locations.of(region)
            spot = (at.path, at.symbol, at.start_line, at.end_line)
            if not (region.removal or (region.predecessor and (at.fingerprint == REMOVED or spot in spoken_for))):
                regions.append(region)
            spoken_for.add(spot)
        return regions


def _file_by_file(decisions: list[Decision]) -> list[Decision]:
    """So that each file is parsed once."""
    return sorted(decisions, key=lambda decision: [binding.path for binding in decision.bindings.values()])
