"""An ADR's status, which is free text, and the other ADRs that it names."""

import re
from typing import NamedTuple

from bicameral.ledger.sentences import split_sentences
from bicameral.ledger.sources.model import Link, Passage, Role, Standing
from bicameral.ledger.sources.prose import abridge


class Succession(NamedTuple):
    successors: tuple[str, ...]
    predecessors: tuple[str, ...]
    is_partly_superseded: bool


ENDED = (Standing.SUPERSEDED, Standing.DEPRECATED, Standing.REJECTED)

_WORDS = {
    Standing.PROPOSED: r"not (?:yet )?(?:accepted|approved|decided)|(?:awaiting|to be|needs?) \w+|proposed"
    r"|proposal|draft"
    r"|pending|provisional|on hold|(?:in|under) (?:review|discussion|progress)|open|wip|rfc|deferred|postponed"
    r"|not started|undecided|tbd|discussion|review|ideation|exploring|experimental|last call|final comment period"
    r"|vorgeschlagen|entwurf|proposée?|brouillon|propuest[ao]|borrador|pendi?ente|propost[ao]|rascunho|bozza|voorgesteld"
    r"|föreslagen|proponowan[aey]|предложено?|черновик|提案中?|提议中?|草案|検討中|제안됨?",
    Standing.STATED: r"not[ -](?:yet )?implemented",
    Standing.REJECTED: r"rejected|declined|withdrawn|abandoned|cancell?ed|dropped|reverted|won['’]?t (?:do|fix)"
    r"|abgelehnt|verworfen|zurückgezogen|rejetée?|refusée?|abandonnée?|rechazad[ao]|descartad[ao]|rejeitad[ao]"
    r"|recusad[ao]|cancelad[ao]|rifiutat[ao]|respint[ao]|afgewezen|verworpen|avvisad|odrzucon[aey]|zamítnuto|reddedildi"
    r"|отклон[её]но?|відхилено|却下|否決|已?拒绝|已否决|거부됨?|기각",
    Standing.DEPRECATED: r"deprecated|obsoleted?|retired|outdated|discontinued|removed|veraltet|obsolète|dépréciée?"
    r"|obsolet[ao]|depreciad[ao]|descontinuad[ao]|deprecat[ao]|verouderd|устарело?|非推奨|廃止|已?弃用|已?废弃|폐기됨?",
    Standing.SUPERSEDED: r"super[sc]ee?ded|overridden|replaced|ersetzt|abgelöst|remplacée?|reemplazad[ao]"
    r"|sub?stitu[ií]d[ao]|sostituit[ao]|vervangen|zastąpion[aey]|замен[её]но?|置き?換え?|已?被?取代|대체됨",
    Standing.ACCEPTED: r"accepted|approved|adopted|implemented|decided|agreed|active|final|done|completed?|ratified"
    r"|implementable|merged|released|recommended|ready[ -]for[ -]release|akzeptiert|angenommen|beschlossen"
    r"|entschieden|genehmigt"
    r"|acceptée?|approuvée?|adoptée?|aceptad[ao]|aprobad[ao]|aceit[aoe]|aprovad[ao]|accettat[ao]|approvat[ao]"
    r"|geaccepteerd|aanvaard|accepterad|godkänd|zaakceptowan[aey]|принято?|утверждено|承認済み?|承認|採用|已接受|已采纳|승인됨?|채택됨?",
}
_STATUS_WORD = re.compile(
    "|".join(rf"\b(?P<{standing.name}>{pattern})\b" for standing, pattern in _WORDS.items()), re.IGNORECASE
)
_SUPERSEDES = r"super[sc]ee?des|overrides|replaces|obsoletes|deprecates"
_RELATION = re.compile(
    r"\b(?:(?P<by>(?:super[sc]ee?ded|overridden|replaced|obsoleted|deprecated)[^.;]{0,30}?[ _-]"
    r"(?:by|with|in favou?r of))"
    rf"|(?P<of>{_SUPERSEDES})"
    r"|amend\w+|complement\w+|complete[sd]|relate[sd]|see also|extend\w+|refine[sd]|clarifie[sd]|depends|because"
    r"|which)\b:?",
    re.IGNORECASE,
)
_STARTS_CLAUSE = re.compile(r"(?:[.;,(>→|\n\]]|\d{4}|\d[-/.]\d\d?|then|now|later)\W*$")
# All that may stand in a clause before a word that ratifies. `Never approved` and `to be accepted` don't.
_AFFIRMS = re.compile(
    r"(?:^|[.;,:(>→|\n\]–—]| - |\d{4}|\d[-/.]\d\d?)[\W\d]*(?:(?:this|the|adr|decision|record|proposal|it"
    r"|status|is|was|has"
    r"|been|now|then|and|fully|formally|unanimously|officially|already)\W+)*$",
    re.IGNORECASE,
)
# All that may follow it in its clause: when, by whom or where. Any other words may be a condition, in any language.
_CONFIRMS = re.compile(
    r"[ :]*(?:$|[^\w :?*}]|\d(?!\d*%)|(?:by|on|at|in(?! principle| part| theory)|as (?:of|is|amended)|per|via|after"
    r"|during|since|from|following|and|with (?:amendment|change|modification|revision)s"
    r"|for (?:now|v?\d\S*|implementation)|unanimously|super[sc]ee?des|amend\w+|see"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d+|am|vom|von|durch|le|par|el|por|em|il|da|op)\b)",
    re.IGNORECASE,
)
# Anywhere in the rest of its sentence, these take the word back.
_HEDGES = re.compile(
    r"\?|__|\bby\W*$|^\W*(?:no|0%|partial\w*|partly)(?!\w)|(?:>|→|\bback to) ?propos"
    r"|\b(?:if|once|when|unless|until|provided|assuming|subject to|condition\w*|tentative\w*|provisional\w*"
    r"|preliminar\w+|maybe|probably|pending|awaiting|waiting|draft|tb[acd]|false|n/a|nobody"
    r"|not(?: yet)?(?=\W*$| (?:\w+ )?(?:approved|accepted|agreed|final|ratified|signed|reviewed|confirmed))"
    r"|wenn|falls|sofern|vorbehaltlich|si|sous réserve)\b",
    re.IGNORECASE,
)
# Work that is still to do casts no doubt on the decision.
_ABOUT_THE_WORK = re.compile(r"(?:(?:pending|awaiting) )?(?:implementation|roll-?out|migration)[^,;)]*", re.IGNORECASE)
_LAPSES = re.compile(
    r"\b(?:revoked|rescinded|reversed|overturned|suspended|paused|on hold|reopened"
    r"|no longer (?:appl|valid|relevant|in |hold))",
    re.IGNORECASE,
)
_WEAK_WORDS = frozenset(["active", "final", "done", "complete", "completed", "released", "recommended"])
_ABOUT_AN_OPTION = re.compile(
    r"\b(?:option|variant|alternative|approach|solution)s? #?(?:\d+|[A-Z])\b[^.;\n]{0,60}$", re.I
)
_UNTICKED = re.compile(r"(?:\[ ?\]|\( ?\)|[☐⬜🔲○]) ?[^\[(☐☑☒✅✔●\n]*")
_ABOUT_ANOTHER = re.compile(
    rf"\b(?:{_SUPERSEDES}|amend\w+|complement\w+|relate[sd]|extends|see)\b"
    r"(?:[^.;\n]|(?<=\d)\.)*\Z",
    re.IGNORECASE,
)
# A status is followed by when or why. Before any other word it is an adjective: `Rejected options are below`.
_QUALIFIES_A_NOUN = re.compile(
    r" (?!(?:after|as|at|because|by|due|for|from|in|on|per|see|since|when|with)\b)(?-i:[a-z])", re.IGNORECASE
)
_PARTLY = re.compile(
    r"\b(?:partial(?:ly)?|partly|in part|(?:part|portion|sections? \S+)s? of|(?:section|point|item|clause)s? \S*\d)",
    re.IGNORECASE,
)
_UNREAL = re.compile(r"\b(?:not|never|may|might|could|would|will|if|when|once|until|to be)\b", re.IGNORECASE)
_ABOUT_ITSELF = re.compile(
    r"\W*(?:(?:status|note|update|warning)\W+)?(?:.{0,40}\bthis(?: (?:adr|decision|record|document|proposal|one))?"
    r"(?: (?:is|was|has|been|now|also|hereby|\w+ly))* |(?:partially|partly) )?",
    re.IGNORECASE,
)
_NUMBER = re.compile(
    r"(?:\b(?:ADR|decision|record)s?[ _#-]*|^\W*|(?:,|\band|&) #?)(\d{1,8}(?:-[a-z][\w.-]*\w)?)(?![\d-])", re.I
)


def standing_of(status: str) -> Standing:
    """The first word decides, unless a later clause ends the record's life: `Accepted. Deprecated in 2024`."""
    standing = None
    status = _UNTICKED.sub("", status)
    if _offers_a_choice(status):
        return Standing.STATED
    for word in _STATUS_WORD.finditer(status):
        found = Standing[word.lastgroup or ""]
        before, after = status[: word.start()][-40:], status[word.end() :][:40]
        is_aside = _ABOUT_ANOTHER.search(status[: word.start()][-200:]) or (standing and _QUALIFIES_A_NOUN.match(after))
        if (found in ENDED and is_aside) or _ABOUT_AN_OPTION.search(before):
            continue
        if found is Standing.ACCEPTED and not _affirms(status[: word.start()][-200:], word[0], status[word.end() :]):
            standing = standing or Standing.STATED
            continue
        if found is Standing.SUPERSEDED and (_PARTLY.search(before) or _PARTLY.match(after.lstrip(" ("))):
            standing = standing or Standing.ACCEPTED
        elif standing is Standing.PROPOSED and re.fullmatch(r"(?i)accepted|approved", word[0]):
            standing = found if _STARTS_CLAUSE.search(before) else standing
        elif standing is None or (_is_end_of(standing, found) and _STARTS_CLAUSE.search(before)):
            standing = found
    return standing or Standing.STATED


def warnings_of_status(status: str) -> list[str]:
    """One, if the status says something that wasn't understood."""
    is_known = standing_of(status) is not Standing.STATED or re.match(rf"(?i){_WORDS[Standing.STATED]}", status)
    if is_known or not status.strip(" -–—"):
        return []
    return [
        f'the status "{abridge(" ".join(status.split()), 80)}" was not understood, so it ratifies nothing; '
        "write Accepted, Proposed, Rejected or Superseded"
    ]


def is_bare_status(text: str) -> bool:
    return bool(_STATUS_WORD.fullmatch(text.strip(" .!")))


def lists_every_status(status: str) -> bool:
    """As a template does: `proposed | accepted | rejected`."""
    return len({word.lastgroup for word in _STATUS_WORD.finditer(status)}) > 2 and len(re.findall(r"[|/,]", status)) > 1


def succession_in(status: list[Passage], body: list[Passage]) -> Succession:
    """In the body, only a sentence about the record itself counts: others tell the story of other records."""
    named: dict[str, list[str]] = {"by": [], "of": []}
    is_partly_superseded = False
    for index, passage in enumerate(status + body):
        if passage.role is Role.CODE or passage.is_unticked:
            continue
        is_in_body = index >= len(status)
        statements = split_sentences(passage.text) if is_in_body else [passage.text]
        for sentence in statements:
            relations = list(_RELATION.finditer(sentence))
            ends = [*(each.start() for each in relations[1:]), len(sentence)]
            for relation, end in zip(relations, ends, strict=False):
                before = sentence[: relation.start()]
                if not relation.lastgroup or _UNREAL.search(before[-16:]):
                    continue
                if is_in_body and not _ABOUT_ITSELF.fullmatch(before):
                    continue
                tail = (
                    passage.text[passage.text.find(sentence) + relation.end() :]
                    if end == len(sentence)
                    else sentence[relation.end() : end]
                )
                references = _references(tail, len(sentence) - relation.end(), passage.links)
                if _PARTLY.search(before[-30:] + sentence[relation.start() : end]):
                    is_partly_superseded |= relation.lastgroup == "by"
                else:
                    named[relation.lastgroup] += references
    return Succession(tuple(dict.fromkeys(named["by"])), tuple(dict.fromkeys(named["of"])), is_partly_superseded)


def _affirms(before: str, word: str, after: str) -> bool:
    """`Final review`, `Accepted in principle` and `Approved by: TBD` hold the word, and don't say it."""
    is_adjective = word.lower() in _WEAK_WORDS and _QUALIFIES_A_NOUN.match(after.lower())
    sentence = _RELATION.split(re.split(r"\n|\. ", after[:400])[0])[0]
    is_doubted = _HEDGES.search(_ABOUT_THE_WORK.sub("", sentence)) or _LAPSES.search(after[:400])
    is_crossed_out = before.rstrip().endswith(("❌", "✗", "✘", "~"))
    return bool(_AFFIRMS.search(before) and _CONFIRMS.match(after)) and not (
        is_adjective or is_doubted or is_crossed_out
    )


def _offers_a_choice(status: str) -> bool:
    """`Proposed / Accepted`, or a list of statuses of which none is marked."""
    lines = status.strip().split("\n")
    for choices in (re.split(r" ?[|/,] ?| or ", lines[0].strip("[]{}<> ")), lines):
        words = [_STATUS_WORD.fullmatch(each.strip(" .")) for each in choices]
        kinds = {Standing[word.lastgroup or ""] for word in words if word}
        # `Accepted, deprecated` tells a history.
        is_history = len(choices) == 2 and kinds & set(ENDED) and not re.search(r"[|/]| or ", lines[0])
        if all(words) and len(kinds) > 1 and not is_history:
            return True
    return False


def _is_end_of(standing: Standing, later: Standing) -> bool:
    return standing is not Standing.SUPERSEDED and later in ENDED


def _references(tail: str, sentence_length: int, links: tuple[Link, ...]) -> list[str]:
    # A link's label may hold a full stop (`16. Queue`), so it need only start inside the sentence.
    linked = [link.target for link in links if link.label and 0 <= tail.find(link.label) < sentence_length]
    return linked or _NUMBER.findall(tail[:sentence_length])
