"""Following a region from its anchors: by name, then by fingerprint, then by likeness."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from posixpath import basename

from bicameral.locator.code_search import CodeSearch
from bicameral.locator.fingerprint.compare import similarity
from bicameral.locator.fingerprint.coverage import has_same_own_code, is_same_region
from bicameral.locator.fingerprint.form import digest_of
from bicameral.locator.following.anchor import Address, Anchor, Footprint
from bicameral.locator.following.moves import History, Leads
from bicameral.locator.following.place import Place, place_of_file, place_of_lines, place_of_symbol, same_sort
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Symbol, SymbolAt
from bicameral.locator.reads import Reads

MOST_CANDIDATES = 60
MOST_ANCHORS_SEARCHED = 3
# How alike changed code must be, to be taken for the region. Likeness only gives a place: the region is drifted.
LIKENESS_WITH_ITS_NAME = 0.4
LIKENESS_IN_ITS_FILE = 0.6
LIKENESS_ELSEWHERE = 0.75
MOST_LINES_SHIFTED = 100  # for lines known by their fingerprint alone
_ALIAS = re.compile(r"[^=]*=\s*(?:\w+\.)*(\w+);?\s*")


class Follower:
    def __init__(self, footprints: Sequence[Footprint], reads: Reads, search: CodeSearch, history: History) -> None:
        """`footprints` are newest first."""
        self.footprints = footprints
        self.reads = reads
        self.search = search
        self.history = history

    def follow(self, find_last_anchor: Callable[[], Anchor | None] = lambda: None) -> Place | None:
        """Tries the newest anchor, the older anchors, the same code elsewhere, and last of all code that is alike.

        `find_last_anchor` says where the region has been seen since its newest anchor, if it had moved.
        """
        newest = self.footprints[0]
        if place := self._at_anchor(newest):
            return self._behind_alias(newest, place) or place
        with self.reads.view.cache.searching():
            return self._search(newest, find_last_anchor)

    def _search(self, newest: Footprint, find_last_anchor: Callable[[], Anchor | None]) -> Place | None:
        # An older anchor fits when a move was reverted, or on a branch that never had the move.
        older = list(self._older_footprints())
        at_older = [place for footprint in older if (place := self._at_anchor(footprint))]
        if place := next(filter(self._is_known, at_older), None):
            return place
        distinct = {
            (footprint.anchor.path, footprint.anchor.symbol, footprint.anchor.landmarks): footprint
            for footprint in reversed(older)
        }
        for footprint in [newest, *reversed(distinct.values())][:MOST_ANCHORS_SEARCHED]:
            if place := self._moved(self._leads(footprint)):
                return place
        # From here on, a change to any file could give a better answer.
        self.reads.note_everything()
        if at_older:
            return at_older[0]
        if last := find_last_anchor():
            newest = newest._replace(anchor=last)
            # Unchanged code there was refused above, and a status mustn't rest on history.
            if (place := self._at_anchor(newest)) and not self._is_known(place):
                return place
        return self._moved_and_changed(self._leads(newest))

    def _older_footprints(self) -> Iterator[Footprint]:
        """Leaves out an old anchor whose address a newer anchor lists as a twin.

        Say the region moved from `a.py:f` to `b.py:f`, and a copy stood in `a.py` at the next verdict. If `b.py:f` is
        then deleted, the region is removed: it has not gone back to `a.py`.
        """
        twins = set(self.footprints[0].anchor.twins)
        for footprint in self.footprints[1:]:
            if footprint.anchor.address not in twins:
                yield footprint
            twins.update(footprint.anchor.twins)

    def _leads(self, footprint: Footprint) -> Leads:
        def is_same(hit: SymbolAt) -> bool:
            return any(map(self._is_known, self._examine_all(footprint, iter([hit]))))

        anchor = footprint.anchor._replace(twins=(*footprint.anchor.twins, *self.footprints[0].anchor.twins))
        return Leads(footprint._replace(anchor=anchor), self.reads, self.search, self.history, is_same)

    def _at_anchor(self, footprint: Footprint) -> Place | None:
        anchor = footprint.anchor
        code = self.reads.bound_code(anchor.path)
        if code is None:
            return None
        if not anchor.symbol:
            return self._examine(footprint, code, None)
        named = code.symbols_named(anchor.symbol)
        # With its signature gone, `pay(int)` may have become `pay(long)`, but not an overload that was already there.
        fitting = [symbol for symbol in named if symbol.signature == anchor.signature] or [
            symbol for symbol in named if Address.of(code.path, symbol) not in anchor.twins
        ]
        places = [place for symbol in fitting if (place := self._examine(footprint, code, symbol))]
        if len(places) > 1:
            places.sort(key=lambda each: (not self._is_known(each), -similarity(footprint.stored, each.capture)))
        return places[0] if places else None

    def _behind_alias(self, footprint: Footprint, place: Place) -> Place | None:
        """The region under its new name, where a rename left `old_name = new_name` at the anchor for callers."""
        if place.kind != "symbol" or place.symbol is None or same_sort(place.symbol.kind, footprint.anchor.type):
            return None
        alias = _ALIAS.fullmatch(place.capture.exact_text)
        name = place.name.removesuffix(place.symbol.own_name) + alias[1] if alias else ""
        targets = (place_of_symbol(self.reads, place.code, each) for each in place.code.symbols_named(name)[-1:])
        return next(filter(self._is_known, targets), None)

    def _moved(self, leads: Leads) -> Place | None:
        """The region's code somewhere new, unless that code is only a copy.

        Say `check` went to `rules.py` and was edited there, its old file imports it, and `check_old` keeps the old
        body. Callers now reach the edited `check`, so the edited `check` is the region.
        """
        footprint, anchor = leads.footprint, leads.anchor
        places = self._examine_all(footprint, leads.unchanged()) if anchor.symbol else self._examine_files(leads)
        place = next(filter(self._is_known, places), None)
        if place is None or place.symbol is None:
            return place
        if basename(place.code.path) == basename(anchor.path) and place.symbol.own_name == anchor.own_name:
            return place
        rivals = self._examine_all(footprint, leads.replacements())
        return next(
            (each for each in rivals if similarity(footprint.stored, each.capture) >= LIKENESS_IN_ITS_FILE), place
        )

    def _moved_and_changed(self, leads: Leads) -> Place | None:
        footprint, anchor = leads.footprint, leads.anchor
        if not anchor.symbol:
            if leads.own_file:
                return None
            for place in self._examine_files(leads):
                # Lines were already found by their likeness, and a whole file only by its name or one line.
                is_placed = place.kind == "lines" or place.code.path in leads.own_paths
                if is_placed or similarity(footprint.stored, place.capture) >= LIKENESS_WITH_ITS_NAME:
                    return place if place.code.path in leads.own_paths else _as_guess(place, anchor)
            return None
        best, best_margin, stored = None, 0.0, digest_of([anchor.kind, repr(footprint.stored)])
        for hit in islice(leads.changed(), MOST_CANDIDATES):
            needed = _likeness_needed(hit, leads)
            if self._likeness(footprint, stored, hit) - needed < best_margin:
                continue
            for place in self._examine_all(footprint, iter([hit])):
                margin = similarity(footprint.stored, place.capture) - needed
                # `_moved` refused any unchanged code among these leads. Taking that code now would hide a removal.
                if margin >= best_margin and not self._is_known(place):
                    best, best_margin = place, margin
        return best if best is None or _is_certain(best, leads) else _as_guess(best, anchor)

    def _likeness(self, footprint: Footprint, stored: str, hit: SymbolAt) -> float:
        """It rests on the hit's file and on what the digest `stored` is of, so a later search needn't parse again."""

        def measure() -> float:
            places = self._examine_all(footprint, iter([hit]))
            return next((similarity(footprint.stored, each.capture) for each in places), -1.0)

        return self.reads.view.fact(hit.path, ("likeness", stored, hit.symbol[:3]), measure)

    def _examine_files(self, leads: Leads) -> Iterator[Place]:
        for path in islice(leads.files(), MOST_CANDIDATES):
            if (code := self._code_at(leads.footprint, path)) and (place := self._examine(leads.footprint, code, None)):
                yield place

    def _examine_all(self, footprint: Footprint, hits: Iterator[SymbolAt]) -> Iterator[Place]:
        for path, hit in islice(hits, MOST_CANDIDATES):
            code = self._code_at(footprint, path)
            symbols = [each for each in code.symbols_named(hit.name) if each[:3] == hit[:3]] if code else []
            if code and symbols and (place := self._examine(footprint, code, symbols[-1])):
                yield place

    def _code_at(self, footprint: Footprint, path: str) -> CodeFile | None:
        return self.reads.bound_code(path) if path == footprint.anchor.path else self.reads.found_code(path)

    def _examine(self, footprint: Footprint, code: CodeFile, symbol: Symbol | None) -> Place | None:
        if footprint.anchor.kind == "file":
            return place_of_file(self.reads, code)
        if footprint.anchor.kind != "lines":
            return symbol and place_of_symbol(self.reads, code, symbol)
        bounds = (symbol.start_line, symbol.end_line) if symbol else (1, len(code.lines))
        if "text" not in footprint.stored:
            return self._lines_without_text(footprint, code, bounds)
        from bicameral.locator.fingerprint.lines import find_lines  # a hook seldom needs rapidfuzz

        return self._lines(code, find_lines(footprint.stored, code, *bounds) or ())

    def _lines_without_text(self, footprint: Footprint, code: CodeFile, bounds: tuple[int, int]) -> Place | None:
        """Team events hold only the fingerprint of an ignored file's lines, and bicameral-mcp's hold nothing."""
        if not (fingerprint := footprint.stored.get("fingerprint")):
            return self._lines(code, footprint.anchor.lines)
        for shift in sorted(range(-MOST_LINES_SHIFTED, MOST_LINES_SHIFTED + 1), key=abs):
            lines = [line + shift for line in footprint.anchor.lines]
            place = self._lines(code, lines) if all(bounds[0] <= line <= bounds[1] for line in lines) else None
            if place and place.capture.fingerprint == fingerprint:
                return place
        return self._lines(code, footprint.anchor.lines)

    def _lines(self, code: CodeFile, lines: Sequence[int]) -> Place | None:
        fits = len(lines) == 2 and 1 <= lines[0] <= lines[1] <= len(code.lines)
        return place_of_lines(self.reads, code, lines[0], lines[1]) if fits else None

    def _is_known(self, place: Place) -> bool:
        """Whether the place holds code that was bound or judged as this region."""
        return any(is_same_region(footprint.stored, place.capture) for footprint in self.footprints)


def _likeness_needed(hit: SymbolAt, leads: Leads) -> float:
    anchor, name, in_own_file = leads.anchor, hit.symbol.name, hit.path in leads.own_paths
    if name.rpartition(".")[2] != anchor.own_name:
        return LIKENESS_IN_ITS_FILE if in_own_file else LIKENESS_ELSEWHERE
    took_its_place = in_own_file or (leads.own_file is None and name == anchor.symbol)
    return 0.0 if took_its_place else LIKENESS_WITH_ITS_NAME


def _is_certain(place: Place, leads: Leads) -> bool:
    """Whether more than likeness says that this changed code is the region."""
    if place.name == leads.anchor.symbol and (place.code.path in leads.own_paths or leads.own_file is None):
        return True
    # Where only a constant or an import differs, it was renamed or moved as surely as unchanged code is.
    hits = leads.unchanged() if has_same_own_code(leads.footprint.stored, place.capture) else leads.imported()
    return any((hit.path, hit.symbol.name) == (place.code.path, place.name) for hit in hits)


def _as_guess(place: Place, anchor: Anchor) -> Place:
    return place._replace(guessed_for=(anchor.path, anchor.symbol))
