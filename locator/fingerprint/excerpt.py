"""Cuts a stretch of code out of its file, with what is needed to read it alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bicameral.locator.fingerprint.form import Form, form_of
from bicameral.locator.fingerprint.stored import VALUE, Excerpt
from bicameral.locator.languages import suffix_of
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.gaps import with_masked_edges
from bicameral.locator.languages.engine.language import Reference
from bicameral.locator.model import LINES, Span, Symbol
from bicameral.locator.text import line_start

# A function larger than this is a wrapper around a whole module, and its variables count as the module's.
MAX_OUTER_FUNCTION_BYTES = 40_000


class Cut(NamedTuple):
    excerpt: Excerpt
    is_broken: bool
    references: Sequence[Reference]  # without the locals of the function around it
    outer_locals: tuple[str, ...]  # those that may be renamed, in the order of their declarations
    outer_names: frozenset[str]  # every name that the function around it uses


def cut_out(code: CodeFile, start_byte: int, end_byte: int, kind: str, scope: str, name: Span | None = None) -> Cut:
    """`scope` is the dotted name of the symbol that holds the text, or is it."""
    if kind == VALUE:
        start_byte, end_byte = with_masked_edges(code.gaps, start_byte, end_byte)
    key = ("cut", start_byte, end_byte, kind, scope, name)
    return code.cached(key, lambda: _cut_out(code, start_byte, end_byte, kind, scope, name))


def cut_symbol(code: CodeFile, symbol: Symbol) -> Cut:
    return cut_out(code, symbol.start_byte, symbol.end_byte, symbol.kind, symbol.name, symbol.name_span)


def framed(code: CodeFile, start_byte: int, end_byte: int, kind: str) -> Excerpt:
    text = code.data[start_byte:end_byte].decode(errors="replace")
    if code.language is None or code.scripts_among_text(start_byte, end_byte) is not None:
        return Excerpt("", kind, text)
    return Excerpt(code.language.name, kind, text, *code.language.frame(code, start_byte, end_byte))


def _cut_out(code: CodeFile, start_byte: int, end_byte: int, kind: str, scope: str, name: Span | None) -> Cut:
    excerpt = framed(code, start_byte, end_byte, kind)
    language = code.language
    if language is None:
        return Cut(excerpt, False, (), (), frozenset())
    if (scripts := code.scripts_among_text(start_byte, end_byte)) is not None:
        return Cut(excerpt, False, _references_in(code, scripts, start_byte), (), frozenset())
    name_start, name_end = code.byte_range(name) if name else (start_byte, start_byte)
    if start_byte <= name_start < name_end <= end_byte:
        excerpt = excerpt._replace(name_bytes=(name_start - start_byte, name_end - start_byte))
    excerpt = excerpt._replace(class_name=_class_name(code, scope, kind))
    path = ancestors_at(code.root, start_byte, end_byte)
    form = form_of(excerpt)
    if not form.is_frame_sound and not code.has_errors:
        # Cutting the neighbours away went wrong, so keep more and more of them.
        for node in (*path[1:2], None):
            low, high = node.byte_range if node else (0, len(code.data))
            low = line_start(code.source, low)
            before = (language.preamble if node else "") + code.source[low:start_byte].decode(errors="replace")
            excerpt = excerpt._replace(before=before, after=code.source[end_byte:high].decode(errors="replace") + "\n")
            if (form := form_of(excerpt)).is_frame_sound:
                break
    is_broken = form.is_broken or (code.has_errors and language.is_damaged(code, start_byte, end_byte))
    if code.has_errors and not form.is_frame_sound and not is_broken:
        alone = CodeFile(f"alone{suffix_of(language.name)}", excerpt.before + excerpt.text + excerpt.after)
        low = len(excerpt.before.encode())
        is_broken = language.is_damaged(alone, low, low + end_byte - start_byte)
    references = form.references_at(start_byte)

    for node in path:
        low, high = node.byte_range
        is_around = low < start_byte or end_byte < high
        if node.type in language.functions and is_around and high - low <= MAX_OUTER_FUNCTION_BYTES:
            outer = form_of(framed(code, low, high, VALUE))
            return _inside_function(excerpt, is_broken, references, outer, start_byte - low, end_byte - low)
    return Cut(excerpt, is_broken, references, (), frozenset())


def _references_in(code: CodeFile, scripts: list[tuple[int, int]], start_byte: int) -> tuple[Reference, ...]:
    """Lines that are compared as text still rest on what their code reads."""
    return tuple(
        each._replace(start_byte=each.start_byte + low - start_byte, end_byte=each.end_byte + low - start_byte)
        for low, high in scripts
        for each in cut_out(code, low, high, LINES, "").references
    )


def _inside_function(
    excerpt: Excerpt, is_broken: bool, read: Sequence[Reference], outer: Form, start: int, end: int
) -> Cut:
    around = [local for local in outer.locals if local.start_byte < end and start < local.end_byte]
    references = []
    for reference in read:
        name, byte = reference.path[0], start + reference.start_byte
        visible = [local for local in around if local.name == name and local.start_byte <= byte < local.end_byte]
        if not visible:
            references.append(reference)
        elif alias := visible[-1].alias:
            references.append(reference._replace(path=(*alias, *reference.path[1:])))
        elif visible[-1].is_renamable and (name.isupper() or excerpt.kind != LINES):
            references.append(reference._replace(is_outer_local=True))
    fixed = {local.name for local in around if not local.is_renamable}
    renamable = tuple(dict.fromkeys(local.name for local in around if local.name not in fixed))
    names = frozenset((*(local.name for local in around), *(reference.path[0] for reference in outer.references)))
    return Cut(excerpt, is_broken, tuple(references), renamable, names)


def _class_name(code: CodeFile, scope: str, kind: str) -> str:
    if kind == "method":
        return scope.rpartition(".")[0].rpartition(".")[2]
    owner = scope.rpartition(".")[0] if kind == "class" else scope
    return code.class_around(owner).rpartition(".")[2]
