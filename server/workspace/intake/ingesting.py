"""Ingesting files, folders, raw text and JSON payloads. One call's events are stored together or not at all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bicameral.ledger.events import Json
from bicameral.ledger.ledger import Ledger
from bicameral.ledger.sources import decoding
from bicameral.ledger.sources.dates import find_date
from bicameral.ledger.sources.folders import read_bytes, read_path
from bicameral.ledger.sources.model import Document, Reading, Unreadable, text_digest_in
from bicameral.ledger.sources.scrubbing import scrub
from bicameral.locator.errors import LocatorError
from bicameral.locator.files import real_path
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.intake.candidates import Candidate, Offers
from bicameral.server.workspace.intake.discovery import NO_SOURCES, SourcePlace, discover
from bicameral.server.workspace.intake.source_names import Origin, origin_of_file
from bicameral.server.workspace.intake.source_recording import Recorder
from bicameral.server.workspace.search.suggestions import decisions_json
from bicameral.server.workspace.status.reports import Report
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.workspace import Workspace

if TYPE_CHECKING:
    from bicameral.server.workspace.intake.payload_shape import Payload

UNTITLED = "pasted text"
NOTHING_FOUND = (
    "Nothing found: no decision, open question or candidate. "
    'Mark a decision with "Decision:" or list it under a "Decisions" heading, or try `bicameral ingest --model`.'
)


class Options(NamedTuple):
    dry_run: bool = False
    ask_model: bool = False  # for a further pass over each document, by the endpoint that the user configured
    progress: Callable[[str], None] | None = None  # told each source's name


@dataclass(frozen=True)
class Ingested:
    snapshot: Snapshot  # from before the call
    reports: list[Report]  # every decision that the sources state, new or not
    outcomes: dict[str, str]  # by decision id: added, amended or unchanged
    superseded: list[Report]  # those that were in force before
    candidates: list[Candidate]
    warnings: list[str]
    sources: int
    unreadable: list[Unreadable]
    found_nothing: bool
    places: Sequence[SourcePlace] = ()  # where the sources were found, if no path was given

    def count(self, outcome: str) -> int:
        return sum(each == outcome for each in self.outcomes.values())

    def to_json(self) -> Json:
        """With suggestions, so this may build the index."""
        described = decisions_json(self.snapshot, self.reports)
        decisions = [each | {"outcome": self.outcomes[each["decision_id"]]} for each in described]
        counts = {outcome: self.count(outcome) for outcome in ("added", "amended", "unchanged")}
        return {
            "decisions": decisions,
            "candidates": [candidate.to_json() for candidate in self.candidates],
            "warnings": self.warnings,
            "found": [place.to_json() for place in self.places],
            "stats": {"sources": self.sources, "unreadable": len(self.unreadable), **counts},
        }


_DEFAULTS = Options()


def ingest_paths(workspace: Workspace, paths: Sequence[Path], options: Options = _DEFAULTS) -> Ingested:
    """Files, folders and archives that the user named, wherever they are. A relative path starts at the root."""
    run = _Run(workspace, options)
    for path in dict.fromkeys(paths):
        run.read_path(path)
    return run.finish()


def ingest_own(workspace: Workspace, options: Options = _DEFAULTS) -> Ingested:
    """The sources that the repository keeps, and those of its files that were ingested before."""
    snapshot = workspace.snapshot()
    files, places = discover(snapshot.checkout, snapshot.ledger)
    result = ingest_paths(workspace, files, options)
    return replace(result, places=places, warnings=result.warnings if files else [NO_SOURCES])


def ingest_bytes(workspace: Workspace, data: bytes, title: str = "", options: Options = _DEFAULTS) -> Ingested:
    """A source or a JSON payload that has no file, such as standard input."""
    run = _Run(workspace, options)
    run.take_unfiled(read_bytes(data, title or UNTITLED), title)
    return run.finish()


def ingest_payload(workspace: Workspace, payload: object, options: Options = _DEFAULTS) -> Ingested:
    """A JSON payload, decoded or not, with its `text` and `path`. That path must be inside the repository."""
    run = _Run(workspace, options)
    run.take_payload(payload)
    return run.finish()


def has_changed(ledger: Ledger, path: str, text: str) -> bool:
    """Whether this file was ingested and now says something else. White space doesn't count."""
    last = ledger.sources.get(path)
    return bool(last and last.path and last.digest and text_digest_in(last.digest) != decoding.digest(text))


class _Run:
    def __init__(self, workspace: Workspace, options: Options) -> None:
        self._workspace = workspace
        self._options = options
        self._batch = workspace.batch()
        self._recorder = Recorder(self._batch)
        self._offers = Offers(workspace, self._batch.snapshot.ledger)
        self._warnings = self._recorder.warnings
        self._unreadable: list[Unreadable] = []
        self._seen: set[str] = set()
        self._sources = self._statements = 0
        self._extract: Callable[[Document], Document] | None = None
        if options.ask_model:
            from bicameral.server.workspace.intake.model_endpoint import configured_endpoint
            from bicameral.server.workspace.intake.model_extraction import extract

            self._extract = partial(extract, configured_endpoint())

    def read_path(self, path: Path) -> None:
        root = self._workspace.root
        file = Path(real_path(root / path))
        for reading in read_path(file, self._workspace.checkout.project.relative(file) or file.as_posix()):
            if reading.path in self._seen:
                continue
            self._seen.add(reading.path)
            if isinstance(reading, Document):
                self._take_document(reading, origin_of_file(root, reading))
            elif isinstance(reading, Unreadable):
                self._unreadable.append(reading)
            elif fault := self._fault_in(reading.content):
                self._unreadable.append(Unreadable(reading.path, fault))
            else:
                self.take_payload(reading.content)

    def take_unfiled(self, readings: Iterable[Reading], title: str, details: "Payload | None" = None) -> None:
        for reading in readings:
            if isinstance(reading, Document):
                document = _with_details(reading, details) if details else reading
                self._take_document(document, Origin(scrub(title) or document.title or document.path))
            elif isinstance(reading, Unreadable):
                self._unreadable.append(reading)
            else:
                self.take_payload({"title": title} | reading.content)

    def take_payload(self, value: object) -> None:
        from bicameral.server.workspace.intake.payload import record_payload
        from bicameral.server.workspace.intake.payload_shape import parse_payload

        payload = parse_payload(value)
        recorded = record_payload(self._batch, payload, self._warnings.append)
        self._recorder.recorded += recorded
        self._statements += len(recorded) + len(payload.action_items)
        self._sources += bool(recorded or payload.action_items)
        if payload.text.strip():
            data = payload.text.encode(errors="replace")
            self.take_unfiled(read_bytes(data, payload.title or UNTITLED), payload.title, payload)
        if payload.path.strip():
            self.read_path(Path(self._workspace.relative(payload.path)))

    def finish(self) -> Ingested:
        faults = [f"{each.path}: {each.reason.rstrip('.')}." for each in self._unreadable]
        if faults and not self._sources:
            raise WorkspaceError(" ".join([*faults[:5], f"And {len(faults) - 5} more."] if faults[5:] else faults))
        self._recorder.link_successors()
        outcomes: dict[str, str] = {}
        for decision_id, outcome in self._recorder.recorded:
            outcomes.setdefault(decision_id, outcome)
        withdrawn = [decision_id for decision_id, outcome in outcomes.items() if outcome == "withdrawn"]
        for decision_id in withdrawn:
            del outcomes[decision_id]
            self._warnings.append(f"{decision_id} was retracted or purged, and stays so.")
        reports = [self._batch.report(decision_id) for decision_id in outcomes]
        superseded = [self._batch.report(decision_id) for decision_id in self._recorder.superseded]
        if not self._options.dry_run:
            self._workspace.commit(self._batch)
            self._offers.store()
        if not self._statements:
            self._warnings.append(NOTHING_FOUND)
        return Ingested(
            self._batch.snapshot,
            reports,
            outcomes,
            superseded,
            self._offers.unsettled(),
            [*faults, *self._warnings],
            self._sources,
            self._unreadable,
            found_nothing=not self._statements,
        )

    def _take_document(self, document: Document, origin: Origin) -> None:
        if self._options.progress:
            self._options.progress(origin.ref)
        if self._extract:
            document = self._extract(document)
        self._sources += 1
        self._statements += len(document.statements)
        self._warnings += [f"{origin.ref}: {warning}." for warning in document.warnings]
        left = self._recorder.record(document, origin)
        self._offers.add(document, origin, left)

    def _fault_in(self, value: object) -> str:
        """Try a payload apart first, so that one bad file leaves the rest of its folder to go in."""
        from bicameral.server.workspace.intake.payload import record_payload
        from bicameral.server.workspace.intake.payload_shape import parse_payload

        try:
            payload = parse_payload(value)
            self._workspace.relative(payload.path)
            record_payload(self._workspace.batch(self._batch.snapshot), payload)
        except (WorkspaceError, LocatorError) as error:
            return str(error)
        return ""


def _with_details(document: Document, payload: "Payload") -> Document:
    """What the caller knows of a raw text fills in what the text doesn't say."""
    date = find_date(payload.date)
    statements = tuple(replace(each, date=each.date or date) for each in document.statements)
    source_type = document.source_type if document.is_record else payload.source or document.source_type
    return replace(document, statements=statements, source_type=source_type)
