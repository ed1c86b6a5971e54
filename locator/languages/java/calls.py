"""What Java's declarations and expressions mean for finding calls."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.java.library import JDK
from bicameral.locator.languages.java.members import array_of, local_class, parameter_of, type_name, type_variables
from bicameral.locator.languages.java.rules import CLASSES, FUNCTIONS
from bicameral.locator.languages.shared.class_calls import ClassCalls, Invocation, Local, Meaning, Qualifier
from bicameral.locator.languages.shared.class_types import OUTSIDE, Type
from bicameral.locator.languages.shared.classes import ClassPart
from bicameral.locator.languages.shared.library import LAMBDA, NULL
from bicameral.locator.languages.shared.members import ARRAY
from bicameral.locator.languages.shared.nodes import child_of, descendants, parts_of, text_of, without_parentheses
from bicameral.locator.model import Symbol

_CALLS = frozenset({"method_invocation", "object_creation_expression", "explicit_constructor_invocation"})
_EVIDENT = {
    **dict.fromkeys(("true", "false", "instanceof_expression"), Type("boolean")),
    "string_literal": Type("String"),
    "character_literal": Type("char"),
    "null_literal": NULL,
    "lambda_expression": LAMBDA,
}
_ACCESSOR = re.compile(r"(get|is|set)([A-Z])(\w*)")


class JavaCalls(ClassCalls):
    library = JDK
    members = FUNCTIONS | {"field_declaration", "constant_declaration", "enum_constant", "block"}
    scopes = (
        FUNCTIONS
        | {"block", "constructor_body", "for_statement", "enhanced_for_statement", "catch_clause"}
        | {"switch_block", "switch_rule", "try_with_resources_statement", "record_declaration"}
    )
    sites = _CALLS | {"method_reference"}
    lambdas = frozenset({"lambda_expression"})

    def declare(self, node: Node, scope: Node) -> Iterator[Local]:
        kind, field = node.type, node.child_by_field_name
        seen = node.start_byte, scope.end_byte
        if kind == "local_variable_declaration":
            for declarator in node.children_by_field_name("declarator"):
                name, value = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
                yield Local(text_of(name), *seen, array_of(type_name(field("type")), declarator), value)
        elif kind in ("formal_parameter", "spread_parameter") and scope.type != "record_declaration":
            parameter, declared = parameter_of(node)
            yield Local(parameter, *seen, declared)
        elif kind == "lambda_expression" and (parameters := field("parameters")):
            for index, name in enumerate(parts_of(parameters) or [parameters]):
                if name.type == "identifier":
                    yield Local(text_of(name), *seen, of_lambda=(node, index))
        elif kind == "enhanced_for_statement" and (body := field("body")):
            yield Local(text_of(field("name")), *body.byte_range, type_name(field("type")), collection=field("value"))
        elif kind in ("resource", "instanceof_expression") and field("name"):
            yield Local(text_of(field("name")), *seen, type_name(field("type") or field("right")), field("value"))
        elif kind in ("type_pattern", "record_pattern_component") and len(parts := parts_of(node)) > 1:
            yield Local(text_of(parts[-1]), *seen, type_name(parts[-2]))
        elif kind == "catch_formal_parameter":
            caught = parts_of(child_of(node, "catch_type"))
            yield Local(text_of(field("name")), *seen, type_name(caught[0]) if len(caught) == 1 else None)
        elif kind in FUNCTIONS and field("type_parameters"):
            self.type_variables.append((node, type_variables(node)))
        elif self._is_local_class(node):
            self.types.local_classes.append(ClassPart(self.code, local_class(node)))

    def evaluate(self, node: Node) -> Meaning:
        kind, field = node.type, node.child_by_field_name
        match kind:
            case "identifier":
                return self.variable(node)
            case "this":
                return self.own_type(node)
            case "super":
                return self.superclass(node)
            case "field_access" if name := field("field"):
                return self._named_class(field("object")) if name.type == "this" else self.member(field("object"), name)
            case "method_invocation" if invocation := _invocation(node):
                return self.invoke(invocation)
            case "method_reference":
                return self._reference(node)
            case "object_creation_expression" if written := field("type"):
                built = self.construct(self.resolve(type_name(written)), _name_bytes(written), _arguments(node))
                body = child_of(node, "class_body")
                return self.types.own_type(ClassPart(self.code, local_class(body))) if body else built
            case "explicit_constructor_invocation" if keyword := field("constructor"):
                return self.construct(self.type_of(keyword), keyword.byte_range, _arguments(node))
            case "generic_type" | "scoped_type_identifier" | "type_identifier" | "array_type":
                named = self.resolve(type_name(node))
                return named and Qualifier((named.name,), named)
        return self._value(node)

    def holders_of(self, invocation: Invocation) -> list[Type]:
        """`Outer.super.run()` is the superclass's method, and `Task.super.run()` the interface's."""
        receiver = invocation.receiver
        holders = super().holders_of(invocation)
        keyword = child_of(receiver.parent, "super") if receiver else None
        if holders and keyword and keyword != receiver and not self.types.is_interface(holders[0]):
            return self.types.bases_of(holders[0])[:1]
        return holders

    def invocation_taking(self, argument: Node) -> Invocation | None:
        call = argument.parent.parent if argument.parent else None
        return _invocation(call) if call and call.type == "method_invocation" else None

    def static_imports(self, name: str) -> Iterable[Type]:
        lookup = self.types.lookup
        imports = [each for each in lookup.declarations_of(self.code).imports if each.is_static]
        paths = [each.path[:-1] for each in imports if each.name == name]
        for path in paths or [each.path for each in imports if each.name == "*"]:
            found = lookup.class_at(self.code, path)
            yield Type(path[-1], tuple(found)) if found else OUTSIDE

    def unlisted_method(self, receiver: Type | None, invocation: Invocation) -> tuple[bool, Type | None]:
        """An enum's own methods, and the accessors that Lombok writes."""
        name = text_of(invocation.name)
        if receiver is None or not receiver.parts:
            return False, None
        if name in ("name", "ordinal", "compareTo"):
            kinds = {self.types.members_of(part).kind for each in self.types.lineage(receiver) for part in each.parts}
            return "enum_declaration" in kinds, Type("String" if name == "name" else "int")
        accessor = _ACCESSOR.fullmatch(name)
        found = self.types.field(receiver, accessor[2].lower() + accessor[3]) if accessor else None
        return (True, None if name.startswith("set") else found[2]) if found else (False, None)

    def _value(self, node: Node) -> Type | None:
        """Of an expression that is no name and no call."""
        kind, field = node.type, node.child_by_field_name
        match kind:
            case "parenthesized_expression" | "unary_expression" | "update_expression" if parts := parts_of(node):
                return self.type_of(parts[0])
            case "assignment_expression":
                return self.type_of(field("left"))
            case "cast_expression":
                return self.resolve(type_name(field("type")))
            case "ternary_expression":
                return self.either(field("consequence"), field("alternative"))
            case "array_access":
                return self.element_of(self.type_of(field("array")))
            case "array_creation_expression":
                is_flat = len(node.children_by_field_name("dimensions")) == 1
                return Type(ARRAY, (), (self.resolve(type_name(field("type"))) if is_flat else None,))
            case "class_literal":
                return Type("Class", (), (self.resolve(type_name(node.child(0))),))
            case "binary_expression":
                return self.operation(node, "boolean", "String")
        if kind.endswith("integer_literal"):
            return Type("long" if text_of(node)[-1:] in ("l", "L") else "int")
        if kind.endswith("floating_point_literal"):
            return Type("float" if text_of(node)[-1:] in ("f", "F") else "double")
        return _EVIDENT.get(kind)

    def _reference(self, node: Node) -> Type:
        receiver, name = node.children[0], node.children[-1]
        if name.type != "new":
            return self.pass_on(node, Invocation(receiver, name, None))
        self.construct(self._named_class(receiver), _name_bytes(receiver), None)
        return LAMBDA

    def _named_class(self, name: Node | None) -> Type | None:
        return self.resolve(type_name(name))

    def _is_local_class(self, node: Node) -> bool:
        if node.type == "class_body":
            return node.parent is not None and node.parent.type not in CLASSES
        if node.type not in CLASSES:
            return False
        return all(each.start_byte != node.start_byte for each in self.types.lookup.declarations_of(self.code).classes)


def is_wrapper(code: CodeFile, symbol: Symbol) -> bool:
    """An overload that passes a call on to its namesake may work out the missing arguments with calls of its own."""
    function = code.root.descendant_for_byte_range(symbol.start_byte, symbol.end_byte)
    statements = parts_of(function.child_by_field_name("body")) if function and function.type in FUNCTIONS else []
    if len(statements) != 1:
        return False
    call = statements[0]
    if call.type in ("return_statement", "expression_statement") and (parts := parts_of(call)):
        call = without_parentheses(parts[0])
    if call.type not in _CALLS:
        return False
    is_to_namesake = call.type == "explicit_constructor_invocation" or (
        text_of(call.child_by_field_name("name")) == symbol.own_name
        and text_of(call.child_by_field_name("object")) in ("", "this")
    )
    logic = {"lambda_expression", "class_body", "switch_expression", *(() if is_to_namesake else _CALLS)}
    return not any(next(descendants(part, logic), None) for part in call.children)


def _invocation(node: Node) -> Invocation | None:
    name = node.child_by_field_name("name")
    type_arguments = [type_name(part) for part in parts_of(node.child_by_field_name("type_arguments"))]
    return name and Invocation(node.child_by_field_name("object"), name, _arguments(node), type_arguments)


def _arguments(call: Node) -> list[Node]:
    return parts_of(call.child_by_field_name("arguments"))


def _name_bytes(written: Node) -> tuple[int, int]:
    """Of a type, without its arguments."""
    return (written.children[0] if written.type == "generic_type" else written).byte_range
