"""Ordering and grouping decisions for a reader."""

import re
from collections.abc import Iterable

from bicameral.ledger.status import STATUSES_BY_URGENCY
from bicameral.server.workspace.status.reports import Report

UNGROUPED = "Uncategorized"


def by_urgency(reports: Iterable[Report]) -> list[Report]:
    return sorted(reports, key=urgency_of)


def urgency_of(report: Report) -> int:
    """Lowest first: code that contradicts its decision, and then each status."""
    return -1 if report.is_contradicted else STATUSES_BY_URGENCY.index(report.status)


def by_feature(reports: Iterable[Report]) -> dict[str, list[Report]]:
    """Groups by name, with the unnamed one last and any with a contradiction first. The most urgent leads each."""
    groups: dict[str, list[Report]] = {}
    for report in by_urgency(reports):
        groups.setdefault(report.decision.feature_group, []).append(report)
    return dict(
        sorted(groups.items(), key=lambda group: (not group[1][0].is_contradicted, not group[0], group[0].casefold()))
    )


def features_named(reports: Iterable[Report], name_filter: str) -> dict[str, list[Report]]:
    """As `by_feature`, for those `in_feature`. The unnamed one gets a name."""
    found: dict[str, list[Report]] = {}
    for name, group in by_feature(in_feature(reports, name_filter)).items():
        found.setdefault(name or UNGROUPED, []).extend(group)
    return found


def in_feature(reports: Iterable[Report], name_filter: str) -> list[Report]:
    """Those whose feature's name or id holds the filter."""
    wanted = name_filter.strip().casefold()
    named = ((report, report.decision.feature_group or UNGROUPED) for report in reports)
    return [report for report, name in named if wanted in name.casefold() or wanted in feature_id(name)]


def feature_id(name: str) -> str:
    return re.sub(r"\W+", "-", name.casefold()).strip("-") or name
