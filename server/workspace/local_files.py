"""The name of every file that stays on this machine. Paths are strings, since importing pathlib slows every hook."""

import os
from contextlib import suppress

from bicameral.locator.files import has_link_on_the_way
from bicameral.locator.project import OWN_FOLDER, Project

LOCAL_FOLDER = f"{OWN_FOLDER}/local"


class LocalFiles:
    """In git they are inside the git folder, where `git clean` can't reach them. Naming them creates nothing."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.is_throwaway = os.environ.get("SURREAL_URL") == "memory://"  # the ledger ends with the process
        self.folder_outside_git = os.path.join(project.root, OWN_FOLDER, "local")
        self.journal_from_before_git = os.path.join(self.folder_outside_git, "journal.sqlite3")

        # Linked work trees share these.
        self.shared_folder = self._folder_in(project.common_dir)
        self.journal = os.path.join(self.shared_folder, "journal.sqlite3")
        self.backups = os.path.join(self.shared_folder, "backups")
        self.guard_record = os.path.join(self.shared_folder, "guard.sqlite3")
        self.usage = os.path.join(self.shared_folder, "usage.jsonl")
        self.earlier_usage = os.path.join(self.shared_folder, "usage.earlier.jsonl")

        # Each work tree has its own of these.
        self.work_tree_folder = self._folder_in(project.git_dir)
        self.setup_receipt = os.path.join(self.work_tree_folder, "setup.json")
        self.locations = os.path.join(self.work_tree_folder, "locations.json")
        self.solo_checkpoint = os.path.join(self.work_tree_folder, "checkpoint-solo")
        self.team_checkpoint = os.path.join(self.work_tree_folder, "checkpoint-team")
        self.sweeps = os.path.join(self.work_tree_folder, "sweeps.json")
        self.tried_sweeps = os.path.join(self.work_tree_folder, "tried-sweeps.json")
        self.rule_words = os.path.join(self.work_tree_folder, "rule-words.json")
        self.source_digests = os.path.join(self.work_tree_folder, "source-digests")
        self.verified_diff = os.path.join(self.work_tree_folder, "verified.diff")
        self._usual_index = os.path.join(self.work_tree_folder, "index.sqlite3")
        self.index = os.path.expanduser(os.environ.get("CODE_LOCATOR_SQLITE_DB") or self._usual_index)

    def is_behind_link(self) -> bool:
        """Outside git the folder is in the project, so a download could aim it anywhere."""
        return self._project.git_dir is None and has_link_on_the_way(self.shared_folder)

    def may_have_ledger(self) -> bool:
        """In either mode. A hook asks this before it imports the service, which takes longer than its whole Gate."""
        events = os.path.join(self._project.root, OWN_FOLDER, "events")
        return any(map(os.path.exists, (self.journal, self.journal_from_before_git, events)))

    def prepare(self) -> None:
        """Before the ledger or a cache is written. If it fails, the write that follows says why."""
        if not self.is_throwaway:
            with suppress(OSError):
                self.create_folders()
                if self.index != self._usual_index:
                    os.makedirs(os.path.dirname(self.index), exist_ok=True)

    def create_folders(self) -> None:
        """Never the project's folder or git's, which may have been moved or deleted under a running server."""
        own = self.work_tree_folder if self._project.git_dir else os.path.dirname(self.shared_folder)
        for folder in (own, self.shared_folder):
            with suppress(FileExistsError):
                os.mkdir(folder)
        if self._project.git_dir is None:
            # Keeps the files out of whatever repository the project later becomes.
            with suppress(FileExistsError), open(os.path.join(self.shared_folder, ".gitignore"), "x") as file:
                file.write("*\n")

    def caches_with_content(self) -> list[str]:
        """The caches, of every work tree, that may hold a decision's words or code. Each is rebuilt when needed.

        An index that the user placed is not among them, since that file may be another program's.
        """
        from glob import escape, glob

        folders = {self.shared_folder, self.work_tree_folder}
        if common_dir := self._project.common_dir:
            folders.update(glob(os.path.join(escape(common_dir), "worktrees", "*", "bicameral")))
        # A killed process leaves a cache half written. Beside the journal such a file may be a write that is under way.
        linked = folders - {self.shared_folder}
        halves = [path for folder in linked for path in glob(os.path.join(escape(folder), ".*.tmp"))]
        return [*halves, *(path for folder in folders for path in self.caches_in(folder))]

    def caches_in(self, folder: str) -> list[str]:
        from glob import escape, glob

        caches = (self._usual_index, self.locations, self.solo_checkpoint, self.team_checkpoint, self.verified_diff)
        names = [*map(os.path.basename, (*caches, self.sweeps, self.tried_sweeps, self.rule_words))]
        names.append("sightings.json")  # what the locations were called in 0.1.0
        return [path for name in names for path in glob(os.path.join(escape(folder), f"{name}*"))]

    def _folder_in(self, git_dir: str | None) -> str:
        return os.path.join(git_dir, "bicameral") if git_dir else self.folder_outside_git
