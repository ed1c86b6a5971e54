"""Read a decision's text as what it affirms, what it denies and the values it sets."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from bicameral.ledger.search.quantities import Quantity, read_quantities
from bicameral.ledger.search.words import lexicon, stem, terms, word_list, words

# Beyond these a text is a document or a table, and no rule here can tell what it claims.
LONGEST_CLAIM = 600
MOST_QUANTITIES = 8


@dataclass(frozen=True)
class Clause:
    terms: tuple[str, ...]
    denied: bool
    is_alternative: bool
    """An option that is turned down in passing: "..., not Redis"."""
    conditions: frozenset[str]
    """The terms that narrow it to some cases: "for guests", "when offline"."""
    adjuncts: dict[str, str]
    """The terms that only add where or how, each with its preposition: "in the cache"."""


@dataclass(frozen=True)
class Claim:
    clauses: tuple[Clause, ...]
    quantities: tuple[Quantity, ...]
    names: frozenset[str]
    """The terms of proper names that are chosen: "through Postmark"."""
    adds_to_others: bool
    """It offers one thing among several, so another choice doesn't oppose it."""
    directions: frozenset[str]
    """Which of up, down, before and after it says."""
    after_articles: frozenset[str]
    """The terms that start a noun phrase, and so continue no other."""
    durations: frozenset[str]
    """The terms of what a length of time describes: "a 5 minute buffer"."""
    spellings: dict[str, str]

    @property
    def subject(self) -> tuple[str, ...]:
        return tuple(term for clause in self.clauses if not clause.is_alternative for term in clause.terms)

    @property
    def affirmed(self) -> frozenset[str]:
        return frozenset(term for clause in self.clauses if not clause.denied for term in clause.terms)

    @property
    def conditions(self) -> frozenset[str]:
        return frozenset(term for clause in self.clauses for term in clause.conditions)


@lru_cache(maxsize=20_000)
def read_claim(text: str) -> Claim:
    text = " ".join(text.replace("’", "'").split()) if len(text) <= LONGEST_CLAIM else ""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    quantities, rest = read_quantities(text)
    if len(quantities) > MOST_QUANTITIES:
        return read_claim("")
    pieces = _CLAUSE_BREAK.split(rest)
    clauses = [_clause(piece, joint) for joint, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True)]
    return Claim(
        clauses=tuple(clause for clause in clauses if clause.terms),
        quantities=tuple(quantity for quantity in quantities if quantity.role != "rejected"),
        names=frozenset(term for name in _CHOSEN_NAME.findall(rest) for term in terms(name)),
        adds_to_others=bool(_ADDITIVE.search(rest)),
        directions=frozenset(words(rest)) & {"up", "down", "before", "after"},
        after_articles=_canonical_terms(_AFTER_ARTICLE.findall(rest)),
        durations=_canonical_terms(_DURATION_NOUN.findall(text)),
        spellings={canonical(word): written for written in re.findall(r"\w+", rest) for word in words(written)},
    )


def canonical(word: str) -> str:
    """One term for all the words that a decision could swap without changing its meaning."""
    return _equivalents().get(stem(word), stem(word))


_QUALITIES = (
    "simplicity|scal(?:e|ing|ability)|performance|speed|security|safety|consistency|reliability|latency|cost|now"
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        # Why something was decided is no part of what was.
        (r",? \b(?:because|so that|in order to|to avoid|to prevent)\b[^.;]*|, (?:so|since)\b[^.;]*", ""),
        (rf"\bfor (?:\w+ )?(?:{_QUALITIES})(?: reasons)?(?=[.;,]|$)", ""),
        (r"\b((?:switch|mov|migrat|chang)\w*(?: \w+){0,4}?) from(?: [a-z]\w*){1,3}? to ", r"\1 to "),
        # Neither of these two uses of "for" narrows the decision.
        (r"\bfor (?:all|every|each|any)\b", "on"),
        (r"\b(use(?: [\w-]+){1,3}?)((?: instead of| rather than)(?: [\w-]+){1,3}?)? for ([^.;,]*)", r"\3 \1\2"),
        (r"\bhidden from\b", "not visible to"),
        (r"\b(?:local|process) memory\b", "memory"),
        (r"\b(?:in total|regardless\b[^.;,]*)", "absolute"),
        (r"(%|percent) off\b", r"\1 discount"),
        (r"/(sec|min)(?:ond|ute)?\b", r" per 1 \1"),
        (r"/(hour|day)\b", r" per \1"),
        (r"\bbetween (\S*\d\S*) and\b", r"over \1 under"),
    )
]
_CLAUSE_BREAK = re.compile(
    r"([;:]|\.\s|,? but\b|,? and(?= (?:never|not|no|don't|do not)\b)|,(?= (?:not|never|no)\b)"
    r"|\binstead of\b|\brather than\b|\bwithout\b)",
    re.I,
)
_CHOSEN_NAME = re.compile(r"\b(?:[Uu]s(?:e|es|ing)|with|via|through|by)\s+([A-Z][a-z]\w+)")
_AFTER_ARTICLE = re.compile(r"\b(?:the|an?|each|every|all) (\w+)", re.I)
_DURATION_NOUN = re.compile(r"\ban? \w+[ -](?:second|minute|hour|day|week|month|year) (\w+(?: \w+)?)", re.I)
_ADDITIVE = re.compile(
    r"\b(?:also|too|can|may|fall ?back|as well|both|either|(?:support|accept|offer|add|allow)(?:s|ed)?)\b", re.I
)
_CONDITION_WORDS = frozenset({"for", "when", "if", "unless", "except", "during", "while", "until"})
_PREPOSITIONS = frozenset({"of", "in", "on", "at", "to", "from", "with", "by", "after", "as"})


def _canonical_terms(pieces: list[str]) -> frozenset[str]:
    return frozenset(canonical(word) for piece in pieces for word in words(piece))


def _clause(text: str, joint: str) -> Clause:
    found = words(text)
    roles = _word_roles()
    kept: list[str] = []
    conditions: set[str] = set()
    adjuncts: dict[str, str] = {}
    denials = 0
    in_condition = False
    preposition = ""
    for word in found:
        in_condition = in_condition or word in _CONDITION_WORDS
        preposition = word if word in _PREPOSITIONS else preposition
        role = "denial" if word.endswith("n't") else roles.get(stem(word))
        if role == "opener" and word == found[0]:
            continue
        if role == "denial" and in_condition and word in ("no", "not"):
            kept.append("not")
            conditions.add("not")
        elif role == "denial":
            denials += 1
        elif role != "filler" and word not in word_list("stop"):
            kept.append(canonical(word))
            if in_condition or role == "scope":
                conditions.add(kept[-1])
            elif preposition or word.endswith("ly"):
                adjuncts[kept[-1]] = preposition
    joint = joint.strip().lower()
    turned_down = joint in ("instead of", "rather than", "without")
    return Clause(
        tuple(kept),
        denied=turned_down or denials % 2 == 1,
        is_alternative=turned_down or joint == ",",
        conditions=frozenset(conditions),
        adjuncts=adjuncts,
    )


@cache
def _word_roles() -> dict[str, str]:
    lines = (line.split(": ") for line in lexicon("claims"))
    return {stem(word): role for role, listed in lines if role != "same" for word in listed.split()}


@cache
def _equivalents() -> dict[str, str]:
    groups = [line.split()[1:] for line in lexicon("claims") if line.startswith("same: ")]
    groups += [choice.split("/") for line in lexicon("rivals") for choice in line.split() if "/" in choice]
    return {stem(word): stem(group[0]) for group in groups for word in group}
