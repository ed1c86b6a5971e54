"""What a language says of the names that a file imports and uses. Rules that forbid a name or a layer ask it."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.text import whole_words

if TYPE_CHECKING:
    from tree_sitter import Node

# A name in pieces, each but the first with its separator: ("net", "/http", ".Get"). So `lodash` is above
# `lodash/fp` and `lodash.map`, the function, but not above `lodash.map`, the package.
Name = tuple[str, ...]
Bytes = tuple[int, int]
IsWanted = Callable[[str], bool]

EVERY_NAME = "*"
MAX_PIECES = 32
WORD = re.compile(r"[\w$]+")

_Value = TypeVar("_Value")


class Use(NamedTuple):
    """An import, or a chain such as `a.b.c`, with what its head stands for filled in."""

    start_byte: int
    end_byte: int
    name: Name
    through: int = -1  # the start of the import that it comes by
    # How many of the last pieces a forbidden name may leave out. After `from os import *`, a bare `run` is only
    # guessed to be `os.run`, so it says nothing about `os`.
    spare: int = MAX_PIECES


class Imported(NamedTuple):
    """One thing that a statement imports."""

    use: Use
    local: str  # what the file calls it, or EVERY_NAME, or nothing
    statement: Bytes
    module: Name  # the part of its name that the whole statement is about


class FileUse(NamedTuple):
    """A place that imports a file of the repository, or a folder where a package is one."""

    start_byte: int
    end_byte: int
    path: str
    through: int = -1


class Names(ABC):
    """Of one file. Only the places that spell a rule's words are looked at, and each of them once."""

    def __init__(self, files: Files, code: CodeFile) -> None:
        self.files = files
        self.code = code

    @classmethod
    def normalised(cls, name: str) -> str:
        """A forbidden name as this language's uses are spelled."""
        return name

    @classmethod
    def may_use(cls, name: str, text: str, path: str) -> bool:
        """Never falsely False."""
        return last_word(name) in text

    def may_import_from(self, folder: str) -> bool:
        """Never falsely False. It is asked before the file is parsed."""
        return True

    @abstractmethod
    def read_imports(self) -> Iterable[Imported]:
        """It rests on no other file."""

    @abstractmethod
    def read_uses(self, word: Node) -> Iterable[Use]:
        """What the chain that holds a word may stand for, the likeliest first. It rests on no other file."""

    @abstractmethod
    def file_uses(self, is_wanted: IsWanted) -> Iterable[FileUse]:
        """Where the wanted files are imported."""

    def spellings(self, use: Use, forbidden: str) -> Iterable[Name]:
        """All that a use may be called. Other files are read only for a spelling that is forbidden."""
        return (use.name,)

    def rule_name(self, use: Use) -> str | None:
        """What to forbid for this to be a violation."""
        return "".join(use.name)

    def words_for(self, forbidden: str) -> Iterable[str]:
        """Every use holds one of these, unless it comes by an import that does."""
        return (last_word(forbidden),)

    @property
    def imports(self) -> Sequence[Imported]:
        return self.code.cached("imported names", lambda: list(self.read_imports()))

    def imports_named(self, local: str) -> Sequence[Imported]:
        def read() -> dict[str, list[Imported]]:
            by_local: dict[str, list[Imported]] = {}
            for each in self.imports:
                by_local.setdefault(each.local, []).append(each)
            return by_local

        return self.code.cached("imports by local name", read).get(local, ())

    def uses_of(self, word: str) -> Sequence[Use]:
        def read() -> list[Use]:
            return [use for node in self.nodes_spelling(word) for use in self.read_uses(node)]

        return self.code.cached(("uses of", word), read)

    def nodes_spelling(self, word: str) -> Iterator[Node]:
        """The tokens that are this word. One in a comment is no token."""
        if not word:
            return
        root = self.code.root
        for extent in whole_words(self.code.source, word):
            node = root.descendant_for_byte_range(*extent)
            if node and node.byte_range == extent:
                yield node


class WithoutSources:
    """Files for finding where an import leads. Sources are empty here, so that no answer rests on what they hold."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self.list_folder = files.list_folder
        self.paths_ending = files.paths_ending

    def code(self, path: str) -> CodeFile | None:
        if path not in self._files.paths_ending(path):
            return None
        return self._files.code(path) if path.endswith((".json", ".toml", ".yaml")) else CodeFile(path, "")

    def remembered(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        return self._files.remembered(("without sources", key), compute)


def is_under(name: Name, forbidden: str, spare: int = MAX_PIECES) -> bool:
    """Whether a name is the forbidden one, or is inside it."""
    length = 0
    for count, piece in enumerate(name, 1):
        if not forbidden.startswith(piece, length):
            return False
        length += len(piece)
        if length == len(forbidden):
            return len(name) - count <= spare
    return False


def name_of(words: Iterable[str], separator: str = ".") -> Name:
    return tuple(separator + word if index else word for index, word in enumerate(words))


def members(words: Iterable[str], separator: str = ".") -> Name:
    """Pieces to put after a name."""
    return tuple(separator + word for word in words)


def bare_pieces(name: Name) -> list[str]:
    return [piece.lstrip("./:") for piece in name]


def last_word(name: str) -> str:
    return "".join(WORD.findall(name)[-1:])
