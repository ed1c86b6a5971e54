"""Which ADR a reference such as `ADR-0057`, `/adr/23` or `0016-queue.md` means."""

import posixpath
import re
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from urllib.parse import unquote

from bicameral.ledger.sources.model import Standing, Statement

_NUMBER = re.compile(
    r"(?:^|__)(?:\d{4}-\d\d-\d\d[_-])?(?:adr?|decision|rfc|[kp]ep)?[ _-]?0*(\d{1,6})(?!\d)", re.IGNORECASE
)


def successors_among(records: Mapping[str, Statement]) -> dict[str, str]:
    """Each superseded ADR's path, with its successor's. Either of the two may be the one that says so."""
    successors: dict[str, str] = {}
    for path, record in records.items():
        # A mere proposal to replace a record replaces nothing yet.
        if record.standing not in (Standing.PROPOSED, Standing.REJECTED):
            for reference in record.predecessors:
                if predecessor := resolve(reference, path, records):
                    successors[predecessor] = path
    for path, record in records.items():
        if successor := next(filter(None, (resolve(each, path, records) for each in record.successors)), None):
            successors[path] = successor
    return successors


def resolve(reference: str, origin: str, records: Collection[str]) -> str | None:
    """The one of `records` that the ADR at `origin` means. Numbers repeat, so an ambiguous one means none."""
    meant = meant_by(reference, origin, records)
    return meant[0] if len(meant) == 1 else None


def meant_by(reference: str, origin: str, records: Collection[str]) -> list[str]:
    """All of `records` that the reference fits."""
    target = unquote(reference).partition("#")[0].rstrip("/")
    linked = posixpath.normpath(posixpath.join(posixpath.dirname(origin), target))
    if linked in records and linked != origin:
        return [linked]
    # A KEP names another by its folder's path from the root.
    if rooted := [
        path for path in records if path != origin and f"/{record_path(path)}".endswith(target) and target[:1] == "/"
    ]:
        return rooted
    siblings = [path for path in records if path != origin and folder_of(path) == folder_of(origin)]
    name = _name(target)
    matches = [path for path in siblings if name and _name(path).rpartition("__")[2] == name]
    if not matches and (number := _number_in(name)):
        matches = [path for path in siblings if _number_in(_name(path)) == number]
    return matches


def folder_of(path: str) -> str:
    return str(record_path(path).parent)


def record_path(path: str) -> PurePosixPath:
    """`90/index.adoc` is the record `90`."""
    file = PurePosixPath(path)
    return file.parent if file.stem.lower() in ("index", "readme") else file


def _number_in(name: str) -> str | None:
    found = _NUMBER.search(name)
    return found[1] if found else None


def _name(path: str) -> str:
    return re.sub(r"\.[a-z]{2,8}$", "", record_path(path).name.lower())
