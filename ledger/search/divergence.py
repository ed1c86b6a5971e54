"""Tell whether two decisions about the same code disagree.

The answer becomes a warning in an editor, so doubt means no: tiers, exceptions and rules about different things pass.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import Literal

from bicameral.ledger.search.claims import Claim, Clause, canonical, read_claim
from bicameral.ledger.search.quantities import Quantity
from bicameral.ledger.search.words import lexicon

# 12 months and a year, or 1,000 KB and a megabyte, are the same value.
_UNIT_TOLERANCE = 0.03


@dataclass(frozen=True)
class Disagreement:
    kind: Literal["value", "negation", "choice"]
    detail: str


@lru_cache(maxsize=100_000)
def disagreement(first: str, second: str) -> Disagreement | None:
    one, other = read_claim(first), read_claim(second)
    rules = (_rival_choice, _opposite_direction, _differing_value, _negation)
    return next((found for rule in rules if (found := rule(one, other))), None)


def _differing_value(one: Claim, other: Claim) -> Disagreement | None:
    differing = [
        (ours, theirs)
        for ours, theirs in product(_own_quantities(one, other), _own_quantities(other, one))
        if _comparable(ours, theirs) and _measure_one_span(ours, one, theirs, other)
    ]
    if _times_something_else(one, other) or _times_something_else(other, one):
        return None
    if not differing or _are_tiers(one, other) or not _same_subject(one, other, ignoring=frozenset()):
        return None
    # "Never wait 5 seconds" sets no value.
    if bool(one.affirmed) != bool(other.affirmed) and one.subject and other.subject:
        return None
    ours, theirs = differing[0]
    # Anything can be counted, so counts need more in common than sums or durations do.
    shared, own = set(one.subject) & set(other.subject), set(one.subject) ^ set(other.subject)
    if ours.dimension == "count" and len(own) > len(shared):
        return None
    return Disagreement("value", f"{ours.written} against {theirs.written}")


def _comparable(ours: Quantity, theirs: Quantity) -> bool:
    roles = {ours.role, theirs.role}
    return ours.dimension == theirs.dimension and (len(roles) == 1 or roles in ({"", "maximum"}, {"", "minimum"}))


def _measure_one_span(ours: Quantity, one: Claim, theirs: Quantity, other: Claim) -> bool:
    """A wait ("after") isn't a length ("for"), unless it ends the thing: keep for 30 days, delete after 90."""
    if {ours.preposition, theirs.preposition} != {"after", "for"}:
        return True
    waiting = one if ours.preposition == "after" else other
    return not waiting.affirmed.isdisjoint(map(canonical, ("delete", "expire")))


def _times_something_else(one: Claim, other: Claim) -> bool:
    named = one.durations.intersection(one.subject)
    return bool(named) and named.isdisjoint(other.subject)


def _own_quantities(claim: Claim, other: Claim) -> list[Quantity]:
    return [each for each in claim.quantities if not _stated(each, other)]


def _stated(quantity: Quantity, claim: Claim) -> bool:
    tolerance = _UNIT_TOLERANCE if quantity.dimension in ("time", "size", "distance", "mass") else 0
    return any(
        each.dimension == quantity.dimension
        and abs(each.value - quantity.value) <= float(max(each.value, quantity.value)) * tolerance
        and (each.value == quantity.value or each.written.split()[-1:] != quantity.written.split()[-1:])
        for each in claim.quantities
    )


def _are_tiers(one: Claim, other: Claim) -> bool:
    """Whether each sets a value for its own case: 10% over $100 and 20% over $500, or so many a minute and a day."""
    roles = ("threshold", "window")
    own = [_own_quantities(one, other), _own_quantities(other, one)]
    has_own_case = any(each.role == "threshold" for side in own for each in side) or all(
        any(each.role == "window" for each in side) for side in own
    )
    return has_own_case and all(any(each.role not in roles for each in side) for side in own)


def _rival_choice(one: Claim, other: Claim) -> Disagreement | None:
    if one.adds_to_others or other.adds_to_others or _are_tiers(one, other):
        return None
    for family in (*_rival_families(), None):
        ours = one.affirmed & (family or one.names)
        theirs = other.affirmed & (family or other.names)
        if ours and theirs and not ours & theirs and _same_subject(one, other, ignoring=ours | theirs):
            # Two names that aren't known rivals must at least be chosen for a stated purpose.
            if family is None and not set(one.subject) - ours == set(other.subject) - theirs != set():
                return None
            return Disagreement("choice", f"{_spelled(one, ours)} against {_spelled(other, theirs)}")
    return None


def _opposite_direction(one: Claim, other: Claim) -> Disagreement | None:
    if (one.subject, one.affirmed, one.quantities) != (other.subject, other.affirmed, other.quantities):
        return None
    ours, theirs = one.directions - other.directions, other.directions - one.directions
    if one.affirmed and ours and theirs and ours | theirs in ({"up", "down"}, {"before", "after"}):
        return Disagreement("choice", f"{min(ours)} against {min(theirs)}")
    return None


def _negation(one: Claim, other: Claim) -> Disagreement | None:
    if _own_quantities(one, other) and _own_quantities(other, one):
        return None
    for denier, affirmer in ((one, other), (other, one)):
        if _own_quantities(denier, affirmer):
            continue  # A ban with a value of its own is an exception.
        for denial, clause in product(denier.clauses, affirmer.clauses):
            if denial.denied and not clause.denied and _rules_out(denial, denier, clause, affirmer):
                return Disagreement(
                    "negation", f"one rules out what the other asks for ({_spelled(denier, denial.terms)})"
                )
    return None


def _rules_out(denial: Clause, denier: Claim, clause: Clause, affirmer: Claim) -> bool:
    denied = set(denial.terms)
    if not denied <= set(clause.terms) or denied <= denier.affirmed or denied <= clause.conditions - denial.conditions:
        return False
    if any(each.denied and denied <= set(each.terms) for each in affirmer.clauses):
        return False
    if denial.is_alternative:
        topic, asked = set(denier.subject), set(affirmer.subject)
        same_topic = 2 * len(topic & asked) >= max(1, len(topic)) or set() < asked - denied <= topic
        return same_topic and denier.conditions <= asked
    # "Never log passwords" is no objection to "log password changes".
    last = max(clause.terms.index(term) for term in denied)
    following = clause.terms[last + 1 : last + 2]
    if len(denied) == 1:
        return denied == set(clause.terms) == set(denier.subject)
    return not following or (following[0] in {*clause.conditions, *clause.adjuncts})


def _same_subject(one: Claim, other: Claim, ignoring: frozenset[str]) -> bool:
    ours, theirs = set(one.subject) - ignoring, set(other.subject) - ignoring
    shared = ours & theirs
    if (one.conditions | other.conditions) - shared - ignoring or len(ours ^ theirs) > len(shared) + 2:
        return False
    if ours <= theirs or theirs <= ours:
        if _extends_noun(one, shared) or _extends_noun(other, shared):
            return False
        return bool(shared or ignoring) or ours == theirs
    if len(shared) < max(1, min(len(ours - shared), len(theirs - shared))):
        return False
    # Different words in one slot name different things: access tokens and refresh tokens, on cards and on transfers.
    return not _slots(one, ours - shared, shared) & _slots(other, theirs - shared, shared)


def _extends_noun(claim: Claim, shared: set[str]) -> bool:
    """Whether it opens with a longer name: "password reset links expire" is not about when passwords do."""
    if len(claim.subject) < 3 or any(claim.subject[1] in clause.adjuncts for clause in claim.clauses):
        return False
    first, second, *rest = claim.subject
    return first in shared and second not in shared | claim.after_articles and not shared.isdisjoint(rest)


def _slots(claim: Claim, own: set[str], shared: set[str]) -> set[tuple[str, str]]:
    """The places that a claim's own terms fill: after a preposition, or beside a shared term."""
    prepositions = {term: word for clause in claim.clauses for term, word in clause.adjuncts.items() if term in own}
    slots = {("preposition", word) for word in prepositions.values()}
    if any(quantity.dimension == "percent" for quantity in claim.quantities):
        slots.discard(("preposition", "of"))  # It names what the percentage is taken from.
    for left, right in pairwise(claim.subject):
        if left in shared and right in own and right not in prepositions:
            slots.add(("after", left))
        elif right in shared and left in own:
            slots.add(("before", right))
    return slots


def _spelled(claim: Claim, chosen: frozenset[str] | tuple[str, ...]) -> str:
    return " ".join(dict.fromkeys(written for term, written in claim.spellings.items() if term in chosen))


@cache
def _rival_families() -> list[frozenset[str]]:
    return [frozenset(map(canonical, line.replace("/", " ").split())) for line in lexicon("rivals")]
