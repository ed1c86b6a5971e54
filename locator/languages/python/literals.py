"""Python's strings and numbers, by value."""

from __future__ import annotations

import re
import unicodedata

from tree_sitter import Node

from bicameral.locator.languages.engine.writer import Writer

_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|[0-7]{1,3}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{[^}]*\}|.)", re.DOTALL)
_SIMPLE_ESCAPES = dict(zip("\\'\"abfnrtv", "\\'\"\a\b\f\n\r\t\v", strict=True)) | {"\n": ""}


def write_string(writer: Writer, node: Node) -> None:
    """One token for each run of text, whatever its quotes and however it is split."""
    strings = writer.parts(node) if node.type == "concatenated_string" else [node]
    if node.has_error:
        writer.leaf(node)
        return
    text, start, mark = "", node.start_byte, '"'
    for string in strings:
        opener, *inside, closer = string.children
        prefix = writer.text(opener).lower()
        mark = "".join(letter for letter in "bt" if letter in prefix) + '"'
        position = opener.end_byte
        for field in inside:
            if field.type == "interpolation":
                text += _value(writer.data[position : field.start_byte], prefix)
                writer.token_at(mark + text, start, field.start_byte + 1)
                _write_field(writer, field)
                text, start, position = "", field.end_byte - 1, field.end_byte
        # The grammar may count a raw string's last backslashes as part of its closing quotes.
        text += _value(writer.data[position : closer.end_byte - len(prefix.lstrip("bfrtu"))], prefix)
    writer.token_at(mark + text, start, node.end_byte)


def is_plain_string(writer: Writer, node: Node) -> bool:
    strings = writer.parts(node) if node.type == "concatenated_string" else [node]
    return all(
        string.type == "string" and all(child.type != "interpolation" for child in string.children)
        for string in strings
    )


def write_number(writer: Writer, node: Node) -> None:
    text = writer.text(node).lower().replace("_", "")
    try:
        if text.endswith("j"):
            text = f"{float(text[:-1])!r}j"
        else:
            text = repr(float(text)) if node.type == "float" else str(int(text, 0))
    except ValueError:
        pass  # too long, or Python 2's: its spelling will do
    writer.token(text, node)


def _write_field(writer: Writer, field: Node) -> None:
    writer.open("interpolation", field)
    children = field.children
    for index, child in enumerate(children[1:-1], 1):
        if child.type == "=":
            # f"{x = }" prints its own spelling.
            start, end = field.start_byte + 1, children[index + 1].start_byte
            writer.token_at("=" + writer.data[start:end].decode(), start, end)
        elif child.type == "format_specifier":
            position = child.start_byte
            for inner in child.named_children:
                writer.token_at(":" + writer.data[position : inner.start_byte].decode(), position, inner.start_byte + 1)
                _write_field(writer, inner)
                position = inner.end_byte
            writer.token_at(":" + writer.data[position : child.end_byte].decode(), position, child.end_byte)
        elif child.type == "named_expression":
            writer.leaf(child)  # f"{x:=5}" is a format, which the grammar misreads
            writer.keeps_all_names = True
        else:
            writer.visit(child)
    writer.close(field)


def _value(data: bytes, prefix: str) -> str:
    text = data.decode(errors="replace")
    if "f" in prefix or "t" in prefix:
        text = text.replace("{{", "{").replace("}}", "}")
    if "\\" in text and "r" not in prefix:
        text = _ESCAPE.sub(lambda match: _unescape(match[1], prefix), text)
    return text.replace("\\", "\\\\").replace("\0", "\\0")


def _unescape(escape: str, prefix: str) -> str:
    if escape in _SIMPLE_ESCAPES:
        return _SIMPLE_ESCAPES[escape]
    try:
        if escape[0] in "01234567":
            return chr(int(escape, 8))
        if escape[0] == "x" or (escape[0] in "uU" and "b" not in prefix):
            return chr(int(escape[1:], 16))
        if escape[0] == "N" and "b" not in prefix:
            return unicodedata.lookup(escape[2:-1])
    except (KeyError, ValueError, OverflowError):
        pass  # not an escape after all
    return "\\" + escape
