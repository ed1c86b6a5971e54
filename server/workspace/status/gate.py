"""What `bicameral check` fails on, grouped by cause."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bicameral.ledger.status import Status, cleared_by_agent_alone, ended_by_agent_alone
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.writing.verdicts import is_under


class Cause(NamedTuple):
    """The regions that one changed constant drifted, or one region that changed by itself."""

    constant: str | None
    regions: list[RegionReport]

    @property
    def full_name(self) -> str:
        return f"{self.regions[0].changes[0].path}:{self.constant}"


class Outcome(NamedTuple):
    drifted: list[RegionReport]
    inherited: list[RegionReport]  # drifted at the base too, so not a failure
    cleared_by_agents: list[RegionReport]
    counts: Counter[Status]
    snapshot: Snapshot

    @property
    def passed(self) -> bool:
        return not (self.drifted or self.cleared_by_agents)


class Gate(NamedTuple):
    paths: Sequence[str] = ()  # only the regions in these files or folders, or that read from them
    base: str | None = None
    require_human: bool = False

    def check(self, snapshot: Snapshot) -> Outcome:
        reports = snapshot.reports()
        self._require_known_paths(snapshot)
        drifted = [region for report in reports for region in report.regions_with("drifted") if self._covers(region)]
        cleared = list(filter(self._covers, _cleared_by_agents(snapshot))) if self.require_human else []
        bases = list(self._bases(snapshot))
        inherited = [region for region in drifted if any(_drifted_at(base, region) for base in bases)]
        if cleared and bases:
            known = {_pair(region) for base in bases for region in _cleared_by_agents(base)}
            cleared = [region for region in cleared if _pair(region) not in known]
        counts = Counter(each.status for each in reports if not self.paths or any(map(self._covers, each.regions)))
        old = set(inherited)
        return Outcome([region for region in drifted if region not in old], inherited, cleared, counts, snapshot)

    def _covers(self, region: RegionReport) -> bool:
        # Where it was, where it is, and where its constants are.
        files = {region.path, *(read for read, digest in region.sighting.reads.items() if digest)} - {".gitignore"}
        files.add(region.region.anchor["path"])
        return not self.paths or any(is_under(file, path) for path in self.paths for file in files)

    def _require_known_paths(self, snapshot: Snapshot) -> None:
        """A misspelt path would otherwise pass, having checked nothing."""
        for path in self.paths:
            if not (snapshot.workspace.root / path).exists():
                bound = [r.anchor["path"] for each in snapshot.ledger.decisions for r in each.regions]
                if not any(is_under(file, path) for file in [*bound, *snapshot.view.listing.paths]):
                    raise WorkspaceError(f"There is no file or folder {path}, and no decision is bound there.")

    def _bases(self, snapshot: Snapshot) -> Iterator[Snapshot]:
        """The base, and where this branch left it: drift that the base has since mended was still inherited."""
        if self.base is None:
            return
        workspace = snapshot.workspace
        if self.base == "HEAD" and workspace.git.is_unborn():  # a hook must let the first commit through
            return
        tip = workspace.git.require(self.base)
        yield workspace.snapshot_at(self.base)
        fork = workspace.git.merge_base(tip, snapshot.commit or "")
        if fork and fork != tip:
            yield workspace.snapshot_at(fork)


def by_cause(regions: Sequence[RegionReport]) -> list[Cause]:
    """The widest cause first."""
    groups: dict[tuple[str, str | None, str], list[RegionReport]] = {}
    for region in regions:
        constants = {(change.path, change.constant) for change in region.changes}
        path, constant = constants.pop() if len(constants) == 1 and not region.standing else ("", None)
        key = (path, constant, "") if constant else (region.label, None, region.decision.id)
        groups.setdefault(key, []).append(region)
    return sorted((Cause(key[1], group) for key, group in groups.items()), key=lambda cause: -len(cause.regions))


def _drifted_at(base: Snapshot, region: RegionReport) -> bool:
    decision = base.ledger.get(region.decision.id)
    there = base.report(decision).regions_with("drifted") if decision else []
    return any(_pair(each) == _pair(region) for each in there)


def _cleared_by_agents(snapshot: Snapshot) -> Iterator[RegionReport]:
    for decision in snapshot.ledger.by_id.values():
        ended = ended_by_agent_alone(decision, snapshot.ledger.get(decision.superseded_by or ""))
        for region in decision.all_regions.values():
            if decision.ratifications and region.verdicts:
                report = snapshot.region_report(decision, region)
                is_hidden = ended and report.status == "drifted" and not region.removal
                if is_hidden or cleared_by_agent_alone(decision, region, report.sighting.verdicts):
                    yield report


def _pair(region: RegionReport) -> tuple[str, str, str]:
    return region.decision.id, region.id, region.content_hash
