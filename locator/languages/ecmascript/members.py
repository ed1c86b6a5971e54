"""The members of a JavaScript or TypeScript class, interface or object, and the symbol of a function."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.ecmascript.bindings import EVERYTHING
from bicameral.locator.languages.ecmascript.declarations import SIGNATURES, Spot, nodes_at, spot_of
from bicameral.locator.languages.ecmascript.nodes import (
    FUNCTIONS,
    is_field,
    is_function,
    key_of,
    name_in,
    plain_value,
    value_of,
)
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.shared.nodes import child_of, parts_of
from bicameral.locator.model import Symbol

CALLABLES = FUNCTIONS | SIGNATURES


def members_named(code: CodeFile, owner: Node, name: str) -> list[Node]:
    """With the parameters that a constructor makes fields of. EVERYTHING names the spreads."""

    def read() -> dict[str, list[Spot]]:
        table: dict[str, list[Spot]] = {}
        body = owner if owner.type in ("object", "object_type") else owner.child_by_field_name("body")
        members = parts_of(body) if owner.type not in FUNCTIONS else []
        for member in members:  # grows by a constructor's parameters
            key = EVERYTHING if member.type == "spread_element" else name_in(key_of(member) or member)
            table.setdefault(key, []).append(spot_of(member))
            if key == "constructor":
                parameters = parts_of(member.child_by_field_name("parameters"))
                members += [each for each in parameters if is_field(each)]
        return table

    return nodes_at(code, code.cached(("members", owner.type, owner.byte_range), read).get(name, ()))


def bases_of(owner: Node) -> list[Node]:
    """What a class or an interface extends."""
    heritage = child_of(owner, "class_heritage", "extends_type_clause")
    bases = [base for base in parts_of(heritage) if base.type != "implements_clause"]
    return [parts_of(base)[0] if base.type in ("extends_clause", "generic_type") else base for base in bases]


def is_getter(member: Node) -> bool:
    """Or a setter, which is one symbol with it."""
    return member.type in CALLABLES and child_of(member, "get", "set", "static get") is not None


def symbol_of(code: CodeFile, function: Node) -> Symbol | None:
    """None for a function with no name or no body."""
    if function.child_by_field_name("body") is None:
        return None
    symbols = code.cached("functions by name", lambda: _functions_by_name(code))
    holder = function.parent
    while holder and (holder.type == "arguments" or is_function(holder)):
        holder = holder.parent
    names = [function.child_by_field_name("name")]
    if holder and (value := value_of(holder)) and is_function(value):
        left = holder.child_by_field_name("left")
        names += [key_of(left) or left] if left else [key_of(holder) or child_of(holder, "default")]
    return next((symbols[name.start_byte] for name in names if name and name.start_byte in symbols), None)


def function_of(code: CodeFile, symbol: Symbol) -> Node | None:
    """None where the symbol is a call that wraps a function, as `memo(...)` does."""
    name = code.name_node(symbol)
    holder = name and name.parent
    if holder and holder.type == "member_expression":
        holder = holder.parent
    function = holder and plain_value(value_of(holder) or holder)
    return function if function and function.type in FUNCTIONS else None


def _functions_by_name(code: CodeFile) -> dict[int, Symbol]:
    return {code.byte_range(each.name_span)[0]: each for each in code.symbols if each.kind in ("function", "method")}
