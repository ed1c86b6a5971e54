"""Copies of the files that a run touches, kept until its next prompt. No backend or audit entry gets them."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Literal

from bicameral.server.guard.store import Store


class FileCopies:
    """`seen` is each file as last seen. `sound` is a file as it was before an edit weakened its tests."""

    def __init__(self, store: Store, session_id: str, purpose: Literal["seen", "sound"]) -> None:
        self._store = store
        self._key = (session_id, purpose)

    def stamps(self) -> dict[str, str]:
        query = "SELECT path, stamp FROM snapshots WHERE session = ? AND purpose = ?"
        return dict(self._store.database.execute(query, self._key))

    def texts(self, paths: Iterable[str]) -> dict[str, str | None]:
        """None for a file that wasn't there. A path that has no copy is left out."""
        query = "SELECT text FROM snapshots WHERE session = ? AND purpose = ? AND path = ?"
        return {
            path: None if packed is None else zlib.decompress(packed).decode()
            for path in paths
            for (packed,) in self._store.database.execute(query, (*self._key, path))
        }

    def keep(self, files: Mapping[str, tuple[str, str | None]]) -> None:
        """By path, a stamp and a text."""
        rows = [
            (*self._key, path, stamp, None if text is None else zlib.compress(text.encode(), 1))
            for path, (stamp, text) in files.items()
        ]
        if rows:
            with self._store.transaction():
                self._store.database.executemany("REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?)", rows)

    def clear(self) -> None:
        self._store.database.execute("DELETE FROM snapshots WHERE session = ? AND purpose = ?", self._key)
