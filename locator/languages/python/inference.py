"""Works out what a Python expression stands for, from declarations and from the function that it is in.

The only other bodies that it reads are constructors', so an edit to one function never changes what another calls.
"""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.python.annotations import AnnotationReader
from bicameral.locator.languages.python.bindings import Import, bindings_of, dotted_path
from bicameral.locator.languages.python.classes import (
    CONSTRUCTORS,
    class_around,
    dotted_name_of,
    fields_of,
    is_enum,
    is_read_as_property,
    receiver_of,
)
from bicameral.locator.languages.python.instances import name_of_parameter
from bicameral.locator.languages.python.meanings import (
    ANY_CONTAINER,
    FOREIGN,
    PLAIN,
    UNKNOWN,
    Accessor,
    Assigned,
    ClassObject,
    Container,
    Foreign,
    Instance,
    Meaning,
    Meanings,
    Module,
    Opaque,
    Routine,
    Super,
    any_of,
    classes_of,
    instances_of,
)
from bicameral.locator.languages.python.namespaces import Namespaces, defined_as
from bicameral.locator.languages.python.nesting import COMPREHENSIONS, ScopeFinder
from bicameral.locator.languages.python.outline import bound_names, definition_of
from bicameral.locator.languages.python.variables import Assignment, Bytes, Way, variables_of
from bicameral.locator.languages.shared.memo import Memo
from bicameral.locator.languages.shared.nodes import operator_of, parent_beyond, parts_of, text_of

_MAX_DEPTH = 31
_MAX_ANCESTORS = 40
_PLAIN_NODES = frozenset(
    {"string", "concatenated_string", "integer", "float", "true", "false", "comparison_operator", "not_operator"}
)
_PLAIN_MAKERS = frozenset({"str", "bytes", "int", "float", "bool", "len", "repr"})
_COLLECTORS = frozenset({"list", "set", "frozenset", "tuple", "sorted", "reversed", "iter"})
_PICKERS = frozenset({"getattr", "next", "min", "max", "import_module", "__import__", "eval"})
_BASES_WITHOUT_MEMBERS: Meanings = tuple(map(Foreign, ("object", "ABC", "Generic", "Protocol")))


class Inference:
    """For one question about one view of the repository."""

    def __init__(self, files: Files) -> None:
        self._namespaces = Namespaces(files)
        self._once = Memo(_MAX_DEPTH, too_deep=UNKNOWN, in_circle=UNKNOWN).answer
        self._scopes = ScopeFinder()

    def value_of(self, code: CodeFile, node: Node | None) -> Meanings:
        if node is None:
            return UNKNOWN
        return self._once((code.path, node.byte_range, node.type), lambda: self._evaluate(code, node))

    def members(self, owners: Meanings, name: str) -> Meanings:
        """A property is given as its function."""
        if owners == UNKNOWN:
            return UNKNOWN
        return self._values(any_of([self._member(owner, name) for owner in owners]))

    def declares_fields(self, owner: ClassObject) -> bool:
        classes = (each for each in self._lineage(owner) if isinstance(each, ClassObject) and not is_enum(each))
        return any(variables_of(code, definition_of(code, symbol)).annotations for code, symbol in classes)

    def is_imported(self, code: CodeFile, name: Node) -> bool:
        text = text_of(name)
        for scope in reversed(self._scopes.at(code, name.start_byte)):
            if scope.type == "function_definition" and (assignments := variables_of(code, scope).assignments.get(text)):
                return all(isinstance(assignment.way, Import) for assignment in assignments)
        return any(isinstance(binding, Import) for binding in bindings_of(code, "").get(text, ()))

    # Expressions.

    def _evaluate(self, code: CodeFile, node: Node) -> Meanings:
        kind, field = node.type, node.child_by_field_name
        if kind == "identifier":
            return self._values(self._named(code, node.start_byte, text_of(node)))
        if kind == "attribute":
            return self._attribute(code, node)
        if kind == "call":
            return any_of(self._result(code, node, callee) for callee in self.value_of(code, field("function")))
        if kind in _PLAIN_NODES:
            return PLAIN
        if kind in ("none", "lambda"):
            return FOREIGN if kind == "lambda" else ()
        parts = parts_of(node)
        if kind in ("parenthesized_expression", "await", "named_expression") and parts:
            return self.value_of(code, parts[-1])
        if kind in ("boolean_operator", "conditional_expression") and parts:
            return any_of(self.value_of(code, part) for part in (parts[0], parts[-1]))
        if kind == "binary_operator":
            left = self.value_of(code, field("left"))
            is_path = left == FOREIGN and operator_of(node) == "/"
            return left if is_path or all(each in PLAIN or isinstance(each, Container) for each in left) else UNKNOWN
        if kind == "subscript":
            return any_of(self._subscripted(each, parts[-1]) for each in self.value_of(code, field("value")))
        if kind in ("list", "set", "tuple", "expression_list", "dictionary"):
            items = any_of(self.value_of(code, part.child_by_field_name("value") or part) for part in parts) or UNKNOWN
            return (Container(items, UNKNOWN if kind == "dictionary" else items),)
        if kind in COMPREHENSIONS:
            items = self.value_of(code, field("body"))
            return (Container(items, items),)
        return UNKNOWN

    def _attribute(self, code: CodeFile, node: Node) -> Meanings:
        owners = self.value_of(code, node.child_by_field_name("object"))
        members = self.members(owners, text_of(node.child_by_field_name("attribute")))
        found = any_of(self._returned(each) if is_read_as_property(each) else (each,) for each in members)
        if found not in (UNKNOWN, ()) or not (path := dotted_path(node)):
            return found
        scopes = self._scopes.at(code, node.start_byte)  # the function may have set it itself
        return (scopes and self._variable(code, scopes[-1], ".".join(path), node.start_byte)) or UNKNOWN

    def _subscripted(self, owner: Meaning, index: Node) -> Meanings:
        if isinstance(owner, Container):
            return (owner,) if index.type == "slice" else owner.items
        if isinstance(owner, Instance):
            return self._returned_by(owner, "__getitem__")
        if isinstance(owner, ClassObject):
            return (Instance(owner),) if is_enum(owner) else (owner,)
        return PLAIN if owner in PLAIN else UNKNOWN

    def _iterated(self, collections: Meanings) -> Meanings:
        def items_of(collection: Meaning) -> Meanings:
            if isinstance(collection, Container):
                return collection.iterated
            return (
                instances_of((collection,)) if collection in PLAIN or isinstance(collection, ClassObject) else UNKNOWN
            )

        return any_of(map(items_of, collections))

    def _entered(self, manager: Meaning) -> Meanings:
        if isinstance(manager, Container):  # a generator under @contextmanager
            return manager.iterated
        if not isinstance(manager, Instance):
            return (manager,)
        declared = any_of(self._returned_by(manager, name) for name in ("__enter__", "__aenter__"))
        return tuple(each for each in declared if each not in UNKNOWN) or (manager,)

    # Calls.

    def _result(self, code: CodeFile, call: Node, callee: Meaning) -> Meanings:
        if isinstance(callee, ClassObject):
            return (Instance(callee),)
        if isinstance(callee, Routine):
            return self._returned(callee)
        if isinstance(callee, Instance):
            return self._returned_by(callee, "__call__")
        if isinstance(callee, Accessor):
            return callee.result
        if isinstance(callee, Foreign):
            return self._foreign_result(code, call, callee.name)
        return PLAIN if callee in PLAIN else UNKNOWN

    def _foreign_result(self, code: CodeFile, call: Node, name: str) -> Meanings:
        holder = call.child_by_field_name("arguments")
        arguments = [holder] if holder and holder.type in COMPREHENSIONS else parts_of(holder)
        if name == "super":
            named = self.value_of(code, arguments[0]) if arguments else class_around(code, call.start_byte)
            return tuple(Super(each) for each in named if isinstance(each, ClassObject)) or UNKNOWN
        if name in _PLAIN_MAKERS:
            return PLAIN
        if name in _PICKERS:
            return UNKNOWN
        if name in _COLLECTORS:
            items = self._iterated(self.value_of(code, arguments[0])) if arguments else UNKNOWN
            return (Container(items, items),)
        if name in ("dict", "defaultdict", "OrderedDict", "deque"):
            return ANY_CONTAINER
        if arguments and name == "cast":
            return self._declared(code, arguments[0].byte_range)
        if arguments and name == "type":
            return classes_of(self.value_of(code, arguments[0]))
        if arguments and name in ("partial", "staticmethod", "copy", "deepcopy"):
            return self.value_of(code, arguments[0])
        # What is given a function or class of the repository may well hand back something of the repository's.
        given = any_of(self.value_of(code, each.child_by_field_name("value") or each) for each in arguments)
        return UNKNOWN if any(isinstance(each, Routine | ClassObject) for each in given) else FOREIGN

    def _returned(self, routine: Meaning) -> Meanings:
        if not isinstance(routine, Routine):
            return UNKNOWN
        code, symbol = routine.function
        annotation = definition_of(code, symbol).child_by_field_name("return_type")
        return self._declared(code, annotation.byte_range, routine.owner) if annotation else UNKNOWN

    def _returned_by(self, instance: Instance, method: str) -> Meanings:
        return any_of(map(self._returned, self.members((instance,), method)))

    # Names.

    def _named(self, code: CodeFile, byte: int, name: str) -> Meanings:
        is_innermost = True
        for scope in reversed(self._scopes.at(code, byte)):
            if scope.type == "function_definition":
                variables = variables_of(code, scope)
                if name in variables.assignments or name in variables.annotations:
                    return self._variable(code, scope, name, byte if is_innermost else None)
            elif scope.type == "class_definition":
                assignments = variables_of(code, scope).assignments.get(name) if is_innermost else None
                if assignments and assignments[0].certain_in[0] <= byte:
                    return self._namespaces.bound_in(code, dotted_name_of(code, scope), name) or UNKNOWN
            elif (found := self._bound_by_expression(code, scope, name, byte)) is not None:
                return found
            is_innermost &= scope.type in COMPREHENSIONS
        found = self._namespaces.global_named(code, name)
        annotation = variables_of(code, code.root).annotations.get(name) if found == UNKNOWN else None
        return self._declared(code, annotation) if annotation else found

    def _bound_by_expression(self, code: CodeFile, scope: Node, name: str, byte: int) -> Meanings | None:
        """A variable of a lambda or comprehension."""
        if scope.type == "lambda":
            parameters = parts_of(scope.child_by_field_name("parameters"))
            return UNKNOWN if any(text_of(name_of_parameter(each)) == name for each in parameters) else None
        for clause in parts_of(scope):
            target, items = clause.child_by_field_name("left"), clause.child_by_field_name("right")
            if clause.type != "for_in_clause" or not target or not items or items.start_byte <= byte < items.end_byte:
                continue
            if name in map(text_of, bound_names(target)):
                return self._iterated(self.value_of(code, items)) if target.type == "identifier" else UNKNOWN
        return None

    def _variable(self, code: CodeFile, function: Node, name: str, byte: int | None) -> Meanings:
        """Its value at a byte of the function, or else at any time."""
        variables = variables_of(code, function)
        assignments = variables.assignments.get(name, []) if byte is None else variables.reaching(name, byte)
        found = any_of(self._set_by(code, function, assignment) for assignment in assignments)
        return self._or_declared(found, code, variables.annotations.get(name))

    def _or_declared(self, found: Meanings, code: CodeFile, annotation: Bytes | None) -> Meanings:
        """An object that was seen to be built says more than its declared type does. Other values say less."""
        built = tuple(each for each in found if isinstance(each, Instance | ClassObject | Routine | Module))
        if annotation is None or (built and built == found):
            return found
        return any_of((built, self._declared(code, annotation)))

    def _set_by(self, code: CodeFile, function: Node, assignment: Assignment) -> Meanings:
        way = assignment.way
        if isinstance(way, Import):
            return self._namespaces.imported(code, way)
        if way is Way.UNTOLD:
            return UNKNOWN
        if way is Way.GATHERED:
            return ANY_CONTAINER
        if way is Way.FIRST_PARAMETER:
            return self._once(("receiver", code.path, function.start_byte), lambda: receiver_of(code, function))
        expression = code.root.descendant_for_byte_range(*assignment.expression)
        if way is Way.DEFINED:
            return defined_as(code, f"{dotted_name_of(code, function)}.{text_of(expression)}")
        value = self.value_of(code, expression)
        if way is Way.CAUGHT:
            return instances_of(any_of(each.items if isinstance(each, Container) else (each,) for each in value))
        if way is Way.ENTERED:
            return any_of(map(self._entered, value))
        return self._iterated(value) if way is Way.ITERATED else value

    def _values(self, meanings: Meanings) -> Meanings:
        if len(meanings) == 1 and not isinstance(meanings[0], Assigned):
            return meanings
        return any_of(self._assigned(each) if isinstance(each, Assigned) else (each,) for each in meanings)

    def _assigned(self, assigned: Assigned) -> Meanings:
        code = assigned.code
        value = code.root.descendant_for_byte_range(assigned.start_byte, assigned.end_byte)
        holder = value and parent_beyond(value, ("parenthesized_expression", "expression_list", "tuple"))
        if holder is None or holder.type != "assignment":
            return ()  # the condition that chooses the value, or a later change to it
        annotation = holder.child_by_field_name("type")
        is_typed = annotation and not text_of(annotation).endswith(("Final", "ClassVar"))
        found = self.value_of(code, value)
        return self._or_declared(found, code, annotation.byte_range) if annotation and is_typed else found

    # Declared types.

    def _declared(self, code: CodeFile, annotation: Bytes, owner: ClassObject | None = None) -> Meanings:
        start, end = annotation

        def named(path: tuple[str, ...]) -> Meanings:
            found = self._named(code, start, path[0])
            for name in path[1:]:
                found = any_of(self._member(each, name) for each in self._values(found))
            return any_of(
                self._declared(each.code, (each.start_byte, each.end_byte)) if isinstance(each, Assigned) else (each,)
                for each in found
            )

        def read() -> Meanings:
            own_type = instances_of((owner,) if owner else class_around(code, start))
            return AnnotationReader(named, own_type).read(code.data[start:end].decode(errors="replace"))

        return self._once(("declared", code.path, annotation, owner), read)

    # Members.

    def _member(self, owner: Meaning, name: str) -> Meanings:
        if isinstance(owner, Module):
            return self._namespaces.member(owner, name)
        if isinstance(owner, Instance) and name == "__class__":
            return (owner.of,)
        if isinstance(owner, Instance | Super | ClassObject):
            return self._once((owner, name), lambda: self._inherited(owner, name))
        if isinstance(owner, Container):
            if name in ("get", "pop", "popleft", "setdefault"):
                return (Accessor(owner.items),)
            results: dict[str, Meanings] = {"values": (Container(owner.items, owner.items),), "copy": (owner,)}
            return (Accessor(results.get(name, ANY_CONTAINER)),)
        if isinstance(owner, Foreign):
            return (Foreign(name),) if owner.name in ("typing", "abc") else FOREIGN
        return (owner,) if isinstance(owner, Opaque) else FOREIGN

    def _inherited(self, owner: Instance | Super | ClassObject, name: str) -> Meanings:
        start = owner if isinstance(owner, ClassObject) else owner.of
        lineage = self._lineage(start)[1:] if isinstance(owner, Super) else self._lineage(start)
        for ancestor in lineage:
            if isinstance(ancestor, ClassObject) and (found := self._own_member(ancestor, name)):
                return tuple(each._replace(owner=start) if isinstance(each, Routine) else each for each in found)
        is_foreign = hasattr(object, name) or any(isinstance(each, Foreign) for each in lineage)
        return FOREIGN if is_foreign and Opaque.UNKNOWN not in lineage else UNKNOWN

    def _own_member(self, owner: ClassObject, name: str) -> Meanings:
        code, class_name = owner.code, owner.symbol.name
        bound = self._namespaces.bound_in(code, class_name, name)
        if bound and not any(isinstance(each, Assigned) for each in bound):
            return bound
        if bound and is_enum(owner):
            return (Instance(owner),)
        if not bound and name not in fields_of(owner):
            return ()
        found = [self._values(bound)]
        for symbol in (each for method in CONSTRUCTORS for each in code.symbols_named(f"{class_name}.{method}")):
            found.append(self._variable(code, definition_of(code, symbol), f"self.{name}", None))
        annotation = variables_of(code, definition_of(code, owner.symbol)).annotations.get(name)
        return self._or_declared(any_of(found), code, annotation) or (UNKNOWN if bound else ())

    def _lineage(self, start: ClassObject) -> Meanings:
        """A class and its ancestors, in the order in which Python searches them: a shared one after its subclasses."""

        def read() -> Meanings:
            bases = parts_of(definition_of(start.code, start.symbol).child_by_field_name("superclasses"))
            named = [base.child_by_field_name("value") or base for base in bases if base.type != "keyword_argument"]
            ancestors: list[Meaning] = []
            for base in any_of(self.value_of(start.code, base) for base in named):
                if isinstance(base, ClassObject):
                    ancestors += self._lineage(base)
                elif base not in _BASES_WITHOUT_MEMBERS:
                    ancestors.append(base)
            return (start, *reversed(dict.fromkeys(reversed(ancestors))))[:_MAX_ANCESTORS]

        return self._once(("lineage", start), read)
