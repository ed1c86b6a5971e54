"""An entry that has a heading of its own, with its explanation under it."""

import re
from dataclasses import replace

from bicameral.ledger.sources import prose
from bicameral.ledger.sources.labels import Topic
from bicameral.ledger.sources.model import Kind, Role
from bicameral.ledger.sources.statements.entries import Entry, is_detail
from bicameral.ledger.sources.statements.markers import marked_decision, marker_in
from bicameral.ledger.sources.statements.options import rejected_options
from bicameral.ledger.sources.statements.parts import is_explanation
from bicameral.ledger.sources.statements.record_sentences import opening_statement
from bicameral.ledger.sources.statements.sections import Section
from bicameral.ledger.sources.statements.wholeness import is_imperative

_STATES = re.compile(r"\b(?:is|are|will|must|shall|should|stays?|uses?|only|not|no|never|always)\b", re.IGNORECASE)
_OWN_LABEL = re.compile(r"(?:description|requirement|statement|choice|chosen|approach): ", re.IGNORECASE)


def is_headed_entry(section: Section, name: str, own_id: str | None, topic: Topic | None) -> bool:
    """If it is not, the heading names a group of entries."""
    if topic not in (Topic.DECISIONS, Topic.REQUIREMENTS, Topic.QUESTIONS):
        return False
    below = section.body
    if own_id or name.endswith("?") or (below and all(map(is_explanation, below))):
        return True
    if topic is not Topic.DECISIONS or not below:
        return False
    opens_with_prose = below[0].passage.role is Role.PARAGRAPH and len(prose.words(name)) > 2
    is_explained = any(is_detail(each.passage) for each in below if each.passage.role is Role.PARAGRAPH)
    return (
        len(_marked(below)) == 1
        or opens_with_prose
        or is_explained
        or (is_imperative(name) and len(prose.words(name)) > 3)
    )


def headed_entry(section: Section, name: str, own_id: str | None, topic: Topic | None) -> tuple[Kind, Entry]:
    below = section.body
    marked = _marked(below)
    passages = section.passages_below
    quotation = " ".join([name, *(each.text for each in passages)])
    if topic is Topic.QUESTIONS and not marked:
        return Kind.QUESTION, Entry(name, quotation, own_id or name)
    first = next(iter(marked or [each for each in below if not is_detail(each.passage)]), None)
    said = ""
    if first:
        decided = marked_decision(first.passage.text)
        opening = replace(first.passage, text=decided or _OWN_LABEL.sub("", first.passage.text, count=1))
        said = opening_statement([opening, *first.passages_below])
        said = said or (decided if decided and not decided.endswith(":") else "")
    subject = numbered.text if (numbered := marker_in(name)) else name
    text = with_subject(subject, said) if said else subject
    options = rejected_options(passages, text, passages[:1]) if topic is Topic.DECISIONS else ()
    # A heading that only names a matter, over nothing but code or a table, may hold a decision, but doesn't say it.
    is_stated = said or own_id or topic is not Topic.DECISIONS or _is_a_statement(subject)
    kind = Kind.DECISION if is_stated and not subject.startswith("Why ") else Kind.CANDIDATE
    return kind, Entry(text, quotation, own_id or name, rejected_options=options)


def with_its_points(entry: Entry, item: Section) -> Entry:
    """The item `Model loading` only names a matter, and the items under it say what was decided."""
    points = [each.passage.text.rstrip(".;,。") for each in item.children if not is_detail(each.passage)]
    is_label = len(entry.text.split()) <= 5 and len(entry.text) < 50 and not re.search(r"[.:：。?]", entry.text)
    if not (points and is_label) or _is_a_statement(entry.text):
        return entry
    return entry._replace(text=with_subject(entry.text, "; ".join(points)))


def has_marked_line(heading: Section) -> bool:
    """Under `Decision 2: Storage`, the line `Decision: use S3` is the same decision."""
    return bool(_marked(heading.body))


def with_what_follows(entry: Entry, heading: Section) -> Entry:
    """The heading `Decision 2: Storage` may only name its matter, and leave the choice to the prose under it."""
    passages = heading.passages_below
    said = "" if _is_a_statement(entry.text) or not passages or is_detail(passages[0]) else opening_statement(passages)
    text = with_subject(entry.text, said) if said else entry.text
    return entry._replace(text=text, rejected_options=rejected_options(passages, text, passages[:1]))


def under_heading(entry: Entry, line: Section, heading: Section, subject: str | None) -> Entry:
    """In a design, `Decision: MapLibre` answers the heading that it stands under, and its rivals follow it."""
    if [each for each in heading.children if marker_in(each.passage.text)] != [line]:
        return entry
    options = rejected_options(heading.passages_below, entry.text, [line.passage])
    is_bare = heading.rank > 1 and not entry.text.endswith((".", "。"))
    return entry._replace(text=with_subject(subject, entry.text) if is_bare else entry.text, rejected_options=options)


def with_subject(subject: str | None, text: str) -> str:
    if not subject or prose.content_words(subject) <= prose.content_words(text):
        return text
    return f"{prose.abridge(subject, 100).rstrip(':')}{'' if subject.endswith('?') else ':'} {text}"


def _is_a_statement(text: str) -> bool:
    """`Carts stay in Redis` is, and `Cart storage` only names a matter."""
    return is_imperative(text) or bool(_STATES.search(text))


def _marked(sections: list[Section]) -> list[Section]:
    return [each for each in sections if marked_decision(each.passage.text)]
