"""What C#'s declarations and expressions mean for finding calls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from tree_sitter import Node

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
    value_of,
)
from bicameral.locator.languages.csharp.rules import CLASSES, FUNCTIONS, METHODS
from bicameral.locator.languages.engine.calls import Call
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.shared.class_calls import ClassCalls, Invocation, Local, Meaning, Qualifier
from bicameral.locator.languages.shared.class_types import OUTSIDE, Overload, Type
from bicameral.locator.languages.shared.library import LAMBDA, NULL
from bicameral.locator.languages.shared.nodes import (
    ancestor_of,
    child_of,
    descendants,
    operator_of,
    parts_of,
    text_of,
    without_parentheses,
)
from bicameral.locator.languages.shared.overloads import Fit
from bicameral.locator.model import Symbol

_CREATIONS = ("object_creation_expression", "implicit_object_creation_expression")
_CALLS = frozenset({"invocation_expression", "constructor_initializer", *_CREATIONS})
_ACCESSES = ("member_access_expression", "member_binding_expression")
_LAMBDAS = frozenset({"lambda_expression", "anonymous_method_expression"})
_PATTERNS = ("declaration_pattern", "recursive_pattern", "declaration_expression", "catch_declaration", "from_clause")
_UNTYPED = ("parenthesized_variable_designation", "tuple_pattern", "var_pattern", "let_clause", "join_into_clause")
_HOLDING_VALUES = frozenset(
    {"argument", "arrow_expression_clause", "return_statement", "yield_statement", "variable_declarator"}
    | {"interpolation", "if_statement", "while_statement", "do_statement", "switch_statement", "foreach_statement"}
    | {"throw_statement", "switch_expression_arm", "when_clause", "where_clause", "select_clause", "lock_statement"}
)
_EVIDENT = {
    **dict.fromkeys(("boolean_literal", "is_pattern_expression", "is_expression"), Type("bool")),
    **dict.fromkeys(_LAMBDAS, LAMBDA),
    "interpolated_string_expression": Type("string"),
    "character_literal": Type("char"),
    "null_literal": NULL,
    "typeof_expression": Type("Type"),
}
_MAX_WORDS_IN_NAMEOF = 4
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
    sites = _CALLS | {*_ACCESSES, "identifier", "element_access_expression", "primary_constructor_base_type"}
    lambdas = _LAMBDAS

    def __init__(self, files: Files, code: CodeFile) -> None:
        self._lookup = CSharpLookup(files)
        self._local_functions: dict[str, list[tuple[Node, Node]]] = {}  # each with its scope
        self._static_imports: list[Type] | None = None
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
                return self._named(node) if _is_value(node) else None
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
                return self.construct(self.resolve(type_name(name)), _name_bytes(name), _arguments(node))
            case "implicit_object_creation_expression":
                if (built := self._expected_type(node)) is None:
                    self.add(Call(*node.children[0].byte_range, ()))
                return self.construct(built, node.children[0].byte_range, _arguments(node))
            case "constructor_initializer" if keyword := child_of(node, "this", "base"):
                return self.construct(self.type_of(keyword), keyword.byte_range, _arguments(node))
            case "element_access_expression":
                return self._index(node)
        return self._value(node)

    def invocation_taking(self, argument: Node) -> Invocation | None:
        call = argument.parent.parent.parent if argument.parent and argument.parent.parent else None
        is_call = call is not None and call.type == "invocation_expression"
        return _invocation(call.children[0], _arguments(call)) if call and is_call else None

    def static_imports(self, name: str) -> Iterable[Type]:
        if self._static_imports is None:
            self._static_imports = []
            for each in self._lookup.declarations_of(self.code).imports:
                if each.is_static:
                    found, rest = self._lookup.qualified(self.code, each.path)
                    found = self._lookup.nested(found, ".".join(rest)) if found and rest else found
                    self._static_imports.append(Type(each.path[-1], tuple(found)) if found else OUTSIDE)
        return self._static_imports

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
        invocation = _invocation(node, None)
        if invocation is None:
            return None
        receiver, name = invocation.receiver, invocation.name
        if receiver is None and (initialised := _initialised_by(node)):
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
        invocation = _invocation(node.children[0], _arguments(node))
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
        invocation = Invocation(receiver, subscript.children[0], _values_in(subscript))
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


def is_wrapper(code: CodeFile, symbol: Symbol) -> bool:
    """An overload that passes a call on to its namesake may work out the missing arguments with calls of its own."""
    function = code.root.descendant_for_byte_range(symbol.start_byte, symbol.end_byte)
    if function is None or symbol.kind not in ("function", "method"):
        return False
    bodies = descendants(function, ("block", "arrow_expression_clause", "constructor_initializer"))
    statements = [each for body in bodies for each in ([body] if body.type in _CALLS else parts_of(body))]
    if len(statements) != 1:
        return False
    call = _without_waiting(statements[0])
    if call.type not in _CALLS:
        return False
    invocation = _invocation(call.children[0], None) if call.type == "invocation_expression" else None
    is_to_namesake = call.type == "constructor_initializer" or (
        invocation is not None
        and text_of(invocation.name) == symbol.own_name
        and text_of(invocation.receiver) in ("", "this")
    )
    logic = {*_LAMBDAS, "switch_expression", "query_expression", *(() if is_to_namesake else _CALLS)}
    return not any(next(descendants(part, logic), None) for part in call.children)


def _without_waiting(node: Node) -> Node:
    while node.type in ("return_statement", "expression_statement", "await_expression") and (parts := parts_of(node)):
        node = without_parentheses(parts[0])
    invocation = _invocation(node.children[0], None) if node.type == "invocation_expression" else None
    is_configured = invocation is not None and text_of(invocation.name) == "ConfigureAwait"
    return invocation.receiver if is_configured and invocation and invocation.receiver else node


def _invocation(function: Node, arguments: list[Node] | None) -> Invocation | None:
    receiver, name = None, function
    if function.type in _ACCESSES:
        receiver = function.child_by_field_name("expression") or _tested_for_null(function)
        name = function.child_by_field_name("name") or function
    if name.type == "generic_name":
        given = parts_of(child_of(name, "type_argument_list"))
        return Invocation(receiver, name.children[0], arguments, [type_name(each) for each in given])
    return Invocation(receiver, name, arguments) if name.type == "identifier" else None


def _tested_for_null(binding: Node) -> Node:
    """The `a` of `a?.b`."""
    node = binding
    while holder := node.parent:
        if holder.type == "conditional_access_expression" and holder.children[0] != node:
            return holder.children[0]
        node = holder
    return binding


def _initialised_by(name: Node) -> Node | None:
    """The `new Cart { Size = 1 }` around `Size`."""
    assignment = name.parent
    if assignment is None or assignment.type != "assignment_expression" or assignment.children[0] != name:
        return None
    holder = assignment.parent
    return holder.parent if holder and holder.type == "initializer_expression" else None


def _is_value(node: Node) -> bool:
    """Whether a name is read here, and not declared, called or used as a type."""
    holder = node.parent
    if holder is None or not (holder.type.endswith("_expression") or holder.type in _HOLDING_VALUES):
        return False
    if node in map(holder.child_by_field_name, ("name", "type", "function")):
        return False
    for _ in range(_MAX_WORDS_IN_NAMEOF):
        if holder and holder.type in _ACCESSES:
            holder = holder.parent
    call = holder.parent.parent if holder and holder.type == "argument" and holder.parent else None
    return call is None or text_of(call.child_by_field_name("function")) != "nameof"


def _arguments(call: Node) -> list[Node]:
    return _values_in(child_of(call, "argument_list"))


def _values_in(argument_list: Node | None) -> list[Node]:
    """A named argument may be out of its place, so it is left whole, and has no type."""
    return [
        each if each.child_by_field_name("name") else each.children[-1]
        for each in parts_of(argument_list)
        if each.child_count
    ]


def _name_bytes(written: Node) -> tuple[int, int]:
    """Of a type, without its arguments."""
    arguments = child_of(written.child_by_field_name("name") or written, "type_argument_list")
    return written.start_byte, arguments.start_byte if arguments else written.end_byte
