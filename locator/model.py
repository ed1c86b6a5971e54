"""Plain data about code. Lines count from 1; a line ends at a line feed and nowhere else."""

from typing import NamedTuple

LINES = "lines"  # the kind of a stretch of code that is no symbol


class Span(NamedTuple):
    """A stretch of text. Columns count code points from 0, and the end is exclusive."""

    start_line: int
    start_column: int
    end_line: int
    end_column: int


class Symbol(NamedTuple):
    """A named piece of a file, with its decorators."""

    name: str  # nested with dots in every language: Client.Charge, auth.session
    kind: str  # function, method, class, constant or key
    signature: str  # tells overloads apart, whatever their layout; empty where there are none
    start_line: int
    end_line: int  # inclusive
    name_span: Span
    start_byte: int  # into the file's text as UTF-8
    end_byte: int

    @property
    def own_name(self) -> str:
        return self.name.rpartition(".")[2]


def outer_first(symbol: Symbol) -> tuple[int, int]:
    """A key that sorts symbols as their file has them, each before those inside it."""
    return symbol.start_byte, -symbol.end_byte


class SymbolAt(NamedTuple):
    """A symbol with the path of its file."""

    path: str
    symbol: Symbol
