"""Writing a file so that no reader, and no crash, meets half of it."""

import os
from contextlib import suppress
from pathlib import Path


def write_whole(path: Path, content: bytes, scratch_folder: Path | None = None) -> None:
    """The file changes whole or not at all, and keeps its permissions. `scratch_folder` must be on the same disk."""
    scratch = (scratch_folder or path.parent) / f".{os.urandom(8).hex()}.tmp"
    try:
        with open(scratch, "xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            scratch.chmod(path.stat().st_mode)
        os.replace(scratch, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            scratch.unlink()
