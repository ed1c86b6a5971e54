"""What a branch did to the ledger, as text and JSON."""

import math
from collections.abc import Iterable, Sequence
from shlex import quote

from bicameral.ledger.events import Json
from bicameral.ledger.text import counted
from bicameral.server.cli.terminal import dim, plain, print_diff, say, styled
from bicameral.server.workspace.api.checking import Inspection, LedgerChange
from bicameral.server.workspace.api.status import Finding, diff, finding_json, is_diff_header

DIFF_LINES_SHOWN = 24
ROUTINE_SHOWN = 20


def print_ledger_changes(inspection: Inspection) -> None:
    weighty = [each for each in inspection.changes if each.is_weighty]
    routine = [each for each in inspection.changes if each.is_routine]
    print_changes(inspection, weighty, DIFF_LINES_SHOWN)
    if routine:
        say(styled(f"{'Other changes' if weighty else 'Changes'} to the ledger"))
        for change in routine[:ROUTINE_SHOWN]:
            subject = f"{dim(change.decision_id)}  " if change.decision_id else ""
            say(f"  {subject}{plain(change.sentence)}")
        if more := len(routine[ROUTINE_SHOWN:]):
            say("  " + dim(f"… and {more:,} more: --json lists them"))
        say()
    for remedy in remedies(inspection):
        say(plain(remedy) + "\n")


def print_changes(inspection: Inspection, changes: Sequence[LedgerChange], diff_lines: int | None) -> None:
    """`diff_lines` of each diff are shown, or all."""
    for group in by_decision(changes):
        first = group[0]
        label, colour = standing_of(inspection, group)
        words = first.decision.statement if first.decision else ""
        ratified = dim("(ratified)") if first.is_ratified and first.decision_id else ""
        heading = (styled(label, colour), first.decision_id and dim(first.decision_id), plain(words), ratified)
        say("  ".join(filter(None, heading)))
        for change in group:
            say(f"  {plain(change.sentence)}")
        if former := former_words(group):
            say("  " + dim(f"It said: {former}"))
        for finding in excused_by(group):
            say(f"  {dim('That lets through:')} {plain(finding.message)} {dim(f'({finding.place.label})')}")
            print_diff(shortened(diff_of(inspection, finding, diff_lines), diff_lines), "    ")
        say()


def change_json(inspection: Inspection, change: LedgerChange) -> Json:
    return {
        "kind": change.kind,
        "decision_id": change.decision_id,
        "author": change.author,
        "by_agent": change.by_agent,
        "reason": change.reason,
        "summary": change.summary,
        "description": change.decision and change.decision.text,
        "former_description": change.former_words or None,
        "event_id": change.event and change.event.id,
        "timestamp": change.event and change.event.time,
        "ratified": change.is_ratified,
        "needs_review": change.needs_review,
        "approved_by": change.approved_by or None,
        "once_approved_by": change.once_approved_by or None,
        "excused": [finding_json(each) | {"diff": diff_of(inspection, each)} for each in change.excused],
    }


def by_decision(changes: Iterable[LedgerChange]) -> list[list[LedgerChange]]:
    """What fails the check comes first."""
    groups: dict[str | None, list[LedgerChange]] = {}
    for change in sorted(changes, key=lambda each: (not each.is_forbidden, not each.awaits_review)):
        groups.setdefault(change.decision_id, []).append(change)
    return [sorted(group, key=lambda each: each.event.clock if each.event else 0) for group in groups.values()]


def standing_of(inspection: Inspection, group: Sequence[LedgerChange]) -> tuple[str, str]:
    """A label, and its colour."""
    if any(each.is_forbidden for each in group):
        return "ledger lost", "red"
    if any(map(inspection.fails_on, group)):
        return "needs approval", "red"
    if any(each.approved_by for each in group) and not any(each.awaits_review for each in group):
        return "approved", "green"
    return "cleared" if excused_by(group) else "changed", "yellow"


def former_words(group: Iterable[LedgerChange]) -> str:
    return next((each.former_words for each in group if each.former_words), "")


def excused_by(group: Iterable[LedgerChange]) -> list[Finding]:
    return list({finding.identity: finding for change in group for finding in change.excused}.values())


def remedies(inspection: Inspection) -> list[str]:
    """For the failures that no verdict mends. Commands are between backticks."""
    sides, found = inspection.sides, []
    kinds = {each.kind for each in inspection.changes if each.is_forbidden}
    if "events_lost" in kinds:
        restore = f"git checkout {sides.start_commit[:12]} -- .bicameral/events"
        found.append(f"Events are never deleted or edited, even by a revert. Restore them with `{restore}`.")
    if "settings_changed" in kinds:
        found.append("Set `mode: team` in .bicameral/config.yaml again.")
    if inspection.unknown_to_branch and not kinds:
        found.append(
            f"Some of this is from events that only {sides.base_label} has. Merge it in before you judge that."
        )
    if inspection.unreviewed:
        changes = counted(len(inspection.unreviewed), "change")
        command = f"bicameral approve --base {quote(sides.base_label)}"
        found.append(f"To approve {changes}, a second person runs `{command}` on this branch, and commits the result.")
    return found


def diff_of(inspection: Inspection, finding: Finding, most_lines: int | None = None) -> str:
    """Of a violation, its code."""
    if finding.violation:
        return f"+{finding.violation.text}" if finding.violation.text else ""
    return diff(inspection.snapshot, finding.region, most_lines or math.inf) if finding.region else ""


def shortened(unified: str, most_lines: int | None) -> str:
    lines = unified.split("\n")
    # Headers are worth their room only where they tell files apart.
    lines = lines[2:] if sum(map(is_diff_header, lines)) == 2 else lines
    if most_lines and len(lines) > most_lines:
        lines[most_lines:] = [f" … and {counted(len(lines) - most_lines, 'more line')}"]
    return "\n".join(lines)
