"""JSON, with comments and trailing commas as editors' settings files have them."""

import json
import re

from tree_sitter import Node, Tree

from bicameral.locator.languages.config.language import COLLECTIONS, Config
from bicameral.locator.languages.config.model import (
    MAX_DEPTH,
    Entry,
    Item,
    list_of,
    parts_through_errors,
    scalar_token,
    string_token,
    unread,
)
from bicameral.locator.languages.shared.literals import number
from bicameral.locator.languages.shared.nodes import parts_of

_COMMENT = rb"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
# The grammar takes neither a trailing comma nor the plus sign of an exponent. Strings and comments are stepped over.
_UNKNOWN_TO_GRAMMAR = re.compile(
    rb'"(?:[^"\\\n]|\\.)*+"?|%s|(?P<comma>,)(?=(?:\s|%s)*+[\]}])|(?<=\d[eE])(?P<plus>\+)' % (_COMMENT, _COMMENT)
)
_STAND_INS: dict[str | None, bytes] = {"comma": b" ", "plus": b"0"}


class Json(Config):
    name = grammar = "json"
    containers = COLLECTIONS | {"object", "array"}

    def parse(self, data: bytes, old_tree: Tree | None = None) -> Tree:
        tree = super().parse(data)
        if not tree.root_node.has_error:
            return tree
        return super().parse(_UNKNOWN_TO_GRAMMAR.sub(lambda match: _STAND_INS.get(match.lastgroup, match[0]), data))

    def read(self, root: Node, data: bytes) -> list[Item]:
        return [_item(node, data, 0) for node in ([root] if root.is_error else parts_of(root))]


def _item(node: Node, data: bytes, depth: int) -> Item:
    if depth > MAX_DEPTH:
        return unread(data, node.byte_range)
    if node.type == "array":
        return list_of(node, lambda part: _item(part, data, depth + 1))
    if node.type == "object" or node.is_error:
        item = Item("mapping", node.byte_range)
        for pair in parts_through_errors(node):
            key, value = pair.child_by_field_name("key"), pair.child_by_field_name("value")
            if key and value:
                token, inner = _token(key, data), _item(value, data, depth + 1)
                item.entries.append(Entry(token.removeprefix('"'), token, key.byte_range, pair.byte_range, inner))
        return item
    return Item("scalar", node.byte_range, _token(node, data))


def _token(node: Node, data: bytes) -> str:
    text = data[node.start_byte : node.end_byte].decode(errors="replace")
    if node.type == "number":
        return "-" + number(text[1:]) if text.startswith("-") else number(text)
    if node.type == "string" and "\\" not in text:
        return string_token(text[1:-1])
    try:
        return scalar_token(json.loads(text, strict=False))
    except ValueError:
        return text


LANGUAGE = Json()
