"""Where a region may have gone, once it is not at its anchor. These are only leads: the follower examines each."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from bicameral.locator.code_search import CodeSearch, Hit, symbols_mentioning
from bicameral.locator.fingerprint.form import SHAPE, form_of
from bicameral.locator.fingerprint.stored import read_stored
from bicameral.locator.following.anchor import Mark
from bicameral.locator.following.anchoring import longest_line
from bicameral.locator.following.place import name_of, neighbours_of, same_sort, suffixes_like
from bicameral.locator.following.twins import without_twin_files, without_twins
from bicameral.locator.git import Git
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Symbol
from bicameral.locator.reads import Reads

_SHELVED = (".bak", ".backup", ".disabled", ".off", ".old", ".orig", "~")  # renaming a file so switches it off
_OPERATORS = frozenset(("+", "-", "*", "/", "//", "%", "**", "<", "<=", ">", ">=", "==", "!=", "===", "!=="))
_NUMBER = re.compile(r"(?<![\w.])(?![01](?![\w.]))\d[\w.]*")


class History(NamedTuple):
    git: Git
    code_at: Callable[[str, str], CodeFile | None]  # by commit and path


class Leads:
    def __init__(
        self, mark: Mark, reads: Reads, search: CodeSearch, history: History, is_same: Callable[[Hit], bool]
    ) -> None:
        self.mark = mark
        self.anchor = mark.anchor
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
    def homes(self) -> list[str]:
        """Its file, and what git says that file was renamed to."""
        path, commit = self.anchor.path, self.anchor.commit
        renamed = self.view.renames_since(self.history.git, commit).get(path) if commit and not self.own_file else None
        return [path, renamed] if renamed else [path]

    def unchanged(self) -> Iterator[Hit]:
        """Symbols that weren't there before, and would be the region if their code is the same. Likeliest first."""
        anchor = self.anchor
        yield from self._imported()
        if anchor.type != "key":
            here = self._new(
                [(anchor.path, each) for each in symbols_mentioning(self.view, anchor.path, anchor.landmarks)]
            )
            yield from (hit for hit in here if self._may_be_renamed(hit[1], len(here)) and self._is_reached(hit[1]))
        for hits in self._searches():
            elsewhere = self._new([hit for hit in hits if hit[0] != anchor.path])
            yield from (hit for hit in elsewhere if self._may_have_moved(*hit) and self._is_reached(hit[1]))

    def changed(self) -> Iterator[Hit]:
        """Symbols that weren't there before, and may be the region in another form."""
        anchor = self.anchor
        hits = list(self.search.named(self.view, anchor.own_name, self.suffixes))
        if anchor.type == "key":
            hits = [hit for hit in hits if hit[1].name == anchor.symbol]
        else:
            hits += [(path, each) for path in self.homes if (code := self.view.code(path)) for each in code.symbols]
            if not anchor.crowded:
                hits += self.search.mentioning(self.view, anchor.landmarks, self.suffixes)
        return (hit for hit in self._new(list(dict.fromkeys(hits))) if not self._existed(*hit))

    def heirs(self) -> Iterator[Hit]:
        """Its namesakes that took its place: by an import, or in the class or file that took the place of its own."""
        anchor, hits = self.anchor, []
        parent = anchor.symbol.rpartition(".")[0]
        if self.own_file is None:
            for path in self.reads.paths_ending(name_of(anchor.path)):
                code = self.view.code(path)
                hits += [(path, each) for each in code.symbols_named(anchor.symbol)] if code else []
        elif parent and anchor.type != "key" and not self.own_file.symbols_named(parent):
            hits += [(anchor.path, each) for each in self.own_file.symbols if each.own_name == anchor.own_name]
        yield from self._imported()
        yield from (hit for hit in self._new(hits) if not self._existed(*hit))

    def files(self) -> Iterator[str]:
        """For a region outside any symbol: its file under another name, or the file that its lines went to."""
        is_shelved = self.anchor.path.endswith(_SHELVED)
        return (path for path in self._files() if is_shelved or not path.endswith(_SHELVED))

    def _files(self) -> Iterator[str]:
        anchor, text = self.anchor, str(self.mark.stored.get("text", ""))
        # One line in another file proves too little, while its own file is still there.
        if self.own_file and "\n" not in text.strip():
            return
        yield from self.homes[1:]
        if anchor.crowded or not text:
            return
        holders = list(self.search.files_holding(self.view, longest_line(text), self.suffixes))
        yield from without_twin_files(anchor, [path for path in holders if path != anchor.path], self.reads)
        if self.own_file is None:
            # A formatter may have rewritten that line. Only history can tell these from files that were always there.
            namesakes = [path for path in self.view.listing.paths if _stem(path) == _stem(anchor.path)]
            new = [path for path in namesakes if self._has_history and not self.history.code_at(anchor.commit, path)]
            yield from without_twin_files(anchor, [path for path in new if path not in holders], self.reads)

    def _new(self, hits: list[Hit]) -> list[Hit]:
        alike = [hit for hit in hits if same_sort(hit[1].kind, self.anchor.type)]
        return without_twins(self.anchor, alike, self.reads, self.is_same)

    def _imported(self) -> Iterator[Hit]:
        """What its file now imports under its name, unless that is a known twin."""
        anchor, name = self.anchor, re.escape(self.anchor.symbol)
        pattern = rf"^(?:from|import|export|use|pub use)\b.*\b{name}\b.*"
        lines = re.findall(pattern, self.own_file.text, re.MULTILINE) if self.own_file else []
        words = set(re.findall(r"[\w-]+", " ".join(lines)))
        for path, symbol in self.search.named(self.view, anchor.symbol, self.suffixes) if lines else ():
            is_twin = (path, symbol.name, symbol.signature) in anchor.twins
            if symbol.name == anchor.symbol and path != anchor.path and _stem(path) in words and not is_twin:
                yield path, symbol

    def _searches(self) -> Iterator[Iterator[Hit]]:
        anchor = self.anchor
        if not anchor.crowded:
            yield self.search.mentioning(self.view, anchor.landmarks, self.suffixes)
            return
        yield self.search.named(self.view, anchor.own_name, self.suffixes)
        if self._telling_number and self._has_history:
            words = [self._telling_number, *anchor.landmarks]
            paths = self.search.files_holding(self.view, self._telling_number, self.suffixes)
            new = (path for path in paths if self.view.code(path) is not self.history.code_at(anchor.commit, path))
            yield ((path, symbol) for path in new for symbol in symbols_mentioning(self.view, path, words))

    def _may_be_renamed(self, symbol: Symbol, new_symbols: int) -> bool:
        anchor = self.anchor
        if symbol.name == anchor.symbol or self.own_file is None:
            return False
        neighbours = neighbours_of(self.own_file, symbol)
        if symbol.own_name == anchor.own_name or neighbours == anchor.neighbours:
            return True
        names = {each.own_name for each in self.own_file.symbols}
        old_names = {name.rpartition(".")[2] for path, name, _ in anchor.twins if path == anchor.path}
        sides = list(zip(neighbours, anchor.neighbours, strict=False))
        in_same_spot = any(now and now == then for now, then in sides)
        if anchor.alone:
            # `return True` proves nothing, so a plain body must stand where the old one did.
            both_renamed = all(now and then and now not in old_names and then not in names for now, then in sides)
            return self._is_telling or in_same_spot or (bool(sides) and both_renamed)
        if old_names - names:
            # A twin's name is gone too, and a single new name may be the twin's.
            return in_same_spot and new_symbols > 1
        return in_same_spot or (self._is_telling and not anchor.crowded)

    def _may_have_moved(self, path: str, symbol: Symbol) -> bool:
        anchor = self.anchor
        if symbol.name == anchor.symbol or anchor.type == "key":
            return symbol.name == anchor.symbol
        is_new = not anchor.crowded or self._existed(path, symbol) is False
        return is_new and (symbol.own_name == anchor.own_name or self._is_telling)

    def _is_reached(self, symbol: Symbol) -> bool:
        """Lines that left a symbol which is still there were extracted only if it names their new one."""
        code = self.own_file
        if self.anchor.kind != "lines" or code is None or not (left := code.symbols_named(self.anchor.symbol)):
            return True
        mention = re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(symbol.own_name.encode()))
        return any(mention.search(code.data, each.start_byte, each.end_byte) for each in left)

    def _existed(self, path: str, symbol: Symbol) -> bool | None:
        """Whether it stood beside the region when the anchor was made. None where history can't tell."""
        if not self._has_history:
            return None
        then = self.history.code_at(self.anchor.commit, path)
        return bool(then and then.symbols_named(symbol.name))

    @cached_property
    def _has_history(self) -> bool:
        return bool(self.anchor.commit and self.history.code_at(self.anchor.commit, self.anchor.path))

    @property
    def _is_telling(self) -> bool:
        """Whether unrelated code is unlikely to be just like it."""
        return len(self.anchor.landmarks) > 1 or bool(self._telling_number)

    @cached_property
    def _telling_number(self) -> str:
        """A number that a function computes with, as it is spelt there."""
        stored = read_stored(self.mark.stored)
        if stored is None or self.anchor.type not in ("function", "method"):
            return ""
        tokens = [token for token in form_of(stored.excerpt).tokens if not token.startswith(SHAPE)]
        operands = (token for pair in pairwise(tokens) if _OPERATORS.intersection(pair) for token in pair)
        numbers: list[str] = _NUMBER.findall(stored.excerpt.text) if any(map(_NUMBER.match, operands)) else []
        return max(numbers, key=len, default="")


def _stem(path: str) -> str:
    return name_of(path).partition(".")[0] or name_of(path)
