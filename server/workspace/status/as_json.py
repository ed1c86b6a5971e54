"""Decisions as every surface gives them in JSON. These field names are a promise to scripts."""

from bicameral.ledger.events import Event, Json
from bicameral.ledger.model import Decision, Ratification, Region, Source, Verdict
from bicameral.server.workspace.status import evidence
from bicameral.server.workspace.status.reports import RegionReport, Report


def decision_json(report: Report) -> Json:
    decision, source = report.decision, report.decision.source
    return {
        "decision_id": decision.id,
        "description": decision.text,
        "status": report.status,
        "product_signoff": signoff_json(decision.signoff),
        "feature_group": decision.feature_group or None,
        "superseded_by": decision.superseded_by,
        "answer": decision.answer_text or None,
        "source_type": source.type,
        "source_ref": source.ref,
        "source_excerpt": source.quote,
        "speakers": list(source.speakers),
        "meeting_date": source.date,
        "drift_evidence": evidence.decision_evidence(report),
        "code_regions": [*map(region_json, report.regions), *map(_scope_json, report.scopes)],
        "suggestions": [],  # `suggestions.py` fills this in, for the surfaces that can afford the index
        "conflicts": conflicts(report),
    }


def detail_json(report: Report) -> Json:
    """With every source, each region's diff, and the timeline."""
    decision = report.decision
    regions = [region_json(region) | {"diff": _diff_if_drifted(region)} for region in report.regions]
    return decision_json(report) | {
        "code_regions": [*regions, *map(_scope_json, report.scopes)],
        "sources": [source_json(source) for source in decision.sources],
        "stale_signoff": signoff_json(stale_signoff(decision)),
        "merged_ids": decision.merged_ids,
        "retracted": decision.retraction is not None,
        "timeline": [_timeline_json(event) for event in decision.timeline],
    }


def region_json(region: RegionReport) -> Json:
    return {
        "region_id": region.id,
        "kind": region.kind,
        "file_path": region.path,
        "symbol": region.symbol,
        "lines": [region.start_line, region.end_line],
        "content_hash": region.content_hash,
        "status": region.status,
        "note": region.note or evidence.what_changed(region),
        "last_verdict": _verdict_json(region.last_verdict) if region.last_verdict else None,
    }


def pending_check_json(region: RegionReport) -> Json:
    """What someone needs in order to judge a region."""
    compared = evidence.comparisons(region)
    return {
        "phase": "drift" if region.region.verdicts else "ingest",
        "decision_id": region.decision.id,
        "region_id": region.id,
        "decision_description": region.decision.text,
        "file_path": region.path,
        "symbol": region.symbol,
        "content_hash": region.content_hash,
        "code_body": region.place.capture.text if region.place else "",
        "old_code_body": compared[0].verified if compared else None,
        "constants": {each.name: each.value for each in region.place.capture.constants} if region.place else {},
        "drift_evidence": evidence.drift_evidence(region),
    }


def source_json(source: Source) -> Json:
    return {
        "source_ref": source.ref,
        "source_type": source.type,
        "date": source.date,
        "speaker": ", ".join(source.speakers),
        "quote": source.quote,
        "line": source.line or None,
        "timestamp": source.timestamp or None,
    }


def signoff_json(signoff: Ratification | None) -> Json | None:
    return signoff and {"signer": signoff.signer, "timestamp": signoff.timestamp, "note": signoff.note}


def stale_signoff(decision: Decision) -> Ratification | None:
    return decision.ratifications[-1] if decision.ratifications and not decision.signoff else None


def conflicts(report: Report) -> list[str]:
    """Amendments and verdicts that were made concurrently and lost, so that both sides stay visible."""
    found = [f"{each.event.author} also reworded it: {each.text}" for each in report.decision.wordings[:-1]]
    for region in report.regions:
        overruled = [each for each in region.standing if each.value != region.standing[-1].value]
        found += [f"{evidence.judge_of(each)} also judged {region.label} {each.value}" for each in overruled]
    return found


def describe_event(event: Event) -> str:
    data = event.data
    anchor = data.get("anchor", {})
    place = ":".join(filter(None, (anchor.get("path") or data.get("path"), anchor.get("symbol") or data.get("symbol"))))
    headline, remark = {
        "recorded": ("recorded", data.get("text")),
        "cited": ("source updated", data.get("source", {}).get("ref")),
        "amended": ("amended", data.get("text")),
        "ratified": (f"ratified by {data.get('signer')}", data.get("note")),
        "superseded": (f"superseded by {data['by']}" if data.get("by") else "superseded", None),
        "answered": ("answered", data.get("text")),
        "same_as": (f"{event.subject} merged into {data.get('into')}", None),
        "retracted": ("retracted", data.get("reason")),
        "bound": (f"bound to {place}", None),
        "unbound": (f"unbound from {data.get('region_id')}", None),
        "judged": (f"{place} judged {data.get('verdict')}", data.get("explanation")),
        "suggested": (f"{place} suggested", None),
        "dismissed": (f"suggestion {place} dismissed", None),
    }.get(event.type, (event.type, None))
    return f"{headline}: {remark}" if remark else headline


def _scope_json(scope: Region) -> Json:
    absent = dict.fromkeys(("lines", "content_hash", "status", "last_verdict"))
    return {
        "region_id": scope.id,
        "kind": "scope",
        "file_path": scope.anchor["path"],
        "symbol": "",
        "note": "",
    } | absent


def _verdict_json(verdict: Verdict) -> Json:
    return {"verdict": verdict.value, "explanation": verdict.explanation, **_stamp_json(verdict.event)}


def _timeline_json(event: Event) -> Json:
    return {"event_id": event.id, "type": event.type, "summary": describe_event(event), **_stamp_json(event)}


def _stamp_json(event: Event) -> Json:
    return {"author": event.author, "surface": event.surface, "by_agent": event.by_agent, "timestamp": event.time}


def _diff_if_drifted(region: RegionReport) -> str:
    return evidence.diff(region) if region.status == "drifted" else ""
