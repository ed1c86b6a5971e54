"""One version of one file, with what is worked out from it on demand."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from bicameral.locator.languages import components, language_for, language_named
from bicameral.locator.languages.engine.gaps import Gap, read, with_masked_edges
from bicameral.locator.languages.engine.syntax_errors import errors_in, without_bad_line
from bicameral.locator.languages.engine.typed import Typed
from bicameral.locator.model import Span, Symbol
from bicameral.locator.sequences import common_end_lengths
from bicameral.locator.text import point_at, starts_line

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

    from bicameral.locator.languages.engine.language import Language

_Value = TypeVar("_Value")
_MISSING: Any = object()
_COMMENT_MARKERS = re.compile(r"^\s*(?:/\*+!?|//+!?|#+|--+(?:\[\[)?|\*+(?!/))?|(?:\*+/)\s*$")


class Files(Protocol):
    """The other files of one view of the repository. Paths are relative to its root."""

    def code(self, path: str) -> CodeFile | None:
        """None if the file is absent, ignored by git or binary."""

    def list_folder(self, folder: str) -> Sequence[str]:
        """The paths of the files directly in a folder; "" is the root."""

    def paths_ending(self, suffix: str) -> Sequence[str]:
        """The paths that are `suffix`, or end with a slash and it."""

    def remembered(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Work something out once from these files. It must hold no nodes."""


class CodeFile:
    """Immutable. The text is already normalised."""

    def __init__(self, path: str, text: str, on_parse: Callable[[CodeFile], None] | None = None) -> None:
        self._on_parse = on_parse
        self.path = path
        self.text = text
        self._tree: Tree | None = None
        self._gaps: Sequence[Gap] = ()
        self._masked = b""
        self._bad_line: tuple[int, int] | None = None
        self._cache: dict[Hashable, Any] = {}
        self.typed: Typed | None = None  # set if it is an edit of another version

    @cached_property
    def language(self) -> Language | None:
        return language_named(self._scripts.language) if self._scripts else language_for(self.path)

    @cached_property
    def data(self) -> bytes:
        return self.text.encode()

    @cached_property
    def source(self) -> bytes:
        """What the parser reads. It is `data`, but for a component's template and style, which are blank here."""
        return components.only_scripts(self.data, self._scripts) if self._scripts else self.data

    @cached_property
    def lines(self) -> Sequence[str]:
        """Without their line feeds."""
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @property
    def tree(self) -> Tree | None:
        """None for plain text."""
        tree = self._tree
        if tree is None and self.language:
            tree, self._gaps, self._masked = read(self.language, self.source)
            if tree.root_node.has_error and self.language.skips_bad_line:
                tree, self._bad_line = without_bad_line(self.language, self._masked or self.source, tree) or (
                    tree,
                    None,
                )
            self._tree = tree
            if self._on_parse:
                self._on_parse(self)
        return tree

    @property
    def root(self) -> Node:
        tree = self._tree or self.tree
        if tree is None:
            raise ValueError(f"{self.path} is plain text, so it has no syntax tree")
        return tree.root_node

    @cached_property
    def symbols(self) -> Sequence[Symbol]:
        return self.language.symbols(self) if self.language else ()

    @cached_property
    def has_errors(self) -> bool:
        return bool(self.errors)

    @property
    def is_known_sound(self) -> bool:
        """It never parses the file to find out."""
        return self._tree is not None and not self.has_errors

    @cached_property
    def errors(self) -> Sequence[tuple[int, int]]:
        """The bytes of each syntax error. A gap isn't one."""
        tree = self.tree
        return [self._bad_line] if self._bad_line else errors_in(tree.root_node) if tree else ()

    @cached_property
    def gaps(self) -> Sequence[Gap]:
        """Code that the grammar rejects, though it looks finished. It is compared by its tokens."""
        return self._gaps if self.tree else ()

    def scripts_among_text(self, start_byte: int, end_byte: int) -> list[tuple[int, int]] | None:
        """Where these bytes take in a component's tags, template or style: the parts of them that are code."""
        if not self._scripts or any(low <= start_byte and end_byte <= high for low, high in self._scripts.blocks):
            return None
        parts = ((max(low, start_byte), min(high, end_byte)) for low, high in self._scripts.blocks)
        return [(low, high) for low, high in parts if low < high]

    def symbols_named(self, name: str) -> Sequence[Symbol]:
        return self._symbols_by_name.get(name, ())

    def symbol_around(self, start_line: int, end_line: int) -> Symbol | None:
        """The innermost symbol that holds these lines."""
        around = (symbol for symbol in self.symbols if symbol.start_line <= start_line and end_line <= symbol.end_line)
        return min(around, key=lambda symbol: symbol.end_byte - symbol.start_byte, default=None)

    def symbol_holding(self, start_byte: int, end_byte: int) -> Symbol | None:
        """The innermost symbol that holds these bytes."""
        around = (symbol for symbol in self.symbols if symbol.start_byte <= start_byte and end_byte <= symbol.end_byte)
        return min(around, key=lambda symbol: symbol.end_byte - symbol.start_byte, default=None)

    def name_node(self, symbol: Symbol) -> Node | None:
        return self.root.descendant_for_byte_range(*self.byte_range(symbol.name_span))

    def class_around(self, name: str) -> str:
        """The dotted name of the innermost class that is the symbol `name` or holds it, if there is one."""
        while name and not any(symbol.kind == "class" for symbol in self.symbols_named(name)):
            name = name.rpartition(".")[0]
        return name

    def comment_at(self, line: int) -> tuple[str, int, int] | None:
        """The comment on a line, joined with those directly above and below: its words, first line and last line."""

        def stands_alone(node: Node) -> bool:
            return starts_line(self.data, node.start_byte)

        comment = self._comment_on(line)
        if comment is None:
            return None
        run = [comment]
        if stands_alone(comment):
            while (above := self._comment_on(self._lines_of(run[0])[0] - 1)) and stands_alone(above):
                run.insert(0, above)
            while (below := self._comment_on(self._lines_of(run[-1])[1] + 1)) and stands_alone(below):
                run.append(below)
        lines = (line for node in run for line in self.text_of(node).split("\n"))
        words = " ".join(_COMMENT_MARKERS.sub("", line) for line in lines).split()
        return " ".join(words), self._lines_of(run[0])[0], self._lines_of(run[-1])[1]

    def edited(self, new_text: str) -> CodeFile | None:
        """The next version of a file that has no syntax error, or None if the edit makes one, or a new gap.

        It reuses the parts of the tree that the edit left alone, so the answer is quick either way.
        """
        new, tree = CodeFile(self.path, new_text), self.tree
        if tree is None or self.language is None:
            return new
        if new.language is not self.language:
            return None if new.has_errors else new
        start, tail = common_end_lengths(self.source, new.source)
        old_end, new_end = len(self.data) - tail, len(new.data) - tail
        if any(start <= gap.end and gap.start <= old_end for gap in self._gaps):
            return None if new.has_errors or len(new.gaps) > len(self._gaps) else new
        before, after = self._masked or self.source, new.source
        if self._gaps:
            new._gaps = [gap.shifted(new_end - old_end) if gap.start > start else gap for gap in self._gaps]
            new._masked = after = before[:start] + after[start:new_end] + before[old_end:]
        points = point_at(before, start), point_at(before, old_end), point_at(after, new_end)
        tree = tree.copy()
        tree.edit(start, old_end, new_end, *points)
        new._tree = self.language.parse(after, tree)
        earlier = self.typed.described if self.typed and not self._gaps else ()
        new.typed = Typed(earlier, start, old_end, new_end - old_end, points[2][0] - points[1][0])
        return None if new._tree.root_node.has_error else new

    def release_tree(self) -> None:
        """Free the tree, which is most of the memory. It is parsed again if it is needed."""
        self._tree = None

    def cached(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Work something out once for this file. It must hold no nodes and rest on no other file."""
        value: _Value = self._cache.get(key, _MISSING)
        if value is _MISSING:
            value = self._cache[key] = compute()
        return value

    def has_cached(self, key: Hashable) -> bool:
        return key in self._cache

    def symbol(
        self, name: str, kind: str, name_node: Node, start_byte: int, end_byte: int, signature: str = ""
    ) -> Symbol:
        """Build a symbol of this file."""
        start_byte, end_byte = with_masked_edges(self._gaps, start_byte, end_byte)
        starts = self._line_starts
        start_line, end_line = bisect_right(starts, start_byte), bisect_right(starts, max(start_byte, end_byte - 1))
        name_span = self.span(*name_node.byte_range)
        return Symbol(name, kind, signature, start_line, end_line, name_span, start_byte, end_byte)

    def text_of(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace")

    def span(self, start_byte: int, end_byte: int) -> Span:
        starts = self._line_starts
        start_line, end_line = bisect_right(starts, start_byte), bisect_right(starts, end_byte)
        first, last = starts[start_line - 1], starts[end_line - 1]
        if self.text.isascii():
            # A named tuple's own constructor is three times slower, and each symbol and each read has a span.
            return tuple.__new__(Span, (start_line, start_byte - first, end_line, end_byte - last))
        start_column = len(self.data[first:start_byte].decode(errors="ignore"))
        return Span(start_line, start_column, end_line, len(self.data[last:end_byte].decode(errors="ignore")))

    def byte_range(self, span: Span) -> tuple[int, int]:
        return self._byte_at(span.start_line, span.start_column), self._byte_at(span.end_line, span.end_column)

    def line_bytes(self, start_line: int, end_line: int) -> tuple[int, int]:
        """The bytes of whole lines, without the last line feed. Lines past the end are empty."""
        starts, size = self._line_starts, len(self.data)
        start = starts[max(start_line, 1) - 1] if start_line <= len(starts) else size
        return start, max(start, starts[max(end_line, 0)] - 1 if end_line < len(starts) else size)

    def line_at(self, byte: int) -> int:
        return bisect_right(self._line_starts, byte)

    @cached_property
    def _scripts(self) -> components.Scripts | None:
        return components.scripts_in(self.data) if self.path.lower().endswith(components.SUFFIXES) else None

    @cached_property
    def _line_starts(self) -> Sequence[int]:
        return array("I", accumulate([len(line) + 1 for line in self.data.split(b"\n")[:-1]], initial=0))

    @cached_property
    def _symbols_by_name(self) -> dict[str, list[Symbol]]:
        by_name: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            by_name.setdefault(symbol.name, []).append(symbol)
        return by_name

    def _byte_at(self, line: int, column: int) -> int:
        start, end = self.line_bytes(line, line)
        if self.text.isascii():
            return start + column
        return start + len(self.data[start:end].decode()[:column].encode())

    def _comment_on(self, line: int) -> Node | None:
        if self.language is None or not 1 <= line <= len(self.lines):
            return None
        start, end = self.line_bytes(line, line)
        text = self.data[start:end]
        edges = (end - len(text.lstrip()), start + len(text.rstrip()) - 1) if text.strip() else (start,)
        for byte in edges:
            node = self.root.descendant_for_byte_range(byte, byte + 1)
            for candidate in (node, node and node.parent):
                if candidate and candidate.type in self.language.comments and "comment" in candidate.type:
                    return candidate
        return None

    def _lines_of(self, node: Node) -> tuple[int, int]:
        return self.line_at(node.start_byte), self.line_at(node.end_byte - 1)
