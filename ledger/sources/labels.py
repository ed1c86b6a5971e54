"""The `Label: text` lines that notes, minutes and transcripts are made of."""

import re
from enum import Enum, auto
from typing import NamedTuple

from bicameral.ledger.sources.dates import find_date

CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?: ?[AaPp][Mm])?"
# What a chat may put before the time of an older message.
DAY = r"(?:Today|Yesterday|[A-Z][a-z]{2,5}day|[A-Z][a-z]{2} \d\d?(?:st|nd|rd|th)?) at |\d{1,4}[-/.]\d\d?[-/.]\d{1,4},? "
# What people write where the choice will go.
TO_BE_DECIDED = r"tb[acd]|undecided|to be (?:decided|determined|confirmed)"


class Topic(Enum):
    """What a heading or a label says is under it."""

    DECISIONS = auto()
    DECISIONS_AND_ACTIONS = auto()
    CONCLUSION = auto()
    QUESTIONS = auto()
    ACTIONS = auto()
    REQUIREMENTS = auto()
    ACCEPTANCE = auto()
    EXCLUSIONS = auto()
    NOT_DECIDED_HERE = auto()


class Labelled(NamedTuple):
    label: str
    text: str


_LABELLED = re.compile(r"(?P<label>[^\s:：][^:：]{0,70}?) ?(?::(?:\s+|$)|：\s*)(?P<text>.*)", re.DOTALL)
_NUMBERING = re.compile(r"^[^\w`\"“'(\[@$.]*(?:(?:\d+(?:\.\d+)*[.):]|\d+(?:\.\d+)+|\d\d?|[IVX]+\.)\s+)?")
_DECISIONS = (
    r"(?:(?:key|main|major|final|design|technical|product|architectur(?:e|al)|meeting|team|important|recorded|our"
    r"|summary of|list of) ){0,2}(?:decisions?|resolutions?|agreements)(?: (?:log|summary|(?:from )?today"
    r"|(?:made|taken|reached)(?: (?:today|so far|(?:during|in|at|on|this) .{1,30}))?"
    r"|so far|items?|(?:and|&) (?:rationale|outcomes|agreements)))?"
    r"|(?:here(?: is|['’]s) )?(?:what )?(?:we |was )?(?:decided|agreed)(?: items| points|(?: on| to)? the following)?"
    r"|the following decisions were (?:made|taken)|resolved(?: questions)?"
    r"|entscheidung(?:en)?|beschl(?:uss|üsse)|décisions?(?: prises)?|decisi(?:ón|ones|oni)|acuerdos|decis(?:ão|ões)"
    r"|besluiten|решени[ея]|決定(?:事項)?|决定|决议|결정 ?사항"
)
_ACTIONS = (
    r"(?:summary of |suggested |new )?(?:action(?:able)? (?:items?|points)|actions|next steps|to-?dos?|follow[- ]ups?)"
)
_TOPICS = [
    (topic, re.compile(pattern))
    for topic, pattern in (
        (
            Topic.NOT_DECIDED_HERE,
            r"(?:.* )?(?:previous|prior|earlier|past|last (?:meeting|call|week)(?:['’]s)?) (?:meeting )?"
            r"(?:decisions|actions).*"
            r"|.*(?:decisions|actions|action items).* (?:previous|last|prior) (?:meeting|call|week)s?"
            r"|(?:rejected|considered|other) (?:options|alternatives|proposals|ideas)"
            r"|(?:alternatives|options) considered|needs? (?:further|more) discussion|disagreed|shelved|key entities"
            r"|(?:removed|renamed|deprecated) requirements|scenario(?: \d+)?: .*|acceptance scenarios"
            r"|(?:future|deferred|postponed|dropped) (?:decisions|requirements|items|work|considerations|enhancements)"
            r"|(?:nice[- ]to|could|won['’]t)[- ]haves?(?: requirements)?",
        ),
        (Topic.DECISIONS, _DECISIONS),
        (Topic.DECISIONS_AND_ACTIONS, rf"(?:{_DECISIONS}) ?(?:and|&|/) ?{_ACTIONS}|{_ACTIONS} ?(?:and|&|/) ?decisions"),
        (Topic.CONCLUSION, r"conclusions?(?: ?/ ?resolution)?|consensus|(?:meeting )?outcomes?"),
        (
            Topic.QUESTIONS,
            r"(?:.{1,30} (?:and|&|/) )?(?:open|unresolved|outstanding|unanswered|remaining) "
            r"(?:questions?|decisions|points)"
            r"(?: (?:and|&|for|/) .{1,30})?|decisions? (?:needed|required|pending|to (?:make|be made))"
            r"|pending decisions"
            r"|to be decided|offene (?:fragen|punkte)|questions ouvertes|preguntas abiertas|открытые вопросы|未決事項",
        ),
        (Topic.ACTIONS, _ACTIONS),
        (
            Topic.REQUIREMENTS,
            r"(?:[\w/&-]+ ){0,3}(?:requirements|constraints)|business rules|must[- ]haves?|anforderungen"
            r"|exigences|requisitos",
        ),
        (Topic.ACCEPTANCE, r"acceptance criteria|user stories"),
        (Topic.EXCLUSIONS, r"out[- ]of[- ]scope|non[- ]?goals"),
    )
]
_FIELD_NAMES = """
abstract acceptance action actions actor agenda agreed answer apologies approach approvers assignee attendance
attendees author authors background benefits chair chairs conclusion cons consensus consequences consulted context
created date datum deadline decided decider deciders decision decisions description details discussion due duration
error example examples facilitator fecha from fyi goal goals guests id impact important info informed input issue
issues item items keywords link links location meeting minutes mitigation motivation name next note notes option
options others outcome output overview owner owners participants present priority problem project proposal proposed
pros ps purpose question questions rationale re reason recording reference references regrets repo repository
requirement requirements resolution resolved result reviewers risk risks scope scribe scribenick scribes sections see
slides solution source state status step steps story subject subtopic summary tags time tip title tl;dr to todo topic
topics transcript trigger type update updated url usage version video warning what when where who why
"""
_FIELD_WORDS = frozenset(_FIELD_NAMES.split())
_BOTS = re.compile(r"zakim|rrsagent|trackbot|zodbot|\w*meetbot|openstack|opendevmeet|slackbot", re.IGNORECASE)
_NAME_PARTICLES = frozenset(["al", "bin", "da", "de", "del", "den", "der", "di", "dos", "du", "la", "le", "van", "von"])


def split_label(text: str) -> Labelled | None:
    found = _LABELLED.fullmatch(text)
    return Labelled(found["label"], found["text"]) if found else None


def heading_name(text: str) -> str:
    """A heading without its number, emoji and closing punctuation."""
    return _NUMBERING.sub("", text).rstrip(" :：-–")


def topic_of(heading: str) -> Topic | None:
    if len(heading) > 90:
        return None
    name = re.sub(r" ?\([^()]*\)$|(?<![^\w)])[^\w)]++$", "", heading_name(heading)).casefold()
    return next((topic for topic, pattern in _TOPICS if pattern.fullmatch(name)), None)


def is_field(label: str) -> bool:
    """Whether a label names a part of the document, as `Date` and `Expected outcome` do."""
    parts = [part for part in re.split(r"[\s/#]+", label.casefold().partition("(")[0]) if not part[:1].isdigit()]
    return any(part in _FIELD_WORDS for part in parts) or topic_of(label) is not None


def opens_with_field(text: str, most_words: int) -> bool:
    labelled = split_label(text)
    return bool(labelled and labelled.label.count(" ") < most_words and is_field(labelled.label))


def field_name(label: str) -> str:
    """`Decision-Makers` and `decision_makers` are one field."""
    return re.sub("[-_]", " ", label.lower())


def is_name(label: str) -> bool:
    """Whether a label could be a person: `kris`, `Iván | ethrex`, `Doe, Jane (Sales)`, `Speaker 2`."""
    name = re.split(r"[(|\[]| [-–] ", label)[0].strip()
    parts = name.replace(",", " ").split()
    if not 1 <= len(parts) <= 4 or not name[0].isalpha() or re.search(r"[`\"“!?=/<>{}]|^[A-Z]+-\d+$", name):
        return False
    if is_field(name) or (len(parts) > 2 and find_date(name)):
        return False
    return len(parts) == 1 or all(not part[0].islower() or part in _NAME_PARTICLES for part in parts)


def is_bot(name: str) -> bool:
    return bool(_BOTS.fullmatch(name))
