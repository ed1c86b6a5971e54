"""Bytes to text, so that a source reads the same however it was saved."""

import codecs
import hashlib
import json
import re
import unicodedata
from typing import Any

from bicameral.ledger.sources.model import SourceError

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LINE_END = re.compile(r"\r+\n|\r")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u2028\u2029\x0b\x0c\x85]")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def decode(data: bytes) -> str:
    encoding = _wide_encoding(data)
    text = data.decode(encoding, errors="replace") if encoding else _decode_narrow(data)
    head = text.rstrip("\0")[:8192]
    if "\0" in head and len(_INVISIBLE.findall(head)) * 20 > len(head):
        raise SourceError("it is binary, not text; export it as text, Markdown, .docx or WebVTT")
    return tidy(text)


def tidy(text: str) -> str:
    """One kind of line end and of space, and no control characters. Lines keep their numbers."""
    text = _ODD_SPACE.sub(" ", _LINE_END.sub("\n", _COLOUR_CODE.sub("", text)))
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def digest(text: str) -> str:
    """Equal for texts that differ only in their white space."""
    return hashlib.sha256(" ".join(tidy(text).split()).encode()).hexdigest()[:16]


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise SourceError("its JSON is nested too deeply to be a source") from None
    except ValueError as error:
        raise SourceError(f"it is not valid JSON ({error}); mend it or export it again") from None


def _wide_encoding(data: bytes) -> str | None:
    marked = next((encoding for mark, encoding in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    if marked or len(data) % 2:
        return marked
    # Without a mark, UTF-16 shows by its spaces and line ends, whose zero bytes all fall on one side.
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    if max(even, odd) > max(min(len(data), 4096) // 40, 10 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_narrow(data: bytes) -> str:
    """UTF-8 where it is valid and Windows-1252 elsewhere, since a paste can mix the two."""
    text = data.decode("utf-8", errors="surrogateescape")
    return _STRAY_BYTE.sub(lambda stray: bytes([ord(stray[0]) - 0xDC00]).decode("cp1252", errors="replace"), text)
