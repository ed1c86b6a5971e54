"""Reads the types, methods and fields that a Java class declares."""

from __future__ import annotations

from collections.abc import Iterable

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.java.lookup import bases_of
from bicameral.locator.languages.shared.class_types import ClassTypes
from bicameral.locator.languages.shared.classes import Class, ClassPart
from bicameral.locator.languages.shared.library import words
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
from bicameral.locator.languages.shared.nodes import child_of, compact, first_part, parts_of, text_of

ANNOTATIONS = ("annotation", "marker_annotation")
_ANONYMOUS = "(anonymous)"


class JavaTypes(ClassTypes):
    built_in = words("void boolean byte short char int long float double String Object Integer Long Boolean Double")

    def read_members(self, code: CodeFile, declared: Class) -> Members:
        node = code.root.descendant_for_byte_range(declared.start_byte, declared.end_byte) or code.root
        members = Members(node.type, type_variables(node), _bases(node), {}, {})
        body = node if node.type == "class_body" else node.child_by_field_name("body")
        own = TypeName((declared.name.rpartition(".")[2],), node.start_byte + 1)
        declarations = [*parts_of(body), *parts_of(child_of(body, "enum_body_declarations"))]
        for member in declarations:
            _read_member(code, members, member, own)
        _read_final_fields(members, declarations)
        if node.type == "record_declaration":
            _read_record(code, members, node)
        elif node.type == "enum_declaration":
            members.methods["values"] = [Method(None, (), TypeName((ARRAY,), 0, (own,)), {})]
            members.methods.setdefault("valueOf", []).append(Method(None, (TypeName(("String",), 0),), own, {}))
        return members

    def imported_class(self, code: CodeFile, name: str) -> list[ClassPart]:
        """`import shop.Order.*` brings in the classes inside `Order`."""
        for each in self.lookup.declarations_of(code).imports:
            if each.name == "*":
                found, rest = self.lookup.qualified(code, each.path)
                if found := found and self.lookup.nested(found, ".".join((*rest, name))):
                    return found
        return []


def type_name(node: Node | None, depth: int = 0) -> TypeName | None:
    """None for `var`, and for a wildcard that may be anything."""
    if node is None or depth > MAX_TYPE_NESTING:
        return None
    if node.type in ("wildcard", "annotated_type"):
        inner = [part for part in parts_of(node) if part.type not in (*ANNOTATIONS, "super")]
        return type_name(inner[-1], depth + 1) if inner else None
    if node.type == "array_type":
        return array_of(type_name(node.child_by_field_name("element"), depth + 1), node)
    path = tuple(compact(node, ("type_arguments", *ANNOTATIONS)).split("."))
    arguments = tuple(type_name(part, depth + 1) for part in parts_of(child_of(node, "type_arguments")))
    return None if path == ("var",) else TypeName(path, node.start_byte, arguments)


def array_of(element: TypeName | None, declaration: Node) -> TypeName | None:
    """With as many dimensions as the node gives it, which may be none."""
    for _ in range(min(text_of(child_of(declaration, "dimensions")).count("["), MAX_TYPE_NESTING)):
        element = TypeName((ARRAY,), declaration.start_byte, (element,))
    return element


def type_variables(declaration: Node) -> TypeVariables:
    return {
        text_of(child_of(variable, "type_identifier")): type_name(first_part(child_of(variable, "type_bound")))
        for variable in parts_of(declaration.child_by_field_name("type_parameters"))
    }


def parameter_of(node: Node) -> tuple[str, TypeName | None]:
    if node.type != "spread_parameter":
        return text_of(node.child_by_field_name("name")), array_of(type_name(node.child_by_field_name("type")), node)
    element = next((part for part in parts_of(node) if part.type != "modifiers"), None)
    name = (child_of(node, "variable_declarator") or node).child_by_field_name("name")
    return text_of(name), TypeName((ARRAY,), node.start_byte, (type_name(element),))


def local_class(node: Node) -> Class:
    """Of a declaration inside a function, or of the body of an anonymous class or an enum's constant."""
    return Class(text_of(node.child_by_field_name("name")) or _ANONYMOUS, "", *node.byte_range, [], {}, set())


def _bases(node: Node) -> list[TypeName]:
    written: Iterable[Node | None] = bases_of(node)
    if node.type == "class_body" and (holder := node.parent):
        enum = holder.parent.parent if holder.type == "enum_constant" and holder.parent else None
        written = [enum.child_by_field_name("name") if enum else holder.child_by_field_name("type")]
    return list(filter(None, map(type_name, written)))


def _method(code: CodeFile, node: Node, parameter_list: Node | None) -> Method:
    parameters = [part for part in parts_of(parameter_list) if part.type != "receiver_parameter"]
    return Method(
        function_at(code, node.start_byte),
        tuple(parameter_of(parameter)[1] for parameter in parameters),
        type_name(node.child_by_field_name("type")),
        type_variables(node),
        has_body=node.child_by_field_name("body") is not None,
        is_variadic=bool(parameters) and parameters[-1].type == "spread_parameter",
    )


def _read_member(code: CodeFile, members: Members, member: Node, own: TypeName) -> None:
    name = text_of(member.child_by_field_name("name"))
    if member.type in ("method_declaration", "constructor_declaration"):
        method = _method(code, member, member.child_by_field_name("parameters"))
        members.methods.setdefault(name if member.type == "method_declaration" else CONSTRUCTOR, []).append(method)
    elif member.type == "annotation_type_element_declaration":
        members.methods[name] = [Method(None, (), type_name(member.child_by_field_name("type")), {})]
    elif member.type == "enum_constant":
        body = member.child_by_field_name("body")
        members.fields[name] = Field(own, body and local_class(body))
    for declarator in member.children_by_field_name("declarator"):
        declared = array_of(type_name(member.child_by_field_name("type")), declarator)
        members.fields[text_of(declarator.child_by_field_name("name"))] = Field(declared)


def _read_final_fields(members: Members, declarations: list[Node]) -> None:
    """Only a declaration or a constructor can set one, so the class of its value may be evident."""
    values: dict[str, list[Node | None]] = {}
    for member in declarations:
        if member.type == "constant_declaration" or child_of(child_of(member, "modifiers"), "final"):
            for declarator in member.children_by_field_name("declarator"):
                value = declarator.child_by_field_name("value")
                values[text_of(declarator.child_by_field_name("name"))] = [value] if value else []
    unset = {name for name, given in values.items() if not given}
    for name, value in assigned_by_constructors(declarations if unset else ()):
        if name in unset:
            values[name].append(value)
    for name, given in values.items():
        bodies = [body for value in given if (body := child_of(value, "class_body"))]
        if not bodies:
            members.fields[name] = members.fields[name]._replace(built=only_class_built(given, type_name))
        elif len(given) == 1:
            members.fields[name] = members.fields[name]._replace(built=local_class(bodies[0]))


def _read_record(code: CodeFile, members: Members, record: Node) -> None:
    components = record.child_by_field_name("parameters")
    for name, declared in map(parameter_of, parts_of(components)):
        members.fields[name] = Field(declared)
        methods = members.methods.setdefault(name, [])
        if not any(method.accepts(0) for method in methods):
            methods.append(Method(None, (), declared, {}))
    compact_form = child_of(record.child_by_field_name("body"), "compact_constructor_declaration")
    members.methods.setdefault(CONSTRUCTOR, []).append(_method(code, compact_form or record, components))
