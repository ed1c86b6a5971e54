"""What is searched for each symbol of a file: its name, its surroundings, what is said about it, and its own text."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from bicameral.locator.index.for_tests import is_inline_test
from bicameral.locator.index.selection import is_peripheral
from bicameral.locator.index.terms import identifiers, terms, terms_of
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import LINES, Span, Symbol, outer_first
from bicameral.locator.text import line_start

# `context` is its path and enclosing symbols. `summary` is its docstring and the comment above it.
FIELDS = ("name", "context", "summary", "body")

_COMMENT_STARTS = (b"#", b"//", b"/*", b"*", b"--")
_MAX_COMMENT_LINES = 40
_DOCSTRING = re.compile(rb":[ \t]*\n[ \t]*[rRuU]?(\"\"\"|''')")
_UNNAMED_STATEMENTS = frozenset({"expression_statement", "export_statement", "if_statement", "call"})
_MIN_UNNAMED_LINES = 3

# How likely each kind of entry is to be where a decision is carried out, beside a function.
_PRIOR_BY_KIND = {"class": 0.6, "constant": 0.5, "key": 0.7, LINES: 0.7}
_TEST_PRIOR, _PERIPHERAL_PRIOR, _CONSTRUCTOR_PRIOR, _BRANCHING_PRIOR = 0.3, 0.6, 0.8, 1.15
_SUBSTANTIAL_TERMS, _SIZE_EXPONENT = 40, 0.22
_MAX_KEYS_OF_SETTINGS = 500  # a file with more is data


class Passage(NamedTuple):
    symbol: Symbol
    fields: tuple[str, ...]  # search terms, in the order of FIELDS
    prior: float


def passages(file: CodeFile, is_test: bool) -> list[Passage]:
    """One passage for each symbol and unnamed statement, in order."""
    symbols = sorted(file.symbols, key=outer_first)
    symbols = sorted([*symbols, *_unnamed_statements(file, symbols)], key=outer_first)
    place = terms("/".join(file.path.rpartition(".")[0].split("/")[-3:]).encode())
    file_prior = _TEST_PRIOR if is_test else _PERIPHERAL_PRIOR if is_peripheral(file.path) else 1.0
    if len(symbols) > _MAX_KEYS_OF_SETTINGS and symbols[0].kind == "key":
        file_prior = min(file_prior, _PERIPHERAL_PRIOR)
    found = []
    context_under = functools.cache(lambda parents: place + terms(parents))
    for symbol, (summary, text) in zip(symbols, _own_texts(file.data, symbols), strict=True):
        parents, _, own_name = symbol.name.encode().rpartition(b".")
        words = identifiers(text)
        body = terms_of(words)
        fields = terms(own_name), context_under(parents), terms(summary), body
        prior = _TEST_PRIOR if is_inline_test(file.path, symbol) else file_prior
        found.append(Passage(symbol, fields, prior * _prior(symbol, words, body)))
    return found


def _prior(symbol: Symbol, words: list[bytes], body: str) -> float:
    # BM25 favours the shortest text, but a one-line accessor seldom carries out a decision. A rule has branches.
    size: float = ((min(body.count(" "), _SUBSTANTIAL_TERMS) + 3) / (_SUBSTANTIAL_TERMS + 3)) ** _SIZE_EXPONENT
    prior = size * _PRIOR_BY_KIND.get(symbol.kind, 1.0) * (_BRANCHING_PRIOR if b"if" in words else 1.0)
    return prior * _CONSTRUCTOR_PRIOR if symbol.name.endswith(("__", ".constructor")) else prior


def _own_texts(data: bytes, symbols: list[Symbol]) -> Iterator[tuple[bytes, bytes]]:
    """What is said about each symbol, and the rest of its text.

    A word counts for the innermost symbol that holds it, or a class would outrank its every method.
    """
    starts = [_comment_start(data, symbol.start_byte) for symbol in symbols]
    for symbol, start, inner in zip(symbols, starts, _directly_inside(symbols), strict=True):
        pieces, cursor = [], symbol.start_byte
        for child in inner:
            pieces.append(data[cursor : starts[child]])
            cursor = max(cursor, symbols[child].end_byte)
        pieces.append(data[cursor : symbol.end_byte])
        docstring, body = _split_docstring(b" ".join(pieces))
        yield data[start : symbol.start_byte] + docstring, body


def _directly_inside(symbols: list[Symbol]) -> list[list[int]]:
    inside: list[list[int]] = [[] for _ in symbols]
    enclosing: list[int] = []
    for position, symbol in enumerate(symbols):
        while enclosing and not _encloses(symbols[enclosing[-1]], symbol):
            enclosing.pop()
        if enclosing:
            inside[enclosing[-1]].append(position)
        enclosing.append(position)
    return inside


def _encloses(outer: Symbol, inner: Symbol) -> bool:
    # `A = B = 1` gives two symbols with one extent, and neither is inside the other.
    return inner.end_byte <= outer.end_byte and outer_first(inner) != outer_first(outer)


def _comment_start(data: bytes, offset: int) -> int:
    """Where the comment lines directly above `offset` begin, or `offset` if there are none."""
    start, end = offset, line_start(data, offset) - 1
    for _ in range(_MAX_COMMENT_LINES):
        if end < 0:
            break
        above = line_start(data, end) - 1
        line = data[above + 1 : end].lstrip()
        if line.startswith(_COMMENT_STARTS):
            start = above + 1
        elif line or start != offset or data[max(0, above - 2) : above] != b"*/":  # a gap may follow a block comment
            break
        end = above
    return start


def _split_docstring(text: bytes) -> tuple[bytes, bytes]:
    opening = _DOCSTRING.search(text, 0, 1500) if b'"""' in text or b"'''" in text else None
    if not opening or (end := text.find(opening[1], opening.end())) < 0:
        return b"", text
    return b" " + text[opening.end() : end], text[: opening.end()] + text[end:]


def _unnamed_statements(file: CodeFile, symbols: list[Symbol]) -> Iterator[Symbol]:
    """Top-level statements that define no name, such as a route with its anonymous handler."""
    if file.tree is None:
        return
    following = 0
    for node in file.tree.root_node.children:
        if node.type not in _UNNAMED_STATEMENTS:
            continue
        start, end = node.start_byte, node.end_byte
        first, last = node.start_point.row + 1, node.end_point.row + 1
        while following < len(symbols) and symbols[following].end_byte <= start:
            following += 1
        defines_symbol = following < len(symbols) and symbols[following].start_line <= first
        is_docstring = node.child_count == 1 and node.children[0].type == "string"
        if last - first + 1 >= _MIN_UNNAMED_LINES and not defines_symbol and not is_docstring:
            yield Symbol("", LINES, "", first, last, Span(first, 0, first, 0), start, end)
