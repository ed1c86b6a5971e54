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
from bicameral.locator.checkout import Checkout, find_checkout
from bicameral.locator.code_cache import AMPLE, LEAN, CodeCache
from bicameral.locator.files import has_link_on_the_way
from bicameral.locator.git import Git
from bicameral.locator.views import WorkTree
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.local_files import LOCAL_FOLDER, LocalFiles
from bicameral.server.workspace.settings import Settings, read_settings
from bicameral.server.workspace.status.moment import Moment
from bicameral.server.workspace.status.sightings import SightingCache
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.writing.batch import Batch

if TYPE_CHECKING:
    from bicameral.locator.index.store import Index


class Workspace:
    """Safe to share between threads. Long-lived servers keep one, so that its caches stay warm."""

    def __init__(self, checkout: Checkout, surface: str) -> None:
        self.checkout = checkout
        self.root = checkout.root
        self.surface = surface
        self.local_files = local = LocalFiles(checkout.project)
        if local.is_behind_link():
            raise WorkspaceError(
                f"{local.shared_folder} is reached through a symbolic link. Replace it with a real folder."
            )
        self.is_throwaway = local.is_throwaway
        self.journal = Journal(None if self.is_throwaway else Path(local.journal))
        self.git = Git(checkout)
        self.code_cache = CodeCache(LEAN if surface == "lsp" else AMPLE)  # a language server is always on
        self.sightings = SightingCache(None if self.is_throwaway else Path(local.locations))
        self.solo_store = SoloStore(self.journal)
        self.team_store = TeamStore(self.journal, self.root)
        self._adopt_journal_from_before_git()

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

        return Index(Path(self.local_files.index), self.root)

    def fresh_index(self) -> "Index":
        self.local_files.prepare()
        self.index.refresh_from(lambda: WorkTree(self.checkout, self.code_cache).listing.paths)
        return self.index

    def close(self) -> None:
        self.git.close()
        if "index" in self.__dict__:
            self.index.close()

    def _moment(self) -> Moment:
        return Moment(WorkTree(self.checkout, self.code_cache), self.git, lambda: self.index)

    def _adopt_journal_from_before_git(self) -> None:
        """After `git init`, move the journal to where `git clean` can't reach it."""
        local, older = self.local_files, Path(self.local_files.journal_from_before_git)
        if self.checkout.git_dir is None or self.is_throwaway or self.journal.exists() or not older.is_file():
            return
        # One that git tracks came with a clone, and is not this user's.
        if not has_link_on_the_way(older) and f"{LOCAL_FOLDER}/{older.name}" in self.git.uncommitted(LOCAL_FOLDER):
            local.prepare()
            with suppress(OSError):
                for new in map(Path, (f"{local.journal}-wal", local.backups, local.journal)):
                    if older.with_name(new.name).exists():
                        older.with_name(new.name).rename(new)
