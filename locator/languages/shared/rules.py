"""Pieces of the canonical form that several languages have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

from tree_sitter import Node

from bicameral.locator.languages.engine.writer import Rule, Scope, Writer
from bicameral.locator.languages.shared.nodes import operator_of, without_parentheses

# Ends the path of a constant that is declared inside a function.
LOCAL_CONSTANT = "(local)"

StringReader = Callable[[str], str]


@contextmanager
def outside_locals(writer: Writer, kind: str = "class") -> Iterator[None]:
    """Names written meanwhile are never local variables. In a `class` scope, one may be the symbol's own."""
    scope = writer.scope
    writer.scope = Scope(kind, 0, len(writer.data), None)
    yield
    writer.scope = scope


def free_name(writer: Writer, node: Node) -> None:
    """The name of a type or a method, which a variable of the same name doesn't hide."""
    with outside_locals(writer):
        writer.use(node)


def declare_constant(writer: Writer, name: Node, visible_from: int = 0) -> None:
    """A local that may be renamed, and whose value matters to bound lines that read it."""
    known = len(writer.variables)
    writer.declare(name, visible_from=visible_from)
    for variable in writer.variables[known:]:
        variable.alias = (variable.name, LOCAL_CONSTANT)


def by_field(**rules: Rule) -> Rule:
    """A rule that writes the children in these fields by rules of their own."""

    def write(writer: Writer, node: Node) -> None:
        writer.open(node.type, node)
        for index, child in enumerate(node.children):
            rules.get(node.field_name_for_child(index) or "", Writer.visit)(writer, child)
        writer.close(node)

    return write


def spelled(canonical: Callable[[str], str]) -> Rule:
    """A rule that writes one token, worked out from the node's text."""
    return lambda writer, node: writer.token(canonical(writer.text(node)), node)


def braced(writer: Writer, body: Node) -> None:
    """The body of a branch or a loop, as a block."""
    if body.type == "block":
        writer.visit(body)
    else:
        writer.group("block", body, [] if writer.text(body) == ";" else [body], "{}")


def else_branch(writer: Writer, body: Node) -> None:
    if body.type == "if_statement":
        writer.visit(body)
    else:
        braced(writer, body)


def _clause(label: str) -> Rule:
    return lambda writer, node: writer.group(label, node, [node], "()") if node.is_named else None


# The semicolons are dropped, so say which clause is which.
for_statement = by_field(
    **{field: _clause(field) for field in ("init", "initializer", "condition", "update")}, body=braced
)
if_statement = by_field(consequence=braced, alternative=else_branch)
with_body = by_field(body=braced)


def is_nested_function(writer: Writer) -> bool:
    """Whether the present function is inside another, where nobody sees its parameters' names."""
    outer = writer.scope.parent
    return outer is not None and outer.enclosing("function", "class").kind == "function"


def lone_statement(writer: Writer, block: Node, kind: str) -> Node | None:
    """The block's only statement, if it is of this kind."""
    statements = writer.parts(block)
    return statements[0] if writer.is_in_region(block) and [each.type for each in statements] == [kind] else None


def lone_result(writer: Writer, body: Node, block_kind: str) -> Node | None:
    """The `a` of a lambda's `{ return a }`, which is the same as a body of `a`."""
    statement = lone_statement(writer, body, "return_statement") if body.type == block_kind else None
    return next(iter(writer.parts(statement)), None) if statement else None


def with_separators(writer: Writer, node: Node) -> None:
    """Keep each comma, where the language otherwise drops them."""
    writer.group_with(node, Writer.leaf, lambda child: child.type == ",")


def write_sorted_words(writer: Writer, words: Iterable[Node]) -> None:
    """Modifiers, in one order. Each takes the place of whichever stood there."""
    nodes = list(words)
    for text, node in zip(sorted(map(writer.text, nodes)), nodes, strict=True):
        writer.token(text, node)


def string_rules(readers: Mapping[str, StringReader]) -> dict[str, Rule]:
    """Rules for strings, by value, and for binary expressions, in which `"a" + "b"` is `"ab"`."""

    def write_string(writer: Writer, node: Node) -> None:
        writer.token('"' + readers[node.type](writer.text(node)), node)

    def write_binary(writer: Writer, node: Node) -> None:
        operator = operator_of(node)
        runs: list[list[Node]] = []
        for part in _flat_operands(writer, node, operator):
            is_string = operator == "+" and part.type in readers
            if is_string and len(runs) > 1 and runs[-2][-1].type in readers and runs[-1][0].type == "+":
                runs.pop()
                runs[-1].append(part)
            else:
                runs.append([part])
        write_joined_strings(writer, node, runs, lambda part: readers[part.type](writer.text(part)))

    return {**dict.fromkeys(readers, write_string), "binary_expression": write_binary}


def write_joined_strings(writer: Writer, node: Node, runs: list[list[Node]], value_of: Callable[[Node], str]) -> None:
    """A sum, in which each run of several strings is one token. If that is all of it, the sum is only a string."""
    if len(runs) > 1:
        writer.open(node.type, node)
    for run in runs:
        if len(run) == 1:
            writer.visit(run[0])
        else:
            writer.token_at('"' + "".join(map(value_of, run)), run[0].start_byte, run[-1].end_byte)
    if len(runs) > 1:
        writer.close(node)


def _flat_operands(writer: Writer, node: Node, operator: str) -> list[Node]:
    """The operands and operators of `a + b + c`, so that a long sum doesn't nest deeply."""
    backwards: list[Node] = []
    while node.type == "binary_expression" and operator_of(node) == operator:
        node, *rest = (
            without_parentheses(child) for child in node.children if child.type not in writer.language.comments
        )
        backwards += reversed(rest)
    return [node, *reversed(backwards)]
