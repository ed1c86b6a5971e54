"""A region as it is now: its fingerprint, its text and the constants that it reads."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from bicameral.locator.fingerprint import stored
from bicameral.locator.fingerprint.constants import Constant, dependencies_of
from bicameral.locator.fingerprint.excerpt import Cut, cut_out, cut_symbol
from bicameral.locator.fingerprint.form import Form, digest_of, form_of
from bicameral.locator.fingerprint.held_functions import calls_through_constants
from bicameral.locator.fingerprint.stored import Excerpt, context_fields, excerpt_fields
from bicameral.locator.fingerprint.value_locals import locals_in
from bicameral.locator.languages.engine.calls import Call, with_masked_calls
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Callee, Definition
from bicameral.locator.model import LINES, Span, Symbol

_MAX_LANDMARKS = 8
_NO_CODE = re.compile(r"\s*(?:$|#|//|/\*)")
_WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]{2,}")


def capture_symbol(files: Files, code: CodeFile, symbol: Symbol) -> Capture:
    cut = cut_symbol(code, symbol)
    companions = code.language.companions(code, symbol) if code.language else ()
    lines = symbol.start_line, symbol.end_line
    capture = Capture(files, code, lines, (symbol.start_byte, symbol.end_byte), symbol.name, cut, companions)
    if code.language and (digest := code.language.value_digest(code, symbol)):
        capture.fingerprint = digest
    return capture


def capture_lines(files: Files, code: CodeFile, start_line: int, end_line: int) -> Capture:
    region = code.line_bytes(start_line, end_line)
    numbers = range(max(start_line, 1), min(end_line, len(code.lines)) + 1)
    with_code = [number for number in numbers if not _NO_CODE.match(code.lines[number - 1])] or [start_line]
    around = code.symbol_around(with_code[0], with_code[-1])
    scope = around.name if around else ""
    cut = cut_out(code, *region, LINES, scope)
    if not form_of(cut.excerpt).tokens:
        # Someone who binds nothing but comments means their words.
        cut = Cut(Excerpt("", LINES, cut.excerpt.text), False, (), (), frozenset())
    return Capture(files, code, (start_line, end_line), region, scope, cut, ())


class Capture:
    """Ask a `Comparison` whether it is what was judged: a fingerprint can't tell every rename or switched import."""

    def __init__(
        self,
        files: Files,
        code: CodeFile,
        lines: tuple[int, int],
        region: tuple[int, int],
        scope: str,
        cut: Cut,
        companions: Iterable[Definition],
    ) -> None:
        self._lookups = None
        if cut.excerpt.is_long and cut.excerpt.language and code.language:
            from bicameral.locator.fingerprint.long.lookups import Lookups

            self._lookups = Lookups(files, code, code.language, region, scope)
        dependencies = dependencies_of(files, code, region, scope, cut, companions, self._lookups)
        self.files = files
        self.code = code
        self.cut = cut
        self.path = code.path
        self.start_line, self.end_line = lines
        self.start_byte, self.end_byte = region
        self.constants: Sequence[Constant] = dependencies.constants
        self.imports: Mapping[str, str] = dependencies.imports
        self.import_reads: Mapping[str, Span] = dependencies.import_reads
        self.callees: Mapping[str, Callee] = dependencies.callees
        self.broken = cut.is_broken or dependencies.is_broken
        parts = [form_of(cut.excerpt).digest]
        for constant in self.constants:
            parts += [*constant.keys, constant.digest, constant.implied]
        self.fingerprint = digest_of((*parts, *(f"{name}={origin}" for name, origin in self.imports.items())))

    @property
    def form(self) -> Form:
        return form_of(self.cut.excerpt)

    @property
    def exact_text(self) -> str:
        return self.cut.excerpt.text

    @property
    def span(self) -> Span:
        return self.code.span(self.start_byte, self.end_byte)

    @property
    def text(self) -> str:
        """The region's whole lines, without the last line feed."""
        start, end = self.code.line_bytes(self.start_line, self.end_line)
        return self.code.data[start : max(end, self.end_byte)].decode()

    @cached_property
    def calls(self) -> Sequence[Call]:
        has_code = self.cut.excerpt.language or self.code.scripts_among_text(self.start_byte, self.end_byte)
        language = self.code.language if has_code else None
        found: Iterable[Call] = ()
        if self._lookups:
            found = self._lookups.calls(lambda: {each.name for each in self.form.locals})
        elif language:
            found = language.calls(self.files, self.code, self.start_byte, self.end_byte)
        found = with_masked_calls(found, self.code) if language else ()
        own = [call for call in found if self.start_byte <= call.start_byte <= call.end_byte <= self.end_byte]
        held = calls_through_constants(self.files, self.code, self.constants, own)
        return sorted([*own, *held], key=lambda call: call.start_byte) if held else own

    def spelling_of(self, call: Call) -> str:
        return self.code.data[call.start_byte : call.end_byte].decode(errors="replace")

    @cached_property
    def landmarks(self) -> Sequence[str]:
        """Words that any harmless edit leaves in the text, the most distinctive first."""
        form, data, language = self.form, self.exact_text.encode(), self.code.language
        if language is None or not self.cut.excerpt.language:
            words = set(_WORD.findall(self.exact_text))
        else:
            words = {
                token
                for token, start, end in zip(form.tokens, form.starts, form.ends, strict=True)
                if _WORD.fullmatch(token) and start >= 0 and data[start:end] == token.encode()
            }
            words -= {*self.cut.outer_locals, *language.self_names}
            words = {word for word in words if not language.is_keyword(word)} or words
        return sorted(words, key=lambda word: (-_distinctiveness(word), word))[:_MAX_LANDMARKS]

    def to_json(self) -> dict[str, Any]:
        """What a verdict stores of it. `stored.read_stored` reads it."""
        text, excerpt = self.text, self.cut.excerpt
        fields: dict[str, Any] = {
            "rules": stored.RULES_VERSION,
            "fingerprint": self.fingerprint,
            "text": text,
            **excerpt_fields(excerpt),
            "constants": [_constant_fields(self.files, constant) for constant in self.constants],
        }
        if text != excerpt.text:
            fields["exact"] = [self.span.start_column, self.span.start_column + len(excerpt.text)]
        if self.imports:
            fields["imports"] = dict(self.imports)
        if self.callees:
            fields["callees"] = {name: [callee.code.path, callee.symbol] for name, callee in self.callees.items()}
        if self.cut.outer_locals:
            fields["outer_locals"] = list(self.cut.outer_locals)
        if excerpt.kind == LINES:
            from bicameral.locator.fingerprint.lines import context_of  # a status check needn't load rapidfuzz

            fields |= context_fields(
                context_of(self.code, excerpt, self.cut.outer_locals, self.start_line, self.end_line)
            )
        return fields


def _constant_fields(files: Files, constant: Constant) -> dict[str, Any]:
    fields = {"name": constant.name, "path": constant.path, "keys": list(constant.keys), "text": constant.text}
    optional = {"implied": constant.implied, "locals": locals_in(files, constant)}
    return {**fields, **excerpt_fields(constant.excerpt), **{key: value for key, value in optional.items() if value}}


def _distinctiveness(word: str) -> int:
    is_compound = "_" in word or not word[1:].islower()
    return len(word) + 4 * is_compound
