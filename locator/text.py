"""Bytes of a code file to text, so that a file reads the same however it was saved.

Fingerprints are made from this text, so the reading is fixed: any change to it, or a library's guess, would be drift.
"""

import codecs
import os
import re
from collections.abc import Iterator

MAX_FILE_BYTES = 2 * 1024 * 1024

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODING_COMMENT = re.compile(rb"\A(?:[^\n]*\n)?[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_WORD_BYTE = re.compile(rb"[\w$]")
_LETTER = re.compile(rb"\w")  # as the index splits words, so `$total` holds `total`


def decode(data: bytes) -> str | None:
    """The file's normalised text, or None if it is binary."""
    if wide := _wide_encoding(data):
        text = data.decode(wide, errors="replace")
        return None if "\0" in text else normalise(text)
    if b"\0" in data[:8192]:
        return None
    try:
        return normalise(data.decode("utf-8"))
    except UnicodeDecodeError:
        return normalise(_decode_legacy(data.removeprefix(codecs.BOM_UTF8)))


def read_text(path: str | os.PathLike[str], limit: int = MAX_FILE_BYTES) -> str | None:
    """None unless it is a text file that can be read, of at most `limit` bytes."""
    # Opening a pipe or a device could wait for ever.
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError:
        return None
    return decode(data) if len(data) <= limit else None


def normalise(text: str) -> str:
    """Drop a byte order mark and end every line with a line feed."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text.removeprefix("\ufeff"))


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 without a mark: mostly ASCII, so every other byte is zero.
    head = data[:512]
    if len(head) >= 4 and len(data) % 2 == 0 and b"\0" in head:
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) > len(head) * 0.35 and min(even, odd) < len(head) * 0.02:
            return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_legacy(data: bytes) -> str:
    declared = _CODING_COMMENT.match(data)
    encodings = [declared[1].decode(), "cp1252"] if declared else ["cp1252"]
    for encoding in encodings:
        try:
            return data.decode(encoding)
        except (LookupError, UnicodeError):
            continue
    return data.decode("latin-1")


def whole_words(data: bytes, word: str, letter: re.Pattern[bytes] = _WORD_BYTE) -> Iterator[tuple[int, int]]:
    """The bytes of each place where UTF-8 text has an identifier, and not as part of a longer one."""
    # Compiling a pattern for each word would cost more than the search.
    spelling = word.encode()
    start = data.find(spelling)
    while start >= 0:
        end = start + len(spelling)
        is_whole = not (letter.match(data, end) or (start and letter.match(data, start - 1)))
        if is_whole:
            yield start, end
        start = data.find(spelling, max(end, start + 1) if is_whole else start + 1)


def mentions(data: bytes, start: int, end: int, word: str) -> bool:
    """Whether these bytes hold a word, for a search with or without the index. An identifier must stand whole."""
    if data.find(word.encode(errors="replace"), start, end) < 0:
        return False
    return not (word.isascii() and word.isidentifier()) or any(whole_words(data[start:end], word, _LETTER))


def point_at(data: bytes, byte: int) -> tuple[int, int]:
    """The row and column of a byte, from 0, as a parser counts them."""
    return data.count(b"\n", 0, byte), byte - line_start(data, byte)


def line_start(data: bytes, byte: int) -> int:
    return data.rfind(b"\n", 0, byte) + 1


def line_end(data: bytes, byte: int) -> int:
    """Where its line feed is, or would be."""
    end = data.find(b"\n", byte)
    return end if end >= 0 else len(data)


def line_before(data: bytes, byte: int) -> bytes:
    """What stands before a byte on its line."""
    return data[line_start(data, byte) : byte]


def starts_line(data: bytes, byte: int) -> bool:
    """Whether only white space stands before it."""
    return not line_before(data, byte).strip()
