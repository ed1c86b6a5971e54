"""The canonical form of C#: what `dotnet format` and CSharpier may change, and which names are local."""

from __future__ import annotations

import re
from itertools import groupby

from tree_sitter import Node

from bicameral.locator.languages.engine.writer import Rule, Writer
from bicameral.locator.languages.shared import literals, rules
from bicameral.locator.languages.shared.nodes import child_of, descendants, parts_of
from bicameral.locator.languages.shared.rules import by_field, spelled

METHODS = frozenset(
    {"method_declaration", "constructor_declaration", "destructor_declaration", "indexer_declaration"}
    | {"operator_declaration", "conversion_operator_declaration"}
)
FUNCTIONS = METHODS | {"local_function_statement", "lambda_expression", "anonymous_method_expression"}
CLASSES = frozenset(
    {"class_declaration", "struct_declaration", "interface_declaration", "record_declaration", "enum_declaration"}
)

_MEMBERS = ("field_declaration", "event_field_declaration", "event_declaration", "property_declaration")
_DECLARING = (
    *("catch_declaration", "declaration_expression", "declaration_pattern", "recursive_pattern", "var_pattern"),
    *("list_pattern", "parenthesized_variable_designation", "from_clause", "let_clause", "join_clause"),
    "join_into_clause",
)


def _with_modifiers(writer: Writer, node: Node) -> None:
    writer.open(node.type, node)
    for is_modifier, run in groupby(node.children, lambda child: child.type == "modifier"):
        if is_modifier:
            rules.write_sorted_words(writer, run)
        else:
            for child in run:
                writer.visit(child)
    writer.close(node)


def _function(writer: Writer, node: Node) -> None:
    name = node.child_by_field_name("name")
    if name and node.type == "local_function_statement":
        writer.declare(name, writer.scope.parent)
    is_private = name is None and rules.is_nested_function(writer)
    if parameters := node.child_by_field_name("parameters") or child_of(node, "parameter_list"):
        for parameter in (parameters, *parts_of(parameters)):
            # A `params` array has no node of its own.
            declared = parameter if parameter.type == "implicit_parameter" else parameter.child_by_field_name("name")
            if declared:
                (writer.declare if is_private else writer.declare_kept)(declared)
    _with_modifiers(writer, node)


def _lone_parameter(writer: Writer, node: Node) -> None:
    """`x =>` is `(x) =>`."""
    writer.open("parameter_list", node)
    writer.token("(", node)
    writer.open("parameter", node)
    writer.use(node)
    writer.close(node)
    writer.token(")", node)
    writer.close(node)


def _variables(writer: Writer, node: Node) -> None:
    is_constant = node.parent is not None and child_of(child_of(node.parent, "modifier"), "const") is not None
    for declarator in parts_of(node):
        if declarator.type == "variable_declarator" and (name := declarator.child_by_field_name("name")):
            if is_constant:
                rules.declare_constant(writer, name)
            else:
                writer.declare(name)
    writer.default(node)


def _declaring(writer: Writer, node: Node) -> None:
    names = node.children_by_field_name("name")
    for name in names or (parts_of(node)[:1] if node.type.startswith("join") else ()):
        if name.type == "identifier" and writer.text(name) != "_":
            writer.declare(name)
    writer.default(node)


def _for_each(writer: Writer, node: Node) -> None:
    for name in descendants(node.child_by_field_name("left"), ("identifier",)):
        writer.declare(name, visible_from=node.children[-1].start_byte)
    rules.with_body(writer, node)


def _ending_in_body(writer: Writer, node: Node) -> None:
    body = node.children[-1]
    writer.group_with(node, rules.braced, lambda child: child == body)


def _invocation(writer: Writer, node: Node) -> None:
    if node.children[0].text == b"nameof":
        writer.kept_names.update(map(writer.text, descendants(node, ("identifier",))))
    writer.default(node)


def _member_access(writer: Writer, node: Node) -> None:
    owner, name = node.children[0], node.children[-1]
    if name.type != "identifier":
        by_field(name=_generic_member)(writer, node)
    elif owner.type in ("this", "base"):
        writer.open(node.type, node)
        writer.use(owner)
        writer.token(".", child_of(node, ".") or name)
        writer.extend_use(name)
        writer.leaf(name)
        writer.close(node)
    else:
        writer.member(node, owner, name)


def _generic_member(writer: Writer, node: Node) -> None:
    with rules.outside_locals(writer, "block"):
        writer.visit(node)


def _labelled(writer: Writer, node: Node) -> None:
    """A member's name comes first, and is no variable."""
    first, *rest = node.children
    writer.group_with(node, Writer.leaf, lambda child: bool(rest) and child == first and child.type == "identifier")


def _initializer(writer: Writer, node: Node) -> None:
    is_of_object = node.parent is not None and "array" not in node.parent.type
    writer.group_with(node, _labelled, lambda child: is_of_object and child.type == "assignment_expression")


def _creation(writer: Writer, node: Node) -> None:
    """`new T() { ... }` is `new T { ... }`."""
    is_optional = node.child_by_field_name("initializer") and not parts_of(node.child_by_field_name("arguments"))
    writer.group(
        node.type, node, [part for part in node.children if not (is_optional and part.type == "argument_list")]
    )


def _anonymous_object(writer: Writer, node: Node) -> None:
    """`new { a }` is `new { a = a }`: renaming the variable mustn't hide that the member changed."""
    children = [child for child in node.children if child.type != "comment"]
    writer.open(node.type, node)
    for before, child, after in zip([node, *children], children, [*children[1:], node], strict=False):
        if child.type == "identifier" and before.type != "=":
            writer.leaf(child)
            if after.type != "=":
                writer.token("=", child)
                writer.use(child)
        else:
            writer.visit(child)
    writer.close(node)


def _pragma(writer: Writer, node: Node) -> None:
    if "warning" not in writer.text(node).split()[:2]:
        writer.default(node)


def _string(text: str) -> str:
    content, _, suffix = text.removeprefix("@")[1:].rpartition('"')
    value = literals.raw_string(content.replace('""', '"')) if text[0] == "@" else literals.escaped_string(content)
    return f"{value}\\{suffix.lower()}" if suffix else value


def _raw_string(text: str) -> str:
    """The closing quotes' indentation is taken off every line."""
    lines = text.split("\n")
    if len(lines) < 3 or not text.endswith('"'):
        return literals.raw_string(text)
    margin = len(lines[-1]) - len(lines[-1].lstrip())
    return literals.raw_string("\n".join(line[margin:] for line in lines[1:-1]))


def _interpolated(writer: Writer, node: Node) -> None:
    last_line = writer.text(node).rpartition("\n")[2]
    margin = re.match(r'([ \t]*)"{3,}$', last_line) if child_of(node, "interpolation_quote") else None
    writer.open(node.type, node)
    position = node.start_byte
    for hole in (*(child for child in node.children if child.type == "interpolation"), None):
        end = hole.start_byte if hole else node.end_byte
        text = writer.data[position:end].decode(errors="replace")
        writer.token_at('"' + (text.replace("\n" + margin[1], "\n") if margin else text), position, end)
        if hole:
            writer.visit(hole)
            position = hole.end_byte
    writer.close(node)


def _real(text: str) -> str:
    """A decimal keeps its trailing zeros."""
    return text.lower().replace("_", "") if text[-1] in "mM" else literals.real_number(text)


RULES: dict[str, Rule] = {
    **dict.fromkeys((*CLASSES, *_MEMBERS, "delegate_declaration", "accessor_declaration"), _with_modifiers),
    **dict.fromkeys(FUNCTIONS, _function),
    "implicit_parameter": _lone_parameter,
    "variable_declaration": _variables,
    **dict.fromkeys(_DECLARING, _declaring),
    "if_statement": rules.if_statement,
    "for_statement": rules.for_statement,
    "foreach_statement": _for_each,
    "do_statement": rules.with_body,
    **dict.fromkeys(("while_statement", "using_statement", "lock_statement", "fixed_statement"), _ending_in_body),
    "invocation_expression": _invocation,
    "member_access_expression": _member_access,
    **dict.fromkeys(("member_binding_expression", "qualified_name"), by_field(name=_generic_member)),
    **dict.fromkeys(("argument", "attribute_argument", "tuple_element"), by_field(name=Writer.leaf)),
    **dict.fromkeys(("with_initializer", "subpattern"), _labelled),
    "initializer_expression": _initializer,
    "object_creation_expression": _creation,
    "anonymous_object_creation_expression": _anonymous_object,
    **dict.fromkeys(("array_rank_specifier", "type_argument_list"), rules.with_separators),
    **dict.fromkeys(("empty_statement", "preproc_region", "preproc_endregion"), Writer.skip),
    "preproc_pragma": _pragma,
    "preproc_else": spelled(lambda text: "\n".join(line.rstrip() for line in text.strip().split("\n"))),
    "integer_literal": spelled(lambda text: literals.number(text).replace("lu", "ul")),
    "real_literal": spelled(_real),
    "character_literal": spelled(literals.escaped_string),
    "interpolated_string_expression": _interpolated,
    "interpolation_format_clause": Writer.leaf,
    **rules.string_rules(
        {"string_literal": _string, "verbatim_string_literal": _string, "raw_string_literal": _raw_string}
    ),
}
