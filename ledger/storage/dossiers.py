"""What a checkpoint keeps of one subject: the events that its fold needs, and where all of its lines are."""

import marshal
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from bicameral.ledger.abridged import LeftOut
from bicameral.ledger.events import TIES, Event
from bicameral.ledger.model import Rule
from bicameral.ledger.storage.abridging import Outline, abridge
from bicameral.ledger.storage.packed_events import PackedEvent, pack_event, unpack_events
from bicameral.ledger.storage.reading import Found, Parsed, events_at
from bicameral.ledger.storage.shelves import Place, Shelf

_NAMING_OTHERS = ("undone", "renewed", *TIES)
_ID = attrgetter("id")


class Dossier(NamedTuple):
    """Packed, so that a hook unpacks only the few that it needs."""

    packed_events: tuple[PackedEvent, ...]
    packed_places: bytes
    left_out: dict[str, tuple[Any, ...]]  # by region, the fields of a `LeftOut`
    is_whole: bool
    ties: tuple[tuple[str, str], ...]  # the type of each event that names another decision, and that decision
    has_rule: bool
    clock: int

    @classmethod
    def of(cls, subject: str, found: Found, shelf: Shelf, keep_all: bool) -> "Dossier":
        places, lines = zip(*found, strict=True)
        place_of = dict(zip(map(_ID, lines), places, strict=True))
        if len(place_of) < len(found):  # of two with one id, the later stands
            in_order = sorted(found, key=itemgetter(0))
            place_of = {line.id: place for place, line in in_order}
            lines = tuple({line.id: line for _, line in in_order}.values())
        parsed = [each for each in lines if type(each) is Parsed]
        outlines = [each for each in lines if type(each) is Outline]
        outlines += [each.outline for each in parsed if each.outline]
        naming = unpack_events(each.packed for each in parsed if each.type in _NAMING_OTHERS)
        left_out: dict[str, LeftOut] = {}
        if any(each.type == "purged" for each in parsed):
            # Lines may outlive their tombstone, as after a merge. Their words must not be copied anywhere.
            kept = {each.id for each in parsed if each.type in ("purged", "source_read")}
        elif keep_all or len(outlines) < 2:
            kept = set(place_of)
        else:
            kept, left_out = abridge(outlines, naming)
            kept.update(each.id for each in parsed if each.outline is None)
        packed = [each.packed for each in parsed if each.id in kept]
        skimmed = [place_of[each] for each in kept.difference(map(_ID, parsed)) if each in place_of]
        packed += [pack_event(each, each.checksum) for each in events_at(shelf, skimmed, [subject])]
        return cls(
            tuple(packed),
            marshal.dumps(places),
            {region_id: tuple(each) for region_id, each in left_out.items()},
            len(packed) == len(lines),
            tuple({(each.type, other) for each in naming if (other := each.other_decision)}),
            any(each.type == Rule.EVENT and each.id in kept for each in parsed),
            max(map(attrgetter("clock"), lines)),
        )

    @property
    def places(self) -> list[Place]:
        """A line of bicameral-mcp's is stored once for each of its events."""
        return list(dict.fromkeys(marshal.loads(self.packed_places)))

    def events(self) -> list[Event]:
        return unpack_events(self.packed_events)

    def holds(self, text: bytes) -> bool:
        """Anywhere but in its stored code."""
        return any(text in fields for fields, _ in self.packed_events)
