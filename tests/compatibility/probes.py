"""The probes, which use only the executables, so the same ones run against any release."""

from tests.compatibility import commands, dashboard, hooks, lsp, mcp, printed_json, settings
from tests.compatibility.surface import Surface
from tests.support import DATA

SURFACES = DATA / "surfaces"
PROBES = {
    module.__name__.rpartition(".")[2]: module.probe
    for module in (commands, printed_json, lsp, mcp, dashboard, hooks, settings)
}


def observe(name, shop, folder):
    """Each probe has its own copy of the shop, and may put files beside it."""
    surface = Surface()
    PROBES[name](surface, shop.copy(folder / "repo"))
    return dict(surface.entries)
