"""Works out what a JavaScript or TypeScript expression stands for, from declarations and constructors alone."""

from __future__ import annotations

from functools import partial

from tree_sitter import Node

from bicameral.locator.languages.ecmascript import builtins
from bicameral.locator.languages.ecmascript.bindings import EVERYTHING, MODULE, Import, bindings_of
from bicameral.locator.languages.ecmascript.declarations import (
    TYPES,
    Spot,
    declarations_of,
    nodes_at,
    scope_of,
    top_scope,
)
from bicameral.locator.languages.ecmascript.declared_types import awaited, elements_of, instances_of, returned_by, typed
from bicameral.locator.languages.ecmascript.exports import exported, imported, module_value
from bicameral.locator.languages.ecmascript.members import CALLABLES, bases_of, is_getter, members_named
from bicameral.locator.languages.ecmascript.nodes import (
    CLASSES,
    FUNCTIONS,
    PARAMETERS,
    Path,
    assigned_path,
    bound_names,
    dotted_path,
    has_word,
    is_function,
    name_in,
    plain_value,
    required,
)
from bicameral.locator.languages.ecmascript.things import (
    CARRIER,
    MAX_THINGS,
    OUTSIDE,
    UNKNOWN,
    Defined,
    Holder,
    Inheriting,
    Instance,
    Module,
    Opaque,
    Slot,
    Thing,
    Things,
    is_known,
    is_outside,
    joined,
)
from bicameral.locator.languages.ecmascript.this import this_at
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.shared.memo import Memo
from bicameral.locator.languages.shared.nodes import first_part, operator_of, parts_of

NAMES = ("identifier", "shorthand_property_identifier", "type_identifier")

_MAX_DEPTH = 60
_LITERALS = frozenset({"string", "template_string", "number", "regex", "true", "false", "unary_expression"})
# Each gives back its first argument, or something that acts like it.
_STANDS_IN = frozenset({"memo", "forwardRef", "useCallback", "promisify"})


class Meanings:
    """Serves one question about one file, since it holds nodes."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.once = Memo[Things](_MAX_DEPTH, too_deep=[UNKNOWN], in_circle=[]).answer

    def of(self, code: CodeFile, node: Node | None) -> Things:
        return self.once(("value", code, node), lambda: self._evaluate(code, node)) if node else [UNKNOWN]

    def member(self, owners: Things, name: str) -> Things:
        """A getter is given as itself. What is assigned to an object hides what it had before."""
        slots = [owner for owner in owners if isinstance(owner, Slot)]
        assigned = joined(self.slot(code, block, (*path, name)) for code, block, path in slots)
        if any(not isinstance(thing, Slot) for thing in assigned):
            return assigned
        own = self._members([owner for owner in owners if not isinstance(owner, (Slot, Inheriting))], name)
        if is_known(own):
            return assigned + own
        inherited = self._members([owner for owner in owners if isinstance(owner, (Slot, Inheriting))], name)
        return assigned + own + inherited

    # Expressions

    def _evaluate(self, code: CodeFile, node: Node) -> Things:
        kind, field, parts = node.type, node.child_by_field_name, parts_of(node)
        if kind in NAMES:
            return self._named(code, name_in(node), *declarations_of(code, node))
        if kind in CALLABLES or kind in CLASSES or kind == "object":
            return [Defined(code, node)]
        if kind in ("this", "super"):
            return this_at(self, code, node)
        if kind in ("member_expression", "nested_type_identifier", "nested_identifier") and parts:
            if assigned_path(node) == ("exports",):
                return module_value(self, code)
            return self.read(self.of(code, parts[0]), name_in(parts[-1]))
        if kind == "subscript_expression":
            index, owners = field("index"), self.of(code, field("object"))
            return self.read(owners, name_in(index)) if index and index.type == "string" else elements_of(self, owners)
        if kind == "call_expression":
            return self._result(code, node)
        if kind == "new_expression":
            made = instances_of(self, self.of(code, field("constructor")))
            return [CARRIER] if is_outside(made) else made  # even an empty `new Map()` is filled later
        if kind == "await_expression" and parts:
            return joined(awaited(self, thing) for thing in self.of(code, parts[0]))
        if kind in ("parenthesized_expression", "non_null_expression") and parts:
            return self.of(code, parts[0])
        if kind == "as_expression" and len(parts) == 2:
            return typed(self, code, parts[1], parts[0])
        if (plain := plain_value(node)) != node:
            return self.of(code, plain)
        if kind in ("assignment_expression", "sequence_expression") and parts:
            return self.of(code, parts[-1])
        if kind == "ternary_expression" or (kind == "binary_expression" and operator_of(node) in ("||", "??", "&&")):
            choices = parts if operator_of(node) in ("||", "??") else parts[1:]
            return joined(self.of(code, choice) for choice in choices)
        if kind == "array":
            return [CARRIER]
        if kind in ("null", "undefined"):
            return []
        return [OUTSIDE if kind in _LITERALS or kind in ("binary_expression", "import", "meta_property") else UNKNOWN]

    def read(self, owners: Things, name: str) -> Things:
        """A member's value, which for a getter is its result."""
        return joined(
            returned_by(self, thing) if isinstance(thing, Defined) and is_getter(thing.node) else [thing]
            for thing in self.member(owners, name)
        ) or [UNKNOWN]

    def _result(self, code: CodeFile, call: Node) -> Things:
        function, arguments = call.child_by_field_name("function"), parts_of(call.child_by_field_name("arguments"))
        if source := required(call):
            return imported(self, code, Import(source[0], ()))
        if is_function(call):
            return self.of(code, arguments[0]) if arguments else [UNKNOWN]
        callees, path = self.of(code, function), dotted_path(function)
        if path and arguments and is_outside(callees):
            if path[-1] in _STANDS_IN:
                return self.of(code, arguments[0])
            if path == ("Object", "create"):
                return [Inheriting(tuple(self.of(code, arguments[0])))]
            if path == ("Object", "assign"):
                return joined(self.of(code, argument) for argument in arguments)
            if path == ("inject",):  # Angular
                return instances_of(self, self.of(code, arguments[0]))
        if function and function.type == "member_expression":
            owners, method = self.of(code, function.child_by_field_name("object")), name_in(parts_of(function)[-1])
            if method == "bind" and any(isinstance(each, Defined) and each.node.type in CALLABLES for each in owners):
                return owners
            if any(isinstance(owner, Holder) and not owner.is_promise for owner in owners):
                if method in builtins.GIVES_ELEMENT:
                    return elements_of(self, owners)
                if method in builtins.GIVES_ELEMENTS:
                    return owners
        return joined(
            [self._handed_back(code, call)] if callee is OUTSIDE else returned_by(self, callee)
            for callee in callees
            if not isinstance(callee, (Slot, Module))
        ) or [UNKNOWN]

    def _handed_back(self, code: CodeFile, call: Node) -> Opaque:
        """Outside code can hand back only what it was given."""
        arguments = parts_of(call.child_by_field_name("arguments"))
        is_given_nothing = all(self.of(code, argument) in ([OUTSIDE], []) for argument in arguments)
        return OUTSIDE if is_given_nothing and not call.child_by_field_name("type_arguments") else UNKNOWN

    # Names

    def _named(self, code: CodeFile, name: str, scope: Node, spots: list[Spot]) -> Things:
        declarations = nodes_at(code, spots[-MAX_THINGS:])
        if not declarations:
            if name == "exports":
                return module_value(self, code)
            imports = [each for each in bindings_of(code, MODULE).get(name, ()) if isinstance(each, Import)]
            if imports:
                return joined(imported(self, code, source) for source in imports)
        block = scope.child_by_field_name("body") if scope.type in FUNCTIONS else scope
        found = [*self.slot(code, block or scope, (name,))]
        found += joined(self._declared(code, each) for each in declarations)
        if found or declarations:
            return found or [UNKNOWN]
        return [OUTSIDE if name in builtins.GLOBALS or name[:1].isupper() else UNKNOWN]

    def at_top(self, code: CodeFile, name: str) -> Things:
        return self._named(code, name, code.root, top_scope(code).names.get(name, []))

    def _declared(self, code: CodeFile, name: Node) -> Things:
        return self.once(("declared", code, name), lambda: self._read_declaration(code, name))

    def _read_declaration(self, code: CodeFile, name: Node) -> Things:
        pattern, holder = name, name.parent
        while holder and holder.type.endswith("pattern"):
            pattern, holder = holder, holder.parent
        if holder is None or holder.type == "type_parameter":
            return [UNKNOWN]
        field = holder.child_by_field_name
        if holder.type == "variable_declarator":
            whole = typed(self, code, field("type"), field("value"))
        elif holder.type == "for_in_statement":
            whole = elements_of(self, self.of(code, field("right"))) if operator_of(holder) == "of" else [OUTSIDE]
        elif holder.type in PARAMETERS and field("type"):
            whole = typed(self, code, field("type"), None)
        elif holder.type in (*PARAMETERS, "formal_parameters", "catch_clause") or field("name") != name:
            whole = self._given_to_callback(code, holder if holder.type in PARAMETERS else pattern)
        else:
            return [OUTSIDE] if holder.type == "enum_declaration" else [Defined(code, holder)]
        keys = next((keys for each, keys in bound_names(pattern) if each == name), None)
        if keys is None:
            return [OUTSIDE] if _is_state_setter(name, field("value")) else [UNKNOWN]
        for key in keys:
            whole = self.read(whole, key)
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
            return elements_of(self, self.of(code, callee.child_by_field_name("object")))
        return [UNKNOWN]

    def slot(self, code: CodeFile, block: Node, path: Path) -> Things:
        """A path that a block's statements assign to, and then the values that they give it."""
        scope = scope_of(code, block)
        if path not in scope.owners:
            return []
        found: Things = [Slot(code, block, path)]
        for spot, member in scope.assigned.get(path, [])[-MAX_THINGS:]:
            value = self.of(code, spot.node_in(code))
            value = self.member(value, member) if member else value
            is_inherited = spot.kind == "new_expression" and path[-1] == "prototype"
            found += [Inheriting(tuple(value))] if is_inherited else value
        return found

    # Members

    def _members(self, owners: Things, name: str) -> Things:
        return joined(
            self.once((type(owner).__name__, owner, name), partial(self._member_of, owner, name)) for owner in owners
        )

    def _member_of(self, owner: Thing, name: str) -> Things:
        if isinstance(owner, Opaque):
            return [owner]
        if isinstance(owner, Holder):
            return [CARRIER]
        if isinstance(owner, Inheriting):
            return self.member(list(owner.prototypes), name)
        if isinstance(owner, Module):
            return exported(self, owner.code, name)
        if isinstance(owner, Slot):
            return self.member(self.slot(owner.code, owner.block, (*owner.path, EVERYTHING))[1:], name)
        code, node = owner
        if node.type == "internal_module":
            body = node.child_by_field_name("body")
            spots = scope_of(code, body).names.get(name, ()) if body else ()
            return joined(self._declared(code, each) for each in nodes_at(code, spots))
        if node.type in CLASSES and name in ("prototype", "constructor"):
            return [Instance(code, node) if name == "prototype" else Defined(code, node)]
        if isinstance(owner, Defined) and (node.type in CALLABLES or node.type in TYPES):
            return []
        if node.type == "object":
            return self._in_object(code, node, name)
        members = members_named(code, node, name)
        members = [each for each in members if has_word(each, "static") == isinstance(owner, Defined)]
        found = joined(self._value_of_member(code, each) for each in members)
        if is_known(found):
            return found
        assigned = self._set_by_constructor(code, node, name) if isinstance(owner, Instance) else []
        if is_known(assigned):
            return assigned
        if members:
            return found or assigned or [UNKNOWN]
        inherited = self.member(self.inherited_by(owner), name)  # also after `this.save = this.save.bind(this)`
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
        return joined(self._value_of_member(code, each) for each in accessors or own[-1:])

    def _value_of_member(self, code: CodeFile, member: Node) -> Things:
        if member.type in CALLABLES or member.type in NAMES:
            return self.of(code, member)
        declared, value = member.child_by_field_name("type"), member.child_by_field_name("value")
        if declared and member.type in PARAMETERS:
            value = None  # only a default
        return typed(self, code, declared, value)

    def _set_by_constructor(self, code: CodeFile, owner: Node, name: str) -> Things:
        constructors = [owner] if owner.type in FUNCTIONS else members_named(code, owner, "constructor")
        bodies = filter(None, (constructor.child_by_field_name("body") for constructor in constructors))
        found = joined(self.slot(code, body, ("this", name)) for body in bodies)
        return found if any(not isinstance(thing, Slot) for thing in found) else []

    def inherited_by(self, owner: Defined | Instance) -> Things:
        bases = joined(self.of(owner.code, base) for base in bases_of(owner.node))
        return instances_of(self, bases) if isinstance(owner, Instance) and bases else bases

    def constructors(self, things: Things) -> Things:
        """What runs when one of these is built. A class that has no constructor, nor inherits one, adds nothing."""
        return joined(self.once(("new", thing), partial(self._constructor, thing)) for thing in things)

    def _constructor(self, thing: Thing) -> Things:
        if not isinstance(thing, Defined) or thing.node.type not in CLASSES:
            return [thing]
        own: Things = [Defined(thing.code, each) for each in members_named(*thing, "constructor")]
        return own or self.constructors(self.inherited_by(thing)) or [OUTSIDE]


def _is_state_setter(name: Node, value: Node | None) -> bool:
    """The `setOpen` of `const [open, setOpen] = useState()` is React's."""
    hook = dotted_path(value.child_by_field_name("function"))[-1:] if value else ()
    return hook in (("useState",), ("useReducer",)) and parts_of(name.parent)[1:2] == [name]
