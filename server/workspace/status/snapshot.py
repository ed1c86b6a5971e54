"""The ledger together with one view of the code. Status is worked out here, on demand, and never stored."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from bicameral.ledger.ledger import Ledger
from bicameral.ledger.model import Decision, Region
from bicameral.ledger.status import Ruling, decision_status, rule_on_region
from bicameral.ledger.storage.store import Store, TeamStore
from bicameral.locator.fingerprint import stored
from bicameral.locator.views import ABSENT, View
from bicameral.server.workspace.status.branches import verified_elsewhere
from bicameral.server.workspace.status.moment import Moment
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.sightings import REMOVED, Sighting, cache_key

if TYPE_CHECKING:
    from bicameral.server.workspace.workspace import Workspace


class Snapshot:
    def __init__(
        self, workspace: "Workspace", store: Store, ledger: Ledger, moment: Moment, view: View, ref: str = "HEAD"
    ) -> None:
        self.workspace = workspace
        self.store = store
        self.ledger = ledger
        self.moment = moment
        self.view = view
        self.ref = ref
        self._reports: dict[str, Report] = {}

    @property
    def is_team(self) -> bool:
        return isinstance(self.store, TeamStore)

    @property
    def commit(self) -> str | None:
        """The commit in view, or the one under the work tree."""
        return self.view.commit or self.moment.resolve("HEAD")

    @property
    def branch(self) -> str:
        return self.moment.branch(self.ref)

    def at(self, ref: str) -> "Snapshot":
        """The same decisions, uncommitted ones included, against a git ref's code."""
        view = self.moment.at(self.workspace.git.require(ref))
        return Snapshot(self.workspace, self.store, self.ledger, self.moment, view, ref)

    def find(self, decision_id: str) -> Report:
        """By id or unique prefix."""
        return self.report(self.ledger.find(decision_id))

    def report(self, decision: Decision) -> Report:
        known = self._reports.get(decision.id)
        if known is None or known.decision is not decision:
            scopes = [region for region in decision.regions if region.anchor["kind"] == "scope"]
            regions = [self.region_report(decision, region) for region in decision.regions if region not in scopes]
            known = Report(decision, decision_status(decision, (each.status for each in regions)), regions, scopes)
            self._reports[decision.id] = known
        return known

    def reports(self) -> list[Report]:
        """Every decision that wasn't retracted, oldest first."""
        return self._all_reports

    def reports_for(self, path: str) -> list[Report]:
        """The decisions bound in this file, or with it in scope."""
        return [report for report in self.reports_reading([path]) if report.concerns(path)]

    def reports_reading(self, paths: Iterable[str]) -> list[Report]:
        """Those too whose code may read a constant from one of these files."""
        return [self.report(decision) for decision in self.decisions_reading(paths)]

    def decisions_reading(self, paths: Iterable[str]) -> list[Decision]:
        paths = list(paths)
        positions = {position for path in paths for position in self._positions_by_read.get(path, ())}
        scoped = self._positions_by_read.get("", ())
        positions.update(each for each in scoped if any(map(self._all_reports[each].has_in_scope, paths)))
        return [self._all_reports[position].decision for position in sorted(positions)]

    def sighting(self, decision: Decision, region: Region, view: View) -> Sighting:
        return self.workspace.sightings.get(decision.id, region, self.moment, view)

    def region_report(self, decision: Decision, region: Region) -> RegionReport:
        sighting = self.sighting(decision, region, self.view)
        ruling = rule_on_region(decision, region, () if sighting.broken else sighting.verdicts)
        note = ""
        if ruling.status == "drifted" and not ruling.standing:
            note = self._excuse(decision, region, sighting)
        elif ruling.status == "pending" and ruling.standing:
            note = "the decision was amended after its last verdict"
        ruling = Ruling("pending", ruling.standing) if note else ruling
        return RegionReport(self, decision, region, sighting, ruling, note)

    def _excuse(self, decision: Decision, region: Region, sighting: Sighting) -> str:
        """Why code that differs from every verdict is not drift, in the few cases where it isn't."""
        shared_view = self.is_team or self.view.commit
        if region.anchor.get("ignored") and shared_view and self.view.digest(sighting.path) == ABSENT:
            return "its file is ignored by git, and isn't here"
        if sighting.fingerprint == REMOVED and not self.view.commit and self.workspace.git.leaves_out(sighting.path):
            return "its file is outside this sparse checkout"
        judged = region.verdicts[-1].capture
        if "text" not in judged and judged.get("rules", stored.RULES_VERSION) != stored.RULES_VERSION:
            return "its file is ignored by git, and was judged by another version of Bicameral"
        if self.is_team or self.workspace.checkout.git_dir is None:
            return ""
        branch = verified_elsewhere(self, decision, region, sighting)
        return f"verified on {branch}" if branch else ""

    @cached_property
    def _all_reports(self) -> list[Report]:
        decisions = self.ledger.decisions
        # File by file, so that each is parsed once.
        for decision in sorted(decisions, key=lambda each: [r.anchor["path"] for r in each.all_regions.values()]):
            self.report(decision)
        if decisions and self.view is self.moment.work_tree and self.ledger.is_whole:
            self.workspace.local_files.prepare()
            self.workspace.sightings.save({cache_key(each.id, r) for each in decisions for r in each.regions})
        return [self.report(decision) for decision in decisions]

    @cached_property
    def _positions_by_read(self) -> dict[str, list[int]]:
        """Decisions with scopes are under the empty path."""
        positions: dict[str, list[int]] = {}
        for position, report in enumerate(self._all_reports):
            reads = {read for region in report.regions for read in region.sighting.reads}
            for read in reads | ({""} if report.scopes else set()):
                positions.setdefault(read, []).append(position)
        return positions
