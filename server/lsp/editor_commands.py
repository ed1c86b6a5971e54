"""The commands that have the editor open or change something."""

from pathlib import Path

from lsprotocol import types

from bicameral.ledger.events import Json
from bicameral.server.lsp.calls import Call, decision_for_editor
from bicameral.server.lsp.custom_requests import compared_region
from bicameral.server.lsp.navigation import code_locations, source_locations
from bicameral.server.lsp.session import Session, Viewed
from bicameral.server.workspace.api.editor import restoration
from bicameral.server.workspace.api.status import (
    Report,
    diff,
)
from bicameral.server.workspace.errors import WorkspaceError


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
    places = code_locations(
        viewed.project, viewed.scene, [region] if region else report.regions_with("drifted") + report.regions
    )
    if not places:
        raise WorkspaceError(f"{report.decision.id} is bound to no code that is here.")
    return _reply(await _open(call.session, places[0]), viewed, report)


async def _show_diff(call: Call) -> Json:
    viewed, report, named = await call.subject()
    region = compared_region(report, named)
    text = diff(viewed.scene.snapshot, region)
    if not text or not call.session.client.show_document:
        return _reply(text or f"{region.label} is as it was verified.", viewed, report)
    # One file, outside the work tree, overwritten each time.
    file = Path(viewed.project.workspace.local_files.verified_diff)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)
    file.write_text(text + "\n", encoding="utf-8")
    start = types.Position(0, 0)
    await _open(call.session, types.Location(file.as_uri(), types.Range(start, start)))
    return _reply("", viewed, report)


async def _restore(call: Call) -> Json:
    viewed, report, named = await call.subject()
    region = compared_region(report, named)
    edit = viewed.project.workspace_edit(viewed.scene.snapshot, restoration(viewed.scene.snapshot, region))
    if not edit.changes:
        raise WorkspaceError(f"The verified code of {region.label} can't be put back by itself. Look at the diff.")
    if not call.session.client.apply_edit:
        raise WorkspaceError("This editor doesn't accept edits from the server. Copy the code from the diff.")
    params = types.ApplyWorkspaceEditParams(edit, "Restore the verified code")
    result = await call.session.workspace_apply_edit_async(params)
    if not result.applied:
        raise WorkspaceError(f"The editor didn't apply the edit. {result.failure_reason or ''}".strip())
    return _reply(f"Restored the verified code of {region.label}.", viewed, report)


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
