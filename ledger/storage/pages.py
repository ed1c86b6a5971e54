"""The rows of a SQLite file that SQLite refuses, read page by page (sqlite.org/fileformat2.html).

It needs neither the header nor the schema, so damage costs only the rows that it touched.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_DEFAULT_PAGE_BYTES = 4096
_TABLE_LEAF = 13
_LOG_HEADER, _FRAME_HEADER = 32, 24
_NUMBER_BYTES = {0: 0, 1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 7: 8, 8: 0, 9: 0}


class Extent(NamedTuple):
    file: Path
    offset: int
    content: bytes

    def part(self, start: int, length: int) -> "Extent":
        return Extent(self.file, self.offset + start, self.content[start : start + length])


class Record(NamedTuple):
    rowid: int
    values: list[str | int]  # none if it is cut short or damaged
    extents: list[Extent]  # where its bytes are


class Pages:
    def __init__(self, database: Path) -> None:
        whole = Extent(database, 0, database.read_bytes())
        stated = int.from_bytes(whole.content[16:18])
        is_sound = whole.content.startswith(b"SQLite format 3\0") and stated >= 512 and stated.bit_count() == 1
        self._size = stated if is_sound else _DEFAULT_PAGE_BYTES
        starts = range(0, len(whole.content), self._size)
        self._by_number = {number: whole.part(start, self._size) for number, start in enumerate(starts, 1)}
        self.all = list(self._by_number.values())  # with the versions that the write-ahead log replaced
        if (log := Path(f"{database}-wal")).is_file():
            self._apply(Extent(log, 0, log.read_bytes()))
        self.current = list(self._by_number.values())

    def records(self, page: Extent) -> Iterator[Record]:
        content = page.content
        if content[:1] == bytes([_TABLE_LEAF]):
            for pointer in range(8, min(8 + 2 * int.from_bytes(content[3:5]), len(content)), 2):
                with suppress(IndexError):
                    yield self._record(page, int.from_bytes(content[pointer : pointer + 2]))

    def _apply(self, log: Extent) -> None:
        uncommitted: dict[int, Extent] = {}
        for start in range(_LOG_HEADER, len(log.content), _FRAME_HEADER + self._size):
            header, page = log.content[start : start + _FRAME_HEADER], log.part(start + _FRAME_HEADER, self._size)
            self.all.append(page)
            # A frame with another salt is left from before the last checkpoint.
            if header[8:16] == log.content[16:24]:
                uncommitted[int.from_bytes(header[:4])] = page
                if any(header[4:8]):
                    self._by_number |= uncommitted
                    uncommitted = {}

    def _record(self, page: Extent, position: int) -> Record:
        length, position = _varint(page.content, position)
        rowid, position = _varint(page.content, position)
        most, least = self._size - 35, (self._size - 12) * 32 // 255 - 23
        fitted = least + (length - least) % (self._size - 4)
        here = length if length <= most else fitted if fitted <= most else least
        extents, left = [page.part(position, here)], length - here
        following = int.from_bytes(page.content[position + here : position + here + 4])
        while left > 0 and following in self._by_number and len(extents) <= len(self._by_number):
            overflow = self._by_number[following]
            extents.append(overflow.part(4, min(left, self._size - 4)))
            following, left = int.from_bytes(overflow.content[:4]), left - (self._size - 4)
        try:
            return Record(rowid, _values(b"".join(each.content for each in extents)), extents)
        except (LookupError, ValueError):
            return Record(rowid, [], extents)


def _values(payload: bytes) -> list[str | int]:
    header_end, position = _varint(payload, 0)
    values: list[str | int] = []
    start = header_end
    while position < header_end:
        kind, position = _varint(payload, position)
        end = start + ((kind - 12) // 2 if kind >= 12 else _NUMBER_BYTES[kind])
        if end > len(payload):
            raise ValueError("cut short")
        values.append(payload[start:end].decode() if kind >= 12 else int.from_bytes(payload[start:end]) + (kind == 9))
        start = end
    return values


def _varint(content: bytes, position: int) -> tuple[int, int]:
    value = 0
    for end in range(position, position + 8):
        value = value << 7 | content[end] & 0x7F
        if content[end] < 0x80:
            return value, end + 1
    return value << 8 | content[position + 8], position + 9
