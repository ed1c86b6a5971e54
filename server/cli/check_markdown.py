"""`check` as one comment for a pull request: what broke, what was cleared and by whom, and what else it touches."""

from collections.abc import Callable, Sequence
from itertools import chain, groupby
from typing import TypeVar

import click

from bicameral.ledger.model import Decision
from bicameral.ledger.text import counted
from bicameral.server.cli import check_changes, check_wording
from bicameral.server.cli.forge_markdown import code, diff_block, fitting, folded, phrase, text
from bicameral.server.workspace.api.checking import Inspection, LedgerChange
from bicameral.server.workspace.api.status import Finding, Report, attribute, by_cause, decided_by

SHOWN_IN_FULL = 4
LISTED = 5  # of the lines under one heading
DIFF_LINES = 12
# In bytes. Together they stay under GitHub's limit of 65,536 characters.
ROOM_FOR_FULL, ROOM_FOR_FINDINGS, ROOM_FOR_CHANGES, ROOM_FOR_LIST = 6_000, 23_000, 10_000, 3_000

_Item = TypeVar("_Item")


def print_markdown(inspection: Inspection) -> None:
    click.echo(markdown_of(inspection), nl=False)


def markdown_of(inspection: Inspection) -> str:
    blocks = [
        f"### {_headline(inspection)}",
        *_blind_spots(inspection),
        *_broken(inspection),
        *_cleared(inspection),
        *_moved_out_of_rules(inspection),
        *_changed_sources(inspection),
        *_background(inspection),
        f"<sub>{phrase(check_wording.extent_of(inspection))}</sub>",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def markdown_of_error(message: str) -> str:
    return f"### ❌ Bicameral: nothing was checked\n\n{phrase(message)}\n"


def _headline(inspection: Inspection) -> str:
    outcome, changes = inspection.outcome, inspection.changes
    broken = {each.decision_id for each in (*outcome.drifted, *outcome.rules.failures)}
    by_agents = {each.decision_id for each in outcome.cleared_by_agents}
    wrong = {
        "the ledger lost events": any(each.is_forbidden for each in changes),
        "not everything could be checked": inspection.blind_spots,
        f"{counted(len(broken), 'decision')} drifted": broken,
        f"{counted(len(by_agents), 'decision')} cleared only by an agent": by_agents,
        f"{counted(len(inspection.unreviewed), 'change')} awaiting approval": inspection.unreviewed,
    }
    if not inspection.passed:
        return f"❌ Bicameral: {', '.join(words for words, found in wrong.items() if found)}"
    if not (inspection.extent.decisions or changes):
        return "⚠️ Bicameral: no decisions to check"
    verdict = "no new drift" if outcome.inherited or outcome.rules.inherited else "no drift"
    if unapproved := {each.decision_id for each in changes if each.awaits_review and each.decision_id}:
        return f"⚠️ Bicameral: {verdict}, but {counted(len(unapproved), 'ratified decision')} cleared or changed"
    return f"✅ Bicameral: {verdict}"


def _blind_spots(inspection: Inspection) -> list[str]:
    if not (spots := inspection.blind_spots):
        return []
    remedies = " ".join(dict.fromkeys(each.remedy for each in spots))
    return ["#### Not checked", _list(spots, lambda each: phrase(each.reason), most=LISTED), phrase(remedies)]


def _broken(inspection: Inspection) -> list[str]:
    outcome = inspection.outcome
    by_rule = [
        list(each) for _, each in groupby(outcome.rules.failures, lambda each: (each.decision_id, each.binding_id))
    ]
    groups = [*by_cause(outcome.drifted), *by_rule, *([each] for each in outcome.cleared_by_agents)]
    groups.sort(
        key=lambda group: (not any(each.decision and each.decision.ratifications for each in group), -len(group))
    )
    shown = list(fitting((_break_in_full(inspection, each) for each in groups[:SHOWN_IN_FULL]), ROOM_FOR_FULL))
    rest = [*chain(*map(_unlisted, groups[: len(shown)]), *groups[len(shown) :])]
    more = folded(counted(len(rest), "more finding"), _list(rest, _break_in_brief, ROOM_FOR_FINDINGS)) if rest else ""
    return ["#### What broke", *shown, more] if groups else []


def _break_in_full(inspection: Inspection, group: list[Finding]) -> str:
    first = group[0]
    if first.rule:
        title = _decision(first.rule.decision)
        lines = _list(group, _placed, most=LISTED)
        parts = [title, lines]
    else:
        decisions = list(dict.fromkeys(each.decision for each in group if each.decision))
        title = (
            _decision(decisions[0]) if len(decisions) == 1 else f"**One change drifted {len(decisions):,} decisions**"
        )
        origin = attribute(inspection.snapshot, first.region) if first.region and not first.region.standing else None
        commit = f" in {origin.commit.id[:7]}, by {text(origin.commit.author)}" if origin else ""
        what = f"{_placed(first)}{commit}"
        listed = _list(decisions, _decision, most=LISTED) if len(decisions) > 1 else ""
        parts = [f"{title}\\\n{what}", listed, _diff(inspection, first)]
    return "\n\n".join(filter(None, [*parts, phrase(check_wording.remedy_for(inspection, first))]))


def _unlisted(group: list[Finding]) -> list[Finding]:
    """Those that `_break_in_full` only counts."""
    if group[0].rule:
        return group[LISTED:]
    listed = list(dict.fromkeys(each.decision_id for each in group))[:LISTED]
    return [each for each in group if each.decision_id not in listed]


def _break_in_brief(finding: Finding) -> str:
    words = text(finding.decision.text) if finding.decision else ""
    return f"**{words}** ({text(finding.decision_id)}): {_placed(finding)}"


def _cleared(inspection: Inspection) -> list[str]:
    groups = check_changes.by_decision(each for each in inspection.changes if each.is_weighty)
    shown = list(fitting((_change_in_full(inspection, each) for each in groups[:SHOWN_IN_FULL]), ROOM_FOR_FULL))
    rest = [*chain(*(group[LISTED:] for group in groups[: len(shown)]), *groups[len(shown) :])]
    more = folded(counted(len(rest), "more change"), _list(rest, _change_in_brief, ROOM_FOR_CHANGES)) if rest else ""
    remedies = map(phrase, check_changes.remedies(inspection))
    return ["#### What was cleared or changed, and by whom", *shown, more, *remedies] if groups else list(remedies)


def _change_in_full(inspection: Inspection, group: list[LedgerChange]) -> str:
    first, excused = group[0], check_changes.excused_by(group)
    label, _ = check_changes.standing_of(inspection, group)
    lines = [_list(group, _deed, most=LISTED)]
    if former := check_changes.former_words(group):
        lines.append(f"- It said: {text(former)}")
    if excused:
        lines.append(_list(excused, lambda each: f"That lets through: {_placed(each)}", most=LISTED))
    diff = _diff(inspection, excused[0]) if excused and excused[0].region else ""
    return "\n\n".join(filter(None, [f"{label.capitalize()}: {_subject(first)}", "\n".join(lines), diff]))


def _subject(change: LedgerChange) -> str:
    if change.decision:
        return _decision(change.decision)
    return code(change.decision_id) if change.decision_id else "**The ledger**"


def _change_in_brief(change: LedgerChange) -> str:
    name = f"**{text(change.decision.text)}** " if change.decision else ""
    return name + _deed(change)


def _deed(change: LedgerChange) -> str:
    who = f"an agent for {code(change.author)}" if change.by_agent else code(change.author or "someone")
    # A new decision's words are beside it already.
    summary = change.summary.removesuffix(f": {change.decision.text}") if change.decision else change.summary
    # As code, a path can be copied. As text, invisible spaces keep it from being an emoji.
    summary = summary.replace(change.place, code(change.place)) if change.place else summary
    why = f": “{text(change.reason)}”" if change.reason else ""
    approval = f" {change.approval(code)}." if change.approval(code) else ""
    return f"{phrase(summary)}, by {who}{why}.{approval}"


def _moved_out_of_rules(inspection: Inspection) -> list[str]:
    moved = inspection.moved_out_of_rules
    return ["#### Moved out of a rule's reach", _list(moved, _break_in_brief, most=LISTED)] if moved else []


def _changed_sources(inspection: Inspection) -> list[str]:
    sides = inspection.sides
    sources = [each for each in inspection.changed_sources if not sides.tip or each.path in sides.changed_paths]
    if not sources:
        return []
    listed = _list(
        sources, lambda each: f"{code(each.path)}, with {counted(len(each.decision_ids), 'decision')}", most=LISTED
    )
    return [
        "#### Sources that changed since they were read",
        listed,
        "`bicameral ingest` brings their decisions up to date.",
    ]


def _background(inspection: Inspection) -> list[str]:
    named = {each.decision_id for each in inspection.failures}
    named |= {each.decision_id or "" for each in inspection.changes if each.is_weighty}
    touched = [each for each in inspection.touched if each.decision.id not in named]
    routine = [each for each in inspection.changes if each.is_routine]
    other = "other " if named else ""
    lists = {
        f"This change touches the files of {counted(len(touched), f'{other}decision')}": _list(touched, _touched),
        f"{counted(len(routine), 'routine change')} to the ledger": _list(routine, _change_in_brief),
    }
    return [folded(summary, body) for summary, body in lists.items() if body]


def _placed(finding: Finding) -> str:
    return f"{phrase(finding.message)} ({code(finding.place.label)})"


def _touched(report: Report) -> str:
    labels = [*report.labels, *(rule.label for rule in report.rules)]
    return f"**{text(report.decision.text)}** ({report.status}) {', '.join(map(code, labels[:3]))}"


def _decision(decision: Decision) -> str:
    credit = f", {text(decided_by(decision))}" if decision.signoff or decision.source.ref else ""
    if stale := decision.stale_signoff:
        credit = f", ratified in other words by {text(stale.signer)}"
    return f"**{text(decision.statement)}** ({code(decision.id)}{credit})"


def _diff(inspection: Inspection, finding: Finding) -> str:
    return diff_block(check_changes.shortened(check_changes.diff_of(inspection, finding, DIFF_LINES), DIFF_LINES))


def _list(
    items: Sequence[_Item], line: Callable[[_Item], str], room: int = ROOM_FOR_LIST, most: int | None = None
) -> str:
    lines = list(fitting((f"- {line(each)}" for each in items[:most]), room))
    more = [f"- … and {len(items) - len(lines):,} more"] if len(lines) < len(items) else []
    return "\n".join([*lines, *more])
