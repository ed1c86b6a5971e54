"""A region with its helpers: the functions of the repository that it calls or passes on, one call deep."""

from __future__ import annotations

from collections import deque
from functools import cached_property
from typing import Any

from bicameral.locator.fingerprint.capture import Capture, capture_symbol
from bicameral.locator.fingerprint.form import digest_of
from bicameral.locator.fingerprint.renames import digest_without_name
from bicameral.locator.fingerprint.stored import Watched
from bicameral.locator.languages.engine.calls import Function

MOST_WRAPPERS = 3  # in a row
MOST_HELPERS = 80  # a bound file or class may call hundreds, and a verdict stores each
MOST_UNFOLLOWED = 30


class Reach:
    """All that a verdict on this region would cover."""

    def __init__(self, region: Capture) -> None:
        self.region = region
        self.helpers: dict[Function, Capture] = {}
        self._captures: dict[Function, Capture] = {}
        self._followed: set[Capture] = set()
        self._unfollowed: dict[str, None] = {}
        pending = deque([(region, 0)])
        while pending:
            caller, wrappers = pending.popleft()
            self._followed.add(caller)
            for function in self._add_callees(caller):
                language = function.code.language
                if wrappers < MOST_WRAPPERS and language and language.is_wrapper(*function):
                    pending.append((self.helpers[function], wrappers + 1))

    def capture(self, function: Function) -> Capture:
        if function not in self._captures:
            self._captures[function] = capture_symbol(self.region.files, *function)
        return self._captures[function]

    def overlaps_region(self, function: Function) -> bool:
        """If so, it is no helper, though a call may reach it."""
        region, symbol = self.region, function.symbol
        is_in_file = function.code.path == region.path
        return is_in_file and symbol.start_byte < region.end_byte and region.start_byte < symbol.end_byte

    @property
    def captures(self) -> list[Capture]:
        """The region, and every function that was looked at."""
        return [self.region, *self._captures.values()]

    @cached_property
    def fingerprint(self) -> str:
        own = self.region.fingerprint
        return digest_of([own, *(each.fingerprint for each in self.helpers.values())]) if self.helpers else own

    @property
    def watched(self) -> Watched:
        constants = (each for code in (self.region, *self.helpers.values()) for each in code.constants)
        return Watched(
            [(function.code.path, function.symbol.name) for function in self.helpers],
            list(dict.fromkeys((each.path, each.name) for each in constants)),
            list(self._unfollowed)[:MOST_UNFOLLOWED],
        )

    def to_json(self) -> dict[str, Any]:
        """What a verdict stores."""
        helpers = [
            _address(function) | capture.to_json() | self._calls_json(capture)
            for function, capture in self.helpers.items()
        ]
        return self._with_helpers(helpers) | self._calls_json(self.region)

    def outline_json(self) -> dict[str, Any]:
        """What a binding stores. Nothing is compared with it but the region, so it only names the helpers."""
        return self._with_helpers(
            [
                _address(function)
                | {"constants": [{"path": each.path, "name": each.name} for each in capture.constants]}
                for function, capture in self.helpers.items()
            ]
        )

    def _add_callees(self, caller: Capture) -> list[Function]:
        """Returns those that are new."""
        added = []
        for call in caller.calls:
            is_followed = bool(call.targets)
            for function in call.targets:
                if function in self.helpers or self.overlaps_region(function):
                    continue
                if len(self.helpers) < MOST_HELPERS and not self.capture(function).broken:
                    self.helpers[function] = self.capture(function)
                    added.append(function)
                else:
                    is_followed = False
            if not is_followed:
                self._unfollowed[".".join(filter(None, (call.receiver, caller.spelling_of(call))))] = None
        return added

    def _with_helpers(self, helpers: list[dict[str, Any]]) -> dict[str, Any]:
        more = {"content_hash": self.fingerprint, "helpers": helpers, "unfollowed": list(self.watched.unfollowed)}
        return self.region.to_json() | {name: value for name, value in more.items() if value}

    def _calls_json(self, caller: Capture) -> dict[str, Any]:
        positions = {function: position for position, function in enumerate(self.helpers)}
        calls: list[list[int | str]] = []
        for call in caller.calls:
            start, end = call.start_byte - caller.start_byte, call.end_byte - caller.start_byte
            watched = [positions[each] for each in call.targets if each in positions]
            if watched and caller in self._followed:
                calls.append([start, end, *watched])
            elif call.targets:
                code, symbol = call.targets[0]
                calls.append([start, end, code.path, symbol.name, digest_without_name(code, symbol)])
        return {"calls": calls} if calls else {}


def _address(function: Function) -> dict[str, Any]:
    fields = {"path": function.code.path, "symbol": function.symbol.name, "signature": function.symbol.signature}
    return {name: value for name, value in fields.items() if value}
