"""Where a ledger's lines are: in a work tree's event files, in those of a commit, or in the journal."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import attrgetter, itemgetter
from pathlib import Path
from stat import S_ISREG
from typing import NamedTuple
from zlib import crc32

from bicameral.ledger.events import Problem
from bicameral.ledger.storage import event_files
from bicameral.ledger.storage.journal import Journal

# Of a file that was written a moment ago, and so could be written again without its times changing.
UNSETTLED = 0
_SETTLED_NS = 100_000_000
_SETTLED_NS_IN_WHOLE_SECONDS = 2_500_000_000  # as some file systems count time
_ROWS_IN_A_FOLDER = 1024
_USUAL_FILE_BYTES = 1 << 16
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)

_FACTS = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino", "st_mode")
_Facts = tuple[int, int, int, int, int]

Stamp = int | bytes  # changes whenever a file does; git's id of its content, where that is known
Place = tuple[str, int, int, int]  # a line's file, where it starts and ends in that as UTF-8, and its checksum


class Listing(NamedTuple):
    folder: str
    names: list[str]
    signature: int  # changes with any file's stamp, and is quicker to take than those; 0 where there is none
    stamps: Callable[[], Sequence[Stamp]]


class OutOfSight(Exception):
    """A file that is listed, and whose content can't be had. The message says why."""


class Shelf(ABC):
    @abstractmethod
    def listings(self) -> Iterator[Listing]: ...

    @abstractmethod
    def content(self, path: str) -> bytes | None:
        """None if it is gone."""

    def lines_at(self, places: Sequence[Place]) -> list[bytes]:
        """Whatever is there now."""
        return [self._part(path, start, end) for path, start, end, _ in places]

    def mark(self) -> int:
        """Changes with any listing, and is quicker to take. `UNSETTLED` where there is no such thing."""
        return UNSETTLED

    def problem(self, path: str, line: int, reason: str) -> Problem:
        return Problem(path, line, reason)

    def _part(self, path: str, start: int, end: int) -> bytes:
        return event_files.as_utf8(self.content(path) or b"")[start:end]


class WorkTreeShelf(Shelf):
    def __init__(self, root: Path, top: str = event_files.EVENTS_FOLDER) -> None:
        """It lists the folders from `top` down."""
        self._top = top
        self._root = root
        self._prefix = f"{root}/"

    def listings(self) -> Iterator[Listing]:
        for folder, opened, entries in event_files.list_folders(self._root, self._top):
            now = time.time_ns()  # reading the last folder may have taken seconds
            names, facts = _facts_if_all_are_event_files(opened) or _facts_of(entries)
            yield Listing(folder, names, hash(tuple(facts)), partial(_stamps_of, facts, now))

    def content(self, path: str) -> bytes | None:
        try:
            file = os.open(self._prefix + path, _READING)
        except (FileNotFoundError, NotADirectoryError):
            return None
        try:
            content = os.read(file, _USUAL_FILE_BYTES)
            if len(content) < _USUAL_FILE_BYTES:
                return content
            with open(file, "rb", closefd=False) as large:
                size = large.seek(0, os.SEEK_END)
                large.seek(0)
                return large.read(min(size, event_files.MAX_EVENT_FILE_BYTES + 1))
        finally:
            os.close(file)

    def _part(self, path: str, start: int, end: int) -> bytes:
        if end > _USUAL_FILE_BYTES:
            with suppress(FileNotFoundError, NotADirectoryError), open(self._prefix + path, "rb", 0) as file:
                if not file.read(3).startswith(event_files.BYTE_ORDER_MARKS):
                    file.seek(start)
                    return file.read(end - start)
        return super()._part(path, start, end)


class GitShelf(Shelf):
    def __init__(self, blobs: Mapping[str, str], read_blob: Callable[[str], bytes]) -> None:
        """`blobs` are git's ids by path, of any files. `read_blob` may raise `OutOfSight`."""
        self._blobs = blobs
        self._read_blob = read_blob
        self._latest = "", b""  # one file may hold thousands of events

    def listings(self) -> Iterator[Listing]:
        folders: dict[str, dict[str, str]] = {}
        for path, blob in self._blobs.items():
            if event_files.is_event_file(path):
                folder, _, name = path.rpartition("/")
                folders.setdefault(folder, {})[name] = blob
        for folder, blobs in folders.items():
            yield Listing(folder, list(blobs), 0, partial(list, map(bytes.fromhex, blobs.values())))

    def content(self, path: str) -> bytes | None:
        latest = self._latest
        if latest[0] != path:
            latest = self._latest = path, self._read_blob(self._blobs[path])
        return latest[1]


class JournalShelf(Shelf):
    """Each row stands for a file."""

    def __init__(self, journal: Journal, first_row: int = 1) -> None:
        """It lists the folders from that of `first_row` on."""
        self._first_row = first_row
        self._journal = journal
        self._listed: dict[str, bytes] = {}  # the folder that was listed last, whose files are read next

    def listings(self) -> Iterator[Listing]:
        last = self._first_row // _ROWS_IN_A_FOLDER * _ROWS_IN_A_FOLDER - 1
        while (first := self._journal.row_after(last)) is not None:
            folder = first // _ROWS_IN_A_FOLDER
            last = (folder + 1) * _ROWS_IN_A_FOLDER - 1
            self._listed = lines = {str(row): line for row, line in self._journal.stored_lines(first - 1, last)}
            stamps = [crc32(line) + 1 for line in lines.values()]
            yield Listing(str(folder), list(lines), hash(tuple(stamps)), stamps.copy)
        self._listed = {}

    def content(self, path: str) -> bytes | None:
        row = _row_of(path)
        # Another thread may have listed another folder since.
        return self._listed.get(str(row)) or dict(self._journal.stored_lines_in([row])).get(row)

    def lines_at(self, places: Sequence[Place]) -> list[bytes]:
        rows = [_row_of(place[0]) for place in places]
        lines = dict(self._journal.stored_lines_in(rows))
        return [event_files.as_utf8(lines.get(row, b""))[at[1] : at[2]] for row, at in zip(rows, places, strict=True)]

    def mark(self) -> int:
        now, path = time.time_ns(), self._journal.path
        with suppress(OSError):
            # A reader makes an empty log, which is no change.
            if path and not (os.path.exists(log := f"{path}-wal") and os.path.getsize(log)):
                return _stamps_of([_FACTS(path.stat())], now)[0]
        return UNSETTLED

    def problem(self, path: str, line: int, reason: str) -> Problem:
        return Problem(str(self._journal.path), _row_of(path), reason)


def _facts_of(entries: Iterable["os.DirEntry[str]"]) -> tuple[list[str], list[_Facts]]:
    names, facts = [], []
    for entry in entries:
        try:
            facts.append(_FACTS(entry.stat()))
        except FileNotFoundError:
            continue
        names.append(entry.name)
    return names, facts


def _facts_if_all_are_event_files(folder: int | Path) -> tuple[list[str], list[_Facts]] | None:
    """The same in a sixth less time, which counts: this is most of what a long history costs each command.

    Only for a descriptor. Windows has none, and there the entries of a listing come with their facts.
    """
    if isinstance(folder, int) and f"{'/'.join(names := os.listdir(folder))}/".count(".jsonl/") == len(names):
        with suppress(FileNotFoundError):
            facts = [_FACTS(os.lstat(name, dir_fd=folder)) for name in names]
            if all(map(S_ISREG, set(map(itemgetter(-1), facts)))):
                return names, facts
    return None


def _row_of(path: str) -> int:
    return int(path.rpartition("/")[2])


def _stamps_of(files: Sequence[_Facts], now_ns: int) -> list[int]:
    """From each one's `_FACTS`. An edit that keeps the size and sets the time back still changes `st_ctime`."""

    def is_settled(touched_ns: int) -> bool:
        # Either way, or a clock that was set back would have every file read again each time.
        return abs(now_ns - touched_ns) > (_SETTLED_NS if touched_ns % 1_000_000_000 else _SETTLED_NS_IN_WHOLE_SECONDS)

    long_ago = now_ns - _SETTLED_NS_IN_WHOLE_SECONDS
    return [
        hash(facts) if facts[1] < long_ago > facts[2] or all(map(is_settled, facts[1:3])) else UNSETTLED
        for facts in files
    ]
