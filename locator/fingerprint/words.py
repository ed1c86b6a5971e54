"""The visible tokens of an excerpt. Long code has tens of thousands, so each pass over them is made once, and kept."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from functools import cached_property

from bicameral.locator.fingerprint.form import LOCAL, Form, form_of
from bicameral.locator.fingerprint.runs import OPENERS, Spliced, joined, offsets_of
from bicameral.locator.fingerprint.stored import Excerpt
from bicameral.locator.recent import Recent

_BEFORE_A_VALUE = ("=", ",", ":", "(", "[")
_MAX_REMEMBERED_WORDS = 4_000
_recent_words: Recent[Words] = Recent(_MAX_REMEMBERED_WORDS)


class Words:
    def __init__(self, form: Form) -> None:
        self.form = form
        self._runs = runs = form.runs
        visible = [run.visible for run in runs]
        self.indexes = Spliced(visible, offsets_of([run.tokens for run in runs])) if len(runs) > 1 else visible[0]
        self._offsets = offsets_of(visible)
        self._brackets: dict[int, tuple[list[int], list[bool]]] = {}

    @cached_property
    def numbered(self) -> list[str]:
        return list(map(self.form.tokens.__getitem__, self.indexes))

    @cached_property
    def named(self) -> list[str]:
        """Each local is called by its name. One that takes over a parameter's reads as that parameter."""
        return replaced(joined([run.words for run in self._runs]), self._like_parameters)

    @cached_property
    def local_words(self) -> set[str]:
        """Of `named`."""
        return {word for run in self._runs for word in run.local_words} - self._like_parameters.keys()

    def is_in_brackets(self, word: int) -> bool:
        """Whether the nearest bracket around it holds values, and not statements."""
        run = bisect_right(self._offsets, word, hi=len(self._runs)) - 1
        if run not in self._brackets:
            self._brackets[run] = self._brackets_for(run)
        places, holds_values = self._brackets[run]
        return holds_values[bisect_left(places, word)]

    @cached_property
    def _like_parameters(self) -> dict[str, str]:
        found = self.form.locals
        kept = {(name, end) for name, _, end, is_renamable, _ in found if not is_renamable}
        return {LOCAL + name: name for name, _, end, is_renamable, _ in found if is_renamable and (name, end) in kept}

    def _brackets_for(self, run: int) -> tuple[list[int], list[bool]]:
        """The places of those that bear on the words of one run, and the answer before each and after the last."""
        above = zip(self._offsets, self._runs[:run], strict=False)
        places = [offset + place for offset, each in above for place in each.unpaired_brackets]
        places += [self._offsets[run] + place for place in self._runs[run].brackets]
        words, found, holds_values = self.named, [False], [False]
        for place in places:
            if (word := words[place]) in OPENERS:
                holds_values.append(word != "{" or (holds_values[-1] and words[place - 1] in _BEFORE_A_VALUE))
            elif len(holds_values) > 1:
                holds_values.pop()
            found.append(holds_values[-1])
        return places, found


def words_of(excerpt: Excerpt) -> Words:
    form = form_of(excerpt)
    words = _recent_words.get(form)
    if words is None:
        words = Words(form)
        _recent_words.add(form, words, min(20 + len(words.indexes), _MAX_REMEMBERED_WORDS // 4))
    return words


def replaced(words: list[str], replacements: Mapping[str, str]) -> list[str]:
    return list(map(replacements.get, words, words)) if replacements else words
