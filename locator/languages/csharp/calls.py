"""What C#'s declarations and expressions mean for finding calls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from tree_sitter import Node

from bicameral.locator.languages.csharp.expressions import (
    ACCESSES,
    CALLS,
    LAMBDAS,
    arguments_of,
    initialised_by,
    invocation_of,
    is_value,
    values_in,
)
from bicameral.locator.languages.csharp.library import DOT_NET
from bicameral.locator.languages.csharp.lookup import CSharpLookup
from bicameral.locator.languages.csharp.members import (
    FIELDS,
    INDEXER,
    CSharpTypes,
    method_of,
    parameters_of,
    type_name,
    type_variables,
)
from bicameral.locator.languages.csharp.nodes import value_of
from bicameral.locator.languages.csharp.rules import CLASSES, FUNCTIONS, METHODS
from bicameral.locator.languages.engine.calls import Call
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.shared.class_calls import ClassCalls, Invocation, Local, Meaning, Qualifier
from bicameral.locator.languages.shared.class_types import OUTSIDE, Overload, Type
from bicameral.locator.languages.shared.library import LAMBDA, NULL
from bicameral.locator.languages.shared.nodes import ancestor_of, child_of, operator_of, parts_of, text_of
from bicameral.locator.languages.shared.overloads import Fit

_PATTERNS = ("declaration_pattern", "recursive_pattern", "declaration_expression", "catch_declaration", "from_clause")
_UNTYPED = ("parenthesized_variable_designation", "tuple_pattern", "var_pattern", "let_clause", "join_into_clause")
_EVIDENT = {
    **dict.fromkeys(("boolean_literal", "is_pattern_expression", "is_expression"), Type("bool")),
    **dict.fromkeys(LAMBDAS, LAMBDA),
    "interpolated_string_expression": Type("string"),
    "character_literal": Type("char"),
    "null_literal": NULL,
    "typeof_expression": Type("Type"),
}
_NUMBER_SUFFIXES = {"l": "long", "f": "float", "m": "decimal", "u": "uint"}


class CSharpCalls(ClassCalls):
    library = DOT_NET
    members = frozenset({*METHODS, *FIELDS, "global_statement"})
    scopes = (
        FUNCTIONS
        | CLASSES
        | {"block", "for_statement", "foreach_statement", "using_statement", "catch_clause", "switch_body"}
        | {"switch_expression_arm", "query_expression", *FIELDS}
    )
    sites = CALLS | {*ACCESSES, "identifier", "element_access_expression", "primary_constructor_base_type"}
    lambdas = LAMBDAS

    def __init__(self, files: Files, code: CodeFile) -> None:
        self._lookup = CSharpLookup(files)
        self._local_functions: dict[str, list[tuple[Node, Node]]] = {}  # each with its scope
        super().__init__(CSharpTypes(self._lookup), code)

    def holder_of_locals(self, ancestors: list[Node]) -> Node:
        """A file's top-level statements are one function."""
        top = super().holder_of_locals(ancestors)
        return ancestors[0] if top.type == "global_statement" else top

    def declare(self, node: Node, scope: Node) -> Iterator[Local]:
        kind, field = node.type, node.child_by_field_name
        seen = node.start_byte, scope.end_byte
        if kind == "variable_declaration" and scope.type not in FIELDS:
            for declarator in parts_of(node)[1:]:
                name = text_of(declarator.child_by_field_name("name"))
                yield Local(name, *seen, type_name(field("type")), value_of(declarator))
        elif kind in ("parameter_list", "bracketed_parameter_list") and scope.type not in CLASSES:
            for index, (name, written) in enumerate(parameters_of(node)):
                yield Local(name, *seen, written, of_lambda=(scope, index))
        elif kind == "lambda_expression" and (parameter := child_of(node, "implicit_parameter")):
            yield Local(text_of(parameter), *seen, of_lambda=(node, 0))
        elif kind == "foreach_statement" and (body := field("body")):
            yield Local(text_of(field("left")), *body.byte_range, type_name(field("type")), collection=field("right"))
        elif kind in _PATTERNS and field("name"):
            collection = node.children[-1] if kind == "from_clause" else None
            yield Local(text_of(field("name")), *seen, type_name(field("type")), collection=collection)
        elif kind in _UNTYPED:
            yield from (Local(text_of(name), *seen) for name in node.children_by_field_name("name"))
        elif kind == "accessor_list" and scope.type in FIELDS:
            yield Local("value", *seen, type_name(scope.child_by_field_name("type")))
        if kind in FUNCTIONS and child_of(node, "type_parameter_list"):
            self.type_variables.append((node, type_variables(node)))
        if kind == "local_function_statement" and (holder := node.parent):
            holder = self.code.root if holder.type == "global_statement" else holder
            self._local_functions.setdefault(text_of(field("name")), []).append((node, holder))

    def evaluate(self, node: Node) -> Meaning:
        kind, field = node.type, node.child_by_field_name
        match kind:
            case "identifier" | "member_access_expression" | "member_binding_expression":
                return self._named(node) if is_value(node) else None
            case "this" | "this_expression":
                return self.own_type(node)
            case "base" | "base_expression":
                return self.superclass(node)
            case "generic_name" | "predefined_type" | "qualified_name" | "alias_qualified_name":
                written = type_name(node)
                named = self.resolve(written)
                return Qualifier(written.path, named) if written and named else None
            case "invocation_expression":
                return self._invoke(node)
            case "object_creation_expression" | "primary_constructor_base_type" if name := field("type"):
                return self.construct(self.resolve(type_name(name)), _name_bytes(name), arguments_of(node))
            case "implicit_object_creation_expression":
                if (built := self._expected_type(node)) is None:
                    self.add(Call(*node.children[0].byte_range, ()))
                return self.construct(built, node.children[0].byte_range, arguments_of(node))
            case "constructor_initializer" if keyword := child_of(node, "this", "base"):
                return self.construct(self.type_of(keyword), keyword.byte_range, arguments_of(node))
            case "element_access_expression":
                return self._index(node)
        return self._value(node)

    def invocation_taking(self, argument: Node) -> Invocation | None:
        call = argument.parent.parent.parent if argument.parent and argument.parent.parent else None
        is_call = call is not None and call.type == "invocation_expression"
        return invocation_of(call.children[0], arguments_of(call)) if call and is_call else None

    def static_imports(self, name: str) -> Iterable[Type]:
        return self._static_imports

    @cached_property
    def _static_imports(self) -> list[Type]:
        paths = (each.path for each in self._lookup.declarations_of(self.code).imports if each.is_static)
        classes = ((path[-1], self._lookup.class_at(self.code, path)) for path in paths)
        return [Type(name, tuple(parts)) if parts else OUTSIDE for name, parts in classes]

    def unlisted_method(self, receiver: Type | None, invocation: Invocation) -> tuple[bool, Type | None]:
        """A delegate in a field, or an extension method."""
        name = text_of(invocation.name)
        if receiver and self.types.field(receiver, name):
            self.note(invocation, ())
            return True, None
        value = self.meaning_of(invocation.receiver)
        if not isinstance(value, Type):
            return False, None
        fits = [
            (overload, self._extends(overload, value))
            for part in self._lookup.classes_extending(self.code, name)
            for overload in self.types.declared_methods(Type(part.declared.name, (part,)), name)
            if overload.method.is_extension
        ]
        given = self.argument_types(invocation.arguments)
        arguments = None if given is None else [value, *given]
        if chosen := self.overloads.choose([overload for overload, fit in fits if isinstance(fit, int)], arguments):
            return True, self.call(chosen, invocation, arguments)
        if is_possible := any(fit is Fit.PERHAPS for _, fit in fits):
            self.note(invocation, ())
        return is_possible, None

    def _extends(self, overload: Overload, value: Type) -> int | Fit:
        method = overload.method
        extended = self.overloads.parameters_of(overload)[0]
        if extended is None and (written := method.parameters[0]) and written.path[0] in method.variables:
            if (bound := method.variables[written.path[0]]) is None:
                return 0
            extended = self.types.resolve(overload.code, bound, {})
        if extended and extended.name == "IEnumerable" and self.library.is_sequence(value):
            element = extended.argument(0)
            return self.overloads.distance(value.argument(0), element) if element else 0
        return self.overloads.distance(value, extended)

    def _named(self, node: Node) -> Meaning:
        """A variable, a property, a class, or a method that is passed on."""
        invocation = invocation_of(node, None)
        if invocation is None:
            return None
        receiver, name = invocation.receiver, invocation.name
        if receiver is None and (initialised := initialised_by(node)):
            return self.member(initialised, name)
        if receiver is None and self.local_named(name):
            return self.variable(name)
        if receiver is None and (local_function := self._local_function(name)):
            self.call([local_function], invocation, None)
            return LAMBDA
        if any(self.types.methods(holder, text_of(name)) for holder in self.holders_of(invocation)):
            return self.pass_on(node, invocation)
        return self.member(receiver, name) if receiver else self.variable(name)

    def _invoke(self, node: Node) -> Type | None:
        invocation = invocation_of(node.children[0], arguments_of(node))
        if invocation is None:
            return None
        if invocation.receiver is None:
            if text_of(invocation.name) == "nameof":
                return Type("string")
            if self.local_named(invocation.name):
                self.note(invocation, ())
                return None
            if local_function := self._local_function(invocation.name):
                return self.call([local_function], invocation, self.argument_types(invocation.arguments))
        return self.invoke(invocation)

    def _local_function(self, name: Node) -> Overload | None:
        namesakes = self._local_functions.get(text_of(name), [])
        seen = [(node, scope) for node, scope in namesakes if scope.start_byte <= name.start_byte < scope.end_byte]
        nearest = max(seen, key=lambda pair: pair[1].start_byte, default=None)
        return Overload(OUTSIDE, self.code, method_of(self.code, nearest[0])) if nearest else None

    def _index(self, node: Node) -> Type | None:
        receiver, subscript = node.child_by_field_name("expression"), node.child_by_field_name("subscript")
        holder = self.type_of(receiver)
        if holder is None or subscript is None:
            return None
        invocation = Invocation(receiver, subscript.children[0], values_in(subscript))
        arguments = self.argument_types(invocation.arguments)
        chosen = self.overloads.choose(self.types.methods(holder, INDEXER), arguments)
        if chosen:
            return self.call(chosen, invocation, arguments)
        return next(filter(None, map(self.library.item_of, self.types.outside_bases(holder))), None)

    def _expected_type(self, creation: Node) -> Type | None:
        """Of a `new()` that doesn't say."""
        holder = creation.parent
        if holder and holder.type == "assignment_expression":
            assigned = self.type_of(holder.child_by_field_name("left"))
            return assigned and assigned._replace(built=None)
        if holder and holder.type in ("variable_declarator", "arrow_expression_clause"):
            holder = holder.parent
        elif holder and holder.type == "return_statement":
            holder = ancestor_of(holder, (*FUNCTIONS, *FIELDS))
        elif holder and holder.type != "property_declaration":
            return None
        written = holder and (holder.child_by_field_name("returns") or holder.child_by_field_name("type"))
        expected = self.resolve(type_name(written))
        return expected.argument(0) if expected and expected.name == "Task" else expected

    def _value(self, node: Node) -> Type | None:
        """Of an expression that is no name and no call."""
        kind, field, parts = node.type, node.child_by_field_name, parts_of(node)
        match kind:
            case "parenthesized_expression" | "postfix_unary_expression" | "prefix_unary_expression" if parts:
                return self.type_of(parts[0])
            case "assignment_expression" | "with_expression":
                return self.type_of(node.children[0])
            case "conditional_access_expression":
                return self.type_of(node.children[-1])
            case "await_expression":
                return self.element_of(self.type_of(node.children[-1]))
            case "cast_expression" | "array_creation_expression" | "declaration_expression" | "as_expression":
                return self.resolve(type_name(field("type") or field("right")))
            case "conditional_expression":
                return self.either(field("consequence"), field("alternative"))
            case "binary_expression" if operator_of(node) == "??":
                is_thrown = parts[-1].type == "throw_expression"
                return self.type_of(field("left")) if is_thrown else self.either(field("left"), field("right"))
            case "binary_expression":
                return self.operation(node, "bool", "string")
            case "integer_literal" | "real_literal":
                text = text_of(node).lower()
                usual = "int" if kind == "integer_literal" else "double"
                return Type(usual if text.startswith("0x") else _NUMBER_SUFFIXES.get(text[-1:], usual))
        return Type("string") if kind.endswith("string_literal") else _EVIDENT.get(kind)


def _name_bytes(written: Node) -> tuple[int, int]:
    """Of a type, without its arguments."""
    arguments = child_of(written.child_by_field_name("name") or written, "type_argument_list")
    return written.start_byte, arguments.start_byte if arguments else written.end_byte
