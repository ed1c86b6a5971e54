"""What the snapshots of one moment share: the work tree, the search over it, and answers from git."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bicameral.locator.code_file import CodeFile
from bicameral.locator.code_search import CodeSearch
from bicameral.locator.git import Commit, Git
from bicameral.locator.views import CommitView, WorkTree

if TYPE_CHECKING:
    from bicameral.locator.index.store import Index

COMMITS_SEARCHED = 40


class Attribution(NamedTuple):
    commit: Commit
    pull_request: int | None

    def __str__(self) -> str:
        request = f", PR #{self.pull_request}" if self.pull_request else ""
        return f"in {self.commit.id[:7]}{request}, by {self.commit.author}"


class Moment:
    def __init__(self, work_tree: WorkTree, git: Git, open_index: "Callable[[], Index]") -> None:
        self.work_tree = work_tree
        self.git = git
        self.search = CodeSearch(work_tree, open_index)
        self.attributions: dict[tuple[str, ...], Attribution | None] = {}
        self._views: dict[str, CommitView] = {}
        self._commits: dict[str, str | None] = {}
        self._branches: dict[str, str] = {}
        self._logs: dict[tuple[str | None, ...], list[Commit]] = {}
        self._pull_requests: dict[tuple[str, str], int | None] = {}

    def at(self, commit: str) -> CommitView:
        if commit not in self._views:
            self._views[commit] = CommitView(self.git, commit, self.work_tree)
        return self._views[commit]

    def code_at(self, commit: str, path: str) -> CodeFile | None:
        return self.at(commit).code(path)

    def resolve(self, ref: str) -> str | None:
        if ref not in self._commits:
            self._commits[ref] = self.git.resolve(ref)
        return self._commits[ref]

    def branch(self, ref: str) -> str:
        if ref not in self._branches:
            self._branches[ref] = self.git.branch(ref)
        return self._branches[ref]

    def log(self, tip: str, paths: Sequence[str], since: str | None = None) -> list[Commit]:
        key = (tip, since, *paths)
        if key not in self._logs:
            self._logs[key] = self.git.log(tip, paths, COMMITS_SEARCHED, since)
        return self._logs[key]

    def pull_request(self, commit: Commit, tip: str) -> int | None:
        if (commit.id, tip) not in self._pull_requests:
            self._pull_requests[commit.id, tip] = self.git.pull_request(commit, tip)
        return self._pull_requests[commit.id, tip]
