"""The team events of bicameral-mcp 0.5.8, read in place as events of our own format."""

import os
from collections.abc import Iterator
from typing import Any

from bicameral.ledger import ids
from bicameral.ledger.events import FORMAT_VERSION, Json, UnreadableEvent, encode
from bicameral.ledger.model import Source

QUESTION_PREFIX = "[Open Question] "
SURFACE = "bicameral-mcp"


def translate(record: Json) -> list[Json]:
    """Event records whose ids come from the line, so every clone derives the same ones."""
    if record["event_type"] == "link_commit.completed":
        return []
    if record["event_type"] != "ingest.completed":
        raise UnreadableEvent(f"unknown bicameral-mcp event type {record['event_type']!r:.40}")
    try:
        payload, time = record["payload"], record["timestamp"].replace(" ", "T")
        drafts = [draft for mapping in payload["mappings"] for draft in _drafts(mapping, payload)]
        drafts += _action_items(payload)
        line_id = ids.digest(12, encode(record))
        return [
            # Clock 0 puts them before every event of ours, and the id orders them by time among themselves.
            {"id": f"{''.join(filter(str.isdigit, time))[:20]}-{line_id}-{number:05}", "clock": 0}
            | {"type": kind, "subject": subject, "time": time, "author": record["author"], "surface": SURFACE}
            | {"data": data, "version": FORMAT_VERSION}
            for number, (kind, subject, data) in enumerate(drafts)
        ]
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise UnreadableEvent(f"a malformed bicameral-mcp event ({type(error).__name__}: {error})") from None


def _drafts(mapping: Json, payload: Json) -> Iterator[tuple[str, str, Json]]:
    span = mapping.get("span") or {}
    text = mapping["intent"].removeprefix(QUESTION_PREFIX).strip()
    if not text:
        return
    source = Source(
        type=span.get("source_type") or "manual",
        ref=span.get("source_ref") or "",
        quote=(span.get("text") or "").removeprefix(QUESTION_PREFIX),
        speakers=tuple(span.get("speakers") or ()),
        date=span.get("meeting_date") or "",
        statement=text,
        mentions=tuple(mapping.get("symbols") or ()),
    )
    subject = ids.decision_id(source.ref, text)
    details = {name: mapping[name] for name in ("feature_group", "search_hint") if mapping.get(name)}
    question = mapping["intent"].startswith(QUESTION_PREFIX)
    yield "recorded", subject, {"text": text, "source": source.to_json(), "question": question, **details}
    if signoff := mapping.get("product_signoff"):
        signed = {name: signoff.get(name) or "" for name in ("signer", "timestamp", "note")}
        yield "ratified", subject, {**signed, "revision": ids.revision_id(text, [])}
    for region in mapping.get("code_regions") or ():
        path, symbol = _relative(region["file_path"], payload.get("repo")), region.get("symbol") or ""
        if "grounding_tier" in region:
            yield "suggested", subject, {"path": path, "symbol": symbol}
        else:
            lines = [region.get("start_line") or 1, region.get("end_line") or region.get("start_line") or 1]
            anchor = {"kind": "symbol" if symbol else "lines", "path": path, "symbol": symbol, "lines": lines}
            region_id = ids.region_id(path, symbol, "" if symbol else str(lines))
            yield "bound", subject, {"region_id": region_id, "anchor": anchor}


def _action_items(payload: Json) -> Iterator[tuple[str, str, Json]]:
    items = [
        {"action": item.get("action") or item.get("text") or "", "owner": item.get("owner") or ""}
        | {"due": item.get("due") or ""}
        for item in payload.get("action_items") or ()
    ]
    if items:
        ref = payload.get("title") or ""
        yield "source_read", ids.source_id(ref), {"ref": ref, "title": ref, "action_items": items}


def _relative(path: str, old_root: Any) -> str:
    inside = bool(old_root) and os.path.isabs(path) and path.startswith(f"{old_root}/")
    return path[len(old_root) + 1 :] if inside else path.removeprefix("./")
