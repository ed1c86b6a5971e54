"""What a Go expression stands for, as far as declarations tell: a function, a package, or a value of some type."""

from __future__ import annotations

import posixpath
from functools import partial

from tree_sitter import Node

from bicameral.locator.languages.engine.calls import Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.go import lookup
from bicameral.locator.languages.go.locals import Local, Locals
from bicameral.locator.languages.go.nodes import declaration_of, declared_names
from bicameral.locator.languages.go.packages import (
    build_of,
    files_declaring,
    folder_of,
    imported_files,
    is_same_package,
    package_files,
)
from bicameral.locator.languages.go.things import (
    OUTSIDE,
    PREDECLARED,
    Elements,
    Functions,
    Leaves,
    Meaning,
    Package,
    TypeName,
    Value,
)
from bicameral.locator.languages.shared.memo import Memo
from bicameral.locator.languages.shared.nodes import child_of, descendants, first_part, operator_of, parts_of, text_of

_MAX_DEPTH = 48
_MAX_TYPES = 64  # searched for one member
_NAMES = ("identifier", "type_identifier", "package_identifier")
_WRAPPED_TYPES = ("pointer_type", "parenthesized_type", "generic_type", "type_elem")


class Meanings:
    """Serves one question about one file, since it holds nodes."""

    def __init__(self, files: Files, caller: CodeFile) -> None:
        self._files = files
        self._caller = caller
        self._known = Memo[Meaning](_MAX_DEPTH, too_deep=None, in_circle=None)
        self._package_names: dict[tuple[str, str], Meaning] = {}
        self.locals = Locals()

    def of(self, code: CodeFile, node: Node | None) -> Meaning:
        return node and self._known.answer((code.path, node), partial(self._evaluate, code, node))

    def underlying(self, meaning: Meaning) -> Meaning:
        """A value with its type spelled out, past names and pointers."""
        for _ in range(_MAX_TYPES):
            if not isinstance(meaning, Value):
                return meaning
            named = self._type_of(meaning)
            if not isinstance(named, TypeName):
                return named
            meaning = _value(named.code, named.spec.child_by_field_name("type"))
        return None

    def _evaluate(self, code: CodeFile, node: Node) -> Meaning:
        kind, field = node.type, node.child_by_field_name
        if kind in _NAMES:
            local = self.locals.declaration_of(code, node)
            return self._of_local(code, local) if local else self._in_file(code, text_of(node))
        if kind == "selector_expression":
            return self._member(self.of(code, field("operand")), text_of(field("field")))
        if kind == "qualified_type":
            return self._member(self._imported(code, text_of(field("package"))), text_of(field("name")))
        if kind == "call_expression":
            return self._result(code, node, 0)
        if kind == "type_conversion_expression":  # or a generic function's call, which looks the same
            named = self.of(code, field("type"))
            return self._returned(named, 0) if isinstance(named, Functions) else _value(code, field("type"))
        if kind in ("composite_literal", "type_assertion_expression"):
            return _value(code, field("type"))
        if kind == "func_literal":
            return Value(code, node)
        if kind == "index_expression":
            operand = self.of(code, field("operand"))
            return operand if isinstance(operand, (Functions, TypeName)) else self._element(operand)
        if kind == "unary_expression":
            operand = self.of(code, field("operand"))
            return self._element(operand) if operator_of(node) == "<-" else operand
        if kind in ("parenthesized_expression", "slice_expression", "generic_type", "type_instantiation_expression"):
            return self.of(code, first_part(node))
        if kind == "binary_expression" and operator_of(node) in ("+", "-", "*", "/", "%", "|", "&", "^", "&^"):
            sides = [self.of(code, side) for side in parts_of(node)]
            return next((side for side in sides if side is not OUTSIDE), OUTSIDE)
        return OUTSIDE if kind.endswith(("_literal", "_type")) else None

    def _of_local(self, code: CodeFile, local: Local) -> Meaning:
        node = local.declaration
        field = node.child_by_field_name
        if node.type in ("type_spec", "type_alias"):
            return TypeName(code, node)
        if node.type in ("type_parameter_declaration", "type_arguments"):
            return None
        if node.type == "variadic_parameter_declaration":
            element = _value(code, field("type"))
            return element and Elements(element)
        if node.type in ("type_case", "default_case"):
            types = [each for each in node.children_by_field_name("type") if each.is_named]
            switched = node.parent and node.parent.child_by_field_name("value")
            return Value(code, types[0]) if len(types) == 1 else self.of(code, switched)
        if node.type == "range_clause":
            return self._ranged(self.of(code, field("right")), local.position)
        return self._of_variable(code, node, local.position)

    def _of_variable(self, code: CodeFile, declaration: Node, position: int) -> Meaning:
        while declaration.type == "const_spec" and not declaration.child_by_field_name("value"):
            if declaration.prev_named_sibling is None:
                return None
            declaration = declaration.prev_named_sibling  # it repeats the constant above
            while declaration.type == "comment" and declaration.prev_named_sibling:
                declaration = declaration.prev_named_sibling
        field = declaration.child_by_field_name
        if declared := field("type"):
            return Value(code, declared)
        right = field("value") or field("right")
        values = parts_of(right) if right is None or right.type == "expression_list" else [right]
        if len(values) == 1 and position and values[0].type == "call_expression":
            return self._result(code, values[0], position)
        return self.of(code, values[position]) if position < len(values) else None

    def _in_file(self, code: CodeFile, name: str) -> Meaning:
        """A name that no function declares."""
        if (code.path, name) not in self._package_names:
            self._package_names[code.path, name] = self._look_up(code, name)
        return self._package_names[code.path, name]

    def _look_up(self, code: CodeFile, name: str) -> Meaning:
        if code.symbols_named(name):
            return self._declared_in([code], name)
        if package := self._imported(code, name):
            return package
        candidates = package_files(self._files, code, name)
        imports = lookup.declarations_of(code).imports
        folders = [folder_of(self._files, code, path) for alias, path in imports if alias == "."]
        for folder in folders:
            if folder is not None and name[:1].isupper():
                candidates += imported_files(self._files, folder)
        if owners := files_declaring(candidates, name):
            return self._declared_in(owners, name)
        return OUTSIDE if name in PREDECLARED or (None in folders and name[:1].isupper()) else None

    def _imported(self, code: CodeFile, name: str) -> Meaning:
        path = lookup.import_named(self._files, code, name)
        if path is None:
            return None
        folder = folder_of(self._files, code, path)
        return OUTSIDE if folder is None else Package(folder)

    def _declared_in(self, owners: list[CodeFile], name: str) -> Meaning:
        owners = [code for code in owners if build_of(code) == build_of(self._caller)] or owners
        found = [Function(code, symbol) for code in owners for symbol in code.symbols_named(name)]
        if functions := tuple(each for each in found if each.symbol.kind in ("function", "method")):
            return Functions(functions)
        if not found:
            return None
        code, symbol = found[0]
        name_node = code.name_node(symbol)
        spec = name_node and name_node.parent
        if spec is None or symbol.kind == "class":
            return spec and TypeName(code, spec)
        names = [text_of(each) for each in declared_names(spec)]
        return self._of_variable(code, spec, names.index(name)) if name in names else None

    def _member(self, owner: Meaning, name: str) -> Meaning:
        if isinstance(owner, Package):
            return self._declared_in(files_declaring(imported_files(self._files, owner.folder), name), name)
        if isinstance(owner, TypeName):
            owner = _value(owner.code, owner.spec.child_by_field_name("name"))
        if not isinstance(owner, Value):
            return OUTSIDE if owner is OUTSIDE else None
        # Breadth first: the member that is embedded least deeply wins.
        queue, fallback = [owner], None
        for count, value in enumerate(queue):
            if count > _MAX_TYPES:
                return None
            if methods := self._methods(value, name):
                return methods
            shape = self.underlying(value)
            if shape is OUTSIDE:
                fallback = OUTSIDE
            elif isinstance(shape, Value):
                member, embedded = _member_of_type(shape, name)
                if member:
                    return member
                queue += embedded
        return fallback

    def _methods(self, value: Value, name: str) -> Meaning:
        named = self._type_of(value)
        for _ in range(_MAX_TYPES):
            if not isinstance(named, TypeName) or named.spec.type != "type_alias":
                break
            aliased = _value(named.code, named.spec.child_by_field_name("type"))
            named = aliased and self._type_of(aliased)
        if not isinstance(named, TypeName) or child_of(named.spec, "interface_type"):
            return None
        if (declaration := named.spec.parent) and declaration.parent != named.code.root:
            return None  # a function's own type has no methods
        dotted = f"{text_of(named.spec.child_by_field_name('name'))}.{name}"
        if named.code.symbols_named(dotted):
            return self._declared_in([named.code], dotted)
        is_neighbour = posixpath.dirname(self._caller.path) == posixpath.dirname(named.code.path)
        reader = self._caller if is_neighbour and is_same_package(self._caller, named.code) else named.code
        return self._declared_in(files_declaring(package_files(self._files, reader, name), dotted), dotted)

    def _type_of(self, value: Value) -> Meaning:
        """The declaration of a value's type if that has a name, and otherwise the value."""
        code, node = value
        while node.type in _WRAPPED_TYPES and (parts := parts_of(node)):
            node = parts[0]
        if node.type not in (*_NAMES, "qualified_type", "selector_expression"):
            return Value(code, node)
        named = self.of(code, node)
        return named if isinstance(named, (TypeName, Leaves)) else None

    def _result(self, code: CodeFile, call: Node, position: int) -> Meaning:
        function = call.child_by_field_name("function")
        callee = self.of(code, function)
        if callee is OUTSIDE and function and function.type == "identifier":
            first = first_part(call.child_by_field_name("arguments"))
            if text_of(function) in ("new", "make"):
                return _value(code, first)
            if text_of(function) in ("append", "min", "max"):
                return self.of(code, first)
        return self._returned(callee, position)

    def _returned(self, callee: Meaning, position: int) -> Meaning:
        if isinstance(callee, TypeName):  # a conversion
            return _value(callee.code, callee.spec.child_by_field_name("name"))
        if isinstance(callee, Functions):
            callee = _value(callee.targets[0].code, declaration_of(*callee.targets[0]))
        signature = self.underlying(callee)
        if not isinstance(signature, Value):
            return OUTSIDE if signature is OUTSIDE else None
        result = signature.node.child_by_field_name("result")
        types = [result]
        if result and result.type == "parameter_list":
            types = [
                each.child_by_field_name("type") for each in parts_of(result) for _ in declared_names(each) or [each]
            ]
        return _value(signature.code, types[position]) if position < len(types) else None

    def _element(self, container: Meaning) -> Meaning:
        shape = self.underlying(container)
        if isinstance(shape, Value):
            field = shape.node.child_by_field_name
            return _value(shape.code, field("element") or field("value"))
        return shape.element if isinstance(shape, Elements) else OUTSIDE if shape is OUTSIDE else None

    def _ranged(self, container: Meaning, position: int) -> Meaning:
        shape = self.underlying(container)
        if position or not isinstance(shape, Value) or shape.node.type == "channel_type":
            return self._element(shape) if position or not isinstance(shape, Elements) else OUTSIDE
        return _value(shape.code, shape.node.child_by_field_name("key"))


def _value(code: CodeFile, node: Node | None) -> Value | None:
    return Value(code, node) if node else None


def _member_of_type(shape: Value, name: str) -> tuple[Value | None, list[Value]]:
    """A struct's field or an interface's method, or else the types that it embeds."""
    code, node = shape
    members = parts_of(node if node.type == "interface_type" else child_of(node, "field_declaration_list"))
    embedded = []
    for member in members:
        names = [text_of(each) for each in member.children_by_field_name("name")]
        value = Value(code, member.child_by_field_name("type") or member)
        if not names:
            embedded.append(value)
            names = [text_of(next(descendants(value.node, ("type_identifier",)), None))]
        if name in names:
            return value, []
    return None, embedded
