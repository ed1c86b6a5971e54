"""Rules over a whole view. Only the files that differ from the last sweep's are looked at again."""

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from bicameral.locator.index.selection import is_generated_or_copied, is_written_by_hand
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.reads import Reads, answers_to
from bicameral.locator.rules.checker import Matcher, checker_for
from bicameral.locator.rules.hits import LACKING, UNJUDGED, Hit, hits_of
from bicameral.locator.rules.model import BadRule
from bicameral.locator.rules.pattern_languages import language_of
from bicameral.locator.rules.pattern_process import AST_GREP
from bicameral.locator.rules.patterns import Structural, match_ahead
from bicameral.locator.rules.terms import Terms
from bicameral.locator.text import MAX_FILE_BYTES
from bicameral.locator.views import ABSENT, Buffers, View

_FILES_AT_ONCE = 1_000
_MEDIA = ("audio/", "font/", "image/", "video/", "application/pdf", "application/wasm", "application/zip")


class Scan(NamedTuple):
    """Of one file that a rule `reaches`."""

    is_covered: bool = True
    hits: Sequence[Hit] = ()
    reads: Sequence[str] = ()  # beyond the file itself


_CLEAN = Scan()


class Sweep(NamedTuple):
    files_covered: int
    scans: Mapping[str, Scan]  # by path, all but the clean ones
    listings: Mapping[str, str]  # the answers to those reads that are no files
    failure: str = ""  # why the rule can't be run
    failed_on: str = ""

    def scan_of(self, path: str) -> Scan:
        return self.scans.get(path, _CLEAN)

    def resting_on(self, changed: Collection[str], view: View) -> set[str]:
        """The files whose imports may now lead elsewhere."""
        now = answers_to(self.listings, view)
        outdated = {*changed, *(read for read, answer in self.listings.items() if now[read] != answer)}
        return {path for path, scan in self.scans.items() if not outdated.isdisjoint(scan.reads)}


EMPTY = Sweep(0, {}, {})


class Revision(NamedTuple):
    """A sweep, and the files in which it may no longer hold."""

    sweep: Sweep
    paths: Collection[str]
    listed: Container[str] = ()  # the files of the view that it was made in


def takes_in(terms: Terms, path: str) -> bool:
    """Whether a path is in a rule's scope, whatever its language."""
    return terms.names(path) and (bool(terms.within) or not is_generated_or_copied(path))


def reaches(terms: Terms, path: str) -> bool:
    """By its path alone. A rule that can't be run reaches all that it names, so that it is never passed over."""
    if terms.form == "yaml" and language_of(path) in terms.languages:
        return takes_in(terms, path)  # whether it can be run or not, so a hook is spared reading it
    matcher = _matcher_of(terms)
    return (matcher is None or matcher.applies_to(path)) and takes_in(terms, path)


def revised(revisions: Mapping[Terms, Revision], view: View, listed: Container[str]) -> dict[Terms, Sweep]:
    """File by file, so that one parse serves every rule."""
    drafts = {terms: _Draft(terms, revision) for terms, revision in revisions.items() if revision.paths}
    paths = sorted({path for each in revisions.values() for path in each.paths})
    for start in range(0, len(paths), _FILES_AT_ONCE):
        _look_at(paths[start : start + _FILES_AT_ONCE], drafts.values(), view, listed)
    return {terms: drafts[terms].sweep(view) if terms in drafts else each.sweep for terms, each in revisions.items()}


def scan(terms: Terms, view: View, path: str) -> Scan:
    """Raises BadRule."""
    return _scan(terms, view, _File.of(view, path))


def sweep_of_files(rules: Collection[Terms], view: View, paths: Collection[str]) -> dict[Terms, Sweep]:
    """As if these were the only files."""
    return revised(dict.fromkeys(rules, Revision(EMPTY, paths)), view, paths)


def start_matching(rules: Iterable[Terms], texts: Mapping[str, str]) -> None:
    """Start ast-grep if a sweep of these files will need it. It takes as long to load as the rest of an edit check."""
    for terms, (path, text) in product(rules, texts.items()):
        matcher = _matcher_of(terms) if reaches(terms, path) else None
        if isinstance(matcher, Structural) and matcher.may_match(text, path):
            AST_GREP.start()
            return


class _File(NamedTuple):
    path: str
    code: CodeFile | None
    obstacle: str  # why there is no code
    is_binary: bool
    is_by_hand: bool

    @classmethod
    def of(cls, view: View, path: str) -> "_File":
        digest, code = view.load(path)
        unseen = view.why_unseen(path) if code or digest == ABSENT else ""
        if code and not unseen:
            return cls(path, code, "", False, is_written_by_hand(code.text))
        is_binary = digest != ABSENT and not unseen
        obstacle = "is not text" if is_binary else unseen or f"can't be read, or is over {MAX_FILE_BYTES >> 20} MiB"
        return cls(path, None, obstacle, is_binary or _is_media(path), True)


def _look_at(paths: Sequence[str], drafts: "Collection[_Draft]", view: View, listed: Container[str]) -> None:
    """Patterns are matched in another process, so the other rules are checked here while it works."""
    structural: list[tuple[_Draft, str, _File | None]] = []
    others, ahead = structural.copy(), dict[CodeFile, list[Structural]]()
    for path in paths:
        concerned = [draft for draft in drafts if path in draft.paths and reaches(draft.terms, path)]
        file = _File.of(view, path) if concerned and path in listed else None
        for draft in concerned:
            matcher = _matcher_of(draft.terms)
            (structural if isinstance(matcher, Structural) else others).append((draft, path, file))
            if isinstance(matcher, Structural) and file and file.code and matcher.awaits(file.code):
                ahead.setdefault(file.code, []).append(matcher)

    def take(work: list[tuple[_Draft, str, _File | None]]) -> None:
        for draft, path, file in work:
            draft.take(path, file, view)

    match_ahead(ahead, lambda: take(others))
    take(structural)


def _scan(terms: Terms, view: View, file: _File) -> Scan:
    if (file.is_binary and terms.form.endswith("-text")) or not (terms.within or file.is_by_hand):
        return Scan(is_covered=False)
    if (code := file.code) is None:
        return Scan(hits=[Hit.of_file(UNJUDGED, f"it {file.obstacle}")])
    if isinstance(view, Buffers) and file.path in view.buffers:  # typing in one buffer doesn't redo the others
        return code.cached((terms, view.work_tree.identity), lambda: _scan_code(terms, view, code))
    return _scan_code(terms, view, code)


def _scan_code(terms: Terms, view: View, code: CodeFile) -> Scan:
    reads = Reads(view)
    matches, is_lacking, problem = checker_for(terms).check(reads, code)
    hits = hits_of(matches, code) if matches else []
    if is_lacking:
        hits.append(Hit.of_file(LACKING))
    if problem:
        hits.append(Hit.of_file(UNJUDGED, problem))
    return Scan(True, hits or (), list(reads.seen) or ())


@lru_cache(maxsize=512)
def _matcher_of(terms: Terms) -> Matcher | None:
    with suppress(BadRule):
        return checker_for(terms).matcher
    return None


class _Draft:
    def __init__(self, terms: Terms, revision: Revision) -> None:
        self.terms = terms
        self._before, self.paths, self._was_listed = revision
        self._covered = self._before.files_covered
        self._news: dict[str, Scan] = {}
        self._failed: Sweep | None = None

    def take(self, path: str, file: _File | None, view: View) -> None:
        """With no file, the path is gone."""
        before, now = self._before.scan_of(path), _CLEAN
        if path in self._was_listed and before.is_covered:
            self._covered -= 1
        if file and not self._failed:
            try:
                now = _scan(self.terms, view, file)
            except BadRule as error:
                self._failed, self.paths = Sweep(0, {}, {}, str(error), path), ()
            if now.is_covered:
                self._covered += 1
        if now != before:
            self._news[path] = now

    def sweep(self, view: View) -> Sweep:
        if self._failed:
            return self._failed
        scans = self._before.scans
        if self._news:
            scans = {path: each for path, each in {**scans, **self._news}.items() if each != _CLEAN}
        if isinstance(view, Buffers):  # no later sweep starts from this one
            return Sweep(self._covered, scans, self._before.listings)
        return Sweep(self._covered, scans, answers_to(_listings_read(scans.values()), view))


def _listings_read(scans: Iterable[Scan]) -> set[str]:
    return {read for each in scans for read in each.reads if read.startswith("/")}


def _is_media(path: str) -> bool:
    """For a file whose content can't be looked at."""
    from mimetypes import MimeTypes

    kind, compression = MimeTypes().guess_type(path)
    return bool(compression) or (kind or "").startswith(_MEDIA)
