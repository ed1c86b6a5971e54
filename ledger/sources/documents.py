"""An outline to a document: what kind of source it is, and what it states."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from bicameral.ledger.sources import decoding, prose
from bicameral.ledger.sources.formats import dialogue
from bicameral.ledger.sources.labels import Topic, heading_name, topic_of
from bicameral.ledger.sources.model import Document, Kind, Link, Outline, Passage, Role, Statement
from bicameral.ledger.sources.scrubbing import scrub, scrub_name
from bicameral.ledger.sources.statements import adr, binding_blocks, header, instructions, rfc, specs
from bicameral.ledger.sources.statements.inference import infer_candidates
from bicameral.ledger.sources.statements.markers import marker_in
from bicameral.ledger.sources.statements.stated import Extracted, find_stated
from bicameral.ledger.sources.statements.status import ENDED, standing_of

_PRD_NAME = re.compile(r"(?<![a-z])(?:[pb]rds?|requirements|(?:product|feature|functional)[ _-]spec\w*)(?![a-z])", re.I)
_PRD_PART = re.compile(
    r"(?:non-?)?functional requirements|user stories|acceptance criteria|success (?:metrics|criteria)"
    r"|problem(?: statement)?"
    r"|(?:non-?)?goals|out of scope|open questions"
)
_MEETING = re.compile(
    r"(?<![a-z])(?:meetings?|minutes|notes|agenda|attend\w+|participants|present|sync|stand-?up|retro\w*|call"
    r"|action items)(?![a-z])",
    re.I,
)
_MANUAL_PART = re.compile(r".*constraints|(?:system|hardware|software|browser|minimum|build|runtime) requirements")
_GUIDE_NAME = re.compile(
    r"(?<![a-z])(?:(?:readme|install|contributing)$|(?:guide|tutorial|how-?to|runbook)(?![a-z]))", re.I
)
_SETUP_PART = re.compile(r"install\w*|usage|getting started|quick ?start|licen[sc]e|contributing")


def document_of(outline: Outline, path: str, digest: str = "") -> Document:
    """A source that is not one text has no digest of its own, and takes that of its passages."""
    digest = digest or decoding.digest(" ".join(passage.text for passage in outline.passages))
    _scrub(outline)
    if outline.source_type is None:
        outline.fields = header.fields_of(outline.passages) | outline.fields
        outline.title = header.title_of(outline)
    if header.is_template(outline.title, path):
        outline.passages, outline.fields, outline.bindings = [], {}, []
        if "template" not in path.lower():
            outline.warnings.append("its title says that it is a template; give it its own to have it read")
    source_type, extracted = _read(outline, path)
    date = header.date_of(outline, path)
    outline.warnings += binding_blocks.warnings_of_strays(outline.bindings, extracted.statements)
    for passage in outline.passages:
        if not passage.joints:
            passage.text = " ".join(passage.text.split())
    return Document(
        path,
        source_type,
        outline.title,
        date,
        digest,
        tuple(finished(statement, date, outline.title) for statement in extracted.statements),
        tuple({prose.text_key(item.text): item for item in reversed(extracted.action_items)}.values())[::-1],
        tuple(outline.passages),
        tuple(outline.warnings),
    )


def _read(outline: Outline, path: str) -> tuple[str, Extracted]:
    """The first family that knows the source reads it."""
    if outline.source_type:
        return outline.source_type, _extract(outline, outline.source_type)
    if instructions.is_instruction_file(path):
        return "instructions", Extracted(instructions.find_rules(outline.passages))
    if specs.is_working_file(path):
        return "document", Extracted()
    if specs.is_archived_change(path):
        outline.warnings.append("it is part of an archived change; what still holds of that is in openspec/specs")
        return "document", Extracted()
    if requirements := specs.read_requirements(outline.passages, path):
        return "prd", _extract(outline, "prd", requirements)
    if (records := rfc.read_record(outline, path)) is not None:
        return "rfc", Extracted([binding_blocks.attach_to_record(each, outline.bindings) for each in records])
    if (records := adr.read_records(outline, path)) is not None:
        return "adr", Extracted(records)
    source_type = "document" if specs.is_design_note(path) else _written_type(outline, path)
    if source_type == "document" and adr.is_index_page(path):
        outline.passages = _without_preamble(outline.passages)
    return source_type, _extract(outline, source_type)


def _without_preamble(passages: list[Passage]) -> list[Passage]:
    """Under the title of an index page, even the title `Decisions`, prose only says what the folder holds."""
    if not passages or topic_of(passages[0].text) is None:
        return passages
    end = next((index for index, each in enumerate(passages) if index and each.is_heading), len(passages))
    preamble = [each for each in passages[1:end] if each.role is not Role.PARAGRAPH or marker_in(each.text)]
    return [passages[0], *preamble, *passages[end:]]


def finished(statement: Statement, date: str | None, title: str | None) -> Statement:
    """Within the limits on length, and with what it takes from its document."""
    group = statement.feature_group or title
    quotation = _within_limit(" ".join(statement.quotation.split()))
    return replace(
        statement,
        text=prose.abridge(" ".join(statement.text.split()), prose.MAX_TEXT),
        quotation=quotation,
        speakers=tuple(filter(None, map(scrub_name, statement.speakers))),
        date=statement.date or date,
        feature_group=prose.abridge(re.sub(r"(?i)^[pb]rd(?: #?\d+)? ?[:–—-] ", "", group), 80) if group else None,
        paths=prose.named_paths(quotation),
        identifiers=prose.named_identifiers(quotation),
    )


def _within_limit(quotation: str) -> str:
    """A digest stands for what is cut, so that an edit there still changes the quotation."""
    if len(quotation) <= prose.MAX_QUOTATION:
        return quotation
    mark = f" [cut; {decoding.digest(prose.text_key(quotation))[:8]}]"
    return prose.abridge(quotation, prose.MAX_QUOTATION - len(mark)) + mark


def _scrub(outline: Outline) -> None:
    def clean(text: str) -> str:
        return scrub(decoding.tidy(text))

    for passage in outline.passages:
        # `jo@example.com: text` keeps a name to be its speaker.
        label, colon, rest = passage.text.partition(": ")
        is_address = colon and "@" in label and " " not in label
        passage.text = clean(scrub_name(label) + colon + rest if is_address else passage.text).strip()
        passage.speaker = passage.speaker and scrub_name(decoding.tidy(passage.speaker))[:80]
        passage.cells = {name: clean(cell) for name, cell in passage.cells.items()}
        passage.links = tuple(Link(clean(link.label), clean(link.target)) for link in passage.links)
    outline.passages = [passage for passage in outline.passages if passage.text]
    outline.fields = {name: clean(value) for name, value in outline.fields.items()}
    outline.title = outline.title and clean(outline.title)


def _written_type(outline: Outline, path: str) -> str:
    """Finds the speakers too, in all but a PRD, whose `Actor:` lines only look like turns."""
    names = [heading_name(each.text).casefold() for each in outline.passages if _may_be_heading(each)]
    file = PurePosixPath(path)
    own_name = f"{outline.title or ''} {file.stem}"
    is_meeting = bool(_MEETING.search(" ".join([own_name, *(name for name in outline.fields if name.count(" ") < 2)])))
    has_requirements = any(
        topic_of(name) in (Topic.REQUIREMENTS, Topic.ACCEPTANCE) and not _MANUAL_PART.fullmatch(name) for name in names
    )
    is_guide = bool(_GUIDE_NAME.search(own_name)) or any(map(_SETUP_PART.fullmatch, names))
    is_specified = any(map(_PRD_PART.fullmatch, names)) or any(
        re.search(r"(?i)\b(?:must|shall)\b", each.text) for each in outline.passages
    )
    if not is_meeting and (
        _PRD_NAME.search(f"{own_name} {file.parent.name}")
        or specs.has_numbered_requirements(outline.passages)
        or (has_requirements and is_specified and not is_guide)
    ):
        return "prd"
    if re.search(r"\bPRD\b|(?i:product requirements)", outline.title or "") and has_requirements:
        return "prd"
    dialogue.attribute(outline)
    is_meeting = is_meeting or bool(_MEETING.search(file.parent.name)) or any(map(_MEETING.fullmatch, names))
    return outline.source_type or ("notes" if is_meeting or not (names or is_guide) else "document")


def _may_be_heading(passage: Passage) -> bool:
    return passage.is_heading or (passage.role is Role.PARAGRAPH and topic_of(passage.text) is not None)


def _extract(outline: Outline, source_type: str, requirements: specs.Requirements | None = None) -> Extracted:
    status = outline.fields.get("status", "")
    if source_type == "prd" and standing_of(status) in ENDED:
        outline.warnings.append(f'its status is "{prose.abridge(status, 80)}", so nothing in it is a live decision')
        return Extracted()
    listed, passages = requirements or ([], outline.passages)
    extracted = find_stated(passages, source_type)
    outline.warnings += dict.fromkeys(extracted.warnings)
    if source_type == "prd":
        # A PRD is about one feature, and its headings are kinds of requirement.
        extracted.statements = [replace(statement, feature_group=None) for statement in extracted.statements]
    stated = _without_repeats(binding_blocks.attach_to_entries(listed + extracted.statements, outline))
    extracted.statements = stated + infer_candidates(extracted.remainder, stated, source_type)
    return extracted


def _without_repeats(statements: Iterable[Statement]) -> list[Statement]:
    """Minutes give a decision where it was made and again in a summary. Every key that is left is unique."""
    by_text: dict[tuple[Kind, str], Statement] = {}
    keys: set[str] = set()
    for statement in statements:
        text = prose.text_key(statement.text)
        if earlier := by_text.get((statement.kind, text)):
            by_text[statement.kind, text] = replace(
                earlier, speakers=earlier.speakers or statement.speakers, bindings=earlier.bindings + statement.bindings
            )
            continue
        if statement.key in keys:
            # A number like 68.1 is never used twice, so this is the same decision in other words.
            if re.search(r"decision \d+\.\d+$", statement.key):
                continue
            statement = replace(statement, key=text)
        keys.add(statement.key)
        by_text[statement.kind, text] = statement
    return list(by_text.values())
