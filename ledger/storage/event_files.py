"""Team events as files in the work tree. Each write is a new file, so no merge can conflict."""

import os
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from bicameral.ledger.errors import LedgerError
from bicameral.ledger.events import Event, Problem, UnreadableEvent, decode_line, parse_event
from bicameral.ledger.files import write_whole
from bicameral.ledger.storage import legacy

EVENTS_FOLDER = ".bicameral/events"
MAX_EVENT_FILE_BYTES = 256 * 1024 * 1024
BYTE_ORDER_MARKS = (BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE)


def path_for(event: Event) -> str:
    """The file for the write that starts with this event."""
    author = re.sub(r"[^a-z0-9@._+-]+", "-", event.author.lower()).strip(".-")[:80].rstrip(".") or "unknown"
    # Windows takes these for devices, whatever follows the dot, and so can't check such a folder out.
    author = re.sub(r"^(con|prn|aux|nul|com[0-9]|lpt[0-9])(?=\.|$)", r"\1-", author)
    # The old format kept `<author>.jsonl` files here, and a folder can't share a name with one.
    return f"{EVENTS_FOLDER}/{author.replace('.jsonl', '-jsonl')}/{event.id}.jsonl"


def is_event_file(path: str) -> bool:
    return path.startswith(f"{EVENTS_FOLDER}/") and path.endswith(".jsonl")


def is_own_file(path: str) -> bool:
    """Whether it is named as `path_for` names one."""
    return bool(re.fullmatch(rf"{re.escape(EVENTS_FOLDER)}/[^/]+/[0-9a-f]{{20}}\.jsonl", path))


def may_hide_events(problem: Problem) -> bool:
    """Not a conflict marker, a record that bicameral-mcp kept for itself, or a stray file that isn't even JSON."""
    is_stray = is_event_file(problem.path) and problem.path.count("/") > 2 and not is_own_file(problem.path)
    harmless = ("a merge conflict marker", "unknown bicameral-mcp event type", *(["not JSON"] if is_stray else []))
    return not problem.reason.startswith(harmless)


def list_files(root: Path) -> Iterator[str]:
    """Each event file's path from the root."""
    return (f"{folder}/{entry.name}" for folder, _, entries in list_folders(root) for entry in entries)


def any_under(root: Path) -> bool:
    return any(list_files(root))


def list_folders(
    root: Path, top: str = EVENTS_FOLDER
) -> Iterator[tuple[str, int | Path, Iterator["os.DirEntry[str]"]]]:
    """Each folder's path, what it was opened as, and its event files. Taking those finds the folders inside it.

    Links are not followed: a clone could aim one anywhere.
    """
    folders = [] if _leaves_root(root, top) else [top]

    def files_in(folder: str, opened: int | Path) -> Iterator["os.DirEntry[str]"]:
        # Not before the first is asked for: two listings of one descriptor would share a position in it.
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(opened) as entries:
            for entry in entries:
                if entry.is_file(follow_symlinks=False):
                    if entry.name[-6:] == ".jsonl":
                        yield entry
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}/{entry.name}")

    while folders:
        folder = folders.pop()
        with ExitStack() as stack:
            try:
                opened = _opened(root / folder, stack)
            except (FileNotFoundError, NotADirectoryError):
                continue
            yield folder, opened, files_in(folder, opened)


def why_unreadable(path: str, content: bytes) -> str:
    """Of a whole file. Empty if its lines can be tried."""
    if len(content) > MAX_EVENT_FILE_BYTES:
        return f"larger than {MAX_EVENT_FILE_BYTES >> 20} MiB"
    if content.startswith(b"version https://git-lfs.github.com/spec/"):
        return "a Git LFS pointer; fetch it with `git lfs pull`, and run `bicameral setup`"
    return "empty: its events were cut off" if (not content or content.isspace()) and is_own_file(path) else ""


def as_utf8(content: bytes) -> bytes:
    """Without a byte order mark, however an editor saved the file."""
    if not content.startswith(BYTE_ORDER_MARKS):
        return content
    return content[3:] if content.startswith(BOM_UTF8) else content.decode("utf-16", errors="replace").encode()


def parse_line(line: bytes) -> list[Event]:
    """A line of bicameral-mcp's may be several events, and a blank one is none."""
    if not line or line.isspace():
        return []
    record = decode_line(line)
    return [parse_event(each) for each in (legacy.translate(record) if "event_type" in record else [record])]


def readable_events(content: bytes) -> list[Event]:
    events = []
    for line in as_utf8(content).splitlines():
        with suppress(UnreadableEvent):
            events += parse_line(line)
    return events


def check_writable(root: Path, path: str) -> None:
    folder = path.rpartition("/")[0]
    if _leaves_root(root, folder):
        raise LedgerError(f"{folder} is reached through a symbolic link. Make it a real folder to record events.")
    existing = next(each for each in (root / path).parents if each.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise LedgerError(f"Can't write team events: {existing} is read-only or not a folder. Nothing was recorded.")


def write_file(root: Path, path: str, lines: Iterable[str], scratch_folder: Path) -> None:
    """The file appears whole or not at all. A killed writer's leavings stay out of the work tree if they can."""
    check_writable(root, path)
    target = root / path
    for folder in reversed(Path(path).parents[:-1]):  # not the root, which may have been moved away
        (root / folder).mkdir(exist_ok=True)
    same_disk = os.stat(scratch_folder).st_dev == os.stat(target.parent).st_dev
    write_whole(target, "".join(f"{line}\n" for line in lines).encode(), scratch_folder if same_disk else None)


def _opened(folder: Path, stack: ExitStack) -> int | Path:
    """A descriptor where the system has them, so that a `stat` of each entry doesn't walk the whole path again."""
    if os.scandir not in os.supports_fd:
        return folder
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    stack.callback(os.close, descriptor)
    return descriptor


def _leaves_root(root: Path, folder: str) -> bool:
    return os.path.realpath(root / folder) != os.path.join(os.path.realpath(root), *folder.split("/"))
