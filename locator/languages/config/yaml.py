"""YAML. An alias is followed like a constant and never expanded, so no file can blow up."""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from tree_sitter import Node, Tree

from bicameral.locator.languages.config.language import COLLECTIONS, MERGE_KEY, Config
from bicameral.locator.languages.config.model import MAX_DEPTH, Entry, Item, parts_through_errors, unread, walk
from bicameral.locator.languages.config.yaml_scalars import NULL, end_of_block, token_of
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Definition, Reference, Target, Unreadable
from bicameral.locator.languages.engine.writer import Writer
from bicameral.locator.languages.shared.nodes import child_of, parts_of, text_of
from bicameral.locator.languages.shared.values import position_of
from bicameral.locator.model import Symbol

# The grammar's scanner overflows a buffer at about 250 open blocks, and one column can open two.
_MAX_INDENTS = 100
_OPENING = re.compile(rb"[ \t]*(?:[-?:][ \t]+)*")
# A line of Helm or Jinja. Such a file isn't YAML until it is rendered, so it is read as text.
_TEMPLATE_LINE = re.compile(rb"(?m)^[ \t]*\{[{%]")
_TEMPLATE_FRAME = "{{ template }}\n"
_STRING_TAGS = ("!!str", "!")


class _Aliases(NamedTuple):
    anchors: dict[int, Item]  # by each alias's first byte
    merges: dict[int, Item]  # the mapping that each alias is merged into


class Yaml(Config):
    name = grammar = "yaml"
    containers = COLLECTIONS | {"block_mapping", "block_sequence", "flow_mapping", "flow_sequence"}

    def parse(self, data: bytes, old_tree: Tree | None = None) -> Tree:
        return super().parse(_without_deep_lines(data))

    def read(self, root: Node, data: bytes) -> list[Item]:
        documents = [root] if root.is_error else parts_of(root)
        return [_item(child_of(node, "block_node", "flow_node") or node, node, data, 0) for node in documents]

    def symbols(self, code: CodeFile) -> list[Symbol]:
        return [] if _is_template(code) else super().symbols(code)

    def frame(self, code: CodeFile, start_byte: int, end_byte: int) -> tuple[str, str]:
        return (_TEMPLATE_FRAME, "") if _is_template(code) else super().frame(code, start_byte, end_byte)

    def write(self, writer: Writer, root: Node) -> None:
        if not writer.data.startswith(_TEMPLATE_FRAME.encode()):
            super().write(writer, root)
            return
        for line in re.finditer(rb"(?m)^.*\S", writer.data):
            writer.token_at(" " + line[0].decode(errors="replace"), *line.span())

    def is_damaged(self, code: CodeFile, start_byte: int, end_byte: int) -> bool:
        return not _is_template(code) and super().is_damaged(code, start_byte, end_byte)

    def label_of(self, document: Item) -> str:
        """Kubernetes objects keep their identity when the documents are reordered."""
        names = {entry.name: entry.value for entry in document.entries}
        metadata = names["metadata"].entries if "metadata" in names and "kind" in names else ()
        name = next((entry.value.token for entry in metadata if entry.name == "name"), "")
        return f"{names['kind'].token}/{name}".replace('"', "") if name else ""

    def resolve(self, files: Files, code: CodeFile, scope: str, reference: Reference) -> Iterable[Target]:
        aliases, position = self._aliases(code), position_of(reference)
        anchored = aliases.anchors.get(position)
        if anchored is None:
            return [Unreadable(reference.path[0])]
        if (mapping := aliases.merges.get(position)) is None or anchored.kind != "mapping":
            return [Definition(code, anchored.anchor, *anchored.extent)]
        overridden = {entry.key for entry in mapping.entries} - {MERGE_KEY}
        inherited = sorted((entry for entry in anchored.entries if entry.key not in overridden), key=lambda e: e.key)
        return [Definition(code, f"{anchored.anchor}.{entry.name}", *entry.extent) for entry in inherited]

    def value_digest(self, code: CodeFile, symbol: Symbol) -> str:
        """Of the value with its aliases expanded, so that moving part of it under an anchor is harmless."""
        name = code.byte_range(symbol.name_span)
        paths = code.cached(
            "paths", lambda: {path[-1].name_extent: path for item in self.documents(code) for path in walk(item)}
        )
        if name not in paths:
            return ""
        expansion = code.cached("expansion", lambda: _Expansion(self._aliases(code).anchors))
        return _digest([*(entry.key for entry in paths[name]), expansion.digest(paths[name][-1].value, 0)])

    def _aliases(self, code: CodeFile) -> _Aliases:
        return code.cached("aliases", lambda: _find_aliases(self.documents(code)))


class _Expansion:
    """Digests of expanded values. Each item is worked out once, however often aliases repeat it."""

    def __init__(self, anchors: dict[int, Item]) -> None:
        self._anchors = anchors
        self._digests: dict[Item, str] = {}
        self._entries: dict[Item, dict[str, Item]] = {}

    def digest(self, item: Item, depth: int) -> str:
        """Empty for a value that holds itself, or that is too deep."""
        item = self._target(item)
        if item not in self._digests and depth <= 2 * MAX_DEPTH and item.kind != "alias":
            self._digests[item] = ""
            members = sorted(self._merged(item, depth).items()) if item.kind == "mapping" else ()
            values = [value for _, value in members] if members else [entry.value for entry in item.entries]
            parts = [self.digest(value, depth + 1) for value in values]
            self._digests[item] = _digest([item.kind, item.tag, item.token, *(key for key, _ in members), *parts, "."])
            if not all(parts):
                self._digests[item] = ""
        return self._digests.get(item, "")

    def _merged(self, mapping: Item, depth: int) -> dict[str, Item]:
        if mapping not in self._entries:
            entries = self._entries[mapping] = {entry.key: entry.value for entry in mapping.entries}
            sources = [self._target(source) for source in _merge_sources(mapping)]
            if depth <= 2 * MAX_DEPTH and all(source.kind == "mapping" for source in sources):
                entries.pop(MERGE_KEY, None)
                for source in sources:
                    entries.update(self._merged(source, depth + 1) | entries)
        return self._entries[mapping]

    def _target(self, item: Item) -> Item:
        return self._anchors.get(item.extent[0], item) if item.kind == "alias" else item


def _is_template(code: CodeFile) -> bool:
    return code.has_errors and code.cached("is template", lambda: _TEMPLATE_LINE.search(code.data) is not None)


def _digest(parts: list[str]) -> str:
    return blake2b(repr(parts).encode(), digest_size=10).hexdigest() if parts[-1] else ""


def _find_aliases(documents: list[Item]) -> _Aliases:
    aliases = _Aliases({}, {})
    for document in documents:
        anchors: dict[str, Item] = {}
        for item in (document, *(path[-1].value for path in walk(document))):
            if item.anchor:
                anchors[item.anchor] = item
            if item.kind == "alias" and item.token in anchors:
                aliases.anchors[item.extent[0]] = anchors[item.token]
            aliases.merges.update({source.extent[0]: item for source in _merge_sources(item)})
    return aliases


def _merge_sources(mapping: Item) -> Iterator[Item]:
    for entry in mapping.entries:
        if entry.key == MERGE_KEY:
            yield from [item.value for item in entry.value.entries] if entry.value.kind == "list" else [entry.value]


def _item(node: Node | None, holder: Node, data: bytes, depth: int) -> Item:
    """`node` is the value with its anchor and tag, or None where its holder has no value."""
    if node is None:
        mark = child_of(holder, ":", "-") or holder
        return Item("scalar", (mark.end_byte - 1, mark.end_byte), NULL)
    if depth > MAX_DEPTH:
        return unread(data, node.byte_range)
    tag, anchor = child_of(node, "tag"), child_of(node, "anchor")
    contents = [part for part in parts_of(node) if part not in (tag, anchor)]
    content = node if node.is_error or node.type == "document" or not contents else contents[-1]
    if not contents:
        item = Item("scalar", node.byte_range, '"' if tag else NULL)
    elif content.type == "alias":
        item = Item("alias", content.byte_range, text_of(content)[1:])
    elif content.type.endswith("scalar"):
        end = end_of_block(content, data) if content.type == "block_scalar" else content.end_byte
        item = Item("scalar", (content.start_byte, end), token_of(content, data, text_of(tag)))
    else:
        item = _collection(content, data, depth)
    item.anchor = text_of(anchor)[1:]
    if tag:
        item.tag = "" if text_of(tag) in _STRING_TAGS else text_of(tag)
        item.extent = tag.start_byte, item.extent[1]
    return item


def _collection(node: Node, data: bytes, depth: int) -> Item:
    item = Item("list" if node.type.endswith("sequence") else "mapping", node.byte_range)
    for part in parts_through_errors(node):
        if item.kind == "list":
            item.entries.append(_list_entry(part, len(item.entries), data, depth + 1))
        elif part.type.endswith("pair") or node.type == "flow_mapping":
            item.entries.append(_pair(part, data, depth + 1))
    if item.entries and not node.type.startswith("flow"):
        item.extent = item.entries[0].extent[0], item.entries[-1].extent[1]  # without the comments below it
    return item


def _list_entry(node: Node, index: int, data: bytes, depth: int) -> Entry:
    start = node.start_byte
    if node.type == "flow_pair":
        value = Item("mapping", node.byte_range)
        value.entries.append(_pair(node, data, depth + 1))
        return Entry(str(index), "", (start, start), node.byte_range, value)
    value = _item(node if node.type == "flow_node" else child_of(node, "block_node", "flow_node"), node, data, depth)
    return Entry(str(index), "", (start, start + 1), (start, value.extent[1]), value)


def _pair(node: Node, data: bytes, depth: int) -> Entry:
    key_node = node if node.type == "flow_node" else node.child_by_field_name("key")
    key, value = _item(key_node, node, data, depth), _item(node.child_by_field_name("value"), node, data, depth)
    text = data[key.extent[0] : key.extent[1]].decode(errors="replace")
    token = key.tag + key.token if key.kind == "scalar" else text
    name = token[1:] if token.startswith('"') else text
    return Entry(name, token, key.extent, (node.start_byte, max(value.extent[1], key.extent[1])), value)


def _without_deep_lines(data: bytes) -> bytes:
    """Each line that is nested too deeply becomes a syntax error."""
    lines = data.split(b"\n")
    columns: list[int] = []
    for number, line in enumerate(lines):
        opening = match[0] if (match := _OPENING.match(line)) else b""
        if line.strip() and not line.lstrip().startswith(b"#"):
            starts = [*(mark.start() for mark in re.finditer(rb"\S", opening)), len(opening)]
            while columns and columns[-1] >= starts[0]:
                columns.pop()
            columns += starts
            if len(columns) > _MAX_INDENTS:
                lines[number] = b" " * starts[0] + b"@" * (len(line) - starts[0])
    return b"\n".join(lines)


LANGUAGE = Yaml()
