"""Tools that take in a source."""

from collections import Counter
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from bicameral.server.mcp.paging import Paged, Rendered
from bicameral.server.mcp.session import Session
from bicameral.server.mcp.tools.verifying import sync_status
from bicameral.server.workspace import compliance, searching, suggestions
from bicameral.server.workspace.payload import record_payload
from bicameral.server.workspace.payload_shape import parse_payload

_PAYLOAD = """\
Any mix of: (1) decisions that you extracted: {"source": "transcript", "title": "Sprint 14", "date": "2026-03-12", \
"participants": [...], "decisions": [{"description": "one self-contained sentence", "source_excerpt": "the exact words", \
"feature_group": "Login", "code_regions": [{"file_path": "shop/login.py", "symbol": "allow_login"}]}], \
"open_questions": ["..."], "action_items": [{"action", "owner", "due"}]}; (2) a raw source for the server to read: \
{"path": "docs/adr/0007.md"} or {"text": "...", "title": "..."}; (3) {"mappings": [{"intent", "span": {"text", \
"source_type", "source_ref", "speakers", "meeting_date"}, "code_regions"}]}. \
A decision may also have an `id` of your own, by which a later ingest amends it, and a `search_hint` with other words for it."""


def ingest(
    session: Session,
    # The workspace checks it, since its errors show the expected shape.
    payload: Annotated[Any, WithJsonSchema({"type": "object", "additionalProperties": True, "description": _PAYLOAD})],
    source_scope: Annotated[str, Field(description="The stream that this came from, such as a channel")] = "",
    cursor: Annotated[str, Field(description="Your checkpoint in that stream. It is kept and returned")] = "",
) -> Paged:
    """Record decisions and open questions from a transcript, PRD, ADR, thread or the user's own words. Ingesting the
    same source again adds nothing. Give `code_regions` only for code that you have read. Then judge
    `sync_status.pending_compliance_checks` with bicameral_resolve_compliance, confirm the right `suggestions` with
    bicameral_bind, and ask the user about `supersession_candidates`."""
    with session.workspace.writing() as batch:
        recorded = record_payload(batch, parse_payload(payload))
    snapshot = session.workspace.snapshot()
    reports = [snapshot.find(each.decision_id) for each in recorded if each.outcome != "withdrawn"]
    decisions = suggestions.decisions_json(snapshot, reports)
    paths = sorted({region.path for report in reports for region in report.regions})
    ingested_first = {report.decision.id: report for report in (*reports, *snapshot.reports())}
    undocumented = [name for path in paths for name in compliance.undocumented_in_file(snapshot, path)]
    new_ids = [each.decision_id for each in recorded if each.outcome in ("added", "amended")]
    return Paged(
        {
            "ingested": True,
            "stats": dict(Counter(each.outcome for each in recorded)),
            "decisions": decisions,
            "candidates": [],
            "ungrounded_decisions": [each["description"] for each in decisions if each["status"] == "ungrounded"],
            "supersession_candidates": searching.supersession_candidates(snapshot, new_ids),
            "source_cursor": None,
            "sync_status": sync_status(snapshot, list(ingested_first.values()), undocumented),
        }
    )
