"""Lines up the tokens of two versions of some code."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import compress, count, pairwise

from bicameral.locator.fingerprint.comments import without_comments
from bicameral.locator.fingerprint.form import LOCAL, Form
from bicameral.locator.fingerprint.runs import CLOSERS
from bicameral.locator.fingerprint.stored import Excerpt
from bicameral.locator.fingerprint.words import replaced, words_of
from bicameral.locator.sequences import common_end_lengths
from bicameral.locator.text import line_end, line_start

_MAX_DIFFLIB_PAIRS = 250_000
_MAX_PAIRS_UNSPLIT = 1_000_000
_ANCHOR_WORDS = 64
_MOST_ANCHOR_DRIFT = 500  # in words; further off, it may be code that moved

Hunk = tuple[int, int, int, int]  # the start and end of some old words, and of the new ones in their place
Opcode = tuple[str, int, int, int, int]


class Side:
    """The visible tokens of one version."""

    def __init__(self, excerpt: Excerpt) -> None:
        self.written = words_of(excerpt)
        self.form: Form = self.written.form
        self.excerpt = excerpt
        self.indexes = self.written.indexes
        self.words = self.written.named

    @cached_property
    def data(self) -> bytes:
        return without_comments(self.excerpt)

    def starts_statement(self, word: int) -> bool:
        """As far as lines and brackets tell."""
        return word >= len(self.words) or (self.starts_line(word) and not self.written.is_in_brackets(word))

    def extent(self, start: int, end: int) -> tuple[int, int]:
        """The bytes of some words, or of the nearest word where there are none."""
        indexes = self.indexes[start:end] or self.indexes[start : start + 1] or self.indexes[-1:]
        low = min((self.form.starts[index] for index in indexes), default=0)
        high = max((self.form.ends[index] for index in indexes), default=0)
        return max(low, 0), max(min(high, len(self.data)), 0)

    def text(self, start: int, end: int) -> str:
        return self.data[slice(*self.extent(start, end))].decode(errors="replace")

    def shapes(self) -> list[Sequence[str]]:
        """For each word, the shape tokens before it."""
        return [self.form.tokens[start + 1 : end] for start, end in pairwise((-1, *self.indexes))]

    def starts_line(self, word: int) -> bool:
        if not 0 < word < len(self.words):
            return True
        return b"\n" in self.data[self.extent(word - 1, word)[1] : self.extent(word, word + 1)[0]]

    def line_of(self, word: int) -> str:
        return self.data[slice(*self.line_around(self.extent(word, word + 1)[0]))].decode(errors="replace")

    def line_around(self, byte: int) -> tuple[int, int]:
        byte = max(byte, 0)
        start = line_start(self.data, byte)
        line = self.data[start : line_end(self.data, byte)]
        return start + len(line) - len(line.lstrip()), start + len(line.rstrip())


def aligned(old_excerpt: Excerpt, new_excerpt: Excerpt, renames: Mapping[str, str]) -> tuple[Side, Side, list[Hunk]]:
    """Both sides, and where their words differ. `renames` are harmless, old name to new."""
    old, new = Side(old_excerpt), Side(new_excerpt)
    if renames:
        names = set(map(old.form.tokens.__getitem__, old.form.name_indexes))
        old.words = replaced(old.words, {name: now for name, now in renames.items() if name in names})
    _match_locals(old, new)
    hunks = [(a, b, c, d) for tag, a, b, c, d in opcodes(old.words, new.words) if tag != "equal"]
    for number, hunk in enumerate(hunks):
        low, high = (
            hunks[number - 1][1] if number else 0,
            hunks[number + 1][0] if hunks[number + 1 :] else len(old.words),
        )
        hunks[number] = _slid_to_line_start(old, new, hunk, range(low - hunk[0], high - hunk[1] + 1))
    return old, new, hunks


def widened(old: Side, new: Side, hunks: Sequence[Hunk], is_edge: Callable[[int, int], bool]) -> list[Hunk]:
    """Each grown to the nearest edges, which are given by an old and a new word. Those that meet become one."""
    found: list[Hunk] = []
    position = 0
    while position < len(hunks):
        a, b, c, d = hunks[position]
        position += 1
        floor = found[-1][1] if found else 0
        while a > floor and not is_edge(a, c):
            a, c = a - 1, c - 1
        while position < len(hunks) or b < len(old.words):
            if is_edge(b, d):
                break
            if position < len(hunks) and b >= hunks[position][0]:
                _, b, _, d = hunks[position]
                position += 1
            else:
                b, d = b + 1, d + 1
        found.append((a, b, c, d))
    return found


def _slid_to_line_start(old: Side, new: Side, hunk: Hunk, room: range) -> Hunk:
    """An insertion or a removal can often be placed in several ways. Prefer the one that is whole lines."""
    a, b, c, d = hunk
    if a < b and c < d:
        return hunk
    side, start, end = (old, a, b) if a < b else (new, c, d)
    words, back, forward = side.words, 0, 0
    while back - 1 in room and words[start + back - 1] == words[end + back - 1]:
        back -= 1
    while forward + 1 in room and words[start + forward] == words[end + forward]:
        forward += 1
    shifts = (each for each in sorted(range(back, forward + 1), key=abs) if side.starts_line(start + each))
    whole = [each for each in shifts if side.starts_line(end + each)]
    shift = min(whole, key=lambda each: words[start + each] in CLOSERS, default=0)
    return a + shift, b + shift, c + shift, d + shift


def loose(words: list[str]) -> list[str]:
    return replaced(words, {word: LOCAL for word in set(words) if word.startswith(LOCAL)})


def _match_locals(old: Side, new: Side) -> None:
    """Call each renamed local by its old name, pairing them by where they stand."""
    before_words, now_words = old.written.local_words, new.written.local_words
    gone, came = before_words - now_words, now_words - before_words
    if not (gone and came):
        return
    votes = Counter(
        (new.words[c + offset], old.words[a + offset])
        for tag, a, b, c, _ in opcodes(loose(old.words), loose(new.words))
        if tag == "equal"
        for offset in compress(count(), map(gone.__contains__, old.words[a:b]))
    )
    old_names: dict[str, str] = {}
    for (now, before), _ in votes.most_common():
        if now in came and before not in old_names.values():
            old_names.setdefault(now, before)
    new.words = replaced(new.words, old_names)


def opcodes(old: Sequence[str], new: Sequence[str]) -> Sequence[Opcode]:
    """difflib keeps long runs together, which reads better, but it is quadratic: so it gets only what differs."""
    head, tail = common_end_lengths(old, new)
    before, now = old[head : len(old) - tail], new[head : len(new) - tail]
    middle: Sequence[Opcode]
    if len(before) * len(now) < _MAX_DIFFLIB_PAIRS:
        middle = SequenceMatcher(None, before, now, autojunk=False).get_opcodes()
    elif len(before) * len(now) > _MAX_PAIRS_UNSPLIT and (anchor := _anchor(before, now)):
        a, c = anchor
        middle = [*opcodes(before[:a], now[:c]), *_moved(opcodes(before[a:], now[c:]), a, c)]
    else:
        from rapidfuzz.distance import Indel

        middle = Indel.opcodes(before, now).as_list()
    return [
        ("equal", 0, head, 0, head),
        *_moved(middle, head, head),
        ("equal", len(old) - tail, len(old), len(new) - tail, len(new)),
    ]


def _anchor(old: Sequence[str], new: Sequence[str]) -> tuple[int, int] | None:
    """To part edits that are far apart: the middle of a run of words that each has once, at much the same place."""
    before, now = ("\0".join(["", *words, ""]) for words in (old, new))
    for eighths in (4, 3, 5, 2, 6):
        start = len(old) * eighths // 8
        run = "\0".join(["", *old[start : start + _ANCHOR_WORDS], ""])
        if start + _ANCHOR_WORDS < len(old) and now.count(run) == 1 == before.count(run):
            place = now.count("\0", 0, now.index(run))
            if abs(place - start) <= abs(len(new) - len(old)) + _MOST_ANCHOR_DRIFT and place + _ANCHOR_WORDS < len(new):
                return start + _ANCHOR_WORDS // 2, place + _ANCHOR_WORDS // 2
    return None


def _moved(found: Sequence[Opcode], old_start: int, new_start: int) -> list[Opcode]:
    return [(tag, a + old_start, b + old_start, c + new_start, d + new_start) for tag, a, b, c, d in found]
