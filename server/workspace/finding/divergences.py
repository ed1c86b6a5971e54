"""Live decisions that are bound to the same code and disagree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bicameral.ledger.events import Json
from bicameral.ledger.model import Decision
from bicameral.ledger.search.divergence import Disagreement, disagreement
from bicameral.server.workspace.finding.catalog import anchored_paths, catalog_of, statement_of
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.snapshot import Snapshot

# Comparing every pair would be quadratic where hundreds of decisions share one region.
MOST_COMPARED_PER_REGION = 25


class Divergence(NamedTuple):
    region: RegionReport  # the code that they share: the narrower of their two regions
    earlier: Decision
    later: Decision
    disagreement: Disagreement

    @property
    def message(self) -> str:
        first, second = (f'"{statement_of(each)}" ({each.id})' for each in (self.earlier, self.later))
        return f"Two decisions disagree, {self.disagreement.detail}: {first} and {second}"

    def to_json(self) -> Json:
        return {
            "decision_ids": [self.earlier.id, self.later.id],
            "descriptions": [self.earlier.text, self.later.text],
            "file_path": self.region.path,
            "symbol": self.region.symbol,
            "lines": [self.region.start_line, self.region.end_line],
            "kind": self.disagreement.kind,
            "summary": self.message,
        }


def divergences_among(reports: Iterable[Report]) -> list[Divergence]:
    """Between these decisions: give all of a file's, or the ledger's. A pair appears once for each shared place."""
    by_path = defaultdict(list)
    for report in reports:
        if report.decision.is_live and not report.decision.is_open_question:
            for region in report.regions:
                if not region.is_removed:
                    by_path[region.path].append(region)
    found = {}
    for regions in by_path.values():
        for one, other in _overlapping(regions):
            earlier, later = sorted((one.decision, other.decision), key=lambda each: (each.recorded.clock, each.id))
            if opposed := disagreement(_claim(earlier), _claim(later)):
                shared = min(one, other, key=lambda region: region.end_line - region.start_line)
                found[earlier.id, later.id, shared.label] = Divergence(shared, earlier, later, opposed)
    return list(found.values())


def divergences_touching(snapshot: Snapshot, reports: Sequence[Report]) -> list[Divergence]:
    """Those with one of these decisions on either side, each pair once."""
    by_path = catalog_of(snapshot.ledger).by_path
    paths = {path for report in reports for path in anchored_paths(report.decision)}
    paths |= {region.path for report in reports for region in report.regions}
    nearby = {decision.id: decision for path in sorted(paths) for decision in by_path.get(path, ())}
    wanted = {report.decision.id for report in reports}
    found = divergences_among(map(snapshot.report, nearby.values()))
    pairs = {(each.earlier.id, each.later.id): each for each in found}
    return [each for pair, each in pairs.items() if wanted.intersection(pair)]


def _overlapping(regions: list[RegionReport]) -> Iterator[tuple[RegionReport, RegionReport]]:
    still_open: list[RegionReport] = []
    for region in sorted(regions, key=lambda each: (each.start_line, each.decision.recorded.clock)):
        still_open = [each for each in still_open if each.end_line >= region.start_line][-MOST_COMPARED_PER_REGION:]
        yield from ((each, region) for each in still_open if each.decision is not region.decision)
        still_open.append(region)


def _claim(decision: Decision) -> str:
    """A question's own words ("Is the fee 2% or 5%?") claim nothing."""
    return decision.answer_text or decision.text
