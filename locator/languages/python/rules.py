"""Python's canonical form: what formatters may change."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.engine.writer import Rule, Use, Writer
from bicameral.locator.languages.python import scopes
from bicameral.locator.languages.python.blocks import write_block, write_else
from bicameral.locator.languages.python.literals import write_number, write_string
from bicameral.locator.languages.python.lookup import SUPER
from bicameral.locator.languages.python.nesting import COMPREHENSIONS
from bicameral.locator.languages.python.outline import captured_names

_READS_LOCALS = frozenset({"locals", "vars", "eval", "exec", "dir", "currentframe", "_getframe"})
_STRINGS = ("string", "concatenated_string")
_TUPLES = ("tuple", "expression_list", "pattern_list", "tuple_pattern", "tuple_expression")


def _call(writer: Writer, node: Node) -> None:
    first_use = len(writer.uses)
    writer.open(node.type, node)
    for child in node.children:
        if child.type == "generator_expression" and child != node.children[0]:
            writer.group("argument_list", child, [child], "()")
            continue
        writer.visit(child)
        if child.type in ("identifier", "attribute") and writer.uses:
            path = writer.uses[-1].path
            if path[-1] in _READS_LOCALS and (len(path) == 1 or "frame" in path[-1]):
                arguments = node.children[-1]
                writer.keeps_all_names |= path[-1] not in ("vars", "dir") or not writer.parts(arguments)
    writer.close(node)
    if node.parent and node.parent.type == "attribute":
        _read_members_through(writer, node, writer.uses[first_use:])


def _read_members_through(writer: Writer, call: Node, uses: list[Use]) -> None:
    """`type(self).LIMIT` reads what `self.LIMIT` does, `Settings().limit` what `Settings.limit` does, and so on."""
    paths = [use.path for use in uses]
    if paths == [["type"], ["self"]] or (len(paths) == 1 and paths[0][-1][:1].isupper() and _calls(call, uses[0])):
        uses[-1].start_byte, uses[-1].end_byte = call.byte_range
    elif paths == [["super"]]:
        uses[0].path, uses[0].end_byte = [SUPER], call.end_byte


def _calls(call: Node, use: Use) -> bool:
    return call.children[0].byte_range == (use.start_byte, use.end_byte) and len(use.path) == 1


def _keyword(writer: Writer, node: Node) -> None:
    writer.group_with(node, Writer.leaf, lambda child: child == node.child(0))


def _tuple(writer: Writer, node: Node) -> None:
    items = writer.parts(node)
    if node.type == "tuple_pattern" and len(items) == 1 and not _has_comma(node):
        writer.visit(items[0])
    else:
        writer.group("tuple", node, items, "()")


def _subscript(writer: Writer, node: Node) -> None:
    """`a[1, 2]` is `a[(1, 2)]`, and `a[1,]` is not `a[1]`. In annotations the grammar has other names for it."""
    value, *items = writer.parts(node)
    holder = node
    if node.type == "generic_type":
        holder = items[0]
        items = writer.parts(holder)
    is_tuple = _has_comma(holder)
    if not is_tuple and len(items) == 1 and writer.bare(items[0]).type == "tuple":
        items, is_tuple = writer.parts(writer.bare(items[0])), True
    writer.open("subscript", node)
    writer.visit(value)
    bracket = next((child for child in holder.children if child.type == "["), holder)
    writer.token("[", bracket)
    for item in items:
        writer.visit(item)
    writer.token_at(",]" if is_tuple and len(items) < 2 else "]", node.end_byte - 1, node.end_byte)
    writer.close(node)


def _union(writer: Writer, node: Node) -> None:
    """`a | b | c`, which the grammar nests one way in annotations and another way inside parentheses."""
    operator = node.child_by_field_name("operator")
    if operator and operator.type != "|":
        writer.default(node)
        return
    writer.open("union", node)
    pending = [node]
    while pending:
        part = pending.pop()
        is_union = part.type == "union_type" or (part.type == "binary_operator" and part.children[1].type == "|")
        if is_union:
            left, *rest = part.children
            pending += [child.named_children[0] if child.type == "type" else child for child in reversed(rest)]
            pending.append(writer.bare(left))
        else:
            writer.visit(part)
    writer.close(node)


def _delete(writer: Writer, node: Node) -> None:
    keyword, *targets = node.children
    parts = [writer.bare(target) for target in targets if not target.is_extra]
    items = [item for part in parts for item in (writer.parts(part) if part.type in _TUPLES else [part])]
    writer.group(node.type, node, [keyword, *items])


def _with_items(writer: Writer, node: Node) -> None:
    items = [part for item in writer.parts(node) for part in writer.parts(item) or [item]]
    if len(items) == 1 and writer.bare(items[0]).type == "tuple":
        items = writer.parts(writer.bare(items[0]))
    writer.group(node.type, node, items)


def _case(writer: Writer, node: Node) -> None:
    patterns = [child for child in node.named_children if child.type == "case_pattern"]
    writer.open(node.type, node)
    for name in captured_names(*patterns):
        scopes.declare_local(writer, name, writer.scope)
    for child in node.children:
        if child not in patterns or not _has_comma(node):
            writer.visit(child)
        elif child == patterns[0]:
            writer.open("case_pattern", child)
            writer.group("tuple", child, patterns, "()")
            writer.close(child)
    writer.close(node)


def _match(writer: Writer, node: Node) -> None:
    _with_bare_tuple(writer, node, node.children_by_field_name("subject"))


def _with_bare_tuple(writer: Writer, node: Node, items: list[Node]) -> None:
    if not items or not _has_comma(node):
        writer.default(node)
        return
    writer.open(node.type, node)
    for child in node.children:
        if child not in items:
            writer.visit(child)
        elif child == items[0]:
            writer.group("tuple", child, items, "()")
    writer.close(node)


def _except(writer: Writer, node: Node) -> None:
    """`except A, B:` is `except (A, B):`."""
    _with_bare_tuple(writer, node, node.children_by_field_name("value"))


def _await(writer: Writer, node: Node) -> None:
    """`await a ** b` is `(await a) ** b`, which the grammar misreads."""
    keyword, operand = node.children[0], node.children[-1]
    if operand.type != "binary_operator":
        writer.default(node)
        return
    left, *rest = operand.children
    writer.open(operand.type, node)
    writer.group(node.type, node, [keyword, left])
    for child in rest:
        writer.visit(child)
    writer.close(node)


def _dotted_name(writer: Writer, node: Node) -> None:
    first, *rest = writer.parts(node)
    writer.use(first)
    for name in rest:
        writer.extend_use(name)
        writer.token("." + writer.text(name), name)


def _print(writer: Writer, node: Node) -> None:
    """In Python 2, a last comma holds back the line feed."""
    writer.default(node)
    if node.children[-1].type == ",":
        writer.leaf(node.children[-1])


def _has_comma(node: Node) -> bool:
    return any(child.type == "," for child in node.children)


RULES: dict[str, Rule] = {
    "module": write_block,
    "block": write_block,
    "else_clause": write_else,
    "function_definition": scopes.write_function,
    "lambda": scopes.write_lambda,
    "class_definition": scopes.write_class,
    **dict.fromkeys(COMPREHENSIONS, scopes.write_comprehension),
    **dict.fromkeys(("assignment", "augmented_assignment", "for_statement"), scopes.binding_rule("left")),
    "named_expression": scopes.binding_rule("name"),
    "as_pattern": scopes.binding_rule("alias"),
    "global_statement": scopes.write_global,
    "nonlocal_statement": scopes.write_nonlocal,
    **dict.fromkeys(("import_statement", "import_from_statement", "future_import_statement"), scopes.write_import),
    "call": _call,
    **dict.fromkeys(("keyword_argument", "keyword_pattern"), _keyword),
    **dict.fromkeys(_TUPLES, _tuple),
    **dict.fromkeys(("subscript", "generic_type"), _subscript),
    **dict.fromkeys(("binary_operator", "union_type"), _union),
    "delete_statement": _delete,
    "with_clause": _with_items,
    "await": _await,
    "match_statement": _match,
    "except_clause": _except,
    "case_clause": _case,
    "dotted_name": _dotted_name,
    "print_statement": _print,
    **dict.fromkeys(_STRINGS, write_string),
    **dict.fromkeys(("integer", "float"), write_number),
}
