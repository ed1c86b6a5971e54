"""Resolves the names that a region reads to the constants and outside packages behind them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bicameral.locator.fingerprint.excerpt import Cut, cut_out, framed
from bicameral.locator.fingerprint.form import form_of
from bicameral.locator.fingerprint.stored import VALUE, Excerpt, StoredConstant
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Callee, Definition, Outside, Reference, Target
from bicameral.locator.model import Span

if TYPE_CHECKING:
    from bicameral.locator.fingerprint.long.lookups import Lookups

COMPANION_KEY = "(companion)"
MAX_SHORT_LENGTH = 60


class Constant(NamedTuple):
    """The value of a constant, or other text outside a region that the region's meaning rests on."""

    name: str
    path: str
    span: Span  # of the text
    excerpt: Excerpt
    implied: str
    digest: str
    keys: list[str]  # the spellings by which it is read
    reads: list[Span]  # where the region reads it, directly or not

    @property
    def text(self) -> str:
        return self.excerpt.as_written

    @property
    def value(self) -> str:
        return shorten(self.implied or self.text)


class Dependencies:
    def __init__(self) -> None:
        self.constants: list[Constant] = []
        self.imports: dict[str, str] = {}  # each name's origin
        self.import_reads: dict[str, Span] = {}
        self.callees: dict[str, Callee] = {}
        self.is_broken = False


def dependencies_of(
    files: Files,
    code: CodeFile,
    region: tuple[int, int],
    scope: str,
    cut: Cut,
    companions: Iterable[Definition],
    lookups: Lookups | None = None,
) -> Dependencies:
    found = Dependencies()
    seen: dict[tuple[str, int, int, str], Constant] = {}
    reads_of: dict[int, dict[Span, None]] = {}  # by the constant's identity
    pending: deque[tuple[CodeFile, str, Cut, Constant | None]] = deque([(code, scope, cut, None)])

    def add(definition: Definition, key: str, reads: Iterable[Span]) -> None:
        file, name, start, end, implied, name_span = definition
        if file.path == code.path and region[0] < end and start < region[1] and not implied:
            return  # the region is part of it, or it is part of the region
        constant = seen.get((file.path, start, end, implied))
        if constant is None:
            value = cut_out(file, start, end, VALUE, name, name_span)
            digest = form_of(value.excerpt).digest
            constant = Constant(name, file.path, file.span(start, end), value.excerpt, implied, digest, [], [])
            seen[file.path, start, end, implied] = constant
            found.constants.append(constant)
            found.is_broken |= value.is_broken
            pending.append((file, name, value, constant))
        if key not in constant.keys:
            constant.keys.append(key)
        reads_of.setdefault(id(constant), {}).update(dict.fromkeys(reads))

    for companion in companions:
        add(companion, COMPANION_KEY, [])
    while pending:
        file, owner, reader, through = pending.popleft()
        resolve, keys = partial(_targets, file, owner), dict[tuple[str, ...], str]()
        resolved: Iterable[tuple[Reference, Iterable[Target]]] = (
            lookups.targets(reader.references, resolve)
            if lookups and through is None
            else ((each, resolve(files, each)) for each in reader.references)
        )
        for reference, targets in resolved:
            for target in targets:
                start, end = region[0] + reference.start_byte, region[0] + reference.end_byte
                reads = list(reads_of[id(through)]) if through else [code.span(start, end)]
                if isinstance(target, Definition):
                    if reference.path not in keys:
                        [keys[reference.path]] = keys_of([reference.path], reader.excerpt)
                    add(target, keys[reference.path], reads)
                elif isinstance(target, Outside):
                    origins = found.imports.get(target.name)
                    if origins is None or target.origin not in origins.split(" or "):
                        found.imports[target.name] = f"{origins} or {target.origin}" if origins else target.origin
                    if reads:
                        found.import_reads.setdefault(target.name, reads[0])
                elif isinstance(target, Callee):
                    found.callees.setdefault(target.name, target)
                    if reads:
                        found.import_reads.setdefault(target.name, reads[0])
                else:
                    found.is_broken = True
    for constant in found.constants:
        constant.reads.extend(reads_of[id(constant)])
    return found


def shorten(text: str) -> str:
    text = " ".join(line.strip() for line in text.strip().split("\n"))
    return text if len(text) <= MAX_SHORT_LENGTH else text[: MAX_SHORT_LENGTH - 1].rstrip() + "…"


def _targets(code: CodeFile, scope: str, files: Files, reference: Reference) -> Iterable[Target]:
    language = code.language
    if language is None or (reference.is_outer_local and not language.resolves_outer_locals):
        return ()
    targets = language.resolve(files, code, scope, reference)
    if not reference.is_outer_local or reference.path[0].isupper():
        return targets
    # A variable of the function around the region is a constant only if it is set to a plain value.
    return [target for target in targets if isinstance(target, Definition) and _is_plain(target)]


def _is_plain(value: Definition) -> bool:
    """Made of literals and other constants."""
    references = form_of(framed(value.code, value.start_byte, value.end_byte, VALUE)).references
    return all(reference.path[-1].isupper() for reference in references)


def keys_of(paths: Iterable[tuple[str, ...]], reader: Excerpt) -> list[str]:
    """The spellings of references, in a way that outlasts a rename of the symbol or of its class."""
    heads = {reader.own_name: "(self)", reader.class_name: "(class)"}
    return [".".join((heads[path[0]], *path[1:]) if path[0] in heads else path) for path in paths]


def keys_read(excerpts: list[Excerpt], constants: Sequence[Constant | StoredConstant]) -> set[str]:
    """Directly, or through these constants."""
    keys: set[str] = set()
    pending = list(excerpts)
    while pending:
        reader = pending.pop()
        new = set(keys_of(form_of(reader).paths, reader)) - keys
        keys |= new
        pending += [each.excerpt for each in constants if not new.isdisjoint(each.keys)]
    return keys
