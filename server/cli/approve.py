"""`approve`."""

import click

from bicameral.ledger.text import counted
from bicameral.server.cli.check_changes import change_json, print_changes
from bicameral.server.cli.options import json_option, with_workspace, yes_option
from bicameral.server.cli.terminal import can_ask, dim, plain, print_json, say
from bicameral.server.workspace.api.checking import MAIN_BRANCH, Demands, Inspection, Sides
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.errors import WorkspaceError


@click.command()
@click.option(
    "--base", metavar="REF", default=MAIN_BRANCH, help="What it will be merged into. Default: the main branch."
)
@click.option("--message", "-m", "note", default="", metavar="WHY", help="A note to keep with the approval.")
@yes_option
@json_option
@with_workspace
def approve(workspace: Workspace, base: str, note: str, yes: bool, as_json: bool) -> None:
    """As a second person, approve what this branch did to ratified decisions.

    It covers just what it shows, so a later change of that code or of those events voids it.
    """
    inspection = Inspection(Sides(workspace, base=base), Demands(require_review=True))
    inspection.require_approvable()
    waiting, author = inspection.unreviewed, workspace.author
    theirs = [each for each in waiting if inspection.approvals.may_approve(author, each)]
    if waiting and not theirs:
        raise WorkspaceError(f"You ({author}) made these changes, so another person has to approve them.")
    if theirs and not as_json:
        print_changes(inspection, theirs, diff_lines=None)
    if theirs and not yes:
        if as_json or not can_ask():
            raise WorkspaceError("Nothing was approved, since that needs your consent. Run it again with --yes.")
        if not click.confirm(f"Approve {counted(len(theirs), 'change')} as {plain(author)}?"):
            say("Nothing was approved.")
            return
    with workspace.writing(inspection.snapshot) as batch:
        inspection.approvals.record(batch, theirs, note)
    own = [each for each in waiting if not inspection.approvals.may_approve(author, each)]
    if as_json:
        approved = [change_json(inspection, each._replace(approved_by=author)) for each in theirs]
        print_json({"approved": approved, "left": [change_json(inspection, each) for each in own]})
    elif theirs:
        say(f"Approved {counted(len(theirs), 'change')}. Commit .bicameral/, and push it to this branch.")
        if own:
            say(dim(f"That leaves {counted(len(own), 'change')} of your own, for another person to approve."))
    else:
        say("Nothing on this branch awaits approval.")
