"""The canonical form of Go: what gofmt, `gofmt -s` and gofumpt may change, and which names are local."""

from __future__ import annotations

import re

from tree_sitter import Node

from bicameral.locator.languages.engine.writer import Rule, Use, Writer
from bicameral.locator.languages.go.nodes import FUNCTIONS, SHORT_DECLARATIONS, SPECS, declared_names
from bicameral.locator.languages.shared import literals
from bicameral.locator.languages.shared.nodes import child_of, compact, descendants, parts_of, text_of
from bicameral.locator.languages.shared.rules import (
    by_field,
    declare_constant,
    free_name,
    is_nested_function,
    outside_locals,
    spelled,
    string_rules,
)

DIRECTIVE = re.compile(r"//(?:go:(?!generate|fix)\w|export \w)")
# In a path, says that the name is a key in a literal of the type that follows, so perhaps only a field.
KEY = "(key)"

_COLLECTIONS = ("slice_type", "array_type", "implicit_length_array_type", "map_type")


def _comment(writer: Writer, node: Node) -> None:
    if DIRECTIVE.match(text := writer.text(node)):
        writer.token(" ".join(text.split()), node)


def _function(writer: Writer, node: Node) -> None:
    """Parameters can be seen in the body, but not in each other's types."""
    body, is_private = node.child_by_field_name("body"), is_nested_function(writer)
    for parameters in (child for child in node.children if child.type == "parameter_list"):
        for parameter in parts_of(parameters):
            for name in _usable_names(parameter):
                (writer.declare if is_private else writer.declare_kept)(name, None, (body or node).start_byte)
    first_use = len(writer.uses)
    _signature(writer, node)
    if receiver := next(descendants(node.child_by_field_name("receiver"), ("identifier",)), None):
        # A method that calls itself may still be renamed.
        call = [writer.text(receiver), text_of(node.child_by_field_name("name"))]
        with outside_locals(writer):
            writer.uses += [
                Use(call[1:], use.token_indexes[1:2], writer.scope, use.start_byte, use.end_byte)
                for use in writer.uses[first_use:]
                if use.path == call
            ]


def _result(writer: Writer, node: Node) -> None:
    """`(int)` is `int`, and `()` is nothing."""
    results = parts_of(node)
    if node.type == "parameter_list" and len(results) < 2 and not any(map(_usable_names, results)):
        for result in results:
            writer.unwrap(result)
    else:
        writer.visit(node)


# The body shares the scope of the parameters, so `err := ...` there may assign to a named result.
_signature = by_field(result=_result, body=Writer.default, name=Writer.leaf)


def _parameter(writer: Writer, node: Node) -> None:
    """`a, b int` is `a int, b int`."""
    names = declared_names(node)
    rest = [child for child in node.children if child not in names]
    for name in names:
        writer.open(node.type, node)
        variables = writer.scope.variables.get(writer.text(name), ())
        is_variable = any(variable.declared_at == name.start_byte for variable in variables)
        (writer.use if is_variable else writer.leaf)(name)
        for child in rest:
            writer.visit(child)
        writer.close(node)
    if not names:
        writer.default(node)


def _declaration(writer: Writer, node: Node) -> None:
    """Parentheses around declarations don't count, unless they number constants."""
    specs = parts_of(child_of(node, "var_spec_list") or node)
    if node.type == "const_declaration" and len(specs) > 1 and any(map(_rests_on_position, specs)):
        writer.group(node.type, node, specs, "()")
        return
    for child in (child_of(node, "var_spec_list") or node).children:
        if child.is_named:
            writer.visit(child)


def _rests_on_position(spec: Node) -> bool:
    return spec.child_by_field_name("value") is None or any(descendants(spec, ("iota",)))


def _spec(writer: Writer, node: Node) -> None:
    is_local = writer.scope.kind != "class"
    for name in _usable_names(node):
        if node.type == "const_spec":
            declare_constant(writer, name, node.end_byte)
        elif node.type == "var_spec":
            writer.declare(name, visible_from=node.end_byte)
    value = node.child_by_field_name("value")
    if is_local and node.type == "var_spec" and value and not node.child_by_field_name("type"):
        writer.open("short_var_declaration", node)
        writer.group("expression_list", node, declared_names(node))
        writer.token(":=", child_of(node, "=") or node)
        writer.visit(value)
        writer.close(node)
    else:
        # The keyword goes after the name, where it can't be taken for a part of the name.
        name, *rest = node.children
        writer.open(node.type, node)
        writer.visit(name)
        writer.token_at(node.type.partition("_")[0], name.end_byte - 1, name.end_byte)
        for child in rest:
            writer.visit(child)
        writer.close(node)


def _short_declaration(writer: Writer, node: Node) -> None:
    """`:=` declares only the names that its own block doesn't have yet."""
    value = node.child_by_field_name("right")
    if value and child_of(node, ":="):
        for name in parts_of(node.child_by_field_name("left")):
            if writer.text(name) != "_" and writer.text(name) not in writer.scope.variables:
                writer.declare(name, visible_from=value.end_byte)
    (_range if node.type == "range_clause" else Writer.default)(writer, node)


def _type_switch(writer: Writer, node: Node) -> None:
    value = node.child_by_field_name("value") or node
    for name in parts_of(node.child_by_field_name("alias")):
        writer.declare(name, visible_from=value.end_byte)
    writer.default(node)


def _range(writer: Writer, node: Node) -> None:
    """`for k, _ := range` is `for k := range`."""
    left = node.child_by_field_name("left")
    names = parts_of(left)
    while names and writer.text(names[-1]) == "_":
        names.pop()
    omitted = ("=", ":=") if not names else ()
    writer.group(
        node.type, node, [*names, *(child for child in node.children if child != left and child.type not in omitted)]
    )


def _for_clause(writer: Writer, node: Node) -> None:
    """The semicolons are dropped, so say which clause is which. `for ; x; {` is `for x {`."""
    for field in ("initializer", "condition", "update"):
        if clause := node.child_by_field_name(field):
            if field != "condition":
                writer.token_at(field, clause.start_byte, clause.start_byte + 1)
            writer.visit(clause)


def _statements(writer: Writer, node: Node) -> None:
    if any(part.type != "empty_statement" for part in parts_of(node)):
        writer.default(node)


def _slice(writer: Writer, node: Node) -> None:
    """`s[a:len(s)]` is `s[a:]`."""
    operand, end = node.child_by_field_name("operand"), node.child_by_field_name("end")
    is_plain = operand is not None and operand.type == "identifier" and not node.child_by_field_name("capacity")
    is_implied = (
        is_plain and end is not None and end.descendant_count < 9 and compact(end) == f"len({text_of(operand)})"
    )
    writer.group(node.type, node, [child for child in node.children if not (is_implied and child == end)])


def _composite(writer: Writer, node: Node) -> None:
    kind, body = node.child_by_field_name("type"), node.child_by_field_name("body")
    if kind is None or body is None:
        writer.default(node)
        return
    writer.open(node.type, node)
    writer.visit(kind)
    _elements(writer, body, kind, 0)
    writer.close(node)


def _elements(writer: Writer, body: Node, kind: Node | None, depth: int) -> None:
    is_collection = kind is not None and kind.type in _COLLECTIONS
    key_type = kind.child_by_field_name("key") if kind else None
    item_type = (kind.child_by_field_name("element") or kind.child_by_field_name("value")) if kind else None
    writer.open(body.type, body)
    for child in body.children:
        if child.type == "literal_element":
            _element(writer, child, item_type, depth)
        elif child.type == "keyed_element" and len(pair := parts_of(child)) == 2:
            writer.open(child.type, child)
            if is_collection or (name := pair[0].children[0]).type != "identifier":
                _element(writer, pair[0], key_type, depth)
            else:
                with outside_locals(writer, "block"):
                    writer.use(name)
                is_own_type = kind is not None and kind.type == "type_identifier"
                writer.uses[-1].path += [KEY, text_of(kind) if is_own_type else ""]
            writer.token(":", child_of(child, ":") or child)
            _element(writer, pair[1], item_type, depth)
            writer.close(child)
        else:
            writer.visit(child)
    writer.close(body)


def _element(writer: Writer, element: Node, kind: Node | None, depth: int) -> None:
    """`[]T{T{1}}` is `[]T{{1}}`, and `[]*T{&T{1}}` is `[]*T{{1}}`."""
    value = bare = element.children[0]
    if kind and kind.type == "pointer_type":
        kind = parts_of(kind)[-1]
        is_address = value.type == "unary_expression" and value.children[0].type == "&"
        bare = value.children[-1] if is_address else value if value.type == "literal_value" else element
    if kind and bare.type == "composite_literal" and compact(bare.child_by_field_name("type")) == compact(kind):
        bare = bare.children[-1]
    if bare.type == "literal_value" and depth < 8:
        _elements(writer, bare, kind, depth + 1)
    else:
        writer.visit(value)


def _qualified_type(writer: Writer, node: Node) -> None:
    with outside_locals(writer):
        writer.member(node, node.child_by_field_name("package"), node.child_by_field_name("name"))


def _interface(writer: Writer, node: Node) -> None:
    """`interface{}` is `any`."""
    if parts_of(node):
        writer.default(node)
    else:
        writer.token("any", node)


def _usable_names(node: Node) -> list[Node]:
    return [name for name in declared_names(node) if name.text != b"_"]


RULES: dict[str, Rule] = {
    "comment": _comment,
    "empty_statement": Writer.skip,
    **dict.fromkeys(FUNCTIONS, _function),
    **dict.fromkeys(("function_type", "method_elem"), _signature),
    **dict.fromkeys(("parameter_declaration", "variadic_parameter_declaration", "field_declaration"), _parameter),
    **dict.fromkeys(("const_declaration", "var_declaration", "type_declaration"), _declaration),
    **dict.fromkeys(SPECS, _spec),
    **dict.fromkeys(SHORT_DECLARATIONS, _short_declaration),
    "type_switch_statement": _type_switch,
    "for_clause": _for_clause,
    "statement_list": _statements,
    "slice_expression": _slice,
    "composite_literal": _composite,
    "interface_type": _interface,
    "qualified_type": _qualified_type,
    "type_identifier": free_name,
    "int_literal": spelled(literals.number_with_octals),
    **dict.fromkeys(("float_literal", "imaginary_literal"), spelled(literals.number)),
    "rune_literal": spelled(literals.escaped_string),
    **string_rules(
        {
            "interpreted_string_literal": lambda text: literals.escaped_string(text[1:-1]),
            "raw_string_literal": lambda text: literals.raw_string(text[1:-1]),
        }
    ),
}
