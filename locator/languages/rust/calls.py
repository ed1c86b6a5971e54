"""Finds the calls in Rust code, from the types that its declarations and patterns give."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.calls import Call, Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.language import Definition, Language, Outside
from bicameral.locator.languages.rust import library
from bicameral.locator.languages.rust.imports import Path
from bicameral.locator.languages.rust.items import items_of, type_name
from bicameral.locator.languages.rust.lookup import FunctionLookup
from bicameral.locator.languages.rust.macros import as_expressions
from bicameral.locator.languages.rust.signatures import (
    BOUNDS,
    TUPLE,
    function_symbol,
    path_of,
    signature_at,
    signature_of,
    written_type,
)
from bicameral.locator.languages.rust.types import DERIVED_METHODS, Bindings, Method, Type, Types, unless_involved
from bicameral.locator.languages.shared.call_sites import calls_that_leave, receiver_text
from bicameral.locator.languages.shared.members import TypeName
from bicameral.locator.languages.shared.memo import Memo
from bicameral.locator.languages.shared.nodes import child_of, descendants, parts_of, text_of
from bicameral.locator.model import Symbol

_MAX_DEPTH = 40
_PATHS = ("identifier", "scoped_identifier", "generic_function")
_GENERIC_ITEMS = ("impl_item", "trait_item", "function_item")
SCOPES = ("block", "function_item", "closure_expression", "match_arm", "if_expression", "while_expression")
_HOLDING_VALUES = ("arguments", "array_expression", "tuple_expression")
_WITHOUT_CALLS = ("attribute_item", "inner_attribute_item", "use_declaration", "macro_definition", "token_tree")
_QUOTING_MACROS = ("stringify", "cfg", "quote", "quote_spanned", "parse_quote")
_TRANSPARENT = ("parenthesized_expression", "reference_expression", "await_expression", "unary_expression")
_AROUND_A_CALL = ("expression_statement", "return_expression", "await_expression", "try_expression")

_LazyType = Callable[[], Type | None]


class _Local(NamedTuple):
    start_byte: int  # of where it can be seen
    end_byte: int
    type: _LazyType


class RustCalls:
    """Answers one question about one file."""

    def __init__(self, language: Language, files: Files, code: CodeFile) -> None:
        self._language = language
        self._code = code
        self._types = Types(files)
        self._locals: dict[str, list[_Local]] = {}
        self._generic_items: list[Node] = []  # outer before inner
        self._bindings: dict[int, Bindings] = {}
        self._known = Memo[Type | None](_MAX_DEPTH, too_deep=None, in_circle=None)
        self._calls: list[Call] = []
        self._closure_ends: set[int] = set()  # of each `let` that puts a closure in the bytes asked about

    def between(self, start_byte: int, end_byte: int) -> list[Call]:
        ancestors = ancestors_at(self._code.root, start_byte, end_byte)
        top = next((node for node in ancestors if node.type == "function_item"), ancestors[-1])
        self._generic_items = [node for node in ancestors[: ancestors.index(top)] if node.type in _GENERIC_ITEMS]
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
            self._declare(node, scope)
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

    def _declare(self, node: Node, scope: Node) -> None:
        kind, field = node.type, node.child_by_field_name
        if kind in _GENERIC_ITEMS:
            self._generic_items.append(node)
        elif kind in ("let_declaration", "let_condition", "parameter"):
            declared = field("type")
            source = partial(self._written, declared) if declared else partial(self._type_of, field("value"))
            last = scope.child_by_field_name("consequence") or scope
            self._bind(field("pattern"), node.end_byte, last.end_byte, source)
        elif kind == "for_expression" and (body := field("body")):
            self._bind(field("pattern"), *body.byte_range, lambda: library.element_of(self._type_of(field("value"))))
        elif kind == "match_expression":
            for arm in parts_of(field("body")):
                if pattern := arm.child_by_field_name("pattern"):
                    self._bind(pattern.child(0), *arm.byte_range, partial(self._type_of, field("value")))
        elif kind == "closure_parameters":
            for pattern in parts_of(node):
                if pattern.type != "parameter":
                    self._bind(pattern, node.end_byte, scope.end_byte, partial(self._visited_by, scope))

    def _bind(self, pattern: Node | None, start_byte: int, end_byte: int, source: _LazyType, depth: int = 0) -> None:
        if pattern is None or depth > _MAX_DEPTH or pattern.type == "scoped_identifier":
            return
        if pattern.type in ("identifier", "shorthand_field_identifier"):
            self._locals.setdefault(text_of(pattern), []).append(_Local(start_byte, end_byte, source))
        named = pattern.child_by_field_name("type")
        parts = [part for part in pattern.children if part != named and (part.is_named or part.type == "_")]
        is_in_place = True
        for index, part in enumerate(part for part in parts if "comment" not in part.type):
            is_in_place &= part.type != "remaining_field_pattern"
            inner, inner_source = part, source
            if part.type == "field_pattern":
                name = part.child_by_field_name("name") or part
                inner = part.child_by_field_name("pattern") or name
                inner_source = partial(self._part_of, source, named, text_of(name))
            elif pattern.type in ("tuple_pattern", "tuple_struct_pattern", "slice_pattern"):
                inner_source = partial(self._part_of, source, named, str(index) if is_in_place else "")
            self._bind(inner, start_byte, end_byte, inner_source, depth + 1)

    def _part_of(self, source: _LazyType, named: Node | None, key: str) -> Type | None:
        """A field of a value that a pattern takes apart."""
        path = path_of(named) if named else ()
        if path in (("Some",), ("Ok",), ("Err",)):
            whole = source()
            is_fallible = whole is not None and whole.name in library.FALLIBLE
            return whole.argument(int(path == ("Err",))) if whole and is_fallible else unless_involved([whole])
        whole = source() or (self._built_by(path, named.start_byte) if named else None)
        is_enum = whole is not None and (signature := whole.signature) is not None and signature.kind == "enum_item"
        return self._types.field(whole, f"{path[-1]}::{key}" if is_enum and path else key)

    def _visited_by(self, closure: Node) -> Type | None:
        """The parameter of a closure that is passed to an iterator or an option."""
        call = closure.parent.parent if closure.parent else None
        method = call.child_by_field_name("function") if call else None
        if method is None or text_of(method.child_by_field_name("field")) not in library.VISITING:
            return None
        return library.element_of(self._type_of(method.child_by_field_name("value")))

    def _type_of(self, node: Node | None) -> Type | None:
        return node and self._known.answer(node, partial(self._evaluate, node))

    def _evaluate(self, node: Node) -> Type | None:
        """It notes the call that the node makes, if any."""
        kind, field, parts = node.type, node.child_by_field_name, parts_of(node)
        match kind:
            case "self":
                return self._bindings_at(node.start_byte).get("Self")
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
                return self._built_by(path_of(name), name.start_byte)
            case "type_cast_expression":
                return self._written(field("type"))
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
        if local := self._local(name):
            return local.type()
        path = path_of(name)
        if path[-1].islower():
            self._note(name, self._functions(name)[0], is_doubtful=False)
            return None
        return self._built_by(path, name.start_byte) or self._types.of_constant(self._code, name.start_byte, path)

    def _call(self, function: Node, arguments: list[Type | None]) -> Type | None:
        given = [self._written(each) for each in parts_of(function.child_by_field_name("type_arguments"))]
        function = function.children[0] if function.type == "generic_function" else function
        if function.type == "field_expression":
            return self._call_method(function, arguments, given)
        if function.type not in _PATHS:
            return None
        if local := self._local(function):
            if local.start_byte not in self._closure_ends:
                self._calls.append(Call(*function.byte_range, ()))
            return None
        path = path_of(function)
        if path[-1][:1].isupper():
            return self._built_by(path, function.start_byte) or library.result_of_function(path, arguments)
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
            owner = self._written(qualifier)
            return self._types.methods(owner, path[-1], self._code) if owner else [], owner
        found = self._types.look_up(FunctionLookup, self._code, name.start_byte, path)
        items = (each for each in found if isinstance(each, Definition))
        return [Method(item.code, (item.start_byte, item.end_byte), {}) for item in items], None

    def _is_outside(self, name: Node, owner: Type | None) -> bool:
        """Of a path whose function wasn't found."""
        if owner:
            return _is_foreign(owner)
        path = path_of(name)
        if path[0] in ("crate", "super", "self") or path[0] in self._bindings_at(name.start_byte):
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

    def _built_by(self, path: Path, position: int) -> Type | None:
        """The repository's type that a path names, or names a variant of."""
        may_be_variant = len(path[-1]) == 1 or not path[-1].isupper()
        for candidate in (path, path[:-1] if may_be_variant else ()):
            written = TypeName(candidate, position) if candidate else None
            named = self._types.resolve(self._code, written, self._bindings_at(position))
            if named and named.code:
                return named
        return None

    def _written(self, node: Node | None) -> Type | None:
        return node and self._types.resolve(self._code, written_type(node), self._bindings_at(node.start_byte))

    def _local(self, name: Node) -> _Local | None:
        # In a pattern, `None` looks like a variable.
        namesakes = [] if text_of(name)[:1].isupper() else self._locals.get(text_of(name), [])
        seen = (local for local in namesakes if local.start_byte <= name.start_byte < local.end_byte)
        return max(seen, key=lambda local: local.start_byte, default=None)

    def _bindings_at(self, position: int) -> Bindings:
        """What `Self` and the type variables stand for."""
        bindings: Bindings = {}
        for item in self._generic_items:
            if item.start_byte <= position < item.end_byte:
                if item.id not in self._bindings:
                    self._bindings[item.id] = self._bindings_inside(item, bindings)
                bindings = self._bindings[item.id]
        return bindings

    def _bindings_inside(self, item: Node, outer: Bindings) -> Bindings:
        signature = signature_of(item) if item.type == "function_item" else signature_at(self._code, item.byte_range)
        bindings = self._types.with_bounds(self._code, signature.variables, outer)
        if item.type == "impl_item":
            bindings["Self"] = self._types.resolve(self._code, signature.type, bindings)
        elif item.type == "trait_item":
            bindings["Self"] = Type(text_of(item.child_by_field_name("name")), (), self._code, item.byte_range)
        return bindings


def is_wrapper(code: CodeFile, symbol: Symbol) -> bool:
    name = code.name_node(symbol)
    function = name.parent if name else None
    parts = parts_of(function.child_by_field_name("body")) if function and function.type == "function_item" else []
    while len(parts) == 1 and (parts[0].type in _AROUND_A_CALL or _is_call_of(parts[0], "Ok")):
        parts = parts_of(parts[0].child_by_field_name("arguments") or parts[0])
    if len(parts) != 1 or parts[0].type != "call_expression":
        return False
    logic = ("call_expression", "closure_expression", "block", "match_expression")
    inner = [node for part in parts[0].children for node in descendants(part, logic)]
    is_building = path_of(parts[0].children[0])[-1][:1].isupper()
    return not is_building and all(map(_is_conversion, inner))


def _is_call_of(node: Node, name: str) -> bool:
    return node.type == "call_expression" and text_of(node.children[0]) == name


def _is_conversion(node: Node) -> bool:
    """`path.as_ref()` only passes `path` on."""
    method = node.children[0]
    if node.type != "call_expression" or method.type != "field_expression":
        return False
    is_plain = not any(descendants(method, ("call_expression",)))
    return is_plain and text_of(method.children[-1]) in ("clone", "into", "as_ref", "as_str", "to_owned", "to_string")


def _is_foreign(owner: Type) -> bool:
    if owner.name == BOUNDS:
        return all(trait is not None and trait.code is None for trait in owner.arguments)
    return owner.code is None


def _targets(methods: list[Method]) -> tuple[Function, ...]:
    """A trait's method that has no body is no target."""
    with_bodies = (each for each in methods if signature_at(each.code, each.extent).kind == "function_item")
    found = ((code, function_symbol(code, extent)) for code, extent, _ in with_bodies)
    return tuple(dict.fromkeys(Function(code, symbol) for code, symbol in found if symbol))
