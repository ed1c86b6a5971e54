"""Progress of work in a thread, shown only by clients that can, and only when there is enough of it."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.exceptions import JsonRpcException

if TYPE_CHECKING:
    from bicameral.server.lsp.session import Session

# After the first time, a few saved files are not worth a progress bar.
FEWEST_FILES_SHOWN = 50


class Progress:
    def __init__(self, session: "Session", title: str) -> None:
        self._session = session
        self._title = title
        self._steps: asyncio.Queue[tuple[int, int] | None] = asyncio.Queue()

    async def __aenter__(self) -> Callable[[int, int], None]:
        loop = asyncio.get_running_loop()
        self._task = asyncio.create_task(self._show())

        def report(done: int, total: int) -> None:
            loop.call_soon_threadsafe(self._steps.put_nowait, (done, total))

        return report

    async def __aexit__(self, *_: object) -> None:
        self._steps.put_nowait(None)

    async def _show(self) -> None:
        session, token = self._session, os.urandom(8).hex()
        step = await self._steps.get()
        if not (step and session.client.progress) or (session.has_shown_progress and step[1] < FEWEST_FILES_SHOWN):
            return
        session.has_shown_progress = True
        with suppress(JsonRpcException):
            await session.work_done_progress.create_async(token)
            session.work_done_progress.begin(token, types.WorkDoneProgressBegin(self._title, percentage=0))
            while step:
                done, total = step
                report = types.WorkDoneProgressReport(message=f"{done}/{total} files", percentage=100 * done // total)
                session.work_done_progress.report(token, report)
                step = await self._steps.get()
            session.work_done_progress.end(token, types.WorkDoneProgressEnd())
