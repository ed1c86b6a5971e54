"""Pushing diagnostics, and telling the client when its lenses and views are out of date."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from bicameral.ledger.errors import LedgerChanged
from bicameral.ledger.events import Json
from bicameral.ledger.text import one_line
from bicameral.server.lsp.markup import BRIEF_CHARACTERS
from bicameral.server.lsp.project import Project
from bicameral.server.workspace.api.editor import Overview, Scene
from bicameral.server.workspace.api.status import Finding, Mark, decided_by

if TYPE_CHECKING:
    from bicameral.server.lsp.session import Session

SOURCE = "bicameral"
# Long enough to take in keystrokes that are already waiting on stdin, and too short to notice.
SETTLE_SECONDS = 0.002
_WORDINGS = {
    "violated": "{decided} ({who}) — {what}",
    "gap": "Open question: {decided}",
    "suggestion": "This may implement: {decided}",
    "divergence": "{what}",
    "source-changed": "{what}",
}


class _Shown:
    """What the client was last told of one project."""

    def __init__(self) -> None:
        self.diagnostics: dict[str, tuple[str, list[types.Diagnostic]]] = {}  # by path, with the uri that was used
        self.touched_paths: set[str] = set()
        self.edited_paths: set[str] = set()
        self.unanswered_paths: set[str] = set()  # edited while there was nothing to show
        self.overview: Overview | None = None
        self.statuses: object = None
        self.places: object = None


class Publisher:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._shown: defaultdict[Project, _Shown] = defaultdict(_Shown)

    def edited(self, project: Project, path: str) -> None:
        shown = self._shown[project]
        if not shown.edited_paths:
            asyncio.get_running_loop().call_later(SETTLE_SECONDS, self._publish_edits, project)
        shown.edited_paths.add(path)

    def publish_all(self, project: Project) -> None:
        scene = project.scene
        self._publish(
            project, [*self._shown[project].diagnostics, *project.documents, *(scene.overview.marks if scene else ())]
        )

    def forget(self, project: Project) -> None:
        project.trouble = ""
        project.show(None)
        self.publish_all(project)
        del self._shown[project]

    def refresh_lenses(self) -> None:
        async def ask() -> None:
            with suppress(JsonRpcException):
                await self._session.workspace_code_lens_refresh_async(None)

        if self._session.client.refresh_lenses:
            self._session.run_errand(ask())

    def _publish_edits(self, project: Project) -> None:
        edited = self._shown[project].edited_paths if project in self._shown else set()
        try:
            self._publish(project, ())
        except LedgerChanged:  # as by a checkout, so they are answered once that has been read
            self._shown[project].unanswered_paths |= edited
            self._session.background[project].request_reload()

    def _publish(self, project: Project, paths: Iterable[str]) -> None:
        if project not in self._shown:  # it was closed while this waited
            return
        shown = self._shown[project]
        edited, shown.edited_paths = shown.edited_paths, set()
        scene = project.scene
        # A file that was opened during the first look is owed an answer, even an empty one.
        edited |= shown.unanswered_paths & project.documents.keys()
        shown.unanswered_paths = set() if scene else edited
        touched = scene.touched_paths if scene else set()
        # The file being typed in goes first.
        for path in [*edited, *({*paths, *touched, *shown.touched_paths} - edited)]:
            uri, document = project.uri(path), project.documents.get(path)
            diagnostics = self._diagnostics(project, scene, path) if scene else _notices(project, path)
            last_uri, last = shown.diagnostics.pop(path, (uri, []))
            if last_uri != uri:
                self._send(last_uri, [], None)
            if (uri, diagnostics) != (last_uri, last) or (scene and path in edited):
                self._send(uri, diagnostics, document.version if document else None)
            if diagnostics:
                shown.diagnostics[path] = (uri, diagnostics)
        shown.touched_paths = touched
        self._announce(shown, scene)

    def _announce(self, shown: _Shown, scene: Scene | None) -> None:
        affected = scene.snapshot.affected_reports() if scene else []
        regions = [each for report in affected for each in report.regions]
        overview = scene.overview if scene else None
        statuses = [(each.decision.id, each.status, each.path, each.is_removed) for each in regions]
        violations = [(each.id, each.lines) for report in affected for rule in report.rules for each in rule.unwaived]
        is_same = overview is shown.overview or (overview and overview.shows_the_same(shown.overview))
        places = [(each.lines, each.content_hash) for each in regions], violations
        statuses += [(each.decision.id, each.status, each.id, False) for report in affected for each in report.rules]
        is_new = not is_same or statuses != shown.statuses
        if is_new and (overview or shown.overview):
            self.refresh_lenses()
        if (is_new or places != shown.places) and (overview or shown.overview) and self._session.client.own_commands:
            self._session.protocol.notify("bicameral/changed", {})
        shown.overview, shown.statuses, shown.places = overview, statuses, places

    def _diagnostics(self, project: Project, scene: Scene, path: str) -> list[types.Diagnostic]:
        marks = scene.marks_in_open_file(path) if path in project.documents else scene.marks_in(path)
        return [found for marked in marks if (found := self.diagnostic(project, scene, *marked))]

    def diagnostic(self, project: Project, scene: Scene, finding: Finding, mark: Mark) -> types.Diagnostic | None:
        severity = self._session.settings.severities[finding.code]
        if severity is None:
            return None
        data: Json = {"decision_id": finding.decision_id, "region_id": finding.region and finding.region.id}
        if finding.violation:
            data |= {"rule_id": finding.binding_id, "violation_id": finding.violation.id}
        if finding.region and finding.region.is_removed and scene.snapshot.view.code(mark.path) is None:
            data["is_file_gone"] = True
        related = [
            types.DiagnosticRelatedInformation(project.location(scene.snapshot, each.path, each.span), each.message)
            for each in (mark.related if self._session.client.related_information else ())
        ]
        return types.Diagnostic(
            project.mapper(scene.snapshot, mark.path).visible_range(mark.span),
            _message(finding, mark),
            severity,
            code=finding.code,
            source=SOURCE,
            related_information=related or None,
            data=data,
        )

    def _send(self, uri: str, diagnostics: list[types.Diagnostic], version: int | None) -> None:
        self._session.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))


def _notices(project: Project, path: str) -> list[types.Diagnostic]:
    """What stands in an open file in place of its marks, since a bare file would claim that nothing has drifted."""
    if not (project.trouble and path in project.documents):
        return []
    first_line = types.Range(types.Position(0, 0), types.Position(1, 0))
    message, severity = f"Drift can't be shown. {project.trouble}", types.DiagnosticSeverity.Warning
    return [types.Diagnostic(first_line, message, severity, code="project-gone", source=SOURCE)]


def _message(finding: Finding, mark: Mark) -> str:
    decided = one_line(finding.decision.text, BRIEF_CHARACTERS) if finding.decision else ""
    wording, who = _WORDINGS.get(finding.code, "{decided} — {what}"), finding.decision and decided_by(finding.decision)
    return wording.format(decided=decided, what=one_line(mark.message, 400), who=one_line(who or "", 80))
