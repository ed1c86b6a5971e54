"""Facts about files on disk. Hooks import this, so it needs only `os`. `ledger.files` has the atomic write."""

import os


def stamp(path: str | os.PathLike[str]) -> str:
    """Changes whenever the file does, and is empty if there is none."""
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return ""


def stamp_of(status: os.stat_result) -> str:
    """A copy of the file has another stamp, so a cache that came with a download never fits."""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def last_touched_ns(status: os.stat_result) -> int:
    """Moving a file into place, or setting its time back, counts too."""
    return max(status.st_mtime_ns, status.st_ctime_ns)


def has_link_on_the_way(path: str | os.PathLike[str]) -> bool:
    """For a path under a project's root, which is real. A clone could aim a link anywhere."""
    return os.path.realpath(path) != os.path.normpath(path)
