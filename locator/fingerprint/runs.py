"""A form in runs of tokens. The versions of long code share most of their runs, with what was worked out from each."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

from bicameral.locator.fingerprint.form import LOCAL, SHAPE

OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")

_BRACKETS = frozenset(OPENERS + CLOSERS)


class Run:
    def __init__(self, tokens: Sequence[str], local_names: Mapping[str, str]) -> None:
        self.tokens = tokens
        self._local_names = local_names

    @cached_property
    def visible(self) -> Sequence[int]:
        """The indexes of the tokens that aren't shape."""
        return array("i", [index for index, token in enumerate(self.tokens) if not token.startswith(SHAPE)])

    @cached_property
    def words(self) -> list[str]:
        """The visible tokens, with each local's name in place of its number."""
        names, visible = self._local_names, map(self.tokens.__getitem__, self.visible)
        return [LOCAL + names[token] if token in names else token for token in visible]

    @cached_property
    def local_words(self) -> tuple[str, ...]:
        return tuple({word for word in self.words if word.startswith(LOCAL)})

    @property
    def brackets(self) -> list[int]:
        """Their places among its words."""
        return [place for place, word in enumerate(self.words) if word in _BRACKETS]

    @cached_property
    def unpaired_brackets(self) -> tuple[int, ...]:
        """Only these say anything about the words after it."""
        words, found = self.words, list[int]()
        for place in self.brackets:
            if words[place] in CLOSERS and found and words[found[-1]] in OPENERS:
                found.pop()
            else:
                found.append(place)
        return tuple(found)


class Spliced(Sequence[int]):
    """Runs of numbers that read as one sequence, each with something added to it. Nothing is copied."""

    def __init__(self, runs: Sequence[Sequence[int]], addends: Sequence[int]) -> None:
        self._runs = runs
        self._addends = addends
        self.offsets = offsets_of(runs)

    def __len__(self) -> int:
        return self.offsets[-1]

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(map(self._addends[at].__add__, run) for at, run in enumerate(self._runs))

    def __getitem__(self, index: int | slice) -> Any:
        place = range(self.offsets[-1])[index]
        if isinstance(place, range):
            return list(map(self.__getitem__, place))
        at = bisect_right(self.offsets, place) - 1
        return self._runs[at][place - self.offsets[at]] + self._addends[at]


def offsets_of(runs: Iterable[Sequence[object]]) -> list[int]:
    """Where each would start if they were joined, and where the last would end."""
    return list(accumulate(map(len, runs), initial=0))


def joined(runs: Iterable[Sequence[str]]) -> list[str]:
    found: list[str] = []
    for run in runs:
        found += run
    return found
