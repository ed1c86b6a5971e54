"""What part a section plays, where no heading says: a label over entries, an explanation, a list of people."""

import re

from bicameral.ledger.sources import prose
from bicameral.ledger.sources.labels import split_label
from bicameral.ledger.sources.model import Passage, Role
from bicameral.ledger.sources.statements.entries import is_detail, split_id
from bicameral.ledger.sources.statements.markers import marker_in
from bicameral.ledger.sources.statements.sections import Section

_PEOPLE = re.compile(r"(?i)attendees|attendance|participants|present")


def people_in(sections: list[Section]) -> set[str]:
    """The words of the names of those who spoke or are listed as present."""
    names = []
    for section in sections:
        label, listed = split_label(section.passage.text) or (section.passage.text, "")
        names.append(section.passage.speaker or "")
        if _PEOPLE.fullmatch(label):
            names += [listed, *(each.passage.text for each in section.children if each.passage.role is Role.ITEM)]
    return set(prose.words(" ".join(names)))


def is_row_of_decisions(passage: Passage) -> bool:
    """A numbered row of a meeting's summary. Other tables with such a column list what is yet to decide."""
    return bool(re.fullmatch(r"\d+\.\d+", passage.cells.get("decision item") or passage.cells.get("decision", "")))


def is_group_label(section: Section) -> bool:
    """`Billing`, or `We agreed on the following:`, over the real entries."""
    passage = section.passage
    if not any(each.passage.role is Role.ITEM and not is_detail(each.passage) for each in section.children):
        return False
    is_short = len(prose.words(passage.text)) <= (3 if passage.text.endswith(":") else 2)
    return not split_id(passage.text)[0] and (passage.role is Role.PARAGRAPH or is_short)


def is_explanation(section: Section) -> bool:
    passage = section.passage
    if is_detail(passage) or marker_in(passage.text):
        return True
    return passage.role is Role.PARAGRAPH and not section.children and not split_id(passage.text)[0]
