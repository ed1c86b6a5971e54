"""Finds the calls in Java or C#. A language says what each kind of node means, in terms of what is here."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.calls import Call, Function
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.shared.call_sites import calls_that_leave, receiver_text
from bicameral.locator.languages.shared.class_types import OUTSIDE, ClassTypes, Overload, Type, with_built
from bicameral.locator.languages.shared.classes import Path
from bicameral.locator.languages.shared.library import LAMBDA, Library, sequence_of, unless_involved
from bicameral.locator.languages.shared.members import CONSTRUCTOR, TypeName, TypeVariables
from bicameral.locator.languages.shared.memo import Memo
from bicameral.locator.languages.shared.nodes import operator_of, text_of
from bicameral.locator.languages.shared.overloads import Overloads

_TESTS = ("==", "!=", "<", ">", "<=", ">=", "&&", "||")
_MAX_DEPTH = 40
_MAX_PATH_LENGTH = 12


class Qualifier(NamedTuple):
    """The name of a class, or of a package, where a value might have stood."""

    path: Path
    type: Type


Meaning = Type | Qualifier | None


class Local(NamedTuple):
    name: str
    start_byte: int  # of where it can be seen
    end_byte: int
    type: TypeName | None = None
    value: Node | None = None
    collection: Node | None = None  # that a loop takes it from
    of_lambda: tuple[Node, int] | None = None  # with its place among the parameters


class Invocation(NamedTuple):
    receiver: Node | None
    name: Node
    arguments: list[Node] | None  # None where the method is passed on
    type_arguments: Sequence[TypeName | None] = ()


class ClassCalls(ABC):
    """Answers one question about one file."""

    library: Library
    members: Collection[str]  # the nodes that a local's scope can't reach beyond
    scopes: Collection[str]
    sites: Collection[str]  # the nodes that may be calls
    lambdas: Collection[str]

    def __init__(self, types: ClassTypes, code: CodeFile) -> None:
        self.types = types
        self.code = code
        self.overloads = Overloads(types, self.library)
        self.type_variables: list[tuple[Node, TypeVariables]] = []  # of generic functions
        self._locals: dict[str, list[Local]] = {}
        self._assigned: set[str] = set()
        self._meanings = Memo[Meaning](_MAX_DEPTH, too_deep=None, in_circle=None)
        self._passed_results: dict[int, Type | None] = {}
        self._calls: list[Call] = []

    @abstractmethod
    def declare(self, node: Node, scope: Node) -> Iterable[Local]:
        """The locals that one node declares. It also notes local classes and type variables."""

    @abstractmethod
    def evaluate(self, node: Node) -> Meaning:
        """What an expression stands for. It notes the call that the node makes, if any."""

    @abstractmethod
    def invocation_taking(self, argument: Node) -> Invocation | None: ...

    @abstractmethod
    def static_imports(self, name: str) -> Iterable[Type]:
        """The classes whose member of this name could be used without them."""

    def unlisted_method(self, receiver: Type | None, invocation: Invocation) -> tuple[bool, Type | None]:
        """Whether a method that no class body declares is accounted for, and what it returns."""
        return False, None

    def holder_of_locals(self, ancestors: list[Node]) -> Node:
        return next((node for node in ancestors if node.type in self.members), ancestors[-1])

    def between(self, start_byte: int, end_byte: int) -> list[Call]:
        top = self.holder_of_locals(ancestors_at(self.code.root, start_byte, end_byte))
        sites = [node for node in self._read(top) if node.start_byte < end_byte and start_byte < node.end_byte]
        # From the inside out, so that each link of a long chain finds the one before it worked out.
        for node in sorted(sites, key=lambda node: (node.end_byte, -node.start_byte)):
            self.meaning_of(node)
        return calls_that_leave(self._calls, self.code, start_byte, end_byte)

    def meaning_of(self, node: Node | None) -> Meaning:
        return node and self._meanings.answer(node.id, partial(self.evaluate, node))

    def type_of(self, node: Node | None) -> Type | None:
        meaning = self.meaning_of(node)
        if isinstance(meaning, Qualifier):  # in a value's place, it is a constant or an inherited field from outside
            return OUTSIDE if len(meaning.path) > 1 else None
        return meaning

    def resolve(self, written: TypeName | None) -> Type | None:
        bindings: dict[str, Type | None] = {}
        for function, variables in self.type_variables:
            if written and function.start_byte <= written.position < function.end_byte:
                bindings |= self.types.bounds(self.code, variables)
        return self.types.resolve(self.code, written, bindings)

    def own_type(self, node: Node) -> Type | None:
        return next(iter(self.types.around(self.code, node.start_byte)), None)

    def superclass(self, node: Node) -> Type:
        own = self.own_type(node)
        bases = self.types.bases_of(own) if own else []
        return bases[0] if bases and not self.types.is_interface(bases[0]) else OUTSIDE

    def local_named(self, name: Node) -> Local | None:
        namesakes = reversed(self._locals.get(text_of(name), ()))
        return next((local for local in namesakes if local.start_byte <= name.start_byte < local.end_byte), None)

    def variable(self, name: Node) -> Meaning:
        """What a bare name stands for."""
        local = self.local_named(name)
        for holder in self.types.around(self.code, name.start_byte):
            if local and holder.parts[0].declared.start_byte <= local.start_byte:
                break
            if self.types.field(holder, text_of(name)):
                return self._read_field(holder, name, None)
        if local:
            return self._type_of_local(local)
        for holder in self.static_imports(text_of(name)):
            if self.types.field(holder, text_of(name)):
                return self._read_field(holder, name, None)
        return self._qualifier((text_of(name),), name)

    def member(self, receiver: Node | None, name: Node) -> Meaning:
        """`receiver.name`, where it isn't called."""
        meaning = self.meaning_of(receiver)
        holder = meaning.type if isinstance(meaning, Qualifier) else meaning
        if holder and self.types.field(holder, text_of(name)):
            return self._read_field(holder, name, receiver)
        if isinstance(meaning, Qualifier):
            return self._qualifier((*meaning.path, text_of(name)), name)
        outside = self.types.outside_bases(holder) if holder else []
        return self.library.result_of(outside[0], text_of(name), ()) if outside else None

    def element_of(self, collection: Type | None) -> Type | None:
        outside = self.types.outside_bases(collection) if collection else []
        elements = (self.library.element_of(base) for base in outside if base.arguments)
        return next(filter(None, elements), None) or unless_involved([collection])

    def either(self, first: Node | None, second: Node | None) -> Type | None:
        one, other = self.type_of(first), self.type_of(second)
        return one._replace(built=None) if one and other and one.identity == other.identity else None

    def operation(self, node: Node, truth: str, text: str) -> Type | None:
        """Of a binary expression, given the language's names for two types."""
        if operator_of(node) in _TESTS:
            return Type(truth)
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if any(side and side.name == text for side in map(self.type_of, (right, left))):
            return Type(text)
        same = self.either(left, right)
        return same if same and same.name in ("int", "long", "double") else None

    def invoke(self, invocation: Invocation) -> Type | None:
        """Notes the call, and gives the type of its result."""
        name = text_of(invocation.name)
        arguments = self.argument_types(invocation.arguments)
        holders = self.holders_of(invocation)
        for holder in holders:
            methods = self.types.methods(holder, name)
            if chosen := self.overloads.choose(methods, arguments):
                if arguments and self.types.outside_bases(holder) and self.overloads.fits_none(chosen, arguments):
                    self.note(invocation, ())  # it may be an overload that the outside base declares
                    return None
                return self.call(chosen, invocation, arguments)
            if name in self.library.root_methods:
                return self.library.result_of(OUTSIDE, name, [holder])
            if methods:  # they hide those of the classes further out
                break
        is_accounted_for, result = self.unlisted_method(holders[0] if holders else None, invocation)
        if is_accounted_for:
            return result
        outside = [base for holder in holders for base in self.types.outside_bases(holder)]
        if not outside:
            self.note(invocation, ())
            return Type(self.library.results[name]) if name in self.library.results else None
        if name in self.library.mapping and self.library.is_sequence(outside[0]) and invocation.arguments:
            return sequence_of(self._result_of_passed(invocation.arguments[0]))
        given = [*(arguments or ()), *map(self.resolve, invocation.type_arguments)]
        return self.library.result_of(outside[0], name, given)

    def holders_of(self, invocation: Invocation) -> list[Type]:
        """The types to look for a method in, in order."""
        if invocation.receiver is None:
            around = self.types.around(self.code, invocation.name.start_byte)
            return [*around, *self.static_imports(text_of(invocation.name))]
        meaning = self.meaning_of(invocation.receiver)
        if isinstance(meaning, Qualifier):
            return [meaning.type]
        return [meaning.built or meaning] if meaning else []

    def pass_on(self, node: Node, invocation: Invocation) -> Type:
        self._passed_results[node.id] = self.invoke(invocation)
        return LAMBDA

    def construct(self, built: Type | None, name_bytes: tuple[int, int], arguments: list[Node] | None) -> Type | None:
        if built and (constructors := self.types.declared_methods(built, CONSTRUCTOR)):
            chosen = self.overloads.choose(constructors, self.argument_types(arguments))
            # With none chosen, a generator such as Lombok writes it.
            if targets := _functions(chosen):
                self.add(Call(*name_bytes, targets))
        return built

    def argument_types(self, arguments: list[Node] | None) -> list[Type | None] | None:
        return None if arguments is None else [self.type_of(argument) for argument in arguments]

    def call(self, chosen: list[Overload], invocation: Invocation, arguments: list[Type | None] | None) -> Type | None:
        if any(overload.method.symbol for overload in chosen):
            self.note(invocation, _functions(chosen))
        results = [self._result_of(overload, invocation, arguments or []) for overload in chosen]
        return results[0] if len({result and result.identity for result in results}) == 1 else None

    def note(self, invocation: Invocation, targets: tuple[Function, ...]) -> None:
        receiver, name = invocation.receiver, invocation.name
        if receiver and isinstance(self.meaning_of(receiver), Qualifier):
            self.add(Call(receiver.start_byte, name.end_byte, targets))
        else:
            self.add(Call(*name.byte_range, targets, receiver_text(receiver)))

    def add(self, call: Call) -> None:
        self._calls.append(call)

    def _read(self, top: Node) -> list[Node]:
        """Notes what is declared and assigned, and gives the nodes that may be calls."""
        sites, pending = [], [(top, top)]
        while pending:
            node, scope = pending.pop()
            kind = node.type
            if kind in self.sites:
                sites.append(node)
            if kind == "assignment_expression":
                self._assigned.add(text_of(node.child(0)))
            if node.child_count:
                scope = node if kind in self.scopes else scope
                for local in self.declare(node, scope):
                    self._locals.setdefault(local.name, []).append(local)
                pending += [(child, scope) for child in reversed(node.named_children)]
        return sites

    def _qualifier(self, path: Path, name: Node) -> Qualifier | None:
        if len(path) > _MAX_PATH_LENGTH:
            return None
        named = self.resolve(TypeName(path, name.start_byte)) if path[-1][:1].isupper() else OUTSIDE
        return Qualifier(path, named) if named else None

    def _read_field(self, holder: Type, name: Node, receiver: Node | None) -> Type | None:
        found = self.types.field(holder.built or holder, text_of(name)) or self.types.field(holder, text_of(name))
        if found is None:
            return None
        code, field, field_type = found
        if field.accessors:
            self.note(Invocation(receiver, name, []), (Function(code, field.accessors),))
        return field_type

    def _type_of_local(self, local: Local) -> Type | None:
        is_reassigned = local.name in self._assigned
        if local.type:
            declared = self.resolve(local.type)
            is_built = local.value is not None and local.value.type == "object_creation_expression"
            return with_built(declared, self.type_of(local.value)) if is_built and not is_reassigned else declared
        if local.collection:
            return self.element_of(self.type_of(local.collection))
        if local.of_lambda:
            return self._type_of_lambda_parameter(*local.of_lambda)
        inferred = self.type_of(local.value)
        return inferred._replace(built=None) if inferred and is_reassigned else inferred

    def _type_of_lambda_parameter(self, function: Node, index: int) -> Type | None:
        invocation = self.invocation_taking(function)
        if invocation is None or invocation.arguments is None or function not in invocation.arguments:
            return None
        name, library = text_of(invocation.name), self.library
        for holder in self.holders_of(invocation):
            if methods := self.types.methods(holder, name):
                chosen = self.overloads.choose(methods, self.argument_types(invocation.arguments))
                parameters = self.overloads.parameters_of(chosen[0]) if len(chosen) == 1 else []
                place = invocation.arguments.index(function)
                return self._parameter_of(parameters[place], index) if place < len(parameters) else None
            if invocation.receiver and name in library.visiting:
                if holder.name in library.maps and name in library.visiting_pairs:
                    return holder.argument(index)
                return self.element_of(holder) if index == 0 else None
        return None

    def _parameter_of(self, function_type: Type | None, index: int) -> Type | None:
        if function_type is None or not function_type.parts:
            is_known = function_type is not None and function_type.name in self.library.functions
            return function_type.argument(index) if function_type and is_known else None
        names = self.types.members_of(function_type.parts[0]).methods
        methods = (overload for name in names for overload in self.types.declared_methods(function_type, name))
        abstract = [overload for overload in methods if not overload.method.has_body]
        parameters = self.overloads.parameters_of(abstract[0]) if len(abstract) == 1 else []
        return parameters[index] if index < len(parameters) else None

    def _result_of_passed(self, function: Node) -> Type | None:
        if function.type in self.lambdas:
            return self.type_of(function.child_by_field_name("body"))
        return self._passed_results.get(function.id)

    def _result_of(self, overload: Overload, invocation: Invocation, arguments: list[Type | None]) -> Type | None:
        owner, code, method = overload
        bindings = self.types.bindings_of(owner) | self.types.bounds(code, method.variables)
        for parameter, argument in zip(method.parameters, arguments, strict=False):
            if parameter and argument and method.variables:
                # `T`, or `Class<T>`.
                pairs = zip(parameter.arguments, argument.arguments, strict=False)
                for written, given in [(parameter, argument), *(pairs if parameter.path[-1] == argument.name else ())]:
                    if written and given and given.parts and written.path[0] in method.variables:
                        bindings[written.path[0]] = given._replace(built=None)
        bindings |= zip(method.variables, map(self.resolve, invocation.type_arguments), strict=False)
        return self.types.resolve(code, method.returns, bindings)


def _functions(chosen: list[Overload]) -> tuple[Function, ...]:
    return tuple(Function(code, method.symbol) for _, code, method in chosen if method.symbol and method.has_body)
