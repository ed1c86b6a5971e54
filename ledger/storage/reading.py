"""Reading stored lines for a checkpoint. Every line is checked, and of most verdicts only an outline is held."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

from bicameral.ledger.errors import LedgerChanged
from bicameral.ledger.events import Event, UnreadableEvent
from bicameral.ledger.packing import stored_data
from bicameral.ledger.storage import event_files
from bicameral.ledger.storage.abridging import Outline, outline_of
from bicameral.ledger.storage.packed_events import PackedEvent, pack_event
from bicameral.ledger.storage.shelves import OutOfSight, Place, Shelf

# Loading the skimmer costs as much as parsing about so many lines.
VERDICTS_BEFORE_SKIMMING = 200
# Each write is a file, so an author with this many has mostly written verdicts that are now old.
_FILES_OF_A_LONG_HISTORY = 2_000


class Parsed(NamedTuple):
    id: str
    clock: int
    type: str
    packed: PackedEvent
    outline: Outline | None  # for a verdict that may be left out

    @classmethod
    def of(cls, event: Event, checksum: int) -> "Parsed":
        return cls(event.id, event.clock, event.type, pack_event(event, checksum), outline_of(event, checksum))


Found = list[tuple[Place, Parsed | Outline]]


class Reader:
    def __init__(self, shelf: Shelf) -> None:
        self.found = defaultdict[str, Found](list)  # by subject
        self._shelf = shelf
        self._verdicts_parsed = 0
        self._skim: Callable[[bytes, int], tuple[str, Outline] | None] | None = None

    def expect_files(self, count: int) -> None:
        """Of one folder."""
        if count > _FILES_OF_A_LONG_HISTORY:
            self._start_skimming()

    def take_file(self, path: str, content: bytes) -> tuple[tuple[str, ...], Sequence[tuple[int, str]]]:
        """Its subjects, and the number of each line that can't be read, with the reason."""
        # Nearly all of an old ledger is files of one verdict.
        if self._skim and content.find(b"\n") == len(content) - 1 and b"\r" not in content:
            line = content[:-1]
            if skimmed := self._skim(line, checksum := crc32(line)):
                self.found[skimmed[0]].append(((path, 0, len(line), checksum), skimmed[1]))
                return skimmed[:1], ()
        if reason := event_files.why_unreadable(path, content):
            return (), [(0, reason)]
        subjects, problems, end = dict[str, None](), [], 0
        for number, line in enumerate(event_files.as_utf8(content).splitlines(keepends=True), 1):
            start, line, end = end, line.rstrip(b"\r\n"), end + len(line)
            try:
                for subject, found in self._read(line, checksum := crc32(line)):
                    self.found[subject].append(((path, start, start + len(line), checksum), found))
                    subjects[subject] = None
            except UnreadableEvent as error:
                problems.append((number, str(error)))
        return tuple(subjects), problems

    def take_again(self, subject: str, places: Sequence[Place]) -> None:
        for place, line in _lines_at(self._shelf, places):
            found = self._read(line, place[3])
            self.found[subject] += [(place, each) for its_subject, each in found if its_subject == subject]

    def _read(self, line: bytes, checksum: int) -> Sequence[tuple[str, Parsed | Outline]]:
        if self._skim and (skimmed := self._skim(line, checksum)):
            return [skimmed]
        events = event_files.parse_line(line)
        if self._skim is None and events and events[0].type == "judged":
            self._verdicts_parsed += 1
            # A decision's newest verdict is kept, and so has to be parsed in any case.
            if self._verdicts_parsed > VERDICTS_BEFORE_SKIMMING + len(self.found):
                self._start_skimming()
        return [(event.subject, Parsed.of(event, checksum)) for event in events]

    def _start_skimming(self) -> None:
        from bicameral.ledger.storage.skimming import skim_verdict

        self._skim = skim_verdict


def events_at(shelf: Shelf, places: Sequence[Place], subjects: Collection[str]) -> list[Event]:
    events = (event for place, line in _lines_at(shelf, places) for event in _events_in(line, place[3]))
    return [event for event in events if event.subject in subjects]


def _lines_at(shelf: Shelf, places: Sequence[Place]) -> Iterator[tuple[Place, bytes]]:
    try:
        lines = shelf.lines_at(places) if places else []
    except OutOfSight as reason:
        raise LedgerChanged(f"An event file can't be read any more: {reason}.") from None
    if list(map(crc32, lines)) != [place[3] for place in places]:
        raise LedgerChanged("The ledger's events changed while they were being read. Try again.")
    return zip(places, lines, strict=True)


def _events_in(line: bytes, checksum: int) -> list[Event]:
    return [Event(*each[:7], stored_data(each.data, checksum), each.version) for each in event_files.parse_line(line)]
