"""All that a branch did to the ledger, each beside the drift that it excused."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bicameral.ledger.events import Event
from bicameral.ledger.ids import comparable
from bicameral.ledger.model import Binding, Decision, Region, Rule
from bicameral.ledger.storage.event_files import EVENTS_FOLDER
from bicameral.server.workspace.checking.blind_spots import has_no_history
from bicameral.server.workspace.checking.excuses import Excuses, binding_id_of, concerns, spot_of
from bicameral.server.workspace.checking.losses import altered_events, lost_events
from bicameral.server.workspace.checking.sides import Sides
from bicameral.server.workspace.settings import CONFIG_PATH
from bicameral.server.workspace.status.as_json import describe_event
from bicameral.server.workspace.status.findings import Finding
from bicameral.server.workspace.status.rule_reports import terms_of

# These can't loosen a decision. A type that isn't listed here or in `_loosens` is taken to.
_HARMLESS = (
    "approved",
    "cited",
    "dismissed",
    "helper_watched",
    "ratified",
    "restored",
    "rule_added",
    "rule_dismissed",
    "suggested",
    "unwaived",
)


class LedgerChange(NamedTuple):
    kind: str  # the event's type, `events_lost` or `settings_changed`
    decision_id: str | None
    author: str
    summary: str
    decision: Decision | None = None  # None too if it was purged, whose words must go no further
    event: Event | None = None
    reason: str = ""
    excused: Sequence[Finding] = ()  # what would be wrong with the code, but for the branch's events
    is_ratified: bool = False
    needs_review: bool = False
    is_forbidden: bool = False  # no approval lets it through
    approved_by: str = ""
    once_approved_by: str = ""  # whose approval a later change voided
    place: str = ""  # the region or rule, as `summary` names it
    former_words: str = ""  # of a decision that it rewords

    @property
    def by_agent(self) -> bool:
        return bool(self.event and self.event.by_agent)

    @property
    def actor(self) -> str:
        return f"an agent for {self.author}" if self.by_agent else self.author or "someone"

    @property
    def sentence(self) -> str:
        why = f": “{self.reason}”" if self.reason else ""
        approval = f". {self.approval(str)}" if self.approval(str) else ""
        return f"{self.summary.removesuffix('.')}, by {self.actor}{why}{approval}"

    def approval(self, shown: Callable[[str], str]) -> str:
        """`shown` formats the approver's name."""
        if self.once_approved_by:
            return f"The code or the wording has changed since {shown(self.once_approved_by)} approved it"
        return f"Approved by {shown(self.approved_by)}" if self.approved_by else ""

    @property
    def is_weighty(self) -> bool:
        return bool(self.excused or self.needs_review or self.is_forbidden) or self.kind == "settings_changed"

    @property
    def is_routine(self) -> bool:
        """As recording or binding a decision is. An approval is shown with what it approves."""
        return not self.is_weighty and self.kind != "approved"

    @property
    def awaits_review(self) -> bool:
        return self.needs_review and not self.approved_by


def ledger_changes(sides: Sides, excuses: Excuses) -> list[LedgerChange]:
    if not (sides.tip and sides.is_team):
        return []
    changes = [
        *_of_settings(sides),
        *_of_losses(sides),
        *(_of_event(sides, excuses, each) for each in sides.added_events),
    ]
    explained = {(each.decision_id, spot_of(finding)) for each in changes for finding in each.excused}
    explained_by_loss = {each.decision_id for each in changes if each.is_forbidden}

    def with_unexplained(change: LedgerChange) -> LedgerChange:
        """Where drift went away and no event looks like the cause, any of the decision's may be."""
        if change.event is None or change.kind == "approved" or change.decision_id in explained_by_loss:
            return change
        found = [
            each for each in excuses.of(change.event.subject) if (change.decision_id, spot_of(each)) not in explained
        ]
        return change._replace(excused=[*change.excused, *found], needs_review=change.is_ratified) if found else change

    return list(map(with_unexplained, changes))


def _of_settings(sides: Sides) -> Iterator[LedgerChange]:
    own, starts = sides.own, sides.starts
    if not own.is_team and any(each.is_team for each in starts):
        summary = "left team mode, which hides the ledger from every clone"
        # With no settings and no event files, the loss of the events says it all.
        if own.settings.mode:
            yield LedgerChange("settings_changed", None, sides.author_of(CONFIG_PATH), summary, is_forbidden=True)
    if not own.settings.is_strict and any(each.settings.is_strict for each in starts):
        summary = "turned `drift: strict` off, so minor changes no longer drift"
        is_ratified = any(each.ratifications and each.is_live for each in sides.base_ledger.decisions)
        change = LedgerChange("settings_changed", None, sides.author_of(CONFIG_PATH), summary)
        yield change._replace(is_ratified=is_ratified, needs_review=is_ratified)


def _of_losses(sides: Sides) -> Iterator[LedgerChange]:
    ledger, base = sides.head.ledger, sides.base_ledger
    gone = [] if has_no_history(sides) else lost_events(sides.start_ledger, ledger)
    by_decision: defaultdict[Decision | None, dict[str, Event]] = defaultdict(dict)
    for event in (*gone, *altered_events(base, ledger)):
        by_decision[base.get(event.subject)][event.id] = event
    author = sides.author_of(EVENTS_FOLDER) if by_decision else ""
    for decision, events in by_decision.items():
        types = ", ".join(dict.fromkeys(event.type for event in events.values()))
        summary = f"deleted, damaged or rewrote {len(events):,} of the base's events ({types})"
        decision_id = decision.id if decision else None
        change = LedgerChange("events_lost", decision_id, author, summary, decision, is_forbidden=True)
        yield change._replace(is_ratified=bool(decision and decision.ratifications))


def _of_event(sides: Sides, excuses: Excuses, event: Event) -> LedgerChange:
    decision, earlier = sides.head.ledger.get(event.subject), excuses.earlier_forms(event.subject)
    is_purged = event.subject in sides.head.ledger.purged
    # One whose recording was undone is known only at the base.
    decision = None if is_purged else decision or next(iter(earlier), None)
    decision_id = decision.id if decision else event.subject if event.subject.startswith("d-") else None
    is_ratified = any(each.ratifications for each in (*earlier, *filter(None, [decision])))
    reason = next(filter(None, map(event.data.get, ("explanation", "reason", "note"))), "")
    binding = decision.bindings.get(binding_id_of(event)) if decision else None
    summary = _summary(event, binding).removesuffix(f": {reason}") + _remark(sides, event)
    change = LedgerChange(
        event.type, decision_id, event.author, summary, decision, event, str(reason), place=_place_of(binding)
    )
    if is_purged:
        change = change._replace(summary=event.type, reason="")
    if not earlier or not _loosens(sides, excuses, event, earlier):
        return change._replace(is_ratified=is_ratified)
    before = next((each for each in earlier if each.id == event.subject), earlier[0])
    if decision and decision.statement != before.statement:
        change = change._replace(former_words=before.statement)
    excused = [finding for finding in excuses.of(event.subject) if concerns(event, finding)]
    return change._replace(excused=excused, is_ratified=is_ratified, needs_review=is_ratified)


def _loosens(sides: Sides, excuses: Excuses, event: Event, earlier: list[Decision]) -> bool:
    """Whether the event may let code through that these decisions of the base wouldn't."""
    if event.type in _HARMLESS:
        return False
    if event.type == "undone":
        return not sides.added_identities.issuperset((each, event.subject) for each in event.data["events"])
    if event.identity not in sides.standing_identities:
        return False
    if event.type == "recorded":
        # Two people may read one source. With other words, it rewords the decision.
        same = [each for each in earlier if each.id == event.subject]
        return any(not _is_reading_of(event, each) for each in same)
    if not (binding_id := binding_id_of(event)):
        return True
    held = [each.bindings[binding_id] for each in earlier if binding_id in each.bindings]
    held = [binding for binding in held if binding.removal is None]
    if event.type != "judged" or event.data["verdict"] == "not_relevant":
        return bool(held)
    if held and excuses.has_moved(event.subject, binding_id):
        return True
    if event.data["verdict"] == "drifted":
        return False
    # A verdict on code that isn't here would clear the drift of some later branch.
    was_judged = any(isinstance(binding, Region) and binding.verdicts for binding in held)
    is_clearing = any(concerns(event, finding) for finding in excuses.of(event.subject))
    return is_clearing or (was_judged and not _is_on_present_code(sides, event))


def _is_reading_of(event: Event, decision: Decision) -> bool:
    first = decision.recorded.data
    is_same_kind = bool(event.data.get("question")) == decision.is_question
    return is_same_kind and comparable(event.data["text"]) == comparable(first["text"])


def _is_on_present_code(sides: Sides, verdict: Event) -> bool:
    decision = sides.head.ledger.get(verdict.subject)
    region = decision and decision.bindings.get(verdict.data["region_id"])
    return isinstance(region, Region) and verdict.id in sides.head.locations.of(region).verdicts


def _remark(sides: Sides, event: Event) -> str:
    """What a reviewer couldn't tell from the event's own words."""
    if event.type == "superseded" and (successor := sides.head.ledger.get(event.data.get("by", ""))):
        return f" (“{successor.statement}”)"
    if event.type == "undone":
        types = [
            each.type for each in sides.base_ledger.events_about([event.subject]) if each.id in event.data["events"]
        ]
        return f" (the base's events: {', '.join(types)})" if types else ""
    if event.type == "judged" and event.data["verdict"] == "compliant" and not _is_on_present_code(sides, event):
        return " (on another version of the code)"
    return ""


def _summary(event: Event, binding: Binding | None) -> str:
    if event.type == "source_read":
        return f"read {event.data['ref']}"
    summary, place = describe_event(event), _place_of(binding)
    if not (binding and place):
        return summary
    return summary.replace(binding.id, f"the rule {place}" if isinstance(binding, Rule) else place)


def _place_of(binding: Binding | None) -> str:
    if not (binding and binding.placements):
        return ""
    if isinstance(binding, Rule):
        return terms_of(binding).label
    return ":".join(filter(None, (binding.path, binding.symbol)))
