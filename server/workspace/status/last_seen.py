"""What a region was last seen to be. Where history can't tell, that settles where changed or lost code came from."""

from collections.abc import Collection
from typing import NamedTuple


class LastSeen(NamedTuple):
    branch: str = ""
    approval: str = ""  # the id of the one that its code was, or came from
    path: str = ""  # with `symbol`, where it last was, if that isn't at its anchor
    symbol: str = ""


class LastSeenRegions:
    """By `Locations.key_of`, so a new verdict or binding starts afresh."""

    def __init__(self) -> None:
        self.saved: dict[str, LastSeen] = {}  # in the work tree; these are kept between runs
        self._unsaved: dict[str, tuple[LastSeen, Collection[str]]] = {}  # in buffers, with the files that it read

    def __contains__(self, key: str) -> bool:
        return key in self.saved or key in self._unsaved

    def last(self, key: str, branch: str) -> LastSeen:
        unsaved = self._unsaved.get(key)
        seen = unsaved[0] if unsaved else self.saved.get(key)
        return seen if seen and seen.branch == branch else LastSeen(branch)

    def note_saved(self, key: str, seen: LastSeen) -> None:
        if self.saved.get(key) != seen:
            self.saved[key] = seen
            self._unsaved.pop(key, None)

    def note_unsaved(self, key: str, seen: LastSeen, reads: Collection[str]) -> None:
        self._unsaved[key] = seen, reads

    def forget_unsaved(self, paths: Collection[str]) -> list[str]:
        """For buffers that were reverted. Returns the keys that this concerns."""
        keys = [key for key, (_, reads) in self._unsaved.copy().items() if any(path in reads for path in paths)]
        for key in keys:
            self._unsaved.pop(key, None)
        return keys
