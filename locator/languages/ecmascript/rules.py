"""The canonical form of JavaScript and TypeScript: what formatters may change, and which names are local."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.fingerprint.writer import Rule, Scope, Writer
from bicameral.locator.languages.ecmascript import literals
from bicameral.locator.languages.ecmascript.lookup import AS_TYPE, IMPORTED
from bicameral.locator.languages.ecmascript.nodes import FIELDS, FUNCTIONS, bound_names, required

_CHAIN_LINKS = ("member_expression", "subscript_expression", "call_expression", "non_null_expression")
_ASSOCIATIVE = ("&&", "||", "??")
_KEYED = ("pair", "pair_pattern", "property_signature", "method_signature", "abstract_method_signature")


def _function(writer: Writer, node: Node) -> None:
    scope = writer.scope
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
        else:
            writer.visit(child)
    writer.close(node)


def _is_callback(scope: Scope, function: Node) -> bool:
    """Nobody sees the parameter names of a function that is written in a call, inside another function."""
    if scope.parent is None or scope.parent.enclosing("function").kind != "function":
        return False
    parent = function.parent
    while parent and parent.type == "parenthesized_expression":
        parent = parent.parent
    return parent is not None and parent.type in ("arguments", "jsx_expression")


def _parameter(writer: Writer, node: Node) -> None:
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


def _declaration(writer: Writer, node: Node) -> None:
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


def _catch(writer: Writer, node: Node) -> None:
    for name, _ in bound_names(node.child_by_field_name("parameter")):
        writer.declare(name)
    writer.default(node)


def _class(writer: Writer, node: Node) -> None:
    if name := node.child_by_field_name("name"):
        writer.declare_kept(name)
    writer.default(node)


def _namespace(writer: Writer, node: Node) -> None:
    """What a namespace declares can be seen from outside."""
    writer.open(node.type, node)
    for child in node.children:
        if child.type == "statement_block":
            with writer.scoped("class", child):
                writer.default(child)
        else:
            writer.visit(child)
    writer.close(node)


def _type_name(writer: Writer, node: Node) -> None:
    """`T` or `module.T`. A type doesn't read a constant that shares its name."""
    first = node
    while first.child_count:
        first = first.child(0)
    writer.use(first)
    writer.uses[-1].path.append(AS_TYPE)
    if first != node:
        writer.token_at("".join(writer.text(node).split())[len(writer.text(first)) :], first.end_byte, node.end_byte)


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
        if body and (inner := _lone_if(writer, body)):
            writer.group(node.type, node, [node.child(0), inner])
            return
    writer.open(node.type, node)
    for index, child in enumerate(node.children):
        if child == body and child.type != "statement_block":
            writer.group("statement_block", child, [child], "{}")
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


def _lone_if(writer: Writer, block: Node) -> Node | None:
    """`else { if ... }` is `else if ...`."""
    low, high = writer.region
    statements = writer.parts(block) if block.type == "statement_block" else []
    is_whole = low <= block.start_byte and block.end_byte <= high  # else the frame may have cut statements away
    return statements[0] if is_whole and len(statements) == 1 and statements[0].type == "if_statement" else None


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
    return any(child.type in ("optional_chain", "?.") for child in link.children)


def _binary(writer: Writer, node: Node) -> None:
    """Formatters drop the parentheses of `a && (b && c)`. Written flat, a long sum doesn't nest deeply either."""
    operator = _operator(node)
    writer.open(node.type, node)
    pending = [(node, True)]
    while pending:
        part, may_flatten = pending.pop()
        bare = writer.bare(part)
        if may_flatten and bare.type == node.type and _operator(bare) == operator:
            left, *rest = bare.children
            pending += [(child, operator in _ASSOCIATIVE) for child in reversed(rest)]
            pending.append((left, operator != "**"))
        else:
            writer.visit(part)
    writer.close(node)


def _operator(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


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
            writer.token_at(separator, item.start_byte, item.start_byte + 1)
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
    writer.keeps_all_names |= callee.type == "identifier" and writer.text(callee) == "eval"
    writer.default(node)


def _new(writer: Writer, node: Node) -> None:
    arguments = node.child_by_field_name("arguments")
    is_empty = arguments is not None and not writer.parts(arguments)
    writer.group(node.type, node, [child for child in node.children if not (is_empty and child == arguments)])


def _keyed(writer: Writer, node: Node) -> None:
    key = node.child_by_field_name("key") or node.child_by_field_name("name") or node.child_by_field_name("property")
    writer.open(node.type, node)
    for child in node.children:
        if child == key:
            literals.write_key(writer, child)
        else:
            writer.visit(child)
    writer.close(node)


def _enum_body(writer: Writer, node: Node) -> None:
    writer.open(node.type, node)
    for child in node.children:
        literals.write_key(writer, child)
    writer.close(node)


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
    """`<div>` names no variable, though `<Row>` does."""
    name = node.child_by_field_name("name")
    writer.open(node.type, node)
    for child in node.children:
        if child == name and child.type == "identifier" and writer.text(child)[:1].islower():
            writer.leaf(child)
        else:
            writer.visit(child)
    writer.close(node)


RULES: dict[str, Rule] = {
    **dict.fromkeys(FUNCTIONS, _function),
    **dict.fromkeys(("required_parameter", "optional_parameter"), _parameter),
    **dict.fromkeys(("lexical_declaration", "variable_declaration"), _declaration),
    **dict.fromkeys(("type_parameters", "export_statement"), Writer.with_gaps),  # see gaps.py
    "catch_clause": _catch,
    **dict.fromkeys(("class_declaration", "abstract_class_declaration", "enum_declaration"), _class),
    **dict.fromkeys(("internal_module", "module"), _namespace),
    **dict.fromkeys(("if_statement", "else_clause", "for_statement", "for_in_statement"), _controlled),
    **dict.fromkeys(("while_statement", "do_statement", "with_statement"), _controlled),
    **dict.fromkeys(("type_identifier", "nested_type_identifier"), _type_name),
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
