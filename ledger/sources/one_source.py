"""Reads one source, choosing the format by its content."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from bicameral.ledger.sources import archives, unread_formats
from bicameral.ledger.sources.decoding import decode, digest, parse_json, tidy
from bicameral.ledger.sources.documents import document_of
from bicameral.ledger.sources.formats import (
    asciidoc,
    captions,
    chat_log,
    mail,
    markdown,
    pdf,
    restructured_text,
    slack_export,
    tables,
    web_page,
    whisper,
    word,
)
from bicameral.ledger.sources.limits import MAX_TEXT_BYTES, check_size
from bicameral.ledger.sources.model import Document, Outline, PayloadFile, SourceError

_TEXT_FORMATS = (captions, web_page, chat_log, asciidoc, restructured_text)
# A fragment or a short file may not show its markup. Only then does its name count.
_BY_SUFFIX = {
    ".rst": restructured_text.read,
    ".adoc": asciidoc.read,
    ".asciidoc": asciidoc.read,
    ".html": web_page.read,
    ".htm": web_page.read,
    ".xhtml": web_page.read,
}
_FENCED = re.compile(r"\s*```(?:json)? *\n([^`]*(?:`(?!``)[^`]*)*)```\s*")
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{|\]\s*$))')


def read_source(data: bytes, path: str, metadata: bytes = b"") -> Document | PayloadFile:
    """`path` names the source, with forward slashes. It is never opened. `metadata` is YAML that describes it."""
    file = PurePosixPath(path)
    suffix = file.suffix.lower()
    unread_formats.refuse_by_signature(data, suffix)
    if re.match(rb"\s*%PDF", data[:1024]):
        markup, warnings = pdf.as_markdown(data)
        document = _read_rewritten(markup, path)
        return replace(document, warnings=(*warnings, *document.warnings))
    if archives.is_zip(data):
        return _read_package(data, path)
    if mail.recognises(data, suffix):
        return _without_lines(document_of(mail.read(data), path, digest(decode(data[:MAX_TEXT_BYTES]))))
    check_size(len(data), MAX_TEXT_BYTES)
    text = decode(data)
    if suffix in (".docx", ".xlsx", ".pdf") and not text.strip():
        raise SourceError("it is empty; save it again")
    if not web_page.recognises(text):
        unread_formats.refuse_by_suffix(suffix)
    # Chat assistants hand JSON over in a fence.
    if (fenced := _FENCED.fullmatch(text)) and _JSON_START.match(fenced[1]):
        return _read_json(fenced[1], path)
    if _JSON_START.match(text) or (suffix == ".json" and text.lstrip()[:1] in ("{", "[", "/")):
        return _read_json(text, path)
    if suffix in (".csv", ".tsv") or tables.recognises(text):
        return document_of(tables.read_csv(text, file.stem), path, digest(text))
    outline = _outline(text, suffix)
    if not metadata:
        return document_of(outline, path, digest(text))
    described = decode(metadata)
    outline.fields = {"kep number": "unknown"} | outline.fields | markdown.parse_fields(described)
    return document_of(outline, path, f"{digest(text)}+{digest(described)}")


def _outline(text: str, suffix: str) -> Outline:
    recognised = (each.read for each in _TEXT_FORMATS if each.recognises(text))
    outline: Outline = next(recognised, _BY_SUFFIX.get(suffix, markdown.read))(text)
    return outline


def _read_json(text: str, path: str) -> Document | PayloadFile:
    content = parse_json(text)
    if whisper.recognises(content):
        return document_of(whisper.read(content), path, digest(text))
    if slack_export.recognises(content):
        channel = PurePosixPath(path).parent.name or "slack"
        return document_of(slack_export.read(channel, {path: content}, {}), path, digest(text))
    if isinstance(content, dict):
        return PayloadFile(path, content)
    raise SourceError(
        "it is JSON, but not a Whisper transcript, a day of a Slack export or an ingest payload (an object)"
    )


def _read_package(data: bytes, path: str) -> Document:
    members = archives.checked_members(data)
    if word.MAIN_PART in members:
        return _read_rewritten(word.as_markdown(data), path)
    if tables.WORKBOOK_PART in members:
        return document_of(tables.read_workbook(data, PurePosixPath(path).stem), path)
    unread_formats.refuse_by_members(members)
    raise SourceError("it is a zip file but not a Word or Excel file; unpack it and ingest the folder")


def _read_rewritten(markup: str, path: str) -> Document:
    text = tidy(markup)
    check_size(len(text), MAX_TEXT_BYTES)
    return _without_lines(document_of(_outline(text, ""), path, digest(text)))


def _without_lines(document: Document) -> Document:
    """They were those of a text that nobody can open."""
    for passage in document.passages:
        passage.relocate(line=None)
    statements = tuple(replace(each, place=each.place._replace(line=None)) for each in document.statements)
    return replace(document, statements=statements)
