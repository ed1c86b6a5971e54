"""Which decisions looked at which files. It names the few that a file may concern, so that the rest aren't located."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from bicameral.ledger.model import Decision
from bicameral.locator.reads import EVERYTHING, answers_to
from bicameral.locator.scopes import in_scope
from bicameral.locator.views import View
from bicameral.server.workspace.status.location import Location, anchor_of


class Survey(NamedTuple):
    """Of one ledger in one view. In another view, it is true of every decision but those that `outdated_in` names."""

    ledger_stamp: str
    answers: dict[str, str]  # by read: a file's digest, say
    readers: dict[str, list[str]]  # by read, the decision ids
    scopes: dict[str, list[str]]  # by decision id, the globs
    clues: dict[str, list[list[str]]]  # by decision id: lost code can turn up only beside all the words of one list

    def outdated_in(self, view: View) -> set[str]:
        now = answers_to(self.answers, view)
        return {each for read, answer in self.answers.items() if now[read] != answer for each in self.readers[read]}

    def concerned_with(self, paths: Collection[str], view: View) -> set[str]:
        """As `reading`, with those that have one of the files in scope."""
        scoped = self.scopes.items()
        in_scopes = {key for key, globs in scoped if any(in_scope(glob, path) for glob in globs for path in paths)}
        return self.reading(paths, view) | in_scopes

    def reading(self, paths: Collection[str], view: View) -> set[str]:
        """The ids of those that read one of these files, or that lost code which may now be in one."""
        found = {each for path in paths for each in self.readers.get(path, ())}
        texts = [code.text for path in paths if (code := view.code(path))] if self.clues else []
        for decision_id, clues in self.clues.items():
            if any(all(word in text for word in words) for words in clues for text in texts):
                found.add(decision_id)
        return found

    def updated(self, located: Mapping[Decision, Sequence[Location]]) -> "Survey":
        """With these decisions as they are now. Give each one's locations in the order of its regions."""
        renewed = {decision.id for decision in located}
        kept = ((read, [each for each in ids if each not in renewed]) for read, ids in self.readers.items())
        readers = {read: ids for read, ids in kept if ids}
        answers = {read: self.answers[read] for read in readers}
        scopes, clues = dict(self.scopes), {key: words for key, words in self.clues.items() if key not in renewed}
        for decision, locations in located.items():
            reads = {read: answer for location in locations for read, answer in location.reads.items()}
            if reads.pop(EVERYTHING, None):
                clues[decision.id] = list(_clues(decision, locations))
            answers.update(reads)
            for read in reads:
                readers.setdefault(read, []).append(decision.id)
            if globs := [scope.path for scope in decision.scopes]:
                scopes[decision.id] = globs
        return Survey(self.ledger_stamp, answers, readers, scopes, clues)


def _clues(decision: Decision, locations: Sequence[Location]) -> Iterable[list[str]]:
    for region, location in zip(decision.regions, locations, strict=True):
        if location.is_lost:
            anchor = anchor_of(region.placements[-1])
            yield from filter(None, ([anchor.own_name], list(anchor.landmarks)))
