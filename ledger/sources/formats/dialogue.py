"""Finds who is speaking in text: Otter, Meet, Teams and Slack pastes, and scribed minutes."""

import re
from collections import Counter
from typing import NamedTuple

from bicameral.ledger.sources.formats.slack_message import without_emoji
from bicameral.ledger.sources.labels import (
    CLOCK,
    DAY,
    is_bot,
    is_field,
    is_name,
    opens_with_field,
    topic_of,
)
from bicameral.ledger.sources.model import Outline, Passage, Role

_TIME = rf"(?:{DAY})?(?P<time>{CLOCK})"
_NAME = r"(?P<name>[^\s:\[\]][^:\[\]]{0,60}?)"
_BARE_TIME = re.compile(rf"[\[(]?{_TIME}[\])]?")
_BADGE = re.compile(r"^(?::[\w+-]+:|APP) *")  # Slack puts a status between the name and the time.
_HEADERS = [
    re.compile(pattern)
    for pattern in (
        rf"{_NAME}(?::| [-–])?\s+[\[(]?{_TIME}[\])]?:?",
        rf"\[{_NAME}\] {_TIME}",
        rf"[\[(]?{_TIME}[\])]?(?: [-–])?\s+{_NAME}:?",
    )
]
_PREFIXES = [
    re.compile(pattern)
    for pattern in (
        rf"[\[(]?{_TIME}[\])]?(?: [-–])?\s+{_NAME}:\s+",
        rf"{_NAME} [\[(]{_TIME}[\])]:?\s+",
        rf"{_NAME}(?::\s+|：|:$)(?:[\[(]{_TIME}[\])]\s+)?",
        r"<(?P<name>[^\s<>]{1,40})>\s+",
        r"\[(?P<name>[^\[\]]{2,40})\]:?\s*(?=\w)",
    )
]
_NOISE = re.compile(
    r"\d+ repl(?:y|ies)\b.{0,60}|Last reply .{0,40}|View thread|Transcribed by \S+"
    r"|(?:Transcription|Meeting) ended after .*"
    r"|This editable transcript was computer generated.*|Chat with meeting transcript: .*"
    r"|.{1,60} (?:started|stopped) transcription"
)


class _Lead(NamedTuple):
    name: str
    time: str | None
    length: int


def attribute(outline: Outline) -> None:
    """Move names and times out of the passages' text, and say what kind of talk it is, if any."""
    passages = _join_name_and_time([each for each in outline.passages if not _NOISE.fullmatch(each.text)])
    spellings: dict[str, str] = {}
    kept: list[Passage] = []
    speaker = time = None
    under_header = is_paste = False
    for passage, lead in zip(passages, _leads(passages), strict=True):
        if lead and under_header and not lead.time and lead.length < len(passage.text):
            lead = None
        if bare := _BARE_TIME.fullmatch(passage.text):
            time = bare["time"]
            continue
        if lead:
            speaker, time = spellings.setdefault(lead.name.casefold(), lead.name), lead.time or time
            under_header = lead.length == len(passage.text) and bool(lead.time)
            is_paste |= under_header and (passage.text.endswith("]") or passage.text.lower().endswith("m"))
            passage.drop_prefix(lead.length)
        elif passage.is_heading or (not under_header and _leaves_the_talk(passage)):
            speaker, under_header = None, False
        if speaker:
            passage.speaker = speaker
            passage.drop_prefix(len(passage.text) - len(passage.text.lstrip("… ").removeprefix("... ")))
            passage.relocate(timestamp=time)
            passage.text = without_emoji(passage.text).removesuffix("(edited)").rstrip() if is_paste else passage.text
        if passage.text:
            kept.append(passage)
    outline.passages = [passage for passage in kept if not is_bot(passage.speaker or "")]
    if sum(len(passage.text) for passage in kept if passage.speaker) * 2 > sum(len(passage.text) for passage in kept):
        outline.source_type = "slack" if is_paste else "transcript"


def _leads(passages: list[Passage]) -> list[_Lead | None]:
    """`Moderator: Ada` and `- Caching: use Redis` only look like turns. A speaker comes back, or says a sentence."""
    leads = [_lead(passage) for passage in passages]
    counts = Counter(lead.name.casefold() for lead in leads if lead)
    listed = {lead.name.casefold() for lead, each in zip(leads, passages, strict=True) if lead and each.depth}
    is_list_of_turns = sum(counts[name] > 1 and name.count(" ") < 2 for name in listed) * 2 > len(listed) > 1
    has_begun = under_topic = False

    def is_turn(lead: _Lead, passage: Passage) -> bool:
        if passage.depth:
            return is_list_of_turns and (passage.text[0] == "[" or counts[lead.name.casefold()] > 1)
        said = passage.text[lead.length :]
        is_sentence = said.endswith((".", "?", "!", "。")) or said.count(" ") > 3
        return bool(lead.time) or has_begun or is_sentence or counts[lead.name.casefold()] > 1

    for index, (lead, passage) in enumerate(zip(leads, passages, strict=True)):
        # Under "Decisions", `Caching: use Redis` is an entry.
        is_entry = under_topic and lead and not lead.time and (passage.depth or counts[lead.name.casefold()] == 1)
        leads[index] = lead if lead and not is_entry and is_turn(lead, passage) else None
        if passage.is_heading or leads[index]:
            under_topic = False
        under_topic = under_topic or (passage.role is not Role.ITEM and topic_of(passage.text) is not None)
        has_begun = has_begun or bool(leads[index])
    return leads


def _lead(passage: Passage) -> _Lead | None:
    if passage.role not in (Role.PARAGRAPH, Role.ITEM):
        return None
    headers = [header.fullmatch(passage.text) for header in _HEADERS if len(passage.text) < 90 and not passage.depth]
    for found in (*headers, *(prefix.match(passage.text) for prefix in _PREFIXES)):
        if not found:
            continue
        name, time = found["name"].strip(), found.groupdict().get("time")
        # Two spaces or a bracket before the time mark a header, whatever the name's case.
        is_marked = found in headers and name.count(" ") < 3 and re.search(rf"(?:  | \[){CLOCK}\]?$", passage.text)
        if is_name(name) or (is_marked and not is_field(name)):
            return _Lead(name, time, found.end())
    return None


def _join_name_and_time(passages: list[Passage]) -> list[Passage]:
    """Slack and Teams now paste the name on one line and the time on the next."""
    joined: list[Passage] = []
    for passage in passages:
        above = joined[-1] if joined else None
        is_name_above = above and above.role is Role.PARAGRAPH and above.text[-1:].isalpha() and ":" not in above.text
        time = _BADGE.sub("", passage.text)
        if above and is_name_above and _BARE_TIME.fullmatch(time) and time[0] != "[" and is_name(above.text):
            above.text += "  " + time
        else:
            joined.append(passage)
    return joined


def _leaves_the_talk(passage: Passage) -> bool:
    return bool(opens_with_field(passage.text, 3) or topic_of(passage.text) or passage.role is not Role.PARAGRAPH)
