"""Whether an entry with no id is an edit of another. Looking alike is not enough: both must be about the same thing."""

import re
from functools import lru_cache

from bicameral.ledger.sources import prose
from bicameral.ledger.sources.labels import split_label

_LEAST_SHARED_WORDS = 2
_ENDING = re.compile(r"(?<=\w{3})(?:e|ed|ing)$")
_VALUE_WORDS = """
zero one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty ninety
hundred thousand once twice ms millisecond second minute hour day week month year kb mb gb percent hourly daily weekly
monthly yearly never always only cannot
"""
_VALUES = prose.content_words(_VALUE_WORDS)
# The number in `#12`, `EIP-152`, `issue 12`, `v2` and `Python 3.9` says which thing, not how much of it.
_NUMBERED_NAME = re.compile(
    r"(?:#|\b[A-Za-z]+-?|(?<=\w )(?:[A-Z]\w+ )|(?i:\b(?:issue|pr|ticket|bug|version|phase|tier|step|option|stage) ))"
    r"\d+(?:\.\d+)*"
)


def is_edit(before: str, after: str) -> bool:
    """Values may change, and words may be added, dropped or respelled. With one swapped, it may be another decision."""
    if (heading := _heading(before)) and heading == _heading(after):
        return True
    old, new = _subject(before), _subject(after)
    dropped, added = old - new, new - old
    if len(dropped) == len(added) == 1 and _is_respelling(*dropped, *added):
        dropped, added, new = set(), set(), old
    if not dropped and not added:
        return bool(old)
    return not (dropped and added) and len(old & new) >= _LEAST_SHARED_WORDS


def _heading(text: str) -> str | None:
    """`Database: PostgreSQL` keeps its heading whatever is chosen. Before a sentence, a label is only a category."""
    labelled = split_label(text)
    return prose.text_key(labelled.label) if labelled and len(labelled.text.split()) == 1 else None


@lru_cache(maxsize=4096)
def _subject(text: str) -> set[str]:
    names = {name.casefold() for name in _NUMBERED_NAME.findall(text)}
    return names | {word for word in prose.content_words(text) - _VALUES if not word[:1].isdigit()}


def _is_respelling(old: str, new: str) -> bool:
    """Another ending, two letters swapped, or a letter doubled."""
    if _ENDING.sub("", old) == _ENDING.sub("", new):
        return True
    undoubled = (sorted(re.sub(r"(.)\1", r"\1", word)) for word in (old, new))
    return old.isalpha() and len(old) > 4 and old[0] == new[0] and next(undoubled) == next(undoubled)
