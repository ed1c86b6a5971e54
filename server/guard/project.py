"""Where the guarded project and the guard's files are, found without starting git."""

import os
from typing import NamedTuple

from bicameral.locator.text import MAX_FILE_BYTES, decode


class Project(NamedTuple):
    root: str
    git_common_dir: str | None

    @property
    def local_folder(self) -> str:
        if self.git_common_dir:
            return os.path.join(self.git_common_dir, "bicameral")
        return os.path.join(self.root, ".bicameral", "local")

    @property
    def settings_file(self) -> str:
        return os.path.join(self.root, ".bicameral", "config.yaml")

    def relative(self, path: str) -> str | None:
        """The path as the ledger spells it, with links followed. None if that leads out of the project."""
        real = os.path.realpath(os.path.join(self.root, path))
        if not is_within(real, self.root):
            return None
        return os.path.relpath(real, self.root).replace(os.sep, "/")

    def read(self, path: str) -> str | None:
        """None unless it is a text file of the project, of a size that can be judged."""
        relative = self.relative(path)
        return read_text(os.path.join(self.root, relative)) if relative else None


def find_project(folder: str) -> Project:
    start = os.path.realpath(folder)
    ancestors = [start]
    while (parent := os.path.dirname(ancestors[-1])) != ancestors[-1]:
        ancestors.append(parent)
    for ancestor in ancestors:
        if common_dir := _git_common_dir(ancestor):
            return Project(ancestor, common_dir)
    return Project(next((each for each in ancestors if os.path.isdir(os.path.join(each, ".bicameral"))), start), None)


def guarded_project(cwd: str, project_folder: str) -> Project:
    """An agent that changes folder stays in its project, unless it moved to another work tree of that project."""
    here = find_project(cwd)
    if not project_folder:
        return here
    home = find_project(project_folder)
    return here if here.git_common_dir and here.git_common_dir == home.git_common_dir else home


def user_settings_file() -> str:
    folder = os.environ.get("XDG_CONFIG_HOME") or (os.environ.get("APPDATA") if os.name == "nt" else None)
    return os.path.join(folder or os.path.expanduser("~/.config"), "bicameral", "config.yaml")


def is_within(path: str, folder: str) -> bool:
    return (os.path.normcase(path) + os.sep).startswith(os.path.normcase(folder).rstrip(os.sep) + os.sep)


def read_text(path: str) -> str | None:
    # Opening a pipe or a device could wait for ever.
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError:
        return None
    return decode(data) if len(data) <= MAX_FILE_BYTES else None


def stamp(path: str) -> str:
    """Changes whenever the file does. A copy has another, so a cache that came with a download never fits."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _git_common_dir(folder: str) -> str | None:
    git_dir = os.path.join(folder, ".git")
    if link := read_text(git_dir):
        git_dir = os.path.join(folder, link.removeprefix("gitdir:").strip())
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    return os.path.realpath(os.path.join(git_dir, (read_text(os.path.join(git_dir, "commondir")) or "").strip()))
