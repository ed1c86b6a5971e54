"""Snapshots of unsaved text: an editor's buffers, or an agent's edit before it is applied."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from bicameral.ledger.model import Decision, Region, Rule
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.rules.terms import Terms
from bicameral.locator.text import normalise
from bicameral.locator.views import Buffers
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.rule_reports import RuleReport, Violation
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.status.sweep_cache import carried_to
from bicameral.server.workspace.unsaved.hunks import Hunk, hunks_between, line_after
from bicameral.server.workspace.unsaved.line_shifts import line_shift, shifted

if TYPE_CHECKING:
    from bicameral.locator.sweeps import Sweep
    from bicameral.server.workspace.status.matching import Matching


class BufferSnapshot(Snapshot):
    """Only the decisions that the buffers can affect are worked out again; the rest are the saved snapshot's."""

    def __init__(self, saved: Snapshot, buffers: Mapping[str, CodeFile]) -> None:
        view = Buffers(saved.codebase.work_tree, buffers)
        super().__init__(saved.ledger, saved.locations.in_view(view), saved.settings, saved.mode)
        self.saved = saved
        self.buffers = buffers
        self.rules_in_force = saved.rules_in_force
        self._carried: dict[tuple[str, str], RegionReport] = {}

    def edited(self, buffers: Mapping[str, CodeFile]) -> "BufferSnapshot":
        """The next snapshot, which takes over the reports that the edit can't have changed."""
        after = BufferSnapshot(self.saved, buffers)
        if edit := line_shift(self.buffers, buffers):
            for region in (each for report in self._reports.values() for each in report.regions):
                if location := edit.carry(region.location, self.view):
                    after._carried[region.decision.id, region.id] = region._replace(location=location)
        return after

    def region_report(self, decision: Decision, region: Region) -> RegionReport:
        return self._carried.get((decision.id, region.id)) or super().region_report(decision, region)

    def affected_reports(self) -> list[Report]:
        """The only reports that can differ from the saved snapshot's."""
        return self.reports_of(self.affected_ids)

    def report(self, decision: Decision) -> Report:
        # A batch makes decisions of its own, which the survey doesn't know.
        is_affected = decision.id in self.reading_ids or decision is not self.ledger.get(decision.id)
        is_affected = is_affected or (bool(decision.rules) and decision.id in self._ruling_ids)
        return super().report(decision) if is_affected else self.saved.report(decision)

    def reports_near(self, paths: Collection[str]) -> list[Report]:
        survey = self.saved.survey()
        return self.reports_of(survey.reading(paths, self.view) | survey.scoping(paths) | self.affected_ids)

    def reports_placed_near(self, paths: Collection[str]) -> list[Report]:
        return self.reports_near(paths)

    @cached_property
    def affected_ids(self) -> set[str]:
        return self.reading_ids | self._ruling_ids

    @cached_property
    def reading_ids(self) -> set[str]:
        """Of the affected decisions, those with a region that is."""
        return self.saved.survey().reading(self.buffers, self.view)

    @cached_property
    def _ruling_ids(self) -> set[str]:
        """Those with a rule that finds something else here, or whose waivers may have lost their symbol."""
        if not self.buffers:
            return set()
        return {
            decision.id
            for decision, terms in self.rules_in_force
            if self.sweep_of(terms) != self.saved.sweep_of(terms)
            or any(each.spot.path in self.buffers for rule in decision.rules for each in rule.waivers.values())
        }

    def _sweep(self, rules: set[Terms]) -> "dict[Terms, Sweep]":
        return carried_to(self.view, self.codebase.work_tree, {each: self.saved.sweep_of(each) for each in rules})


class MidEditSnapshot(BufferSnapshot):
    """Some buffers have a fresh syntax error. What rests on them is as it was in `steady`, at its new lines."""

    def __init__(self, steady: BufferSnapshot, buffers: Mapping[str, CodeFile]) -> None:
        super().__init__(steady.saved, buffers)
        self._steady = steady
        self._broken = {path for path, code in buffers.items() if code is not steady.buffers.get(path)}
        self._hunks: dict[str, list[Hunk]] = {}

    def edited(self, buffers: Mapping[str, CodeFile]) -> BufferSnapshot:
        """Its reports are only held, so none is taken over."""
        return BufferSnapshot(self.saved, buffers)

    def region_report(self, decision: Decision, region: Region) -> RegionReport:
        report = self._steady.report(decision).region(region.id) or self._steady.region_report(decision, region)
        if self._broken.isdisjoint(report.location.reads):
            return report
        return report._replace(location=shifted(report.location, self._line_now), is_held=True)

    def rule_report(self, decision: Decision, rule: Rule) -> RuleReport:
        report = self._steady.rule_report(decision, rule)
        return report._replace(violations=[self._at_its_new_lines(each) for each in report.violations])

    @cached_property
    def _ruling_ids(self) -> set[str]:
        in_broken = (each for each, terms in self.rules_in_force if self._broken & self.sweep_of(terms).scans.keys())
        return self._steady._ruling_ids | {decision.id for decision in in_broken}

    def sweep_of(self, terms: Terms) -> "Sweep":
        return self._steady.sweep_of(terms)

    def _at_its_new_lines(self, violation: Violation) -> Violation:
        if violation.path not in self._broken:
            return violation
        start, end = (self._line_now(violation.path, line) for line in violation.lines)
        hit = violation.breach.hit._replace(span=violation.span._replace(start_line=start, end_line=max(start, end)))
        return violation._replace(breach=violation.breach._replace(hit=hit))

    def matching_of(self, region: RegionReport) -> "Matching | None":
        return self._steady.matching_of(region)

    def _line_now(self, path: str, line: int) -> int:
        before = self._steady.view.code(path) if path in self._broken else None
        if before is None:
            return line
        now = self.buffers[path]
        if path not in self._hunks:
            self._hunks[path] = hunks_between(before.lines, now.lines)
        return min(line_after(self._hunks[path], line - 1) + 1, len(now.lines) or 1)


def with_edits(saved: Snapshot, texts: Mapping[str, str]) -> BufferSnapshot:
    """What would be, if these files held these texts."""
    return BufferSnapshot(saved, {path: CodeFile(path, normalise(text)) for path, text in texts.items()})
