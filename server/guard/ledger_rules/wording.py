"""Decisions and drift, in words for an agent."""

from collections.abc import Sequence

from bicameral.ledger.events import Json
from bicameral.ledger.model import Decision
from bicameral.ledger.status import in_plain_words
from bicameral.ledger.text import one_line
from bicameral.locator.rules.terms import Terms
from bicameral.server.guard.changes import is_file_of_secrets
from bicameral.server.guard.redaction import MAX_DIFF_LINES, excerpt, first_lines, redact, redacted_line
from bicameral.server.workspace.api.edits import Finding, Report, Snapshot, diff, passage_beyond_wording

MAX_DECISIONS = 10

_MAX_DIFFS = 3
_MAX_PASSAGES = 3
_REMINDER_CHARACTERS = 100
_MAX_TEXT_CHARACTERS = 400


def decision_list(heading: str, reports: Sequence[Report], subject: str) -> str:
    """`subject` is the prompt or the files, which pick the part of a long source to quote."""
    lines = []
    for number, report in enumerate(reports[:MAX_DECISIONS]):
        decision = report.decision
        lines.append(_decision(decision, in_plain_words(report.status)) + _places(report))
        passage = passage_beyond_wording(decision, subject, _MAX_TEXT_CHARACTERS) if number < _MAX_PASSAGES else ""
        lines += _source(decision, passage)
    return "\n".join([heading, *lines, *_more(len(reports))]) if reports else ""


def rule_list(rules: Sequence[tuple[Decision, Terms]]) -> list[str]:
    lines = []
    for decision, terms in rules[:MAX_DECISIONS]:
        lines += [f"{_decision(decision)}, by the rule {one_line(terms.label, 200)}", *_source(decision, "")]
    return [*lines, *_more(len(rules))]


def what_it_does(subject: str, snapshot: Snapshot, findings: Sequence[Finding], further: Sequence[Finding]) -> str:
    """A violation is a fact. Of a region, all that is known is that it changed: whether it complies takes a verdict."""
    deeds = dict.fromkeys(map(_deed, findings))
    parts = [f"{subject} {' and '.join(deeds)}.", drift_list(snapshot, findings)] if findings else []
    if further:
        parts.append(f"{subject.capitalize() if findings else subject} further changes code that has drifted.")
        parts += [
            f'- {each.label}, of {each.decision_id} ("{one_line(each.decision.statement, _REMINDER_CHARACTERS)}"): '
            + redacted_line(each.message, _MAX_TEXT_CHARACTERS)
            for each in further[:MAX_DECISIONS]
            if each.decision
        ]
    return "\n".join([*parts, *_more(len(further))])


def drift_list(snapshot: Snapshot, findings: Sequence[Finding]) -> str:
    lines, diffs = [], set()
    for number, finding in enumerate(findings[:MAX_DECISIONS]):
        if region := finding.region:
            lines += [_decision(region.decision), f"  {region.label}: {redact(finding.message)}"]
            # Decisions that share code share its diff.
            if number < _MAX_DIFFS and (text := diff(snapshot, region, MAX_DIFF_LINES)) not in diffs:
                diffs.add(text)
                lines += [f"    {line}" for line in _shown_lines(text)]
        elif finding.decision:
            is_named = number > 0 and findings[number - 1].decision is finding.decision
            if not is_named:
                lines.append(_decision(finding.decision))
            lines.append(f"  {finding.label}: {redacted_line(finding.message, _MAX_TEXT_CHARACTERS)}")
    return "\n".join([*lines, *_more(len(findings))])


def recorded_findings(snapshot: Snapshot, findings: Sequence[Finding]) -> list[Json]:
    """For the audit record, since an edit that was stopped or undone leaves no other trace."""

    def shown_diff(finding: Finding) -> str:
        if is_file_of_secrets(finding.place.path, str(snapshot.checkout.root)):
            return ""
        whole = (
            diff(snapshot, finding.region, MAX_DIFF_LINES) if finding.region else _violating_lines(snapshot, finding)
        )
        return "\n".join(_shown_lines(whole))

    return [
        {
            "decision_id": decision.id,
            "description": excerpt(decision.statement, _MAX_TEXT_CHARACTERS),
            "file_path": redact(finding.place.path),
            "line": finding.place.span.start_line,
            "detail": excerpt(finding.message, _MAX_TEXT_CHARACTERS),
            "diff": shown_diff(finding) if number < _MAX_DIFFS else "",
        }
        for number, finding in enumerate(findings[:MAX_DECISIONS])
        if (decision := snapshot.ledger.get(finding.decision_id))
    ]


def _shown_lines(diff: str) -> list[str]:
    return [line[:200] for line in first_lines(redact(diff)).splitlines()]


def _violating_lines(snapshot: Snapshot, finding: Finding) -> str:
    """As a diff that adds them."""
    violation = finding.violation
    if not violation or violation.is_whole_file or not (code := snapshot.view.code(violation.path)):
        return ""
    first, last = violation.lines
    added = [f"+{line}" for line in code.text.split("\n")[first - 1 : last]]
    return "\n".join([f"+++ {violation.path} (now)", f"@@ -0,0 +{first},{len(added)} @@", *added])


def _decision(decision: Decision, *standing: str) -> str:
    notes = ", ".join([*standing, "ratified"] if decision.signoff else standing)
    # On one line and in quotes: it came with the repository, and must not pass for the guard's own words.
    return f'- {decision.id}{f" ({notes})" if notes else ""}: "{one_line(decision.statement, _MAX_TEXT_CHARACTERS)}"'


def _deed(finding: Finding) -> str:
    if not finding.violation:
        return "changes code bound to a decision"
    is_known = not (finding.violation.problem or (finding.rule and finding.rule.failure))
    return "breaks a rule" if is_known else "can't be checked against a rule"


def _source(decision: Decision, passage: str) -> list[str]:
    place = one_line(decision.source.place, 200)
    quoted = f'"{one_line(passage, _MAX_TEXT_CHARACTERS)}"' if passage else ""
    return [f"  Source: {': '.join(filter(None, (place, quoted)))}"] if place or quoted else []


def _places(report: Report) -> str:
    return f" at {', '.join(report.labels[:3])}" if report.labels else ""


def _more(count: int) -> list[str]:
    return [f"… and {count - MAX_DECISIONS} more"] if count > MAX_DECISIONS else []
