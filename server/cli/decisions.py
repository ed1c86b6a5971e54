"""How decisions look on a terminal."""

from collections.abc import Mapping

from bicameral.ledger.model import Source
from bicameral.ledger.status import STATUSES_BY_URGENCY, Status
from bicameral.server.cli.terminal import counted, dim, plain, print_diff, print_json, say, status_word, styled
from bicameral.server.workspace.status import evidence
from bicameral.server.workspace.status.as_json import conflicts, decision_json, describe_event, stale_signoff
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.workspace import Workspace

INDENT = " " * 12


def print_result(workspace: Workspace, decision_id: str, verb: str, as_json: bool) -> Report:
    """What a command that changed one decision prints."""
    report = workspace.snapshot().find(decision_id)
    if as_json:
        print_json(decision_json(report))
    else:
        say(f"{verb} {styled(report.decision.id)}")
        print_brief(report)
    return report


def print_brief(report: Report) -> None:
    decision = report.decision
    ratified = f"  {dim('(ratified)')}" if decision.signoff else ""
    say(f"{status_word(report.status, 10)}  {dim(decision.id)}  {plain(decision.text)}{ratified}")
    if decision.answer:
        say(f"{INDENT}Answer: {plain(decision.answer_text)}")
    if decision.superseded:
        say(INDENT + dim(f"by {decision.superseded_by}" if decision.superseded_by else "with no successor"))
        return
    for region in report.regions:
        remark = region.note or evidence.drift_evidence(region)
        status = f"  {status_word(region.status)}" if region.status != report.status else ""
        say(f"{INDENT}{styled(region.label, 'blue')}{status}" + f"  {plain(remark)}" * bool(remark))
    for scope in report.scopes:
        say(f"{INDENT}{styled(scope.anchor['path'], 'blue')}  {dim('scope')}")
    for conflict in conflicts(report):
        say(f"{INDENT}{styled('conflict', 'yellow')}  {plain(conflict)}")


def print_detail(report: Report) -> None:
    decision = report.decision
    standing = styled("retracted", "bright_black") if decision.retraction else status_word(report.status)
    say(f"{styled(decision.id)}  {standing}" + f"  {dim(decision.feature_group)}" * bool(decision.feature_group))
    say(styled(decision.text))
    if decision.answer:
        say(f"Answer: {plain(decision.answer_text)}")
    if decision.superseded_by:
        say(f"Superseded by {plain(decision.superseded_by)}")
    if signoff := decision.signoff or stale_signoff(decision):
        stale = "" if decision.signoff else ", before it was amended"
        say(plain(f"Ratified by {signoff.signer} on {signoff.timestamp[:10]}{stale}. {signoff.note}"))
    for conflict in conflicts(report):
        say(f"{styled('Conflict:', 'yellow')} {plain(conflict)}")
    for source in decision.sources:
        _print_source(source)
    for region in report.regions:
        _print_region(region)
    for scope in report.scopes:
        say(f"\n{styled(scope.anchor['path'], 'blue')}  {dim('scope')}")


def print_timeline(report: Report) -> None:
    say(f"\n{styled('Timeline')}")
    for event in report.decision.timeline:
        who = f"{event.author} ({'agent' if event.by_agent else event.surface})"
        say(f"  {dim(event.time[:16].replace('T', ' '))}  {plain(describe_event(event))}  {dim(who)}")


def tally(counts: Mapping[Status, int]) -> str:
    parts = [f"{counts[status]:,} {status_word(status)}" for status in STATUSES_BY_URGENCY if counts.get(status)]
    return counted(sum(counts.values()), "decision") + f": {', '.join(parts)}" * bool(parts)


def _print_source(source: Source) -> None:
    if not (source.ref or source.quote):
        return
    say()
    if source.quote:
        say(f"  “{plain(source.quote)}”")
    place = source.ref + f":{source.line}" * bool(source.line)
    say("  " + dim(", ".join(filter(None, (*source.speakers, place, source.timestamp, source.date)))))


def _print_region(region: RegionReport) -> None:
    lines = "gone" if region.is_removed else f"lines {region.start_line}-{region.end_line}"
    say(f"\n{styled(region.label, 'blue')}  {status_word(region.status)}  {dim(f'{lines}, {region.id}')}")
    if verdict := region.last_verdict:
        said = f"Last verdict: {verdict.value}, by {evidence.judge_of(verdict)} on {verdict.event.time[:10]}."
        say("  " + dim(f"{said} {verdict.explanation}"))
    if remark := region.note or evidence.drift_evidence(region):
        say(f"  {plain(remark)}")
    if region.status == "drifted":
        print_diff(evidence.diff(region), "    ")
