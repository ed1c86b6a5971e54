"""Bringing the index's tables in line with files on disk."""

import sqlite3
from collections.abc import Callable, Sequence

from bicameral.locator.index.file_rows import FileRows, rows_of, stamp_to_index, text_to_index, tokenizable
from bicameral.locator.index.passages import FIELDS
from bicameral.locator.index.tables import Tables, rows_of_file


def remove_files(connection: sqlite3.Connection, paths: Sequence[str]) -> None:
    tables = Tables(connection)
    for path in paths:
        if (file_id := tables.file_id(path)) is None:
            continue
        if data := tables.text(file_id):
            delete_words = "INSERT INTO file_words (file_words, rowid, words) VALUES ('delete', ?, ?)"
            connection.execute(delete_words, (file_id, tokenizable(data)))
            for table in ("file_texts", "file_statistics"):
                connection.execute(f"DELETE FROM {table} WHERE id = ?", (file_id,))
            for table in ("entries", "terms"):
                connection.execute(f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?", rows_of_file(file_id))
            _note_change(connection)
        connection.execute("DELETE FROM files WHERE id = ?", (file_id,))


def synchronise_files(
    connection: sqlite3.Connection, root: str, paths: Sequence[str], read_ahead: Callable[[str], FileRows | None]
) -> None:
    """Index those of `paths` that differ from the index, which another process may just have brought up to date."""
    tables = Tables(connection)
    known = tables.stamps(paths)
    gone, changed = [], []
    for path in paths:
        stamp = stamp_to_index(root, path)
        if stamp is None:
            gone.append(path)
        elif path not in known and (rows := read_ahead(path)) and rows.stamp == stamp:
            changed.append(rows)
        elif stamp != known.get(path):
            text = text_to_index(root, path)
            file_id = tables.file_id(path)
            if file_id is not None and tables.text(file_id) == text.encode():
                connection.execute("UPDATE files SET stamp = ? WHERE id = ?", (stamp, file_id))
            else:
                changed.append(rows_of(path, stamp, text))
    # FTS5 writes a new segment whenever ids go backwards, so all removals come first.
    remove_files(connection, gone + [rows.path for rows in changed if rows.path in known])
    for rows in changed:
        _add_file(connection, rows)
    if changed:
        _note_change(connection)


def _add_file(connection: sqlite3.Connection, rows: FileRows) -> None:
    file_id = connection.execute("INSERT INTO files (path, stamp) VALUES (?, ?)", (rows.path, rows.stamp)).lastrowid
    if not rows.text or file_id is None:
        return
    first_row, _ = rows_of_file(file_id)
    connection.execute("INSERT INTO file_texts VALUES (?, ?)", (file_id, rows.text))
    connection.execute("INSERT INTO file_words (rowid, words) VALUES (?, ?)", (file_id, rows.words))
    connection.executemany(
        "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(row, *entry) for row, entry in enumerate(rows.entries, first_row)],
    )
    connection.executemany(
        f"INSERT INTO terms (rowid, {', '.join(FIELDS)}) VALUES (?, ?, ?, ?, ?)",
        [(row, *fields) for row, fields in enumerate(rows.terms, first_row)],
    )
    connection.execute("INSERT INTO file_statistics VALUES (?, ?, ?)", (file_id, rows.is_test, rows.statistics))


def _note_change(connection: sqlite3.Connection) -> None:
    """Whatever was worked out from the old contents, here or in another process, is now stale."""
    connection.execute("INSERT OR REPLACE INTO facts VALUES ('generation', random())")
    connection.execute("DELETE FROM answers")
