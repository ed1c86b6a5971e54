"""Code actions. They offer all that lenses do, since some editors show no lenses."""

from collections.abc import Iterator
from typing import Any, cast

from lsprotocol import types

from bicameral.ledger.text import one_line
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.text import normalise
from bicameral.server.lsp import offers
from bicameral.server.lsp.client import PROMPT, Client
from bicameral.server.lsp.positions import selected_lines
from bicameral.server.lsp.session import Session, Viewed
from bicameral.server.workspace.api.editor import Marked, restoration
from bicameral.server.workspace.api.status import (
    RegionReport,
    Report,
    bound_in,
    cause_of,
)
from bicameral.server.workspace.api.writing import Group

KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor]
MOST_DECISIONS = 8
MOST_LOST_REGIONS = 3
FEWEST_COMMENT_WORDS = 3

Offered = tuple[types.Command, Marked | None]


async def code_actions(session: Session, params: types.CodeActionParams) -> list[types.Command | types.CodeAction]:
    viewed = await session.view(params.text_document.uri)
    if viewed is None:
        return list(_for_first_decision(session, params))
    # A code action can carry an edit, whether or not the client takes edits on request.
    client = session.client._replace(apply_edit=session.client.apply_edit or session.client.action_literals)
    offered = [*_on_decisions(client, viewed, params), *_on_source(viewed, params), *_on_code(client, viewed, params)]
    found: list[types.Command | types.CodeAction] = []
    seen: list[types.Command] = []
    for command, marked in offered:
        # What concerns a decision is a quick fix; what could be done anywhere is not.
        is_anywhere = command.command in ("bicameral.add", "bicameral.rebind") or _records(command)
        kind = KINDS[is_anywhere]
        if command not in seen and (not params.context.only or {kind, ""}.intersection(params.context.only)):
            seen.append(command)
            found.append(_action(session, viewed, command, kind, marked) if client.action_literals else command)
    return found


def menu(client: Client, viewed: Viewed, report: Report, region: RegionReport | None) -> list[types.Command]:
    """For a lens or a list item: the region, or else the decision's worst one."""
    uri, scene = viewed.project.uri(viewed.path), viewed.scene
    chosen = region or next(iter(report.regions_with("drifted", "pending") + report.regions), None)
    commands = list(_on_region(client, viewed, report, chosen)) if chosen else []
    commands += offers.decision_offers(client, report, uri)
    if region is None:
        commands += offers.code_offers(report, scene.overview.suggestions.get(report.decision.id, ()), uri)
    return commands


def _action(
    session: Session, viewed: Viewed, command: types.Command, kind: types.CodeActionKind, marked: Marked | None
) -> types.CodeAction:
    project, _, scene = viewed
    diagnostic = marked and session.publisher.diagnostic(project, scene, *marked)
    action = types.CodeAction(command.title, kind, [diagnostic] if diagnostic else None, command=command)
    if command.command == "bicameral.restore":
        [argument] = cast(list[dict[str, str]], command.arguments)
        if region := scene.snapshot.find(argument["decision_id"]).region(argument["region_id"]):
            action.command, action.edit = (
                None,
                project.workspace_edit(scene.snapshot, restoration(scene.snapshot, region)),
            )
    return action


def _is_for_bulb(params: types.CodeActionParams) -> bool:
    """Editors ask at each move of the cursor, and light a bulb for any answer. That is only for what needs a person."""
    return params.context.trigger_kind == types.CodeActionTriggerKind.Automatic


def _on_decisions(client: Client, viewed: Viewed, params: types.CodeActionParams) -> Iterator[Offered]:
    _, path, scene = viewed
    snapshot, uri = scene.snapshot, params.text_document.uri
    start, end = selected_lines(params.range)
    subjects: dict[tuple[str, str], Marked | None] = {}  # by decision id and region id
    for finding, mark in scene.marks_in_open_file(path):
        is_selected = mark.span.start_line <= end and start <= mark.span.end_line
        if is_selected and finding.decision and finding.code != "suggestion":
            subjects.setdefault((finding.decision.id, finding.region.id if finding.region else ""), (finding, mark))
    if not _is_for_bulb(params):
        for report in bound_in(snapshot, [path]):
            for region in report.regions:
                if region.overlaps(path, start, end):
                    subjects.setdefault((report.decision.id, region.id), None)
            if start == 1 and report.has_in_scope(path):
                subjects.setdefault((report.decision.id, ""), None)
        for decision, span in scene.stated_in(path):
            if start <= span.start_line <= end:
                subjects.setdefault((decision.id, ""), None)
    for (decision_id, region_id), marked in list(subjects.items())[:MOST_DECISIONS]:
        report = snapshot.find(decision_id)
        yield from ((command, marked) for command in menu(client, viewed, report, report.region(region_id)))
    for decision, suggestion, _ in scene.suggested_in(path):
        if suggestion.start_line <= end and start <= suggestion.end_line:
            yield from ((each, None) for each in offers.suggestion_offers(snapshot.report(decision), suggestion, uri))


def _on_source(viewed: Viewed, params: types.CodeActionParams) -> Iterator[Offered]:
    _, path, scene = viewed
    uri, (start, end) = params.text_document.uri, selected_lines(params.range)
    for candidate, span in scene.candidates_in(path):
        if start <= span.start_line <= end:
            yield from ((each, None) for each in offers.candidate_offers(candidate, uri))
    if scene.source_has_changed(path) and (start == 1 or not _is_for_bulb(params)):
        yield offers.offer("Ingest this source again", "ingest", uri=uri), None


def _on_region(client: Client, viewed: Viewed, report: Report, region: RegionReport) -> Iterator[types.Command]:
    uri, snapshot = viewed.project.uri(viewed.path), viewed.scene.snapshot
    yield from offers.region_offers(client, snapshot, report, region, uri)
    if (cause := cause_of(region)) and not region.is_held:
        count = len({each.decision.id for each in Group(cause=str(cause)).regions(snapshot)})
        if count > 1:
            yield from offers.cause_offers(str(cause), count, uri)


def _on_code(client: Client, viewed: Viewed, params: types.CodeActionParams) -> Iterator[Offered]:
    _, path, scene = viewed
    code = scene.snapshot.view.code(path)
    if code is None or not code.lines or _is_for_bulb(params):
        return
    start, end = selected_lines(params.range)
    here = _here(params)
    if params.range.start != params.range.end or code.symbol_around(start, end):
        drifted = (each for report in scene.snapshot.reports_near([path]) for each in report.regions_with("drifted"))
        lost = [each for each in drifted if _is_lost(each) and not each.overlaps(path, start, end)]
        for region in sorted(lost, key=lambda each: each.path != path)[:MOST_LOST_REGIONS]:
            label = f"Rebind {region.region.symbol or region.path} here: {one_line(region.decision.text, 50)}"
            yield offers.offer(label, "rebind", decision_id=region.decision.id, region_id=region.id, **here), None
    yield from ((each, None) for each in _recordings(client, code, params))


def _is_lost(region: RegionReport) -> bool:
    """Gone, or found under another name by its likeness alone, which may be wrong."""
    return region.is_removed or region.symbol != region.region.symbol


def _for_first_decision(session: Session, params: types.CodeActionParams) -> Iterator[types.Command]:
    """A project with no ledger is silent, except to someone who asks."""
    uri, context = params.text_document.uri, params.context
    located = session.open_documents.get(uri)
    if located and context.trigger_kind == types.CodeActionTriggerKind.Invoked and not context.only:
        code = CodeFile(located.path, normalise(session.workspace.get_text_document(uri).source))
        yield from _recordings(session.client, code, params)


def _recordings(client: Client, code: CodeFile, params: types.CodeActionParams) -> Iterator[types.Command]:
    (start, end), here = selected_lines(params.range), _here(params)
    comment = code.comment_at(start)
    if comment and end <= comment[2] and len(comment[0].split()) >= FEWEST_COMMENT_WORDS:
        yield offers.offer("Record this comment as a decision", "add", text=comment[0], comment=True, **here)
    elif params.range.start != params.range.end and PROMPT in client.own_commands:
        yield offers.prompt("Record a decision about this code", "The decision", "", "add", **here)


def _records(command: types.Command) -> bool:
    return any(each and each.get("command") == "bicameral.add" for each in command.arguments or ())


def _here(params: types.CodeActionParams) -> dict[str, Any]:
    ends = {"start": params.range.start, "end": params.range.end}
    selection = {name: {"line": position.line, "character": position.character} for name, position in ends.items()}
    return {"uri": params.text_document.uri, "range": selection}
