"""Caches that keep what was used last."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

Value = TypeVar("Value")


# A pass that has worked out so many values is of hundreds of regions, and will need few of them again.
ADDITIONS_OF_A_LONG_PASS = 1_000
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
    """For what the next keystroke may need again. A long pass would only fill it with the rest, so it empties it."""

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self._limit = limit

    def get(self, key: Hashable) -> Value | None:
        current = _pass.get()
        return room.get(key) if current and (room := current.rooms.get(self)) else super().get(key)

    def add(self, key: Hashable, value: Value, size: int) -> list[Value]:
        if current := _pass.get():
            current.additions += 1
        if not current or current.additions <= ADDITIONS_OF_A_LONG_PASS:
            return super().add(key, value, size)
        if self not in current.rooms:
            self.clear()
            current.rooms[self] = Bounded(self._limit // _SHARE_IN_A_LONG_PASS)
        return current.rooms[self].add(key, value, size)


class _Pass:
    def __init__(self) -> None:
        self.additions = 0
        self.rooms: WeakKeyDictionary[Recent[Any], Bounded[Any]] = WeakKeyDictionary()


_pass: ContextVar[_Pass | None] = ContextVar("pass", default=None)


@contextmanager
def one_pass() -> Iterator[None]:
    """Over a project, in this thread. If it is long, each `Recent` lends it a little room, freed at the end."""
    token = _pass.set(_Pass())
    try:
        yield
    finally:
        _pass.reset(token)
