"""A damaged journal: noticing it, setting it aside whole, and reading what is left of it."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bicameral.ledger.errors import DamagedJournal, LedgerError
from bicameral.ledger.events import UnreadableEvent, decode_line
from bicameral.ledger.storage import contents
from bicameral.ledger.storage.contents import Contents, Note, Row
from bicameral.ledger.storage.journal import Journal, Publication
from bicameral.ledger.storage.pages import Pages

# A journal is `recovering` until its contents are in the new one, so that a killed repair can be finished.
_RECOVERING, _DAMAGED = ".recovering-", ".damaged-"
_COMPANIONS = ("-shm", "-wal")
_EVENT_START = re.compile(r'\{"id":"')


def is_damaged(journal: Journal) -> bool:
    """This reads all of it."""
    try:
        if journal.query("PRAGMA integrity_check(1)") not in ([], [("ok",)]):
            return True
        for row in contents.of_journal(journal).rows:
            decode_line(row.line)
    except (DamagedJournal, ValueError):
        return True
    except LedgerError as error:
        if "decode" not in str(error.__cause__):
            raise
        return True
    return False


def set_aside(path: Path) -> None:
    kept = f"{path}{_RECOVERING}{datetime.now(UTC):%Y%m%dT%H%M%S%fZ}"
    _rename(path, Path(kept))


def awaiting_recovery(journal: Journal) -> list[Path]:
    return [path for path in kept_aside(journal) if _RECOVERING in path.name]


def mark_recovered(path: Path) -> Path:
    final = path.with_name(path.name.replace(_RECOVERING, _DAMAGED))
    _rename(path, final)
    return final


def kept_aside(journal: Journal) -> list[Path]:
    found = journal.path.parent.glob(f"{journal.path.name}.*-*") if journal.path else ()
    return sorted(path for path in found if not path.name.endswith(_COMPANIONS))


def salvage(path: Path) -> Contents:
    """The file is only read."""
    pages = Pages(path)
    rows: dict[str, Row] = {}
    notes, publications = [], []
    for record in sorted((each for page in pages.current for each in pages.records(page)), key=lambda r: r.rowid):
        with suppress(ValueError, RecursionError):
            match record.values:
                case [str(root), str(file), str(event_ids), int(written)] if event_ids.startswith("["):
                    publications.append(Publication(root, file, json.loads(event_ids), bool(written)))
                case [str(event_id), str(), str(line)] if _is_event(event_id, line):
                    rows[event_id] = Row.of(decode_line(line))._replace(id=event_id)
                case [str(topic), str(key), str(value)] if topic.isidentifier() and not _EVENT_START.match(value):
                    notes.append(Note(topic, key, json.loads(value)))
    listed = {row.identity for row in rows.values()}
    for page in pages.current:
        contents.add_rows(rows, (row for row in _carve(page.content) if row.identity not in listed))
    return Contents(list(rows.values()), notes, publications)


def _is_event(event_id: str, line: str) -> bool:
    try:
        row = Row.of(decode_line(line))
        return event_id in (row.id, " ".join(row.identity))
    except UnreadableEvent:
        return False


def _carve(page: bytes) -> list[Row]:
    """The whole events on a page, even if its own list of them is gone."""
    text, decoder, rows = page.decode("latin-1"), json.JSONDecoder(), []
    for start in _EVENT_START.finditer(text):
        with suppress(ValueError, RecursionError):
            record, end = decoder.raw_decode(text, start.start())
            if text[start.start() : end].isascii():
                rows.append(Row.of(record))
    return [row for row in rows if row.event()]


def _rename(old: Path, new: Path) -> None:
    # The log goes first: left behind, SQLite would discard it on meeting a new journal.
    for ending in (*_COMPANIONS, ""):
        with suppress(FileNotFoundError):
            Path(f"{old}{ending}").rename(f"{new}{ending}")
