"""What each rule found in the work tree, kept between runs, and from that what it finds in any view."""

import json
import threading
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bicameral.locator.rules.terms import Terms
from bicameral.locator.views import Buffers, View, WorkTree
from bicameral.server.workspace.status.cache_files import read_cache, write_cache
from bicameral.server.workspace.status.rule_words import RuleWords

if TYPE_CHECKING:
    from bicameral.locator.sweeps import Sweep

MOST_TRIED = 256


class SweepCaches:
    """The ledger's rules are kept apart from those that were only tried or suggested, which no hook should pay for."""

    def __init__(self, of_ledger: Path | None, of_tried: Path | None, words: Path | None) -> None:
        self.of_ledger, self.of_tried = SweepCache(of_ledger), SweepCache(of_tried)
        self.words = RuleWords(words)
        self._purges: int | None = None

    def in_work_tree(self, rules: set[Terms], in_force: set[Terms], work_tree: WorkTree) -> "dict[Terms, Sweep]":
        kept, tried = rules & in_force, rules - in_force
        sweeps = self.of_ledger.in_work_tree(kept, work_tree) if kept else {}
        if tried:
            sweeps |= self.of_tried.in_work_tree(tried, work_tree)
            self.of_tried.keep_only(lambda known: known[-MOST_TRIED:])
        return sweeps

    def drop_all_but(self, in_force: set[Terms], purges: int) -> None:
        """Drop what the ledger has dropped. What was tried may have come from the words of a purged decision."""
        self.of_ledger.keep_only(in_force.intersection)
        if self._purges not in (None, purges):
            self.of_tried.keep_only(lambda known: ())
        self._purges = purges


class SweepCache:
    """Only `save` writes. Every sweep in it is true of the files as `_stamps` has them."""

    def __init__(self, path: Path | None) -> None:
        self.has_news = False
        self._path = path
        self._lock = threading.RLock()
        self._is_loaded = False
        self._stamps: Mapping[str, str] = {}
        self._sweeps: dict[Terms, Sweep] = {}

    def in_work_tree(self, rules: Collection[Terms], work_tree: WorkTree) -> "dict[Terms, Sweep]":
        from bicameral.locator.sweeps import EMPTY, Revision, revised

        with self._lock:
            self._load()
            before, now = self._stamps, work_tree.stamps
            changed = set() if before is now else _changed(before, now)
            revisions = dict.fromkeys([*self._sweeps, *rules], Revision(EMPTY, now))
            for terms, sweep in self._sweeps.items():
                if not sweep.failure:
                    paths = changed and changed | sweep.resting_on(changed, work_tree)
                    revisions[terms] = Revision(sweep, paths, before)
                elif sweep.failed_on not in changed:
                    revisions[terms] = Revision(sweep, ())
            self._sweeps, self._stamps = revised(revisions, work_tree, now), now
            self.has_news |= any(each.paths for each in revisions.values())
            return {terms: self._sweeps[terms] for terms in rules}

    def keep_only(self, choose: Callable[[list[Terms]], Collection[Terms]]) -> None:
        """`choose` is given the rules that it holds, oldest first."""
        with self._lock:
            self._load()
            chosen = choose(list(self._sweeps))
            self.has_news |= len(chosen) < len(self._sweeps)
            self._sweeps = {terms: self._sweeps[terms] for terms in chosen}

    def save(self) -> None:
        with self._lock:
            self.has_news = False
            # A rule may have run out of time only because the machine was busy.
            sweeps = [(terms.to_json(), sweep) for terms, sweep in self._sweeps.items() if not sweep.failure]
            content = json.dumps([self._stamps, sweeps], separators=(",", ":"))
        write_cache(self._path, [content])

    def _load(self) -> None:
        if not self._is_loaded:
            self._is_loaded = True
            for line in read_cache(self._path):
                self._stamps, sweeps = json.loads(line)
                self._sweeps = {Terms.from_json(terms): _decoded(*sweep) for terms, sweep in sweeps}


def carried_to(view: View, work_tree: WorkTree, sweeps: "Mapping[Terms, Sweep]") -> "dict[Terms, Sweep]":
    """From the work tree's. While a file is unsaved, those that import it aren't looked at again."""
    from bicameral.locator.sweeps import Revision, revised

    changed = set(view.paths_unlike_work_tree())
    if not view.has_ignored_files:  # the work tree's listing leaves out large files
        changed.update(path for path in work_tree.stamps if path not in view.listing)
    revisions = {}
    for terms, sweep in sweeps.items():
        paths = changed if isinstance(view, Buffers) else changed | sweep.resting_on(changed, view)
        revisions[terms] = Revision(sweep, () if sweep.failure else paths, work_tree.stamps)
    return revised(revisions, view, view.listing)


def _changed(before: Mapping[str, str], now: Mapping[str, str]) -> set[str]:
    return {path for path, stamp in now.items() if not stamp or before.get(path) != stamp} | (before.keys() - now)


def _decoded(files_covered: int, scans: dict[str, Any], listings: dict[str, str], *_: str) -> "Sweep":
    from bicameral.locator.rules.hits import Hit
    from bicameral.locator.sweeps import Scan, Sweep

    decoded = {
        path: Scan(is_covered, [Hit.from_json(each) for each in hits] or (), reads or ())
        for path, (is_covered, hits, reads) in scans.items()
    }
    return Sweep(files_covered, decoded, listings)
