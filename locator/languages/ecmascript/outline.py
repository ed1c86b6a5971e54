"""The symbols of a JavaScript or TypeScript file."""

from __future__ import annotations

from collections import Counter
from types import MappingProxyType
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.ecmascript.nodes import (
    FIELDS,
    assigned_path,
    end_of_code,
    is_function,
    key_of,
    name_in,
    plain_value,
    required,
    value_of,
)
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.shared.nodes import child_of, name_inside, parent_beyond
from bicameral.locator.model import Symbol

_BY_VALUE = "by value"  # what is assigned decides the kind
DEFINITIONS = MappingProxyType(
    {
        **dict.fromkeys(("function_declaration", "generator_function_declaration", "function_signature"), "function"),
        **dict.fromkeys(("function_expression", "generator_function"), "function"),
        **dict.fromkeys(("method_definition", "method_signature", "abstract_method_signature"), "method"),
        **dict.fromkeys(("class_declaration", "abstract_class_declaration", "interface_declaration"), "class"),
        **dict.fromkeys(("type_alias_declaration", "enum_declaration"), "class"),
        "enum_assignment": "constant",
        "internal_module": "namespace",
        **dict.fromkeys(("variable_declarator", "pair", "assignment_expression", "export_statement"), _BY_VALUE),
        **dict.fromkeys(FIELDS, _BY_VALUE),
    }
)
_SIGNATURE = "overload"  # marks a declaration without a body until `join_namesakes`
_ACCESSOR = "accessor"


class Outline(NamedTuple):
    symbols: list[Symbol]
    companions: dict[Symbol, list[Symbol]]


def describe(code: CodeFile, node: Node, owner: Symbol | None) -> Symbol | None:
    kind = DEFINITIONS[node.type]
    if kind == _BY_VALUE:
        return _describe_value(code, node, owner)
    name = node.child_by_field_name("name")
    if name is None:
        return None
    if node.type in ("function_expression", "generator_function") and owner and _is_value_of(code, node, owner):
        return None
    mark = ""
    if node.type.endswith("signature"):
        if node.parent and node.parent.type == "object_type":
            return None
        mark = _SIGNATURE
    if kind == "method" and (word := name.prev_sibling) and word.type in ("get", "set"):
        mark = _ACCESSOR
    return code.symbol(name_inside(owner, name_in(name)), kind, name, *_extent(node), mark)


def join_namesakes(code: CodeFile, found: list[Symbol]) -> Outline:
    """Overloads are one symbol with their implementation, and a getter with its setter. Others are numbered."""
    joined: list[Symbol] = []
    for symbol in found:
        last = joined[-1] if joined else None
        if last and last.signature == _SIGNATURE and last.name == symbol.name and last.kind == symbol.kind:
            joined[-1] = symbol._replace(start_line=last.start_line, start_byte=last.start_byte)
        else:
            joined.append(symbol)
    outline = Outline([], {})
    accessors: dict[str, Symbol] = {}
    last_of: dict[str, Symbol] = {}
    counts: Counter[str] = Counter()
    for symbol in joined:
        if symbol.signature == _ACCESSOR and symbol.name in accessors:
            outline.companions[accessors.pop(symbol.name)] = [symbol]
            continue
        counts[symbol.name] += 1
        outline.symbols.append(symbol._replace(signature=f"#{counts[symbol.name]}" if counts[symbol.name] > 1 else ""))
        if symbol.signature == _ACCESSOR:
            accessors[symbol.name] = outline.symbols[-1]
        if (earlier := last_of.get(symbol.name)) and not symbol.signature and _replaces(code, symbol, earlier):
            outline.companions.setdefault(earlier, []).append(symbol)
        last_of[symbol.name] = outline.symbols[-1]
    return outline


def _replaces(code: CodeFile, later: Symbol, earlier: Symbol) -> bool:
    """Of two functions or methods of one name in one body, only the later is ever called."""

    def place(symbol: Symbol) -> tuple[Node | None, bool]:
        node = code.root.named_descendant_for_byte_range(symbol.start_byte, symbol.end_byte)
        return node and node.parent, child_of(node, "static") is not None

    return later.kind == earlier.kind and later.kind in ("function", "method") and place(later) == place(earlier)


def _describe_value(code: CodeFile, node: Node, owner: Symbol | None) -> Symbol | None:
    value = value_of(node)
    if value is None:
        return None
    plain = plain_value(value)
    if plain.type == "class":
        kind = "class"
    elif is_function(plain):
        kind = "method" if node.type == "pair" or node.type in FIELDS else "function"
    elif node.type in FIELDS or (node.type != "pair" and _is_at_top(node) and not required(plain)):
        kind = "constant"
    elif plain.type == "object":
        kind = "namespace"
    else:
        return None
    if node.type == "assignment_expression":
        return _describe_assignment(code, node, plain, kind, owner)
    if node.type == "export_statement":
        keyword = child_of(node, "default")
        if keyword is None or plain.type == "identifier":
            return None
        return code.symbol(name_inside(owner, "default"), kind, keyword, *node.byte_range)
    name = key_of(node)
    if name is None or name.type.endswith("pattern"):
        return None
    return code.symbol(name_inside(owner, name_in(name)), kind, name, *_extent(node))


def _describe_assignment(code: CodeFile, node: Node, value: Node, kind: str, owner: Symbol | None) -> Symbol | None:
    left = node.named_children[0]
    path = assigned_path(left)
    name = left.child_by_field_name("property") or left
    if path == ("exports",):
        if kind not in ("function", "class"):
            return None
        name = value.child_by_field_name("name") or name
        path = ("default" if name.type == "property_identifier" else name_in(name),)
    elif path[:1] == ("exports",):
        path = path[1:]
    elif path[-1:] == ("prototype",):
        kind = "namespace"
    elif kind == "function" and len(path) > 1:
        kind = "method"
    words = [word for word in path if word not in ("prototype", "this")]
    if not words or (kind == "constant" and left.type == "identifier"):
        return None
    dotted = name_inside(owner, ".".join(words))
    if path[0] == "this":
        dotted = dotted.replace(".constructor.", ".")
    return code.symbol(dotted, kind, name, *_extent(node))


def _is_value_of(code: CodeFile, function: Node, owner: Symbol) -> bool:
    """In `const a = function b() {}`, there is one symbol."""
    if owner.kind not in ("function", "method"):
        return False
    parent = parent_beyond(function, ("parenthesized_expression", "arguments", "call_expression"))
    if parent is None or DEFINITIONS.get(parent.type) != _BY_VALUE:
        return False
    return parent.start_byte <= code.byte_range(owner.name_span)[0]


def _is_at_top(node: Node) -> bool:
    """Whether a declarator, assignment or export belongs to the module or to a namespace."""
    holder = node.parent
    while holder and holder.type.endswith(("_declaration", "export_statement", "expression_statement")):
        holder = holder.parent
    if holder and holder.type == "statement_block":
        holder = holder.parent
    return holder is not None and holder.type in ("program", "internal_module", "module", "ERROR")


def _extent(node: Node) -> tuple[int, int]:
    """With `export`, `const` and decorators."""
    parent = node.parent
    if parent and node.type == "variable_declarator":
        if sum(child.type == node.type for child in parent.children) > 1:
            return node.byte_range
        node, parent = parent, parent.parent
    while parent and parent.type in ("export_statement", "ambient_declaration", "expression_statement"):
        node, parent = parent, parent.parent
    start, earlier = node.start_byte, node.prev_named_sibling if parent and parent.type == "class_body" else None
    while earlier and earlier.type in ("decorator", "comment"):
        start = earlier.start_byte if earlier.type == "decorator" else start
        earlier = earlier.prev_named_sibling
    return start, end_of_code(node)
