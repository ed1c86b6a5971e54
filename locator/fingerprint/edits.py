"""Says in words how two canonical forms differ."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bicameral.locator.fingerprint.alignment import Hunk, Side, aligned, loose, widened
from bicameral.locator.fingerprint.constants import MAX_SHORT_LENGTH, shorten
from bicameral.locator.fingerprint.runs import CLOSERS, OPENERS
from bicameral.locator.fingerprint.stored import Excerpt
from bicameral.locator.fingerprint.words import words_of
from bicameral.locator.languages import language_named
from bicameral.locator.sequences import common_end_lengths, common_prefix_length

_MAX_EDITS = 20
_MAX_HUNKS_OF_REWRITE = 4  # more pieces than this, of code that mostly changed, are only fragments
_MAX_GAP = 2  # edits this few tokens apart on one line are told as one
_MAX_BRACKETED_GAP = 12
_MAX_FRAGMENT = 40  # a longer edit speaks for itself
_MAX_SURROUNDINGS = 60
_SLACK = 10  # a cut that saves less isn't worth making
_LINE_BREAK = re.compile(r"[ \t]*\n\s*")
_PIECE = re.compile(r"[\w.]+|\W")
_WITHOUT_PUNCTUATION = str.maketrans("", "", "()[]{},;: \t\n")


class Rewrite(NamedTuple):
    """What an edit replaced, what with, and the rest of its line as that is now."""

    before: str
    now: str
    lead: str = ""
    tail: str = ""

    @property
    def line(self) -> str:
        return self.lead + self.now + self.tail


class Edit(NamedTuple):
    phrase: str
    start_byte: int  # in the new text
    end_byte: int
    size: int = 1  # in tokens
    parts: tuple[str, ...] = ()  # name its smallest pieces, the same in any version that has them
    rewrite: Rewrite | None = None
    within: str = ""  # its line, quoted, where the phrase alone doesn't say what was changed


def edits_between(old_excerpt: Excerpt, new_excerpt: Excerpt, renames: Mapping[str, str]) -> list[Edit]:
    """At least one edit, for excerpts whose forms differ. `renames` are harmless, old name to new."""
    old, new, smallest = aligned(old_excerpt, new_excerpt, renames)
    hunks = _hunks(old, new, smallest)
    edits = []
    old_name, new_name = old_excerpt.own_name, new_excerpt.own_name
    if old_name != new_name and old.form.kept_name != new.form.kept_name:
        phrase = f"{old_name} renamed to {new_name}, though it may be called by its name from elsewhere"
        edits.append(Edit(phrase, *new_excerpt.name_bytes))

    def edit_of(phrase: str, hunk: Hunk) -> Edit:
        inside = [each for each in smallest if hunk[0] <= each[0] <= hunk[1] and hunk[2] <= each[2] <= hunk[3]]
        parts = tuple(dict.fromkeys(part for each in inside for part in _parts(old, new, each)))
        return Edit(phrase, *new.extent(*hunk[2:]), sum(max(b - a, d - c) for a, b, c, d in inside) or 1, parts)

    changed = sum(b - a + d - c for a, b, c, d in hunks)
    if len(hunks) == 2 and _removed_and_added(old, new, hunks) == ({("}",)}, {("}",)}):
        crossed = hunks[0][3], hunks[1][2]
        return [*edits, Edit(f"{_quote(new.text(*crossed))} moved into or out of a block", *new.extent(*crossed))]
    if len(hunks) > _MAX_HUNKS_OF_REWRITE and changed * 2 > len(old.words) + len(new.words):
        return [*edits, edit_of("most of it was rewritten", (hunks[0][0], hunks[-1][1], hunks[0][2], hunks[-1][3]))]
    hunks = _without_fragments(old, new, hunks)
    removed, added = _removed_and_added(old, new, hunks)
    for hunk in hunks[:_MAX_EDITS]:
        a, b, c, d = hunk
        is_within_line = not (old.starts_line(a) if a < b else new.starts_line(c)) and a > 0 and c > 0
        before, now = old.text(a, b) if a < b else "", new.text(c, d) if c < d else ""
        # Punctuation says nothing when quoted alone, so quote its line, if that is all that changed there.
        if is_within_line and not _bare(before + now) and _bare(old.line_of(a - 1)) == _bare(new.line_of(c - 1)):
            edit = _change_of_line(old, a - 1, new, c - 1)
            edits += [] if edit in edits else [edit]
        elif a == b and tuple(new.words[c:d]) in removed:
            edits.append(edit_of(f"{_quote(now)} moved", hunk))
        elif c < d or tuple(old.words[a:b]) not in added:
            rewrite = _rewrite(old, new, hunk)
            within = _within(rewrite) if new_excerpt.language else ""
            edits.append(edit_of(_phrase(before, now), hunk)._replace(rewrite=rewrite, within=within))
    return edits or [_change_of_shape(old, new)]


def likeness(old_excerpt: Excerpt, new_excerpt: Excerpt) -> float:
    from rapidfuzz.distance import Indel

    if not old_excerpt.language:
        return float(Indel.normalized_similarity(old_excerpt.text.split(), new_excerpt.text.split()))
    old, new = words_of(old_excerpt).numbered, words_of(new_excerpt).numbered
    if (own := _own_words(old_excerpt.language, old)) and own.isdisjoint(new):
        return 0.0  # any two short functions share their keywords and punctuation
    return float(Indel.normalized_similarity(loose(old), loose(new)))


def _own_words(language_name: str, words: Sequence[str]) -> set[str]:
    language = language_named(language_name)
    spelled = {word for word in words if word.lstrip('"')[:1].isalnum() or word.startswith("_")}
    return {word for word in spelled if language and not language.is_keyword(word) and word not in language.self_names}


def _hunks(old: Side, new: Side, smallest: Sequence[Hunk]) -> list[Hunk]:
    hunks: list[Hunk] = []
    for a, b, c, d in smallest:
        if hunks and _is_one_edit(old, new, hunks[-1], a, c):
            a, _, c, _ = hunks.pop()
        hunks.append((a, b, c, d))
    following = [*(hunk[0] for hunk in hunks[1:]), len(old.words)]
    return [_with_whole_brackets(old, new, hunk, limit) for hunk, limit in zip(hunks, following, strict=False)]


def _removed_and_added(old: Side, new: Side, hunks: Sequence[Hunk]) -> tuple[set[tuple[str, ...]], ...]:
    removed = {tuple(old.words[a:b]) for a, b, c, d in hunks if c == d}
    return removed, {tuple(new.words[c:d]) for a, b, c, d in hunks if a == b}


def _without_fragments(old: Side, new: Side, hunks: list[Hunk]) -> list[Hunk]:
    """An edit that runs from the middle of one statement into another, or splits brackets, is told in whole ones."""

    def is_edge(old_word: int, new_word: int) -> bool:
        return old.starts_statement(old_word) and new.starts_statement(new_word)

    def is_ragged(side: Side, start: int, end: int) -> bool:
        return any(map(side.starts_statement, range(start + 1, end))) or bool(_open_brackets(side.words[start:end]))

    found: list[Hunk] = []
    for whole in widened(old, new, hunks, is_edge):
        inside = [
            each for each in hunks if whole[0] <= each[0] <= each[1] <= whole[1] and whole[2] <= each[2] <= whole[3]
        ]
        is_fragmented = any(is_ragged(old, a, b) or is_ragged(new, c, d) for a, b, c, d in inside)
        found += [whole] if is_fragmented else inside
    # A block's closing brace comes and goes with its opening line, which says more.
    telling = [(a, b, c, d) for a, b, c, d in found if {*old.words[a:b], *new.words[c:d]} - {"{", "}"}]
    return list(dict.fromkeys(telling or found))


def _parts(old: Side, new: Side, hunk: Hunk) -> list[str]:
    """Each word that came, with its old line; and where more went than came, each word that went."""
    a, b, c, d = hunk
    line = old.line_around(old.extent(a, b)[0])[0]
    return [*(f"{line}+{word}" for word in new.words[c:d]), *(f"-{word}" for word in range(a, b) if b - a > d - c)]


def _rewrite(old: Side, new: Side, hunk: Hunk) -> Rewrite:
    a, b, c, d = hunk
    before, now = old.text(a, b) if a < b else "", new.text(c, d) if c < d else ""
    if not new.excerpt.language:
        # In plain text a token is a whole line.
        old_pieces, pieces = _PIECE.findall(before), _PIECE.findall(now)
        head, tail = common_end_lengths(old_pieces, pieces)
        sides = old_pieces[head : len(old_pieces) - tail], pieces[head : len(pieces) - tail]
        return Rewrite(*map("".join, (*sides, pieces[:head], pieces[len(pieces) - tail :])))
    side, first, last = (new, c, d) if now else (old, a, b)
    start, end = side.extent(first, last)
    low, high = side.line_around(start)[0], side.line_around(max(end - 1, start))[1]
    return Rewrite(
        before, now, *(each.decode(errors="replace") for each in (side.data[low:start], side.data[end:high]))
    )


def _within(rewrite: Rewrite) -> str:
    """The line, or the part of a long one that is nearest."""
    lead, tail, edited = rewrite.lead, rewrite.tail, rewrite.now or rewrite.before
    if not _bare(lead + tail) or len(edited) > _MAX_FRAGMENT or "\n" in edited:
        return ""
    room = _MAX_SURROUNDINGS - min(len(tail), _MAX_SURROUNDINGS // 3)
    lead = lead if len(lead) <= room + _SLACK else "…" + re.sub(r"^\w+", "", lead[-room:])
    room = _MAX_SURROUNDINGS - min(len(lead), room)
    text = " ".join((lead + edited + (tail if len(tail) <= room + _SLACK else tail[:room] + "…")).split())
    return f"{'in' if rewrite.now else 'from'} {_in_backticks(text)}"


def _is_one_edit(old: Side, new: Side, last: Hunk, old_start: int, new_start: int) -> bool:
    a, b, c, d = last
    if any(map(new.starts_line, range(max(d, c + 1), new_start + 1))):
        return False
    is_open = _open_brackets(old.words[a:b]) or _open_brackets(new.words[c:d])
    return old_start - b <= (_MAX_BRACKETED_GAP if is_open else _MAX_GAP)


def _with_whole_brackets(old: Side, new: Side, hunk: Hunk, limit: int) -> Hunk:
    """`f(a` changed to `g(b` reads better with its closing brackets, if they are near."""
    a, b, c, d = hunk
    if a == b or c == d:
        return hunk
    for extra in range(min(_MAX_BRACKETED_GAP, limit - b + 1)):
        if old.words[b : b + extra] != new.words[d : d + extra] or d + extra > len(new.words):
            break
        if not _open_brackets(old.words[a : b + extra]) and not _open_brackets(new.words[c : d + extra]):
            return a, b + extra, c, d + extra
    return hunk


def _open_brackets(words: Sequence[str]) -> int:
    return sum((word in OPENERS) - (word in CLOSERS) for word in words)


def _phrase(before: str, now: str) -> str:
    if before == now and now.isidentifier():
        return f"{_quote(now)} now stands for something else"
    if not (before + now).strip():
        return f"a space was {'added' if now else 'removed'}"
    if before and now and shorten(before) == shorten(now) and before.split() == now.split():
        return f"white space changed in {_quote(now)}"
    if before and now:
        before, now = _from_first_difference(before, now)
        return f"{_quote(before)} changed to {_quote(now)}"
    text, verb = (before, "removed") if before else (now, "added")
    if text.startswith("@") and "\n" not in text and len(text) > 1:
        return f"decorator {text.partition('(')[0].strip()} {verb}"
    return f"{_quote(text)} {verb}"


def _bare(text: str) -> str:
    return text.translate(_WITHOUT_PUNCTUATION)


def _change_of_line(old: Side, old_word: int, new: Side, new_word: int) -> Edit:
    start, end = new.line_around(new.extent(new_word, new_word + 1)[0])
    before, now = old.line_of(old_word), new.line_of(new_word)
    if before.split() == now.split():
        return Edit(f"{_quote(now)} moved into or out of a block", start, end)
    return Edit(_phrase(before, now), start, end)


def _change_of_shape(old: Side, new: Side) -> Edit:
    """The same words, grouped or nested in another way."""
    if old.form.blocks != new.form.blocks:
        return Edit("the lines moved into or out of a block", *new.extent(0, len(new.words)))
    old_shapes, new_shapes = old.shapes(), new.shapes()
    differing = [word for word, (a, b) in enumerate(zip(old_shapes, new_shapes, strict=False)) if a != b]
    if not differing:
        return Edit("a name now stands for another variable", *new.extent(0, len(new.words)))
    first = differing[0]
    edit = _change_of_line(old, first, new, first)
    if old.starts_line(first) != new.starts_line(first):
        verb = "added" if new.starts_line(first) else "removed"
        return Edit(f"a line break was {verb} after {_quote(new.text(first - 1, first))}", *edit[1:])
    return edit


def _from_first_difference(before: str, now: str) -> tuple[str, str]:
    """Long texts are cut short, so start them near where they differ."""
    shared = common_prefix_length(before, now)
    if shared < 20 or max(len(before), len(now)) <= MAX_SHORT_LENGTH:
        return before, now
    start = before.rfind(" ", shared - 20, shared - 5) + 1 or shared - 10
    return "…" + before[start:], "…" + now[start:]


def _quote(text: str) -> str:
    text = _LINE_BREAK.sub(" ", text)
    # The brace that closes a block around it is no part of it.
    while text.endswith(" }") and text.count("}") > text.count("{"):
        text = text.removesuffix(" }")
    return _in_backticks(shorten(text))


def _in_backticks(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"
