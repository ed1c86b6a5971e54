"""Words of like meaning, so that a decision's "picture" finds the code's `image`."""

import functools
from bisect import bisect_left
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("related_words.txt")

_NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelv".split()
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS, 2)}


class Meaning(NamedTuple):
    weight: float  # low for words that speech is full of and that say little: make, well, really
    related: dict[str, float]  # stems, each with a similarity up to 0.9


def meaning_of(term: str) -> Meaning:
    if term in _DIGITS:
        return Meaning(1.0, {_DIGITS[term]: 0.9})
    lines = _lines()
    position = bisect_left(lines, f"{term} ")
    if position == len(lines) or not lines[position].startswith(f"{term} "):
        return Meaning(1.0, {})
    _, tenths, *others = lines[position].split()
    return Meaning(int(tenths) / 10, {other[:-1]: int(other[-1]) / 10 for other in others})


@functools.cache
def _lines() -> list[str]:
    return [line for line in TABLE.read_text(encoding="ascii").splitlines() if not line.startswith("#")]
