"""`mcp`, which is also what `bicameral-mcp` runs."""

import click

from bicameral.server.cli.options import repo_option
from bicameral.server.cli.terminal import say, styled


@click.command()
@click.option("--smoke-test", is_flag=True, help="Check that the server works, in a scratch folder, and exit.")
@click.version_option(package_name="bicameral-lsp", message="%(prog)s %(version)s")
@repo_option
def mcp(smoke_test: bool, repo: str | None) -> None:
    """Serve coding agents over MCP, on standard input and output."""
    if smoke_test:
        from bicameral.server.mcp.smoke_test import smoke_test as run_smoke_test

        run_smoke_test(lambda step: say(f"{styled('ok', 'green')}  {step}"))
        say("Smoke test passed.")
        return
    from bicameral.server.mcp.server import serve

    serve(repo)
