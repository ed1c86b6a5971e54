"""Candidates: what a source only implies, and better words for what it stated.

They stay on this machine, outside the ledger, until someone accepts one.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from bicameral.ledger import ids
from bicameral.ledger.events import Json
from bicameral.ledger.ledger import Ledger
from bicameral.ledger.model import Decision, Source, SourceRecord
from bicameral.ledger.sources.model import Document, Kind, Statement
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing import lifecycle
from bicameral.server.workspace.writing.batch import Batch
from bicameral.server.workspace.writing.lifecycle import Entry

if TYPE_CHECKING:  # they load every reader, which an editor that only lists candidates can do without
    from bicameral.server.workspace.intake.source_names import Origin
    from bicameral.server.workspace.intake.source_recording import LeftForReview

_WAITING = "candidates"
# Apart from the others, which the first releases read and would take these for.
_REWORDINGS = "rewordings"
_DISMISSED = "dismissed-candidates"
NOTE_TOPICS = (_WAITING, _REWORDINGS, _DISMISSED)  # all that an answer in review may change, and undoing it puts back
# No other id has this letter, so the guard can tell from a command alone that it would amend a decision.
_REWORDING_PREFIX = "c-u"
_STATED_SCORE = 0.99


class Candidate(NamedTuple):
    id: str
    text: str
    key: str
    source: Source
    score: float
    feature_group: str
    digest: str  # of its source, when it was read
    rewords: str = ""  # the decision that earlier readers worded otherwise, which accepting this amends
    former_text: str = ""

    @property
    def label(self) -> str:
        return "rewording" if self.rewords else "candidate"

    @property
    def acceptance(self) -> str:
        """What accepting it does, for a button."""
        return f"Reword {self.rewords}" if self.rewords else "Accept as a decision"

    @property
    def decision_id(self) -> str:
        """What it becomes, whoever accepts it and however they word it."""
        return self.rewords or ids.decision_id(self.source.ref, self.key)

    @property
    def utterance_id(self) -> str:
        """The same for these words by this speaker at this time, whatever their file is called."""
        source = self.source
        return "u-" + ids.digest(12, self.key, source.date, source.timestamp, *source.speakers)

    def to_json(self) -> Json:
        return {
            "candidate_id": self.id,
            "kind": "rewording" if self.rewords else "decision",
            "description": self.text,
            "rewords": {"decision_id": self.rewords, "description": self.former_text} if self.rewords else None,
            "score": self.score,
            "feature_group": self.feature_group or None,
            "source_type": self.source.type,
            "source_ref": self.source.ref,
            "source_excerpt": self.source.quote,
            "speakers": list(self.source.speakers),
            "meeting_date": self.source.date,
            "line": self.source.line or None,
            "timestamp": self.source.timestamp or None,
        }


def waiting(workspace: Workspace, ledger: Ledger) -> list[Candidate]:
    """Best first."""
    return _unsettled(workspace, ledger, _stored(workspace))


def settle(workspace: Workspace, wordings: Mapping[str, str], dismissed: Iterable[str]) -> tuple[list[str], list[str]]:
    """Accept some, by id and each in its new words if any, and dismiss others. Returns decision and candidate ids."""
    # Each step is stored by itself, so whatever could refuse one is tried before the first.
    to_accept = {find(workspace, each).id: lifecycle.checked_remark(text) for each, text in wordings.items()}
    to_dismiss = dict.fromkeys(find(workspace, each).id for each in dismissed)
    for each in to_accept:
        if (candidate := find(workspace, each)).rewords:
            _reword(workspace.batch(), candidate, to_accept[each])
    if both := to_accept.keys() & to_dismiss.keys():
        raise WorkspaceError(f"{min(both)} can't be both accepted and dismissed.")
    decision_ids = [accept(workspace, each, text) for each, text in to_accept.items()]
    return decision_ids, [dismiss(workspace, each) for each in to_dismiss]


def accept(workspace: Workspace, candidate_id: str, text: str = "") -> str:
    """Record it, in other words if `text` is given, and return the decision's id."""
    with workspace.writing() as batch:
        candidate = find(workspace, candidate_id)
        source = candidate.source
        if candidate.rewords:
            _reword(batch, candidate, text)
        elif not _is_settled(batch.snapshot.ledger, candidate):
            lifecycle.record(
                batch, Entry(text or candidate.text, source, candidate.key, False, candidate.feature_group)
            )
        if candidate.digest and source.ref not in batch.snapshot.ledger.sources:
            reading = SourceRecord(source.ref, source.path, candidate.digest, "", source.type, [])
            batch.emit("source_read", ids.source_id(source.ref), reading._asdict())
    _drop(workspace, candidate)
    return candidate.decision_id


def dismiss(workspace: Workspace, candidate_id: str) -> str:
    """For good: reading its source again, under any name, won't offer it. Only its ids are kept."""
    if candidate_id in workspace.journal.notes(_DISMISSED):
        return candidate_id
    candidate = find(workspace, candidate_id)
    workspace.journal.put_notes(_DISMISSED, {candidate.id: True, candidate.utterance_id: True})
    _drop(workspace, candidate)
    return candidate.id


def find(workspace: Workspace, prefix: str) -> Candidate:
    """By id or unique prefix."""
    wanted = "c-" + prefix.strip().lower().removeprefix("c-")
    found = [candidate for candidate in _stored(workspace) if candidate.id.startswith(wanted) and wanted != "c-"]
    if len(found) > 1:
        raise WorkspaceError(f"{prefix!r} fits {len(found)} candidates. Give more of the id.")
    if not found:
        raise WorkspaceError(
            f"No candidate {prefix!r} is waiting; it may have been accepted or dismissed. "
            "`bicameral review --json` lists those that are."
        )
    return found[0]


class Offers:
    """The candidates of one ingest."""

    def __init__(self, workspace: Workspace, ledger: Ledger) -> None:
        self._workspace = workspace
        self._ledger = ledger
        self._found: dict[str, Candidate] = {}
        self._digests: dict[str, str] = {}

    def add(self, document: Document, origin: Origin, left: LeftForReview) -> None:
        """What is cited is in the ledger already, perhaps from before the file was renamed."""
        accepted = {source.quote for source in left.cited}
        self._digests[origin.ref] = document.digest if origin.base else ""
        implied = [each for each in document.of_kind(Kind.CANDIDATE) if each.quotation not in accepted]
        overlooked = [each for each in left.overlooked if each.kind is Kind.DECISION]
        found = [self._candidate(document, origin, each) for each in (*implied, *overlooked)]
        found += [self._rewording(document, origin, *each) for each in left.rewordings]
        if document.source_type == "instructions":
            # CLAUDE.md is often a copy of AGENTS.md.
            offered = {each.key for each in self._found.values()}
            found = [each for each in found if each.key not in offered]
        for candidate in found:
            self._found.setdefault(candidate.id, candidate)

    def _candidate(self, document: Document, origin: Origin, statement: Statement) -> Candidate:
        return Candidate(
            "c-" + ids.digest(8, origin.ref, statement.key),
            statement.text,
            statement.key,
            origin.source(document.source_type, statement),
            statement.score or (0 if statement.kind is Kind.CANDIDATE else _STATED_SCORE),
            statement.feature_group or "",
            self._digests[origin.ref],
        )

    def _rewording(self, document: Document, origin: Origin, decision: Decision, statement: Statement) -> Candidate:
        key = ids.digest(7, decision.id, statement.text)
        return self._candidate(document, origin, statement)._replace(
            id=_REWORDING_PREFIX + key, key=key, rewords=decision.id, former_text=decision.text
        )

    def unsettled(self) -> list[Candidate]:
        return _unsettled(self._workspace, self._ledger, list(self._found.values()))

    def store(self) -> None:
        """Those from an earlier state or name of a file go."""
        workspace = self._workspace
        utterances = {each.utterance_id for each in self._found.values()}
        outdated = [
            each
            for each in _stored(workspace)
            if self._digests.get(each.source.ref, each.digest) != each.digest or each.utterance_id in utterances
        ]
        unsettled = self.unsettled()
        for topic in (_WAITING, _REWORDINGS):
            notes: dict[str, Json | None] = {each.id: None for each in outdated if _topic(each) == topic}
            notes |= {each.id: _note(each) for each in unsettled if _topic(each) == topic}
            if notes:
                workspace.local_files.prepare()
                workspace.journal.put_notes(topic, notes)


def _reword(batch: Batch, candidate: Candidate, text: str) -> None:
    decision = batch.find(candidate.rewords)
    if decision.text != candidate.former_text:
        raise WorkspaceError(f"{decision.id} was amended since this wording was offered. Dismiss it.")
    if batch.by_agent and decision.signoff:
        raise WorkspaceError(
            f"{decision.id} is ratified, so a person must accept its new wording, in `bicameral review`."
        )
    lifecycle.amend(batch, decision.id, text or candidate.text)
    batch.emit("cited", decision.id, {"source": candidate.source._replace(statement=candidate.text).to_json()})


def _topic(candidate: Candidate) -> str:
    return _REWORDINGS if candidate.rewords else _WAITING


def _note(candidate: Candidate) -> Json:
    """Without the fields of a rewording unless it is one: the first releases fail on a field that they don't know."""
    fields = candidate._asdict() | {"source": candidate.source.to_json()}
    return {name: value for name, value in fields.items() if candidate.rewords or name not in Candidate._field_defaults}


def _drop(workspace: Workspace, candidate: Candidate) -> None:
    workspace.journal.put_notes(_topic(candidate), {candidate.id: None})


def _stored(workspace: Workspace) -> list[Candidate]:
    notes = [note for topic in (_WAITING, _REWORDINGS) for note in workspace.journal.notes(topic).values()]
    return [Candidate(**note | {"source": Source.from_json(note["source"])}) for note in notes]


def _unsettled(workspace: Workspace, ledger: Ledger, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Best first."""
    dismissed = workspace.journal.notes(_DISMISSED) if candidates else {}
    return [
        each
        for each in sorted(candidates, key=lambda each: -each.score)
        if not (each.id in dismissed or each.utterance_id in dismissed or _is_settled(ledger, each))
    ]


def _is_settled(ledger: Ledger, candidate: Candidate) -> bool:
    decision = ledger.get(candidate.decision_id)
    if candidate.rewords:
        return not (decision and decision.is_live and decision.text == candidate.former_text)
    return decision is not None or candidate.decision_id in ledger.purged
