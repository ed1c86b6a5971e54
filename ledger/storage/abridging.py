"""Which of a decision's verdicts a ledger can leave unread, and still fold to the same decision.

Every other kind of event is kept. Of each region's verdicts, these are:

- the newest, those that it replaced, and its rivals (see `status.sole_approval`);
- the first on each wording, which fixes the order of the regions and of the wordings;
- any that is undone or renewed, that unbinds the region, or that is on a scope.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bicameral.ledger.abridged import LeftOut
from bicameral.ledger.events import Event
from bicameral.ledger.model import Scope
from bicameral.ledger.status import is_rival


class Outline(NamedTuple):
    """Of a verdict that may be left out."""

    clock: int
    id: str
    checksum: int
    author: str
    region_id: str
    value: str
    revision: str
    replaces: Sequence[str]
    content_hash: object
    fingerprint: object


def outline_of(event: Event, checksum: int) -> Outline | None:
    data = event.data
    if event.type != "judged" or not may_be_left_out(data["verdict"], data["anchor"]["kind"]):
        return None
    said = data["region_id"], data["verdict"], data["revision"], data["replaces"] or ()
    code = data["capture"].get("content_hash"), data["capture"].get("fingerprint")
    return Outline(event.clock, event.id, checksum, event.author, *said, *code)


def may_be_left_out(verdict: str, kind_of_region: str) -> bool:
    return verdict != "not_relevant" and kind_of_region != Scope.KIND


def abridge(verdicts: Iterable[Outline], others: Sequence[Event]) -> tuple[set[str], dict[str, LeftOut]]:
    """The ids of the verdicts to keep, and by region what is left out. `others` may undo or renew some."""
    named = {event_id for each in others if each.type == "undone" for event_id in each.data["events"]}
    kept = named | {each.data["verdict_id"] for each in others if each.type == "renewed"}
    by_region = defaultdict[str, list[Outline]](list)
    for verdict in sorted(verdicts):
        by_region[verdict.region_id].append(verdict)
    for of_region in by_region.values():
        # Whether an undone verdict stands is for the fold to say, so either may be the newest.
        standing = [each for each in of_region if each.id not in named]
        kept.update({each.revision: each.id for each in reversed(standing)}.values())
        for newest in [*standing[-1:], *(each for each in of_region if each.id in named)]:
            kept.update(_bearing_on(newest, of_region))
    left_out = {}
    for region_id, of_region in by_region.items():
        if rest := [each for each in of_region if each.id not in kept]:
            left_out[region_id] = LeftOut(
                sum([each.checksum or 1 for each in rest]),  # as `Event.checksum` has them
                "drifted" in {each.value for each in rest},
                sorted({each.author for each in rest}),
            )
    return kept, left_out


def _bearing_on(newest: Outline, verdicts: Sequence[Outline]) -> set[str]:
    replaced, rivals = {newest.id}, set()
    for each in reversed(verdicts):
        if each.id in replaced:
            replaced.update(each.replaces)
        elif each.content_hash == newest.content_hash and is_rival(each.value, each.fingerprint, newest.fingerprint):
            rivals.add(each.id)
    return replaced | rivals
