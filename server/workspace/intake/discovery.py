"""Finding the sources that a repository keeps, for an ingest with no path."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bicameral.ledger.events import Json
from bicameral.ledger.ledger import Ledger
from bicameral.ledger.sources.folders import is_passed_over, read_path
from bicameral.ledger.sources.model import Document, Kind, Standing
from bicameral.ledger.sources.statements.instructions import is_instruction_file
from bicameral.ledger.sources.statements.specs import is_archived_change, is_working_file
from bicameral.ledger.sources.succession import folder_of, record_path
from bicameral.locator.checkout import Checkout
from bicameral.locator.files import has_link_on_the_way
from bicameral.locator.path_kinds import is_test

NO_SOURCES = (
    "Found no ADRs, RFCs, specs, decision logs, meeting notes or agents' instructions in this repository. "
    'Name a source, as in `bicameral ingest NOTES.md`, or record a decision with `bicameral add "TEXT"`.'
)

_MARKUP = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc")
_DOCUMENTS = (*_MARKUP, ".txt", ".docx", ".pdf", ".csv", ".xlsx", ".eml", ".vtt", ".srt")
_SAMPLES = re.compile(r"(?i)(?:^|/)(?:examples?|samples?|(?:\w+_)?templates?|fixtures?|demo|third[_-]party)/")
# `loan_decisions.csv` is a program's data.
_OF_A_TEAM = r"(?:(?:architectur\w+|design|tech\w*|engineering|product|project|team|key)[ _-])?"
_GUIDES = ("readme", "contributing", "index", "help")
_TITLE_OF_A_SOURCE = re.compile(r"(?i)\b(?:prd|product requirements|decision log|minutes|meeting notes)\b|decisions$")
# The group `place` is the folder to show. Without it, the file is shown.
_PLACES = [
    (kind, re.compile(pattern, re.IGNORECASE))
    for kind, pattern in (
        ("specs", r"(?P<place>(?:.*/)?(?:\.kiro/specs|openspec/(?:specs|changes)|specs(?=/\d{3,}-)))/.+\.md"),
        ("ADRs", r"(?P<place>(?:.*/)?(?:\d+[_-])?(?:adrs?|(?:[a-z]+[_-])?decision(?:s|[_-](?:records?|logs?))))/.+"),
        ("RFCs", r"(?P<place>(?:.*/)?(?:rfcs?|keps|peps))/.+\.(?:md|rst|adoc)"),
        (
            "decision log",
            rf"(?:.*/)?(?:{_OF_A_TEAM}decisions|(?:[a-z]+[ _-])?(?:decision[ _-]?(?:log|register)|adrs?))\.\w+",
        ),
        ("PRDs", r"(?P<place>(?:.*/)?prds?)/.+|(?:.*/)?(?:[^/]*[ _.-])?prd(?:[ _.-][^/]*)?\.\w+"),
        ("meeting notes", r"(?P<place>(?:.*/)?(?:meetings|meeting[ _-]?(?:notes|minutes)|minutes))/.+"),
    )
]
_NUMBERED = re.compile(r"(?:(?:adr|rfc|[kp]ep)[ _-]?\d|\d{2,}[ _-])", re.IGNORECASE)


class SourcePlace(NamedTuple):
    path: str  # a folder, or one file
    kind: str
    files: int

    def to_json(self) -> Json:
        return self._asdict()


class Discovered(NamedTuple):
    files: list[Path]
    places: list[SourcePlace]


def discover(checkout: Checkout, ledger: Ledger) -> Discovered:
    """Among the files that git doesn't ignore. Guides and READMEs are left out: their `must` decides nothing."""
    found = dict(_sources(checkout, ledger))
    return Discovered(
        [Path(path) for path in found], [SourcePlace(*place, count) for place, count in Counter(found.values()).items()]
    )


def document_at(root: Path, path: str) -> Document | None:
    """For a file that the user didn't name, so no link is followed."""
    reading = next(read_path(root / path, path), None) if _is_plain_file(root / path) else None
    return reading if isinstance(reading, Document) else None


def _sources(checkout: Checkout, ledger: Ledger) -> Iterator[tuple[str, tuple[str, str]]]:
    ingested = {last.path for last in ledger.sources.values() if last.path}
    places: dict[str, tuple[str, str]] = {path: (path, "ingested before") for path in ingested}
    numbered: dict[str, Document] = {}
    for path in checkout.list_files():
        place = _place_of(path)
        if place and (not _is_guide_to(place[0], path) or _says_what_it_is(document_at(checkout.root, path))):
            places[path] = place
        elif not place and (record := _numbered_record(checkout, path)):
            numbered[path] = record
    # A numbered series may be kept in a folder of any name, but so are blog posts and lessons.
    series = {folder_of(path) for path, document in numbered.items() if _is_surely_a_record(document)}
    for path, document in numbered.items():
        if folder_of(path) in series:
            places[path] = folder_of(path), f"{document.source_type.upper()}s"
    return ((path, places[path]) for path in sorted(places) if _is_plain_file(checkout.root / path))


def _place_of(path: str) -> tuple[str, str] | None:
    if is_instruction_file(path):
        return (path, "agents' instructions") if _is_own(path) else None
    if path.lower().endswith(_DOCUMENTS) and not (is_working_file(path) or is_archived_change(path)):
        for kind, pattern in _PLACES:
            # To the locator, `specs` is a folder of tests.
            if (found := pattern.fullmatch(path)) and _is_own(
                re.sub(r"(?:^|/)specs/.*", "/x", path) if kind == "specs" else path
            ):
                return found.groupdict().get("place") or path, kind
    return None


def _is_own(path: str) -> bool:
    """Not a sample, a fixture or a copy of another project. Only folders tell: an ADR may be about tests."""
    return not (is_passed_over(path) or _SAMPLES.search(path) or is_test(str(PurePosixPath(path).with_name("x.md"))))


def _numbered_record(checkout: Checkout, path: str) -> Document | None:
    may_be_one = path.endswith(_MARKUP) and _is_own(path) and _NUMBERED.match(record_path(path).name)
    document = document_at(checkout.root, path) if may_be_one else None
    return document if document and document.is_record and document.statements else None


def _is_guide_to(place: str, path: str) -> bool:
    """A folder's own README. `prd` may be short for production, and `decisions` a package."""
    file = PurePosixPath(path)
    return file.stem.lower() in _GUIDES and str(file.parent) == place


def _says_what_it_is(document: Document | None) -> bool:
    return bool(document and (document.is_record or _TITLE_OF_A_SOURCE.search(document.title or "")))


def _is_surely_a_record(document: Document) -> bool:
    if not document.of_kind(Kind.DECISION):
        return False
    has_status = any(each.standing is not Standing.STATED for each in document.statements)
    return has_status or document.source_type != "adr" or PurePosixPath(document.path).name.lower().startswith("adr")


def _is_plain_file(file: Path) -> bool:
    return not has_link_on_the_way(file) and file.is_file()
