"""Holding code to a decision by a rule."""

from typing import NamedTuple

from bicameral.ledger import ids
from bicameral.ledger.model import Decision
from bicameral.locator.rules.terms import Terms
from bicameral.server.workspace.errors import IdleRule, WorkspaceError
from bicameral.server.workspace.status.rule_reports import RuleReport
from bicameral.server.workspace.writing.batch import Batch


class AddedRule(NamedTuple):
    decision_id: str
    rule_id: str
    is_new: bool
    why_idle: str
    warnings: list[str]


def add_rule(batch: Batch, decision_id: str, typed: Terms) -> AddedRule:
    """One that covers no file is refused, since a misspelt glob would otherwise pass for ever."""
    added = add_rule_ahead_of_code(batch, decision_id, typed)
    if added.why_idle:
        raise IdleRule(added.why_idle)
    return added


def add_rule_ahead_of_code(batch: Batch, decision_id: str, typed: Terms, stated_in: str = "") -> AddedRule:
    """One that covers no file yet is pending until it does. `stated_in` is the source that states it."""
    from bicameral.server.workspace.writing.rule_drafts import idle_globs, settled, why_idle
    from bicameral.server.workspace.writing.rule_warnings import warnings_about

    decision, snapshot = batch.find(decision_id), batch.snapshot
    _require_live(decision)
    terms = settled(snapshot, typed)
    if failure := snapshot.sweep_of(terms).failure:
        raise WorkspaceError(failure)
    rule_id, idle = ids.rule_id(terms.to_json()), why_idle(snapshot, terms)
    if is_new := all(each.id != rule_id for each in decision.rules):
        origin = {"stated_in": stated_in} if stated_in else {}
        batch.emit("rule_added", decision.id, {"rule_id": rule_id, "terms": terms.to_json(), **origin})
    warnings = [idle] if idle else [*idle_globs(snapshot, terms), *warnings_about(snapshot, terms)]
    return AddedRule(decision.id, rule_id, is_new, idle, warnings)


def dismiss_rule(batch: Batch, decision_id: str, rule_id: str) -> None:
    """Never suggest it again."""
    decision = batch.find(decision_id)
    if rule_id not in decision.dismissed_rules:
        batch.emit("rule_dismissed", decision.id, {"rule_id": rule_id})


def rule_report(batch: Batch, added: AddedRule) -> RuleReport:
    """As it stands with this batch's events."""
    decision = batch.find(added.decision_id)
    return batch.snapshot.rule_report(decision, next(each for each in decision.rules if each.id == added.rule_id))


def _require_live(decision: Decision) -> None:
    if decision.superseded:
        successor = f" Give the rule to {decision.superseded_by}." if decision.superseded_by else ""
        raise WorkspaceError(f"{decision.id} is superseded, so no code is held to it.{successor}")
