"""A decision and its regions as they stand in one snapshot. They are plain data: reading one does no work."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from bicameral.ledger.model import Decision, Region, Verdict
from bicameral.ledger.status import RegionStatus, Status
from bicameral.locator.fingerprint.stored import covers_helpers
from bicameral.locator.model import Span
from bicameral.locator.scopes import in_scope
from bicameral.server.workspace.status.location import REMOVED, Location
from bicameral.server.workspace.status.rule_reports import RuleReport

if TYPE_CHECKING:
    from bicameral.locator.fingerprint.compare import Change


class RegionReport(NamedTuple):
    decision: Decision
    region: Region
    location: Location
    status: RegionStatus
    standing: list[Verdict]  # the verdicts on this code; several if they were given concurrently
    note: str  # why it is pending, when that isn't plain: "verified on feature/x"
    is_held: bool = False  # shown as it last was, because its buffer has a syntax error

    @property
    def id(self) -> str:
        return self.region.id

    @property
    def path(self) -> str:
        return self.location.path

    @property
    def symbol(self) -> str:
        return self.location.symbol

    @property
    def lines(self) -> tuple[int, int]:
        return self.location.start_line, self.location.end_line

    @property
    def head(self) -> Span:
        """Its name, or its first line."""
        return Span(*self.location.head)

    @property
    def content_hash(self) -> str:
        return self.location.fingerprint

    @property
    def is_removed(self) -> bool:
        return self.content_hash == REMOVED

    @property
    def is_broken(self) -> bool:
        """A syntax error keeps it from being judged."""
        return self.location.is_broken or self.is_held

    @property
    def is_reverted(self) -> bool:
        """Whether it is back to code that complied only with an earlier wording."""
        return self.status == "drifted" and bool(self.location.verdicts) and not (self.standing or self.is_broken)

    @property
    def changes(self) -> "Sequence[Change]":
        """What drifted it. Empty too if the code is gone or doesn't parse."""
        return self.location.changes if self.status == "drifted" else ()

    @property
    def contradicts(self) -> str:
        """The decision's own words for a value that the code no longer has. Mostly empty: few changes are so plain."""
        return next((each.contradicts for each in self.changes if each.contradicts), "")

    @property
    def needs_renewal(self) -> bool:
        """It has helpers, and its verdict is from before they were stored."""
        return bool(self.location.uncovered and self.standing) and not covers_helpers(self.standing[-1].capture)

    @property
    def label(self) -> str:
        """As a user would write it."""
        if self.region.kind == "lines":
            start, end = self.lines
            return f"{self.path}:{start}-{end}" if end > start else f"{self.path}:{start}"
        return f"{self.path}:{self.symbol}" if self.symbol else self.path

    @property
    def last_verdict(self) -> Verdict | None:
        return next(reversed(self.standing or self.region.verdicts), None)

    @property
    def verified(self) -> Verdict | None:
        """The approval that this code came from, if it holds the text. Never a discarded one, or another branch's."""
        return self._verdict_with_text(self.location.baseline)

    @property
    def compared(self) -> Verdict | None:
        """The verdict that the evidence is measured from: that approval, or with none the nearest thing to one."""
        return self._verdict_with_text(self.location.compared)

    @property
    def is_guess(self) -> bool:
        """The bound code is gone from where it was, and only likeness says that this is what became of it."""
        return bool(self.location.guessed_for)

    def _verdict_with_text(self, event_id: str) -> Verdict | None:
        found = self.region.verdicts_with_ids([event_id]) if event_id else []
        return next((each for each in found if "text" in each.capture), None)

    def state_of_helper(self, path: str, symbol: str) -> Literal["watched", "ignored", "uncovered"]:
        if (path, symbol) in self.decision.ignored_helpers:
            return "ignored"
        return "uncovered" if any(list(each) == [path, symbol] for each in self.location.uncovered) else "watched"

    def overlaps(self, path: str, start_line: int, end_line: int) -> bool:
        is_there = self.path == path and not self.is_removed
        return is_there and self.location.start_line <= end_line and start_line <= self.location.end_line


class Report(NamedTuple):
    decision: Decision
    status: Status
    regions: list[RegionReport]
    rules: Sequence[RuleReport] = ()  # none for a decision that is not in force

    @property
    def is_contradicted(self) -> bool:
        return self.status == "drifted" and any(each.contradicts for each in self.regions_with("drifted"))

    def region(self, region_id: str) -> RegionReport | None:
        return next((each for each in self.regions if each.id == region_id), None)

    def has_in_scope(self, path: str) -> bool:
        return any(in_scope(scope.path, path) for scope in self.decision.scopes)

    def regions_in(self, path: str) -> list[RegionReport]:
        """Those that a reader of this file can see."""
        return [each for each in self.regions if self.decision.is_live and each.path == path and not each.is_removed]

    def regions_with(self, *statuses: RegionStatus) -> list[RegionReport]:
        """In the order of the statuses. None for a decision that is not in force, whose code is free to change."""
        regions = self.regions if self.decision.is_in_force else ()
        return contradictions_first(region for status in statuses for region in regions if region.status == status)

    @property
    def regions_worst_first(self) -> list[RegionReport]:
        return self.regions_with("drifted", "pending", "reflected") or self.regions

    @property
    def labels(self) -> list[str]:
        """Of all the code that it is bound to."""
        return [*(region.label for region in self.regions), *(scope.path for scope in self.decision.scopes)]


def regions_with(reports: Sequence[Report], status: RegionStatus) -> list[RegionReport]:
    return contradictions_first(region for report in reports for region in report.regions_with(status))


def contradictions_first(regions: Iterable[RegionReport]) -> list[RegionReport]:
    return sorted(regions, key=lambda region: not region.contradicts)


def awaiting_verdict(reports: Sequence[Report]) -> list[RegionReport]:
    """Changed code first, then code that was never judged. Drift that a verdict has confirmed awaits a fix instead."""
    return [each for each in regions_with(reports, "drifted") if not each.standing] + regions_with(reports, "pending")


def ids_with(reports: Sequence[Report], *statuses: Status) -> list[str]:
    return [report.decision.id for report in reports if report.status in statuses]
