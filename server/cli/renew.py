"""`renew`."""

import click

from bicameral.ledger.text import counted
from bicameral.server.cli.options import json_option, with_workspace
from bicameral.server.cli.terminal import dim, print_json, say, styled
from bicameral.server.workspace.api import writing
from bicameral.server.workspace.api.status import RegionReport, Workspace, region_json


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
        done = [
            _region_json(each.region) | {"commit": each.commit or None, "is_verified_commit": each.is_verified_commit}
            for each in renewed
        ]
        print_json({"renewed": done, "not_renewed": list(map(_region_json, left))})
        return
    say(f"{'Would renew' if dry_run else 'Renewed'} {counted(len(renewed), 'verdict')}.")
    unseen = [each.region for each in renewed if not each.is_verified_commit and each.region.location.uncovered]
    _print_regions(
        "No commit is known to be the verified one for these. Their helpers are from later, so read them:", unseen
    )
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
