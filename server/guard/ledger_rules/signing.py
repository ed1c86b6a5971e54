"""Whoever confirms an agent's `ratify` is the signer, so they are shown the words."""

from collections.abc import Sequence

from bicameral.ledger.errors import UnknownDecision
from bicameral.server.guard.ledger_rules.approvals import Attempt
from bicameral.server.guard.redaction import redacted_line
from bicameral.server.guard.shell.risk import Risk
from bicameral.server.workspace.api.status import Snapshot

_MAX_TEXT_CHARACTERS = 2_000


def words_to_sign(snapshot: Snapshot, attempts: Sequence[Attempt], risk: Risk) -> list[str]:
    signings = [each for each in attempts if each.signs]
    said = [_words(snapshot, each.signs) for each in signings]
    steps = [argv for argv in risk.commands if argv[0] != "cd"]
    if len(steps) > len(signings) and not all(each.revision for each in signings):
        said.append("the rest of this command could change those words first, as it names no --revision")
    return said


def _words(snapshot: Snapshot, decision_id: str) -> str:
    try:
        decision = snapshot.ledger.find(decision_id)
    except UnknownDecision:
        return "its words can't be shown, as that names no one decision yet"
    answer = f', answered "{redacted_line(decision.answer_text, _MAX_TEXT_CHARACTERS)}"' if decision.answer else ""
    return f'{decision.id} says "{redacted_line(decision.text, _MAX_TEXT_CHARACTERS)}"{answer}'
