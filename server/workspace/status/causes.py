"""A cause is one changed constant or helper, where nothing else drifted a region. One verdict can clear them all."""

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
    match list({change.helper or (change.path, change.cause) for change in region.changes}):
        case [(path, str(name))]:
            return Cause(path, name)
    return None


def changed_helpers(region: RegionReport) -> list[Cause]:
    return list(dict.fromkeys(Cause(*each.helper) for each in region.changes if each.helper))


def drifted_by(regions: Iterable[RegionReport], name: str) -> list[RegionReport]:
    """A name that fits two causes is refused, so that a verdict on one never clears the drift of its namesake."""
    regions = list(regions)
    found = [(cause, region) for region in regions if (cause := cause_of(region)) and cause.is_named(name)]
    if len(causes := sorted({str(cause) for cause, _ in found})) > 1:
        raise WorkspaceError(
            f"{len(causes)} changed constants or helpers are named {name}. Name one: {', '.join(causes)}."
        )
    # A helper may be bound to a decision of its own, which the same change drifted.
    itself = [each for each in regions if any(is_own_change(each, cause) for cause, _ in found[:1])]
    return [region for _, region in found] + itself


def is_own_change(region: RegionReport, helper: Cause) -> bool:
    """Whether the region is that helper, and nothing but its own code has changed."""
    is_helper = region.region.kind == "symbol" and (region.path, region.symbol) == helper
    return is_helper and bool(region.changes) and not any(change.cause for change in region.changes)
