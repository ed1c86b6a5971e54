"""One repository as the editor has it: its open documents, and its latest scene."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from bicameral.locator.model import Span
from bicameral.server.lsp.positions import Mapper
from bicameral.server.workspace.api.editor import BufferSnapshot, Editing, Overview, Scene
from bicameral.server.workspace.api.status import Snapshot, Workspace


class Document(NamedTuple):
    uri: str
    version: int
    has_byte_order_mark: bool
    has_carriage_returns: bool


class Project:
    def __init__(self, workspace: Workspace, spelt_root: Path, encoding: str) -> None:
        """`spelt_root` is the root as the client knows it, which may be through a link."""
        self.workspace = workspace
        self.documents: dict[str, Document] = {}
        self.loaded = asyncio.Event()  # set once the first full look is over, whatever it found
        self.spelt_root = spelt_root
        self.trouble = ""  # why nothing can be shown, once it has been moved or deleted
        self.accepted: dict[str, str] = {}  # the decision that each candidate became, for a second click on Accept
        self._encoding = encoding
        self._editing = Editing()
        self._overview: Overview | None = None
        self._scene: Scene | None = None

    @property
    def scene(self) -> Scene | None:
        """None where there is no ledger. Worked out on demand, so a burst of keystrokes costs one pass."""
        if self._scene is None and self._overview:
            self._scene = Scene(self._overview, self._editing.snapshot(self._overview.saved))
        return self._scene

    def show(self, overview: Overview | None) -> None:
        self._overview, self._scene = overview, None

    async def show_when_ready(self, overview: Overview | None) -> None:
        """The unsaved text is laid over it in a thread, so that requests go on being answered meanwhile."""
        if overview and self.documents:
            editing = self._editing.copy()
            await asyncio.to_thread(lambda: Scene(overview, editing.snapshot(overview.saved)))
            self._editing.go_on_from(editing)
        self.show(overview)

    def set_text(self, path: str, uri: str, version: int, text: str) -> None:
        self.documents[path] = Document(uri, version, text.startswith("\ufeff"), "\r\n" in text)
        self._editing.set_text(path, text)
        self._scene = None

    def close(self, path: str) -> None:
        self.documents.pop(path, None)
        self._editing.close(path)
        self._scene = None

    def freeze_buffers(self) -> Callable[[], BufferSnapshot]:
        """A command acts on the buffers as they were when it was sent, and on the disk and ledger as they are then."""
        editing = self._editing.copy()
        return lambda: editing.snapshot(self.workspace.snapshot())

    def uri(self, path: str) -> str:
        document = self.documents.get(path)
        return document.uri if document else (self.spelt_root / path).as_uri()

    def location(self, snapshot: Snapshot, path: str, span: Span) -> types.Location:
        return types.Location(self.uri(path), self.mapper(snapshot, path).visible_range(span))

    def mapper(self, snapshot: Snapshot, path: str) -> Mapper:
        code, document = snapshot.view.code(path), self.documents.get(path)
        return Mapper(code.lines if code else (), self._encoding, bool(document and document.has_byte_order_mark))
