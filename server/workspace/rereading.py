"""Which decision each statement of a source already is. This is how an edited file amends and doesn't duplicate."""

from collections import defaultdict

from bicameral.ledger import ids
from bicameral.ledger.ledger import Ledger
from bicameral.ledger.model import Decision, Source
from bicameral.ledger.sources.model import Document, Kind, Statement
from bicameral.ledger.sources.prose import text_key

# Out of 100. Below this, an entry that took another's place is a new decision and not an edit.
_LEAST_LIKENESS = 70

Citation = tuple[Decision, Source]


def citations_by_ref(ledger: Ledger) -> dict[str, list[Citation]]:
    """Retracted decisions too, so that reading their source again doesn't bring them back."""
    citations = defaultdict(list)
    for decision in ledger.by_id.values():
        for source in decision.sources:
            citations[source.ref].append((decision, source))
    return citations


def match_wording(statements: list[Statement], known: list[Citation]) -> dict[Statement, Citation]:
    by_wording = {text_key(source.statement): (decision, source) for decision, source in known}
    return {each: found for each in statements if (found := by_wording.pop(text_key(each.text), None))}


def match_edits(document: Document, known: list[Citation]) -> dict[Statement, Citation]:
    """By unchanged wording, then by the source's own key, then by likeness to an entry that is gone."""
    statements = document.of_kind(Kind.DECISION, Kind.QUESTION)
    matches = match_wording(statements, known)
    left = {decision.id: (decision, source) for decision, source in known}
    for decision, _ in matches.values():
        left.pop(decision.id, None)
    # A file that was renamed has had several names.
    refs = {source.ref for decision, _ in known for source in decision.sources}
    for statement in (each for each in statements if each not in matches):
        keyed = next(filter(None, (left.get(ids.decision_id(ref, statement.key)) for ref in refs)), None)
        if keyed and _is_same_occasion(document, statement, keyed[1]):
            matches[statement] = left.pop(keyed[0].id)
    unnamed = [each for each in statements if each not in matches and each.key == text_key(each.text)]
    gone = missing_from(document, list(left.values())) if unnamed else []
    pairs = [
        (_likeness(statement, citation), statement, citation)
        for statement in unnamed
        for citation in gone
        if _is_same_occasion(document, statement, citation[1])
    ]
    for likeness, statement, citation in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _LEAST_LIKENESS and statement not in matches and citation[0].id in left:
            matches[statement] = left.pop(citation[0].id)
    return matches


def missing_from(document: Document, known: list[Citation]) -> list[Citation]:
    """Those whose words the source no longer has. An accepted candidate's words are in its talk."""
    stated = {text_key(each.quotation) for each in document.of_kind(Kind.DECISION, Kind.QUESTION)}
    talk = text_key(" ".join(each.text for each in document.passages)) if known else ""
    edited = "\n".join(stated)

    def is_there(quote: str) -> bool:
        parts = [text_key(part) for part in quote.split(" … ")]
        return text_key(quote) in stated or all(part in talk and part not in edited for part in parts)

    return [(decision, source) for decision, source in known if source.quote and not is_there(source.quote)]


def _is_same_occasion(document: Document, statement: Statement, source: Source) -> bool:
    """A file of notes may be written over each week, and its Resolution 1 is then another."""
    return (
        document.source_type in ("adr", "prd") or not (statement.date and source.date) or statement.date == source.date
    )


def _likeness(statement: Statement, citation: Citation) -> float:
    from rapidfuzz import fuzz

    decision, source = citation
    before, now = text_key(source.statement), text_key(statement.text)
    if decision.is_question != (statement.kind is Kind.QUESTION):
        # A question that was resolved in place is followed by its answer.
        return 100 if decision.is_question and now.startswith(before) else 0
    return 90 if now.startswith(f"{before} ") else fuzz.ratio(before, now)
