"""The canonical form of JavaScript and TypeScript: what formatters may change."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.ecmascript import literals, scopes
from bicameral.locator.languages.ecmascript.nodes import (
    DECLARATIONS,
    FIELDS,
    FUNCTIONS,
    PARAMETERS,
    bound_names,
    key_of,
    required,
)
from bicameral.locator.languages.engine.writer import Rule, Writer
from bicameral.locator.languages.shared.nodes import child_of, operator_of
from bicameral.locator.languages.shared.rules import lone_statement
from bicameral.locator.languages.shared.values import IMPORTED
from bicameral.locator.model import LINES

_CHAIN_LINKS = ("member_expression", "subscript_expression", "call_expression", "non_null_expression")
_ASSOCIATIVE = ("&&", "||", "??")
_KEYED = ("pair", "pair_pattern", "property_signature", "method_signature", "abstract_method_signature")


def _controlled(writer: Writer, node: Node) -> None:
    """A statement whose bodies may go without braces."""
    if kind := node.child_by_field_name("kind"):
        scope = writer.scope.enclosing("function", "class") if kind.type == "var" else writer.scope
        for name, _ in bound_names(node.child_by_field_name("left")):
            writer.declare(name, scope)
    writer.keeps_all_names |= node.type == "with_statement"
    body = node.child_by_field_name("consequence") or node.child_by_field_name("body")
    if node.type == "else_clause":
        body = next((part for part in writer.parts(node) if part.type != "if_statement"), None)
        # `else { if ... }` is `else if ...`.
        if body and body.type == "statement_block" and (inner := lone_statement(writer, body, "if_statement")):
            writer.group(node.type, node, [node.child(0), inner])
            return
    writer.open(node.type, node)
    for index, child in enumerate(node.children):
        if child == body and child.type != "statement_block":
            # Braces that are supplied lie at the statement's edges, and are no part of a value that it sets.
            holds_region = child.start_byte <= writer.region[0] and writer.region[1] <= child.end_byte
            braces = "" if holds_region and writer.region_kind != LINES else "{}"
            writer.group("statement_block", child, [child], braces)
        elif (
            node.type == "for_statement"
            and child != body
            and child.is_named
            and child.type not in writer.language.comments
        ):
            # The semicolons are dropped, so say which of the three clauses this is.
            writer.group(node.field_name_for_child(index) or "", child, [child])
        else:
            writer.visit(child)
    writer.close(node)


def _parenthesized(writer: Writer, node: Node) -> None:
    """`(a?.b).c` throws where `a?.b.c` doesn't."""
    link: Node | None = writer.bare(node)
    while link and link.type in _CHAIN_LINKS and not _is_optional(link):
        link = link.child(0)
    if link and link.type in _CHAIN_LINKS:
        inner, outer = node, node.parent
        while outer and outer.type == "non_null_expression":
            inner, outer = outer, outer.parent
        if outer and outer.type in _CHAIN_LINKS and outer.child(0) == inner and not _is_optional(outer):
            writer.group("end_of_chain", node, [writer.bare(node)], "()")
            return
    writer.unwrap(node)


def _is_optional(link: Node) -> bool:
    return child_of(link, "optional_chain", "?.") is not None


def _binary(writer: Writer, node: Node) -> None:
    """Formatters drop the parentheses of `a && (b && c)`. Written flat, a long sum doesn't nest deeply either."""
    operator = operator_of(node)
    parts, pending = [], [(node, True)]
    while pending:
        part, may_flatten = pending.pop()
        bare = writer.bare(part)
        if may_flatten and bare.type == node.type and operator_of(bare) == operator:
            left, *rest = bare.children
            pending += [(child, operator in _ASSOCIATIVE) for child in reversed(rest)]
            pending.append((left, operator != "**"))
        elif not part.is_extra or part.is_error:
            parts.append(part)
    if operator == "+":
        literals.write_sum(writer, node, parts)
    else:
        writer.group(node.type, node, parts)


def _flat_list(writer: Writer, node: Node) -> None:
    """A union, an intersection or a sequence: neither a leading `|` nor the nesting counts."""
    items, pending = [], [node]
    while pending:
        part = writer.bare(pending.pop())
        if part.type == node.type:
            pending += reversed(writer.parts(part))
        else:
            items.append(part)
    separator = {"union_type": "|", "intersection_type": "&"}.get(node.type, ",")
    if len(items) > 1:
        writer.open(node.type, node)
    for index, item in enumerate(items):
        if index:
            start = writer.data.rfind(separator.encode(), node.start_byte, item.start_byte)
            writer.token_at(separator, start, start + 1)
        writer.visit(item)
    if len(items) > 1:
        writer.close(node)


def _array(writer: Writer, node: Node) -> None:
    """A comma with nothing before it is a hole."""
    writer.open(node.type, node)
    previous = ""
    for child in node.children:
        if child.type == "," and previous in ("[", ","):
            writer.leaf(child)
        else:
            writer.visit(child)
        previous = previous if child.is_extra else child.type
    writer.close(node)


def _call(writer: Writer, node: Node) -> None:
    callee = node.child(0)
    name = writer.text(callee) if callee.type == "identifier" else ""
    writer.keeps_all_names |= name == "eval"
    writer.default(node)
    if name == "require" and (source := required(node)) and node.parent and node.parent.type == "member_expression":
        use = writer.uses[-1]  # `require("./limits").MAX`
        use.path, use.end_byte = [IMPORTED, *source], node.end_byte


def _new(writer: Writer, node: Node) -> None:
    arguments = node.child_by_field_name("arguments")
    is_empty = arguments is not None and not writer.parts(arguments)
    writer.group(node.type, node, [child for child in node.children if not (is_empty and child == arguments)])


def _keyed(writer: Writer, node: Node) -> None:
    key = key_of(node)
    writer.group_with(node, literals.write_key, lambda child: child == key)


def _enum_body(writer: Writer, node: Node) -> None:
    writer.group_with(node, literals.write_key, lambda child: True)


def _shorthand(writer: Writer, node: Node) -> None:
    """`{ a }` is `{ a: a }`: renaming the variable mustn't hide that the key changed."""
    writer.open("pair_pattern" if node.type.endswith("pattern") else "pair", node)
    writer.leaf(node)
    writer.token(":", node)
    writer.use(node)
    writer.close(node)


def _shorthand_with_default(writer: Writer, node: Node) -> None:
    """`{ a = 1 }` is `{ a: a = 1 }`."""
    name, *rest = node.children
    if name.type != "shorthand_property_identifier_pattern":
        writer.default(node)
        return
    writer.open("pair_pattern", node)
    writer.leaf(name)
    writer.token(":", name)
    writer.open("assignment_pattern", node)
    writer.use(name)
    for child in rest:
        writer.visit(child)
    writer.close(node)
    writer.close(node)


def _tag(writer: Writer, node: Node) -> None:
    """`<div>` names no variable, though `<Row>` does. `<a></a>` is `<a />`."""
    name = node.child_by_field_name("name")
    is_empty = node.type == "jsx_self_closing_element" or literals.is_empty_element(writer, node.parent or node)
    writer.open("jsx_self_closing_element" if is_empty else node.type, node)
    for child in node.children:
        if child == name and child.type == "identifier" and writer.text(child)[:1].islower():
            writer.leaf(child)
        elif is_empty and child.type == ">":
            writer.token("/>", child)
        else:
            writer.visit(child)
    writer.close(node)


RULES: dict[str, Rule] = {
    **dict.fromkeys(FUNCTIONS, scopes.write_function),
    **dict.fromkeys(PARAMETERS, scopes.write_parameter),
    **dict.fromkeys(DECLARATIONS, scopes.write_declaration),
    **dict.fromkeys(("type_parameters", "export_statement"), Writer.with_hidden_text),  # see respelling.py
    "statement_block": scopes.write_block,
    "variable_declarator": scopes.write_declarator,
    "catch_clause": scopes.write_catch,
    **dict.fromkeys(("class_declaration", "abstract_class_declaration", "enum_declaration"), scopes.write_class),
    **dict.fromkeys(("internal_module", "module"), scopes.write_namespace),
    **dict.fromkeys(("if_statement", "else_clause", "for_statement", "for_in_statement"), _controlled),
    **dict.fromkeys(("while_statement", "do_statement", "with_statement"), _controlled),
    **dict.fromkeys(("type_identifier", "nested_type_identifier"), scopes.write_type_name),
    "parenthesized_expression": _parenthesized,
    "binary_expression": _binary,
    **dict.fromkeys(("union_type", "intersection_type", "sequence_expression"), _flat_list),
    **dict.fromkeys(("array", "array_pattern"), _array),
    "call_expression": _call,
    "new_expression": _new,
    **dict.fromkeys((*_KEYED, *FIELDS, "enum_assignment"), _keyed),
    "enum_body": _enum_body,
    **dict.fromkeys(("shorthand_property_identifier", "shorthand_property_identifier_pattern"), _shorthand),
    "object_assignment_pattern": _shorthand_with_default,
    **dict.fromkeys(("jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element"), _tag),
    "string": literals.write_string,
    **dict.fromkeys(("template_string", "template_literal_type"), literals.write_template),
    "number": literals.write_number,
    "regex_flags": literals.write_regex_flags,
    "jsx_attribute": literals.write_jsx_attribute,
    "jsx_element": literals.write_jsx_element,
}
