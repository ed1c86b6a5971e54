"""Finding code anywhere in a view, for following. The index makes it quick, and a scan gives the same answers.

Symbols are sought only in code that people write. A function that lives on only in a bundle was removed, not moved.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from heapq import merge
from operator import attrgetter
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from bicameral.locator.index.selection import is_generated_or_copied, is_written_by_hand
from bicameral.locator.languages import is_source
from bicameral.locator.listing import Listing
from bicameral.locator.model import Symbol, SymbolAt
from bicameral.locator.text import decode, mentions, whole_words
from bicameral.locator.views import View, WorkTree

if TYPE_CHECKING:
    from bicameral.locator.index.store import Index

ANCHORS_WORTH_AN_INDEX = 250


class CodeSearch:
    """Like its work tree, it doesn't see later changes."""

    def __init__(self, work_tree: WorkTree, open_index: "Callable[[], Index]") -> None:
        self._work_tree = work_tree
        self._open_index = open_index
        self._anchors = 0
        self._is_copied = cache(is_generated_or_copied)  # each search asks of every file
        self._texts: dict[str, str] = {}
        self._answers: dict[tuple[object, ...], list[SymbolAt]] = {}
        self._wanted: WeakKeyDictionary[Listing, dict[Callable[[str], bool], list[str]]] = WeakKeyDictionary()

    def mentioning(self, view: View, words: Sequence[str], suffixes: tuple[str, ...]) -> Iterator[SymbolAt]:
        """The symbols whose text holds all of the words."""
        key = ("mentioning", *words, *suffixes)
        if self._index and key not in self._answers:
            self._answers[key] = self._index.symbols_mentioning(words, suffixes)
        paths = self._to_scan(view, words, suffixes)
        scanned = (SymbolAt(path, symbol) for path in paths for symbol in symbols_mentioning(view, path, words))
        yield from self._with_indexed(view, scanned, key, suffixes)

    def named(self, view: View, own_name: str, suffixes: tuple[str, ...]) -> Iterator[SymbolAt]:
        key = ("named", own_name)
        if self._index and key not in self._answers:
            self._answers[key] = self._index.symbols_named(own_name)
        paths = self._to_scan(view, [own_name], suffixes)
        scanned = (SymbolAt(path, symbol) for path in paths for symbol in symbols_called(view, path, own_name))
        yield from self._with_indexed(view, scanned, key, suffixes)

    def expect_another_anchor(self) -> None:
        """Each anchor scans every file, so a long run of them is quicker after building the index."""
        self._anchors += 1
        if self._anchors == ANCHORS_WORTH_AN_INDEX and self._index is None:
            self._open_index().refresh(self._work_tree.listing.paths)
            del self._index
            self._texts.clear()

    def files_holding(self, view: View, text: str, suffixes: tuple[str, ...]) -> Iterator[str]:
        return (path for path in view.listing.paths if path.endswith(suffixes) and text in self._text(view, path))

    def files_naming(self, view: View, name: str, is_wanted: Callable[[str], bool]) -> list[str]:
        """The wanted files that hold an identifier, whole. Those that the index leaves out are scanned."""
        # An editor makes a view for each keystroke, and they share one listing.
        wanted = self._wanted.setdefault(view.listing, {})
        if is_wanted not in wanted:
            wanted[is_wanted] = list(filter(is_wanted, view.listing.paths))
        paths, unlike = wanted[is_wanted], view.paths_unlike_work_tree()
        if self._index:
            indexed, hits = self._indexed_paths, self._index.paths_mentioning([name])
            paths = [path for path in paths if path in hits or path not in indexed or path in unlike]
        texts = ((path, self._text(view, path)) for path in paths)
        return [path for path, text in texts if name in text and any(whole_words(text.encode(), name))]

    @cached_property
    def _indexed_paths(self) -> set[str]:
        return self._index.paths_mentioning([]) if self._index else set()

    @cached_property
    def _left_out(self) -> list[str]:
        """Very large files have symbols too, and no answer may turn on there being an index."""
        tree = self._work_tree
        unindexed = (path for path in tree.listing.paths if path not in self._indexed_paths)
        return [path for path in unindexed if is_source(path) and not self._is_copied(path) and self._text(tree, path)]

    @cached_property
    def _index(self) -> "Index | None":
        # A status never waits for the first build.
        index = self._open_index()
        if not index.is_built():
            return None
        index.refresh(self._work_tree.listing.paths)
        return index

    def _with_indexed(
        self, view: View, scanned: Iterator[SymbolAt], key: tuple[object, ...], suffixes: tuple[str, ...]
    ) -> Iterable[SymbolAt]:
        """In the order of their paths, since callers take only the first few."""
        if not self._index:
            return scanned
        unlike = view.paths_unlike_work_tree()
        indexed = (hit for hit in self._answers[key] if hit.path.endswith(suffixes) and hit.path not in unlike)
        return merge(indexed, scanned, key=attrgetter("path"))

    def _to_scan(self, view: View, words: Sequence[str], suffixes: tuple[str, ...]) -> Iterator[str]:
        for path in sorted({*view.paths_unlike_work_tree(), *self._left_out} if self._index else view.listing.paths):
            if path.endswith(suffixes) and path in view.listing and not self._is_copied(path):
                text = self._text(view, path)
                if all(word in text for word in words) and is_written_by_hand(text):
                    yield path

    def _text(self, view: View, path: str) -> str:
        if path in view.paths_unlike_work_tree():
            code = view.code(path)
            return code.text if code else ""
        if path not in self._texts:
            self._texts[path] = decode(self._work_tree.read(path) or b"") or ""
        return self._texts[path]


def symbols_mentioning(view: View, path: str, words: Sequence[str]) -> list[Symbol]:
    def find() -> list[Symbol]:
        if (code := view.code(path)) is None:
            return []
        found, data = list(code.symbols), code.data
        for word in words:
            found = [each for each in found if mentions(data, each.start_byte, each.end_byte, word)]
        return found

    return view.fact(path, ("mentioning", *words), find)


def symbols_called(view: View, path: str, own_name: str) -> list[Symbol]:
    def find() -> list[Symbol]:
        symbols = code.symbols if (code := view.code(path)) else ()
        return [each for each in symbols if each.name.endswith(own_name) and each.own_name == own_name]

    return view.fact(path, ("called", own_name), find)
