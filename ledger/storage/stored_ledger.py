"""The ledger of a checkpoint. It is folded from the events at hand, and reads older verdicts on request."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any

from bicameral.ledger.abridged import Abridged, LeftOut
from bicameral.ledger.events import Event, in_order
from bicameral.ledger.fold import fold, fold_into
from bicameral.ledger.ledger import Ledger
from bicameral.ledger.model import Decision, Region
from bicameral.ledger.storage.checkpoint import Checkpoint
from bicameral.ledger.storage.reading import events_at
from bicameral.ledger.storage.shelves import Shelf

HISTORIES_KEPT = 32


class StoredLedger(Ledger):
    def __init__(
        self, checkpoint: Checkpoint, shelf: Shelf, events: Iterable[Event], replaced: Collection[str] = ()
    ) -> None:
        """`events` are the dossiers' own, but for the subjects that are `replaced`, of which they are all."""
        problems = (shelf.problem(path, *each) for path, found in checkpoint.problems.items() for each in found)
        super().__init__(in_order(events), sorted(problems, key=lambda each: each[:2]))
        self.checkpoint = checkpoint
        self.clock = max([self.clock, *(each.clock for each in checkpoint.dossiers.values())])
        self._shelf = shelf
        self._replaced = frozenset(replaced)
        fold_into(self)
        # Not a method of the ledger, so that its decisions don't keep it alive.
        read_whole = lru_cache(HISTORIES_KEPT)(partial(_whole_decision, checkpoint, shelf))
        if any(each.left_out for each in checkpoint.dossiers.values()):
            for decision in self.by_id.values():
                self._mark_abridged(decision, partial(read_whole, decision.id))

    @property
    def events(self) -> list[Event]:
        return self.events_about({event.subject for event in self.events_at_hand})

    def events_about(self, subjects: Collection[str]) -> list[Event]:
        stored = {each for each in subjects if each not in self._replaced and self._is_abridged(each)}
        whole = (event for event in self.events_at_hand if event.subject in subjects and event.subject not in stored)
        return in_order([*whole, *_all_events(self.checkpoint, self._shelf, stored)])

    def subjects_unlike(self, other: Ledger) -> set[str]:
        if not isinstance(other, StoredLedger):
            return super().subjects_unlike(other)
        return self.checkpoint.subjects_unlike(other.checkpoint) | self._replaced | other._replaced

    def refolded(self, subjects: Collection[str], events: Sequence[Event]) -> "StoredLedger":
        """See `with_events_of`."""
        named = {*subjects, *self._replaced, *(other for event in events if (other := event.other_decision))}
        tied = self.checkpoint.tied_to(named)
        rest = [event for event in self.events_at_hand if event.subject not in tied]
        return StoredLedger(
            self.checkpoint, self._shelf, [*rest, *self.events_about(tied - {*subjects}), *events], tied
        )

    def _is_abridged(self, subject: str) -> bool:
        return subject in self.checkpoint.dossiers and not self.checkpoint.dossiers[subject].is_whole

    def _left_out(self, subject: str) -> dict[str, LeftOut]:
        dossier = None if subject in self._replaced else self.checkpoint.dossiers.get(subject)
        return {region_id: LeftOut(*each) for region_id, each in dossier.left_out.items()} if dossier else {}

    def _mark_abridged(self, decision: Decision, whole: Callable[[], Decision]) -> None:
        if own := self._left_out(decision.id).values():
            left_out = LeftOut(authors=[author for each in own for author in each.authors])
            decision.timeline = Abridged(decision.timeline, left_out, lambda: whole().timeline)
        for region in decision.bindings.values():
            # A region that was taken over has its predecessor's placements.
            if isinstance(region, Region) and (found := self._left_out(region.placements[-1].subject).get(region.id)):
                region.placements = Abridged(region.placements, found, partial(_of, whole, region.id, "placements"))
                if region.verdicts:
                    region.verdicts = Abridged(region.verdicts, found, partial(_of, whole, region.id, "verdicts"))


def joined(first: Ledger, second: Ledger) -> Ledger:
    """A new ledger with the events of both. Where two have one id, the second's stands."""
    if not (first.events_at_hand and second.events_at_hand):
        return with_events_of(first if first.events_at_hand else second, (), ())
    subjects = first.subjects_unlike(second)
    return with_events_of(first, subjects, [*first.events_about(subjects), *second.events_about(subjects)])


def with_events_of(ledger: Ledger, subjects: Collection[str], events: Iterable[Event]) -> Ledger:
    """A new ledger, in which these are all the events of these subjects."""
    if isinstance(ledger, StoredLedger):
        return ledger.refolded(subjects, list(events))
    return fold([*(event for event in ledger.events if event.subject not in subjects), *events])


def _whole_decision(checkpoint: Checkpoint, shelf: Shelf, decision_id: str) -> Decision:
    return fold(_all_events(checkpoint, shelf, checkpoint.tied_to([decision_id]))).by_id[decision_id]


def _all_events(checkpoint: Checkpoint, shelf: Shelf, subjects: Collection[str]) -> list[Event]:
    dossiers = (checkpoint.dossiers[each] for each in subjects if each in checkpoint.dossiers)
    return events_at(shelf, sorted({place for each in dossiers for place in each.places}), subjects)


def _of(whole: Callable[[], Decision], region_id: str, name: str) -> Sequence[Any]:
    items: Sequence[Any] = getattr(whole().bindings[region_id], name)
    return items
