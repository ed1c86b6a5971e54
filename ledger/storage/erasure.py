"""Taking a purged decision's content out of each kind of file. Its tombstones stay."""

import re
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import closing
from pathlib import Path

from bicameral.ledger.errors import LedgerError
from bicameral.ledger.events import Event, UnreadableEvent, decode_line, encode
from bicameral.ledger.files import write_whole
from bicameral.ledger.storage import backups, contents, event_files, exports
from bicameral.ledger.storage.contents import Contents, Row
from bicameral.ledger.storage.journal import Journal
from bicameral.ledger.storage.pages import Pages

TOMBSTONE = '"type":"purged"'

# Shorter words would match what has nothing to do with the decision, so they count only as a whole value.
_DISTINCTIVE_CHARACTERS = 12
# Some records keep only the start of a text.
_OPENING_CHARACTERS = 60
_SUBJECT = re.compile(rb'"subject":\s*"([\w-]+)"')


class Traces:
    """What marks a stored line, note or record as part of these decisions."""

    def __init__(self, subjects: Collection[str], events: Iterable[Event] = ()) -> None:
        self.subjects = frozenset(subjects)
        self.texts = {text for event in events if event.subject in self.subjects for text in _texts_of(event)}
        long = {text for text in self.texts if len(text) >= _DISTINCTIVE_CHARACTERS}
        self.spellings = _spellings(long)
        self._whole = self.spellings | {encode(text) for text in self.texts} | self.subjects
        self._openings = self._whole | _spellings(text[:_OPENING_CHARACTERS] for text in long)

    def owns(self, row: Row) -> bool:
        return row.subject in self.subjects and TOMBSTONE not in row.line

    def is_in(self, stored: str) -> bool:
        return any(each in stored for each in self._whole)

    def may_be_in(self, stored: str) -> bool:
        return any(each in stored for each in self._openings)

    def removed_from(self, held: Contents) -> Contents:
        return held._replace(
            rows=[row for row in held.rows if not self.owns(row)],
            notes=[note for note in held.notes if not self.is_in(encode(note))],
        )

    def owns_line(self, line: bytes) -> bool:
        """Of an event file, where it may be damaged."""
        try:
            return self.owns(Row.of(decode_line(line)))
        except UnreadableEvent:
            return any(subject.decode() in self.subjects for subject in _SUBJECT.findall(line))


def tombstoned(rows: Iterable[Row]) -> set[str]:
    return {row.subject for row in rows if TOMBSTONE in row.line and (event := row.event()) and event.type == "purged"}


def from_journal(journal: Journal, traces: Traces) -> None:
    """And from its backups, under the same lock, so that none is made from the old contents meanwhile."""
    with journal.transaction() as connection:
        held = contents.of_journal(journal)
        connection.executemany("DELETE FROM events WHERE id = ?", [(row.id,) for row in held.rows if traces.owns(row)])
        stale = [(note.topic, note.key) for note in held.notes if traces.is_in(encode(note))]
        connection.executemany("DELETE FROM notes WHERE topic = ? AND key = ?", stale)
        for path in backups.saved(journal):
            _from_backup(path, traces)
        # What a killed writer left half written.
        if journal.path:
            for path in journal.path.parent.glob("**/.*.tmp"):
                if traces.is_in(path.read_text("latin-1")):
                    path.unlink()


def from_event_files(root: Path, traces: Traces) -> list[str]:
    """The paths that changed. The lines of bicameral-mcp have no subject, so its files never do."""
    changed = []
    for path in event_files_holding(root, traces):
        kept = [line for _, line in contents.numbered_lines((root / path).read_bytes()) if not traces.owns_line(line)]
        if kept:
            write_whole(root / path, b"".join(line + b"\n" for line in kept))
        else:
            (root / path).unlink()
        changed.append(path)
    return changed


def event_files_holding(root: Path, traces: Traces) -> list[str]:
    return sorted(
        path
        for path in event_files.list_files(root)
        if (root / path).stat().st_size <= event_files.MAX_EVENT_FILE_BYTES
        and any(traces.owns_line(line) for _, line in contents.numbered_lines((root / path).read_bytes()))
    )


def from_database(path: Path, traces: Traces) -> None:
    """Delete each row that mentions the decisions, from a database of records and caches."""
    with closing(sqlite3.connect(path, timeout=10, isolation_level=None)) as connection:
        connection.text_factory = lambda text: text.decode(errors="replace")
        connection.execute("BEGIN IMMEDIATE")
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            name = '"' + table.replace('"', '""') + '"'
            rows = connection.execute(f"SELECT rowid, * FROM {name}")
            stale = [row[:1] for row in rows if any(traces.may_be_in(_as_text(value)) for value in row[1:])]
            connection.executemany(f"DELETE FROM {name} WHERE rowid = ?", stale)
        connection.execute("COMMIT")
    compact(path)


def from_damaged_database(path: Path, traces: Traces) -> None:
    """Overwrite the decisions' own bytes with zeros, and leave the rest of the file as it is."""
    pages = Pages(path)
    for record in [each for page in pages.all for each in pages.records(page)]:
        stored = b"".join(extent.content for extent in record.extents).decode(errors="replace")
        owners = [subject.decode() for subject in _SUBJECT.findall(stored.encode())]
        if TOMBSTONE not in stored and (owners[0] in traces.subjects if owners else traces.is_in(stored)):
            for extent in record.extents:
                with open(extent.file, "r+b") as file:
                    file.seek(extent.offset)
                    file.write(bytes(len(extent.content)))
    for each in {page.file for page in pages.all}:
        content = before = each.read_bytes()
        for spelling in sorted(traces.spellings, key=len, reverse=True):
            content = content.replace(needle := spelling.encode(errors="replace"), bytes(len(needle)))
        if content != before:
            write_whole(each, content)


def compact(path: Path) -> None:
    """Deleted rows linger in a database's free space and in its write-ahead log, until this."""
    with closing(sqlite3.connect(path, timeout=10, isolation_level=None)) as connection:
        connection.execute("VACUUM")
        if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise sqlite3.OperationalError("another process is reading it")


def _from_backup(path: Path, traces: Traces) -> None:
    content = path.read_bytes()
    if not traces.is_in(content.decode(errors="replace")):
        return
    try:
        kept = traces.removed_from(exports.parse(path.name, content))
    except LedgerError:
        path.unlink()  # nothing in it can be restored
        return
    write_whole(path, exports.to_bytes(kept))


def _texts_of(event: Event) -> list[str]:
    data, source = event.data, event.data["source"] if event.type in ("recorded", "cited") else {}
    texts = [data.get(name) for name in ("text", "explanation", "note", "reason")]
    return [text for text in (*texts, source.get("quote"), source.get("statement")) if text and isinstance(text, str)]


def _spellings(texts: Iterable[str]) -> set[str]:
    """As typed, in JSON, and in JSON that is itself held in JSON."""
    return {each for text in texts for each in (text, encode(text)[1:-1], encode(encode(text)[1:-1])[1:-1])}


def _as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
