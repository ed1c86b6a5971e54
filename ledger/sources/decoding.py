"""Bytes to text, so that a source reads the same however it was saved."""

import hashlib
import json
import math
import re
import unicodedata
from typing import Any

from bicameral.ledger.sources.model import SourceError

# The encodings that a source may have, each with what is added to the library's measure of mess. Left to itself, the
# library reads some English notes in valid UTF-8 as Windows-1252, and some in Windows-1252 as Japanese.
_HANDICAPS = {
    "utf_8": -1.5,
    "utf_16": -1.5,
    "utf_32": -1.5,
    "cp1252": 0.0,
    "cp1251": 0.19,
    "cp932": 0.2,
    "utf_16_le": 0.2,
    "utf_16_be": 0.21,
}
_LINE_END = re.compile(r"\r+\n|\r")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u2028\u2029\x0b\x0c\x85]")
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # With no threshold, since tables and logs count as mess too.
    matches = from_bytes(data, cp_isolation=list(_HANDICAPS), threshold=math.inf, preemptive_behaviour=False)
    best = min(
        matches,
        key=lambda each: each.chaos + min(map(_HANDICAPS.__getitem__, each.could_be_from_charset)),
        default=None,
    )
    text = str(best)
    head = text.rstrip("\0")[:8192]
    if best is None or ("\0" in head and len(_INVISIBLE.findall(head)) * 20 > len(head)):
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
