"""One file that set-up has a part in."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Piece(NamedTuple):
    """Both functions are pure, and an absent file is the empty text."""

    path: Path
    purpose: str
    add: Callable[[str], str]  # gives back the same text if our part is there and current
    remove: Callable[[str, str], str]  # the text now, and as it was before set-up if that is known


class Unparsable(ValueError):
    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line

    def placed_in(self, path: str | Path) -> str:
        return f"{path}:{self.line}: {self}" if self.line else f"{path}: {self}"
