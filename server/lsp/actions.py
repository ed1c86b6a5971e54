"""Code actions. They offer all that lenses do, since some editors show no lenses."""

from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from bicameral.server.lsp import offers
from bicameral.server.lsp.client import PROMPT, Client
from bicameral.server.lsp.positions import selected_lines
from bicameral.server.lsp.session import Session, Viewed
from bicameral.server.workspace import verdicts
from bicameral.server.workspace.markers import Marker, brief
from bicameral.server.workspace.reports import RegionReport, Report

KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor]
MOST_DECISIONS = 8
MOST_LOST_REGIONS = 3
FEWEST_COMMENT_WORDS = 3

Offered = tuple[types.Command, Marker | None]


async def code_actions(session: Session, params: types.CodeActionParams) -> list[types.Command | types.CodeAction]:
    viewed = await session.view(params.text_document.uri)
    if viewed is None:
        return []
    found: list[types.Command | types.CodeAction] = []
    seen: list[types.Command] = []
    client = session.client
    offered = [*_on_decisions(client, viewed, params), *_on_source(viewed, params), *_on_code(client, viewed, params)]
    for command, marker in offered:
        # What concerns a decision is a quick fix; what could be done anywhere must not light a bulb everywhere.
        is_anywhere = command.command in ("bicameral.add", "bicameral.rebind") or _records(command)
        kind = KINDS[is_anywhere and marker is None]
        if command in seen or (params.context.only and kind not in params.context.only):
            continue
        seen.append(command)
        diagnostic = marker and session.publisher.diagnostic(viewed.project, viewed.scene, marker)
        action = types.CodeAction(command.title, kind, [diagnostic] if diagnostic else None, command=command)
        found.append(action if session.client.action_literals else command)
    return found


def menu(client: Client, viewed: Viewed, report: Report, region: RegionReport | None) -> list[types.Command]:
    """For a lens or a list item: the region, or else the decision's worst one."""
    uri, scene = viewed.project.uri(viewed.path), viewed.scene
    chosen = region or next(
        iter(report.regions_with("drifted") + report.regions_with("pending") + report.regions), None
    )
    commands = list(_on_region(client, viewed, report, chosen)) if chosen else []
    commands += offers.decision_offers(client, report, uri)
    if region is None:
        commands += offers.code_offers(report, scene.overview.suggestions.get(report.decision.id, ()), uri)
    return commands


def _on_decisions(client: Client, viewed: Viewed, params: types.CodeActionParams) -> Iterator[Offered]:
    _, path, scene = viewed
    snapshot, uri = scene.snapshot, params.text_document.uri
    start, end = selected_lines(params.range)
    marked = [each for each in scene.markers_in(path) if each.span.start_line <= end and start <= each.span.end_line]
    subjects: dict[tuple[str, RegionReport | None], Marker | None] = {}
    for marker in marked:
        if marker.decision_id:
            subjects.setdefault((marker.decision_id, marker.region), marker)
    for report in snapshot.reports_for(path):
        for region in report.regions:
            if region.path == path and not region.is_removed and region.start_line <= end and start <= region.end_line:
                subjects.setdefault((report.decision.id, region), None)
        if start == 1 and report.has_in_scope(path):
            subjects.setdefault((report.decision.id, None), None)
    for decision, span in scene.stated_in(path):
        if start <= span.start_line <= end:
            subjects.setdefault((decision.id, None), None)
    for (decision_id, subject), mark in list(subjects.items())[:MOST_DECISIONS]:
        yield from ((command, mark) for command in menu(client, viewed, snapshot.find(decision_id), subject))
    for decision, suggestion, _ in scene.suggested_in(path):
        if suggestion.start_line <= end and start <= suggestion.end_line:
            yield from ((each, None) for each in offers.suggestion_offers(snapshot.report(decision), suggestion, uri))


def _on_source(viewed: Viewed, params: types.CodeActionParams) -> Iterator[Offered]:
    _, path, scene = viewed
    uri, (start, end) = params.text_document.uri, selected_lines(params.range)
    for candidate, span in scene.candidates_in(path):
        if start <= span.start_line <= end:
            yield from ((each, None) for each in offers.candidate_offers(candidate, uri))
    if scene.source_has_changed(path):
        yield offers.offer("Ingest this source again", "ingest", uri=uri), None


def _on_region(client: Client, viewed: Viewed, report: Report, region: RegionReport) -> Iterator[types.Command]:
    uri = viewed.project.uri(viewed.path)
    yield from offers.region_offers(client, report, region, uri)
    causes = {(change.path, change.constant) for change in region.changes}
    if len(causes) == 1 and not region.is_held:
        path, constant = causes.pop()
        readers = viewed.scene.snapshot.reports_reading([path]) if constant else []
        count = len({each.decision.id for each in verdicts.drifted_by(readers, f"{path}:{constant}")})
        if count > 1:
            yield from offers.cause_offers(f"{path}:{constant}", count, uri)


def _on_code(client: Client, viewed: Viewed, params: types.CodeActionParams) -> Iterator[Offered]:
    _, path, scene = viewed
    code = scene.snapshot.view.code(path)
    if code is None or not code.lines:
        return
    start, end = selected_lines(params.range)
    here = {"uri": params.text_document.uri, "range": _as_json(params.range)}
    is_selection = params.range.start != params.range.end
    if is_selection or code.symbol_around(start, end):
        lost = [
            each
            for report in scene.snapshot.affected_reports()
            for each in report.regions_with("drifted")
            if each.is_removed
        ]
        for region in sorted(lost, key=lambda each: each.path != path)[:MOST_LOST_REGIONS]:
            label = f"Rebind {region.symbol or region.path} here: {brief(region.decision.text, 50)}"
            yield offers.offer(label, "rebind", decision_id=region.decision.id, region_id=region.id, **here), None
    comment = code.comment_at(start)
    if comment and end <= comment[2] and len(comment[0].split()) >= FEWEST_COMMENT_WORDS:
        yield offers.offer("Record this comment as a decision", "add", text=comment[0], comment=True, **here), None
    elif is_selection and PROMPT in client.own_commands:
        yield offers.prompt("Record a decision about this code", "The decision", "", "add", **here), None


def _records(command: types.Command) -> bool:
    return any(each and each.get("command") == "bicameral.add" for each in command.arguments or ())


def _as_json(selection: types.Range) -> dict[str, Any]:
    ends = {"start": selection.start, "end": selection.end}
    return {name: {"line": position.line, "character": position.character} for name, position in ends.items()}
