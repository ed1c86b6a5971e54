"""What the commands share: `--repo`, `--json`, and paths as typed in a shell."""

import functools
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from bicameral.ledger.events import Problem
from bicameral.ledger.files import write_whole
from bicameral.ledger.text import counted, one_line
from bicameral.server.cli.terminal import complain, dim, plain, say
from bicameral.server.workspace.api.routine import counting_usage, unshared_event_files
from bicameral.server.workspace.api.status import Snapshot, Workspace
from bicameral.server.workspace.errors import EXPECTED_ERRORS

PROBLEMS_SHOWN = 5

repo_option = click.option(
    "--repo", metavar="DIR", type=click.Path(file_okay=False), help="The repository. Default: the one you are in."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
ref_option = click.option("--ref", metavar="REF", help="As of a git ref, instead of the work tree.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Ask nothing.")


def with_workspace(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--repo`, and pass its workspace as the first argument."""

    @repo_option
    @functools.wraps(command)
    def run(repo: str | None, **arguments: Any) -> None:
        name = _command_name(click.get_current_context())
        with closing(Workspace.open(repo, "cli")) as workspace, counting_usage(workspace, name):
            command(workspace, **arguments)

    return run


def id_argument(name: str = "decision_id", metavar: str = "ID") -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.argument(name, metavar=metavar, shell_complete=complete_ids)


def complete_ids(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    try:
        decisions = Workspace.open(context.params.get("repo"), "cli").snapshot().ledger.decisions
    except EXPECTED_ERRORS:
        return []
    return [
        CompletionItem(each.id, help=one_line(plain(each.text), 60)) for each in decisions if each.id.startswith(typed)
    ]


def from_shell(workspace: Workspace, typed: str) -> str:
    """A path or region, made to start at the root. It starts at the working folder if it exists there."""
    from bicameral.server.workspace.api.writing import requests

    here = Path.cwd().resolve()
    path, _ = requests.split_region(typed, here)
    first = path.partition("*")[0]
    is_local = here.is_relative_to(workspace.root) and (first.startswith(("./", "../")) or os.path.exists(here / first))
    if not path or (typed.startswith("r-") and not is_local):
        return typed
    return workspace.relative(path, here if is_local else None) + typed[len(path) :]


def expanded(workspace: Workspace, typed: Iterable[str]) -> list[str]:
    """Paths with `~` and wildcards expanded, which cmd and PowerShell leave to the program. Not for a scope."""
    from glob import glob

    def matches(path: str) -> list[str]:
        folders = (Path.cwd(), workspace.root)
        if any(os.path.lexists(folder / path) for folder in folders):
            return [path]
        path = os.path.expanduser(path)
        # Brackets are letters here, as in `app/[id]/page.tsx`.
        found = (glob(path.replace("[", "[[]"), root_dir=folder, recursive=True) for folder in folders)
        return sorted(next(filter(None, found), [path])) if "*" in path or "?" in path else [path]

    return [each for path in typed for each in matches(path)]


def write_output(file: str, content: bytes) -> None:
    """To a file, whole or not at all, or to standard output for `-`."""
    path = Path(file)
    if file == "-":
        sys.stdout.buffer.write(content)
    elif path.exists() and not path.is_file():
        path.write_bytes(content)  # a pipe or a device
    else:
        write_whole(path.resolve(), content)


def snapshot_for(workspace: Workspace, ref: str | None) -> Snapshot:
    # An empty ref, as from an unset variable in CI, is an error and not the work tree.
    return warn_of_problems(workspace.snapshot() if ref is None else workspace.snapshot_at(ref))


def note_unshared_events(workspace: Workspace, ref: str | None) -> None:
    """In team mode, say what only this clone knows: event files that aren't committed, or were deleted before that."""
    uncommitted, deleted = unshared_event_files(workspace) if ref is None else ([], [])
    if uncommitted:
        files = counted(len(uncommitted), "uncommitted event file")
        say(dim(f"{files}. Commit .bicameral/ so that teammates see the same."))
    if deleted:
        files = counted(len(deleted), "event file")
        complain("warning", f"{files} went missing before any commit. `bicameral doctor --repair` restores them.")


def warn_of_problems(snapshot: Snapshot) -> Snapshot:
    """Say which stored lines were skipped, since a decision may be missing for it."""
    warn_of_skipped(snapshot.ledger.problems, PROBLEMS_SHOWN, "; `bicameral doctor` lists them")
    return snapshot


def warn_of_skipped(problems: Sequence[Problem], most: int, where_the_rest_are: str = "") -> None:
    for problem in problems[:most]:
        complain("warning", f"skipped {problem}")
    if len(problems) > most:
        complain("warning", f"and {len(problems) - most:,} more{where_the_rest_are}.")


def _command_name(context: click.Context) -> str:
    """With its group, so that `guard why` isn't counted as `why`."""
    group = context.parent if context.parent and context.parent.parent else None
    return " ".join(each.command.name or "" for each in (group, context) if each)
