"""Compares all that a verdict covers with the code as it is now: the region, its helpers, and their constants."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from bicameral.locator.fingerprint.capture import Capture
from bicameral.locator.fingerprint.compare import Change, Versions, changes_between, is_same, unreadable
from bicameral.locator.fingerprint.helpers import Reach
from bicameral.locator.fingerprint.leniency import lenient_pair
from bicameral.locator.fingerprint.printers import are_statements, is_debug_printer, speaks_of_output
from bicameral.locator.fingerprint.renames import functions_at, spellings, with_calls_respelt
from bicameral.locator.fingerprint.stored import (
    HelperAddress,
    Leniency,
    Stored,
    StoredHelper,
    read_helpers,
    read_stored,
)
from bicameral.locator.languages.engine.calls import Function
from bicameral.locator.languages.shared.logs import names_debug_printer
from bicameral.locator.model import Span


class _Piece(NamedTuple):
    """The region or a helper, then and now."""

    old: Stored
    present: Capture
    helper: StoredHelper | None = None
    name: str = ""  # the helper's, now
    calls: tuple[Span, ...] = ()  # that lead from the region to the helper
    is_result_unused: bool = False


class Comparison:
    """Of one verdict. Telling whether anything differs is much cheaper than saying what."""

    def __init__(
        self,
        stored: Mapping[str, Any],
        reach: Reach,
        leniency: Leniency,
        is_read_elsewhere: Callable[[Capture], bool] | None = None,
    ) -> None:
        self.minor: list[str] = []  # the names of the helpers that differ only in minor ways; "" for the region
        self.addresses: dict[HelperAddress, HelperAddress] = {}  # where each stored helper is now
        self.is_broken = False  # a helper has a syntax error
        self._reach = reach
        self._leniency = leniency
        self._is_read_elsewhere = is_read_elsewhere
        self._differing: list[_Piece] = []
        self._structural: list[Change] = []
        self._seen: set[tuple[int, Function, bool]] = set()
        old, helpers = read_stored(stored), read_helpers(stored)
        self._helpers = helpers or []
        if old is None or helpers is None:
            self._structural.append(unreadable(reach.region))
        else:
            self._compare(_Piece(old, reach.region))

    @property
    def is_same(self) -> bool:
        return not (self._differing or self._structural or self.is_broken)

    def changes(self) -> list[Change]:
        """The region's own first. A constant that several helpers read is one change."""
        found: dict[tuple[str, Span, str], Change] = {}
        for change in (*(each for piece in self._differing for each in _changes_of(piece)), *self._structural):
            known = found.get(key := (change.path, change.span, change.phrase))
            found[key] = change._replace(reads=tuple(dict.fromkeys(known.reads + change.reads))) if known else change
        return list(found.values())

    def _compare(self, piece: _Piece) -> None:
        old, present = piece.old, piece.present
        is_unchanged = is_same(old, present)
        if is_unchanged and not any(call.helpers for call in old.calls):
            return  # which spares resolving the calls of most helpers
        respelt = piece._replace(old=with_calls_respelt(old, present))
        self._compare_helpers(respelt, is_unchanged or self._is_harmless(respelt))

    def _is_harmless(self, piece: _Piece) -> bool:
        old, present = piece.old, piece.present
        if piece.helper:
            old = _named_like(old, present)
        if is_same(old, present):
            return True
        if self._leniency.allows_minor:
            old, present = lenient_pair(old, present, self._leniency.decision_text, self._is_read_elsewhere)
            if is_same(old, present) or self._only_prints(piece):
                self.minor.append(piece.name)
                return True
        self._differing.append(piece._replace(old=old, present=present))
        return False

    def _only_prints(self, piece: _Piece) -> bool:
        if not piece.is_result_unused or speaks_of_output(self._leniency.decision_text):
            return False
        return is_debug_printer(piece.old.excerpt) and is_debug_printer(piece.present.cut.excerpt)

    def _compare_helpers(self, caller: _Piece, is_unchanged: bool) -> None:
        stored: dict[str, dict[int, None]] = {}
        for spelling, call in zip(spellings(caller.old), caller.old.calls, strict=True):
            if call.helpers:
                stored.setdefault(spelling, {}).update(dict.fromkeys(call.helpers))
        for spelling, positions in stored.items():
            present = caller.present
            calls = [call for call in present.calls if present.spelling_of(call) == spelling]
            spans = caller.calls or tuple(present.code.span(call.start_byte, call.end_byte) for call in calls)
            targets = list(dict.fromkeys(function for call in calls for function in call.targets))
            for position, function in self._pairs(list(positions), targets, is_unchanged):
                is_printer = function is not None and names_debug_printer(function.symbol.own_name)
                self._compare_helper(position, function, spans, is_printer and are_statements(present, calls))

    def _pairs(
        self, positions: list[int], targets: list[Function], is_unchanged: bool
    ) -> Iterator[tuple[int, Function | None]]:
        """Each helper that calls of one spelling reached, with the function that they reach in its place."""
        others, unpaired = list(targets), []
        for position in positions:
            if function := _namesake(self._helpers[position], others):
                others.remove(function)
                yield position, function
            else:
                unpaired.append(position)
        for position in unpaired:
            helper = self._helpers[position]
            if others:
                yield position, others.pop(0)
            elif is_unchanged:
                # The call can't be followed any more, as when an annotation went. Its helper is watched where it was.
                left = functions_at(self._reach.region.files, helper.path, helper.symbol)
                yield position, _namesake(helper, left) or next(iter(left), None)
        if is_unchanged:
            for function in others:
                # A new overload may take the call, so it is held to the one that had it.
                overloaded = (each for each in positions if self._helpers[each].symbol == function.symbol.name)
                yield from ((each, function) for each in list(overloaded)[:1] if function.symbol.signature)

    def _compare_helper(
        self, position: int, function: Function | None, calls: tuple[Span, ...], is_result_unused: bool
    ) -> None:
        helper, region = self._helpers[position], self._reach.region
        address = (helper.path, helper.symbol)
        if function:
            self.addresses[address] = (function.code.path, function.symbol.name)
        if address in self._leniency.ignored or self.addresses.get(address) in self._leniency.ignored:
            return
        if function is None:
            phrase, span = f"{helper.symbol} was removed from {helper.path}", (calls or (region.span,))[0]
            versions = Versions(helper.text, "", 1)
            self._structural.append(Change(phrase, helper.symbol, region.path, span, (), versions, address))
        elif (position, function, is_result_unused) not in self._seen:
            self._seen.add((position, function, is_result_unused))
            present = self._reach.capture(function)
            self.is_broken |= present.broken
            if not present.broken:
                self._compare(_Piece(helper.code, present, helper, function.symbol.name, calls, is_result_unused))


def is_same_region(stored: Mapping[str, Any], present: Capture) -> bool:
    """Whether this is the stored region, give or take minor changes, and whatever has become of its helpers."""
    old = read_stored(stored)
    if old is None or is_same(old, present):
        return old is not None
    old = with_calls_respelt(old, present)
    return is_same(old, present) or is_same(*lenient_pair(old, present, ""))


def _namesake(helper: StoredHelper, functions: Sequence[Function]) -> Function | None:
    same = [each for each in functions if (each.symbol.name, each.symbol.signature) == helper[1:3]]
    return max(same, key=lambda each: each.code.path == helper.path, default=None)


def _named_like(old: Stored, present: Capture) -> Stored:
    """A name that may override counts for a region. A helper's doesn't, since the call still reaches it."""
    excerpt, name = old.excerpt, present.cut.excerpt.own_name.encode()
    start, end = excerpt.name_bytes
    if not (end and name):
        return old
    data = excerpt.text.encode()
    # Where it calls itself, the form has a blank that goes by its name.
    if data.count(data[start:end]) > 1:
        return old
    text = (data[:start] + name + data[end:]).decode(errors="replace")
    return old._replace(excerpt=excerpt._replace(text=text, name_bytes=(start, start + len(name))))


def _changes_of(piece: _Piece) -> Iterator[Change]:
    for change in changes_between(piece.old, piece.present):
        if piece.helper is None:
            yield change
        elif change.cause:
            yield change._replace(reads=piece.calls)
        else:
            versions = Versions(piece.helper.text, piece.present.text, piece.present.start_line)
            phrase = f"{piece.name} changed: {change.phrase}"
            yield Change(
                phrase, piece.name, change.path, change.span, piece.calls, versions, (piece.present.path, piece.name)
            )
