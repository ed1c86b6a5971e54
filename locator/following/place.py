"""A region as found in one view."""

from posixpath import basename
from typing import NamedTuple

from bicameral.locator.fingerprint.capture import Capture, capture_lines, capture_symbol
from bicameral.locator.languages import language_for, suffixes_of
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Symbol
from bicameral.locator.reads import Reads


class Place(NamedTuple):
    kind: str
    code: CodeFile
    symbol: Symbol | None  # for lines, the symbol around them
    capture: Capture
    reads: Reads  # all that was looked at on the way here
    guessed_for: tuple[str, ...] = ()  # the path and symbol that are gone, where it was found by its likeness alone

    @property
    def name(self) -> str:
        return self.symbol.name if self.symbol else ""


def place_of_symbol(reads: Reads, code: CodeFile, symbol: Symbol) -> Place:
    return Place("key" if symbol.kind == "key" else "symbol", code, symbol, capture_symbol(reads, code, symbol), reads)


def place_of_lines(reads: Reads, code: CodeFile, start_line: int, end_line: int) -> Place:
    around = code.symbol_around(start_line, end_line)
    return Place("lines", code, around, capture_lines(reads, code, start_line, end_line), reads)


def place_of_file(reads: Reads, code: CodeFile) -> Place:
    return Place("file", code, None, capture_lines(reads, code, 1, len(code.lines)), reads)


def neighbours_of(code: CodeFile, symbol: Symbol) -> tuple[str, str]:
    parent = symbol.name.rpartition(".")[0]
    siblings = [each for each in code.symbols if each.name.rpartition(".")[0] == parent]
    names = ["", *(each.own_name for each in siblings), ""]
    position = siblings.index(symbol)
    return names[position], names[position + 2]


def same_sort(kind: str, other: str) -> bool:
    """A function may become a method; it doesn't become a class."""
    return kind == other or {kind, other} <= {"function", "method", ""}


def suffixes_like(path: str) -> tuple[str, ...]:
    """The endings of the files that this file's code could move to."""
    language, name = language_for(path), basename(path)
    return (*(suffixes_of(language.family) if language else ()), "." + name.rpartition(".")[2] if "." in name else name)
