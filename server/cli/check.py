"""`check`: the gate for hooks and CI."""

import click

from bicameral.server.cli import check_formats
from bicameral.server.cli.options import from_shell, json_option, note_unshared_events, snapshot_for, with_workspace
from bicameral.server.workspace.api.status import (
    Check,
    Workspace,
)

MAIN_BRANCH = "(the main branch)"
FORMATS = {
    "text": check_formats.print_text,
    "json": check_formats.print_as_json,
    "sarif": check_formats.print_sarif,
    "github": check_formats.print_annotations,
}


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--ref", metavar="REF", help="Check a git ref, instead of the work tree.")
@click.option(
    "--base",
    metavar="[REF]",
    is_flag=False,
    flag_value=MAIN_BRANCH,
    help="Fail only on drift that this ref doesn't have. Default: the main branch.",
)
@click.option("--require-human", is_flag=True, help="Also fail where only an agent cleared a ratified decision.")
@click.option("--format", "output", type=click.Choice(list(FORMATS)), default="text", help="Default: text.")
@json_option
@with_workspace
def check(
    workspace: Workspace,
    paths: tuple[str, ...],
    ref: str | None,
    base: str | None,
    require_human: bool,
    output: str,
    as_json: bool,
) -> None:
    """Report drift, and exit 1 if there is any."""
    snapshot = snapshot_for(workspace, ref)
    bases = [] if base is None else workspace.bases_of(snapshot, None if base == MAIN_BRANCH else base)
    outcome = Check([from_shell(workspace, path) for path in paths], bases, require_human).run(snapshot)
    output = "json" if as_json else output
    FORMATS[output](snapshot, outcome)
    if output == "text":
        note_unshared_events(workspace, ref)
    if outcome.failures:
        raise click.exceptions.Exit(1)
