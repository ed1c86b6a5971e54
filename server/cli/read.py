"""`list`, `show` and `why`."""

from collections import Counter

import click

from bicameral.ledger.status import STATUSES_BY_URGENCY
from bicameral.server.cli.decisions import print_brief, print_detail, print_timeline, tally
from bicameral.server.cli.options import (
    from_shell,
    id_argument,
    json_option,
    note_unshared_events,
    ref_option,
    snapshot_for,
    with_workspace,
)
from bicameral.server.cli.rule_text import print_suggested_rules
from bicameral.server.cli.terminal import dim, plain, print_json, say, styled
from bicameral.server.workspace.api.search import decisions_json, suggest, suggest_rules
from bicameral.server.workspace.api.status import (
    Report,
    Snapshot,
    Workspace,
    by_feature,
    decision_json,
    decisions_behind,
    detail_json,
    in_feature,
)


@click.command("list")
@click.option("--status", multiple=True, type=click.Choice(STATUSES_BY_URGENCY), help="Only these. May be repeated.")
@click.option("--feature", default="", metavar="NAME", help="Only feature groups whose name or id holds this.")
@ref_option
@json_option
@with_workspace
def list_decisions(workspace: Workspace, status: tuple[str, ...], feature: str, ref: str | None, as_json: bool) -> None:
    """List the decisions by feature, with their status."""
    snapshot = snapshot_for(workspace, ref)
    reports = [report for report in in_feature(snapshot.reports(), feature) if not status or report.status in status]
    if as_json:
        print_json({"decisions": decisions_json(snapshot, reports)})
        return
    if not snapshot.ledger.decisions:
        say("No decisions yet. Try `bicameral add TEXT --at FILE:SYMBOL`, or `bicameral ingest PATH`.")
    else:
        _print_by_feature(snapshot, reports)
    note_unshared_events(workspace, ref)


@click.command()
@id_argument()
@ref_option
@json_option
@with_workspace
def show(workspace: Workspace, decision_id: str, ref: str | None, as_json: bool) -> None:
    """Show one decision: its sources, code, drift and timeline."""
    snapshot = snapshot_for(workspace, ref)
    report = snapshot.find(decision_id)
    suggestions = suggest(snapshot, [report.decision]).get(report.decision.id, [])
    rules = suggest_rules(snapshot, [report.decision]).get(report.decision.id, [])
    if as_json:
        offered = {"suggestions": [each.to_json() for each in suggestions]}
        print_json(detail_json(snapshot, report) | offered | {"suggested_rules": [each.to_json() for each in rules]})
        return
    print_detail(snapshot, report)
    if suggestions:
        say(f"\n{styled('Suggestions')}  {dim(f'Confirm one with: bicameral bind {report.decision.id} REGION')}")
    for each in suggestions:
        say(f"  {styled(each.label, 'blue')}  {dim(each.remark)}")
    print_suggested_rules(rules)
    print_timeline(report)


@click.command()
@click.argument("place", metavar="PATH[:LINE]", type=click.Path())
@json_option
@with_workspace
def why(workspace: Workspace, place: str, as_json: bool) -> None:
    """Show the decisions behind a file, line or symbol."""
    place, snapshot = from_shell(workspace, place), snapshot_for(workspace, None)
    reports = decisions_behind(snapshot, place)
    if as_json:
        print_json({"decisions": [decision_json(snapshot, report) for report in reports]})
        return
    if not reports:
        say(f"No decision is bound to {plain(place)}.")
    for position, report in enumerate(reports):
        if position:
            say("\n" + "─" * 40)
        print_detail(snapshot, report)


def _print_by_feature(snapshot: Snapshot, reports: list[Report]) -> None:
    groups = by_feature(reports)
    for name, group in groups.items():
        if name or len(groups) > 1:
            say(styled(name or "No feature"))
        for report in group:
            print_brief(snapshot, report)
        say()
    say(tally(Counter(report.status for report in reports)))
