"""The edit that undoes a region's drift. It is tried out first, and given only if the result is sound."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from bicameral.ledger.model import Verdict
from bicameral.ledger.text import one_line
from bicameral.locator.fingerprint.stored import Stored, read_stored
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.minor import ANNOTATION, LOG_WORDING
from bicameral.locator.model import Span
from bicameral.locator.sequences import common_end_lengths
from bicameral.server.workspace.restoring import hazards
from bicameral.server.workspace.restoring.go_imports import without_orphaned_imports
from bicameral.server.workspace.restoring.pieces import Piece, pieces_of
from bicameral.server.workspace.restoring.reverting import reverted
from bicameral.server.workspace.restoring.splicing import Splice, spliced
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.unsaved.buffer_snapshot import BufferSnapshot
from bicameral.server.workspace.unsaved.hunks import Hunk, hunks_between, with_hunks

# Code that comes back may call a helper that changed, which may read a constant that changed, and so on.
MOST_ROUNDS = 5
# Whether a minor part counts depends on the decision and the project, so each choice is tried, the most lenient first.
_MINOR_KINDS = ((ANNOTATION, LOG_WORDING), (LOG_WORDING,), (ANNOTATION,), ())
_NO_FIT = "the verified code no longer fits here"


class Replacement(NamedTuple):
    path: str
    span: Span
    text: str


class Restoration(NamedTuple):
    replacements: Sequence[Replacement] = ()
    obstacle: str = ""  # why the verified code can't be put back whole
    kept: Sequence[str] = ()  # new definitions and keys that the replacements leave, so that it stays drifted


class _Undone(NamedTuple):
    trial: BufferSnapshot
    paths: Collection[str]  # that were edited
    kept: Sequence[str]
    left: str  # a change that could not be undone


_restorations: WeakKeyDictionary[BufferSnapshot, dict[tuple[str, str], Restoration]] = WeakKeyDictionary()


def restoration(snapshot: BufferSnapshot, region: RegionReport) -> Restoration:
    """Empty, with no obstacle, where there is nothing to go back to."""
    known, key = _restorations.setdefault(snapshot, {}), (region.decision.id, region.id)
    if key not in known:
        known[key] = _restoration(snapshot, region)
    return known[key]


def _restoration(snapshot: BufferSnapshot, region: RegionReport) -> Restoration:
    verified = region.verified
    stored = read_stored(verified.capture) if verified else None
    if region.status != "drifted":
        return Restoration()
    if verified is None or stored is None:
        return Restoration(obstacle="no approved version is known that this code came from")
    if obstacle := hazards.why_not_the_same_code(snapshot, region, verified, stored):
        return Restoration(obstacle=obstacle)
    code, start = snapshot.view.code(region.path), dict[str, str]()
    if region.is_removed:
        if code is None or region.region.kind not in ("symbol", "key"):
            return Restoration(obstacle="its file is gone" if code is None else "where those lines belong is not known")
        start[code.path] = _with_symbol(region, code, verified.capture["text"], stored)
    choices = _MINOR_KINDS[-1:] if snapshot.settings.is_strict else _MINOR_KINDS
    for minor_kinds in choices:
        undone = _undo(snapshot, region, verified, start, minor_kinds)
        if not undone.left:
            return _checked(snapshot, region, verified, stored, undone)
    return Restoration(obstacle=undone.left)


def _undo(
    snapshot: BufferSnapshot,
    region: RegionReport,
    verified: Verdict,
    start: Mapping[str, str],
    minor_kinds: Collection[str],
) -> _Undone:
    trial, paths = _with_texts(snapshot, start), set(start)
    for _ in range(MOST_ROUNDS):
        now = trial.region_report(region.decision, region.region)
        if now.status != "drifted":
            return _Undone(trial, paths, (), "")
        matching = trial.matching_of(now)
        if matching is None or now.is_broken or now.is_guess:
            break
        changes = matching.compared(verified).changes()
        pieces = [each for each in pieces_of(verified, matching) if any(map(each.holds, changes))]
        results = [(each, reverted(each.verified, each.present, minor_kinds, each.renamed)) for each in pieces]
        if texts := _edited_files([(piece, result.text) for piece, result in results if result]):
            trial, paths = _with_texts(trial, texts), paths | texts.keys()
            continue
        kept = {piece: result.kept for piece, result in results if result and result.kept}
        left = [each for each in changes or now.changes if not any(piece.holds(each) for piece in kept)]
        if kept and not left:
            return _Undone(trial, paths, list(dict.fromkeys(name for names in kept.values() for name in names)), "")
        if any(result is None for _, result in results):
            return _Undone(trial, paths, (), "the change is too tangled with the rest to be undone alone")
        if left and left[0].cause and left[0].path != now.path and not any(each.holds(left[0]) for each in pieces):
            return _Undone(trial, paths, (), f"{left[0].cause} in {left[0].path} is not the one that was verified")
        return _Undone(trial, paths, (), one_line(left[0].phrase, 90) if left else "it would stay drifted")
    return _Undone(trial, paths, (), _NO_FIT)


def _edited_files(results: Sequence[tuple[Piece, str]]) -> dict[str, str]:
    """A piece inside another, such as a constant of a bound class, waits for the next round."""
    splices: dict[CodeFile, list[Splice]] = {}
    for piece, text in results:
        others = splices.get(piece.code, [])
        is_apart = all(each.end <= piece.start_byte or piece.end_byte <= each.start for each in others)
        if is_apart and text != piece.present.text:
            splices[piece.code] = [*others, Splice(piece.start_byte, piece.end_byte, text.encode())]
    return {code.path: (spliced(code.data, each) or code.data).decode() for code, each in splices.items()}


def _checked(
    snapshot: BufferSnapshot, region: RegionReport, verified: Verdict, stored: Stored, undone: _Undone
) -> Restoration:
    trial, paths, kept, _ = undone
    tidied = {old.path: without_orphaned_imports(old, new) for old, new in _files(snapshot, trial, paths)}
    trial = _with_texts(trial, tidied)
    files = _files(snapshot, trial, paths)
    matching = trial.locations.matching_of(region.region)
    if matching is None or (not kept and trial.region_report(region.decision, region.region).status != "reflected"):
        return Restoration(obstacle=_NO_FIT)
    obstacle = (
        next(filter(None, (hazards.harm_to_file(*each) for each in files)), "")
        or hazards.dangling_name(snapshot, matching, verified, paths)
        or hazards.misfitting_call(snapshot, matching, verified, paths)
        or hazards.broken_local(snapshot.place_of(region), matching.place, stored)
        or hazards.harm_to_others(snapshot, trial, paths)
    )
    if obstacle:
        return Restoration(obstacle=obstacle)
    replacements = [each for old, new in files for each in _replacements(old, new.text)]
    obstacle = f"it would delete {one_line(', '.join(kept), 40)}, added since" if kept else ""
    return Restoration(replacements, obstacle, kept)


def _files(before: BufferSnapshot, after: BufferSnapshot, paths: Collection[str]) -> list[tuple[CodeFile, CodeFile]]:
    pairs = ((before.view.code(path), after.view.code(path)) for path in sorted(paths))
    return [(old, new) for old, new in pairs if old and new]


def _with_symbol(region: RegionReport, code: CodeFile, whole_lines: str, stored: Stored) -> str:
    """The file with a removed symbol where it was, but never inside a neighbour."""
    text = whole_lines[: len(whole_lines) - len(whole_lines.lstrip(" \t"))] + stored.excerpt.text.lstrip(" \t")
    others = [each for each in code.symbols if not region.symbol.startswith(f"{each.name}.")]
    line, lines = region.lines[0], code.text.split("\n")
    index = max((each.end_line for each in others if each.start_line <= line <= each.end_line), default=line - 1)
    gap = [""] if region.region.kind == "symbol" and "\n" in text else []
    # It is set off by as many blank lines as its neighbours have between them.
    gap *= 2 if lines[index : index + 2] == ["", ""] else 1
    above, below = (gap if any(lines[at : at + 1]) else [] for at in (index - 1, index))
    return with_hunks(lines, [Hunk(index, index, [*above, text, *below])])


def _with_texts(was: BufferSnapshot, texts: Mapping[str, str]) -> BufferSnapshot:
    texts = {path: text for path, text in texts.items() if not (code := was.view.code(path)) or code.text != text}
    if not texts:
        return was
    buffers = dict(was.buffers)
    for path, text in texts.items():
        code = was.view.code(path)
        buffers[path] = (code.edited(text) if code and not code.has_errors else None) or CodeFile(path, text)
    return was.edited(buffers)


def _replacements(code: CodeFile, text: str) -> Iterator[Replacement]:
    """Only the characters that differ, so that the cursor, marks and folds stay where they are."""
    before, after = ([f"{line}\n" for line in each.split("\n")] for each in (code.text, text))
    before[-1], after[-1] = before[-1][:-1], after[-1][:-1]
    for start, end, lines in hunks_between(before, after):
        old, new = "".join(before[start:end]), "".join(lines)
        # An editor may read a closed file in another encoding, and then only whole lines are where we think.
        head, tail = common_end_lengths(old, new) if old and new and old.isascii() else (0, 0)
        at = code.line_bytes(start + 1, start + 1)[0]
        yield Replacement(code.path, code.span(at + head, at + len(old.encode()) - tail), new[head : len(new) - tail])
