"""Reads the types, methods, properties and fields that a C# class declares."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.csharp.library import KEYWORD_TYPES
from bicameral.locator.languages.csharp.nodes import declarators_of, modifiers_of, path_of, value_of
from bicameral.locator.languages.csharp.rules import CLASSES, METHODS
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.shared.class_types import ClassTypes
from bicameral.locator.languages.shared.classes import Class, ClassPart
from bicameral.locator.languages.shared.members import (
    ARRAY,
    CONSTRUCTOR,
    MAX_TYPE_NESTING,
    Field,
    Members,
    Method,
    TypeName,
    TypeVariables,
    assigned_by_constructors,
    function_at,
    only_class_built,
)
from bicameral.locator.languages.shared.nodes import child_of, descendants, parts_of, text_of

INDEXER = "this"
FIELDS = ("field_declaration", "event_field_declaration", "property_declaration", "event_declaration")


class CSharpTypes(ClassTypes):
    built_in = KEYWORD_TYPES

    def read_members(self, code: CodeFile, declared: Class) -> Members:
        node = code.root.descendant_for_byte_range(declared.start_byte, declared.end_byte) or code.root
        bases = (base for base in parts_of(child_of(node, "base_list")) if base.type != "argument_list")
        members = Members(node.type, type_variables(node), list(filter(None, map(type_name, bases))), {}, {})
        if primary := child_of(node, "parameter_list"):
            members.methods[CONSTRUCTOR] = [method_of(code, node)]
            members.fields.update({name: Field(written) for name, written in parameters_of(primary)})
        kinds = {*METHODS, *FIELDS, *CLASSES, "enum_member_declaration"}
        declarations = list(descendants(node.child_by_field_name("body"), kinds))
        for member in declarations:
            if member.type not in CLASSES and not child_of(member, "explicit_interface_specifier"):
                _read_member(code, members, member, declared)
        _read_readonly_fields(members, declarations)
        return members

    def imported_class(self, code: CodeFile, name: str) -> list[ClassPart]:
        """`using Money = Shop.Amount`."""
        for each in self.lookup.declarations_of(code).imports:
            if each.name == name:
                return self.lookup.class_at(code, each.path)
        return []


def type_name(node: Node | None, depth: int = 0) -> TypeName | None:
    """None for `var`, and for what has no class, such as a tuple."""
    if node is None or depth > MAX_TYPE_NESTING or node.type in ("implicit_type", "tuple_type"):
        return None
    if inner := node.child_by_field_name("type"):
        written = type_name(inner, depth + 1)
        return TypeName((ARRAY,), node.start_byte, (written,)) if node.type == "array_type" else written
    path = path_of(node)
    given = parts_of(child_of(node.child_by_field_name("name") or node, "type_argument_list"))
    arguments = tuple(type_name(argument, depth + 1) for argument in given)
    return None if path in (("var",), ("dynamic",)) else TypeName(path, node.start_byte, arguments)


def type_variables(declaration: Node) -> TypeVariables:
    names = (part.child_by_field_name("name") for part in parts_of(child_of(declaration, "type_parameter_list")))
    variables: TypeVariables = dict.fromkeys(map(text_of, names))
    for clause in declaration.children:
        if clause.type == "type_parameter_constraints_clause" and (parts := parts_of(clause)):
            bounds = (type_name(constraint.child_by_field_name("type")) for constraint in parts[1:])
            variables[text_of(parts[0])] = next(filter(None, bounds), None)
    return variables


def parameters_of(parameter_list: Node) -> Iterator[tuple[str, TypeName | None]]:
    """The grammar gives a `params` parameter no node of its own."""
    for holder in (*(part for part in parts_of(parameter_list) if part.type == "parameter"), parameter_list):
        if name := holder.child_by_field_name("name"):
            yield text_of(name), type_name(holder.child_by_field_name("type"))


def method_of(code: CodeFile, node: Node) -> Method:
    parameter_list = child_of(node, "parameter_list", "bracketed_parameter_list") or node
    parameters = [part for part in parts_of(parameter_list) if part.type == "parameter"]
    return Method(
        function_at(code, node.start_byte),
        tuple(written for _, written in parameters_of(parameter_list)),
        type_name(node.child_by_field_name("returns") or node.child_by_field_name("type")),
        type_variables(node),
        has_body=any(descendants(node, ("block", "arrow_expression_clause"))),
        is_variadic=parameter_list.child_by_field_name("name") is not None,
        optional_count=sum(child_of(parameter, "=") is not None for parameter in parameters),
        is_extension=bool(parameters) and "this" in modifiers_of(parameters[0]),
    )


def _read_member(code: CodeFile, members: Members, member: Node, declared: Class) -> None:
    name = text_of(member.child_by_field_name("name"))
    if member.type == "constructor_declaration" and "static" not in modifiers_of(member):
        members.methods.setdefault(CONSTRUCTOR, []).append(method_of(code, member))
    elif member.type in ("method_declaration", "indexer_declaration"):
        members.methods.setdefault(name or INDEXER, []).append(method_of(code, member))
    elif member.type == "enum_member_declaration":
        members.fields[name] = Field(TypeName((declared.name.rpartition(".")[2],), member.start_byte))
    elif variables := child_of(member, "variable_declaration"):
        written = type_name(variables.child_by_field_name("type"))
        for declarator in declarators_of(member):
            members.fields[text_of(declarator.child_by_field_name("name"))] = Field(written)
    elif member.type in FIELDS:
        is_constant = bool(declared.values.get(name)) and child_of(member, "arrow_expression_clause") is not None
        accessors = None if is_constant else function_at(code, member.start_byte)
        members.fields[name] = Field(type_name(member.child_by_field_name("type")), accessors=accessors)


def _read_readonly_fields(members: Members, declarations: list[Node]) -> None:
    """Only a declaration or a constructor can set one, so the class of its value may be evident."""
    values: dict[str, list[Node | None]] = {}
    for member in declarations:
        if member.type == "field_declaration" and "readonly" in modifiers_of(member):
            for declarator in declarators_of(member):
                value = value_of(declarator)
                values[text_of(declarator.child_by_field_name("name"))] = [value] if value else []
    for name, value in assigned_by_constructors(declarations if values else ()):
        if name in values:
            values[name].append(value)
    for name in values.keys() & members.fields.keys():
        members.fields[name] = members.fields[name]._replace(built=only_class_built(values[name], type_name))
