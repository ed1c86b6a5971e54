"""One client's connection: its capabilities, its settings, and the projects that it has open."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from urllib.parse import unquote, urlsplit

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from bicameral.ledger.errors import LedgerChanged
from bicameral.locator.checkout import find_checkout
from bicameral.locator.files import real_path
from bicameral.locator.project import OWN_FOLDER
from bicameral.server.lsp.background import Background
from bicameral.server.lsp.client import Client, Settings
from bicameral.server.lsp.collector import Collector
from bicameral.server.lsp.diagnostics import Publisher
from bicameral.server.lsp.project import Project
from bicameral.server.lsp.protocol import Protocol
from bicameral.server.workspace.api.editor import Scene
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.errors import EXPECTED_ERRORS, explain

LAST_WRITE_SECONDS = 5.0

log = logging.getLogger(__name__)


class Located(NamedTuple):
    project: Project
    path: str


class Viewed(NamedTuple):
    project: Project
    path: str
    scene: Scene


class Session(LanguageServer):
    protocol: Protocol

    def __init__(self, version: str) -> None:
        # pygls's incremental sync counts a form feed as a line end, and so corrupts such files.
        super().__init__(
            "bicameral", version, text_document_sync_kind=types.TextDocumentSyncKind.Full, protocol_cls=Protocol
        )
        self.client = Client()
        self.settings = Settings.default()
        self.publisher = Publisher(self)
        self.collector = Collector()
        self.folders: list[Path] = []
        self.background: dict[Project, Background] = {}
        self.open_documents: dict[str, Located] = {}
        self.has_shown_progress = False
        self.writer = ThreadPoolExecutor(1)
        self._errands: set[asyncio.Task[None]] = set()

    @property
    def projects(self) -> list[Project]:
        return list(self.background)

    def add_folder(self, folder: Path) -> None:
        self.folders.append(folder)
        self._project_around(folder)

    def remove_folder(self, folder: Path) -> None:
        self.folders = [each for each in self.folders if each != folder]
        for project in self.projects:
            if project.workspace.root == _root_of(folder) and not self._is_in_folders(project):
                self._drop(project)
        self.drop_strays()

    def drop_strays(self) -> None:
        """A repository outside the workspace folders is followed only while one of its files is open."""
        for project in self.projects:
            if self.folders and not (project.documents or self._is_in_folders(project)):
                self._drop(project)

    def reopen(self, project: Project, successor: Workspace) -> None:
        """For a folder that has become a repository, or whose repository was replaced."""
        self._drop(project)
        if self._project_at(successor.root) is None:
            self._start(successor, project.spelt_root)
        self.take_in_documents()

    def take_in_documents(self) -> None:
        for document in self.workspace.text_documents.values():
            if document.uri not in self.open_documents:
                self.set_text(document.uri, document.version or 0, document.source)

    def set_text(self, uri: str, version: int, text: str) -> None:
        if located := self.locate(uri):
            self.open_documents[uri] = located
            located.project.set_text(located.path, uri, version, text)
            self.publisher.edited(*located)

    def locate(self, uri: str) -> Located | None:
        """The project of a file or folder: the repository around it, or else the workspace folder."""
        if uri in self.open_documents:
            return self.open_documents[uri]
        spelt = path_of(uri)
        folder = spelt and next((each for each in (spelt, *spelt.parents) if each.is_dir()), None)
        if not (spelt and folder):
            return None
        root = _root_of(folder)
        # A file of a project that is gone must not pass to whatever repository is around it.
        for gone in [each for each in self.projects if spelt.is_relative_to(each.spelt_root)]:
            if gone.workspace.root.is_relative_to(root) and gone.workspace.footing.obstacle():
                return Located(gone, spelt.relative_to(gone.spelt_root).as_posix())
        if not ((root / ".git").exists() or (root / OWN_FOLDER).exists()):
            holders = [each for each in self.folders if spelt.is_relative_to(each)]
            folder = max(holders, key=lambda each: len(each.parts), default=None if self.folders else folder)
        project = folder and self._project_around(folder)
        try:
            return Located(project, project.workspace.relative(spelt)) if project else None
        except EXPECTED_ERRORS:
            return None

    async def view(self, uri: str) -> Viewed | None:
        """None where there is nothing to show."""
        located = self.locate(uri)
        if located is None:
            return None
        await located.project.loaded.wait()
        scene = located.project.scene
        return Viewed(*located, scene) if scene else None

    async def scenes(self) -> list[tuple[Project, Scene]]:
        for project in self.projects:
            await project.loaded.wait()
        scenes = [(project, scene) for project in self.projects if (scene := project.scene)]
        if not scenes and (trouble := next((each.trouble for each in self.projects if each.trouble), "")):
            raise JsonRpcException(unlinked(trouble), types.LSPErrorCodes.RequestFailed)
        return scenes

    async def on_present_events(self, read: Callable[[], Awaitable[Any]]) -> Any:
        """An editor takes in a checkout before the watcher does, and by then old verdicts may be gone from the disk."""
        try:
            return await read()
        except LedgerChanged:
            for background in list(self.background.values()):
                await background.reload()
            return await read()

    def run_errand(self, errand: Coroutine[Any, Any, None]) -> None:
        """Do something that nobody waits for."""
        task = asyncio.create_task(errand)
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)

    def exit(self, status: int) -> NoReturn:
        """Only writes are worth waiting for: the rest is caches."""
        wait([self.writer.submit(int)], LAST_WRITE_SECONDS)
        os._exit(status)

    def warn(self, message: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, f"Bicameral: {unlinked(message)}"))

    def report_server_error(self, error: Exception, source: object) -> None:
        """pygls would show a raw toast. The request's own reply already says what went wrong."""
        log.debug("%s", error)

    def _is_in_folders(self, project: Project) -> bool:
        root = project.workspace.root
        if project.trouble:  # one that was only nested in a folder, as an agent's work tree is, is not missed
            return any(each.is_relative_to(project.spelt_root) for each in self.folders)
        return any(root == _root_of(each) or root.is_relative_to(real_path(each)) for each in self.folders)

    def _drop(self, project: Project) -> None:
        self.background.pop(project).stop()
        self.publisher.forget(project)
        self.open_documents = {uri: at for uri, at in self.open_documents.items() if at.project is not project}

    def _project_around(self, folder: Path) -> Project | None:
        try:
            checkout = find_checkout(folder)
            return self._project_at(checkout.root) or self._start(Workspace(checkout, "lsp"), folder)
        except EXPECTED_ERRORS as error:
            log.warning("%s", explain(error))
            return None

    def _project_at(self, root: Path) -> Project | None:
        return next((each for each in self.background if each.workspace.root == root), None)

    def _start(self, workspace: Workspace, folder: Path) -> Project:
        root = workspace.root
        spelt = next((each for each in (folder, *folder.parents) if Path(real_path(each)) == root), root)
        project = Project(workspace, spelt, self.client.encoding)
        self.background[project] = Background(self, project)
        return project


def path_of(uri: str) -> Path | None:
    parts = urlsplit(uri) if uri.startswith("file:") else None
    if parts and os.name == "posix":  # where a name is bytes, which need not be UTF-8
        path = unquote(parts.path, errors="surrogateescape") if parts.netloc in ("", "localhost") else None
    else:
        path = to_fs_path(uri) if parts else None
    return Path(os.path.abspath(path)) if path and "\0" not in path else None


def unlinked(message: str) -> str:
    """VS Code makes a live link of `[text](command:...)` in a notification."""
    return message.replace("](", "] (")


def _root_of(folder: Path) -> Path:
    return find_checkout(folder).root if folder.is_dir() else Path(real_path(folder))
