"""An editor's open files, and telling a finished edit from one that is half typed."""

import re
import threading
from collections import Counter

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.text import MAX_FILE_BYTES, normalise
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.unsaved.buffer_snapshot import BufferSnapshot, MidEditSnapshot
from bicameral.server.workspace.unsaved.hunks import Hunk, hunks_between, span_of_change, with_hunks

MOST_HUNKS_TRIED = 4
# Alone on a new line, these start a declaration that is being typed, though they parse as part of the next one.
_MODIFIERS = re.compile(
    r"\s*(?:(?:pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|override|open|async|unsafe"
    r"|extern|inline|const|virtual|sealed|suspend|export)\b\s*)+"
)


class Editing:
    """An editor's open files. While one has a syntax error, its regions keep their last status and don't jump."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._texts: dict[str, str] = {}
        self._unsaved: dict[str, CodeFile] = {}
        self._last_sound: dict[str, CodeFile] = {}
        self._steady: BufferSnapshot | None = None

    def set_text(self, path: str, text: str) -> None:
        """Cheap: parsing waits for the next snapshot."""
        self._texts[path] = normalise(text)

    def close(self, path: str) -> None:
        self._texts.pop(path, None)

    def copy(self) -> "Editing":
        """For use with another saved snapshot, in another thread."""
        other = Editing()
        with self._lock:
            other._texts, other._unsaved, other._last_sound = self._texts.copy(), self._unsaved, self._last_sound
        return other

    def go_on_from(self, copy: "Editing") -> None:
        """Take over what a copy has worked out for a newer saved snapshot."""
        with self._lock:
            if copy._steady:
                # Either may have seen a buffer that has been reverted since.
                seen = {*copy._steady.buffers, *(self._steady.buffers if self._steady else ())}
                copy._steady.locations.cache.forget_unsaved(seen - (copy._steady.buffers.keys() & self._texts.keys()))
                self._steady = copy._steady
                for path, code in copy._unsaved.items():
                    if self._texts.get(path) == code.text:  # or it would be parsed again, and seem another version
                        self._unsaved = {**self._unsaved, path: code}
                        if sound := copy._last_sound.get(path):
                            self._last_sound = {**self._last_sound, path: sound}

    def snapshot(self, saved: Snapshot) -> BufferSnapshot:
        """Pass the same `saved` snapshot until the disk or the ledger changes."""
        with self._lock:
            earlier = {*self._unsaved.values(), *self._last_sound.values()}
            self._take_in_texts(saved)
            if self._steady and (reverted := self._steady.buffers.keys() - self._last_sound.keys()):
                saved.locations.cache.forget_unsaved(reverted)
            if self._steady is None or self._steady.saved is not saved:
                self._steady = BufferSnapshot(saved, self._last_sound)
            elif self._steady.buffers != self._last_sound:
                self._steady = self._steady.edited(self._last_sound)
            # The collector can't see how large a tree is, and would let dozens of outdated ones pile up.
            for outdated in earlier.difference(self._unsaved.values(), self._last_sound.values()):
                outdated.release_tree()
            return self._steady if self._unsaved == self._last_sound else MidEditSnapshot(self._steady, self._unsaved)

    def _take_in_texts(self, saved: Snapshot) -> None:
        unsaved, last_sound = {}, {}
        for path, text in self._texts.copy().items():
            on_disk, known = saved.view.code(path), self._unsaved.get(path)
            if on_disk.text == text if on_disk else len(text) > MAX_FILE_BYTES:
                continue
            sound = self._last_sound.get(path)
            if not (known and known.text == text):
                before, typed = sound or on_disk or CodeFile(path, ""), CodeFile(path, text)
                is_unfinished = _starts_declaration(before, span_of_change(before.lines, typed.lines))
                edited = None if is_unfinished else _without_new_errors(before, text)
                known = edited or typed
                sound = edited or _with_sound_hunks(before, hunks_between(before.lines, typed.lines)) or sound
            unsaved[path] = known
            if sound:
                last_sound[path] = sound
        self._unsaved, self._last_sound = unsaved, last_sound


def _without_new_errors(before: CodeFile, text: str) -> CodeFile | None:
    """A file may have errors and gaps for good. Only new ones mean that someone is mid-edit.

    Half-typed code can pass for a gap in the grammar, so a new gap is believed only once it is saved.
    """
    if not before.has_errors:
        return before.edited(text)
    after = CodeFile(before.path, text)
    return after if _error_texts(after) <= _error_texts(before) and len(after.gaps) <= len(before.gaps) else None


def _error_texts(code: CodeFile) -> Counter[bytes]:
    return Counter(code.data[start:end] for start, end in code.errors)


def _starts_declaration(before: CodeFile, hunk: Hunk) -> bool:
    typed, replaced = [line for line in hunk.lines if line.strip()], before.lines[hunk.start : hunk.end]
    if len(typed) != 1 or not _MODIFIERS.fullmatch(typed[0]) or any(map(_MODIFIERS.fullmatch, replaced)):
        return False
    below = min((each.start_line for each in before.symbols if each.start_line > hunk.start), default=0)
    between = range(hunk.end + 1, below)
    return below > 0 and all(not before.lines[line - 1].strip() or before.comment_at(line) for line in between)


def _with_sound_hunks(before: CodeFile, hunks: list[Hunk]) -> CodeFile | None:
    """An error in one symbol must not hide a finished edit in another. None if there is no such edit."""
    if not 2 <= len(hunks) <= MOST_HUNKS_TRIED:
        return None
    lines = before.text.split("\n")
    symbols = [before.symbol_around(min(each.start + 1, each.end), max(each.start + 1, each.end)) for each in hunks]
    sound, kept = None, list[Hunk]()
    for hunk, symbol in zip(hunks, symbols, strict=True):
        # Whole symbols may be on their way to the broken part, and two edits in one symbol may belong together.
        is_in_place = symbol and (hunk.start >= symbol.name_span.start_line or len(hunk.lines) == hunk.end - hunk.start)
        is_separate = is_in_place and symbols.count(symbol) == 1 and not _starts_declaration(before, hunk)
        if is_separate and (edited := _without_new_errors(before, with_hunks(lines, [*kept, hunk]))):
            sound, kept = edited, [*kept, hunk]
    return sound
