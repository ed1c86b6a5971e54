"""What the index holds of one file. It is plain data that needs no database, so any process can work it out."""

import os
import stat
import time
from array import array
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

from bicameral.locator.files import settled_stamp_of
from bicameral.locator.index.for_tests import is_test_file
from bicameral.locator.index.passages import passages
from bicameral.locator.index.selection import MAX_INDEXED_BYTES, MAX_SYMBOLS_IN_FILE, is_written_by_hand
from bicameral.locator.index.tables import symbol_ids
from bicameral.locator.index.terms import identifiers
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.text import read_text


class FileRows(NamedTuple):
    path: str
    stamp: str
    text: bytes = b""  # empty for a file that is skipped
    words: bytes = b""
    entries: Sequence[tuple[object, ...]] = ()  # without their ids
    terms: Sequence[tuple[str, ...]] = ()  # the fields of each entry
    is_test: bool = False
    statistics: bytes = b""


def stamp_to_index(root: str, path: str) -> str | None:
    """What changes when the file does. None unless it is a regular file."""
    try:
        status = os.lstat(f"{root}/{path}")
    except OSError:
        return None
    return settled_stamp_of(status, time.time_ns()) if stat.S_ISREG(status.st_mode) else None


def read_files(root: str, paths: Sequence[str]) -> dict[str, FileRows]:
    stamps = ((path, stamp_to_index(root, path)) for path in paths)
    return {path: rows_of(path, stamp, text_to_index(root, path)) for path, stamp in stamps if stamp}


def text_to_index(root: str, path: str) -> str:
    """Empty for a file that is unreadable, huge, binary or generated."""
    text = read_text(f"{root}/{path}", MAX_INDEXED_BYTES)
    return text if text and is_written_by_hand(text) else ""


def rows_of(path: str, stamp: str, text: str) -> FileRows:
    file = CodeFile(path, text)
    if not text or len(file.symbols) > MAX_SYMBOLS_IN_FILE:
        return FileRows(path, stamp)
    is_test = is_test_file(path, text)
    found = passages(file, is_test)[: 2 * MAX_SYMBOLS_IN_FILE]
    symbols = [passage.symbol for passage in found]
    entries = [
        (symbol_id, symbol.own_name, *symbol[:5], symbol.start_byte, symbol.end_byte, *symbol.name_span)
        for symbol_id, symbol in zip(symbol_ids(path, symbols), symbols, strict=True)
    ]
    statistics = array("f")
    for passage in found:
        statistics.extend([*map(str.count, passage.fields, repeat(" ")), passage.prior])
    terms = [passage.fields for passage in found]
    return FileRows(path, stamp, file.data, tokenizable(file.data), entries, terms, is_test, statistics.tobytes())


def tokenizable(data: bytes) -> bytes:
    """FTS5's fast tokenizer takes every character beyond ASCII for a letter, so such text is split for it."""
    return data if data.isascii() else b" ".join(identifiers(data))
