"""The part of a decision's source that states the rule which some code is held to."""

import re
from collections.abc import Sequence

from bicameral.ledger.model import Decision
from bicameral.ledger.sentences import split_sentences
from bicameral.locator.lazy_patterns import lazy_pattern
from bicameral.server.workspace.status.reports import RegionReport

_STATES_A_RULE = lazy_pattern(r"(?i)\b(?:must|shall|should|will|never|always|only|required?)\b")


def passage_of_source(region: RegionReport, most_characters: int) -> str:
    """All that its sources say, if that fits. Or else the sentences that bear most on what changed, in their order."""
    quotes = _quotes(region.decision)
    if len(quotes) <= most_characters:
        return quotes
    changed = " ".join(change.phrase for change in region.changes)
    around = " ".join([region.label, *(each.line for change in region.changes for each in change.rewrites)])
    return _bearing_most(_sentences(quotes), (changed, around), most_characters)


def passage_beyond_wording(decision: Decision, subject: str, most_characters: int) -> str:
    """What its sources add to its own words, which may be just a title. Of a long source, what bears on the subject."""
    if decision.revisions[1:] and all(each.statement != decision.text for each in decision.sources):
        return ""  # amended since, so the source may state the old rule
    return passage_beyond(decision.statement, _quotes(decision), subject, most_characters)


def passage_beyond(wording: str, quotation: str, subject: str, most_characters: int) -> str:
    said = _bare(wording)
    sentences = [each for each in _sentences(quotation) if _bare(each) not in said]
    if len(whole := " ".join(sentences)) <= most_characters:
        return whole
    return _bearing_most(sentences, (subject,), most_characters)


def _quotes(decision: Decision) -> str:
    return "\n".join(dict.fromkeys(filter(None, (each.quote for each in decision.sources))))


def _sentences(quotes: str) -> list[str]:
    return [sentence for line in quotes.split("\n") for sentence in split_sentences(line)]


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _bearing_most(sentences: Sequence[str], subjects: Sequence[str], most_characters: int) -> str:
    from bicameral.server.workspace.status.relevance import bearing_on

    sentences = [each[:most_characters] for each in sentences]
    ranks = [(*(bearing_on(each, of) for of in subjects), bool(_STATES_A_RULE.search(each))) for each in sentences]
    kept, room = set(), most_characters
    for number in sorted(range(len(sentences)), key=ranks.__getitem__, reverse=True):
        if len(sentences[number]) <= room:
            kept.add(number)
            room -= len(sentences[number]) + len(" … ")
    return " ".join(f"{'… ' if each and each - 1 not in kept else ''}{sentences[each]}" for each in sorted(kept))
