"""The events of one call. Each step sees those before it, and they are stored together or not at all."""

from collections import defaultdict

from bicameral.ledger import ids
from bicameral.ledger.events import AGENT_SURFACES, Event, Json
from bicameral.ledger.fold import fold, take_over
from bicameral.ledger.model import Decision
from bicameral.ledger.text import timestamp_now
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.status.reports import Report
from bicameral.server.workspace.status.snapshot import Snapshot


class Batch:
    """`Workspace.commit` stores it. For a dry run, leave that out."""

    def __init__(self, snapshot: Snapshot, author: str, surface: str) -> None:
        self.snapshot = snapshot
        self.author = author
        self.surface = surface
        self.events: list[Event] = []
        self._new_events: defaultdict[str, list[Event]] = defaultdict(list)
        self._folded: dict[str, Decision | None] = {}

    @property
    def by_agent(self) -> bool:
        return self.surface in AGENT_SURFACES

    def emit(self, kind: str, subject: str, data: Json) -> None:
        clock = self.snapshot.ledger.clock + len(self.events) + 1
        event = Event(ids.new_event_id(), kind, subject, clock, timestamp_now(), self.author, self.surface, data)
        self.events.append(event)
        self._new_events[subject].append(event)
        self._folded.pop(subject, None)

    def get(self, decision_id: str) -> Decision | None:
        """By its full id, with this batch's events applied."""
        stored = self.snapshot.ledger.get(decision_id)
        decision_id = stored.id if stored else decision_id
        if decision_id not in self._new_events:
            return stored
        if decision_id not in self._folded:
            events = [*(stored.timeline if stored else ()), *self._new_events[decision_id]]
            folded = self._folded[decision_id] = fold(events).get(decision_id)
            if folded and stored:  # its own events don't hold what it took over
                for binding in stored.bindings.values():
                    if binding.predecessor:
                        take_over(folded, binding, binding.predecessor)
        return self._folded[decision_id]

    def find(self, prefix: str) -> Decision:
        """By id or unique prefix. A retracted decision takes no more events."""
        decision = self.get(prefix) or self.get(self.snapshot.ledger.find(prefix).id)
        if decision is None or decision.retraction:
            raise WorkspaceError(f"The decision {prefix} was retracted. Add it again to bring it back.")
        return decision

    def report(self, prefix: str) -> Report:
        return self.snapshot.report(self.find(prefix))
