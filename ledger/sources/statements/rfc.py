"""RFCs, KEPs, PEPs and their like. Each is one decision, however many requirements and questions it discusses."""

import re
from itertools import takewhile
from pathlib import PurePosixPath

from bicameral.ledger.sources.model import Outline, Passage, Statement
from bicameral.ledger.sources.prose import words
from bicameral.ledger.sources.statements.adr import is_about_a_meeting, is_named_as_adr
from bicameral.ledger.sources.statements.header import fields_of
from bicameral.ledger.sources.statements.headline import choice_in, commitments_in, proposal_in
from bicameral.ledger.sources.statements.record_parts import STATUS, headings_of, own_design, part, part_name
from bicameral.ledger.sources.statements.records import (
    Draft,
    as_candidate,
    first_field,
    record_of,
    status_field,
    without_number,
)
from bicameral.ledger.sources.statements.specs import has_numbered_requirements, is_design_note
from bicameral.ledger.sources.statements.status import is_bare_status

_OWN_FIELDS = frozenset(["pep", "kep number", "rfc pr", "rfc", "eip", "bip", "nep"])
_NUMBERED = re.compile(r"\[?(?:rfc|rfd|[kp]ep)[ _#-]*(?:\d|:|\])|proposal: ", re.IGNORECASE)
# Each project has its own letters for its enhancement or improvement proposals.
_OWN_SERIES = re.compile(r"\[?(?!STEP|PREP|TIP)(?P<letters>[A-Z]{1,2}[EI]P)[ _#-]*(?P<number>\d+)")
_MOTIVATION = re.compile(r"(?:\w+ and )?motivation\b.*")
_ARGUMENT = re.compile(rf"abstract|{_MOTIVATION.pattern}|rationale|specification")
_FOLDERS = re.compile(r"(?:\w+[_-])?rfcs?|rfd|[kp]eps|proposals|enhancements", re.IGNORECASE)
_IN_A_SERIES = re.compile(r"(?!20[0-4]\d)(?P<number>\d{2,4})[_-][a-z]", re.IGNORECASE)  # Not by year.
_OTHER_SERIES = re.compile(
    r"_?(?:blog|post|new|article|release|changelog|tutorial|course|lesson|chapter|exercise|guide|issue|ticket|task|bug"
    r"|error)s?|release[_-]notes",
    re.IGNORECASE,
)
_MAIN_FILES = ("readme", "index", "proposal")
_SPEC_NAME = re.compile(r"(?<![a-z])(?:prds?|product requirements)(?![a-z])|(?:^|/)spec(?:s/|\.md)", re.IGNORECASE)
_SUMMARY = re.compile(r"summary(?: and motivation)?|abstract|tl;? ?dr|executive summary|synopsis")
_NO_TITLE = ("motivation", "proposal", "table of contents")
_DECISION = re.compile(r"decision(?: outcome)?")
_PROPOSAL = re.compile(r"proposal|proposed (?:solution|change|design)s?|introduction|overview")
_INTRODUCTION = re.compile(r"introduction|overview")
# Where a summary is vague, the first of these that the record has goes on to say what it proposes.
_DESIGN = (
    re.compile(r"proposal|proposed (?:solution|change|design|enhancement)s?(?::.*)?"),
    re.compile(r"(?:detailed )?(?:design|explanation)|solution|design details|specification|guide-level explanation"),
)
_TEMPLATE_PART = re.compile(
    r"drawbacks|detailed (?:design|explanation)|(?:guide|reference)-level explanation|rationale and alternatives"
    r"|unresolved questions.*|prior art.*|future possibilities|rejected ideas|graduation criteria|how we teach this"
)
_WEIGHING = re.compile(
    r".*\b(?:alternatives?|rationale|trade-?offs|drawbacks|pros and cons|prior art|compatibility|non-? ?goals"
    r"|(?:open|unresolved|answered) (?:questions|issues))\b.*"
)


def read_record(outline: Outline, path: str) -> list[Statement] | None:
    """None if the source is not an RFC, and nothing if it is their template."""
    file, passages = PurePosixPath(path), outline.passages
    is_sure = _is_rfc(outline, file)
    if not (is_sure or _is_numbered_proposal(outline, file)):
        return None
    is_sure = is_sure or _makes_a_case(headings_of(passages))
    fields = dict(outline.fields)
    if status_field(fields).casefold() == "moved" and not headings_of(passages):
        outline.warnings.append("it only says where the record has moved to; ingest that one")
        return []
    if not status_field(fields):
        # Some projects move an RFC from folder to folder as its status changes.
        folder = (file.parent.parent if file.stem.lower() in _MAIN_FILES else file.parent).name
        by_place = folder if is_bare_status(folder) and not _headed(passages, STATUS) else ""
        fields["status"] = fields.get("stage") or by_place
    # An RFC is long, and a `Status` somewhere in it may be a field of the API that it describes.
    own = _without_stray_status(passages)
    title = without_number(_title(outline, file))
    summary, decision = _headed(passages, _SUMMARY), _headed(passages, _DECISION)
    body = decision or summary or _headed(passages, _PROPOSAL)
    design = decision or next(filter(None, (_headed(passages, name) for name in _DESIGN)), [])
    opening = summary or _headed(passages, _INTRODUCTION) or _under_the_title(passages)
    motivation = _headed(passages, _MOTIVATION)
    choice = proposal_in(title, opening, design, motivation) or choice_in(title, decision, passages)
    choice = choice or ("" if summary else proposal_in(title, body, [], motivation))
    choice = choice or commitments_in(title, own_design(passages))
    people = first_field(fields, "deciders", "approvers", "pep delegate", "bdfl delegate")
    record = record_of(Draft(title, own, fields, body, choice, people.replace("TBD", "")), outline.warnings)
    return [record if is_sure else as_candidate(record)] if record else []


def _is_rfc(outline: Outline, file: PurePosixPath) -> bool:
    headings, fields = headings_of(outline.passages), outline.fields
    has_summary = any(_SUMMARY.fullmatch(name) or _MOTIVATION.fullmatch(name) for name in headings)
    has_summary |= "detailed design" in headings
    has_status = bool(status_field(fields)) or "status" in headings
    if _OWN_FIELDS & fields.keys() and (has_summary or has_status) and "attendees" not in fields:
        return True
    if is_named_as_adr(outline, file) or is_about_a_meeting(outline):
        return False
    is_named = any(_NUMBERED.match(name) for name in (outline.title or "", file.name))
    is_placed = any(map(_FOLDERS.fullmatch, file.parent.parts)) and bool(re.search(r"\d", file.stem + file.parent.name))
    if is_named or is_placed:
        return has_summary or has_status
    if _is_of_a_lettered_series(outline, file):
        return True
    parts = sum(bool(_TEMPLATE_PART.fullmatch(name)) for name in headings)
    return any(map(_MOTIVATION.fullmatch, headings)) and parts + any(map(_SUMMARY.fullmatch, headings)) > 1


def _is_of_a_lettered_series(outline: Outline, file: PurePosixPath) -> bool:
    """A ticket's key or a product (`SHIP-12`, `ZIP 64`) may look the same, so it must argue as a proposal does."""
    names = [outline.title or "", _first_heading(outline), file.name.upper()]
    names += (f"{name.upper()} {value}" for name, value in outline.fields.items())
    numbered = list(filter(None, map(_OWN_SERIES.match, names)))
    arguments = {name for name in headings_of(outline.passages) if _ARGUMENT.fullmatch(name)}
    if not (numbered and arguments):
        return False
    is_padded = any(each["number"].startswith("0") for each in numbered)
    names_itself = re.compile(rf"\b[Tt]his (?:{'|'.join({each['letters'] for each in numbered})})\b(?![ _#-]*\d)")
    return is_padded or len(arguments) > 1 or any(names_itself.search(each.text) for each in outline.passages)


def _is_numbered_proposal(outline: Outline, file: PurePosixPath) -> bool:
    """In a numbered series, whatever its name, it argues for a change. A spec or a PRD is numbered too."""
    headings = headings_of(outline.passages)
    # What lies beside a proposal in its folder is not another.
    is_main_file = file.stem.lower() in _MAIN_FILES or {*words(file.stem)} & {*words(file.parent.name)}
    numbered = _IN_A_SERIES.match(file.name) or (_IN_A_SERIES.match(file.parent.name) if is_main_file else None)
    if not numbered or {"decision", "context"} & {*headings} or has_numbered_requirements(outline.passages):
        return False
    if _SPEC_NAME.search(f"{file} {outline.title}") or is_design_note(str(file)):
        return False
    if is_named_as_adr(outline, file) or is_about_a_meeting(outline):
        return False
    if any(map(_OTHER_SERIES.fullmatch, file.parent.parts[-2:])):
        return False
    # Lessons and chapters have a motivation too, but are not numbered by the hundred.
    return any(map(_DESIGN[0].fullmatch, headings)) or (
        len(numbered["number"]) > 2 and any(map(_MOTIVATION.fullmatch, headings))
    )


def _makes_a_case(headings: list[str]) -> bool:
    """A lesson has a motivation too, and a ticket a proposed solution."""
    has_both = any(map(_MOTIVATION.fullmatch, headings)) and any(map(_DESIGN[0].fullmatch, headings))
    return has_both or any(map(_WEIGHING.fullmatch, headings))


def _title(outline: Outline, file: PurePosixPath) -> str:
    """Rust's have no title but their file's name."""
    title = outline.title or ""
    if " " not in title and _OWN_SERIES.match(heading := _first_heading(outline)):
        # Its front matter gives only a slug.
        return heading
    if title and not (_SUMMARY.fullmatch(title.casefold()) or title.casefold() in _NO_TITLE):
        return title
    name = file.parent.name if file.stem.lower() in _MAIN_FILES else file.stem
    spaced = re.sub(r"[-_]", " ", re.sub(r"^\d+[-_]", "", name))
    return spaced[:1].upper() + spaced[1:]


def _first_heading(outline: Outline) -> str:
    return next((each.text for each in outline.passages[:5] if each.is_heading), "")


def _under_the_title(passages: list[Passage]) -> list[Passage]:
    """A summary needs no heading of its own."""
    start = next((index for index, each in enumerate(passages) if each.is_heading), len(passages))
    if start == len(passages) or _MOTIVATION.fullmatch(part_name(passages[start])):
        return []
    lead = takewhile(lambda each: not each.is_heading, passages[start + 1 :])
    return [each for each in lead if not fields_of([each])]


def _headed(passages: list[Passage], name: re.Pattern[str]) -> list[Passage]:
    has_heading = any(map(name.fullmatch, headings_of(passages)))
    return part(passages, name) if has_heading else []


def _without_stray_status(passages: list[Passage]) -> list[Passage]:
    """Its own status comes before its motivation, or under a heading of the same rank."""
    motivation = next(
        (each for each in passages if each.is_heading and part_name(each) in ("motivation", "rationale")),
        None,
    )
    if motivation is None:
        return passages
    start = passages.index(motivation)
    later = (
        each
        for each in passages[start:]
        if not STATUS.fullmatch(part_name(each)) or (each.is_heading and each.depth <= motivation.depth)
    )
    return [*passages[:start], *later]
