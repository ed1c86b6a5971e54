"""AsciiDoc, rewritten line for line as Markdown."""

import re

from bicameral.ledger.sources.formats import markdown
from bicameral.ledger.sources.labels import field_name
from bicameral.ledger.sources.model import BINDING_LANGUAGE, Outline

_HEADING = re.compile(r"^(={1,6}) +(?=\w)", re.MULTILINE)
_ATTRIBUTE = re.compile(r":([\w-]+):\s*(.*)")
_ITEM = re.compile(r"^(\*{1,5}|\.{1,5}) +")
_LINK = re.compile(
    r"(?:(?:xref|link):|(?=https?://))([^\s\[]{1,500})\[([^\]]{0,300})\]|<<([^,>]{1,200})(?:, ?([^>]{1,200}))?>>"
)
_BINDING_STYLE = re.compile(rf'\[(?:source)?[^,\]]*, ?"?{BINDING_LANGUAGE}"?(?:,[^\]]*)?\]', re.IGNORECASE)
_STRUCK = re.compile(r"\[\.?(?:line-through|strike|del)\](##?|\*)(.{1,600}?)\1")
_NOT_TEXT = re.compile(r"//.*|\[[^\]]*\]\]?|\+|[=*_]{4,}|--|\w+::\S*\[.*\]")


def recognises(text: str) -> bool:
    return len(_HEADING.findall(text)) > max(1, len(re.findall(r"^#{1,6} ", text, re.MULTILINE)))


def read(text: str) -> Outline:
    fields, body = markdown.split_front_matter(text)
    rewritten: list[str] = []
    delimiter = language = ""
    for line in map(str.rstrip, body.split("\n")):
        if delimiter:
            rewritten.append("~~~~" if line == delimiter else line)
            delimiter = "" if line == delimiter else delimiter
        elif opened := re.fullmatch(r"(-{4,}|\.{4,}|/{4,})|(```)(\w*)", line):
            delimiter = opened[1] or opened[2]
            rewritten.append(f"~~~~{opened[3] or language}")
        elif attribute := _ATTRIBUTE.fullmatch(line):
            fields[field_name(attribute[1])] = attribute[2]
            rewritten.append("")
        else:
            rewritten.append("" if _NOT_TEXT.fullmatch(line) else _as_markdown(line, fields))
        if not re.match(r"\.\w", line):  # A block's title may stand between its style and its delimiter.
            language = BINDING_LANGUAGE if _BINDING_STYLE.fullmatch(line) else ""
    outline = markdown.read("\n".join(rewritten))
    outline.fields, outline.includes_another = fields, "\ninclude::" in text
    return outline


def _as_markdown(line: str, attributes: dict[str, str]) -> str:
    line = re.sub(r"\{([\w-]+)\}", lambda name: attributes.get(field_name(name[1]), name[0])[:200], line)
    line = _STRUCK.sub(r"~~\2~~", line)
    line = _LINK.sub(lambda link: f"[{link[2] or link[4] or link[1] or link[3]}]({link[1] or link[3]})", line)
    line = _HEADING.sub(lambda heading: "#" * len(heading[1]) + " ", line)
    line = re.sub(
        r"^\| ?([\w ]{1,30}?) ?\| ?([^|]+)$|^([\w ]{1,30}):: ", lambda m: f"{m[1] or m[3]}: {m[2] or ''}", line
    )
    return _ITEM.sub(lambda item: "  " * (len(item[1]) - 1) + "- ", line)
