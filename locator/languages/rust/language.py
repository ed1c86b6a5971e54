"""Rust."""

from __future__ import annotations

from collections.abc import Iterable
from types import MappingProxyType

from tree_sitter import Node

from bicameral.locator.languages.engine import lexicons
from bicameral.locator.languages.engine.calls import Call
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Definition, Language, Reference, Target
from bicameral.locator.languages.engine.minor import MinorPart
from bicameral.locator.languages.rust.calls import RustCalls
from bicameral.locator.languages.rust.items import MEMBER_HOLDERS, attributes_of, items_of, type_name
from bicameral.locator.languages.rust.logs import SIGN_OF_LOG_MACRO, macro_wording
from bicameral.locator.languages.rust.lookup import Lookup
from bicameral.locator.languages.rust.names import RustNames
from bicameral.locator.languages.rust.rules import RULES
from bicameral.locator.languages.rust.signatures import FUNCTIONS
from bicameral.locator.languages.rust.wrappers import is_wrapper
from bicameral.locator.languages.shared.nodes import compact, name_inside, text_of
from bicameral.locator.languages.shared.values import position_of
from bicameral.locator.model import Symbol


class Rust(Language):
    name = grammar = "rust"
    definitions = MappingProxyType(
        {
            **dict.fromkeys((*FUNCTIONS, "macro_definition"), "function"),
            **dict.fromkeys(("struct_item", "enum_item", "union_item", "trait_item", "type_item"), "class"),
            **dict.fromkeys(("const_item", "static_item", "enum_variant"), "constant"),
            **dict.fromkeys(("mod_item", "impl_item"), "namespace"),
        }
    )
    containers = frozenset(
        {"block", "declaration_list", "match_block", "enum_variant_list", "field_declaration_list"}
        | {"field_initializer_list"}
    )
    skips_bad_line = True
    lexicon = lexicons.RUST
    comments = frozenset({"line_comment", "block_comment"})
    optional_tokens = frozenset({","})
    transparent = frozenset({"parenthesized_expression"})
    rules = RULES
    names = RustNames
    sign_of_minor_parts = SIGN_OF_LOG_MACRO
    identifiers = frozenset({"identifier", "self", "crate", "super"})
    members = MappingProxyType({"field_expression": ("value", "field")})
    functions = frozenset({*FUNCTIONS, "closure_expression"})
    scopes = frozenset({"block", "match_arm", "while_expression", "for_expression"})
    self_names = frozenset({"self", "Self"})
    visibility = rb"pub(?:\(.*?\))?"

    def describe(self, code: CodeFile, node: Node, owner: Symbol | None) -> Iterable[Symbol]:
        if node.type == "impl_item":
            name = name_inside(owner, type_name(node.child_by_field_name("type")))
            return [code.symbol(name, "namespace", node, *node.byte_range)]
        is_method = node.type in FUNCTIONS and _holder(node) is not None
        symbols = super().describe(code, node, owner)
        return [symbol._replace(kind="method") if is_method else symbol for symbol in symbols if symbol.own_name != "_"]

    def extent_of(self, node: Node) -> tuple[int, int]:
        return min(part.start_byte for part in (node, *attributes_of(node))), node.end_byte

    def signature_of(self, code: CodeFile, node: Node) -> str:
        """The trait that a method implements."""
        holder = _holder(node)
        return compact(holder and holder.child_by_field_name("trait"))

    def minor_parts(self, root: Node) -> Iterable[MinorPart]:
        return macro_wording(root)

    def keeps_name(self, name: Node) -> bool:
        item = name.parent
        if item is None:
            return False
        holder = _holder(item)
        if holder and (holder.type == "trait_item" or holder.child_by_field_name("trait")):
            return True
        is_linked = item.type == "function_signature_item" or "no_mangle" in "".join(map(text_of, attributes_of(item)))
        return is_linked or text_of(name) == "main"

    def companions(self, code: CodeFile, symbol: Symbol) -> Iterable[Definition]:
        """A variant's position, where that gives it a number."""
        key = "::".join(symbol.name.split(".")[-2:])
        tables = items_of(code).values() if symbol.kind == "constant" else ()
        values = (value for items in tables for value in items.values.get(key, ()))
        return [Definition(code, *value) for value in values if value.implied]

    def resolve(self, files: Files, code: CodeFile, scope: str, reference: Reference) -> Iterable[Target]:
        return Lookup(files).resolve(code, position_of(reference), reference.path)

    def calls(self, files: Files, code: CodeFile, start_byte: int, end_byte: int) -> Iterable[Call]:
        return RustCalls(self, files, code).between(start_byte, end_byte)

    def is_wrapper(self, code: CodeFile, symbol: Symbol) -> bool:
        return is_wrapper(code, symbol)


def _holder(item: Node) -> Node | None:
    """The `impl` or trait that an item is a member of."""
    holder = item.parent.parent if item.parent else None
    return holder if holder and holder.type in MEMBER_HOLDERS else None


LANGUAGE = Rust()
