"""The page's writes to rules and waivers. Each names what the reader was shown."""

from starlette.exceptions import HTTPException

from bicameral.server.workspace.api import rules
from bicameral.server.workspace.api.search import SuggestedRule, suggest_rules
from bicameral.server.workspace.api.writing import Batch


def waive(batch: Batch, decision_id: str, violation_id: str, content_hash: str, reason: str) -> None:
    _require_as_shown(batch, decision_id, violation_id, content_hash)
    if not rules.waive(batch, decision_id, [violation_id], reason):
        raise HTTPException(409, "This violation is already waived, so your reason was not recorded.")


def withdraw_waiver(batch: Batch, decision_id: str, violation_id: str, content_hash: str, reason: str) -> None:
    _require_as_shown(batch, decision_id, violation_id, content_hash)
    if not rules.withdraw_waivers(batch, decision_id, [violation_id], reason):
        raise HTTPException(409, "This violation is no longer waived, so your reason was not recorded.")


def confirm(batch: Batch, decision_id: str, rule_id: str) -> None:
    rules.add_rule(batch, decision_id, _suggested(batch, decision_id, rule_id).report.terms)


def dismiss(batch: Batch, decision_id: str, rule_id: str) -> None:
    rules.dismiss_rule(batch, decision_id, _suggested(batch, decision_id, rule_id).report.id)


def _require_as_shown(batch: Batch, decision_id: str, violation_id: str, content_hash: str) -> None:
    if not (violation_id and content_hash):
        raise HTTPException(400, "Send the `violation_id` and the `content_hash` that came with the violation.")
    rules.require_violations_as_shown(batch, decision_id, {violation_id: content_hash})


def _suggested(batch: Batch, decision_id: str, rule_id: str) -> SuggestedRule:
    """A rule's id comes from its terms, so this is the one that was shown."""
    for each in suggest_rules(batch.snapshot, [batch.find(decision_id)]).get(decision_id, ()):
        if each.report.id == rule_id:
            return each
    raise HTTPException(409, "Nothing was recorded: that rule is no longer suggested. Someone may have settled it.")
