"""The JSON of Whisper and WhisperX."""

from typing import Any

from bicameral.ledger.sources.dates import clock
from bicameral.ledger.sources.formats.captions import Cue, turns_of
from bicameral.ledger.sources.model import Outline, Position

_MAX_SECONDS = 1000 * 3600


def recognises(content: Any) -> bool:
    return isinstance(content, dict) and isinstance(content.get("segments"), list)


def read(content: dict[str, Any]) -> Outline:
    segments = [each for each in content["segments"] if isinstance(each, dict) and isinstance(each.get("text"), str)]
    skipped = len(content["segments"]) - len(segments)
    warnings = [f"{skipped} of its segments have no text and were skipped"] if skipped else []
    return Outline(turns_of(map(_cue, segments)), "transcript", warnings=warnings)


def _cue(segment: dict[str, Any]) -> Cue:
    start, speaker = segment.get("start"), segment.get("speaker")
    timestamp = clock(start) if isinstance(start, int | float) and 0 <= start < _MAX_SECONDS else None
    return Cue(None if speaker is None else str(speaker), segment["text"], Position(timestamp=timestamp))
