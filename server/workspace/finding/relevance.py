"""The live decisions that bear on a piece of work, by three routes: its words, its files, and the code it locates."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bicameral.ledger.events import Json
from bicameral.ledger.model import Decision
from bicameral.ledger.search.ranking import LONGEST_QUERY, Match
from bicameral.locator.errors import LocatorError
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.finding import locating
from bicameral.server.workspace.finding.catalog import catalog_of
from bicameral.server.workspace.status.as_json import decision_json
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.writing.verdicts import is_under

MOST_FILES = 1_000
_HITS_FOLLOWED = 5
_CLOCK_SLACK_SECONDS = 2  # the coarsest file times in use
_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]+\.[A-Za-z]\w{0,7}\b")


class Relevant(NamedTuple):
    report: Report
    routes: list[str]  # topic, file or code

    def to_json(self) -> Json:
        return decision_json(self.report) | {"matched_by": self.routes}


def join_routes(snapshot: Snapshot, **routes: Sequence[Decision]) -> list[Relevant]:
    """Each decision once, in the order that the routes gave them."""
    joined: dict[str, Relevant] = {}
    for route, decisions in routes.items():
        for decision in {each.id: each for each in decisions}.values():
            joined.setdefault(decision.id, Relevant(snapshot.report(decision), [])).routes.append(route)
    return list(joined.values())


def urgent_first(found: Sequence[Relevant], participants: Sequence[str]) -> list[Relevant]:
    """Drift, then open questions, then the rest. Within each, what the participants themselves said leads."""
    present = {name.casefold() for name in participants}

    def rank(each: Relevant) -> tuple[bool, ...]:
        speakers = (name.casefold() for source in each.report.decision.sources for name in source.speakers)
        return each.report.status != "drifted", each.report.status != "gap", present.isdisjoint(speakers)

    return sorted(found, key=rank)


def in_force(snapshot: Snapshot, matches: Sequence[Match]) -> Iterator[Decision]:
    """The matched decisions. Someone who speaks of a superseded one needs the one that replaced it."""
    ledger = snapshot.ledger
    for match in matches:
        chain = map(ledger.get, [match.id, *ledger.successors(ledger.by_id[match.id])])
        if live := next((each for each in chain if each and each.is_live), None):
            yield live


def by_files(snapshot: Snapshot, file_paths: Sequence[str]) -> list[Decision]:
    """Bound in these files or folders, reading a constant from them, or with them in scope. They needn't exist yet."""
    paths = _files(snapshot, file_paths)
    return _resting_on(snapshot.reports_reading(paths), paths) if paths else []


def by_files_quickly(snapshot: Snapshot, file_paths: Sequence[str]) -> list[Decision]:
    """As `by_files`, but a file that is untouched since the whole ledger was last looked for has no new code in it."""
    paths, catalog, workspace = _files(snapshot, file_paths), catalog_of(snapshot.ledger), snapshot.workspace
    if not paths:
        return []
    if snapshot.view is not snapshot.moment.work_tree:
        return by_files(snapshot, file_paths)
    if max(_last_touched(workspace.root / path) for path in paths) + _CLOCK_SLACK_SECONDS > catalog.last_surveyed:
        started = time.time()
        found = by_files(snapshot, file_paths)
        catalog.last_surveyed = started
        return found
    known = filter(None, map(snapshot.ledger.get, workspace.sightings.decisions_reading(list(paths))))
    candidates = sorted({*known, *catalog.scoped}, key=lambda each: (each.recorded.clock, each.id))
    return _resting_on(map(snapshot.report, candidates), paths)


def inside_repository(snapshot: Snapshot, file_paths: Sequence[str]) -> list[str]:
    """A task may touch other files too. No decision rests on those, and they mustn't cost it the rest of its answer."""
    inside = []
    for path in file_paths:
        with suppress(LocatorError):
            snapshot.workspace.relative(path)
            inside.append(path)
    return inside


def files_named_in(snapshot: Snapshot, topic: str) -> list[str]:
    """The files with decisions that a prompt names, as in "tidy up login.py"."""
    names = {name.removeprefix("./") for name in _FILE_NAME.findall(topic[:LONGEST_QUERY])}
    bound = catalog_of(snapshot.ledger).by_path if names else {}
    return [
        path for path in bound if any(f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}") for name in names)
    ]


def by_located_code(snapshot: Snapshot, topic: str) -> list[Decision]:
    """Bound to the code that the topic is confidently about. This builds the index if there is none."""
    by_path = catalog_of(snapshot.ledger).by_path
    if not by_path:
        return []
    hits = locating.locate(snapshot.workspace, topic[:LONGEST_QUERY], _HITS_FOLLOWED)
    return [
        decision
        for hit in hits
        if hit["confident"]
        for decision in by_path.get(hit["file_path"], ())
        for region in snapshot.report(decision).regions
        if region.path == hit["file_path"]
        and region.start_line <= hit["lines"][1]
        and hit["lines"][0] <= region.end_line
    ]


def _files(snapshot: Snapshot, file_paths: Sequence[str]) -> set[str]:
    if len(file_paths) > MOST_FILES:
        raise WorkspaceError(f"{len(file_paths):,} paths are too many. Give at most {MOST_FILES:,}, or their folders.")
    paths = {snapshot.workspace.relative(path) for path in file_paths if path.strip()}
    for folder in [path for path in paths if (snapshot.workspace.root / path).is_dir()]:
        paths.update(path for path in snapshot.view.listing.paths if is_under(path, folder))
    return paths


def _last_touched(path: Path) -> float:
    try:
        status = path.stat()
    except OSError:
        return 0.0
    return max(status.st_mtime, status.st_ctime)


def _resting_on(reports: Iterable[Report], paths: set[str]) -> list[Decision]:
    return [report.decision for report in reports if report.decision.is_live and _rests_on(report, paths)]


def _rests_on(report: Report, paths: set[str]) -> bool:
    if any(region.path in paths for region in report.regions) or any(map(report.has_in_scope, paths)):
        return True
    readers = (region for region in report.regions if not paths.isdisjoint(region.sighting.reads))
    return any(not paths.isdisjoint(_files_of_constants(region)) for region in readers)


def _files_of_constants(region: RegionReport) -> set[str]:
    """A sighting's reads also hold files that were only looked in. Telling them apart means parsing, so it is kept."""
    known = catalog_of(region.snapshot.ledger).constant_files
    if region.region not in known or known[region.region][0] is not region.sighting:
        constants = region.place.capture.constants if region.place else ()
        known[region.region] = (region.sighting, {constant.path for constant in constants})
    return known[region.region][1]
