"""The ledger by feature, with each decision's sources and the code that fulfils it."""

import re
from collections.abc import Iterable

from bicameral.ledger.events import Json
from bicameral.server.workspace.status.as_json import decision_json, source_json
from bicameral.server.workspace.status.reading import by_feature
from bicameral.server.workspace.status.reports import Report

UNGROUPED = "Uncategorized"


def features(reports: Iterable[Report], name_filter: str) -> dict[str, list[Report]]:
    """By name, for the features whose name or id holds the filter."""
    wanted = name_filter.strip().casefold()
    found: dict[str, list[Report]] = {}
    for name, group in by_feature(reports).items():
        found.setdefault(name or UNGROUPED, []).extend(group)
    return {name: group for name, group in found.items() if wanted in name.casefold() or wanted in feature_id(name)}


def feature_id(name: str) -> str:
    return re.sub(r"\W+", "-", name.casefold()).strip("-") or name


def entry_json(report: Report) -> Json:
    decision = report.decision
    present = (
        {
            "file_path": region.path,
            "symbol": region.symbol,
            "start_line": region.start_line,
            "end_line": region.end_line,
        }
        for region in report.regions
        if not region.is_removed
    )
    return decision_json(report) | {
        "id": decision.id,
        "summary": decision.text,
        "sources": [source_json(source) for source in decision.sources],
        "fulfillment": next(present, None),
    }
