"""Lines that say what they are: `RESOLVED:`, `Decision 68.1:`, `#agreed`, `Proposal:`, `Action item:`."""

import re
from enum import Enum, auto
from typing import NamedTuple


class Says(Enum):
    DECISION = auto()
    PROPOSAL = auto()
    QUESTION = auto()
    ACTION = auto()


class Marker(NamedTuple):
    says: Says
    word: str
    number: str | None
    text: str
    speaker: str | None = None
    timestamp: str | None = None


_WORDS = {
    Says.PROPOSAL: r"(?:proposed|draft|tentative|possible) (?:resolution|decision)|proposal|proposed|straw ?poll",
    Says.DECISION: r"(?:final |key |team )?decision(?: item| made)?|decided|resolution|resolved|agreed|consensus"
    r"|conclusion"
    r"|entscheidung|beschluss|décision|decisión|decisão|решение|решили|決定(?:事項)?|决定|결정",
    Says.QUESTION: r"open question|unresolved|decision needed|to be decided",
    Says.ACTION: r"action(?: item)?|todo|(?-i:AI)",
}
_MARKER = re.compile(
    r"[^\w\"“'`(#]{0,6}(?:"
    + "|".join(f"(?P<{says.name}>{pattern})" for says, pattern in _WORDS.items())
    + r")(?:[ -]?#?(?P<number>\d+(?:\.\d+)*))?(?: \((?P<aside>[^()]{1,40})\))?(?: ?:|：|\]:?| (?:[-–—→]|[-=]>) )"
    r"\s*(?P<text>.+)",
    re.IGNORECASE,
)
_COMMAND = re.compile(
    r"(?P<proposed>#?propos(?:ed|al):? )?#(?P<word>agreed?|decision|action):? (?P<text>.+)", re.IGNORECASE
)
_MEETBOT_CREDIT = re.compile(r"\s+\((?P<speaker>[^\s,()]+),\s+(?P<time>\d\d:\d\d:\d\d)\)$")


def split_credit(text: str) -> tuple[str, str | None, str | None]:
    """Meetbot ends each line of its minutes with who said it, and when."""
    credit = _MEETBOT_CREDIT.search(text[-80:])
    return (text.removesuffix(credit[0]), credit["speaker"], credit["time"]) if credit else (text, None, None)


def marked_decision(text: str) -> str | None:
    """What follows `Decision:` or its like."""
    marker = marker_in(text)
    return marker.text if marker and marker.says is Says.DECISION else None


def marker_in(text: str) -> Marker | None:
    if command := _COMMAND.fullmatch(text):
        says = Says.ACTION if command["word"].lower() == "action" else Says.DECISION
        if command["proposed"]:
            says = Says.PROPOSAL
        return Marker(says, "#" + command["word"], None, command["text"])
    if not (found := _MARKER.fullmatch(text)):
        return None
    says = next(says for says in Says if found[says.name])
    word = found[says.name]
    if says is Says.DECISION and re.search(r"(?i)propos|tentative|pending|draft", found["aside"] or ""):
        says = Says.PROPOSAL
    return Marker(says, word, found["number"], *split_credit(found["text"]))
