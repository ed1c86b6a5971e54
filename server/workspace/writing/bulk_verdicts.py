"""Many verdicts in one call, as an agent gives them. One that is refused doesn't cost the others."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from bicameral.ledger.errors import UnknownDecision
from bicameral.ledger.events import Json
from bicameral.locator.errors import LocatorError
from bicameral.server.workspace.errors import StaleHash, UnknownRegion, WorkspaceError
from bicameral.server.workspace.writing.batch import Batch
from bicameral.server.workspace.writing.verdicts import Judgment, judge_shown


class Submitted(NamedTuple):
    decision_id: str
    region_id: str
    content_hash: str
    judgment: Judgment


def judge_each(batch: Batch, verdicts: Sequence[Submitted], ref: str) -> tuple[list[Json], list[Json]]:
    """Those accepted and those rejected. A verdict may be on the work tree's code or, given a ref, on that commit's."""
    accepted, rejected, at_ref = [], [], None
    # A ref that names nothing is no reason to lose verdicts on the code that is here.
    with suppress(LocatorError):
        at_ref = batch.snapshot.at(ref) if ref else None
    for each in verdicts:
        names = {"decision_id": each.decision_id, "region_id": each.region_id}
        try:
            judge_shown(batch, *each, at_ref)
            accepted.append(names | {"verdict": each.judgment.verdict})
        except (UnknownDecision, WorkspaceError) as error:
            rejected.append(names | {"reason": _reason(batch, each, error), "detail": str(error)})
    return accepted, rejected


def _reason(batch: Batch, each: Submitted, error: Exception) -> str:
    decision = batch.get(each.decision_id)
    if isinstance(error, UnknownDecision) or (decision and decision.retraction):
        return "unknown_decision_id"
    if isinstance(error, UnknownRegion):
        return "unknown_region_id"
    return "invalid_content_hash" if isinstance(error, StaleHash) else "invalid_verdict"
