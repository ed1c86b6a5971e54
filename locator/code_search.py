"""Finding code anywhere in a view, for following. The index makes it quick, and a scan gives the same answers."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from bicameral.locator.languages import is_source
from bicameral.locator.listing import Listing
from bicameral.locator.model import Symbol, SymbolAt
from bicameral.locator.text import decode, whole_words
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
        self._texts: dict[str, str] = {}
        self._answers: dict[tuple[object, ...], list[SymbolAt]] = {}
        self._wanted: WeakKeyDictionary[Listing, dict[Callable[[str], bool], list[str]]] = WeakKeyDictionary()

    def mentioning(self, view: View, words: Sequence[str], suffixes: tuple[str, ...]) -> Iterator[SymbolAt]:
        """The symbols whose text holds all of the words."""
        if self._index:
            key = ("mentioning", *words, *suffixes)
            if key not in self._answers:
                self._answers[key] = self._index.symbols_mentioning(words, suffixes)
            yield from self._indexed(view, self._answers[key], suffixes)
        for path in self._to_scan(view, words, suffixes):
            yield from (SymbolAt(path, symbol) for symbol in symbols_mentioning(view, path, words))

    def named(self, view: View, own_name: str, suffixes: tuple[str, ...]) -> Iterator[SymbolAt]:
        if self._index:
            key = ("named", own_name)
            if key not in self._answers:
                self._answers[key] = self._index.symbols_named(own_name)
            yield from self._indexed(view, self._answers[key], suffixes)
        for path in self._to_scan(view, [own_name], suffixes):
            yield from (SymbolAt(path, symbol) for symbol in symbols_called(view, path, own_name))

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
        """Generated, copied and very large files have symbols too, and no answer may turn on there being an index."""
        return [path for path in self._work_tree.listing.paths if path not in self._indexed_paths and is_source(path)]

    @cached_property
    def _index(self) -> "Index | None":
        # A status never waits for the first build.
        index = self._open_index()
        if not index.is_built():
            return None
        index.refresh(self._work_tree.listing.paths)
        return index

    def _indexed(self, view: View, hits: list[SymbolAt], suffixes: tuple[str, ...]) -> Iterator[SymbolAt]:
        unlike = view.paths_unlike_work_tree()
        return (hit for hit in hits if hit.path.endswith(suffixes) and hit.path not in unlike)

    def _to_scan(self, view: View, words: Sequence[str], suffixes: tuple[str, ...]) -> Iterator[str]:
        for path in sorted({*view.paths_unlike_work_tree(), *self._left_out}) if self._index else view.listing.paths:
            if path.endswith(suffixes) and path in view.listing:
                text = self._text(view, path)
                if all(word in text for word in words):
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
        found, place_of = list(code.symbols), code.data.find
        for word in map(str.encode, words):
            found = [each for each in found if place_of(word, each.start_byte, each.end_byte) >= 0]
        return found

    return view.fact(path, ("mentioning", *words), find)


def symbols_called(view: View, path: str, own_name: str) -> list[Symbol]:
    def find() -> list[Symbol]:
        symbols = code.symbols if (code := view.code(path)) else ()
        return [each for each in symbols if each.name.endswith(own_name) and each.own_name == own_name]

    return view.fact(path, ("called", own_name), find)
