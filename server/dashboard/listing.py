"""The whole ledger in brief. Nothing here reads git history, so it stays quick with thousands of decisions."""

from bicameral.ledger.events import Json
from bicameral.ledger.model import Decision
from bicameral.ledger.storage.event_files import EVENTS_FOLDER
from bicameral.server.workspace.finding.catalog import statement_of
from bicameral.server.workspace.finding.divergences import divergences_among
from bicameral.server.workspace.finding.searching import search
from bicameral.server.workspace.status.as_json import conflicts
from bicameral.server.workspace.status.reading import by_feature
from bicameral.server.workspace.status.reports import Report
from bicameral.server.workspace.status.snapshot import Snapshot

BRIEF_CHARACTERS = 240
MOST_RANKED = 50
PROBLEMS_SHOWN = 5


def ledger_json(snapshot: Snapshot) -> Json:
    reports, workspace = snapshot.reports(), snapshot.workspace
    diverging = {side.id for each in divergences_among(reports) for side in (each.earlier, each.later)}
    return {
        "project": workspace.root.name,
        "branch": snapshot.branch,
        "mode": workspace.mode,
        "author": workspace.author,
        "uncommitted_count": len(workspace.git.uncommitted(EVENTS_FOLDER)) if snapshot.is_team else 0,
        "problems": [str(each) for each in snapshot.ledger.problems[:PROBLEMS_SHOWN]],
        "problem_count": len(snapshot.ledger.problems),
        "decisions": [_row_json(each, diverging) for group in by_feature(reports).values() for each in group],
    }


def matching_ids(snapshot: Snapshot, query: str) -> list[str]:
    """Those that hold every word as typed, even half a word or a file's name; then the others that rank well."""
    ranked = [each.report.decision.id for each in search(snapshot, query, MOST_RANKED)]
    words = query.casefold().split()
    literal = {each.id: None for each in snapshot.ledger.decisions if _holds(each, words)}
    return list(dict.fromkeys([*(each for each in ranked if each in literal), *literal, *ranked]))


def brief(text: str) -> str:
    return text if len(text) <= BRIEF_CHARACTERS else f"{text[:BRIEF_CHARACTERS]}…"


def _row_json(report: Report, diverging: set[str]) -> Json:
    decision = report.decision
    return {
        "decision_id": decision.id,
        "summary": brief(statement_of(decision)),
        "status": report.status,
        "feature_group": decision.feature_group or None,
        "ratified": decision.signoff is not None,
        "in_conflict": decision.is_live and (decision.id in diverging or bool(conflicts(report))),
    }


def _holds(decision: Decision, words: list[str]) -> bool:
    parts = [statement_of(decision), decision.feature_group]
    parts += [part for source in decision.sources for part in (source.ref, source.quote, *source.speakers)]
    parts += [region.anchor.get(name, "") for region in decision.regions for name in ("path", "symbol")]
    text = "\n".join(parts).casefold()
    return all(word in text or (word.startswith("d-") and decision.id.startswith(word)) for word in words)
