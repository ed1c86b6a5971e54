"""When garbage is collected. A full collection stops every thread, for a quarter of a second on a large project."""

import ctypes
import gc
import linecache
from contextlib import suppress

# More than a keystroke in a long region makes, since nearly all of that is freed at the next without a collection.
OBJECTS_BETWEEN_COLLECTIONS = 25_000
QUIET_SECONDS = 15.0
MOST_LOOKS_UNCOLLECTED = 100  # an outdated look is freed without a collection, so little piles up
_MOST_HEAPS_OPTION = -8  # M_ARENA_MAX
_OWN_PAGES_OPTION, _OWN_PAGES_FROM_BYTES = -3, 1 << 20  # M_MMAP_THRESHOLD


class Collector:
    """What lasts is set aside, so the collections that Python starts go only over what has been made since."""

    def __init__(self) -> None:
        self._looks = 0

    def start(self) -> None:
        # glibc gives each thread a heap of its own, and what one frees is then no use to the others.
        _ask_glibc("mallopt", _MOST_HEAPS_OPTION, 1)
        # Left to itself, it raises this at each large block that is freed, and the next then leaves a hole in the heap.
        _ask_glibc("mallopt", _OWN_PAGES_OPTION, _OWN_PAGES_FROM_BYTES)
        linecache.clearcache()  # attrs has put there the source of every method that it made for the protocol's types
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS, 0, 0)  # with so little to go over, no generation need wait
        gc.freeze()

    def set_aside(self) -> None:
        """After a look over a project. The garbage that goes with it waits for `collect_if_due`."""
        gc.collect()
        gc.freeze()
        _ask_glibc("malloc_trim", 0)
        self._looks += 1

    def collect_if_due(self, quiet_seconds: float) -> None:
        if self._looks >= (1 if quiet_seconds >= QUIET_SECONDS else MOST_LOOKS_UNCOLLECTED):
            self._looks = 0
            gc.unfreeze()
            gc.collect()
            gc.freeze()
            _ask_glibc("malloc_trim", 0)


def _ask_glibc(function: str, *arguments: int) -> None:
    """Where that is the C library."""
    with suppress(OSError, AttributeError, TypeError):
        getattr(ctypes.CDLL(None), function)(*arguments)
