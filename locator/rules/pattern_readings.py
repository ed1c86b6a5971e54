"""How ast-grep must be given a pattern for it to match. It runs in the pattern process.

ast-grep parses a pattern as a whole file, and a fragment that means something else there, or nothing, silently never
matches. So a pattern is tried in each place where code can stand, and a reading counts only if it matches its own
example: the pattern with a name in place of each metavariable.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any

from ast_grep_py import SgNode, SgRoot

Reading = dict[str, Any]

_HERE = "\0"
_IN_C = ["void t() { \0; }", "void t() { \0 }", "\0", "\0;"]
_IN_CLASSES = [
    "class T { void t() { \0; } }",
    "class T { void t() { \0 } }",
    "class T { Object t = \0; }",
    "class T { \0 }",
    "class T { \0 int t; }",
    "class T { void t() { try {} \0 } }",
    "\0",
    "\0;",
]
_IN_ECMASCRIPT = ["\0", "class T { \0 }", "t = { \0 }", "try {} \0", "\0 class T {}"]
_PLACES = {
    "c": _IN_C,
    "cpp": _IN_C,
    "csharp": _IN_CLASSES,
    "css": ["t { \0 }", "\0"],
    "dart": _IN_C,
    "go": ["func t() { \0 }", "\0\n", "var t = T{ \0 }\n", "type T struct { \0 }\n"],
    "java": _IN_CLASSES,
    "javascript": [*_IN_ECMASCRIPT, "<t \0 />"],
    "json": ["\0", "{ \0 }"],
    "php": ["<?php \0;", "<?php \0"],
    "python": ["\0", "t(\0, **t)", "{\0, **t}", "try:\n    pass\n\0", "\0\ndef t(): pass"],
    "rust": ["fn t() { \0; }", "fn t() { \0 }", "\0", "\0 fn t() {}"],
    "tsx": [*_IN_ECMASCRIPT, "<t \0 />"],
    "typescript": _IN_ECMASCRIPT,
}
# Only for a pattern that starts with a word. `[$A]` is a type too, but it isn't meant as one.
_PLACES_OF_TYPES = {
    "c": "\0 t;",
    "cpp": "\0 t;",
    "csharp": "class T { \0 t; }",
    "go": "var t \0\n",
    "java": "class T { \0 t; }",
    "rust": "type T = \0;",
    "tsx": "let t: \0",
    "typescript": "let t: \0",
}
_OPTIONAL_SEMICOLON = ("javascript", "tsx", "typescript")
_EITHER_QUOTE = ("python", *_OPTIONAL_SEMICOLON)
_MANY = re.compile(r"\$\$\$(?:[A-Z_][A-Z\d_]*)?")
_MANY_AT_END = re.compile(rf"(,\s*{_MANY.pattern})(?=\s*[)\]}}])")
_MOST_OPTIONAL_ENDS = 3
_ONE = re.compile(r"\$\$?[A-Z_][A-Z\d_]*\b")


def readings(pattern: str, language: str) -> list[Reading]:
    """Each as the value of ast-grep's `pattern` key. Empty if it doesn't parse, or can't match its own example."""
    found: dict[tuple[str, str], Reading] = {}
    pattern, places = pattern.strip(), _PLACES.get(language, [_HERE])
    if pattern[:1].isalpha() and language in _PLACES_OF_TYPES:
        places = [*places, _PLACES_OF_TYPES[language]]
    for spelling in (each for quoted in _in_either_quote(pattern, language) for each in _with_no_more(quoted)):
        for place in places:
            if reading := next(_readings_in(place, spelling, language), None):
                found.setdefault((spelling, reading["selector"]), reading)
    return list(found.values())


def parses(pattern: str, language: str) -> bool:
    return any(_is_sound(SgRoot(example, language).root()) for example in _examples(pattern))


def _in_either_quote(pattern: str, language: str) -> list[str]:
    """To ast-grep `'x'` isn't `"x"`, though a formatter turns one into the other."""
    if language in _EITHER_QUOTE and ("'" in pattern) != ('"' in pattern):
        return [pattern, pattern.translate(str.maketrans("'\"", "\"'"))]
    return [pattern]


def _with_no_more(pattern: str) -> list[str]:
    """To ast-grep `f(a, $$$)` needs its comma, so it would miss `f(a)`."""
    parts = _MANY_AT_END.split(pattern, _MOST_OPTIONAL_ENDS)
    return ["".join(each) for each in product(*([part, ""] if at % 2 else [part] for at, part in enumerate(parts)))]


def _examples(pattern: str) -> list[str]:
    # Some places take only a name, and a few only a string.
    fillings = [("x", "x"), ("", "x"), ("x: x", "x"), ("", '"x"')]
    return list(dict.fromkeys(_ONE.sub(one, _MANY.sub(many, pattern)) for many, one in fillings))


def _readings_in(place: str, pattern: str, language: str) -> Iterator[Reading]:
    before, _, after = place.partition(_HERE)
    for example in _examples(pattern):
        root = SgRoot(before + example + after, language).root()
        extent = len(before), len(before) + len(example)
        if _is_sound(root) and (node := _innermost_at(root, extent)):
            # A statement without its semicolon matches one with it, but not the other way round.
            for spelling in (pattern.removesuffix(";"), pattern) if language in _OPTIONAL_SEMICOLON else (pattern,):
                reading = {"context": before + spelling + after, "selector": node.kind()}
                config: Any = {"rule": {"pattern": reading}}
                with suppress(RuntimeError):
                    if any(extent_of(each) == extent for each in root.find_all(config)):
                        yield reading


def _innermost_at(root: SgNode, extent: tuple[int, int]) -> SgNode | None:
    found, node = None, root
    while inner := [each for each in node.named_children() if _holds(extent_of(each), extent)]:
        node = inner[0]
        found = node if extent_of(node) == extent else found
    return found


def _is_sound(root: SgNode) -> bool:
    """A token that the parser had to make up has no text."""
    nodes = root.children()
    while nodes:
        node = nodes.pop()
        if node.kind() == "ERROR" or not node.text():
            return False
        nodes += node.children()
    return root.kind() != "ERROR"


def extent_of(node: SgNode) -> tuple[int, int]:
    return node.range().start.index, node.range().end.index


def _holds(outer: tuple[int, int], inner: tuple[int, int]) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
