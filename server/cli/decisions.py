"""How decisions look on a terminal."""

from collections.abc import Mapping

from bicameral.ledger.model import Source
from bicameral.ledger.status import STATUSES_BY_URGENCY, Status
from bicameral.ledger.text import counted
from bicameral.server.cli.rule_text import print_rule, print_rule_briefly
from bicameral.server.cli.terminal import dim, plain, print_diff, print_json, say, status_word, styled
from bicameral.server.workspace.api.status import (
    RegionReport,
    Report,
    Snapshot,
    Workspace,
    conflicts,
    decision_json,
    describe_event,
    diff,
    judge_of,
    remark_on,
    what_is_watched,
)

INDENT = " " * 12


def print_result(workspace: Workspace, decision_id: str, verb: str, as_json: bool) -> Report:
    """What a command that changed one decision prints."""
    snapshot = workspace.snapshot_after_writing()
    report = snapshot.find(decision_id)
    if as_json:
        print_json(decision_json(snapshot, report))
    else:
        say(f"{verb} {styled(report.decision.id)}")
        print_brief(snapshot, report)
    return report


def print_brief(snapshot: Snapshot, report: Report) -> None:
    decision = report.decision
    ratified = f"  {dim('(ratified)')}" if decision.signoff else ""
    say(f"{status_word(report.status, 10)}  {dim(decision.id)}  {plain(decision.text)}{ratified}")
    if decision.answer:
        say(f"{INDENT}Answer: {plain(decision.answer_text)}")
    if decision.superseded:
        say(INDENT + dim(f"by {decision.superseded_by}" if decision.superseded_by else "with no successor"))
        return
    if decision.no_code and not report.regions:
        say(INDENT + dim("has no code"))
    for region in report.regions:
        remark = remark_on(snapshot, region)
        status = f"  {status_word(region.status)}" if region.status != report.status else ""
        say(f"{INDENT}{styled(region.label, 'blue')}{status}  {plain(remark)}".rstrip())
    for scope in decision.scopes:
        say(f"{INDENT}{styled(scope.path, 'blue')}  {dim('scope')}")
    for rule in report.rules:
        print_rule_briefly(rule, INDENT)
    for conflict in conflicts(report):
        say(f"{INDENT}{styled('conflict', 'yellow')}  {plain(conflict)}")


def print_detail(snapshot: Snapshot, report: Report) -> None:
    decision = report.decision
    standing = styled("retracted", "bright_black") if decision.retraction else status_word(report.status)
    feature = f"  {dim(decision.feature_group)}" if decision.feature_group else ""
    say(f"{styled(decision.id)}  {standing}{feature}  {dim(f'revision {decision.shown_revision}')}")
    say(styled(decision.text))
    if decision.answer:
        say(f"Answer: {plain(decision.answer_text)}")
    if decision.superseded_by:
        say(f"Superseded by {plain(decision.superseded_by)}")
    if signoff := decision.signoff or decision.stale_signoff:
        stale = "" if decision.signoff else f", {decision.why_signoff_is_stale}"
        ending = f": {signoff.note}" if signoff.note else "."
        say(plain(f"Ratified by {signoff.signer} on {signoff.timestamp[:10]}{stale}{ending}"))
    for conflict in conflicts(report):
        say(f"{styled('Conflict:', 'yellow')} {plain(conflict)}")
    for option in decision.rejected_options:
        say(f"Rejected: {plain(str(option))}")
    for source in decision.sources:
        _print_source(source)
    for region in report.regions:
        _print_region(snapshot, region)
    for scope in decision.scopes:
        say(f"\n{styled(scope.path, 'blue')}  {dim('scope')}")
    for rule in report.rules:
        print_rule(rule, rule.violations)


def print_timeline(report: Report) -> None:
    say(f"\n{styled('Timeline')}")
    for event in report.decision.timeline:
        who = f"{event.author} ({'agent' if event.by_agent else event.surface})"
        say(f"  {dim(event.time[:16].replace('T', ' '))}  {plain(describe_event(event))}  {dim(who)}")


def tally(counts: Mapping[Status, int]) -> str:
    parts = [f"{counts[status]:,} {status_word(status)}" for status in STATUSES_BY_URGENCY if counts.get(status)]
    total = counted(sum(counts.values()), "decision")
    return f"{total}: {', '.join(parts)}" if parts else total


def _print_source(source: Source) -> None:
    if not (source.ref or source.quote):
        return
    say()
    if source.quote:
        say(f"  “{plain(source.quote)}”")
    say("  " + dim(source.credit))


def _print_region(snapshot: Snapshot, region: RegionReport) -> None:
    lines = "gone" if region.is_removed else "lines {}-{}".format(*region.lines)
    say(f"\n{styled(region.label, 'blue')}  {status_word(region.status)}  {dim(f'{lines}, {region.id}')}")
    if verdict := region.last_verdict:
        said = f"Last verdict: {verdict.value}, by {judge_of(verdict)} on {verdict.event.time[:10]}."
        say("  " + dim(f"{said} {verdict.explanation}"))
    for heading, names in what_is_watched(region).items():
        say("  " + dim(f"{heading}: {', '.join(names)}"))
    if remark := remark_on(snapshot, region):
        say(f"  {plain(remark)}")
    if region.status == "drifted":
        print_diff(diff(snapshot, region), "    ")
