"""Candidates: sentences of talk that sound like decisions. Speech can't be trusted, so none is recorded unreviewed."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bicameral.ledger.sentences import sentences_with_offsets
from bicameral.ledger.sources import prose
from bicameral.ledger.sources.model import Kind, Passage, Position, Role, Statement
from bicameral.ledger.sources.statements.rewording import reworded, without_fillers

# A sentence needs the first score to be offered. Past the first few, it needs the second.
_OFFERED, _CLEAR = 2.3, 4.0
_MAX_UNCLEAR = 20
_REPLIES_HEARD = 4
_LOOK_BACK = 12
_SHORT = 14  # In content words. A longer sentence of talk is mostly thinking aloud.

_CUES = [
    (weight, re.compile(pattern))
    for weight, pattern in (
        (
            3.5,
            r"\b(?:we|team|group|everyone|it was)(?:'ve|'re| have| has| had| all| also| just| already| are)* "
            r"(?:decided|agreed|settled|chose|opted)\b"
            r"|^(?:decided|agreed|agreement|resolved) (?:to|that|on)\b"
            r"|\b(?:(?:the|our|final) decision|decision(?=:)|consensus|agreement|final call)(?: here)?(?: is| was|:)"
            r"(?! not (?!to)| still)"
            r"|\b(?:let's|we'll|we will|we're|we are)(?: just| going to| gonna)? "
            r"(?:go(?:ing)? (?:with|for|ahead with)|stick(?:ing)? (?:with|to)|standardi[sz]e|settle)\b"
            r"|\b(?:from now on|we're aligned|we are committing|the (?:rule|policy) is)\b"
            r"|^(?:agreed|decided|settled)[,:.] ",
        ),
        (
            2.2,
            r"\b(?:let's|we'll|we will|we won't|we shall|we(?:'re| are)(?: not)?(?: going to| gonna)?"
            r"|(?:^|so,? |then,? )we)(?: just| not| also| only| always| never| definitely)?"
            r" (?!\w+ed\b)(?:us(?:e|ing)|keep|drop|switch|mov(?:e|ing)|mak(?:e|ing)|add|remov|set|cap|limit|lock"
            r"|requir|stor|ship|support|allow|adopt|migrat"
            r"|replac|renam|disabl|enabl|block|reject|retry|cach|expir|default|deprecat|includ|omit|skip|stop"
            r"|build|return|enforc|round|charg|encrypt)"
            r"|\b(?:must|the plan is|going forward,? we)\b|^propos(?:al|ed)\b",
        ),
        (
            1.4,
            r"\b(?:let's|we(?:'ll| will| won't| should(?:n't)?| shall| need| have to| want| don't (?:want|need)"
            r"| can't|'re (?:not )?(?:going|gonna))"
            r"|should(?:n't)? (?:be|have|only|never|always|not)|(?:has|have|needs?) to be"
            r"|will (?:be|have|not|only)|won't be|(?:gonna|going to) (?:be|have)"
            r"|i (?:propose|suggest|vote|recommend)|go (?:with|for))\b",
        ),
    )
]
_ADJUSTMENTS = [
    (weight, re.compile(pattern))
    for weight, pattern in (
        (
            0.5,
            r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|fifty|sixty"
            r"|ninety|hundred)\b",
        ),
        (
            0.5,
            r"\b(?:instead of|rather than|only|never|always|at (?:most|least)|no (?:more|longer)|by default"
            r"|definitely|in favou?r of)\b",
        ),
        (0.4, r"`|\w_\w"),
        (0.3, r"^(?:(?:okay|ok|alright|right|um|uh),? )*so\b"),
        (-0.6, r"\b(?:maybe|perhaps|might|could|probably|i guess|wonder|not sure|don't know|whether|hopefully)\b"),
        (-0.5, r"\b(?:if|would|you)\b"),
        (
            -2.5,
            r"\b(?:haven't|not yet|never|didn't|before we|until we|once we|if we|have we)(?: \w+)? "
            r"(?:decided?|agreed?)\b|\b(?:to|can|should|'ll|will) (?:decide|discuss)\b"
            r"|\bno (?:decision|consensus|agreement)\b",
        ),
        (
            -2.0,
            r"\b(?:meeting|agenda|slides?|presentations?|my screen|lunch|coffee|get started|move on|moving on"
            r"|wrap (?:it )?up|talk(?:ing)? about"
            r"|(?:next|this|the) (?:call|topic|item)|take (?:a look|a break|it offline|this offline)"
            r"|let's (?:see|start|begin|wait|look|hear|talk|get)"
            r"|we'll see|thank|welcome|circle back|follow up|come back to|introduc\w+ (?:our|your|my)sel\w+)",
        ),
    )
]
_ASSENT = re.compile(
    r"^\W*(?:(?:ok(?:ay)?|yes|yeah|yep|great|cool|alright|right|so)\W+)*"
    r"(?:\+1|👍|agreed?|i agree|sounds (?:good|great|right)|works for me|lgtm|sgtm"
    r"|makes sense|good (?:idea|call)|fine (?:by|with) me|deal|exactly|absolutely|no objections?|done)(?!\w)"
)
_DISSENT = re.compile(r"^\W*(?:-1|no\b(?! objection)|nope|i disagree|i don't (?:think|agree)|i'd rather|let's not)")
_APPROVAL = re.compile(
    r"\b(?:(?:this|that|it)(?:'s| is| feels| seems| sounds)(?: \w+)? (?:approved|decided|settled|agreed|a go)"
    r"|let's do (?:it|that|this)"
    r"|(?:let's|we'll) go (?:with|for) (?:it|that|this)|ship it|go for it|go ahead with (?:it|that|this))\b|^approved\b"
)
_SUGGESTION = re.compile(
    r"\b(?:should|shall|can|could) we\b|\b(?:how|what) about\b|\bwe could\b|\bwhat if\b"
    r"|\bi(?:'d| would) like to\b|\bwhy (?:not|don't we)\b"
)
_POINTS_BACK = re.compile(
    r"\b(?:decided|agreed)(?: to| on)?(?: not)?(?: do)? (?:that|this|it)"
    r"(?:\W*$| (?:on|in|at|last)\b)"
)
_SIDE_CLAUSE = re.compile(r"\b(?:why|what|which|because|if|once|when|whether|how|where)\b[^,;]*$")
_VOTE = re.compile(r"\W*[+-][01]\b")


@dataclass(slots=True)
class _Sentence:
    text: str
    folded: str
    words: set[str]
    passage: Passage
    place: Position
    subject: str | None


def infer_candidates(
    passages: list[tuple[Passage, str | None]], stated: list[Statement], source_type: str
) -> list[Statement]:
    """Best first. `passages` come with their subjects. In written documents only clear wording counts."""
    sentences = list(_sentences(passages))
    least = 3.5 if source_type in ("prd", "document") else _OFFERED
    # A manual is full of `must` and `will`, which there describe and don't decide.
    judged = (index for index, each in enumerate(sentences) if source_type != "document" or _cue(each.folded) > 3)
    scored = [found for index in judged if (found := _judge(sentences, index)) and found[0] >= least]
    known = [prose.content_words(statement.text) for statement in stated]
    candidates: list[Statement] = []
    for score, sentence, quoted in sorted(scored, key=lambda each: -each[0]):
        if score < _CLEAR and len(candidates) >= _MAX_UNCLEAR:
            break
        text = reworded(sentence.text)
        words = prose.content_words(text)
        if not any(
            len(words & other) >= 0.8 * len(words) or (len(other) > 2 and other <= words) for other in known[-500:]
        ):
            known.append(words)
            candidates.append(_candidate(text, score, sentence, quoted))
    return candidates


def _sentences(passages: list[tuple[Passage, str | None]]) -> Iterator[_Sentence]:
    for passage, subject in _resumed(passages):
        if passage.role is not Role.ROW:
            for offset, text in sentences_with_offsets(passage.text):
                folded = without_fillers(text[:1000]).casefold().replace("’", "'")
                yield _Sentence(text, folded, prose.content_words(folded), passage, passage.place_at(offset), subject)


def _resumed(passages: list[tuple[Passage, str | None]]) -> list[tuple[Passage, str | None]]:
    """Someone's "yeah" can cut a sentence in two. Its halves are joined, ahead of the interruption."""
    joined: list[tuple[Passage, str | None]] = []
    for passage, subject in passages:
        first, interruption = (each for each, _ in joined[-2:]) if len(joined) > 1 else (passage, passage)
        is_cut = first.speaker == passage.speaker != interruption.speaker and first.text[-1:].isalnum()
        if is_cut and passage.speaker and passage.text[:1].islower() and interruption.text.count(" ") < 2:
            whole = replace(first, joints=list(first.joints))
            whole.extend(f"… {passage.text}", passage.place)
            whole.joints += [(len(first.text) + 3 + offset, place) for offset, place in passage.joints]
            joined[-2] = (whole, subject)
        else:
            joined.append((passage, subject))
    return joined


def _judge(sentences: list[_Sentence], index: int) -> tuple[float, _Sentence, list[_Sentence]] | None:
    """A score, the sentence that holds the decision, and the sentences to quote."""
    sentence = sentences[index]
    words = len(sentence.words)
    if words < 4 and _APPROVAL.search(sentence.folded) and not sentence.folded.endswith("?"):
        proposal = _proposal_before(sentences, index)
        return (3.0 + _wording(proposal.folded), proposal, [proposal, sentence]) if proposal else None
    cue = _cue(sentence.folded)
    is_asked = sentence.folded.endswith("?")
    if words < (2 if cue > 2 else 3) or _VOTE.match(sentence.folded) or _POINTS_BACK.search(sentence.folded):
        return None
    support = _support(sentences, index)
    # People agree with opinions and stories too, so assent alone counts only for a short, definite statement.
    is_definite = words <= _SHORT and _wording(sentence.folded) >= 0.5
    if not (cue or _SUGGESTION.search(sentence.folded) or (is_definite and support > sentence.passage.votes)):
        return None
    support += min(_echoes(sentences, index), 3) * 0.2
    score = (
        max(cue, 0.6)
        + _wording(sentence.folded)
        + min(words, 8) * 0.1
        + support
        - 1.5 * is_asked
        - 0.2 * max(0, words - _SHORT)
    )
    return score, sentence, [sentence]


def _cue(folded: str) -> float:
    """In a side clause, as in `that is why we chose it`, a cue tells of a decision more often than it makes one."""
    for weight, cue in _CUES:
        if found := cue.search(folded):
            return min(weight, 2.0) if _SIDE_CLAUSE.search(folded[: found.start()]) else weight
    return 0.0


def _wording(folded: str) -> float:
    return sum(weight for weight, pattern in _ADJUSTMENTS if pattern.search(folded))


def _support(sentences: list[_Sentence], index: int) -> float:
    """What the others say next, or how they react."""
    passage = sentences[index].passage
    replies = [
        each.folded
        for each in sentences[index + 1 : index + 1 + _REPLIES_HEARD]
        if each.passage.speaker != passage.speaker and each.passage.thread == passage.thread
    ]
    assents = passage.votes + sum(bool(_ASSENT.match(reply)) for reply in replies)
    is_last_word = index + 1 == len(sentences) or sentences[index + 1].passage is not passage
    is_seconded = is_last_word and any(_ASSENT.match(reply) for reply in replies[:1])
    return min(assents, 2) * 0.5 + 0.7 * is_seconded - 0.9 * any(_DISSENT.match(reply) for reply in replies[:2])


def _echoes(sentences: list[_Sentence], index: int) -> int:
    """How many of its words the others use nearby. What one person alone talks of is seldom a decision."""
    sentence = sentences[index]
    nearby = sentences[max(0, index - _LOOK_BACK) : index + _LOOK_BACK]
    return len(
        sentence.words
        & set().union(*(each.words for each in nearby if each.passage.speaker != sentence.passage.speaker))
    )


def _proposal_before(sentences: list[_Sentence], index: int) -> _Sentence | None:
    """`Let's do that` has its subject some messages earlier."""
    thread = sentences[index].passage.thread
    earlier = [
        each
        for each in reversed(sentences[max(0, index - _LOOK_BACK) : index])
        if each.passage.thread == thread and len(each.words) >= 3
    ]
    return next(
        (each for each in earlier if _cue(each.folded) or _SUGGESTION.search(each.folded)), next(iter(earlier), None)
    )


def _candidate(text: str, score: float, sentence: _Sentence, quoted: list[_Sentence]) -> Statement:
    return Statement(
        Kind.CANDIDATE,
        text,
        prose.candidate_key(sentence.text),
        " … ".join(each.text for each in quoted),
        sentence.place,
        speakers=tuple(dict.fromkeys(each.passage.speaker for each in quoted if each.passage.speaker)),
        date=sentence.passage.date,
        feature_group=sentence.subject,
        score=round(1 / (1 + math.exp(3 - score)), 2),
    )
