"""A channel of a Slack export: a folder with one JSON file a day."""

import datetime
import re
from collections.abc import Iterator, Mapping
from typing import Any

from bicameral.ledger.sources.decoding import tidy
from bicameral.ledger.sources.formats import markdown
from bicameral.ledger.sources.formats.slack_message import objects_in, parts_of_message
from bicameral.ledger.sources.model import Outline, Passage, Position, Role

DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")

_SPOKEN_SUBTYPES = (None, *"thread_broadcast reply_broadcast me_message file_share file_comment bot_message".split())
_APPROVALS = frozenset("+1 thumbsup white_check_mark heavy_check_mark 100 shipit ok_hand approved".split())
_TS = re.compile(r"\d{1,10}(?:\.\d+)?")


def recognises(content: Any) -> bool:
    return any("ts" in each for each in objects_in(content))


def user_names(users: Any) -> dict[str, str]:
    return {str(user.get("id")): name for user in objects_in(users) if (name := _name(user.get("profile"), user))}


def read(channel: str, days: Mapping[str, list[Any]], users: Mapping[str, str]) -> Outline:
    """`days` holds each file's messages by path. A reply sits in the file of the day that it was sent."""
    messages = {
        message["ts"]: (path, message)
        for path, day in days.items()
        for message in objects_in(day)
        if isinstance(message.get("ts"), str) and _TS.fullmatch(message["ts"])
    }
    names = {**dict(_names_in([message for _, message in messages.values()])), **users}
    threads: dict[str, list[Passage]] = {}
    for ts in sorted(messages, key=lambda ts: (int(ts.partition(".")[0]), ts)):
        path, message = messages[ts]
        if message.get("subtype") in _SPOKEN_SUBTYPES:
            threads.setdefault(str(message.get("thread_ts", ts)), []).extend(_passages(path, message, names))
    return Outline([passage for thread in threads.values() for passage in thread], "slack", f"#{channel}")


def _passages(path: str, message: dict[str, Any], names: Mapping[str, str]) -> Iterator[Passage]:
    sent = datetime.datetime.fromtimestamp(int(message["ts"].partition(".")[0]), datetime.UTC)
    user = str(message.get("user") or message.get("username") or "unknown")
    for said in parts_of_message(message, names):
        for passage in markdown.read(tidy(said.markdown)).passages:
            passage.place, passage.joints = Position(None, sent.strftime("%H:%M:%S"), path), []
            passage.role = Role.PARAGRAPH if passage.is_heading else passage.role
            passage.speaker, passage.date = said.author or names.get(user, user), sent.date().isoformat()
            passage.message_id, passage.votes = message["ts"], _approvals(message.get("reactions"))
            passage.thread = str(message["thread_ts"]) if "thread_ts" in message else None
            passage.is_relayed = said.is_relayed or message.get("subtype") == "bot_message"
            if passage.role is not Role.CODE:
                yield passage


def _names_in(messages: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Without users.json, mentions and profiles still give names. The better ones come last."""
    for message in messages:
        yield from re.findall(r"<@(\w+)\|([^<>]{1,80})>", str(message.get("text")))
    for message in messages:
        if name := _name(message.get("user_profile")):
            yield str(message.get("user")), name


def _name(*profiles: Any) -> str | None:
    names = (
        profile.get(key)
        for key in ("real_name", "display_name", "name")
        for profile in profiles
        if isinstance(profile, dict)
    )
    return next((name for name in names if name and isinstance(name, str)), None)


def _approvals(reactions: Any) -> int:
    return sum(
        reaction["count"]
        for reaction in objects_in(reactions)
        if str(reaction.get("name")).partition("::")[0] in _APPROVALS and isinstance(reaction.get("count"), int)
    )
