"""Ingested files that no longer say what was read from them."""

import posixpath
from shlex import quote
from typing import NamedTuple

from bicameral.ledger import ids
from bicameral.ledger.model import SourceRecord
from bicameral.ledger.text import first_of
from bicameral.locator.views import View
from bicameral.server.workspace.status.cache_files import read_cache, write_cache
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.workspace import Workspace

_UNREADABLE = "unreadable"


class ChangedSource(NamedTuple):
    path: str
    decision_ids: list[str]  # the live ones that came from it

    @property
    def sentence(self) -> str:
        decisions = first_of(self.decision_ids, 3)
        return f"{self.path} has changed since it was read. To update {decisions}: bicameral ingest {quote(self.path)}"


def changed_sources(workspace: Workspace, snapshot: Snapshot) -> list[ChangedSource]:
    """A source that is gone changes no decision, and one that gave none may say anything."""
    stated: dict[str, list[str]] = {}
    for decision in snapshot.ledger.decisions:
        if decision.is_live:
            for source in decision.sources:
                stated.setdefault(source.ref, []).append(decision.id)
    view, readings = snapshot.view, sorted(snapshot.ledger.sources.items())
    in_doubt = [last for ref, last in readings if ref in stated and _may_have_changed(view, last)]
    if not in_doubt:
        return []
    # Reading a PDF takes seconds, and `check` runs before each commit.
    cache = workspace.cache_path(workspace.local_files.source_digests)
    known = dict(line.split(" ", 1) for line in read_cache(cache))
    keys = [ids.digest(20, last.path, *map(view.digest, _files_of(last))) for last in in_doubt]
    now = {key: known.get(key) or _digest_now(view, last) for key, last in zip(keys, in_doubt, strict=True)}
    if now != known:
        workspace.local_files.prepare()
        write_cache(cache, map(" ".join, now.items()))
    changed = (last for key, last in zip(keys, in_doubt, strict=True) if now[key] != last.digest)
    return [ChangedSource(last.path, stated[last.ref]) for last in changed]


def _may_have_changed(view: View, last: SourceRecord) -> bool:
    """Nearly every source is UTF-8 and unchanged, and this spares loading the readers."""
    from bicameral.ledger.sources.decoding import digest

    content = view.read(last.path) if last.path and last.digest else None
    return not (
        content is None or digest(content.decode(errors="replace")) == last.digest or view.why_unseen(last.path)
    )


def _files_of(last: SourceRecord) -> list[str]:
    """The source, and then the file beside it that gives its status, if that was read with it."""
    from bicameral.ledger.sources.model import METADATA_FILE, text_digest_in

    beside = posixpath.join(posixpath.dirname(last.path), METADATA_FILE)
    return [last.path] if text_digest_in(last.digest) == last.digest else [last.path, beside]


def _digest_now(view: View, last: SourceRecord) -> str:
    from bicameral.ledger.sources.model import Document, SourceError
    from bicameral.ledger.sources.one_source import read_source

    content, *metadata = (view.read(path) or b"" for path in _files_of(last))
    try:
        reading = read_source(content, last.path, *metadata)
    except SourceError:
        return _UNREADABLE
    return reading.digest if isinstance(reading, Document) else _UNREADABLE
