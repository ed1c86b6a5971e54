"""Compares all that a verdict covers with the code as it is now: the region, its helpers, and their constants."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from itertools import filterfalse
from typing import Any, NamedTuple

from bicameral.locator.fingerprint.capture import Capture
from bicameral.locator.fingerprint.compare import (
    Change,
    Versions,
    changes_between,
    comparable_excerpts,
    is_same,
    of_owner,
    unreadable,
)
from bicameral.locator.fingerprint.edits import likeness
from bicameral.locator.fingerprint.helpers import MOST_UNFOLLOWED, Reach
from bicameral.locator.fingerprint.leniency import lenient_pair
from bicameral.locator.fingerprint.printers import are_statements, is_debug_printer, speaks_of_output
from bicameral.locator.fingerprint.renames import functions_at, named_like, spellings, with_calls_respelt
from bicameral.locator.fingerprint.stored import (
    RULES_VERSION,
    Excerpt,
    HelperAddress,
    Leniency,
    Stored,
    StoredHelper,
    covers_helpers,
    read_helpers,
    read_stored,
    watched_in,
)
from bicameral.locator.languages.engine.calls import Call, Function
from bicameral.locator.languages.shared.logs import names_debug_printer
from bicameral.locator.model import Span

_LIKENESS_OF_A_RENAME = 0.6
_OWN_RECEIVER = re.compile(rb"(?<![\w.])(?:self|cls|this)\.$")
_LONGEST_OWN_RECEIVER = len(" self.")


class Piece(NamedTuple):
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
        self.ignored: set[HelperAddress] = set()  # the stored helpers that were passed over
        self.is_broken = False  # a helper has a syntax error
        self._reach = reach
        self._leniency = leniency
        self._is_read_elsewhere = is_read_elsewhere
        self.differing: list[Piece] = []
        self._structural: list[Change] = []
        self._seen: set[tuple[int, Function, bool]] = set()
        old, helpers = read_stored(stored), read_helpers(stored)
        self._helpers = helpers or []
        if old is None or helpers is None:
            self._structural.append(unreadable(reach.region))
        else:
            self._compare(Piece(old, reach.region))
            if self.is_same and covers_helpers(stored) and old.rules == RULES_VERSION:
                self._structural += self._newly_reached(watched_in(stored).unfollowed)

    @property
    def is_same(self) -> bool:
        return not (self.differing or self._structural or self.is_broken)

    def changes(self) -> list[Change]:
        """The region's own first. A constant that several helpers read is one change."""
        found: dict[tuple[str, Span, str], Change] = {}
        for change in (*(each for piece in self.differing for each in _changes_of(piece)), *self._structural):
            known = found.get(key := (change.path, change.span, change.phrase))
            found[key] = change._replace(reads=tuple(dict.fromkeys(known.reads + change.reads))) if known else change
        return list(found.values())

    def _compare(self, piece: Piece) -> None:
        old, present = piece.old, piece.present
        is_unchanged = is_same(old, present)
        if is_unchanged and not any(call.helpers for call in old.calls):
            return  # which spares resolving the calls of most helpers
        respelt = piece._replace(old=with_calls_respelt(old, present))
        self._compare_helpers(respelt, is_unchanged or self._is_harmless(respelt))

    def _is_harmless(self, piece: Piece) -> bool:
        old, present = piece.old, piece.present
        if piece.helper:
            old, present = _without_visibility(named_like(old, present), present)
        if is_same(old, present):
            return True
        if self._leniency.allows_minor:
            old, present = lenient_pair(old, present, self._leniency.decision_text, self._is_read_elsewhere)
            if is_same(old, present) or self._only_prints(piece):
                self.minor.append(piece.name)
                return True
        self.differing.append(piece._replace(old=old, present=present))
        return False

    def _only_prints(self, piece: Piece) -> bool:
        if not piece.is_result_unused or speaks_of_output(self._leniency.decision_text):
            return False
        return is_debug_printer(piece.old.excerpt) and is_debug_printer(piece.present.cut.excerpt)

    def _compare_helpers(self, caller: Piece, is_unchanged: bool) -> None:
        stored: dict[str, dict[int, None]] = {}
        for spelling, call in zip(spellings(caller.old), caller.old.calls, strict=True):
            if call.helpers:
                stored.setdefault(spelling, {}).update(dict.fromkeys(call.helpers))
        if not stored:
            return
        present, now = caller.present, dict[str, list[Call]]()
        for each in present.calls:
            now.setdefault(present.spelling_of(each), []).append(each)
        for spelling, positions in stored.items():
            calls = now.get(spelling, [])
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
            for function in filterfalse(self._reach.overlaps_region, others):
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
        if is_ignored := self._is_ignored(helper, function):
            self.ignored.add(address)
        if function is None:
            if is_ignored:
                return
            phrase, span = f"{helper.symbol} was removed from {helper.path}", (calls or (region.span,))[0]
            versions = Versions(helper.text, "", 1)
            self._structural.append(Change(phrase, helper.symbol, region.path, span, (), versions, address))
        elif (position, function, is_result_unused) not in self._seen:
            self._seen.add((position, function, is_result_unused))
            present = self._reach.capture(function)
            piece = Piece(helper.code, present, helper, function.symbol.name, calls, is_result_unused)
            if present.broken:
                self.is_broken |= not is_ignored
            elif not is_ignored:
                self._compare(piece)
            elif any(call.helpers for call in piece.old.calls):  # a wrapper doesn't speak for what it leads to
                self._compare_helpers(piece._replace(old=with_calls_respelt(piece.old, present)), is_unchanged=False)

    def _is_ignored(self, helper: StoredHelper, function: Function | None) -> bool:
        """Through a rename, but not where other code has taken its place under a new name."""
        ignored = self._leniency.ignored
        if function and (function.code.path, function.symbol.name) in ignored:
            return True
        if (helper.path, helper.symbol) not in ignored:
            return False
        if function is None or function.symbol.name == helper.symbol:
            return True
        return likeness(helper.code.excerpt, self._reach.capture(function).cut.excerpt) >= _LIKENESS_OF_A_RENAME

    def _newly_reached(self, unfollowed: Sequence[str]) -> Iterator[Change]:
        """An override or a constructor that now takes a call, which went outside the repository or nowhere before.

        A call on another object is left out, since a harmless annotation may be all that lets it be followed.
        """
        if len(unfollowed) >= MOST_UNFOLLOWED:
            return
        region, covered = self._reach.region, set(self.addresses.values())
        for call in region.calls:
            before = region.code.data[region.start_byte : call.start_byte].rstrip()[-_LONGEST_OWN_RECEIVER:]
            own_receiver = _OWN_RECEIVER.search(before)
            shown = (own_receiver[0].decode() if own_receiver else "") + region.spelling_of(call)
            is_constructed = any(not shown.endswith(each.symbol.own_name) for each in call.targets)
            if (before.endswith(b".") and not own_receiver) or (shown in unfollowed and not is_constructed):
                continue
            for function in filter(self._reach.helpers.__contains__, call.targets):
                address = path, name = function.code.path, function.symbol.name
                if address not in covered and address not in self._leniency.ignored:
                    present, span = self._reach.capture(function), region.code.span(call.start_byte, call.end_byte)
                    phrase = f"{name} was added, and `{region.spelling_of(call)}` now runs it"
                    versions = Versions("", present.text, present.start_line)
                    yield Change(phrase, name, path, function.symbol.name_span, (span,), versions, address)


def is_same_region(stored: Mapping[str, Any], present: Capture) -> bool:
    """Whether this is the stored region, give or take minor changes, and whatever has become of its helpers."""
    old = read_stored(stored)
    if old is None or is_same(old, present):
        return old is not None
    old = with_calls_respelt(old, present)
    return is_same(old, present) or is_same(*lenient_pair(old, present, ""))


def has_same_own_code(stored: Mapping[str, Any], present: Capture) -> bool:
    """As `is_same_region`, but whatever has become of its constants and imports too."""
    old = read_stored(stored)
    return old is not None and not comparable_excerpts(*lenient_pair(with_calls_respelt(old, present), present, ""))


def _namesake(helper: StoredHelper, functions: Sequence[Function]) -> Function | None:
    same = [each for each in functions if (each.symbol.name, each.symbol.signature) == helper[1:3]]
    return max(same, key=lambda each: each.code.path == helper.path, default=None)


def _without_visibility(old: Stored, present: Capture) -> tuple[Stored, Capture]:
    """A helper that moves to another file must be made public, and the call reaches it all the same."""
    language = present.code.language
    if language is None or not language.visibility:
        return old, present
    visibility = re.compile(rb"(?m)^[ \t]*(?:(?:%b) +)+" % language.visibility)

    def blanked(excerpt: Excerpt) -> Excerpt:
        data, start = excerpt.text.encode(), excerpt.name_bytes[0]
        head = visibility.sub(lambda found: b" " * len(found[0]), data[:start])
        return excerpt._replace(text=(head + data[start:]).decode(), unblanked=excerpt.as_written)

    before, now = (
        visibility.findall(each.text.encode(), 0, each.name_bytes[0]) for each in (old.excerpt, present.cut.excerpt)
    )
    if list(map(bytes.split, before)) == list(map(bytes.split, now)):
        return old, present
    plain = copy(present)
    plain.cut = present.cut._replace(excerpt=blanked(present.cut.excerpt))
    return old._replace(excerpt=blanked(old.excerpt)), plain


def _changes_of(piece: Piece) -> Iterator[Change]:
    for change in changes_between(piece.old, piece.present):
        if piece.helper is None:
            yield change
        elif change.cause:
            yield change._replace(reads=piece.calls)
        else:
            versions = Versions(piece.helper.text, piece.present.text, piece.present.start_line)
            phrase = f"{piece.name} changed: {change.phrase}"
            helper = (piece.present.path, piece.name)
            change = of_owner(change, piece.helper.symbol)
            yield change._replace(phrase=phrase, cause=piece.name, reads=piece.calls, versions=versions, helper=helper)
