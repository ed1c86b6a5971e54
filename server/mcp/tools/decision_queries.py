"""Tools that read decisions by their subject."""

from typing import Annotated

from pydantic import Field

from bicameral.ledger.events import Json
from bicameral.server.mcp.paging import Paged, Rendered
from bicameral.server.mcp.session import Session
from bicameral.server.mcp.tools.arguments import MostDecisions, Participants, Topic
from bicameral.server.mcp.tools.replies import with_warnings
from bicameral.server.workspace.api import search as searching
from bicameral.server.workspace.api.status import Report, Snapshot, feature_id, features_named, history_json


def preflight(
    session: Session,
    topic: Topic,
    file_paths: Annotated[tuple[str, ...], Field(description="The files or folders that you expect to change")] = (),
    participants: Participants = (),
) -> Paged:
    """Call this before you implement, fix, refactor or remove anything. It returns the team's decisions that bear on
    the work, with drift, disagreements and open questions first. If `fired` is false, carry on and don't mention it.
    If the task contradicts a decision, or an action hint is `blocking`, ask the user before you edit."""
    snapshot = session.workspace.snapshot()
    result = searching.preflight(snapshot, topic, file_paths, participants)
    result = session.recent_checks.unless_repeated(topic, result, snapshot.settings)
    return Paged(with_warnings(snapshot, result.to_json(snapshot)))


def search(
    session: Session,
    query: Annotated[str, Field(description="Words, a question, a symbol's name or a decision's id")],
    max_results: MostDecisions = searching.DEFAULT_LIMIT,
    min_confidence: Annotated[
        float, Field(ge=0, le=1, description="From 0.5 up, a match is probably about the query")
    ] = searching.DEFAULT_MIN_CONFIDENCE,
) -> Paged:
    """Find what was decided about something, or why the code is as it is. Returns decisions, best first, each with
    its status, source and code. Superseded ones are included and marked. To search code, use search_code."""
    snapshot = session.workspace.snapshot()
    found = searching.search(snapshot, query, max_results, min_confidence)
    return Paged(with_warnings(snapshot, searching.search_json(snapshot, query, found)))


def brief(
    session: Session,
    topic: Topic,
    participants: Participants = (),
    max_decisions: MostDecisions = searching.DEFAULT_LIMIT,
) -> Paged:
    """Prepare for a meeting or a design discussion: a topic's decisions, what has drifted, which ones disagree, what
    is still open, and questions worth asking. Before a code change, use bicameral_preflight instead."""
    snapshot = session.workspace.snapshot()
    return Paged(with_warnings(snapshot, searching.brief(snapshot, topic, participants, max_decisions)))


def judge_gaps(session: Session, topic: Topic, max_decisions: MostDecisions = searching.DEFAULT_LIMIT) -> Paged:
    """Find what a topic's decisions leave unsaid. Returns them with their vague phrases and a rubric. You do the
    judging, by following `judgment_prompt`: the server calls no model."""
    return Paged(searching.gap_review(session.workspace.snapshot(), topic, max_decisions))


def history(
    session: Session,
    feature_filter: Annotated[str, Field(description="Only features whose name holds this")] = "",
    include_superseded: bool = True,
    as_of: Annotated[str, Field(description="A git ref, to see the statuses there instead of in the work tree")] = "",
) -> Paged:
    """List the whole ledger by feature: each decision with its status, its sources and the code that fulfils it.
    For one subject, bicameral_search is shorter."""
    snapshot = session.workspace.snapshot_at(as_of) if as_of else session.workspace.snapshot()
    reports = (report for report in snapshot.reports() if include_superseded or report.decision.is_live)
    groups = features_named(reports, feature_filter)
    rows = [(name, report) for name, group in groups.items() for report in group]
    reply = {
        "decisions": Rendered(rows, lambda row: _feature_of_one(snapshot, *row)),
        "total_features": len(groups),
        "as_of": as_of or "HEAD",
        "commit_hash": snapshot.commit,
    }
    return Paged(with_warnings(snapshot, reply), _join_features)


def _feature_of_one(snapshot: Snapshot, name: str, report: Report) -> Json:
    return {"id": feature_id(name), "name": name, "decisions": [history_json(snapshot, report)]}


def _join_features(page: Json) -> Json:
    joined: dict[str, Json] = {}
    for feature in page.pop("decisions"):
        joined.setdefault(feature["name"], feature | {"decisions": []})["decisions"] += feature["decisions"]
    return {"features": list(joined.values()), **page, "truncated": page["next_page"] is not None}
