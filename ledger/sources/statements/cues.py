"""What a sentence of a record does, by its English cue words: it chooses, tells the background, or says too little."""

import re

from bicameral.ledger.sentences import first_sentence
from bicameral.ledger.sources import prose
from bicameral.ledger.sources.labels import TO_BE_DECIDED
from bicameral.ledger.sources.statements.wholeness import is_imperative

_RECORD = r"(?:adr|rfc|[a-z]{1,2}[ei]p|proposal|document|enhancement)"
_ADVERB = r"(?: \w+ly| also| therefore| thus| now| instead)?"
_DESCRIBING = r"(?:address|captur|cover|describ|detail|discuss|document|explain|explor|lists|outlin|present|record)\w*"
_CHOOSES = re.compile(
    rf"\b(?:(?:we|i)(?:['’](?:ve|re|m)| have| are| am)?{_ADVERB} (?:decided?|chose|chosen|choose|agreed?|selected|opted"
    r"|(?:propos|adopt|introduc|recommend|suggest|add|us|mov|switch|remov|replac|deprecat)(?:e|ing)?"
    r"|went with|going|no longer)"
    r"|we(?:['’]ll| will| shall| should)"
    r"|it (?:was|has been|is) (?:decided|agreed|proposed)|(?:the|our) (?:decision|proposal) (?:is|was)"
    r"|^this (?:defines|specifies|proposes|introduces|adds|changes|establishes|standardi[sz]es)"
    r"|it would be (?:\w+ ){0,3}(?:useful|helpful|good|better|nice) (?:to|if)|the (?:idea|plan|solution) is to"
    rf"|this {_RECORD} does (?:two|three|the following)"
    r"|^(?:a )?proposal (?:to|for|how)"
    r"|(?:is|are) proposed|(?:is|presents|describes) a (?:proposal|design|plan) (?:to|for)"
    r"|(?:the|our|design) decision to|the proposed \w+ (?:is to|will|(?!is|was|has)\w+s)"
    r"|the (?:goal|aim|purpose) of this \w+ is to|this feature (?:will|would|adds|allows|enables|introduces)"
    # Whatever a record says that it does is its proposal, unless it only tells of its own parts or sources.
    rf"|(?:this|the) (?:{_RECORD}|change){_ADVERB} (?:will|would|is to|propose"
    r"|(?!(?:is|was|has|does|contains|builds|follows|depends|relies|assumes|requires|inherits|supersedes|refers|focuses"
    r"|uses|needs|comes|remains|applies|consists|includes|lists|serves|process|status)\b)[a-z]+s))\b",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(rf"^(?:in )?this (?:{_RECORD}|decision)\b|\b(?:we|i) propose\b", re.IGNORECASE)
_SETTLED = re.compile(r"\b(?:decided|chose|chosen|selected)\b")
_TERSE_SUMMARY = re.compile(
    r"(?:Add|Allow|Change|Create|Define|Deprecate|Enable|Extend|Implement|Introduce|Make|Provide|Remove|Replace"
    r"|Support)s |(?:Addition|Adoption|Creation|Introduction|Migration|Removal|Replacement) of |Propos(?:es|al to) "
    r"|(?:Add|Allow|Enabl|Extend|Introduc|Provid)ing (?!.{0,60}\b(?:is|has|was|will|requires)\b)"
)
# Even with a word or two after them, these say what is to be done. `Update hooks` doesn't.
_PLAIN_CHOICE = re.compile(
    r"(?:(?:add|adopt|allow|avoid|deprecat|disabl|disallow|dropp?|enabl|keep|prefer|remov|renam|replac|retir"
    r"|stopp?|us)(?:e|ing)?|(?:migrat|mov|switch)(?:e|ing)?(?=.* (?:to|from) )"
    r"|do not|don['’]t|never|always) (?!(?:of|cases?)\b)",
    re.IGNORECASE,
)
_ONLY_AN_AIM = re.compile(r"(?:choose|clarify|define|fix|improve|revisit|select|simplify|specify) ", re.IGNORECASE)
_FORESEES = re.compile(r"\b(?:will|shall|should)\b", re.IGNORECASE)
_WE_DO = re.compile(
    r"We (?!(?:are|were|have|had|do|did|can|could|may|might|need|want|wish|lack|know|think|believe|see|also|often)\b)"
    r"[a-z]+(?<!ed)(?<!ly) (?!not\b)"
)
_BINDS = re.compile(r"\bmust\b", re.IGNORECASE)
_DESCRIBES = re.compile(rf"\bth(?:is|e) \w+{_ADVERB} (?:{_DESCRIBING}|aims|seeks) ", re.IGNORECASE)
# It says what the record is about, and not what it chose. `This ADR documents the decision to` goes on to say.
_NAMES_ITS_SUBJECT = re.compile(
    rf"this (?:\w+ )?(?:adr|document|record) (?:is intended to |aims to |will )?(?:{_DESCRIBING}|defin\w+) "
    r"(?!.{0,40}\b(?:decision|proposal|solution|plan|design)s? (?:made )?(?:to|that)\b)",
    re.IGNORECASE,
)
_RECOUNTS = re.compile(r".{0,80}?\b(?:was|were|ha(?:s|ve) (?:been|\w+ed)|had|is (?:an?|no longer))\b")
_BACKGROUND = re.compile(
    r"^(?:we(?: have|['’]ve)? (?:discussed|considered|evaluated|looked|outlined|investigated|compared|explored)"
    r"(?!.*\b(?:decided|chose|will)\b)|there (?:are|is|were|was|ha(?:s|ve) been)\b"
    r"|this (?:has|was)\b"
    r"|historically|previously|traditionally|at present|at the time of"
    r"|an alternative (?:to this|to the proposal|is|would)|alternatively)"
    r"|^.{0,40}\bwe (?:sought|found|discovered|learned|noticed)\b(?!.*\b(?:decided|chose|will)\b)"
    r"|\b(?:decided|chose) against (?:this|that|it)\b"
    r"|^(?:(?!\b(?:will|propos\w+)\b).){0,60}\b(?:currently|the current|today|originally|at the moment)\b"
    r"(?!.*\b(?:will|propos\w+|should)\b)",
    re.IGNORECASE,
)
# How the record is to be read, approved or carried out, and what it leaves for later.
_PROCEDURE = re.compile(
    rf"\b(?:this|the) {_RECORD} (?:(?:will|would|should|must|can|may) (?:then )?(?:be (?!to\b)\w+|enter|remain)"
    r"|(?:does|will) not (?:address|cover|discuss|attempt|propose))\b"
    r"|^(?:in the future|in this section|this section|please|for (?:more|further) (?:details|information))\b"
    r"|^(?:\w+ ){1,5}(?:as described|following the \w+) in the (?:\w+ ){1,3}section\b"
    r"|^(?:p\.?s\.?:|links? to|related to|\(.*\)\.?$)|\bcan be found (?:here|at|in)\b"
    r"|\b(?:out of|outside(?: of)?|beyond) (?:the )?scope\b|\bkey ?words\b.{0,20}\bMUST\b",
    re.IGNORECASE,
)
_BLANK = re.compile(rf"\W*(?:todo|pending|none yet|{TO_BE_DECIDED})\W*", re.IGNORECASE)
_PUTS_OFF = re.compile(
    r"^(?:no|the|a) (?:final )?decision (?:(?:has|is|was) (?:not )?(?:yet )?(?:to be |been )?(?:made|taken|reached) yet"
    r"|is (?:still )?pending|has (?:not(?: yet)? been|yet to be) (?:made|taken|reached))\W*$"
    r"|^no (?:final )?decision (?:yet|(?:has been|was) (?:made|taken|reached))\W*$"
    r"|^(?:we have(?: not|n['’]t) |not )(?:yet )?(?:decided|chosen)(?: yet)?\W*$"
    r"|\bwe will (?:[\w-]+ ){0,6}(?:make|take) (?:a|the) (?:final )?decision\b(?! (?:record|log))",
    re.IGNORECASE,
)
_DECLINES = re.compile(r"we (?:(?:will|shall|do|are) not|won['’]t|don['’]t)\b", re.IGNORECASE)
_ITSELF = rf"(?:{_RECORD}|decision|change|feature|repo\w*|project)\b"
_LEANS_BACK = re.compile(
    rf"(?:it(?! (?:was|has been|is) (?:decided|agreed|proposed))|this(?! {_ITSELF}| is a proposal)|that|these|those"
    r"|they|such|similarly|also|however|additionally|finally|the \w+ of (?:this|that) (?:is|will)"
    r"|for each|then|otherwise|in (?:this|that) case|as (?:we|a result|such)|but|and|where(?=:))\b",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(
    rf"\b(?:(?:this|these|those|such|both)\b(?! {_ITSELF}| is a proposal| as\b)"
    r"|that (?:gap|problem|issue)\b|(?:one|it|them|so|that)\.$)",
    re.IGNORECASE,
)
_KINDS_OF_THING = (
    r"api|approach|architecture|behaviou?r|capabilit(?:y|ie)|change|design|enhancement|extension|feature|format"
    r"|framework|functionality|guideline|implementation|improvement|mechanism|method|mode|model|plan|polic(?:y|ie)"
    r"|procedure|process|rule|scheme|solution|standard|strateg(?:y|ie)|syntax|system|type|way"
    r"|workflow|path|protocol|recommendation|specification|abstraction|concept"
)
_NAMES_A_KIND = re.compile(rf"\b(?:{_KINDS_OF_THING})s?\b", re.IGNORECASE)
_SAYS_LITTLE = re.compile(
    rf"{_KINDS_OF_THING}|{_RECORD}|{_DESCRIBING}|(?:propos|introduc|provid|defin|improv|specif|extend|decid)\w*"
    r"|add|aim|seek|goal|new|several|variou|number|set|existing|current|better|support|use|using|allow|two|three"
    r"|\d+"
)
_NAMES_SEVERAL = re.compile(
    rf"\b(?:several|some|various|a (?:few|number of|series of|set of))(?: \w+){{0,2}} (?:{_KINDS_OF_THING})s\b",
    re.IGNORECASE,
)
_AIMS = re.compile(
    r"(?:^|\b(?:is|aims|seeks|proposal|proposes|propose) to )(?:improve|simplify|leverage|rework)\b", re.I
)
_PURPOSE = re.compile(
    r"(?<=\w),? (?:so that|in order to|(?:that|which) (?:can|will|should|would) (?:better|make|help))\b.*"
)
_ENOUGH_PARTICULARS = 5
_STEM_LETTERS = 5


def proposes(sentence: str) -> bool:
    return is_imperative(sentence) or bool(_TERSE_SUMMARY.match(sentence) or _CHOOSES.search(sentence))


def is_decisive(sentence: str) -> bool:
    """In a Decision section `must` decides. In a summary it more often tells what users have to put up with."""
    return proposes(sentence) or bool(_BINDS.search(sentence))


def states_practice(title: str, sentence: str) -> bool:
    """`We keep carts in Redis`, under the title `Carts`. Many teams word a decision as what they do."""
    return bool(_WE_DO.match(sentence) and stems(title) & stems(sentence))


def announces(sentence: str) -> bool:
    """It proposes in so many words, and so may be taken from among the background."""
    return bool(_ANNOUNCES.search(sentence)) and proposes(sentence) and not only_describes(sentence)


def prescribes(sentence: str) -> bool:
    """As a specification does."""
    return foresees(sentence) or bool(re.search(r"\b(?:MUST|would)\b", sentence))


def is_settled(sentence: str) -> bool:
    return bool(_SETTLED.search(sentence))


def is_left_blank(sentence: str) -> bool:
    return bool(_BLANK.fullmatch(sentence))


def puts_off(sentence: str) -> bool:
    """`No decision has been made yet`."""
    return bool(_PUTS_OFF.search(sentence))


def foresees(sentence: str) -> bool:
    return bool(_FORESEES.search(sentence))


def states_a_choice(title: str) -> bool:
    """`Use Redis` does, and `Cart storage` only names a topic."""
    if len(stems(title)) < 4:
        return bool(_PLAIN_CHOICE.match(title))
    return (is_imperative(title) or bool(_PLAIN_CHOICE.match(title))) and not _ONLY_AN_AIM.match(title)


def only_describes(sentence: str) -> bool:
    goes_on = re.search(r"\b(?:decision|proposal|design|plan|aims|seeks) to (?!describe|outline|document)", sentence)
    return bool(_DESCRIBES.search(sentence)) and not (goes_on or is_imperative(sentence))


def names_its_subject(sentence: str) -> bool:
    return bool(_NAMES_ITS_SUBJECT.match(sentence))


def recounts(sentence: str) -> bool:
    return bool(_RECOUNTS.match(sentence))


def is_aside(sentence: str) -> bool:
    is_background = _BACKGROUND.search(sentence) and not is_imperative(sentence)
    return bool(is_background or _PROCEDURE.search(sentence))


def leans_back(sentence: str) -> bool:
    """It opens as the sequel to another."""
    return bool(_LEANS_BACK.match(sentence))


def only_limits_scope(title: str, sentence: str) -> bool:
    """`We will not touch billing`, in a record about something else."""
    return bool(_DECLINES.match(sentence)) and not prose.content_words(title) & prose.content_words(sentence)


def presents(title: str, sentence: str) -> bool:
    """It calls something new, or its subject is the name in code that the title gives."""
    subject = re.match(r"`(?:\w+\.)?([^`]+)` (?!was|has|had|currently)", sentence)
    is_named = subject and "".join(prose.words(subject[1])).casefold() == "".join(prose.words(title)).casefold()
    return bool(is_named or re.match(r"(?:An? new|New) ", sentence))


def is_about(title: str, sentence: str) -> bool:
    """Its subject is among the title's words."""
    return bool(stems(title) & stems(" ".join(sentence.split()[:3]))) or presents(title, sentence)


def needs_what_precedes(title: str, sentence: str) -> bool:
    """`This proposal fills this gap`."""
    is_short = len(_particulars(title, sentence)) < _ENOUGH_PARTICULARS + 2
    return (
        leans_back(sentence) or sentence.startswith("Instead, ") or (is_short and bool(_REFERS_BACK.search(sentence)))
    )


def is_vague(title: str, text: str) -> bool:
    """`This RFC proposes several improvements to carts` gives the kind of change, and not the change."""
    if first_sentence(text) == text and ": " not in text:
        if _NAMES_SEVERAL.search(text) or (_AIMS.search(text) and " by " not in text):
            return True
        # What a change is for doesn't tell what it is.
        text = _PURPOSE.sub("", text)
    names_code = any(not stems(span) <= stems(title) for span in re.findall(r"`([^`]+)`", text))
    names_a_kind = _NAMES_A_KIND.search(text) or only_describes(text)
    return bool(names_a_kind) and not names_code and is_thin(title, text)


def is_thin(title: str, text: str) -> bool:
    return len(_particulars(title, text)) < _ENOUGH_PARTICULARS


def is_bare(title: str, text: str) -> bool:
    """It names no code, and has hardly a word that a short title lacks."""
    return "`" not in text and len(stems(title)) < 4 and len(_particulars(title, text)) < 3


def stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in prose.content_words(text)}


def _particulars(title: str, text: str) -> set[str]:
    """The words that tell more than the title does."""
    known = stems(title)
    new = (word for word in prose.content_words(text) if word[:_STEM_LETTERS] not in known)
    return {word for word in new if not _SAYS_LITTLE.fullmatch(word)}
