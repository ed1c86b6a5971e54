"""The paths of a view's files, looked up by folder or by ending."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from zlib import crc32


class Names(tuple[str, ...]):
    """Paths, with what it takes to look them up. Views that have the same ones share that."""

    @cached_property
    def members(self) -> frozenset[str]:
        return frozenset(self)

    def starting(self, start: str) -> Iterator[str]:
        return _starting(self._sorted, start)

    def ending(self, suffix: str) -> Iterator[str]:
        """In whole names of files and folders."""
        return (each[-2::-1] for each in _starting(self._sorted_backwards, f"/{suffix}"[::-1]))

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self)

    @cached_property
    def _sorted_backwards(self) -> list[str]:
        return sorted([f"/{path}"[::-1] for path in self])


class Listing:
    """The files of a view that git doesn't ignore."""

    def __init__(self, names: Sequence[str], is_file: Callable[[str], bool] = bool) -> None:
        """`is_file` may cost a call to the system, so it is asked only of the names that an answer would hold."""
        self.names = names if isinstance(names, Names) else Names(names)
        self._is_file = is_file
        self._endings: dict[str, Sequence[str]] = {}
        self._folders: dict[str, Sequence[str]] = {}

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and path in self.names.members and self._is_file(path)

    @cached_property
    def paths(self) -> Sequence[str]:
        return list(filter(self._is_file, self.names))

    @cached_property
    def checksum(self) -> int:
        return checksum_of(self.paths)

    def in_folder(self, folder: str) -> Sequence[str]:
        if folder not in self._folders:
            start = f"{folder}/" if folder else ""
            inside = (path for path in self.names.starting(start) if path.find("/", len(start)) < 0)
            self._folders[folder] = list(filter(self._is_file, inside))
        return self._folders[folder]

    def ending(self, suffix: str) -> Sequence[str]:
        if suffix not in self._endings:
            self._endings[suffix] = sorted(filter(self._is_file, self.names.ending(suffix)))
        return self._endings[suffix]


def checksum_of(paths: Sequence[str]) -> int:
    return crc32("\0".join(paths).encode(errors="replace"))


def _starting(ordered: list[str], start: str) -> Iterator[str]:
    position = bisect_left(ordered, start)
    while position < len(ordered) and ordered[position].startswith(start):
        yield ordered[position]
        position += 1
