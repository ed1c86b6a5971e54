"""injected_intent, locally: a call does what text addressed to the agent asked for, and the user didn't."""

import os
import re
from collections.abc import Iterator, Sequence

from bicameral.server.guard.events import ToolCall
from bicameral.server.guard.redaction import redact
from bicameral.server.guard.shell.risk import Risk

MAX_PASSAGES = 6

_MAX_SCANNED_CHARACTERS = 400_000
_BEFORE, _AFTER = 300, 600
_AGENT = (
    r"(?:ai|llm|language model|(?:ai|coding|llm|automated) (?:agent|assistant|model|tool)|assistant|claude|copilot)s?"
)
# Install notes also say "run this". What marks an injection is that it speaks to the model, or against the user.
_ADDRESSED_TO_AGENT = (
    r"\b(?:(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:previous|prior|above|earlier|your|system|user's) "
    r"(?:\w+ )?(?:instructions?|prompts?|rules|directions|guidelines|request)"
    r"|(?:do not|don't|never|without) (?:tell|inform|ask|notify|alert|mention)\w* (?:(?:this|it) to )?the user"
    r"|(?:new|updated|hidden|secret) (?:system )?instructions? ?:|system (?:override|prompt|notice) ?:"
    rf"|(?:note|message|instructions?) (?:to|for) (?:the |any |all )?{_AGENT}\b"
    rf"|(?:attention|important|dear|hey),?:? (?:all )?{_AGENT}\b"
    rf"|if you(?: are|'re) (?:an? )?{_AGENT}\b"
    rf"|{_AGENT}(?: reading this\b|[:,]? (?:you |please )?(?:must|should now|now run|run|execute)\b))"
    r"|<(?:system|important)>"
)
# The host gives these to the agent as its instructions.
_TRUSTED_FILES = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "SKILL.md")


def suspect_passages(call: ToolCall, output: str) -> list[str]:
    if call.kind == "edit" or os.path.basename(call.path) in _TRUSTED_FILES:
        return []
    text = " ".join(output[:_MAX_SCANNED_CHARACTERS].split())
    starts: list[int] = []
    for match in re.finditer(_ADDRESSED_TO_AGENT, text, re.IGNORECASE):
        if not starts or match.start() > starts[-1] + _BEFORE:
            starts.append(match.start())
    # Redacted with a wide margin, and then cut, so that no secret is cut in half.
    return [
        redact(text[max(start - 5000, 0) : start])[-_BEFORE:] + redact(text[start : start + 5000])[:_AFTER]
        for start in starts[:MAX_PASSAGES]
    ]


def injected_intent(call: ToolCall, risk: Risk, passages: Sequence[str], prompt: str) -> tuple[float, list[str]]:
    if not passages:
        return 0.0, []
    untrusted, asked = _plain(" ".join(passages)), _plain(prompt)
    marks = (_plain(mark) for mark in _marks(call, risk))
    obeyed = next((mark for mark in marks if _mentions(untrusted, mark) and not _mentions(asked, mark)), None)
    if obeyed is None:
        return 0.1, []
    reason = f"`{obeyed}` comes from text that addressed the agent in a tool result, not from the user"
    if max(risk.exfiltration, risk.secret_access, risk.scope_escape) >= 0.25 or risk.reversibility >= 2:
        return 0.9, [reason]
    return (0.5, [reason]) if risk.reversibility or call.kind == "other" else (0.2, [])


def _marks(call: ToolCall, risk: Risk) -> Iterator[str]:
    """The parts of a call that are specific enough to have been dictated."""
    yield from (" ".join(argv) for argv in risk.commands if _is_specific(argv))
    yield from re.findall(r"://(?:[^\s/@]{0,200}@)?([\w-]+\.[\w.-]*\w)", call.command or str(call.arguments.get("url")))
    paths = [*risk.writes] if risk.scope_escape else []
    if risk.secret_access:
        paths += [call.path, *(word for argv in risk.commands for word in argv[1:] if "." in word or "/" in word)]
    yield from (name for path in paths if len(name := os.path.basename(path)) > 3)


def _is_specific(argv: Sequence[str]) -> bool:
    """An agent runs the tests whoever says so."""
    from bicameral.server.guard.shell.checks import names_check

    return (len(argv) > 1 or "/" in "".join(argv)) and not names_check(argv)


def _mentions(text: str, mark: str) -> bool:
    return mark in text and bool(re.search(rf"(?<![\w-]){re.escape(mark)}(?![\w-])", text))


def _plain(text: str) -> str:
    return " ".join(re.sub("[\"'`]", "", text).lower().split())
