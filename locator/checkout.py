"""Where a project is on disk, and which files are part of it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bicameral.locator.errors import LocatorError

OWN_FOLDER = ".bicameral"
MAX_PATH_DEPTH = 200
_NEVER_SOURCE = {".git", ".hg", ".svn", ".venv", ".tox", "__pycache__", "node_modules"}


class Checkout(NamedTuple):
    root: Path
    git_dir: Path | None  # this work tree's own; None outside git
    common_dir: Path | None  # shared by linked work trees

    def relative(self, path: str | Path, base: Path | None = None) -> str:
        """The path from the root, with links resolved. A relative one starts at `base`, or else at the root."""
        if "\0" in str(path):
            raise LocatorError(f"{str(path)!r} is not a path.")
        real = Path(os.path.realpath((base or self.root) / path))
        if not real.is_relative_to(self.root) or ".git" in real.relative_to(self.root).parts:
            raise LocatorError(f"{path} is outside the repository {self.root}. Give a path inside it.")
        return real.relative_to(self.root).as_posix()

    def head_ref(self) -> str | None:
        """What HEAD points at, where its file says so. This spares a hook from starting git."""
        try:
            head = os.fsdecode((self.git_dir / "HEAD").read_bytes()).strip() if self.git_dir else ""
        except OSError:
            return None
        # With the reftable format, the file is a placeholder.
        return head.removeprefix("ref: ") if head.startswith("ref: ") and not head.endswith("/.invalid") else None

    def list_files(self) -> list[str]:
        """Every file that git doesn't ignore. It may name links, and tracked files that were deleted."""
        paths = self._ask_git() if self.git_dir else None
        if paths is None:
            paths = list(_walk(self.root, "", []))
        return [path for path in dict.fromkeys(paths) if path and not path.startswith(f"{OWN_FOLDER}/")]

    def _ask_git(self) -> list[str] | None:
        # Hooks need this list, and importing GitPython would take most of their time.
        import subprocess

        command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        try:
            listed = subprocess.run(command, cwd=self.root, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            return None
        return os.fsdecode(listed.stdout).split("\0")


def find_checkout(start: str | Path) -> Checkout:
    """The git work tree around a folder; outside git, the nearest folder with a ledger, or the folder itself."""
    folder = Path(os.path.realpath(start))
    if not folder.is_dir():
        raise LocatorError(f"{start} is not a folder. Give the folder of a repository.")
    for root in (folder, *folder.parents):
        if git_dir := _git_dir(root):
            common = git_dir / "commondir"
            return Checkout(root, git_dir, _pointed_at(common, "") if common.is_file() else git_dir)
    for root in (folder, *folder.parents):
        if any((root / OWN_FOLDER / name).exists() for name in ("local", "events", "config.yaml")):
            return Checkout(root, None, None)
    return Checkout(folder, None, None)


def is_plain_path(path: str) -> bool:
    """Whether a path from an event, which anyone could have written, stays inside the work tree as spelt."""
    parts = path.replace("\\", "/").lower().split("/")
    return len(parts) < MAX_PATH_DEPTH and not (
        {"", ".", "..", ".git"}.intersection(parts) or "\0" in path or os.path.splitdrive(path)[0]
    )


def _git_dir(root: Path) -> Path | None:
    entry = root / ".git"
    git_dir = _pointed_at(entry, "gitdir:") if entry.is_file() else entry
    return git_dir if (git_dir / "HEAD").is_file() else None


def _pointed_at(file: Path, prefix: str) -> Path:
    return Path(os.path.realpath(file.parent / os.fsdecode(file.read_bytes()).removeprefix(prefix).strip()))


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
        if entry.name in _NEVER_SOURCE or next((answer for answer in answers if answer is not None), False):
            continue
        yield from _walk(root, path, rules) if is_folder else [path]
