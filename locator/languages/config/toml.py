"""TOML. A table is one value, however it is spread over headers, dotted keys and inline tables."""

import tomllib

from tree_sitter import Node

from bicameral.locator.languages.config.language import Config
from bicameral.locator.languages.config.model import (
    MAX_DEPTH,
    Entry,
    Extent,
    Item,
    list_of,
    scalar_token,
    string_token,
    unread,
)
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.shared.nodes import child_of, descendants, parts_of, text_of

_TABLES = ("table", "table_array_element")


class Toml(Config):
    name = grammar = "toml"

    def read(self, root: Node, data: bytes) -> list[Item]:
        reader = _Reader(data)
        document = Item("mapping", root.byte_range)
        for node in descendants(root, ("pair", *_TABLES)):
            if node.type == "pair":
                reader.read_pair(document, node, 0)
            else:
                reader.read_table(document, node)
        return [document]

    def frame(self, code: CodeFile, start_byte: int, end_byte: int) -> tuple[str, str]:
        """The header of the table, and the rest of a pair that is cut into."""
        data = code.data
        inner = data[start_byte:end_byte]
        first, last = end_byte - len(inner.lstrip()), start_byte + len(inner.rstrip())
        before = after = b""
        for node in ancestors_at(code.root, first, first + 1):
            if node.type in _TABLES and node.start_byte < start_byte and (closer := child_of(node, "]", "]]")):
                before = data[node.start_byte : closer.end_byte] + b"\n"
            elif node.type == "pair":
                before += data[node.start_byte : start_byte]
                break
        for node in ancestors_at(code.root, max(last - 1, 0), last):
            if node.type == "pair":
                after = data[end_byte : node.end_byte]
                break
        return before.decode(errors="replace"), after.decode(errors="replace") + "\n"


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._places: dict[tuple[Item, str], int] = {}  # of each key among its table's entries

    def read_table(self, document: Item, node: Node) -> None:
        parts = parts_of(node)
        keys, pairs = _keys(parts[0]), list(descendants(node, ("pair",)))
        closer = child_of(node, "]", "]]") or parts[0]
        extent = node.start_byte, parts_of(pairs[-1])[-1].end_byte if pairs else closer.end_byte
        if node.type == "table":
            table = self._enter(document, keys, extent)
        else:
            items = self._member(self._enter(document, keys[:-1], extent), keys[-1], extent, "list")
            table = Item("mapping", extent)
            items.entries.append(Entry(str(len(items.entries)), "", (node.start_byte, closer.end_byte), extent, table))
        for pair in pairs:
            self.read_pair(table, pair, len(keys))

    def read_pair(self, table: Item, pair: Node, depth: int) -> None:
        key, value = parts_of(pair)[0], parts_of(pair)[-1]
        keys, extent = _keys(key), (pair.start_byte, value.end_byte)
        owner, name = self._enter(table, keys[:-1], extent), _name(keys[-1])
        item = self._value(value, depth + len(keys))
        owner.entries.append(Entry(name, string_token(name), keys[-1].byte_range, extent, item))

    def _value(self, node: Node, depth: int) -> Item:
        if depth > MAX_DEPTH or node.is_error:
            return unread(self._data, node.byte_range)
        if node.type == "inline_table":
            item = Item("mapping", node.byte_range)
            for pair in descendants(node, ("pair",)):
                self.read_pair(item, pair, depth)
        elif node.type == "array":
            item = list_of(node, lambda part: self._value(part, depth + 1))
        else:
            try:
                item = Item("scalar", node.byte_range, scalar_token(tomllib.loads(f"v = {text_of(node)}")["v"]))
            except ValueError:
                item = unread(self._data, node.byte_range)
        return item

    def _enter(self, table: Item, keys: list[Node], extent: Extent) -> Item:
        for key in keys:
            table = self._member(table, key, extent, "mapping")
            if table.kind == "list" and table.entries:  # a header goes on in the array's last table
                table = _stretch(table, len(table.entries) - 1, extent)
        return table

    def _member(self, table: Item, key: Node, extent: Extent, kind: str) -> Item:
        name = _name(key)
        place = self._places.setdefault((table, name), len(table.entries))
        if place == len(table.entries):
            table.entries.append(Entry(name, string_token(name), key.byte_range, extent, Item(kind, extent)))
        return _stretch(table, place, extent)


def _stretch(table: Item, place: int, extent: Extent) -> Item:
    """An entry reaches from its first part to its last."""
    entry = table.entries[place]
    entry.value.extent = entry.extent[0], max(entry.extent[1], extent[1])
    table.entries[place] = entry._replace(extent=entry.value.extent)
    return entry.value


def _keys(node: Node) -> list[Node]:
    """The parts of a dotted key. One that is too long to follow is a single key."""
    keys = list(descendants(node, ("bare_key", "quoted_key")))
    return keys if 0 < len(keys) <= MAX_DEPTH else [node]


def _name(key: Node) -> str:
    try:
        return next(iter(tomllib.loads(f"{text_of(key)} = 0"))) if key.type == "quoted_key" else text_of(key)
    except ValueError:
        return text_of(key)


LANGUAGE = Toml()
