"""The canonical form of long code, put together from its items."""

from __future__ import annotations

import sys
from bisect import bisect_left
from collections.abc import Hashable
from copy import copy

from bicameral.locator.fingerprint.form import (
    LOCAL,
    Form,
    SettledNames,
    close_up,
    finished,
    local_of,
    settle_names,
    whole_form,
)
from bicameral.locator.fingerprint.long.filled import Filled, LongForm, SettledItem
from bicameral.locator.fingerprint.long.items import ITEM, Item, ItemWriter, Placed, forget_items
from bicameral.locator.fingerprint.long.versions import parsed
from bicameral.locator.fingerprint.stored import Excerpt
from bicameral.locator.languages.engine.writer import Scope, Use, Variable
from bicameral.locator.recent import Recent

# One comparison uses four forms: the verified code and the present, with and without their minor parts.
_MAX_REMEMBERED_TOKENS = 200_000
_FEWEST_REMEMBERED = 6
_recent_forms: Recent[Form] = Recent(_MAX_REMEMBERED_TOKENS)


def long_form(excerpt: Excerpt) -> Form:
    form = _recent_forms.get(excerpt)
    if form is None:
        form = _from_items(excerpt) or whole_form(excerpt)
        size = len(excerpt.text) // 2
        _recent_forms.add(excerpt, form, min(size, _MAX_REMEMBERED_TOKENS // _FEWEST_REMEMBERED))
    return form


def forget_long_forms() -> None:
    _recent_forms.clear()
    forget_items()


def _from_items(excerpt: Excerpt) -> Form | None:
    code = parsed(excerpt)
    if code is None or code.language is None or ITEM in excerpt.text:
        return None
    writer, root = ItemWriter(code.language, excerpt), code.root
    writer.visit(root)
    assembly = _Assembly(writer, excerpt)
    outside = excerpt._replace(blanked_words=assembly.blanked_outside)
    outline = finished(writer, root, outside, assembly.tokens, assembly.names)
    if ITEM in (*outline.tokens[:1], *outline.tokens[-1:]):
        return None
    return LongForm(outline, assembly.filled)


class _Assembly:
    """Settles the names in the order of their uses, whether those are in an item or between two."""

    def __init__(self, writer: ItemWriter, excerpt: Excerpt) -> None:
        self.tokens = [token for token, _ in writer.tokens]
        self.names = SettledNames([], [], {})  # of the uses outside any item
        self.filled: list[Filled] = []
        self._writer = writer
        self._excerpt = excerpt
        self._numbers: dict[Variable, int] = {}
        self._count = 0
        self._setting = excerpt.own_name, excerpt.class_name, writer.keeps_all_names, frozenset(writer.kept_names)
        blanked = self._blanked_by_item()
        done = 0
        for placed in writer.placed:
            if done < placed.uses_before:
                self._settle_between(writer.uses[done : placed.uses_before])
                done = placed.uses_before
            self._settle_item(placed, blanked.get(placed.start_byte, ()))
        self._settle_between(writer.uses[done:])

    def _blanked_by_item(self) -> dict[int, tuple[tuple[int, int], ...]]:
        """By the item's start, and counted from there. It sets the others aside."""
        low, by_item, outside = self._writer.region[0], dict[int, tuple[tuple[int, int], ...]](), []
        blanked = self._excerpt.blanked_words
        items = sorted(extent for token, extent in self._writer.tokens if token == ITEM) if blanked else []
        for start, end in blanked:
            place = bisect_left(items, (low + start + 1,)) - 1
            if place >= 0 and low + end <= items[place][1]:
                first = items[place][0]
                by_item[first] = (*by_item.get(first, ()), (low + start - first, low + end - first))
            else:
                outside.append((start, end))
        self.blanked_outside = tuple(outside)
        return by_item

    def _settle_between(self, uses: list[Use]) -> None:
        writer = copy(self._writer)
        writer.uses = uses
        references, name_indexes, _ = settle_names(writer, self.tokens, self._excerpt)
        self.names.references.extend(references)
        self.names.name_indexes.extend(name_indexes)
        for use in uses:
            if self.tokens[index := use.token_indexes[0]].startswith(LOCAL) and (variable := use.variable()):
                self.tokens[index] = f"{LOCAL}{self._number(variable)}"
                self.names.local_names[self.tokens[index]] = variable.name

    def _settle_item(self, placed: Placed, blanked: tuple[tuple[int, int], ...]) -> None:
        item, around = placed.item, placed.around
        variables: list[Variable | None] = []
        key: Hashable = self._setting, blanked
        if item.free_uses:
            shift = placed.start_byte - item.origin
            variables = [
                around[depth].variable_at(use.path[0], use.start_byte + shift) for use, depth in item.free_uses
            ]
            key = key, tuple([each and (variables.index(each), each.is_renamable, each.alias) for each in variables])
        settled: SettledItem | None = item.settled
        if settled is None or settled.key != key:
            settled = item.settled = self._settled_anew(key, item, variables, blanked)
        numbers = [self._number(variables[place] if place >= 0 else None) for place in settled.numbered]
        outer_locals = [local_of(self._writer, each) for each in placed.declared] if placed.declared else ()
        shift, references_before = placed.start_byte - self._writer.region[0], len(self.names.references)
        filled = settled, shift, numbers, references_before, placed.variables_before, outer_locals
        self.filled.append(tuple.__new__(Filled, filled))  # its own constructor is three times slower

    def _settled_anew(
        self, key: Hashable, item: Item, variables: list[Variable | None], blanked: tuple[tuple[int, int], ...]
    ) -> SettledItem:
        """In the item's own bytes, so each variable around it gets a stand-in that is visible there."""
        writer = copy(self._writer)
        writer.region, writer.name_range = (0, sys.maxsize), (-1, -1)
        stand_ins = {each: copy(each) for each in variables if each}
        uses = {use: use for use in item.uses}
        for (use, _), variable in zip(item.free_uses, variables, strict=True):
            if variable:
                stand_ins[variable].visible_from = 0
                scope = Scope(use.scope.kind, 0, 0, use.scope)
                scope.variables[variable.name] = [stand_ins[variable]]
                uses[use] = Use(use.path, use.token_indexes, scope, use.start_byte, use.end_byte)
        writer.uses, tokens = list(uses.values()), item.tokens.copy()
        names = settle_names(writer, tokens, self._excerpt)
        close_up(tokens, list(zip(item.starts, item.ends, strict=True)) if blanked else (), blanked)
        settled = SettledItem(key, item, tokens, writer.uses, names)
        writer.region = item.origin, sys.maxsize
        settled.locals = [local_of(writer, each) if depth is None else None for each, depth in item.variables]
        return settled

    def _number(self, variable: Variable | None) -> int:
        """A new one for a variable that is an item's own."""
        number = self._numbers.setdefault(variable, self._count) if variable else self._count
        self._count += number == self._count
        return number
