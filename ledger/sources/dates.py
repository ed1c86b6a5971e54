"""Dates and times as people spell them."""

import datetime
import re

_MONTH_NAMES = (
    "january jan januar janvier enero janeiro gennaio januari",
    "february feb februar février febrero fevereiro febbraio februari",
    "march mar märz mars marzo março maart",
    "april apr avril abril aprile",
    "may mai mayo maio maggio mei",
    "june jun juni juin junio junho giugno",
    "july jul juli juillet julio julho luglio",
    "august aug août agosto augustus",
    "september sep sept septembre septiembre setembro settembre",
    "october oct oktober octobre octubre outubro ottobre",
    "november nov novembre noviembre novembro",
    "december dec dezember décembre diciembre dezembro dicembre",
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_SPELLINGS = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR} ?[-–/._年년] ?(?P<month>\d\d?) ?[-–/._月월] ?(?P<day>\d\d?)",
        rf"{_DAY}\.?[ -]?(?:of |de )?{_MONTH},?[ -]?(?:de )?{_YEAR}",
        rf"\b{_MONTH}[ -]{_DAY},?[ -]{_YEAR}",
        rf"{_YEAR}[ -]{_MONTH}[ -]{_DAY}",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_DAY}-{_MONTH}-(?P<year>\d\d)",
        rf"\b(?:mon|tue|wed|thu|fri|sat|sun),? {_DAY} {_MONTH} (?P<year>\d\d)(?!:)",
    )
]
_EITHER_ORDER = re.compile(r"(?<![\d/-])(\d\d?)[/-](\d\d?)[/-]((?:19|20)?\d\d)(?![\d/-])")


def find_date(text: str) -> str | None:
    """The date in a short text, in ISO form. 01/02/2026 could be either of two, so it is none."""
    for spelling in _SPELLINGS:
        for found in spelling.finditer(text[:300]):
            month = int(found["month"]) if found["month"].isdigit() else _MONTHS.get(found["month"].lower(), 0)
            if date := _iso(int(found["year"]), month, int(found["day"])):
                return date
    readings = _in_either_order(text)
    return readings[0] if len(readings) == 1 else None


def rival_dates(text: str) -> list[str]:
    """The two that a date like 01/02/2026 may mean. Empty if the text is clear, or has no date."""
    return [] if find_date(text) else _in_either_order(text)


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"


def _in_either_order(text: str) -> list[str]:
    if not (found := _EITHER_ORDER.search(text[:300])):
        return []
    first, second, year = map(int, found.groups())
    return sorted({date for date in (_iso(year, first, second), _iso(year, second, first)) if date})


def _iso(year: int, month: int, day: int) -> str | None:
    try:
        return datetime.date(year if year > 99 else 2000 + year, month, day).isoformat()
    except ValueError:
        return None
