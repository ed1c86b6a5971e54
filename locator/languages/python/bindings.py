"""What each name at the top of a Python module, or of one of its classes, is bound to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.language import MAX_SYMBOL_NESTING
from bicameral.locator.languages.python.instances import fixed_attributes
from bicameral.locator.languages.python.outline import (
    COMPOUND_STATEMENTS,
    DEFINITIONS,
    bound_names,
    definition_of,
    definitions_named,
    reads_name,
)
from bicameral.locator.languages.shared.nodes import parts_of, text_of, without_parentheses

STAR = "*"
ENUM_BASES = ("Enum", "Flag", "Choices")  # how their names end
_MUTATORS = frozenset(
    {"add", "append", "clear", "discard", "extend", "insert"}
    | {"pop", "remove", "reverse", "setdefault", "sort", "update"}
)


class Value(NamedTuple):
    start_byte: int
    end_byte: int
    implied: str = ""
    source: tuple[str, ...] = ()  # `Settings` in `x = Settings()` or `x = Settings`, where its members are looked up


class Import(NamedTuple):
    module: str  # with its leading dots
    path: tuple[str, ...]  # inside it


class Class(NamedTuple):
    name: str
    bases: tuple[tuple[str, ...], ...]

    @property
    def is_enum(self) -> bool:
        return any(base[-1].endswith(ENUM_BASES) for base in self.bases)


class Function(NamedTuple):
    name: str


Binding = Value | Import | Class | Function
Bindings = dict[str, list[Binding]]


def bindings_of(code: CodeFile, owner: str) -> Bindings:
    """The names of the module, for an owner of "", or else of the class or function with that dotted name."""

    def read() -> Bindings:
        reader = _Reader(code, owner)
        if not owner:
            reader.read(code.root)
            return reader.bindings
        for symbol in definitions_named(code, owner):
            if body := definition_of(code, symbol).child_by_field_name("body"):
                reader.read(body)
        return reader.bindings

    return code.cached(("bindings", owner), read)


def instance_values(code: CodeFile, owner: str) -> Bindings:
    """What a class's constructor sets to fixed values."""

    def read() -> Bindings:
        values: Bindings = {}
        for symbol in code.symbols_named(f"{owner}.__init__"):
            for attribute, value in fixed_attributes(definition_of(code, symbol)):
                values.setdefault(code.text_of(attribute), []).append(Value(*value.byte_range))
        return values

    return code.cached(("instance values", owner), read)


def imports_in(statement: Node) -> Iterator[tuple[Node, Import]]:
    """Each name that an import statement binds, with what it binds it to."""
    source = statement.child_by_field_name("module_name")
    for item in statement.children_by_field_name("name"):
        alias, dotted = item.child_by_field_name("alias"), item.child_by_field_name("name") or item
        if not dotted.child_count:
            continue
        if source:
            yield alias or dotted.child(0), Import(_spelling(source), (_spelling(dotted),))
        else:
            yield alias or dotted.child(0), Import(_spelling(dotted if alias else dotted.child(0)), ())
    if source and (last := statement.child(statement.child_count - 1)).type == "wildcard_import":
        yield last, Import(_spelling(source), ())


def dotted_path(node: Node | None) -> tuple[str, ...]:
    """("a", "b") for `a.b`, and nothing for any other expression."""
    path: list[str] = []
    while node and node.type == "attribute":
        path.insert(0, _spelling(node.child(node.child_count - 1)))
        node = node.child_by_field_name("object")
    return (_spelling(node), *path) if node and node.type == "identifier" else ()


class _Reader:
    def __init__(self, code: CodeFile, owner: str) -> None:
        self.bindings: Bindings = {}
        self._code = code
        self._prefix = owner + "." if owner else ""
        self._last_explicit_member = ""
        self._members_since = 0

    def read(self, body: Node, conditions: tuple[Value, ...] | None = None, depth: int = 0) -> None:
        """`conditions` is None for statements that always run."""
        for node in body.named_children:
            kind = node.type
            if kind in DEFINITIONS:
                self._read_definition(node.child_by_field_name("definition") or node, conditions)
            elif kind in ("import_statement", "import_from_statement") and not node.has_error:
                for name, source in imports_in(node):
                    self._bind(_spelling(name), source, () if name.type == "wildcard_import" else conditions)
            elif kind == "assignment":
                self._read_assignment(node, conditions)
            elif kind in ("augmented_assignment", "call", "delete_statement"):
                self._read_mutation(node, conditions)
            elif kind == "type_alias_statement" and (value := node.child_by_field_name("right")):
                self._bind(_spelling(node.named_children[0]).partition("[")[0], Value(*value.byte_range), conditions)
            elif kind in COMPOUND_STATEMENTS and depth < MAX_SYMBOL_NESTING:
                test = node.child_by_field_name("condition") or node.child_by_field_name("subject")
                test = test or (node.child_by_field_name("right") if kind == "for_statement" else None)
                if kind == "elif_clause" and test:
                    conditions = (*(conditions or ()), Value(*test.byte_range))
                    test = None
                inner = (*(conditions or ()), *([Value(*test.byte_range)] if test else []))
                self.read(node, conditions if kind in ("ERROR", "expression_statement") else inner, depth + 1)

    def _read_definition(self, node: Node, conditions: tuple[Value, ...] | None) -> None:
        name = node.child_by_field_name("name")
        if name is None:
            return
        text = self._code.text_of(name)
        if node.type == "function_definition":
            self._bind(text, Function(text), conditions)
            return
        bases = node.child_by_field_name("superclasses")
        paths = (dotted_path(base.child_by_field_name("value") or base) for base in parts_of(bases))
        self._bind(text, Class(self._prefix + text, tuple(filter(None, paths))), conditions)

    def _read_assignment(self, statement: Node, conditions: tuple[Value, ...] | None) -> None:
        targets = []
        value: Node | None = statement
        while value and value.type == "assignment":
            targets.append(value.child_by_field_name("left"))
            value = value.child_by_field_name("right")
        if value is None:
            return
        value = without_parentheses(value)
        for target in map(_bare_target, filter(None, targets)):
            if len(path := dotted_path(target)) > 1 and not self._is_value(path[0]):
                self._bind(".".join(path[:2]), Value(*value.byte_range), conditions or ())
            elif target.type in ("attribute", "subscript"):
                self._read_mutation(statement, conditions)
            names = list(bound_names(target))
            is_paired = (
                target.type != "identifier"
                and value.type in ("expression_list", "tuple")
                and names == target.named_children
                and len(names) == len(items := [item for item in value.named_children if not item.is_extra])
            )
            for index, name in enumerate(names):
                own = items[index] if is_paired else value if target == name else statement
                source = dotted_path(own.child_by_field_name("function") if own.type == "call" else own)
                binding = Value(*own.byte_range, self._implied(own, source), source)
                text = self._code.text_of(name)
                builds_on_earlier = text in self.bindings and reads_name(value, text.encode())
                self._bind(text, binding, (conditions or ()) if builds_on_earlier else conditions)

    def _implied(self, value: Node, source: tuple[str, ...]) -> str:
        """An enum member made by `auto()` takes its value from its place."""
        if source[-1:] != ("auto",):
            if value.type == "integer":
                self._last_explicit_member, self._members_since = self._code.text_of(value), 0
            return ""
        self._members_since += 1
        start = self._last_explicit_member
        return f"{start} + {self._members_since}" if start else str(self._members_since)

    def _read_mutation(self, statement: Node, conditions: tuple[Value, ...] | None) -> None:
        """`X += ...`, `X[key] = ...`, `X.append(...)` and `del X[key]` are all part of X's value."""
        node: Node | None = statement.named_children[0]
        if statement.type == "call":
            method = node and node.child_by_field_name("attribute")
            if method is None or self._code.text_of(method) not in _MUTATORS:
                return
        while node and node.type in ("attribute", "subscript"):
            node = node.named_children[0]
        if node and node.type == "identifier" and (name := self._code.text_of(node)) in self.bindings:
            self._bind(name, Value(*statement.byte_range), conditions or ())

    def _is_value(self, name: str) -> bool:
        return any(isinstance(binding, Value) for binding in self.bindings.get(name, ()))

    def _bind(self, name: str, binding: Binding, conditions: tuple[Value, ...] | None) -> None:
        if conditions is None:
            self.bindings.pop(name, None)  # the table's order is the order of the last bindings
            self.bindings[name] = [binding]
        else:
            known = self.bindings.setdefault(name, [])
            known += [test for test in conditions if isinstance(binding, Value) and test not in known]
            known.append(binding)


def _bare_target(node: Node) -> Node:
    """The grammar takes the `(a)` of `(a) = 1` for a tuple."""
    while node.type in ("parenthesized_expression", "tuple_pattern"):
        inside = [child for child in node.children[1:-1] if not child.is_extra]
        if len(inside) != 1:
            break
        node = inside[0]
    return node


def _spelling(node: Node) -> str:
    """Of a dotted name, which a backslash may have spread over lines."""
    text = text_of(node)
    return text if text.isidentifier() else "".join(text.replace("\\", "").split())
