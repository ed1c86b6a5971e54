"""Reads of git history. Nothing here writes to a repository."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from bicameral.locator.checkout import Checkout
from bicameral.locator.errors import LocatorError
from bicameral.locator.git_process import BlobReader, GitFailed, as_text, find_git, run_git
from bicameral.locator.lazy_patterns import lazy_pattern
from bicameral.locator.text import read_text

_COMMIT_ID = lazy_pattern(r"[0-9a-f]{40}|[0-9a-f]{64}")
_INDEX_ENTRY = lazy_pattern(r"([^\0\n]+)\0  ctime: .*\n  mtime: (\d+):(\d+)")
_SQUASHED_REQUEST = lazy_pattern(r"\((?:PR )?[#!](\d+)\)\s*$")
# Not in quotes, where a revert names the merge that it undoes.
_MERGED_REQUEST = lazy_pattern(
    r"(?<!\")(?:Merge pull request #|Merged PR |See merge request \S*!|\(pull request #)(\d+)"
)
_RENAMES = ("--name-status", "--find-renames", "--diff-filter=R")


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    author: str
    date: str
    message: str


class _IndexEntry(NamedTuple):
    tag: str
    mode: str
    blob: str
    stage: str
    path: str


class Git:
    """Questions that history can't answer (no git, no commits, a shallow clone) get None or nothing."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._blobs = BlobReader(checkout.root)
        self._merge_bases: dict[tuple[str, str], str] = {}

    def require(self, ref: str) -> str:
        """The commit that a user's ref names."""
        if commit := self.resolve(ref):
            return commit
        if self.checkout.git_dir is None:
            raise LocatorError(f"{self.checkout.root} is not a git repository, so there is no {ref!r} to read.")
        if find_git() is None:
            raise LocatorError(f"Reading {ref!r} needs git, which isn't on PATH. Install git.")
        if self.resolve("HEAD") is None:
            raise LocatorError(f"There is no {ref!r}: the repository has no commits that git can read.")
        raise LocatorError(
            f"Git knows no commit named {ref!r}. Check the spelling, or fetch it if the clone is shallow."
        )

    def resolve(self, ref: str) -> str | None:
        if not ref or ref.startswith("-") or not ref.isprintable():
            return None
        commit = self.ask("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
        return commit if commit and _COMMIT_ID.fullmatch(commit) else None

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def is_unborn(self) -> bool:
        """Whether HEAD is on a branch that has no commit yet."""
        return self.resolve("HEAD") is None and self.ask("symbolic-ref", "--quiet", "HEAD") is not None

    def branch(self, ref: str = "HEAD") -> str:
        """The local branch that a ref is, or is on; empty when detached."""
        if ref == "HEAD":
            name = self.checkout.head_ref() or self.ask("symbolic-ref", "--quiet", "HEAD")
        else:
            name = self.ask("rev-parse", "--symbolic-full-name", ref) if self.resolve(ref) else None
        return name.removeprefix("refs/heads/") if name and name.startswith("refs/heads/") else ""

    def main_branch(self) -> str:
        if chosen := os.environ.get("BICAMERAL_AUTHORITATIVE_REF"):
            return chosen
        for ref in ("origin/HEAD", "main", "master", "origin/main", "origin/master"):
            if self.resolve(ref):
                return ref
        self.require("HEAD")
        raise LocatorError("Can't tell the main branch. Name it, or set BICAMERAL_AUTHORITATIVE_REF.")

    def setting(self, name: str) -> str:
        return self.ask("config", "--get", name) or ""

    def merge_base(self, first: str, second: str) -> str | None:
        is_new = (first, second) not in self._merge_bases and _are_object_ids(first, second)
        if is_new and (base := self.ask("merge-base", first, second)):
            self._merge_bases[first, second] = base
        return self._merge_bases.get((first, second))

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.merge_base(older, newer) == older

    def files(self, commit: str) -> dict[str, str]:
        """Each regular file's blob id, by path."""
        listing = self.ask("ls-tree", "-r", "-z", "--full-tree", commit) if _are_object_ids(commit) else None
        blob = slice(len("100644 blob "), len("100644 blob ") + len(commit))  # a repository's ids are of one length
        path = slice(blob.stop + 1, None)
        return {entry[path]: entry[blob] for entry in (listing or "").split("\0") if entry.startswith("100")}

    def staged_files(self) -> dict[str, str]:
        """The same, of what would be committed. In a hook, that is the index which git made for the commit."""
        entries = self._index_entries()
        if entries is None:
            self.require("HEAD")
            raise LocatorError("Git can't list what is staged. `git status` says why.")
        if unmerged := next((each.path for each in entries if each.stage != "0"), None):
            raise LocatorError(f"{unmerged} has a merge conflict, so nothing can be committed. Resolve it, and add it.")
        return {each.path: each.blob for each in entries if each.mode.startswith("100")}

    def files_left_out(self) -> dict[str, str]:
        """The same, of the tracked files that a sparse checkout keeps out of the work tree."""
        git_dir, root = self.checkout.git_dir, self.checkout.root
        if git_dir is None or not (git_dir / "info" / "sparse-checkout").exists():
            return {}
        skipped = (each for each in self._index_entries() or () if each.tag == "S" and each.mode.startswith("100"))
        return {each.path: each.blob for each in skipped if not os.path.lexists(root / each.path)}

    def has_object(self, object_id: str) -> bool:
        """A partial clone names objects that it never fetched."""
        return _are_object_ids(object_id) and self.ask("cat-file", "-e", object_id) is not None

    def has_trees_of(self, commit: str) -> bool:
        return _are_object_ids(commit) and self.ask("ls-tree", "-r", "-d", "--full-tree", commit) is not None

    def commits_being_merged(self) -> list[str]:
        """The next commit's parents, other than HEAD."""
        git_dir = self.checkout.git_dir
        return _COMMIT_ID.findall((git_dir and read_text(git_dir / "MERGE_HEAD")) or "")

    def emails_of_authors(self, since: str, tip: str, path: str) -> list[str]:
        """Of the commits that touched a path, newest first."""
        arguments = ("log", "--no-show-signature", "--format=%ae", f"{since}..{tip}", "--", path)
        return list(dict.fromkeys(((_are_object_ids(since, tip) and self.ask(*arguments)) or "").splitlines()))

    def blob(self, name: str, limit: int) -> bytes | None:
        """The content of a blob id or `commit:path`, from one long-lived process. None if absent or over the limit."""
        return self._blobs.read(name, limit) if _COMMIT_ID.match(name) and name.isprintable() else None

    def log(self, tip: str, paths: Sequence[str], limit: int, since: str | None = None) -> list[Commit]:
        """The commits that touched these paths, newest first."""
        if not _are_object_ids(tip, since or tip):
            return []
        return self._log(f"--max-count={limit}", f"{since}..{tip}" if since else tip, "--", *paths)

    def first_commits(self, tip: str, paths: Sequence[str], since: str | None, limit: int) -> list[str]:
        """The earliest commits after `since`, or of all, that touched these paths."""
        if not _are_object_ids(tip, since or tip):
            return []
        return [each.id for each in self._log("--reverse", f"{since}..{tip}" if since else tip, "--", *paths)[:limit]]

    def pull_request(self, commit: Commit, tip: str) -> int | None:
        """The number in the commit's own message, or in that of the merge that brought it to `tip`."""
        if found := _SQUASHED_REQUEST.search(commit.message.partition("\n")[0]):
            return int(found[1])
        merges = self._log("--ancestry-path", "--merges", "--reverse", f"{commit.id}..{tip}", "--")
        for merge in [commit, *merges[:20]]:
            found = _MERGED_REQUEST.search(merge.message)
            if found and (merge is commit or not self.is_ancestor(commit.id, merge.parents[0])):
                return int(found[1])
        return None

    def changed_paths(self, older: str, newer: str | None) -> list[str]:
        """Tracked paths that differ between two commits, or between one and the work tree."""
        return [path for path in self._diff(older, newer, "--name-only", "--no-renames") if path]

    def unstaged_paths(self) -> list[str]:
        """Tracked paths that differ between the index and the work tree."""
        listing = self.ask("diff", "-z", "--no-ext-diff", "--name-only", "--no-renames")
        return [path for path in (listing or "").split("\0") if path]

    def paths_of_commit(self, commit: str) -> list[str]:
        """What a commit changed, against its first parent."""
        parent = self.resolve(f"{commit}^")
        return self.changed_paths(parent, commit) if parent else list(self.files(commit))

    def renames(self, older: str, newer: str | None) -> dict[str, str]:
        fields = self._diff(older, newer, *_RENAMES)
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    def staged_renames(self, older: str) -> dict[str, str]:
        fields = self._diff(older, None, "--cached", *_RENAMES)
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    def uncommitted(self, *folders: str) -> list[str]:
        """Files under these folders that are untracked, ignored or changed since the last commit."""
        status = self.ask("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignored", "--", *folders)
        return [entry[3:] for entry in (status or "").split("\0") if entry]

    def times_seen_as_committed(self, commit: str, paths: Sequence[str]) -> dict[str, int]:
        """For each file that is staged as the commit has it, when that content was last written, in milliseconds."""
        staged = self.ask("diff-index", "--cached", "--name-only", "-z", commit, "--", *paths) or ""
        entries = _INDEX_ENTRY.findall(self.ask("ls-files", "--debug", "-z", "--", *paths) or "")
        times = {path: int(seconds) * 1000 + int(nanoseconds) // 1_000_000 for path, seconds, nanoseconds in entries}
        return {path: time for path, time in times.items() if path not in staged.split("\0")}

    def ignores(self, path: str) -> bool:
        """Whether git would leave out a file here, which needn't exist yet."""
        return self.ask("check-ignore", "-z", "--stdin", given=f"./{path}\0") is not None

    def ask(self, *arguments: str, given: str = "") -> str | None:
        """Git's output without its last line end, or None if it failed. What follows `--` is paths, not patterns."""
        options = ["--literal-pathspecs"] if "--" in arguments else []
        try:
            output = run_git(self.checkout.root, *options, *arguments, given=os.fsencode(given))
        except GitFailed:
            return None
        return as_text(output).removesuffix("\n")

    def close(self) -> None:
        self._blobs.close()

    def _index_entries(self) -> list[_IndexEntry] | None:
        listing = self.ask("ls-files", "--stage", "-t", "-z") if self.checkout.git_dir else None
        if listing is None:
            return None
        entries = (entry.partition("\t") for entry in listing.split("\0") if entry)
        return [_IndexEntry._make([*details.split(), path]) for details, _, path in entries]

    def _diff(self, older: str, newer: str | None, *options: str) -> list[str]:
        commits = [older, newer] if newer else [older]
        if not _are_object_ids(*commits):
            return []
        return (self.ask("diff", "-z", "--no-ext-diff", *options, *commits, "--") or "").split("\0")

    def _log(self, *arguments: str) -> list[Commit]:
        output = self.ask("log", "-z", "--no-show-signature", "--format=%H%n%P%n%an%n%aI%n%B", *arguments)
        records = [(record + "\n").split("\n", 4) for record in (output or "").split("\0") if record]
        return [Commit(each[0], tuple(each[1].split()), each[2], each[3], each[4].strip()) for each in records]


def _are_object_ids(*names: str) -> bool:
    """Ids come from events too, and one must never be read as an option."""
    return all(_COMMIT_ID.fullmatch(name) for name in names)
