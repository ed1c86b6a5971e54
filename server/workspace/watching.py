"""Noticing what other processes do. Not every editor offers file watching, so servers watch for themselves."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from pathlib import Path

from bicameral.ledger.storage.event_files import EVENTS_FOLDER
from bicameral.server.workspace.local_files import LOCAL_FOLDER
from bicameral.server.workspace.settings import CONFIG_PATH
from bicameral.server.workspace.workspace import Workspace

LEDGER_POLL_SECONDS = 0.25
# Where the system can't watch the tree, as when it has run out of watches.
FALLBACK_POLL_SECONDS = 3.0
_NOISE = {".git", ".hg", "__pycache__", "node_modules", ".venv", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache"}


def ledger_stamp(workspace: Workspace) -> list[object]:
    """Changes with the journal, settings, checked-out commit, git's excludes and footing. A read leaves it alone."""
    journal, git_dir = Path(workspace.local_files.journal), workspace.checkout.git_dir
    paths = [journal, Path(f"{journal}-wal"), workspace.root / CONFIG_PATH, workspace.root / EVENTS_FOLDER]
    paths += [git_dir / "HEAD", git_dir / "logs" / "HEAD"] if git_dir else [workspace.root / ".git" / "HEAD"]
    if common_dir := workspace.checkout.common_dir:
        paths.append(common_dir / "info" / "exclude")
    return [workspace.footing.obstacle(), workspace.footing.is_firm(), *map(_written, paths)]


async def watch_ledger(workspace: Workspace, stamp: list[object], changed: Callable[[], None]) -> None:
    await _poll(lambda: ledger_stamp(workspace), stamp, changed)


def watch_guard_record(workspace: Workspace, changed: Callable[[], None]) -> Coroutine[None, None, None]:
    """Changes count from this call on, and not from when the task first runs."""

    def look() -> object:
        return [_written(f"{workspace.local_files.guard_record}{ending}") for ending in ("", "-wal")]

    return _poll(look, look(), changed)


def watch_remotes(workspace: Workspace, changed: Callable[[], None]) -> Coroutine[None, None, None]:
    """A push or a fetch. Git writes a ref by renaming a file, which changes its folder."""

    def look() -> object:
        if (common := workspace.checkout.common_dir) is None:
            return None
        folders = [Path(folder) for folder, _, _ in os.walk(common / "refs" / "remotes")]
        return [_written(path) for path in (common / "config", common / "packed-refs", common / "reftable", *folders)]

    return _poll(look, look(), changed)


async def watch_files(root: Path, changed: Callable[[], None]) -> None:
    from watchfiles import awatch

    local = str(root / LOCAL_FOLDER)

    def matters(_: object, path: str) -> bool:
        return not path.startswith(local) and _NOISE.isdisjoint(path[len(str(root)) :].split(os.sep))

    try:
        # The first, empty batch covers whatever changed while the watches were being set.
        started = False
        async for changes in awatch(
            root,
            watch_filter=matters,
            debounce=300,
            step=50,
            rust_timeout=500,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        ):
            if changes or not started:
                changed()
            started = True
    except (OSError, RuntimeError):
        while True:
            changed()
            await asyncio.sleep(FALLBACK_POLL_SECONDS)


async def _poll(look: Callable[[], object], seen: object, changed: Callable[[], None]) -> None:
    """A few `stat` calls, because a database may not exist yet, and may lie outside the work tree."""
    while True:
        await asyncio.sleep(LEDGER_POLL_SECONDS)
        if seen != (seen := look()):
            changed()


def _written(path: str | Path) -> tuple[int, int] | None:
    """Not `files.stamp`: a reader of a database makes an empty log and sets its owner, and neither is a change."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_mtime_ns, status.st_size) if status.st_size or os.path.isdir(path) else None
