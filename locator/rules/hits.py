"""A breach as plain data, with what tells it from others after the code around it has changed.

Waivers store a hit's key and sketch, so the way that they are made is part of the stored format.
"""

import re
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple
from zlib import crc32

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Span
from bicameral.locator.rules.model import Match

LACKING = "lacking"
UNJUDGED = "unjudged"

_TEXT_CHARACTERS = 200
_SKETCH_WORDS = 16
_TELLING_WORDS = 4
# What formatters add or drop: white space, brackets, separators and escapes.
_LAYOUT = re.compile(r"[\s,;(){}\\]")
_ONE_QUOTE = str.maketrans("'`", '""')
_COMMENT_START = re.compile(rb"#|/[/*]|--")
_WORD = re.compile(r"\w+")


class Hit(NamedTuple):
    key: str  # the same for the same code, however it is laid out; or LACKING, or UNJUDGED
    symbol: str  # the innermost one around it
    span: Span
    text: str  # on one line; for UNJUDGED, the reason
    subject: str = ""
    line_key: str = ""  # of its first line, to tell it from others with its key
    number: int = 0  # from 1, among its file's hits
    through: int = 0  # the number of the import that it comes by
    home: tuple[int, ...] = ()  # the lines of its symbol

    @classmethod
    def of_file(cls, key: str, reason: str = "") -> "Hit":
        return cls(key, "", Span(1, 0, 1, 0), reason)

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Hit":
        fields[2], fields[-1] = Span(*fields[2]), tuple(fields[-1])
        return cls(*fields)


def hits_of(matches: Sequence[Match], code: CodeFile) -> list[Hit]:
    numbers = {match.start_byte: number for number, match in enumerate(matches, 1) if match.through < 0}
    return [_hit(match, code, number, numbers.get(match.through, 0)) for number, match in enumerate(matches, 1)]


def sketch_of(hit: Hit, code: CodeFile) -> str:
    """A sample of the words around a hit, by which to know its symbol or file under another name. It quotes none."""
    around = "\n".join(code.lines[hit.home[0] - 1 : hit.home[1]]) if hit.home else code.text
    own = "" if hit.key == UNJUDGED else f"{hit.text} {hit.symbol}"
    words = set(_WORD.findall(around)).difference(_WORD.findall(own))
    return "".join(sorted({f"{crc32(word.encode()) & 0xFFFF:04x}" for word in words})[:_SKETCH_WORDS])


def likeness(first: str, second: str) -> float:
    """Of two sketches: about the share of their words that they have in common."""
    ones, others = set(_samples(first)), set(_samples(second))
    sample = sorted(ones | others)[:_SKETCH_WORDS]
    return sum(each in ones and each in others for each in sample) / len(sample) if sample else 1.0


def share_kept(before: str, now: str) -> float:
    """Of one sketch's words, about the share that a later one still has. A few words can't say that it is another."""
    kept = list(_samples(now))
    comparable = [each for each in _samples(before) if len(kept) < _SKETCH_WORDS or each <= kept[-1]]
    return sum(each in kept for each in comparable) / len(comparable) if len(comparable) >= _TELLING_WORDS else 1.0


def _samples(sketch: str) -> Iterable[str]:
    return (sketch[start : start + 4] for start in range(0, len(sketch), 4))


def _hit(match: Match, code: CodeFile, number: int, through: int) -> Hit:
    span, symbol = code.span(match.start_byte, match.end_byte), code.symbol_holding(match.start_byte, match.end_byte)
    text = code.data[match.start_byte : match.end_byte].decode(errors="replace")
    # A match of a whole definition is the same one while its body is edited.
    is_whole = symbol and span[:2] <= symbol.name_span[:2] and match.end_byte == symbol.end_byte
    is_definition = symbol and is_whole and symbol.kind != "constant"
    key = _key_of("" if is_definition else match.subject or _uncommented(match, code))
    line_key = _key_of(code.data[slice(*code.line_bytes(span[0], span[0]))][:_TEXT_CHARACTERS].decode(errors="ignore"))
    shown = " ".join(text[: _TEXT_CHARACTERS * 4].split())[:_TEXT_CHARACTERS]
    home = (symbol.start_line, symbol.end_line) if symbol else ()
    return Hit(key, symbol.name if symbol else "", span, shown, match.subject, line_key, number, through, home)


def _uncommented(match: Match, code: CodeFile) -> str:
    start, end = match.start_byte, match.end_byte
    kept, nodes = bytearray(code.data[start:end]), []
    if match.is_code and code.language and _COMMENT_START.search(kept):
        nodes = [code.root.descendant_for_byte_range(start, end) or code.root]
    while nodes:
        node = nodes.pop()
        if "comment" not in node.type:
            nodes += node.children if node.start_byte < end and start < node.end_byte else []
        elif start < node.start_byte < end:
            del kept[node.start_byte - start : node.end_byte - start]  # the last comes first
    return kept.decode(errors="replace")


def _key_of(text: str) -> str:
    """A string is not the name that it spells, but its kind of quote and how it is split don't count."""
    plain = _LAYOUT.sub("", text).translate(_ONE_QUOTE).replace('""', "")
    return blake2b(plain.lower().encode(errors="replace"), digest_size=5).hexdigest()
