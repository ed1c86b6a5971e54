"""The least text around a region that lets it parse alone: `class A {` before a method, and `}` after it."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from bicameral.locator.text import line_before

if TYPE_CHECKING:
    from tree_sitter import Node

    from bicameral.locator.languages.engine.code_file import CodeFile
    from bicameral.locator.languages.engine.language import Language

_MAX_INDENTATION = 400
_CLOSERS = frozenset({"}", "]", ")", "end", "done"})


def frame_around(language: Language, code: CodeFile, start_byte: int, end_byte: int) -> tuple[str, str]:
    """The file's text before and after these bytes, without the neighbours in each list of statements around them."""
    data = code.source
    inner = data[start_byte:end_byte]
    first_byte = end_byte - len(inner.lstrip())
    last_byte = max(first_byte, start_byte + len(inner.rstrip()) - 1)

    before, position = [language.preamble.encode()], 0
    for container, item in _lists_around(language, code, first_byte):
        if item.start_byte < position:
            continue
        if container is not None:
            before += [data[position : _end_of_opener(container)].rstrip(b" \t"), b"\n"]
        position = min(item.start_byte, start_byte)
        indentation = line_before(data, position)[-_MAX_INDENTATION:]
        before.append(indentation if indentation.isspace() else b" " * len(indentation))
    before.append(data[position:start_byte])

    after, position = [], end_byte
    for container, item in reversed(_lists_around(language, code, last_byte)):
        after += [data[position : item.end_byte], b"\n"]
        position = max(position, item.end_byte)
        if container is not None:
            if language.filler and container.start_byte >= start_byte and item.next_named_sibling:
                indentation = line_before(data, item.start_byte)[-_MAX_INDENTATION:]
                after += [indentation, language.filler.encode(), b"\n"] if indentation.isspace() else []
            closer = container.child(container.child_count - 1)
            position = max(position, closer.start_byte if closer.type in _CLOSERS else container.end_byte)
    return b"".join(before).decode(errors="replace"), b"".join(after).decode(errors="replace")


def ancestors_at(root: Node, start_byte: int, end_byte: int) -> list[Node]:
    """The nodes that hold these bytes, from the root inwards."""
    path, node = [root], root
    if target := root.descendant_for_byte_range(start_byte, end_byte):
        while node != target and (child := node.child_with_descendant(target)):
            path.append(node := child)
    return path


def _end_of_opener(container: Node) -> int:
    """The bare tokens that start a list, as in `const (`, are not among its items."""
    end = container.start_byte
    for index in range(container.child_count):
        child = container.child(index)
        if not child.is_named and not container.is_error:
            end = child.end_byte
        elif not child.is_extra:
            break
    return end


def _lists_around(language: Language, code: CodeFile, byte: int) -> list[tuple[Node | None, Node]]:
    """Each list that holds a byte, outermost first, with its item that does. The file itself is None."""
    path = ancestors_at(code.root, byte, byte + 1)
    if len(path) == 1:
        return [(None, path[0])]
    lists: list[tuple[Node | None, Node]] = [(None, path[1])]
    for parent, child in pairwise(path[1:]):
        if (parent.type in language.containers or parent.is_error) and child.is_named:
            lists.append((parent, child))
    return lists
