"""The SQLite journal. It is created by the first write, and a read never creates or repairs it."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from bicameral.ledger.errors import DamagedJournal, LedgerError
from bicameral.ledger.events import Event, encode
from bicameral.ledger.sqlite_uris import uri_of

SCHEMA_VERSION = 1
LOCK_WAIT_SECONDS = 30.0
_STORED_LINES = "SELECT rowid, CAST(coalesce(line, '') AS BLOB) FROM events WHERE"


class Publication(NamedTuple):
    """An event file that a work tree was given, or is still owed."""

    root: str
    path: str
    event_ids: list[str]
    written: bool = False


class Journal:
    def __init__(self, path: Path | None) -> None:
        """With no path, the journal lives in memory and ends with the process."""
        self.path = path
        self.lock_wait_seconds = LOCK_WAIT_SECONDS
        self._memory = None if path else sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._memory_lock = threading.RLock()

    def exists(self) -> bool:
        return self.path.exists() if self.path else self.stamp() != (0, None)

    def stamp(self) -> tuple[int, str | None]:
        """Differs whenever the events do."""
        rows = self.query("SELECT (SELECT count(*) FROM events), (SELECT id FROM events ORDER BY rowid DESC LIMIT 1)")
        return (rows[0][0], rows[0][1]) if rows else (0, None)

    def lines(self, condition: str = "true", *parameters: object) -> list[tuple[int, str]]:
        """Each event's row number and line."""
        return self.query(f"SELECT rowid, line FROM events WHERE {condition}", *parameters)

    def stored_lines(self, after_row: int, last_row: int) -> list[tuple[int, bytes]]:
        """The same for a range of rows, as bytes, so that a damaged line stops no other."""
        return self.query(f"{_STORED_LINES} rowid > ? AND rowid <= ?", after_row, last_row)

    def stored_lines_in(self, rows: Sequence[int]) -> list[tuple[int, bytes]]:
        return self.query(f"{_STORED_LINES} rowid IN (SELECT value FROM json_each(?))", encode(rows))

    def row_after(self, row: int) -> int | None:
        return next((found for (found,) in self.query("SELECT min(rowid) FROM events WHERE rowid > ?", row)), None)

    def lines_with_ids(self, event_ids: Sequence[str]) -> list[tuple[int, str]]:
        return self.lines("id IN (SELECT value FROM json_each(?))", encode(event_ids))

    def append(self, events: Sequence[Event], publication: Publication | None = None) -> None:
        """Store all of the events or none. Those that it already holds are left as they are."""
        rows = [(event.id, event.subject, event.to_line()) for event in events]
        with self.transaction() as connection:
            connection.executemany("INSERT OR IGNORE INTO events (id, subject, line) VALUES (?, ?, ?)", rows)
            if publication:
                connection.execute(
                    "INSERT OR REPLACE INTO publications VALUES (?, ?, ?, ?)",
                    (publication.root, publication.path, encode(publication.event_ids), publication.written),
                )

    def publications(self, root: str) -> list[Publication]:
        return self._publications("root = ?", root)

    def unwritten_publications(self, root: str) -> list[Publication]:
        return self._publications("root = ? AND NOT written", root)

    def mark_written(self, publication: Publication) -> None:
        with self.transaction() as connection:
            connection.execute("UPDATE publications SET written = 1 WHERE root = ? AND path = ?", publication[:2])

    def notes(self, topic: str) -> dict[str, Any]:
        """Local state that is no event and is never shared: candidates, cursors and the like."""
        rows = self.query("SELECT key, value FROM notes WHERE topic = ? ORDER BY rowid", topic)
        return {key: json.loads(value) for key, value in rows}

    def put_notes(self, topic: str, values: dict[str, Any]) -> None:
        """A value of None deletes its note."""
        with self.transaction() as connection:
            for key, value in values.items():
                if value is None:
                    connection.execute("DELETE FROM notes WHERE topic = ? AND key = ?", (topic, key))
                else:
                    connection.execute("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", (topic, key, encode(value)))

    def query(self, sql: str, *parameters: object) -> list[Any]:
        if self.path and not self.path.exists():
            return []
        try:
            return self._query(sql, parameters, "")
        except _Unwritable:
            # A reader makes files beside a WAL database. Where it can't, nobody can write either.
            log = Path(f"{self.path}-wal")
            if log.exists() and log.stat().st_size:
                raise
            return self._query(sql, parameters, "immutable=1")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """A write lock on an up-to-date journal. What the block does is committed whole, or not at all."""
        with self._connection("write") as connection:
            if self._version(connection) == 0:
                self._use_write_ahead_log(connection)
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("BEGIN IMMEDIATE")
            try:
                if self._version(connection) < SCHEMA_VERSION:
                    from bicameral.ledger.storage.migrations import migrate

                    migrate(connection)
                yield connection
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    def _query(self, sql: str, parameters: Sequence[object], options: str) -> list[Any]:
        with self._connection("read", options) as connection:
            version = self._version(connection)
            if version == 0:
                return []
            if version < SCHEMA_VERSION:
                with self.transaction():
                    pass
            return connection.execute(sql, parameters).fetchall()

    def _publications(self, condition: str, root: str) -> list[Publication]:
        rows = self.query(f"SELECT root, path, event_ids, written FROM publications WHERE {condition}", root)
        return [Publication(root, path, json.loads(ids), bool(written)) for root, path, ids, written in rows]

    @contextmanager
    def _connection(self, purpose: str, options: str = "") -> Iterator[sqlite3.Connection]:
        try:
            if self._memory:
                with self._memory_lock:
                    yield self._memory
            elif self.path:
                if purpose == "write":
                    self.path.parent.mkdir(exist_ok=True)
                uri, wait = uri_of(str(self.path.absolute()), options), self.lock_wait_seconds
                with closing(sqlite3.connect(uri, uri=True, timeout=wait, isolation_level=None)) as connection:
                    yield connection
        except (sqlite3.DatabaseError, OSError) as error:
            raise self._explain(error, purpose) from error

    def _version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > SCHEMA_VERSION:
            raise LedgerError(
                f"The journal {self.path} was written by a newer Bicameral (version {version}; this one reads "
                f"up to {SCHEMA_VERSION}). It is untouched. Upgrade with `bicameral update`."
            )
        return version

    def _use_write_ahead_log(self, connection: sqlite3.Connection) -> None:
        # SQLite doesn't wait for the lock that this switch needs.
        deadline = time.monotonic() + self.lock_wait_seconds
        while True:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _explain(self, error: Exception, purpose: str) -> LedgerError:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or "no such" in str(error):
            return DamagedJournal(
                f"The journal {self.path} is damaged ({error}). It is kept as it is. "
                "Run `bicameral doctor --repair` to set it aside and recover what can be read."
            )
        said = f"Can't {purpose} the journal {self.path}: {error}."
        if purpose == "write":
            said += " Nothing was recorded."
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return LedgerError(f"{said} Another process holds it locked; try again.")
        return _Unwritable(f"{said} Check that the disk isn't full and that the folder isn't read-only.")


class _Unwritable(LedgerError):
    pass
