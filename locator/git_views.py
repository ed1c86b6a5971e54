"""The views that take files from git's objects: a commit, what is staged, and the rest of a sparse checkout."""

from abc import abstractmethod
from collections.abc import Collection
from functools import cached_property

from bicameral.locator.checkout import is_plain_path
from bicameral.locator.git import Git
from bicameral.locator.listing import Listing
from bicameral.locator.project import OWN_FOLDER
from bicameral.locator.text import MAX_FILE_BYTES
from bicameral.locator.views import ABSENT, View, WorkTree


class GitView(View):
    has_ignored_files = False

    def __init__(self, git: Git, work_tree: WorkTree) -> None:
        super().__init__(work_tree.cache)
        self.git = git
        self._work_tree = work_tree
        self._unread: set[str] = set()  # absent, too large or never fetched
        self._is_fetched: dict[str, bool] = {}

    @cached_property
    def blobs(self) -> dict[str, str]:
        """Each file's blob id, with those of Bicameral's own folder."""
        return self._list_blobs()

    def read(self, path: str) -> bytes | None:
        content = self.git.blob(self._name_of(path), MAX_FILE_BYTES) if is_plain_path(path) else None
        if content is None:
            self._unread.add(path)
        return content

    def is_ignored(self, path: str) -> bool:
        return False

    def why_unseen(self, path: str) -> str:
        is_unfetched = self.digest(path) == ABSENT and self._lacks(path)
        return "wasn't fetched into this partial clone" if is_unfetched else super().why_unseen(path)

    def unfetched_read(self) -> str | None:
        return next(filter(self._lacks, sorted(self._unread)), None)

    def paths_unlike_work_tree(self) -> Collection[str]:
        return self._differing

    @abstractmethod
    def _list_blobs(self) -> dict[str, str]: ...

    @abstractmethod
    def _tracked_unlike_work_tree(self) -> Collection[str]: ...

    def _name_of(self, path: str) -> str:
        return self.blobs.get(path, "")

    def is_too_large(self, path: str) -> bool:
        return path in self.blobs and not self._lacks(path)

    def _lacks(self, path: str) -> bool:
        if path in self.blobs and path not in self._is_fetched:
            self._is_fetched[path] = self.git.has_object(self.blobs[path])
        return not self._is_fetched.get(path, True)

    @cached_property
    def _differing(self) -> set[str]:
        # Git reports no difference for a file that a sparse checkout leaves out.
        on_one_side = set(self._work_tree.listing.paths).symmetric_difference(self.listing.paths)
        return {*self._tracked_unlike_work_tree(), *on_one_side}

    def _list(self) -> Listing:
        return Listing([path for path in self.blobs if not path.startswith(f"{OWN_FOLDER}/")])


class CommitView(GitView):
    commit: str

    def __init__(self, git: Git, commit: str, work_tree: WorkTree) -> None:
        super().__init__(git, work_tree)
        self.commit = commit

    @cached_property
    def is_listed(self) -> bool:
        """Not so in a partial clone that lacks the commit's folders."""
        return bool(self.blobs) or self.git.has_trees_of(self.commit)

    def _list_blobs(self) -> dict[str, str]:
        return self.git.files(self.commit)

    def _tracked_unlike_work_tree(self) -> Collection[str]:
        return self.git.changed_paths(self.commit, None)

    def _name_of(self, path: str) -> str:
        # Naming it by its path spares listing the commit.
        return f"{self.commit}:{path}" if path.isprintable() else super()._name_of(path)

    def _lacks(self, path: str) -> bool:
        return not self.is_listed or super()._lacks(path)


class Staged(GitView):
    """What `git commit` would commit."""

    def renames_since(self, git: Git, commit: str) -> dict[str, str]:
        if commit not in self._renames:
            self._renames[commit] = git.staged_renames(commit)
        return self._renames[commit]

    def _list_blobs(self) -> dict[str, str]:
        return self.git.staged_files()

    def _tracked_unlike_work_tree(self) -> Collection[str]:
        return self.git.unstaged_paths()


class FilledWorkTree(GitView):
    """A sparse checkout, with the files that it leaves out taken from git."""

    has_ignored_files = True

    def __init__(self, git: Git, work_tree: WorkTree, left_out: dict[str, str]) -> None:
        super().__init__(git, work_tree)
        self._left_out = left_out

    def read(self, path: str) -> bytes | None:
        return super().read(path) if path in self.blobs else self._work_tree.read(path)

    def is_ignored(self, path: str) -> bool:
        return path not in self.listing

    def is_too_large(self, path: str) -> bool:
        return super().is_too_large(path) or self._work_tree.is_too_large(path)

    def _list_blobs(self) -> dict[str, str]:
        return self._left_out

    def _tracked_unlike_work_tree(self) -> Collection[str]:
        return ()

    def _list(self) -> Listing:
        return Listing(sorted([*self._work_tree.listing.paths, *super()._list().paths]))
