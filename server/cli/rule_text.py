"""How rules and their violations look on a terminal."""

from collections.abc import Sequence
from itertools import groupby
from shlex import join
from typing import TYPE_CHECKING

from bicameral.ledger.text import counted
from bicameral.server.cli.check_wording import remedy_for_rule
from bicameral.server.cli.terminal import dim, plain, print_remedy, say, status_word, styled
from bicameral.server.workspace.api.status import (
    Finding,
    RuleOutcome,
    RuleReport,
    Violation,
    decided_by,
    judge_of,
    note_on_rule,
    what_is_violated,
)

if TYPE_CHECKING:
    from bicameral.server.workspace.api.search import SuggestedRule

VIOLATIONS_SHOWN = 20
SUGGESTED_VIOLATIONS_SHOWN = 5


def print_rule_briefly(rule: RuleReport, indent: str) -> None:
    say(f"{indent}{styled(rule.label, 'blue')}  {status_word(rule.status)}  {dim(note_on_rule(rule))}")


def print_rule(rule: RuleReport, violations: Sequence[Violation]) -> None:
    languages = f", in {', '.join(rule.terms.languages)}" if rule.terms.languages else ""
    details = f"{note_on_rule(rule)}{languages}, {rule.id}"
    say(f"\n{styled(rule.label, 'blue')}  {status_word(rule.status)}  {dim(details)}")
    for waiver, group in groupby(sorted(violations, key=_waiver_order), lambda each: each.waiver and each.waiver.event):
        waived = list(group)
        if waiver and (first := waived[0].waiver):
            say("  " + dim(f"Waived by {judge_of(first)} on {waiver.time[:10]}: {first.reason}"))
        for violation in waived:
            _print_violation(rule, violation, "    " if waiver else "  ")


def print_suggested_rules(suggested: "Sequence[SuggestedRule]") -> None:
    for report, wording in suggested:
        flagged = counted(len(report.violations), "violation")
        say(
            f"\n{styled('Suggested rule')}  {styled(report.label, 'blue')}  {dim(f'from “{wording}”; {flagged} today')}"
        )
        for violation in report.violations[:SUGGESTED_VIOLATIONS_SHOWN]:
            _print_violation(report, violation, "  ")
        options = [
            f"--{report.terms.form}={report.terms.value}",
            *(f"--in={each}" for each in report.terms.within),
            *(f"--except={each}" for each in report.terms.without),
        ]
        say("  " + dim(f"Confirm it with: bicameral rule {report.decision.id} {join(options)}"))


def print_rule_failures(outcome: RuleOutcome) -> None:
    for _, findings in groupby(outcome.violated, lambda each: (each.decision_id, each.rule and each.rule.id)):
        _print_violated(list(findings))
    for finding in outcome.emptied:
        say(f"{styled('covers nothing', 'yellow')}  {styled(finding.decision.text if finding.decision else '')}")
        say(f"  {dim(finding.decision_id)}  {plain(finding.message)}, though it did at the base")
        print_remedy(remedy_for_rule(finding))
        say()


def print_rule_summary(outcome: RuleOutcome) -> None:
    """What didn't fail: the debt, and the rules that found no file to check."""
    debt, paid = sum(len(each.debt) for each in outcome.rules), sum(len(each.spent_waivers) for each in outcome.rules)
    if outcome.inherited:
        say(f"The base has the same {counted(len(outcome.inherited), 'violation')}.")
    if debt or paid:
        say(dim(f"Debt: {counted(debt, 'waived violation')} left{f', {paid:,} mended' if paid else ''}."))
    emptied = [finding.rule for finding in outcome.emptied]
    for rule in outcome.rules:
        if rule.status == "pending" and rule not in emptied:
            say(f"{status_word('pending')}  {dim(rule.decision.id)}  Its rule ({plain(rule.label)}) covers no file.")


def _print_violated(findings: Sequence[Finding]) -> None:
    rule, violations = findings[0].rule, [each.violation for each in findings if each.violation]
    assert rule
    decision = rule.decision
    say(f"{styled('violated', 'red')}  {styled(decision.text)}")
    say("  " + dim(", ".join(filter(None, (decision.id, decided_by(decision), f"rule: {rule.label}")))))
    for violation in violations[:VIOLATIONS_SHOWN]:
        _print_violation(rule, violation, "    ")
    if more := len(violations[VIOLATIONS_SHOWN:]):
        say("    " + dim(f"… and {more:,} more: `bicameral show {decision.id}` lists them"))
    print_remedy(remedy_for_rule(findings[0]))
    say()


def _print_violation(rule: RuleReport, violation: Violation, indent: str) -> None:
    say(f"{indent}{styled(violation.label, 'blue')}  {plain(what_is_violated(rule, violation))}")


def _waiver_order(violation: Violation) -> tuple[int, str]:
    return (violation.waiver.event.clock, violation.waiver.event.id) if violation.waiver else (-1, "")
