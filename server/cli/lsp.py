"""`lsp`."""

import click

from bicameral.server.cli.options import repo_option


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted for clients that pass it; always so.")
@repo_option
def lsp(repo: str | None) -> None:
    """Serve the Language Server Protocol on stdio, for editors."""
    from bicameral.server.lsp.server import serve

    serve(repo)
