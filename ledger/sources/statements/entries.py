"""One list item, table row or paragraph of a section, as the text that it states."""

import re
from typing import NamedTuple

from bicameral.ledger.model import RejectedOption
from bicameral.ledger.sources import prose
from bicameral.ledger.sources.dates import find_date
from bicameral.ledger.sources.labels import TO_BE_DECIDED, split_label
from bicameral.ledger.sources.model import Passage, Role, Standing
from bicameral.ledger.sources.statements.sections import Section


class Entry(NamedTuple):
    text: str
    quotation: str
    own_id: str | None = None
    status: str = ""
    answer: str | None = None
    owner: str | None = None
    date: str | None = None
    standing: Standing = Standing.STATED
    rejected_options: tuple[RejectedOption, ...] = ()


_OWN_ID = re.compile(
    r"[`\[(]?(?P<id>[A-Z]{1,6}(?:-[A-Z]{1,8})?-?\d{1,5}(?:\.\d+)*[a-z]?)(?:[`\])]?(?: \([^()]{1,30}\))?"
    r"(?:[:.]| [-–—])|[`\])]|(?<=-\d)|(?<=-\d\d)|(?<=-\d\d\d))\s+"
)
# The likeliest first.
_TEXT_COLUMNS = (
    "decision resolution requirement question action task description story statement summary title item what".split()
)
_WORDS_OF_A_STATEMENT = 8
_NOT_TEXT_COLUMN = re.compile(
    r"\b(?:id|no|number|date|type|status|maker|owner)s?\b|#"
    r"|\b(?:related|linked|previous|prior|parent|super[sc]ee?d\w+) (?:decision|requirement|question)"
)
_HOLDS_THE_DECISION = re.compile(rf"(?:\w+ )?(?:{'|'.join(_TEXT_COLUMNS)}|choice|chosen|details)s?(?: text| made)?")
# Not `Related decisions` or `Superseding decision`, which most rows leave blank.
_OWN_DECISION_COLUMN = re.compile(r"(?:(?:the|our|final|key|team|design|technical|architectur\w+) )?decision")
_STATUS_COLUMN = r"status|\bstate\b"
_ANSWER_COLUMN = rf"^(?!.*(?:{_NOT_TEXT_COLUMN.pattern}|\bby$))(?:answer|resolution|decision)"
_OWNER_COLUMN = r"^(?!super[sc]ee?ded|replaced|needed|due).*(?:owner|\bwho|\bby$|maker|assignee)"
_DATE_COLUMN = r"^(?:(?:decision|meeting) )?date"
_ANSWER = re.compile(
    r"(?:^|\s)(?:[-–—→(]+ ?)?(?:(?:resolved|answered|answer|decided|decision|resolution|(?-i:A))(?: \([^()]*\))?"
    r"(?::| [-–—]) ?)(?P<answer>.+)",
    re.I,
)
_CLOSED = re.compile(
    r"^\[x\] |^✅ ?|[\[(](?:resolved|answered|closed)[\])]|^(?:resolved|answered)\b:?|(?:[-–—] |✅ ?)resolved\.?$"
    r"|\b(?-i:RESOLVED)\b",
    re.I,
)
_ASIDES = re.compile(
    r"(?<=[.;]) (?:Verification|Rationale|Imposing source|Source|Covers|Status|Priority|Owner"
    r"|Acceptance(?: criteria)?): "
)
_EMPTY = re.compile(
    rf"(?:none|n/?a|todo|nothing|pending|not yet|see (?:above|below)|{TO_BE_DECIDED})"
    r"(?: (?:yet|today|so far|recorded|made|noted|reached|at this time|this (?:week|time|meeting)))*"
    r"|(?:currently |there are )?(?:none|nothing)(?:[,.;:]| (?:that|at|for|known|so|yet|currently|really"
    r"|right|identified"
    r"|remain\w*|outstanding|open|left|as|in this|I)\b).{0,80}|(?:all|everything) .{0,40}(?:resolved|answered"
    r"|settled)\b.{0,40}"
    r"|(?:there (?:were|are|was) )?no (?:\w+ ){0,2}(?:decisions?|questions|resolutions?|action items"
    r"|conclusion)\b.{0,50}"
    r"|[\[{<].*[\]}>]|[\w ]{1,40}: \[[A-Za-z][^\[\],\"]*\]"
    r"|[\w ]{1,40} (?:MUST|SHALL|SHOULD) (?:be able to )?\[(?!NEEDS )[^\[\]]*\](?: \[[^\[\]]*\])?"
    r"|.{0,200}\[(?!NEEDS )[^\[\]]{1,60}, e\.g\.,? \"[^\[\]]*\].*"
    r"|(?:decision|question|requirement|item) #?\d|https?://\S+",
    re.IGNORECASE,
)
_UNDECIDED = re.compile(
    rf"\W*(?:(?:deferred|postponed|tabled|parked|pending|{TO_BE_DECIDED})(?: ?[:,(]| [-–—] "
    r"| (?:to|until) (?:the )?next (?:week|meeting|call|time))"
    r"|not (?:yet )?(?:made|decided|reached|taken)\b|next meeting\b"
    r"|we (?:did|could|have)(?: not|n['’]t)(?: yet)? (?:agreed?|decided?|reach(?:ed)?)\b)"
    rf"|[^:]{{1,60}}: (?:{TO_BE_DECIDED})\W*$",
    re.IGNORECASE,
)
_GONE = r"(?:removed|deleted|dropped|withdrawn|cancell?ed|deprecated|obsolete)"
_MARKED_GONE = re.compile(
    rf"[^\w\[(]*(?:[A-Z]{{1,6}}-[\d.]+[a-z]?:? *)?(?:[\[(]{_GONE}\b[^\[\]()]*[\])]|(?-i:{_GONE.upper()})\b)", re.I
)
_HEADS_WHAT_IS_GONE = re.compile(rf"\W*{_GONE}(?: requirements?)?|.*[\[(]{_GONE}[\])]", re.IGNORECASE)
_DETAIL = re.compile(
    r"actors?|trigger|(?:expected )?outcome|rationale|reason(?:ing)?|why|context|impact|owner|date|status"
    r"|priority|notes?|source"
    r"|verification|acceptance(?: criteria)?|alternatives?(?: considered)?|trade-?offs?|pros|cons"
    r"|(?:product )?goals?|examples?|implementation(?: details| notes)?|consequences|benefits|risks|migration"
    r"|(?:rejected|considered) (?:alternatives?|options?)|why .{1,40}|理由|根拠|代替案(?:検討)?",
    re.IGNORECASE,
)


def entry_of(section: Section) -> Entry:
    passage = section.passage
    if passage.role is Role.ROW:
        return _row(passage)
    details = [each.text for each in section.passages_below]
    text = re.sub(r"^(?:\[[xX]\] |[✅✔☑]\ufe0f? ?)", "", passage.text)
    own_id, text = split_id(text)
    if text.endswith(":") and details:
        text = f"{text} {'; '.join(each.passage.text.rstrip('.;,') for each in section.children)}"
    return Entry(_ASIDES.split(text)[0], " ".join([passage.text, *details]), own_id)


def question_of(section: Section) -> Entry:
    """Its status is `resolved` if the entry is marked so, and it then carries the answer if there is one."""
    entry = entry_of(section)
    if section.passage.role is Role.ROW:
        return entry
    head, mark, tail = entry.text.partition("?")
    if not mark and (inline := _ANSWER.search(head)):
        head, mark, tail = head[: inline.start()], ":" if inline.start() else "", head[inline.start() :]
    answers = (_ANSWER.search(tail), *(_ANSWER.match(each.passage.text) for each in section.children))
    if (found := next(filter(None, answers), None) or _ANSWER.match(entry.text)) and says_something(found["answer"], 1):
        question = "" if found.string == entry.text else _CLOSED.sub("", head + mark).strip()
        return entry._replace(text=question, status="resolved", answer=found["answer"].rstrip(")"))
    if _CLOSED.search(section.passage.text):
        return entry._replace(
            text=_CLOSED.sub("", head + mark).strip(),
            status="resolved",
            answer=_CLOSED.sub("", tail).strip(" -–—") or None,
        )
    return entry


def split_id(text: str) -> tuple[str | None, str]:
    found = _OWN_ID.match(text)
    # S3 and SHA-256 start sentences too: an id is set off by a mark, or followed by a capital.
    if not found or (found[0].strip() == found["id"] and not text[found.end() :][:1].isupper()):
        return None, text
    return found["id"], text[found.end() :]


def says_something(text: str, least_words: int = 2) -> bool:
    return len(prose.words(text)) >= least_words and not _EMPTY.fullmatch(text.strip(" .!-–—_*()"))


def is_undecided(text: str) -> bool:
    """Listed with the decisions, to say that there is none yet."""
    return bool(_UNDECIDED.match(text))


def lacks_its_decision(row: Passage) -> bool:
    """Its column for the decision is blank, and its other cells only say who, when or why."""
    texts = {name: cell for name, cell in row.cells.items() if _HOLDS_THE_DECISION.fullmatch(name)}
    return any(map(_OWN_DECISION_COLUMN.match, texts)) and not any(texts.values())


def is_removed(passage: Passage) -> bool:
    """A spec keeps a requirement that it dropped, with a mark, so that the others keep their numbers."""
    is_heading_of_such = passage.is_heading and _HEADS_WHAT_IS_GONE.fullmatch(passage.text)
    return bool(is_heading_of_such or _MARKED_GONE.match(passage.text))


def is_signpost(passage: Passage) -> bool:
    """An entry of an index or a table of contents, which only points at the real thing."""
    local = [
        link for link in passage.links if re.search(r"^#|^(?!https?:).*\.(?:md|rst|adoc|html)(?:#|$)", link.target)
    ]
    pointing = sum(len(link.label) for link in local)
    return bool(local) and (
        passage.role is Role.ROW or pointing * 2 > len(passage.text) or passage.text.startswith(local[0].label)
    )


def is_detail(passage: Passage) -> bool:
    """`Rationale: ...` and its like, which belong to the entry above."""
    labelled = split_label(passage.text)
    return bool(labelled and _DETAIL.fullmatch(labelled.label))


def _row(row: Passage) -> Entry:
    def column(pattern: str) -> str | None:
        return next(
            (cell for name, cell in row.cells.items() if re.search(pattern, name) and says_something(cell, 1)), None
        )

    prose_cells = {
        name: cell
        for name, cell in row.cells.items()
        if cell.strip("0123456789.") and not _NOT_TEXT_COLUMN.search(name)
    }
    # `Decision` comes before `Decision rationale`, wherever each stands.
    by_exactness = sorted(prose_cells, key=lambda name: name not in _TEXT_COLUMNS)
    named = [name for wanted in _TEXT_COLUMNS for name in by_exactness if wanted in name]
    questions = [name for name in named if "question" in name]
    name = next(iter(questions or named), None) or max(prose_cells, key=lambda name: len(prose_cells[name]), default="")
    own_id, text = split_id(prose_cells.get(name, ""))
    parts = [text, column("^(?:choice|chosen)")]
    if len(prose.words(text)) < 4:
        parts = [column(r"^(?:topic|area|feature)$"), text, column("^(?:choice|chosen|description|details)")]
    text = ": ".join(filter(None, dict.fromkeys(parts)))
    if not named and len(prose_cells) > 1 and len(prose_cells[name].split()) < _WORDS_OF_A_STATEMENT:
        # No cell says it alone, as in a table of conditions and their results.
        text = "; ".join(f"{prose.capitalise(each)}: {cell}" if each else cell for each, cell in prose_cells.items())
    first = next(iter(row.cells.values())).strip("`")
    own_id = own_id or (first if _OWN_ID.fullmatch(f"{first}: ") else None)
    status = column(_STATUS_COLUMN) or ""
    in_status = _ANSWER.search(status)
    answer = column(_ANSWER_COLUMN) or (in_status["answer"] if in_status else None)
    answer = answer if questions else None
    if re.match(r"(?i)won['’]?t|dropped|cut\b|out of scope", column("priority|moscow") or ""):
        status = "dropped"
    status = status or ("resolved" if answer else "")
    return Entry(text, row.text, own_id, status, answer, column(_OWNER_COLUMN), find_date(column(_DATE_COLUMN) or ""))
