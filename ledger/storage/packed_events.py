"""An event as a checkpoint holds it. Thousands of parsed events would take several times the memory."""

import marshal
from collections.abc import Iterable
from sys import intern
from typing import Any

from bicameral.ledger.events import Event
from bicameral.ledger.packing import Packed, pack, stored_data

PackedEvent = tuple[bytes, bytes]  # all but its capture, and that


def pack_event(event: Event, checksum: int) -> PackedEvent:
    data, capture = _with_shared_names(event.data), b""
    if type(data.get("capture")) is dict:
        capture, data["capture"] = pack(data["capture"]), None
    for name in ("anchor", "witness", "source"):
        if type(data.get(name)) is dict:
            data[name] = _with_shared_names(data[name])
    if type(anchor := data.get("anchor")) is dict:
        data["anchor"] = {name: _shared(each) for name, each in anchor.items()}
    return marshal.dumps((event[:7], data, event.version, checksum)), capture


def unpack_events(packed: Iterable[PackedEvent]) -> list[Event]:
    """Of one subject."""
    events, before = [], dict[str, Any]()
    for fields, capture in packed:
        envelope, data, version, checksum = marshal.loads(fields)
        if capture:
            data["capture"] = Packed(capture)
            # A verdict mostly repeats its binding's anchor.
            for name in ("anchor", "witness"):
                if name in data and data[name] == before.get(name):
                    data[name] = before[name]
            before = data
        events.append(Event._make((*envelope, stored_data(data, checksum), version)))
    return events


def _shared(value: Any, depth: int = 2) -> Any:
    """Anchors repeat their paths, commits and words. A string that is interned when packed is so when unpacked."""
    if type(value) is list and depth:
        return [_shared(each, depth - 1) for each in value]
    return intern(value) if type(value) is str else value


def _with_shared_names(fields: dict[str, Any]) -> dict[str, Any]:
    return dict(zip(map(intern, fields), fields.values(), strict=True))
