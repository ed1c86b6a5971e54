"""The little that the guard asks of git. Without git, or past the time limit, it knows of no changes."""

import subprocess
from collections.abc import Sequence

from bicameral.locator.text import MAX_FILE_BYTES, decode

_TIME_LIMIT_SECONDS = 3
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


def head_and_dirty_paths(root: str) -> tuple[str, list[str]]:
    """The head is empty before the first commit. Tracked files come first."""
    options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules", "-uall", "-z")
    head, paths = "", []
    for line in _entries(_git(root, "status", *options)):
        if line.startswith("# branch.oid ") and "(" not in line:
            head = line.split()[-1]
        elif line[0] in _FIELDS_BEFORE_PATH:
            paths.append(line.split(" ", _FIELDS_BEFORE_PATH[line[0]])[-1])
    return head, paths


def paths_changed_between(root: str, old: str, new: str) -> list[str]:
    return _entries(_git(root, "diff-tree", "-r", "--name-only", "-z", "--end-of-options", old, new))


def committed_texts(root: str, commit: str, paths: Sequence[str]) -> dict[str, str | None]:
    texts: dict[str, str | None] = dict.fromkeys(paths)
    asked = [path for path in paths if "\n" not in path]
    if not commit or not asked:
        return texts
    output = _git(root, "cat-file", "--batch", stdin="".join(f"{commit}:{path}\n" for path in asked).encode())
    position = 0
    for path in asked if output else ():
        end = output.index(b"\n", position)
        header, position = output[position:end].split(), end + 1
        if header[-1].isdigit():
            size = int(header[-1])
            if header[1] == b"blob" and size <= MAX_FILE_BYTES:
                texts[path] = decode(output[position : position + size])
            position += size + 1
    return texts


def _entries(output: bytes) -> list[str]:
    return [entry.decode(errors="replace") for entry in output.split(b"\0") if entry]


def _git(root: str, *arguments: str, stdin: bytes = b"") -> bytes:
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", root, *arguments]
    try:
        return subprocess.run(command, input=stdin, capture_output=True, timeout=_TIME_LIMIT_SECONDS, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return b""
