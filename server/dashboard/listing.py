"""The whole ledger in brief. Nothing here reads git history, so it stays quick with thousands of decisions."""

from collections.abc import Sequence

from bicameral.ledger.events import Json
from bicameral.ledger.text import shorten
from bicameral.server.workspace.api.routine import unpushed_event_files, unshared_event_files
from bicameral.server.workspace.api.status import (
    Report,
    Snapshot,
    Workspace,
    by_feature,
    conflicts,
    divergences_among,
)

BRIEF_CHARACTERS = 240
PROBLEMS_SHOWN = 5


def ledger_json(workspace: Workspace) -> Json:
    snapshot = workspace.snapshot()
    reports = snapshot.reports()
    workspace.save_caches()
    return {
        "project": workspace.root.name,
        "branch": snapshot.branch,
        "mode": snapshot.mode,
        "author": workspace.author,
        "uncommitted_count": len(unshared_event_files(workspace).uncommitted),
        "unpushed_count": len(unpushed_event_files(workspace)),
        **problems_json(snapshot),
        "decisions": rows_json(reports),
    }


def problems_json(snapshot: Snapshot) -> Json:
    problems = snapshot.ledger.problems
    return {"problems": [str(each) for each in problems[:PROBLEMS_SHOWN]], "problem_count": len(problems)}


def rows_json(reports: Sequence[Report]) -> list[Json]:
    """By feature, and the most urgent first."""
    diverging = {side.id for each in divergences_among(reports) for side in (each.earlier, each.later)}
    return [_row_json(each, diverging) for group in by_feature(reports).values() for each in group]


def _row_json(report: Report, diverging: set[str]) -> Json:
    decision = report.decision
    return {
        "decision_id": decision.id,
        "summary": shorten(decision.statement, BRIEF_CHARACTERS),
        "status": report.status,
        "contradicted": report.is_contradicted,
        "feature_group": decision.feature_group or None,
        "ratified": decision.signoff is not None,
        "in_conflict": decision.is_live and (decision.id in diverging or bool(conflicts(report))),
        **_rule_counts_json(report),
    }


def _rule_counts_json(report: Report) -> Json:
    unwaived = [each for rule in report.rules for each in rule.unwaived]
    return {
        "rule_count": len(report.rules),
        "violation_count": len(unwaived),
        "unjudged_count": len({each.path for each in unwaived if each.problem}),
        "debt": sum(len(rule.debt) for rule in report.rules),
        "debt_paid": sum(len(rule.spent_waivers) for rule in report.rules),
    }
