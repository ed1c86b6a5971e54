"""A spoken sentence as a decision that reads well alone. Its quotation keeps the words as they were said."""

import re

from bicameral.ledger.sources import prose
from bicameral.ledger.sources.statements.markers import marker_in

_MAX_SENTENCE = 2000
_MAX_TEXT = 300

_FILLER = re.compile(
    r"(?:, )?\b(?:u+m+|u+h+|erm|mm+(?:-hmm)?|hmm+)\b,?|\b(?:you know|i mean),|, like,|(?<= )… ", re.IGNORECASE
)
_STUTTER = re.compile(r"\b([a-z']+)(?:,? \1\b)+", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"^(?:(?:ok(?:ay)?|so|and|but|well|yeah|yes|right|alright|then|now|also|anyway|great|cool|good|fine|basically"
    r"|actually|agreed|decided|i think(?: that)?)[,.:]? +)+(?!to |on |that |not )",
    re.IGNORECASE,
)
_DECIDED = (
    r"(?:(?:we|the (?:team|group)|everyone|it was)(?:'ve|'re| have| has| had| all| also| just| already| are)* )?"
    r"(?:decided|agreed|chose|opted|settled)"
)
_DECISION_IS = r"(?:the |our )?(?:final )?(?:decision|consensus|agreement|plan|rule|policy)(?: here)? (?:is|was)"
_WE_WILL = r"let's|we'll|we will|we're (?:going to|gonna)|we are going to"
# `We'll need a cache` and `we'll probably wait` make no imperative.
_VERB = r"(?!(?:be|have|need|want|see|probably|maybe|definitely|also|all|still|then|just|not|do|get)\b)(?=\w)"
# Each opening says only that something was decided. It gives way to the words beside it.
_OPENINGS = [
    (re.compile(pattern.replace("'", "['’]"), re.IGNORECASE), replacement)
    for pattern, replacement in (
        (rf"(?:{_DECIDED}|{_DECISION_IS}) (?:not to|to not) ", "do not "),
        (rf"(?:{_DECIDED}|{_DECISION_IS})(?: to {_VERB}| that (?!(?:is|was|on|in|at|last)\b)|[,:] | (?=we\b))", ""),
        (rf"{_DECIDED} on (?!(?:it|that|this|\w+day)\b)|we(?:'re| are) going with ", "go with "),
        (rf"(?:{_WE_WILL}) not |we won't {_VERB}", "do not "),
        (r"i (?:propose|suggest)(?: that)? we (?:should )?", ""),
        (rf"(?:{_WE_WILL})(?: just| also)? {_VERB}", ""),
    )
]
_ASKED = re.compile(r"(?:(?:should|shall|can|could) we|why don['’]t we|what if we) (?P<what>(?:(?! or ).)+)\?", re.I)


def without_fillers(text: str) -> str:
    return " ".join(_FILLER.sub("", text[:_MAX_SENTENCE]).split())


def reworded(sentence: str) -> str:
    """`So, um, we agreed to lock it` becomes `Lock it`."""
    text = _STUTTER.sub(r"\1", without_fillers(sentence))
    text = marker.text if (marker := marker_in(text)) else text
    text = _LEAD_IN.sub("", text).strip(" ,")
    for opening, replacement in _OPENINGS:
        if found := opening.match(text):
            text = replacement + text[found.end() :]
    if asked := _ASKED.fullmatch(text):
        text = asked["what"] + "."
    return prose.abridge(prose.capitalise(text), _MAX_TEXT)
