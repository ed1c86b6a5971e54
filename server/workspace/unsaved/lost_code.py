"""Bound code that is gone, and what may have taken its place."""

from bicameral.locator.following.place import same_sort
from bicameral.locator.model import Symbol
from bicameral.server.workspace.status.location import anchor_of
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.snapshot import Snapshot

MOST_STAND_INS = 2


def may_be_gone(region: RegionReport) -> bool:
    """Gone, or found by its likeness alone, which may be wrong."""
    return region.status == "drifted" and (region.is_removed or region.is_guess)


def lost_regions(report: Report) -> list[RegionReport]:
    return list(filter(may_be_gone, report.regions_with("drifted")))


def lost_name(region: RegionReport) -> str:
    """What it was called, though a guess has another name."""
    anchor = anchor_of(region.region.placements[-1])
    return anchor.symbol if anchor.kind in ("symbol", "key") else region.label


def stand_ins(snapshot: Snapshot, region: RegionReport) -> list[Symbol]:
    """In the region's file: the guess, or else the symbols that have appeared between its former neighbours."""
    code, anchor = snapshot.view.code(region.path), anchor_of(region.region.placements[-1])
    if code is None or anchor.kind not in ("symbol", "key"):
        return []
    if not region.is_removed:
        return [each for each in code.symbols_named(region.symbol) if each.start_line == region.lines[0]]
    parent = anchor.symbol.rpartition(".")[0]
    siblings = [each for each in code.symbols if each.name.rpartition(".")[0] == parent]
    names = ["", *(each.own_name for each in siblings), ""]
    if len(anchor.neighbours) != 2 or not set(anchor.neighbours) <= set(names):
        return []
    above, below = anchor.neighbours
    between = siblings[names.index(above) : names.index(below, 1) - 1]
    return [each for each in between if same_sort(each.kind, anchor.type)][:MOST_STAND_INS]
