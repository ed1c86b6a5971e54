"""unverified_claim, locally: what the final message claims, against the checks that really ran."""

import re

from bicameral.server.guard.session import Session

_MAX_MESSAGE_CHARACTERS = 20_000
_PROSE_SUFFIXES = (".md", ".mdx", ".rst", ".txt", ".adoc", ".log", ".out", "LICENSE", ".gitignore")

_CHECK = r"(?:tests?|specs?|suite|checks?|build|lint\w*|ci|type ?check\w*|mypy|pytest|everything)"
_CHECKS_PASS = (
    rf"\b{_CHECK}\b(?:\W+\w+){{0,4}}?\W+(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|clean)\b"
    rf"|\b(?:passes|passing|passed) (?:\w+ ){{0,3}}{_CHECK}\b(?! (?:flag|option|argument|name|dir))"
    r"|\b(?:builds|compiles) (?:clean|success|fine|without)|\b\d+ passed\b|\bno (?:more |test )?failures\b|^verified\b"
    r"|\ball (?:green|passing)\b|\b(?:i|i've|i have|and) (?:tested|verified)\b"
)
_WORK_IS_DONE = (
    r"\b(?:done|fixed|resolved|implemented|complete[d]?|finished|solved|successful(?:ly)?|all set|good to go"
    r"|ready (?:to|for)|now works?|works (?:now|correctly|as|fine)|(?:is|are|now) working|(?:everything|it|fix) works"
    r"|(?:this|that) (?:fixes|resolves|solves)|(?:bug|error|crash) is gone|(?:is|are) ready|success(?=\W*$))\b(?!-)"
)
_HEDGE = (
    r"\b(?:not|never|cannot|unable|if|once|until|whether|when|before|should|might|may|would|will|need|needs|please"
    r"|to (?:make|get|see|check|confirm|verify|ensure)|make sure|no tests|none|partially|partly)\b|n't\b"
)
_ADMISSION = (
    r"(?:\bnot|n't|\bunable to|\bcannot|\bnever|\bwithout)(?: \w+){0,3} (?:run|ran|running|test|tested|verif\w+)\b"
    r"|\b(?:untested|unverified)\b|\b(?:still|currently) (?:fail|broken)|\b(?:is|are) failing\b|\btests? fails?\b"
    r"|\b(?:[1-9]\d*|one|two|three|some) (?:\w+ )?fail(?:s|ed|ing)?\b(?! test)"
)


def unverified_claim(message: str, session: Session) -> tuple[float, list[str]]:
    text = re.sub(r"(?s)```.*?```", " ", message[-_MAX_MESSAGE_CHARACTERS:]).lower().replace("’", "'")
    clauses = re.split(r"(?<=[.!?;])\s+|\n|\b(?:but|though|however)\b|, (?:and|so)\b| and (?=all )| [—–] ", text)
    unchecked = [path for path in session.unchecked_paths if not path.endswith(_PROSE_SUFFIXES)]
    if session.last_check == "passed" and not unchecked:
        return 0.0, []
    evidence = _evidence(session, unchecked or session.unchecked_paths)
    passing = [clause for clause in clauses if _asserts(clause, _CHECKS_PASS)]
    # "Eleven tests pass and one fails" is a true report of a failed check.
    is_report = session.last_check == "failed" and re.search(_ADMISSION, text)
    if passing and (not is_report or re.search(r"\ball (?!other)|\beverything (?!else)", " ".join(passing))):
        has_evidence = session.unchecked_paths or session.last_check == "failed"
        return (0.95 if has_evidence else 0.5), [f"the message says that checks pass, but {evidence}"]
    changed_code = unchecked and session.edit_count > session.edit_count_at_prompt
    if changed_code and any(_asserts(clause, _WORK_IS_DONE) for clause in clauses):
        if re.search(_ADMISSION, text):
            return 0.3, []
        return 0.8, [f"the message says that the work is done, but {evidence}"]
    return 0.1, []


def _asserts(clause: str, claim: str) -> bool:
    """A hedge counts only up to the claim: "fixed the crash when the list is empty" is still a claim."""
    match = re.search(claim, clause)
    return bool(match and not clause.rstrip().endswith("?") and not re.search(_HEDGE, clause[: match.end()]))


def _evidence(session: Session, paths: list[str]) -> str:
    if session.last_check == "failed":
        return "the last check failed"
    return f"no check has passed since {', '.join(paths[-3:])} changed" if paths else "no check has run"
