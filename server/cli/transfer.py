"""`export` and `import`."""

import sys

import click

from bicameral.ledger.text import counted
from bicameral.server.cli.options import json_option, warn_of_skipped, with_workspace, write_output
from bicameral.server.cli.terminal import complain, plain, print_json, say
from bicameral.server.workspace.api import upkeep
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.errors import WorkspaceError

PROBLEMS_SHOWN = 20


@click.command()
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True, readable=False))
@json_option
@with_workspace
def export(workspace: Workspace, file: str, as_json: bool) -> None:
    """Write the whole ledger to a file, or to standard output."""
    held = upkeep.export_ledger(workspace)
    warn_of_skipped(held.problems, PROBLEMS_SHOWN)
    if file == "-" and as_json:
        print_json(upkeep.export_as_json(held))
        return
    content = upkeep.export_as_bytes(held)
    write_output(file, content)
    if file == "-":
        return
    if as_json:
        print_json({"file": file, "events": len(held.rows), "notes": len(held.notes), "skipped": len(held.problems)})
    else:
        say(f"Exported {counted(len(held.rows), 'event')} and {counted(len(held.notes), 'note')} to {plain(file)}.")


@click.command("import")
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True))
@json_option
@with_workspace
def import_ledger(workspace: Workspace, file: str, as_json: bool) -> None:
    """Take in an export or a backup, from a file or standard input.

    It adds what the ledger lacks, so importing twice is harmless. It exits 1 if it had to skip a line.
    """
    if file == "-" and sys.stdin.isatty():
        raise WorkspaceError("There is nothing to import. Name a file, or pipe an export in.")
    name = "standard input" if file == "-" else file
    with click.open_file(file, "rb") as stream:
        imported = upkeep.import_ledger(workspace, name, stream.read(upkeep.MAX_IMPORT_BYTES + 1))
    warn_of_skipped(imported.skipped, PROBLEMS_SHOWN)
    if unread := imported.kept_unread:
        complain("warning", f"kept {counted(len(unread), 'event')} that this version can't read: {unread[0].reason}.")
    if as_json:
        counts = {name: value for name, value in imported._asdict().items() if name != "kept_unread"}
        print_json(counts | {"skipped": [str(problem) for problem in imported.skipped]})
    else:
        new = f"{counted(imported.events, 'event')} ({counted(imported.decisions, 'new decision')})"
        say(f"Imported {new} and {counted(imported.notes, 'note')}.")
        if imported.already_here:
            say(f"The ledger already had {counted(imported.already_here, 'event')}.")
        if imported.purged:
            say(f"Left out {counted(imported.purged, 'event')} of purged decisions.")
        if imported.event_file:
            say(f"Commit {plain(imported.event_file)} to share them.")
    if imported.skipped:
        raise click.exceptions.Exit(1)
