"""`ignore`."""

import click

from bicameral.server.cli.decisions import print_result
from bicameral.server.cli.options import id_argument, json_option, with_workspace
from bicameral.server.cli.terminal import plain
from bicameral.server.workspace.api import writing
from bicameral.server.workspace.api.status import Workspace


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
