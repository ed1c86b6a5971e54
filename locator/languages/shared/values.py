"""The values of constants, as a file's table keeps them: without nodes, so that the tree can be freed."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.language import Callee, Definition, Outside, Reference, Target, Unreadable
from bicameral.locator.languages.shared.nodes import descendants, parts_of, text_of

# The head of a path that an import inside a function stands for; the module's name follows it.
IMPORTED = "(import)"
TYPE_SUFFIX = " (type)"  # ends the name of the value that is a constant's declared type

SPACE = r"(?:\s+|//[^\n]*|/\*(?s:.*?)\*/)++"  # between two words, in a language with C's comments

_WORD = re.compile(r"\w+")


class Value(NamedTuple):
    name: str
    start_byte: int
    end_byte: int
    implied: str = ""


def typed_value(name: str, value: Node | None, declared_type: Node | None, implied: str = "") -> list[Value]:
    """The type counts too: a rate that goes from `int` to `double` divides differently."""
    values = [Value(name, *value.byte_range, implied)] if value else []
    return [*values, Value(name + TYPE_SUFFIX, *declared_type.byte_range)] if declared_type else values


def enum_members(members: Iterable[Node], spell: Callable[[Node], str]) -> Iterator[tuple[Node, Node | None, str]]:
    """Each member with its value, or else the number that its position implies: `B` in `A = 5, B` gives "5 + 1"."""
    start, count = "", 0
    for member in members:
        if value := member.child_by_field_name("value"):
            start, count = spell(value).lower(), 0
        yield member, value, "" if value else f"{start} + {count}" if start else str(count)
        count += 1


def is_first_visit(visited: set[Hashable], key: Hashable, limit: int) -> bool:
    """Imports and base classes can go round in circles."""
    if key in visited or len(visited) > limit:
        return False
    visited.add(key)
    return True


def definitions(code: CodeFile, values: Iterable[Value]) -> list[Target]:
    return [Definition(code, *value) for value in values]


def position_of(reference: Reference) -> int:
    return reference.excerpt_start + reference.start_byte


def words_in(code: CodeFile) -> frozenset[str]:
    """Spares parsing a file that never mentions a name."""
    return code.cached("words", lambda: frozenset(_WORD.findall(code.text)))


def local_constant(code: CodeFile, reference: Reference, statements: Collection[str], declarator: str) -> list[Target]:
    """The nearest declaration above a reference, in the blocks around it."""
    name, position = reference.path[0], position_of(reference)
    for block in reversed(ancestors_at(code.root, position, position + 1)):
        for statement in reversed(block.children):
            if statement.type in statements and statement.end_byte <= position:
                for node in descendants(statement, (declarator,)):
                    if name in map(text_of, node.children_by_field_name("name")):
                        return [Definition(code, name, *parts_of(node)[-1].byte_range)]
    return []


def hidden_by_error(code: CodeFile, name: str) -> list[Target]:
    """Whether a line that seems to give a name its value has a syntax error."""
    if not code.has_errors or name not in words_in(code):
        return []
    for match in re.finditer(rb"(?<![\w.])%s\b[^=\n(){};]{0,200}=(?!=).*" % re.escape(name.encode()), code.data):
        start, end = match.span()
        is_swallowed = any(node.is_error for node in ancestors_at(code.root, start, start + 1)[-4:])
        if is_swallowed or any(low <= end and start < high for low, high in code.errors):
            return [Unreadable(name)]
    return []


def constants_among(targets: Iterable[Target]) -> list[Target]:
    return [target for target in targets if not isinstance(target, (Outside, Callee))]
