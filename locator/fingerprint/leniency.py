"""Both sides of a comparison without their minor parts, and without what only those parts read."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cache, lru_cache
from typing import TypeVar

from bicameral.locator.fingerprint.capture import Capture
from bicameral.locator.fingerprint.compare import is_same
from bicameral.locator.fingerprint.constants import COMPANION_KEY, Constant, keys_of, keys_read
from bicameral.locator.fingerprint.form import form_of
from bicameral.locator.fingerprint.minor import (
    alias_may_run,
    annotations_may_be_read,
    minor_parts,
    without,
)
from bicameral.locator.fingerprint.stored import Excerpt, Stored, StoredConstant
from bicameral.locator.languages.engine.minor import ANNOTATION
from bicameral.locator.lazy_patterns import lazy_pattern

_Constant = TypeVar("_Constant", Constant, StoredConstant)
_Value = TypeVar("_Value")
_PLACEHOLDER = lazy_pattern(r"%\w|\$?\{[^}]*\}")
_QUOTATION = lazy_pattern(r"[\"“`]([^\"“”`]+)[\"”`]|(?<!\w)['‘](.+?)['’](?!\w)")
_FEWEST_WORDS_UNMARKED = 3  # that a decision may share with a message only by quoting it


def lenient_pair(
    old: Stored, present: Capture, decision_text: str, is_read_elsewhere: Callable[[Capture], bool] | None = None
) -> tuple[Stored, Capture]:
    """`is_read_elsewhere` may search the project, so it is asked only where nothing but annotations differs."""
    sides = ((old.excerpt, old.constants), (present.cut.excerpt, present.constants))
    if annotations_may_be_read(present.code) or any(_names_alias_that_may_run(*side) for side in sides):
        return _pair(old, present, decision_text, are_annotations_read=True)
    pair = _pair(old, present, decision_text, are_annotations_read=False)
    if is_read_elsewhere and is_same(*pair):
        annotated = _pair(old, present, decision_text, are_annotations_read=True)
        if not is_same(*annotated) and is_read_elsewhere(present):
            return annotated
    return pair


def _names_alias_that_may_run(excerpt: Excerpt, constants: Sequence[Constant | StoredConstant]) -> bool:
    """Whether an annotation that looks minor does, directly or through other aliases."""
    if not any(alias_may_run(each.excerpt) for each in constants):
        return False
    keys = set(keys_of(_paths_in_annotations(excerpt), excerpt))
    keys |= keys_read([each.excerpt for each in constants if not keys.isdisjoint(each.keys)], constants)
    return any(alias_may_run(each.excerpt) for each in constants if not keys.isdisjoint(each.keys))


@lru_cache(maxsize=4)  # each keystroke asks about the verified text again
def _paths_in_annotations(excerpt: Excerpt) -> set[tuple[str, ...]]:
    edges = [edge for part in minor_parts(excerpt) if part.kind == ANNOTATION for edge in part[:2]]
    references = form_of(excerpt).references if edges else ()
    return {each.path for each in references if bisect_right(edges, each.start_byte) % 2}


def _pair(old: Stored, present: Capture, decision_text: str, *, are_annotations_read: bool) -> tuple[Stored, Capture]:
    @cache
    def blanked(excerpt: Excerpt, path: str = present.path) -> Excerpt:
        def is_inert(use: str) -> bool:
            """Stored text is held to the present code too, so that both sides lose the same parts."""
            code = present.code if path == present.path else present.files.code(path)
            return bool(code and code.language and code.language.is_inert(present.files, code, use))

        parts = [
            part
            for part in minor_parts(excerpt, is_inert)
            if not (are_annotations_read if part.kind == ANNOTATION else _is_quoted(part.words, decision_text))
        ]
        return without(excerpt, parts) if parts else excerpt

    def kept(excerpt: Excerpt, constants: Sequence[_Constant]) -> tuple[list[_Constant], set[str]]:
        """The constants that still count, and the names that no longer do."""
        lenient = [each._replace(excerpt=blanked(each.excerpt, each.path)) for each in constants]
        if blanked(excerpt) == excerpt and lenient == list(constants):
            return lenient, set()
        companions: list[Excerpt] = [each.excerpt for each in constants if COMPANION_KEY in each.keys]
        everything = keys_read([excerpt, *companions], constants)
        # Text that no name leads to, such as a property's setter, is part of the region.
        unnamed: list[Excerpt] = [each.excerpt for each in constants if everything.isdisjoint(each.keys)]
        everything = keys_read([excerpt, *unnamed], constants)
        still_read = keys_read([blanked(each) for each in (excerpt, *unnamed)], lenient)
        unread = everything - still_read
        lenient = [each._replace(keys=[key for key in each.keys if key not in unread]) for each in lenient]
        return [each for each in lenient if each.keys], _first_names(unread, excerpt) - _first_names(
            still_read, excerpt
        )

    constants, unread = kept(old.excerpt, old.constants)
    old = old._replace(
        fingerprint="",
        excerpt=blanked(old.excerpt),
        constants=tuple(constants),
        imports=_except(old.imports, unread),
        callees=_except(old.callees, unread),
    )
    lenient = copy(present)
    lenient.constants, unread = kept(present.cut.excerpt, present.constants)
    lenient.cut = present.cut._replace(excerpt=blanked(present.cut.excerpt))
    lenient.imports = _except(present.imports, unread)
    return old, lenient


@lru_cache(maxsize=2048)  # each keystroke asks about every message of the region
def _is_quoted(log_words: str, decision_text: str) -> bool:
    message = _spaced_words(_PLACEHOLDER.sub(" ", log_words))
    if len(message.split()) >= _FEWEST_WORDS_UNMARKED and message in _spaced_words(decision_text):
        return True
    quotations = (_spaced_words(found[1] or found[2]) for found in _QUOTATION.finditer(decision_text))
    return bool(message.strip()) and any(each.strip() and (each in message or message in each) for each in quotations)


def _spaced_words(text: str) -> str:
    """With a space on either side of each, so that one can't match inside another."""
    return " ".join(["", *re.findall(r"[^_\W]+", text.casefold()), ""])


def _first_names(keys: Iterable[str], reader: Excerpt) -> set[str]:
    """As the code spells them."""
    names = reader.own_name, reader.class_name
    own = dict(zip(keys_of([(name,) for name in names], reader), names, strict=True))
    return {own.get(head, head) for head in (key.partition(".")[0] for key in keys)}


def _except(by_name: Mapping[str, _Value], names: set[str]) -> dict[str, _Value]:
    return {name: value for name, value in by_name.items() if name not in names}
