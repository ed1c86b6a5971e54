"""Find the earlier decisions that a new one may replace."""

from dataclasses import dataclass

from bicameral.ledger.search.claims import read_claim
from bicameral.ledger.search.divergence import disagreement
from bicameral.ledger.search.ranking import DecisionIndex
from bicameral.ledger.search.words import terms, weight

MOST_PER_DECISION = 3
_COMPARED = 10
# The share of their words' weight that two decisions must have in common: more, if they don't visibly disagree.
_OVERLAP_WHEN_OPPOSED = 0.3
_OVERLAP_OTHERWISE = 0.65


@dataclass(frozen=True)
class Predecessor:
    id: str
    overlap: float
    reason: str


def likely_predecessors(text: str, earlier: DecisionIndex) -> list[Predecessor]:
    """A question for a person, never an answer: similar text changes nothing in the ledger."""
    found = []
    for document in earlier.alike(text, _COMPARED):
        overlap = _overlap(text, document.text)
        if overlap >= _OVERLAP_WHEN_OPPOSED and (opposed := disagreement(document.text, text)):
            found.append(Predecessor(document.id, overlap, f"They disagree: {opposed.detail}"))
        elif overlap >= _OVERLAP_OTHERWISE:
            found.append(Predecessor(document.id, overlap, "They are about the same thing"))
    return sorted(found, key=lambda each: -each.overlap)[:MOST_PER_DECISION]


def _overlap(first: str, second: str) -> float:
    ours, theirs = (set(read_claim(text).subject or terms(text)) for text in (first, second))
    total = sum(map(weight, ours)) + sum(map(weight, theirs))
    return round(2 * sum(map(weight, ours & theirs)) / total, 3) if total else 0.0
