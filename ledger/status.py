"""The status rule: a pure function of a decision and of which verdicts judged the code as it is now."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

from bicameral.ledger.abridged import at_hand
from bicameral.ledger.model import Decision, Region, Verdict

RegionStatus = Literal["drifted", "pending", "reflected"]
Status = Literal["drifted", "gap", "pending", "ungrounded", "reflected", "superseded"]

STATUSES_BY_URGENCY: tuple[Status, ...] = ("drifted", "gap", "pending", "ungrounded", "reflected", "superseded")


class Ruling(NamedTuple):
    status: RegionStatus
    standing: list[Verdict]  # on the present code, the deciding one last; more than one if given concurrently
    departed_from: Sequence[Verdict] = ()  # with none standing, the verdicts on other code that make this drift


def in_plain_words(status: Status) -> str:
    """For a reader who hasn't met the statuses."""
    return "open question" if status == "gap" else status


def rule_on_region(decision: Decision, region: Region, on_present_code: Collection[str]) -> Ruling:
    """`on_present_code` holds the event ids of the verdicts whose code is the code in view."""
    present = region.verdicts_with_ids(on_present_code)
    return _rule(decision, present, _on_other_code(region, on_present_code) if present else region.verdicts)


def rule_status(files_covered: int, unwaived_violations: int) -> RegionStatus:
    """A rule needs no verdict."""
    return "drifted" if unwaived_violations else "reflected" if files_covered else "pending"


def decision_status(decision: Decision, bindings: Iterable[RegionStatus]) -> Status:
    if decision.superseded:
        return "superseded"
    if decision.is_open_question:
        return "gap"
    statuses: list[Status] = list(bindings)
    return min(statuses, key=STATUSES_BY_URGENCY.index, default="ungrounded")


def standing_approvals(region: Region) -> list[Verdict]:
    """Those whose code no verdict has called a violation since, or concurrently. The latest wording's come last."""
    verdicts = unreplaced(region.verdicts)
    violations = [each.capture.get("content_hash", each.event.id) for each in verdicts if _condemns_code(each)]
    approvals = (each for each in verdicts if each.value == "compliant")
    kept = [each for each in approvals if each.capture.get("content_hash") not in violations]
    return sorted(kept, key=lambda verdict: verdict.generation)


def is_outdated(verdict: Verdict, region: Region) -> bool:
    """Whether the region was judged on a later wording, so that going back to this verdict's code clears nothing."""
    return any(other.generation > verdict.generation for other in at_hand(region.verdicts))


def sole_approval(region: Region) -> list[Verdict]:
    """The newest verdict, after those that it replaced, if it approves its code and no other speaks of that code.

    While the code is as it stored it, the older verdicts then needn't be read.
    """
    verdicts = at_hand(region.verdicts)
    if not verdicts or (newest := verdicts[-1]).value != "compliant" or is_outdated(newest, region):
        return []
    event_ids, code = set(with_replaced(verdicts, [newest.event.id])), newest.event.capture
    for other in verdicts:
        is_alike = other.event.id not in event_ids and other.capture.get("content_hash") == code.get("content_hash")
        if is_alike and is_rival(other.value, other.capture.get("fingerprint"), code.get("fingerprint")):
            return []
    return [each for each in verdicts if each.event.id in event_ids]


def is_rival(value: str, fingerprint: object, approved_fingerprint: object) -> bool:
    """Of a verdict with an approval's `content_hash`. One that calls the code a violation is never passed over."""
    return value == "drifted" or fingerprint == approved_fingerprint


def cleared_by_agent_alone(decision: Decision, region: Region, on_present_code: Collection[str]) -> bool:
    """Whether a ratified decision would be drifted here, but for an agent's word."""
    if not (decision.is_live and decision.ratifications and region.verdicts):
        return False
    if region.removal:
        return region.removal.by_agent
    present = region.verdicts_with_ids(on_present_code)
    on_other_code = _on_other_code(region, on_present_code) if present else region.verdicts
    if _rule(decision, present, on_other_code).status == "drifted":
        return False
    if by_people := [verdict for verdict in present if not verdict.event.by_agent]:
        return _rule(decision, by_people, on_other_code).status == "drifted"
    if _rule(decision, present[:1], on_other_code).status == "drifted":
        return True
    # An agent's first look at a new binding cleared nothing.
    return at_hand(region.verdicts)[0] not in present or any(verdict.value == "drifted" for verdict in present)


def ended_by_agent_alone(decision: Decision, successor: Decision | None) -> bool:
    """Whether a ratified decision is out of force on an agent's word, which silences its drift as a verdict would."""
    if decision.is_live or not decision.ratifications:
        return False
    endings = [decision.retraction] if decision.retraction else []
    endings += [event for event in at_hand(decision.timeline) if event.type == "superseded" and decision.superseded]
    approvals = [each.event for each in successor.ratifications] if successor else []
    return all(event.by_agent for event in endings + approvals)


def unreplaced(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """A verdict replaces those on the same code. It may cover more than they did, so only it is compared."""
    replaced = {event_id for verdict in verdicts for event_id in verdict.event.data["replaces"]}
    return [verdict for verdict in verdicts if verdict.event.id not in replaced] or list(verdicts)


def with_replaced(verdicts: Sequence[Verdict], event_ids: Iterable[str]) -> list[str]:
    """The ids of these verdicts and of all that they replaced, oldest first."""
    found = set(event_ids)
    for verdict in reversed(verdicts):
        if verdict.event.id in found:
            found.update(verdict.event.data["replaces"])
    return [verdict.event.id for verdict in verdicts if verdict.event.id in found]


def _condemns_code(verdict: Verdict) -> bool:
    """A verdict against leaving code unused says nothing against the code."""
    return verdict.value == "drifted" and not verdict.capture.get("unused")


def _on_other_code(region: Region, on_present_code: Collection[str]) -> list[Verdict]:
    """At least those on a later wording than the present code's. Old ones are read only if there are such."""
    verdicts = at_hand(region.verdicts)
    latest = max(each.generation for each in verdicts)
    is_behind = any(each.generation < latest for each in region.verdicts_with_ids(on_present_code))
    return [each for each in (region.verdicts if is_behind else verdicts) if each.event.id not in on_present_code]


def _rule(decision: Decision, present: list[Verdict], on_other_code: Sequence[Verdict]) -> Ruling:
    if not present:
        return Ruling("drifted" if on_other_code else "pending", [], on_other_code)
    standing = unreplaced(present)
    standing.sort(key=lambda each: (each.value == "drifted", each.revision == decision.revision, each.generation))
    if standing[-1].value == "drifted":
        return Ruling("drifted", standing)
    if standing[-1].revision == decision.revision:
        return Ruling("reflected", standing)
    # Other code was judged on a later wording, so this code is a step back and not work that awaits a look.
    later = [verdict for verdict in on_other_code if verdict.generation > standing[-1].generation]
    return Ruling("drifted", [], later) if later else Ruling("pending", standing)
