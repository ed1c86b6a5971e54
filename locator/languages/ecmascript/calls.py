"""The functions of the repository that some JavaScript or TypeScript calls or passes on."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.ecmascript.builtins import COMMON_METHODS, INVOKERS
from bicameral.locator.languages.ecmascript.declarations import declarations_of, nodes_at
from bicameral.locator.languages.ecmascript.meanings import Meanings
from bicameral.locator.languages.ecmascript.members import CALLABLES, function_of, is_getter, symbol_of
from bicameral.locator.languages.ecmascript.nodes import CLASSES, FUNCTIONS, dotted_path, name_in, plain_value, required
from bicameral.locator.languages.ecmascript.things import (
    MAX_THINGS,
    OUTSIDE,
    Defined,
    Instance,
    Module,
    Things,
    is_outside,
)
from bicameral.locator.languages.engine.calls import Call, Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.shared.call_sites import calls_that_leave, nodes_within, receiver_text
from bicameral.locator.languages.shared.nodes import descendants, operator_of, parts_of
from bicameral.locator.model import Symbol

_READS = ("identifier", "shorthand_property_identifier", "member_expression")
_ELEMENTS = ("jsx_opening_element", "jsx_self_closing_element", "jsx_closing_element")  # a rename respells both tags
_CALLS = ("call_expression", "new_expression")
_NEVER_RUNS = frozenset(
    {"extends_clause", "class_heritage", "type_query", "nested_type_identifier"}
    | {"import_clause", "import_specifier", "namespace_import", "export_specifier"}
)


def calls_in(files: Files, code: CodeFile, start_byte: int, end_byte: int) -> list[Call]:
    finder = _Finder(Meanings(files), code, start_byte, end_byte)
    for node, parent in nodes_within(code, start_byte, end_byte, (*_READS, *_CALLS, *_ELEMENTS)):
        if node.type not in _READS:
            finder.add_call(node)
        elif parent.type not in _NEVER_RUNS:
            finder.add_reference(node, parent)
    return calls_that_leave(finder.calls.values(), code, start_byte, end_byte)


def is_wrapper(code: CodeFile, symbol: Symbol) -> bool:
    function = function_of(code, symbol)
    node = function and function.child_by_field_name("body")
    while node and (node := plain_value(node)).type.endswith(
        ("statement_block", "return_statement", "expression_statement", "await_expression")
    ):
        parts = parts_of(node)
        node = parts[0] if len(parts) == 1 else None
    if node is None or node.type not in _CALLS:
        return False
    return not any(any(descendants(part, FUNCTIONS | {*_CALLS, *_ELEMENTS})) for part in parts_of(node))


class _Finder:
    def __init__(self, meanings: Meanings, code: CodeFile, start_byte: int, end_byte: int) -> None:
        self._meanings = meanings
        self._code = code
        self._start_byte, self._end_byte = start_byte, end_byte
        self.calls: dict[Node, Call] = {}

    def add_reference(self, node: Node, parent: Node) -> None:
        """A function that is named, whether or not it is called here."""
        if _is_declared_here(node, parent) or self._was_set_here(node):
            return
        things = self._stands_for(node)
        if not _is_passed_on(node, parent):
            things = [thing for thing in things if isinstance(thing, Defined) and is_getter(thing.node)]
        if targets := _functions_among(things):
            self._add(node, targets)

    def add_call(self, call: Node) -> None:
        """What `add_reference` leaves: constructors, and calls that can't be followed."""
        field = call.child_by_field_name
        callee = field("function") or field("constructor") or field("name")
        if callee is None or (call.type in _ELEMENTS and callee.type != "member_expression" and _is_tag(callee)):
            return
        callee = plain_value(callee)
        if _method_of(callee) in INVOKERS and callee not in self.calls:
            callee = plain_value(callee.named_children[0])
        things = self._meanings.of(self._code, callee)
        if callee.type == "super":
            things = self._meanings.member(things, "constructor")
        classes = [each for each in things if isinstance(each, Defined) and each.node.type in CLASSES]
        if classes:
            things = self._meanings.constructors(things)
            if call.type in _ELEMENTS:
                things = things + self._meanings.member([Instance(*each) for each in classes], "render")
        if targets := _functions_among(things):
            if classes or callee.type in ("subscript_expression", "super"):
                self._add(callee, targets)
        elif callee not in self.calls and self._is_lost(callee, things):
            self._add(callee, ())

    def _stands_for(self, node: Node) -> Things:
        if node.type != "member_expression" or dotted_path(node) == ("module", "exports"):
            return self._meanings.of(self._code, node)
        owners = self._meanings.of(self._code, node.child_by_field_name("object"))
        return self._meanings.member(owners, _method_of(node))

    def _was_set_here(self, name: Node) -> bool:
        """After `const f = helper`, the reference to `helper` has been seen, and `f` is only a local."""
        if name.type == "member_expression":
            return False
        for declared in nodes_at(self._code, declarations_of(self._code, name)[1][-MAX_THINGS:]):
            declarator = declared.parent
            if declarator and declarator.type == "variable_declarator" and self._holds(declarator):
                value = declarator.child_by_field_name("value")
                return value is None or not required(value)
        return False

    def _is_lost(self, callee: Node, things: Things) -> bool:
        """Whether it may be a function of the repository, and there is no telling which."""
        things = [
            OUTSIDE if isinstance(each, Defined) and each.code is self._code and self._holds(each.node) else each
            for each in things
        ]
        has_no_body = any(isinstance(each, Defined) and each.node.type in CALLABLES for each in things)
        return has_no_body or not (is_outside(things) or _method_of(callee) in COMMON_METHODS)

    def _holds(self, node: Node) -> bool:
        return self._start_byte <= node.start_byte and node.end_byte <= self._end_byte

    def _add(self, name: Node, targets: tuple[Function, ...]) -> None:
        owner, member = name.child_by_field_name("object"), name.child_by_field_name("property")
        if name.type == "shorthand_property_identifier":  # to respell `{ save }` would change its key too
            self.calls[name] = Call(name.start_byte, name.start_byte, targets)
        elif owner and member and not self._is_namespace(owner):
            self.calls[name] = Call(*member.byte_range, targets, receiver_text(owner))
        else:
            self.calls[name] = Call(*name.byte_range, targets)

    def _is_namespace(self, owner: Node) -> bool:
        """A module or a class, which a move would respell."""
        if dotted_path(owner)[:1] in ((), ("this",)):
            return False
        return any(
            isinstance(each, Module) or (isinstance(each, Defined) and each.node.type in (*CLASSES, "internal_module"))
            for each in self._meanings.of(self._code, owner)
        )


def _functions_among(things: Things) -> tuple[Function, ...]:
    functions = (each for each in things if isinstance(each, Defined) and each.node.type in CALLABLES)
    return tuple(Function(code, symbol) for code, node in functions if (symbol := symbol_of(code, node)))


def _method_of(callee: Node) -> str:
    member = callee.child_by_field_name("property")
    return name_in(member) if member else ""


def _is_tag(name: Node) -> bool:
    """`<div>` is the browser's, whatever else is called `div`."""
    return name.type != "identifier" or name_in(name)[:1].islower()


def _is_declared_here(node: Node, parent: Node) -> bool:
    if parent.type in _ELEMENTS:
        return node.type == "identifier" and _is_tag(node)
    if parent.type.endswith(("assignment_pattern", "_parameter")):
        return node not in map(parent.child_by_field_name, ("right", "value"))
    is_named = node in map(parent.child_by_field_name, ("name", "parameter"))
    return is_named or parent.type.endswith(("_pattern", "formal_parameters"))


def _is_passed_on(node: Node, parent: Node) -> bool:
    """Not so in `helper.cache`, `helper = other`, `typeof helper` or `x instanceof Helper`."""
    if parent.type == "member_expression":
        return _method_of(parent) in INVOKERS
    if parent.type == "binary_expression":
        return operator_of(parent) in ("||", "??") or (operator_of(parent) == "&&" and node == parts_of(parent)[-1])
    return parent.type != "unary_expression" and node not in map(parent.child_by_field_name, ("left", "object"))
