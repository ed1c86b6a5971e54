"""One version of some code: its syntax tree as written, and what each node of it counts as in a fingerprint."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from bicameral.locator.fingerprint.form import LOCAL, OWN_CLASS, OWN_NAME, SHAPE, form_of
from bicameral.locator.fingerprint.minor import minor_parts, without
from bicameral.locator.fingerprint.stored import VALUE, Excerpt
from bicameral.locator.languages import suffix_of
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.shared.nodes import descendants

if TYPE_CHECKING:
    from tree_sitter import Node

BRACKETS = frozenset("()[]{}")
_RENAMABLE = (LOCAL, OWN_NAME, OWN_CLASS)
_KINDS_OF_DATA = (VALUE, "constant", "key")
# Members of a type that are no symbols, such as a struct's fields.
_MEMBER = re.compile(r"^(?:field_declaration|enum_(?:variant|constant|assignment)|\w+_signature|method_elem)$")

Key = tuple[str, ...]


class Token(NamedTuple):
    word: str
    extent: tuple[int, int]


class Version:
    """Bytes are those of the excerpt in its frame."""

    def __init__(self, excerpt: Excerpt, minor_kinds: Collection[str], outer_locals: Collection[str]) -> None:
        """Parts of the `minor_kinds` don't count. `outer_locals` are names from around it that were renamed."""
        self.excerpt = excerpt
        self.minor_kinds = minor_kinds
        self.outer_locals = outer_locals
        self.code = CodeFile(f"framed{suffix_of(excerpt.language)}", excerpt.before + excerpt.text + excerpt.after)
        self.data = self.code.data
        self.low = len(excerpt.before.encode())
        self.high = self.low + len(excerpt.text.encode())
        parts = [each for each in minor_parts(excerpt, lambda _: True) if each.kind in minor_kinds]
        self.form = form = form_of(without(excerpt, parts) if parts else excerpt)
        self.words = list(form.tokens)
        self.extents = [(self.low + start, self.low + end) for start, end in zip(form.starts, form.ends, strict=True)]
        for index in form.name_indexes:
            if self.words[index] in outer_locals:
                self.words[index] = f"{LOCAL}outer {self.words[index]}"
        self.respellings: dict[tuple[int, int], bytes] = {}  # the names that its variables have in another version
        self._written = self._written_indexes()
        self._starts = [self.extents[index][0] for index in self._written]
        self._keys: dict[tuple[int, int], Key] = {}

    def name_variables_like(self, other: Version) -> None:
        """Pair the variables by name and by where they stand, so that a rename is no difference."""
        from rapidfuzz.distance import Indel

        own, theirs = self._variables(), other._variables()
        votes = Counter(
            (self.words[block.a + offset], other.words[block.b + offset])
            for block in Indel.opcodes(self._loose_words(), other._loose_words()).as_matching_blocks()
            for offset in range(block.size)
            if self.words[block.a + offset] in own and other.words[block.b + offset] in theirs
        )
        by_name: dict[bytes, list[str]] = {}
        for word, name in theirs.items():
            by_name.setdefault(name, []).append(word)
        namesakes = [(word, each) for word, name in own.items() for each in by_name.get(name, ())]
        # A name that both versions have was most likely not renamed, though a use of it was changed.
        pairs = [*sorted(namesakes, key=lambda pair: -votes[pair]), *(pair for pair, _ in votes.most_common())]
        paired: dict[str, str] = {}
        taken: set[str] = set()
        for word, each in pairs:
            if word not in paired and each not in taken and word[0] == each[0]:
                paired[word] = each
                taken.add(each)
        for index, word in enumerate(self.words):
            if word in own:
                self.words[index] = paired.get(word, f"{word} gone")
                if word in paired and self.data[slice(*self.extents[index])] == own[word]:
                    self.respellings[self.extents[index]] = theirs[paired[word]]
        self._keys.clear()

    def key(self, node: Node) -> Key:
        """The same for two nodes that differ only in what doesn't count. Empty for a comment or a docstring."""
        if node.byte_range not in self._keys:
            indexes = self._indexes_in(node)
            words = self.words[min(indexes) : max(indexes) + 1] if indexes else []
            # A brace that the text may lack is no part of the node, so one that it has mustn't be either.
            while len(words) > 1 and (words[-1] == "}" or words[-1].startswith(SHAPE)):
                words.pop()
            self._keys[node.byte_range] = tuple(words)
        return self._keys[node.byte_range]

    @property
    def tokens(self) -> list[Token]:
        return [Token(self.words[index], self.extents[index]) for index in self._written]

    def top_items(self) -> list[Node]:
        """The outermost nodes of the excerpt itself."""

        def inside(node: Node) -> Iterator[Node]:
            for child in self.items(node):
                is_whole = self.low <= child.start_byte and self.end_of(child) <= self.high
                if not child.child_count or (is_whole and child.type not in self.containers):
                    yield child
                else:
                    yield from list(inside(child)) or [child]

        return list(inside(self.code.root))

    def items(self, node: Node) -> list[Node]:
        """The children that count. A comma is left to go with its neighbour."""
        return [child for child in node.children if child.type != "," and self.key(child)]

    def is_divisible(self, node: Node) -> bool:
        """Whether all that counts of it lies in its children. A string, say, counts as a whole."""
        in_children = {index for child in node.children for index in self._indexes_in(child)}
        return bool(in_children) and in_children.issuperset(self._indexes_in(node))

    def name_of(self, node: Node) -> str:
        """Of a member of the excerpt that others may rely on: a definition, or an entry of some data."""
        if node.type in self.containers:
            return ""
        if self.excerpt.kind in _KINDS_OF_DATA and (key := _key_of(node)):
            return self.code.text_of(key).strip("\"'`")
        if self.excerpt.kind == "class" and _MEMBER.search(node.type) and (name := node.child_by_field_name("name")):
            return self.code.text_of(name)
        return self._members.get((self.code.line_at(node.start_byte), self._last_index(*node.byte_range)), "")

    def is_inside_token(self, byte: int) -> bool:
        """As a line of a long string is, whose indentation counts."""
        position = bisect_left(self._starts, byte)
        return position > 0 and self.extents[self._written[position - 1]][1] > byte

    def end_of_code_before(self, byte: int) -> int:
        position = bisect_left(self._starts, byte)
        return self.extents[self._written[position - 1]][1] if position else self.low

    def end_of(self, node: Node) -> int:
        """Some grammars take in the line's end."""
        return node.start_byte + len(self.data[node.start_byte : node.end_byte].rstrip())

    @cached_property
    def containers(self) -> Collection[str]:
        return self.code.language.containers if self.code.language else ()

    @cached_property
    def comments(self) -> list[tuple[int, int]]:
        kinds = self.code.language.comments if self.code.language else ()
        nodes = descendants(self.code.root, [kind for kind in kinds if "comment" in kind])
        return [(node.start_byte, self.end_of(node)) for node in nodes]

    @cached_property
    def docstrings(self) -> list[bytes]:
        """The strings that don't count, each by its first line, since the others may be indented anew."""
        return [
            self.data[node.start_byte : node.end_byte].partition(b"\n")[0]
            for node in descendants(self.code.root, ["string"])
            if self.low <= node.start_byte < self.high
            and not (self.key(node) or self.is_inside_token(node.end_byte - 1))
        ]

    @cached_property
    def _members(self) -> dict[tuple[int, int], str]:
        """By first line and last token, which a node shares with its symbol, whatever wraps either."""
        own_name = self.low + self.excerpt.name_bytes[0] if self.excerpt.name_bytes[1] else -1
        return {
            (symbol.start_line, self._last_index(symbol.start_byte, symbol.end_byte)): symbol.own_name
            for symbol in self.code.symbols
            if self.low <= symbol.start_byte and self.code.byte_range(symbol.name_span)[0] != own_name
        }

    def _last_index(self, start_byte: int, end_byte: int) -> int:
        indexes = self._written[bisect_left(self._starts, start_byte) : bisect_left(self._starts, end_byte)]
        return next((index for index in reversed(indexes) if self.words[index] not in ",;"), -1)

    def _indexes_in(self, node: Node) -> list[int]:
        start, end = node.byte_range
        indexes = self._written[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        return [index for index in indexes if self.extents[index][1] <= end]

    def _written_indexes(self) -> list[int]:
        """Of the tokens that stand for some text of their own, in its order. Rules add others, such as braces."""
        indexes = [
            index
            for index, (word, (start, end)) in enumerate(zip(self.words, self.extents, strict=True))
            if start < end
            and not word.startswith(SHAPE)
            and (word not in BRACKETS or self.data[start:end] == word.encode())
        ]
        indexes.sort(key=lambda index: (self.extents[index][0], -self.extents[index][1]))
        extents = sorted({self.extents[index] for index in indexes}, key=lambda each: (each[0], -each[1]))
        around = {outer for outer, inner in pairwise(extents) if inner[1] <= outer[1]}
        return [index for index in indexes if self.extents[index] not in around]

    def _variables(self) -> dict[str, bytes]:
        """Each one's name."""
        found = zip(reversed(self.words), reversed(self.extents), strict=True)
        return {word: self.data[start:end] for word, (start, end) in found if word.startswith(_RENAMABLE)}

    def _loose_words(self) -> list[str]:
        return [LOCAL if word.startswith(LOCAL) else word for word in self.words]


def _key_of(node: Node) -> Node | None:
    return node.child_by_field_name("field" if node.type == "field_initializer" else "key")
