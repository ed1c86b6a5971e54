"""Recording what documents state outright. Reading one again adds nothing and undoes nothing that people did."""

import os
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from bicameral.ledger import ids
from bicameral.ledger.model import Decision, Source, SourceRecord
from bicameral.ledger.sources.model import Document, Kind, Standing, Statement
from bicameral.ledger.sources.prose import text_key
from bicameral.ledger.sources.statements.specs import is_archived_change
from bicameral.ledger.sources.statements.status import ENDED
from bicameral.ledger.text import shorten
from bicameral.server.workspace.intake import earlier_readings, rereading
from bicameral.server.workspace.intake.applied_changes import from_applied_changes
from bicameral.server.workspace.intake.earlier_readings import Citation
from bicameral.server.workspace.intake.source_dates import CommitDates
from bicameral.server.workspace.intake.source_names import Origin
from bicameral.server.workspace.intake.stated_bindings import follow_blocks
from bicameral.server.workspace.intake.successions import Successions
from bicameral.server.workspace.writing import lifecycle
from bicameral.server.workspace.writing.batch import Batch
from bicameral.server.workspace.writing.lifecycle import Entry, Recorded

_REJECTED = "its ADR is marked rejected"
_ACCEPTED_BY_ADR, _ACCEPTED_BY_SOURCE = "its ADR is marked accepted", "its source marks it accepted"
_ACCEPTED = (_ACCEPTED_BY_ADR, _ACCEPTED_BY_SOURCE)


class LeftForReview(NamedTuple):
    """What recording a document leaves for review."""

    cited: list[Source]  # what the ledger already had from it
    rewordings: list[tuple[Decision, Statement]]  # decisions that earlier readers worded otherwise
    overlooked: list[Statement]  # what earlier readers did not find, and may have recorded in other pieces


class Recorder:
    """Give it each document of one ingest, then call `link_successors`."""

    def __init__(self, batch: Batch) -> None:
        self.recorded: list[Recorded] = []
        self.warnings: list[str] = []
        self.superseded: list[str] = []  # decisions that were in force before this ingest
        self._batch = batch
        self._ledger = batch.snapshot.ledger
        self._citations = rereading.citations_by_ref(self._ledger)
        self._successions = Successions(batch, self._citations, self.warnings)
        self._commit_dates = CommitDates(batch.snapshot.codebase.git)

    def record(self, document: Document, origin: Origin) -> LeftForReview:
        last, known = self._ledger.sources.get(origin.ref), self._citations.get(origin.ref, [])
        before = last
        if not known and (renamed := self._cite_after_rename(document, origin)):
            before, known = renamed
        matches = (rereading.match_edits if origin.base else rereading.match_unfiled)(document, before, known)
        is_unchanged = bool(origin.base and known) and earlier_readings.is_unchanged(document, before)
        self._match_applied_changes(document, origin, matches)
        left = LeftForReview([source for _, source in known], [], [])
        statements = document.stated
        for statement in statements:
            match, decision_id = matches.get(statement), None
            if match and is_unchanged:
                decision_id = self._keep(origin, statement, match, left)
                if match[0].is_live and earlier_readings.was_first_read_by_others(match[0]):
                    self._warn_of_status(origin, statement, match[0])
            elif match and self._is_only_read_anew(document, before, statement, match):
                decision_id = self._keep(origin, statement, match, left)
                self._ratify(match[0].id, document, origin, replace(statement, text=match[1].statement))
            elif is_unchanged and self._is_overlooked(origin, statement):
                left.overlooked.append(replace(statement, key=self._free_key(origin, statement)))
            else:
                decision_id = self._record_statement(document, origin, statement, match)
            if decision_id and (origin.base or statement.bindings) and statement.standing not in ENDED:
                self.warnings += follow_blocks(self._batch, decision_id, origin.ref, statement.bindings)
            if document.is_record:
                self._successions.note(document, origin, statement, decision_id)
        matched = {decision.id for decision, _ in matches.values()}
        unmatched = [each for each in known if each[0].id not in matched and each[0].is_live]
        if is_unchanged:
            self._warn_of_misread(document, origin, unmatched)
        elif origin.base and last:
            self._warn_of_missing(document, origin, unmatched)
        if last or known or document.action_items or any(each.standing is not Standing.REJECTED for each in statements):
            self._note_reading(document, origin, last)
        return left

    def link_successors(self) -> None:
        self.superseded = self._successions.link()

    def _match_applied_changes(self, document: Document, origin: Origin, matches: dict[Statement, Citation]) -> None:
        root, statements = self._batch.snapshot.checkout.root, document.of_kind(Kind.DECISION)
        applied = from_applied_changes(root, origin.path, statements, self._citations)
        for statement, (decision, source) in applied.items():
            if statement not in matches:
                moved = source._replace(ref=origin.ref, path=origin.path)
                self._batch.emit("cited", decision.id, {"source": moved.to_json(), "replaces": source.ref})
                matches[statement] = (decision, moved)
            elif decision.is_live and (kept := matches[statement][0].id) != decision.id:
                self.warnings.append(
                    f"{decision.id} proposed a change to {kept}, which {origin.ref} has taken in. "
                    f"Run `bicameral merge {decision.id} {kept}`."
                )

    def _is_only_read_anew(
        self, document: Document, before: SourceRecord | None, statement: Statement, match: Citation
    ) -> bool:
        decision, source = match
        is_as_it_stood = statement.standing is not Standing.REJECTED and decision.retraction is None
        is_same_kind = decision.is_question == statement.is_question
        return (
            is_as_it_stood and is_same_kind and earlier_readings.is_only_read_anew(document, before, statement, source)
        )

    def _is_overlooked(self, origin: Origin, statement: Statement) -> bool:
        is_purged = ids.decision_id(origin.ref, statement.key) in self._ledger.purged
        return not is_purged and statement.standing is not Standing.REJECTED

    def _keep(self, origin: Origin, statement: Statement, match: Citation, left: LeftForReview) -> str | None:
        """Leave the decision and its quotation as they are. Other words for it are only offered."""
        decision, source = match
        if decision.retraction:
            if statement.standing is not Standing.REJECTED:
                self.recorded.append(Recorded(decision.id, "withdrawn"))
            return None
        self.recorded.append(Recorded(decision.id, "unchanged"))
        kept = source._replace(line=statement.place.line or 0, rejected_options=statement.rejected_options)
        if not earlier_readings.says_the_same(source, statement):
            kept = kept._replace(reading=earlier_readings.reading_of(statement))
        # After a merge, a decision may cite two places in one file, and an event can't say which it means.
        if kept != source and sum(each.ref == origin.ref for each in decision.sources) < 2:
            self._batch.emit("cited", decision.id, {"source": kept.to_json()})
        is_readers_wording = text_key(decision.text) == text_key(source.statement)
        is_better = earlier_readings.is_worth_offering(statement, decision.text)
        is_same_kind = decision.is_question == statement.is_question
        if is_readers_wording and is_better and is_same_kind and decision.is_live and statement.standing not in ENDED:
            left.rewordings.append((decision, statement))
        return decision.id

    def _warn_of_status(self, origin: Origin, statement: Statement, decision: Decision) -> None:
        """In a file that is as it was, a status that reads differently now changes nothing by itself."""
        was_ratified = decision.signoff is not None and decision.signoff.note in _ACCEPTED
        if statement.standing is Standing.REJECTED:
            reads, remedy = "reads as rejected", "retract"
        elif statement.standing is Standing.ACCEPTED and not decision.ratifications:
            reads, remedy = "reads as accepted", "ratify"
        elif statement.standing in (Standing.PROPOSED, Standing.STATED) and was_ratified:
            reads, remedy = "does not read as accepted, yet was ratified on its word", "retract"
        else:
            return
        self.warnings.append(
            f"{origin.ref} {reads}. {decision.id} was left as it is: run `bicameral {remedy} {decision.id}`."
        )

    def _warn_of_missing(self, document: Document, origin: Origin, unmatched: list[Citation]) -> None:
        for decision, _ in rereading.missing_from(document, unmatched):
            self.warnings.append(
                f"{origin.ref} no longer states {decision.id} ({shorten(decision.text, 60)}). "
                f"It was kept: run `bicameral retract {decision.id}`, or `bicameral supersede {decision.id} "
                "NEW` if another took its place."
            )

    def _warn_of_misread(self, document: Document, origin: Origin, unmatched: list[Citation]) -> None:
        """Of those that nobody has touched since. One that was bound or ratified is wanted, however it came."""
        offered = {each.quotation for each in document.of_kind(Kind.CANDIDATE)}
        misread = [
            decision.id
            for decision, source in unmatched
            if earlier_readings.is_by_other_readers(source)
            and source.quote not in offered
            and all(event.type in ("recorded", "cited") for event in decision.timeline)
        ]
        if misread:
            self.warnings.append(
                f"{origin.ref}: an earlier release recorded more from it than it now reads as stating. "
                f"All was kept; `bicameral retract ID` drops one: {', '.join(misread)}."
            )

    def _note_reading(self, document: Document, origin: Origin, last: SourceRecord | None) -> None:
        actions = [{"action": each.text, "owner": each.owner or "", "due": ""} for each in document.action_items]
        digest = document.digest if origin.base else ""
        reading = SourceRecord(origin.ref, origin.path, digest, document.title or "", document.source_type, actions)
        if last and not digest:
            # This is one part of the source, so it takes nothing from the others.
            new = [each for each in actions if each not in last.action_items]
            reading = last._replace(action_items=last.action_items + new)
        if reading != last:
            self._batch.emit("source_read", ids.source_id(origin.ref), reading._asdict())

    def _record_statement(
        self, document: Document, origin: Origin, statement: Statement, match: Citation | None
    ) -> str | None:
        if statement.standing is Standing.REJECTED:
            if match and match[0].retraction is None:
                lifecycle.retract(self._batch, match[0].id, _REJECTED)
            self.warnings.append(f"{origin.ref}: it is marked rejected, so it is not in the ledger.")
            return None
        if match and match[0].retraction and match[0].retraction.data.get("reason") == _REJECTED:
            self._batch.emit("restored", match[0].id, {})
        if match and match[0].is_question and statement.kind is Kind.DECISION:
            result = self._answer(match[0], statement.text.removeprefix(match[1].statement))
        else:
            result = self._upsert(document, origin, statement, match)
        self.recorded.append(result)
        if result.outcome == "withdrawn":
            return None
        self._ratify(result.decision_id, document, origin, statement)
        return result.decision_id

    def _upsert(self, document: Document, origin: Origin, statement: Statement, match: Citation | None) -> Recorded:
        is_as_before = match is not None and text_key(match[1].statement) == text_key(statement.text)
        entry = Entry(
            match[1].statement if match and is_as_before else statement.text,
            origin.source(document.source_type, statement),
            match[0].id if match else self._free_key(origin, statement),
            statement.is_question,
            "" if match and match[0].feature_group else statement.feature_group or "",
        )
        if match and earlier_readings.says_the_same(match[1], statement):
            entry = entry._replace(source=entry.source._replace(reading=match[1].reading))
        result = lifecycle.record(self._batch, entry)
        if match and match[1].rejected_options and not statement.rejected_options and result.outcome != "withdrawn":
            self._forget_options(result.decision_id, origin)
        if not (match and origin.base and document.is_record and result.outcome == "unchanged"):
            return result
        if text_key(match[1].quote) == text_key(statement.quotation):
            return result
        # An ADR's text is its headline, but verdicts were given on all that its Decision section says.
        decision = self._batch.find(result.decision_id)
        self._batch.emit("amended", decision.id, {"text": decision.text, "replaces": list(decision.revisions)})
        return Recorded(decision.id, "amended")

    def _forget_options(self, decision_id: str, origin: Origin) -> None:
        """Recording takes nothing away from a citation, but an option that its source dropped is rejected no longer."""
        source = next(each for each in self._batch.find(decision_id).sources if each.ref == origin.ref)
        self._batch.emit("cited", decision_id, {"source": source._replace(rejected_options=()).to_json()})

    def _free_key(self, origin: Origin, statement: Statement) -> str:
        """A statement that matched nothing is new, so it must not take over a decision that has its key."""
        key = statement.key if origin.base or statement.place.file else text_key(statement.text)
        while (holder := self._batch.get(ids.decision_id(origin.ref, key))) and not statement.place.file:
            if any(each.statement == statement.text for each in holder.sources):
                break
            key += f" {text_key(statement.text)}"
        return key

    def _answer(self, question: Decision, answer: str) -> Recorded:
        if question.retraction or question.answer or not answer.strip():
            return Recorded(question.id, "withdrawn" if question.retraction else "unchanged")
        return Recorded(lifecycle.answer(self._batch, question.id, answer), "amended")

    def _ratify(self, decision_id: str, document: Document, origin: Origin, statement: Statement) -> None:
        """One acceptance covers one wording. After an edit it takes a new date, or a person, to ratify again."""
        if statement.standing is not Standing.ACCEPTED:
            return
        decision, date = self._batch.find(decision_id), statement.date or ""
        is_spent = any(each.note in _ACCEPTED and date in ("", each.timestamp) for each in decision.ratifications)
        if not is_spent and text_key(decision.text) == text_key(statement.text):
            signer = ", ".join(statement.speakers)[:200] or origin.ref
            note = _ACCEPTED_BY_ADR if document.source_type == "adr" else _ACCEPTED_BY_SOURCE
            lifecycle.ratify(self._batch, decision_id, signer, note, date or self._commit_dates.of(origin.path))

    def _cite_after_rename(self, document: Document, origin: Origin) -> tuple[SourceRecord, list[Citation]] | None:
        """This file's last reading under another name, and its decisions, which now cite it under this one."""
        if not origin.base or is_archived_change(origin.ref):
            return None
        for last in self._out_of_place:
            known = self._citations.get(last.ref, [])
            if known and rereading.was_renamed(document, last, known):
                moved = [(decision, source._replace(ref=origin.ref, path=origin.path)) for decision, source in known]
                # One from outside the repository may only have been copied.
                replaced = {"replaces": last.ref} if last.path else {}
                for decision, source in moved:
                    self._batch.emit("cited", decision.id, {"source": source.to_json(), **replaced})
                self._out_of_place.remove(last)
                return last, moved
        return None

    @cached_property
    def _out_of_place(self) -> list[SourceRecord]:
        """Files that are gone, and those outside the repository, whose place isn't known."""
        root = self._batch.snapshot.checkout.root
        files = (last for last in self._ledger.sources.values() if last.digest)
        return [last for last in files if not (last.path and os.path.lexists(root / last.path))]
