"""One run of `check`: the drift, what it couldn't see, and what the branch did to the ledger."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from bicameral.ledger.status import RegionStatus
from bicameral.ledger.storage.stored_ledger import joined
from bicameral.server.workspace.checking import blind_spots
from bicameral.server.workspace.checking.agents import excused_by_agents
from bicameral.server.workspace.checking.approvals import Approvals
from bicameral.server.workspace.checking.blind_spots import BlindSpot
from bicameral.server.workspace.checking.changed_sources import ChangedSource, changed_sources
from bicameral.server.workspace.checking.excuses import Excuses
from bicameral.server.workspace.checking.ledger_changes import LedgerChange, ledger_changes
from bicameral.server.workspace.checking.losses import lost_events
from bicameral.server.workspace.checking.rule_escapes import Escape, escapes
from bicameral.server.workspace.checking.sides import Sides
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.settings import CONFIG_PATH
from bicameral.server.workspace.status.affected import is_under, resting_on_files
from bicameral.server.workspace.status.causes import Cause
from bicameral.server.workspace.status.check import Check, Outcome
from bicameral.server.workspace.status.findings import Finding, FindingCode, Mark, whole_line
from bicameral.server.workspace.status.reports import RegionReport, Report, regions_with


class Demands(NamedTuple):
    paths: Sequence[str] = ()
    require_human: bool = False
    require_review: bool = False


class Extent(NamedTuple):
    """How much was checked."""

    decisions: int
    regions: int  # compared with a verdict
    files: int
    rules: int
    regions_not_compared: int  # they have no verdict on this wording, or their code isn't here


class Inspection:
    """Each part is worked out when it is first asked for."""

    def __init__(self, sides: Sides, demands: Demands) -> None:
        if demands.require_review and not sides.is_team:
            raise WorkspaceError("A second person sees the ledger only in team mode. Run `bicameral setup --team`.")
        self.sides = sides
        self.demands = demands
        self.snapshot = sides.head
        self._check = Check(demands.paths, sides.bases, demands.require_human)

    @property
    def passed(self) -> bool:
        return not (self.failures or self.blind_spots)

    @cached_property
    def failures(self) -> list[Finding]:
        lost = [_finding_of("ledger-lost", each) for each in self.changes if each.is_forbidden]
        return [*self.outcome.failures, *lost, *(_finding_of("needs-review", each) for each in self.unreviewed)]

    @cached_property
    def outcome(self) -> Outcome:
        own, view = self._own_outcome, self.snapshot.view
        violated = [*own.rules.violated, *(each for each in self.unknown_to_branch if each.rule)]
        # A file that is out of sight breaks no rule. It is a blind spot.
        violated = [each for each in violated if not view.why_unseen(each.place.path)]
        by_agents = [*own.cleared_by_agents, *(excused_by_agents(self.sides) if self.demands.require_human else ())]
        by_agents = _once_each(each for each in by_agents if self._is_in_paths(each))
        return own._replace(
            drifted=[*own.drifted, *(each for each in self.unknown_to_branch if each.region)],
            rules=own.rules._replace(violated=violated, emptied=[*own.rules.emptied, *self.escapes]),
            cleared_by_agents=[each for each in by_agents if not self.approvals.has_seen(each)],
        )

    @cached_property
    def unknown_to_branch(self) -> list[Finding]:
        """Drift that only the base's events show: those that it gained later, or that the branch has lost."""
        sides, own = self.sides, self._own_outcome
        # Without the fork, code that the base has added would look removed.
        if not (sides.tip and sides.is_team) or blind_spots.has_no_history(sides):
            return []
        if not lost_events(sides.base_ledger, self.snapshot.ledger):
            return []
        # What the base has bound since is missing at the fork too, and so isn't the branch's doing.
        bases = [*sides.bases, *(sides.snapshot(each, sides.base_ledger) for each in sides.starts)]
        merged = sides.held_to(joined(self.snapshot.ledger, sides.base_ledger))
        known = {each.identity for each in (*own.drifted, *own.inherited, *own.rules.violated, *own.rules.inherited)}
        found = Check(self.demands.paths, bases).run(merged)
        return [each for each in (*found.drifted, *found.rules.violated) if each.identity not in known]

    @cached_property
    def escapes(self) -> list[Finding]:
        return [each.finding for each in self._escapes if each.fails]

    @property
    def moved_out_of_rules(self) -> list[Finding]:
        """These fail nothing."""
        return [each.finding for each in self._escapes if not each.fails]

    @cached_property
    def causes(self) -> set[Cause]:
        return {each.cause for each in (*self.outcome.drifted, *self.outcome.inherited) if each.cause}

    @cached_property
    def changes(self) -> list[LedgerChange]:
        return self.approvals.applied_to(ledger_changes(self.sides, self._excuses))

    @property
    def unreviewed(self) -> list[LedgerChange]:
        return [each for each in self.changes if each.awaits_review and self.demands.require_review]

    def fails_on(self, change: LedgerChange) -> bool:
        return change.is_forbidden or (change.awaits_review and self.demands.require_review)

    def require_approvable(self) -> None:
        """An approval is worth nothing if its author is unknown, or couldn't see what it covers."""
        if self.unreviewed and not self.sides.workspace.email:
            raise WorkspaceError("Git doesn't know who you are, so you can't approve. Set `git config user.email`.")
        if lost := next((each for each in self.changes if each.is_forbidden), None):
            raise WorkspaceError(
                f"This branch {lost.summary}, which can't be approved. `bicameral check --base` says more."
            )
        if self.blind_spots:
            raise WorkspaceError(f"{self.blind_spots[0].reason}. {self.blind_spots[0].remedy}")

    @cached_property
    def approvals(self) -> Approvals:
        return Approvals(self.sides, self._excuses)

    @cached_property
    def blind_spots(self) -> list[BlindSpot]:
        sides = self.sides
        return [
            *blind_spots.in_the_ledger(sides),
            *blind_spots.in_the_code(sides, self._covered("pending")),
            *blind_spots.under_rules(sides, self._own_outcome.rules.rules),
            *(blind_spots.in_the_bases(sides) if self.outcome.failures else ()),
        ]

    @cached_property
    def extent(self) -> Extent:
        compared = [*self._covered("drifted"), *self._covered("reflected")]
        own, files = self._own_outcome, {each.path for each in compared}
        return Extent(
            own.counts.total(), len(compared), len(files), len(own.rules.rules), len(self._covered("pending"))
        )

    @cached_property
    def changed_sources(self) -> list[ChangedSource]:
        return changed_sources(self.sides.workspace, self.snapshot)

    @cached_property
    def touched(self) -> list[Report]:
        """The live decisions that rest on a file which the branch changed."""
        paths = self.sides.changed_paths if self.sides.tip else set()
        return [each for each in resting_on_files(self.snapshot, paths) if each.decision.is_live]

    @cached_property
    def _own_outcome(self) -> Outcome:
        return self._check.run(self.snapshot)

    @cached_property
    def _escapes(self) -> list[Escape]:
        found = escapes(self.sides, self._own_outcome.rules.rules)
        return [each for each in found if self._is_in_paths(each.finding)]

    @cached_property
    def _excuses(self) -> Excuses:
        return Excuses(self.sides)

    def _covered(self, status: RegionStatus) -> list[RegionReport]:
        return list(filter(self._check.covers, regions_with(self.snapshot.reports(), status)))

    def _is_in_paths(self, finding: Finding) -> bool:
        if finding.region:
            return self._check.covers(finding.region)
        return any(is_under(finding.place.path, path) for path in self.demands.paths or ["."])


def _once_each(findings: Iterable[Finding]) -> list[Finding]:
    """A rebinding gives one region two versions of its code, so these go by the binding."""
    first: dict[object, Finding] = {}
    for each in findings:
        first.setdefault(each.region.id + each.decision_id if each.region else each.identity, each)
    return list(first.values())


def _finding_of(code: FindingCode, change: LedgerChange) -> Finding:
    message = f"{change.summary}, by {change.actor}"
    if change.decision is None and change.decision_id:
        message = f"{change.decision_id} {message}"
    decision = change.decision
    paths = [*(each.path for each in decision.regions), *(each.path for each in decision.sources)] if decision else []
    path = next(filter(None, paths), CONFIG_PATH)
    place = change.excused[0].place if change.excused else Mark(path, whole_line(1), "")
    return Finding.at(code, change.decision, place._replace(message=message, related=()))
