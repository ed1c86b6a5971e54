"""Reads a file, a folder or a zip archive. What can't be read is named, and the rest still is."""

import io
import os
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from bicameral.ledger.sources import archives, unread_formats
from bicameral.ledger.sources.decoding import decode, parse_json, tidy
from bicameral.ledger.sources.documents import document_of
from bicameral.ledger.sources.formats import slack_export
from bicameral.ledger.sources.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES, check_count, check_size
from bicameral.ledger.sources.model import METADATA_FILE, Document, NotASource, Reading, SourceError, Unreadable
from bicameral.ledger.sources.one_source import read_source

_Files = dict[str, Callable[[], bytes]]

# In a folder, only these are tried.
_SUFFIXES = frozenset(
    ["", ".md", ".markdown", ".mdx", ".mdc", ".txt", ".text", ".log", ".rst", ".adoc", ".asciidoc", ".vtt", ".srt",
     ".json", ".html", ".htm", ".xhtml", ".mht", ".mhtml", ".docx", ".zip", ".pdf", ".csv", ".tsv", ".xlsx", ".xlsm",
     ".eml", *unread_formats.DOCUMENT_SUFFIXES]
)  # fmt: skip
_SKIPPED_FOLDERS = frozenset(["node_modules", "site-packages", "venv", "vendor", "__pycache__", "__MACOSX"])
_BOILERPLATE = re.compile(r"(?:LICEN[CS]E|COPYING|COPYRIGHT|copyright$|NOTICE|CHANGELOG|CHANGES|CODE_OF_CONDUCT)\b")
_LEADS_OUT = "it is a link that leads out of the folder; name its target to ingest it"
_PAYLOAD_LISTS = ("mappings", "decisions", "open_questions")


def read_path(file: Path, name: str) -> Iterator[Reading]:
    """`name` is what the readings call `file`, with forward slashes."""
    try:
        if file.is_dir():
            yield from _read_folder(file, name)
        elif not file.exists():
            raise SourceError("there is no such file or folder")
        elif _is_archive(file):
            with archives.open_archive(file) as archive:
                yield from _read_archive(archive, name)
        else:
            yield read_source(_load(file), name, _metadata_beside(file))
    except (SourceError, OSError) as error:
        yield _unreadable(name, error)


def read_bytes(data: bytes, name: str) -> Iterator[Reading]:
    try:
        if archives.is_zip(data):
            with archives.open_archive(io.BytesIO(data)) as archive:
                if not unread_formats.is_one_document(archive.namelist()):
                    yield from _read_archive(archive, name)
                    return
        yield read_source(data, name)
    except SourceError as error:
        yield _unreadable(name, error)


def is_passed_over(path: str) -> bool:
    """Whether a file is among other projects' code, or is a licence or a changelog."""
    *folders, name = path.split("/")
    return not _SKIPPED_FOLDERS.isdisjoint(folders) or bool(_BOILERPLATE.match(name))


def _read_folder(root: Path, name: str) -> Iterator[Reading]:
    files: _Files = {}
    others: list[Iterable[Reading]] = []
    faults: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=faults.append):
        folders[:] = sorted(each for each in folders if _is_visible(each))
        for file in (Path(folder, each) for each in sorted(names) if _is_wanted(each)):
            path = _join(name, file.relative_to(root).as_posix())
            if file.is_symlink() and not Path(os.path.realpath(file)).is_relative_to(root.resolve()):
                others.append([Unreadable(path, _LEADS_OUT)])
            elif file.suffix.lower() == ".zip":
                others.append(read_path(file, path))
            elif not file.is_symlink():
                files[path] = partial(_load, file)
        check_count(len(files))
    yield from (_unreadable(_join(name, os.path.relpath(fault.filename, root)), fault) for fault in faults)
    yield from _read_files(files)
    for readings in others:
        yield from readings


def _read_archive(archive: zipfile.ZipFile, name: str) -> Iterator[Reading]:
    files: _Files = {}
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        *folders, file = member.filename.replace("\\", "/").lstrip("/").split("/")
        if file and _is_wanted(file) and all(each == "." or _is_visible(each) for each in folders):
            files[_join(name, *folders, file)] = partial(archives.read_member, archive, member)
    yield from _read_files(files)


def _read_files(files: _Files) -> Iterator[Reading]:
    channels: dict[str, list[str]] = {}
    for path, load in files.items():
        if slack_export.DAY_FILE.fullmatch(posixpath.basename(path)):
            channels.setdefault(posixpath.dirname(path), []).append(path)
        elif posixpath.basename(path) != METADATA_FILE:
            beside = _join(posixpath.dirname(path), METADATA_FILE)
            yield from _read_found(path, load, files.get(beside, bytes) if _is_described(path) else bytes)
    users: dict[str, dict[str, str]] = {}
    for channel, days in channels.items():
        export = posixpath.dirname(channel)
        if export not in users:
            users[export] = _slack_users(files, export)
        yield from _read_channel(channel, {day: files[day] for day in days}, users[export])


def _read_found(path: str, load: Callable[[], bytes], load_metadata: Callable[[], bytes] = bytes) -> Iterator[Reading]:
    """A folder holds much that was never meant as a source, such as programs and settings. That is passed over."""
    suffix = PurePosixPath(path).suffix.lower()
    try:
        data = load()
        if suffix == ".json" and not _may_be_source(data):
            return
        reading = read_source(data, path, load_metadata())
    except NotASource:
        return
    except (SourceError, OSError) as error:
        if suffix:
            yield _unreadable(path, error)
        return
    if isinstance(reading, Document) or any(isinstance(reading.content.get(key), list) for key in _PAYLOAD_LISTS):
        yield reading


def _may_be_source(data: bytes) -> bool:
    content = _json(data)
    return isinstance(content, dict) or slack_export.recognises(content)


def _read_channel(channel: str, files: _Files, users: dict[str, str]) -> Iterator[Reading]:
    days = {}
    for path, load in files.items():
        try:
            content = _json(load())
        except (SourceError, OSError) as error:
            yield _unreadable(path, error)
            continue
        if slack_export.recognises(content):
            days[path] = content
        else:
            yield from _read_found(path, load)
    if days:
        yield document_of(slack_export.read(posixpath.basename(channel), days, users), channel)


def _slack_users(files: _Files, export: str) -> dict[str, str]:
    """If users.json is damaged it has been named already, and messages have names of their own."""
    with suppress(KeyError, SourceError, OSError):
        return slack_export.user_names(_json(files[_join(export, "users.json")]()))
    return {}


def _json(data: bytes) -> Any:
    check_size(len(data), MAX_TEXT_BYTES)
    return parse_json(decode(data))


def _is_archive(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        if not archives.is_zip(opened.read(4)):
            return False
    with archives.open_archive(file) as archive:
        return not unread_formats.is_one_document(archive.namelist())


def _load(file: Path) -> bytes:
    if not file.is_file():
        raise SourceError("it is not a regular file; pipe it to `bicameral ingest -`")
    check_size(file.stat().st_size, MAX_FILE_BYTES)
    return file.read_bytes()


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in _SKIPPED_FOLDERS


def _is_wanted(name: str) -> bool:
    is_readable = PurePosixPath(name).suffix.lower() in _SUFFIXES or name == METADATA_FILE
    return _is_visible(name) and is_readable and not _BOILERPLATE.match(name)


def _is_described(path: str) -> bool:
    return posixpath.basename(path).lower() == "readme.md"


def _metadata_beside(file: Path) -> bytes:
    beside = file.with_name(METADATA_FILE)
    return _load(beside) if _is_described(file.name) and beside.is_file() and not beside.is_symlink() else b""


def _join(*parts: str) -> str:
    return tidy(posixpath.normpath(posixpath.join(*parts)))


def _unreadable(path: str, error: SourceError | OSError) -> Unreadable:
    return Unreadable(path, f"it can't be opened ({error.strerror})" if isinstance(error, OSError) else str(error))
