"""Choosing a decision's three suggestions: one for each kind of evidence, with why it is offered."""

from itertools import chain, zip_longest
from typing import NamedTuple

from bicameral.ledger.model import Decision
from bicameral.ledger.sentences import first_sentence
from bicameral.locator.index.for_tests import is_inline_test
from bicameral.locator.index.hit import BM25, CITED, HISTORY, NAMED, Hit
from bicameral.locator.index.mentions import with_mentions
from bicameral.locator.index.question import Evidence, Question
from bicameral.locator.index.selection import is_peripheral
from bicameral.locator.languages import is_program
from bicameral.server.workspace.search.source_evidence import SourceEvidence

SUGGESTIONS_PER_DECISION = 3

# A hit that shares less of the decision's wording than this is chance.
_MIN_COVERAGE = 0.15
_SURE_COVERAGE, _SURE_NAMED_COVERAGE, _SURE_LEAD = 0.3, 0.6, 1.2
_CLOSE_RANKS = 3
_KINDS_OF_A_RECORD = ((CITED,), (HISTORY,), (BM25,), (NAMED,))
# The evidence on a file of many decisions is only partly about this one.
_KINDS = ((NAMED, BM25), (CITED,), (HISTORY,))


class Offer(NamedTuple):
    hit: Hit
    why: str


def question_for(decision: Decision, known: SourceEvidence | None) -> Question:
    # Deep enough to be left with a full list when the refused ones and the tests are taken out.
    limit = 2 * SUGGESTIONS_PER_DECISION + len(refused_by(decision))
    gist = _gist(decision, known.subject if known else "")
    text = "\n".join([decision.search_hint, decision.answer_text, gist])
    mentions = tuple(each for source in decision.sources for each in source.mentions if each not in gist)
    if known is None:
        return Question(with_mentions(text, mentions), limit)
    touched = tuple((path, each.weight) for path, each in known.touched.items())
    return Question(text, limit, Evidence(known.cited, touched, known.subject, mentions))


def _gist(decision: Decision, title: str) -> str:
    """A record's title and choice. The details that its text goes on to give have the words of other code."""
    if not title or all(source.statement != decision.text for source in decision.sources):
        return decision.text
    rest = decision.text.removeprefix(title).lstrip(" :")
    return decision.text.removesuffix(rest) + first_sentence(rest)


def refused_by(decision: Decision) -> set[tuple[str, str]]:
    return decision.dismissed | {(each.path, each.symbol) for each in decision.bindings.values()}


def fill_slots(decision: Decision, known: SourceEvidence | None, hits: list[Hit]) -> list[Offer]:
    """The best of each kind of evidence, then the next best of each."""
    # A JSON transcript or payload is indexed like any config file, and has all the words of its own decisions.
    stated_in = {source.ref for source in decision.sources}
    is_record = bool(known and known.subject)
    hits = [hit for hit in hits if hit.entry.path not in stated_in and _is_worth_offering(hit, known)]
    # Judged before any is refused, so that dismissing one doesn't make its rival sure.
    sure = _sure_of_record(hits) if is_record else {_place(hit) for hit in hits if hit.is_confident}
    refused = refused_by(decision)
    hits = [hit._replace(is_confident=_place(hit) in sure) for hit in hits if _place(hit) not in refused]
    kinds = ([hit for hit in hits if hit.method in kind] for kind in (_KINDS_OF_A_RECORD if is_record else _KINDS))
    in_turn = sorted(filter(None, chain.from_iterable(zip_longest(*kinds))), key=lambda hit: not hit.is_confident)
    if is_record:  # it is broad, so another file says more than another symbol
        firsts = {hit.entry.path: hit for hit in reversed(in_turn)}
        in_turn.sort(key=lambda hit: firsts[hit.entry.path] is not hit)
    chosen: dict[int, Hit] = {}
    for hit in in_turn:
        chosen.setdefault(hit.entry.row, hit)
    return [Offer(hit, _why(hit, known)) for hit in list(chosen.values())[:SUGGESTIONS_PER_DECISION]]


def _place(hit: Hit) -> tuple[str, str]:
    return hit.entry.path, hit.entry.symbol.name


def _is_worth_offering(hit: Hit, known: SourceEvidence | None) -> bool:
    if hit.is_test or is_inline_test(hit.entry.path, hit.entry.symbol):
        return hit.method == NAMED
    is_about_this_one = bool(known and known.subject) and hit.method in (CITED, HISTORY)
    return is_about_this_one or hit.method == NAMED or hit.coverage >= _MIN_COVERAGE


def _sure_of_record(hits: list[Hit]) -> set[tuple[str, str]]:
    """What it gives as a region; the one place that cites it; or else what its words and a second witness agree on."""
    cited, touched, found, named = ([hit for hit in hits if hit.method == kind] for [kind] in _KINDS_OF_A_RECORD)
    sure = [hit for hit in named if hit.is_confident]
    # Comments also cite a record in passing, from code that has none of its words.
    if cited and cited[0].line and is_program(cited[0].entry.path) and cited[0].coverage >= _MIN_COVERAGE:
        is_alone = all(hit.entry.path == cited[0].entry.path for hit in cited)
        if is_alone or cited[0].entry in [hit.entry for hit in found[:_CLOSE_RANKS]]:
            sure.append(cited[0])
    if found and not (sure or cited) and found[0].coverage >= _SURE_COVERAGE:
        best = found[0]
        rival = max((hit.score for hit in found if hit.entry.path != best.entry.path), default=0)
        # A name's own words match it, so naming is a witness only when most of the others do too.
        witnesses = touched[:1] + [hit for hit in named[:1] if hit.coverage >= _SURE_NAMED_COVERAGE]
        if best.entry in [hit.entry for hit in witnesses] and best.score >= _SURE_LEAD * rival:
            sure.append(best)
    return {_place(hit) for hit in sure if not is_peripheral(hit.entry.path)}


def _why(hit: Hit, known: SourceEvidence | None) -> str:
    if hit.method == CITED:
        return f"line {hit.line} cites the source" if hit.line else "its file cites the source"
    if hit.method == HISTORY and known:
        return f"its file was {known.touched[hit.entry.path].why}"
    return "the source names it" if hit.method == NAMED else "it has the decision's words"
