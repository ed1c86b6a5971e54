"""Parsed files by content, shared by every view and bounded in size."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.recent import Bounded, count_parse


class CacheLimits(NamedTuple):
    """In characters of text. A file takes some ten times that in memory, and its syntax tree thirty more."""

    files: int
    trees: int


AMPLE = CacheLimits(files=12_000_000, trees=5_000_000)
LEAN = CacheLimits(files=1_000_000, trees=300_000)


_MOST_FACTS = 40_000


class CodeCache:
    def __init__(self, limits: CacheLimits = AMPLE) -> None:
        self.limits = limits
        self.digests: dict[str, tuple[object, str]] = {}  # by path, each with the file stamp that it was read at
        self._kept = _Pool(limits)
        self._borrowed: _Pool | None = None
        self._this_thread = threading.local()
        self.facts: Bounded[tuple[Any]] = Bounded(_MOST_FACTS)  # for `View.fact`

    def get(self, path: str, digest: str) -> CodeFile | None:
        code = self._kept.files.get((path, digest))
        if borrowed := self._borrowed:
            code = code or borrowed.files.get((path, digest))
            borrowed.trees.get(code)
        self._kept.trees.get(code)  # a file in use keeps its tree
        return code

    def add(self, path: str, digest: str, text: str) -> CodeFile:
        code = CodeFile(path, text, self._count_tree)
        self._pool().files.add((path, digest), code, len(text))
        return code

    @contextmanager
    def searching(self) -> Iterator[None]:
        """Each lost region goes through the same files, so what a search reads gets ample room until `shrink`."""
        was, self._this_thread.is_searching = getattr(self._this_thread, "is_searching", False), self.limits < AMPLE
        try:
            yield
        finally:
            self._this_thread.is_searching = was

    def shrink(self) -> None:
        """For a server, between jobs. The trees that a pass over many files left are no use to a keystroke."""
        borrowed, self._borrowed = self._borrowed, None
        for pool in filter(None, (borrowed, self._kept if self._kept.has_overflowed else None)):
            pool.has_overflowed = False
            for code in pool.trees.clear():
                code.release_tree()

    def _pool(self) -> "_Pool":
        if not getattr(self._this_thread, "is_searching", False):
            return self._kept
        pool = self._borrowed = self._borrowed or _Pool(AMPLE)
        return pool

    def _count_tree(self, code: CodeFile) -> None:
        count_parse()
        pool = self._pool()
        for stale in pool.trees.add(code, code, len(code.text)):
            pool.has_overflowed = True
            stale.release_tree()


class _Pool:
    def __init__(self, limits: CacheLimits) -> None:
        self.files = Bounded[CodeFile](limits.files)
        self.trees = Bounded[CodeFile](limits.trees)
        self.has_overflowed = False
