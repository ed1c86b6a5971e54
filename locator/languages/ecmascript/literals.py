"""JavaScript's strings, numbers, keys and JSX text, by value."""

from __future__ import annotations

import re

from tree_sitter import Node

from bicameral.locator.languages.engine.writer import Writer
from bicameral.locator.languages.shared.rules import write_joined_strings

_ESCAPE = re.compile(
    r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]{1,6}\}|[0-3][0-7]{0,2}|[4-7][0-7]?|.)", re.DOTALL
)
_SIMPLE_ESCAPES = dict(zip("bfnrtv", "\b\f\n\r\t\v", strict=True)) | dict.fromkeys("\n\u2028\u2029", "")
_JSX_LINE_BREAK = re.compile(r"[ \t]*\n[ \t\n]*")
_SPACES = re.compile(r"[ \t]+")


def write_string(writer: Writer, node: Node) -> None:
    writer.token('"' + string_value(writer, node), node)


def string_value(writer: Writer, node: Node) -> str:
    return _value(writer.text(node)[1:-1])


def write_sum(writer: Writer, node: Node, parts: list[Node]) -> None:
    """`a + "b" + "c"` is `a + "bc"`. `parts` are the operands with the signs between them."""
    runs: list[list[Node]] = []
    for index, part in enumerate(parts):
        if index > 1 and _is_text(writer, part) and _is_text(writer, parts[index - 2]):
            runs.pop()
            runs[-1].append(part)
        else:
            runs.append([part])
    write_joined_strings(writer, node, runs, lambda piece: string_value(writer, writer.bare(piece)))


def _is_text(writer: Writer, node: Node) -> bool:
    node = writer.bare(node)
    return node.type == "string" or (node.type == "template_string" and "${" not in writer.text(node))


def write_template(writer: Writer, node: Node) -> None:
    """Without substitutions or a tag, a template is a string. A tag sees the raw text."""
    parent = node.parent
    is_tagged = parent is not None and parent.type == "call_expression" and parent.child(0) != node
    position = node.start_byte + 1
    for hole in (*(child for child in node.named_children if child.child_count), None):
        end = hole.start_byte if hole else node.end_byte - 1
        text = writer.data[position:end].decode(errors="replace")
        writer.token_at("`" + text if is_tagged else '"' + _value(text), position - 1, end + 1)
        if hole:
            writer.group("substitution", hole, hole.named_children)
            position = hole.end_byte


def write_number(writer: Writer, node: Node) -> None:
    writer.token(_number(writer.text(node)), node)


def write_regex_flags(writer: Writer, node: Node) -> None:
    writer.token("".join(sorted(writer.text(node))), node)


def write_key(writer: Writer, key: Node) -> None:
    """`a` and `"a"` are one key."""
    if key.type in ("string", "number"):
        text = string_value(writer, key) if key.type == "string" else _number(writer.text(key))
        writer.token(text if text.replace("$", "_").isidentifier() else '"' + text, key)
    else:
        writer.visit(key)


def write_jsx_attribute(writer: Writer, node: Node) -> None:
    """An attribute's string knows entities, and no backslashes."""
    writer.open(node.type, node)
    for child in node.children:
        if child.type == "string":
            text = writer.text(child)[1:-1].replace("&quot;", '"').replace("&apos;", "'")
            writer.token('"' + text.replace("\\", "\\\\"), child)
        elif child.type == "jsx_expression" and (text := _plain_string_in(writer, child)) and "&" not in text:
            writer.token('"' + text, child)
        else:
            writer.visit(child)
    writer.close(node)


def write_jsx_element(writer: Writer, node: Node) -> None:
    """Text counts as it is rendered: a line break with its indentation is one space between words, or else nothing."""
    if is_empty_element(writer, node):
        writer.visit(node.children[0])
        return
    writer.open(node.type, node)
    text, extents, position = "", [], node.start_byte
    for child in node.children:
        if child.type in ("jsx_text", "html_character_reference"):
            continue
        between = writer.data[position : child.start_byte]
        if rendered := _jsx_text(between.decode(errors="replace")):
            text += rendered
            start = position + len(between) - len(between.lstrip()) if between.strip() else position
            extents += [start, start + max(len(between.strip()), 1)]
        position = child.end_byte
        if child.type == "jsx_expression":
            if not writer.parts(child):
                continue
            if _plain_string_in(writer, child) == " ":
                text += " "
                extents += child.byte_range
                continue
        if text:
            writer.token_at(">" + _SPACES.sub(" ", text), extents[0], extents[-1])
            text, extents = "", []
        writer.visit(child)
    writer.close(node)


def is_empty_element(writer: Writer, element: Node) -> bool:
    if element.child_count != 2:
        return False
    opening, closing = element.children
    between = writer.data[opening.end_byte : closing.start_byte].decode(errors="replace")
    return writer.is_in_region(element) and not _jsx_text(between)


def _plain_string_in(writer: Writer, braces: Node) -> str:
    parts = writer.parts(braces)
    return string_value(writer, parts[0]) if len(parts) == 1 and parts[0].type == "string" else ""


def _jsx_text(raw: str) -> str:
    return " ".join(filter(None, _JSX_LINE_BREAK.split(raw)))


def _number(spelling: str) -> str:
    text = spelling.lower().replace("_", "")
    try:
        if text.endswith("n"):
            return f"{int(text[:-1], 0)}n"
        if len(text) > 1 and text.startswith("0") and text.isdigit():
            return text  # an old octal
        return repr(float(int(text, 0) if text.startswith(("0x", "0o", "0b")) else text)).removesuffix(".0")
    except (ValueError, OverflowError):
        return text


def _value(text: str) -> str:
    if "\\" in text:
        text = _ESCAPE.sub(_unescape, text).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return text.replace("\\", "\\\\").replace("\0", "\\0")


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    if escape[0] in "01234567":
        return chr(int(escape, 8))
    if len(escape) == 1:
        return _SIMPLE_ESCAPES.get(escape, escape)
    number = int(escape[1:].strip("{}"), 16)
    return chr(number) if number <= 0x10FFFF else match[0]
