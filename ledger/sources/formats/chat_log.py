"""One message a line: IRC logs from W3C and Meetbot, and Zoom's chat.txt."""

import re

from bicameral.ledger.sources.dates import find_date
from bicameral.ledger.sources.labels import is_bot, is_name, split_label
from bicameral.ledger.sources.model import Outline, Passage, Position, Role

_STAMP = r"\[?(?:(?P<date>\d{4}-\d\d-\d\d)[T ])?(?P<time>\d\d?:\d\d(?::\d\d)?)(?:\.\d+)?Z?\]?"
_IRC = re.compile(rf"(?:{_STAMP}\s+)?<[@+ ]?(?P<name>[^\s<>/!][^<>=]{{0,40}})>\s+(?P<text>.*)")
_ZOOM = re.compile(
    rf"{_STAMP}(?:\t ?| (?=From ))(?:From +)?(?P<name>[^\t:]{{1,80}}?)(?: +[Tt]o +[^:]{{1,80}})? ?:"
    rf"(?:\s+|$)(?P<text>.*)"
)
_NOISE = re.compile(r"Reacted to [\"“]|Removed an? \S+ reaction|(?:present|regrets|scribe|q)[+?-]|ack \S+$|s/.*/")
_TOPIC = re.compile(r"(?:#topic|(?:sub)?topic:)\s+(.+)", re.IGNORECASE)
_SCRIBE = re.compile(r"scribe\+$|scribe(?:nick)?: *(\S+)", re.IGNORECASE)


def recognises(text: str) -> bool:
    lines = [line.strip() for line in text[:20_000].split("\n") if line.strip()]
    if lines and "\t" in text[:200] and _ZOOM.fullmatch(lines[0]):
        return True
    return sum(bool(_IRC.fullmatch(line)) for line in lines if not line.endswith(">")) * 2 > len(lines)


def read(text: str) -> Outline:
    outline = Outline([], "chat")
    passages = outline.passages
    scribes: dict[str, str] = {}  # Whose words each scribe is taking down.
    spellings: dict[str, str] = {}
    continued: Passage | None = None
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not (found := _IRC.fullmatch(line) or _ZOOM.fullmatch(line)):
            if continued and line and not line.startswith("Replying to "):
                continued.extend(line, Position(number, continued.place.timestamp))
            continue
        name, said, continued = found["name"].strip(), found["text"], None
        message = Passage(said, Position(number, found["time"]), speaker=name, date=find_date(found["date"] or ""))
        if scribe := _SCRIBE.match(said):
            scribes.setdefault(scribe[1] or name, scribe[1] or name)
        elif topic := _TOPIC.fullmatch(said):
            passages.append(Passage(topic[1], message.place, Role.HEADING, 2))
        elif said.startswith(("#startmeeting ", "Meeting: ")):
            outline.title = said.partition(" ")[2]
        elif said == "#undo":
            _undo(passages)
        elif not (_NOISE.match(said) or is_bot(name)):
            if name in scribes:
                scribes[name] = _credit_speaker(message, scribes[name]) or scribes[name]
            message.text = "" if said.startswith("Replying to ") else message.text
            message.speaker = spellings.setdefault(str(message.speaker).casefold(), str(message.speaker))
            passages.append(message)
            continued = message if found.re is _ZOOM else None
    return outline


def _credit_speaker(message: Passage, last_speaker: str) -> str | None:
    labelled = split_label(message.text)
    if labelled and is_name(labelled.label):
        message.speaker, message.text = labelled
    elif message.text.startswith(("...", "…")):
        message.speaker, message.text = last_speaker, message.text.lstrip(".… ")
    else:
        return None
    return message.speaker


def _undo(passages: list[Passage]) -> None:
    """Meetbot's #undo takes back the last command."""
    for index in reversed(range(max(0, len(passages) - 200), len(passages))):
        if passages[index].text.startswith("#") or passages[index].is_heading:
            del passages[index]
            return
