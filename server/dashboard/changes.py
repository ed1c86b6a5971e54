"""Telling open pages that something changed. Nothing is watched while no page is open."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import suppress

from bicameral.server.guard.project import find_project
from bicameral.server.guard.store import store_path
from bicameral.server.workspace.watching import LEDGER_POLL_SECONDS, ledger_stamp, watch_files, watch_ledger
from bicameral.server.workspace.workspace import Workspace


class Changes:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._counts = {"decisions": 0, "guard": 0}
        self._listeners: set[asyncio.Event] = set()
        self._watchers: list[asyncio.Task[None]] = []
        self._loop: asyncio.AbstractEventLoop | None = None
        self._is_closed = False

    async def stream(self) -> AsyncIterator[str]:
        """Server-sent events. Each topic is named at once, which covers whatever a page missed while it was away."""
        self._loop = asyncio.get_running_loop()
        self._listeners.add(woken := asyncio.Event())
        self._watchers = self._watchers or self._start_watching()
        told: dict[str, int] = {}
        try:
            while not self._is_closed:
                woken.clear()
                due = [topic for topic, count in self._counts.items() if told.get(topic) != count]
                told = dict(self._counts)
                yield "".join(f"data: {topic}\n\n" for topic in due)
                await woken.wait()
        finally:
            self._listeners.remove(woken)
            while self._watchers and not self._listeners:
                self._watchers.pop().cancel()

    def close(self) -> None:
        """From any thread. Ends the streams, which would otherwise hold up the server's exit."""
        self._is_closed = True
        if self._loop:
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._wake)

    def _start_watching(self) -> list[asyncio.Task[None]]:
        workspace = self._workspace
        guard_record = store_path(find_project(str(workspace.root)))
        watchers = (
            watch_ledger(workspace, ledger_stamp(workspace), lambda: self._announce("decisions")),
            watch_files(workspace.root, lambda: self._announce("decisions")),
            self._watch_guard(guard_record, _database_stamp(guard_record)),
        )
        return [asyncio.create_task(each) for each in watchers]

    async def _watch_guard(self, path: str, stamp: object) -> None:
        while True:
            await asyncio.sleep(LEDGER_POLL_SECONDS)
            if stamp != (stamp := _database_stamp(path)):
                self._announce("guard")

    def _announce(self, topic: str) -> None:
        self._counts[topic] += 1
        self._wake()

    def _wake(self) -> None:
        for listener in self._listeners:
            listener.set()


def _database_stamp(path: str) -> list[tuple[int, int]]:
    """A reader makes an empty log file, which must not count as a change."""
    found = []
    for name in (path, f"{path}-wal"):
        with suppress(OSError):
            found.append(os.stat(name))
    return [(each.st_mtime_ns, each.st_size) for each in found if each.st_size]
