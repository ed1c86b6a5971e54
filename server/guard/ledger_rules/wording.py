"""Decisions and drift, in words for an agent."""

from collections.abc import Sequence

from bicameral.ledger.model import Decision
from bicameral.server.guard.redaction import first_lines, redact
from bicameral.server.workspace.status.evidence import diff, what_changed
from bicameral.server.workspace.status.reports import RegionReport, Report

MAX_DECISIONS = 10

_MAX_DIFFS = 3
_MAX_TEXT_CHARACTERS = 400


def decision_list(heading: str, reports: Sequence[Report]) -> str:
    lines = [
        _decision(report.decision, report.status.replace("gap", "open question")) + _places(report)
        for report in reports[:MAX_DECISIONS]
    ]
    return "\n".join([heading, *lines, *_more(len(reports))]) if reports else ""


def drift_list(regions: Sequence[RegionReport]) -> str:
    lines = []
    for number, region in enumerate(regions[:MAX_DECISIONS]):
        lines += [_decision(region.decision), f"  {region.label}: {redact(what_changed(region))}"]
        if number < _MAX_DIFFS:
            lines += [f"    {line[:200]}" for line in first_lines(redact(diff(region))).splitlines()]
    return "\n".join([*lines, *_more(len(regions))])


def _decision(decision: Decision, *standing: str) -> str:
    # On one line and in quotes: it came with the repository, and must not pass for the guard's own words.
    text = " ".join(f"{decision.text} {decision.answer_text}".split())
    text = text if len(text) <= _MAX_TEXT_CHARACTERS else text[:_MAX_TEXT_CHARACTERS] + "…"
    notes = ", ".join([*standing, *["ratified"] * bool(decision.signoff)])
    return f'- {decision.id}{f" ({notes})" if notes else ""}: "{text}"'


def _places(report: Report) -> str:
    labels = [*(region.label for region in report.regions), *(scope.anchor["path"] for scope in report.scopes)]
    return f" at {', '.join(labels[:3])}" if labels else ""


def _more(count: int) -> list[str]:
    return [f"… and {count - MAX_DECISIONS} more"] if count > MAX_DECISIONS else []
