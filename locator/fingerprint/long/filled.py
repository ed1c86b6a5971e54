"""A long form: an outline with an item filled in for each mark. No part is put together until it is asked for."""

from __future__ import annotations

import sys
from array import array
from bisect import bisect_left
from collections.abc import Hashable, Sequence, Set
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from bicameral.locator.fingerprint.form import LOCAL, Form, Local, SettledNames
from bicameral.locator.fingerprint.long.items import ITEM, Item
from bicameral.locator.fingerprint.runs import Run, Spliced, joined, offsets_of
from bicameral.locator.languages.engine.language import Reference
from bicameral.locator.languages.engine.writer import Use

_new_tuple = tuple.__new__  # a named tuple's own constructor is three times slower


class SettledItem:
    """An item whose names are settled, but for the numbers of its locals. Its bytes count from its own start."""

    def __init__(self, key: Hashable, item: Item, tokens: list[str], uses: list[Use], names: SettledNames) -> None:
        self.key = key
        self.run = Run(tokens, names.local_names)
        self.starts, self.ends = item.starts, item.ends
        self.references = [
            (path, start - item.origin, end - item.origin, is_in_function)
            for path, start, end, is_in_function, *_ in names.references
        ]
        self.paths = tuple({each.path for each in names.references})
        self.name_indexes = array("i", names.name_indexes)
        self.locals: list[Local | None] = []  # None for one of a scope around it
        self._slots = [index for use in uses if tokens[index := use.token_indexes[0]].startswith(LOCAL)]
        # For each of its locals in the order of their first use: which of its free uses names it, or -1 for its own.
        free = {use.token_indexes[0]: place for place, (use, _) in enumerate(item.free_uses)}
        self.numbered = list({tokens[index]: free.get(index, -1) for index in self._slots}.values())
        self._last: tuple[Sequence[int], Sequence[str], str] | None = None

    def with_numbers(self, numbers: Sequence[int]) -> tuple[Sequence[int], Sequence[str], str]:
        """The numbers, its tokens with them, and those as a digest reads them."""
        last = self._last
        if last is None or last[0] != numbers:
            tokens = list(own := self.run.tokens)
            for index in self._slots:  # one may come twice, since `const {a, b} = c` is several uses of `c`
                tokens[index] = sys.intern(f"{LOCAL}{numbers[int(own[index][1:])]}")
            last = self._last = numbers, tokens, "\0".join(tokens)
        return last


class Filled(NamedTuple):
    item: SettledItem
    start_byte: int
    numbers: Sequence[int]  # of its locals
    references_before: int  # how many the outline has
    locals_before: int
    outer_locals: Sequence[Local]  # those that it declares in the scopes around it


class LongForm(Form):
    def __init__(self, outline: Form, filled: Sequence[Filled]) -> None:
        self._outline, self._filled = outline, filled
        self.blocks, self.kept_name = outline.blocks, outline.kept_name
        self.is_broken, self.is_frame_sound = outline.is_broken, outline.is_frame_sound
        self._marks = [place for place, token in enumerate(outline.tokens) if token == ITEM]
        # In order: each item, and each stretch of the outline between two.
        self._parts: list[Filled | slice] = []
        for (last, mark), item in zip(pairwise([-1, *self._marks, len(outline.tokens)]), [*filled, None], strict=True):
            if last + 1 < mark:
                self._parts.append(slice(last + 1, mark))
            if item:
                self._parts.append(item)

    @cached_property
    def tokens(self) -> Sequence[str]:  # type: ignore[override]
        return joined([tokens for _, tokens, _ in self._numbered])

    @cached_property
    def text(self) -> str:
        return "\0".join([text for _, tokens, text in self._numbered if tokens])

    @cached_property
    def starts(self) -> Sequence[int]:  # type: ignore[override]
        own = self._outline.starts
        return Spliced(
            [own[each] if isinstance(each, slice) else each.item.starts for each in self._parts], self._shifts
        )

    @cached_property
    def ends(self) -> Sequence[int]:  # type: ignore[override]
        own = self._outline.ends
        return Spliced([own[each] if isinstance(each, slice) else each.item.ends for each in self._parts], self._shifts)

    @cached_property
    def runs(self) -> Sequence[Run]:
        tokens, names = self._outline.tokens, self._outline.local_names
        runs = [Run(tokens[each], names) if isinstance(each, slice) else each.item.run for each in self._parts]
        return runs or self._outline.runs

    @cached_property
    def paths(self) -> Set[tuple[str, ...]]:
        return set(self._outline.paths).union(*[each.item.paths for each in self._filled])

    @cached_property
    def references(self) -> Sequence[Reference]:  # type: ignore[override]
        return self.references_at(0)

    def references_at(self, excerpt_start: int) -> Sequence[Reference]:
        outside, found, done = self._outline.references_at(excerpt_start), list[Reference](), 0
        for item, shift, _, before, _, _ in self._filled:
            if done < before:
                found += outside[done:before]
                done = before
            for path, start, end, is_inner in item.references:
                found.append(_new_tuple(Reference, (path, start + shift, end + shift, is_inner, excerpt_start, False)))
        return [*found, *outside[done:]]

    @cached_property
    def locals(self) -> Sequence[Local]:  # type: ignore[override]
        outside, found, done = self._outline.locals, list[Local](), 0
        for item, shift, _, _, before, outer_locals in self._filled:
            if done < before:
                found += outside[done:before]
                done = before
            around = iter(outer_locals)
            for local in item.locals:
                if local is None:
                    found.append(next(around))
                    continue
                name, start, end, is_renamable, alias = local
                found.append(_new_tuple(Local, (name, start + shift, end + shift, is_renamable, alias)))
        return [*found, *outside[done:]]

    @cached_property
    def name_indexes(self) -> Sequence[int]:  # type: ignore[override]
        # How many tokens the items above each mark have, and so how far what follows them has moved.
        sizes, marks = offsets_of([each.item.run.tokens for each in self._filled]), self._marks
        found = [index + sizes[above := bisect_left(marks, index)] - above for index in self._outline.name_indexes]
        for above, (mark, each) in enumerate(zip(marks, self._filled, strict=True)):
            found += map((mark + sizes[above] - above).__add__, each.item.name_indexes)
        return found

    @cached_property
    def _numbered(self) -> list[tuple[Sequence[int], Sequence[str], str]]:
        own = self._outline.tokens
        return [
            ((), own[each], "\0".join(own[each])) if isinstance(each, slice) else each.item.with_numbers(each.numbers)
            for each in self._parts
        ]

    @cached_property
    def _shifts(self) -> list[int]:
        return [0 if isinstance(each, slice) else each.start_byte for each in self._parts]
