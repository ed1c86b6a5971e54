"""`dashboard`."""

import json
import sys
from contextlib import suppress

import click

from bicameral.server.cli.options import json_option, with_workspace
from bicameral.server.cli.terminal import dim, say, styled
from bicameral.server.workspace.api.status import Workspace


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any free port.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@json_option
@with_workspace
def dashboard(workspace: Workspace, port: int, no_browser: bool, as_json: bool) -> None:
    """Browse, answer and sign off decisions in a web page.

    It serves this machine only, until you press Ctrl+C. On a terminal it opens your browser.
    """
    from bicameral.server.dashboard.serving import Dashboard

    served = Dashboard(workspace, port)
    with suppress(KeyboardInterrupt):
        if as_json:
            # On one line, since the reader can't wait for the end of the output.
            click.echo(json.dumps({"url": served.access.url, "status": "started", "port": served.port}))
        else:
            say(f"Dashboard: {styled(served.access.url)}")
            say(dim("Anyone on this machine who has the link can sign off as you. Press Ctrl+C to stop."))
        if sys.stdout.isatty() and not (no_browser or as_json):
            served.open_browser()
        served.wait()
    served.stop()
