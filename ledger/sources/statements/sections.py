"""A source as a tree: each heading, label and list item holds what is under it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from bicameral.ledger.sources.labels import Topic, is_field, split_label, topic_of
from bicameral.ledger.sources.model import Passage, Role

_MAX_HEADING_DEPTH = 6
_MAX_LIST_DEPTH = 20
_LABEL_RANK = _MAX_HEADING_DEPTH + 1
_PARAGRAPH_RANK = _LABEL_RANK + 1


@dataclass(slots=True)
class Section:
    passage: Passage
    rank: int
    topic: Topic | None = None
    children: list["Section"] = field(default_factory=list)

    @property
    def is_heading(self) -> bool:
        return self.passage.is_heading

    @property
    def body(self) -> list["Section"]:
        """What it holds above its first subheading."""
        return [each for each in self.children if not each.is_heading]

    @property
    def passages_below(self) -> list[Passage]:
        return [each.passage for each in self.descendants()]

    def descendants(self) -> Iterator["Section"]:
        for child in self.children:
            yield child
            yield from child.descendants()


def sections_of(passages: list[Passage]) -> list[Section]:
    root = Section(Passage(""), 0)
    open_sections = [root]
    for passage in passages:
        if passage.role is Role.CODE or (passage.role is Role.ROW and not passage.cells):
            continue
        section = _section(passage)
        while len(open_sections) > 1 and not _holds(open_sections[-1], section):
            open_sections.pop()
        open_sections[-1].children.append(section)
        open_sections.append(section)
    return root.children


def flattened(sections: Iterable[Section]) -> list[Section]:
    """Each, followed by all that is under it."""
    return [each for top in sections for each in (top, *top.descendants())]


def _section(passage: Passage) -> Section:
    if passage.is_heading:
        return Section(passage, passage.depth, topic_of(passage.text))
    # "Agreed" alone is a reply, unless a colon makes it a label.
    is_label = passage.text.endswith((":", "：")) or not (passage.speaker or passage.text.endswith((".", "!", "?")))
    topic = topic_of(passage.text) if is_label and passage.role is not Role.ROW else None
    if topic and not passage.depth:
        return Section(passage, _LABEL_RANK, topic)
    rank = _PARAGRAPH_RANK + 2 * min(passage.depth, _MAX_LIST_DEPTH)
    is_inside_item = passage.depth and passage.role is not Role.ITEM
    return Section(passage, rank + 1 if is_inside_item else rank, topic)


def _holds(parent: Section, section: Section) -> bool:
    if parent.rank >= section.rank:
        return False
    above, passage = parent.passage, section.passage
    if parent.is_heading:
        return True
    if above.message_id != passage.message_id or (not above.depth and above.speaker not in (passage.speaker, None)):
        return False
    if parent.rank != _LABEL_RANK or passage.depth or passage.role is Role.ROW:
        return True
    # A label has no closing mark. It holds one list, or else the lines that follow it without a gap.
    labelled = split_label(passage.text)
    if passage.speaker != above.speaker or (labelled and is_field(labelled.label)):
        return False
    if not parent.children:
        return True
    last = parent.children[-1].passage
    return not last.depth and last.role is not Role.ROW and last.is_right_above(passage)
