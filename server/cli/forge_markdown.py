"""Users' text in a comment on GitHub or GitLab. It stays text, notifies nobody and refers to no issue."""

import re
from collections.abc import Iterable, Iterator

from bicameral.ledger.text import fence_for, inert, one_line
from bicameral.server.cli.terminal import plain

TEXT_CHARACTERS = 240
DIFF_CHARACTERS = 160

_SYNTAX = re.compile(r"[\\`*_\[\]<>~|&$]|^[-+#=/:]|(?<=\d)[.)](?= |$)")
# A forge finds these in the rendered text, where a backslash is gone. So they are split by an invisible space.
_REFERENCE = re.compile(r"@|[#!&%~$](?=[\w\"])|:(?=[\w/+-])|GH-|\bwww(?=\.)", re.IGNORECASE)
_QUOTED_CODE = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


def text(words: str) -> str:
    return _escaped(one_line(plain(words), TEXT_CHARACTERS))


def phrase(words: str) -> str:
    """Text that quotes code between backticks, with more of them around code that holds some."""
    parts = _QUOTED_CODE.split(one_line(plain(words), 2 * TEXT_CHARACTERS))
    pairs = zip(parts[::3], parts[2::3], strict=False)
    return "".join(_escaped(before) + code(quoted) for before, quoted in pairs) + _escaped(parts[-1])


def code(words: str) -> str:
    words = one_line(plain(words), 2 * TEXT_CHARACTERS) or " "
    fence, room = fence_for(words, 1), " " if "`" in words else ""
    return f"{fence}{room}{words}{room}{fence}"


def diff_block(unified: str) -> str:
    lines = (
        line if len(line) <= DIFF_CHARACTERS else f"{line[:DIFF_CHARACTERS]}…" for line in inert(unified).split("\n")
    )
    shown = "\n".join(lines)
    return f"{fence_for(shown, 3)}diff\n{shown}\n{fence_for(shown, 3)}" if unified else ""


def folded(summary: str, body: str) -> str:
    """The summary is HTML, so it must hold none of a user's text."""
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>"


def fitting(items: Iterable[str], room: int) -> Iterator[str]:
    """The first that fit in this many bytes. No more are made."""
    for item in items:
        room -= len(item.encode(errors="replace")) + 2
        if room < 0:
            return
        yield item


def _escaped(words: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", _REFERENCE.sub("\\g<0>\u200b", words))
