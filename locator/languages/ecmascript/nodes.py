"""Small questions about JavaScript and TypeScript nodes."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.shared.nodes import child_of, compact, first_part, parts_of, text_of

Path = tuple[str, ...]

FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function"})
FUNCTIONS = FUNCTION_VALUES | {"function_declaration", "generator_function_declaration", "method_definition"}
CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
FIELDS = frozenset({"field_definition", "public_field_definition"})
DECLARATIONS = frozenset({"lexical_declaration", "variable_declaration"})

PARAMETERS = ("required_parameter", "optional_parameter")
WRAPPERS = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"})
_PATTERN_FIELDS = {
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "pair_pattern": "value",
    **dict.fromkeys(PARAMETERS, "pattern"),
}


def name_in(node: Node) -> str:
    """A name or a key, without any quotes."""
    if node.type == "computed_property_name" and (path := dotted_path(first_part(node))):
        return f"[{'.'.join(path)}]"  # in one layout
    if node.type == "nested_identifier":
        return compact(node)
    return text_of(node)[1:-1] if node.type == "string" else text_of(node)


def key_of(member: Node) -> Node | None:
    """What names a member, a variable or a parameter."""
    return next(filter(None, map(member.child_by_field_name, ("name", "key", "property", "pattern"))), None)


def value_of(holder: Node) -> Node | None:
    """What a member, a variable, a parameter or an assignment is given."""
    return holder.child_by_field_name("value") or holder.child_by_field_name("right")


def has_word(node: Node | None, word: str) -> bool:
    return child_of(node, word, f"{word} get") is not None


def is_field(parameter: Node) -> bool:
    """Of a constructor, as in `private limit = 5`."""
    return child_of(parameter, "accessibility_modifier", "readonly") is not None


def end_of_code(node: Node) -> int:
    """Where a semicolon may be left out, the grammar takes a comment on the same line into the node before it."""
    holder = node
    while holder.child_count and (last := holder.child(holder.child_count - 1)).end_byte == node.end_byte:
        if last.type == "comment":
            return max(child.end_byte for child in holder.children if child.type != "comment")
        holder = last
    return node.end_byte


def plain_value(node: Node) -> Node:
    """An expression without parentheses, casts or `Object.freeze`."""
    while True:
        if node.type in WRAPPERS and (parts := parts_of(node)):
            node = parts[0]
        elif (arguments := arguments_of(node, ("Object", "freeze"))) and len(arguments) == 1:
            node = arguments[0]
        else:
            return node


def is_function(value: Node) -> bool:
    """A function, or one passed straight to a wrapper such as `memo` or `useCallback`."""
    while (value := plain_value(value)).type == "call_expression":
        callee = dotted_path(value.child_by_field_name("function"))
        arguments = arguments_of(value, callee)
        if not arguments or not (len(callee) == 1 or callee[:1] == ("React",)):
            return False
        value = arguments[0]
    return value.type in FUNCTION_VALUES


def arguments_of(node: Node, callee: Path) -> list[Node]:
    """The arguments, if this is a call of `callee`."""
    if node.type != "call_expression" or dotted_path(node.child_by_field_name("function")) != callee:
        return []
    arguments = node.child_by_field_name("arguments")
    return parts_of(arguments) if arguments and arguments.type == "arguments" else []


def dotted_path(node: Node | None) -> Path:
    """("a", "b") for `a.b`, and nothing for any other expression."""
    path: list[str] = []
    while node and node.type == "member_expression":
        path.insert(0, name_in(node.child(node.child_count - 1)))
        node = node.child_by_field_name("object")
    return (name_in(node), *path) if node and node.type in ("identifier", "this") else ()


def assigned_path(node: Node | None) -> Path:
    """`module.exports` is `exports`."""
    path = dotted_path(node)
    return path[1:] if path[:2] == ("module", "exports") else path


def required(value: Node) -> Path:
    """("./a", "b") for `require("./a").b`, and nothing for any other expression."""
    path: list[str] = []
    while (value := plain_value(value)).type in ("member_expression", "await_expression"):
        if value.type == "member_expression":
            path.insert(0, name_in(value.child(value.child_count - 1)))
        value = value.named_children[0]
    if value.type != "call_expression" or value.child(0).text not in (b"require", b"import"):
        return ()
    arguments = parts_of(value.child(value.child_count - 1))
    return (name_in(arguments[0]), *path) if arguments and arguments[0].type == "string" else ()


def bound_names(pattern: Node | None) -> Iterator[tuple[Node, Path | None]]:
    """Each identifier that a pattern binds, with the keys that lead to its value if that is all there is to it."""
    pending: list[tuple[Node | None, Path | None]] = [(pattern, ())]
    while pending:
        node, keys = pending.pop()
        if node is None:
            continue
        kind = node.type
        if kind == "identifier":
            yield node, keys
        elif kind == "shorthand_property_identifier_pattern":
            yield node, None if keys is None else (*keys, name_in(node))
        elif kind == "pair_pattern":
            key = node.named_children[0]
            is_plain = keys is not None and key.type != "computed_property_name"
            pending.append((node.child_by_field_name("value"), (*(keys or ()), name_in(key)) if is_plain else None))
        elif kind in _PATTERN_FIELDS:
            pending.append((node.child_by_field_name(_PATTERN_FIELDS[kind]), None))
        elif kind in ("object_pattern", "array_pattern", "rest_pattern", "formal_parameters"):
            pending += [(child, keys if kind == "object_pattern" else None) for child in reversed(node.named_children)]
