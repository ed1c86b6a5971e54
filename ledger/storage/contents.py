"""Stored lines as they are, understood or not, for moving them between the journal, event files and exports."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from bicameral.ledger import ids
from bicameral.ledger.events import Event, Json, Problem, UnreadableEvent, decode_line, encode, parse_event
from bicameral.ledger.storage import event_files, legacy
from bicameral.ledger.storage.journal import Journal, Publication
from bicameral.ledger.storage.shelves import WorkTreeShelf

# A publication that is known to be in a commit is owed to no work tree, so it has no root.
COMMITTED = ""


class Row(NamedTuple):
    id: str  # the event's, followed by its subject where another subject's event had taken that id
    subject: str
    line: str

    @classmethod
    def of(cls, record: Json) -> "Row":
        """A newer format may lack an id. Its content then stands for one, so that copying it twice adds nothing."""
        line, event_id, subject = encode(record), record.get("id"), record.get("subject")
        return cls(event_id if _is_name(event_id) else ids.digest(20, line), subject if _is_name(subject) else "", line)

    @property
    def identity(self) -> tuple[str, str]:
        """As `Event.identity`. Compare rows from different places by this, since their ids may differ."""
        return self.id.removesuffix(f" {self.subject}"), self.subject

    def why_unread(self) -> str:
        try:
            event_files.parse_line(self.line.encode())
        except UnreadableEvent as error:
            return str(error)
        return ""

    def event(self) -> Event | None:
        try:
            return parse_event(decode_line(self.line))
        except UnreadableEvent:
            return None


class Note(NamedTuple):
    topic: str
    key: str
    value: Any


class Contents(NamedTuple):
    rows: Sequence[Row] = ()
    notes: Sequence[Note] = ()
    publications: Sequence[Publication] = ()
    problems: Sequence[Problem] = ()  # damaged lines, which are not among the rows

    @property
    def published_ids(self) -> set[str]:
        return {each for publication in self.publications for each in publication.event_ids}

    def owed_to(self, root: Path) -> "Contents":
        """With its publications as this work tree's, apart from those known to be committed."""
        publications = [each._replace(root=each.root and str(root)) for each in self.publications]
        return self._replace(publications=publications)

    def with_ids_of(self, known: Iterable[Row]) -> "Contents":
        """Each row then has a known row's id exactly if the two are one event."""
        known_ids = {row.identity: row.id for row in known}
        taken = set(known_ids.values())
        new = {
            row.id: known_ids.get(row.identity) or (" ".join(row.identity) if row.id in taken else row.id)
            for row in self.rows
        }
        if all(before == after for before, after in new.items()):
            return self
        return self._replace(
            rows=[row._replace(id=new[row.id]) for row in self.rows],
            publications=[
                each._replace(event_ids=[new.get(old, old) for old in each.event_ids]) for each in self.publications
            ],
        )


def of_journal(journal: Journal) -> Contents:
    rows = journal.query("SELECT id, subject, line FROM events ORDER BY rowid")
    notes = journal.query("SELECT topic, key, value FROM notes ORDER BY rowid")
    return Contents(
        [Row(*row) for row in rows],
        [Note(topic, key, json.loads(value)) for topic, key, value in notes],
        all_publications(journal),
    )


def of_event_files(root: Path) -> Contents:
    """Each file is a publication, so a journal that takes these in knows that they are shared already."""
    rows: dict[str, Row] = {}
    publications, problems, shelf = [], [], WorkTreeShelf(root)
    for path in sorted(event_files.list_files(root)):
        if (content := shelf.content(path)) is None:
            continue
        if reason := event_files.why_unreadable(path, content):
            problems.append(Problem(path, 0, reason))
            continue
        found: list[Row] = []
        for number, line in numbered_lines(content):
            try:
                found += rows_of(decode_line(line))
            except UnreadableEvent as error:
                problems.append(Problem(path, number, str(error)))
        found = add_rows(rows, found)
        publications.append(Publication(str(root), path, [row.id for row in found], written=True))
    return Contents(list(rows.values()), (), publications, problems)


def add_rows(by_id: dict[str, Row], rows: Iterable[Row]) -> list[Row]:
    """Of two lines of one event, the later stands. Another subject's event with that id is given a row of its own."""
    added = []
    for row in rows:
        if by_id.get(row.id, row).subject != row.subject:
            row = row._replace(id=" ".join(row.identity))
        by_id[row.id] = row
        added.append(row)
    return added


def all_publications(journal: Journal) -> list[Publication]:
    """Those of every work tree."""
    roots = journal.query("SELECT DISTINCT root FROM publications")
    return [publication for (root,) in roots for publication in journal.publications(root)]


def add_to_journal(connection: sqlite3.Connection, contents: Contents) -> None:
    """What the journal already holds stands."""
    contents = contents.with_ids_of(map(Row._make, connection.execute("SELECT id, subject, '' FROM events")))
    connection.executemany("INSERT OR IGNORE INTO events (id, subject, line) VALUES (?, ?, ?)", contents.rows)
    notes = [(topic, key, encode(value)) for topic, key, value in contents.notes]
    connection.executemany("INSERT OR IGNORE INTO notes VALUES (?, ?, ?)", notes)
    publications = [(each.root, each.path, encode(each.event_ids), each.written) for each in contents.publications]
    connection.executemany("INSERT OR IGNORE INTO publications VALUES (?, ?, ?, ?)", publications)


def numbered_lines(content: bytes) -> Iterator[tuple[int, bytes]]:
    lines = enumerate(event_files.as_utf8(content).splitlines(), 1)
    return ((number, line) for number, line in lines if line.strip())


def rows_of(record: Json) -> list[Row]:
    """An event of any type or version. A line of bicameral-mcp's becomes the events that it is read as."""
    if "event_type" in record:
        try:
            return [Row.of(each) for each in legacy.translate(record)]
        except UnreadableEvent:
            return [Row.of(record)]
    if type(record.get("version")) is not int:
        raise UnreadableEvent("not an event: the field 'version' is missing or malformed")
    return [Row.of(record)]


def events_in(rows: Iterable[Row]) -> list[Event]:
    return [event for row in rows if (event := row.event())]


def _is_name(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and value.isascii() and bool(value)
