"""Where the variables of a Python function get their values, and which types a class or module declares."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.python.bindings import Import, dotted_path, imports_in
from bicameral.locator.languages.python.instances import name_of_parameter
from bicameral.locator.languages.python.outline import COMPOUND_STATEMENTS, DEFINITIONS, bound_names, captured_names
from bicameral.locator.languages.shared.nodes import descendants, parts_of, text_of

Bytes = tuple[int, int]
_HOLDERS = COMPOUND_STATEMENTS | {"with_clause", "with_item", "parenthesized_expression"}


class Way(Enum):
    """How a variable gets its value from the expression that goes with it."""

    ASSIGNED = auto()
    ITERATED = auto()
    ENTERED = auto()
    CAUGHT = auto()
    DEFINED = auto()
    FIRST_PARAMETER = auto()
    GATHERED = auto()  # *args and **kwargs
    UNTOLD = auto()


class Assignment(NamedTuple):
    """By any means: a parameter, a loop and an import are assignments too."""

    way: Way | Import
    expression: Bytes
    certain_in: Bytes  # from where it has run to the end of its block


class Variables(NamedTuple):
    """By name; `self.limit` is a name too."""

    assignments: dict[str, list[Assignment]]
    annotations: dict[str, Bytes]

    def reaching(self, name: str, byte: int) -> list[Assignment]:
        """The assignments that may be in force at a place: the last that is sure to have run, and those since."""
        assignments = self.assignments.get(name, [])
        end = bisect_right(assignments, byte, key=lambda assignment: assignment.certain_in[0])
        start = next((index for index in reversed(range(end)) if byte < assignments[index].certain_in[1]), 0)
        return assignments[start:end] or assignments


def variables_of(code: CodeFile, scope: Node) -> Variables:
    """`scope` is a module, or the definition of a function or class."""
    return code.cached(("variables", scope.type, scope.start_byte), lambda: _Reader(scope).variables)


class _Reader:
    def __init__(self, scope: Node) -> None:
        self.variables = Variables({}, {})
        self._read_parameters(scope)
        body = scope.child_by_field_name("body") or scope
        outer_names = []
        for node, block_end in _statements_in(body):
            if node.type in ("global_statement", "nonlocal_statement"):
                outer_names += [text_of(name) for name in parts_of(node)]
            else:
                self._read(node, block_end)
        if scope.type == "function_definition" and b":=" in (body.text or b""):
            for node in descendants(body, {"named_expression", *DEFINITIONS}):
                if node.type == "named_expression":
                    self._set(node.children[0], Way.ASSIGNED, node.children[-1], node.end_byte)
        for name in outer_names:
            self.variables.assignments.pop(name, None)
        for assignments in self.variables.assignments.values():
            assignments.sort(key=lambda assignment: assignment.certain_in[0])

    def _read_parameters(self, scope: Node) -> None:
        for index, parameter in enumerate(parts_of(scope.child_by_field_name("parameters"))):
            name = name_of_parameter(parameter)
            is_gathered = text_of(parameter).startswith("*")
            way = Way.GATHERED if is_gathered else Way.UNTOLD if index else Way.FIRST_PARAMETER
            self._set(name, way, name, scope.end_byte)
            if not is_gathered and (annotation := parameter.child_by_field_name("type")):
                self.variables.annotations[text_of(name)] = annotation.byte_range

    def _read(self, node: Node, block_end: int) -> None:
        field = node.child_by_field_name
        if node.type == "assignment":
            self._read_assignment(node, block_end)
        elif node.type == "for_statement" and (target := field("left")) and (items := field("right")):
            self._set(target, Way.ITERATED, items, (field("body") or node).end_byte)
        elif node.type == "as_pattern" and (alias := field("alias")) and (parent := node.parent):
            is_caught = parent.type == "except_clause"
            way, end = (Way.CAUGHT, parent.end_byte) if is_caught else (Way.ENTERED, block_end)
            self._set((parts_of(alias) or [alias])[0], way, node.children[0], end)
        elif node.type == "case_pattern":
            for name in captured_names(node):
                self._set(name, Way.UNTOLD, name, block_end)
        elif node.type in DEFINITIONS and (defined := (field("definition") or node).child_by_field_name("name")):
            self._set(defined, Way.DEFINED, defined, block_end)
        elif node.type in ("import_statement", "import_from_statement") and not node.has_error:
            for name, source in imports_in(node):
                self._set(name, source, name, block_end)

    def _read_assignment(self, statement: Node, block_end: int) -> None:
        targets = []
        value: Node | None = statement
        while value and value.type == "assignment":
            targets.append(value.children[0])
            value = value.child_by_field_name("right")
        if annotation := statement.child_by_field_name("type"):
            self.variables.annotations[".".join(dotted_path(targets[0]))] = annotation.byte_range
        if value is None:
            return
        for target in targets:
            names, items = parts_of(target), parts_of(value)
            is_paired = target.type == "pattern_list" and value.type == "expression_list" and len(names) == len(items)
            for name, item in zip(names, items, strict=True) if is_paired else [(target, value)]:
                self._set(name, Way.ASSIGNED, item, block_end, statement.end_byte)

    def _set(self, target: Node, way: Way | Import, expression: Node, end: int, start: int = 0) -> None:
        whole = ".".join(dotted_path(target))
        certain_in = start or expression.end_byte, end
        assignment = Assignment(way if whole else Way.UNTOLD, expression.byte_range, certain_in)
        for name in [whole] if whole else map(text_of, bound_names(target)):
            self.variables.assignments.setdefault(name, []).append(assignment)


def _statements_in(body: Node) -> Iterator[tuple[Node, int]]:
    """Statements and their clauses, each with the end of its block. Definitions aren't entered."""
    pending = [(node, body.end_byte) for node in reversed(body.named_children)]
    while pending:
        node, block_end = pending.pop()
        yield node, block_end
        if node.type in _HOLDERS:
            end = node.end_byte if node.type in ("block", "case_clause") else block_end
            pending += [(child, end) for child in reversed(node.named_children)]
