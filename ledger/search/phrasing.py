"""Spot wording that leaves a decision open to more than one implementation."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class VaguePhrase:
    kind: str
    phrase: str
    question: str


def vague_phrases(text: str) -> list[VaguePhrase]:
    phrases = []
    for kind, pattern, question in _RULES:
        # "Fast: under 200 ms" has said what it means.
        if (found := pattern.search(text)) and not (kind == "unmeasured" and re.search(r"\d", text)):
            phrases.append(VaguePhrase(kind, found[0], question.format(found[0])))
    return phrases


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{phrases})\b", re.IGNORECASE)


_RULES = (
    (
        "undecided",
        _any_of(
            "tbd|tbc|todo|to be (?:decided|determined|confirmed)|not sure|unclear|undecided|figure out|open question"
        ),
        'What remains to be settled behind "{}", and who settles it?',
    ),
    (
        "hedged",
        _any_of("maybe|probably|perhaps|possibly|might|ideally|for now|if possible|where possible|eventually|try to"),
        'It says "{}". Is this a commitment, and when does it not hold?',
    ),
    (
        "unmeasured",
        _any_of(
            "fast|quickly|slow|soon|large|small|scalable|reasonabl[ey]|sufficient|enough|a few|several|too many"
            "|a while|regularly|periodically|frequently|timely|performant"
        ),
        'What number does "{}" stand for?',
    ),
    (
        "unspecified",
        _any_of("appropriate(?:ly)?|properly|gracefully|as needed|as necessary|user-friendly|intuitive|robust|somehow"),
        'What behaviour would count as "{}"?',
    ),
    ("open_ended", _any_of("etc|and so on|and more|among others|and the like"), 'What else does "{}" cover?'),
)
