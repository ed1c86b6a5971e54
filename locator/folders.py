"""Telling, from the stamps of folders and ignore rules, that a work tree still has the same files.

Listing them costs far more. Everything is stamped before git lists it, so a change meanwhile shows at the next call.
"""

import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from sys import intern
from typing import NamedTuple

from bicameral.locator.checkout import NEVER_SOURCE, Checkout
from bicameral.locator.files import SLOWEST_TICK_NS, Stamps, settled_stamp_of
from bicameral.locator.ignore_rules import files_with_rules, ignored_among
from bicameral.locator.listing import Names
from bicameral.locator.project import OWN_FOLDER

_TRUSTED_SECONDS = 60  # bounds the harm of whatever no stamp shows
_MAX_WATCHED_FOLDERS_WITHOUT_CODE = 40
_UNREADABLE = "unreadable"  # equal to no stamp


class _Folder(NamedTuple):
    stamp: str
    subfolders: Sequence[str]
    rules: Sequence[str]  # its .gitignore, and the .git that makes it another repository


class KeptListing:
    """`Checkout.list_files` for a process that asks again and again. Safe to share between threads."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._root = str(checkout.root)
        self._lock = threading.Lock()
        self._names: Names | None = None
        self._folders: dict[str, _Folder] = {}
        self._stamps: Stamps | None = None  # None while nothing vouches for the names
        self._far_from_code: Stamps | None = None  # the same stamps, in two parts
        self._near_code: Stamps | None = None
        self._near_code_compared = 0.0
        self._expiry = 0.0

    def names(self, as_of: float = math.inf) -> Names:
        """As they were at some time after `as_of`, by the monotonic clock. The same object while nothing changes."""
        with self._lock:
            is_half_done = self._near_code and self._near_code_compared > as_of
            return self._kept(self._far_from_code if is_half_done else self._stamps) or self._list()

    def names_for_search(self, is_code: Callable[[str], bool]) -> Names:
        """Quicker, but a minute late for the first code deep in a big tree of other files. No status may rest on it."""
        with self._lock:
            if self._names and self._stamps and not self._near_code:
                far = _far_from_code(set(self._folders), _folders_above(filter(is_code, self._names)))
                self._far_from_code, self._near_code = self._stamps.split(f"{self._root}/{each}" for each in far)
            self._near_code_compared = time.monotonic()
            return self._kept(self._near_code) or self._list()

    def _kept(self, stamps: Stamps | None) -> Names | None:
        return self._names if stamps and time.monotonic() < self._expiry and stamps.hold() else None

    def _list(self) -> Names:
        self._stamps, self._near_code, last = None, None, self._names
        # Whoever asks only once pays for no stamps.
        stamps, repositories = self._watch(last) if last and self._keeps_folder_times() else ({}, [])
        self._names = names = Names(map(intern, self._checkout.list_files()))  # the last listing is still in use
        if stamps and all(_is_repository(each, names) for each in repositories):
            self._stamps, self._expiry = Stamps(stamps), time.monotonic() + _TRUSTED_SECONDS
        return names

    def _keeps_folder_times(self) -> bool:
        """Some disks don't. Git moves each new index into its folder, which shows them up."""
        with suppress(OSError):
            if git_dir := self._checkout.git_dir:
                return os.stat(git_dir / "index").st_mtime_ns <= os.stat(git_dir).st_mtime_ns + SLOWEST_TICK_NS
        return True

    def _watch(self, last: Names) -> tuple[dict[str, str], list[str]]:
        """The stamps of all that a listing would read, unless one of the inner repositories has ceased to be one."""
        started, root = time.time_ns(), self._root
        outer_rules = files_with_rules(self._checkout)
        stamps = {path: _settled_stamp(path, started) for path in outer_rules}
        with_files, folders, repositories, pending = _folders_above(last), {}, [], [""]
        while pending:
            unlisted: list[str] = []
            for name in pending:  # it grows
                path = f"{root}/{name}"
                now, folder = _settled_stamp(path, started), self._folders.get(name)
                if folder is None or folder.stamp != now:
                    folder = _read_folder(root, name, now)
                folders[name], stamps[path] = folder, folder.stamp
                for rule in folder.rules:
                    stamps[rule] = _settled_stamp(rule, started)
                if f"{path}/.git" in folder.rules and _is_repository(name, last):
                    repositories.append(name)
                    continue
                for each in folder.subfolders:
                    (pending if each in with_files else unlisted).append(each)
            # A folder with no listed file may gain one unseen by its parent, unless it is ignored as a whole.
            if outer_rules:
                pending = list(set(unlisted) - ignored_among(self._checkout, unlisted))
            else:
                pending = [each for each in unlisted if each.rpartition("/")[2] not in NEVER_SOURCE]
        self._folders = folders
        return stamps, repositories


def _settled_stamp(path: str, since_ns: int) -> str:
    try:
        return settled_stamp_of(os.stat(path), since_ns)
    except OSError:
        return ""


def _read_folder(root: str, name: str, its_stamp: str) -> _Folder:
    start, subfolders, rules = f"{name}/" if name else "", [], []
    try:
        with os.scandir(f"{root}/{name}") as entries:
            for entry in entries:
                if entry.name == ".git":
                    if name:
                        rules.append(f"{root}/{name}/.git")
                elif entry.is_dir(follow_symlinks=False):
                    subfolders.append(start + entry.name)
                elif entry.name.lower() == ".gitignore":
                    rules.append(entry.path)
    except PermissionError:
        pass  # git can't read it either, and a change of its mode changes its stamp
    except OSError:
        its_stamp = _UNREADABLE
    return _Folder(its_stamp, [each for each in subfolders if each != OWN_FOLDER], rules)


def _is_repository(folder: str, names: Names) -> bool:
    """For a folder with a .git. Git names an untracked one with a slash, a submodule without, and nothing inside."""
    inside = f"{folder}/"
    return inside in names.members or (folder in names.members and not any(names.starting(inside)))


def _folders_above(paths: Iterable[str]) -> set[str]:
    folders = {""}
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def _far_from_code(folders: set[str], with_code: set[str]) -> set[str]:
    """The insides of big trees with no code, such as translations and images, which are most folders."""
    trees: dict[str, list[str]] = {}
    for folder in folders - with_code:
        top = folder
        while (parent := top.rpartition("/")[0]) not in with_code:
            top = parent
        trees.setdefault(top, []).append(folder)
    big = (tree for tree in trees.values() if len(tree) > _MAX_WATCHED_FOLDERS_WITHOUT_CODE)
    return {folder for tree in big for folder in tree} - trees.keys()
