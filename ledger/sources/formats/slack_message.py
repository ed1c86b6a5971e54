"""What one Slack message says: its text or blocks, and what it forwards or has attached."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

_REFERENCE = re.compile(r"<([@#!]?)([^<>|]{1,2000})(?:\|([^<>]{0,500}))?>")
_EMOJI = re.compile(r"(?<![\w:]):(?:[a-z][a-z0-9_+-]{1,40}|100):(?::skin-tone-\d:)?(?!\w)")
_CODE_BLOCK = re.compile(r"```(.*?)```", re.DOTALL)
# `~5 ms to ~10 ms` strikes nothing: the closing mark follows a word.
_STRUCK = re.compile(r"(?P<code>`[^`\n]+`)|(?<![^\s*_(:\"“])~(?![\s~])[^~\n]+(?<![\s(/-])~(?!\w) ?")
_QUOTED = re.compile(r"^(?:&gt;|>){3}[\s\S]*|^(?:&gt;|>).*$", re.MULTILINE)
# There is no end to the ways of disagreeing, so these are the ways of only passing a message on.
_PASSES_ON = re.compile(
    r"(?:(?:fyi|fwd|cc|agreed|confirmed|see (?:below|this)|for (?:the record|visibility|reference)|\+1"
    r"|(?:(?:forwarded|forwarding|shared|sharing) (?:this )?)?from"
    r" (?:#[\w-]+|<[@#][^<>]*>|the [\w-]+(?: channel| thread)?)"
    r"|:(?:\+1|thumbsup|white_check_mark|point_down):|<(?:[@#!]|https://[\w.-]+\.slack\.com/)[^<>]*>)(?:[\s.,:!]+|$))*",
    re.IGNORECASE,
)
_LONGEST_NOTE = 400
_DEEPEST = 8


class Said(NamedTuple):
    markdown: str
    is_relayed: bool = False  # By an app, or with a comment that may dispute it.
    author: str | None = None  # Of a forwarded message.


def parts_of_message(message: dict[str, Any], names: Mapping[str, str]) -> Iterator[Said]:
    own_words = _text_of(message)
    yield Said(_markdown(own_words, names))
    may_dispute = len(own_words) > _LONGEST_NOTE or not _PASSES_ON.fullmatch(own_words.strip())
    for attachment in objects_in(message.get("attachments")):
        is_message = attachment.get("is_share") or attachment.get("is_msg_unfurl")
        is_preview_of_link = attachment.get("from_url") or attachment.get("original_url")
        if is_message or not is_preview_of_link:
            author = _string(attachment.get("author_name")) if is_message else None
            yield Said(_markdown(_attached(attachment), names), may_dispute or not is_message, author)


def without_emoji(text: str) -> str:
    return _EMOJI.sub("", re.sub(r":(?:\+1|thumbsup):", "+1", text)).strip()


def objects_in(value: Any) -> list[dict[str, Any]]:
    """An export may hold anything where a list of objects belongs."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _text_of(message: dict[str, Any]) -> str:
    """`text` repeats what a person typed into the blocks. Beside an app's blocks, it is only the notification."""
    text, blocks = _string(message.get("text")), objects_in(message.get("blocks"))
    is_typed = all(block.get("type") == "rich_text" for block in blocks)
    if text.strip() and is_typed and text != "This content can't be displayed.":
        return text
    return "\n\n".join(_rendered(block, 0) for block in blocks).strip() or text


def _attached(attachment: dict[str, Any]) -> str:
    shared = [each.get("message") for each in objects_in(attachment.get("message_blocks"))]
    body = _text_of(attachment) or "\n".join(map(_text_of, objects_in(shared)))
    fields = [
        f"{_string(each.get('title'))}: {_string(each.get('value'))}" for each in objects_in(attachment.get("fields"))
    ]
    parts = [_string(attachment.get("pretext")), _string(attachment.get("title")), body, *fields]
    return "\n\n".join(filter(None, parts)) or _string(attachment.get("fallback"))


def _rendered(element: dict[str, Any], depth: int) -> str:
    """A block or a part of one, in the markup of `text`."""
    kind, style = element.get("type"), element.get("style")
    if depth > _DEEPEST or kind in ("actions", "image", "rich_text_quote", "rich_text_preformatted"):
        return ""
    if isinstance(style, dict) and style.get("strike"):
        return ""
    if kind in ("user", "channel"):
        return f"<@{element.get('user_id')}>" if kind == "user" else f"<#{element.get('channel_id')}>"
    children = (
        objects_in([element.get("text")]) + objects_in(element.get("fields")) + objects_in(element.get("elements"))
    )
    parts = [_rendered(child, depth + 1) for child in children]
    if kind == "rich_text_list":
        return "".join(f"• {part}\n" for part in parts)
    if parts:
        # A field is a label over its value.
        return "".join(parts) if kind == "rich_text_section" else "\n".join(parts)
    text = _string(element.get("text")) or _string(element.get("url"))
    if kind == "mrkdwn":
        return re.sub(r"^\*([^*\n:]{1,40}):?\*:?\n(?![•-])", r"\1: ", text)
    text = html.escape(text, quote=False)
    return f"`{text}`" if isinstance(style, dict) and style.get("code") else text


def _markdown(text: str, names: Mapping[str, str]) -> str:
    # Slack's fences needn't stand on lines of their own, so Markdown would never see them close.
    text = _CODE_BLOCK.sub(lambda block: "\n\n" if "\n" in block[1] or block.start() == 0 else f"`{block[1]}`", text)
    # A quotation of someone else is not this speaker's statement.
    text = _STRUCK.sub(lambda found: found["code"] or "", _QUOTED.sub("", text.replace("```", "")))
    return without_emoji(html.unescape(_REFERENCE.sub(lambda found: _resolve(found, names), text)))


def _resolve(reference: re.Match[str], names: Mapping[str, str]) -> str:
    sigil, target, label = reference.groups()
    if sigil == "@":
        return "@" + (names.get(target) or label or target)
    return ("#" if sigil == "#" else "@" if sigil else "") + str(label or target).lstrip("@")


def _string(value: Any) -> str:
    return value if isinstance(value, str) else ""
