"""Where sentences end. Hooks import this, so its patterns are compiled only when they are used."""

import re
from collections.abc import Iterator

_SENTENCE_END = r"[.!?][\"”')]?\s+|[。！？]\s*"
_ABBREVIATION = r"(?i)(?:\b(?:e\.g|i\.e|etc|vs|cf|approx|incl|mrs?|dr|fig|eg|ie|ex)|\.\.|^\d+)$"
_LOOK_BACK = 600  # In characters, for a backtick that is still open.


def split_sentences(text: str) -> list[str]:
    return [sentence for _, sentence in sentences_with_offsets(text)]


def sentences_with_offsets(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for end in re.finditer(_SENTENCE_END, text):
        before = text[max(start, end.start() - _LOOK_BACK) : end.start()]
        if not re.search(_ABBREVIATION, before[-8:]) and before.count("`") % 2 == 0:
            yield start, text[start : end.end()].strip()
            start = end.end()
    if rest := text[start:].strip():
        yield start, rest


def first_sentence(text: str) -> str:
    return next((sentence for _, sentence in sentences_with_offsets(text)), "")
