"""One decision in full: what `show --json` gives, with its code and the decisions around it."""

from bicameral.ledger.events import Json
from bicameral.ledger.model import Decision
from bicameral.server.dashboard.listing import brief
from bicameral.server.workspace.finding.divergences import divergences_touching
from bicameral.server.workspace.finding.suggestions import suggest_if_indexed
from bicameral.server.workspace.status import evidence
from bicameral.server.workspace.status.as_json import detail_json
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.status.snapshot import Snapshot

MAX_CODE_CHARACTERS = 40_000


def page_json(snapshot: Snapshot, decision_id: str) -> Json:
    report = snapshot.find(decision_id)
    decision, shown = report.decision, detail_json(report)
    code = {region.id: _code_json(region) for region in report.regions}
    divergences = divergences_touching(snapshot, [report])
    successor = snapshot.ledger.get(decision.superseded_by or "")
    return shown | {
        "revision": revision_of(decision),
        "code_regions": [each | code.get(each["region_id"], {}) for each in shown["code_regions"]],
        "suggestions": [each.to_json() for each in suggest_if_indexed(snapshot, [decision]).get(decision.id, ())],
        "divergences": [each.to_json() | {"detail": each.disagreement.detail} for each in divergences],
        "successor": successor and _link_json(successor),
        "predecessors": [_link_json(each) for each in snapshot.ledger.decisions if each.superseded_by == decision.id],
    }


def revision_of(decision: Decision) -> str:
    """Changes whenever the words on show do."""
    return f"{decision.revision}.{decision.answer.id}" if decision.answer else decision.revision


def _code_json(region: RegionReport) -> Json:
    capture = region.place.capture if region.place else None
    text = capture.text if capture else ""
    return {
        "code_body": text[:MAX_CODE_CHARACTERS] if capture else None,
        "code_truncated": len(text) > MAX_CODE_CHARACTERS,
        "constants": {each.name: brief(each.text) for each in capture.constants} if capture else {},
        "drift_evidence": evidence.drift_evidence(region),
    }


def _link_json(decision: Decision) -> Json:
    return {"decision_id": decision.id, "summary": brief(decision.text)}
