"""Which offers go into a menu, and in what order: all of them for one decision, and a short list for a quick fix."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsprotocol import types

from bicameral.server.lsp import offers
from bicameral.server.lsp.client import SHOW_ACTIONS, Client
from bicameral.server.lsp.session import Viewed
from bicameral.server.workspace.api.editor import BufferSnapshot, Marked
from bicameral.server.workspace.api.status import RegionReport, Report, cause_of
from bicameral.server.workspace.api.writing import Group

MOST_CAUSES = 2
MOST_JUDGED_APART = 2
MOST_DECISIONS = 5

Offered = tuple[types.Command, Marked | None]


class Subject(NamedTuple):
    """A decision at the cursor."""

    report: Report
    region: RegionReport | None
    marked: Marked | None  # the diagnostic that shows it there


def menu(client: Client, viewed: Viewed, report: Report, region: RegionReport | None) -> list[types.Command]:
    """For a lens or a list item: the region, or else the decision's worst one."""
    uri, scene = viewed.project.uri(viewed.path), viewed.scene
    commands: list[types.Command] = []
    if chosen := region or next(iter(report.regions_worst_first), None):
        commands += _on_region(client, scene.snapshot, chosen, uri)
        commands += offers.former_place_offers(scene.snapshot, chosen, uri)
    if region is None and any(rule.unwaived for rule in report.rules):
        commands.append(offers.offer("Go to its first violation", "openCode", decision_id=report.decision.id, uri=uri))
    commands += offers.decision_offers(client, report, uri)
    if region is None:
        commands += offers.code_offers(report, scene.overview.suggestions.get(report.decision.id, ()), uri)
    return commands


def quick_fixes(client: Client, viewed: Viewed, subjects: Sequence[Subject]) -> Iterator[Offered]:
    if len(subjects) == 1:
        yield from ((command, subjects[0].marked) for command in _for_one(client, viewed, subjects[0]))
    elif _fit_whole(client, subjects):
        yield from ((command, each.marked) for each in subjects for command in _for_one(client, viewed, each))
    else:
        yield from _for_several(client, viewed, subjects)


def _fit_whole(client: Client, subjects: Sequence[Subject]) -> bool:
    """Some plain clients can't open a second menu, so they get two decisions that share no cause in full."""
    has_cause = any(region and _shared_cause(region) for _, region, _ in subjects)
    return len(subjects) <= MOST_JUDGED_APART and not has_cause and SHOW_ACTIONS not in client.own_commands


def _for_one(client: Client, viewed: Viewed, subject: Subject) -> list[types.Command]:
    """On drift, what doesn't settle it is a step away, where the client has a good menu for that."""
    (report, region, _), uri = subject, viewed.project.uri(viewed.path)
    if subject.marked and subject.marked[0].violation:  # its regions are elsewhere, and not the matter here
        return list(offers.decision_offers(client, report, uri))
    if region is None:
        return menu(client, viewed, report, region)
    commands = list(_on_region(client, viewed.scene.snapshot, region, uri))
    if region.status == "drifted" and SHOW_ACTIONS in client.own_commands:
        return [*commands, offers.menu_offer("More", report, region, uri)]
    return [*commands, *offers.decision_offers(client, report, uri)]


def _for_several(client: Client, viewed: Viewed, subjects: Sequence[Subject]) -> Iterator[Offered]:
    """One verdict for each group, one way to undo it all, and a row for each decision that opens its own menu."""
    uri, snapshot = viewed.project.uri(viewed.path), viewed.scene.snapshot
    regions = [(region, marked) for _, region, marked in subjects if region and region.decision.is_in_force]
    grouped: set[tuple[str, str]] = set()
    causes = {cause: (region, marked) for region, marked in regions if (cause := _shared_cause(region))}
    for cause, (_, marked) in list(causes.items())[:MOST_CAUSES]:
        members = Group(cause=cause).awaiting(snapshot)
        if commands := list(offers.cause_offers(cause, members, uri)):
            grouped |= {(each.decision.id, each.id) for each in members}
            yield from ((command, marked) for command in commands)
    apart = [(each, marked) for each, marked in regions if (each.decision.id, each.id) not in grouped]
    awaiting = [(each, marked) for each, marked in apart if each.status != "reflected" and not each.standing]
    for region, marked in (awaiting or ([] if grouped else apart))[:MOST_JUDGED_APART]:
        yield from ((command, marked) for command in offers.verdict_offers(region, uri))
    drifted = [(each, marked) for each, marked in regions if each.status == "drifted" and each.compared]
    # The one with the fewest changes undoes what is under the cursor, and the least besides.
    for region, marked in sorted(drifted, key=lambda each: len(each[0].changes))[:1]:
        about = _shared_cause(region).rpartition(":")[2] or region.symbol or region.label
        yield from ((command, marked) for command in offers.undoing_offers(client, snapshot, region, uri, about))
    for report, shown, marked in subjects[:MOST_DECISIONS]:
        yield offers.menu_offer("Review", report, shown, uri), marked


def _on_region(client: Client, snapshot: BufferSnapshot, region: RegionReport, uri: str) -> Iterator[types.Command]:
    if (cause := _shared_cause(region)) and not region.standing:
        yield from offers.cause_offers(cause, Group(cause=cause).awaiting(snapshot), uri)
    yield from offers.region_offers(client, snapshot, region, uri)


def _shared_cause(region: RegionReport) -> str:
    cause = cause_of(region)
    return str(cause) if cause and not region.is_held else ""
