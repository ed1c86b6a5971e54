"""Caches that keep what was used last."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary, WeakSet

Value = TypeVar("Value")


PARSES_OF_A_LONG_PASS = 100  # a saved file takes a few dozen at most, and a checkout hundreds
_SHARE_IN_A_LONG_PASS = 16


class Bounded(Generic[Value]):
    """Holds values up to a total size, though never fewer than two. Threads may share it."""

    def __init__(self, limit: int) -> None:
        self._items: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._free = limit
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if (item := self._items.get(key)) is None:
                return None
            self._items.move_to_end(key)
            return item[0]

    def clear(self) -> list[Value]:
        """Returns what it held."""
        with self._lock:
            items, self._items = self._items.values(), OrderedDict()
            self._free += sum(size for _, size in items)
            return [value for value, _ in items]

    def add(self, key: Hashable, value: Value, size: int) -> list[Value]:
        """Returns the values that no longer fit."""
        with self._lock:
            if key not in self._items:
                self._items[key] = value, size
                self._free -= size
            self._items.move_to_end(key)
            dropped = []
            while self._free < 0 and len(self._items) > 2:
                oldest, freed = self._items.popitem(last=False)[1]
                dropped.append(oldest)
                self._free += freed
            return dropped


class Recent(Bounded[Value]):
    """For what the next keystroke may need again. A long pass would only fill it with the rest."""

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self._limit = limit
        with _registering:
            _every_recent.add(self)

    def get(self, key: Hashable) -> Value | None:
        return room.get(key) if (room := self._room()) else super().get(key)

    def add(self, key: Hashable, value: Value, size: int) -> list[Value]:
        return room.add(key, value, size) if (room := self._room()) else super().add(key, value, size)

    def _room(self) -> Bounded[Value] | None:
        current = _pass.get()
        if current is None or current.parses < PARSES_OF_A_LONG_PASS:
            return None
        if self not in current.rooms:
            current.rooms[self] = Bounded(self._limit // _SHARE_IN_A_LONG_PASS)
        return current.rooms[self]


class _Pass:
    def __init__(self) -> None:
        self.parses = 0
        self.rooms: WeakKeyDictionary[Recent[Any], Bounded[Any]] = WeakKeyDictionary()


_pass: ContextVar[_Pass | None] = ContextVar("pass", default=None)
_every_recent: WeakSet[Recent[Any]] = WeakSet()
_registering = threading.Lock()


@contextmanager
def one_pass() -> Iterator[None]:
    """Over a project, in this thread. Once it is long, it empties each `Recent` and uses a little room of its own."""
    token = _pass.set(_Pass())
    try:
        yield
    finally:
        _pass.reset(token)


def count_parse() -> None:
    if current := _pass.get():
        current.parses += 1
        if current.parses == PARSES_OF_A_LONG_PASS:
            with _registering:
                for each in list(_every_recent):
                    each.clear()
