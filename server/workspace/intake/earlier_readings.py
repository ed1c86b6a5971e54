"""Telling an edit of a source from a change in how it is read. Only the first may change the ledger."""

from collections.abc import Callable, Hashable

from bicameral.ledger import ids
from bicameral.ledger.model import Decision, Source, SourceRecord
from bicameral.ledger.sources.model import Document, Statement
from bicameral.ledger.sources.prose import content_words, text_key, words

# Raise this with any change to the readers that words or quotes a decision differently.
READERS_VERSION = 7
_ALIKE = 0.5

Citation = tuple[Decision, Source]


def reading_of(statement: Statement) -> str:
    """Kept on a citation, it shows what these readers saw even where the citation keeps the words of earlier ones."""
    return f"{READERS_VERSION}:{ids.digest(8, text_key(statement.text), text_key(statement.quotation))}"


def is_by_other_readers(source: Source) -> bool:
    return not source.reading.startswith(f"{READERS_VERSION}:")


def first_source(decision: Decision) -> Source:
    """As it was recorded. The decision's id comes from this name, whatever the file was called later."""
    return Source.from_json(decision.recorded.data["source"])


def was_first_read_by_others(decision: Decision) -> bool:
    return is_by_other_readers(first_source(decision))


def is_unchanged(document: Document, last: SourceRecord | None) -> bool:
    """The first releases didn't read the file beside a KEP, so their digest is of its text alone."""
    return last is not None and last.digest in (document.digest, document.text_digest)


def says_the_same(source: Source, statement: Statement) -> bool:
    return text_key(source.statement) == text_key(statement.text) and _quotes_the_same(source, statement)


def is_worth_offering(statement: Statement, former_text: str) -> bool:
    """Accepting new words costs a verdict and a sign-off, which a dropped label or comma isn't worth."""
    return words(former_text.removeprefix("Requirement: ")) != words(statement.text)


def is_only_read_anew(document: Document, last: SourceRecord | None, statement: Statement, source: Source) -> bool:
    """Whether the statement differs from its citation though nobody edited it."""
    if says_the_same(source, statement):
        return False
    if is_unchanged(document, last) or source.reading == reading_of(statement):
        return True
    if not is_by_other_readers(source):
        return False
    if not (last and last.digest):
        # Nothing shows whether a chat message was edited since, so a person decides.
        return True
    return _quotes_the_same(source, statement) and (not document.is_record or last.title == (document.title or ""))


def match_read_anew(
    document: Document, last: SourceRecord | None, statements: list[Statement], known: list[Citation]
) -> dict[Statement, Citation]:
    """Other readers' decisions, by their quotation; in a source that is as it was, by their place or words too."""
    seen = {source.reading: (decision, source) for decision, source in known}
    matches = {each: found for each in statements if (found := seen.pop(reading_of(each), None))}
    known = [each for each in known if is_by_other_readers(each[1])]
    matches |= _pair([each for each in statements if each not in matches], known, lambda quote, *_: text_key(quote))
    if is_unchanged(document, last):
        rest = [each for each in known if each not in matches.values()]
        unmatched = [each for each in statements if each not in matches]
        matches |= _pair(unmatched, rest, lambda quote, line, time: (line, time) if line else None)
        for statement in (each for each in statements if each not in matches):
            alike = [each for each in known if each not in matches.values() and _is_alike(statement, each)]
            if len(alike) == 1:
                matches[statement] = alike[0]
    return matches


def _is_alike(statement: Statement, citation: Citation) -> bool:
    """Likeness amends nothing. It only makes an offer of better words out of what would be an offer of a duplicate."""
    decision, source = citation
    new, old = content_words(statement.text), content_words(source.statement)
    return decision.is_question == statement.is_question and len(new & old) > _ALIKE * max(len(new), len(old))


def _pair(
    statements: list[Statement], known: list[Citation], mark: Callable[[str, int, str], Hashable]
) -> dict[Statement, Citation]:
    marked = {(each[0].is_question, mark(each[1].quote, each[1].line, each[1].timestamp)): each for each in known}
    matches = {}
    for each in statements:
        own = mark(each.quotation, each.place.line or 0, each.place.timestamp or "")
        if own and (citation := marked.pop((each.is_question, own), None)):
            matches[each] = citation
    return matches


def _quotes_the_same(source: Source, statement: Statement) -> bool:
    return text_key(source.quote) == text_key(statement.quotation)
