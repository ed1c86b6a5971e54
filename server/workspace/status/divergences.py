"""Live decisions that are bound to the same code and disagree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bicameral.ledger.events import Json
from bicameral.ledger.model import Decision
from bicameral.server.workspace.status.affected import bound_in
from bicameral.server.workspace.status.findings import Finding, Mark
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.snapshot import Snapshot

# Comparing every pair would be quadratic where hundreds of decisions share one region.
MOST_COMPARED_PER_REGION = 25


class Divergence(NamedTuple):
    region: RegionReport  # the code that they share: the narrower of their two regions
    earlier: Decision
    later: Decision
    kind: str
    detail: str
    own_region: RegionReport  # the later decision's

    @property
    def message(self) -> str:
        first, second = (f'"{each.statement}" ({each.id})' for each in (self.earlier, self.later))
        return f"Two decisions disagree, {self.detail}: {first} and {second}"

    @property
    def finding(self) -> Finding:
        """It is the later decision's, so its actions are for that one."""
        mark = Mark(self.region.path, self.region.head, self.message)
        return Finding.at("divergence", self.later, mark, self.own_region)

    def to_json(self) -> Json:
        return {
            "decision_ids": [self.earlier.id, self.later.id],
            "descriptions": [self.earlier.text, self.later.text],
            "file_path": self.region.path,
            "symbol": self.region.symbol,
            "lines": list(self.region.lines),
            "kind": self.kind,
            "summary": self.message,
        }


def divergences_among(reports: Iterable[Report]) -> list[Divergence]:
    """Between these decisions: give all of a file's, or the ledger's. A pair appears once for each shared place."""
    from bicameral.ledger.search.divergence import disagreement  # too slow to import for an edit check

    by_path = defaultdict(list)
    for report in reports:
        if report.decision.is_in_force:
            for region in report.regions:
                if not region.is_removed:
                    by_path[region.path].append(region)
    found = {}
    for regions in by_path.values():
        for pair in _overlapping(regions):
            earlier, later = sorted(pair, key=lambda each: (each.decision.recorded.clock, each.decision.id))
            if opposed := disagreement(_claim(earlier.decision), _claim(later.decision)):
                shared = min(pair, key=lambda region: region.lines[1] - region.lines[0])
                divergence = Divergence(shared, earlier.decision, later.decision, opposed.kind, opposed.detail, later)
                found[earlier.decision.id, later.decision.id, shared.label] = divergence
    return list(found.values())


def divergences_touching(snapshot: Snapshot, reports: Sequence[Report]) -> list[Divergence]:
    """Those with one of these decisions on either side, each pair once."""
    paths = {region.path for report in reports for region in report.regions}
    wanted = {report.decision.id for report in reports}
    found = divergences_among(bound_in(snapshot, paths)) if paths else []
    pairs = {(each.earlier.id, each.later.id): each for each in found}
    return [each for pair, each in pairs.items() if wanted.intersection(pair)]


def _overlapping(regions: list[RegionReport]) -> Iterator[tuple[RegionReport, RegionReport]]:
    still_open: list[RegionReport] = []
    for region in sorted(regions, key=lambda each: (each.lines[0], each.decision.recorded.clock)):
        still_open = [each for each in still_open if each.lines[1] >= region.lines[0]][-MOST_COMPARED_PER_REGION:]
        yield from ((each, region) for each in still_open if each.decision is not region.decision)
        still_open.append(region)


def _claim(decision: Decision) -> str:
    """A question's own words ("Is the fee 2% or 5%?") claim nothing."""
    return decision.answer_text or decision.text
