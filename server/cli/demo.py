"""`demo`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
def demo(folder: Path | None) -> None:
    """Make a sample repository, and run the whole loop on it.

    DIR must be new or empty. Default: a temporary folder.
    """
    from tempfile import mkdtemp

    from bicameral.server.demo.tour import run_tour

    run_tour((folder or Path(mkdtemp(prefix="bicameral-demo-"))).absolute())
