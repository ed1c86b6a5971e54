"""The type and value of a YAML scalar. Where YAML 1.1 and 1.2 disagree, as on `no` and `010`, the spelling counts."""

import re

from tree_sitter import Node

from bicameral.locator.languages.config.model import string_token
from bicameral.locator.languages.shared.literals import number
from bicameral.locator.languages.shared.nodes import text_of

NULL = "null"

_NOT_A_STRING_IN_OLD_YAML = re.compile(
    r"(?i:y|n|yes|no|on|off)|<<|=|[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|\d[\d_:]*(?:\.[\d_]*)?(?:[eE][-+]\d+)?)"
    r"|\d{4}-\d\d?-\d\d?(?:[Tt ].*)?"
)
_SAME_NUMBER_IN_BOTH = re.compile(r"([-+]?)(0|[1-9]\d*|0x[\da-fA-F]+|\d+\.\d*(?:[eE][-+]\d+)?)")


def token_of(node: Node, data: bytes, tag: str) -> str:
    if node.type == "block_scalar":
        return _block(node, data)
    text = text_of(node)
    if node.type != "plain_scalar":
        is_simple = not any(character in text[1:-1] for character in "\\\n'")
        return string_token(text[1:-1]) if is_simple else _loaded("k: " + text.replace("\n", "\n "))
    kind = node.children[0].type if node.children else ""
    if "\n" in text:
        return string_token(re.sub(r"[ \t]*\n\s*", lambda gap: "\n" * (gap[0].count("\n") - 1) or " ", text))
    if tag or (kind == "string_scalar" and not _NOT_A_STRING_IN_OLD_YAML.fullmatch(text)):
        return string_token(text)
    if match := _SAME_NUMBER_IN_BOTH.fullmatch(text):
        return match[1].strip("+") + number(match[2])
    return NULL if kind == "null_scalar" else text.lower() if kind == "boolean_scalar" else text


def end_of_block(node: Node, data: bytes) -> int:
    """Only with `+` are the blank lines below a block scalar a part of it."""
    end = node.start_byte + len(data[node.start_byte : node.end_byte].rstrip(b"\n"))
    if "+" in text_of(node.children[0]) and (blank_lines := re.compile(rb"(?:[ ]*\n)+").match(data, end)):
        return blank_lines.end() - 1
    return end


def _block(node: Node, data: bytes) -> str:
    holder = node.parent.parent if node.parent else None
    indentation = " " * holder.start_point.column if holder else ""
    return _loaded(f"{indentation}k: {data[node.start_byte : end_of_block(node, data)].decode(errors='replace')}\n")


def _loaded(pair: str) -> str:
    import yaml

    try:
        loaded = yaml.load(pair, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, ValueError):
        loaded = None
    is_read = isinstance(loaded, dict) and len(loaded) == 1 and isinstance(loaded["k"], str)
    return string_token(loaded["k"]) if is_read else pair
