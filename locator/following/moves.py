"""Where a region may have gone, once its anchor is empty. These are only leads: the follower examines each lead."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from posixpath import basename
from typing import NamedTuple

from bicameral.locator.code_search import CodeSearch, symbols_called, symbols_mentioning
from bicameral.locator.fingerprint.form import SHAPE, form_of
from bicameral.locator.fingerprint.stored import read_stored
from bicameral.locator.following.anchor import Address, Footprint
from bicameral.locator.following.anchoring import longest_line
from bicameral.locator.following.place import neighbours_of, same_sort, suffixes_like
from bicameral.locator.following.twins import without_twin_files, without_twins
from bicameral.locator.git import Git
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Symbol, SymbolAt
from bicameral.locator.reads import Reads
from bicameral.locator.text import whole_words
from bicameral.locator.views import View

_SHELVED = (".bak", ".backup", ".disabled", ".off", ".old", ".orig", "~")  # `a.yaml.bak` is a file switched off
_OPERATORS = frozenset(("+", "-", "*", "/", "//", "%", "**", "<", "<=", ">", ">=", "==", "!=", "===", "!=="))
_NUMBER = re.compile(r"(?<![\w.])(?![01](?![\w.]))\d[\w.]*")


class History(NamedTuple):
    git: Git
    at: Callable[[str], View]  # by commit

    def code_at(self, commit: str, path: str) -> CodeFile | None:
        return self.at(commit).code(path)


class Leads:
    def __init__(
        self,
        footprint: Footprint,
        reads: Reads,
        search: CodeSearch,
        history: History,
        is_same: Callable[[SymbolAt], bool],
    ) -> None:
        self.footprint = footprint
        self.anchor = footprint.anchor
        self.reads = reads
        self.view = reads.view
        self.search = search
        self.history = history
        self.is_same = is_same
        self.suffixes = suffixes_like(self.anchor.path)

    @cached_property
    def own_file(self) -> CodeFile | None:
        return self.reads.bound_code(self.anchor.path)

    @cached_property
    def own_paths(self) -> list[str]:
        """The anchor's path, and the path that git says the file was renamed to."""
        path, commit = self.anchor.path, self.anchor.commit
        renamed = self.view.renames_since(self.history.git, commit).get(path) if commit and not self.own_file else None
        return [path, renamed] if renamed else [path]

    def unchanged(self) -> Iterator[SymbolAt]:
        """New symbols that would be the region if their code is the region's. Likeliest first."""
        anchor = self.anchor
        yield from self.imported()
        if anchor.type != "key":
            here = self._new(
                [SymbolAt(anchor.path, each) for each in symbols_mentioning(self.view, anchor.path, anchor.landmarks)]
            )
            yield from (
                hit for hit in here if self._may_be_renamed(hit.symbol, len(here)) and self._is_reached(hit.symbol)
            )
        for hits in self._searches():
            elsewhere = self._new([hit for hit in hits if hit.path != anchor.path])
            yield from (hit for hit in elsewhere if self._may_have_moved(*hit) and self._is_reached(hit.symbol))

    def changed(self) -> Iterator[SymbolAt]:
        """New symbols that may be the region after an edit."""
        anchor = self.anchor
        hits = list(self.search.named(self.view, anchor.own_name, self.suffixes))
        if anchor.type == "key":
            hits = [hit for hit in hits if hit.symbol.name == anchor.symbol]
        else:
            hits += [
                SymbolAt(path, each)
                for path in self.own_paths
                if (code := self.view.code(path))
                for each in code.symbols
            ]
            if not anchor.has_many_twins:
                hits += self.search.mentioning(self.view, anchor.landmarks, self.suffixes)
        return (hit for hit in self._new(list(dict.fromkeys(hits))) if not self._existed(*hit))

    def replacements(self) -> Iterator[SymbolAt]:
        """Symbols of the region's name that callers now reach: by an import, or in a renamed class or a moved file."""
        anchor, hits = self.anchor, []
        parent = anchor.symbol.rpartition(".")[0]
        if self.own_file is None:
            for path in self.reads.paths_ending(basename(anchor.path)):
                code = self.view.code(path)
                hits += [SymbolAt(path, each) for each in code.symbols_named(anchor.symbol)] if code else []
        elif parent and anchor.type != "key" and not self.own_file.symbols_named(parent):
            hits += [SymbolAt(anchor.path, each) for each in self.own_file.symbols if each.own_name == anchor.own_name]
        yield from self.imported()
        yield from (hit for hit in self._new(hits) if not self._existed(*hit))

    def imported(self) -> Iterator[SymbolAt]:
        """The symbol that the region's file now imports under the region's name: `from rules import check`."""
        anchor, name = self.anchor, re.escape(self.anchor.symbol)
        pattern = rf"^(?:from|import|export|use|pub use)\b.*\b{name}\b.*"
        lines = re.findall(pattern, self.own_file.text, re.MULTILINE) if self.own_file else []
        if not lines:
            return
        words = set(re.findall(r"[\w-]+", " ".join(lines)))
        for path, symbol in self.search.named(self.view, anchor.own_name, self.suffixes):
            is_twin = Address.of(path, symbol) in anchor.twins
            if symbol.name == anchor.symbol and path != anchor.path and _stem(path) in words and not is_twin:
                yield SymbolAt(path, symbol)

    def files(self) -> Iterator[str]:
        """For a region outside any symbol: the region's file under another name, or the file that the lines went to."""
        is_shelved = self.anchor.path.endswith(_SHELVED)
        return (path for path in self._files() if is_shelved or not path.endswith(_SHELVED))

    def _files(self) -> Iterator[str]:
        anchor, text = self.anchor, str(self.footprint.stored.get("text", ""))
        # One line in another file proves too little, while the region's file is still there.
        if self.own_file and "\n" not in text.strip():
            return
        yield from self.own_paths[1:]
        if anchor.has_many_twins or not text:
            return
        holders = list(self.search.files_holding(self.view, longest_line(text), self.suffixes))
        yield from without_twin_files(anchor, [path for path in holders if path != anchor.path], self.reads)
        if self.own_file is None:
            # A formatter may have rewritten the longest line, so try files of the same name that history says are new.
            namesakes = [path for path in self.view.listing.paths if _stem(path) == _stem(anchor.path)]
            new = [path for path in namesakes if self._has_history and not self.history.code_at(anchor.commit, path)]
            yield from without_twin_files(anchor, [path for path in new if path not in holders], self.reads)

    def _new(self, hits: list[SymbolAt]) -> list[SymbolAt]:
        alike = [hit for hit in hits if same_sort(hit.symbol.kind, self.anchor.type)]
        return without_twins(self.anchor, alike, self.reads, self.is_same)

    def _searches(self) -> Iterator[Iterator[SymbolAt]]:
        anchor = self.anchor
        if not anchor.has_many_twins:
            yield self.search.mentioning(self.view, anchor.landmarks, self.suffixes)
            return
        yield self.search.named(self.view, anchor.own_name, self.suffixes)
        if self._telling_number and self._has_history:
            # `return total * 0.21` has too many twins by its words, but few changed files hold `0.21`.
            words = [self._telling_number, *anchor.landmarks]
            paths = self.search.files_holding(self.view, self._telling_number, self.suffixes)
            new = (path for path in paths if self.view.code(path) is not self.history.code_at(anchor.commit, path))
            yield (SymbolAt(path, symbol) for path in new for symbol in symbols_mentioning(self.view, path, words))

    def _may_be_renamed(self, symbol: Symbol, new_symbols: int) -> bool:
        """Whether a new symbol in the region's file may be the region under another name."""
        anchor = self.anchor
        if symbol.name == anchor.symbol or self.own_file is None:
            return False
        neighbours = neighbours_of(self.own_file, symbol)
        if symbol.own_name == anchor.own_name or neighbours == anchor.neighbours:
            return True
        names = {each.own_name for each in self.own_file.symbols}
        old_names = {twin.own_name for twin in anchor.twins if twin.path == anchor.path}
        sides = list(zip(neighbours, anchor.neighbours, strict=False))
        in_same_spot = any(now and now == then for now, then in sides)
        if anchor.alone:
            # Any function may say `return True`, so a plain body must stand in the region's old spot.
            both_renamed = all(now and then and now not in old_names and then not in names for now, then in sides)
            return self._is_telling or in_same_spot or (bool(sides) and both_renamed)
        if old_names - names:
            # The region `a` and its twin `b` are both gone. If `c` is the only new symbol, `c` may be `b` renamed.
            return in_same_spot and new_symbols > 1
        return in_same_spot or (self._is_telling and not anchor.has_many_twins)

    def _may_have_moved(self, path: str, symbol: Symbol) -> bool:
        """In another file, a symbol needs the region's name or a telling body. A config key needs its full name."""
        anchor = self.anchor
        if symbol.name == anchor.symbol or anchor.type == "key":
            return symbol.name == anchor.symbol
        is_new = not anchor.has_many_twins or self._existed(path, symbol) is False
        return is_new and (symbol.own_name == anchor.own_name or self._is_telling)

    def _is_reached(self, symbol: Symbol) -> bool:
        """Lines that left `pay` for `check` were extracted only if `pay` names `check`. Otherwise `pay` lost them."""
        code = self.own_file
        if self.anchor.kind != "lines" or code is None or not (left := code.symbols_named(self.anchor.symbol)):
            return True
        return any(any(whole_words(code.data[each.start_byte : each.end_byte], symbol.own_name)) for each in left)

    def _existed(self, path: str, symbol: Symbol) -> bool | None:
        """Whether the symbol was already there when the anchor was made. None where history can't tell."""
        if not self._has_history:
            return None
        namesakes = symbols_called(self.history.at(self.anchor.commit), path, symbol.own_name)
        return any(each.name == symbol.name for each in namesakes)

    @cached_property
    def _has_history(self) -> bool:
        return bool(self.anchor.commit and self.history.code_at(self.anchor.commit, self.anchor.path))

    @property
    def _is_telling(self) -> bool:
        """Whether unrelated code is unlikely to be just like the region's."""
        return len(self.anchor.landmarks) > 1 or bool(self._telling_number)

    @cached_property
    def _telling_number(self) -> str:
        """The longest number in a function that computes with numbers, as spelt there. 0 and 1 don't count."""
        stored = read_stored(self.footprint.stored)
        if stored is None or self.anchor.type not in ("function", "method"):
            return ""
        tokens = [token for token in form_of(stored.excerpt).tokens if not token.startswith(SHAPE)]
        operands = (token for pair in pairwise(tokens) if _OPERATORS.intersection(pair) for token in pair)
        numbers: list[str] = _NUMBER.findall(stored.excerpt.text) if any(map(_NUMBER.match, operands)) else []
        return max(numbers, key=len, default="")


def _stem(path: str) -> str:
    return basename(path).partition(".")[0] or basename(path)
