"""The status rule: a pure function of a decision and of which verdicts judged the code as it is now."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from bicameral.ledger.model import Decision, Region, Verdict

RegionStatus = Literal["drifted", "pending", "reflected"]
Status = Literal["drifted", "gap", "pending", "ungrounded", "reflected", "superseded"]

STATUSES_BY_URGENCY: tuple[Status, ...] = ("drifted", "gap", "pending", "ungrounded", "reflected", "superseded")


class Ruling(NamedTuple):
    status: RegionStatus
    standing: list[Verdict]  # on the present code, the deciding one last; more than one if given concurrently


def rule_on_region(decision: Decision, region: Region, on_present_code: Collection[str]) -> Ruling:
    """`on_present_code` holds the event ids of the verdicts whose code is the code in view."""
    verdicts = [verdict for verdict in region.verdicts if verdict.event.id in on_present_code]
    if not verdicts:
        return Ruling("drifted" if region.verdicts else "pending", [])
    replaced = {event_id for verdict in verdicts for event_id in verdict.event.data["replaces"]}
    standing = [verdict for verdict in verdicts if verdict.event.id not in replaced] or verdicts
    standing.sort(key=lambda verdict: (verdict.value == "drifted", verdict.revision == decision.revision))
    if standing[-1].value == "drifted":
        return Ruling("drifted", standing)
    return Ruling("reflected" if standing[-1].revision == decision.revision else "pending", standing)


def decision_status(decision: Decision, regions: Iterable[RegionStatus]) -> Status:
    if decision.superseded:
        return "superseded"
    if decision.is_open_question:
        return "gap"
    statuses: list[Status] = list(regions)
    return min(statuses, key=STATUSES_BY_URGENCY.index, default="ungrounded")


def verified_verdict(region: Region) -> Verdict | None:
    """The verdict that drift is measured from: the latest approval, or else the latest verdict."""
    approvals = [verdict for verdict in region.verdicts if verdict.value == "compliant"]
    return (approvals or region.verdicts)[-1] if region.verdicts else None


def cleared_by_agent_alone(decision: Decision, region: Region, on_present_code: Collection[str]) -> bool:
    """Whether a ratified decision would be drifted here, but for an agent's word."""
    if not (decision.is_live and decision.ratifications and region.verdicts):
        return False
    if region.removal:
        return region.removal.by_agent
    present = [verdict for verdict in region.verdicts if verdict.event.id in on_present_code]
    if rule_on_region(decision, region, on_present_code).status == "drifted":
        return False
    by_people = [verdict.event.id for verdict in present if not verdict.event.by_agent]
    if by_people:
        return rule_on_region(decision, region, by_people).status == "drifted"
    # An agent's first look at a new binding cleared nothing.
    return region.verdicts[0] not in present or any(verdict.value == "drifted" for verdict in present)


def ended_by_agent_alone(decision: Decision, successor: Decision | None) -> bool:
    """Whether a ratified decision is out of force on an agent's word, which silences its drift as a verdict would."""
    if decision.is_live or not decision.ratifications:
        return False
    endings = [decision.retraction] if decision.retraction else []
    endings += [event for event in decision.timeline if event.type == "superseded" and decision.superseded]
    approvals = [each.event for each in successor.ratifications] if successor else []
    return all(event.by_agent for event in endings + approvals)
