"""One project: where its ledger and index are, and snapshots of it. Opening one creates nothing."""

import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from bicameral.ledger.events import Event
from bicameral.ledger.ledger import Ledger
from bicameral.ledger.model import Scope
from bicameral.ledger.storage.event_files import MAX_EVENT_FILE_BYTES, is_event_file
from bicameral.ledger.storage.journal import Journal
from bicameral.ledger.storage.shelves import OutOfSight
from bicameral.ledger.storage.store import SoloStore, Store, TeamStore
from bicameral.ledger.storage.stored_ledger import StoredLedger
from bicameral.locator.checkout import Checkout, find_checkout
from bicameral.locator.code_cache import AMPLE, LEAN, CodeCache
from bicameral.locator.files import has_link_on_the_way
from bicameral.locator.git import Git
from bicameral.locator.views import View, WorkTree
from bicameral.server.workspace.errors import ProjectGone, WorkspaceError
from bicameral.server.workspace.footing import Footing
from bicameral.server.workspace.local_files import LOCAL_FOLDER, LocalFiles
from bicameral.server.workspace.settings import Settings, mode_of, read_settings
from bicameral.server.workspace.status.cache_files import CacheFile
from bicameral.server.workspace.status.codebase import Codebase
from bicameral.server.workspace.status.location_cache import LocationCache
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.status.sweep_cache import SweepCaches
from bicameral.server.workspace.status.uncommitted import uncommitted_event_files
from bicameral.server.workspace.writing.batch import Batch

if TYPE_CHECKING:
    from bicameral.locator.folders import KeptListing
    from bicameral.locator.index.store import Index


class Workspace:
    """Safe to share between threads. Long-lived servers keep one, so that its caches stay warm."""

    def __init__(self, checkout: Checkout, surface: str) -> None:
        self.checkout = checkout
        self.root = checkout.root
        self.surface = surface
        self.footing = Footing(checkout.project)
        self.local_files = local = LocalFiles(checkout.project)
        if local.is_behind_link():
            raise WorkspaceError(
                f"{local.shared_folder} is reached through a symbolic link. Replace it with a real folder."
            )
        self.is_throwaway = local.is_throwaway
        self.journal = Journal(None if self.is_throwaway else Path(local.journal))
        self.git = Git(checkout)
        self.code_cache = CodeCache(LEAN if surface == "lsp" else AMPLE)  # a language server is always on
        self._locations = LocationCache(self.cache_path(local.locations), self.code_cache)
        self._sweeps = SweepCaches(*map(self.cache_path, (local.sweeps, local.tried_sweeps, local.rule_words)))
        self.solo_store = SoloStore(self.journal, CacheFile(self.cache_path(local.solo_checkpoint)))
        self.team_store = TeamStore(self.journal, self.root, CacheFile(self.cache_path(local.team_checkpoint)))
        self.known_settings: Settings | None = None  # for a short-lived caller that has read them already
        self.commit_listeners: list[Callable[[list[Event]], None]] = []
        self._adopt_journal_from_before_git()

    @classmethod
    def open(cls, folder: str | Path | None, surface: str) -> "Workspace":
        """The project around `folder`, or else REPO_PATH or the working folder. `surface` goes on its events."""
        return cls(find_checkout(folder or os.environ.get("REPO_PATH") or os.curdir), surface)

    def current(self) -> "Workspace":
        """Itself, or a new one for the project that has taken its place. A server asks before each piece of work."""
        if obstacle := self.footing.obstacle():
            raise ProjectGone(obstacle)
        return self if self.footing.is_firm() else Workspace.open(self.root, self.surface)

    @property
    def settings(self) -> Settings:
        return self.known_settings or read_settings(self.root)

    @property
    def mode(self) -> str:
        return self._mode_under(self.settings)

    @property
    def store(self) -> Store:
        return self._store_for(self.mode)

    def has_ledger(self) -> bool:
        return self.store.exists()

    def snapshot(self) -> Snapshot:
        """The ledger and the work tree as they are now."""
        return self._snapshot(lambda store, _: store.read())

    def snapshot_after_writing(self) -> Snapshot:
        """For a command that shows what it has just written. It may miss what others wrote meanwhile."""
        return self._snapshot(lambda store, _: store.read_with_own_writes())

    def snapshot_near(self, paths: Collection[str], decision_ids: Collection[str] = ()) -> Snapshot:
        """At least these decisions, and all that these files concern. The last survey says which to leave out."""

        def read(store: Store, view: View) -> Ledger:
            def choose(stamp: str) -> set[str] | None:
                if (survey := self._locations.survey_of(stamp)) is None:
                    return None
                wanted = {*decision_ids, *survey.outdated_in(view), *survey.clues}
                return wanted | survey.reading(paths, view) | survey.scoping(paths)

            return store.read_part(choose)

        return self._snapshot(read)

    def first_look(self, paths: Sequence[str]) -> Snapshot:
        """Just the decisions whose events name these files. It misses moved code, so a full snapshot must follow."""
        return self._snapshot(lambda store, _: store.read_naming([*paths, Scope.KIND]))

    def snapshot_at(self, ref: str) -> Snapshot:
        """A git ref's code. In team mode the ref brings its own events."""
        settings, mode, codebase = self.settings, self.mode, self.codebase()
        view = codebase.at(self.git.require(ref))
        # The ref may be of a branch that took up team mode, while this one has no settings yet.
        may_be_team = not (self.is_throwaway or settings.mode) and any(map(is_event_file, view.blobs))
        if mode == "solo" and not may_be_team:
            return self.snapshot_of(self.solo_store.read(), codebase, settings, mode).in_view(view, ref)
        return self.snapshot_of(self.ledger_in(view.blobs), codebase, settings, "team").in_view(view, ref)

    def snapshot_of(self, ledger: Ledger, codebase: Codebase, settings: Settings, mode: str) -> Snapshot:
        return Snapshot.of(ledger, codebase, self._locations, settings, mode)

    def codebase(self) -> Codebase:
        self.footing.require()
        is_server = self.surface in ("lsp", "mcp")
        list_names = partial(self._listing.names, time.monotonic()) if is_server else None
        work_tree = WorkTree(self.checkout, self.code_cache, list_names)
        return Codebase(work_tree, self.git, lambda: self.index, self.fresh_index, self._sweeps)

    def ledger_in(self, blobs: Mapping[str, str]) -> StoredLedger:
        """Of the event files among these, which are git's blob ids by path."""
        return self.team_store.read_blobs(blobs, self._event_blob)

    def uncommitted_event_files(self) -> list[str]:
        """Those that differ from the last commit, as of when the ledger was last read."""
        return uncommitted_event_files(self.git, self.team_store.last_checkpoint())

    def cache_path(self, local_file: str) -> Path | None:
        """None for a throwaway ledger, which keeps nothing."""
        return None if self.is_throwaway else Path(local_file)

    def save_caches(self) -> None:
        """Keep what snapshots have found out, for the next process. They write nothing themselves."""
        of_ledger = (self.solo_store, self.team_store)
        for cache in (*of_ledger, self._locations, self._sweeps.of_ledger, self._sweeps.of_tried, self._sweeps.words):
            if cache.has_news and self.footing.is_firm() and self.has_ledger():
                self.local_files.prepare()
                cache.save()

    def batch(self, snapshot: Snapshot | None = None) -> Batch:
        return Batch(snapshot or self.snapshot(), self.author, self.surface)

    def commit(self, batch: Batch) -> None:
        if batch.events:
            from bicameral.ledger.storage.backups import save_daily

            with self.footing.held_for_write():
                self.local_files.prepare()
                store = self._store_for(batch.snapshot.mode)
                store.save()  # after the write, that would take another look at every event
                store.append(batch.events)
            for listener in self.commit_listeners:
                listener(batch.events)
            save_daily(self.journal)

    @contextmanager
    def writing(self, snapshot: Snapshot | None = None) -> Iterator[Batch]:
        """The block's events are stored together when it ends, and not at all if it raises."""
        yield (batch := self.batch(snapshot))
        self.commit(batch)

    def relative(self, path: str | Path, base: Path | None = None) -> str:
        return self.checkout.relative(path, base)

    @cached_property
    def author(self) -> str:
        import getpass

        name = self.email or self.git.setting("user.name")
        with suppress(KeyError, OSError):
            return name or getpass.getuser()
        return "unknown"

    @property
    def email(self) -> str:
        return os.environ.get("GIT_AUTHOR_EMAIL") or self.git.setting("user.email")

    @cached_property
    def index(self) -> "Index":
        """Possibly stale or unbuilt. `fresh_index` brings it up to date."""
        from bicameral.locator.index.store import Index

        return Index(Path(self.local_files.index), self.root)

    def fresh_index(self) -> "Index":
        from bicameral.locator.index.selection import is_indexable_path

        self.local_files.prepare()
        names = self._listing.names_for_search(is_indexable_path)
        self.index.refresh_from(WorkTree(self.checkout, self.code_cache, lambda: names).listing)
        return self.index

    def close(self) -> None:
        self.save_caches()
        self.git.close()
        if "index" in self.__dict__:
            self.index.close()

    @cached_property
    def _listing(self) -> "KeptListing":
        from bicameral.locator.folders import KeptListing

        return KeptListing(self.checkout)

    def _mode_under(self, settings: Settings) -> str:
        return "solo" if self.is_throwaway else mode_of(self.root, settings)

    def _store_for(self, mode: str) -> Store:
        return self.team_store if mode == "team" else self.solo_store

    def _snapshot(self, read: Callable[[Store, View], Ledger]) -> Snapshot:
        settings, codebase = self.settings, self.codebase()
        mode = self._mode_under(settings)
        return self.snapshot_of(read(self._store_for(mode), codebase.work_tree), codebase, settings, mode)

    def _event_blob(self, blob: str) -> bytes:
        if (content := self.git.blob(blob, MAX_EVENT_FILE_BYTES)) is not None:
            return content
        raise OutOfSight(
            "too large to read" if self.git.has_object(blob) else "it wasn't fetched into this partial clone"
        )

    def _adopt_journal_from_before_git(self) -> None:
        """After `git init`, move the journal to where `git clean` can't reach it."""
        local, older = self.local_files, Path(self.local_files.journal_from_before_git)
        if self.checkout.git_dir is None or self.is_throwaway or self.journal.exists() or not older.is_file():
            return
        # One that git tracks came with a clone, and is not this user's.
        if not has_link_on_the_way(older) and f"{LOCAL_FOLDER}/{older.name}" in self.git.uncommitted(LOCAL_FOLDER):
            local.prepare()
            with suppress(OSError):
                # Nothing may stay behind where `purge` doesn't look. The journal goes last, as it marks this done.
                for cache in local.caches_in(str(older.parent)):
                    with suppress(PermissionError):  # on Windows a running server holds the index
                        os.remove(cache)
                set_aside = (each.name for each in older.parent.glob("*.sqlite3.*-*"))  # damaged databases
                records = (f"{local.guard_record}-wal", local.guard_record, local.usage, local.earlier_usage)
                kept = (*records, local.backups, f"{local.journal}-wal", local.journal)
                for name in (*set_aside, *map(os.path.basename, kept)):
                    if older.with_name(name).exists():
                        older.with_name(name).rename(os.path.join(local.shared_folder, name))
