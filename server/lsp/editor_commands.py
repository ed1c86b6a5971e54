"""The commands that have the editor open or change something."""

import asyncio
from pathlib import Path

from lsprotocol import types

from bicameral.ledger.events import Json
from bicameral.server.lsp.calls import Call, decision_for_editor
from bicameral.server.lsp.custom_requests import compared_region
from bicameral.server.lsp.edits import workspace_edit
from bicameral.server.lsp.navigation import code_locations, former_locations, source_locations, violation_locations
from bicameral.server.lsp.session import Session, Viewed
from bicameral.server.workspace.api.editor import BufferSnapshot, Restoration, restoration
from bicameral.server.workspace.api.status import RegionReport, Report, diff
from bicameral.server.workspace.errors import StaleHash, WorkspaceError


async def _open_source(call: Call) -> Json:
    viewed, report, _ = await call.subject()
    places = source_locations(viewed.project, viewed.scene, report)
    if not places:
        ref = report.decision.source.ref
        raise WorkspaceError(
            f"Its source, {ref}, is not a text file in this repository." if ref else "It was recorded by hand."
        )
    return _reply(await _open(call.session, places[0]), viewed, report)


async def _open_code(call: Call) -> Json:
    viewed, report, region = await call.subject()
    regions = [region] if region else report.regions_worst_first
    places = [] if region else violation_locations(viewed.project, viewed.scene, report, call.optional("violation_id"))
    places += code_locations(viewed.project, viewed.scene, regions)
    places += former_locations(viewed.project, viewed.scene, regions)
    if not places:
        raise WorkspaceError(
            f"{regions[0].path} is gone. Rebind {report.decision.id} to other code, or drop the binding."
            if regions
            else f"{report.decision.id} is bound to no code that is here."
        )
    return _reply(await _open(call.session, places[0]), viewed, report)


async def _show_diff(call: Call) -> Json:
    viewed, report, named = await call.subject()
    region = compared_region(report, named)
    text = diff(viewed.scene.snapshot, region)
    if not text or not call.session.client.show_document:
        return _reply(text or f"{region.label} is as it was verified.", viewed, report)
    await _open_diff(call.session, viewed, text)
    return _reply("", viewed, report)


async def _open_diff(session: Session, viewed: Viewed, text: str) -> None:
    # One file, outside the work tree, overwritten each time.
    file = Path(viewed.project.workspace.local_files.verified_diff)
    viewed.project.workspace.local_files.create_folders()
    file.unlink(missing_ok=True)
    file.write_text(text + "\n", encoding="utf-8")
    start = types.Position(0, 0)
    await _open(session, types.Location(file.as_uri(), types.Range(start, start)))


async def _restore(call: Call) -> Json:
    viewed, report, named = await call.subject()
    session, project, shown = call.session, viewed.project, compared_region(report, named)
    # The scene may be a moment behind the disk, and an edit of a closed file has no version to catch that.
    documents, take_snapshot = dict(project.documents), project.freeze_buffers()

    def work_out() -> tuple[BufferSnapshot, RegionReport, Restoration]:
        snapshot = take_snapshot()
        region = snapshot.find(report.decision.id).region(shown.id)
        if region is None or call.optional("content_hash") not in ("", region.content_hash):
            raise StaleHash(f"{shown.label} has changed since you chose this, so nothing was edited. Look at it again.")
        return snapshot, region, restoration(snapshot, region)

    snapshot, region, undone = await asyncio.to_thread(work_out)
    if region.status != "drifted":
        raise WorkspaceError(f"{region.label} has not drifted, so there is nothing to restore.")
    if not undone.replacements or (undone.kept and not call.argument.get("keep_additions")):
        if session.client.show_document and (text := diff(snapshot, region)):
            await _open_diff(session, viewed, text)
        raise WorkspaceError(f"{region.label} can't be restored safely: {undone.obstacle}. Undo it from the diff.")
    if not session.client.apply_edit:
        raise WorkspaceError("This editor doesn't accept edits from the server. Copy the code from the diff.")
    if project.documents != documents:
        raise StaleHash("The code was edited just now, so nothing was restored. Try again.")
    edit = workspace_edit(session.client, project, documents, snapshot, undone.replacements)
    result = await session.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, "Restore the verified code"))
    if not result.applied:
        reason = result.failure_reason or "The code may have been edited just now: try again."
        raise WorkspaceError(f"The editor didn't apply the edit. {reason}")
    paths = ", ".join(dict.fromkeys(each.path for each in undone.replacements))
    if undone.kept:
        return _reply(f"Edited {paths}, and kept {', '.join(undone.kept)}, which awaits a verdict.", viewed, report)
    return _reply(f"Restored the verified code of {region.label}, by editing {paths}.", viewed, report)


async def _open(session: Session, place: types.Location) -> str:
    """What to tell the user: nothing, if the editor could open it."""
    if session.client.show_document:
        start = place.range.start
        params = types.ShowDocumentParams(place.uri, take_focus=True, selection=types.Range(start, start))
        if (await session.window_show_document_async(params)).success:
            return ""
    return f"See {place.uri}, line {place.range.start.line + 1}."


def _reply(message: str, viewed: Viewed, report: Report) -> Json:
    return {"message": message, "decisions": [decision_for_editor(viewed.project, viewed.scene.snapshot, report)]}


COMMANDS = {
    "bicameral.openSource": _open_source,
    "bicameral.openCode": _open_code,
    "bicameral.showDiff": _show_diff,
    "bicameral.restore": _restore,
}
