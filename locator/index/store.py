"""The index of one work tree: kept current a file at a time, and shared by every thread and process that uses it."""

import contextlib
import functools
import os
import sqlite3
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from bicameral.locator.errors import LocatorError
from bicameral.locator.files import Stamps
from bicameral.locator.index.database import Database, IndexLost
from bicameral.locator.index.file_rows import stamp_to_index
from bicameral.locator.index.file_updates import remove_files, synchronise_files
from bicameral.locator.index.reading_ahead import reading_ahead
from bicameral.locator.index.selection import is_indexable_path
from bicameral.locator.index.tables import Tables
from bicameral.locator.index.terms import forget_terms
from bicameral.locator.listing import Listing
from bicameral.locator.model import SymbolAt

Result = TypeVar("Result")
Progress = Callable[[int, int], None]

# Each batch is one transaction: other processes take their turn between batches, and a kill loses only one.
_BATCH_FILES = 100
# Enough for a damaged file, then a disk with no room for its replacement, then memory.
_ATTEMPTS = 4


class _Match(NamedTuple):
    """Files that were all as the index has them. While neither side changes, the two needn't be compared."""

    paths: set[str]
    stamps: Stamps
    generation: object


class Index:
    """Paths are relative to `root`, with forward slashes. Nothing is created until the first write."""

    def __init__(self, database: Path, root: Path) -> None:
        self._database = Database(database)
        self._root = str(root)
        # What to index again if the database is lost.
        self._paths: set[str] | None = None
        self._memory: dict[str, Any] = {}
        self._last_listed: tuple[Sequence[str], set[str]] = (), set()
        self._last_match: _Match | None = None

    def refresh(self, paths: Sequence[str], progress: Progress | None = None) -> None:
        """Match this full list of the work tree's files. `progress` gets (done, total) of those that changed."""
        self._paths = set(filter(is_indexable_path, paths))
        self._match_known_paths(progress)

    def refresh_from(self, listing: Listing, progress: Progress | None = None) -> None:
        """As `refresh`, but a listing with the very names of the last isn't gone through again."""
        names, paths = self._last_listed
        if names is not listing.names:
            paths = {path for path in listing.names if is_indexable_path(path) and path in listing}
            self._last_listed = listing.names, paths
        self._paths = paths
        self._match_known_paths(progress)

    def is_built(self) -> bool:
        """Whether a refresh has completed, in any process."""
        try:
            return bool(self._database.read(lambda connection: Tables(connection).fact("built")))
        except IndexLost:
            return False

    def symbols_mentioning(self, words: Sequence[str], suffixes: Sequence[str]) -> list[SymbolAt]:
        """Every symbol, in files with these suffixes, whose text holds all these identifiers."""
        found = self.read(lambda tables: tables.entries_at(tables.rows_mentioning(words, suffixes)))
        return [SymbolAt(entry.path, entry.symbol) for entry in found or ()]

    def paths_mentioning(self, words: Sequence[str]) -> set[str]:
        """Every file that holds all these identifiers, in any case. With none, every file whose text is indexed."""
        return {path for _, path in self.read(lambda tables: tables.files_mentioning(words)) or ()}

    def symbols_named(self, name: str) -> list[SymbolAt]:
        """Every symbol with this dotted name, or whose dotted name ends with it."""
        found = self.read(lambda tables: tables.entries_named(name))
        return [SymbolAt(entry.path, entry.symbol) for entry in found or ()]

    def read(self, question: Callable[[Tables], Result]) -> Result | None:
        """Answer from one consistent snapshot. None if nothing is indexed."""
        for _ in range(_ATTEMPTS):
            try:
                return self._database.read(lambda connection: question(Tables(connection, self._memory)))
            except IndexLost:
                self._match_known_paths()
        return None

    def keep(self, work: Callable[[sqlite3.Connection], None]) -> None:
        """Store something that is cheap to lose."""
        with contextlib.suppress(IndexLost):
            self._database.write(work)

    def shrink(self) -> None:
        """For a server that seldom searches, between jobs."""
        forget_terms()

    def close(self) -> None:
        self._database.close()

    def _match_known_paths(self, progress: Progress | None = None) -> None:
        if self._paths is None:
            return None
        for _ in range(_ATTEMPTS):
            with contextlib.suppress(IndexLost):
                return self._match(self._paths, progress)
        raise LocatorError("The code index keeps being damaged or deleted. Check the disk, then try again.")

    def _match(self, paths: set[str], progress: Progress | None) -> None:
        last = self._last_match
        if last and last.paths == paths and last.generation == self._database.read(_generation) and last.stamps.hold():
            return
        known, generation, built = self._database.read(_state) or ({}, None, False)
        if gone := sorted(known.keys() - paths):
            self._database.write(functools.partial(remove_files, paths=gone))
        changed = sorted(path for path in paths if stamp_to_index(self._root, path) != known.get(path))
        if changed:
            self._update(changed, known, progress)
        elif built and generation is not None and known.keys() == paths:
            stamps = Stamps({f"{self._root}/{path}": each for path, each in known.items()}, os.lstat)
            self._last_match = _Match(paths, stamps, generation)
        if not built:
            self._database.write(_mark_built)

    def _update(self, changed: list[str], known: Container[str], progress: Progress | None) -> None:
        with reading_ahead(self._root, [path for path in changed if path not in known]) as read_ahead:
            synchronise = functools.partial(synchronise_files, root=self._root, read_ahead=read_ahead)
            for start in range(0, len(changed), _BATCH_FILES):
                batch = changed[start : start + _BATCH_FILES]
                self._database.write(functools.partial(synchronise, paths=batch))
                if progress:
                    progress(start + len(batch), len(changed))
        if len(changed) > _BATCH_FILES:
            self._database.write(lambda connection: connection.execute("PRAGMA shrink_memory"))


def _generation(connection: sqlite3.Connection) -> object:
    return Tables(connection).fact("generation")


def _state(connection: sqlite3.Connection) -> tuple[dict[str, str], object, object]:
    tables = Tables(connection)
    return tables.stamps(), tables.fact("generation"), tables.fact("built")


def _mark_built(connection: sqlite3.Connection) -> None:
    connection.execute("INSERT OR REPLACE INTO facts VALUES ('built', 1)")
