"""Reads one source, choosing the format by its content."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from bicameral.ledger.sources import archives
from bicameral.ledger.sources.decoding import decode, digest, parse_json, tidy
from bicameral.ledger.sources.documents import document_of
from bicameral.ledger.sources.formats import (
    asciidoc,
    captions,
    chat_log,
    markdown,
    restructured_text,
    slack_export,
    web_page,
    whisper,
    word,
)
from bicameral.ledger.sources.limits import MAX_TEXT_BYTES, check_size
from bicameral.ledger.sources.model import Document, Outline, Payload, SourceError

_TEXT_FORMATS = (captions, web_page, chat_log, asciidoc, restructured_text)
# A fragment or a short file may not show its markup. Only then does its name count.
_BY_SUFFIX = {
    ".rst": restructured_text.read,
    ".adoc": asciidoc.read,
    ".asciidoc": asciidoc.read,
    ".html": web_page.read,
    ".htm": web_page.read,
}
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{|\]\s*$))')
_UNSUPPORTED = {b"%PDF": "a PDF", b"\xd0\xcf\x11\xe0": "an old or password-protected Office file", b"{\\rtf": "RTF"}


def read_source(data: bytes, path: str) -> Document | Payload:
    """`path` names the source, with forward slashes. It is never opened."""
    for signature, name in _UNSUPPORTED.items():
        if data.startswith(signature):
            raise SourceError(f"it is {name}, which can't be read; export it as .docx, Markdown or text")
    if archives.is_zip(data):
        return _read_word(data, path)
    check_size(len(data), MAX_TEXT_BYTES)
    text = decode(data)
    suffix = PurePosixPath(path).suffix.lower()
    if suffix == ".docx" and not text.strip():
        raise SourceError("it is empty; save it again from Word")
    if _JSON_START.match(text) or (suffix == ".json" and text.lstrip()[:1] in ("{", "[")):
        return _read_json(text, path)
    return document_of(_outline(text, suffix), path, digest(text))


def _outline(text: str, suffix: str) -> Outline:
    recognised = (each.read for each in _TEXT_FORMATS if each.recognises(text))
    outline: Outline = next(recognised, _BY_SUFFIX.get(suffix, markdown.read))(text)
    return outline


def _read_json(text: str, path: str) -> Document | Payload:
    content = parse_json(text)
    if whisper.recognises(content):
        return document_of(whisper.read(content), path, digest(text))
    if slack_export.recognises(content):
        channel = PurePosixPath(path).parent.name or "slack"
        return document_of(slack_export.read(channel, {path: content}, {}), path, digest(text))
    if isinstance(content, dict):
        return Payload(path, content)
    raise SourceError(
        "it is JSON, but not a Whisper transcript, a day of a Slack export or an ingest payload (an object)"
    )


def _read_word(data: bytes, path: str) -> Document:
    archives.check_word_file(data)
    text = tidy(word.as_markdown(data))
    check_size(len(text), MAX_TEXT_BYTES)
    document = document_of(_outline(text, ".docx"), path, digest(text))
    # The lines were those of the Markdown, which nobody can open.
    for passage in document.passages:
        passage.place = passage.place._replace(line=None)
        passage.joints = [(offset, place._replace(line=None)) for offset, place in passage.joints]
    statements = tuple(replace(each, place=each.place._replace(line=None)) for each in document.statements)
    return replace(document, statements=statements)
