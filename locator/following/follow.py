"""Following a region from its anchors: by name, then by fingerprint, then by likeness."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from bicameral.locator.code_file import CodeFile
from bicameral.locator.code_search import CodeSearch, Hit, symbols_mentioning
from bicameral.locator.fingerprint.compare import same_code, similarity
from bicameral.locator.fingerprint.lines import find_lines
from bicameral.locator.following.anchor import Anchor
from bicameral.locator.following.anchoring import longest_line
from bicameral.locator.following.place import (
    Place,
    neighbours_of,
    place_of_file,
    place_of_lines,
    place_of_symbol,
    same_sort,
    suffix_of,
    suffixes_like,
)
from bicameral.locator.following.twins import closeness, without_twins
from bicameral.locator.git import Git
from bicameral.locator.model import Symbol
from bicameral.locator.reads import Reads

MOST_CANDIDATES = 60
MOST_ANCHORS_SEARCHED = 3
# How alike changed code must be, to be taken for the region. Whichever is taken, the region is drifted.
LIKENESS_WITH_ITS_NAME = 0.4
LIKENESS_IN_ITS_FILE = 0.6
LIKENESS_ELSEWHERE = 0.75


class Mark(NamedTuple):
    """An anchor, and the capture that was stored with it."""

    anchor: Anchor
    stored: dict[str, Any]


class Follower:
    def __init__(
        self,
        marks: Sequence[Mark],
        reads: Reads,
        search: CodeSearch,
        git: Git,
        code_at_commit: Callable[[str, str], CodeFile | None],
    ) -> None:
        """`marks` are newest first."""
        self.marks = marks
        self.reads = reads
        self.view = reads.view
        self.search = search
        self.git = git
        self.code_at_commit = code_at_commit

    def follow(self) -> Place | None:
        newest = self.marks[0]
        if place := self._at_anchor(newest):
            return place
        older = [mark for mark in self.marks[1:] if not self._is_twin(mark.anchor, newest.anchor)]
        at_older = [place for mark in older if (place := self._at_anchor(mark))]
        if place := next(filter(self._is_known, at_older), None):
            return place
        distinct = {(mark.anchor.path, mark.anchor.symbol, mark.anchor.landmarks): mark for mark in reversed(older)}
        for mark in [newest, *reversed(distinct.values())][:MOST_ANCHORS_SEARCHED]:
            if place := next(filter(self._is_known, self._moves(mark, newest.anchor)), None):
                return place
        # From here on, a change to any file could give a better answer.
        self.reads.note_everything()
        return at_older[0] if at_older else self._moved_and_changed(newest)

    def _at_anchor(self, mark: Mark) -> Place | None:
        anchor = mark.anchor
        code = self.reads.bound_code(anchor.path)
        if code is None:
            return None
        if not anchor.symbol:
            return self._examine(mark, code, None)
        named = code.symbols_named(anchor.symbol)
        fitting = [symbol for symbol in named if symbol.signature == anchor.signature] or [
            symbol for symbol in named if (code.path, symbol.name, symbol.signature) not in anchor.twins
        ]
        places = [place for symbol in fitting if (place := self._examine(mark, code, symbol))]
        if len(places) > 1:
            places.sort(key=lambda each: (not self._is_known(each), -similarity(mark.stored, each.capture)))
        return places[0] if places else None

    def _moves(self, mark: Mark, newest: Anchor) -> Iterator[Place]:
        """Code that wasn't there before and looks the same, likeliest first."""
        anchor = mark.anchor._replace(twins=(*mark.anchor.twins, *newest.twins))
        if not anchor.symbol:
            yield from self._in_other_files(mark)
            return
        if anchor.type != "key":
            in_file = [(anchor.path, each) for each in symbols_mentioning(self.view, anchor.path, anchor.landmarks)]
            yield from self._examine_all(mark, self._plausible(anchor, in_file))
        suffixes = suffixes_like(anchor.path)
        if anchor.crowded:
            hits = self.search.named(self.view, anchor.own_name, suffixes)
        else:
            hits = self.search.mentioning(self.view, anchor.landmarks, suffixes)
        yield from self._examine_all(mark, self._plausible(anchor, [hit for hit in hits if hit[0] != anchor.path]))

    def _plausible(self, anchor: Anchor, hits: list[Hit]) -> Iterator[Hit]:
        alike = [hit for hit in hits if same_sort(hit[1].kind, anchor.type)]
        for path, symbol in without_twins(anchor, alike, self.reads):
            if symbol.name == anchor.symbol:
                plausible = path != anchor.path
            elif anchor.type == "key":
                plausible = False
            elif path != anchor.path:
                is_new = not anchor.crowded or self._existed(anchor, path, symbol) is False
                plausible = is_new and (symbol.own_name == anchor.own_name or len(anchor.landmarks) > 1)
            else:
                # `return True` proves nothing, so a plain body under a new name must also stand where the old one did.
                distinctive = len(anchor.landmarks) > 1 and not (anchor.crowded or self._lost_a_twin_in_file(anchor))
                plausible = symbol.own_name == anchor.own_name or distinctive or self._in_same_spot(anchor, symbol)
            if plausible:
                yield path, symbol

    def _in_other_files(self, mark: Mark) -> Iterator[Place]:
        """For a region outside any symbol: its file under another name."""
        anchor, text = mark.anchor, str(mark.stored.get("text", ""))
        if self.reads.bound_code(anchor.path) is not None:
            return
        holders = self.search.files_holding(self.view, longest_line(text), suffix_of(anchor.path)) if text else ()
        twins = {twin[0] for twin in anchor.twins}
        names = {path.rpartition("/")[2] for path in twins if self.reads.bound_code(path) is None}
        new = [path for path in holders if path not in twins and not anchor.crowded]
        new = [path for path in new if path.rpartition("/")[2] not in names - {anchor.path.rpartition("/")[2]}]
        for path in [*self._renamed(anchor), *sorted(new, key=lambda each: closeness(each, anchor.path), reverse=True)]:
            if (code := self.reads.bound_code(path)) and (place := self._examine(mark, code, None)):
                yield place

    def _moved_and_changed(self, mark: Mark) -> Place | None:
        anchor = mark.anchor
        if not anchor.symbol:
            return next(self._in_other_files(mark), None)
        homes = [anchor.path, *self._renamed(anchor)]
        hits = list(self.search.named(self.view, anchor.own_name, suffixes_like(anchor.path)))
        if anchor.type == "key":
            hits = [hit for hit in hits if hit[1].name == anchor.symbol]
        else:
            hits += [(path, symbol) for path in homes if (code := self.view.code(path)) for symbol in code.symbols]
            if not anchor.crowded:
                hits += self.search.mentioning(self.view, anchor.landmarks, suffixes_like(anchor.path))
        alike = [hit for hit in dict.fromkeys(hits) if same_sort(hit[1].kind, anchor.type)]
        new = (hit for hit in without_twins(anchor, alike, self.reads) if not self._existed(anchor, *hit))
        file_is_gone = self.reads.bound_code(anchor.path) is None
        best, best_margin = None, 0.0
        for place in self._examine_all(mark, new):
            at_home, namesake = place.code.path in homes, place.name.rpartition(".")[2] == anchor.own_name
            if namesake:
                needed = 0.0 if at_home or (file_is_gone and place.name == anchor.symbol) else LIKENESS_WITH_ITS_NAME
            else:
                needed = LIKENESS_IN_ITS_FILE if at_home else LIKENESS_ELSEWHERE
            margin = similarity(mark.stored, place.capture) - needed
            # The same code here was refused as a move, and taking it now would call a removal harmless.
            if margin >= best_margin and not self._is_known(place):
                best, best_margin = place, margin
        return best

    def _examine_all(self, mark: Mark, hits: Iterator[Hit]) -> Iterator[Place]:
        for _, (path, hit) in zip(range(MOST_CANDIDATES), hits, strict=False):
            code = self.reads.bound_code(path)
            symbols = [each for each in code.symbols_named(hit.name) if each[:3] == hit[:3]] if code else []
            if code and symbols and (place := self._examine(mark, code, symbols[-1])):
                yield place

    def _examine(self, mark: Mark, code: CodeFile, symbol: Symbol | None) -> Place | None:
        if mark.anchor.kind == "file":
            return place_of_file(self.reads, code)
        if mark.anchor.kind != "lines":
            return symbol and place_of_symbol(self.reads, code, symbol)
        bounds = (symbol.start_line, symbol.end_line) if symbol else (1, len(code.lines))
        # The events of bicameral-mcp hold no text, so their line numbers are all there is to start from.
        lines = find_lines(mark.stored, code, *bounds) if "text" in mark.stored else mark.anchor.lines
        if lines and len(lines) == 2 and 1 <= lines[0] <= lines[1] <= len(code.lines):
            return place_of_lines(self.reads, code, lines[0], lines[1])
        return None

    def _is_known(self, place: Place) -> bool:
        return any(same_code(mark.stored, place.capture) for mark in self.marks)

    def _is_twin(self, older: Anchor, newest: Anchor) -> bool:
        return (older.path, older.symbol, older.signature) in newest.twins

    def _in_same_spot(self, anchor: Anchor, symbol: Symbol) -> bool:
        code = self.view.code(anchor.path)
        now = neighbours_of(code, symbol) if code else ()
        return now == anchor.neighbours or any(a and a == b for a, b in zip(now, anchor.neighbours, strict=False))

    def _lost_a_twin_in_file(self, anchor: Anchor) -> bool:
        code = self.view.code(anchor.path)
        names = {symbol.own_name for symbol in code.symbols} if code else set()
        return any(path == anchor.path and name.rpartition(".")[2] not in names for path, name, _ in anchor.twins)

    def _existed(self, anchor: Anchor, path: str, symbol: Symbol) -> bool | None:
        """Whether it stood beside the region when the anchor was made. None where history can't tell."""
        if not anchor.commit or self.code_at_commit(anchor.commit, anchor.path) is None:
            return None
        then = self.code_at_commit(anchor.commit, path)
        return bool(then and then.symbols_named(symbol.name))

    def _renamed(self, anchor: Anchor) -> list[str]:
        if not anchor.commit or self.reads.bound_code(anchor.path) is not None:
            return []
        target = self.view.renames_since(self.git, anchor.commit).get(anchor.path)
        return [target] if target else []
