"""An excerpt's text without its comments and docstrings, for showing. Every other byte and line keeps its place."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import TYPE_CHECKING

from bicameral.locator.fingerprint.stored import Excerpt
from bicameral.locator.fingerprint.words import words_of
from bicameral.locator.languages import language_named
from bicameral.locator.languages.engine.gaps import read
from bicameral.locator.languages.engine.minor import spaces_for
from bicameral.locator.recent import Recent
from bicameral.locator.text import starts_line

if TYPE_CHECKING:
    from bicameral.locator.fingerprint.long.versions import Window
    from bicameral.locator.languages.engine.code_file import CodeFile

_BETWEEN_TOKENS = re.compile(rb"[^\s\0()\[\]{},;:]+")
_MAX_REMEMBERED_CHARACTERS = 500_000
_recent_texts: Recent[bytes] = Recent(_MAX_REMEMBERED_CHARACTERS)


def without_comments(excerpt: Excerpt) -> bytes:
    data = _recent_texts.get(excerpt)
    if data is None:
        data = (excerpt.is_long and _from_last_version(excerpt)) or _blank_comments(excerpt)
        _recent_texts.add(
            excerpt, data, min(200 + len(excerpt.before) + 2 * len(data), _MAX_REMEMBERED_CHARACTERS // 4)
        )
    return data


def _from_last_version(excerpt: Excerpt) -> bytes | None:
    from bicameral.locator.fingerprint.long.versions import patched

    def anew(code: CodeFile, earlier: tuple[bytes, Window] | None) -> bytes:
        if earlier is None:
            return _blank_comments(excerpt, code)
        shown, window = earlier
        start, old_end, end = (byte - len(excerpt.before.encode()) for byte in window[:3])
        return shown[:start] + _blank_comments(excerpt, code, (start, end))[start:end] + shown[old_end:]

    return patched("comments", excerpt, anew)


def _blank_comments(excerpt: Excerpt, parsed: CodeFile | None = None, within: tuple[int, int] | None = None) -> bytes:
    data, language, words = excerpt.as_written.encode(), language_named(excerpt.language), words_of(excerpt)
    if language is None:
        return data
    starts, ends, indexes = words.form.starts, words.form.ends, words.indexes
    position, last = within or (0, len(data))
    if within:
        first, stop = (bisect_left(indexes, byte, key=starts.__getitem__) for byte in within)
        indexes = indexes[max(first - 1, 0) : stop + 1]
    else:
        starts, ends = list(starts), list(ends)  # a long form's are slow to index
    # Only what the canonical form left out can be a comment, which spares most code a second parse.
    left_out, shown = bytearray(data), bytearray(data)
    for index in indexes:
        place = slice(max(starts[index], 0), max(ends[index], 0))
        left_out[place] = bytes(len(data[place]))
    if not _BETWEEN_TOKENS.search(left_out, position, last):
        return data
    before = excerpt.before.encode()
    root = parsed.root if parsed else read(language, before + data + excerpt.after.encode())[0].root_node
    while found := _BETWEEN_TOKENS.search(left_out, position, last):
        position = found.end()
        node = root.descendant_for_byte_range(len(before) + found.start(), len(before) + found.start() + 1)
        while node:
            start, end = max(node.start_byte - len(before), 0), node.end_byte - len(before)
            if b"\0" in left_out[start:end]:
                break
            if node.type in language.comments or (node.type == "string" and starts_line(data, start)):
                shown[start:end] = spaces_for(data[start:end])
                position = max(position, end)
                break
            node = node.parent
    return bytes(shown)
