"""Go."""

from __future__ import annotations

from collections.abc import Iterable
from types import MappingProxyType

from tree_sitter import Node, Tree

from bicameral.locator.languages.engine import lexicons
from bicameral.locator.languages.engine.calls import Call
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Definition, Language, Reference, Target
from bicameral.locator.languages.engine.minor import MinorPart
from bicameral.locator.languages.go import calls, lookup
from bicameral.locator.languages.go.names import GoNames
from bicameral.locator.languages.go.nodes import BLOCKS, FUNCTIONS, declared_names
from bicameral.locator.languages.go.rules import RULES
from bicameral.locator.languages.shared.logs import SIGN_OF_LOGGING, log_wording
from bicameral.locator.languages.shared.nodes import descendants, name_inside, parts_of, text_of
from bicameral.locator.model import Symbol

# The runtime, or an interface of the standard library, calls these by name.
_SPECIAL_FUNCTIONS = frozenset({"init", "main", "TestMain"})
_SPECIAL_METHODS = frozenset(
    {"String", "GoString", "Format", "Error", "Unwrap", "Is", "As", "ServeHTTP", "RoundTrip", "Scan", "Value"}
    | {"Read", "ReadAt", "ReadFrom", "Write", "WriteAt", "WriteTo", "WriteHeader", "Seek", "Close", "Flush"}
    | {"Len", "Less", "Swap", "Push", "Pop", "Lock", "Unlock", "LogValue", "IsZero", "GobEncode", "GobDecode"}
)


class Go(Language):
    name = grammar = "go"
    definitions = MappingProxyType(
        {
            "function_declaration": "function",
            **dict.fromkeys(("method_declaration", "method_elem"), "method"),
            **dict.fromkeys(("type_spec", "type_alias"), "class"),
            **dict.fromkeys(("const_spec", "var_spec"), "constant"),
        }
    )
    containers = frozenset(
        {"statement_list", "literal_value", "field_declaration_list", "var_spec_list", "const_declaration"}
    )
    skips_bad_line = True
    lexicon = lexicons.GO
    optional_tokens = frozenset({",", ";"})
    transparent = frozenset({"parenthesized_expression", "parenthesized_type"})
    rules = RULES
    names = GoNames
    sign_of_minor_parts = SIGN_OF_LOGGING
    has_hidden_text = False
    identifiers = frozenset({"identifier", "package_identifier"})
    members = MappingProxyType({"selector_expression": ("operand", "field")})
    functions = FUNCTIONS
    scopes = BLOCKS

    def parse_as_spelled(self, data: bytes, old_tree: Tree | None = None) -> Tree:
        """The grammar wants a line feed after a file's last declaration."""
        return super().parse_as_spelled(data + b"\n", old_tree)

    def describe(self, code: CodeFile, node: Node, owner: Symbol | None) -> Iterable[Symbol]:
        kind = self.definitions[node.type]
        if (owner is not None) != (node.type == "method_elem") or (owner and owner.kind != "class"):
            return ()
        receiver = next(descendants(node.child_by_field_name("receiver"), ("type_identifier",)), None)
        prefix = f"{text_of(receiver)}." if receiver else ""
        if [value.type for value in parts_of(node.child_by_field_name("value"))] == ["func_literal"]:
            kind = "function"
        return [
            code.symbol(name_inside(owner, prefix + text_of(name)), kind, name, *self.extent_of(node))
            for name in declared_names(node)
            if text_of(name) != "_"
        ] or [code.symbol("_", "namespace", node, *node.byte_range)]

    def extent_of(self, node: Node) -> tuple[int, int]:
        parent = node.parent
        if parent and parent.type.endswith("_declaration") and parent.children[-1].type != ")":
            node = parent
        return lookup.start_with_directives(node), node.end_byte

    def minor_parts(self, root: Node) -> Iterable[MinorPart]:
        return log_wording(root, methods=("Print", "Printf", "Println"), sums_may_shrink=False)

    def keeps_name(self, name: Node) -> bool:
        text, holder = text_of(name), name.parent.type if name.parent else ""
        if holder == "method_declaration":
            return text in _SPECIAL_METHODS or text.startswith(("Marshal", "Unmarshal"))
        return holder == "method_elem" or text in _SPECIAL_FUNCTIONS

    def companions(self, code: CodeFile, symbol: Symbol) -> Iterable[Definition]:
        """A constant may take its value from the one above it, and from its position."""
        values = lookup.declarations_of(code).values.get(symbol.name, ()) if symbol.kind == "constant" else ()
        return [Definition(code, *value) for value in values]

    def resolve(self, files: Files, code: CodeFile, scope: str, reference: Reference) -> Iterable[Target]:
        return lookup.resolve(files, code, reference)

    def calls(self, files: Files, code: CodeFile, start_byte: int, end_byte: int) -> Iterable[Call]:
        return calls.calls_in(files, code, start_byte, end_byte)

    def is_wrapper(self, code: CodeFile, symbol: Symbol) -> bool:
        return calls.is_wrapper(code, symbol)


LANGUAGE = Go()
