"""Tools that hold code to its decisions."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from bicameral.ledger.events import Json
from bicameral.server.mcp.paging import Paged, Rendered
from bicameral.server.mcp.session import Session
from bicameral.server.mcp.tools.arguments import FilePath
from bicameral.server.mcp.tools.replies import with_warnings
from bicameral.server.workspace.finding.hints import ids_with
from bicameral.server.workspace.status import compliance
from bicameral.server.workspace.status.as_json import decision_json, pending_check_json
from bicameral.server.workspace.status.reports import Report
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.writing.verdicts import Judgment


class Verdict(BaseModel):
    decision_id: str
    region_id: str
    content_hash: str = Field(description="From the check, unchanged: it names the code that you read")
    verdict: Literal["compliant", "drifted", "not_relevant"] = Field(
        description="not_relevant means that this code has nothing to do with the decision, and removes the binding"
    )
    confidence: Literal["high", "medium", "low"] | None = None
    explanation: str | None = Field(None, description="One sentence on why. People will read it")


def drift(
    session: Session,
    file_path: FilePath,
    use_working_tree: Annotated[bool, Field(description="False checks the file as it is in HEAD")] = True,
) -> Paged:
    """Call this after you edit a file, or to review one. Returns the decisions that rest on it with their status,
    and `pending_compliance_checks`: the code that needs your verdict through bicameral_resolve_compliance.
    Comments, formatting and renamed locals never count as drift."""
    snapshot = session.workspace.snapshot()
    snapshot = snapshot if use_working_tree else snapshot.at("HEAD")
    path = session.workspace.relative(file_path)
    reports = compliance.decisions_of_file(snapshot, path)
    reply = {
        "file_path": path,
        "drifted_count": len(ids_with(reports, "drifted")),
        "pending_count": len(ids_with(reports, "pending")),
        "decisions": Rendered(reports, decision_json),
        "pending_compliance_checks": Rendered(compliance.awaiting_verdict(reports), pending_check_json),
        "undocumented_symbols": compliance.undocumented_in_file(snapshot, path),
    }
    return Paged(with_warnings(snapshot, reply))


def link_commit(
    session: Session,
    commit_hash: Annotated[str, Field(description="A commit or ref. Without one, the code as it is on disk")] = "",
) -> Paged:
    """Call this after a commit, merge or pull, or to list everything that awaits a verdict. Returns the counts for
    the whole ledger, and `pending_compliance_checks`: each region that changed or was never judged, with its code
    then and now. Judge them with bicameral_resolve_compliance. It records nothing, so it is safe to repeat."""
    snapshot = session.workspace.snapshot()
    snapshot = snapshot.at(commit_hash) if commit_hash else snapshot
    status = sync_status(snapshot, snapshot.reports(), compliance.undocumented_in_commit(snapshot))
    return Paged(with_warnings(snapshot, status))


def resolve_compliance(
    session: Session,
    phase: Annotated[
        Literal["ingest", "drift", "regrounding", "supersession", "divergence"],
        Field(description="The checks' phase. It is only a label"),
    ],
    verdicts: list[Verdict],
    commit_hash: Annotated[str, Field(description="The commit that the checks were listed for, if any")] = "",
) -> Paged:
    """Give verdicts on pending compliance checks, all in one call. Read each check's code against its decision
    first: `compliant` only if the code does what was decided, `drifted` if it doesn't, even where the change is your
    own. Only a verdict clears drift, and yours is recorded as an agent's. One on code that has changed since is
    rejected: list the checks again."""
    submitted = [
        compliance.Submitted(
            each.decision_id,
            each.region_id,
            each.content_hash,
            Judgment(each.verdict, each.explanation or "", each.confidence or ""),
        )
        for each in verdicts
    ]
    accepted, rejected = compliance.record_verdicts(session.workspace, submitted, commit_hash)
    return Paged({"phase": phase, "rejected": rejected, "accepted": accepted})


def sync_status(snapshot: Snapshot, reports: Sequence[Report], undocumented_symbols: list[str]) -> Json:
    return {
        "commit_hash": snapshot.commit,
        "synced": True,  # status is worked out on each call, so it is never behind
        "decisions_reflected": len(ids_with(reports, "reflected")),
        "decisions_drifted": len(ids_with(reports, "drifted")),
        "pending_compliance_checks": Rendered(compliance.awaiting_verdict(reports), pending_check_json),
        "undocumented_symbols": undocumented_symbols,
    }
