"""After an edit on disk, the regions that it can't have changed keep their locations, at their new lines.

It is only a short cut to the same answer, as `status/untouched.py` is. Whatever it can't prove is followed again.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from bicameral.ledger.abridged import at_hand, left_out_of
from bicameral.ledger.model import Region
from bicameral.ledger.status import sole_approval
from bicameral.locator.fingerprint.stored import RULES_VERSION, callees_in, uses_in
from bicameral.locator.languages import name_of_language
from bicameral.locator.languages.engine.body_edits import Exposure, body_edits
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.text import normalise
from bicameral.locator.views import Buffers, View
from bicameral.server.workspace.status.location import Location
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.status.untouched import location_if_untouched

MOST_FILES = 10  # it has no deadline, as the survey does
_WORD = re.compile(r"\w+")


def carry_locations(saved: Snapshot, earlier_texts: Mapping[str, str]) -> None:
    """Into the cache, so call it before the survey."""
    cache, view = saved.locations.cache, saved.view
    survey = cache.survey_of(saved.ledger.stamp)
    if survey is None or len(earlier_texts) > MOST_FILES:
        return
    earlier = {path: CodeFile(path, normalise(text)) for path, text in earlier_texts.items() if path in survey.readers}
    before = Buffers(saved.codebase.work_tree, earlier)
    edits = {path: _Edit(old, view) for path, old in earlier.items()}
    for decision in filter(None, map(saved.ledger.get, {each for path in edits for each in survey.readers[path]})):
        for region in decision.regions:
            key = saved.locations.key_of(region)
            location = cache.get(key, before) or location_if_untouched(region, before)
            if location and _rests_on_its_reach_alone(region, location):
                for edit in [edits[path] for path in edits.keys() & location.reads.keys()]:
                    location = location and edit.carry(region, location)
                if location:
                    cache.put(key, view, location)


def _rests_on_its_reach_alone(region: Region, location: Location) -> bool:
    """Searching for code, and comparing it with other code than its own, both look further."""
    is_at_anchor = region.kind == "symbol" and (location.path, location.symbol) == (region.path, region.symbol)
    if not is_at_anchor or location.is_lost or location.is_broken or location.changes or location.minor:
        return False
    if not region.verdicts:
        return True
    stored, verdicts = region.verdicts[-1].capture, region.verdicts
    if left_out_of(verdicts).has_violations or any(each.value == "drifted" for each in at_hand(verdicts)):
        return False
    is_as_stored = (stored.get("rules"), stored.get("content_hash")) == (RULES_VERSION, location.fingerprint)
    return is_as_stored and list(location.verdicts) == [each.event.id for each in sole_approval(region)] != []


class _Changed(NamedTuple):
    new: CodeFile
    symbols: set[str]  # those whose text differs
    prefixes: tuple[str, ...]  # of the names of what the edited functions define
    old_words: set[str]  # of those functions


class _Edit:
    """Of one file, which is parsed only if there is a location to carry."""

    def __init__(self, old: CodeFile, view: View) -> None:
        self._path, self._old_text, self._view = old.path, old.text, view

    def carry(self, region: Region, location: Location) -> Location | None:
        if name_of_language(location.path) != name_of_language(self._path) or not (changed := self._changed):
            return None
        stored, watched = region.verdicts[-1].capture if region.verdicts else {}, location.watched
        for path, name in [(location.path, location.symbol), *watched.helpers, *watched.constants]:
            if path == self._path and (name in changed.symbols or name.startswith(changed.prefixes)):
                return None
        # A function that moved is compared with the one that it left behind.
        if not changed.symbols.isdisjoint(callees_in(stored)):
            return None
        # One that reads a broken file is no helper, and its edit may have ended that.
        if watched.unfollowed and any(code.has_errors for code in self._code_read_for(location)):
            return None
        if uses_in(stored) and self._may_lose_a_use(location, changed):
            return None
        location = location._replace(reads=location.reads | {self._path: self._view.digest(self._path)}, extents=())
        if location.path != self._path:
            return location
        if len(symbols := changed.new.symbols_named(location.symbol)) != 1:
            return None
        now = symbols[0]
        return location._replace(start_line=now.start_line, end_line=now.end_line, head=now.name_span)

    def _may_lose_a_use(self, location: Location, changed: _Changed) -> bool:
        """A use spells the region's name, or an alias that one of the files read gave it."""
        from bicameral.locator.following.mentions import mentions_of

        name = location.symbol.rpartition(".")[2]
        if name in changed.old_words or not self._is_written_by_hand:
            return True
        return any(each.role == "alias" for code in self._code_read_for(location) for each in mentions_of(code, name))

    def _code_read_for(self, location: Location) -> Iterator[CodeFile]:
        return filter(None, (self._view.code(read) for read in location.reads if not read.startswith("/")))

    @cached_property
    def _is_written_by_hand(self) -> bool:
        """In any other file, every word may be a use."""
        from bicameral.locator.index.selection import is_written_by_hand

        return is_written_by_hand(self._old_text)

    @cached_property
    def _changed(self) -> _Changed | None:
        new = self._view.code(self._path)
        if not (new and new.language and new.language.has_sealed_bodies) or new.has_errors or new.gaps:
            return None
        edits = (old := new.edited(self._old_text)) and not old.gaps and body_edits(old, new)
        if not (old and edits) or any(each.exposure is not Exposure.NOTHING for each in edits.functions):
            return None
        functions = [each.was for each in edits.functions]
        words = set(_WORD.findall(b" ".join(old.data[each.start_byte : each.end_byte] for each in functions).decode()))
        return _Changed(new, edits.symbols, tuple(f"{each.name}." for each in functions), words)
