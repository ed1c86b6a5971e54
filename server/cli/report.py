"""`report`."""

import click

from bicameral.ledger.text import counted
from bicameral.server.cli.options import json_option, ref_option, snapshot_for, with_workspace, write_output
from bicameral.server.cli.terminal import plain, print_json, say
from bicameral.server.dashboard.report import report_html
from bicameral.server.workspace.api.status import Workspace


@click.command()
@click.option(
    "--html",
    "file",
    required=True,
    metavar="FILE",
    type=click.Path(dir_okay=False, allow_dash=True, readable=False),
    help="The page to write, or - for standard output.",
)
@ref_option
@json_option
@with_workspace
def report(workspace: Workspace, file: str, ref: str | None, as_json: bool) -> None:
    """Write the ledger as one read-only page that needs no server.

    It can be searched, printed and mailed, and it loads nothing from anywhere.
    """
    if not file or (file == "-" and as_json):
        raise click.UsageError("Give --html the name of a file, such as decisions.html.")
    snapshot = snapshot_for(workspace, ref)
    write_output(file, report_html(workspace, snapshot, ref).encode(errors="replace"))
    count = len(snapshot.ledger.decisions)
    if as_json:
        print_json({"file": file, "decisions": count})
    elif file != "-":
        say(f"Wrote {counted(count, 'decision')} to {plain(file)}. Open it in any browser.")
