"""The symbols of a Python file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.language import MAX_SYMBOL_NESTING
from bicameral.locator.model import Symbol
from bicameral.locator.text import line_before

DEFINITIONS = frozenset({"function_definition", "class_definition", "decorated_definition"})
COMPOUND_STATEMENTS = frozenset(
    {"block", "ERROR", "expression_statement", "case_clause", "elif_clause", "else_clause", "except_clause"}
    | {"finally_clause", "for_statement", "if_statement", "match_statement", "try_statement", "while_statement"}
    | {"with_statement"}
)
_UNPACKING = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "tuple", "list", "list_splat"}
    | {"parenthesized_expression", "as_pattern_target", "expression_list"}
)


class Outline(NamedTuple):
    symbols: list[Symbol]
    companions: dict[str, list[Symbol]]  # a symbol's other definitions that still count


def outline_of(code: CodeFile) -> Outline:
    return code.cached("outline", lambda: _Outliner(code).outline())


def definitions_named(code: CodeFile, name: str) -> list[Symbol]:
    """The function or class of a name. A class stays one when an `if` further down may assign its name another."""
    found = [symbol for symbol in code.symbols_named(name) if symbol.kind != "constant"]
    return found or [symbol for symbol in outline_of(code).companions.get(name, ()) if symbol.kind == "class"]


def definition_of(code: CodeFile, symbol: Symbol) -> Node:
    name = code.name_node(symbol)
    return (name and name.parent) or code.root


def bound_names(target: Node | None) -> Iterator[Node]:
    """The identifiers that assigning to a target binds."""
    pending = [target] if target else []
    while pending:
        node = pending.pop()
        if node.type == "identifier":
            yield node
        elif node.type in _UNPACKING:
            pending += reversed(node.named_children)


def captured_names(*patterns: Node) -> Iterator[Node]:
    """The identifiers that the patterns of a `case` bind."""
    pending = list(patterns)
    while pending:
        node = pending.pop()
        children = node.named_children
        if node.type == "identifier":
            yield node
        elif node.type in ("class_pattern", "keyword_pattern"):
            pending += children[1:]
        elif node.type != "dotted_name" or len(children) == 1:
            pending += children


class _Outliner:
    def __init__(self, code: CodeFile) -> None:
        self._code = code
        self._symbols: dict[str, Symbol] = {}
        self._companions: dict[str, list[Symbol]] = {}

    def outline(self) -> Outline:
        self._read_body(self._code.root, "", "module")
        return Outline(sorted(self._symbols.values(), key=lambda symbol: symbol.start_byte), self._companions)

    def _read_body(self, body: Node, prefix: str, owner_kind: str) -> None:
        pending = [(node, body) for node in reversed(body.named_children)]
        while pending:
            node, parent = pending.pop()
            kind = node.type
            if kind in DEFINITIONS:
                self._read_definition(node, prefix, owner_kind, parent is body)
            elif kind in COMPOUND_STATEMENTS:
                pending += [(child, node) for child in reversed(node.named_children)]
            elif owner_kind != "function" and kind in ("assignment", "type_alias_statement"):
                for name in self._assigned_names(node):
                    symbol = self._code.symbol(prefix + self._code.text_of(name), "constant", name, *node.byte_range)
                    self._add(symbol, parent is body)

    def _read_definition(self, node: Node, prefix: str, owner_kind: str, is_unconditional: bool) -> None:
        code = self._code
        definition = node.child_by_field_name("definition") or node
        name, body = definition.child_by_field_name("name"), definition.child_by_field_name("body")
        if name is None or body is None:
            return
        is_class = definition.type == "class_definition"
        kind = "class" if is_class else "method" if owner_kind == "class" else "function"
        start, end = node.byte_range
        symbol = code.symbol(prefix + code.text_of(name), kind, name, start, self._end_of_code(body, end))
        self._add(symbol, is_unconditional)
        start = body.start_byte
        may_define = is_class or code.data.find(b"def ", start, end) >= 0 or code.data.find(b"class ", start, end) >= 0
        if may_define and prefix.count(".") < MAX_SYMBOL_NESTING:
            self._read_body(body, symbol.name + ".", "class" if is_class else "function")

    def _end_of_code(self, node: Node, end: int) -> int:
        """The grammar counts comments below a body as part of it."""
        if not line_before(self._code.data, end).lstrip().startswith(b"#"):
            return end
        while code := [child for child in node.children if child.type != "comment"]:
            node = code[-1]
        return node.end_byte

    def _assigned_names(self, statement: Node) -> Iterator[Node]:
        node: Node | None = statement
        while node and node.type == "assignment":
            yield from bound_names(node.child_by_field_name("left"))
            node = node.child_by_field_name("right")
        if statement.type == "type_alias_statement" and (name := statement.child_by_field_name("left")):
            while name.type in ("type", "generic_type"):
                name = name.named_children[0]
            yield from bound_names(name)

    def _add(self, symbol: Symbol, is_unconditional: bool) -> None:
        name = symbol.name
        earlier = self._symbols.get(name)
        if earlier is None:
            self._symbols[name] = symbol
        elif self._builds_on_earlier(symbol):
            self._companions.setdefault(name, []).append(symbol)
        elif is_unconditional and symbol.own_name != "_":
            for replaced in [other for other in self._symbols if other.startswith(name + ".")]:
                del self._symbols[replaced]
            self._companions.pop(name, None)
            self._symbols[name] = symbol
        else:
            self._companions.setdefault(name, []).append(earlier)
            self._symbols[name] = symbol

    def _builds_on_earlier(self, symbol: Symbol) -> bool:
        """As `@x.setter` and `x = cached(x)` do."""
        code = self._code
        name_start, name_end = code.byte_range(symbol.name_span)
        name = code.data[name_start:name_end]
        if symbol.kind != "constant":
            return b"@" + name + b"." in code.data[symbol.start_byte : name_start]
        node = code.root.descendant_for_byte_range(symbol.start_byte, symbol.end_byte)
        value = node and node.child_by_field_name("right")
        return value is not None and reads_name(value, name)


def reads_name(top: Node, name: bytes) -> bool:
    """Not as a member or a keyword."""
    pending = [top] if name in (top.text or b"") else []
    while pending:
        node = pending.pop()
        if node.type == "identifier" and node.text == name:
            return True
        children = node.named_children
        pending += children[:1] if node.type == "attribute" else children[node.type == "keyword_argument" :]
    return False
