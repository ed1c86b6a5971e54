"""C#."""

from __future__ import annotations

from collections.abc import Iterable
from types import MappingProxyType

from tree_sitter import Node

from bicameral.locator.languages.csharp.calls import CSharpCalls
from bicameral.locator.languages.csharp.expressions import is_wrapper
from bicameral.locator.languages.csharp.lookup import CSharpLookup, declarations_of
from bicameral.locator.languages.csharp.names import CSharpNames
from bicameral.locator.languages.csharp.nodes import declarators_of, modifiers_of
from bicameral.locator.languages.csharp.rules import CLASSES, FUNCTIONS, METHODS, RULES
from bicameral.locator.languages.engine import lexicons
from bicameral.locator.languages.engine.calls import Call
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Definition, Language, Reference, Target
from bicameral.locator.languages.engine.minor import MinorPart
from bicameral.locator.languages.shared.classes import values_of
from bicameral.locator.languages.shared.logs import SIGN_OF_LOGGING, log_wording
from bicameral.locator.languages.shared.nodes import child_of, compact, descendants, name_inside, parts_of, text_of
from bicameral.locator.languages.shared.rules import LOCAL_CONSTANT
from bicameral.locator.languages.shared.values import local_constant, position_of
from bicameral.locator.model import Symbol

# The compiler or a framework calls these by name.
_SPECIAL_METHODS = frozenset(
    {"Main", "ToString", "Equals", "GetHashCode", "Dispose", "DisposeAsync", "Deconstruct", "GetAwaiter"}
    | {"GetEnumerator", "GetAsyncEnumerator", "MoveNext", "Configure", "ConfigureServices", "Invoke", "InvokeAsync"}
)
_INHERITED = frozenset({"override", "virtual", "abstract", "new", "extern", "partial"})


class CSharp(Language):
    name = grammar = "csharp"
    definitions = MappingProxyType(
        {
            **dict.fromkeys((*CLASSES, "delegate_declaration"), "class"),
            **dict.fromkeys((*METHODS, "property_declaration"), "method"),
            "local_function_statement": "function",
            **dict.fromkeys(("field_declaration", "enum_member_declaration"), "constant"),
        }
    )
    special_methods = _SPECIAL_METHODS
    containers = frozenset(
        {"block", "declaration_list", "enum_member_declaration_list", "switch_body", "initializer_expression"}
    )
    skips_bad_line = True
    lexicon = lexicons.CSHARP
    optional_tokens = frozenset({",", ";", "#"})
    transparent = frozenset({"parenthesized_expression", "parenthesized_pattern"})
    rules = RULES
    names = CSharpNames
    sign_of_minor_parts = SIGN_OF_LOGGING
    identifiers = frozenset({"identifier"})
    functions = FUNCTIONS | {"accessor_declaration", "property_declaration"}
    scopes = frozenset(
        {"block", "for_statement", "foreach_statement", "while_statement", "using_statement", "fixed_statement"}
        | {"catch_clause", "switch_body", "switch_expression_arm", "query_expression"}
    )
    self_names = frozenset({"this"})
    visibility = rb"public|private|protected|internal"
    has_implicit_self = True

    def describe(self, code: CodeFile, node: Node, owner: Symbol | None) -> Iterable[Symbol]:
        if node.type == "field_declaration":
            declarators = declarators_of(node)
            return [
                code.symbol(name_inside(owner, text_of(name)), "constant", name, *extent.byte_range)
                for declarator in declarators
                if (name := declarator.child_by_field_name("name"))
                and (child_of(declarator, "=") or child_of(node, "attribute_list") or b"static " in (node.text or b""))
                and (extent := node if len(declarators) == 1 else declarator)
            ]
        name = self.name_of(node)
        if name is None:
            return ()
        kind, own_name = self.definitions[node.type], text_of(name)
        if node.type == "property_declaration" and not any(descendants(node, ("block", "arrow_expression_clause"))):
            kind = "constant"
        elif node.type == "destructor_declaration":
            own_name = "~" + own_name
        elif node.type.endswith("operator_declaration"):
            own_name = "operator " + compact(name).rpartition(".")[2]
        return [code.symbol(name_inside(owner, own_name), kind, name, *node.byte_range, self.signature_of(code, node))]

    def name_of(self, node: Node) -> Node | None:
        field = {"operator_declaration": "operator", "conversion_operator_declaration": "type"}.get(node.type, "name")
        return child_of(node, "this") if node.type == "indexer_declaration" else node.child_by_field_name(field)

    def signature_of(self, code: CodeFile, node: Node) -> str:
        generics = compact(child_of(node, "type_parameter_list"))
        parameters = node.child_by_field_name("parameters") if node.type in METHODS else None
        if parameters is None:
            return generics
        holders = [*(part for part in parts_of(parameters) if part.type == "parameter"), parameters]
        types = [
            f"{text_of(child_of(holder, 'modifier'))} {compact(kind)}".strip()
            for holder in holders
            if (kind := holder.child_by_field_name("type"))
        ]
        return f"{compact(child_of(node, 'explicit_interface_specifier'))}{generics}({', '.join(types)})"

    def minor_parts(self, root: Node) -> Iterable[MinorPart]:
        return log_wording(root, methods=("Log",))

    def keeps_name(self, name: Node) -> bool:
        member = name.parent
        if member is None or member.type not in (*METHODS, "property_declaration"):
            return False
        if member.type not in ("method_declaration", "property_declaration"):
            return member.type.endswith("operator_declaration")
        modifiers = modifiers_of(member)
        holder = member.parent.parent if member.parent else None
        may_implement = child_of(holder, "base_list") and "public" in modifiers and "static" not in modifiers
        is_declared_for_others = holder is not None and holder.type == "interface_declaration"
        is_inherited = modifiers & _INHERITED or child_of(member, "explicit_interface_specifier")
        return bool(text_of(name) in _SPECIAL_METHODS or is_inherited or may_implement or is_declared_for_others)

    def companions(self, code: CodeFile, symbol: Symbol) -> Iterable[Definition]:
        return values_of(code, declarations_of(code), symbol)

    def resolve(self, files: Files, code: CodeFile, scope: str, reference: Reference) -> Iterable[Target]:
        if LOCAL_CONSTANT in reference.path:
            return local_constant(code, reference, ("local_declaration_statement",), "variable_declarator")
        return CSharpLookup(files).resolve(code, position_of(reference), reference.path)

    def calls(self, files: Files, code: CodeFile, start_byte: int, end_byte: int) -> Iterable[Call]:
        return CSharpCalls(files, code).between(start_byte, end_byte)

    def is_wrapper(self, code: CodeFile, symbol: Symbol) -> bool:
        return is_wrapper(code, symbol)


LANGUAGE = CSharp()
