"""Finds the calls in Rust code, from the types that its declarations and patterns give."""

from __future__ import annotations

from functools import partial
from itertools import pairwise

from tree_sitter import Node

from bicameral.locator.languages.engine.calls import Call, Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.language import Definition, Language, Outside
from bicameral.locator.languages.rust import library
from bicameral.locator.languages.rust.imports import RELATIVE
from bicameral.locator.languages.rust.items import items_of, type_name
from bicameral.locator.languages.rust.locals import SCOPES, Locals
from bicameral.locator.languages.rust.lookup import FunctionLookup
from bicameral.locator.languages.rust.macros import as_expressions
from bicameral.locator.languages.rust.signatures import BOUNDS, TUPLE, function_symbol, path_of, signature_at
from bicameral.locator.languages.rust.type_scope import GENERIC_ITEMS, TypeScope
from bicameral.locator.languages.rust.types import DERIVED_METHODS, Method, Type, Types, unless_involved
from bicameral.locator.languages.shared.call_sites import calls_that_leave, receiver_text
from bicameral.locator.languages.shared.memo import Memo
from bicameral.locator.languages.shared.nodes import child_of, parts_of, text_of

_MAX_DEPTH = 40
_PATHS = ("identifier", "scoped_identifier", "generic_function")
_HOLDING_VALUES = (
    "arguments",
    "array_expression",
    "tuple_expression",
    "block",
    "return_expression",
    "assignment_expression",
)
_WITHOUT_CALLS = ("attribute_item", "inner_attribute_item", "use_declaration", "macro_definition", "token_tree")
_QUOTING_MACROS = ("stringify", "cfg", "quote", "quote_spanned", "parse_quote")
_TRANSPARENT = ("parenthesized_expression", "reference_expression", "await_expression", "unary_expression")


class RustCalls:
    """Answers one question about one file."""

    def __init__(self, language: Language, files: Files, code: CodeFile) -> None:
        self._language = language
        self._code = code
        self._types = Types(files)
        self._type_scope = TypeScope(self._types, code)
        self._locals = Locals(self._types, self._type_scope, self._type_of)
        self._known = Memo[Type | None](_MAX_DEPTH, too_deep=None, in_circle=None)
        self._calls: list[Call] = []
        self._closure_ends: set[int] = set()  # of each `let` that puts a closure in the bytes asked about

    def between(self, start_byte: int, end_byte: int) -> list[Call]:
        ancestors = ancestors_at(self._code.root, start_byte, end_byte)
        top = next((node for node in ancestors if node.type == "function_item"), ancestors[-1])
        outer = ancestors[: ancestors.index(top)]
        self._type_scope.generic_items += [node for node in outer if node.type in GENERIC_ITEMS]
        # From the inside out, so that each link of a long chain finds the one before it worked out.
        for node in sorted(self._read(top, start_byte, end_byte), key=lambda node: (node.end_byte, -node.start_byte)):
            self._type_of(node)
        return calls_that_leave(self._calls, self._code, start_byte, end_byte)

    def _read(self, top: Node, start_byte: int, end_byte: int) -> list[Node]:
        """Notes what is declared, and gives the nodes that may be calls."""
        sites, pending = [], [(top, top)]
        while pending:
            node, scope = pending.pop()
            kind, children = node.type, node.named_children
            if not children or kind in _WITHOUT_CALLS:
                continue
            if node.start_byte >= end_byte or (node.end_byte <= start_byte and kind == "function_item"):
                continue
            scope = node if kind in SCOPES else scope
            self._locals.declare(node, scope)
            if kind in GENERIC_ITEMS:
                self._type_scope.generic_items.append(node)
            if kind == "call_expression":
                sites.append(node)
            elif kind == "macro_invocation":
                children = self._macro_arguments(node)
            elif kind in _HOLDING_VALUES:
                sites += [child for child in children if child.type in _PATHS]
            elif (value := node.child_by_field_name("value")) and value.type in _PATHS:
                sites.append(value)
            elif value and value.type == "closure_expression" and start_byte <= value.start_byte:
                self._closure_ends.add(node.end_byte)
            pending += [(child, scope) for child in reversed(children)]
        return [node for node in sites if start_byte < node.end_byte]

    def _macro_arguments(self, macro: Node) -> list[Node]:
        """Where they aren't expressions, what looks like a call couldn't be followed."""
        tree = child_of(macro, "token_tree")
        if tree is None or type_name(macro.children[0]) in _QUOTING_MACROS:
            return []
        if array := as_expressions(self._language, self._code.data, tree):
            return [array]
        pending = [tree]
        while pending:
            for name, group in pairwise(pending.pop().children):
                if group.type == "token_tree":
                    pending.append(group)
                    if name.type == "identifier" and group.children[0].type == "(" and text_of(name).islower():
                        self._calls.append(Call(*name.byte_range, ()))
        return []

    def _type_of(self, node: Node | None) -> Type | None:
        return node and self._known.answer(node, partial(self._evaluate, node))

    def _evaluate(self, node: Node) -> Type | None:
        """It notes the call that the node makes, if any."""
        kind, field, parts = node.type, node.child_by_field_name, parts_of(node)
        match kind:
            case "self":
                return self._type_scope.bindings_at(node.start_byte).get("Self")
            case "identifier" | "scoped_identifier" | "generic_function":
                return self._path_value(node)
            case "call_expression":
                return self._call(node.children[0], [self._type_of(each) for each in parts_of(field("arguments"))])
            case "field_expression":
                return self._types.field(self._type_of(field("value")), text_of(field("field")))
            case "try_expression":
                tried = self._type_of(parts[0])
                return library.element_of(tried) if tried is None or tried.code is None else None
            case "index_expression":
                indexed = self._type_of(parts[0])
                return indexed if parts[-1].type == "range_expression" else library.item_of(indexed)
            case "struct_expression" if name := field("name"):
                return self._type_scope.built_by(path_of(name), name.start_byte)
            case "type_cast_expression":
                return self._type_scope.written(field("type"))
            case "tuple_expression":
                return Type(TUPLE, tuple(map(self._type_of, parts)))
            case "binary_expression" | "range_expression":
                return unless_involved(map(self._type_of, parts))
            case "macro_invocation":
                return {"format": Type("String"), "vec": Type("Vec", (None,))}.get(type_name(parts[0]))
        if kind in _TRANSPARENT and parts:
            return self._type_of(parts[-1])
        return Type("str" if "string" in kind else "") if kind.endswith("_literal") else None

    def _path_value(self, node: Node) -> Type | None:
        """A variable, a constant, a variant, or a function that is passed on."""
        name = node.children[0] if node.type == "generic_function" else node
        if local := self._locals.named(name):
            return local.type()
        path = path_of(name)
        if path[-1].islower():
            self._note(name, self._functions(name)[0], is_doubtful=False)
            return None
        return self._type_scope.built_by(path, name.start_byte) or self._types.of_constant(
            self._code, name.start_byte, path
        )

    def _call(self, function: Node, arguments: list[Type | None]) -> Type | None:
        given = [self._type_scope.written(each) for each in parts_of(function.child_by_field_name("type_arguments"))]
        function = function.children[0] if function.type == "generic_function" else function
        if function.type == "field_expression":
            return self._call_method(function, arguments, given)
        if function.type not in _PATHS:
            return None
        if local := self._locals.named(function):
            if local.start_byte not in self._closure_ends:
                self._calls.append(Call(*function.byte_range, ()))
            return None
        path = path_of(function)
        if path[-1][:1].isupper():
            return self._type_scope.built_by(path, function.start_byte) or library.result_of_function(path, arguments)
        methods, owner = self._functions(function)
        is_outside = self._is_outside(function, owner)
        self._note(function, methods, is_doubtful=not is_outside and path[-1] not in DERIVED_METHODS)
        if methods:
            return self._result_of(methods, given)
        if is_outside:
            return library.result_of_function(path, [*arguments, *given])
        return owner if path[-1] == "default" else None

    def _call_method(self, access: Node, arguments: list[Type | None], given: list[Type | None]) -> Type | None:
        receiver, name = access.children[0], access.children[-1]
        owner, word = self._type_of(receiver), text_of(name)
        methods = self._types.methods(owner, word, self._code) if owner else []
        is_outside = owner is not None and _is_foreign(owner)
        if methods or not (is_outside or word in DERIVED_METHODS):
            self._calls.append(Call(*name.byte_range, _targets(methods), receiver_text(receiver)))
        if methods:
            return self._result_of(methods, given)
        if owner and (is_outside or word in DERIVED_METHODS):
            return library.result_of_method(owner, word, [*arguments, *given])
        return None

    def _functions(self, name: Node) -> tuple[list[Method], Type | None]:
        """What a path may call, and the type that it starts with, if any."""
        path, qualifier = path_of(name), name.child_by_field_name("path")
        if qualifier and (qualifier.type == "bracketed_type" or not path[-2:][0].islower()):
            owner = self._type_scope.written(qualifier)
            return self._types.methods(owner, path[-1], self._code) if owner else [], owner
        found = self._types.look_up(FunctionLookup, self._code, name.start_byte, path)
        items = (each for each in found if isinstance(each, Definition))
        return [Method(item.code, (item.start_byte, item.end_byte), {}) for item in items], None

    def _is_outside(self, name: Node, owner: Type | None) -> bool:
        """Of a path whose function wasn't found."""
        if owner:
            return _is_foreign(owner)
        path = path_of(name)
        if path[0] in RELATIVE or path[0] in self._type_scope.bindings_at(name.start_byte):
            return False
        found = self._types.look_up(FunctionLookup, self._code, name.start_byte, path)
        is_named_here = any(
            path[0] in each.imports or path[0] in each.children for each in items_of(self._code).values()
        )
        return any(isinstance(each, Outside) for each in found) or not is_named_here

    def _note(self, name: Node, methods: list[Method], *, is_doubtful: bool) -> None:
        if methods or is_doubtful:
            # `Self` stays as it is when its function moves or is renamed.
            is_on_self = text_of(name.child_by_field_name("path")) == "Self"
            spelling = name.children[-1] if is_on_self else name
            self._calls.append(Call(*spelling.byte_range, _targets(methods), "Self" if is_on_self else ""))

    def _result_of(self, methods: list[Method], given: list[Type | None]) -> Type | None:
        results = []
        for code, extent, outer in methods:
            signature = signature_at(code, extent)
            chosen = dict(zip(signature.variables, given, strict=False))
            bindings = {**outer, **dict.fromkeys(signature.variables), **chosen}
            results.append(self._types.resolve(code, signature.type, bindings))
        return results[0] if len({result and result.identity for result in results}) == 1 else None


def _is_foreign(owner: Type) -> bool:
    if owner.name == BOUNDS:
        return all(trait is not None and trait.code is None for trait in owner.arguments)
    return owner.code is None


def _targets(methods: list[Method]) -> tuple[Function, ...]:
    """A trait's method that has no body is no target."""
    with_bodies = (each for each in methods if signature_at(each.code, each.extent).kind == "function_item")
    found = ((code, function_symbol(code, extent)) for code, extent, _ in with_bodies)
    return tuple(dict.fromkeys(Function(code, symbol) for code, symbol in found if symbol))
