"""`check`: the gate for hooks and CI."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from bicameral.ledger.text import counted
from bicameral.server.cli import check_github, check_json, check_markdown, check_sarif, check_text
from bicameral.server.cli.options import (
    expanded,
    from_shell,
    json_option,
    note_unshared_events,
    warn_of_problems,
    with_workspace,
)
from bicameral.server.cli.terminal import say
from bicameral.server.workspace.api.checking import MAIN_BRANCH, STAGED, Demands, Inspection, Sides
from bicameral.server.workspace.api.routine import unstaged_event_files
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.errors import WorkspaceError, explain

FORMATS = {
    "text": check_text.print_text,
    "json": check_json.print_as_json,
    "sarif": check_sarif.print_sarif,
    "github": check_github.print_annotations,
    "markdown": check_markdown.print_markdown,
}


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--ref", metavar="REF", help="Check a git ref, instead of the work tree.")
@click.option("--staged", is_flag=True, help="Check what would be committed, code and events alike.")
@click.option(
    "--base",
    metavar="[REF]",
    is_flag=False,
    flag_value=MAIN_BRANCH,
    help="Fail only on drift that this ref doesn't have, and name each change to the ledger. Default: the main branch.",
)
@click.option("--require-human", is_flag=True, help="Also fail where only an agent cleared a ratified decision.")
@click.option("--require-review", is_flag=True, help="Also fail until a second person approves changes to one.")
@click.option("--format", "output", type=click.Choice(list(FORMATS)), default="text", help="Default: text.")
@click.option(
    "--markdown",
    "report",
    metavar="FILE",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the Markdown report there.",
)
@json_option
@with_workspace
def check(
    workspace: Workspace,
    paths: tuple[str, ...],
    ref: str | None,
    staged: bool,
    base: str | None,
    require_human: bool,
    require_review: bool,
    output: str,
    report: Path | None,
    as_json: bool,
) -> None:
    """Report drift, and exit 1 if there is any.

    It exits 2 if it couldn't see all of the ledger or the code.
    """
    if staged and ref is not None:
        raise click.UsageError("--staged and --ref each say what to check, so give one.")
    base = MAIN_BRANCH if require_review and base is None else base
    with _reporting_errors(report):
        if not all(path.strip() for path in paths):
            raise WorkspaceError("A PATH is empty, as from an unset variable. Give a file or folder, or none for all.")
        named = [from_shell(workspace, path) for path in expanded(workspace, paths)]
        demands = Demands(named, require_human, require_review)
        inspection = Inspection(Sides(workspace, STAGED if staged else ref, base), demands)
        warn_of_problems(inspection.snapshot)
        if report:
            report.write_bytes(check_markdown.markdown_of(inspection).encode(errors="replace"))
    output = "json" if as_json else output
    FORMATS[output](inspection)
    if output == "text" and staged:
        _note_unstaged_events(workspace)
    elif output == "text":
        note_unshared_events(workspace, ref)
    check_text.complain_of_blind_spots(inspection)
    if not inspection.passed:
        raise click.exceptions.Exit(1 if inspection.failures else 2)


def _note_unstaged_events(workspace: Workspace) -> None:
    """`git commit -a` leaves new files out, and each verdict is one."""
    if unstaged := unstaged_event_files(workspace):
        say(f"This commit leaves out {counted(len(unstaged), 'event file')}. To mend that: git add .bicameral")


@contextmanager
def _reporting_errors(report: Path | None) -> Iterator[None]:
    """So that the comment of an earlier run, which passed, doesn't outlive a run that couldn't check."""
    try:
        yield
    except Exception as error:
        if report:
            report.write_bytes(check_markdown.markdown_of_error(explain(error)).encode(errors="replace"))
        raise
