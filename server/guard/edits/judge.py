"""The local Honest Finish: what an edit took away from the tests, or left unwritten."""

import os
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module

from bicameral.locator.path_kinds import has_test_name, is_test
from bicameral.locator.sequences import common_end_lengths
from bicameral.locator.text import MAX_FILE_BYTES, normalise
from bicameral.server.guard.edits import stubs
from bicameral.server.guard.edits.outline import Function, Outline
from bicameral.server.guard.edits.shortcut import Shortcut
from bicameral.server.guard.edits.syntax import Syntax
from bicameral.server.guard.edits.weakening import Weakening
from bicameral.server.guard.grammars import parse

# Each extension's grammar, and the class that reads it.
_LANGUAGES = {
    ".py": ("python", "Python"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), ("javascript", "JavaScript")),
    **dict.fromkeys((".ts", ".mts", ".cts"), ("typescript", "JavaScript")),
    ".tsx": ("tsx", "JavaScript"),
    ".go": ("go", "Go"),
    ".rs": ("rust", "Rust"),
    ".java": ("java", "Java"),
}
# Enough to reach from an attribute or a decorator to the function that it belongs to.
_MARGIN_BYTES = 300


def judge_edit(
    path: str, before: str, after: str, changed_files: Callable[[], Mapping[str, str]] = dict
) -> list[Shortcut]:
    """The shortcuts, likeliest first. A new file has no `before`, and a deleted one no `after`.

    A test that is gone is looked for in `changed_files`, which gives texts by path.
    """
    language = _language_of(path)
    if language is None or before == after or max(len(before), len(after)) > MAX_FILE_BYTES:
        return []
    grammar, syntax = language
    sources = normalise(before).encode(), normalise(after).encode()
    start, tail = common_end_lengths(*sources)
    try:
        old, new = (
            Outline(parse(grammar, source), syntax, range(start - _MARGIN_BYTES, len(source) - tail + _MARGIN_BYTES))
            for source in sources
        )
    except RecursionError:
        return []
    shortcuts = [*stubs.swallowed_errors(old, new), *stubs.empty_tests(old, new)]
    in_test_file = is_test(path.replace("\\", "/"))
    if not in_test_file:
        shortcuts += stubs.placeholders(old, new)
    # A file that an edit left unparsable hides its tests from us, and will fail by itself.
    if old.root.has_error or not new.root.has_error:
        if not in_test_file:
            _keep_only_tests(old)
        if in_test_file or any(function.checks for function in old.functions):
            shortcuts += Weakening(old, new, _Destinations(path, changed_files).tests_named).shortcuts()
    return sorted(dict.fromkeys(shortcuts), key=lambda shortcut: (-shortcut.probability, shortcut.line))


class _Destinations:
    """The files that a test may have moved to, and would still be run from."""

    def __init__(self, origin: str, changed_files: Callable[[], Mapping[str, str]]) -> None:
        self._origin, self._changed_files = origin, changed_files
        self._functions: dict[str, list[Function]] = {}

    def tests_named(self, name: str) -> Iterator[Function]:
        for path, text in self._changed_files().items():
            is_run = has_test_name(path) or not has_test_name(self._origin)
            if path != self._origin and is_run and name in text:
                if path not in self._functions:
                    self._functions[path] = _functions_run(path, text)
                yield from (each for each in self._functions[path] if each.is_test and each.name == name)


def _functions_run(path: str, text: str) -> list[Function]:
    if (language := _language_of(path)) is None:
        return []
    source = normalise(text).encode()
    try:
        outline = Outline(parse(language[0], source), language[1], range(len(source)))
    except RecursionError:
        return []
    return [] if any(kind == "always" for kind, _ in outline.top.skips) else outline.functions


def _language_of(path: str) -> tuple[str, Syntax] | None:
    if (language := _LANGUAGES.get(os.path.splitext(path)[1].lower())) is None:
        return None
    grammar, reader = language
    return grammar, getattr(import_module(f"bicameral.server.guard.edits.languages.{reader.lower()}"), reader)()


def _keep_only_tests(old: Outline) -> None:
    """Outside test files, an assertion only counts inside a test."""
    old.functions = [function for function in old.functions if function.is_test]
    old.top.checks = []
