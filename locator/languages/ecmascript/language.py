"""What JavaScript, TypeScript and TSX share, which is all but the grammar."""

from __future__ import annotations

import re
from collections.abc import Iterable
from types import MappingProxyType

from tree_sitter import Node, Tree

from bicameral.locator.languages.ecmascript import calls, outline
from bicameral.locator.languages.ecmascript.declarations import names_merged_into
from bicameral.locator.languages.ecmascript.lookup import Lookup, values_assigned_to
from bicameral.locator.languages.ecmascript.names import EcmaScriptNames
from bicameral.locator.languages.ecmascript.nodes import FUNCTIONS, name_in
from bicameral.locator.languages.ecmascript.respelling import respelled, without_ampersands
from bicameral.locator.languages.ecmascript.rules import RULES
from bicameral.locator.languages.engine import lexicons
from bicameral.locator.languages.engine.calls import Call
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Definition, Language, Reference, Target, own_name_in
from bicameral.locator.languages.engine.minor import MinorPart
from bicameral.locator.languages.engine.syntax_errors import errors_in, start_of_decorators
from bicameral.locator.languages.shared.logs import SIGN_OF_LOGGING, log_wording
from bicameral.locator.languages.shared.nodes import child_of
from bicameral.locator.model import Symbol

# The language or a framework calls these by name.
_SPECIAL_METHODS = frozenset(
    {"constructor", "toString", "toJSON", "valueOf", "then", "next", "return", "throw", "handleEvent"}
    | {"ngOnInit", "ngOnChanges", "ngOnDestroy", "ngAfterViewInit"}
)
_SPECIAL_EXPORTS = frozenset(
    {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "getServerSideProps", "getStaticProps", "default"}
)
# It makes each function of its file an endpoint that anyone can call.
_SERVER_DIRECTIVE = re.compile(rb"""(?:\s|//[^\n]*|/\*.*?\*/)*+(["']use server["'])""", re.DOTALL)


class EcmaScript(Language):
    definitions = outline.DEFINITIONS
    special_methods = _SPECIAL_METHODS
    containers = frozenset({"statement_block", "class_body", "interface_body", "enum_body", "object", "switch_body"})
    comments = frozenset({"comment", "html_comment", "empty_statement"})
    optional_tokens = frozenset({",", ";"})
    transparent = frozenset({"parenthesized_expression", "parenthesized_type"})
    rules = RULES
    names = EcmaScriptNames
    sign_of_minor_parts = SIGN_OF_LOGGING
    has_hidden_text = False
    identifiers = frozenset({"identifier", "type_identifier", "this"})
    members = MappingProxyType({"member_expression": ("object", "property")})
    functions = FUNCTIONS
    scopes = frozenset(
        {"statement_block", "for_statement", "for_in_statement", "catch_clause", "switch_body", "function_type"}
        | {"function_signature", "method_signature", "abstract_method_signature", "call_signature", "index_signature"}
        | {"constructor_type", "construct_signature"}
    )
    self_names = frozenset({"this"})
    visibility = rb"export(?: default)?|public|private|protected"
    resolves_outer_locals = True
    skips_bad_line = True

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = self.grammar = name
        self.lexicon = lexicons.TYPESCRIPT if name == "typescript" else lexicons.JSX

    def parse(self, data: bytes, old_tree: Tree | None = None) -> Tree:
        return self._respell(data, self.parse_as_spelled(data, old_tree))[1]

    def parse_respelled(self, data: bytes) -> tuple[bytes, Tree]:
        return self._respell(data, self.parse_as_spelled(data))

    def symbols(self, code: CodeFile) -> list[Symbol]:
        return self._outline(code).symbols

    def describe(self, code: CodeFile, node: Node, owner: Symbol | None) -> Iterable[Symbol]:
        symbol = outline.describe(code, node, owner)
        return (symbol,) if symbol else ()

    def companions(self, code: CodeFile, symbol: Symbol) -> Iterable[Definition]:
        others = self._outline(code).companions.get(symbol, ())
        found = [Definition(code, symbol.name, each.start_byte, each.end_byte, "", each.name_span) for each in others]
        if symbol.kind == "constant":  # `NAMES.push(...)` further down
            found += [
                Definition(code, symbol.name, start, end, "", own_name_in(code, symbol, start, end))
                for start, end, *_ in values_assigned_to(code, symbol.name)
                if start >= symbol.end_byte
            ]
        elif directive := _SERVER_DIRECTIVE.match(code.data):
            found.append(Definition(code, symbol.name, *directive.span(1)))
        return found

    def resolve(self, files: Files, code: CodeFile, scope: str, reference: Reference) -> Iterable[Target]:
        return Lookup(files).resolve(code, reference)

    def minor_parts(self, root: Node) -> Iterable[MinorPart]:
        return log_wording(root, methods=("log",), loggers=("console",))

    def calls(self, files: Files, code: CodeFile, start_byte: int, end_byte: int) -> Iterable[Call]:
        return calls.calls_in(files, code, start_byte, end_byte)

    def names_set_by(self, node: Node) -> Iterable[str]:
        return names_merged_into(node) if node.type == "call_expression" else ()

    def is_wrapper(self, code: CodeFile, symbol: Symbol) -> bool:
        return calls.is_wrapper(code, symbol)

    def keeps_name(self, name: Node) -> bool:
        text, member = name_in(name), name.parent
        holder = member and member.parent
        if member is None or holder is None or name.type == "private_property_identifier":
            return False
        if name.type in ("identifier", "type_identifier", "default"):
            return text in _SPECIAL_EXPORTS
        if text in _SPECIAL_METHODS or name.type == "computed_property_name" or holder.type == "interface_body":
            return True
        user = holder.parent
        if user and holder.type == "object":
            # Whoever is handed the object, or gave it a type, expects these names.
            return user.type in ("arguments", "export_statement", "satisfies_expression") or bool(
                user.child_by_field_name("type")
            )
        is_private = any(child.text == b"private" for child in member.children if child.end_byte <= name.start_byte)
        return holder.type == "class_body" and child_of(user, "class_heritage") is not None and not is_private

    def is_damaged(self, code: CodeFile, start_byte: int, end_byte: int) -> bool:
        return super().is_damaged(code, start_of_decorators(code, start_byte), end_byte)

    def _respell(self, data: bytes, tree: Tree) -> tuple[bytes, Tree]:
        if tree.root_node.has_error and self.name != "typescript":
            patched = without_ampersands(data, tree.root_node)
            if patched != data:
                data, tree = patched, self.parse_as_spelled(patched)
        if tree.root_node.has_error and self.name != "javascript":
            patched = respelled(data, tree.root_node)
            if patched != data:
                second = self.parse_as_spelled(patched)
                if len(errors_in(second.root_node)) < len(errors_in(tree.root_node)):
                    return patched, second
        return data, tree

    def _outline(self, code: CodeFile) -> outline.Outline:
        return code.cached("outline", lambda: outline.join_namesakes(code, self.described_symbols(code)))
