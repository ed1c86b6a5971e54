"""`locate`."""

import click

from bicameral.server.cli.options import json_option, with_workspace
from bicameral.server.cli.terminal import dim, plain, print_json, say, styled
from bicameral.server.workspace.api import search
from bicameral.server.workspace.api.status import Workspace


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--limit", metavar="N", default=search.DEFAULT_LIMIT, show_default=True, help="The most results.")
@json_option
@with_workspace
def locate(workspace: Workspace, words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Rank the code that a sentence may be about.

    Each result is a region, ready for `bind` or `add --at`. Paths and identifiers in TEXT come first.
    """
    results = search.locate(workspace, " ".join(words), limit)
    if as_json:
        print_json({"results": results})
        return
    if not results:
        say("No code matches. Try the words that the code would use, or name a file or symbol.")
    for result in results:
        lines = "{}-{}".format(*result["lines"])
        region = f"{plain(result['file_path'])}:{styled(result['symbol'] or lines)}"
        detail = f"  {dim(f'lines {lines}')}" if result["symbol"] else ""
        mark = f"  {styled('confident', 'green')}" if result["confident"] else ""
        say(f"{result['score']:6.2f}  {region}{detail}{mark}")
