"""Rules as every surface gives them in JSON. These field names are a promise to scripts."""

from collections.abc import Collection

from bicameral.ledger.events import Event, Json
from bicameral.ledger.model import Decision, Waiver
from bicameral.ledger.text import counted
from bicameral.locator.rules.terms import Terms
from bicameral.server.workspace.status.affected import files_at, rules_over
from bicameral.server.workspace.status.reports import Report
from bicameral.server.workspace.status.rule_reports import RuleReport, Violation, terms_of
from bicameral.server.workspace.status.rule_wording import note_on_rule, what_is_violated
from bicameral.server.workspace.status.snapshot import Snapshot

RULE_EVENTS = ("rule_added", "rule_dismissed", "waived", "unwaived")
_PLACES_NAMED = 3


def rules_json(report: Report) -> list[Json]:
    return [rule_json(each) for each in report.rules] if report.decision.is_in_force else _resting_json(report.decision)


def rule_json(rule: RuleReport) -> Json:
    return {
        "rule_id": rule.id,
        **rule.terms.to_json(),
        "label": rule.label,
        "status": rule.status,
        "note": note_on_rule(rule),
        "files_covered": rule.files_covered,
        "debt": len(rule.debt),
        "debt_paid": len(rule.spent_waivers),
        "violations": [violation_json(rule, each) for each in rule.violations],
    }


def ruling_json(rule: RuleReport) -> Json:
    """A rule apart from its decision."""
    return {"decision_id": rule.decision.id, "description": rule.decision.text, **rule_json(rule)}


def rules_over_json(snapshot: Snapshot, paths: Collection[str]) -> list[Json]:
    """The rules that cover these files or folders, each with only the violations that are there."""
    if not (paths and snapshot.rules_in_force):
        return []
    files = files_at(snapshot, paths)
    ruling = rules_over(snapshot, files)
    reports = snapshot.reports_of(decision.id for decision, _ in ruling)
    return [
        ruling_json(rule)
        | {"violations": [violation_json(rule, each) for each in rule.violations if each.path in files]}
        for report in reports
        for rule in report.rules
        if (report.decision, rule.terms) in ruling
    ]


def violation_json(rule: RuleReport, violation: Violation) -> Json:
    return {
        "violation_id": violation.id,
        "file_path": violation.path,
        "lines": list(violation.lines),
        "text": violation.text,
        "detail": what_is_violated(rule, violation),
        "unjudged": bool(violation.problem),
        "waived": violation.waiver is not None,
        "waiver": _waiver_json(violation.waiver) if violation.waiver else None,
    }


def violations_in_brief(report: Report) -> list[str]:
    unwaived = [(rule, each) for rule in report.rules for each in rule.unwaived]
    phrases = [f"{each.label}: {what_is_violated(rule, each)}" for rule, each in unwaived[:_PLACES_NAMED]]
    more = len(unwaived[_PLACES_NAMED:])
    return [*phrases, f"and {counted(more, 'more violation')}"] if more else phrases


def describe_rule_event(event: Event) -> str:
    """For one of RULE_EVENTS."""
    data = event.data
    if event.type == "rule_added":
        return f"rule added: {Terms.from_json(data['terms']).label}"
    if event.type == "rule_dismissed":
        return f"suggested rule {data['rule_id']} dismissed"
    if event.type == "unwaived":
        headline = f"{counted(len(data['waiver_ids']), 'waiver')} withdrawn"
    else:
        paths = list(dict.fromkeys(each["path"] for each in data["waivers"]))
        where = counted(len(paths), "file") if paths[_PLACES_NAMED:] else ", ".join(paths)
        headline = f"{counted(len(data['waivers']), 'violation')} waived in {where}"
    return f"{headline}: {data['reason']}" if data.get("reason") else headline


def _resting_json(decision: Decision) -> list[Json]:
    """No code is held to these, so they have no status."""
    unjudged = {"status": None, "note": "not in force", "files_covered": 0, "debt": 0, "debt_paid": 0}
    return [
        {"rule_id": rule.id, **terms_of(rule).to_json(), "label": terms_of(rule).label, "violations": [], **unjudged}
        for rule in decision.rules
    ]


def _waiver_json(waiver: Waiver) -> Json:
    event = waiver.event
    stamp = {"author": event.author, "by_agent": event.by_agent, "timestamp": event.time}
    return {"reason": waiver.reason, "baseline": waiver.is_baseline, **stamp}
