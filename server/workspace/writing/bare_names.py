"""A region given as a symbol's name alone, with no path."""

import re

from bicameral.ledger.text import first_of
from bicameral.locator.following.requests import RegionRequest
from bicameral.locator.model import SymbolAt
from bicameral.locator.path_kinds import is_test
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.status.snapshot import Snapshot

_NAME = re.compile(r"[\w$-]+(?:\.[\w$-]+)*")
_CHOICES_SHOWN = 6


def bare_name(request: RegionRequest) -> str:
    """The dotted name, if the request could be one. `Client::charge` was read as a path and a symbol."""
    typed = f"{request.path}:{request.symbol}" if request.symbol else request.path
    name = typed.replace("::", ".").replace("#", ".").removesuffix("()")
    return name if _NAME.fullmatch(name) and not request.start_line else ""


def with_path(snapshot: Snapshot, request: RegionRequest) -> RegionRequest:
    """The one symbol that a bare name means. A file or folder of that name comes first, and tests come last."""
    name = bare_name(request)
    if not name or (snapshot.checkout.root / request.path).exists():
        return request
    named = snapshot.codebase.search.named(snapshot.view, name.rpartition(".")[2], ("",))
    found = [each for each in named if f".{each.symbol.name}".endswith(f".{name}")]
    found = [each for each in found if not is_test(each.path)] or found
    # A constructor has its class's name.
    found = [each for each in found if not each.symbol.name.endswith(f"{name}.{name}")] or found
    places = list(dict.fromkeys(map(_label, found)))
    if len(places) > 1:
        raise WorkspaceError(f"{len(places)} symbols are named {name}. Choose one: {first_of(places, _CHOICES_SHOWN)}.")
    if found:
        return RegionRequest(found[0].path, found[0].symbol.name)
    if "." not in request.path and not any(snapshot.view.listing.ending(request.path)):
        raise WorkspaceError(
            f"There is no file {request.path}, and no symbol named {name}. `bicameral locate {name}` finds near ones."
        )
    return request


def _label(found: SymbolAt) -> str:
    return f"{found.path}:{found.symbol.name}"
