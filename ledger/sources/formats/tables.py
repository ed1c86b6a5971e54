"""A decision log kept as a spreadsheet: CSV, or .xlsx. It reads as the same table would in Markdown."""

import csv
import datetime
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple

from bicameral.ledger.sources.dates import rival_dates
from bicameral.ledger.sources.formats.lines import Line
from bicameral.ledger.sources.formats.markdown import table_row
from bicameral.ledger.sources.labels import Topic, topic_of
from bicameral.ledger.sources.model import NotASource, Outline, Passage, Position, Role, SourceError

WORKBOOK_PART = "xl/workbook.xml"

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEAD = 20
_MOST_ROWS, _MOST_COLUMNS = 20_000, 100
_NAMES_THE_TEXT = {
    "Decisions": re.compile(
        r"(?:\w+ )?decisions?(?: (?:description|details?|summary|statement|text|title|made|taken))?"
    ),
    "Requirements": re.compile(r"requirements?(?: (?:description|statement|text))?"),
    "Open questions": re.compile(r"open questions?"),
}
_MAY_HOLD_THE_TEXT = re.compile(r"title|description|summary|statement")
_END = "end"
_DAY_ZERO = datetime.date(1899, 12, 30)
_NO_LOG = "it is a table with no column of decisions; name that column Decision"


class _Sheet(NamedTuple):
    name: str
    rows: list[list[Line]]


def recognises(text: str) -> bool:
    """Without its name to tell: a head row that names a Decision column, over a row as wide."""
    lines = [line for line in text[:4000].split("\n") if line.strip()][:4]
    for delimiter in ",;\t":
        for head, below in pairwise(lines):
            cells = [_column(cell.strip('" ')) for cell in head.split(delimiter)]
            is_head = "decision" in cells and all(len(cell) < 30 and ":" not in cell for cell in cells)
            if is_head and 2 <= head.count(delimiter) <= below.count(delimiter):
                return True
    return False


def read_csv(text: str, name: str) -> Outline:
    """The delimiter is the one that gives a head row: a title above it, or prose in the cells, misleads any guess."""
    try:
        sheets = [_Sheet(name, list(islice(_csv_rows(text, each), _ROWS_ABOVE_HEAD))) for each in _DELIMITERS]
        widths = [len(sheet.rows[head[0]]) if (head := _head_of(sheet)) else 0 for sheet in sheets]
        delimiter = _DELIMITERS[widths.index(max(widths))]
        return _outline([_Sheet(name, _all_rows(text, delimiter) if max(widths) else [])])
    except csv.Error as error:
        raise SourceError(f"it is not valid CSV ({error}); export it again") from None


def read_workbook(data: bytes, name: str) -> Outline:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions that it drops.
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            shown = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            sheets = [
                _Sheet(f"{name if len(shown) == 1 else ''} {sheet.title}", list(_sheet_rows(sheet))) for sheet in shown
            ]
    except Exception as error:  # The zip, XML and workbook layers each raise their own.
        raise SourceError(f"it is a damaged Excel file ({type(error).__name__}); save it again from Excel") from None
    return _outline(sheets)


def _all_rows(text: str, delimiter: str) -> list[list[Line]]:
    # A quotation that is never closed swallows the rows below it, and the mark of the end.
    *rows, last = (row for row in _csv_rows(f"{text}\n\n{_END}", delimiter) if row)
    if [cell.text for cell in last] != [_END]:
        raise SourceError(f"the quotation mark on line {last[0].number} is never closed; close it or export it again")
    return rows


def _csv_rows(text: str, delimiter: str) -> Iterator[list[Line]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        yield [Line(" ".join(cell.split()), line) for cell in cells]
        line = reader.line_num + 1


def _sheet_rows(sheet: Any) -> Iterator[list[Line]]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    for number, cells in enumerate(sheet.iter_rows(max_row=_MOST_ROWS + 1, max_col=_MOST_COLUMNS), 1):
        yield [Line("" if cell.value is None or cell.font.strike else _shown(cell.value), number) for cell in cells]


def _shown(value: object) -> str:
    return value.isoformat()[:10] if isinstance(value, datetime.date) else " ".join(str(value).split())


def _outline(sheets: Iterable[_Sheet]) -> Outline:
    outline = Outline([], "table")
    for sheet in sheets:
        if not (head := _head_of(sheet)):
            continue
        start, heading = head
        columns = [_column(cell.text) for cell in sheet.rows[start]]
        width = max(index for index, column in enumerate(columns, 1) if column)
        outline.passages.append(Passage(heading, Position(sheet.rows[start][0].number), Role.HEADING, 1))
        for row in sheet.rows[start + 1 :]:
            if not any(cell.text for cell in row) or [_column(cell.text) for cell in row[:width]] == columns[:width]:
                continue
            if row[0].number > _MOST_ROWS:
                raise SourceError(f"it has over {_MOST_ROWS:,} rows, which is the limit; split it")
            if any(cell.text for cell in row[len(columns) :]):
                outline.warnings.append(
                    f"line {row[0].number} has more cells than the head row, so it was left out; quote its text"
                )
            else:
                outline.passages.append(table_row(columns[:width], list(map(_with_date, columns[:width], row))))
    if not outline.passages:
        raise NotASource(_NO_LOG)
    outline.warnings += islice(_unclear_dates(outline.passages), 1)
    return outline


def _head_of(sheet: _Sheet) -> tuple[int, str] | None:
    """Which row names the columns, and the heading that the table would stand under."""
    rows = [[_column(cell.text) for cell in row if cell.text] for row in sheet.rows[:_ROWS_ABOVE_HEAD]]
    is_one_column = all(len(cells) < 2 for cells in rows)
    above = sheet.name
    for index, cells in enumerate(rows):
        if len(cells) > 1 or is_one_column:
            for heading, name in _NAMES_THE_TEXT.items():
                if any(map(name.fullmatch, cells)):
                    return index, heading
            if re.search(r"(?i)decision|(?<![a-z])adrs?(?![a-z])", above) and any(
                map(_MAY_HOLD_THE_TEXT.fullmatch, cells)
            ):
                return index, "Decisions"
        above += " " + " ".join(cells)
    return None


def _column(text: str) -> str:
    name = re.sub(r"[_\s]+", " ", text).strip(" *:?").lower()
    return (
        "decision"
        if " " not in name and topic_of(name) is Topic.DECISIONS and not name.startswith(("resol", "agree", "decided"))
        else name
    )


def _with_date(column: str, cell: Line) -> Line:
    """A date that lost its format is saved as a count of days."""
    if not ("date" in column.split() and re.fullmatch(r"[345]\d{4}(?:\.\d+)?", cell.text)):
        return cell
    return cell._replace(text=_shown(_DAY_ZERO + datetime.timedelta(days=int(cell.text[:5]))))


def _unclear_dates(passages: list[Passage]) -> Iterator[str]:
    for passage in passages:
        for column, cell in passage.cells.items():
            if "date" in column and (readings := rival_dates(cell)):
                yield (
                    f"the date on line {passage.place.line}, {cell}, is {' or '.join(readings)}; "
                    "write dates that way to have them recorded"
                )
