"""A cause is one changed constant, where nothing else drifted a region. One verdict can clear all that it drifted."""

from collections.abc import Iterable
from typing import NamedTuple

from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.status.reports import RegionReport


class Cause(NamedTuple):
    path: str
    name: str

    def __str__(self) -> str:
        return f"{self.path}:{self.name}"

    def is_named(self, text: str) -> bool:
        """In full, or by the end of its dotted name."""
        return text == str(self) or f".{self.name}".endswith(f".{text}")

    def shortest_name(self, among: Iterable["Cause"]) -> str:
        """What `drifted_by` would take for this one alone."""
        return str(self) if any(other != self and other.is_named(self.name) for other in among) else self.name


def cause_of(region: RegionReport) -> Cause | None:
    """None for a region with other changes too, which needs its own look."""
    match list({(change.path, change.constant) for change in region.changes}):
        case [(path, str(name))]:
            return Cause(path, name)
    return None


def drifted_by(regions: Iterable[RegionReport], name: str) -> list[RegionReport]:
    """A name that fits two causes is refused, so that a verdict on one never clears the drift of its namesake."""
    found = [(cause, region) for region in regions if (cause := cause_of(region)) and cause.is_named(name)]
    if len(causes := sorted({str(cause) for cause, _ in found})) > 1:
        raise WorkspaceError(f"{len(causes)} changed constants are named {name}. Name one: {', '.join(causes)}.")
    return [region for _, region in found]
