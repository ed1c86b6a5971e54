"""Parsed files by content, shared by every view and bounded in size."""

import threading
from collections import OrderedDict

from bicameral.locator.code_file import CodeFile

# A syntax tree takes some thirty times the memory of its text, so few files keep theirs.
TEXT_WITH_TREES = 400_000
TEXT_IN_ALL = 2_500_000


class CodeCache:
    def __init__(self) -> None:
        self.digests: dict[str, tuple[object, str]] = {}  # by path, each with the file stamp that it was read at
        self._lock = threading.Lock()
        self._files = _Recent(TEXT_IN_ALL)
        self._trees = _Recent(TEXT_WITH_TREES)

    def get(self, path: str, digest: str) -> CodeFile | None:
        code = self._files.items.get((path, digest))
        return code and self.keep(digest, code)

    def keep(self, digest: str, code: CodeFile) -> CodeFile:
        with self._lock:
            self._files.touch((code.path, digest), code)
            for stale in self._trees.touch((code.path, digest), code):
                stale.release_tree()
        return code


class _Recent:
    def __init__(self, limit: int) -> None:
        self.items: OrderedDict[tuple[str, str], CodeFile] = OrderedDict()
        self._room = limit

    def touch(self, key: tuple[str, str], code: CodeFile) -> list[CodeFile]:
        """Mark a file as just used, and return those that no longer fit."""
        if key in self.items:
            self.items.move_to_end(key)
            return []
        self.items[key] = code
        self._room -= len(code.text)
        dropped = []
        while self._room < 0 and len(self.items) > 2:
            dropped.append(self.items.popitem(last=False)[1])
            self._room += len(dropped[-1].text)
        return dropped
