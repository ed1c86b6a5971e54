"""Python's blocks: docstrings, `elif`, and the errors that the grammar lets through."""

from tree_sitter import Node

from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.writer import Writer
from bicameral.locator.languages.python.literals import is_plain_string
from bicameral.locator.languages.python.outline import COMPOUND_STATEMENTS, DEFINITIONS
from bicameral.locator.languages.shared.rules import lone_statement
from bicameral.locator.model import LINES
from bicameral.locator.text import line_before


def write_block(writer: Writer, node: Node) -> None:
    statements = writer.parts(node)
    _check_indentation(writer, node, statements)
    writer.open(node.type, node)
    written = len(writer.tokens)
    for statement in statements:
        bare = writer.bare(statement)
        if bare.type not in ("string", "concatenated_string") or not is_plain_string(writer, bare):
            writer.open("statement", statement)
            writer.visit(statement)
            writer.close(statement)
    if statements and written == len(writer.tokens) and node.type == "block" and writer.region_kind != LINES:
        # A body that is only a docstring is `pass`.
        writer.open("statement", node)
        writer.open("pass_statement", node)
        writer.token("pass", statements[0])
        writer.close(node)
        writer.close(node)
    writer.close(node)


def write_else(writer: Writer, node: Node) -> None:
    """An `else` that holds nothing but an `if` is `elif`."""
    inner = lone_statement(writer, node.child_by_field_name("body") or node, "if_statement")
    if inner is None or not writer.is_in_region(node) or node.parent is None or node.parent.type != "if_statement":
        writer.default(node)
        return
    alternatives = inner.children_by_field_name("alternative")
    keyword, *rest = (child for child in inner.children if child not in alternatives)
    writer.open("elif_clause", inner)
    writer.token("elif", keyword)
    for child in rest:
        writer.visit(child)
    writer.close(inner)
    for alternative in alternatives:
        writer.visit(alternative)


def _check_indentation(writer: Writer, block: Node, statements: list[Node]) -> None:
    """The grammar accepts an empty body, uneven indentation, and a statement that runs on into the next line."""
    if not statements and block.type == "block":
        writer.errors.append((block.start_byte - 1, block.end_byte))
    data, expected = writer.data, None
    for statement in statements:
        start, end = statement.byte_range
        line_end = data.find(b"\n", start, end)
        if line_end >= 0 and _runs_on(writer, statement, line_end):
            writer.errors.append((start, end))
        indentation = line_before(data, start).lstrip(b"\f")
        if not indentation.strip():
            if expected is not None and indentation != expected:
                writer.errors.append(statement.byte_range)
            expected = indentation


def _runs_on(writer: Writer, statement: Node, line_end: int) -> bool:
    """As `x =` does while it is being typed: the line break is in no brackets or string."""
    if statement.type in COMPOUND_STATEMENTS or statement.type in DEFINITIONS or writer.data[line_end - 1] in b"\\":
        return False
    for node in ancestors_at(statement, line_end, line_end + 1):
        if node.type in ("string", "identifier"):  # the stand-in for a gap in the grammar can span lines
            return False
        if any(c.type in ("(", "[", "{") and c.start_byte < line_end for c in node.children):
            return False
    return True
