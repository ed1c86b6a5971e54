"""The guard's SQLite file: the audit record, session state and caches, shared by concurrent hooks."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any, TypeVar

from bicameral.ledger.sqlite_uris import uri_of
from bicameral.locator.files import has_link_on_the_way
from bicameral.server.workspace.api.project import LocalFiles, Project

LOCK_WAIT_SECONDS = 3.0
DAY_SECONDS = 24 * 3600
MOST_LOG_BYTES = 256 * 1024  # each hook reads all of the write-ahead log

_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS audit (id INTEGER PRIMARY KEY, entry TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS spending (day TEXT PRIMARY KEY, input_tokens INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, value TEXT NOT NULL, expires REAL NOT NULL);
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, state TEXT NOT NULL, updated REAL NOT NULL);
CREATE TABLE IF NOT EXISTS snapshots (
    session TEXT, purpose TEXT, path TEXT, stamp TEXT NOT NULL, text BLOB, PRIMARY KEY (session, purpose, path)
);
PRAGMA user_version = 1;
COMMIT;
"""
_IS_FRESH = "expires BETWEEN ? AND ?"

T = TypeVar("T")


class Store:
    def __init__(self, database: sqlite3.Connection, problem: str | None = None) -> None:
        self.database = database
        # Why this store is only in memory, when it is.
        self.problem = problem

    @classmethod
    def open(cls, project: Project) -> "Store":
        path = store_path(project)
        if not os.path.exists(path):
            LocalFiles(project).create_folders()
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        database = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
        try:
            database.execute("PRAGMA synchronous = NORMAL")
            if database.execute("PRAGMA user_version").fetchone()[0] == 0:
                _enter_wal_mode(database)
                database.executescript(_SCHEMA)
        except sqlite3.Error:
            database.close()
            raise
        return cls(database)

    @classmethod
    def in_memory(cls, problem: str | None = None) -> "Store":
        database = sqlite3.connect(":memory:", isolation_level=None)
        database.executescript(_SCHEMA)
        return cls(database, problem)

    def close(self) -> None:
        """The last connection to close moves the log into the file, and waits for the disk four times.

        A read-only one can't. So one of those closes last, until the log has grown to be worth the wait.
        """
        with ExitStack() as afterwards, closing(self.database), suppress(OSError, sqlite3.Error):
            path = self.database.execute("PRAGMA database_list").fetchone()[2]
            if path and os.path.getsize(f"{path}-wal") < MOST_LOG_BYTES:
                reader = afterwards.enter_context(
                    closing(sqlite3.connect(uri_of(path, "mode=ro"), timeout=0, uri=True))
                )
                reader.execute("PRAGMA user_version")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Takes the write lock first, so that a read followed by a write loses nobody's update."""
        self.database.execute("BEGIN IMMEDIATE")
        with self.database:
            yield

    def recall(self, key: str) -> Any:
        row = self.database.execute(f"SELECT value FROM cache WHERE key = ? AND {_IS_FRESH}", (key, *_fresh_times()))
        return next((json.loads(value) for (value,) in row), None)

    def remember(self, key: str, value: Any, seconds: float) -> None:
        with self.transaction():
            self._keep(key, value, seconds)

    @contextmanager
    def changing(self, key: str, seconds: float) -> Iterator[dict[str, Any]]:
        """What is remembered under a key, to change in place. Every other hook waits meanwhile."""
        with self.transaction():
            yield (value := self.recall(key) or {})
            self._keep(key, value, seconds)

    def cached(self, key: str, compute: Callable[[], Any]) -> Any:
        if (value := self.recall(key)) is None:
            value = compute()
            self.remember(key, value, DAY_SECONDS)
        return value

    def take(self, key: str) -> Any:
        """Recalls it, once."""
        if (value := self.recall(key)) is not None:
            self.database.execute("DELETE FROM cache WHERE key = ?", (key,))
        return value

    def _keep(self, key: str, value: Any, seconds: float) -> None:
        self.database.execute(f"DELETE FROM cache WHERE NOT {_IS_FRESH}", _fresh_times())
        self.database.execute("REPLACE INTO cache VALUES (?, ?, ?)", (key, json.dumps(value), time.time() + seconds))


def _fresh_times() -> tuple[float, float]:
    """Nothing is kept for over a day, so what expires much later was stored while the clock was ahead."""
    return (now := time.time()), now + 2 * DAY_SECONDS


def with_store(project: Project, work: Callable[[Store], T]) -> T:
    """The guard must judge even when its file is locked, damaged or read-only. It then works from memory."""

    def attempt(store: Store) -> T:
        with closing(store):
            return work(store)

    try:
        try:
            return attempt(Store.open(project))
        except sqlite3.DatabaseError as error:
            if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise
            _set_aside(store_path(project))
            return attempt(Store.open(project))
    except (sqlite3.Error, OSError) as error:
        return attempt(Store.in_memory(f"can't use {os.path.basename(LocalFiles(project).guard_record)} ({error})"))


def store_path(project: Project) -> str:
    path = LocalFiles(project).guard_record
    if not project.git_dir and has_link_on_the_way(path):
        raise OSError(f"{path} is behind a symbolic link")
    return path


def _enter_wal_mode(database: sqlite3.Connection) -> None:
    # SQLite doesn't wait for this lock by itself.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _set_aside(path: str) -> None:
    kept = f"{path}.damaged-{time.time_ns()}"
    for suffix in ("-shm", "-wal", ""):
        with suppress(FileNotFoundError):
            os.replace(path + suffix, kept + suffix)
