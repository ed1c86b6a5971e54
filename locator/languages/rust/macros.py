"""The arguments of Rust macros, which rustfmt lays out as expressions wherever they parse as such."""

from __future__ import annotations

import re

from tree_sitter import Node, Parser, Range

from bicameral.locator.languages.engine.language import Language
from bicameral.locator.languages.engine.writer import Use, Writer
from bicameral.locator.languages.shared import literals
from bicameral.locator.languages.shared.nodes import child_of, parts_of
from bicameral.locator.languages.shared.rules import outside_locals

# Which argument of each macro is its format string.
_FORMAT_STRINGS = {
    **dict.fromkeys(("format", "format_args", "print", "println", "eprint", "eprintln", "panic", "todo"), 0),
    **dict.fromkeys(("unreachable", "unimplemented", "trace", "debug", "info", "warn", "error", "anyhow", "bail"), 0),
    **dict.fromkeys(("write", "writeln", "assert", "debug_assert", "ensure"), 1),
    **dict.fromkeys(("assert_eq", "assert_ne", "debug_assert_eq", "debug_assert_ne"), 2),
}
_CAPTURE = re.compile(r"\{\{|(?:\{|(?<=[:.<^>]))([^\W\d]\w*)(?:(?<=\w)(?=\$)|(?=[}:]))")
_CLOSERS = (")", "]", "}")


def string_value(text: str) -> str:
    prefix, _, rest = text.partition('"')
    content = rest.rpartition('"')[0]
    if "r" in prefix:
        return prefix.strip("r#") + '"' + literals.raw_string(content)
    joined = re.sub(r"(?s)\\(?:\n[ \t\n]*|(.))", lambda escape: escape[0] if escape[1] else "", content)
    return prefix + '"' + literals.escaped_string(joined)


def write_invocation(writer: Writer, node: Node) -> None:
    path, tree = node.children[0], child_of(node, "token_tree")
    name = writer.text(path).rpartition(":")[2].strip()
    arguments = as_expressions(writer.language, writer.data, tree) if tree and name != "stringify" else None
    writer.open(node.type, node)
    with outside_locals(writer, "block"):
        writer.visit(path)
    writer.token("!", child_of(node, "!") or path)
    if arguments and tree:
        writer.open("arguments", tree)
        writer.token_at("(", tree.start_byte, tree.start_byte + 1)
        _write_arguments(writer, arguments, _FORMAT_STRINGS.get(name))
        writer.token_at(")", tree.end_byte - 1, tree.end_byte)
        writer.close(tree)
    elif tree:
        if name == "stringify":
            writer.kept_names.update(re.findall(r"\w+", writer.text(tree)))
        write_tokens(writer, tree)
    writer.close(node)


def write_tokens(writer: Writer, node: Node) -> None:
    """Token for token, but for trailing commas. A name is taken for a variable unless it may be a field's."""
    children = [child for child in node.children if "comment" not in child.type]
    is_call = (before := node.prev_sibling) is not None and before.type in ("identifier", "!", ">")
    is_tuple = children[0].type == "(" and not is_call and sum(child.type == "," for child in children) == 1
    writer.open("token_tree", node)
    for index, child in enumerate(children):
        previous, following = (children[i].type if 0 <= i < len(children) else "" for i in (index - 1, index + 1))
        if child.type == "," and following in _CLOSERS and not is_tuple:
            continue
        if index and previous == ")" and node.type.startswith("token_repetition"):  # the separator has no node
            gap = children[index - 1].end_byte, child.start_byte
            writer.token_at("separator " + writer.data[gap[0] : gap[1]].decode(errors="replace").strip(), *gap)
        if child.type == "identifier":
            _write_name(writer, child, previous, following)
        elif child.type.endswith("string_literal"):
            _write_unknown_string(writer, child)
        else:
            (writer.visit if child.is_named else writer.leaf)(child)
    writer.close(node)


def _write_name(writer: Writer, name: Node, previous: str, following: str) -> None:
    if previous == "::" and writer.uses and writer.data[writer.uses[-1].end_byte : name.start_byte].strip() == b"::":
        writer.extend_use(name)
        writer.leaf(name)
    elif previous in (".", "::", "'", "$"):
        writer.leaf(name)
    elif following in ("::", "!"):
        with outside_locals(writer, "block"):
            writer.use(name)
    else:
        if following in (":", "=") or previous in ("%", "?"):
            writer.kept_names.add(writer.text(name))
        writer.use(name)


def as_expressions(language: Language, source: bytes, tree: Node) -> Node | None:
    """The arguments parsed as an array, at the bytes where they stand."""
    start, end = tree.byte_range
    if tree.children[0].type == "{" or tree.has_error:
        return None
    data = b"%s[%s];" % (source[:start], source[start + 1 : end - 1])
    end_point = tree.end_point.row, tree.end_point.column + 1
    parser = Parser(language.syntax, included_ranges=[Range(tree.start_point, end_point, start, end + 1)])
    root = parser.parse(data).root_node
    array = None if root.has_error else child_of(root.child(0), "array_expression")
    return array if array and array.byte_range == tree.byte_range else None


def _write_arguments(writer: Writer, array: Node, format_place: int | None) -> None:
    arguments = parts_of(array)
    labels = [part.children[0] for part in arguments if part.type == "assignment_expression"]
    format_string = arguments[format_place] if format_place is not None and format_place < len(arguments) else None
    for child in array.children[1:-1]:
        if child.type.endswith("string_literal"):
            if child == format_string:
                _write_format_string(writer, child, {writer.text(label) for label in labels})
            else:
                _write_unknown_string(writer, child)
        elif format_place is not None and child.type == "assignment_expression":
            writer.leaf(child.children[0])
            writer.group("named", child, child.children[1:])
        else:
            writer.visit(child)


def _write_format_string(writer: Writer, node: Node, labels: set[str]) -> None:
    """`{total}` reads a variable."""
    value, position = string_value(writer.text(node)), 0
    for match in _CAPTURE.finditer(value):
        is_in_braces = value.rfind("{", 0, match.start(1)) > value.rfind("}", 0, match.start(1))
        is_name = match[0].startswith("{") or value[match.end() : match.end() + 1] == "$"
        if match[1] and is_name and is_in_braces and match[1] not in labels:
            writer.token('"' + value[position : match.start(1)], node)
            _write_capture(writer, node, match[1])
            position = match.end(1)
    writer.token('"' + value[position:], node)


def _write_unknown_string(writer: Writer, node: Node) -> None:
    """It may be a format string, so what it seems to capture keeps its name, and may be a constant."""
    writer.token('"' + (value := string_value(writer.text(node))), node)
    for name in filter(None, _CAPTURE.findall(value)):
        writer.kept_names.add(name)
        _write_capture(writer, node, name)


def _write_capture(writer: Writer, string: Node, name: str) -> None:
    start = string.start_byte + max(writer.data[string.start_byte : string.end_byte].find(b"{" + name.encode()) + 1, 0)
    end = min(start + len(name.encode()), string.end_byte)
    writer.uses.append(Use([name], [len(writer.tokens)], writer.scope, start, end))
    writer.token_at(name, start, end)
