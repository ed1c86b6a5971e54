"""The views of the code: the work tree, and an editor's buffers over it. `git_views.py` has those from git.

A view remembers what it has read, so it never changes. Make a new one to see later changes.
"""

import hashlib
import os
import stat
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from bicameral.locator.checkout import Checkout, is_plain_path
from bicameral.locator.code_cache import CodeCache
from bicameral.locator.files import SLOWEST_TICK_NS, last_touched_ns, stamp, stamp_of
from bicameral.locator.git import Git
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.listing import Listing, Names
from bicameral.locator.text import MAX_FILE_BYTES, decode

ABSENT = ""
_SETTLED_NS = SLOWEST_TICK_NS * 5 // 4  # for files on any disk
_LFS_POINTER = "version https://git-lfs.github.com/spec/"
_Value = TypeVar("_Value")


class Loaded(NamedTuple):
    digest: str
    code: CodeFile | None


class View(ABC):
    commit: str | None = None  # set when the view is a commit
    has_ignored_files = True

    def __init__(self, cache: CodeCache) -> None:
        self.cache = cache
        self.identity = os.urandom(8).hex()
        self._digests: dict[str, str] = {}
        self._renames: dict[str, dict[str, str]] = {}

    def code(self, path: str) -> CodeFile | None:
        """None if the file is absent, binary or over the size limit. A git-ignored file is read like any other."""
        return self.load(path).code

    def load(self, path: str) -> Loaded:
        digest = self._digests.get(path)
        if digest == ABSENT:
            return Loaded(ABSENT, None)
        if digest and (code := self.cache.get(path, digest)):
            return Loaded(digest, code)
        content = self.read(path)
        digest = self._digests[path] = _digest(content)
        if code := self.cache.get(path, digest):
            return Loaded(digest, code)
        text = None if content is None else decode(content)
        return Loaded(digest, None if text is None else self.cache.add(path, digest, text))

    def digest(self, path: str) -> str:
        if path not in self._digests:
            self._digests[path] = _digest(self.read(path))
        return self._digests[path]

    def fact(self, path: str, question: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Something small that rests on one file alone. It outlasts the parse that it took, and serves any view."""
        key = question, path, self.digest(path)
        if (known := self.cache.facts.get(key)) is None:
            known = (compute(),)
            if key[2] == self.digest(path):  # or the file changed before it was parsed
                self.cache.facts.add(key, known, 1 + (len(known[0]) if isinstance(known[0], list) else 0))
        return cast(_Value, known[0])

    def is_ignored(self, path: str) -> bool:
        return path not in self.listing

    def why_unseen(self, path: str) -> str:
        """For a file that is part of the project while its content isn't here. Empty for any other."""
        code = self.code(path)
        return "is a Git LFS pointer" if code and code.text.startswith(_LFS_POINTER) else ""

    def why_unread(self, path: str) -> str:
        """For a file that is here, and that `code` doesn't give. Empty for any other."""
        if self.digest(path) != ABSENT:
            return "" if self.code(path) else "is no longer text"
        return f"is over the limit of {MAX_FILE_BYTES >> 20} MiB" if self.is_too_large(path) else ""

    def is_too_large(self, path: str) -> bool:
        return False

    def unfetched_read(self) -> str | None:
        """A file that was asked for, and that a partial clone lacks."""
        return None

    def bookmark(self) -> Sequence[int]:
        """Plain data, for a later view's `touched_since`."""
        return ()

    def state(self) -> str:
        """Plain data, for a later view's `is_in_state`."""
        return self.identity

    def is_in_state(self, state: str) -> bool:
        """Whether every file is sure to be as it was in that view."""
        return state == self.identity

    def touched_since(self, bookmark: Sequence[int]) -> Collection[str] | None:
        """At least the files that differ from that view's. None if any may."""
        return None

    def renames_since(self, git: Git, commit: str) -> dict[str, str]:
        if commit not in self._renames:
            self._renames[commit] = git.renames(commit, self.commit)
        return self._renames[commit]

    @cached_property
    def listing(self) -> Listing:
        return self._list()

    @abstractmethod
    def read(self, path: str) -> bytes | None: ...

    @abstractmethod
    def paths_unlike_work_tree(self) -> Collection[str]:
        """Where the index, which is of the work tree, doesn't speak for this view."""

    @abstractmethod
    def _list(self) -> Listing: ...


class WorkTree(View):
    def __init__(self, checkout: Checkout, cache: CodeCache, list_names: Callable[[], Names] | None = None) -> None:
        super().__init__(cache)
        self.checkout = checkout
        self._root = str(checkout.root)
        self._files = _RegularFiles(self._root)
        self._list_names = list_names or checkout.list_files
        self._settled_ns = time.time_ns() - _SETTLED_NS
        self._states: dict[str, str] = {}

    def read(self, path: str) -> bytes | None:
        try:
            if not (is_plain_path(path) and self._status(path)):
                return None
            with open(f"{self._root}/{path}", "rb", buffering=0) as file:
                return file.readall()
        except OSError:
            return None

    def digest(self, path: str) -> str:
        if path not in self._digests:
            known = self.cache.digests.get(path)
            is_untouched = known and known[0] == stamp(f"{self._root}/{path}")
            self._digests[path] = known[1] if known and is_untouched else self._digest_anew(path)
        return self._digests[path]

    def paths_unlike_work_tree(self) -> Collection[str]:
        return ()

    def bookmark(self) -> Sequence[int]:
        return [self.listing.checksum, self._settled_ns]

    def state(self) -> str:
        return self._state_as_of(str(self._settled_ns))

    def is_in_state(self, state: str) -> bool:
        settled_ns = state.partition(" ")[0]
        return settled_ns.isdecimal() and self._state_as_of(settled_ns) == state

    def _state_as_of(self, settled_ns: str) -> str:
        """A file that was touched after that time may be again with no change to its stamp, so its content counts."""
        if settled_ns not in self._states:
            git_dir, since = self.checkout.git_dir, int(settled_ns)
            facts = [stamp(f"{git_dir}/index") if git_dir else ""]  # what is staged tells git of a rename
            for path, status in self._statuses.items():
                facts += [path, stamp_of(status), self.digest(path) if last_touched_ns(status) >= since else ""]
            self._states[settled_ns] = f"{settled_ns} {_digest(ascii(facts).encode())}"
        return self._states[settled_ns]

    def touched_since(self, bookmark: Sequence[int]) -> Collection[str] | None:
        # Moving a folder touches none of its files, but changes the listing.
        # After the clock was set back, what is touched seems older than the bookmark.
        if not bookmark or bookmark[0] != self.listing.checksum or bookmark[1] > self._settled_ns:
            return None
        return [path for path, status in self._statuses.items() if last_touched_ns(status) >= bookmark[1]]

    @cached_property
    def stamps(self) -> Mapping[str, str]:
        """Of each file that git doesn't ignore, large ones too. One that was just written has none: it may be again."""
        return {
            path: stamp_of(status) if last_touched_ns(status) < self._settled_ns else ""
            for path, status in self._statuses.items()
        }

    def is_too_large(self, path: str) -> bool:
        file = f"{self._root}/{path}"
        return is_plain_path(path) and os.path.isfile(file) and os.lstat(file).st_size > MAX_FILE_BYTES

    def _digest_anew(self, path: str) -> str:
        status = self._status(path) if is_plain_path(path) else None
        digest = _digest(self.read(path)) if status else ABSENT
        # A file written a moment ago could be written again without its times changing.
        if status and time.time_ns() - last_touched_ns(status) > _SETTLED_NS:
            self.cache.digests[path] = (stamp_of(status), digest)
        return digest

    def _list(self) -> Listing:
        return Listing(self._names, self._files.is_readable)

    @cached_property
    def _names(self) -> Sequence[str]:
        return self._list_names()

    @cached_property
    def _statuses(self) -> dict[str, os.stat_result]:
        return {path: status for path in self._names if (status := self._files.first_status(path))}

    def _status(self, path: str) -> os.stat_result | None:
        status = self._files.status(path)
        return status if status and status.st_size <= MAX_FILE_BYTES else None


class _RegularFiles:
    """Links don't count, nor what is behind one, since a clone could aim one anywhere."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._real_folders = {"": True}
        self._first_statuses: dict[str, os.stat_result | None] = {}

    def status(self, path: str) -> os.stat_result | None:
        try:
            status = os.lstat(f"{self._root}/{path}")
        except (OSError, ValueError):
            return None
        return status if stat.S_ISREG(status.st_mode) and self._is_real_folder(path.rpartition("/")[0]) else None

    def first_status(self, path: str) -> os.stat_result | None:
        """The same at each call, so that a listing's answers agree."""
        if path not in self._first_statuses:
            self._first_statuses[path] = self.status(path)
        return self._first_statuses[path]

    def is_readable(self, path: str) -> bool:
        status = self.first_status(path)
        return status is not None and status.st_size <= MAX_FILE_BYTES

    def _is_real_folder(self, folder: str) -> bool:
        if folder not in self._real_folders:
            parent_is_real = self._is_real_folder(folder.rpartition("/")[0])
            self._real_folders[folder] = parent_is_real and not os.path.islink(f"{self._root}/{folder}")
        return self._real_folders[folder]


class Buffers(View):
    """Unsaved text over the work tree."""

    def __init__(self, work_tree: WorkTree, buffers: Mapping[str, CodeFile]) -> None:
        super().__init__(work_tree.cache)
        self.work_tree = work_tree
        self.buffers = buffers
        self._renames = work_tree._renames

    def load(self, path: str) -> Loaded:
        return Loaded(self.digest(path), self.buffers[path]) if path in self.buffers else self.work_tree.load(path)

    def digest(self, path: str) -> str:
        return super().digest(path) if path in self.buffers else self.work_tree.digest(path)

    def read(self, path: str) -> bytes | None:
        return self.buffers[path].data if path in self.buffers else self.work_tree.read(path)

    def paths_unlike_work_tree(self) -> Collection[str]:
        return self.buffers.keys()

    def is_too_large(self, path: str) -> bool:
        return self.work_tree.is_too_large(path)

    def _list(self) -> Listing:
        saved = self.work_tree.listing
        unsaved = [path for path in self.buffers if path not in saved and self.work_tree.digest(path) == ABSENT]
        return Listing([*saved.paths, *unsaved]) if unsaved else saved


def _digest(content: bytes | None) -> str:
    return ABSENT if content is None else hashlib.sha256(content).hexdigest()[:20]
