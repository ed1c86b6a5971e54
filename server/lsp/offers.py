"""What can be done about a decision or a region, likeliest first. Lenses, menus and code actions all offer these.

Each offer that writes names what was on show when it was made, so that it is refused once that has changed.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from lsprotocol import types

from bicameral.ledger.text import one_line
from bicameral.server.lsp.client import PROMPT, Client
from bicameral.server.lsp.markup import title
from bicameral.server.workspace.api.editor import (
    BufferSnapshot,
    Selection,
    lost_name,
    may_be_gone,
    restoration,
    stand_ins,
)
from bicameral.server.workspace.api.review import Candidate
from bicameral.server.workspace.api.search import Suggestion
from bicameral.server.workspace.api.status import RegionReport, Report, Snapshot, changed_helpers
from bicameral.server.workspace.api.writing import group_hash

MOST_HELPERS = 2


def offer(label: str, command: str, **argument: Any) -> types.Command:
    return types.Command(title(label), f"bicameral.{command}", arguments=[argument])


def prompt(
    label: str, question: str, value: str, command: str, field: str = "text", /, **argument: Any
) -> types.Command:
    asked = {
        "prompt": question,
        "value": value,
        "field": field,
        "command": f"bicameral.{command}",
        "argument": argument,
    }
    return types.Command(title(label), PROMPT, arguments=[asked])


def region_offers(client: Client, snapshot: BufferSnapshot, region: RegionReport, uri: str) -> Iterator[types.Command]:
    if not region.decision.is_in_force:
        return
    about = _about(region)
    if may_be_gone(region):
        yield from rebinding_offers(client, snapshot, region, uri)
    yield from verdict_offers(region, uri)
    yield from undoing_offers(client, snapshot, region, uri, about)
    for helper in changed_helpers(region)[:MOST_HELPERS]:
        yield offer(f"{helper.name} doesn't matter to: {about}", "ignoreHelper", **_at(region, uri), helper=str(helper))
    label = "Not relevant any more, so drop the binding" if may_be_gone(region) else "Not relevant here"
    yield offer(f"{label}: {about}", "resolve", **_judged(region, uri), verdict="not_relevant")


def verdict_offers(region: RegionReport, uri: str) -> Iterator[types.Command]:
    if region.is_removed or region.is_broken or not region.decision.is_in_force:
        return
    about, judged = _about(region), _judged(region, uri)
    if region.status != "reflected":
        label = "Still complies" if region.region.verdicts else "Complies"
        yield offer(f"{label}: {about}", "resolve", **judged, verdict="compliant")
    if not (region.standing and region.status == "drifted"):
        yield offer(f"Violates: {about}", "resolve", **judged, verdict="drifted")


def undoing_offers(
    client: Client, snapshot: BufferSnapshot, region: RegionReport, uri: str, about: str
) -> Iterator[types.Command]:
    """Restoring where that is safe, and the diff, which says why where it isn't."""
    if region.status != "drifted" or not region.compared:
        return
    at, undone = _at(region, uri), restoration(snapshot, region)
    if client.apply_edit and undone.replacements:
        shown = at | {"content_hash": region.content_hash}
        elsewhere = list(dict.fromkeys(each.path for each in undone.replacements if each.path != region.path))
        where = f", editing {one_line(' and '.join(elsewhere), 60)}" if elsewhere else ""
        if undone.kept:
            label = f"Undo the rest, and keep the new {one_line(', '.join(undone.kept), 40)}{where}: {about}"
            yield offer(label, "restore", **shown, keep_additions=True)
        else:
            yield offer(f"Restore the verified code{where}: {about}", "restore", **shown)
    if undone.obstacle and not undone.replacements:
        yield offer(f"Show the diff (no safe undo: {undone.obstacle}): {about}", "showDiff", **at)
    else:
        yield offer(f"Show the diff: {about}", "showDiff", **at)


def rebinding_offers(client: Client, snapshot: Snapshot, region: RegionReport, uri: str) -> Iterator[types.Command]:
    name, about, at = lost_name(region), _about(region), _at(region, uri)
    for symbol in stand_ins(snapshot, region):
        written = f"{region.path}:{symbol.name}:{symbol.start_line}"
        yield offer(f"Rebind {name} to {symbol.name}: {about}", "rebind", **at, region=written)
    if PROMPT in client.own_commands:
        question = f"Where is {name} now? Give path:symbol, or path:10-20"
        yield prompt(f"Rebind {name} to other code…: {about}", question, f"{region.path}:", "rebind", "region", **at)


def replacement_offers(
    lost: Sequence[RegionReport], new: RegionReport, selection: Selection, uri: str
) -> Iterator[types.Command]:
    """After code was bound to a decision that has lost some. Likely as not, it is meant to take that code's place."""
    for region in lost:
        label = f"Replace the lost {lost_name(region)} with it"
        argument = _at(region, uri) | {"selection": selection.to_json()}
        yield offer(label, "rebind", **argument)
        shown = argument | {"revision": new.decision.shown_revision}
        yield offer(f"{label}, and record that it complies", "rebind", **shown, verify=True)
    yield offer("Keep both", "openCode", **_at(new, uri))


def cause_offers(cause: str, regions: Sequence[RegionReport], uri: str) -> Iterator[types.Command]:
    count = len({each.decision.id for each in regions})
    if count < 2:
        return
    for label, verdict in (("still comply", "compliant"), ("are violated", "drifted")):
        text = f"All {count} decisions that rest on {cause.rpartition(':')[2]} {label}"
        yield offer(text, "resolveCause", cause=cause, verdict=verdict, uri=uri, content_hash=group_hash(regions))


def menu_offer(label: str, report: Report, region: RegionReport | None, uri: str) -> types.Command:
    at = _at(region, uri) if region else {"decision_id": report.decision.id, "uri": uri}
    return offer(f"{label}: {_about(report)}", "showActions", **at)


def decision_offers(client: Client, report: Report, uri: str) -> Iterator[types.Command]:
    decision, about = report.decision, _about(report)
    at = {"decision_id": decision.id, "uri": uri}
    shown = at | {"revision": decision.shown_revision}
    can_type = PROMPT in client.own_commands and decision.is_live
    if can_type and (decision.is_open_question or decision.rival_answers):
        yield prompt(f"Answer: {about}", "Answer", decision.answer_text, "answer", **shown)
    if decision.is_live and not (decision.signoff or decision.is_open_question):
        answer = f" Answer: {one_line(decision.answer_text, 60)}" if decision.answer else ""
        yield offer(f"Ratify: {about}{answer}", "ratify", **shown)
    if any(source.path for source in decision.sources):
        yield offer(f"Open the source: {about}", "openSource", **at)
    if can_type:
        yield prompt(f"Amend: {about}", "The decision", decision.text, "amend", **shown)


def code_offers(report: Report, suggestions: Sequence[Suggestion], uri: str) -> Iterator[types.Command]:
    """For a decision seen away from its code."""
    for region in report.regions:
        if not region.is_removed:
            yield offer(f"Open {region.label}", "openCode", **_at(region, uri))
    for suggestion in suggestions:
        yield from suggestion_offers(report, suggestion, uri)


def former_place_offers(snapshot: Snapshot, region: RegionReport, uri: str) -> Iterator[types.Command]:
    if region.is_removed and snapshot.view.code(region.path):
        yield offer(f"Open where {lost_name(region)} was", "openCode", **_at(region, uri))


def suggestion_offers(report: Report, suggestion: Suggestion, uri: str) -> Iterator[types.Command]:
    at = {"decision_id": report.decision.id, "region_id": suggestion_id(suggestion), "uri": uri}
    yield offer(f"Confirm that {suggestion.label} implements: {_about(report)}", "confirmSuggestion", **at)
    yield offer(f"Dismiss {suggestion.label} for: {_about(report)}", "dismissSuggestion", **at)


def candidate_offers(client: Client, candidate: Candidate, uri: str) -> Iterator[types.Command]:
    about, at = one_line(candidate.text, 60), {"candidate_id": candidate.id, "uri": uri}
    yield offer(f"{candidate.acceptance}: {about}", "acceptCandidate", **at)
    if PROMPT in client.own_commands:
        yield prompt(f"Reword, then accept: {about}", "The decision", candidate.text, "acceptCandidate", **at)
    yield offer(f"Dismiss: {about}", "dismissCandidate", **at)


def suggestion_id(suggestion: Suggestion) -> str:
    """A suggestion is no region yet, so it is named as a user would name it."""
    return f"{suggestion.label}:{suggestion.start_line}" if suggestion.symbol else suggestion.label


def as_json(command: types.Command) -> dict[str, Any]:
    return {"title": command.title, "command": command.command, "arguments": command.arguments}


def _at(region: RegionReport, uri: str) -> dict[str, Any]:
    return {"decision_id": region.decision.id, "region_id": region.id, "uri": uri}


def _judged(region: RegionReport, uri: str) -> dict[str, Any]:
    return _at(region, uri) | {
        "content_hash": region.content_hash,
        "revision": region.decision.shown_revision,
        "seen_verdicts": [each.event.id for each in region.standing],
    }


def _about(subject: Report | RegionReport) -> str:
    return one_line(subject.decision.text, 60)
