"""The local Honest Finish: what an edit took away from the tests, or left unwritten."""

import os
import re
from importlib import import_module

from bicameral.locator.text import MAX_FILE_BYTES, normalise
from bicameral.server.guard.edits import stubs
from bicameral.server.guard.edits.finding import Finding
from bicameral.server.guard.edits.outline import Outline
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
_TEST_FILE = (
    r"(?:^|/)(?:tests?|__tests__|__mocks__|specs?|e2e|testing)/"
    r"|(?:^|/)(?:test_[^/]*|tests?|conftest)\.\w+$|[._-](?:tests?|spec|cy)\.\w+$|(?:Tests?|IT)\.java$"
)
# Enough to reach from an attribute or a decorator to the function that it belongs to.
_MARGIN_BYTES = 300


def judge_edit(path: str, before: str, after: str) -> list[Finding]:
    """The findings, likeliest first. A new file has no `before`, and a deleted one no `after`."""
    language = _LANGUAGES.get(os.path.splitext(path)[1].lower())
    if language is None or before == after or max(len(before), len(after)) > MAX_FILE_BYTES:
        return []
    grammar, reader = language
    syntax: Syntax = getattr(import_module(f"bicameral.server.guard.edits.languages.{reader.lower()}"), reader)()
    sources = normalise(before).encode(), normalise(after).encode()
    start = _shared_length(*sources)
    tail = _shared_length(sources[0][start:][::-1], sources[1][start:][::-1])
    try:
        old, new = (
            Outline(parse(grammar, source), syntax, range(start - _MARGIN_BYTES, len(source) - tail + _MARGIN_BYTES))
            for source in sources
        )
    except RecursionError:
        return []
    findings = [*stubs.swallowed_errors(old, new), *stubs.empty_tests(old, new)]
    in_test_file = re.search(_TEST_FILE, path.replace("\\", "/")) is not None
    if not in_test_file:
        findings += stubs.placeholders(old, new)
    # A file that an edit left unparsable hides its tests from us, and will fail by itself.
    if old.root.has_error or not new.root.has_error:
        findings += Weakening(old, new).findings() if in_test_file else _among_product_code(old, new)
    return sorted(dict.fromkeys(findings), key=lambda finding: (-finding.probability, finding.line))


def _among_product_code(old: Outline, new: Outline) -> list[Finding]:
    """Outside test files, an assertion only counts inside a test."""
    if not any(function.is_test and function.checks for function in old.functions):
        return []
    old.functions = [function for function in old.functions if function.is_test]
    old.top.checks = []
    return list(Weakening(old, new).findings())


def _shared_length(left: bytes, right: bytes) -> int:
    low, high = 0, min(len(left), len(right))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if left[low:middle] == right[low:middle] else (low, middle - 1)
    return low
