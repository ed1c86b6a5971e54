"""An agent can't approve its own drift: which of its attempts touch a ratified decision."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bicameral.ledger.errors import UnknownDecision
from bicameral.ledger.model import Decision
from bicameral.server.guard.ledger_rules.approvals import Attempt
from bicameral.server.guard.redaction import redacted_line
from bicameral.server.workspace.api.status import Finding, Snapshot, findings_of
from bicameral.server.workspace.api.writing import Group
from bicameral.server.workspace.errors import WorkspaceError

_MAX_TEXT_CHARACTERS = 300


class Objections(NamedTuple):
    reasons: list[str]
    findings: list[Finding]  # the drift or violations that would be excused


def objections(snapshot: Snapshot, attempts: Sequence[Attempt], cwd: str) -> Objections:
    reasons = [f"the agent wants to {attempt.deed}" for attempt in attempts if attempt.needs_user == "always"]
    excused: dict[str, Finding] = {}
    for attempt in (each for each in attempts if each.needs_user != "always"):
        for decision in _targets(snapshot, attempt, cwd):
            # A stale sign-off counts, or amending first would be a way round.
            if decision.is_live and decision.ratifications and _is_at_stake(snapshot, decision, attempt):
                named = f'the ratified decision {decision.id} ("{redacted_line(decision.text, _MAX_TEXT_CHARACTERS)}")'
                reasons.append(f"the agent wants to {attempt.deed} {named}{_why(attempt)}")
                if attempt.excuses_code:
                    findings = findings_of([snapshot.report(decision)])
                    code = "violated" if attempt.waives else "drifted"
                    excused |= {each.identity: each for each in findings if each.code == code}
    return Objections(list(dict.fromkeys(reasons)), list(excused.values()))


def _why(attempt: Attempt) -> str:
    if attempt.reason:
        return f'. Its reason: "{redacted_line(attempt.reason, _MAX_TEXT_CHARACTERS)}"'
    return ". It gives no reason" if attempt.excuses_code else ""


def _targets(snapshot: Snapshot, attempt: Attempt, cwd: str) -> list[Decision]:
    # A character beyond ASCII marks a part that the shell would fill in.
    if attempt.decision_id and attempt.decision_id.isascii():
        try:
            return [snapshot.ledger.find(attempt.decision_id)]
        except UnknownDecision:
            return []
    group = attempt.file + attempt.cause
    if attempt.needs_user == "if_drifted" and group and group.isascii():
        path = snapshot.checkout.relative(attempt.file, Path(cwd)) if attempt.file else "."
        with suppress(WorkspaceError):
            return [each.decision for each in Group(path, attempt.cause).regions(snapshot)]
    return snapshot.ledger.decisions


def _is_at_stake(snapshot: Snapshot, decision: Decision, attempt: Attempt) -> bool:
    return attempt.needs_user != "if_drifted" or bool(snapshot.report(decision).regions_with("drifted"))
