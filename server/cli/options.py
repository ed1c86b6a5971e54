"""What the commands share: `--repo`, `--json`, and paths as typed in a shell."""

import functools
import os
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from bicameral.ledger.errors import LedgerError
from bicameral.ledger.storage.event_files import EVENTS_FOLDER
from bicameral.server.cli.terminal import complain, counted, dim, plain, say
from bicameral.server.workspace.errors import EXPECTED_ERRORS
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.upkeep import usage
from bicameral.server.workspace.workspace import Workspace

PROBLEMS_SHOWN = 5

repo_option = click.option(
    "--repo", metavar="DIR", type=click.Path(file_okay=False), help="The repository. Default: the one you are in."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def with_workspace(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--repo`, and pass its workspace as the first argument."""

    @repo_option
    @functools.wraps(command)
    def run(repo: str | None, **arguments: Any) -> None:
        name = click.get_current_context().command.name or ""
        with closing(Workspace.open(repo, "cli")) as workspace, usage.counting_usage(workspace, name):
            command(workspace, **arguments)

    return run


def id_argument(name: str = "decision_id", metavar: str = "ID") -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.argument(name, metavar=metavar, shell_complete=complete_ids)


def complete_ids(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    try:
        decisions = Workspace.open(context.params.get("repo"), "cli").store.read().decisions
    except EXPECTED_ERRORS:
        return []
    return [CompletionItem(each.id, help=plain(each.text)[:60]) for each in decisions if each.id.startswith(typed)]


def from_shell(workspace: Workspace, typed: str) -> str:
    """A path or region, made to start at the root. It starts at the working folder if it exists there."""
    from bicameral.locator.following.requests import split_region

    here = Path.cwd().resolve()
    path, _ = split_region(typed, here)
    first = path.partition("*")[0]
    is_local = here.is_relative_to(workspace.root) and (first.startswith(("./", "../")) or os.path.exists(here / first))
    if not path or (typed.startswith("r-") and not is_local):
        return typed
    return workspace.relative(path, here if is_local else None) + typed[len(path) :]


def snapshot_for(workspace: Workspace, ref: str | None) -> Snapshot:
    # An empty ref, as from an unset variable in CI, is an error and not the work tree.
    return warn_of_problems(workspace.snapshot() if ref is None else workspace.snapshot_at(ref))


def note_unshared_events(snapshot: Snapshot) -> None:
    """In team mode, say what only this clone knows: event files that aren't committed, or were deleted before that."""
    workspace = snapshot.workspace
    if not snapshot.is_team or snapshot.view.commit or workspace.checkout.git_dir is None:
        return
    if here := [path for path in workspace.git.uncommitted(EVENTS_FOLDER) if os.path.exists(workspace.root / path)]:
        say(dim(f"{counted(len(here), 'uncommitted event file')}. Commit .bicameral/ so that teammates see the same."))
    with suppress(LedgerError):  # the event files are the ledger, and `doctor` explains a journal in trouble
        if not all(
            os.path.lexists(Path(each.root, each.path)) for each in workspace.journal.publications(str(workspace.root))
        ):
            from bicameral.server.workspace.upkeep.sharing import deleted_before_commit

            if deleted := deleted_before_commit(workspace):
                files = counted(len(deleted), "event file")
                complain(
                    "warning", f"{files} went missing before any commit. `bicameral doctor --repair` restores them."
                )


def warn_of_problems(snapshot: Snapshot) -> Snapshot:
    """Say which stored lines were skipped, since a decision may be missing for it."""
    problems = snapshot.ledger.problems
    for problem in problems[:PROBLEMS_SHOWN]:
        complain("warning", f"skipped {problem}")
    if len(problems) > PROBLEMS_SHOWN:
        complain("warning", f"and {len(problems) - PROBLEMS_SHOWN} more; `bicameral doctor` lists them.")
    return snapshot
