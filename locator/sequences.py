"""How much two sequences share at their ends. Both must be of one type: a list never equals a tuple."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def common_prefix_length(first: Sequence[Item], second: Sequence[Item]) -> int:
    """Bisects on slices, since comparing a file byte by byte is too slow for a keystroke."""
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if first[low:middle] == second[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


def common_end_lengths(first: Sequence[Item], second: Sequence[Item]) -> tuple[int, int]:
    """Of the common prefix, and of the common suffix of what is left."""
    head = common_prefix_length(first, second)
    low, high = 0, min(len(first), len(second)) - head
    while low < high:
        middle = (low + high + 1) // 2
        if first[-middle : len(first) - low] == second[-middle : len(second) - low]:
            low = middle
        else:
            high = middle - 1
    return head, low
