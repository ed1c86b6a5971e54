"""Compares the code that a verdict stored with the code as it is now."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from bicameral.locator.fingerprint import stored as stored_form
from bicameral.locator.fingerprint.callees import switched_callees
from bicameral.locator.fingerprint.capture import Capture
from bicameral.locator.fingerprint.constants import COMPANION_KEY, Constant, keys_read, shorten
from bicameral.locator.fingerprint.edits import Edit, Rewrite, edits_between, likeness
from bicameral.locator.fingerprint.form import SHAPE, Form, form_of
from bicameral.locator.fingerprint.stored import (
    MAX_WORD_LENGTH,
    Excerpt,
    HelperAddress,
    Stored,
    StoredConstant,
    read_stored,
)
from bicameral.locator.fingerprint.value_locals import renamed_locals
from bicameral.locator.languages import language_named
from bicameral.locator.model import LINES, Span

_MAX_QUOTED_VALUE = 40


class Versions(NamedTuple):
    verified: str
    present: str
    line: int  # where the present text starts


class Change(NamedTuple):
    phrase: str
    cause: str | None  # the constant or helper that changed; None for the region's own code
    path: str
    span: Span  # where the change is now
    reads: tuple[Span, ...] = ()  # where the region reads the constant, or calls the helper
    versions: Versions | None = None  # of the cause
    helper: HelperAddress | None = None  # set where the cause is a helper
    is_lost_use: bool = False  # nothing uses the region any more
    size: int = 1  # in tokens
    parts: tuple[str, ...] = ()  # name its smallest pieces, the same in any version that has them
    rewrites: tuple[Rewrite, ...] = ()
    within: str = ""  # its line, to follow the phrase: "in `if n > LIMIT:`"
    contradicts: str = ""  # the decision's own words for the value that this replaced


def unreadable(present: Capture) -> Change:
    return Change("the verified code can't be read", None, present.path, present.span)


def is_same(old: Stored, present: Capture) -> bool:
    """The stored text is read again by today's rules.

    Of what the region rests on, only the parts that the rules of its day covered are compared. So an upgrade causes no
    drift and hides none.
    """
    if any(switched_callees(old, present)):
        return False
    if old.fingerprint == present.fingerprint and old.rules == stored_form.RULES_VERSION:
        return True
    renames = _renames(old, present)
    old = _as_read_today(old, present, renames)
    if _same_region(old, present, renames):
        if old.rules == stored_form.RULES_VERSION and _rests_on_more(old, present):
            return False
    elif not _is_joined(old, present, renames):
        return False
    return _same_constants(old, present) and old.imports.items() <= present.imports.items()


def changes_between(old: Stored, present: Capture) -> list[Change]:
    """What differs, the region's own edits first. Empty only for the same code."""
    if is_same(old, present):
        return []
    old = _as_read_today(old, present, _renames(old, present))
    found: list[Change] = []
    if excerpts := comparable_excerpts(old, present):
        # Every region that calls a changed helper asks this of it.
        key = ("edits", *excerpts[:2], *excerpts[2].items())
        for edit in present.code.cached(key, lambda: edits_between(*excerpts)):
            span = present.code.span(present.start_byte + edit.start_byte, present.start_byte + edit.end_byte)
            found.append(_made_of(Change(edit.phrase, None, present.path, span, within=edit.within), [edit]))
    found += _constant_changes(old, present)
    # A name that comes or goes with an edit is part of that edit.
    names = sorted(old.imports.keys() & present.imports.keys()) if found else [*{**old.imports, **present.imports}]
    for name in names:
        before, now = old.imports.get(name), present.imports.get(name)
        if before != now:
            span = present.import_reads.get(name, present.span)
            found.append(Change(_import_phrase(name, before, now), None, present.path, span))
    for name, before, now in switched_callees(old, present):
        span = present.import_reads.get(name, present.span)
        found.append(Change(f"{name} now comes from {now}, not {before}", None, present.path, span))
    return found or [_constant_gained_or_lost(old, present)]


def comparable_excerpts(old: Stored, present: Capture) -> tuple[Excerpt, Excerpt, dict[str, str]] | None:
    """Its own text then and now, with the harmless renames around it. None if only what it rests on differs."""
    renames = _renames(old, present)
    if _same_region(old, present, renames) or _is_joined(old, present, renames):
        return None
    return *_comparable(old.excerpt, present.cut.excerpt), renames


def similarity(stored: Mapping[str, Any], present: Capture) -> float:
    """From 0 to 1: how alike the regions' own tokens are."""
    old = read_stored(stored)
    return likeness(*_comparable(old.excerpt, present.cut.excerpt)) if old else 0.0


def _comparable(old: Excerpt, new: Excerpt) -> tuple[Excerpt, Excerpt]:
    """Both under one grammar: a file may have gone from JavaScript to TypeScript, or its language be new to us."""
    if old.language == new.language:
        return old, new
    before, now = language_named(old.language), language_named(new.language)
    if before is None or now is None:
        return old._replace(language=""), new._replace(language="")
    if before.family == now.family and form_of(moved := old._replace(language=new.language)).is_frame_sound:
        return moved, new
    return old, new


def _renames(old: Stored, present: Capture) -> dict[str, str]:
    """Locals of the function around the region that are wholly gone, each with the new one that took its place."""
    before, now = old.outer_locals, present.cut.outer_locals
    gone = [name for name in before if name not in present.cut.outer_names]
    new = [name for name in now if name not in before]
    if len(gone) == len(new):
        return dict(zip(gone, new, strict=True))
    if not gone or not new:
        return {}
    # Other locals came or went as well, so pair the names by where they stand in the region.
    old_form, new_form = (form_of(excerpt) for excerpt in _comparable(old.excerpt, present.cut.excerpt))
    pairs = zip(old_form.tokens, new_form.tokens, strict=False)
    old_names = {after: name for name, after in pairs if name in gone and after in new}
    return {name: after for after, name in old_names.items()}


def _as_read_today(old: Stored, present: Capture, renames: Mapping[str, str]) -> Stored:
    """What it rested on, under the names that locals now have."""
    if old.rules != stored_form.RULES_VERSION and _rests_on_less(old, present):
        old = _without_misread_locals(old)
    if in_values := renamed_locals(present.files, old.constants, present.constants):
        constants = (
            each._replace(renames={name: in_values.get(name, name) for name in each.locals}) for each in old.constants
        )
        old = old._replace(constants=tuple(constants))
    return _with_renamed_keys(old, {**in_values, **renames})


def _without_misread_locals(old: Stored) -> Stored:
    """Earlier rules took some locals for the constants and imports that they hide."""

    def heads(keys: Iterable[str]) -> set[str]:
        return {key.partition(".")[0] for key in keys}

    companions = [each.excerpt for each in old.constants if COMPANION_KEY in each.keys]
    readers = (old.excerpt, *(each.excerpt for each in old.constants))
    read = keys_read([old.excerpt, *companions], old.constants)
    unread = {local.name for each in readers for local in form_of(each).locals if local.alias is None}
    hidden = [each.excerpt for each in old.constants if heads(each.keys) & unread]
    unread = (unread | heads(keys_read(hidden, old.constants))) - heads(read)
    kept = (each._replace(keys=[key for key in each.keys if heads([key]) - unread]) for each in old.constants)
    imports = {name: origin for name, origin in old.imports.items() if name not in unread}
    return old._replace(constants=tuple(each for each in kept if each.keys), imports=imports)


def _with_renamed_keys(old: Stored, renames: Mapping[str, str]) -> Stored:
    def renamed(key: str) -> str:
        head, dot, rest = key.partition(".")
        return renames.get(head, head) + dot + rest

    if not renames:
        return old
    return old._replace(constants=tuple(c._replace(keys=tuple(map(renamed, c.keys))) for c in old.constants))


def _same_region(old: Stored, present: Capture, renames: Mapping[str, str]) -> bool:
    excerpts = _comparable(old.excerpt, present.cut.excerpt)
    before, now = (form_of(excerpt) for excerpt in excerpts)
    if before.kept_name != now.kept_name and excerpts[0].own_name != excerpts[1].own_name:
        return False
    if before.blocks != now.blocks:
        return False
    return before.text == now.text or (bool(renames) and _renamed_tokens(before, renames) == now.tokens)


def _is_joined(old: Stored, present: Capture, renames: Mapping[str, str]) -> bool:
    """Whether some lines are as they were, but a formatter has joined them to the code that was around them."""
    if old.excerpt.kind != LINES or not old.excerpt.language:
        return False
    old_form, new_form = (form_of(excerpt) for excerpt in _comparable(old.excerpt, present.cut.excerpt))
    before, now = _renamed_tokens(old_form, renames), new_form.tokens
    if not before or old_form.blocks != new_form.blocks:
        return False
    above, below = old.context.surroundings
    for start in range(len(now) - len(before) + 1):
        if now[start] == before[0] and now[start : start + len(before)] == before:
            head, tail = (
                tuple(token[:MAX_WORD_LENGTH] for token in side if not token.startswith(SHAPE))
                for side in (now[:start], now[start + len(before) :])
            )
            if (head or tail) and above[len(above) - len(head) :] == head and below[: len(tail)] == tail:
                return True
    return False


def _renamed_tokens(form: Form, renames: Mapping[str, str]) -> Sequence[str]:
    if not renames:
        return form.tokens
    tokens = list(form.tokens)
    for index in form.name_indexes:
        tokens[index] = renames.get(tokens[index], tokens[index])
    return tokens


def _rests_on_more(old: Stored, present: Capture) -> bool:
    has_more_constants = _by_key(present.constants).keys() - _by_key(old.constants).keys()
    return bool(has_more_constants or present.imports.keys() - old.imports.keys())


def _rests_on_less(old: Stored, present: Capture) -> bool:
    has_fewer_constants = _by_key(old.constants).keys() - _by_key(present.constants).keys()
    return bool(has_fewer_constants or old.imports.keys() - present.imports.keys())


def _same_constants(old: Stored, present: Capture) -> bool:
    now = _by_key(present.constants)
    for key, values in _by_key(old.constants).items():
        parts = now.get(key, [])
        if old.rules != stored_form.RULES_VERSION:
            if not _are_among(values, parts):
                return False
        elif len(values) != len(parts) or not all(map(_same_value, values, parts)):
            return False
    return True


def _are_among(old: Sequence[StoredConstant | Constant], parts: Sequence[StoredConstant | Constant]) -> bool:
    """Later rules may find more that goes into a value, so the old parts need only be there, in order.

    A part that two values share has the name and the place of whichever is read first, so order holds within a name.
    """
    remaining = iter(parts)
    if all(any(_same_value(value, each) for each in remaining) for value in old):
        return True
    unpaired, latest = dict(enumerate(parts)), dict[tuple[str, str], int]()
    for value in old:
        later = (place for place, part in unpaired.items() if place > latest.get((value.name, part.name), -1))
        if (place := next((each for each in later if _same_value(value, parts[each])), None)) is None:
            return False
        latest[value.name, unpaired.pop(place).name] = place
    return True


def _by_key(constants: Iterable[StoredConstant | Constant]) -> dict[str, list[StoredConstant | Constant]]:
    by_key: dict[str, list[StoredConstant | Constant]] = {}
    for constant in constants:
        for key in constant.keys:
            by_key.setdefault(key, []).append(constant)
    return by_key


def _same_value(old: StoredConstant | Constant, new: StoredConstant | Constant) -> bool:
    before, now = _comparable(old.excerpt, new.excerpt)
    renames = old.renames if isinstance(old, StoredConstant) else None
    return old.implied == new.implied and _renamed_tokens(form_of(before), renames or {}) == form_of(now).tokens


def _constant_changes(old: Stored, present: Capture) -> Iterator[Change]:
    reported: set[tuple[str, Span]] = set()
    for key, values in _by_key(old.constants).items():
        now = [constant for constant in present.constants if key in constant.keys]
        edits: dict[Span, list[Edit]] = {}
        if len(values) == len(now):
            pairs = [(before, new) for before, new in zip(values, now, strict=True) if not _same_value(before, new)]
            edits = {new.span: _value_edits(before, new) for before, new in pairs}
            found = [(new, _value_phrase(before, new, edits[new.span])) for before, new in pairs]
            # Its other parts, such as a declared type, would read as second values.
            values, now = [before for before, _ in pairs], [new for _, new in pairs]
        else:
            added = [new for new in now if not any(_same_value(before, new) for before in values)]
            found = [(new, f"{new.name} now also depends on `{new.value}`") for new in added[-1:]]
            lost = [before for before in values if not any(_same_value(before, new) for new in now)]
            if now and lost and not found:
                found = [(now[-1], f"{now[-1].name} no longer depends on `{shorten(lost[-1].excerpt.as_written)}`")]
        for constant, phrase in found:
            if (constant.path, constant.span) not in reported:
                reported.add((constant.path, constant.span))
                name = None if key == COMPANION_KEY else constant.name
                verified, text = (
                    "\n".join(f"{name} = {each.excerpt.as_written}" for each in side) for side in (values, now)
                )
                versions = Versions(verified, text, now[0].span.start_line) if name else None
                change = Change(phrase, name, constant.path, constant.span, tuple(constant.reads), versions)
                yield of_owner(_made_of(change, edits.get(constant.span, [])), constant.name)


def of_owner(change: Change, name: str) -> Change:
    """With its parts told from the like parts of other constants and helpers."""
    return change._replace(parts=tuple(f"{name} {part}" for part in change.parts))


def _made_of(change: Change, edits: Sequence[Edit]) -> Change:
    return change._replace(
        size=sum(edit.size for edit in edits) or 1,
        parts=tuple(part for edit in edits for part in edit.parts or [edit.phrase]),
        rewrites=tuple(edit.rewrite for edit in edits if edit.rewrite),
    )


def _value_edits(old: StoredConstant | Constant, new: Constant) -> list[Edit]:
    return edits_between(*_comparable(old.excerpt, new.excerpt), {}) if old.implied == new.implied else []


def _value_phrase(old: StoredConstant | Constant, new: Constant, edits: Sequence[Edit]) -> str:
    before = old.implied or old.excerpt.as_written
    if old.implied == new.implied and max(len(before), len(new.text)) > _MAX_QUOTED_VALUE:
        return f"{new.name} changed: {edits[0].phrase} {edits[0].within}".rstrip() + (
            ", and more" if len(edits) > 1 else ""
        )
    if old.implied == new.implied:
        return f"{new.name} changed from {shorten(old.excerpt.as_written)} to {shorten(new.text)}"
    return f"{new.name} changed from {shorten(before)} to {new.value}"


def _constant_gained_or_lost(old: Stored, present: Capture) -> Change:
    before, now = _by_key(old.constants), _by_key(present.constants)
    for key, (lost, *_) in before.items():
        if key not in now:
            if key == COMPANION_KEY:
                return Change(f"`{shorten(lost.excerpt.as_written)}` removed", None, present.path, present.span)
            phrase = f"{lost.name} is no longer defined as {shorten(lost.excerpt.as_written)}"
            return Change(phrase, lost.name, present.path, present.span)
    for gained in present.constants:
        if not before.keys() >= set(gained.keys):
            if COMPANION_KEY in gained.keys:
                return Change(f"`{gained.value}` added", None, gained.path, gained.span)
            phrase = f"{gained.name} is now defined as {gained.value}"
            return Change(phrase, gained.name, gained.path, gained.span, tuple(gained.reads))
    return Change("the constants that it reads changed", None, present.path, present.span)


def _import_phrase(name: str, before: str | None, now: str | None) -> str:
    before, now = (origin and f"{origin} ".replace(f".{name} ", " ").strip() for origin in (before, now))
    if before and now:
        return f"{name} now comes from {now}, not {before}"
    if name in (before, now):
        return f"{name} is {'now' if now else 'no longer'} imported"
    return f"{name} now comes from {now}" if now else f"{name} no longer comes from {before}"
