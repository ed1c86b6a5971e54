"""`hook`, `guard status` and `guard why`."""

import json
import os

import click

from bicameral.server.guard.hosts import HOST_NAMES

_repository = click.option(
    "--repo", type=click.Path(exists=True, file_okay=False), envvar="REPO_PATH", help="The repository."
)
_as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.command()
@click.argument("host", type=click.Choice(HOST_NAMES))
@_repository
def hook(host: str, repo: str | None) -> None:
    """Judge one event of a coding agent, given as JSON on standard input."""
    from bicameral.server.guard.hook import main

    main(host, repo)


@click.group()
def guard() -> None:
    """See what the agent guard did, and why."""


@guard.command()
@_repository
@_as_json
def status(repo: str | None, as_json: bool) -> None:
    """Show the last five judgments, the median latency, today's cost, and whether the guard is degraded."""
    from bicameral.server.guard.audit import read_status
    from bicameral.server.guard.display import hud_lines

    found = read_status(repo or os.curdir)
    click.echo(json.dumps(found, indent=2) if as_json else "\n".join(hud_lines(found)))


@guard.command()
@click.argument("n", type=click.IntRange(1, 2**31), default=1)
@_repository
@_as_json
def why(n: int, repo: str | None, as_json: bool) -> None:
    """Explain the latest judgment, or the Nth latest as `guard status` numbers them."""
    from bicameral.server.guard.audit import read_entries, read_status
    from bicameral.server.guard.display import why_lines

    entries = read_entries(repo or os.curdir, limit=1, offset=n - 1)
    if not entries:
        found = read_status(repo or os.curdir)
        if found["judgments"]:
            raise _error(f"There is no judgment {n}. Give a number from 1 to {found['judgments']}.")
        if found["health"] == "degraded":
            raise _error(found["problems"][0])
        raise _error("The guard has judged nothing here yet. `bicameral setup --guard` installs it.")
    click.echo(json.dumps(entries[0], indent=2) if as_json else "\n".join(why_lines(entries[0])))


def _error(message: str) -> click.ClickException:
    error = click.ClickException(message)
    error.exit_code = 2
    return error
