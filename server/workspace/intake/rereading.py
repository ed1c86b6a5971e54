"""Which decision each statement of a source already is. This is how an edited file amends and doesn't duplicate."""

from collections import Counter, defaultdict

from bicameral.ledger import ids
from bicameral.ledger.ledger import Ledger
from bicameral.ledger.model import Source, SourceRecord
from bicameral.ledger.sources.edits import is_edit
from bicameral.ledger.sources.model import RECORD_TYPES, Document, Statement
from bicameral.ledger.sources.prose import text_key
from bicameral.ledger.sources.statements.entries import split_id
from bicameral.server.workspace.intake.earlier_readings import Citation, first_source, is_unchanged, match_read_anew


def citations_by_ref(ledger: Ledger) -> dict[str, list[Citation]]:
    """Retracted decisions too, so that reading their source again doesn't bring them back."""
    citations = defaultdict(list)
    for decision in ledger.by_id.values():
        for source in decision.sources:
            citations[source.ref].append((decision, source))
    return citations


def match_unfiled(document: Document, last: SourceRecord | None, known: list[Citation]) -> dict[Statement, Citation]:
    """For a source that is not a whole file. What it lacks isn't gone, so nothing in it is an edit of that."""
    statements = document.stated
    matches = _match_wording(statements, known)
    matches |= match_read_anew(document, last, *_left_over(statements, known, matches))
    messages, rest = _left_over([each for each in statements if each.place.file], known, matches)
    return matches | _match_keys(document, messages, rest)


def _match_wording(statements: list[Statement], known: list[Citation]) -> dict[Statement, Citation]:
    by_wording = {text_key(source.statement): (decision, source) for decision, source in known}
    return {each: found for each in statements if (found := by_wording.pop(text_key(each.text), None))}


def match_edits(document: Document, last: SourceRecord | None, known: list[Citation]) -> dict[Statement, Citation]:
    """By unchanged wording, then as an edit of an entry that is gone, then by the source's own key.

    The key comes last because lists are renumbered.
    """
    statements = document.stated
    matches = _match_wording(statements, known)
    matches |= match_read_anew(document, last, *_left_over(statements, known, matches))
    for match in (_match_gone, _match_keys):
        unmatched, rest = _left_over(statements, known, matches)
        if unmatched:
            matches |= match(document, unmatched, rest)
    return matches


def _left_over(
    statements: list[Statement], known: list[Citation], matches: dict[Statement, Citation]
) -> tuple[list[Statement], list[Citation]]:
    taken = {decision.id for decision, _ in matches.values()}
    return [each for each in statements if each not in matches], [each for each in known if each[0].id not in taken]


def was_renamed(document: Document, last: SourceRecord, known: list[Citation]) -> bool:
    """Whether the document is a source that is gone from its place, perhaps with edits."""
    if is_unchanged(document, last):
        return True
    if not (last.path and known) or (last.type in RECORD_TYPES) != document.is_record:
        return False
    statements = [each for each in document.statements if _is_same_day(each, known[0][1])]
    if last.type in RECORD_TYPES and len(known) == 1:
        # A successor often has its predecessor's title, and names it.
        return any(
            (document.title == last.title or text_key(each.quotation) == text_key(known[0][1].quote))
            and not each.predecessors
            for each in statements
        )
    quotations = {text_key(each.quotation) for each in statements}
    kept = sum(text_key(source.quote) in quotations for _, source in known)
    return kept * 2 > len(known) or (kept * 2 == len(known) and document.title == last.title)


def missing_from(document: Document, known: list[Citation]) -> list[Citation]:
    """Those whose words the source no longer has. An accepted candidate's words are in its talk."""
    stated = {text_key(each.quotation) for each in document.stated}
    talk = text_key(" ".join(each.text for each in document.passages)) if known else ""
    edited = "\n".join(stated)

    def is_there(quote: str) -> bool:
        parts = [text_key(part) for part in quote.split(" … ")]
        return text_key(quote) in stated or all(part in talk and part not in edited for part in parts)

    return [(decision, source) for decision, source in known if source.quote and not is_there(source.quote)]


def _match_gone(document: Document, statements: list[Statement], known: list[Citation]) -> dict[Statement, Citation]:
    gone = missing_from(document, known)
    pairs = [
        (statement, citation)
        for statement in statements
        for citation in gone
        if _is_same_occasion(document, statement, citation[1]) and _is_edit(statement, citation)
    ]
    # Where an entry could be the edit of two, or two of one, none is.
    claims = Counter(claim for statement, citation in pairs for claim in (statement, citation[0].id))
    return {statement: citation for statement, citation in pairs if claims[statement] == claims[citation[0].id] == 1}


def _match_keys(document: Document, statements: list[Statement], known: list[Citation]) -> dict[Statement, Citation]:
    left = {decision.id: (decision, source) for decision, source in known}
    refs = {source.ref for _, source in known} | {first_source(each).ref for each, _ in known}
    matches = {}
    for statement in statements:
        keyed = next(filter(None, (left.get(ids.decision_id(ref, statement.key)) for ref in refs)), None)
        if keyed and _is_same_occasion(document, statement, keyed[1]) and not _was_renumbered(statement, keyed[1]):
            matches[statement] = left.pop(keyed[0].id)
    return matches


def _was_renumbered(statement: Statement, source: Source) -> bool:
    """The entry that first had this key was last seen under another."""
    return split_id(source.quote)[0] not in (None, statement.key) and split_id(statement.quotation)[0] == statement.key


def _is_same_occasion(document: Document, statement: Statement, source: Source) -> bool:
    """A file of notes may be written over each week, and its Resolution 1 is then another."""
    return document.is_record or document.source_type in ("prd", "table") or _is_same_day(statement, source)


def _is_same_day(statement: Statement, source: Source) -> bool:
    return not (statement.date and source.date) or statement.date == source.date


def _is_edit(statement: Statement, citation: Citation) -> bool:
    decision, source = citation
    if decision.is_question != statement.is_question:
        # A question that was resolved in place is followed by its answer.
        return decision.is_question and text_key(statement.text).startswith(text_key(source.statement))
    return is_edit(source.statement, statement.text)
