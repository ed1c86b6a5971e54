"""What YAML, JSON and TOML share: keys are symbols, and are compared by value."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.config.model import Entry, Item, walk
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.language import MAX_SYMBOL_NESTING, Language, number_namesakes
from bicameral.locator.languages.engine.writer import CLOSE, OPEN, Use, Writer
from bicameral.locator.model import LINES, Symbol

MERGE_KEY = "<<"
# Listed among a format's containers, so that the keys above bound lines count.
COLLECTIONS = frozenset({"mapping", "list"})


class Config(Language, ABC):
    containers = COLLECTIONS

    @abstractmethod
    def read(self, root: Node, data: bytes) -> list[Item]:
        """The file's documents."""

    def label_of(self, document: Item) -> str:
        """What tells a document from the others in its file."""
        return ""

    def documents(self, code: CodeFile) -> list[Item]:
        return code.cached("documents", lambda: self.read(code.root, code.data))

    def symbols(self, code: CodeFile) -> list[Symbol]:
        found = [
            symbol
            for document in self.documents(code)
            for symbol in _symbols_in(code, document, "", self.label_of(document), 1)
        ]
        return number_namesakes(sorted(found, key=lambda symbol: (symbol.start_byte, -symbol.end_byte)))

    def write(self, writer: Writer, root: Node) -> None:
        documents = self.read(root, writer.data)
        paths = (path for document in documents for path in walk(document))
        if writer.region_kind == "key" and (
            path := next((path for path in paths if path[-1].name_extent == writer.name_range), None)
        ):
            # A program finds a setting by its whole path. The first token stands in for the symbol's own name.
            writer.token_at("name", *writer.name_range)
            writer.token_at("at " + ".".join(entry.key for entry in path), *writer.name_range)
            _write_item(writer, path[-1].value)
            return
        for document in documents:
            writer.token_at(OPEN + "document", *document.extent)
            _write_item(writer, document)
            writer.token_at(CLOSE, *document.extent)


def _symbols_in(code: CodeFile, item: Item, prefix: str, signature: str, depth: int) -> Iterator[Symbol]:
    # Of two equal keys, the later one counts.
    for entry in {entry.name: entry for entry in item.entries}.values():
        name, (start, end) = prefix + entry.name, entry.extent
        is_named = entry.key != MERGE_KEY and entry.name_extent[0] < entry.name_extent[1]
        if is_named and (entry.key or entry.value.kind == "mapping"):
            lines = code.line_at(start), code.line_at(max(start, end - 1))
            yield Symbol(name, "key", signature, *lines, code.span(*entry.name_extent), start, end)
        if entry.value.entries and depth < MAX_SYMBOL_NESTING:
            yield from _symbols_in(code, entry.value, name + ".", signature, depth + 1)


def _write_item(writer: Writer, item: Item) -> None:
    start, end = item.extent
    if item.tag:
        writer.token_at(item.tag, start, start + 1)
    if item.kind == "scalar":
        writer.token_at(item.token, start, end)
    elif item.kind == "alias":
        # An anchor's name doesn't count, so an alias is known by its turn.
        low, high = writer.region
        if low <= start < high:
            writer.uses.append(Use([f"*{len(writer.uses)}"], [len(writer.tokens)], writer.scope, start, end))
        writer.token_at("*", start, end)
    else:
        _write_entries(writer, item)


def _write_entries(writer: Writer, item: Item) -> None:
    entries: list[Entry] = item.entries
    # Bound lines are found again by the order of their tokens, so theirs must be the text's.
    if writer.region_kind != LINES:
        entries = sorted(entries, key=lambda entry: entry.key)
    low, high = writer.region
    start, end = item.extent
    brackets = "{}" if item.kind == "mapping" else "[]"
    is_whole = not entries or (writer.region_kind != LINES and low <= start and end <= high)
    writer.token_at(OPEN + item.kind, start, end)
    if is_whole or writer.region_kind == "key":
        writer.token_at(brackets[0], start, start + 1)
    for entry in entries:
        writer.token_at(OPEN + entry.key, *entry.extent)
        writer.token_at(entry.key + ":" if entry.key else "-", *entry.name_extent)
        _write_item(writer, entry.value)
        writer.token_at(CLOSE, *entry.extent)
    if is_whole or writer.region_kind == "key":
        writer.token_at(brackets[1], end - 1, end)
    writer.token_at(CLOSE, start, end)
