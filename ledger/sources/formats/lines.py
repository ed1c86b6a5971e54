"""The lines of one paragraph to passages: wrapped prose is joined, and a line that starts something is not."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bicameral.ledger.sources.labels import CLOCK, DAY, is_name, opens_with_field, split_label, topic_of
from bicameral.ledger.sources.model import Link, Passage, Position, Role


class Line(NamedTuple):
    text: str
    number: int
    links: tuple[Link, ...] = ()


_BULLET = re.compile(r"(?:[•◦▪‣●○·–—]|\(?(?:[ivx]{1,4}|[a-z]|\d{1,3})\)|\d{1,3}\.)\s+|[•・]")
_CHECKBOX = re.compile(r"^(?:\[ ?\]|[☐⬜])\s+")
_NARROWEST_WRAP = 66
_OPENER = re.compile(
    rf"[\[(]?(?:{DAY})?{CLOCK}|<[^\s>]+> |…|\.\.\. |#[a-z]+ |\[?[A-Z]{{1,5}}-?\d+\]?[:.] |[-=_*]{{3,}}$"
)
_ENDS_WITH_CLOCK = re.compile(rf"(?:^|  |: |[\[(]|\] ){CLOCK}[\])]?:?$|^(?:[^\sa-z]\S* ){{1,4}}(?:- )?{CLOCK}$")
_OPENS_SENTENCE = re.compile(
    r"(?:The|This|That|These|We|It|They|An?|In|If|For|[A-Z][a-z]+ (?:to|will|is|has|said|asked)) "
)
_UNFINISHED = re.compile(r"(?:,|\b(?:an?|and|as|at|be|by|for|from|in|is|of|on|or|that|the|to|use|with))$")


def passages_of(lines: list[Line], role: Role, depth: int) -> Iterator[Passage]:
    lines = [line for line in lines if line.text]
    boundaries = [_are_parted(previous.text, line.text, role) for previous, line in pairwise(lines)]
    is_wrapped = role is Role.ITEM or any(
        not boundary and _breaks_mid_sentence(previous.text, line.text)
        for boundary, (previous, line) in zip(boundaries, pairwise(lines), strict=True)
    )
    passage = None
    for line, boundary in zip(lines, [True, *boundaries], strict=False):
        if passage and is_wrapped and not boundary:
            passage.extend(line.text, Position(line.number))
            passage.links += line.links
            continue
        if passage:
            yield passage
            # `Action items:` typed right under a list item opens a section of its own.
            if role is Role.ITEM and _is_label(line.text):
                depth -= 1
            role = Role.PARAGRAPH
        passage = _start(line, role, depth)
    if passage:
        yield passage


def _start(line: Line, role: Role, depth: int) -> Passage:
    text = line.text
    if role is not Role.ITEM and (bullet := _BULLET.match(text)):
        text, role, depth = text[bullet.end() :], Role.ITEM, depth + 1
    is_unticked = bool(_CHECKBOX.match(text))
    return Passage(
        _CHECKBOX.sub("", text), Position(line.number), role, depth, links=line.links, is_unticked=is_unticked
    )


def _are_parted(previous: str, following: str, role: Role) -> bool:
    # In a list item, `<enter>` after `with an` is no speaker's nick.
    is_no_nick = role is Role.ITEM and following.startswith("<") and _UNFINISHED.search(previous[-8:])
    return (_starts_passage(following) and not is_no_nick) or _stands_alone(previous)


def _starts_passage(text: str) -> bool:
    if _OPENER.match(text) or _BULLET.match(text) or _stands_alone(text):
        return True
    if not (labelled := split_label(text)):
        return False
    return is_name(labelled.label) or (not text[0].islower() and opens_with_field(text, 4))


def _stands_alone(text: str) -> bool:
    return len(text) < 90 and bool(_ENDS_WITH_CLOCK.search(text) or _is_label(text))


def _is_label(text: str) -> bool:
    return not text[0].islower() and (topic_of(text) is not None or (text.endswith(":") and text.count(" ") < 3))


def _breaks_mid_sentence(previous: str, following: str) -> bool:
    if following[0].islower() and _UNFINISHED.search(previous[-8:]) and previous.count(" ") > 2:
        return True
    if len(previous) < 30 or previous.endswith((".", "?", "!")):
        return False
    if following[0].islower() or following[0] in "`(" or _UNFINISHED.search(previous[-8:]):
        return True
    # Before a capital, only this shows a wrap: the next word didn't fit, and the sentence does end further on.
    is_full = (
        len(previous) + len(following.split()[0]) >= max(_NARROWEST_WRAP, len(following) - 8) and len(previous) <= 120
    )
    return (
        is_full
        and previous[-1].isalnum()
        and bool(re.search(r"\w[.!?](?: |$)", following))
        and not _OPENS_SENTENCE.match(following)
    )
