"""The scopes of JavaScript and TypeScript: which names are local, and which of those may be renamed."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.ecmascript import literals
from bicameral.locator.languages.ecmascript.lookup import AS_TYPE
from bicameral.locator.languages.ecmascript.nodes import bound_names, end_of_code, required
from bicameral.locator.languages.engine.writer import Scope, Use, Writer
from bicameral.locator.languages.shared.nodes import compact, parent_beyond
from bicameral.locator.languages.shared.rules import lone_result
from bicameral.locator.languages.shared.values import IMPORTED


def write_function(writer: Writer, node: Node) -> None:
    scope = writer.scope
    scope.end_byte = end_of_code(node)
    name = node.child_by_field_name("name")
    if name and node.type.endswith("declaration") and (outer := scope.parent):
        # Old code can call a function outside the block that declares it.
        is_in_function_body = outer.parent is not None and outer.parent.kind == "function"
        (writer.declare if is_in_function_body else writer.declare_kept)(name, outer)
    elif name and name.type == "identifier":
        writer.declare(name)
    lone = node.child_by_field_name("parameter")
    names = list(bound_names(lone or node.child_by_field_name("parameters")))
    declare = writer.declare if names and _is_callback(scope, node) else writer.declare_kept
    for parameter, _ in names:
        declare(parameter)
    writer.open(node.type, node)
    for child in node.children:
        if child == lone:
            writer.group("formal_parameters", child, [child], "()")
        elif child == name:
            literals.write_key(writer, child)
        elif node.type == "arrow_function" and child.type == "statement_block":
            writer.visit(lone_result(writer, child, "statement_block") or child)
        else:
            writer.visit(child)
    writer.close(node)


def write_block(writer: Writer, node: Node) -> None:
    """A comment after its brace is outside the region, so a scope that took it in would seem to be outside too."""
    writer.scope.end_byte = end_of_code(node)
    writer.default(node)


def write_parameter(writer: Writer, node: Node) -> None:
    """TypeScript wraps each parameter in a node, except an arrow function's lone one."""
    if writer.scope.kind == "block":  # of a signature
        for name, _ in bound_names(node):
            writer.declare_kept(name)
    if label := node.child_by_field_name("name"):
        writer.kept_names.add(writer.text(label))
    if len([child for child in node.children if not child.is_extra]) == 1:
        writer.unwrap(node)
    else:
        writer.default(node)


def write_declaration(writer: Writer, node: Node) -> None:
    scope = writer.scope.enclosing("function", "class") if node.type == "variable_declaration" else writer.scope
    for declarator in node.named_children:
        value = declarator.child_by_field_name("value")
        source = required(value) if value else ()
        for name, keys in bound_names(declarator.child_by_field_name("name")):
            if source:
                writer.declare_kept(name, scope, alias=(IMPORTED, *source, *(keys or ())))
            else:
                writer.declare(name, scope)
    writer.default(node)


def write_declarator(writer: Writer, node: Node) -> None:
    """`const { a } = LIMITS` reads `LIMITS.a`, and no other member."""
    writer.default(node)
    pattern, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if value is None or pattern is None or pattern.type != "object_pattern" or not writer.uses:
        return
    whole = writer.uses[-1]
    keys = [keys for _, keys in bound_names(pattern)]
    if (whole.start_byte, whole.end_byte) == writer.bare(value).byte_range and keys and all(keys):
        writer.uses[-1:] = [
            Use([*whole.path, *path], whole.token_indexes, whole.scope, whole.start_byte, whole.end_byte)
            for path in filter(None, keys)
        ]


def write_catch(writer: Writer, node: Node) -> None:
    for name, _ in bound_names(node.child_by_field_name("parameter")):
        writer.declare(name)
    writer.default(node)


def write_class(writer: Writer, node: Node) -> None:
    if name := node.child_by_field_name("name"):
        writer.declare_kept(name)
    writer.default(node)


def write_namespace(writer: Writer, node: Node) -> None:
    """What a namespace declares can be seen from outside."""
    writer.open(node.type, node)
    for child in node.children:
        if child.type == "statement_block":
            with writer.scoped("class", child):
                writer.default(child)
        else:
            writer.visit(child)
    writer.close(node)


def write_type_name(writer: Writer, node: Node) -> None:
    """`T` or `module.T`. A type doesn't read a constant that shares its name."""
    first = node
    while first.child_count:
        first = first.child(0)
    writer.use(first)
    writer.uses[-1].path.append(AS_TYPE)
    if first != node:
        writer.token_at(compact(node)[len(writer.text(first)) :], first.end_byte, node.end_byte)


def _is_callback(scope: Scope, function: Node) -> bool:
    """Nobody sees the parameter names of a function that is written in a call, inside another function."""
    if scope.parent is None or scope.parent.enclosing("function").kind != "function":
        return False
    parent = parent_beyond(function, ("parenthesized_expression",))
    return parent is not None and parent.type in ("arguments", "jsx_expression")
