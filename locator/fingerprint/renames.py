"""Renaming or moving a function respells its calls. This respells the stored calls likewise, so that none differs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

from bicameral.locator.fingerprint.capture import Capture
from bicameral.locator.fingerprint.excerpt import cut_symbol
from bicameral.locator.fingerprint.form import digest_of, form_of
from bicameral.locator.fingerprint.minor import minor_parts, without
from bicameral.locator.fingerprint.stored import Excerpt, Stored, StoredCall
from bicameral.locator.languages.engine.calls import Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.model import Symbol
from bicameral.locator.sequences import common_end_lengths

_DIGEST_LENGTH = 10
_NAME = re.compile(r"[\w$#]+")

_Bytes = tuple[int, int]


def digest_without_name(code: CodeFile, symbol: Symbol) -> str:
    """Or its minor parts, which may well change between a verdict and a rename."""
    cut = cut_symbol(code, symbol)
    return digest_of(form_of(without(cut.excerpt, minor_parts(cut.excerpt))).tokens)[:_DIGEST_LENGTH]


def functions_at(files: Files, path: str, name: str) -> list[Function]:
    """An alias that was left under the old name is not the function."""
    code = files.code(path)
    return [Function(code, each) for each in code.symbols_named(name) if each.kind != "constant"] if code else []


def spellings(old: Stored) -> list[str]:
    """Of each of its calls."""
    data = old.excerpt.text.encode()
    return [data[call.start_byte : call.end_byte].decode(errors="replace") for call in old.calls]


def with_calls_respelt(old: Stored, present: Capture) -> Stored:
    """With the imports that they need."""
    old = _with_local_imports_moved(_with_functions_renamed(old, present), present)
    return _with_outside_names_respelt(old, present)


def named_like(old: Stored, present: Capture) -> Stored:
    """A name that may override counts for a region. A helper's doesn't, since the call still reaches it."""
    before, now = old.excerpt.own_name, present.cut.excerpt.own_name
    if not (before and now) or before == now:
        return old
    call = re.compile(rb"(?<![\w$])%b(?=\()" % re.escape(before.encode()))
    is_still_called = call.search(present.cut.excerpt.text.encode())
    own_calls = [] if is_still_called else [each.span() for each in call.finditer(old.excerpt.text.encode())]
    return _rewritten(old, dict.fromkeys([old.excerpt.name_bytes, *own_calls], now))


def _with_functions_renamed(old: Stored, present: Capture) -> Stored:
    """If `fetch(id)` is now `rows.load(id)` and no `fetch` is left, the stored text comes to say `rows.load(id)`."""
    if not _has_call_on_edited_lines(old, present):
        return old  # which spares resolving the calls of a helper that is being typed in
    calls = [call for call in present.calls if call.targets]
    before, now = spellings(old), [present.spelling_of(call) for call in calls]
    if before == now:
        return old
    respelt, (head, tail) = {}, common_end_lengths(before, now)  # difflib is quadratic, so it gets only what differs
    matcher = SequenceMatcher(None, before[head : len(before) - tail], now[head : len(now) - tail], autojunk=False)
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        if tag == "replace" and end - start == new_end - new_start:
            for position, new in enumerate(range(head + new_start, head + new_end), head + start):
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
    return _rewritten(old, {old.calls[each][:2]: new for each, new in respelt.items()})._replace(imports=imports)


def _has_call_on_edited_lines(old: Stored, present: Capture) -> bool:
    if not old.calls:
        return False
    lines = old.excerpt.text.encode().splitlines(keepends=True)
    head, tail = common_end_lengths(lines, present.exact_text.encode().splitlines(keepends=True))
    start, end = (sum(map(len, lines[:count])) for count in (head, len(lines) - tail))
    return any(call.start_byte < end and start < call.end_byte for call in old.calls)


def _with_local_imports_moved(old: Stored, present: Capture) -> Stored:
    """An import inside the code follows the functions and classes that it names, where its calls show their move."""
    pattern = present.code.language and present.code.language.local_import
    before = list(pattern.finditer(old.excerpt.text.encode())) if pattern and old.calls else []
    now = list(pattern.finditer(present.exact_text.encode())) if pattern and before else []
    if len(before) != len(now):
        return old

    def is_same_thing(name: str) -> bool:
        calls = [call for call, spelling in zip(old.calls, spellings(old), strict=True) if spelling == name]
        functions = [each for call in present.calls if present.spelling_of(call) == name for each in call.targets]
        pairs = [(call, function) for call in calls for function in functions]
        return bool(pairs) and all(_is_same_function(*pair, present.files) for pair in pairs)

    modules = {
        first.span("module"): second["module"].decode()
        for first, second in zip(before, now, strict=True)
        if first["module"] != second["module"] and all(map(is_same_thing, _NAME.findall(first["names"].decode())))
    }
    return _rewritten(old, modules) if modules else old


def _with_outside_names_respelt(old: Stored, present: Capture) -> Stored:
    """`Iterator` from `collections.abc` is `abc.Iterator`."""
    language = present.code.language
    if old.imports == present.imports or not (language and language.has_dotted_origins):
        return old
    now = _outside_names(present.cut.excerpt, present.imports).values()
    by_origin = {origin: spelling for spelling, origin in now}
    replacements = {
        place: by_origin[origin]
        for place, (spelling, origin) in _outside_names(old.excerpt, old.imports).items()
        if origin in by_origin and (spelling, origin) not in now
    }
    if not replacements:
        return old
    new = _rewritten(old, replacements)
    excerpts = (new.excerpt, *(each.excerpt for each in old.constants))
    read = {path[0] for excerpt in excerpts for path in form_of(excerpt).paths}
    imports = {name: origin for name, origin in old.imports.items() if name in read or name in present.imports}
    for name in {spelling.partition(".")[0] for spelling in replacements.values()}:
        imports.setdefault(name, present.imports[name])
    # A name that the stored text already had for something else mustn't come to mean this.
    taken = {path[0] for path in form_of(old.excerpt).paths}
    return new._replace(imports=imports) if taken.isdisjoint(imports.keys() - old.imports.keys()) else old


def _outside_names(excerpt: Excerpt, imports: Mapping[str, str]) -> dict[_Bytes, tuple[str, str]]:
    """Each one's spelling, and its whole dotted origin."""
    data, found = excerpt.text.encode(), {}
    for path, start, end, *_ in form_of(excerpt).references:
        spelling, origin = ".".join(path), imports.get(path[0], "")
        if origin and " " not in origin and data[start:end] == spelling.encode():
            found[start, end] = spelling, ".".join((origin, *path[1:]))
    return found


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


def _rewritten(old: Stored, replacements: Mapping[_Bytes, str]) -> Stored:
    def moved(byte: int) -> int:
        return byte + sum(
            len(new.encode()) - (end - start) for (start, end), new in replacements.items() if end <= byte
        )

    data = old.excerpt.text.encode()
    for (start, end), new in sorted(replacements.items(), reverse=True):
        data = data[:start] + new.encode() + data[end:]
    calls = (call._replace(start_byte=moved(call.start_byte), end_byte=moved(call.end_byte)) for call in old.calls)
    name_start, name_end = map(moved, old.excerpt.name_bytes)
    excerpt = old.excerpt._replace(text=data.decode(errors="replace"), name_bytes=(name_start, name_end))
    return old._replace(excerpt=excerpt, calls=tuple(calls))
