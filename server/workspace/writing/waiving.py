"""Accepting a rule's violations as known debt, and taking that back. Nothing goes into the source."""

from collections.abc import Iterable, Sequence
from itertools import count

from bicameral.ledger import ids
from bicameral.ledger.events import Json
from bicameral.ledger.model import Rule, Waiver
from bicameral.ledger.text import first_of
from bicameral.locator.following.requests import RegionRequest
from bicameral.server.workspace.errors import StaleHash, WorkspaceError
from bicameral.server.workspace.status.affected import is_under
from bicameral.server.workspace.status.rule_reports import RuleReport, Violation
from bicameral.server.workspace.writing.batch import Batch
from bicameral.server.workspace.writing.lifecycle import checked_text

BASELINE_REASON = "It was there before the rule."

_WAIVERS_IN_EVENT = 5_000
_PLACES_NAMED = 5


def waive(batch: Batch, decision_id: str, places: Sequence[str], reason: str) -> list[Violation]:
    """A place is a violation's id, `PATH:LINE`, a file or a folder. An import takes its present uses with it."""
    return _waive(batch, decision_id, places, {"reason": checked_text(reason, "A waiver's reason")})


def waive_as_baseline(batch: Batch, decision_id: str, places: Sequence[str], reason: str = "") -> list[Violation]:
    """Of the violations that were there before the rule, just those that someone was shown."""
    return _waive(batch, decision_id, places, _as_baseline(reason))


def waive_all(batch: Batch, decision_id: str, reason: str = "", rule_id: str = "") -> list[Violation]:
    """The baseline: all present violations of one rule, or of each."""
    rules = [each for each in _rules_of(batch, decision_id) if rule_id in ("", each.id)]
    for rule in rules:
        _emit_waived(batch, rule, rule.unwaived, _as_baseline(reason))
    return [each for rule in rules for each in rule.unwaived]


def withdraw_waivers(batch: Batch, decision_id: str, places: Sequence[str], reason: str = "") -> list[Violation]:
    withdrawn = []
    for rule, violations in _found_at(batch, _rules_of(batch, decision_id), places):
        _emit_unwaived(batch, rule, [each.waiver for each in violations if each.waiver], reason)
        withdrawn += [each for each in violations if each.waiver]
    return withdrawn


def withdraw_spent_waivers(batch: Batch, decision_id: str) -> int:
    """So that a violation that was mended can't come back unnoticed."""
    rules = _rules_of(batch, decision_id)
    for rule in rules:
        _emit_unwaived(batch, rule, rule.spent_waivers, "Their violations were mended.")
    return sum(len(rule.spent_waivers) for rule in rules)


def carry_waivers(batch: Batch, decision_id: str, earlier: Rule, rule_id: str) -> None:
    """To a rule that differs from an earlier one only in its scope, so that the debt stays as it was."""
    by_remark: dict[tuple[str, bool], list[Json]] = {}
    for each in earlier.waivers.values():
        by_remark.setdefault((each.reason, each.is_baseline), []).append({"id": each.id, **each.spot._asdict()})
    for (reason, is_baseline), entries in by_remark.items():
        _emit_entries(batch, decision_id, entries, {"rule_id": rule_id, "reason": reason, "baseline": is_baseline})


def _waive(batch: Batch, decision_id: str, places: Sequence[str], remark: Json) -> list[Violation]:
    rules = _rules_of(batch, decision_id)
    # Asking again for what is already waived adds nothing, but an agent's waiver is open to a person's confirmation.
    return [
        violation
        for rule, named in _found_at(batch, rules, places)
        for violation in _emit_waived(batch, rule, [each for each in named if _is_open(batch, each)], remark)
    ]


def _is_open(batch: Batch, violation: Violation) -> bool:
    return violation.waiver is None or (violation.waiver.event.by_agent and not batch.by_agent)


def _as_baseline(reason: str) -> Json:
    return {"reason": checked_text(reason or BASELINE_REASON, "A waiver's reason"), "baseline": True}


def _rules_of(batch: Batch, decision_id: str) -> Sequence[RuleReport]:
    report = batch.report(decision_id)
    if not report.rules:
        raise WorkspaceError(f"{report.decision.id} has no rule in force, so there is nothing to waive.")
    return report.rules


def _found_at(
    batch: Batch, rules: Sequence[RuleReport], places: Sequence[str]
) -> list[tuple[RuleReport, list[Violation]]]:
    if not places:
        raise WorkspaceError("Name at least one violation.")
    violations = [each for rule in rules for each in rule.violations]
    by_id = {each.id: [each] for each in violations}
    chosen: set[tuple[str, str, int]] = set()
    for place in places:
        if ids.is_violation_id(place) and place not in by_id:
            raise StaleHash(f"The code has changed, and no longer has the violation {place}. Look at it again.")
        if not (found := by_id.get(place) or _at(batch, place, violations)):
            labels = list(dict.fromkeys(each.label for rule in rules for each in rule.unwaived or rule.violations))
            others = f"It has them at {first_of(labels, _PLACES_NAMED)}." if labels else "It has none."
            raise WorkspaceError(f"{rules[0].decision.id} has no violation at {place}. {others}")
        chosen.update((each.rule_id, each.path, each.breach.hit.number) for each in found)

    def is_chosen(violation: Violation) -> bool:
        hit = violation.breach.hit
        numbers = [hit.number, hit.through] if hit.through else [hit.number]
        return any((violation.rule_id, violation.path, number) in chosen for number in numbers)

    return [(rule, list(filter(is_chosen, rule.violations))) for rule in rules]


def _at(batch: Batch, place: str, violations: Sequence[Violation]) -> list[Violation]:
    if not place.strip():
        raise WorkspaceError("Name a violation by its place, as in shop/tax.py:3.")
    checkout = batch.snapshot.checkout
    request = RegionRequest.parse(place, checkout.root)
    path = checkout.relative(request.path)
    found = [each for each in violations if is_under(each.path, path)]
    if request.symbol:
        return [each for each in found if f".{request.symbol}." in f".{each.breach.hit.symbol}."]
    if not request.start_line:
        return found
    starting = [each for each in found if request.start_line <= each.lines[0] <= request.end_line]
    return starting or [each for each in found if each.lines[0] <= request.start_line <= each.lines[1]]


def _emit_waived(batch: Batch, rule: RuleReport, violations: Sequence[Violation], remark: Json) -> Sequence[Violation]:
    if violations and rule.failure:
        raise WorkspaceError(f"The rule can't be run, and no waiver mends that. {rule.failure} Unbind {rule.id}.")
    taken, entries = set(rule.rule.waivers), []
    for violation in violations:
        if violation.waiver and violation.waiver.spot.key != violation.breach.hit.key:
            continue  # an import that is covered only by its uses' waivers
        spot = violation.breach.spot(batch.snapshot.view)
        names = (ids.violation_id(rule.id, *spot[:3], ordinal) for ordinal in count(spot.ordinal))
        waiver_id = violation.waiver.id if violation.waiver else next(each for each in names if each not in taken)
        taken.add(waiver_id)
        entries.append({"id": waiver_id, **spot._asdict()})
    _emit_entries(batch, rule.decision.id, entries, {"rule_id": rule.id, **remark})
    return violations


def _emit_entries(batch: Batch, decision_id: str, entries: list[Json], fields: Json) -> None:
    for start in range(0, len(entries), _WAIVERS_IN_EVENT):
        batch.emit("waived", decision_id, {**fields, "waivers": entries[start : start + _WAIVERS_IN_EVENT]})


def _emit_unwaived(batch: Batch, rule: RuleReport, waivers: Iterable[Waiver], reason: str) -> None:
    if waiver_ids := list(dict.fromkeys(each.id for each in waivers)):
        batch.emit("unwaived", rule.decision.id, {"rule_id": rule.id, "waiver_ids": waiver_ids, "reason": reason})
