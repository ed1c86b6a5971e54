"""`hook`, `guard status` and `guard why`."""

import click

from bicameral.server.cli.options import json_option, repo_option, with_workspace
from bicameral.server.cli.terminal import print_json, say
from bicameral.server.guard.hosts import HOST_NAMES
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.errors import WorkspaceError


@click.command()
@click.argument("host", type=click.Choice(HOST_NAMES))
@repo_option
def hook(host: str, repo: str | None) -> None:
    """Judge one event of a coding agent, given as JSON on standard input."""
    from bicameral.server.guard.hook import main

    main(host, repo)


@click.group()
def guard() -> None:
    """See what the agent guard did, and why."""


@guard.command()
@json_option
@with_workspace
def status(workspace: Workspace, as_json: bool) -> None:
    """Show the last five judgments, the median latency, today's cost, and whether the guard is degraded."""
    from bicameral.server.guard.audit import read_status
    from bicameral.server.guard.display import hud_lines

    found = read_status(workspace.root)
    if as_json:
        print_json(found)
    else:
        say("\n".join(hud_lines(found)))


@guard.command()
@click.argument("n", type=click.IntRange(1, 2**31), default=1)
@json_option
@with_workspace
def why(workspace: Workspace, n: int, as_json: bool) -> None:
    """Explain the latest judgment, or the Nth latest as `guard status` numbers them."""
    from bicameral.server.guard.audit import read_entries, read_status
    from bicameral.server.guard.display import why_lines

    entries = read_entries(workspace.root, limit=1, offset=n - 1)
    if not entries:
        found = read_status(workspace.root)
        if found["judgments"]:
            raise WorkspaceError(f"There is no judgment {n}. Give a number from 1 to {found['judgments']}.")
        if found["health"] == "degraded":
            raise WorkspaceError(found["problems"][0])
        raise WorkspaceError("The guard has judged nothing here yet. If it isn't installed: `bicameral setup --guard`.")
    if as_json:
        print_json(entries[0])
    else:
        say("\n".join(why_lines(entries[0])))
