"""The data of a config file, whatever its format, with the place of each part."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.shared.nodes import parts_of

# Whatever is nested more deeply is compared as text.
MAX_DEPTH = 64

Extent = tuple[int, int]


class Item:
    """A value. The bytes are those of the value alone."""

    __slots__ = ("anchor", "entries", "extent", "kind", "tag", "token")

    def __init__(self, kind: str, extent: Extent, token: str = "") -> None:
        self.kind = kind  # scalar, mapping, list or alias
        self.extent = extent
        self.token = token  # a scalar's type and value, or the anchor that an alias names
        self.entries: list[Entry] = []
        self.tag = ""
        self.anchor = ""


class Entry(NamedTuple):
    """A key with its value, or an item of a list."""

    name: str
    key: str  # a scalar's token; empty in a list
    name_extent: Extent
    extent: Extent
    value: Item


def string_token(value: str) -> str:
    return '"' + value.encode(errors="backslashreplace").decode()


def scalar_token(value: object) -> str:
    return string_token(value) if isinstance(value, str) else repr(value)


def list_of(array: Node, read: Callable[[Node], Item]) -> Item:
    """Of JSON or TOML. An item has no name, so its first byte stands in."""
    item = Item("list", array.byte_range)
    for index, part in enumerate(parts_of(array)):
        item.entries.append(Entry(str(index), "", (part.start_byte, part.start_byte + 1), part.byte_range, read(part)))
    return item


def parts_through_errors(collection: Node) -> list[Node]:
    """With the whole entries that a syntax error took in."""
    return [inner for part in parts_of(collection) for inner in (parts_of(part) if part.is_error else [part])]


def unread(data: bytes, extent: Extent) -> Item:
    return Item("scalar", extent, "unread " + data[extent[0] : extent[1]].decode(errors="replace"))


def walk(item: Item, above: tuple[Entry, ...] = ()) -> Iterator[tuple[Entry, ...]]:
    """Every entry in an item, each after the entries that lead to it."""
    for entry in item.entries:
        yield (path := (*above, entry))
        if entry.value.entries:
            yield from walk(entry.value, path)
