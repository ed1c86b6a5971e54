"""Words of like meaning, so that a decision's "picture" finds the code's `image`."""

import functools
from bisect import bisect_left
from pathlib import Path

TABLE = Path(__file__).with_name("related_words.txt")

_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelv".split()
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS, 1)}


def related_terms(term: str) -> dict[str, float]:
    """Stems like this stem, each with a similarity up to 0.9."""
    if term in _DIGITS:
        return {_DIGITS[term]: 0.9} if term != "one" else {}
    lines = _lines()
    position = bisect_left(lines, f"{term} ")
    first, *others = lines[position].split() if position < len(lines) else [""]
    return {other[:-1]: int(other[-1]) / 10 for other in others} if first == term else {}


@functools.cache
def _lines() -> list[str]:
    return [line for line in TABLE.read_text(encoding="ascii").splitlines() if not line.startswith("#")]
