"""What a result was worked out from, so that it can be reused for as long as all of that is unchanged."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from sys import intern
from typing import Any, TypeVar, cast

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.listing import checksum_of
from bicameral.locator.views import ABSENT, View

# A read is a path, or one of these, which no path can be.
EVERYTHING = "/everything"
_FOLDER = "/folder/"
_ENDING = "/ending/"
_IGNORED = "/ignored/"

_Value = TypeVar("_Value")


class Reads:
    """A view that notes what is asked of it. Fingerprints read other files through this."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.seen: dict[str, str] = {}
        self._code: dict[str, CodeFile | None] = {}
        self._remembered: dict[Hashable, Any] = {}

    def bound_code(self, path: str) -> CodeFile | None:
        """A file that was bound by name, whether git ignores it or not."""
        self.seen[path], code = self.view.load(path)
        return code

    def found_code(self, path: str) -> CodeFile | None:
        """A file that a search led to, which it does only for as long as git doesn't ignore the file."""
        self._note(_IGNORED + path)
        return self.bound_code(path)

    def code(self, path: str) -> CodeFile | None:
        if path not in self._code:
            self._code[path] = self._code_unless_ignored(path)
        return self._code[path]

    def list_folder(self, folder: str) -> Sequence[str]:
        self._note(_FOLDER + folder)
        return self.view.listing.in_folder(folder)

    def paths_ending(self, suffix: str) -> Sequence[str]:
        self._note(_ENDING + suffix)
        return self.view.listing.ending(suffix)

    def remembered(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        if key not in self._remembered:
            self._remembered[key] = compute()
        return cast(_Value, self._remembered[key])

    def note_everything(self) -> None:
        self._note(EVERYTHING)

    def _code_unless_ignored(self, path: str) -> CodeFile | None:
        if self._note(path) == ABSENT:
            return None
        self._note(".gitignore")
        if self.view.is_ignored(path):
            # A file that appeared after the view listed its files looks ignored too, but only in that view.
            self._note(_IGNORED + path)
            return None
        return self.bound_code(path)

    def _note(self, read: str) -> str:
        if read not in self.seen:
            self.seen[intern(read)] = _answer(self.view, read)  # thousands of regions read the same few paths
        return self.seen[read]


def still_hold(seen: Mapping[str, str], view: View) -> bool:
    return all(
        view.is_in_state(answer) if read == EVERYTHING else _answer(view, read) == answer
        for read, answer in seen.items()
    )


def answers_to(reads: Iterable[str], view: View) -> dict[str, str]:
    return {read: _answer(view, read) for read in reads}


def _answer(view: View, read: str) -> str:
    if not read.startswith("/"):
        return view.digest(read)
    if read.startswith(_FOLDER):
        return str(checksum_of(view.listing.in_folder(read[len(_FOLDER) :])))
    if read.startswith(_ENDING):
        return str(checksum_of(view.listing.ending(read[len(_ENDING) :])))
    if read.startswith(_IGNORED):
        return str(view.is_ignored(read[len(_IGNORED) :]))
    return view.state()
