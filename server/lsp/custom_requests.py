"""The custom requests behind a rich client's own views."""

import asyncio

from bicameral.ledger.events import Json
from bicameral.server.lsp import offers
from bicameral.server.lsp.calls import Call, decision_for_editor
from bicameral.server.lsp.menus import menu
from bicameral.server.workspace.api.editor import Selection, restoration
from bicameral.server.workspace.api.status import RegionReport, Report, bound_in, comparisons
from bicameral.server.workspace.errors import WorkspaceError


def compared_region(report: Report, named: RegionReport | None) -> RegionReport:
    """The region to diff: the one that was named, or else the worst one that has verified text."""
    regions = [named] if named else report.regions_worst_first
    for region in regions:
        if region.compared:
            return region
    raise WorkspaceError(f"{report.decision.id} has no verified code to compare with. It needs a first verdict.")


async def _decisions(call: Call) -> Json:
    scenes = await call.session.scenes()

    def collect() -> list[Json]:
        return [
            decision_for_editor(project, scene.snapshot, report)
            | {"suggestions": [each.to_json() for each in scene.overview.suggestions.get(report.decision.id, ())]}
            for project, scene in scenes
            for report in scene.snapshot.reports()
        ]

    return {"decisions": await asyncio.to_thread(collect)}


async def _regions(call: Call) -> Json:
    viewed = await call.session.view(Call(call.session, call.argument.get("textDocument")).text("uri"))
    if viewed is None:
        return {"regions": []}
    regions = [
        {
            "decision_id": report.decision.id,
            "description": report.decision.text,
            "region_id": region.id,
            "content_hash": region.content_hash,
            "status": region.status,
            "contradicts": region.contradicts or None,
            "lines": list(region.lines),
        }
        for report in bound_in(viewed.scene.snapshot, [viewed.path])
        for region in report.regions_in(viewed.path)
    ]
    return {"regions": regions}


async def _candidates(call: Call) -> Json:
    found = []
    for project, scene in await call.session.scenes():
        for path, candidates in list(scene.overview.candidates.items()):
            # The path comes from a source, so it is opened only if it is a text file of this repository.
            is_here, folder = bool(path and scene.snapshot.view.code(path)), project.uri(".")
            for each in candidates:
                actions = list(map(offers.as_json, offers.candidate_offers(call.session.client, each, folder)))
                place = {"uri": project.uri(path), "line": scene.place_of(each.source).start_line} if is_here else {}
                found.append(each.to_json() | {"folder_uri": folder, "uri": None, "actions": actions} | place)
    return {"candidates": sorted(found, key=lambda each: -each["score"])}


async def _selection(call: Call) -> Json:
    take_snapshot = call.located().project.freeze_buffers()

    def select() -> Selection:
        snapshot = take_snapshot()
        return Selection.of(snapshot.view, call.request(snapshot))

    return {"selection": (await asyncio.to_thread(select)).to_json()}


async def _actions(call: Call) -> Json:
    commands = await asyncio.to_thread(menu, call.session.client, *await call.subject())
    return {"actions": list(map(offers.as_json, commands))}


async def _diff(call: Call) -> Json:
    viewed, report, named = await call.subject()
    region = compared_region(report, named)
    compared = comparisons(viewed.scene.snapshot, region)

    def joined(texts: list[str]) -> str:
        return "\n\n".join(filter(None, ["\n".join(texts[1:]), *texts[:1]]))

    return {
        "decision_id": report.decision.id,
        "description": report.decision.text,
        "region_id": region.id,
        "uri": viewed.project.uri(region.path),
        "file_path": region.path,
        "symbol": region.symbol,
        "verified": joined([each.verified for each in compared]),
        "present": joined([each.present for each in compared]),
        "cannot_restore": (await asyncio.to_thread(restoration, viewed.scene.snapshot, region)).obstacle or None,
    }


REQUESTS = {
    "bicameral/decisions": _decisions,
    "bicameral/candidates": _candidates,
    "bicameral/regions": _regions,
    "bicameral/selection": _selection,
    "bicameral/actions": _actions,
    "bicameral/diff": _diff,
}
