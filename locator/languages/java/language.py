"""Java."""

from __future__ import annotations

from collections.abc import Iterable
from types import MappingProxyType

from tree_sitter import Node

from bicameral.locator.languages.engine import lexicons
from bicameral.locator.languages.engine.calls import Call
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Definition, Language, Reference, Target
from bicameral.locator.languages.engine.minor import MinorPart
from bicameral.locator.languages.java.calls import JavaCalls, is_wrapper
from bicameral.locator.languages.java.lookup import JavaLookup, declarations_of
from bicameral.locator.languages.java.members import JavaTypes
from bicameral.locator.languages.java.names import JavaNames
from bicameral.locator.languages.java.rules import BODIES, CLASSES, FUNCTIONS, RULES
from bicameral.locator.languages.shared.classes import values_of
from bicameral.locator.languages.shared.logs import SIGN_OF_LOGGING, log_wording
from bicameral.locator.languages.shared.nodes import child_of, compact, name_inside, parent_beyond, parts_of, text_of
from bicameral.locator.languages.shared.rules import LOCAL_CONSTANT
from bicameral.locator.languages.shared.values import local_constant, position_of
from bicameral.locator.model import Symbol

# The platform calls these by name.
_SPECIAL_METHODS = frozenset(
    {"main", "equals", "hashCode", "toString", "clone", "finalize"}
    | {"readObject", "writeObject", "readResolve", "writeReplace", "readObjectNoData"}
)
_NOT_OF_THE_TYPE = ("modifiers", "identifier", "variable_declarator", "annotation", "marker_annotation")


class Java(Language):
    name = grammar = "java"
    definitions = MappingProxyType(
        {
            **dict.fromkeys(CLASSES, "class"),
            **dict.fromkeys(FUNCTIONS - {"lambda_expression", "static_initializer"}, "method"),
            **dict.fromkeys(("field_declaration", "constant_declaration", "enum_constant"), "constant"),
        }
    )
    special_methods = _SPECIAL_METHODS
    containers = BODIES | {"block", "constructor_body", "enum_body_declarations", "switch_block", "array_initializer"}
    skips_bad_line = True
    lexicon = lexicons.JAVA
    comments = frozenset({"line_comment", "block_comment"})
    optional_tokens = frozenset({",", ";"})
    transparent = frozenset({"parenthesized_expression"})
    rules = RULES
    names = JavaNames
    sign_of_minor_parts = SIGN_OF_LOGGING
    has_hidden_text = False
    identifiers = frozenset({"identifier", "this", "super"})
    members = MappingProxyType({"field_access": ("object", "field")})
    functions = FUNCTIONS
    scopes = frozenset(
        {"block", "for_statement", "enhanced_for_statement", "catch_clause", "switch_block", "switch_rule"}
    )
    self_names = frozenset({"this"})
    visibility = rb"public|private|protected"

    def describe(self, code: CodeFile, node: Node, owner: Symbol | None) -> Iterable[Symbol]:
        declarators = node.children_by_field_name("declarator")
        if not declarators:
            return super().describe(code, node, owner)
        is_annotated = bool(parts_of(child_of(node, "modifiers")))
        return [
            code.symbol(name_inside(owner, text_of(name)), "constant", name, *extent.byte_range)
            for declarator in declarators
            if (name := declarator.child_by_field_name("name"))
            and (is_annotated or declarator.child_by_field_name("value") or "static" in compact(node.children[0]))
            and (extent := node if len(declarators) == 1 else declarator)
        ]

    def signature_of(self, code: CodeFile, node: Node) -> str:
        if node.type not in FUNCTIONS:
            return ""
        parameters = parts_of(node.child_by_field_name("parameters"))
        return "(" + ", ".join(compact(parameter, _NOT_OF_THE_TYPE) for parameter in parameters) + ")"

    def minor_parts(self, root: Node) -> Iterable[MinorPart]:
        return log_wording(root, methods=("log",))

    def keeps_name(self, name: Node) -> bool:
        method = name.parent
        if method is None or method.type != "method_declaration":
            return False
        modifiers = {compact(word) for word in (child_of(method, "modifiers") or name).children}
        if text_of(name) in _SPECIAL_METHODS or modifiers & {"@Override", "abstract", "native"}:
            return True
        holder = parent_beyond(method, (*BODIES, "enum_body_declarations"))
        is_plain_class = holder and holder.type in CLASSES and holder.type != "interface_declaration"
        may_override = not is_plain_class or child_of(holder, "superclass", "super_interfaces") is not None
        return may_override and not modifiers & {"private", "static"}

    def companions(self, code: CodeFile, symbol: Symbol) -> Iterable[Definition]:
        return values_of(code, declarations_of(code), symbol)

    def resolve(self, files: Files, code: CodeFile, scope: str, reference: Reference) -> Iterable[Target]:
        if LOCAL_CONSTANT in reference.path:
            return local_constant(code, reference, ("local_variable_declaration",), "variable_declarator")
        return JavaLookup(files).resolve(code, position_of(reference), reference.path)

    def calls(self, files: Files, code: CodeFile, start_byte: int, end_byte: int) -> Iterable[Call]:
        return JavaCalls(JavaTypes(JavaLookup(files)), code).between(start_byte, end_byte)

    def is_wrapper(self, code: CodeFile, symbol: Symbol) -> bool:
        return is_wrapper(code, symbol)


LANGUAGE = Java()
