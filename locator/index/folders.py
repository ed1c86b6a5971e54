"""Telling, from the times of folders, that a work tree still has the same files. Listing them costs far more."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from bicameral.locator.index.selection import is_indexable_path

# For what no watched time shows, such as a change to the user's own ignore rules.
_TRUSTED_SECONDS = 60
_MAX_WATCHED_FOLDERS_WITHOUT_CODE = 40
_UNSETTLED = -1


def is_unsettled(modified_ns: int, since_ns: int) -> bool:
    """Whether a write after `since_ns` may leave this same time, because the file system's clock ticks slowly."""
    tick = 2_000_000_000 if modified_ns % 1_000_000_000 == 0 else 20_000_000
    return since_ns - tick < modified_ns < time.time_ns() + tick


class FolderTimes:
    def __init__(self, root: Path) -> None:
        self._root = str(root)
        self._times: dict[str, int | None] = {}
        self._subfolders: dict[str, list[str]] = {}
        self._expiry = 0.0

    def is_unchanged(self) -> bool:
        times = self._times
        return time.monotonic() < self._expiry and all(_modified(path) == times[path] for path in times)

    def list_indexable(self, list_files: Callable[[], Sequence[str]]) -> set[str]:
        """Call `list_files`, and note what would have to change for the files worth indexing to."""
        started = time.time_ns()
        paths = list_files()
        indexable = set(filter(is_indexable_path, paths))
        with_files = _folders_above(paths)
        listed = {f"{self._root}/{folder}" for folder in with_files}
        pending = [f"{self._root}/{folder}".rstrip("/") for folder in _watched(with_files, _folders_above(indexable))]
        times = {path: _modified(path) for path in pending}
        subfolders = {}
        while pending:
            folder = pending.pop()
            known = self._subfolders.get(folder) if self._times.get(folder) == times[folder] else None
            subfolders[folder] = _subfolders(folder) if known is None else known
            # A folder with no listed file is ignored or empty. An empty one may gain a file unseen by its parent.
            for unlisted in (each for each in subfolders[folder] if each not in listed and _holds_no_file(each)):
                times[unlisted] = _modified(unlisted)
                pending.append(unlisted)
        rules = [path for path in paths if path.endswith(".gitignore")] + [".git/info/exclude", ".git/index"]
        times |= {f"{self._root}/{path}": _modified(f"{self._root}/{path}") for path in rules}
        self._subfolders = subfolders
        self._times = {path: _UNSETTLED if at and is_unsettled(at, started) else at for path, at in times.items()}
        self._expiry = time.monotonic() + _TRUSTED_SECONDS
        return indexable


def _folders_above(paths: Iterable[str]) -> set[str]:
    folders = {""}
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def _watched(with_files: set[str], with_code: set[str]) -> set[str]:
    """All but the insides of big trees with no code, such as translations and images, which are most folders."""
    trees: dict[str, list[str]] = {}
    for folder in with_files - with_code:
        top = folder
        while (parent := top.rpartition("/")[0]) not in with_code:
            top = parent
        trees.setdefault(top, []).append(folder)
    return with_code.union(trees, *(tree for tree in trees.values() if len(tree) <= _MAX_WATCHED_FOLDERS_WITHOUT_CODE))


def _modified(path: str) -> int | None:
    try:
        return os.lstat(path).st_mtime_ns
    except OSError:
        return None


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [f"{folder}/{entry.name}" for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []


def _holds_no_file(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return not folder.endswith("/node_modules") and all(entry.is_dir() for entry in entries)
    except OSError:
        return False
