"""Is this still the project that was opened? It can be renamed, deleted or cloned again under a running server.

A server serves a path. It goes on with whatever repository takes that place, unless that would hide a ledger. It never
goes after one that was moved, which may be on its way to the trash.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bicameral.locator.files import real_path
from bicameral.locator.project import Project, find_project
from bicameral.server.workspace.errors import EXPECTED_ERRORS, ProjectGone
from bicameral.server.workspace.local_files import LocalFiles
from bicameral.server.workspace.settings import mode_of, read_settings

_RESTART = "restart Bicameral's server"
_JUST_NOW = "The project was moved or replaced just now."
_OVERTAKEN = "What you asked for may have been recorded first, so look before you repeat it."


class Footing:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._local_files = LocalFiles(project)
        self._folders = {path: _Folder(path) for path in project if path}
        self.had_ledger = self._local_files.is_throwaway or self._local_files.may_have_ledger()
        self._had_journal = self._has_journal()
        self._is_firm = True
        self._writes_begun = 0

    def is_firm(self) -> bool:
        """Once it isn't, it stays so: watches and open files don't come back when a folder does."""
        if self._is_firm and not (self._is_in_place() and self._keeps_its_journal()):
            self._is_firm = False
        self.had_ledger = self.had_ledger or (self._is_firm and self._local_files.may_have_ledger())
        return self._is_firm

    def require(self) -> None:
        if not self.is_firm():
            raise ProjectGone(self.obstacle() or f"{_JUST_NOW} Try again.")

    @contextmanager
    def held(self) -> Iterator[None]:
        """The block's answer, or its error, counts only if the project stayed in place from its start to its end."""
        self.require()
        earlier_writes = self._writes_begun
        try:
            yield
        finally:
            if self._writes_begun != earlier_writes and not self.is_firm():
                raise ProjectGone(f"{self.obstacle() or _JUST_NOW} {_OVERTAKEN}")
            self.require()

    @contextmanager
    def held_for_write(self) -> Iterator[None]:
        with self.held():
            self._writes_begun += 1
            yield

    def obstacle(self) -> str:
        """Why a server can't go on at this path, or nothing. The cause is first, as editors cut a notice short."""
        if self.is_firm():
            return ""
        old, root = self._project, self._project.root
        moved_to = self._folders[root].moved_to()
        found = find_project(root) if os.path.isdir(root) else None
        is_here = found is not None and found.root == real_path(root)  # a move may leave a link behind
        if found is None or (old.git_dir and not (found.git_dir and is_here)):
            if moved_to:
                return f"The project was moved to {moved_to}. Open it there and {_RESTART}, or move it back to {root}."
            if found is None or not self._folders[root].is_in_place():
                return f"The project was deleted or moved. Put it back at {root}, or open it anew and {_RESTART}."
            return self._without_git()
        if not self.had_ledger or (is_here and self._has_ledger(found)):
            return ""
        if not is_here:
            return (
                f"This folder is now part of the project at {found.root}, which doesn't read its ledger. "
                f"Run `git init` in {root} to keep it apart, or {_RESTART} to go on without that ledger."
            )
        return self._without_journal() if self._is_in_place() else self._without_ledger()

    def _is_in_place(self) -> bool:
        are_in_place = all(each.is_in_place() for each in self._folders.values())
        return are_in_place and find_project(self._project.root) == self._project

    def _has_journal(self) -> bool:
        return not self._local_files.is_throwaway and os.path.exists(self._local_files.journal)

    def _keeps_its_journal(self) -> bool:
        """In solo mode the journal is the ledger, and one that is gone reads like one with no decisions."""
        had, has = self._had_journal, self._has_journal()
        if had and not (has or _is_team(self._project)):
            return False
        self._had_journal = has
        return True

    def _has_ledger(self, successor: Project) -> bool:
        local = LocalFiles(successor)
        if local.is_throwaway or not local.may_have_ledger():
            return False
        # Event files don't stand in for a journal where solo mode leaves them unread.
        has_journal = os.path.exists(local.journal) or os.path.exists(local.journal_from_before_git)
        return has_journal or not self._had_journal or _is_team(successor)

    def _without_journal(self) -> str:
        local = self._local_files
        if os.path.isdir(local.backups):
            remedy = "Run `bicameral doctor --repair` to recover it from the backups"
        else:
            remedy = "Put it back, or `bicameral import` an export of it"
        return f"The ledger was deleted: {local.journal} is gone. {remedy}, or {_RESTART} to start afresh."

    def _without_git(self) -> str:
        root, git_dir, common_dir = self._project
        if git_dir != common_dir:
            return (
                f"The repository no longer has this work tree: {root} is linked to {git_dir}, which is gone. "
                f"If the repository was moved, run `git worktree repair` there. Otherwise {_RESTART} in another."
            )
        return (
            f"The project is no longer a git repository: {git_dir} was deleted or moved, and the journal was in it. "
            f"Put it back, or {_RESTART} to go on without it."
        )

    def _without_ledger(self) -> str:
        root, _, common_dir = self._project
        said = f"The project was replaced, as by a new clone, and {root} now has no ledger."
        if moved_to := self._folders[common_dir or root].moved_to():
            folder = os.path.join(moved_to, os.path.relpath(self._local_files.shared_folder, common_dir or root))
            remedy = f"The earlier one is in {folder}: copy that to {self._local_files.shared_folder}"
        else:
            remedy = "A clone doesn't bring a solo ledger: `bicameral import` an export or a backup of it"
        return f"{said} {remedy}, or {_RESTART} to start afresh."


def _is_team(project: Project) -> bool:
    with suppress(*EXPECTED_ERRORS):
        return mode_of(root := Path(project.root), read_settings(root)) == "team"
    return False


class _Folder:
    """Held open where the system allows, or a new folder could be given a deleted one's number. NTFS reuses none."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._handle: int | None = None
        self._status: os.stat_result | None = None
        with suppress(OSError):
            self._status = os.stat(path)
            self._handle = os.open(path, os.O_RDONLY)
        # Some shared disks make a folder's number up each time they are asked.
        self._has_number = self._is_at(path)

    def is_in_place(self) -> bool:
        return self._is_at(self._path) if self._has_number else os.path.isdir(self._path)

    def moved_to(self) -> str | None:
        """None if it is in place or deleted, or if the system can't say."""
        with suppress(OSError):
            path = self._present_path()
            return path if path and not self.is_in_place() and self._is_at(path) else None
        return None

    def __del__(self) -> None:
        if self._handle is not None:
            os.close(self._handle)

    def _is_at(self, path: str) -> bool:
        try:
            status = self._status if self._handle is None else os.fstat(self._handle)
            return status is not None and os.path.samestat(status, os.stat(path))
        except OSError:
            return False

    def _present_path(self) -> str | None:
        if self._handle is None:
            return None
        if sys.platform == "darwin":
            import fcntl

            return os.fsdecode(fcntl.fcntl(self._handle, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
        return os.readlink(f"/proc/self/fd/{self._handle}")
