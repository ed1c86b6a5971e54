"""One project: where its ledger and index are, and snapshots of it. Opening one creates nothing."""

import getpass
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bicameral.ledger.storage.event_files import MAX_EVENT_FILE_BYTES, is_event_file, list_files
from bicameral.ledger.storage.journal import Journal
from bicameral.ledger.storage.store import SoloStore, Store, TeamStore, fold_files
from bicameral.locator.checkout import OWN_FOLDER, Checkout, find_checkout
from bicameral.locator.code_cache import AMPLE, LEAN, CodeCache
from bicameral.locator.git import Git
from bicameral.locator.views import WorkTree
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.settings import Settings, read_settings
from bicameral.server.workspace.status.moment import Moment
from bicameral.server.workspace.status.sightings import SightingCache
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.writing.batch import Batch

if TYPE_CHECKING:
    from bicameral.locator.index.store import Index

JOURNAL_NAME = "journal.sqlite3"
LOCAL_FOLDER = f"{OWN_FOLDER}/local"


class Workspace:
    """Safe to share between threads. Long-lived servers keep one, so that its caches stay warm."""

    def __init__(self, checkout: Checkout, surface: str) -> None:
        self.checkout = checkout
        self.root = checkout.root
        self.surface = surface
        outside_git = self.root / LOCAL_FOLDER
        # The journal and backups, shared by linked work trees; and this work tree's caches.
        self.journal_folder = checkout.common_dir / "bicameral" if checkout.common_dir else outside_git
        self.cache_folder = checkout.git_dir / "bicameral" if checkout.git_dir else outside_git
        if checkout.git_dir is None and os.path.realpath(outside_git) != str(outside_git):
            raise WorkspaceError(f"{outside_git} is reached through a symbolic link. Replace it with a real folder.")
        self.is_throwaway = os.environ.get("SURREAL_URL") == "memory://"
        self.journal = Journal(None if self.is_throwaway else self.journal_folder / JOURNAL_NAME)
        self.git = Git(checkout)
        self.code_cache = CodeCache(LEAN if surface == "lsp" else AMPLE)  # a language server is always on
        self.sightings = SightingCache(None if self.is_throwaway else self.cache_folder / "sightings.json")
        self.solo_store = SoloStore(self.journal)
        self.team_store = TeamStore(self.journal, self.root)
        self._adopt_journal_from_before_git(outside_git / JOURNAL_NAME)

    @classmethod
    def open(cls, folder: str | Path | None, surface: str) -> "Workspace":
        """The project around `folder`, or else REPO_PATH or the working folder. `surface` goes on its events."""
        return cls(find_checkout(folder or os.environ.get("REPO_PATH") or Path.cwd()), surface)

    @property
    def settings(self) -> Settings:
        return read_settings(self.root)

    @property
    def mode(self) -> str:
        if self.is_throwaway:
            return "solo"
        return self.settings.mode or ("team" if any(list_files(self.root)) else "solo")

    @property
    def store(self) -> Store:
        return self.team_store if self.mode == "team" else self.solo_store

    def has_ledger(self) -> bool:
        return self.store.exists()

    def snapshot(self) -> Snapshot:
        """The ledger and the work tree as they are now."""
        store, moment = self.store, self._moment()
        return Snapshot(self, store, store.read(), moment, moment.work_tree)

    def snapshot_at(self, ref: str) -> Snapshot:
        """A git ref's code. In team mode the ref brings its own events."""
        store, moment = self.store, self._moment()
        view = moment.at(self.git.require(ref))
        # The ref may be of a branch that took up team mode, while this one has no settings yet.
        may_be_team = store is self.team_store or not (self.is_throwaway or self.settings.mode)
        paths = [path for path in view.blobs if is_event_file(path)] if may_be_team else []
        if store is self.solo_store and not paths:
            return Snapshot(self, store, store.read(), moment, view, ref)
        files = [(path, self.git.blob(view.blobs[path], MAX_EVENT_FILE_BYTES) or b"unreadable") for path in paths]
        return Snapshot(self, self.team_store, fold_files(files), moment, view, ref)

    def snapshot_near(self, paths: Sequence[str]) -> Snapshot:
        """A quick, read-only snapshot of just the decisions last known to concern these files.

        It misses code that moved into one of them since the last full look at the ledger.
        """
        store, moment = self.store, self._moment()
        ledger = store.read_part([*paths, '"kind":"scope"'], self.sightings.decisions_reading(paths))
        return Snapshot(self, store, ledger, moment, moment.work_tree)

    @contextmanager
    def writing(self, snapshot: Snapshot | None = None) -> Iterator[Batch]:
        """The block's events are stored together when it ends, and not at all if it raises."""
        batch = Batch(snapshot or self.snapshot())
        yield batch
        batch.commit()

    def relative(self, path: str | Path, base: Path | None = None) -> str:
        return self.checkout.relative(path, base)

    @cached_property
    def author(self) -> str:
        email = os.environ.get("GIT_AUTHOR_EMAIL") or self.git.setting("user.email") or self.git.setting("user.name")
        with suppress(KeyError, OSError):
            return email or getpass.getuser()
        return "unknown"

    @cached_property
    def index(self) -> "Index":
        """Possibly stale or unbuilt. `fresh_index` brings it up to date."""
        from bicameral.locator.index.store import Index

        chosen = os.environ.get("CODE_LOCATOR_SQLITE_DB")
        return Index(Path(chosen).expanduser() if chosen else self.cache_folder / "index.sqlite3", self.root)

    def fresh_index(self) -> "Index":
        self.prepare_local_folder()
        self.index.refresh_from(lambda: WorkTree(self.checkout, self.code_cache).listing.paths)
        return self.index

    def prepare_local_folder(self) -> None:
        """Outside git, keep the local files out of whatever repository the folder later becomes."""
        marker = self.journal_folder / ".gitignore"
        if self.checkout.git_dir is None and not self.is_throwaway and not os.path.lexists(marker):
            with suppress(OSError):
                self.journal_folder.mkdir(parents=True, exist_ok=True)
                marker.write_text("*\n")

    def close(self) -> None:
        self.git.close()
        if "index" in self.__dict__:
            self.index.close()

    def _moment(self) -> Moment:
        return Moment(WorkTree(self.checkout, self.code_cache), self.git, lambda: self.index)

    def _adopt_journal_from_before_git(self, older: Path) -> None:
        """After `git init`, move the journal to where `git clean` can't reach it."""
        if self.checkout.git_dir is None or self.is_throwaway or self.journal.exists() or not older.is_file():
            return
        # One that git tracks came with a clone, and is not this user's.
        if os.path.realpath(older) == str(older) and f"{LOCAL_FOLDER}/{JOURNAL_NAME}" in self.git.uncommitted(
            LOCAL_FOLDER
        ):
            with suppress(OSError):
                self.journal_folder.mkdir(exist_ok=True)
                for name in (f"{JOURNAL_NAME}-wal", "backups", JOURNAL_NAME):
                    if (older.parent / name).exists():
                        (older.parent / name).rename(self.journal_folder / name)
