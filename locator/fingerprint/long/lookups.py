"""What the names in a long region stand for, and what it calls, taken over from its last version.

Only constructors' bodies say anything to other code. So after an edit inside any other function, and with every other
file that was read as it was, only that function needs looking at.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from copy import copy
from itertools import compress, count
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, cast

from bicameral.locator.fingerprint.long.inner_edits import InnerEdit, inner_edit
from bicameral.locator.fingerprint.long.items import MAX_ITEM_BYTES
from bicameral.locator.fingerprint.long.versions import Latest
from bicameral.locator.languages.engine.calls import Call, Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Language, Reference, Target

# References are of one sort if they were spelt alike and stood for the same things. Each sort has a number.
_UNKNOWN, _NO_TARGETS = -1, 0
_PATH = attrgetter("path")

_Value = TypeVar("_Value")
Resolve = Callable[[Files, Reference], Iterable[Target]]


class _Asked:
    """Files that note each answer, so that it can be asked for again of another view."""

    def __init__(self, files: Files) -> None:
        self.answers: dict[tuple[str, str], object] = {}
        self._files = files
        self._remembered: dict[Hashable, Any] = {}

    def code(self, path: str) -> CodeFile | None:
        return self._noted("code", path, self._files.code(path))

    def list_folder(self, folder: str) -> Sequence[str]:
        return self._noted("list_folder", folder, self._files.list_folder(folder))

    def paths_ending(self, suffix: str) -> Sequence[str]:
        return self._noted("paths_ending", suffix, self._files.paths_ending(suffix))

    def remembered(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        if key not in self._remembered:
            self._remembered[key] = compute()
        return cast(_Value, self._remembered[key])

    def _noted(self, method: str, argument: str, answer: _Value) -> _Value:
        self.answers[method, argument] = answer
        return answer


class _Found(NamedTuple):
    code: CodeFile
    parsed: CodeFile  # a copy, which keeps the tree that the original may release
    region: tuple[int, int]
    answers: dict[tuple[str, str], object]
    results: Sequence[Any]


_latest = Latest[_Found]()


class Lookups:
    def __init__(self, files: Files, code: CodeFile, language: Language, region: tuple[int, int], scope: str) -> None:
        self._files = files
        self._code = code
        self._language = language
        self._region = region
        self._scope = scope
        self._edits: dict[CodeFile, InnerEdit | None] = {}

    def targets(self, references: Sequence[Reference], resolve: Resolve) -> list[tuple[Reference, Sequence[Target]]]:
        """Of the references that have any. Those of one sort still agree, so only one of them is looked up."""
        earlier, edit, files = self._begin("targets")
        carried = self._carried_sorts(earlier, edit, references) if earlier and edit else None
        sorts = carried or [_UNKNOWN] * len(references)
        by_sort: dict[int, tuple[int, Sequence[Target]]] = {}
        new_sorts: dict[Hashable, int] = {}
        found = []
        for place in list(compress(count(), sorts)):  # those without targets still have none
            reference, was = references[place], sorts[place]
            if was == _UNKNOWN or was not in by_sort:
                targets = tuple(resolve(files, reference))
                sort = new_sorts.setdefault((reference.path, targets), len(new_sorts) + 1) if targets else _NO_TARGETS
                by_sort[was] = sort, targets
            sorts[place], known = by_sort[was]
            if known:
                found.append((reference, known))
        self._keep("targets", files, (references, sorts))
        return found

    def calls(self, local_names: Callable[[], Collection[str]]) -> list[Call]:
        earlier, edit, files = self._begin("calls")
        calls = self._carried_calls(earlier, edit, files, local_names) if earlier and edit else None
        if calls is None:
            calls = list(self._language.calls(files, self._code, *self._region))
        self._keep("calls", files, calls)
        return calls

    def _carried_sorts(self, earlier: _Found, edit: InnerEdit, references: Sequence[Reference]) -> list[int] | None:
        """Known for those outside the edit that spell none of its words, nor, in its function, what it binds."""
        old, old_sorts = earlier.results
        low, old_high, high = (byte - self._region[0] for byte in edit.window[:3])
        was_outside = [not low <= each.start_byte < old_high for each in old]
        is_outside = [not low <= each.start_byte < high for each in references]
        paths = list(map(_PATH, references))
        if list(compress(map(_PATH, old), was_outside)) != list(compress(paths, is_outside)):
            return None
        carried = compress(old_sorts, was_outside)
        sorts = [next(carried) if each else _UNKNOWN for each in is_outside]
        distinct = set(paths)
        touched = {path for path in distinct if not edit.words.isdisjoint(path)}
        doubted = touched | {path for path in distinct if not edit.bound.isdisjoint(path)}
        first, last = edit.function.start_byte - self._region[0], edit.function.end_byte - self._region[0]
        for place in compress(count(), map(doubted.__contains__, paths)):
            if paths[place] in touched or first <= references[place].start_byte < last:
                sorts[place] = _UNKNOWN
        return sorts

    def _carried_calls(
        self, earlier: _Found, edit: InnerEdit, files: Files, local_names: Callable[[], Collection[str]]
    ) -> list[Call] | None:
        code, (low, high), shift = self._code, self._region, edit.window.shift
        start, end, found = edit.window.start_byte, edit.window.end_byte, None
        if edit.function.end_byte - edit.function.start_byte > MAX_ITEM_BYTES and edit.binds_nothing_used_elsewhere():
            found = list(self._language.calls(files, code, start, end))
        # A call of a local counts only where the local was set outside the bytes that are asked about.
        if found is None or any(_may_be_of_local(code, each, local_names) for each in found):
            start, end = max(edit.function.start_byte, low), min(edit.function.end_byte, high)
            found = list(self._language.calls(files, code, start, end))
        inside = []
        for call in found:
            leaving = tuple(
                each
                for each in call.targets
                if each.code.path != code.path or each.symbol.start_byte < low or high < each.symbol.end_byte
            )
            if leaving and leaving != call.targets:
                return None  # its first target may have decided where it is named
            inside += [call] if leaving or not call.targets else []
        symbols = dict(zip(earlier.parsed.symbols, code.symbols, strict=True))
        above, below = list[Call](), list[Call]()
        for first, last, targets, receiver in earlier.results:
            if targets:
                if any(each.code is earlier.code and each.symbol not in symbols for each in targets):
                    return None
                targets = tuple(
                    Function(code, symbols[each.symbol]) if each.code is earlier.code else each for each in targets
                )
            if first < start:
                above.append(Call(first, last, targets, receiver))
            elif first + shift >= end:
                below.append(Call(first + shift, last + shift, targets, receiver))
        return [*above, *inside, *below]

    def _begin(self, question: str) -> tuple[_Found | None, InnerEdit | None, _Asked]:
        earlier, code = _latest.get((question, self._code.path, self._scope)), self._code
        if earlier and earlier.code not in self._edits:
            self._edits[earlier.code] = inner_edit(earlier.parsed, code)
        edit = earlier and self._edits[earlier.code]
        if earlier and edit and (earlier.region[0], earlier.region[1] + edit.window.shift) == self._region:
            files, answers = _Asked(self._files), earlier.answers.items()
            is_within = self._region[0] <= edit.window.start_byte and edit.window.end_byte <= self._region[1]
            expected = ((key, code if answer is earlier.code else answer) for key, answer in answers)
            if is_within and all(getattr(files, name)(argument) == answer for (name, argument), answer in expected):
                return earlier, edit, files
        return None, None, _Asked(self._files)

    def _keep(self, question: str, files: _Asked, results: Sequence[Any]) -> None:
        found = _Found(self._code, copy(self._code), self._region, files.answers, results)
        _latest.put((question, self._code.path, self._scope), found, len(self._code.text) // 2)


def _may_be_of_local(code: CodeFile, call: Call, local_names: Callable[[], Collection[str]]) -> bool:
    if code.data.endswith(b".", 0, call.start_byte):
        return False
    name = code.data[call.start_byte : call.end_byte].decode(errors="replace").partition(".")[0]
    return not name.isidentifier() or name in local_names()
