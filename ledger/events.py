"""The event format. docs/reference/storage.md describes it; every later release must read it."""

import json
import re
from collections.abc import Iterable
from sys import intern
from typing import Any, NamedTuple
from zlib import crc32

from bicameral.ledger.packing import StoredData, unpacked

FORMAT_VERSION = 1
MAX_EVENT_BYTES = 16 * 1024 * 1024
# Where `json` and `marshal` give up differs with Python's version and with the depth of the call.
MAX_NESTING = 500
AGENT_SURFACES = ("mcp",)
VERDICTS = ("compliant", "drifted", "not_relevant")
ID_PATTERN = "[0-9A-Za-z_-]{1,64}"
# The events that tie one decision to another, with the field that names the other.
TIES = {"same_as": "into", "superseded": "by"}

Json = dict[str, Any]


class Event(NamedTuple):
    id: str
    type: str
    subject: str  # the decision or source that it is about
    clock: int  # above every clock that its author had seen, so order never depends on the time of day
    time: str
    author: str
    surface: str
    data: Json
    version: int = FORMAT_VERSION

    @property
    def by_agent(self) -> bool:
        return self.surface in AGENT_SURFACES

    @property
    def identity(self) -> tuple[str, str]:
        """With the subject, so that no event can take the place of another decision's."""
        return self.id, self.subject

    @property
    def capture(self) -> Json:
        """The code that it stores, if any. The locator owns this format."""
        return unpacked(self.data.get("capture", {}))

    @property
    def checksum(self) -> int:
        """Of its line. It is never 0, so a sum of them grows with every event."""
        return (self.data.checksum if isinstance(self.data, StoredData) else crc32(self.to_line().encode())) or 1

    @property
    def other_decision(self) -> str | None:
        """The one that it ties its subject to."""
        return self.data.get(TIES[self.type]) if self.type in TIES else None

    def to_line(self) -> str:
        return encode(self._asdict())


class Problem(NamedTuple):
    """A stored line that was kept and skipped."""

    path: str
    line: int
    reason: str

    @property
    def needs_upgrade(self) -> bool:
        return "a newer Bicameral" in self.reason

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.reason}" if self.line else f"{self.path}: {self.reason}"


class UnreadableEvent(ValueError):
    pass


def encode(value: object) -> str:
    # ASCII only, so that no editor, git filter or line splitter can change it.
    return json.dumps(value, separators=(",", ":"), default=dict)


def in_order(events: Iterable[Event]) -> list[Event]:
    """Each event once, in the order that is the same on every clone."""
    latest = {(event.clock, event.id, event.subject): event for event in {e.identity: e for e in events}.values()}
    return [latest[key] for key in sorted(latest)]


def decode_line(line: str | bytes) -> Json:
    if len(line) > MAX_EVENT_BYTES:
        raise UnreadableEvent(f"the line is longer than {MAX_EVENT_BYTES >> 20} MiB")
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        marker = line[:7] if isinstance(line, str) else line[:7].decode(errors="replace")
        if marker in ("<<<<<<<", "=======", ">>>>>>>", "|||||||"):
            raise UnreadableEvent("a merge conflict marker; delete this line and keep both sides") from None
        raise UnreadableEvent("not JSON: the line is damaged or cut short") from None
    if not isinstance(record, dict):
        raise UnreadableEvent("not an event: expected a JSON object")
    if may_nest_too_deeply(line) and _depth_of(record) > MAX_NESTING:
        raise UnreadableEvent(f"not an event: it is nested more than {MAX_NESTING} deep")
    return record


def may_nest_too_deeply(line: str | bytes) -> bool:
    content = line.encode(errors="replace") if isinstance(line, str) else line
    # This counts the brackets in a quarter of the time that `count` takes.
    return len(content) - len(content.replace(b"[", b"").replace(b"{", b"")) > MAX_NESTING


def _depth_of(record: Json) -> int:
    depth, level = 0, list[Any]([record])
    while level:
        inside = (each for outer in level for each in (outer.values() if type(outer) is dict else outer))
        depth, level = depth + 1, [each for each in inside if type(each) in (dict, list)]
    return depth


def parse_event(record: Json) -> Event:
    """Check a record from anywhere, so that the fold can trust its shape."""
    version, kind = record.get("version"), record.get("type")
    if type(version) is int and version > FORMAT_VERSION:
        raise UnreadableEvent(f"format version {version} is from a newer Bicameral; upgrade to read it")
    _check(record, ENVELOPE)
    if kind not in DATA:
        raise UnreadableEvent(f"unknown event type {kind!r:.40}; a newer Bicameral may read it")
    data = record["data"]
    _check(data, DATA[kind])
    if kind == "judged" and data["verdict"] not in VERDICTS:
        raise UnreadableEvent(f"unknown verdict {data['verdict']!r:.40}")
    if not (_ID.fullmatch(record["id"]) and _ID.fullmatch(record["subject"])):
        raise UnreadableEvent("not an event: its id or subject is malformed")
    # Interned, since a ledger repeats these thousands of times.
    kind, subject, time, author, surface = (
        intern(record[name]) for name in ("type", "subject", "time", "author", "surface")
    )
    return Event(record["id"], kind, subject, record["clock"], time, author, surface, data, record["version"])


class Shape(NamedTuple):
    """Field types: a class, a nested shape, or a one-item list for a list of that."""

    required: dict[str, Any]
    optional: dict[str, Any]


def _check(record: Json, shape: Shape) -> None:
    for name, expected in shape.required.items():
        value = record.get(name)
        if type(value) is not expected and not _fits(value, expected):
            raise UnreadableEvent(f"not an event: the field {name!r} is missing or malformed")
    for name, expected in shape.optional.items():
        if name in record and type(record[name]) is not expected and not _fits(record[name], expected):
            raise UnreadableEvent(f"not an event: the field {name!r} is malformed")


def _fits(value: Any, expected: Any) -> bool:
    if type(expected) is list:
        [inner] = expected
        if type(value) is not list:
            return False
        if type(inner) is list:
            return set(map(type, value)) <= {list} and _fits([item for items in value for item in items], inner)
        return all(_fits(item, inner) for item in value) if type(inner) is Shape else set(map(type, value)) <= {inner}
    if type(expected) is Shape and type(value) is dict:
        _check(value, expected)
        return True
    return type(value) is expected


def _strings(names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), str)


_ID = re.compile(ID_PATTERN)
ENVELOPE = Shape({**_strings("id type subject time author surface"), "clock": int, "version": int, "data": dict}, {})
_SOURCE = Shape(
    {},
    {
        **_strings("type ref path quote date timestamp statement reading"),
        "line": int,
        "speakers": [str],
        "mentions": [str],
        "rejected_options": [Shape({"option": str}, {"reason": str})],
    },
)
_ANCHOR = Shape(
    _strings("kind path"),
    {
        **_strings("symbol type signature commit branch"),
        "landmarks": [str],
        "neighbours": [str],
        **dict.fromkeys(("alone", "crowded", "ignored"), bool),
        "lines": [int],
        "twins": [[str]],
    },
)
_WITNESS = Shape({**_strings("reads digest"), "head": [int]}, {})
_TERMS = Shape(_strings("form value"), {"must": str, "in": [str], "except": [str], "languages": [str]})
_WAIVER = Shape({**_strings("id path symbol key line_key sketch"), "ordinal": int}, {})
DATA = {
    "recorded": Shape({"text": str, "source": _SOURCE}, {**_strings("feature_group search_hint"), "question": bool}),
    "cited": Shape({"source": _SOURCE}, _strings("feature_group replaces")),
    "amended": Shape({"text": str, "replaces": [str]}, {}),
    "ratified": Shape(_strings("signer revision"), _strings("note timestamp answer")),
    "superseded": Shape({}, _strings("by")),
    "answered": Shape({"text": str}, {"replaces": [str]}),
    "same_as": Shape({"into": str}, {"moves_signoffs": bool}),
    "retracted": Shape({}, _strings("reason")),
    "restored": Shape({}, {}),
    "purged": Shape({}, {}),
    "bound": Shape({"region_id": str, "anchor": _ANCHOR}, {"capture": dict, "witness": _WITNESS, "stated_in": str}),
    "unbound": Shape({"region_id": str}, _strings("stated_in")),
    "judged": Shape(
        {**_strings("region_id verdict revision"), "anchor": _ANCHOR, "capture": dict, "replaces": [str]},
        {**_strings("explanation confidence"), "witness": _WITNESS},
    ),
    "renewed": Shape({**_strings("region_id verdict_id"), "capture": dict}, _strings("commit")),
    "helper_ignored": Shape(_strings("path symbol"), _strings("reason")),
    "helper_watched": Shape(_strings("path symbol"), {}),
    "rule_added": Shape({"rule_id": str, "terms": _TERMS}, _strings("stated_in")),
    "rule_dismissed": Shape({"rule_id": str}, {}),
    "waived": Shape({**_strings("rule_id reason"), "waivers": [_WAIVER]}, {"baseline": bool}),
    "unwaived": Shape({"rule_id": str, "waiver_ids": [str]}, _strings("reason")),
    "approved": Shape({"changes": [str], "seen": [str]}, _strings("note")),
    "suggested": Shape(_strings("path symbol"), {}),
    "dismissed": Shape(_strings("path symbol"), {"no_code": bool}),
    "undone": Shape({"events": [str]}, {}),
    "source_read": Shape(
        {"ref": str},
        {**_strings("path digest title type"), "action_items": [Shape({}, _strings("action owner due"))]},
    ),
}
