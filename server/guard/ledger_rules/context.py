"""Decisions that arrive unasked: with a prompt, and with the first read or edit of a file."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TypeVar

from bicameral.ledger.text import one_line
from bicameral.server.guard.digests import digest
from bicameral.server.guard.events import Response
from bicameral.server.guard.ledger_rules.access import surveyed
from bicameral.server.guard.ledger_rules.wording import MAX_DECISIONS, decision_list, rule_list
from bicameral.server.guard.run import Run
from bicameral.server.guard.store import DAY_SECONDS
from bicameral.server.workspace.api.affected import bound_in, rules_over, urgency_of
from bicameral.server.workspace.api.edits import Report, Snapshot, Workspace

_MAX_TOPIC_CHARACTERS = 4000
# By then a host has often summarised the conversation, and the decision with it.
_REMEMBERED_PROMPTS = 20

T = TypeVar("T")


def for_prompt(run: Run, workspace: Workspace) -> Response:
    # Ranking is too slow to import for an edit check.
    from bicameral.server.workspace.api.search import preflight_without_index, proposed_again

    _count_prompt(run)
    snapshot = surveyed(workspace.snapshot())
    found = preflight_without_index(snapshot, run.event.text[:_MAX_TOPIC_CHARACTERS])
    heading = "Bicameral: the team's decisions that bear on this request. Keep to them, or tell the user why not."
    reports = _untold(run, {_state_of(each.report): each.report for each in found.decisions})
    listing = decision_list(heading, reports, run.event.text)
    messages = _untold(run, {digest(each.message): each.message for each in found.divergences[:3]})
    conflicts = [f"These disagree, so ask the user: {' '.join(message.split())}" for message in messages]
    rejections = [
        f'{each.report.decision.id} rejected this option: "{one_line(str(option), 400)}"'
        for each in found.decisions
        for option in proposed_again(run.event.text[:_MAX_TOPIC_CHARACTERS], each.report.decision)
    ]
    return Response(context="\n".join(filter(None, [listing, *rejections[:3], *conflicts])))


def for_files(run: Run, near: Snapshot, paths: Sequence[str]) -> Response:
    by_path = {path: [each for each in bound_in(near, [path]) if each.decision.is_live] for path in paths}
    reports = sorted(
        {report.decision.id: report for reports in by_path.values() for report in reports}.values(),
        key=lambda report: (not report.regions, not report.decision.signoff, urgency_of(report)),
    )
    concerned = [path for path in paths if by_path[path]]
    ruling = {f"rule {decision.id} {terms.label}": (decision, terms) for decision, terms in rules_over(near, paths)}
    if concerned:
        with run.changing_session() as session:
            shown = session.shown_paths.setdefault(run.event.agent, [])
            shown += [each for each in concerned if each not in shown]
    reports, rules = _untold(run, {_state_of(each): each for each in reports}), _untold(run, ruling)
    heading = f"Bicameral: the team's decisions about {', '.join(concerned)}. Keep to them, or tell the user why not."
    parts = [decision_list(heading, reports, " ".join(concerned))] if reports else []
    if rules:
        parts += ["Bicameral: the team's rules over this code, and over new code beside it.", *rule_list(rules)]
    return Response(context="\n".join(parts))


def _untold(run: Run, items: Mapping[str, T]) -> list[T]:
    """Those that this agent wasn't given lately. As many as a list shows then count as given."""
    if not items:
        return []
    with _told(run) as by_agent:
        told = by_agent.setdefault(run.event.agent, {})
        news = [key for key in items if key not in told]
        told |= dict.fromkeys(news[:MAX_DECISIONS], _REMEMBERED_PROMPTS)
    return [items[key] for key in news]


def _count_prompt(run: Run) -> None:
    with _told(run) as by_agent:
        for agent, told in by_agent.items():
            by_agent[agent] = {key: left - 1 for key, left in told.items() if left > 1}


def _told(run: Run) -> AbstractContextManager[dict[str, dict[str, int]]]:
    """By agent, and by a decision's or rule's state: for how many more prompts. One conversation spans work trees."""
    return run.store.changing(f"told {digest(run.event.session)}", DAY_SECONDS)


def _state_of(report: Report) -> str:
    decision = report.decision
    return f"{decision.id} {decision.shown_revision} {report.status} {bool(decision.signoff)}"
