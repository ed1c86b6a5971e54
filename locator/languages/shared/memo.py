"""Answers that are worked out from one another, as the meanings of expressions are."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

_Answer = TypeVar("_Answer")


class Memo(Generic[_Answer]):
    """Each answer is worked out once. A definition that goes round in a circle, or too deep for the stack, ends."""

    def __init__(self, max_depth: int, *, too_deep: _Answer, in_circle: _Answer) -> None:
        self._levels_left = max_depth
        self._too_deep = too_deep
        self._in_circle = in_circle
        self._answers: dict[Hashable, _Answer] = {}

    def answer(self, key: Hashable, compute: Callable[[], _Answer]) -> _Answer:
        if key not in self._answers:
            if self._levels_left < 0:
                return self._too_deep
            self._answers[key] = self._in_circle
            self._levels_left -= 1
            self._answers[key] = compute()
            self._levels_left += 1
        return self._answers[key]
