"""HTML: published minutes and exported wiki pages."""

import re
from html.parser import HTMLParser

from bicameral.ledger.sources.formats.lines import Line, passages_of
from bicameral.ledger.sources.formats.markdown import table_row
from bicameral.ledger.sources.model import Link, Outline, Passage, Position, Role

_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--.{0,2000}?-->\s*){0,5}<(?:!doctype html|html|head|body|meta)\b"
    r"|\s*<[a-z].{0,5000}?(?<=<)ac:[a-z-]+[ >]|\s*<ac:",  # Confluence's storage format has no head.
    re.IGNORECASE | re.DOTALL,
)
_HIDDEN = frozenset(
    "script style nav template address footer del s strike svg "
    "ac:placeholder ac:adf-attribute ac:adf-fallback ac:task-id ac:task-status ac:plain-text-body".split()
)
_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
_BLOCKS = _HEADINGS | set("p div li ul ol dl dt section blockquote table pre title body ac:adf-node ac:task".split())


def recognises(text: str) -> bool:
    return bool(_START.match(text))


def read(text: str) -> Outline:
    page = _Page()
    # The parser raises on a marked section that it doesn't know. Browsers read every one as a comment.
    page.feed(text.replace("<![", "<!"))
    page.close()
    page.end_block()
    if 'id="title-text"' in text:
        # Confluence puts the name of the space before the page's.
        for heading in page.outline.passages[:1]:
            heading.text = heading.text.partition(" : ")[2] or heading.text
    return page.outline


def _is_hidden(tag: str, attributes: dict[str, str]) -> bool:
    if tag == "ac:parameter":
        return attributes.get("ac:name") != "title"
    is_furniture = attributes.get("id") in ("breadcrumb-section", "footer") or attributes.get("class") in (
        "text-placeholder",
        "page-metadata",
    )
    return tag in _HIDDEN or (
        tag in ("div", "span") and (is_furniture or "line-through" in attributes.get("style", ""))
    )


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.outline = Outline([])
        self._lines: list[Line] = []
        self._block = "p"
        self._list_depth = 0
        self._hidden_by: list[str] = []  # The tag that hides, once more for each of its name inside it.
        self._decision_list_depth: int | None = None
        self._target: str | None = None
        self._columns: list[str] = []
        self._in_row = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if self._hidden_by or _is_hidden(tag, attributes):
            if self._hidden_by[:1] in ([], [tag]):
                self._hidden_by.append(tag)
        elif tag == "time" and (self.get_starttag_text() or "").endswith("/>"):
            self._append(attributes.get("datetime", ""))
        elif self._opens_decision(tag, attributes) and not self._in_row:
            self._open("p")
            self._append("Decision: ")
        elif tag == "tr":
            self.end_block()
            self._in_row = True
        elif tag in ("td", "th") or (tag == "br" and not self._in_row):
            self._lines.append(Line("", self.getpos()[0]))
        elif tag == "a":
            self._target = attributes.get("href")
        elif tag == "code":
            self._append("`")
        elif tag == "dd":
            self._append(": ")
        elif tag in _BLOCKS or tag == "br":
            self._open(tag)
            if "decision-list" in attributes.get("class", ""):
                self._decision_list_depth = self._list_depth

    def handle_endtag(self, tag: str) -> None:
        if self._hidden_by:
            if tag == self._hidden_by[0]:
                self._hidden_by.pop()
        elif tag == "a":
            self._target = None
        elif tag == "code":
            self._append("`")
        elif tag in ("tr", "table") or (not self._in_row and tag != "dt" and tag in _BLOCKS):
            self.end_block()
            if tag == "ul" and self._list_depth == self._decision_list_depth:
                self._decision_list_depth = None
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

    def _opens_decision(self, tag: str, attributes: dict[str, str]) -> bool:
        """Confluence's decision element, as it is exported and as it is stored."""
        is_listed = tag == "li" and self._list_depth == self._decision_list_depth
        return is_listed or (tag == "ac:adf-node" and attributes.get("type") == "decision-item")

    def _open(self, tag: str) -> None:
        if self._in_row or (tag in ("p", "div") and [line.text for line in self._lines] == ["Decision: "]):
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
