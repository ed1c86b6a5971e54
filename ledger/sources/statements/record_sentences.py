"""The sentences of a record's section that could be its text, each made whole with the list that it leads into."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

from bicameral.ledger.sentences import first_sentence, sentences_with_offsets
from bicameral.ledger.sources import prose
from bicameral.ledger.sources.model import Passage, Role
from bicameral.ledger.sources.statements import cues
from bicameral.ledger.sources.statements.wholeness import is_imperative, is_whole, leads_in, points_away

_POINTER = re.compile(
    r",? (?:for (?:the following|these) reasons|because|as follows|like (?:this|so)|as (?:shown|described) below"
    r"|(?:using|with|in|by|via) (?:the )?following(?: \w+){1,3})[:.]$",
    re.IGNORECASE,
)
LONGEST = 420
_SENTENCES_TRIED = 40


class Sentence(NamedTuple):
    text: str
    passage: int  # Its passage's position among those that say something.
    before: str  # The sentence above it, whole or not. Empty for the section's first.
    opens_its_passage: bool
    is_listed: bool  # It is in an item of a list that nothing leads into.

    @property
    def stands_alone(self) -> bool:
        return not (cues.names_its_subject(self.text) or (self.before and cues.leans_back(self.text)))


def sentences_in(passages: list[Passage]) -> list[Sentence]:
    """Background, procedure and the items of a list that something leads into are left out."""
    return list(islice(_sentences(prose_in(passages)), _SENTENCES_TRIED))


def opening_statement(passages: list[Passage]) -> str:
    """The first sentence, with its list if it leads into one. Empty if that is no whole statement."""
    said = prose_in(passages)
    first = _completed(first_sentence(said[0].text), said, 0) if said else ""
    return first if is_whole(first) else ""


def prose_in(passages: list[Passage]) -> list[Passage]:
    """Paragraphs and items. In a record, a line that stops mid-sentence goes on, whatever comes next."""
    said: list[Passage] = []
    for passage in passages:
        above = said[-1] if said else None
        if above and passage.role is Role.PARAGRAPH and _runs_on(above, passage):
            said[-1] = replace(above, joints=list(above.joints))
            said[-1].extend(passage.text, passage.place_at(len(passage.text)))
        elif passage.role in (Role.PARAGRAPH, Role.ITEM):
            said.append(passage)
    return said


def _runs_on(above: Passage, below: Passage) -> bool:
    is_cut = len(above.text) > 40 and not above.text.endswith((".", "!", "?", ":", "。"))
    return is_cut and above.is_right_above(below)


def _sentences(said: list[Passage]) -> Iterator[Sentence]:
    led_depth: int | None = None
    before = ""
    for index, passage in enumerate(said):
        if led_depth is not None and passage.depth > led_depth:
            continue
        for offset, sentence in sentences_with_offsets(passage.text):
            is_last = offset + len(sentence) >= len(passage.text.rstrip())
            text = _completed(sentence, said, index) if is_last else sentence
            # `Redis.` may be all that a section says. Among other sentences, so short a one is a run-in heading.
            is_fragment = len(prose.words(text)) < 3 and len(said) > 2 and not is_imperative(text)
            if is_whole(text) and not (is_fragment or cues.is_aside(text)):
                yield Sentence(text, index, before, not offset, passage.role is Role.ITEM)
            before = text
        led_depth = passage.depth if passage.depth or leads_in(passage.text) else None


def _completed(sentence: str, said: list[Passage], index: int) -> str:
    """A lead-in takes in its list. With no list under it, it points at code or a table, and may stand without."""
    if not (leads_in(sentence) or points_away(sentence)):
        return sentence
    bare = _POINTER.sub("", sentence)
    depth = said[index].depth
    below = takewhile(lambda each: each.depth > depth, said[index + 1 :])
    items = [
        first_sentence(each.text).rstrip(".:;,") for each in below if each.depth == depth + 1 and each.role is Role.ITEM
    ]
    items = [item for item in items if not re.fullmatch(r"https?://\S+", item)]
    lead = sentence.rstrip(".:") + ":"
    whole = f"{lead} {'; '.join(items)}"
    if bare != sentence and (len(whole) > LONGEST or not items or re.search(r"reasons|because", sentence[len(bare) :])):
        return bare
    if not items:
        is_sentence = cues.is_decisive(sentence) or cues.foresees(sentence)
        return sentence.removesuffix(":") if is_sentence else sentence
    for count in range(min(len(items), LONGEST), 0, -1):
        shown = f"{lead} {'; '.join(items[:count])}"
        if len(shown) <= LONGEST:
            return shown if count == len(items) else f"{shown} (and {len(items) - count} more)"
    return sentence
