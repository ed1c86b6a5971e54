"""A decision and its regions as they stand in one snapshot."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from bicameral.ledger.model import Decision, Region, Verdict
from bicameral.ledger.status import RegionStatus, Ruling, Status, verified_verdict
from bicameral.locator.model import Span
from bicameral.locator.reads import Reads
from bicameral.locator.scopes import in_scope
from bicameral.server.workspace.status.sightings import REMOVED, Sighting, follow

if TYPE_CHECKING:
    from bicameral.locator.fingerprint.compare import Change
    from bicameral.locator.following.place import Place
    from bicameral.server.workspace.status.snapshot import Snapshot

LineMap = Callable[[str, int], int]  # a path and a line, to that line's number now


class RegionReport:
    def __init__(
        self, snapshot: "Snapshot", decision: Decision, region: Region, sighting: Sighting, ruling: Ruling, note: str
    ) -> None:
        self.snapshot = snapshot
        self.decision = decision
        self.region = region
        self.sighting = sighting
        self.status: RegionStatus = ruling.status
        self.standing = ruling.standing  # the verdicts on this code; several if they were given concurrently
        self.note = note  # why it is pending, when that isn't plain: "verified on feature/x"
        self.id = region.id
        self.kind: str = region.anchor["kind"]
        self.path = sighting.path
        self.symbol = sighting.symbol
        self.start_line = sighting.start_line
        self.end_line = sighting.end_line
        self.content_hash = sighting.fingerprint
        self.is_held = False  # shown as it last was, because its buffer has a syntax error

    @property
    def head(self) -> Span:
        """Its name, or its first line."""
        return Span(*self.sighting.head)

    @property
    def is_removed(self) -> bool:
        return self.content_hash == REMOVED

    @property
    def label(self) -> str:
        """As a user would write it."""
        if self.kind == "lines":
            return f"{self.path}:{self.start_line}" + f"-{self.end_line}" * (self.end_line > self.start_line)
        return f"{self.path}:{self.symbol}" if self.symbol else self.path

    @property
    def last_verdict(self) -> Verdict | None:
        return next(reversed(self.standing or self.region.verdicts), None)

    @property
    def verified(self) -> Verdict | None:
        return verified_verdict(self.region)

    @cached_property
    def place(self) -> "Place | None":
        """The code itself, which means parsing it. None if it is gone."""
        return follow(self.region, self.snapshot.moment, Reads(self.snapshot.view))

    @cached_property
    def changes(self) -> "list[Change]":
        """What differs from the verified code. Empty if nothing does, or the code is gone or doesn't parse."""
        from bicameral.locator.fingerprint.compare import changes

        verified = self.verified
        if self.status != "drifted" or not verified or verified.event.id in self.sighting.verdicts:
            return []
        if self.sighting.broken or self.place is None or "text" not in verified.capture:
            return []
        return changes(verified.capture, self.place.capture)

    def held(self, line_now: LineMap) -> "RegionReport":
        """This report, at the lines that its code has been pushed to."""

        def moved(path: str, span: Span) -> Span:
            return span._replace(start_line=line_now(path, span.start_line), end_line=line_now(path, span.end_line))

        sighting = self.sighting._replace(
            start_line=line_now(self.path, self.start_line),
            end_line=line_now(self.path, self.end_line),
            head=moved(self.path, self.head),
        )
        ruling = Ruling(self.status, self.standing)
        report = RegionReport(self.snapshot, self.decision, self.region, sighting, ruling, self.note)
        report.is_held = True
        report.changes = [
            change._replace(
                span=moved(change.path, change.span), reads=tuple(moved(self.path, span) for span in change.reads)
            )
            for change in self.changes
        ]
        return report


class Report(NamedTuple):
    decision: Decision
    status: Status
    regions: list[RegionReport]  # scopes are not among them
    scopes: list[Region]

    def concerns(self, path: str) -> bool:
        """Whether it is bound to code in this file, or has the file in scope."""
        return any(region.path == path for region in self.regions) or self.has_in_scope(path)

    def has_in_scope(self, path: str) -> bool:
        return any(in_scope(scope.anchor["path"], path) for scope in self.scopes)

    def regions_with(self, status: RegionStatus) -> list[RegionReport]:
        """None for a decision that is no longer live, whose code is free to change."""
        live = self.decision.is_live and not self.decision.is_open_question
        return [region for region in self.regions if live and region.status == status]
