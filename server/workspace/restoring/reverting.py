"""One excerpt's text, with its real changes undone and its harmless ones kept."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from bicameral.locator.fingerprint.form import form_of
from bicameral.locator.fingerprint.minor import minor_parts
from bicameral.locator.fingerprint.stored import Excerpt
from bicameral.server.workspace.restoring.differences import Approach, differences
from bicameral.server.workspace.restoring.splicing import Splice, Splicer, spliced, token_splices
from bicameral.server.workspace.restoring.versions import Token, Version


class Reverted(NamedTuple):
    text: str
    kept: Sequence[str] = ()  # the new definitions and entries, which are someone's work and so are never deleted


class Renamed(NamedTuple):
    """Locals of the function around an excerpt."""

    gone: frozenset[str] = frozenset()
    new: frozenset[str] = frozenset()


def reverted(verified: Excerpt, present: Excerpt, minor_kinds: Collection[str], renamed: Renamed) -> Reverted | None:
    """None if no way of writing it gives the verified code again."""
    found = {part.kind for each in (verified, present) for part in minor_parts(each, lambda _: True)}
    return _reverted(verified, present, frozenset(found.intersection(minor_kinds)), renamed)


@lru_cache(maxsize=16)  # each round of a restoration, and each choice of minor kinds, asks again
def _reverted(verified: Excerpt, present: Excerpt, minor_kinds: frozenset[str], renamed: Renamed) -> Reverted | None:
    if not (verified.language and present.language):
        return Reverted(_by_lines(verified, present))
    old, new = Version(verified, minor_kinds, renamed.gone), Version(present, minor_kinds, renamed.new)
    old.name_variables_like(new)
    if old.words == new.words:
        return Reverted(present.text)
    for approach in Approach:
        found = differences(old, new, approach)
        whole = _with_splices(new, Splicer(old, new, found, approach).splices())
        if whole is None or not _is_same(old, Version(whole, minor_kinds, renamed.new)):
            continue
        kept = [name for each in found for name in each.additions]
        others = [each for each in found if not each.additions]
        result = _with_splices(new, Splicer(old, new, others, approach).splices()) if kept else whole
        if result and not form_of(result).is_broken and all(each in result.text.encode() for each in new.docstrings):
            return Reverted(result.text, kept)
    has_additions = any(each.additions for each in differences(old, new, Approach.IN_ORDER))
    result = None if has_additions else _by_tokens(old, new)
    return Reverted(result.text) if result and _is_same(old, Version(result, minor_kinds, renamed.new)) else None


def _with_splices(version: Version, splices: Sequence[Splice]) -> Excerpt | None:
    """None if they reach outside the excerpt."""
    excerpt, data = version.excerpt, spliced(version.data, splices)
    if data is None or not (data.startswith(excerpt.before.encode()) and data.endswith(excerpt.after.encode())):
        return None
    text, name = data[version.low : len(data) - len(excerpt.after.encode())], excerpt.own_name.encode()
    start = excerpt.name_bytes[0]
    start += sum(len(each.text) - (each.end - each.start) for each in splices if each.end <= version.low + start)
    start = start if text[start:].startswith(name) else text.find(name)
    name_bytes = (start, start + len(name)) if name and start >= 0 else (0, 0)
    return excerpt._replace(text=text.decode(errors="replace"), name_bytes=name_bytes)


def _is_same(old: Version, result: Version) -> bool:
    old = Version(old.excerpt, old.minor_kinds, old.outer_locals)
    old.name_variables_like(result)
    return (
        old.words == result.words
        and not result.form.is_broken
        and result.form.is_frame_sound >= old.form.is_frame_sound
    )


def _by_tokens(old: Version, new: Version) -> Excerpt | None:
    """For code whose tree says little about its tokens, as SQL's does. Nothing but white space may go with them."""
    splices = token_splices(old.data, old.tokens, new.tokens, b" ")
    extents = [each.extent for each in new.tokens]
    for start, end, _ in splices:
        gaps = pairwise([start, *(byte for each in extents if start <= each[0] < end for byte in each), end])
        if any(new.data[low:high].strip(b" \t\n,") for low, high in list(gaps)[::2]):
            return None
    return _with_splices(new, splices)


def _by_lines(verified: Excerpt, present: Excerpt) -> str:
    """In plain text every line is a token, but for the blank ones."""
    old, new = (
        [Token(word, (start, end)) for word, start, end in zip(form.tokens, form.starts, form.ends, strict=True)]
        for form in (form_of(each._replace(language="")) for each in (verified, present))
    )
    data = present.text.encode()
    return (spliced(data, token_splices(verified.text.encode(), old, new, b"\n")) or data).decode(errors="replace")
