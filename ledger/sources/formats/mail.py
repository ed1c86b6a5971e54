"""An e-mail, as an .eml file. Confluence's "Export to Word" is one too, around a web page."""

import codecs
import email
import email.policy
import email.utils
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage, MIMEPart

from bicameral.ledger.sources.decoding import decode, tidy
from bicameral.ledger.sources.formats import markdown, web_page
from bicameral.ledger.sources.model import Outline, Passage, Role, SourceError

_HEADERS = re.compile(r"\s*((?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*){2,400})")
_MACHINE_HEADER = re.compile(
    r"^(?:mime-version|received|message-id|content-transfer-encoding|content-type):", re.I | re.M
)
_PADDING = re.compile(rb"(^content-[\w-]+:.*?|=|^)[ \t]+$|\A\s+", re.IGNORECASE | re.MULTILINE)
_OLDER_MESSAGE = re.compile(
    r"^(?:-{2,} ?(?:Original|Forwarded) message ?-{2,}|Begin forwarded message:|From: .+\n(?:Sent|Date): .+)",
    re.I | re.M,
)
_QUOTED = re.compile(r"^(?:>.*|On .{5,200}\n?.{0,80}wrote:[ \t]*)$", re.MULTILINE)
_SIGNATURE = re.compile(r"^-- \n.*", re.MULTILINE | re.DOTALL)
_REPLY_MARKS = re.compile(r"^(?:(?:re|fwd?|aw|wg): *)+", re.IGNORECASE)


def recognises(data: bytes, suffix: str) -> bool:
    # Headers are ASCII, so this shows them in any encoding.
    headers = _HEADERS.match(tidy(data[:200_000].decode("ascii", "ignore").replace("\0", "")))
    return bool(headers and (suffix == ".eml" or _MACHINE_HEADER.search(headers[1])))


def read(data: bytes) -> Outline:
    """From its bytes, since each part names its own encoding."""
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = decode(data).encode()
    # The library takes a header with a space after it for another value, and such a line for no blank one.
    data = _PADDING.sub(rb"\1", re.sub(rb"\r\n?", b"\n", data))
    try:
        return _read(email.message_from_bytes(data, policy=email.policy.default))
    except (ValueError, IndexError, AttributeError, RecursionError) as error:  # Its header parser raises these.
        raise SourceError(f"it is a damaged e-mail ({type(error).__name__}); save it again") from None


def _read(message: EmailMessage) -> Outline:
    body = message.get_body(("plain", "html"))
    if body is None and not any(each.get_content_type() == "message/rfc822" for each in message.walk()):
        raise SourceError("it is an e-mail with no text, or an encrypted one; ingest its attachments or its text")
    if (
        body
        and body.get_content_subtype() == "html"
        and not email.utils.parseaddr(str(message["from"] or ""))[1].count("@")
    ):
        return web_page.read(_text_of(body))
    subject = " ".join(str(message["subject"] or "").split())
    outline = Outline(list(_passages(message)), "email", _REPLY_MARKS.sub("", subject) or None)
    for attached in message.iter_attachments():
        if attached.get_content_type() == "message/rfc822":
            outline.passages += _relayed(list(_passages(attached.get_content())))
        elif attached.get_content_maintype() != "image" and (name := attached.get_filename()):
            outline.warnings.append(f"its attachment {tidy(name)[:80]} was not read; save it and ingest it")
    return outline


def _passages(message: EmailMessage) -> Iterator[Passage]:
    body = message.get_body(("plain", "html"))
    if body is None:
        return
    # Under a reply, the thread's earlier messages are history. Under a forward, they are what it brings.
    is_forward = bool(re.match(r"(?i)(?:fwd?|wg):", str(message["subject"] or "")))
    text = _text_of(body)
    if body.get_content_subtype() == "html":
        start = re.search(r"(?i)<blockquote|<div[^>]*(?:gmail_quote|divRplyFwdMsg)", text)
        own, older = (web_page.read(each).passages for each in _parted(text, start))
    else:
        above, below = _parted(text, _OLDER_MESSAGE.search(text))
        own = markdown.read(_SIGNATURE.sub("", _QUOTED.sub("", above))).passages
        older = markdown.read(re.sub(r"(?m)^>+ ?", "", below)).passages
    name, address = email.utils.parseaddr(str(message["from"] or ""))
    date = None
    with suppress(ValueError):
        date = email.utils.parsedate_to_datetime(str(message["date"])).date().isoformat()
    for passage in own:
        passage.speaker = name or address or None
    if is_forward:
        own += _relayed(older)
    for passage in own:
        if passage.role is not Role.CODE:
            passage.date = date
            yield passage


def _parted(text: str, start: re.Match[str] | None) -> tuple[str, str]:
    return (text[: start.start()], text[start.start() :]) if start else (text, "")


def _relayed(passages: list[Passage]) -> list[Passage]:
    for passage in passages:
        passage.is_relayed = True
    return passages


def _text_of(body: MIMEPart) -> str:
    payload = body.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    try:
        text = tidy(data.decode(body.get_content_charset() or "utf-8"))
    except (LookupError, UnicodeError):
        text = decode(data)
    if str(body.get_param("format")).lower() == "flowed":
        joint = "" if str(body.get_param("delsp")).lower() == "yes" else " "
        return re.sub(r"(?<!^--)(?<!\n--) \n(?=[^>\n])", joint, text)
    return text
