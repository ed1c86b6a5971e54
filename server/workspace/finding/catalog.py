"""Look-ups over a ledger's decisions, kept for as long as the ledger is the same."""

from collections import defaultdict
from functools import cached_property
from weakref import WeakKeyDictionary

from bicameral.ledger.ledger import Ledger
from bicameral.ledger.model import Decision, Region
from bicameral.ledger.search.ranking import DecisionIndex, Document
from bicameral.server.workspace.status.sightings import Sighting


class Catalog:
    def __init__(self, decisions: list[Decision]) -> None:
        self._decisions = decisions
        self.last_surveyed = 0.0  # when every region was last looked for in the work tree
        self.constant_files: dict[Region, tuple[Sighting, set[str]]] = {}

    @cached_property
    def index(self) -> DecisionIndex:
        return DecisionIndex(map(document_of, self._decisions))

    @cached_property
    def by_path(self) -> dict[str, list[Decision]]:
        """Live decisions, by each file that they were ever bound or judged in."""
        found = defaultdict(list)
        for decision in self._decisions:
            if decision.is_live:
                for path in anchored_paths(decision):
                    found[path].append(decision)
        return dict(found)

    @cached_property
    def scoped(self) -> list[Decision]:
        return [each for each in self._decisions if any(region.anchor["kind"] == "scope" for region in each.regions)]


def catalog_of(ledger: Ledger) -> Catalog:
    if ledger not in _catalogs:
        _catalogs[ledger] = Catalog(ledger.decisions)
    return _catalogs[ledger]


def document_of(decision: Decision) -> Document:
    quotations = [source.quote for source in decision.sources if source.quote != decision.text]
    return Document(
        decision.id,
        statement_of(decision),
        decision.feature_group,
        quotation="\n".join([*quotations, decision.search_hint]),
        symbols=tuple(region.anchor.get("symbol", "") for region in decision.regions),
    )


def statement_of(decision: Decision) -> str:
    """An answered question decides what its answer says."""
    return f"{decision.text} {decision.answer_text}".strip()


def anchored_paths(decision: Decision) -> set[str]:
    anchors = (placement.data["anchor"] for region in decision.regions for placement in region.placements)
    return {anchor["path"] for anchor in anchors if anchor["kind"] != "scope"}


_catalogs: WeakKeyDictionary[Ledger, Catalog] = WeakKeyDictionary()
