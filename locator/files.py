"""Facts about files on disk. Hooks import this, so it stays light. `ledger.files` has the atomic write."""

import os
import time
from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter, eq

SLOWEST_TICK_NS = 2_000_000_000  # of any file system's clock
_STAMPED_FIELDS = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")


def stamp(path: str | os.PathLike[str]) -> str:
    """Changes whenever the file does, and is empty if there is none."""
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return ""


def stamp_of(status: os.stat_result) -> str:
    """A copy of the file has another stamp, so a cache that came with a download never fits."""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def settled_stamp_of(status: os.stat_result, since_ns: int) -> str:
    """Equal to no other stamp, if the file was touched so near `since_ns` that a write after it might not show."""
    if is_unsettled(status.st_ctime_ns, since_ns) or is_unsettled(status.st_mtime_ns, since_ns):
        return os.urandom(8).hex()
    return stamp_of(status)


class Stamps:
    """Of thousands of files, for asking again and again whether all still hold. That makes no strings."""

    def __init__(self, by_path: Mapping[str, str], status_of: Callable[[bytes], os.stat_result] = os.stat) -> None:
        self._status_of = status_of
        self._absent = [path for path, each in by_path.items() if not each]
        self._fields = {
            os.fsencode(path): tuple(map(int, each.split(":"))) if ":" in each else ()
            for path, each in by_path.items()
            if each
        }

    def split(self, paths: Iterable[str]) -> "tuple[Stamps, Stamps]":
        """Those of these paths, and the rest."""
        chosen, rest, names = Stamps({}, self._status_of), Stamps({}, self._status_of), set(map(os.fsencode, paths))
        rest._absent = self._absent
        for path, fields in self._fields.items():
            (chosen if path in names else rest)._fields[path] = fields
        return chosen, rest

    def hold(self) -> bool:
        try:
            now = map(_STAMPED_FIELDS, map(self._status_of, self._fields))
            return all(map(eq, now, self._fields.values())) and not any(map(stamp, self._absent))
        except OSError:
            return False


def last_touched_ns(status: os.stat_result) -> int:
    """Moving a file into place, or setting its time back, counts too."""
    return max(status.st_mtime_ns, status.st_ctime_ns)


def is_unsettled(modified_ns: int, since_ns: int) -> bool:
    """Whether a write after `since_ns` may leave this same time, because the file system's clock ticks slowly."""
    tick = tick_ns(modified_ns)
    return since_ns - tick < modified_ns < time.time_ns() + tick


def tick_ns(file_time_ns: int) -> int:
    """How far a file's time may lie behind the write that set it. Some file systems keep whole seconds."""
    return SLOWEST_TICK_NS if file_time_ns % 1_000_000_000 == 0 else 20_000_000


def has_link_on_the_way(path: str | os.PathLike[str]) -> bool:
    """For a path under a project's root, which is real. A clone could aim a link anywhere."""
    return os.path.normcase(os.path.realpath(path)) != os.path.normcase(os.path.normpath(path))


def real_path(path: str | os.PathLike[str], real_folder: str = "") -> str:
    """With links resolved, and each name as the disk has it, whatever case or Unicode form it was typed in.

    Windows does that itself. macOS doesn't, and nor does Linux on a disk that it shares with either.
    `real_folder` is known to be spelt so, which spares listing the folders above it.
    """
    real = os.path.realpath(path)
    if os.name == "nt":
        return real
    spelt = real_folder if real_folder and real.startswith(real_folder + os.sep) else os.sep
    for name in filter(None, real[len(spelt) :].split(os.sep)):
        spelt = os.path.join(spelt, _name_on_disk(spelt, name))
    return real if spelt == real else os.path.realpath(spelt)


def composed_form(name: str) -> str:
    if name.isascii():
        return name
    from unicodedata import normalize

    return normalize("NFC", name)


def is_same_entry(first: str, second: str) -> bool:
    try:
        return os.path.samestat(os.lstat(first), os.lstat(second))
    except OSError:
        return False


def _name_on_disk(folder: str, name: str) -> str:
    """A folder is listed only where one `stat` shows that the name could have another spelling."""
    if name.isascii() and not os.path.lexists(os.path.join(folder, name.swapcase())):
        return name
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    if name in names:
        return name
    # Where case counts, a name in another case is another file. No eye can tell Unicode forms apart, so they never are.
    fold = str.casefold if os.path.lexists(os.path.join(folder, name)) else str
    wanted = fold(composed_form(name))
    return next((each for each in sorted(names) if fold(composed_form(each)) == wanted), name)
