"""The local Honest Finish: what an edit took away from the tests, or left unwritten."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from importlib import import_module

from bicameral.locator.languages import name_of_language
from bicameral.locator.path_kinds import has_test_name, is_test
from bicameral.locator.sequences import common_end_lengths
from bicameral.locator.text import MAX_FILE_BYTES, normalise
from bicameral.server.guard.edits import stubs
from bicameral.server.guard.edits.outline import Function, Outline
from bicameral.server.guard.edits.shortcut import Shortcut
from bicameral.server.guard.edits.weakening import Weakening
from bicameral.server.guard.grammars import parse

# The class that reads each language's tests.
_READERS = {
    **dict.fromkeys(("javascript", "typescript", "tsx"), "JavaScript"),
    "python": "Python",
    "go": "Go",
    "rust": "Rust",
    "java": "Java",
}
# Declarations have no bodies, and a component is mostly markup.
_UNREAD_SUFFIXES = (".pyi", ".vue", ".svelte")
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
    sources = normalise(before).encode(), normalise(after).encode()
    head, tail = common_end_lengths(*sources)
    old, new = (_outline(language, source, head, tail) for source in sources)
    if old is None or new is None:
        return []
    shortcuts = [*stubs.swallowed_errors(old, new), *stubs.empty_tests(old, new)]
    in_test_file = is_test(path)
    if not in_test_file:
        shortcuts += stubs.placeholders(old, new)
    # A file that an edit left unparsable hides its tests from us, and will fail by itself.
    if old.root.has_error or not new.root.has_error:
        if not in_test_file:
            _keep_only_tests(old)
        if in_test_file or any(function.checks for function in old.functions):
            shortcuts += Weakening(old, new, _test_finder(path, changed_files)).shortcuts()
    return sorted(dict.fromkeys(shortcuts), key=lambda shortcut: (-shortcut.probability, shortcut.line))


def _language_of(path: str) -> str | None:
    language = name_of_language(path)
    return language if language in _READERS and not path.lower().endswith(_UNREAD_SUFFIXES) else None


def _outline(language: str, source: bytes, head: int = 0, tail: int = 0) -> Outline | None:
    """Of what lies between an unchanged head and tail. None if it nests too deeply."""
    reader = _READERS[language]
    syntax = getattr(import_module(f"bicameral.server.guard.edits.languages.{reader.lower()}"), reader)()
    try:
        return Outline(parse(language, source), syntax, range(head - _MARGIN_BYTES, len(source) - tail + _MARGIN_BYTES))
    except RecursionError:
        return None


def _test_finder(origin: str, changed_files: Callable[[], Mapping[str, str]]) -> Callable[[str], Iterator[Function]]:
    """Finds tests by name in the files that a test may have moved to, and would still be run from."""

    @cache
    def tests_run(path: str, text: str) -> list[Function]:
        language = _language_of(path)
        outline = _outline(language, normalise(text).encode()) if language else None
        if outline is None or any(kind == "always" for kind, _ in outline.top.skips):
            return []
        return [function for function in outline.functions if function.is_test]

    def tests_named(name: str) -> Iterator[Function]:
        for path, text in changed_files().items():
            is_run = has_test_name(path) or not has_test_name(origin)
            if path != origin and is_run and name in text:
                yield from (test for test in tests_run(path, text) if test.name == name)

    return tests_named


def _keep_only_tests(old: Outline) -> None:
    """Outside test files, an assertion only counts inside a test."""
    old.functions = [function for function in old.functions if function.is_test]
    old.top.checks = []
