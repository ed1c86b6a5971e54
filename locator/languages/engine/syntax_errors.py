"""Syntax errors: where they are, and how to keep one bad line from hiding the rest of its file."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from bicameral.locator.text import line_end, line_start

if TYPE_CHECKING:
    from tree_sitter import Node, Tree

    from bicameral.locator.languages.engine.code_file import CodeFile
    from bicameral.locator.languages.engine.language import Language

# Each attempt is a parse, so these bound the cost of a keystroke.
_MAX_ATTEMPTS = 6
_MAX_ATTEMPTED_BYTES = 600_000


def errors_in(root: Node) -> list[tuple[int, int]]:
    """The bytes that the parser could make no sense of. Whole statements inside an error don't count."""
    errors = []
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        children = node.children
        faulty = [child for child in children if child.has_error]
        pending += faulty
        if node.is_error and children and node.start_point.row == node.end_point.row:
            errors.append(node.byte_range)
        elif node.is_error and children:
            loose = [child.byte_range for child in children if not (child.child_count or child.is_extra)]
            errors += loose or [children[0].byte_range]
        elif not faulty:
            # Something is missing here, so blame the byte before the gap.
            errors.append((max(node.end_byte - 1, 0), node.end_byte))
    return sorted(errors)


def without_bad_line(language: Language, data: bytes, tree: Tree) -> tuple[Tree, tuple[int, int]] | None:
    """If blanking one line mends the file, the tree of the rest, with every offset as it was, and that line's bytes."""
    if not _has_spread(tree.root_node):
        return None
    suspects = dict.fromkeys((line_start(data, at), line_end(data, at)) for at in _suspect_bytes(language, data, tree))
    for start, end in islice(suspects, min(_MAX_ATTEMPTS, _MAX_ATTEMPTED_BYTES // len(data))):
        mended = language.parse(data[:start] + b" " * (end - start) + data[end:])
        if not mended.root_node.has_error:
            return mended, (start, end)
    return None


def start_of_decorators(code: CodeFile, start_byte: int) -> int:
    """A half-typed decorator isn't part of the definition below it yet, but its error is."""
    line = code.line_at(start_byte)
    while 1 < line <= len(code.lines) and code.lines[line - 2].lstrip().startswith("@"):
        line -= 1
        start_byte = code.line_bytes(line, line)[0]
    return start_byte


def _has_spread(root: Node) -> bool:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error and node.end_point.row - node.start_point.row > 1:
            return True
        pending += [child for child in node.children if child.has_error]
    return False


def _suspect_bytes(language: Language, data: bytes, tree: Tree) -> Iterator[int]:
    yield from language.suspect_bytes(data)
    errors = errors_in(tree.root_node)
    # What is left open comes last among the loose tokens, and the parser often stumbles on the line after the fault.
    for start, _ in sorted(errors, key=lambda error: (data[error[0] : error[1]] not in (b"(", b"[", b"{"), -error[0])):
        yield start
        yield len(data[: line_start(data, start)].rstrip())
