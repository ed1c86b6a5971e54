"""Which decisions looked at which files. It names the few that a file may concern, so that the rest aren't located."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from bicameral.ledger.model import Decision
from bicameral.locator.reads import EVERYTHING, answers_to, still_hold
from bicameral.locator.scopes import in_scope
from bicameral.locator.views import View
from bicameral.server.workspace.status.location import Location, anchor_of


class Survey(NamedTuple):
    """Of one ledger in one view. In another view, it is true of every decision but those that `outdated_in` names."""

    ledger_stamp: str
    answers: dict[str, str]  # by read: a file's digest, say
    readers: dict[str, list[str]]  # by read, the decision ids
    holders: dict[str, list[str]]  # the same, for just the reads that say where a region is
    scopes: dict[str, list[str]]  # by decision id, the globs
    clues: dict[str, list[list[str]]]  # by decision id: lost code can turn up only beside all the words of one list
    bookmark: Sequence[int] = ()  # of the view in which that code was last missing

    def outdated_in(self, view: View) -> set[str]:
        now = answers_to(self.answers, view)
        changed = (read for read, answer in self.answers.items() if now[read] != answer)
        touched = view.touched_since(self.bookmark) if self.clues else ()
        turned_up = self.clues.keys() if touched is None else self._lost_in(touched, view)
        return {each for read in changed for each in self.readers[read]} | turned_up

    def has_places_of(self, view: View) -> bool:
        """Whether every region is still where it was. That takes far fewer reads than whether its status is."""
        return still_hold({read: self.answers[read] for read in self.holders}, view)

    def reading(self, paths: Collection[str], view: View) -> set[str]:
        """The ids of those that read one of these files, or that lost code which may now be in one."""
        return {each for path in paths for each in self.readers.get(path, ())} | self._lost_in(paths, view)

    def holding(self, paths: Collection[str], view: View) -> set[str]:
        """Of those, the ones whose own code may be there."""
        return {each for path in paths for each in self.holders.get(path, ())} | self._lost_in(paths, view)

    def scoping(self, paths: Collection[str]) -> set[str]:
        scopes = self.scopes.items()
        return {key for key, globs in scopes if any(in_scope(glob, path) for glob in globs for path in paths)}

    def updated(self, located: Mapping[Decision, Sequence[Location]], view: View) -> "Survey":
        """With these decisions as they are now. Give each one's locations in the order of its regions."""
        renewed = {decision.id for decision in located}
        readers, holders = _without(self.readers, renewed), _without(self.holders, renewed)
        answers = {read: self.answers[read] for read in readers}
        scopes, clues = dict(self.scopes), {key: words for key, words in self.clues.items() if key not in renewed}
        for decision, locations in located.items():
            reads = {read: answer for location in locations for read, answer in location.reads.items()}
            if reads.pop(EVERYTHING, None):
                clues[decision.id] = list(_clues(decision, locations))
            answers.update(reads)
            for read in reads:
                readers.setdefault(read, []).append(decision.id)
            for read in reads.keys() & _reads_of_places(decision, locations):
                holders.setdefault(read, []).append(decision.id)
            if globs := [scope.path for scope in decision.scopes]:
                scopes[decision.id] = globs
        bookmark = view.bookmark() if clues else ()
        return Survey(self.ledger_stamp, answers, readers, holders, scopes, clues, bookmark)

    def _lost_in(self, paths: Collection[str], view: View) -> set[str]:
        texts = [code.text for path in paths if (code := view.code(path))] if self.clues else []
        return {
            decision_id
            for decision_id, clues in self.clues.items()
            if any(all(word in text for word in words) for words in clues for text in texts)
        }


def _without(ids_by_read: dict[str, list[str]], decision_ids: set[str]) -> dict[str, list[str]]:
    kept = ((read, [each for each in ids if each not in decision_ids]) for read, ids in ids_by_read.items())
    return {read: ids for read, ids in kept if ids}


def _reads_of_places(decision: Decision, locations: Sequence[Location]) -> Iterable[str]:
    """Code at its anchor stays while its file does. Code that was searched for rests on all that the search read."""
    for region, location in zip(decision.regions, locations, strict=True):
        is_at_anchor = (location.path, location.symbol) == (region.path, region.symbol) and not location.is_lost
        yield from [location.path] if is_at_anchor else location.reads


def _clues(decision: Decision, locations: Sequence[Location]) -> Iterable[list[str]]:
    for region, location in zip(decision.regions, locations, strict=True):
        if location.is_lost:
            anchor = anchor_of(region.placements[-1])
            yield from filter(None, ([anchor.own_name], list(anchor.landmarks)))
