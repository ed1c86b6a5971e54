"""What is wrong, and where. Every surface renders these, and none words its own."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from bicameral.ledger.model import Decision
from bicameral.ledger.text import first_of
from bicameral.locator.model import Span
from bicameral.server.workspace.status.causes import Cause, cause_of, is_own_change
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.rule_reports import RuleReport, Violation
from bicameral.server.workspace.status.rule_wording import what_is_violated
from bicameral.server.workspace.status.wording import CHANGES_NAMED, what_changed, what_changed_at

FindingCode = Literal[
    "drifted",
    "violated",
    "pending",
    "gap",
    "divergence",
    "cleared-by-agent",
    "suggestion",
    "source-changed",
    "needs-review",
    "ledger-lost",
]

MOST_LINES_MARKED = 4  # of a violation; a longer one is marked at its first
MOST_MARKS = 12  # of changes in a region, and of the places that read each


class Mark(NamedTuple):
    """A place to point at: the changed tokens, not the whole function."""

    path: str
    span: Span
    message: str
    related: tuple["Mark", ...] = ()

    @property
    def label(self) -> str:
        return f"{self.path}:{self.span.start_line}"


class Finding(NamedTuple):
    code: FindingCode
    decision: Decision | None  # None for a finding about a whole source
    message: str  # without the decision's own words
    marks: tuple[Mark, ...]  # at least one
    region: RegionReport | None = None
    cause: Cause | None = None
    rule: RuleReport | None = None
    violation: Violation | None = None

    @classmethod
    def at(
        cls, code: FindingCode, decision: Decision | None, mark: Mark, region: RegionReport | None = None
    ) -> "Finding":
        return cls(code, decision, mark.message, (mark,), region)

    @property
    def decision_id(self) -> str:
        return self.decision.id if self.decision else ""

    @property
    def contradicts(self) -> str:
        """The decision's own words for a value that the code no longer has."""
        return self.region.contradicts if self.region and self.code == "drifted" else ""

    @property
    def binding_id(self) -> str:
        return self.region.id if self.region else self.rule.id if self.rule else ""

    @property
    def label(self) -> str:
        """Of its region or violation, as a user would write it."""
        return self.region.label if self.region else self.violation.label if self.violation else self.place.path

    @property
    def identity(self) -> str:
        """It stays the same while lines shift, and differs for other code."""
        code = self.region.content_hash if self.region else self.violation.id if self.violation else ""
        return f"{self.decision_id}/{self.binding_id}/{code}"

    @property
    def place(self) -> Mark:
        """For a surface that shows one."""
        return self.marks[0]


def findings_of(reports: Iterable[Report]) -> list[Finding]:
    """Those that each decision has by itself. `divergences` has those between two."""
    findings: list[Finding] = []
    for report in reports:
        decision = report.decision
        if report.status == "gap":
            present = [each for each in report.regions if not each.is_removed]
            places = [(Mark(each.path, each.head, ""), each) for each in present]
            for mark, region in [*places, *((each, None) for each in _stated_at(decision))]:
                findings.append(Finding.at("gap", decision, mark._replace(message="open question"), region))
        findings += map(drift_finding, report.regions_with("drifted"))
        for region in report.regions_with("pending"):
            if not region.is_removed:
                mark = Mark(region.path, region.head, region.note or "no verdict yet", _stated_at(decision))
                findings.append(Finding.at("pending", decision, mark, region))
        for rule in report.rules:
            findings += [violation_finding(rule, each) for each in rule.unwaived]
            findings += [idle_rule_finding(rule)] if rule.status == "pending" and _stated_at(decision) else []
    return sorted(findings, key=lambda finding: not finding.contradicts)


def violation_finding(rule: RuleReport, violation: Violation) -> Finding:
    first, last = violation.lines
    span = violation.span if last - first < MOST_LINES_MARKED else whole_line(first)
    mark = Mark(violation.path, span, what_is_violated(rule, violation), _stated_at(rule.decision))
    return Finding.at("violated", rule.decision, mark)._replace(rule=rule, violation=violation)


def idle_rule_finding(rule: RuleReport, last_covered: str = "") -> Finding:
    """At the decision's source, or else at a file that the rule once covered."""
    path, span, *_ = next(iter(_stated_at(rule.decision)), (last_covered, whole_line(1)))
    mark = Mark(path, span, f"its rule ({rule.label}) covers no file")
    return Finding.at("pending", rule.decision, mark)._replace(rule=rule)


def drift_finding(region: RegionReport) -> Finding:
    message, sources = what_changed(region), _stated_at(region.decision)
    marks = tuple(_marks_of_changes(region, sources))
    if not marks:
        is_file_gone = region.is_removed and not region.location.reads.get(region.path)
        path, span = sources[0][:2] if is_file_gone and sources else (region.path, region.head)
        marks = (Mark(path, span, message, sources),)
    return Finding("drifted", region.decision, message, marks, region, cause_of(region))


def by_cause(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Contradictions first, then the widest cause. A finding with no cause is a group of one."""
    groups: dict[Cause | int, list[Finding]] = {}
    causes = {finding.cause for finding in findings}
    for position, finding in enumerate(findings):
        region = finding.region
        itself = Cause(region.path, region.symbol) if region else None
        is_helper = region and itself and itself in causes and is_own_change(region, itself)
        groups.setdefault(finding.cause or (itself if itself and is_helper else position), []).append(finding)
    for group in groups.values():
        # The first speaks for the group, and one that was judged a violation speaks only for itself.
        group.sort(key=lambda finding: (not finding.cause, _is_judged(finding), not finding.contradicts))
    return sorted(groups.values(), key=lambda group: (not any(each.contradicts for each in group), -len(group)))


def note_on(region: RegionReport) -> str:
    """What to say beside its status, from the code alone."""
    if region.note or region.status == "drifted":
        return region.note or what_changed(region)
    notes = []
    if minor := region.location.minor:
        names = ", ".join(name or region.symbol or "the bound code" for name in minor)
        notes.append(f"only log wording, debug output or annotations changed since the verdict, in {names}")
    if uncovered := region.location.uncovered:
        helpers = first_of([symbol for _, symbol in uncovered], CHANGES_NAMED)
        remedy = "`bicameral renew`" if region.needs_renewal else "a new verdict"
        notes.append(f"its verdict doesn't cover {helpers} until {remedy}")
    return "; ".join(notes)


def what_is_watched(region: RegionReport) -> dict[str, list[str]]:
    """Names under headings, for a reader who wants to know what a status is worth. Empty headings are left out."""

    def named(path: str, name: str) -> str:
        return name if path == region.path else f"{path}:{name}"

    watched, headings = (
        region.location.watched,
        {"watched": "Helpers", "ignored": "Ignored", "uncovered": "Not covered"},
    )
    lists: dict[str, list[str]] = {"Helpers": [], "Constants": [named(*each) for each in watched.constants]}
    for path, symbol in watched.helpers:
        lists.setdefault(headings[region.state_of_helper(path, symbol)], []).append(named(path, symbol))
    lists["Couldn't follow"] = list(watched.unfollowed)
    return {heading: list(dict.fromkeys(names)) for heading, names in lists.items() if names}


def whole_line(line: int) -> Span:
    """An empty span at a line's start stands for the line."""
    return Span(line, 0, line, 0)


def _is_judged(finding: Finding) -> bool:
    return bool(finding.region and finding.region.standing)


def _stated_at(decision: Decision) -> tuple[Mark, ...]:
    return tuple(Mark(each.path, whole_line(each.line or 1), "Decided here") for each in decision.sources if each.path)


def _marks_of_changes(region: RegionReport, sources: tuple[Mark, ...]) -> Iterator[Mark]:
    """A constant or helper is marked where it changed, and where the region reads or calls it."""
    for change in region.changes[:MOST_MARKS]:
        message = what_changed_at(region, change)
        reads = [span for span in change.reads if (region.path, span) != (change.path, change.span)]
        reads = reads or ([region.head] if change.path != region.path else [])
        verb, what = ("Called", "changed") if change.helper else ("Read", "is defined")
        readers = [Mark(region.path, span, f"{verb} by {region.symbol or region.label}") for span in reads[:3]]
        yield Mark(change.path, change.span, message, (*readers, *sources))
        defined = Mark(change.path, change.span, f"{change.cause or 'It'} {what} here")
        yield from (Mark(region.path, span, message, (defined, *sources)) for span in reads[:MOST_MARKS])
