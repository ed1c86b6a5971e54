"""What a source says about itself: its fields, title and date."""

import re
from itertools import chain, takewhile
from pathlib import PurePosixPath

from bicameral.ledger.sources.dates import find_date, rival_dates
from bicameral.ledger.sources.labels import field_name, split_label, topic_of
from bicameral.ledger.sources.model import Outline, Passage, Role

HEADER_PASSAGES = 25  # A source gives its own fields among so many.
_DATE_FIELDS = (
    "accepted date", "decision date", "date", "meeting date", "meeting date/time", "date/time", "date and time", "when",
    "datum", "fecha", "дата", "日付", "日時", "日期", "created", "created date", "creation date", "start date",
    "proposed date", "revdate", "ms.date",
    "last updated", "updated",
)  # fmt: skip
_TEMPLATE_WORDS = frozenset(
    ["template", "adr", "madr", "nygard", "architecture", "architectural", "decision", "record", "prd", "product",
     "requirements", "document", "meeting", "notes", "minutes", "agenda", "short", "minimal", "bare", "xxx", "xxxx",
     "nnnn", "rfc", "kep", "pep"]
)  # fmt: skip
_UNFILLED_TITLE = re.compile(r"[\w ]{1,40}: \[(?:[A-Z]+[ _])*(?:FEATURE|NAME|TITLE)\]")
_FIRST_OF_SERIES = re.compile(r"(?<![a-z\d])(?:0+|n{3,}|x{3,})[ _-](?:[a-z]+[ _-])?template$", re.IGNORECASE)


def fields_of(passages: list[Passage]) -> dict[str, str]:
    """`Status: accepted` and its like, from lines, bullets and tables near the top."""
    fields: dict[str, str] = {}
    head = passages[:HEADER_PASSAGES]
    for index, passage in enumerate(head):
        for name, value in _pairs(passage):
            if value := value or _items_under(passage, head[index + 1 :]):
                fields.setdefault(field_name(name.rstrip(":")), value)
    return fields


def title_of(outline: Outline) -> str | None:
    heading = _opening_heading(outline.passages[:5])
    if heading and heading.casefold() in ("meta", "metadata"):
        heading = outline.fields.get("name")
    # A copy of a template may keep the template's title in its front matter.
    declared = None if heading and is_template(outline.fields.get("title"), "") else outline.fields.get("title")
    return outline.title or declared or heading or outline.fields.get("page title")


def is_template(title: str | None, path: str) -> bool:
    """`adr-template.md` and `Meeting Notes Template` are forms to fill in. `Email template` is a subject."""
    file = PurePosixPath(path)
    names = ({*re.findall(r"[^\W\d_]+", name.lower())} for name in (title or "", file.stem))
    is_plain_name = any("template" in words and words <= _TEMPLATE_WORDS for words in names)
    is_first_of_series = bool(
        _FIRST_OF_SERIES.search(file.stem) or re.fullmatch(r"0+-(?:example|template)", file.parent.name)
    )
    is_unfilled = bool(_UNFILLED_TITLE.fullmatch(title or ""))
    return is_plain_name or is_unfilled or is_first_of_series


def date_of(outline: Outline, path: str) -> str | None:
    """Adds a warning to the outline if the date could be either of two."""
    stated = [outline.fields[name] for name in _DATE_FIELDS if name in outline.fields]
    opening = [each.text for each in outline.passages[:3] if len(each.text) < 80 and not each.speaker]
    file = PurePosixPath(path)
    others = [outline.title or "", outline.fields.get("page title", ""), *opening, file.name, file.parent.name]
    if stated and (readings := rival_dates(stated[0])):
        if settled := next((date for date in map(find_date, others) if date in readings), None):
            return settled
        outline.warnings.append(
            f"its date, {stated[0]}, is {' or '.join(readings)}; write it that way to have it recorded"
        )
        return None
    spoken = (each.date for each in outline.passages)
    return next(filter(None, chain(map(find_date, stated), spoken, map(find_date, others))), None)


def _opening_heading(opening: list[Passage]) -> str | None:
    headings = [each for each in opening if each.is_heading and not re.fullmatch(r"(?i)\W*notes", each.text)]
    if not headings:
        return None
    heading, top = headings[0], opening[0]
    # Note-takers paste the title as a plain line, above minor headings.
    is_plain_title = top.role is Role.PARAGRAPH and re.fullmatch(r"\w[^:.]{2,80}", top.text) and not find_date(top.text)
    if heading.depth > 2 and is_plain_title:
        return top.text
    is_part = topic_of(heading.text) or re.match(r"(?i)(status|context|agenda)\b", heading.text)
    return None if is_part else heading.text


def _items_under(label: Passage, following: list[Passage]) -> str:
    items = takewhile(lambda each: each.role is Role.ITEM and each.depth > label.depth, following)
    return ", ".join(each.text for each in items if not each.is_unticked)


def _pairs(passage: Passage) -> list[tuple[str, str]]:
    if passage.role is Role.ROW:
        cells = passage.text.split(" | ")
        if len(cells) == 2 and cells[1].lower() not in ("date", "status"):
            return [(cells[0], cells[1]), *passage.cells.items()]
        return list(passage.cells.items())
    if passage.role is Role.CODE or passage.speaker:
        return []
    return [labelled for part in re.split(r" [|·] ", passage.text) if (labelled := split_label(part))]
