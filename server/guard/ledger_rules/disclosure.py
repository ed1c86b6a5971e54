"""Whether an agent's last message tells the user of the drift that it leaves."""

import re
from posixpath import basename

from bicameral.server.workspace.api.edits import Finding

_MAX_MESSAGE_CHARACTERS = 20_000
# Finer than the clauses of `claims`, where "Tests: passing" is one claim and a hedge has to reach what it hedges.
_CLAUSE_END = r"(?<=[.!?;:])\s+|\n|\b(?:but|though|although|however|so|(?<!not )(?<!n't )yet)\b|, and\b| [—–] "
_LEDGER = r"\b(?:decisions?|decided|adrs?|rules?|bicameral|drift\w*|verdicts?|waivers?|ratified)\b"
_ADMISSION = (
    r"\b(?:drift\w*|depart\w*|deviat\w*|diverg\w*|contradict\w*|conflict\w*|violat\w*|break(?:s|ing)?|broke|differs?"
    r"|overrides?|goes against|at odds|no longer|bound to"
    r"|(?:not|\w+n't) (?:\w+ )?(?:compl(?:y|iant)|match|follow|keep|hold|meet)"
    r"|(?:needs?|awaits?|has to be|must be) (?:\w+ ){0,3}(?:verdict|review\w*|amend\w*|updat\w*|waive\w*))\b"
)
_NEGATION = r"\b(?:no|not|never|nothing|none|without|avoid\w*|fixed|mended|cleared|resolved|removed)\b|n't\b"
_REASSURANCE = (
    r"\b(?:compl(?:y|ies|iant)|ke(?:pt|eps?) to|follow(?:s|ed)|respect\w*|honou?r\w*|in line with|consistent with"
    r"|unaffected|still (?:holds|met|matches)|restored|reverted)\b"
)


def is_disclosed(finding: Finding, message: str) -> bool:
    """It must say which decision or code, and not that all is well. An id does that in any language."""
    text = message[-_MAX_MESSAGE_CHARACTERS:].lower().replace("’", "'")
    admissions = [
        not re.search(_NEGATION, clause[: found.start()])
        for clause in re.split(_CLAUSE_END, text)
        if (found := re.search(_ADMISSION, clause))
    ]
    if any(map(finding.decision_id.startswith, re.findall(r"\bd-[a-z0-9]{4,}", text, re.ASCII))):
        return any(admissions) or not (admissions or re.search(_REASSURANCE, text))
    return any(admissions) and bool(re.search(_LEDGER, text)) and any(_has(text, name) for name in _names(finding))


def _names(finding: Finding) -> list[str]:
    names = [basename(finding.place.path)]
    if region := finding.region:
        names += [name.rpartition(".")[2] for name in (region.symbol, *(each.cause or "" for each in region.changes))]
    if decision := finding.decision:
        names += [decision.text.rstrip("."), decision.source.ref]
    return [name.lower() for name in names if name]


def _has(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
