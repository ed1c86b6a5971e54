"""The ledger's storage in each mode. In solo mode the journal is the ledger; in team mode the event files are."""

import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path

from bicameral.ledger.errors import LedgerChanged, LedgerError
from bicameral.ledger.events import MAX_EVENT_BYTES, Event
from bicameral.ledger.storage import checkpoint_files, event_files
from bicameral.ledger.storage.checkpoint import Checkpoint, with_ties
from bicameral.ledger.storage.checkpoint_files import CacheFile, DamagedCheckpoint, SavedCheckpoint
from bicameral.ledger.storage.journal import Journal, Publication
from bicameral.ledger.storage.shelves import GitShelf, JournalShelf, Shelf, WorkTreeShelf
from bicameral.ledger.storage.stored_ledger import StoredLedger


class Store:
    def __init__(self, journal: Journal, shelf: Shelf, cache: CacheFile) -> None:
        self.journal = journal
        self._shelf = shelf
        self._cache = cache
        self._lock = threading.RLock()
        self._checkpoint: Checkpoint | None = None
        self._ledger: StoredLedger | None = None
        self._written: list[Shelf] = []  # where this process has written since its last look
        self._unsaved_since: object = None  # the journal's stamp, before the look that found something new

    @property
    def has_news(self) -> bool:
        return self._unsaved_since is not None

    def exists(self) -> bool:
        return self.journal.exists()

    def read(self) -> StoredLedger:
        """The same object for as long as the events are the same."""
        return self._whole(self.checkpoint())

    def checkpoint(self) -> Checkpoint:
        """Of the events as they are now."""
        since = self._prepare() or self._journal_stamp()
        with self._lock:
            before, self._written = self._checkpoint or self._load(), []
            self._checkpoint = before.advanced(self._shelf)
            if self._checkpoint is not before or self.has_news:
                self._unsaved_since = since
            return self._checkpoint

    def last_checkpoint(self) -> Checkpoint:
        """Without another look at the events, if there has been one."""
        return self._checkpoint or self.checkpoint()

    def read_with_own_writes(self) -> StoredLedger:
        """As it was last read, with what this process has written since. That spares a second look at every file."""
        with self._lock, suppress(LedgerChanged):
            if self._checkpoint:
                return self._whole(reduce(Checkpoint.with_folders_of, self._written, self._checkpoint))
        return self.read()

    def read_part(self, choose: Callable[[str], Collection[str] | None]) -> StoredLedger:
        """The decisions that are chosen, and those with a rule. `choose` is given the stamp, and None chooses all."""
        self._prepare()
        if self._checkpoint is None:
            with suppress(DamagedCheckpoint, OSError), self._cache.opened() as opened:
                saved = SavedCheckpoint(*opened)
                if saved.outside.is_surely_of(self._shelf) and (chosen := choose(saved.outside.digest)) is not None:
                    part = saved.part(with_ties([*chosen, *saved.ruled], saved.ties))
                    return self._part(part, part.dossiers, part.digest)
        checkpoint = self.checkpoint()
        if (chosen := choose(checkpoint.digest)) is None:
            return self._whole(checkpoint)
        return self._part(checkpoint, [*chosen, *checkpoint.ruled], checkpoint.digest)

    def read_naming(self, texts: Sequence[str]) -> StoredLedger:
        """The decisions whose newer events hold one of the texts, and those with a rule."""
        checkpoint, needles = self.checkpoint(), [text.encode(errors="surrogatepass") for text in texts]
        dossiers = checkpoint.dossiers.items()
        found = [subject for subject, each in dossiers if any(map(each.holds, needles))]
        return self._part(checkpoint, [*found, *checkpoint.ruled], "")

    def append(self, events: Sequence[Event]) -> None:
        _refuse_oversized(events)
        self.journal.append(events)
        with suppress(LedgerError):
            rows = self.journal.lines_with_ids([events[0].id])
            self._written += [JournalShelf(self.journal, row) for row, _ in rows]

    def save(self) -> None:
        """Keep the checkpoint for the next process.

        A purge writes to the journal before it deletes the caches, so its words never come back this way.
        """
        with self._lock, suppress(LedgerError, OSError):
            if self.has_news and self._unsaved_since != self._journal_stamp():
                self.checkpoint()
            since, self._unsaved_since = self._unsaved_since, None
            if self._checkpoint and since is not None:
                checkpoint_files.save(self._checkpoint, self._cache)
                if since != self._journal_stamp():
                    self._cache.delete()

    def _prepare(self) -> object:
        """Before each look at the events. Gives the journal's stamp, if it took that."""
        return self.journal.stamp()  # refuses one that is damaged, locked or newer

    def _load(self) -> Checkpoint:
        with suppress(DamagedCheckpoint, OSError), self._cache.opened() as opened:
            return SavedCheckpoint(*opened).whole()
        return Checkpoint()

    def _whole(self, checkpoint: Checkpoint) -> StoredLedger:
        with self._lock:
            if self._ledger is None or self._ledger.stamp != checkpoint.digest:
                self._ledger = self._ledger_of(checkpoint, self._shelf, checkpoint.dossiers)
                self._ledger.stamp = checkpoint.digest
            return self._ledger

    def _part(self, checkpoint: Checkpoint, subjects: Iterable[str], stamp: str) -> StoredLedger:
        ledger = self._ledger_of(checkpoint, self._shelf, checkpoint.tied_to(subjects) & checkpoint.dossiers.keys())
        ledger.is_whole, ledger.stamp = False, stamp
        return ledger

    def _ledger_of(self, checkpoint: Checkpoint, shelf: Shelf, subjects: Iterable[str]) -> StoredLedger:
        """The events that it shares with the last whole ledger aren't unpacked or held twice."""
        last, wanted = self._ledger, set(subjects)
        known = last.checkpoint.dossiers if last else {}
        same = {subject for subject in wanted if known.get(subject) is checkpoint.dossiers[subject]}
        events = [event for event in last.events_at_hand if event.subject in same] if last else []
        events += [event for subject in wanted - same for event in checkpoint.dossiers[subject].events()]
        return StoredLedger(checkpoint, shelf, events)

    def _journal_stamp(self) -> object:
        try:
            return self.journal.stamp()
        except LedgerError:
            return ()


class SoloStore(Store):
    def __init__(self, journal: Journal, cache: CacheFile) -> None:
        super().__init__(journal, JournalShelf(journal), cache)


class TeamStore(Store):
    def __init__(self, journal: Journal, root: Path, cache: CacheFile) -> None:
        super().__init__(journal, WorkTreeShelf(root), cache)
        self.root = root

    def exists(self) -> bool:
        return self.journal.exists() or event_files.any_under(self.root)

    def read_blobs(self, blobs: Mapping[str, str], read_blob: Callable[[str], bytes]) -> StoredLedger:
        """Of the event files among these, which are git's ids by path. Those that the work tree has aren't read."""
        start, shelf = Checkpoint(), GitShelf(blobs, read_blob)
        with suppress(LedgerError, OSError):
            start = self.last_checkpoint()
        checkpoint = start.advanced(shelf)
        return self._ledger_of(checkpoint, shelf, checkpoint.dossiers)

    def append(self, events: Sequence[Event]) -> None:
        _refuse_oversized(events)
        publication = Publication(str(self.root), event_files.path_for(events[0]), [event.id for event in events])
        event_files.check_writable(self.root, publication.path)
        self.journal.append(events, publication)
        self._written.append(WorkTreeShelf(self.root, publication.path.rpartition("/")[0]))
        try:
            self.write_out(publication)
        except OSError as error:
            raise LedgerError(
                f"Can't write {publication.path}: {error.strerror}. The events are safe in the journal, "
                "and the next command writes the file once the disk allows it."
            ) from error

    def finish_interrupted_writes(self) -> None:
        for publication in self.journal.unwritten_publications(str(self.root)):
            self.write_out(publication)

    def write_out(self, publication: Publication) -> None:
        """Write a publication's file from the journal."""
        lines = [line for _, line in sorted(self.journal.lines_with_ids(publication.event_ids))]
        if lines and self.journal.path:
            event_files.write_file(self.root, publication.path, lines, self.journal.path.parent)
        self.journal.mark_written(publication)

    def _prepare(self) -> None:
        # The event files are the ledger, so a journal or a disk in trouble doesn't stop a read.
        with suppress(LedgerError, OSError):
            self.finish_interrupted_writes()


def _refuse_oversized(events: Sequence[Event]) -> None:
    if any(len(event.to_line()) > MAX_EVENT_BYTES for event in events):
        raise LedgerError(f"An event would exceed {MAX_EVENT_BYTES >> 20} MiB. Bind a smaller region.")
