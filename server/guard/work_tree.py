"""The little that the guard asks of git. Without git, or past the time limit, it knows of no changes."""

from collections.abc import Sequence
from contextlib import closing

from bicameral.locator.git_process import BlobReader, GitFailed, run_git
from bicameral.locator.text import MAX_FILE_BYTES, decode

_TIME_LIMIT_SECONDS = 3
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


def head_and_dirty_paths(root: str) -> tuple[str, list[str]]:
    """The head is empty before the first commit. Tracked files come first."""
    options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules", "-uall", "-z")
    head, paths = "", []
    for line in _entries(root, "status", *options):
        if line.startswith("# branch.oid ") and "(" not in line:
            head = line.split()[-1]
        elif line[0] in _FIELDS_BEFORE_PATH:
            paths.append(line.split(" ", _FIELDS_BEFORE_PATH[line[0]])[-1])
    return head, paths


def has_branch(folder: str, name: str) -> bool:
    return bool(_entries(folder, "show-ref", "--verify", f"refs/heads/{name}"))


def paths_changed_between(root: str, old: str, new: str) -> list[str]:
    return _entries(root, "diff-tree", "-r", "--name-only", "-z", "--end-of-options", old, new)


def committed_texts(root: str, commit: str, paths: Sequence[str]) -> dict[str, str | None]:
    with closing(BlobReader(root)) as reader:
        blobs = {path: reader.read(f"{commit}:{path}", MAX_FILE_BYTES) if commit else None for path in paths}
    return {path: None if blob is None else decode(blob) for path, blob in blobs.items()}


def _entries(root: str, *arguments: str) -> list[str]:
    try:
        output = run_git(root, *arguments, seconds=_TIME_LIMIT_SECONDS)
    except GitFailed:
        return []
    # Not `as_text`: SQLite, where these names are kept, takes only valid Unicode.
    return [entry.decode(errors="replace") for entry in output.split(b"\0") if entry]
