"""Showing users' text safely, cutting it to fit, and spelling counts and times. It stays light, for the hooks."""

import re
import time
from collections.abc import Sequence

_CONTROL = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"


def inert(text: str) -> str:
    """With its line feeds and tabs, and nothing else that moves a cursor, recolours or reorders."""
    return re.sub(_CONTROL, "\ufffd", text)


def inert_line(text: str) -> str:
    return inert(" ".join(text.split()))


def fence_for(code: str, shortest: int) -> str:
    """Backticks that nothing in the code can close, in Markdown."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, of which the last is "…" if any were cut."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    return shorten(" ".join(text.split()), limit)


def first_of(names: Sequence[str], most: int) -> str:
    """`a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def timestamp_now() -> str:
    """For people to read. Nothing is ever ordered by it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
