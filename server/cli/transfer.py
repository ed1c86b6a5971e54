"""`export` and `import`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from bicameral.ledger.events import Problem
from bicameral.ledger.files import write_whole
from bicameral.ledger.storage import exports
from bicameral.ledger.storage.event_files import parse_lines
from bicameral.server.cli.options import json_option, with_workspace
from bicameral.server.cli.terminal import complain, counted, plain, print_json, say
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.upkeep import transfer
from bicameral.server.workspace.workspace import Workspace

MAX_IMPORT_BYTES = 256 * 1024 * 1024
PROBLEMS_SHOWN = 20


@click.command()
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True, readable=False))
@json_option
@with_workspace
def export(workspace: Workspace, file: str, as_json: bool) -> None:
    """Write the whole ledger to a file, or to standard output."""
    held = transfer.everything(workspace)
    _warn_of(held.problems)
    if file == "-" and as_json:
        print_json(exports.to_json(held))
        return
    content = exports.to_bytes(held)
    if file == "-":
        sys.stdout.buffer.write(content)
        return
    path = Path(file)
    if path.exists() and not path.is_file():
        path.write_bytes(content)  # a pipe or a device
    else:
        write_whole(path.resolve(), content)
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
        content = stream.read(MAX_IMPORT_BYTES + 1)
    if len(content) > MAX_IMPORT_BYTES:
        raise WorkspaceError(f"{name} is larger than {MAX_IMPORT_BYTES >> 20} MiB. Split it between lines.")
    given = exports.parse(name, content)
    imported = transfer.take_in(workspace, given)
    _warn_of(given.problems)
    if unread := parse_lines(name, ((0, row.line) for row in given.rows))[1]:
        complain("warning", f"kept {counted(len(unread), 'event')} that this version can't read: {unread[0].reason}.")
    if as_json:
        print_json(imported._asdict() | {"skipped": [str(problem) for problem in given.problems]})
    else:
        new = f"{counted(imported.events, 'event')} ({counted(imported.decisions, 'new decision')})"
        say(f"Imported {new} and {counted(imported.notes, 'note')}.")
        if imported.already_here:
            say(f"The ledger already had {counted(imported.already_here, 'event')}.")
        if imported.purged:
            say(f"Left out {counted(imported.purged, 'event')} of purged decisions.")
        if imported.event_file:
            say(f"Commit {plain(imported.event_file)} to share them.")
    if given.problems:
        raise click.exceptions.Exit(1)


def _warn_of(problems: Sequence[Problem]) -> None:
    for problem in problems[:PROBLEMS_SHOWN]:
        complain("warning", f"skipped {problem}")
    if len(problems) > PROBLEMS_SHOWN:
        complain("warning", f"and {len(problems) - PROBLEMS_SHOWN:,} more.")
