"""Secrets out first, then the caps: a cut made before redaction could leave half a secret unrecognised."""

import json
import os
import re
from functools import cache
from typing import Any

from bicameral.ledger.secret_shapes import CREDENTIALS, IN_LINKS, INTRODUCED, Shape, mask
from bicameral.ledger.text import one_line, shorten

MARK = "[redacted]"
MAX_STATE_CHARACTERS = 8000
MAX_DIFF_LINES = 60
MAX_RECENT_ACTIONS = 20

# Text beyond this is dropped unread. It is far more than any cap keeps.
_MAX_SCANNED_CHARACTERS = 100_000
_MAX_DEPTH = 6
_MAX_ITEMS = 40
_LONGEST_WORD = 12

# By the name's ending alone, unlike `is_secret_variable`: the value of TOKEN_URL must not be masked wherever it stands.
_SECRET_VARIABLES = ("_KEY", "_TOKEN", "_SECRET", "PASSWORD", "_PASSWD", "_PASS", "_PWD", "_PASSPHRASE")
_SECRET_WORDS = ("token", "key", "secret", "pass", "pwd", "credential", "auth")
_SECRET_NAME = (
    r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|[_.-](?:key|pass|pwd|auth)|(?:api|access|private|account)key)"
    r"(?:_(?:id|base|\d+))?"
)
_VALUE = r"""(?:\\"[^"\n]*"|"(?:[^"\\]|\\.)*"|'[^']*'|[^\s;&|])+"""

# Beyond the shared shapes. These would spoil a sentence, but in a command or its output a false match costs little.
_IN_COMMANDS: tuple[Shape, ...] = (
    (("private key",), r"(?m)()^(?:[+\- ]?[A-Za-z0-9+/=]{16,}\n){1,200}(?=.{0,20}-----END [A-Z ]{0,30}PRIVATE KEY)"),
    (("bearer",), r"(?i)(\bbearer\s+)[\w.~+/=-]{6,}"),
    (("authorization", "cookie"), r"""(?i)((?:authorization|cookie)\\?["']?\s{0,4}[:=]\s{0,4}\\?["']?)[^"'\n]+"""),
    (("://",), r"""(://[^\s/:@"']{0,200}:)[^\s"']{1,300}(?=@)"""),
    (("://",), r"(://)[\w-]{20,300}(?=@)"),
    (
        ("ssh", "scp", "sftp", "rsync"),
        r"""(\b(?:ssh|scp|sftp|rsync)\b[^\n;&|]{0,200}?\s[\w.-]{1,64}:)[^\s"'@/]{1,300}(?=@)""",
    ),
    (("hooks", "sig"), r"(?i)(/api/webhooks/|[?&-]sig(?:nature)?=)[\w/%+=-]+"),
    (_SECRET_WORDS, rf"""(?i)({_SECRET_NAME}\\?["']?\]?[ \t]{{0,8}}(?::=|=>|=(?!=)|:(?!:))[ \t]{{0,8}}){_VALUE}"""),
    (_SECRET_WORDS, rf"(?i)((?:--[\w-]{{0,30}}?|\b[a-z]\w{{0,40}}?(?=_)_?){_SECRET_NAME}[ \t]+)(?![-=:]){_VALUE}"),
    (("key=",), rf"(\bKEY=){_VALUE}"),
    (("redis-cli",), rf"(\bredis-cli\b[^\n;&|]{{0,200}}?\s-a ){_VALUE}"),
    (("curl",), rf"""(\s(?:-u|--user)[ =]?["']?[^\s:]{{0,100}}:){_VALUE}"""),
    (("mysql", "sshpass", "login"), rf"(\b(?:mysql\w*|sshpass|login)\b[^\n;&|]{{0,200}}?\s-p ?){_VALUE}"),
)


def redact(text: str) -> str:
    if len(text) > _MAX_SCANNED_CHARACTERS:
        head = text[:_MAX_SCANNED_CHARACTERS]
        text = head[: max(head.rfind(" "), head.rfind("\n"), 0)] + " …"
    for value in _environment_secrets():
        text = text.replace(value, MARK)
    text = mask(_IN_COMMANDS + IN_LINKS + INTRODUCED, mask(CREDENTIALS, text, MARK), MARK)
    return text if text.isascii() else text.encode(errors="replace").decode()


def holds_credential(text: str) -> bool:
    """Whether the text holds something that is a secret by its shape or value, whatever it is called."""
    values = (value for value in _environment_secrets() if not _is_plain_word(value))
    return any(value in text for value in values) or mask(CREDENTIALS, text, MARK) != text


def excerpt(text: str, limit: int) -> str:
    return shorten(redact(text), limit)


def redacted_line(text: str, limit: int) -> str:
    return one_line(redact(text), limit)


def redacted_code(text: str, limit: int) -> str:
    """On one line. The lines are joined first, since a secret may stand on the line after its name."""
    return excerpt(" ".join(text.split()), limit)


def ending(text: str, limit: int) -> str:
    """The end of a tool's output, where its error usually is."""
    return redact(text[-_MAX_SCANNED_CHARACTERS:])[-limit:]


def redacted_diff(path: str, before: str, after: str) -> str:
    """Each side is redacted whole, since a hunk may start in the middle of a key."""
    from difflib import unified_diff

    old, new = _near_changes(before.splitlines(), after.splitlines())
    old, new = (redact("\n".join(side)).splitlines() for side in (old, new))
    lines = list(unified_diff(old, new, n=2, lineterm=""))[2:]  # the first two name the files
    return first_lines("\n".join([path, *("@@" if line.startswith("@@") else line for line in lines)]))


def first_lines(diff: str) -> str:
    lines = diff.splitlines()
    if len(lines) <= MAX_DIFF_LINES:
        return diff
    return "\n".join([*lines[: MAX_DIFF_LINES - 1], f"… {len(lines) - MAX_DIFF_LINES + 1} more lines"])


def safe_state(state: dict[str, Any]) -> dict[str, Any]:
    """What a backend and the audit record may see."""
    redacted = _redact_value(state, 0)
    limit = MAX_STATE_CHARACTERS
    while limit >= 20:
        capped: dict[str, Any] = _cap_value(redacted, limit)
        if len(json.dumps(capped)) <= MAX_STATE_CHARACTERS:
            return capped
        limit = limit * 2 // 3
    # One character can take twelve in JSON.
    return {"truncated": shorten(json.dumps(redacted, ensure_ascii=False), MAX_STATE_CHARACTERS // 13)}


def _environment_secrets() -> list[str]:
    values = (os.environ[name] for name in os.environ if name.endswith(_SECRET_VARIABLES))
    return [value for value in values if len(value) >= 8 and not os.path.isabs(value)]


def _is_plain_word(value: str) -> bool:
    """A development password such as `postgres`, which an agent has every reason to look up. Not `xKqPzLmW`."""
    return value.isalpha() and value[1:].islower() and len(value) <= _LONGEST_WORD


def _near_changes(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """Drops the lines far from any change, so that a small edit to a long file costs little."""
    from bicameral.locator.sequences import common_end_lengths

    margin, most = 100, 1000
    head, tail = (max(length - margin, 0) for length in common_end_lengths(old, new))
    return old[head : len(old) - tail][:most], new[head : len(new) - tail][:most]


@cache
def _is_secret_name(name: str) -> bool:
    lowered = name.lower()
    return any(word in lowered for word in _SECRET_WORDS) and bool(
        re.search(rf"(?:{_SECRET_NAME}|authorization)$", lowered)
    )


def _redact_value(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict | list | tuple) and depth >= _MAX_DEPTH:
        return "…"
    if isinstance(value, dict):
        return {
            excerpt(key, 100): MARK if _is_secret_name(key) else _redact_value(item, depth + 1)
            for key, item in list(value.items())[:_MAX_ITEMS]
        }
    if isinstance(value, list | tuple):
        return [_redact_value(item, depth + 1) for item in value[:_MAX_ITEMS]]
    return value


def _cap_value(value: Any, limit: int) -> Any:
    if isinstance(value, dict):
        return {key: _cap_value(item, limit) for key, item in value.items()}
    if isinstance(value, list):
        return [_cap_value(item, limit) for item in value]
    return shorten(value, limit) if isinstance(value, str) else value
