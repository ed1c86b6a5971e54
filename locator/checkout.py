"""Where a project is on disk, and which files are part of it."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bicameral.locator.errors import LocatorError
from bicameral.locator.project import OWN_FOLDER, Project, find_project

MAX_PATH_DEPTH = 200
_LOCK_SECONDS = 5
NEVER_SOURCE = {".git", ".hg", ".svn", ".venv", ".tox", "__pycache__", "node_modules"}


class Checkout(NamedTuple):
    """A project, with its folders as paths."""

    project: Project
    root: Path
    git_dir: Path | None
    common_dir: Path | None

    def relative(self, path: str | Path, base: Path | None = None) -> str:
        """The path from the root, with links resolved. A relative one starts at `base`, or else at the root."""
        if "\0" in str(path):
            raise LocatorError(f"{str(path)!r} is not a path.")
        relative = self.project.relative((base or self.root) / path)
        if relative is None or ".git" in relative.split("/"):
            raise LocatorError(f"{path} is outside the repository {self.root}. Give a path inside it.")
        return relative

    def head_ref(self) -> str | None:
        """What HEAD points at, where its file says so. This spares a hook from starting git."""
        try:
            head = os.fsdecode((self.git_dir / "HEAD").read_bytes()).strip() if self.git_dir else ""
        except OSError:
            return None
        # With the reftable format, the file is a placeholder.
        return head.removeprefix("ref: ") if head.startswith("ref: ") and not head.endswith("/.invalid") else None

    def is_being_written(self) -> bool:
        """By git, as in a checkout. An older lock is held for someone who is wording a commit, or was left behind."""
        try:
            return bool(
                self.git_dir and abs(time.time() - (self.git_dir / "index.lock").stat().st_mtime) < _LOCK_SECONDS
            )
        except OSError:
            return False

    def list_files(self) -> list[str]:
        """Every file that git doesn't ignore. It may name links, and tracked files that were deleted."""
        paths = self._ask_git() if self.git_dir else None
        if paths is None:
            paths = list(_walk(self.root, "", []))
        return [path for path in dict.fromkeys(paths) if path and not path.startswith(f"{OWN_FOLDER}/")]

    def _ask_git(self) -> list[str] | None:
        from bicameral.locator.git_process import GitFailed, as_text, run_git

        listing = ("--no-literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        try:
            # Years of event files would be most of git's walk, and of its answer.
            listed = run_git(self.root, *listing, f"--exclude=/{OWN_FOLDER}/", "--", f":(exclude){OWN_FOLDER}/")
        except GitFailed:
            return None
        return as_text(listed).split("\0")


def find_checkout(start: str | Path) -> Checkout:
    if not os.path.isdir(start):
        raise LocatorError(f"{start} is not a folder. Give the folder of a repository.")
    try:
        root, git_dir, common_dir = project = find_project(start)
    except FileNotFoundError:
        raise LocatorError('The working folder was deleted. If it was made again, enter it anew: cd "$PWD"') from None
    return Checkout(project, Path(root), Path(git_dir) if git_dir else None, Path(common_dir) if common_dir else None)


def is_plain_path(path: str) -> bool:
    """Whether a path from an event, which anyone could have written, stays inside the work tree as spelt."""
    parts = path.replace("\\", "/").lower().split("/")
    return len(parts) < MAX_PATH_DEPTH and not (
        {"", ".", ".."}.intersection(parts) or _names_git_folder(path) or "\0" in path or os.path.splitdrive(path)[0]
    )


def _names_git_folder(path: str) -> bool:
    """Windows drops a name's last dots and spaces, and has short names and streams. Git refuses these everywhere."""
    lowered = path.lower()
    return "git" in lowered and any(
        part.partition(":")[0].rstrip(". ") in (".git", "git~1") for part in lowered.replace("\\", "/").split("/")
    )


def _walk(root: Path, folder: str, rules: list[tuple[str, Any]]) -> Iterator[str]:
    """`rules` pairs each enclosing folder with its .gitignore, innermost first."""
    from pathspec import GitIgnoreSpec

    try:
        entries = sorted(os.scandir(root / folder), key=lambda entry: entry.name)
        if any(entry.name == ".gitignore" and entry.is_file(follow_symlinks=False) for entry in entries):
            lines = (root / folder / ".gitignore").read_text("utf-8-sig", errors="replace").splitlines()
            rules = [(folder, GitIgnoreSpec.from_lines(lines)), *rules]
    except (OSError, ValueError):
        return
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        path = folder + entry.name + ("/" if is_folder else "")
        answers = (spec.check_file(path[len(base) :]).include for base, spec in rules)
        if entry.name in NEVER_SOURCE or next((answer for answer in answers if answer is not None), False):
            continue
        yield from _walk(root, path, rules) if is_folder else [path]
