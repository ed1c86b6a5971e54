"""Timed cues: WebVTT from Zoom and Teams, SRT, and the text of a Teams .docx."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bicameral.ledger.sources.dates import clock
from bicameral.ledger.sources.labels import is_name, opens_with_field, split_label
from bicameral.ledger.sources.model import Outline, Passage, Position

_MAX_TURN = 20_000
_TIME = r"(?:(\d{1,3}):)?(\d{1,3}):(\d{1,3})(?:[.,]\d{1,7})?"
_TIMING = re.compile(rf"^[ \t]*{_TIME} *--> *{_TIME}.*$", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s>]{0,80})?\s([^>]{1,200})>")
_TAG = re.compile(r"</?(?:[bciuv]|lang|ruby|rt|font)(?:[.\s][^<>]{0,200})?>|<[\d:.]+>|\{\\an\d\}")
_CUE_ID = re.compile(r"\d+|[\w-]+/\d+-\d+")


class Cue(NamedTuple):
    speaker: str | None
    text: str
    place: Position


def recognises(text: str) -> bool:
    head = text.lstrip()[:1000]
    return head.startswith("WEBVTT") or ("```" not in head and bool(_TIMING.search(head)))


def read(text: str) -> Outline:
    warnings: list[str] = []
    blocks = list(_blocks(text.split("\n"), warnings))
    if "<v" in text and _VOICE.search(text):
        cues = [cue for place, lines in blocks for cue in _voiced(place, lines)]
    elif blocks and all(len(lines) > 1 and is_name(lines[0]) and lines[0][-1] not in ".,:" for _, lines in blocks):
        cues = [Cue(lines[0], " ".join(lines[1:]), place) for place, lines in blocks]
    else:
        cues = list(_prefixed(blocks))
    return Outline(turns_of(cues), "transcript", warnings=warnings[:3])


def turns_of(cues: Iterable[Cue]) -> list[Passage]:
    """A speaker's consecutive cues make one turn, since a sentence can span them."""
    turns: list[Passage] = []
    for cue in cues:
        if not (text := " ".join(cue.text.split())):
            continue
        has_label = not text[0].islower() and opens_with_field(text, 2)
        if turns and turns[-1].speaker == cue.speaker and len(turns[-1].text) < _MAX_TURN and not has_label:
            turns[-1].extend(text, cue.place)
        else:
            turns.append(Passage(text, cue.place, speaker=cue.speaker))
    return turns


def _blocks(lines: list[str], warnings: list[str]) -> Iterator[tuple[Position, list[str]]]:
    timings = [(index, found) for index, line in enumerate(lines) if "-->" in line and (found := _TIMING.match(line))]
    for (index, timing), end in zip(timings, [*(index for index, _ in timings[1:]), len(lines)], strict=False):
        hours, minutes, seconds = (int(part or 0) for part in timing.groups()[:3])
        if max(seconds, int(timing[6])) >= 60:
            warnings.append(
                f"line {index + 1}: a cue's time has 60 or more seconds; they were carried into the minutes"
            )
        body = [line.strip() for line in lines[index + 1 : end]]
        first = next((offset for offset, line in enumerate(body) if line), len(body))
        body = body[first:]
        if "" in body:
            body = body[: body.index("")]
        if body and end < len(lines) and index + 1 + first + len(body) == end and _CUE_ID.fullmatch(body[-1]):
            body.pop()
        if body:
            yield Position(index + first + 2, clock(hours * 3600 + minutes * 60 + seconds)), body


def _voiced(place: Position, lines: list[str]) -> Iterator[Cue]:
    unvoiced, *rest = _VOICE.split(" ".join(lines))
    yield Cue(None, _plain(unvoiced), place)
    for speaker, text in zip(rest[::2], rest[1::2], strict=True):
        yield Cue(_plain(speaker).strip(), _plain(text), place)


def _prefixed(blocks: list[tuple[Position, list[str]]]) -> Iterator[Cue]:
    lines = [
        (place._replace(line=(place.line or 0) + offset), offset, re.sub(r"^(?:>>|-) ", "", _plain(line)))
        for place, body in blocks
        for offset, line in enumerate(body)
    ]
    # Zoom names every cue, so there a prefix is a name whatever its shape.
    all_are_named = len(blocks) > 1 and all(split_label(text) for _, offset, text in lines if offset == 0)
    speaker = None
    for place, offset, text in lines:
        labelled = split_label(text)
        if labelled and (
            (all_are_named and offset == 0) or (is_name(labelled.label) and not (offset and text[0].islower()))
        ):
            speaker, text = labelled
        yield Cue(None if speaker == "Unknown" else speaker, text, place)


def _plain(text: str) -> str:
    return html.unescape(_TAG.sub("", text))
