"""What each name of a JavaScript or TypeScript module, block, class, enum or object is bound to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.ecmascript.instances import fixed_fields
from bicameral.locator.languages.ecmascript.nodes import (
    CLASSES,
    DECLARATIONS,
    FIELDS,
    arguments_of,
    assigned_path,
    bound_names,
    dotted_path,
    is_function,
    key_of,
    name_in,
    plain_value,
    required,
    value_of,
)
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.shared.nodes import ancestor_of, child_of, first_part, parts_of
from bicameral.locator.languages.shared.values import enum_members

# Keys of a table that no identifier can be.
EXPORT = "export "
EVERYTHING = "*"  # `export * from`, a spread, or a base class: where other names are looked up
WHOLE_MODULE = "="  # `module.exports =` and `export =`

_MAX_CONDITIONS = 16
# In a function, what these hold changes at each call, and is no constant's value.
_ONLY_AT_TOP = frozenset(
    {"for_statement", "while_statement", "do_statement", "finally_clause"}
    | {"switch_statement", "switch_body", "switch_case", "switch_default"}
)
_TEST_FIELDS = ("initializer", "condition", "increment", "value")
_MUTATORS = frozenset({"add", "clear", "pop", "push", "set", "shift", "splice", "unshift"})


class Body(NamedTuple):
    """Something with a table of its own."""

    kind: str
    start_byte: int
    end_byte: int


class Value(NamedTuple):
    start_byte: int
    end_byte: int
    implied: str = ""
    body: Body | None = None  # where it is an object or an enum, whose members can be told apart
    instance_of: tuple[str, ...] = ()


class Import(NamedTuple):
    module: str
    path: tuple[str, ...]  # inside it


class Alias(NamedTuple):
    path: tuple[str, ...]  # another name in the same file


class Code(NamedTuple):
    """A function, class or namespace, which no fingerprint covers, though its members may be."""

    body: Body | None = None


Binding = Value | Import | Alias | Code
Bindings = dict[str, list[Binding]]
MODULE = Body("program", 0, 0)


def bindings_of(code: CodeFile, body: Body) -> Bindings:
    def read() -> Bindings:
        node: Node | None = code.root
        if body != MODULE:
            node = code.root.descendant_for_byte_range(body.start_byte, body.end_byte)
        reader = _Reader()
        if node:
            reader.read(node)
        return reader.bindings

    return code.cached(("bindings", body), read)


def _body_of(node: Node | None) -> Body | None:
    return node and Body(node.type, *node.byte_range)


def imports_in(statement: Node) -> Iterator[tuple[Node, str, Import]]:
    """Each item of an import statement, with the name that it binds and what it binds it to."""
    for clause in parts_of(statement):
        source = clause.child_by_field_name("source") or statement.child_by_field_name("source")
        module = name_in(source) if source else ""
        for item in parts_of(clause):
            if item.type == "identifier":
                yield item, name_in(item), Import(module, ("default",) if clause.type == "import_clause" else ())
            elif item.type == "namespace_import":
                yield item, name_in(parts_of(item)[-1]), Import(module, ())
            elif item.type == "named_imports":
                yield from ((name, alias, Import(module, (name_in(name),))) for name, alias in specifiers_in(item))


def specifiers_in(clause: Node) -> list[tuple[Node, str]]:
    """Each name in braces, and what it is called after `as`."""
    names = [parts_of(specifier) or [specifier] for specifier in parts_of(clause)]
    return [(parts[0], name_in(parts[-1])) for parts in names]


class _Reader:
    def __init__(self) -> None:
        self.bindings: Bindings = {}

    def read(self, body: Node) -> None:
        if body.type == "enum_body":
            self._read_enum(body)
        elif body.type in ("class_body", "object"):
            self._read_members(body)
        else:
            self._read_statements(body)

    def _read_statements(self, body: Node) -> None:
        pending: list[tuple[Node, tuple[Value, ...]]] = [(node, ()) for node in reversed(body.named_children)]
        while pending:
            node, conditions = pending.pop()
            kind = node.type
            if kind == "import_statement":
                for _, name, source in imports_in(node):
                    self._bind(name, source)
            elif kind == "export_statement":
                self._read_export(node)
            elif kind in ("assignment_expression", "augmented_assignment_expression", "call_expression"):
                self._read_change(node, conditions)
            elif kind in ("expression_statement", "ERROR", "else_clause", "try_statement", "catch_clause"):
                pending += [(child, conditions) for child in reversed(node.named_children)]
            elif kind == "if_statement" and len(conditions) < _MAX_CONDITIONS:
                test, *branches = parts_of(node)
                pending += [(branch, (*conditions, Value(*test.byte_range))) for branch in reversed(branches)]
            elif kind == "for_in_statement" and len(conditions) < _MAX_CONDITIONS:
                *heads, items, repeated = parts_of(node)
                patterns = [each for each in heads if each.type.endswith("pattern") and body.type == "program"]
                pending.append((repeated, (*conditions, *(Value(*each.byte_range) for each in (*patterns, items)))))
            elif kind in _ONLY_AT_TOP and body.type == "program" and len(conditions) < _MAX_CONDITIONS:
                tests = [each for field in _TEST_FIELDS for each in node.children_by_field_name(field) if each.is_named]
                inner = [
                    child for child in parts_of(node) if child not in tests and child.type != "lexical_declaration"
                ]
                around = (*conditions, *(Value(*test.byte_range) for test in tests if test.type != "empty_statement"))
                pending += [(child, around) for child in reversed(inner)]
            elif kind == "statement_block":
                statements = [child for child in node.named_children if child.type != "lexical_declaration"]
                pending += [(child, conditions) for child in reversed(statements)]
            else:
                self._read_declaration(node)

    def _read_declaration(self, node: Node) -> list[str]:
        """The names that it declares."""
        if node.type in DECLARATIONS:
            return [name for declarator in parts_of(node) for name in self._read_declarator(declarator)]
        if node.type == "ambient_declaration":
            return [name for part in parts_of(node) if _gives_values(part) for name in self._read_declaration(part)]
        if node.type == "import_alias":
            alias, *_, original = parts_of(node)
            self._bind(name_in(alias), Alias(tuple(name_in(original).split("."))))
            return [name_in(alias)]
        name, body = node.child_by_field_name("name"), _body_of(node.child_by_field_name("body"))
        if name is None or node.type in ("interface_declaration", "type_alias_declaration"):
            return []
        if node.type == "enum_declaration" and body:
            self._bind(name_in(name), Value(body.start_byte, body.end_byte, body=body))
        else:
            self._bind(name_in(name), Code(body if node.type in CLASSES or node.type == "internal_module" else None))
        return [name_in(name)]

    def _read_declarator(self, declarator: Node) -> list[str]:
        value = declarator.child_by_field_name("value")
        names = [(name_in(name), keys) for name, keys in bound_names(declarator.child_by_field_name("name"))]
        for name, keys in names:
            if value is None:
                self._bind(name, Code())
            elif keys is None:
                self._bind(name, Value(*declarator.byte_range))
            elif source := required(value):
                self._bind(name, Import(source[0], (*source[1:], *keys)))
            elif keys:
                path = dotted_path(value)
                is_alias = path and path[0] != "process"
                self._bind(name, Alias(path + keys) if is_alias else Value(*declarator.byte_range))
            elif name.isupper() and value.type == "call_expression" and is_function(value):
                self._bind(name, Value(*value.byte_range))  # LIMIT = lazy(() => 5)
            else:
                self._bind(name, _binding_for(value))
        return [name for name, _ in names]

    def _read_export(self, statement: Node) -> None:
        source = statement.child_by_field_name("source")
        words = {child.type for child in statement.children}
        if declaration := statement.child_by_field_name("declaration"):
            for name in self._read_declaration(declaration):
                self._bind(EXPORT + ("default" if "default" in words else name), Alias((name,)))
        elif "default" in words or "=" in words:
            key = "default" if "default" in words else WHOLE_MODULE
            self._bind(EXPORT + key, _binding_for(parts_of(statement)[-1]))
        elif source and "*" in words:
            self._bind(EXPORT + EVERYTHING, Import(name_in(source), ()))
        for clause in parts_of(statement):
            if source and clause.type == "namespace_export":
                self._bind(EXPORT + name_in(clause.child(clause.child_count - 1)), Import(name_in(source), ()))
            elif clause.type == "export_clause":
                for item, alias in specifiers_in(clause):
                    name = name_in(item)
                    self._bind(EXPORT + alias, Import(name_in(source), (name,)) if source else Alias((name,)))

    def _read_change(self, node: Node, conditions: tuple[Value, ...]) -> None:
        """`exports.X = ...`, or a later `X = ...`, `X.key = ...` or `X.push(...)`, which is part of X's value."""
        target, value = node.named_children[0], node.child_by_field_name("right")
        if merged := arguments_of(node, ("Object", "assign")):
            self._read_merge(merged[0], merged[1:])
        while target.type == "subscript_expression":
            target, value = target.named_children[0], None
        path = assigned_path(target)
        if not path or (node.type == "call_expression" and not _is_mutation(node, path[-1])):
            return
        is_plain = node.type == "assignment_expression"
        if path[0] == "exports" and value and len(path) <= 2:
            key, binding = EXPORT + (path[1] if path[1:] else WHOLE_MODULE), _binding_for(value)
        else:
            changed = path[:-1] if node.type == "call_expression" else path
            key = ".".join(word for word in changed if word != "prototype")
            binding = _binding_for(value) if value and is_plain else Value(*node.byte_range)
        known = self.bindings.setdefault(key, [])
        known += [test for test in conditions if not isinstance(binding, Code) and test not in known]
        known.append(binding)

    def _read_merge(self, target: Node, sources: list[Node]) -> None:
        path = assigned_path(target)
        key = EXPORT + WHOLE_MODULE if path == ("exports",) else ".".join(path)
        if path:
            for source in sources:
                self._bind(key, _binding_for(source))

    def _read_members(self, body: Node) -> None:
        parent = first_part(child_of(body.parent, "class_heritage")) if body.type == "class_body" else None
        base = dotted_path(parent and (parent.child_by_field_name("value") or parent))
        for member in parts_of(body):
            name, value = key_of(member), member.child_by_field_name("value")
            if member.type == "shorthand_property_identifier":
                self._bind(name_in(member), Alias((name_in(member),)))
            elif member.type == "spread_element":
                self._bind(EVERYTHING, _binding_for(parts_of(member)[0]))
            elif name and name.type == "computed_property_name" and body.type == "object":
                self._bind(EVERYTHING, Value(*member.byte_range))
            elif member.type == "class_static_block" or (name and name_in(name) == "constructor" and not value):
                for field, fixed in fixed_fields(member):
                    self._bind(field, _binding_for(fixed))
                    if base and ancestor_of(fixed, ("object_pattern", "class_body")) != body:
                        self._bind(field, Alias((*base, field)))  # older verdicts cover the base's value instead
            elif name and name.prev_sibling and name.prev_sibling.type == "get" and body.type == "object":
                self._bind(name_in(name), Value(*member.byte_range))
            elif name and (value or member.type not in FIELDS):
                self._bind(name_in(name), _binding_for(value) if value else Code())
        if base:
            self._bind(EVERYTHING, Alias(base))

    def _read_enum(self, body: Node) -> None:
        for member, value, implied in enum_members(parts_of(body), lambda value: "".join(name_in(value).split())):
            name = name_in(member.child_by_field_name("name") or member)
            self._bind(name, Value(*(value or member).byte_range, implied))

    def _bind(self, name: str, binding: Binding) -> None:
        self.bindings.setdefault(name, []).append(binding)


def _binding_for(value: Node) -> Binding:
    plain = plain_value(value)
    if plain.type == "class":
        return Code(_body_of(plain.child_by_field_name("body")))
    if is_function(plain):
        return Code()
    if source := required(plain):
        return Import(source[0], source[1:])
    if plain.type == "identifier" and value.parent and _passes_on(value.parent):
        return Alias((name_in(plain),))
    made_by = dotted_path(plain.child_by_field_name("constructor") or plain)
    return Value(*value.byte_range, body=_body_of(plain) if plain.type == "object" else None, instance_of=made_by)


def _gives_values(declared: Node) -> bool:
    """Most of what follows `declare` has only a type."""
    if declared.type == "lexical_declaration":
        return all(map(value_of, parts_of(declared)))
    return declared.type == "enum_declaration"


def _is_mutation(call: Node, method: str) -> bool:
    """`names.delete(name)` is one; `router.delete(path, handler)` is not."""
    return method in _MUTATORS or (method == "delete" and len(parts_of(call.child(call.child_count - 1))) == 1)


def _passes_on(user: Node) -> bool:
    """Whether it only exports or spreads a name, which makes no constant of its own."""
    is_assigned_to_exports = "exports" in dotted_path(user.child_by_field_name("left"))
    return is_assigned_to_exports or user.type in ("export_statement", "spread_element")
