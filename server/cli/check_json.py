"""What `check` found, as JSON. These field names are a promise to scripts."""

from bicameral.ledger.events import Json
from bicameral.server.cli.check_changes import change_json
from bicameral.server.cli.check_wording import sentence_of
from bicameral.server.cli.terminal import print_json
from bicameral.server.workspace.api.checking import Inspection
from bicameral.server.workspace.api.status import (
    Finding,
    Snapshot,
    attribute,
    by_cause,
    changes_json,
    decision_json,
    diff,
    drift_evidence,
    finding_json,
    region_json,
    violation_json,
)


def print_as_json(inspection: Inspection) -> None:
    snapshot, outcome = inspection.snapshot, inspection.outcome
    failing = {finding.decision_id: finding.decision for finding in inspection.failures if finding.decision}
    print_json(
        {
            "passed": inspection.passed,
            "counts": dict(outcome.counts),
            "checked": inspection.extent._asdict(),
            "not_checked": [each._asdict() for each in inspection.blind_spots],
            "decisions": [decision_json(snapshot, snapshot.report(decision)) for decision in failing.values()],
            "findings": [failure_json(snapshot, finding) for finding in inspection.failures],
            "causes": [_group_json(snapshot, group) for group in by_cause(outcome.drifted)],
            "inherited": [
                {"decision_id": each.decision_id, **region_json(each.region)}
                for each in outcome.inherited
                if each.region
            ],
            "inherited_violations": [failure_json(snapshot, finding) for finding in outcome.rules.inherited],
            "debt": sum(len(rule.debt) for rule in outcome.rules.rules),
            "ledger_changes": [change_json(inspection, each) for each in inspection.changes],
            "changed_sources": [each._asdict() for each in inspection.changed_sources],
            "moved_out_of_rules": [finding_json(each) for each in inspection.moved_out_of_rules],
            "verdicts_to_renew": len(outcome.to_renew),
            "skipped": [problem._asdict() for problem in snapshot.ledger.problems],
        }
    )


def failure_json(snapshot: Snapshot, finding: Finding) -> Json:
    fields = finding_json(finding) | {"rule": finding.code, "message": sentence_of(snapshot, finding)}
    if finding.rule and finding.violation:
        fields |= violation_json(finding.rule, finding.violation) | {"detail": finding.message}
    if region := finding.region:
        attribution = attribute(snapshot, region)
        fields |= region_json(region) | {
            "diff": diff(snapshot, region),
            "changes": changes_json(snapshot, region),
            "commit": attribution and attribution.commit.id,
            "author": attribution and attribution.commit.author,
            "pull_request": attribution and attribution.pull_request,
        }
    return fields


def _group_json(snapshot: Snapshot, group: list[Finding]) -> Json:
    return {
        "constant": group[0].cause and group[0].cause.name,
        "evidence": drift_evidence(snapshot, group[0]),
        "decision_ids": list(dict.fromkeys(finding.decision_id for finding in group)),
    }
