"""Parsed files by content, shared by every view and bounded in size."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

from bicameral.locator.languages.engine.code_file import CodeFile


class Room(NamedTuple):
    """In characters of text. A file takes some ten times that in memory, and its syntax tree thirty more."""

    files: int
    trees: int


AMPLE = Room(files=12_000_000, trees=1_500_000)
LEAN = Room(files=2_000_000, trees=400_000)


class CodeCache:
    def __init__(self, room: Room = AMPLE) -> None:
        self.digests: dict[str, tuple[object, str]] = {}  # by path, each with the file stamp that it was read at
        self._lock = threading.Lock()
        self._files = _Recent(room.files)
        self._trees = _Recent(room.trees)

    def get(self, path: str, digest: str) -> CodeFile | None:
        with self._lock:
            code = self._files.use((path, digest))
            self._trees.use(code)
            return code

    def add(self, path: str, digest: str, text: str) -> CodeFile:
        code = CodeFile(path, text, self._count_tree)
        with self._lock:
            self._files.add((path, digest), code)
        return code

    def _count_tree(self, code: CodeFile) -> None:
        with self._lock:
            for stale in self._trees.add(code, code):
                stale.release_tree()


class _Recent:
    def __init__(self, limit: int) -> None:
        self._items: OrderedDict[Hashable, CodeFile] = OrderedDict()
        self._room = limit

    def use(self, key: Hashable) -> CodeFile | None:
        if key in self._items:
            self._items.move_to_end(key)
        return self._items.get(key)

    def add(self, key: Hashable, code: CodeFile) -> list[CodeFile]:
        """Returns the files that no longer fit."""
        if self.use(key):
            return []
        self._items[key] = code
        self._room -= len(code.text)
        dropped = []
        while self._room < 0 and len(self._items) > 2:
            dropped.append(self._items.popitem(last=False)[1])
            self._room += len(dropped[-1].text)
        return dropped
