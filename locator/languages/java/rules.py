"""The canonical form of Java: what formatters may change, and which names are local."""

from __future__ import annotations

import re

from tree_sitter import Node

from bicameral.locator.languages.engine.writer import Rule, Writer
from bicameral.locator.languages.shared import literals, rules
from bicameral.locator.languages.shared.classes import CALL
from bicameral.locator.languages.shared.nodes import child_of, parts_of
from bicameral.locator.languages.shared.rules import by_field, free_name, outside_locals, spelled

FUNCTIONS = frozenset(
    {"method_declaration", "constructor_declaration", "compact_constructor_declaration", "lambda_expression"}
    | {"static_initializer"}
)
CLASSES = frozenset(
    {"class_declaration", "interface_declaration", "enum_declaration", "record_declaration"}
    | {"annotation_type_declaration"}
)
BODIES = frozenset({"class_body", "interface_body", "enum_body", "annotation_type_body"})

_INTEGERS = ("decimal_integer_literal", "hex_integer_literal", "octal_integer_literal", "binary_integer_literal")


def _lambda(writer: Writer, node: Node) -> None:
    """`x -> y` is `(x) -> { return y; }`."""
    parameters = node.children[0]
    names = [parameters] if parameters.type == "identifier" else parts_of(parameters)
    for name in names:
        declared = _name_of(name)
        (writer.declare if rules.is_nested_function(writer) else writer.declare_kept)(declared)
    writer.open(node.type, node)
    writer.group("parameters", parameters, names, "()")
    for child in node.children[1:]:
        writer.visit(rules.lone_result(writer, child, "block") or child)
    writer.close(node)


def _method(writer: Writer, node: Node) -> None:
    for parameter in parts_of(node.child_by_field_name("parameters")):
        writer.declare_kept(_name_of(parameter))
    _named(writer, node)


def _name_of(parameter: Node) -> Node:
    return (child_of(parameter, "variable_declarator") or parameter).child_by_field_name("name") or parameter


def _method_name(writer: Writer, node: Node) -> None:
    free_name(writer, node)
    writer.uses[-1].path.append(CALL)


_named = by_field(name=_method_name)


def _body(writer: Writer, node: Node) -> None:
    with writer.scoped("class", node):
        writer.default(node)


def _variables(writer: Writer, node: Node) -> None:
    is_final = child_of(child_of(node, "modifiers"), "final") is not None
    for declarator in node.children_by_field_name("declarator"):
        name, value = _name_of(declarator), declarator.child_by_field_name("value")
        if is_final and value and value.type.endswith(("literal", "true", "false")):
            rules.declare_constant(writer, name, name.start_byte)
        else:
            writer.declare(name, visible_from=name.start_byte)
    writer.default(node)


def _declaring(writer: Writer, node: Node) -> None:
    """A caught exception, a resource or a pattern."""
    is_pattern = node.type in ("type_pattern", "record_pattern_component")
    if name := child_of(node, "identifier") if is_pattern else node.child_by_field_name("name"):
        writer.declare(name, visible_from=name.start_byte)
    writer.default(node)


def _for_each(writer: Writer, node: Node) -> None:
    writer.declare(_name_of(node), visible_from=node.children[-1].start_byte)
    rules.with_body(writer, node)


def _try_with_resources(writer: Writer, node: Node) -> None:
    """The resources can't be seen from `catch` or `finally`."""
    writer.open(node.type, node)
    handlers = [child for child in node.children if child.type in ("catch_clause", "finally_clause")]
    with writer.scoped("block", node):
        for child in node.children:
            if child not in handlers:
                writer.visit(child)
    for handler in handlers:
        writer.visit(handler)
    writer.close(node)


def _invocation(writer: Writer, node: Node) -> None:
    if owner := node.child_by_field_name("object"):
        writer.member(node, owner, node.child_by_field_name("name"))
    else:
        _named(writer, node)


def _method_reference(writer: Writer, node: Node) -> None:
    writer.member(node, node.children[0], node.children[-1])


def _labelled(writer: Writer, node: Node) -> None:
    """A label isn't a variable."""
    writer.group_with(node, Writer.leaf, lambda child: child.type == "identifier")


def _scoped_name(writer: Writer, node: Node) -> None:
    with outside_locals(writer):
        writer.member(node, node.children[0], node.children[-1])


def _modifiers(writer: Writer, node: Node) -> None:
    writer.open(node.type, node)
    for annotation in parts_of(node):
        writer.visit(annotation)
    rules.write_sorted_words(writer, (child for child in node.children if not child.is_named))
    writer.close(node)


def _string(text: str) -> str:
    if not text.startswith('"""'):
        return literals.escaped_string(text[1:-1])
    lines = text[3:-3].split("\n")[1:] or [text]
    margin = min(len(line) - len(line.lstrip()) for line in (*filter(str.strip, lines), lines[-1]))
    content = "\n".join(line[margin:].rstrip() for line in lines)
    return literals.escaped_string(re.sub(r"(?s)\\.", lambda m: {"\\\n": "", "\\s": " "}.get(m[0], m[0]), content))


RULES: dict[str, Rule] = {
    "lambda_expression": _lambda,
    **dict.fromkeys(("method_declaration", "constructor_declaration", "compact_constructor_declaration"), _method),
    **dict.fromkeys(CLASSES, by_field(name=free_name)),
    **dict.fromkeys(BODIES, _body),
    "enum_body_declarations": Writer.unwrap,
    **dict.fromkeys(("local_variable_declaration", "field_declaration"), _variables),
    **dict.fromkeys(("catch_formal_parameter", "resource", "instanceof_expression"), _declaring),
    **dict.fromkeys(("type_pattern", "record_pattern_component"), _declaring),
    "if_statement": rules.if_statement,
    "for_statement": rules.for_statement,
    "enhanced_for_statement": _for_each,
    **dict.fromkeys(("while_statement", "do_statement"), rules.with_body),
    "try_with_resources_statement": _try_with_resources,
    "method_invocation": _invocation,
    "method_reference": _method_reference,
    **dict.fromkeys(("labeled_statement", "break_statement", "continue_statement"), _labelled),
    "element_value_pair": by_field(key=Writer.leaf),
    **dict.fromkeys(("scoped_identifier", "scoped_type_identifier"), _scoped_name),
    "type_identifier": free_name,
    "modifiers": _modifiers,
    **dict.fromkeys(_INTEGERS, spelled(literals.number_with_octals)),
    **dict.fromkeys(("decimal_floating_point_literal", "hex_floating_point_literal"), spelled(literals.real_number)),
    "character_literal": spelled(literals.escaped_string),
    **rules.string_rules({"string_literal": _string}),
}
