"""Tools that take in a source."""

from itertools import islice
from typing import Annotated, Any

from pydantic import BaseModel, Field, WithJsonSchema

from bicameral.server.mcp.paging import Paged
from bicameral.server.mcp.session import Session
from bicameral.server.mcp.tools.verifying import sync_status
from bicameral.server.workspace.api.ingest import MAX_CURSOR_CHARACTERS, advance_cursor, ingest_payload
from bicameral.server.workspace.api.review import settle, waiting
from bicameral.server.workspace.api.search import decisions_json, supersession_candidates
from bicameral.server.workspace.api.status import undocumented_in_file

_PAYLOAD = """\
Any mix of these. Decisions that you extracted:
{"source": "transcript", "title": "Sprint 14", "date": "2026-03-12", "participants": ["..."],
 "decisions": [{"description": "one sentence that stands alone", "source_excerpt": "the exact words",
   "feature_group": "Login", "code_regions": [{"file_path": "shop/login.py", "symbol": "allow_login"}]}],
 "open_questions": ["..."], "action_items": [{"action": "...", "owner": "...", "due": "..."}]}
A decision may also have an `id` of your own, by which a later ingest amends it, and a `search_hint` of other words.
A raw source for the server to read: {"path": "docs/adr/0007.md"} or {"text": "...", "title": "..."}"""

# Beside an ingest they are a nudge, and shouldn't cost pages. bicameral_drift lists all of a file's.
_MOST_UNDOCUMENTED = 100
_Checkpoint = Annotated[str, Field(max_length=MAX_CURSOR_CHARACTERS, coerce_numbers_to_str=True)]


class Reworded(BaseModel):
    candidate_id: str
    description: str = Field(description="The decision, as one sentence that stands alone")


def ingest(
    session: Session,
    # The workspace checks it, since its errors show the expected shape.
    payload: Annotated[Any, WithJsonSchema({"type": "object", "additionalProperties": True, "description": _PAYLOAD})],
    source_scope: Annotated[_Checkpoint, Field(description="The stream that this came from, such as a channel")] = "",
    cursor: Annotated[_Checkpoint, Field(description="Your checkpoint in that stream. It is kept and returned")] = "",
) -> Paged:
    """Record decisions and open questions from a transcript, PRD, ADR, thread or the user's own words. Ingesting the
    same source again adds nothing. Give `code_regions` only for code that you have read. Then judge
    `sync_status.pending_compliance_checks` with bicameral_resolve_compliance, confirm the right `suggestions` with
    bicameral_bind, settle `candidates` with bicameral_review, and ask the user about `supersession_candidates`."""
    ingested = ingest_payload(session.workspace, payload)
    source_cursor = advance_cursor(session.workspace, source_scope, cursor)
    reply, snapshot = ingested.to_json(), session.workspace.snapshot()
    these_first = sorted(snapshot.reports(), key=lambda report: report.decision.id not in ingested.outcomes)
    paths = sorted({region.path for report in ingested.reports for region in report.regions})
    undocumented = (name for path in paths for name in undocumented_in_file(snapshot, path))
    new_ids = [decision_id for decision_id, outcome in ingested.outcomes.items() if outcome != "unchanged"]
    return Paged(
        {
            "ingested": not ingested.found_nothing,
            **reply,
            "ungrounded_decisions": [each.decision.text for each in ingested.reports if each.status == "ungrounded"],
            "supersession_candidates": supersession_candidates(snapshot, new_ids),
            "source_cursor": source_cursor,
            "sync_status": sync_status(snapshot, these_first, list(islice(undocumented, _MOST_UNDOCUMENTED))),
        }
    )


def review(
    session: Session,
    accept: Annotated[tuple[str | Reworded, ...], Field(description="Ids of candidates that really were decided")] = (),
    dismiss: Annotated[tuple[str, ...], Field(description="Ids of candidates never to offer again")] = (),
) -> Paged:
    """Settle candidates: passages of an ingested source that may be decisions, and aren't in the ledger yet. Read
    each quotation, accept it only if the matter was settled, and reword it if it doesn't stand alone. With no
    arguments, this only lists the candidates that are waiting."""
    workspace = session.workspace
    wordings = dict((each, "") if isinstance(each, str) else (each.candidate_id, each.description) for each in accept)
    decision_ids, dismissed = settle(workspace, wordings, [each for each in dismiss if each not in wordings])
    snapshot = workspace.snapshot()
    return Paged(
        {
            "decisions": decisions_json(snapshot, [snapshot.find(each) for each in decision_ids]),
            "dismissed": sorted(dismissed),
            "supersession_candidates": supersession_candidates(snapshot, decision_ids),
            "candidates": [each.to_json() for each in waiting(workspace, snapshot.ledger)],
        }
    )
