"""The argument of a command or custom request: one object, checked as it is read."""

import logging
from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from bicameral.ledger.errors import UnknownDecision
from bicameral.ledger.events import Json
from bicameral.ledger.model import Scope
from bicameral.server.lsp.project import Project
from bicameral.server.lsp.selections import request_for
from bicameral.server.lsp.session import Located, Session, Viewed, unlinked
from bicameral.server.workspace.api.status import RegionReport, Report, Snapshot, decision_json
from bicameral.server.workspace.api.writing import find_bindings, requests
from bicameral.server.workspace.errors import EXPECTED_ERRORS, WorkspaceError, explain

log = logging.getLogger(__name__)


class Call:
    def __init__(self, session: Session, argument: object) -> None:
        if not isinstance(argument, dict):
            raise WorkspaceError("This takes one object as its argument.")
        self.session = session
        self.argument = argument
        # Found now, on the event loop, because finding it may open a project.
        self._located = session.locate(uri) if (uri := self.optional("uri")) else None

    def text(self, name: str) -> str:
        if not (value := self.optional(name)):
            raise WorkspaceError(f"The argument lacks `{name}`.")
        return value

    def optional(self, name: str) -> str:
        value = self.argument.get(name)
        if not isinstance(value, str | None):
            raise WorkspaceError(f"`{name}` must be a string.")
        return value or ""

    def texts(self, name: str) -> list[str]:
        values = self.argument.get(name) or []
        if not (isinstance(values, list) and all(isinstance(each, str) for each in values)):
            raise WorkspaceError(f"`{name}` must be a list of strings.")
        return values

    def located(self) -> Located:
        if self._located:
            return self._located
        raise WorkspaceError(f"{self.text('uri')} is not a file in a workspace folder. Save it in one first.")

    async def project(self) -> Project:
        """The one that `uri` is in, or else the one that knows `decision_id`, or else the first."""
        if self.optional("uri"):
            return self.located().project
        projects = self.session.projects
        if not projects:
            raise WorkspaceError("No folder is open. Open the repository as a workspace folder.")
        if len(projects) > 1 and (wanted := self.optional("decision_id")):
            for project, scene in await self.session.scenes():
                try:
                    scene.snapshot.ledger.find(wanted)
                except UnknownDecision:
                    continue
                return project
        return projects[0]

    async def subject(self) -> tuple[Viewed, Report, RegionReport | None]:
        """The decision, and the region if one is named, as the editor shows them."""
        project = await self.project()
        await project.loaded.wait()
        scene = project.scene
        if scene is None:
            raise WorkspaceError(project.trouble or "This folder has no decisions yet.")
        report = scene.snapshot.find(self.text("decision_id"))
        region_id = self.optional("region_id")
        named = find_bindings(scene.snapshot, report.decision, region_id) if region_id else []
        region = next((each for each in report.regions if each.region in named), None)
        return Viewed(project, self.located().path if self.optional("uri") else ".", scene), report, region

    def request(self, snapshot: Snapshot) -> requests.RegionRequest:
        """The code that `region`, `selection` or `range` means."""
        if written := self.optional("region"):
            return requests.RegionRequest.parse(written, snapshot.checkout.root)
        return request_for(snapshot, self.located().path, self.argument)

    def names_code(self) -> bool:
        return any(self.argument.get(name) is not None for name in ("region", "selection", "range"))


async def answer_plainly(session: Session, handler: Callable[[Call], Awaitable[Any]], argument: object) -> Any:
    """Run a handler, so that any failure reaches the user as one plain sentence."""
    try:
        return await handler(Call(session, argument))
    except JsonRpcException as error:
        message = error.message
    except EXPECTED_ERRORS as error:
        message = explain(error)
    except Exception as error:
        log.exception("A command failed")
        message = f"Bicameral hit an internal error ({type(error).__name__}). The server's log has the details."
    raise JsonRpcException(unlinked(message), types.LSPErrorCodes.RequestFailed)


def decision_for_editor(project: Project, snapshot: Snapshot, report: Report) -> Json:
    found, removed = decision_json(snapshot, report), {each.id for each in report.regions if each.is_removed}
    for region in found["code_regions"]:
        region["uri"] = project.uri("." if region["kind"] == Scope.KIND else region["file_path"])
        region["is_removed"] = region["region_id"] in removed
    for rule in found["rules"]:  # the debt may be thousands long, and `debt` counts it
        rule["violations"] = [
            each | {"uri": project.uri(each["file_path"])} for each in rule["violations"] if not each["waived"]
        ]
    return found | {"folder_uri": project.uri(".")}
