"""HTML: published minutes and exported wiki pages."""

import re
from html.parser import HTMLParser

from bicameral.ledger.sources.formats.lines import Line, passages_of
from bicameral.ledger.sources.formats.markdown import table_row
from bicameral.ledger.sources.model import Link, Outline, Passage, Position, Role

_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.{0,2000}?-->\s*){0,5}<(?:!doctype html|html|head|body|meta)\b", re.I | re.S
)
_HIDDEN = frozenset(["script", "style", "nav", "template", "address", "footer", "del", "s", "svg"])
_BLOCKS = frozenset(
    ["p", "div", "li", "ul", "ol", "dl", "dt", "section", "blockquote", "table", "pre", "title", "body"]
)
_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))


def recognises(text: str) -> bool:
    return bool(_START.match(text))


def read(text: str) -> Outline:
    page = _Page()
    # The parser raises on a marked section that it doesn't know. Browsers read every one as a comment.
    page.feed(text.replace("<![", "<!"))
    page.close()
    page.end_block()
    return page.outline


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.outline = Outline([])
        self._lines: list[Line] = []
        self._block = "p"
        self._list_depth = 0
        self._hidden_by: str | None = None
        self._target: str | None = None
        self._columns: list[str] = []
        self._in_row = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hidden_by or tag in _HIDDEN:
            self._hidden_by = self._hidden_by or tag
        elif tag == "tr":
            self.end_block()
            self._in_row = True
        elif tag in ("td", "th") or (tag == "br" and not self._in_row):
            self._lines.append(Line("", self.getpos()[0]))
        elif tag == "a":
            self._target = dict(attrs).get("href")
        elif tag == "code":
            self._append("`")
        elif tag == "dd":
            self._append(": ")
        elif tag in _BLOCKS or tag in _HEADINGS or tag == "br":
            self._open(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._hidden_by:
            self._hidden_by = None if tag == self._hidden_by else self._hidden_by
        elif tag == "a":
            self._target = None
        elif tag == "code":
            self._append("`")
        elif tag in ("tr", "table") or (not self._in_row and tag != "dt" and (tag in _BLOCKS or tag in _HEADINGS)):
            self.end_block()
            self._list_depth = max(0, self._list_depth - (tag in ("ul", "ol")))

    def handle_data(self, data: str) -> None:
        if self._hidden_by:
            return
        if self._block == "pre":
            self._lines += [Line(line, number) for number, line in enumerate(data.split("\n"), self.getpos()[0])]
        elif self._lines or data.strip():
            self._append(data)

    def end_block(self) -> None:
        lines = [line._replace(text=" ".join(line.text.split())) for line in self._lines]
        text = " ".join(line.text for line in lines).strip()
        if text and self._in_row:
            self.outline.passages.append(table_row(self._columns, lines))
            self._columns = self._columns or [line.text.lower() for line in lines]
        elif text and self._block == "title":
            self.outline.fields["page title"] = text
        elif text and self._block in _HEADINGS:
            self.outline.passages.append(Passage(text, Position(lines[0].number), Role.HEADING, int(self._block[1])))
        else:
            role = Role.ITEM if self._block == "li" else Role.PARAGRAPH
            self.outline.passages += passages_of(lines, role, self._list_depth)
        self._lines, self._block, self._in_row = [], "p", False

    def _open(self, tag: str) -> None:
        if self._in_row:
            self._append(" ")
        elif self._lines or self._block != "li" or tag not in ("p", "div"):
            self.end_block()
            self._block = tag
            self._list_depth += tag in ("ul", "ol")
            self._columns = [] if tag == "table" else self._columns

    def _append(self, text: str) -> None:
        line = self._lines.pop() if self._lines else Line("", self.getpos()[0])
        links = (Link(" ".join(text.split()), self._target),) if self._target and text.strip() else ()
        self._lines.append(Line(line.text + text, line.number, line.links + links))
