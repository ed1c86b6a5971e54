"""Renaming or moving a function respells its calls. This respells the stored calls likewise, so that none differs."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from bicameral.locator.fingerprint.capture import Capture
from bicameral.locator.fingerprint.excerpt import cut_out
from bicameral.locator.fingerprint.form import digest_of, form_of
from bicameral.locator.fingerprint.stored import Stored, StoredCall
from bicameral.locator.languages.engine.calls import Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.model import Symbol

_DIGEST_LENGTH = 10
_NAME = re.compile(r"[\w$#]+")


def digest_without_name(code: CodeFile, symbol: Symbol) -> str:
    cut = cut_out(code, symbol.start_byte, symbol.end_byte, symbol.kind, symbol.name, symbol.name_span)
    return digest_of(form_of(cut.excerpt).tokens)[:_DIGEST_LENGTH]


def functions_at(files: Files, path: str, name: str) -> list[Function]:
    """An alias that was left under the old name is not the function."""
    code = files.code(path)
    return [Function(code, each) for each in code.symbols_named(name) if each.kind != "constant"] if code else []


def spellings(old: Stored) -> list[str]:
    """Of each of its calls."""
    data = old.excerpt.text.encode()
    return [data[call.start_byte : call.end_byte].decode(errors="replace") for call in old.calls]


def with_calls_respelt(old: Stored, present: Capture) -> Stored:
    """If `fetch(id)` is now `rows.load(id)` and no `fetch` is left, the stored text comes to say `rows.load(id)`."""
    if not old.calls:
        return old
    calls = [call for call in present.calls if call.targets]
    before, now = spellings(old), [present.spelling_of(call) for call in calls]
    if before == now:
        return old
    respelt = {}
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, now, autojunk=False).get_opcodes():
        if tag == "replace" and end - start == new_end - new_start:
            for position, new in zip(range(start, end), range(new_start, new_end), strict=True):
                call, function = old.calls[position], calls[new].targets[0]
                if _follows_name(before[position], call.symbol, now[new], function.symbol.name) and _is_same_function(
                    call, function, present.files
                ):
                    respelt[position] = now[new]
    if not respelt:
        return old
    # A name that an import gave the function goes or comes with the spelling.
    gone, new_names = (
        {name.partition(".")[0] for name in names} for names in (map(before.__getitem__, respelt), respelt.values())
    )
    imports = {name: origin for name, origin in old.imports.items() if name not in gone or name in present.imports}
    imports |= {name: origin for name, origin in present.imports.items() if name in new_names - old.imports.keys()}
    return _rewritten(old, respelt)._replace(imports=imports)


def _follows_name(before: str, old_symbol: str, now: str, symbol: str) -> bool:
    """Whether each part of a spelling that changed is the function's own name or place.

    `NotFound.make` and `Forbidden.make` may reach one inherited function, and still do different things.
    """
    sides = [(_NAME.findall(before), old_symbol.split(".")), (_NAME.findall(now), symbol.split("."))]
    if not all(names for names, _ in sides):
        return False
    (old_names, _), (new_names, _) = sides
    # A constructor is called by its class's name.
    if old_names[-1] != new_names[-1] and not all(names[-1] in parts[-2:] for names, parts in sides):
        return False
    is_constructor = old_names[-1] != old_symbol.rpartition(".")[2]
    owners = [(names[-2], parts[-2]) for names, parts in sides if names[1:] and parts[1:]]
    return old_names[:-1] == new_names[:-1] or is_constructor or all(spelt == owner for spelt, owner in owners)


def _is_same_function(call: StoredCall, function: Function, files: Files) -> bool:
    """A helper's code is compared afterwards. That of a deeper function isn't watched, so it must be the same now."""
    if (call.path, call.symbol) == (function.code.path, function.symbol.name):
        return True
    if functions_at(files, call.path, call.symbol):
        return False
    return bool(call.helpers) or call.digest == digest_without_name(*function)


def _rewritten(old: Stored, respelt: dict[int, str]) -> Stored:
    data, (name_start, name_end) = old.excerpt.text.encode(), old.excerpt.name_bytes
    calls, shift = [], 0
    for position, call in enumerate(old.calls):
        start, end = call.start_byte + shift, call.end_byte + shift
        spelling = respelt[position].encode() if position in respelt else data[start:end]
        growth = len(spelling) - (end - start)
        if end <= name_start:  # in a decorator
            name_start, name_end = name_start + growth, name_end + growth
        data, shift = data[:start] + spelling + data[end:], shift + growth
        calls.append(call._replace(start_byte=start, end_byte=end + growth))
    excerpt = old.excerpt._replace(text=data.decode(errors="replace"), name_bytes=(name_start, name_end))
    return old._replace(excerpt=excerpt, calls=tuple(calls))
