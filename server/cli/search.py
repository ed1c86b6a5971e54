"""`search` and `preflight`."""

import click

from bicameral.server.cli.decisions import INDENT, print_brief
from bicameral.server.cli.options import expanded, from_shell, json_option, warn_of_problems, with_workspace
from bicameral.server.cli.terminal import plain, print_json, say, styled
from bicameral.server.workspace.api import search as searching
from bicameral.server.workspace.api.status import Report, Workspace

_SILENCES = {
    "no_matches": "No decision bears on this.",
    "topic_too_generic": "That names no subject. Say what will change, or give its files with --file.",
    "preflight_disabled": "Preflight is muted by BICAMERAL_PREFLIGHT_MUTE.",
}


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="At most this many. Default: 10, or all as JSON."
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=searching.DEFAULT_MIN_CONFIDENCE,
    metavar="0..1",
    help="Leave out weaker matches.",
)
@json_option
@with_workspace
def search(
    workspace: Workspace, words: tuple[str, ...], limit: int | None, min_confidence: float, as_json: bool
) -> None:
    """Find decisions by their words, best first."""
    query, snapshot = " ".join(words), warn_of_problems(workspace.snapshot())
    default_limit = len(snapshot.ledger.by_id) if as_json else searching.DEFAULT_LIMIT
    found = searching.search(snapshot, query, limit or default_limit, min_confidence)
    if as_json:
        print_json(searching.search_json(snapshot, query, found))
        return
    for each in found:
        print_brief(snapshot, each.report)
        _print_rejections(query, each.report)
    if not found:
        say(f"No decision matches {plain(query)!r}.")


@click.command()
@click.argument("words", metavar="TOPIC", nargs=-1, required=True)
@click.option(
    "--file", "files", multiple=True, type=click.Path(), help="A file or folder to be changed. May be repeated."
)
@json_option
@with_workspace
def preflight(workspace: Workspace, words: tuple[str, ...], files: tuple[str, ...], as_json: bool) -> None:
    """Show what was decided about a change that you are planning."""
    paths = [from_shell(workspace, each) for each in expanded(workspace, files)]
    snapshot = warn_of_problems(workspace.snapshot())
    result = searching.preflight(snapshot, " ".join(words), paths)
    if as_json:
        print_json(result.to_json(snapshot))
        return
    if not result.fired:
        # Standard output stays empty, so that a hook can pass it on as it is.
        click.echo(_SILENCES[result.reason], err=True)
    for each in result.decisions:
        print_brief(snapshot, each.report)
        _print_rejections(" ".join(words), each.report)
    for divergence in result.divergences:
        say(f"\n{styled('divergence', 'yellow')}  {styled(divergence.region.label, 'blue')}")
        say(plain(divergence.message))


def _print_rejections(query: str, report: Report) -> None:
    for option in searching.proposed_again(query, report.decision):
        say(f"{INDENT}{styled('rejected', 'yellow')}  {plain(str(option))}")
