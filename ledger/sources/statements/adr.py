"""Architecture decision records: Nygard, MADR, log4brains, Y-statements and Confluence's decision pages."""

import math
import re
from dataclasses import replace
from pathlib import PurePosixPath

from bicameral.ledger.sources.model import BindingBlock, Outline, Passage, Position, Role, Statement
from bicameral.ledger.sources.statements.binding_blocks import attach_to_record
from bicameral.ledger.sources.statements.chosen_option import Y_STATEMENT
from bicameral.ledger.sources.statements.entries import says_something
from bicameral.ledger.sources.statements.header import HEADER_PASSAGES, fields_of
from bicameral.ledger.sources.statements.headline import announcement_in, choice_in, commitments_in, proposal_in
from bicameral.ledger.sources.statements.markers import marked_decision
from bicameral.ledger.sources.statements.record_parts import (
    CONTEXT,
    DECISION,
    STATUS,
    headings_of,
    own_design,
    part,
    part_name,
)
from bicameral.ledger.sources.statements.records import (
    ONLY_RECORD,
    Draft,
    first_field,
    record_of,
    status_field,
    without_number,
)

_NEARLY_DECISION = re.compile(
    r"(?:chosen |proposed )?(?:solution|option|approach|design)|proposal|outcome|resolution|summary"
)
_LAST_RESORT = re.compile(
    r"recommendations?|conclusions?|(?:proposed )?changes?"
    r"|(?:preferred|recommended|selected) (?:solution|option|approach|design)"
)
_DESIGN = re.compile(r"detailed design|proposed implementation")
_PROPOSAL = re.compile(r"proposal")
_HOW = re.compile(r"how")
_WHAT = re.compile(r"what")
_ALTERNATIVES = re.compile(r"alternatives(?: considered)?|(?:considered|rejected) alternatives")
_ABSTRACT = re.compile(r"abstract|summary|overview|introduction")
_OUTCOME = re.compile(r"outcome|decision")
_PAGE_FIELDS = frozenset(["stakeholders", "driver", "approver", "contributors", "informed", "due date"])
_ADR_NAME = re.compile(r"(?<![a-z])(?:adrs?|decisions|decision[ _-]records?)(?![a-z])", re.IGNORECASE)
# A series may have a word of its own before the number, as in `ADR-Billing-0012`.
_ADR_NUMBER = re.compile(r"(?<![a-z])adr(?:[ _-]?\d|[_-][a-z]+[_-]\d{3})", re.IGNORECASE)
_NOT_A_RECORD = re.compile(r"\b(?:meeting|minutes|prd|product requirements|sync|stand-?up|retro)\b", re.IGNORECASE)
_FORMS_TITLE = re.compile(r"(?:.{1,30} - )?(?:architectur(?:e|al) )?decision record(?: template)?", re.IGNORECASE)
_INDEX_NAMES = ("readme", "index", "_index", "toc")


def read_records(outline: Outline, path: str) -> list[Statement] | None:
    """None if the source is not an ADR, and nothing if it is their template, index or stub."""
    passages, file = outline.passages, PurePosixPath(path)
    parts = _split_log(passages)
    logged = [each for each in parts if part(each, DECISION) and _is_framed(each, fields_of(each))]
    if len(logged) > 1:
        starts = [each[0].place.line or 0 for each in parts]
        records = [_record(each[0].text, each, fields_of(each), outline.warnings) for each in logged]
        return [
            attach_to_record(_keyed(record, each[0].text), _blocks_of(each, starts, outline))
            for record, each in zip(records, logged, strict=True)
            if record
        ]
    title = outline.title
    if not title or _FORMS_TITLE.fullmatch(title):
        title = re.sub(r"[-_]", " ", re.sub(r"^[A-Z]+-(?=ADR)|(?<=ADR)-[A-Za-z]+(?=-\d)", "", file.stem))
    if _is_decision_page(outline):
        record = _decision_page(without_number(title), outline)
    elif not _is_record(outline, file):
        is_index = is_index_page(path) and file.parent.name.lower() in ("adr", "adrs")
        return [] if is_index else None
    elif _is_stub(outline):
        return []
    else:
        record = _record(title, passages, outline.fields, outline.warnings)
    return [attach_to_record(record, outline.bindings)] if record else []


def is_named_as_adr(outline: Outline, file: PurePosixPath) -> bool:
    return bool(_ADR_NAME.search(file.parent.name) or _ADR_NUMBER.search(f"{file.name} {outline.title}"))


def is_about_a_meeting(outline: Outline) -> bool:
    return bool(_NOT_A_RECORD.search(outline.title or "")) or "attendees" in outline.fields


def is_index_page(path: str) -> bool:
    return PurePosixPath(path).stem.lower() in _INDEX_NAMES


def _is_record(outline: Outline, file: PurePosixPath) -> bool:
    passages = outline.passages
    is_named = is_named_as_adr(outline, file)
    is_numbered = is_named and bool(file.name[:1].isdigit() or _ADR_NUMBER.search(file.name))
    has_status = bool(status_field(outline.fields) or part(passages if is_named else _outer(passages), STATUS))
    is_complete = has_status and bool(part(passages, CONTEXT))
    is_titled_otherwise = bool(_NOT_A_RECORD.search(outline.title or ""))
    if not (is_numbered or is_complete) and is_about_a_meeting(outline):
        return False
    names = [name for name in map(part_name, passages) if DECISION.fullmatch(name)]
    # Overviews and reports list their key decisions too, and have a status of their own.
    names = [name for name in names if is_numbered or not name.startswith("key ")]
    if names == ["decisions"] and not (is_named and has_status):
        return is_complete and not is_titled_otherwise
    # A design or a plan takes several decisions, each under its own label.
    if names.count("decision") > 1 and not is_named and headings_of(passages).count("decision") != 1:
        return False
    if len(names) == 1 or (names and has_status):
        return has_status or is_numbered or bool(part(passages, CONTEXT))
    # The shortest records are a title and a paragraph, and only their place in a numbered series tells.
    is_bare = is_numbered and not names and re.match(r"(?i)(?:adr[ _-]?)?\d{1,4}[ _-](?!index|readme)[a-z]", file.name)
    if is_bare and not is_titled_otherwise and not any(marked_decision(each.text) for each in passages):
        return True
    return file.stem.lower() != "readme" and ((is_named and has_status) or bool(_y_statement(passages[:12])))


def _is_stub(outline: Outline) -> bool:
    """It has no words, or only headings around the file that it includes."""
    if outline.includes_another:
        return all(each.is_heading for each in outline.passages)
    return not (outline.passages or outline.title)


def _outer(passages: list[Passage]) -> list[Passage]:
    """Deep in a document, only a main heading gives its own status. Any other is that of a task or a command."""
    return [
        each
        for index, each in enumerate(passages)
        if index < HEADER_PASSAGES or not STATUS.fullmatch(part_name(each)) or (each.is_heading and each.depth < 3)
    ]


def _is_framed(passages: list[Passage], fields: dict[str, str]) -> bool:
    return bool(status_field(fields) or part(passages, STATUS) or part(passages, CONTEXT))


def _split_log(passages: list[Passage]) -> list[list[Passage]]:
    """The parts of a file that keeps many records, each under a numbered heading."""
    parts: list[list[Passage]] = []
    for passage in passages:
        if passage.is_heading and re.match(r"(?i)\[?(?:adr|dr|dec(?:ision)?|d)[ _#-]*\d", passage.text):
            parts.append([])
        if parts:
            parts[-1].append(passage)
    return parts


def _blocks_of(passages: list[Passage], starts: list[int], outline: Outline) -> list[BindingBlock]:
    """From a record's first line to the next record's."""
    first = passages[0].place.line or 0
    end = next((start for start in starts if start > first), math.inf)
    return [block for block in outline.bindings if first <= block.line <= end]


def _keyed(record: Statement, heading: str) -> Statement:
    return replace(record, key=f"{ONLY_RECORD} {int(re.findall(r'[0-9]{1,9}', heading)[0])}")


def _record(title: str, passages: list[Passage], fields: dict[str, str], warnings: list[str]) -> Statement | None:
    title = without_number(title)
    # An alternative may have a `Decision:` or an `Approach:` of its own.
    rivals = {id(each) for each in part(passages, _ALTERNATIVES) if not each.is_heading}
    own = [each for each in passages if id(each) not in rivals]
    scope = passages if any(map(DECISION.fullmatch, headings_of(passages))) else own
    body = part(scope, DECISION) or _y_statement(passages) or part(own, _NEARLY_DECISION)
    choice = choice_in(title, body or part(own, _LAST_RESORT), passages)
    choice = choice or proposal_in(title, part(own, _WHAT), part(own, _HOW), [])
    choice = choice or announcement_in(title, part(own, _DESIGN) + part(passages, _ABSTRACT) + part(passages, CONTEXT))
    choice = choice or commitments_in(title, body) or commitments_in(title, own_design(_from_the_decision_on(own)))
    people = first_field(fields, "deciders", "decision makers", "authors", "author")
    return record_of(Draft(title, passages, fields, body, choice, people), warnings)


def _from_the_decision_on(passages: list[Passage]) -> list[Passage]:
    """But for its proposal, what comes before a Decision heading may describe each rival as if it were chosen."""
    headings = (index for index, each in enumerate(passages) if each.is_heading)
    start = next((index for index in headings if DECISION.fullmatch(part_name(passages[index]))), 0)
    return [*passages[:1], *part(passages[:start], _PROPOSAL), *passages[start or 1 :]]


def _is_decision_page(outline: Outline) -> bool:
    """Confluence's Decision and DACI templates open with a table of properties."""
    header = outline.passages[:HEADER_PASSAGES]
    rows = {each.text.partition(" |")[0].rstrip(":").casefold() for each in header if each.role is Role.ROW}
    has_outcome = "outcome" in rows or "outcome" in headings_of(outline.passages)
    return "status" in rows and has_outcome and ("outcome" in rows or bool(rows & _PAGE_FIELDS))


def _decision_page(title: str, outline: Outline) -> Statement | None:
    passages, fields = outline.passages, outline.fields
    place = next((each.place for each in passages if each.text.casefold().startswith("outcome")), Position())
    outcomes = ([Passage(fields.get("outcome", ""), place)], part(passages, _OUTCOME))
    body = next((each for each in outcomes if each and says_something(each[0].text, 1) and "?" not in each[0].text), [])
    if not body:
        outline.warnings.append("it gives no outcome yet, so nothing was recorded")
        return None
    people = first_field(fields, "approver", "deciders", "owner")
    return record_of(Draft(title, passages, fields, body, choice_in(title, body, passages), people), outline.warnings)


def _y_statement(passages: list[Passage]) -> list[Passage]:
    for index, passage in enumerate(passages):
        if passage.role is not Role.CODE and "in the context of" in passage.text[:40].lower():
            for end in range(index + 1, index + 8):
                if Y_STATEMENT.search(" ".join(each.text for each in passages[index:end])):
                    return passages[index:end]
    return []
