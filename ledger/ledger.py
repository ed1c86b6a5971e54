"""The folded ledger, and finding decisions in it."""

from collections.abc import Collection, Sequence

from bicameral.ledger.errors import UnknownDecision
from bicameral.ledger.events import Event, Problem
from bicameral.ledger.model import Decision, SourceRecord


class Ledger:
    def __init__(self, events: list[Event], problems: Sequence[Problem]) -> None:
        self.events_at_hand = events  # a stored ledger leaves old verdicts out, but has every other kind of event
        self.problems = problems
        self.clock = events[-1].clock if events else 0
        self.is_whole = True  # False when only some decisions were read
        self.stamp = ""  # of the store when it was read; empty for a ledger that came from no store
        self.by_id: dict[str, Decision] = {}  # retracted ones included
        self.aliases: dict[str, str] = {}  # a merged id to the id that was kept
        self.sources: dict[str, SourceRecord] = {}  # by ref
        self.purged = {event.subject for event in events if event.type == "purged"}

    @property
    def events(self) -> list[Event]:
        """All of them, which takes as long as the ledger is old."""
        return self.events_at_hand

    @property
    def standing_events_at_hand(self) -> list[Event]:
        """Without those that were undone."""
        return without_undone(self.events_at_hand)

    @property
    def decisions(self) -> list[Decision]:
        """Oldest first, superseded ones included and retracted ones left out."""
        return [decision for decision in self.by_id.values() if decision.retraction is None]

    def events_about(self, subjects: Collection[str]) -> list[Event]:
        return [event for event in self.events if event.subject in subjects]

    def subjects_unlike(self, other: "Ledger") -> set[str]:
        """At least those whose events differ between the two."""
        return {event.subject for ledger in (self, other) for event in ledger.events_at_hand}

    def get(self, decision_id: str) -> Decision | None:
        return self.by_id.get(self.aliases.get(decision_id, decision_id))

    def find(self, prefix: str) -> Decision:
        """The decision that an id or a unique prefix names, with or without its `d-`."""
        prefix = prefix.strip().lower()
        wanted = prefix if prefix.startswith("d-") else f"d-{prefix}"
        if exact := self.get(wanted):
            return exact
        if wanted == "d-":
            raise UnknownDecision("No decision id was given. `bicameral list` shows the ids.")
        ids = {self.aliases.get(each, each) for each in (*self.by_id, *self.aliases) if each.startswith(wanted)}
        if len(ids) == 1:
            return self.by_id[ids.pop()]
        if ids:
            raise UnknownDecision(
                f"{prefix!r} fits {len(ids)} decisions: {self._describe(sorted(ids))}. Give more of the id."
            )
        if any(each.startswith(wanted) for each in self.purged):
            raise UnknownDecision(f"The decision {prefix!r} was purged, so nothing is left of it.")
        near = self._near(wanted, prefix)
        hint = f"Did you mean {self._describe(near)}?" if near else "`bicameral list` shows the ids."
        raise UnknownDecision(f"No decision has the id {prefix!r}. {hint}")

    def successors(self, decision: Decision) -> list[str]:
        """The chain of ids that supersede it, nearest first."""
        chain: list[str] = []
        current: Decision | None = decision
        while current and current.superseded_by and current.superseded_by not in chain:
            chain.append(current.superseded_by)
            current = self.get(current.superseded_by)
        return chain

    def _near(self, wanted: str, words: str) -> list[str]:
        from rapidfuzz import process

        similar = [match[0] for match in process.extract(wanted, list(self.by_id), limit=3, score_cutoff=70)]
        return similar or [each.id for each in self.decisions if len(words) > 3 and words in each.text.lower()]

    def _describe(self, decision_ids: list[str]) -> str:
        return ", ".join(f"{each} ({self.by_id[each].text[:50]})" for each in decision_ids[:4])


def without_undone(events: list[Event]) -> list[Event]:
    """One can take back only one's own events, and never a purge."""
    undone = {
        (event_id, each.subject, each.author, each.surface)
        for each in events
        if each.type == "undone"
        for event_id in each.data["events"]
    }
    if not undone:
        return events
    return [e for e in events if (e.id, e.subject, e.author, e.surface) not in undone or e.type in ("purged", "undone")]
