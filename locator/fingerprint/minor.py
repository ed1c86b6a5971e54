"""The parts of an excerpt in which a change is minor: the words of log messages, and annotations that nothing reads.

They rest on the excerpt alone, so stored and present code go through the same steps.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from bicameral.locator.fingerprint.form import form_of
from bicameral.locator.fingerprint.stored import Excerpt
from bicameral.locator.languages import language_named
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.gaps import Reading, read
from bicameral.locator.languages.engine.minor import LOG_WORDING, MinorPart, spaces_for
from bicameral.locator.model import LINES
from bicameral.locator.recent import Recent

if TYPE_CHECKING:
    from bicameral.locator.fingerprint.long.versions import Window

_MAX_REMEMBERED_CHARACTERS = 600_000
_recent_parts: Recent[Sequence[MinorPart]] = Recent(_MAX_REMEMBERED_CHARACTERS)


def minor_parts(excerpt: Excerpt, is_inert: Callable[[str], bool] = lambda _: False) -> Sequence[MinorPart]:
    """In order, and apart from each other. Their bytes are in the excerpt's text."""
    parts = _recent_parts.get(excerpt)
    if parts is None:
        parts = _from_last_version(excerpt) if excerpt.is_long else None
        parts = _find_parts(excerpt) if parts is None else parts
        size = 200 + len(excerpt.before) + len(excerpt.text) + len(excerpt.after)
        _recent_parts.add(excerpt, parts, min(size, _MAX_REMEMBERED_CHARACTERS // 4))
    inert = set(filter(is_inert, {use for part in parts for use in part.relies_on}))
    return [part for part in parts if inert.issuperset(part.relies_on)]


def without(excerpt: Excerpt, parts: Iterable[MinorPart]) -> Excerpt:
    """The excerpt with these parts blanked. It still parses, and every other byte and every line keeps its place."""
    data = bytearray(excerpt.text.encode())
    blanked_words = list(excerpt.blanked_words)
    for start, end, kind, _, stand_in, _ in parts:
        data[start:end] = stand_in + spaces_for(bytes(data[start + len(stand_in) : end]))
        if kind == LOG_WORDING:
            blanked_words.append((start, end))
    return excerpt._replace(text=data.decode(), blanked_words=tuple(blanked_words), unblanked=excerpt.as_written)


def annotations_may_be_read(code: CodeFile) -> bool:
    """Whether the file gives reason to think that even its undecorated functions have their signatures read."""
    language = code.language
    return language is not None and code.cached("reads annotations", lambda: language.reads_annotations(code))


def alias_may_run(value: Excerpt) -> bool:
    language = language_named(value.language)
    return language is not None and language.alias_may_run(value.text)


def _from_last_version(excerpt: Excerpt) -> Sequence[MinorPart] | None:
    from bicameral.locator.fingerprint.excerpt import framed
    from bicameral.locator.fingerprint.long.versions import patched

    def anew(code: CodeFile, earlier: tuple[Sequence[MinorPart], Window] | None) -> Sequence[MinorPart]:
        if earlier is None:
            return _find_parts(excerpt, code)
        (parts, window), low = earlier, len(excerpt.before.encode())
        changed = framed(code, window.start_byte, window.end_byte, LINES)
        if not form_of(changed).is_frame_sound:
            return _find_parts(excerpt, code)
        return [
            *(each for each in parts if each.start_byte < window.start_byte - low),
            *_moved(_find_parts(changed), window.start_byte - low),
            *_moved((each for each in parts if each.start_byte >= window.old_end_byte - low), window.shift),
        ]

    return patched("minor parts", excerpt, anew)


def _moved(parts: Iterable[MinorPart], distance: int) -> list[MinorPart]:
    return [MinorPart(each.start_byte + distance, each.end_byte + distance, *each[2:]) for each in parts]


def _find_parts(excerpt: Excerpt, parsed: CodeFile | None = None) -> Sequence[MinorPart]:
    language = language_named(excerpt.language)
    if language is None or language.sign_of_minor_parts is None:
        return ()
    data = (excerpt.before + excerpt.text + excerpt.after).encode()
    if not language.sign_of_minor_parts.search(data):
        return ()
    low = len(excerpt.before.encode())
    high = low + len(excerpt.text.encode())
    parts, position = [], low
    tree, gaps, _ = Reading(parsed.tree) if parsed and parsed.tree else read(language, data)
    for part in sorted(language.minor_parts(tree.root_node)):
        is_in_gap = any(gap.start < part.end_byte and part.start_byte < gap.end for gap in gaps)
        if position <= part.start_byte and part.end_byte <= high and not is_in_gap:
            parts.append(part)
            position = part.end_byte
    return _moved(parts, -low)
