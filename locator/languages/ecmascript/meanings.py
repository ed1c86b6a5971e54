"""Works out what a JavaScript or TypeScript expression stands for, from declarations and constructors alone."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from tree_sitter import Node

from bicameral.locator.languages.ecmascript import builtins
from bicameral.locator.languages.ecmascript.bindings import EVERYTHING, EXPORT, MODULE, Alias, Import, bindings_of
from bicameral.locator.languages.ecmascript.declarations import (
    SCOPES,
    SIGNATURES,
    TYPES,
    Path,
    Scope,
    assigned_path,
    scope_of,
)
from bicameral.locator.languages.ecmascript.members import CALLABLES, bases_of, has_word, is_getter, members_named
from bicameral.locator.languages.ecmascript.modules import find_module, is_package
from bicameral.locator.languages.ecmascript.nodes import (
    CLASSES,
    FIELDS,
    FUNCTIONS,
    bound_names,
    dotted_path,
    is_function,
    name_in,
    plain_value,
    required,
)
from bicameral.locator.languages.ecmascript.things import (
    CARRIER,
    OUTSIDE,
    UNKNOWN,
    Defined,
    Heir,
    Holder,
    Instance,
    Module,
    Opaque,
    Place,
    Thing,
    Things,
    is_known,
    is_outside,
)
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.shared.memo import Memo
from bicameral.locator.languages.shared.nodes import child_of, first_part, operator_of, parent_beyond, parts_of

NAMES = ("identifier", "shorthand_property_identifier", "type_identifier")
INVOKERS = ("bind", "call", "apply")

_MAX_DEPTH = 60
_MAX_THINGS = 24
_PARAMETERS = ("required_parameter", "optional_parameter")
_LITERALS = frozenset({"string", "template_string", "number", "regex", "true", "false", "unary_expression"})
# Each gives back its first argument, or something that acts like it.
_STANDS_IN = frozenset({"memo", "forwardRef", "useCallback", "promisify"})
_SAME_MEMBERS = frozenset({"Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit"})
_ARRAYS = frozenset({"Array", "ReadonlyArray"})


class Meanings:
    """Serves one question about one file, since it holds nodes."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._once = Memo[Things](_MAX_DEPTH, too_deep=[UNKNOWN], in_circle=[]).answer

    def of(self, code: CodeFile, node: Node | None) -> Things:
        return self._once(("value", code, node), lambda: self._evaluate(code, node)) if node else [UNKNOWN]

    def member(self, owners: Things, name: str) -> Things:
        """A getter is given as itself. What is assigned to an object hides what it had before."""
        places = [owner for owner in owners if isinstance(owner, Place)]
        assigned = _joined(self._place(code, block, (*path, name)) for code, block, path in places)
        if any(not isinstance(thing, Place) for thing in assigned):
            return assigned
        own = self._members([owner for owner in owners if not isinstance(owner, (Place, Heir))], name)
        if is_known(own):
            return assigned + own
        inherited = self._members([owner for owner in owners if isinstance(owner, (Place, Heir))], name)
        return assigned + own + inherited

    def declarations(self, code: CodeFile, name: Node) -> tuple[Node, list[Node]]:
        """The scope that declares a name, and the identifiers that do. The module and none, if nothing does."""
        text = name_in(name)
        for scope in reversed(ancestors_at(code.root, *name.byte_range)):
            if scope.type in SCOPES and (spots := scope_of(code, scope).names.get(text)):
                return scope, [node for spot in spots[-_MAX_THINGS:] if (node := spot.node_in(code))]
        return code.root, []

    # Expressions

    def _evaluate(self, code: CodeFile, node: Node) -> Things:
        kind, field, parts = node.type, node.child_by_field_name, parts_of(node)
        if kind in NAMES:
            return self._named(code, name_in(node), *self.declarations(code, node))
        if kind in CALLABLES or kind in CLASSES or kind == "object":
            return [Defined(code, node)]
        if kind in ("this", "super"):
            return self._this(code, node)
        if kind in ("member_expression", "nested_type_identifier", "nested_identifier") and parts:
            if assigned_path(node) == ("exports",):
                return self._module_value(code)
            return self._read(self.of(code, parts[0]), name_in(parts[-1]))
        if kind == "subscript_expression":
            index, owners = field("index"), self.of(code, field("object"))
            return self._read(owners, name_in(index)) if index and index.type == "string" else self._elements(owners)
        if kind == "call_expression":
            return self._result(code, node)
        if kind == "new_expression":
            made = self._instances(self.of(code, field("constructor")))
            return [CARRIER] if is_outside(made) else made  # even an empty `new Map()` is filled later
        if kind == "await_expression" and parts:
            return _joined(self._awaited(thing) for thing in self.of(code, parts[0]))
        if kind in ("parenthesized_expression", "non_null_expression") and parts:
            return self.of(code, parts[0])
        if kind == "as_expression" and len(parts) == 2:
            return self._typed(code, parts[1], parts[0])
        if (plain := plain_value(node)) != node:
            return self.of(code, plain)
        if kind in ("assignment_expression", "sequence_expression") and parts:
            return self.of(code, parts[-1])
        if kind == "ternary_expression" or (kind == "binary_expression" and operator_of(node) in ("||", "??", "&&")):
            choices = parts if operator_of(node) in ("||", "??") else parts[1:]
            return _joined(self.of(code, choice) for choice in choices)
        if kind == "array":
            return [CARRIER]
        if kind in ("null", "undefined"):
            return []
        return [OUTSIDE if kind in _LITERALS or kind in ("binary_expression", "import", "meta_property") else UNKNOWN]

    def _read(self, owners: Things, name: str) -> Things:
        """A member's value, which for a getter is its result."""
        return _joined(
            self._returned(thing) if isinstance(thing, Defined) and is_getter(thing.node) else [thing]
            for thing in self.member(owners, name)
        ) or [UNKNOWN]

    def _result(self, code: CodeFile, call: Node) -> Things:
        function, arguments = call.child_by_field_name("function"), parts_of(call.child_by_field_name("arguments"))
        if source := required(call):
            return self._imported(code, Import(source[0], ()))
        if is_function(call):
            return self.of(code, arguments[0]) if arguments else [UNKNOWN]
        callees, path = self.of(code, function), dotted_path(function)
        if path and arguments and is_outside(callees):
            if path[-1] in _STANDS_IN:
                return self.of(code, arguments[0])
            if path == ("Object", "create"):
                return [Heir(tuple(self.of(code, arguments[0])))]
            if path == ("Object", "assign"):
                return _joined(self.of(code, argument) for argument in arguments)
            if path == ("inject",):  # Angular
                return self._instances(self.of(code, arguments[0]))
        if function and function.type == "member_expression":
            owners, method = self.of(code, function.child_by_field_name("object")), name_in(parts_of(function)[-1])
            if method == "bind" and any(isinstance(each, Defined) and each.node.type in CALLABLES for each in owners):
                return owners
            if any(isinstance(owner, Holder) and not owner.is_promise for owner in owners):
                if method in builtins.GIVES_ELEMENT:
                    return self._elements(owners)
                if method in builtins.GIVES_ELEMENTS:
                    return owners
        return _joined(
            [self._handed_back(code, call)] if callee is OUTSIDE else self._returned(callee)
            for callee in callees
            if not isinstance(callee, (Place, Module))
        ) or [UNKNOWN]

    def _handed_back(self, code: CodeFile, call: Node) -> Opaque:
        """Outside code can hand back only what it was given."""
        arguments = parts_of(call.child_by_field_name("arguments"))
        is_given_nothing = all(self.of(code, argument) in ([OUTSIDE], []) for argument in arguments)
        return OUTSIDE if is_given_nothing and not call.child_by_field_name("type_arguments") else UNKNOWN

    def _returned(self, callee: Thing) -> Things:
        if isinstance(callee, Defined) and (declared := callee.node.child_by_field_name("return_type")):
            return self._of_type(callee.code, declared)
        return [UNKNOWN]

    def _awaited(self, thing: Thing) -> Things:
        return self._of_type(thing.code, thing.node) if isinstance(thing, Holder) and thing.is_promise else [thing]

    def _elements(self, owners: Things) -> Things:
        holders = (owner for owner in owners if isinstance(owner, Holder))
        return _joined(self._of_type(code, node) for code, node, _ in holders) or [UNKNOWN]

    def _this(self, code: CodeFile, word: Node) -> Things:
        for node in reversed(ancestors_at(code.root, *word.byte_range)):
            holder = node.parent if node.type in FUNCTIONS | FIELDS | {"class_static_block"} else None
            if holder is None or node.type == "arrow_function" or _is_bound_to_this(node):
                continue
            if holder.type == "class_body" and holder.parent:
                is_static = node.type == "class_static_block" or has_word(node, "static")
                owner = Defined(code, holder.parent) if is_static else Instance(code, holder.parent)
                return self._inherited(owner) if word.type == "super" else [owner]
            return self._this_in_function(code, node, holder) if word.type == "this" else [UNKNOWN]
        return [UNKNOWN]

    def _this_in_function(self, code: CodeFile, function: Node, holder: Node) -> Things:
        first = first_part(function.child_by_field_name("parameters"))
        if first and (pattern := first.child_by_field_name("pattern")) and pattern.type == "this":
            return self._typed(code, first.child_by_field_name("type"), None)
        literal = holder.parent if holder.type == "pair" else holder
        if literal and literal.type == "object":
            return [*self._owner_named(code, _name_given_to(literal)), Defined(code, literal)]
        name = function.child_by_field_name("name") if function.type.endswith("declaration") else None
        name = name or _name_given_to(function)
        if name and name.type == "member_expression" and assigned_path(name) != ("exports",):
            return self._owner_named(code, name.child_by_field_name("object")) or [UNKNOWN]
        named = self.of(code, name or function.child_by_field_name("name"))
        return self._instances(named) if self.member(named, "prototype") not in ([], [UNKNOWN]) else [UNKNOWN]

    def _owner_named(self, code: CodeFile, name: Node | None) -> Things:
        """What `this` is in a function that is put on the object of this name."""
        if name and dotted_path(name)[-1:] == ("prototype",):
            return self._instances(self.of(code, name.child_by_field_name("object")))
        return self.of(code, name) if name else []

    # Names

    def _named(self, code: CodeFile, name: str, scope: Node, declarations: list[Node]) -> Things:
        if not declarations:
            if name == "exports":
                return self._module_value(code)
            imports = [each for each in bindings_of(code, MODULE).get(name, ()) if isinstance(each, Import)]
            if imports:
                return _joined(self._imported(code, source) for source in imports)
        block = scope.child_by_field_name("body") if scope.type in FUNCTIONS else scope
        found = [*self._place(code, block or scope, (name,))]
        found += _joined(self._declared(code, each) for each in declarations)
        if found or declarations:
            return found or [UNKNOWN]
        return [OUTSIDE if name in builtins.GLOBALS or name[:1].isupper() else UNKNOWN]

    def _at_top(self, code: CodeFile, name: str) -> Things:
        spots = scope_of(code, code.root).names.get(name, [])[-_MAX_THINGS:]
        return self._named(code, name, code.root, [node for spot in spots if (node := spot.node_in(code))])

    def _declared(self, code: CodeFile, name: Node) -> Things:
        return self._once(("declared", code, name), lambda: self._read_declaration(code, name))

    def _read_declaration(self, code: CodeFile, name: Node) -> Things:
        pattern, holder = name, name.parent
        while holder and holder.type.endswith("pattern"):
            pattern, holder = holder, holder.parent
        if holder is None or holder.type == "type_parameter":
            return [UNKNOWN]
        field = holder.child_by_field_name
        if holder.type == "variable_declarator":
            whole = self._typed(code, field("type"), field("value"))
        elif holder.type == "for_in_statement":
            whole = self._elements(self.of(code, field("right"))) if operator_of(holder) == "of" else [OUTSIDE]
        elif holder.type in _PARAMETERS and field("type"):
            whole = self._typed(code, field("type"), None)
        elif holder.type in (*_PARAMETERS, "formal_parameters", "catch_clause") or field("name") != name:
            whole = self._given_to_callback(code, holder if holder.type in _PARAMETERS else pattern)
        else:
            return [OUTSIDE] if holder.type == "enum_declaration" else [Defined(code, holder)]
        keys = next((keys for each, keys in bound_names(pattern) if each == name), None)
        if keys is None:
            return [OUTSIDE] if _is_state_setter(name, field("value")) else [UNKNOWN]
        for key in keys:
            whole = self._read(whole, key)
        return whole

    def _given_to_callback(self, code: CodeFile, parameter: Node) -> Things:
        """The `item` of `items.map(item => ...)`."""
        function = parameter.parent
        if function and function.type == "formal_parameters":
            function = function.parent if parts_of(function)[0] == parameter else None
        arguments = function and function.parent
        call = arguments.parent if arguments and arguments.type == "arguments" else None
        callee = call and call.child_by_field_name("function")
        if callee and callee.type == "member_expression" and name_in(parts_of(callee)[-1]) in builtins.VISITS_ELEMENTS:
            return self._elements(self.of(code, callee.child_by_field_name("object")))
        return [UNKNOWN]

    def _place(self, code: CodeFile, block: Node, path: Path) -> Things:
        scope = scope_of(code, block)
        if path not in scope.owners:
            return []
        found: Things = [Place(code, block, path)]
        for spot, member in scope.assigned.get(path, [])[-_MAX_THINGS:]:
            value = self.of(code, spot.node_in(code))
            value = self.member(value, member) if member else value
            is_inherited = spot.kind == "new_expression" and path[-1] == "prototype"
            found += [Heir(tuple(value))] if is_inherited else value
        return found

    # Modules

    def _imported(self, code: CodeFile, source: Import) -> Things:
        module = find_module(self._files, code, source.module)
        if module is None:
            return [OUTSIDE if is_package(source.module) else UNKNOWN]
        if module.language is None or module.language.family != "ecmascript":
            return [OUTSIDE]
        found = self._module_value(module)
        for name in source.path:
            found = self.member(found, name) or (found if name == "default" else [])
        return found

    def _module_value(self, code: CodeFile) -> Things:
        is_assigned = ("exports",) in _top_scope(code).owners
        return [Module(code), *(self._place(code, code.root, ("exports",)) if is_assigned else ())]

    def _exported(self, code: CodeFile, name: str) -> Things:
        """By `export`. What CommonJS assigns is found as a `Place`."""
        table = bindings_of(code, MODULE)
        found: Things = []
        for binding in table.get(EXPORT + name, ()):
            if isinstance(binding, Import):
                found += self._imported(code, binding)
            elif isinstance(binding, Alias):
                found += self._at_top(code, binding.path[0])
        if found:
            return found
        for spot in _top_scope(code).names.get(name, ()):
            declaration = (node := spot.node_in(code)) and node.parent
            if declaration and declaration.type in TYPES and has_word(declaration.parent, "export"):
                return [Defined(code, declaration)]
        for source in table.get(EXPORT + EVERYTHING, ()):
            if isinstance(source, Import) and name != "default":
                found += self._imported(code, Import(source.module, (name,)))
                if is_known(found):
                    return [thing for thing in found if not isinstance(thing, Opaque)]
        return found

    # Members

    def _members(self, owners: Things, name: str) -> Things:
        return _joined(
            self._once((type(owner).__name__, owner, name), partial(self._member_of, owner, name)) for owner in owners
        )

    def _member_of(self, owner: Thing, name: str) -> Things:
        if isinstance(owner, Opaque):
            return [owner]
        if isinstance(owner, Holder):
            return [CARRIER]
        if isinstance(owner, Heir):
            return self.member(list(owner.prototypes), name)
        if isinstance(owner, Module):
            return self._exported(owner.code, name)
        if isinstance(owner, Place):
            return self.member(self._place(owner.code, owner.block, (*owner.path, EVERYTHING))[1:], name)
        code, node = owner
        if node.type == "internal_module":
            body = node.child_by_field_name("body")
            spots = scope_of(code, body).names.get(name, ()) if body else ()
            return _joined(self._declared(code, each) for spot in spots if (each := spot.node_in(code)))
        if node.type in CLASSES and name in ("prototype", "constructor"):
            return [Instance(code, node) if name == "prototype" else Defined(code, node)]
        if isinstance(owner, Defined) and (node.type in CALLABLES or node.type in TYPES):
            return []
        if node.type == "object":
            return self._in_object(code, node, name)
        members = members_named(code, node, name)
        members = [each for each in members if has_word(each, "static") == isinstance(owner, Defined)]
        found = _joined(self._value_of_member(code, each) for each in members)
        if is_known(found):
            return found
        assigned = self._set_by_constructor(code, node, name) if isinstance(owner, Instance) else []
        if is_known(assigned):
            return assigned
        if members:
            return found or assigned or [UNKNOWN]
        inherited = self.member(self._inherited(owner), name)  # also after `this.save = this.save.bind(this)`
        return inherited if is_known(inherited) else assigned or inherited

    def _in_object(self, code: CodeFile, literal: Node, name: str) -> Things:
        """The last member or spread that has the name wins."""
        own = members_named(code, literal, name)
        for spread in reversed(members_named(code, literal, EVERYTHING)):
            if not own or spread.start_byte > own[-1].start_byte:
                found = self.member(self.of(code, first_part(spread)), name)
                if is_known(found) or (found and not own):
                    return found
        accessors = [each for each in own if is_getter(each)]
        return _joined(self._value_of_member(code, each) for each in accessors or own[-1:])

    def _value_of_member(self, code: CodeFile, member: Node) -> Things:
        if member.type in CALLABLES or member.type in NAMES:
            return self.of(code, member)
        declared, value = member.child_by_field_name("type"), member.child_by_field_name("value")
        if declared and member.type in _PARAMETERS:
            value = None  # only a default
        return self._typed(code, declared, value)

    def _set_by_constructor(self, code: CodeFile, owner: Node, name: str) -> Things:
        constructors = [owner] if owner.type in FUNCTIONS else members_named(code, owner, "constructor")
        bodies = filter(None, (constructor.child_by_field_name("body") for constructor in constructors))
        found = _joined(self._place(code, body, ("this", name)) for body in bodies)
        return found if any(not isinstance(thing, Place) for thing in found) else []

    def _inherited(self, owner: Defined | Instance) -> Things:
        bases = _joined(self.of(owner.code, base) for base in bases_of(owner.node))
        return self._instances(bases) if isinstance(owner, Instance) and bases else bases

    def constructors(self, things: Things) -> Things:
        """What runs when one of these is built. A class that has no constructor, nor inherits one, adds nothing."""
        return _joined(self._once(("new", thing), partial(self._constructor, thing)) for thing in things)

    def _constructor(self, thing: Thing) -> Things:
        if not isinstance(thing, Defined) or thing.node.type not in CLASSES:
            return [thing]
        own: Things = [Defined(thing.code, each) for each in members_named(*thing, "constructor")]
        return own or self.constructors(self._inherited(thing)) or [OUTSIDE]

    # Types

    def _typed(self, code: CodeFile, declared: Node | None, value: Node | None) -> Things:
        """What the code builds says more than the type that it is declared as."""
        built = self.of(code, value) if value else []
        return built if declared is None or is_known(built) else self._of_type(code, declared)

    def _of_type(self, code: CodeFile, node: Node) -> Things:
        return self._once(("type", code, node), lambda: self._read_type(code, node))

    def _read_type(self, code: CodeFile, node: Node) -> Things:
        kind, parts = node.type, parts_of(node)
        if kind in ("type_identifier", "nested_type_identifier"):
            return self._instances(self.of(code, node))
        if kind in ("type_annotation", "parenthesized_type", "readonly_type", "union_type", "intersection_type"):
            return _joined(self._of_type(code, part) for part in parts)
        if kind == "generic_type" and len(parts) == 2 and (arguments := parts_of(parts[1])):
            made, name = self._of_type(code, parts[0]), name_in(parts[0])
            if not is_outside(made):
                return made
            if name == "InstanceType":
                return self._instances(self._of_type(code, arguments[0]))
            if name in _SAME_MEMBERS:
                return self._of_type(code, arguments[0])
            return [Holder(code, arguments[0], name == "Promise") if name in (*_ARRAYS, "Promise") else CARRIER]
        if kind == "array_type" and parts:
            return [Holder(code, parts[0], is_promise=False)]
        if kind == "object_type":
            return [Instance(code, node)]
        if kind == "lookup_type" and len(parts) == 2 and (key := child_of(parts[1], "string")):  # App["scene"]
            return self._read(self._of_type(code, parts[0]), name_in(key))
        if kind == "type_query" and parts:
            return self.of(code, parts[0])
        if kind in ("predefined_type", "literal_type", "template_literal_type"):
            text = name_in(node)
            return [] if text in ("null", "undefined") else [UNKNOWN if text in ("any", "unknown") else OUTSIDE]
        return [UNKNOWN]

    def _instances(self, classes: Things) -> Things:
        """A constructor function's methods are on its prototype."""
        found = self.member([each for each in classes if isinstance(each, Place)], "prototype")
        for thing in classes:
            if isinstance(thing, Opaque):
                found = [*found, thing]
            elif isinstance(thing, Defined) and thing.node.type == "type_alias_declaration":
                found = found + self._typed(thing.code, thing.node.child_by_field_name("value"), None)
            elif isinstance(thing, Defined) and thing.node.type not in SIGNATURES | {"object", "internal_module"}:
                found = [*found, Instance(*thing)]
        return found or [UNKNOWN]


def _top_scope(code: CodeFile) -> Scope:
    """An index file leads to dozens of others, whose trees may have been released. This doesn't parse them again."""
    return code.cached("top scope", lambda: scope_of(code, code.root))


def _joined(groups: Iterable[Things]) -> Things:
    """Without repeats. As tuples, a class and its instance are equal."""
    return list({(type(thing), thing): thing for group in groups for thing in group}.values())[:_MAX_THINGS]


def _name_given_to(value: Node) -> Node | None:
    """The variable or member that a value is put in, or that `Object.assign` merges it into."""
    holder = parent_beyond(value, ("parenthesized_expression", "as_expression", "satisfies_expression"))
    if holder and holder.type == "arguments" and holder.parent:
        is_merged = dotted_path(holder.parent.child_by_field_name("function")) == ("Object", "assign")
        return parts_of(holder)[0] if is_merged else None
    if holder and holder.type in ("variable_declarator", "assignment_expression"):
        return holder.child_by_field_name("name") or holder.child_by_field_name("left")
    return None


def _is_bound_to_this(function: Node) -> bool:
    """`function () {}.bind(this)`."""
    member = function.parent
    member = member.parent if member and member.type == "parenthesized_expression" else member
    if member is None or member.type != "member_expression" or member.parent is None:
        return False
    arguments = parts_of(member.parent.child_by_field_name("arguments"))
    return name_in(parts_of(member)[-1]) in INVOKERS and [each.type for each in arguments[:1]] == ["this"]


def _is_state_setter(name: Node, value: Node | None) -> bool:
    """The `setOpen` of `const [open, setOpen] = useState()` is React's."""
    hook = dotted_path(value.child_by_field_name("function"))[-1:] if value else ()
    return hook in (("useState",), ("useReducer",)) and parts_of(name.parent)[1:2] == [name]
