"""The specs of Kiro, OpenSpec and spec-kit, and the files beside them that state nothing."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from bicameral.ledger.sentences import split_sentences
from bicameral.ledger.sources import prose
from bicameral.ledger.sources.labels import heading_name
from bicameral.ledger.sources.model import Kind, Passage, Role, Standing, Statement
from bicameral.ledger.sources.statements.entries import entry_of, is_detail, is_removed, says_something, split_id
from bicameral.ledger.sources.statements.record_sentences import opening_statement
from bicameral.ledger.sources.statements.sections import Section, flattened, sections_of

_NAMED = re.compile(r"Requirement: (?P<name>.+)")
_NUMBERED = re.compile(
    r"(?:requirement|requisito|anforderung|exigence|要件|需求|요구 ?사항) ?(?P<number>\d+)\b\W*(?P<name>.*)", re.I
)
_CRITERIA = re.compile(
    r"acceptance criteria|crit[eé]rios? de ace\w+|akzeptanzkriterien|受け?入れ?(?:基準|条件)|验收标准", re.I
)
_DELTA = re.compile(r"(ADDED|MODIFIED|REMOVED|RENAMED) Requirements", re.IGNORECASE)
_BINDS = re.compile(r"\b(?:SHALL|MUST)\b")
_SPEC_FOLDER = r"(?:^|/)(?:\.kiro/specs/[^/]+|specs/\d{3,}-[^/]+|openspec/changes/.+)"
_WORKING_FILE = re.compile(
    rf"{_SPEC_FOLDER}/(?:tasks\.md|quickstart\.md|checklists/[^/]+)$|(?:^|/)\.specify/templates/"
)
_DESIGN_NOTE = re.compile(rf"{_SPEC_FOLDER}/(?:(?:research|plan|design|data-model)\.md|contracts/.+)$")
_ARCHIVED = re.compile(r"(?:^|/)changes/archive/")


class Requirements(NamedTuple):
    statements: list[Statement]
    rest: list[Passage]  # What stands outside the requirements, and may hold questions and decisions.


def is_working_file(path: str) -> bool:
    """Task lists, checklists and forms. They restate the spec beside them."""
    return bool(_WORKING_FILE.search(path))


def is_design_note(path: str) -> bool:
    """It may take decisions, but what it lists as requirements are notes on the spec beside it."""
    return bool(_DESIGN_NOTE.search(path))


def is_archived_change(path: str) -> bool:
    """OpenSpec merges a finished change into its specs, where later changes may have altered it."""
    return bool(_ARCHIVED.search(path)) and "openspec/" in path


def has_numbered_requirements(passages: list[Passage]) -> bool:
    """As spec-kit's have, in any language."""
    own_ids = (split_id(each.text)[0] or "" for each in passages if each.role is Role.ITEM)
    return sum(bool(re.fullmatch(r"N?FR-\d+[a-z]?", each)) for each in own_ids) > 1


def read_requirements(passages: list[Passage], path: str) -> Requirements | None:
    """None unless the source gives each requirement a heading, in Kiro's or OpenSpec's way."""
    found = list(_requirements(sections_of(passages), None))
    if not (found or any(_DELTA.match(each.text) for each in passages if each.is_heading)):
        return None
    feature = PurePosixPath(path).parent.name.replace("-", " ") or None
    statements: list[Statement] = []
    taken: set[int] = set()
    for section, holder in found:
        delta = _DELTA.match(holder.passage.text) if holder else None
        if not _NAMED.fullmatch(section.passage.text):
            statements += _criteria(section, feature)
        elif not delta or delta[1].upper() in ("ADDED", "MODIFIED"):
            statements += _named(section, feature, Standing.PROPOSED if delta else Standing.STATED)
        preamble = holder.body if holder else []
        taken |= {id(each.passage) for each in flattened([section, *preamble])}
    return Requirements(statements, [each for each in passages if id(each) not in taken])


def _requirements(sections: list[Section], holder: Section | None) -> Iterator[tuple[Section, Section | None]]:
    for section in sections:
        if not section.is_heading or is_removed(section.passage):
            continue
        if _NAMED.fullmatch(section.passage.text) or (
            _NUMBERED.fullmatch(section.passage.text) and _criteria_of(section)
        ):
            yield section, holder
        else:
            yield from _requirements(section.children, section)


def _named(section: Section, feature: str | None, standing: Standing) -> Iterator[Statement]:
    """OpenSpec: one decision, in the sentences that bind. Its scenarios illustrate it, and are quoted."""
    heading = heading_name(section.passage.text)
    name = heading.partition(": ")[2]
    own = [each for each in section.body if not is_detail(each.passage)]
    passages = [each.passage for each in flattened(own)]
    binding = [each for top in own for each in split_sentences(entry_of(top).text) if _BINDS.search(each)]
    text = ""
    for sentence in binding:
        if len(name) + len(text) + len(sentence) < prose.MAX_TEXT - 3 and not sentence.endswith(":"):
            text = f"{text} {sentence}".strip()
    text = text or opening_statement(passages)
    if not (text and prose.content_words(name) <= prose.content_words(text)):
        text = f"{name}: {text}" if text else name
    quotation = " ".join([heading, *(each.text for each in section.passages_below)])
    yield Statement(
        Kind.DECISION, text, heading, quotation, section.passage.place, feature_group=feature, standing=standing
    )


def _criteria(section: Section, feature: str | None) -> Iterator[Statement]:
    """Kiro: a decision for each criterion, numbered as its task lists cite them."""
    numbered = _NUMBERED.fullmatch(section.passage.text)
    assert numbered
    for position, criterion in enumerate(_criteria_of(section), 1):
        entry = entry_of(criterion)
        if says_something(entry.text) and not is_removed(criterion.passage):
            key = f"{numbered['number']}.{position}"
            yield Statement(
                Kind.DECISION,
                entry.text,
                key,
                entry.quotation,
                criterion.passage.place,
                feature_group=numbered["name"] or feature,
            )


def _criteria_of(section: Section) -> list[Section]:
    labels = [each for each in section.descendants() if _CRITERIA.fullmatch(heading_name(each.passage.text))]
    return [each for label in labels for each in label.children if each.passage.role is Role.ITEM]
