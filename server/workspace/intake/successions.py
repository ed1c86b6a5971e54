"""Linking each superseded record to its successor, whichever of the two says so and whenever it was ingested."""

from pathlib import Path

from bicameral.ledger.model import Decision, SourceRecord
from bicameral.ledger.sources.model import RECORD_TYPES, Document, Kind, Position, Standing, Statement
from bicameral.ledger.sources.statements.records import ONLY_RECORD
from bicameral.ledger.sources.succession import folder_of, meant_by, successors_among
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.intake.discovery import document_at
from bicameral.server.workspace.intake.earlier_readings import Citation, is_unchanged
from bicameral.server.workspace.intake.source_names import Origin
from bicameral.server.workspace.writing import lifecycle
from bicameral.server.workspace.writing.batch import Batch


class Successions:
    """Note each record of one ingest, then call `link`."""

    def __init__(self, batch: Batch, citations: dict[str, list[Citation]], warnings: list[str]) -> None:
        self._batch = batch
        self._ledger = batch.snapshot.ledger
        self._citations = citations
        self._warnings = warnings
        self._records: dict[str, Statement] = {}
        self._ids: dict[str, str] = {}
        self._folders: dict[str, Path] = {}
        self._changed: set[str] = set()  # the records that are new to the ledger, or whose files changed

    def note(self, document: Document, origin: Origin, statement: Statement, decision_id: str | None) -> None:
        # The records of one log are each other's siblings.
        name = origin.ref if statement.key == ONLY_RECORD else f"{origin.ref}/{statement.key}"
        # A log may use a number twice, as `1.1` and `1.2` do.
        while name in self._records and statement.key != ONLY_RECORD:
            name += "+"
        self._records[name] = statement
        if decision_id:
            self._ids[name] = decision_id
        if origin.base:
            self._folders[folder_of(origin.ref)] = origin.base
        if not (self._ledger.get(decision_id or "") and is_unchanged(document, self._ledger.sources.get(origin.ref))):
            self._changed.add(name)

    def link(self) -> list[str]:
        """Returns the decisions that were in force before, and are now superseded."""
        fresh = set(self._records)
        for ref, last in self._ledger.sources.items():
            if last.type in RECORD_TYPES and folder_of(ref) in self._folders and ref not in self._records:
                self._recall(last, self._folders[folder_of(ref)])
        self._warn_of_shared_numbers()
        successors = successors_among(self._records)
        superseded = []
        for name, decision_id in self._ids.items():
            decision, successor = self._batch.get(decision_id), successors.get(name, "")
            if decision is None or decision.retraction:
                continue
            successor = successor if successor in self._ids else ""
            if self._records[name].standing is Standing.ACCEPTED and not successor and self._is_stranded(decision):
                self._warnings.append(
                    f"{name} is marked accepted, but {decision.id} was superseded and nothing stands in its place. "
                    "To have it in force again, record it with `bicameral add`."
                )
            has_ended = successor or self._records[name].standing in (Standing.SUPERSEDED, Standing.DEPRECATED)
            if has_ended and not decision.superseded_by and fresh & {name, successor}:
                self._supersede(name, decision, successor)
                before = self._ledger.get(decision_id)
                if before and before.is_live and self._batch.find(decision_id).superseded:
                    superseded.append(decision_id)
        return superseded

    def _supersede(self, name: str, decision: Decision, successor: str) -> None:
        successor_id = self._ids.get(successor)
        if decision.is_live and not self._changed & {name, successor}:
            remedy = f"supersede {decision.id} {successor_id}" if successor_id else f"retract {decision.id}"
            self._warnings.append(
                f"{name} reads as no longer in force, which an earlier release missed. "
                f"{decision.id} was left as it is: run `bicameral {remedy}`."
            )
            return
        try:
            lifecycle.supersede(self._batch, decision.id, successor_id)
        except WorkspaceError as error:
            self._warnings.append(f"{name}: {error}")
        named = self._records[name].successors
        if named and not successor and len(meant_by(named[0], name, self._records)) < 2:
            self._warnings.append(f"{name}: its successor, {named[0]}, is not in the ledger. Ingest it too.")

    def _warn_of_shared_numbers(self) -> None:
        for name in sorted(self._changed):
            record = self._records[name]
            for reference in (*record.predecessors, *record.successors):
                if len(meant := meant_by(reference, name, self._records)) > 1:
                    self._warnings.append(
                        f"{name}: the record that it names as {reference} could be {' or '.join(meant)}, so they were "
                        "not linked. Link to the file in its status, or run `bicameral supersede OLD NEW`."
                    )

    def _is_stranded(self, decision: Decision) -> bool:
        successor = self._batch.get(decision.superseded_by or "")
        return decision.superseded and (successor is None or successor.retraction is not None)

    def _recall(self, last: SourceRecord, base: Path) -> None:
        citations = self._citations.get(last.ref, [])
        if len(citations) != 1 or citations[0][0].retraction:
            return
        self._ids[last.ref] = citations[0][0].id
        self._records[last.ref] = Statement(Kind.DECISION, "", ONLY_RECORD, "", Position())
        if (document := document_at(base, last.ref)) and is_unchanged(document, last) and document.statements:
            self._records[last.ref] = document.statements[0]
