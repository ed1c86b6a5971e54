"""The background work that keeps one project current: reloading, indexing and watching."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from bicameral.locator.recent import one_pass
from bicameral.server.lsp.progress import Progress
from bicameral.server.lsp.project import Project
from bicameral.server.workspace.api.editor import Overview, long_regions_in, ready_for_typing
from bicameral.server.workspace.api.search import Suggestion, suggest_if_indexed
from bicameral.server.workspace.api.watching import ledger_stamp, watch_files, watch_ledger
from bicameral.server.workspace.errors import EXPECTED_ERRORS, ProjectGone, explain

if TYPE_CHECKING:
    from bicameral.server.lsp.session import Session

# Suggestions take a search each, so saving a file doesn't redo them every time.
SUGGESTIONS_KEPT_SECONDS = 60.0
TIDY_SECONDS = 10.0
GIT_POLL_SECONDS = 0.05

log = logging.getLogger(__name__)


class Background:
    def __init__(self, session: "Session", project: Project) -> None:
        self._session = session
        self._project = project
        self._workspace = project.workspace
        self._tasks: list[asyncio.Task[None]] = []
        self._reloading = asyncio.Lock()
        self._reload_wanted = asyncio.Event()
        self._index_wanted = asyncio.Event()
        self._is_watching_files = False
        self._suggestions: dict[str, list[Suggestion]] = {}
        self._suggested_for: tuple[object, float] = (None, 0.0)
        self._complaint = ""
        self._shown_first: list[str] = []
        self._start(watch_ledger(self._workspace, ledger_stamp(self._workspace), self.request_reload))
        self._start(_repeat(self._reload_wanted, self._reload_after_git))
        self._start(_repeat(self._index_wanted, self._index))
        self._start(self._tidy())
        self.request_reload()

    def request_reload(self) -> None:
        self._reload_wanted.set()

    async def reload(self) -> None:
        async with self._reloading:
            if self._project not in self._session.background:  # it was dropped while this waited
                return
            try:
                if (successor := self._workspace.current()) is not self._workspace:
                    self._session.reopen(self._project, successor)
                    return
                looking = asyncio.ensure_future(asyncio.to_thread(self._look))
                while not self._project.loaded.is_set() and not (await asyncio.wait([looking], timeout=0.1))[0]:
                    await self._show_open_files_first()
                await self._project.show_when_ready(overview := await looking)
            except ProjectGone:
                self._show_that_it_is_gone()
                return
            except EXPECTED_ERRORS as error:
                # What is on show stays, since an empty view would claim that nothing has drifted.
                self._complain(explain(error))
                return
            except Exception as error:
                self._complain(f"Drift can't be shown ({type(error).__name__}). The server's log has the details.")
                raise
            finally:
                self._project.loaded.set()
            self._session.publisher.publish_all(self._project)
            self._session.collector.set_aside()
            # Only now, with the last look freed, since writing takes as much memory again.
            with suppress(*EXPECTED_ERRORS):
                await asyncio.to_thread(self._workspace.save_caches)
        problems = overview.saved.ledger.problems if overview else ()
        self._complain(f"Skipped {problems[0]}. `bicameral doctor` says more." if problems else "")
        if overview:
            self._index_wanted.set()
            if not self._is_watching_files:
                self._is_watching_files = True
                self._start(watch_files(self._workspace.root, self.request_reload))

    async def ready(self, path: str) -> None:
        """For a file that has just been opened."""
        await self._project.loaded.wait()
        if scene := self._project.scene:
            with suppress(*EXPECTED_ERRORS):
                for region in long_regions_in(scene.overview.saved, path):
                    await asyncio.to_thread(ready_for_typing, scene.overview.saved, region)

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._project.loaded.set()

    async def _reload_after_git(self) -> None:
        """Halfway through a checkout, code seems lost that is only being rewritten, and all is soon to do again."""
        while self._workspace.checkout.is_being_written():
            await asyncio.sleep(GIT_POLL_SECONDS)
        self._reload_wanted.clear()
        await self.reload()

    async def _show_open_files_first(self) -> None:
        """A large ledger takes seconds to look over, and the files that are open shouldn't wait for that."""
        paths = list(self._project.documents)
        if paths != self._shown_first and self._workspace.has_ledger():
            self._shown_first = paths
            workspace = self._workspace
            first = await asyncio.to_thread(lambda: Overview(workspace, workspace.first_look(paths), {}))
            await self._project.show_when_ready(first)
            self._session.publisher.publish_all(self._project)

    def _show_that_it_is_gone(self) -> None:
        footing = self._workspace.footing
        if not (obstacle := footing.obstacle()):  # something has taken its place already
            self.request_reload()
            return
        self._project.trouble = obstacle if footing.had_ledger else ""  # most folders have none, and want no word
        self._project.show(None)
        self._session.publisher.publish_all(self._project)
        self._session.drop_strays()
        if self._project in self._session.background:
            self._complain(self._project.trouble)

    def _look(self) -> Overview | None:
        workspace = self._workspace
        with workspace.footing.held(), one_pass():
            return Overview(workspace, workspace.snapshot(), self._suggestions) if workspace.has_ledger() else None

    async def _index(self) -> None:
        scene = self._project.scene
        if scene is None:
            return
        saved, (ledger, when) = scene.overview.saved, self._suggested_for
        try:
            self._workspace.local_files.prepare()
            self._workspace.code_cache.shrink()
            async with Progress(self._session, "Indexing") as report:
                await asyncio.to_thread(lambda: self._workspace.index.refresh_from(saved.view.listing, report))
            if ledger is not saved.ledger or time.monotonic() - when > SUGGESTIONS_KEPT_SECONDS:
                suggestions = await asyncio.to_thread(suggest_if_indexed, saved, saved.ledger.decisions)
                self._suggested_for = (saved.ledger, time.monotonic())
                if suggestions != self._suggestions:
                    self._suggestions = suggestions
                    self.request_reload()
        except EXPECTED_ERRORS as error:
            log.warning("The index could not be updated: %s", explain(error))
        self._workspace.index.shrink()

    async def _tidy(self) -> None:
        while True:
            await asyncio.sleep(TIDY_SECONDS)
            if not self._reloading.locked():
                self._workspace.code_cache.shrink()
                self._session.collector.collect_if_due(time.monotonic() - self._session.protocol.last_heard)

    def _complain(self, message: str) -> None:
        if message and message != self._complaint:
            self._session.warn(message)
        self._complaint = message

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.append(asyncio.create_task(work))


async def _repeat(wanted: asyncio.Event, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Requests that arrive while it works are served by one more run."""
    while True:
        await wanted.wait()
        wanted.clear()
        try:
            await work()
        except Exception:
            log.exception("Background work failed, and will be tried again at the next change")
