"""The code as it is at one instant: the work tree, its commits, and the search over them."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from bicameral.locator.code_search import CodeSearch
from bicameral.locator.following.anchor import Anchor
from bicameral.locator.git import Commit, Git
from bicameral.locator.git_views import CommitView
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.views import WorkTree
from bicameral.server.workspace.status.sweep_cache import SweepCaches

if TYPE_CHECKING:
    from bicameral.locator.index.store import Index

COMMITS_SEARCHED = 40


class Codebase:
    """It remembers git's answers, so make a new one to see later changes."""

    def __init__(
        self,
        work_tree: WorkTree,
        git: Git,
        open_index: "Callable[[], Index]",
        fresh_index: "Callable[[], Index]",
        sweep_caches: SweepCaches,
    ) -> None:
        self.work_tree = work_tree
        self.checkout = work_tree.checkout
        self.git = git
        self.sweep_caches = sweep_caches
        self.open_index = open_index
        self.fresh_index = fresh_index
        self.search = CodeSearch(work_tree, open_index)
        self.at = cache(lambda commit: CommitView(git, commit, work_tree))
        self.resolve = cache(git.resolve)
        self.files_left_out = cache(git.files_left_out)
        self.changed_paths = cache(git.changed_paths)
        self.branch = cache(git.branch)
        self.is_ancestor = cache(git.is_ancestor)
        self.pull_request = cache(git.pull_request)
        self.verdicts_at: dict[tuple[str, str], Sequence[str]] = {}  # by commit and region, those that fit its code
        self.last_anchors: dict[tuple[str, str], Anchor | None] = {}  # by commit and region, where lost code last was
        self._log = cache(git.log)

    def code_at(self, commit: str, path: str) -> CodeFile | None:
        return self.at(commit).code(path)

    def log(self, tip: str, paths: Sequence[str], since: str | None = None) -> list[Commit]:
        return self._log(tip, tuple(paths), COMMITS_SEARCHED, since)
