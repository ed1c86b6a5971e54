"""What was read from a shelf, in a form that is brought up to date by reading only the files that changed.

It is a cache of this machine's own making. Every file's stamp is compared before any of it is believed.
"""

import hashlib
import marshal
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

from bicameral.ledger import ids
from bicameral.ledger.errors import LedgerChanged
from bicameral.ledger.storage.dossiers import Dossier
from bicameral.ledger.storage.reading import Reader
from bicameral.ledger.storage.shelves import UNSETTLED, Listing, OutOfSight, Shelf, Stamp

_ATTEMPTS = 4

# A file's stamp, git's id of its content, and the subjects of its events. There are too many for a class.
_File = tuple[Stamp, bytes, tuple[str, ...]]


class Folder(NamedTuple):
    listed: bytes  # a digest of the names and stamps; empty while one of those is unsettled
    digest: bytes  # git's id of a folder with just these files
    packed_files: bytes

    @property
    def files(self) -> dict[str, _File]:
        files: dict[str, _File] = marshal.loads(self.packed_files)
        return files


_NO_FOLDER = Folder(b"", b"", marshal.dumps({}))


class Checkpoint(NamedTuple):
    mark: int = UNSETTLED
    folders: dict[str, Folder] = {}  # noqa: RUF012 (a checkpoint never changes)
    dossiers: dict[str, Dossier] = {}  # noqa: RUF012
    problems: dict[str, Sequence[tuple[int, str]]] = {}  # noqa: RUF012

    @property
    def digest(self) -> str:
        """Differs whenever the stored lines do."""
        return ids.digest(24, repr(sorted((name, each.digest) for name, each in self.folders.items())))

    @property
    def ties(self) -> list[tuple[str, str]]:
        return [(subject, other) for subject, each in self.dossiers.items() for _, other in each.ties]

    @property
    def ruled(self) -> list[str]:
        """The subjects that were ever given a rule."""
        return [subject for subject, each in self.dossiers.items() if each.has_rule]

    def is_surely_of(self, shelf: Shelf) -> bool:
        """As it is now, by the stamps alone."""
        if self.mark != UNSETTLED and shelf.mark() == self.mark:
            return True
        unseen = set(self.folders)
        for listing in shelf.listings():
            if listing.names:
                known = self.folders.get(listing.folder, _NO_FOLDER).listed
                if not known or known != _listed(listing):
                    return False
                unseen.discard(listing.folder)
        return not unseen

    def advanced(self, shelf: Shelf) -> "Checkpoint":
        """To the shelf as it is now. The same object if nothing has changed."""
        mark = shelf.mark()
        if mark != UNSETTLED and mark == self.mark:
            return self
        for _ in range(_ATTEMPTS - 1):
            try:
                return _Advance(self, shelf).result(mark, {})
            except LedgerChanged:  # as by a checkout that is under way
                continue
        return _Advance(Checkpoint(), shelf).result(mark, {})

    def with_folders_of(self, shelf: Shelf) -> "Checkpoint":
        """Those that the shelf lists are as they are now, and the rest are as they were."""
        return _Advance(self, shelf).result(UNSETTLED, self.folders)

    def subjects_unlike(self, other: "Checkpoint") -> set[str]:
        """Those with an event in a file that the two don't share."""
        subjects: set[str] = set()
        for name in self.folders.keys() | other.folders.keys():
            own, others = (each.folders.get(name, _NO_FOLDER) for each in (self, other))
            if own.digest != others.digest:
                before, after = own.files, others.files
                for one, another in ((before, after), (after, before)):
                    subjects.update(each for file in _unlike(one, another) for each in one[file][2])
        return subjects

    def tied_to(self, subjects: Iterable[str]) -> set[str]:
        return with_ties(subjects, self.ties)


def with_ties(subjects: Iterable[str], ties: Sequence[tuple[str, str]]) -> set[str]:
    """With all that they are tied to: a merge is folded from both sides, and a successor takes regions over."""
    tied = set(subjects)
    while joined := [pair for pair in ties if (pair[0] in tied) != (pair[1] in tied)]:
        tied.update(*joined)
    return tied


class _Advance:
    def __init__(self, old: Checkpoint, shelf: Shelf) -> None:
        self._old = old
        self._shelf = shelf
        self._reader = Reader(shelf)
        self._problems = dict(old.problems)
        self._outdated_paths: set[str] = set()
        self._outdated_subjects: set[str] = set()

    def result(self, mark: int, unlisted: dict[str, Folder]) -> Checkpoint:
        old = self._old
        folders = unlisted | {each.folder: self._folder(each) for each in self._shelf.listings() if each.names}
        for name in old.folders.keys() - folders.keys():
            self._forget(name, old.folders[name].files, {})
        folders = {name: each for name, each in folders.items() if each is not _NO_FOLDER}
        if (mark, folders) == (old.mark, old.folders):
            return old
        return Checkpoint(mark, folders, self._dossiers(), self._problems)

    def _folder(self, listing: Listing) -> Folder:
        folder, names = listing.folder, listing.names
        known = self._old.folders.get(folder, _NO_FOLDER)
        listed = _listed(listing)
        if listed and listed == known.listed:
            return known
        before, files, stamps = known.files, dict[str, _File](), listing.stamps()
        self._reader.expect_files(len(names) - len(before))
        for name, stamp in zip(names, stamps, strict=True):
            file = before.get(name)
            if not (file and stamp != UNSETTLED and stamp in file[:2]):
                file = self._file(f"{folder}/{name}", stamp, file)
            if file:
                files[name] = file
        if len(files) < len(names) or UNSETTLED in stamps:
            listed = b""
        if files == before:
            return known._replace(listed=listed) if files else _NO_FOLDER
        self._forget(folder, before, files)
        tree = b"".join(
            [b"100644 %b\0%b" % (name.encode(errors="surrogatepass"), files[name][1]) for name in sorted(files)]
        )
        return Folder(listed, _git_id(b"tree", tree), marshal.dumps(files)) if files else _NO_FOLDER

    def _file(self, path: str, stamp: Stamp, known: _File | None) -> _File | None:
        try:
            content = self._shelf.content(path)
        except OutOfSight as reason:
            self._problems[path] = [(0, str(reason))]
            return UNSETTLED, b"", ()
        if content is None:
            return None
        blob = _git_id(b"blob", content)
        if known and known[1] == blob:
            return stamp, blob, known[2]
        subjects, problems = self._reader.take_file(path, content)
        if problems:
            self._problems[path] = problems
        elif known:
            self._problems.pop(path, None)
        return stamp, blob, subjects

    def _forget(self, folder: str, before: dict[str, _File], now: dict[str, _File]) -> None:
        for name in _unlike(before, now):
            self._outdated_paths.add(path := f"{folder}/{name}")
            self._outdated_subjects.update(before[name][2])
            if name not in now:
                self._problems.pop(path, None)

    def _dossiers(self) -> dict[str, Dossier]:
        old, changed = self._old.dossiers, self._outdated_subjects | self._reader.found.keys()
        if not changed:
            return old
        dossiers, merged = dict(old), _merged(old)
        self._rebuild(dossiers, changed, merged, self._outdated_paths)
        # A merge picks among the verdicts of both decisions, so neither may leave any out.
        now_merged = _merged(dossiers)
        self._rebuild(dossiers, (now_merged ^ merged) & dossiers.keys(), now_merged, ())
        return dossiers

    def _rebuild(
        self, dossiers: dict[str, Dossier], subjects: set[str], merged: set[str], outdated: Collection[str]
    ) -> None:
        for subject in subjects:
            if known := dossiers.pop(subject, None):
                self._reader.take_again(subject, [place for place in known.places if place[0] not in outdated])
            if found := self._reader.found.pop(subject, None):
                dossiers[subject] = Dossier.of(subject, found, self._shelf, keep_all=subject in merged)


def _listed(listing: Listing) -> bytes:
    names = "/".join(listing.names).encode(errors="surrogatepass")
    return b"%x %x" % (listing.signature, crc32(names)) if listing.signature else b""


def _git_id(kind: bytes, content: bytes) -> bytes:
    return hashlib.sha1(b"%b %d\0%b" % (kind, len(content), content), usedforsecurity=False).digest()


def _merged(dossiers: dict[str, Dossier]) -> set[str]:
    pairs = [(subject, other) for subject, each in dossiers.items() for kind, other in each.ties if kind == "same_as"]
    return {subject for pair in pairs for subject in pair}


def _unlike(files: dict[str, _File], others: dict[str, _File]) -> list[str]:
    """The names of the files that aren't among the others."""
    return [name for name, file in files.items() if name not in others or others[name][1] != file[1]]
