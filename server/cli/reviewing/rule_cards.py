"""A rule that is violated, and one that a decision's words suggest. Both show what they flag, in its file."""

from collections.abc import Sequence
from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text

from bicameral.ledger.text import counted
from bicameral.server.cli.reviewing.bodies import code_body, face_of
from bicameral.server.cli.reviewing.card import Card, Face, Key, Option, Outcome, Question
from bicameral.server.cli.terminal import plain
from bicameral.server.workspace.api import rules
from bicameral.server.workspace.api.search import SuggestedRule
from bicameral.server.workspace.api.status import RuleReport, Snapshot, Violation, Workspace, judge_of, what_is_violated

_LINES_ABOVE, _LINES_BELOW = 3, 40


class _RuleCard(Card):
    def __init__(self, workspace: Workspace, rule: RuleReport) -> None:
        super().__init__(workspace)
        self._decision_id, self._rule = rule.decision.id, rule.rule

    def options(self, snapshot: Snapshot) -> Sequence[Option]:
        rule = self._report(snapshot)
        return [Option(each.label, "waived" if each.waiver else each.text) for each in _listed(rule)]

    def _report(self, snapshot: Snapshot) -> RuleReport:
        report = snapshot.find(self._decision_id)
        stored = next((each for each in report.rules if each.id == self._rule.id), None)
        return stored or snapshot.rule_report(report.decision, self._rule)

    def _violation(self, rule: RuleReport) -> Violation | None:
        self.selected = max(0, min(self.selected, len(rule.violations) - 1))
        return _listed(rule)[self.selected] if rule.violations else None

    def _face(self, snapshot: Snapshot, kind: str) -> Face:
        rule = self._report(snapshot)
        face = face_of(kind, snapshot.find(self._decision_id))
        if violation := self._violation(rule):
            return face._replace(title=violation.label, body=_in_its_file(snapshot, rule, violation))
        return face._replace(title=rule.label, body=Text(f"No violation in {counted(rule.files_covered, 'file')}."))


class ViolatedRuleCard(_RuleCard):
    def is_wanted(self, snapshot: Snapshot) -> bool:
        return any(each.id == self._rule.id and each.unwaived for each in snapshot.find(self._decision_id).rules)

    def face(self, snapshot: Snapshot) -> Face:
        return self._face(snapshot, "Violated" if self._report(snapshot).unwaived else "Rule of")

    def keys(self, snapshot: Snapshot) -> Sequence[Key | Question]:
        rule = self._report(snapshot)
        violation = self._violation(rule)
        if violation is None or rule.failure:
            return []
        keys: list[Key | Question] = []
        if violation.waiver:
            keys.append(Key("r", "withdraw its waiver", partial(self._withdraw, violation), "it is a violation again"))
        else:
            meaning = "accept this one as known debt, with a reason; to mend it instead, skip"
            keys.append(Question("w", "waive", "Why it may stay", partial(self._waive, violation), meaning))
        if len(rule.unwaived) > 1:
            label, meaning = f"waive all {len(rule.unwaived):,}", "accept every present violation as known debt"
            keys.append(Question("b", label, "Why they may stay", partial(self._waive_all, rule), meaning))
        return keys

    keys_once_answered = keys

    def _waive(self, violation: Violation, reason: str) -> Outcome:
        with self.workspace.writing() as batch:
            waived = rules.waive(batch, self._decision_id, [violation.id], reason)
        left = self._report(self.workspace.snapshot()).unwaived
        self.selected = max(0, min(self.selected, len(left) - 1))
        uses = f", with {counted(len(waived) - 1, 'use')}" if len(waived) > 1 else ""
        return Outcome("waived", f"{violation.label} is waived{uses}", stays=bool(left))

    def _waive_all(self, shown: RuleReport, reason: str) -> Outcome:
        with self.workspace.writing() as batch:
            rules.require_same_unwaived(self._report(batch.snapshot), shown)
            waived = rules.waive_all(batch, self._decision_id, reason, shown.id)
        return Outcome("waived in full", f"{counted(len(waived), 'violation')} waived")

    def _withdraw(self, violation: Violation) -> Outcome:
        with self.workspace.writing() as batch:
            rules.withdraw_waivers(batch, self._decision_id, [violation.id])
        return Outcome("no longer waived", f"{violation.label} is no longer waived", stays=True)


class SuggestedRuleCard(_RuleCard):
    def __init__(self, workspace: Workspace, suggested: SuggestedRule) -> None:
        super().__init__(workspace, suggested.report)
        self._wording = suggested.wording

    def is_wanted(self, snapshot: Snapshot) -> bool:
        decision = snapshot.ledger.find(self._decision_id)
        return decision.is_in_force and self._rule.id not in (*decision.bindings, *decision.dismissed_rules)

    def face(self, snapshot: Snapshot) -> Face:
        rule, face = self._report(snapshot), self._face(snapshot, "Suggested rule for")
        flags = f"It flags {len(rule.violations):,} today, in {counted(rule.files_covered, 'file')} covered."
        proposal = Text.assemble((plain(rule.label), "bold blue"), f"\nFrom “{plain(self._wording)}”. {flags}")
        return face._replace(notes=[proposal, *face.notes])

    def keys(self, snapshot: Snapshot) -> Sequence[Key]:
        rule = self._report(snapshot)
        keys = [Key("a", "add the rule", partial(self._add, rule), "`check` then fails on whatever it flags")]
        if rule.violations:
            meaning = "what it flags today is known debt, and only new violations fail"
            keys.append(Key("b", "add it with a baseline", partial(self._add_with_baseline, rule), meaning))
        return [*keys, Key("d", "dismiss", self._dismiss, "never suggest it again")]

    def _add(self, shown: RuleReport) -> Outcome:
        with self.workspace.writing() as batch:
            added = rules.add_rule(batch, self._decision_id, shown.terms)
        # Its violations come next, since some may be meant to stay.
        then = [ViolatedRuleCard(self.workspace, rules.rule_report(batch, added))]
        return Outcome("with a new rule", f"added the rule {shown.label}", then)

    def _add_with_baseline(self, shown: RuleReport) -> Outcome:
        with self.workspace.writing() as batch:
            rules.require_same_unwaived(self._report(batch.snapshot), shown)
            added = rules.add_rule(batch, self._decision_id, shown.terms)
            debt = rules.waive_all(batch, self._decision_id, rule_id=added.rule_id)
        return Outcome(
            "with a new rule", f"added the rule {shown.label}, with {counted(len(debt), 'violation')} as debt"
        )

    def _dismiss(self) -> Outcome:
        with self.workspace.writing() as batch:
            rules.dismiss_rule(batch, self._decision_id, self._rule.id)
        return Outcome("dismissed", "dismissed the suggested rule")


def _listed(rule: RuleReport) -> list[Violation]:
    return [*rule.unwaived, *rule.debt]


def _in_its_file(snapshot: Snapshot, rule: RuleReport, violation: Violation) -> RenderableType:
    parts: list[RenderableType] = [Text(plain(what_is_violated(rule, violation)), "red")]
    if waiver := violation.waiver:
        parts.append(Text(plain(f"Waived by {judge_of(waiver)}: {waiver.reason}"), "yellow"))
    if code := snapshot.view.code(violation.path):
        start, end = violation.lines
        first = max(1, start - _LINES_ABOVE)
        marked = range(0) if violation.is_whole_file else range(start, end + 1)
        parts.append(code_body(violation.path, "\n".join(code.lines[first - 1 : end + _LINES_BELOW]), first, marked))
    return Group(*parts)
