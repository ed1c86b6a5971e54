"""A PDF with text, rewritten as Markdown. Its headings are told by their type, since a PDF marks none."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from bicameral.ledger.sources.formats.word import markdown_table
from bicameral.ledger.sources.model import SourceError

if TYPE_CHECKING:
    from pdfplumber.page import Page

_MOST_PAGES = 500
_MOST_CROSSINGS = 4000
_SAME_RULE = 3  # In points. The library takes nearer lines for one.
_MARGIN = 0.08  # Of a page's height, where running heads and page numbers stand.
_COLUMN_GAP = 1.5  # In letter heights. No space between words is so wide.
_LEFT_OUT = "its text in columns, or in a table with no ruled lines, was left out; export its original as .docx"
_UNMAPPED = re.compile(r"\(cid:\d+\)|\ufffd")
_BULLET = re.compile(r"^(?:[•◦▪●○■\uf0a7\uf0b7]|\(cid:\d+\)(?= ))[\u200b ]*")
_STARTS_ITEM = re.compile(r"- |\d{1,3}[.)] ")
_PAGE_NUMBER = re.compile(r"(?i)(?:page )?\d+(?: ?(?:/|of) ?\d+)?")


class _Line(NamedTuple):
    text: str
    top: float
    size: int = 0
    is_bold: bool = False
    left: float = 0
    right: float = 0
    is_in_margin: bool = False
    is_in_columns: bool = False
    rows: tuple[tuple[str, ...], ...] = ()  # A ruled table stands among the lines, at its top.


def as_markdown(data: bytes) -> tuple[str, list[str]]:
    """With a warning of what was left out."""
    lines = _with_tables_whole(_without_running_heads(_pages(data)))
    text = " ".join(line.text for line in lines)
    if not text:
        raise SourceError("it is a PDF with no text, as a scan is; run OCR on it first")
    if len(_UNMAPPED.findall(text)) * 5 > len(text.split()):
        raise SourceError("it is a PDF whose fonts don't say which letters they draw; export its original as .docx")
    sizes = Counter(line.size for line in lines if not line.rows for _ in line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    # On a single page, only its small type shows a running head.
    lines = [line for line in lines if not (line.is_in_margin and line.size < body_size * 0.85)]
    legible = list(_without_columns(lines, body_size))
    warnings = [_LEFT_OUT] if len(legible) < len(lines) else []
    return _UNMAPPED.sub("\ufffd", "".join(_blocks(legible, body_size)).lstrip()), warnings


def _pages(data: bytes) -> list[list[_Line]]:
    import pdfplumber
    from pdfminer.pdfdocument import PDFEncryptionError

    for library in ("pdfminer", "pdfplumber"):
        logging.getLogger(library).setLevel(logging.CRITICAL)  # They log each fault that they get round.
    try:
        with pdfplumber.open(io.BytesIO(data)) as document:
            if len(document.pages) <= _MOST_PAGES:
                return [_lines(page) for page in document.pages]
    except Exception as error:  # A damaged file can fail anywhere in the parser.
        if isinstance(error.__context__, PDFEncryptionError):
            raise SourceError("it is a PDF with a password; save a copy without one") from None
        raise SourceError("it is a damaged PDF; export it again") from None
    raise SourceError(f"it is a PDF of over {_MOST_PAGES} pages, which is the limit; split it")


def _lines(page: "Page") -> list[_Line]:
    lines, rest = [], page
    tables = [] if _is_a_drawing(page) else page.find_tables()
    for table in tables:
        rows = tuple(tuple(" ".join((cell or "").split()) for cell in row) for row in table.extract())
        # A box around a note or around code is found as a table too.
        if len(rows) > 1 and sum(sum(map(bool, row)) > 1 for row in rows) * 2 >= len(rows):
            lines.append(_Line(" ".join(cell for row in rows for cell in row), table.bbox[1], rows=rows))
            rest = rest.outside_bbox(table.bbox, strict=False)
    lines += [_line(each, page.height) for each in rest.extract_text_lines(x_tolerance_ratio=0.15)]
    page.close()
    return sorted(lines, key=lambda line: line.top)


def _is_a_drawing(page: "Page") -> bool:
    """A chart's grid has more crossings than any table, and looking for cells among them takes minutes."""
    across = {round(edge["top"] / _SAME_RULE) for edge in page.horizontal_edges}
    down = {round(edge["x0"] / _SAME_RULE) for edge in page.vertical_edges}
    return len(across) * len(down) > _MOST_CROSSINGS


def _line(found: dict[str, Any], page_height: float) -> _Line:
    letters = [each for each in found["chars"] if each["text"].strip()] or found["chars"]
    size = Counter(round(each["size"]) for each in letters).most_common(1)[0][0]
    text = _BULLET.sub("- ", " ".join(found["text"].split()))
    # A tab follows an item's mark, or a label.
    first = len(marked[0].strip()) if (marked := _STARTS_ITEM.match(text)) else 0
    gaps = (after["x0"] - before["x1"] for before, after in pairwise(letters[first:]) if before["text"] != ":")
    return _Line(
        text,
        found["top"],
        size,
        all("bold" in each["fontname"].lower() for each in letters),
        found["x0"],
        found["x1"],
        is_in_margin=not _MARGIN < found["top"] / (page_height or 1) < 1 - _MARGIN,
        is_in_columns=any(gap > _COLUMN_GAP * size for gap in gaps),
    )


def _without_columns(lines: list[_Line], body_size: int) -> Iterator[_Line]:
    """Read across, they would run cells together. A table's rows go on to the next heading, whatever their gaps."""
    is_in_table = False
    for line in lines:
        is_heading = line.size > body_size * 1.1 or (line.is_bold and not line.is_in_columns)
        is_in_table = not is_heading and (is_in_table or (line.is_bold and line.is_in_columns))
        if line.rows or is_heading or not (is_in_table or line.is_in_columns):
            yield line


def _with_tables_whole(lines: list[_Line]) -> list[_Line]:
    """A table that runs over a page goes on there, with or without its head row."""
    joined: list[_Line] = []
    for line in lines:
        above = joined[-1] if joined else None
        if above and above.rows and line.rows and len(above.rows[0]) == len(line.rows[0]):
            joined[-1] = above._replace(rows=above.rows + tuple(row for row in line.rows if row != above.rows[0]))
        else:
            joined.append(line)
    return joined


def _without_running_heads(pages: list[list[_Line]]) -> list[_Line]:
    def shape(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.top)

    repeats = Counter(shape(line) for page in pages for line in page if line.is_in_margin)
    return [
        line
        for page in pages
        for line in page
        if not (
            line.is_in_margin and (repeats[shape(line)] > 1 or line.is_in_columns or _PAGE_NUMBER.fullmatch(line.text))
        )
    ]


def _blocks(lines: list[_Line], body_size: int) -> Iterator[str]:
    """Each line, after what parts it from the one before."""
    larger = sorted({line.size for line in lines if line.size > body_size * 1.1}, reverse=True)
    body = [line for line in lines if line.size == body_size]
    left, right = min((line.left for line in body), default=0), max((line.right for line in body), default=0)
    above: _Line | None = None
    for line in lines:
        is_heading = line.size in larger or (line.is_bold and len(line.text) < 60 and line.text[-1] not in ".:")
        if line.rows:
            yield f"\n\n{markdown_table(line.rows)}"
        elif above and line.size in larger and above.size == line.size and 0 < line.top - above.top < 1.5 * line.size:
            yield " " + line.text
        elif above and not above.rows and _wraps(above, line, right):
            yield line.text if re.search(r"\w-$", above.text) else " " + line.text
        elif is_heading:
            yield f"\n\n{'#' * min([*larger, line.size].index(line.size) + 1, 6)} {line.text}"
        else:
            # Browsers draw their bullets, so only its indentation shows an item.
            is_listed = body_size < line.left - left < 5 * body_size and not _STARTS_ITEM.match(line.text)
            yield f"\n\n- {line.text}" if is_listed else f"\n\n{line.text}"
        above = line


def _wraps(above: _Line, line: _Line, right: float) -> bool:
    """Whether the line goes on from the one above, where its first word had no room."""
    if above.size != line.size or _STARTS_ITEM.match(line.text) or above.is_bold != line.is_bold:
        return False
    first_word = (line.right - line.left) * (len(line.text.split()[0]) + 2) / len(line.text)
    is_full = above.right + first_word * 1.3 >= right and len(above.text) > 20
    gap = line.top - above.top
    if line.text[0].islower() and not above.text.endswith((".", ":")):
        return is_full or 0 < gap < 1.7 * line.size
    is_labelled = re.match(r"[A-Z][\w #-]{1,24}: ", line.text)
    return (
        is_full
        and 0 < gap < 1.7 * line.size
        and len(above.text) > 60
        and not is_labelled
        and line.left >= above.left - 1
    )
