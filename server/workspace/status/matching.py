"""Which of a region's verdicts are on the code at a place and, if none approves it, what has changed."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from bicameral.ledger.abridged import at_hand, left_out_of
from bicameral.ledger.events import Json
from bicameral.ledger.model import Region, Verdict
from bicameral.ledger.status import sole_approval, standing_approvals, unreplaced, with_replaced
from bicameral.locator.code_search import CodeSearch
from bicameral.locator.fingerprint.capture import Capture
from bicameral.locator.fingerprint.compare import Change
from bicameral.locator.fingerprint.coverage import Comparison
from bicameral.locator.fingerprint.form import digest_of
from bicameral.locator.fingerprint.helpers import Reach
from bicameral.locator.fingerprint.stored import RULES_VERSION, Leniency, uses_in
from bicameral.locator.following.place import Place
from bicameral.locator.model import Span
from bicameral.server.workspace.status.location import Location

if TYPE_CHECKING:  # an edit check loads it only for code that had uses
    from bicameral.locator.following.uses import Use

MOST_USES_STORED = 3


class Matching:
    def __init__(self, region: Region, place: Place, search: CodeSearch, leniency: Leniency) -> None:
        self.reach = Reach(place.capture)
        self._region = region
        self.place = place
        self._search = search
        self._leniency = leniency
        # Not a method: its comparisons would hold it in a cycle, and a keystroke's garbage would outlive the keystroke.
        self._is_signature_read = partial(_is_signature_read, place, search)
        self._comparisons: dict[str, Comparison] = {}

    def location(self, find_baselines: Callable[[], Sequence[Verdict]]) -> Location:
        """`find_baselines` gives the approvals that changed code may have come from. It may read history."""
        place, capture, fitting = self.place, self.place.capture, self._fitting
        baseline = self._baseline(find_baselines)
        measured_from = baseline or next(reversed(fitting or self._region.verdicts), None)
        changes = self._told(self.changes_from(measured_from)) if measured_from else []
        compared = [self.compared(each) for each in fitting[-1:] if "text" in each.capture]
        covered = {address for each in compared for address in each.addresses.values()}
        watched, use = self.reach.watched, self._use if self._needs_use else None
        return Location(
            place.code.path,
            place.name,
            capture.start_line,
            capture.end_line,
            self._head,
            self.fingerprint,
            self.verdict_ids,
            dict(place.reads.seen),
            watched,
            capture.broken or (not fitting and any(each.is_broken for each in self._comparisons.values())),
            [each for each in watched.helpers if compared and each not in {*covered, *self._leniency.ignored}],
            [name for each in compared for name in dict.fromkeys(each.minor)],
            changes,
            [*self.covered_lines(), *([(use.path, use.line, use.line)] if use else [])],
            baseline.event.id if baseline else "",
            measured_from.event.id if measured_from else "",
            place.guessed_for,
        )

    @property
    def fingerprint(self) -> str:
        is_unused = self._needs_use and self._use is None
        return digest_of([self.reach.fingerprint, "unused"]) if is_unused else self.reach.fingerprint

    @property
    def verdict_ids(self) -> list[str]:
        """Of those on this very code."""
        return with_replaced(self._candidates, [each.event.id for each in self._fitting])

    def compared(self, verdict: Verdict) -> Comparison:
        if verdict.event.id not in self._comparisons:
            self._comparisons[verdict.event.id] = Comparison(
                verdict.capture, self.reach, self._leniency, self._is_signature_read
            )
        return self._comparisons[verdict.event.id]

    def changes_since(self, earlier: Matching) -> list[Change]:
        """From another version of the same region, which no verdict need have judged."""
        comparison = Comparison(earlier.reach.to_json(), self.reach, self._leniency, self._is_signature_read)
        return [] if comparison.is_same else self._told(comparison.changes())

    def covered_lines(self) -> list[tuple[str, int, int]]:
        """Of the region, its helpers and their constants."""
        captures = self.reach.captures
        constants = [each for capture in captures for each in capture.constants]
        return [
            *((each.path, each.start_line, each.end_line) for each in captures),
            *((each.path, each.span.start_line, each.span.end_line) for each in constants),
        ]

    def to_json(self) -> Json:
        """What a verdict on this code stores."""
        stored = self.reach.to_json()
        if self._region.verdicts:
            stored["taken_ms"] = time.time_ns() // 1_000_000  # to tell whether git has discarded this code since
        uses = [list(use) for use in self._certain_uses]
        if not uses and self._earlier_uses:
            # A use that isn't certain goes on standing for those that were.
            uses = [list(use) for use in self._earlier_uses] if self._use else []
            return stored | ({"uses": uses} if uses else {"unused": True})
        return stored | ({"uses": uses} if uses else {})

    @property
    def is_stored_whole(self) -> bool:
        """Not so with a broken function, which may become a helper, or with a use that isn't certain."""
        is_use_known = bool(self._certain_uses) or not self._earlier_uses
        return is_use_known and not any(each.broken for each in self.reach.captures)

    @cached_property
    def _certain_uses(self) -> list[Use]:
        from bicameral.locator.following.uses import certain_uses

        return certain_uses(self.place, self._search, MOST_USES_STORED)

    @cached_property
    def _fitting(self) -> list[Verdict]:
        """Oldest first. Those on this very code, or else on code that differs in minor or ignored ways."""
        # A verdict that it is wrong to leave the code unused is spent once something uses it.
        same = [each for each in self._on_same_code if not (_forbids_disuse(each) and self._use)]
        if len(same) > 1:
            # They may be on versions that differ in what doesn't count. Then they don't conflict: the nearest stands.
            latest = [each for each in same if each.capture.get("content_hash") == same[-1].capture.get("content_hash")]
            same = list(filter(self._is_very_code, same)) or latest
        fitting: list[Verdict] = []
        for verdict in reversed(same):
            # Once someone has approved it unused, there is no need to search.
            is_approved = any(each.value == "compliant" and each.capture.get("unused") for each in fitting)
            if not uses_in(verdict.capture) or (not is_approved and self._use is not None):
                fitting.append(verdict)
        return fitting[::-1]

    def _is_very_code(self, verdict: Verdict) -> bool:
        if "text" not in verdict.capture:
            return True
        compared = self.compared(verdict)
        if compared.ignored:
            compared = Comparison(
                verdict.capture, self.reach, self._leniency._replace(ignored=()), self._is_signature_read
            )
        return compared.is_same and not compared.minor

    def _is_same_code(self, verdict: Verdict) -> bool:
        stored = verdict.capture
        if "text" in stored:
            return self.compared(verdict).is_same
        # Of a git-ignored file, only the fingerprints are shared.
        now = self.reach.fingerprint
        return stored.get("fingerprint") == self.place.capture.fingerprint and stored.get("content_hash", now) == now

    def _baseline(self, find_baselines: Callable[[], Sequence[Verdict]]) -> Verdict | None:
        """The approval of this very code, or else the nearest that it may have come from."""
        if self._candidates is not self._region.verdicts and self._fitting == self._region.verdicts[-1:]:
            return self._fitting[0]
        approvals = standing_approvals(self._region)
        for approval in reversed(approvals):
            if approval in self._fitting and approval.generation == approvals[-1].generation:
                return approval
        baselines = find_baselines() if approvals else ()
        if len(baselines) < 2 or self.place.capture.broken:
            return next(iter(baselines), None)
        with_text = [each for each in baselines if "text" in each.capture]
        return min(with_text, key=self._distance_from, default=baselines[0])

    def _distance_from(self, verdict: Verdict) -> int:
        return sum(change.size for change in self.compared(verdict).changes())

    @property
    def _needs_use(self) -> bool:
        """Whether a verdict calls for one. The fingerprint rests on this, so the choice of a baseline has no say."""
        if approvals := [each for each in self._fitting if each.value == "compliant"]:
            return any(uses_in(each.capture) for each in approvals)
        latest = [] if self.place.capture.broken else (standing_approvals(self._region) or self._region.verdicts)[-1:]
        return any(uses_in(each.capture) or _forbids_disuse(each) for each in (*latest, *self._on_same_code))

    @cached_property
    def _candidates(self) -> Sequence[Verdict]:
        """The verdicts to compare. While the code is just as the newest approved it, older approvals add nothing."""
        verdicts, approval = self._region.verdicts, sole_approval(self._region)
        stored = approval[-1].capture if approval else {}
        if (stored.get("rules"), stored.get("content_hash")) != (RULES_VERSION, self.reach.fingerprint):
            return verdicts
        if not self._is_same_code(approval[-1]):
            return verdicts
        # Someone may have called this code a violation at the same time, in a version that differs harmlessly.
        known = verdicts if left_out_of(verdicts).has_violations else at_hand(verdicts)
        violations = (each for each in unreplaced(known) if each.value == "drifted")
        return verdicts if any(map(self._is_same_code, violations)) else approval

    @cached_property
    def _on_same_code(self) -> list[Verdict]:
        return [each for each in unreplaced(self._candidates) if self._is_same_code(each)]

    def _told(self, changes: list[Change]) -> list[Change]:
        """As they bear on the decision."""
        if not changes:
            return changes
        from bicameral.server.workspace.status.contradictions import with_contradictions
        from bicameral.server.workspace.status.relevance import most_telling_first

        statement = self._leniency.decision_text
        if not self.place.guessed_for:
            changes = with_contradictions(statement, changes, [self.reach.region, *self.reach.helpers.values()])
        return most_telling_first(statement, changes)

    def changes_from(self, verified: Verdict) -> list[Change]:
        if verified in self._fitting or self.place.capture.broken:
            return []
        # The approval may be older than the helpers, and then the latest verdict can say more.
        baselines = (each for each in (verified, self._region.verdicts[-1]) if "text" in each.capture)
        changes = next(filter(None, (self.compared(each).changes() for each in baselines)), [])
        if uses_in(verified.capture) and self._use is None:
            lost, name = self._earlier_uses[0], self.place.name
            where = f"{lost.symbol} in {lost.path}" if lost.symbol else lost.path
            phrase = f"nothing uses {name} any more: `{lost.text}` went from {where}"
            changes.append(Change(phrase, None, self.place.code.path, self._head, is_lost_use=True))
        return changes

    @cached_property
    def _earlier_uses(self) -> list[Use]:
        from bicameral.locator.following.uses import Use

        stored = next(filter(None, (uses_in(each.capture) for each in reversed(self._region.verdicts))), [])
        return [Use(*each) for each in stored]

    @cached_property
    def _use(self) -> Use | None:
        from bicameral.locator.following.uses import possible_use

        return possible_use(self.place, self._search, [use.path for use in self._earlier_uses])

    @property
    def _head(self) -> Span:
        place = self.place
        if place.symbol and place.kind != "lines":
            return place.symbol.name_span
        line, text = place.capture.start_line, place.capture.text.partition("\n")[0]
        return Span(line, len(text) - len(text.lstrip()), line, len(text))


def _is_signature_read(place: Place, search: CodeSearch, capture: Capture) -> bool:
    from bicameral.locator.following.uses import is_given_to_reader_of_signatures

    return is_given_to_reader_of_signatures(capture, place.reads, search)


def _forbids_disuse(verdict: Verdict) -> bool:
    return verdict.value == "drifted" and bool(verdict.capture.get("unused"))
