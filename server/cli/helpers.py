"""`ignore` and `renew`."""

import click

from bicameral.server.cli.decisions import print_result
from bicameral.server.cli.options import id_argument, json_option, with_workspace
from bicameral.server.cli.terminal import counted, dim, plain, print_json, say, styled
from bicameral.server.workspace.api import writing
from bicameral.server.workspace.api.status import RegionReport, Workspace, region_json


@click.command()
@id_argument()
@click.argument("helper")
@click.option("-m", "--message", default="", metavar="WHY", help="The reason, kept in the decision's timeline.")
@click.option("--undo", is_flag=True, help="Watch it again.")
@json_option
@with_workspace
def ignore(workspace: Workspace, decision_id: str, helper: str, message: str, undo: bool, as_json: bool) -> None:
    """Say that a helper doesn't matter to a decision.

    HELPER is its name, or PATH:NAME, as `show` lists it. Changes to it then no longer drift this decision.
    """
    with workspace.writing() as batch:
        if undo:
            verb = f"Watching {writing.watch_helper(batch, decision_id, helper)} again for"
        else:
            verb = f"Ignoring {writing.ignore_helper(batch, decision_id, helper, message)} for"
    print_result(workspace, decision_id, plain(verb), as_json)


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what would be renewed, and record nothing.")
@json_option
@with_workspace
def renew(workspace: Workspace, dry_run: bool, as_json: bool) -> None:
    """Have verdicts from version 0.1.0 watch helpers and callers too.

    They are taken from the commit that was verified, so one that has changed since then shows as drift.
    """
    batch = workspace.batch()
    renewed, left = writing.renew(batch)
    if not dry_run:
        workspace.commit(batch)
    if as_json:
        done = [_region_json(region) | {"commit": commit or None} for region, commit in renewed]
        print_json({"renewed": done, "not_renewed": list(map(_region_json, left))})
        return
    say(f"{'Would renew' if dry_run else 'Renewed'} {counted(len(renewed), 'verdict')}.")
    unseen = [region for region, commit in renewed if not commit and region.location.uncovered]
    _print_regions("Git doesn't have the verified code of these, so their helpers are taken as they are now:", unseen)
    _print_regions("These have drifted from code that git doesn't have. Their next verdict covers their helpers:", left)
    if renewed and not dry_run:
        say(dim("`bicameral check` shows any helper that changed since its verdict."))


def _region_json(region: RegionReport) -> dict[str, object]:
    return {"decision_id": region.decision.id, **region_json(region)}


def _print_regions(heading: str, regions: list[RegionReport]) -> None:
    if regions:
        say(heading)
    for region in regions:
        say(f"  {dim(region.decision.id)}  {styled(region.label, 'blue')}")
