"""The functions of the repository that some Go code calls or passes on."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.engine.calls import Call, Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.go.meanings import Meanings
from bicameral.locator.languages.go.nodes import declaration_of
from bicameral.locator.languages.go.things import OUTSIDE, PREDECLARED, Functions, Package, TypeName, Value
from bicameral.locator.languages.shared.call_sites import calls_that_leave, nodes_within, receiver_text
from bicameral.locator.languages.shared.nodes import child_of, descendants, parts_of, text_of, without_parentheses
from bicameral.locator.model import Symbol

_CALLS = ("call_expression", "type_conversion_expression")
_DECLARES = ("function_declaration", "_spec", "parameter_declaration")  # the ends of node types


def calls_in(files: Files, code: CodeFile, start_byte: int, end_byte: int) -> list[Call]:
    meanings = Meanings(files, code)
    calls = []
    kinds = ("identifier", "selector_expression", "generic_type", "call_expression")
    for node, parent in nodes_within(code, start_byte, end_byte, kinds):
        if node.type == "call_expression":
            callee = without_parentheses(node.children[0])
            if _is_lost(meanings, code, callee, start_byte):
                calls.append(_call_at(meanings, code, callee, ()))
        elif name := _name_read(node, parent):
            local = meanings.locals.declaration_of(code, name) if name.type == "identifier" else None
            if local and local.declaration.start_byte >= start_byte:
                continue  # what it was set to has been seen
            if isinstance(meaning := meanings.of(code, name), Functions):
                calls.append(_call_at(meanings, code, name, meaning.targets))
    return calls_that_leave(calls, code, start_byte, end_byte)


def is_wrapper(code: CodeFile, symbol: Symbol) -> bool:
    function = declaration_of(code, symbol)
    body = function and function.child_by_field_name("body")
    statements = parts_of(child_of(body, "statement_list"))
    if len(statements) != 1 or statements[0].type not in ("return_statement", "expression_statement"):
        return False
    values = parts_of(child_of(statements[0], "expression_list") or statements[0])
    if len(values) != 1 or values[0].type not in _CALLS:
        return False
    pending = parts_of(values[0])
    while pending:
        for node in descendants(pending.pop(), ("call_expression", "func_literal")):
            if text_of(node.child_by_field_name("function")) not in PREDECLARED:
                return False
            pending += parts_of(node)
    return True


def _name_read(node: Node, parent: Node) -> Node | None:
    """The name, if the code may be reading a function here."""
    if node.type == "generic_type":  # `first[T](items)` parses as a conversion
        return node.child_by_field_name("type") if parent.type != "composite_literal" else None
    if parent.type == "selector_expression" or parent.type.endswith(_DECLARES):
        return None
    holder = parent.parent if parent.type in ("literal_element", "expression_list") else None
    if holder and parent in map(holder.child_by_field_name, ("key", "left", "alias")):
        return None
    return node


def _is_lost(meanings: Meanings, code: CodeFile, callee: Node, start_byte: int) -> bool:
    """Whether it may be a function of the repository, and there is no telling which."""
    meaning = meanings.of(code, callee)
    if isinstance(meaning, Value):
        if meaning.node.type == "func_literal":
            return meaning.code.path != code.path or meaning.node.start_byte < start_byte
        return True
    return meaning is not OUTSIDE and not isinstance(meaning, (Functions, TypeName))


def _call_at(meanings: Meanings, code: CodeFile, name: Node, targets: tuple[Function, ...]) -> Call:
    operand, field = name.child_by_field_name("operand"), name.child_by_field_name("field")
    if operand is None or field is None:
        return Call(*name.byte_range, targets)
    if operand.type != "parenthesized_expression" and isinstance(meanings.of(code, operand), (Package, TypeName)):
        return Call(*name.byte_range, targets)
    return Call(*field.byte_range, targets, receiver_text(operand))
