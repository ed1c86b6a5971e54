"""What the ledger calls a source. The name is part of each decision's id, and is never an absolute path."""

from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bicameral.ledger.model import Source
from bicameral.ledger.sources.model import Document, Statement
from bicameral.ledger.sources.succession import record_path
from bicameral.server.workspace.intake.earlier_readings import reading_of


class Origin(NamedTuple):
    ref: str
    path: str = ""  # set for a file in the repository
    base: Path | None = None  # the folder that `ref` starts from; none unless the source is a whole file

    def source(self, source_type: str, statement: Statement) -> Source:
        return Source(
            source_type,
            self.ref,
            self.path,
            statement.quotation,
            statement.speakers,
            statement.date or "",
            statement.place.line or 0,
            statement.place.timestamp or "",
            mentions=statement.paths + statement.identifiers,
            rejected_options=statement.rejected_options,
            reading=reading_of(statement),
        )


def origin_of_file(root: Path, document: Document) -> Origin:
    if any(passage.message_id for passage in document.passages[:1]):
        # Each export of a channel is another folder, and holds another part of the same source.
        return Origin(document.title or document.path)
    file = root / document.path
    if file.is_relative_to(root):
        ref = file.relative_to(root).as_posix()
        return Origin(ref, ref if file.is_file() else "", root)
    # With its folder, so that two files called notes.md stay apart and an ADR knows its siblings.
    parts = file.parts[1:]
    is_named_by_folder = record_path(document.path) != PurePosixPath(document.path)
    kept = 3 if is_named_by_folder or root.joinpath(*parts[-2:]).exists() else 2
    return Origin(PurePosixPath(*parts[-kept:]).as_posix(), "", Path(file.anchor, *parts[:-kept]))
