"""What ADRs, RFCs and decision pages share: one decision, with a status, successors and rejected options."""

import re
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from bicameral.ledger.sources import prose
from bicameral.ledger.sources.dates import find_date
from bicameral.ledger.sources.model import Kind, Passage, Position, Role, Standing, Statement
from bicameral.ledger.sources.statements.header import HEADER_PASSAGES, fields_of
from bicameral.ledger.sources.statements.headline import headline, leaves_choice_open
from bicameral.ledger.sources.statements.options import rejected_options
from bicameral.ledger.sources.statements.record_parts import STATUS, part
from bicameral.ledger.sources.statements.status import (
    ENDED,
    lists_every_status,
    standing_of,
    succession_in,
    warnings_of_status,
)

# A file's one record is named by the file, so that no edit makes it another decision.
ONLY_RECORD = "adr"

_SERIES = (
    r"(?:(?:[A-Z]+-)?ADR(?:-[A-Z]+(?=-\d))?|RFC|[KP]EP|(?-i:[A-Z]{1,2}[EI]P)(?=[ _#-]*\d+(?::| [–—-] ))|DACI|Proposal"
    r"|(?:Architecture )?Decision(?: record)?)"
)
_TITLE_NUMBER = re.compile(
    rf"^(?:[\w ]{{1,30}} - (?={_SERIES}(?:[_-]\d|:)))?"  # The project's name.
    rf"(?:\[?{_SERIES}[ _#-]*\d*\]?\s*[:.–—-]\s*(?!\d+\b)|\[?{_SERIES}[ _#-]*\d+\]?\s*[:.–—-]?\s+"
    rf"|\d+\s*[.:–—-]\s+|\d+ )?"
    r"(?:\[[A-Z]+-\d+\] )?",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"[\[{<].*[\]}>]|(?:short |decision )?title(?: of .*)?|(?:adr )?template"
    r"|(?:\w+-|adr ?)?(?:nn+|xx+)(?:[.:]| [–—-]) .*|(?:[nx]|number)[.:] .*",
    re.IGNORECASE,
)
_PLAIN_STATUS = re.compile("status")
_STATUS_TAG = re.compile(r"accepted|approved|proposed|draft|rejected|deprecated|super[sc]ee?ded")
_DRAFT_FLAG = re.compile(
    r"(?:is ?)?(?:draft|wip): (?:true|yes|on|1)|(?:published|accepted|approved): (?:false|no|off|0)", re.IGNORECASE
)
_ENDED_WORD = r"(?:rejected|withdrawn|abandoned|declined)"
_ENDED_IN_TITLE = re.compile(rf"[\[(]{_ENDED_WORD}[\])]|^{_ENDED_WORD}:", re.IGNORECASE)
_ENDED_IN_NOTICE = re.compile(
    r"\W*(?:(?:note|update|warning)\W+)?this (?:adr|rfc|[a-z]{1,2}[ei]p|proposal|decision)"
    rf" (?:is|was|has been) {_ENDED_WORD}\b(?! (?:in part|at first|initially))(?!.*\b(?:but|then|later)\b)",
    re.IGNORECASE,
)
_SLUG = re.compile(r"\d{2,4}[_-](?P<words>[a-z][a-z\d]*(?:[_-][a-z\d]+)+)")
_RELATIONS = ("superseded by", "superceded by", "replaced by", "supersedes", "replaces")


class Draft(NamedTuple):
    """What a family of records finds in its own way."""

    title: str  # Without its number.
    passages: list[Passage]
    fields: dict[str, str]
    body: list[Passage]  # The part that states the decision.
    choice: str
    people: str


def record_of(draft: Draft, warnings: list[str]) -> Statement | None:
    """None for a template."""
    title, passages, fields, body, choice, people = draft
    stated = _status_passages(passages, fields)
    status = "\n".join(f"[ ] {each.text}" if _is_unmarked(each) else each.text for each in stated)
    if _PLACEHOLDER.fullmatch(title) or lists_every_status(status.partition("\n")[0]):
        return None
    relations = [
        Passage(f"{name} {fields[name]}") for name in _RELATIONS if re.match(r"\D{0,8}\d|/\S+\d", fields.get(name, ""))
    ]
    succession = succession_in(stated + relations, passages)
    if succession.successors:
        standing = Standing.SUPERSEDED
    elif stated:
        standing = standing_of(status)
        warnings += warnings_of_status(status)
    else:
        standing = _standing_in_notice(title, passages) or _standing_in_tags(fields)
    if standing is Standing.ACCEPTED and (mark := _draft_mark(fields)):
        standing = Standing.PROPOSED
        warnings.append(f'it is accepted but also marked "{mark}", so it ratifies nothing; remove one of the two')
    if succession.is_partly_superseded:
        warnings.append("it is superseded only in part, so it stays live; amend it to say what still holds")
    # With no Decision section, the title is the decision and what stands under it is its substance.
    quoted = body or list(takewhile(lambda each: not each.is_heading, passages[1:]))
    record = Statement(
        Kind.DECISION,
        headline(title, choice),
        ONLY_RECORD,
        " ".join(each.text for each in quoted if body or _is_substance(each)) or title,
        (body or passages)[0].place if passages else Position(),
        speakers=tuple(name for name in re.split(r"\s*(?:[,;]|\band\b)\s*", people) if prose.words(name)),
        date=find_date(fields.get("accepted date") or fields.get("date") or status),
        feature_group=title,
        standing=standing,
        successors=succession.successors,
        predecessors=succession.predecessors,
        rejected_options=rejected_options(passages, choice or title, body),
    )
    return as_candidate(record) if leaves_choice_open(body, standing) else record


def as_candidate(record: Statement) -> Statement:
    """For a person to judge, unless its life has ended and nobody need."""
    return record if record.standing in ENDED else replace(record, kind=Kind.CANDIDATE, standing=Standing.STATED)


def without_number(title: str) -> str:
    if slug := _SLUG.fullmatch(title):
        return prose.capitalise(re.sub("[_-]", " ", slug["words"]))
    return _TITLE_NUMBER.sub("", title).strip().rstrip(".")


def first_field(fields: dict[str, str], *names: str) -> str:
    return next((fields[name] for name in names if name in fields), "")


def status_field(fields: dict[str, str]) -> str:
    return fields.get("status") or next((value for name, value in fields.items() if STATUS.fullmatch(name)), "")


def _draft_mark(fields: dict[str, str]) -> str:
    """A site generator's flag, or a tag, by which a page isn't final whatever its status says."""
    for name, value in fields.items():
        if _DRAFT_FLAG.fullmatch(f"{name}: {value.partition('#')[0].strip()}"):
            return f"{name}: {value}"
    return "tags: draft" if "draft" in _tags(fields) else ""


def _tags(fields: dict[str, str]) -> list[str]:
    return [each.strip("[]\"' ") for each in fields.get("tags", "").lower().split(",")]


def _is_unmarked(passage: Passage) -> bool:
    """An empty box, or a step with no date yet in a table of the record's history."""
    return passage.is_unticked or (passage.cells.get("date") == "" and "status" in passage.cells)


def _standing_in_notice(title: str, passages: list[Passage]) -> Standing | None:
    """A record with no status may be marked as given up, in its title or just under it."""
    notices = (_ENDED_IN_NOTICE.match(each.text) for each in passages[:4] if each.role is not Role.CODE)
    return Standing.REJECTED if _ENDED_IN_TITLE.search(title) or any(notices) else None


def _standing_in_tags(fields: dict[str, str]) -> Standing:
    """Most tags are topics, as `active` and `dropped` may be."""
    return standing_of(", ".join(filter(_STATUS_TAG.fullmatch, _tags(fields))))


def _is_substance(passage: Passage) -> bool:
    is_status = standing_of(passage.text[:20]) is not Standing.STATED
    return passage.role is not Role.ROW and not is_status and not fields_of([passage])


def _status_passages(passages: list[Passage], fields: dict[str, str]) -> list[Passage]:
    # `State` names a record's status only where nothing is called `Status`.
    status, section = status_field(fields), part(passages, _PLAIN_STATUS) or part(passages, STATUS)
    section = [each for each in section if each.role is not Role.CODE]
    if not status or (section and section[0].text == status):
        return section
    links = tuple(link for each in passages[:HEADER_PASSAGES] if status in each.text for link in each.links)
    return [Passage(status, links=links), *section]
