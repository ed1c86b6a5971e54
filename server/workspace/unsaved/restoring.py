"""Putting the verified code back. A result counts only if the verdict fits it, so restoring never breaks code."""

from collections.abc import Iterator
from typing import NamedTuple

from bicameral.ledger.status import is_outdated
from bicameral.locator.fingerprint.stored import Excerpt, read_stored
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Span
from bicameral.locator.views import Buffers
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.unsaved.hunks import Hunk, hunks_between, with_hunks


class Replacement(NamedTuple):
    path: str
    span: Span
    text: str


def restoration(snapshot: Snapshot, region: RegionReport) -> list[Replacement]:
    """Empty where it can't be done, as when a constant that the verified code read is gone."""
    verified, view = region.verified, snapshot.view
    if region.status != "drifted" or region.is_held or verified is None or verified.value != "compliant":
        return []
    stored, code = read_stored(verified.capture), view.code(region.path)
    if stored is None or code is None or is_outdated(verified, region.region):
        return []
    values = [(each.name, each.excerpt.text) for each in stored.constants if not each.implied]
    for text in dict.fromkeys(
        _file_texts(snapshot, region, code, stored.excerpt, _indent_of(verified.capture["text"]))
    ):
        texts = {region.path: text}
        trial = _with_texts(snapshot, texts)
        if constants := _with_constants(trial, trial.region_report(region.decision, region.region), values):
            texts |= constants
            trial = _with_texts(snapshot, texts)
        result = trial.locations.of(region.region)
        if verified.event.id in result.verdicts and not result.is_broken:
            return [each for path in texts if (old := view.code(path)) for each in _replacements(old, texts[path])]
    return []


def _file_texts(snapshot: Snapshot, region: RegionReport, code: CodeFile, excerpt: Excerpt, base: str) -> Iterator[str]:
    """The region's file, with each way of writing the verified text into it, likeliest first.

    `base` is how far its first line was indented.
    """
    data, (name_start, name_end) = excerpt.text.encode(), excerpt.name_bytes
    if (place := snapshot.place_of(region)) is None:
        if region.region.kind in ("symbol", "key"):
            yield _inserted(region, code, base + excerpt.text.lstrip(" \t"))
        return
    if region.changes and all(change.cause for change in region.changes):
        yield code.text
    # Callers already use its present name.
    if name_end and place.symbol and data[name_start:name_end].decode(errors="replace").isidentifier():
        data = data[:name_start] + place.symbol.own_name.encode() + data[name_end:]
    text, present = data.decode(errors="replace"), place.capture
    span = present.span
    yield _replaced(code, [(span, _reindented(text, base, present.exact_text, _indent_of(present.text)))])
    yield _replaced(code, [(span, text)])


def _inserted(region: RegionReport, code: CodeFile, text: str) -> str:
    """Where it was, but never inside a neighbour."""
    others = [each for each in code.symbols if not region.symbol.startswith(f"{each.name}.")]
    line, lines = region.lines[0], code.text.split("\n")
    index = max((each.end_line for each in others if each.start_line <= line <= each.end_line), default=line - 1)
    gap = [""] if region.region.kind == "symbol" and "\n" in text else []
    # It is set off by as many blank lines as its neighbours have between them.
    gap *= 2 if lines[index : index + 2] == ["", ""] else 1
    above, below = (gap if any(lines[at : at + 1]) else [] for at in (index - 1, index))
    return with_hunks(lines, [Hunk(index, index, [*above, text, *below])])


def _reindented(text: str, base: str, present: str, present_base: str) -> str:
    """With the indentation that the file has now. The first line may start after its own."""
    step, present_step = _step(text, base), _step(present, present_base)

    def moved(line: str) -> str:
        if not (line.strip() and line.startswith(base)):
            return line
        rest = line.removeprefix(base)
        depth = len(_indent_of(rest)) // len(step) if step and present_step else 0
        return present_base + present_step * depth + rest[len(step) * depth :]

    first, *others = text.split("\n")
    return "\n".join([_indent_of(present) + first.lstrip(" \t"), *map(moved, others)])


def _step(text: str, base: str) -> str:
    """One level of indentation, or nothing if the text is flat."""
    indents = {_indent_of(line) for line in text.split("\n")[1:] if line.strip()}
    deeper = (each.removeprefix(base) for each in indents if each.startswith(base) and each != base)
    return min(deeper, key=len, default="")


def _indent_of(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def _with_constants(snapshot: Snapshot, region: RegionReport, values: list[tuple[str, str]]) -> dict[str, str]:
    """The texts of the files whose constants have to change back."""
    changed, edits = {change.cause for change in region.changes}, dict[str, list[tuple[Span, str]]]()
    place = snapshot.place_of(region) if region.changes else None
    if place is None:
        return {}
    for constant in place.capture.constants:
        olds = [text for name, text in values if name == constant.name]
        if constant.name in changed and len(olds) == 1 and olds[0] != constant.text:
            edits.setdefault(constant.path, []).append((constant.span, olds[0]))
    return {path: _replaced(code, edits[path]) for path in edits if (code := snapshot.view.code(path))}


def _with_texts(was: Snapshot, texts: dict[str, str]) -> Snapshot:
    buffers = dict(was.view.buffers) if isinstance(was.view, Buffers) else {}
    for path, text in texts.items():
        if (code := was.view.code(path)) and code.text != text:
            buffers[path] = (None if code.has_errors else code.edited(text)) or CodeFile(path, text)
    return was.in_view(Buffers(was.codebase.work_tree, buffers))


def _replaced(code: CodeFile, edits: list[tuple[Span, str]]) -> str:
    data = code.data
    for span, text in sorted(set(edits), reverse=True):
        start, end = code.byte_range(span)
        data = data[:start] + text.encode() + data[end:]
    return data.decode(errors="replace")


def _replacements(code: CodeFile, text: str) -> Iterator[Replacement]:
    """Only the lines that differ, so that the cursor, marks and folds stay where they are."""
    before, after = ([f"{line}\n" for line in each.split("\n")] for each in (code.text, text))
    before[-1], after[-1] = before[-1][:-1], after[-1][:-1]
    for start, end, lines in hunks_between(before, after):
        stop = (end + 1, 0) if end < len(before) else (end, len(before[-1]))
        yield Replacement(code.path, Span(start + 1, 0, *stop), "".join(lines))
