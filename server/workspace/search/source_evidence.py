"""What the repository knows of the files that state decisions: how code would cite them, and their commits."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from bicameral.ledger.model import Decision, Source
from bicameral.locator.document_history import Document, DocumentHistory, Touched
from bicameral.locator.index.citations import Cited
from bicameral.locator.index.kept_history import kept_history
from bicameral.locator.index.store import Index
from bicameral.locator.listing import Listing
from bicameral.locator.text import decode
from bicameral.server.workspace.status.snapshot import Snapshot

_ADR_NUMBER = re.compile(r"(?:adr[ _-]?)?(\d{1,5})(?![\d])(?!-\d\d-\d\d)", re.IGNORECASE)
_DISTINCTIVE_NAME = re.compile(r"[^\W_]+(?:[_-][^\W_]+){2}")
_RECORDS = ("adr", "rfc")
_DOCUMENT_SUFFIXES = (".md", ".mdx", ".rst", ".adoc")


class SourceEvidence(NamedTuple):
    cited: Cited
    touched: dict[str, Touched]  # by the file's present path
    subject: str  # its title, if it is the record of one decision: then all its evidence is about that one


def stated_in(decision: Decision) -> Source | None:
    return next((each for each in decision.sources if each.path), None)


def evidence_by_path(snapshot: Snapshot, index: Index, decisions: Sequence[Decision]) -> dict[str, SourceEvidence]:
    by_path = {source.path: decision for decision in decisions if (source := stated_in(decision))}
    if not by_path:
        return {}
    listing = snapshot.view.listing
    # Those that are being ingested aren't in the snapshot yet.
    everything = {each.id: each for each in (*snapshot.ledger.decisions, *decisions)}.values()
    records = [each for decision in everything for each in decision.sources if each.type in _RECORDS and each.path]
    numbers = _unique_numbers({each.path for each in records if each.type == "adr"}, listing)
    cited = {path: Cited(_names(path, listing), numbers.get(path)) for path in by_path}
    documents = [Document(path, decode(snapshot.view.read(path) or b"") or "", cited[path].pattern) for path in by_path]
    stated = Counter(each.path for each in records)
    return {
        path: SourceEvidence(
            cited[path], _where_they_are_now(touched, listing), _subject(path, decision) if stated[path] == 1 else ""
        )
        for (path, decision), touched in zip(by_path.items(), _touched(snapshot, index, documents), strict=True)
    }


def _subject(path: str, decision: Decision) -> str:
    """A record's title is its decision's feature group."""
    return decision.feature_group or re.sub(r"^\d+", "", path.rpartition("/")[2].rpartition(".")[0]) or path


def _names(path: str, listing: Listing) -> tuple[str, ...]:
    """The shortest end of its path that is its alone, and the same without the suffix where that is distinctive."""
    parts = path.split("/")
    endings = ("/".join(parts[start:]) for start in reversed(range(len(parts))))
    name = next((each for each in endings if set(listing.ending(each)) <= {path}), path)
    stem = name.rpartition(".")[0]
    return (stem if _DISTINCTIVE_NAME.search(stem.rpartition("/")[2]) else name,)


def _unique_numbers(adrs: Collection[str], listing: Listing) -> dict[str, int]:
    """An ADR beside them counts as a rival even if it isn't in the ledger."""
    folders = {path.rpartition("/")[0] for path in adrs}
    paths = [path for path in listing.paths if path.endswith(_DOCUMENT_SUFFIXES) and path.rpartition("/")[0] in folders]
    numbers = {path: int(found[1]) for path in paths if (found := _ADR_NUMBER.match(path.rpartition("/")[2]))}
    holders = Counter(numbers.values())
    return {path: number for path, number in numbers.items() if holders[number] == 1 and path in adrs}


def _touched(snapshot: Snapshot, index: Index, documents: list[Document]) -> list[list[Touched]]:
    if (tip := snapshot.commit) is None:
        return [[] for _ in documents]
    by_key = {hashlib.sha256(json.dumps(each).encode()).digest(): each for each in documents}
    history = DocumentHistory(snapshot.codebase.git, tip)
    kept = kept_history(index, tip, list(by_key), lambda keys: history.touched_for([by_key[each] for each in keys]))
    return [[Touched(*each) for each in rows] for rows in kept]


def _where_they_are_now(touched: list[Touched], listing: Listing) -> dict[str, Touched]:
    """A file that has moved is known by its name, if only one has that."""
    now: dict[str, Touched] = {}
    for each in sorted(touched, key=lambda each: -each.weight):
        paths = [each.path] if each.path in listing else list(listing.ending(each.path.rpartition("/")[2]))
        if len(paths) == 1:
            now.setdefault(paths[0], each)
    return now
