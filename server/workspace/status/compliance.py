"""The loop that an agent runs: what awaits a verdict, what no decision covers, and verdicts in bulk."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from bicameral.ledger.errors import UnknownDecision
from bicameral.ledger.events import Json
from bicameral.locator.errors import LocatorError
from bicameral.locator.following.requests import require_code
from bicameral.locator.model import Symbol
from bicameral.server.workspace.errors import StaleHash, UnknownRegion, WorkspaceError
from bicameral.server.workspace.finding import relevance
from bicameral.server.workspace.status import reading
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing.batch import Batch
from bicameral.server.workspace.writing.verdicts import Judgment, judge, judge_shown

# A commit that touches more is an import or a reformat, and its symbols are no to-do list.
MOST_COMMIT_FILES = 200


class Submitted(NamedTuple):
    decision_id: str
    region_id: str
    content_hash: str
    judgment: Judgment


def awaiting_verdict(reports: Iterable[Report]) -> list[RegionReport]:
    """Changed code first, then code that was never judged. Drift that a verdict has confirmed awaits a fix instead."""
    reports = list(reports)
    changed = [region for report in reports for region in report.regions_with("drifted") if not region.standing]
    return changed + [region for report in reports for region in report.regions_with("pending")]


def decisions_of_file(snapshot: Snapshot, path: str) -> list[Report]:
    """The live decisions that rest on a file or folder. A path that names nothing is refused."""
    reports = [snapshot.report(decision) for decision in relevance.by_files(snapshot, [path])]
    if not any(report.regions for report in reports) and not (snapshot.workspace.root / path).exists():
        require_code(path, snapshot.view)
    return reading.by_urgency(reports)


def undocumented_in_file(snapshot: Snapshot, path: str) -> list[str]:
    return list(dict.fromkeys(symbol.name for symbol in _unbound_symbols(snapshot, path)))


def undocumented_in_commit(snapshot: Snapshot) -> list[str]:
    """The code symbols that the snapshot's commit added or changed, and that no decision binds."""
    commit, moment = snapshot.commit, snapshot.moment
    if commit is None:
        return []
    parent = moment.resolve(f"{commit}^")
    names: list[str] = []
    for path in snapshot.workspace.git.paths_of_commit(commit)[:MOST_COMMIT_FILES]:
        code = moment.code_at(commit, path)
        if code is None or code.language is None:
            continue
        before = moment.code_at(parent, path) if parent else None
        unchanged = {before.data[each.start_byte : each.end_byte] for each in before.symbols} if before else set()
        changed = {each.name for each in code.symbols if code.data[each.start_byte : each.end_byte] not in unchanged}
        names += [each.name for each in _unbound_symbols(snapshot, path) if each.name in changed and each.kind != "key"]
    return list(dict.fromkeys(names))


def record_verdicts(workspace: Workspace, verdicts: Sequence[Submitted], ref: str) -> tuple[list[Json], list[Json]]:
    """Those accepted and those rejected. A verdict may be on the work tree's code or, given a ref, on that commit's."""
    accepted, rejected = [], []
    with workspace.writing() as batch:
        at_ref = batch.snapshot
        # A ref that names nothing is no reason to lose verdicts on the code that is here.
        with suppress(LocatorError):
            at_ref = batch.snapshot.at(ref) if ref else at_ref
        for each in verdicts:
            names = {"decision_id": each.decision_id, "region_id": each.region_id}
            try:
                _judge_here_or_at_ref(batch, at_ref, each)
                accepted.append(names | {"verdict": each.judgment.verdict})
            except (UnknownDecision, WorkspaceError) as error:
                rejected.append(names | {"reason": _reason(batch, each, error), "detail": str(error)})
    return accepted, rejected


def _judge_here_or_at_ref(batch: Batch, at_ref: Snapshot, each: Submitted) -> None:
    try:
        judge_shown(batch, *each)
    except StaleHash:
        decision = batch.find(each.decision_id)
        committed = at_ref.region_report(decision, decision.all_regions[each.region_id])
        if committed.content_hash != each.content_hash:
            raise
        judge(batch, committed, each.judgment)


def _reason(batch: Batch, each: Submitted, error: Exception) -> str:
    decision = batch.get(each.decision_id)
    if isinstance(error, UnknownDecision) or (decision and decision.retraction):
        return "unknown_decision_id"
    if isinstance(error, UnknownRegion):
        return "unknown_region_id"
    return "invalid_content_hash" if isinstance(error, StaleHash) else "invalid_verdict"


def _unbound_symbols(snapshot: Snapshot, path: str) -> list[Symbol]:
    code = snapshot.view.code(path)
    live = (report for report in snapshot.reports_for(path) if report.decision.is_live)
    regions = [region for report in live for region in report.regions if region.path == path and not region.is_removed]
    names, spans = {region.symbol for region in regions}, {(region.start_line, region.end_line) for region in regions}
    return [
        symbol
        for symbol in (code.symbols if code else ())
        if symbol.name not in names
        and not any(start <= symbol.start_line and symbol.end_line <= end for start, end in spans)
    ]
