"""Whether a mention of a name means one symbol, as far as its language's lookups can tell."""

import re
from functools import cached_property
from typing import Literal

from bicameral.locator.following.entry_points import may_stand_in
from bicameral.locator.following.mentions import UNNAMED, Mention, mentions_of
from bicameral.locator.languages import suffixes_of
from bicameral.locator.languages.engine.calls import Call, Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.language import Callee, Definition, Language, Outside, Reference
from bicameral.locator.model import Symbol

_CALL_OR_STATEMENT = re.compile(
    r"^(?:call|new_expression|jsx_\w*ing_element)|(?:invocation|creation)(?:_expression)?$|statement$|declaration$"
)

Answer = Literal["yes", "no", "maybe"]


class MentionLookup:
    def __init__(self, files: Files, code: CodeFile, symbol: Symbol, language: Language) -> None:
        self.files, self.code, self.symbol, self.language = files, code, symbol, language
        self._owner = symbol.name.rpartition(".")[0]
        self._suffixes = suffixes_of(language.family)
        self._calls: dict[tuple[str, int, int], list[Call]] = {}

    def look_up(self, code: CodeFile, mention: Mention) -> Answer | None:
        """Whether a mention means the symbol. None if no lookup can tell."""
        if mention.role == "template" and code.path != self.code.path and code.symbols_named(self.symbol.own_name):
            spelling = code.data[mention.start_byte : mention.end_byte].decode()
            return "no" if spelling == self.symbol.own_name else "maybe"
        if mention.role != "code" or not code.path.endswith(self._suffixes):
            return "maybe"
        is_bare, is_java = len(mention.path) == 1, self.language.name == "java"
        is_method = mention.is_called or code.data.endswith(b"::", 0, mention.start_byte)
        if is_java and self.symbol.kind == ("constant" if is_method else "method"):  # the two may share a name
            return "no"
        around = symbol_around(code, mention)
        if answer := self._by_calls(code, mention, around):
            return answer
        if is_bare and not (is_java and mention.is_called) and self._is_shadowed(code, mention, around):
            return "maybe"
        return self._by_lookup(code, mention, around)

    def _by_calls(self, code: CodeFile, mention: Mention, around: Symbol | None) -> Answer | None:
        if self.symbol.kind not in ("function", "method") or code.language is None:
            return None
        targets = self._called_at(code, code.language, mention, around)
        if not targets:
            return None
        if any(each.code.path == self.code.path and each.symbol == self.symbol for each in targets):
            return "yes" if len(targets) == 1 else "maybe"
        # Another class's method may be what this one stands in for at run time.
        is_overload = all(each.symbol.name == self.symbol.name for each in targets)
        is_dispatched = self.symbol.kind == "method" and any(each.symbol.kind == "method" for each in targets)
        return "maybe" if is_dispatched and not is_overload and self._may_stand_in else "no"

    def _called_at(self, code: CodeFile, language: Language, mention: Mention, around: Symbol | None) -> list[Function]:
        """Without the functions that the one around the mention holds."""
        line = code.line_at(mention.start_byte)
        is_in_function = around and around.kind != "class"
        start, end = (around.start_byte, around.end_byte) if around and is_in_function else code.line_bytes(line, line)
        low, high = _call_or_statement_at(code, mention)
        # What is said of a local depends on whether its declaration is among the bytes asked about.
        may_be_local = len(mention.path) == 1 and self._is_shadowed(code, mention, around)
        extent = (start, end) if may_be_local else (max(low, start), min(high, end))
        key = (code.path, *extent)
        if key not in self._calls:
            self._calls[key] = list(language.calls(self.files, code, *extent))
        call = next((each for each in self._calls[key] if each.start_byte <= mention.start_byte < each.end_byte), None)
        if call is None or call.end_byte != mention.end_byte:
            return []
        return [
            each
            for each in call.targets
            if not (each.code.path == code.path and start <= each.symbol.start_byte and each.symbol.end_byte <= end)
        ]

    def _by_lookup(self, code: CodeFile, mention: Mention, around: Symbol | None) -> Answer | None:
        if code.language is None or mention.path[0] == UNNAMED:
            return None
        is_in_function = around is not None and around.kind in ("function", "method")
        reference = Reference(
            mention.path, 0, mention.end_byte - mention.start_byte, is_in_function, mention.start_byte
        )
        targets = list(code.language.resolve(self.files, code, around.name if around else "", reference))
        found = {(each.code.path, each.symbol) for each in targets if isinstance(each, Callee)}
        found |= {(each.code.path, each.name) for each in targets if isinstance(each, Definition)}
        if (self.code.path, self.symbol.name) in found:
            return "yes" if len(self.code.symbols_named(self.symbol.name)) == 1 else "maybe"
        if any(isinstance(each, Callee) and each.symbol == mention.path[-1] for each in targets):
            return "no" if len(mention.path) == 1 or not self._owner else "maybe"
        values = [each for each in targets if isinstance(each, Definition) and each.name == mention.path[-1]]
        # A value that is only assigned in another file, as in Go's `init`, is no namesake.
        if any(each.code.symbols_named(each.name) for each in values):
            return "maybe" if self._owner else "no"
        if any(name.endswith(f".{mention.path[-1]}") for _, name in found):
            return "maybe"
        origins = [each.origin for each in targets if isinstance(each, Outside)]
        if origins and not found:
            return "maybe" if len(mention.path) > 2 or any(map(self._may_be_its_module, origins)) else "no"
        return None

    def _is_shadowed(self, code: CodeFile, mention: Mention, around: Symbol | None) -> bool:
        outermost = around
        while around:
            outermost = around if around.kind != "class" else outermost
            around = next(iter(code.symbols_named(around.name.rpartition(".")[0])), None)
        start, end = (outermost.start_byte, outermost.end_byte) if outermost else (0, len(code.data))
        others = (each for each in mentions_of(code, mention.path[0]) if start <= each.start_byte < end)
        definitions = {code.byte_range(each.name_span)[0] for each in code.symbols if each.own_name == mention.path[0]}
        return any(each.role in ("binding", "pattern") and each.start_byte not in definitions for each in others)

    def is_imported_by(self, code: CodeFile) -> bool:
        return self._by_lookup(code, Mention("code", 0, 0, (self.symbol.own_name,)), None) == "yes"

    def _may_be_its_module(self, origin: str) -> bool:
        """An import that can't be followed, as through a bundler's alias, looks like an outside package's."""
        parts = set(re.findall(r"\w+", self.code.path.rpartition(".")[0]))
        return not origin[:1].isalnum() or not parts.isdisjoint(re.findall(r"\w+", origin))

    @cached_property
    def _may_stand_in(self) -> bool:
        return may_stand_in(self.files, self.code, self.symbol)


def _call_or_statement_at(code: CodeFile, mention: Mention) -> tuple[int, int]:
    """It tells what the mention calls, and is far quicker to resolve than the function around it."""
    around = reversed(ancestors_at(code.root, mention.start_byte, mention.end_byte))
    return next((node for node in around if _CALL_OR_STATEMENT.search(node.type)), code.root).byte_range


def symbol_around(code: CodeFile, mention: Mention) -> Symbol | None:
    return code.symbol_holding(mention.start_byte, mention.start_byte + 1)
