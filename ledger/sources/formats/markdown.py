"""Markdown, and plain text, which reads as Markdown with little markup."""

import html
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from bicameral.ledger.sources.formats.lines import Line, passages_of
from bicameral.ledger.sources.labels import field_name
from bicameral.ledger.sources.model import BINDING_LANGUAGE, BindingBlock, Link, Outline, Passage, Position, Role

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"\A\s{0,20}(---|\+\+\+)[ \t]*\n(?=\s*[\w#\"'])(.{0,65536}?)\n\1[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^([\w.-]+) ?[:=][ \t]*(.*)$", re.MULTILINE)
# A rule may be about comments, so one inside a binding block stays.
_COMMENT = re.compile(
    rf"(?P<block>(?P<fence>```|~~~) ?{BINDING_LANGUAGE}\b.{{0,20000}}?(?P=fence))|(?<!`)<!--(?:(?!<!--).)*?-->",
    re.DOTALL,
)
_NOT_TEXT = re.compile(r"\{:[^}]*\}|\[[^\]]+\]: +(?:<?https?://|\.{0,2}/|#|\S+\.md)\S*(?: \".*\")?|\[![A-Z]+\]")
_INCLUSION = re.compile(
    r"^(?:--8<--|\{%-? ?include|\{\{[#<] ?include|\{!).*$|^```\{include\}.*\n(?::.*\n)*```$", re.MULTILINE
)
# A table of a record's status and date may be written in HTML, a row to a line.
_HTML_FIELD = re.compile(
    r"^ *+<tr> *<t[dh]> *(?:<b>|<strong>)?(Status|Date|Created):?(?:</\w+>)? *</t[dh]> *<td> *+"
    r"(?:<(?:b|strong|em|i|code)>)?([^<\n]{1,200}+)(?:</(?:b|strong|em|i|code)> *)?</td> *+(?:</tr>)? *$",
    re.MULTILINE,
)
_END_OF_HEADER = re.compile(r"^(?:##|```|~~~)|\Z", re.MULTILINE)
# PEPs, and the series made after them, open with headers like a mail's.
_HEADERS = re.compile(r"\A[A-Z]{2,5}: \d+\n(?:(?:[\w-]+:|[ \t]+\S).*\n){2,60}")
_VERBATIM = re.compile(
    r"(?<!`)(`{1,3})(?!`)(?P<code>.{1,300}?)\1(?!`)|\\(?P<escaped>[!-/:-@\[-`{-~])|\b__[a-z]+__(?=[.(])"
)
_LINK = re.compile(
    r"(!?)\[((?:[^\[\]]|\[[^\[\]]{0,80}\]){0,600})\]\(<?((?:[^\s()>]|\([^\s()]{0,80}\)){0,2000})>?(?: \"[^\"]*\")?\)"
)
_ANCHOR = re.compile(r" \{#[^{}]{1,200}\}$")
_AUTOLINK = re.compile(r"<(https?://[^\s<>]+)>")
_TAG = re.compile(r"</?(?:a|b|br|details|div|em|font|i|img|kbd|p|span|strong|sub|summary|sup|u)(?: [^<>]{0,300})?/?>")
_STRUCK_QUESTION = re.compile(r"^~~([^~]{1,600}\?[*_]{0,3})~~")
_STRUCK_REQUIREMENT = re.compile(
    r"^[*_]{0,2}~~[*_]{0,2}((?:Requirement(?::| \d)|(?:N?FR|REQ)-\d)[^~]{0,600}?)[*_]{0,2}~~[*_]{0,2}"
)
_BOLD_LEAD = re.compile(r"^(\*\*\w[^*:]{0,40} [^*:]{0,40}\w)\*\* (?=[A-Z][a-z]*(?: \S+){3,80}\.$)")
_STRUCK = re.compile(
    r"~~[^~]{1,600}~~|<(s|del|strike)(?: [^>]{0,200})?>.{1,600}?</\1>|<span [^>]{0,200}line-through.{1,600}?</span>"
)
_BOLD_FIELD = re.compile(r"^(\*\*|__)(Status|Date|Deciders|Authors?)\1 +(?=[^\s:])")
_EMPHASIS = re.compile(r"(?<![\w*])([*_]{1,3})(?![\s*_])([^\n]{1,600}?)(?<![\s*_])\1(?![\w*])")
_STRAY_BOLD = re.compile(r"(?<![\w/*])\*{2,3}(?=[^\s/*])|(?<=[^\s/*])\*{2,3}(?![\w/*])")
_ENTITY = re.compile(r"&#?\w{2,8};")
_HELD = re.compile("\0(\\d+)\0")


def read(text: str) -> Outline:
    fields, body = split_front_matter(text)
    body = _COMMENT.sub(lambda found: found["block"] or "\n" * found[0].count("\n"), body)
    body, inclusions = _INCLUSION.subn(lambda found: "\n" * found[0].count("\n"), body)
    # Further down, such a table is about something else.
    end = next(_END_OF_HEADER.finditer(body)).start()
    body = _HTML_FIELD.sub(r"\1: \2", body[:end]) + body[end:]
    tokens = _parser().parse(body)
    blocks = [BindingBlock(each.content, each.map[0] + 1) for each in tokens if each.map and _is_binding_block(each)]
    return Outline(list(_passages(tokens)), fields=fields, bindings=blocks, includes_another=inclusions > 0)


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The fields, and the text with blank lines in their place."""
    if found := _HEADERS.match(text):
        pairs = _FIELD.findall(re.sub(r"\n[ \t]+", " ", found[0]))
        fields = {field_name(name): plain_line(value, 0).text for name, value in pairs if value}
    else:
        found = _FRONT_MATTER.match(text)
        fields = parse_fields(found[2]) if found else {}
    return (fields, "\n" * found[0].count("\n") + text[found.end() :]) if found and fields else ({}, text)


def plain_line(markup: str, number: int) -> Line:
    markup = _ANCHOR.sub("", markup.strip().removesuffix("\\"))
    if _NOT_TEXT.fullmatch(markup):
        return Line("", number)
    held: list[str] = []
    links: list[Link] = []

    def hold(found: re.Match[str]) -> str:
        held.append(f"`{found['code'].strip()}`" if found["code"] else found["escaped"] or found[0])
        return f"\0{len(held) - 1}\0"

    def finish(text: str) -> str:
        text = _STRAY_BOLD.sub("", _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", text)))
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        return _HELD.sub(lambda found: held[int(found[1])], text).strip()

    def unlink(found: re.Match[str]) -> str:
        if found[1]:
            return ""
        links.append(Link(finish(found[2]), found[3]))
        return found[2]

    text = _AUTOLINK.sub(r"\1", _LINK.sub(unlink, _VERBATIM.sub(hold, markup)))
    # These say by their looks alone what plain text must spell out: a closed question, an entry's heading, a removal.
    text = _BOLD_LEAD.sub(r"\1:** ", _STRUCK_QUESTION.sub(r"[x] \1", text))
    text = _BOLD_FIELD.sub(r"\2: ", _STRUCK_REQUIREMENT.sub(r"[removed] \1", text))
    text = _TAG.sub(lambda tag: " " if tag[0].startswith("<br") else "", _STRUCK.sub("", text))
    return Line(finish(text), number, tuple(links))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Only blocks are parsed, so that each line of a paragraph keeps its number. Notes indent at will: that isn't code.
    options = {"html": False, "maxNesting": 40}
    return MarkdownIt("commonmark", options).enable("table").disable(["code", "reference", "inline", "text_join"])


def parse_fields(block: str) -> dict[str, str]:
    import yaml

    try:
        loaded = yaml.load(block, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        loaded = None
    if not isinstance(loaded, dict):
        loaded = {name: value.strip("\"' ") for name, value in _FIELD.findall(block)}
    fields = {}
    for name, value in loaded.items():
        parts = [part.strip() for part in (value if isinstance(value, list) else [value]) if isinstance(part, str)]
        if (joined := ", ".join(parts)) not in ("", "null", "~"):
            fields[field_name(name)] = joined
    return fields


def _passages(tokens: list["Token"]) -> Iterator[Passage]:
    depth, role = 0, Role.PARAGRAPH
    columns: list[str] = []
    cells: list[Line] = []
    for index, token in enumerate(tokens):
        number = token.map[0] + 1 if token.map else 0
        opener = tokens[index - 1]
        if token.type in ("list_item_open", "list_item_close"):
            depth += token.nesting
            role = Role.ITEM if token.nesting > 0 else Role.PARAGRAPH
        elif token.type == "fence" and not _is_binding_block(token):
            yield Passage(token.content, Position(number), Role.CODE, depth)
        elif token.type == "table_open":
            columns = []
        elif token.type == "tr_close":
            yield table_row(columns, cells)
            columns, cells = columns or [cell.text.lower() for cell in cells], []
        elif token.type != "inline":
            continue
        elif opener.type in ("th_open", "td_open"):
            cells.append(plain_line(token.content, number))
        elif opener.type == "heading_open":
            # A rule typed right under a paragraph makes a heading of its last line at most.
            *above, heading = _lines(token.content, number)
            yield from passages_of(above, Role.PARAGRAPH, depth)
            yield Passage(heading.text, Position(heading.number), Role.HEADING, int(opener.tag[1]), links=heading.links)
        else:
            yield from passages_of(_lines(token.content, number), role, depth)
            role = Role.PARAGRAPH


def _is_binding_block(token: "Token") -> bool:
    return token.type == "fence" and token.info.lower().split()[:1] == [BINDING_LANGUAGE]


def table_row(columns: list[str], cells: list[Line]) -> Passage:
    """With no columns yet, this is the head row, which has no cells by name."""
    return Passage(
        " | ".join(cell.text for cell in cells),
        Position(cells[0].number),
        Role.ROW,
        cells={column: cell.text for column, cell in zip(columns, cells, strict=False)},
        links=tuple(link for cell in cells for link in cell.links),
    )


def _lines(content: str, first: int) -> list[Line]:
    return [plain_line(line, number) for number, line in enumerate(content.split("\n"), first)]
