"""Checking a verdict's line without building its stored code, in a quarter of the time.

The types are made from the shapes that `parse_event` checks. What they refuse is left to `parse_event`, which says why.
"""

import re
from functools import lru_cache
from sys import intern
from types import GenericAlias
from typing import Annotated, Any, Literal

import msgspec

from bicameral.ledger.events import (
    DATA,
    ENVELOPE,
    FORMAT_VERSION,
    ID_PATTERN,
    MAX_EVENT_BYTES,
    VERDICTS,
    Json,
    Shape,
    may_nest_too_deeply,
)
from bicameral.ledger.storage.abridging import Outline, may_be_left_out

# Python reads no integer of over 4,300 digits. In every hundredth byte of a line, one would leave such a run.
_LONG_NUMBER, _STRIDE = re.compile(rb"\d{43}"), 100


def skim_verdict(line: bytes, checksum: int) -> tuple[str, Outline] | None:
    """Its subject and outline. None for anything but a well-formed verdict that may be left out."""
    # In the fields that it skips, msgspec checks the syntax, but neither the encoding nor the size of a number.
    if len(line) > MAX_EVENT_BYTES or not line.isascii() or _LONG_NUMBER.search(line[::_STRIDE]):
        return None
    if may_nest_too_deeply(line):
        return None
    try:
        event = _decode(line)
    except (ValueError, RecursionError):
        return None
    data = event.data
    if not (_is_id(event.id) and _is_subject(event.subject) and may_be_left_out(data.verdict, data.anchor.kind)):
        return None
    outline = (  # what a ledger repeats is interned, since all of these are held at once
        event.clock,
        event.id,
        checksum,
        intern(event.author),
        intern(data.region_id),
        data.verdict,
        intern(data.revision),
        data.replaces or (),
        data.capture.content_hash,
        data.capture.fingerprint,
    )
    return intern(event.subject), tuple.__new__(Outline, outline)  # quicker than calling the class


def _type_of(expected: Any) -> Any:
    if type(expected) is list:
        return GenericAlias(list, _type_of(expected[0]))
    if type(expected) is Shape:
        required = [(name, _type_of(each)) for name, each in expected.required.items()]
        optional = [(name, _type_of(each), None) for name, each in expected.optional.items()]
        return msgspec.defstruct("Fields", [*required, *optional], gc=False)
    return expected


def _narrowed(shape: Shape, required: Json, optional: Json) -> Shape:
    return Shape(shape.required | required, shape.optional | optional)


_is_id = re.compile(ID_PATTERN).fullmatch
_is_subject = lru_cache(10_000)(_is_id)
_CAPTURE = Shape({}, {"content_hash": Any, "fingerprint": Any})
_FIELDS = {
    "type": Literal["judged"],
    "version": Annotated[int, msgspec.Meta(le=FORMAT_VERSION)],
    "data": _narrowed(DATA["judged"], {"verdict": Literal[VERDICTS], "capture": _CAPTURE}, {}),
}
_NOTHING = Annotated[int, msgspec.Meta(ge=1, le=0)]
# A line with an `event_type` is read as bicameral-mcp's, whatever else it has.
_decode = msgspec.json.Decoder(_type_of(_narrowed(ENVELOPE, _FIELDS, {"event_type": _NOTHING}))).decode
