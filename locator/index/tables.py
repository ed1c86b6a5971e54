"""Reading the index's tables, within one transaction."""

import hashlib
import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from bicameral.locator.index.database import POSITION_BITS
from bicameral.locator.index.selection import is_storable
from bicameral.locator.index.terms import identifiers
from bicameral.locator.model import LINES, Span, Symbol
from bicameral.locator.text import mentions


class Entry(NamedTuple):
    """An indexed symbol, or an unnamed top-level statement."""

    row: int  # valid within one transaction
    symbol_id: int  # survives re-indexing, and edits that keep the path, name and signature
    path: str
    symbol: Symbol

    @property
    def file_id(self) -> int:
        return self.row >> POSITION_BITS

    @property
    def qualified_name(self) -> str:
        """With its folders and module: shop.login.allow_login."""
        module = self.path.rpartition(".")[0].removesuffix("/__init__")
        return f"{module.replace('/', '.')}.{self.symbol.name}"

    def holds(self, other: "Entry") -> bool:
        outer, inner = self.symbol, other.symbol
        return self.path == other.path and outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def symbol_ids(path: str, symbols: Iterable[Symbol]) -> Iterator[int]:
    """An id for each of a file's symbols, given in order. At 48 bits it is exact in a JavaScript number."""
    seen: Counter[str] = Counter()
    for symbol in symbols:
        key = f"{path}\0{symbol.name}\0{symbol.signature}"
        seen[key] += 1
        yield int.from_bytes(hashlib.blake2s(f"{key}\0{seen[key]}".encode(), digest_size=6).digest())


def rows_of_file(file_id: int) -> tuple[int, int]:
    return file_id << POSITION_BITS, ((file_id + 1) << POSITION_BITS) - 1


class Tables:
    def __init__(self, connection: sqlite3.Connection, memory: dict[str, Any] | None = None) -> None:
        self.connection = connection
        # Outlives the transaction: for what is costly to work out, and checks its own freshness.
        self.memory = {} if memory is None else memory

    def fact(self, name: str) -> Any:
        found = self.connection.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return found[0] if found else None

    def stamps(self, paths: Sequence[str] | None = None) -> dict[str, str]:
        if paths is None:
            return dict(self.connection.execute("SELECT path, stamp FROM files"))
        query = "SELECT path, stamp FROM files WHERE path IN (SELECT value FROM json_each(?))"
        return dict(self.connection.execute(query, (json.dumps(list(paths)),)))

    def text(self, file_id: int) -> bytes:
        """The file as it was indexed, in UTF-8. Empty if it was skipped."""
        found = self.connection.execute("SELECT text FROM file_texts WHERE id = ?", (file_id,)).fetchone()
        return bytes(found[0]) if found else b""

    def entries_at(self, rows: Iterable[int]) -> list[Entry]:
        return self._entries("entries.id IN (SELECT value FROM json_each(?))", json.dumps(list(rows)))

    def entries_in(self, file_id: int) -> list[Entry]:
        return self._entries("entries.id BETWEEN ? AND ?", *rows_of_file(file_id))

    def entry_with_id(self, symbol_id: int) -> Entry | None:
        return next(iter(self._entries("symbol_id = ?", symbol_id)), None) if 0 <= symbol_id < 2**63 else None

    def entries_named(self, name: str) -> list[Entry]:
        """Those whose dotted name is `name`, or ends with it."""
        if not name or not is_storable(name):
            return []
        found = self._entries("own_name = ?", name.rpartition(".")[2])
        return [entry for entry in found if f".{entry.symbol.name}".endswith(f".{name}")]

    def rows_in(self, file_id: int) -> list[int]:
        rows = self.connection.execute("SELECT id FROM entries WHERE id BETWEEN ? AND ?", rows_of_file(file_id))
        return [row for (row,) in rows]

    def file_id(self, path: str) -> int | None:
        found = self.connection.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()
        return int(found[0]) if found else None

    def files_at(self, path: str) -> list[int]:
        """The ids of the file with this path; else of those whose path ends with it or passes through it."""
        exact = self.connection.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchall()
        partial = "SELECT id FROM files WHERE instr('/' || path || '/', ?) ORDER BY path"
        return [file_id for (file_id,) in exact or self.connection.execute(partial, (f"/{path}/",))]

    def files_mentioning(self, words: Sequence[str]) -> list[tuple[int, str]]:
        """The id and path of each file that holds all these identifiers, in any case."""
        parts = identifiers(" ".join(words).encode(errors="replace"))
        if not parts:
            return self.connection.execute("SELECT id, path FROM files JOIN file_texts USING (id)").fetchall()
        query = "SELECT id, path FROM file_words JOIN files ON id = file_words.rowid WHERE file_words MATCH ?"
        return self.connection.execute(query, (" ".join(f'"{part.decode()}"' for part in parts),)).fetchall()

    def rows_mentioning(self, words: Sequence[str], suffixes: Sequence[str]) -> list[int]:
        """The symbols, in files with these suffixes, whose text holds all these identifiers."""
        endings = tuple(suffix.lower() for suffix in suffixes)
        found = []
        for file_id, path in self.files_mentioning(words):
            if not path.lower().endswith(endings):
                continue
            text = self.text(file_id)
            extents = self.connection.execute(
                "SELECT id, start_byte, end_byte FROM entries WHERE id BETWEEN ? AND ? AND kind != ?",
                (*rows_of_file(file_id), LINES),
            ).fetchall()
            for word in words:
                extents = [(row, start, end) for row, start, end in extents if mentions(text, start, end, word)]
            found += [row for row, _, _ in extents]
        return found

    def _entries(self, condition: str, *parameters: object) -> list[Entry]:
        rows = self.connection.execute(
            f"""SELECT entries.id, symbol_id, path, name, kind, signature, start_line, end_line,
                name_start_line, name_start_column, name_end_line, name_end_column, start_byte, end_byte
                FROM entries JOIN files ON files.id = entries.id >> {POSITION_BITS}
                WHERE {condition} ORDER BY path, entries.id""",
            parameters,
        )
        return [
            Entry(row[0], row[1], row[2], Symbol._make((*row[3:8], Span._make(row[8:12]), *row[12:]))) for row in rows
        ]
