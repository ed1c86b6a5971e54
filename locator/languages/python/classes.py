"""What a Python class says of itself and its methods, with no look at any other file."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.python.bindings import Class, bindings_of
from bicameral.locator.languages.python.definitions import decorator_names, is_property
from bicameral.locator.languages.python.meanings import (
    UNKNOWN,
    ClassObject,
    Meaning,
    Meanings,
    Routine,
    instances_of,
)
from bicameral.locator.languages.python.namespaces import defined_as
from bicameral.locator.languages.python.nesting import DEFINED_SCOPES, scopes_at
from bicameral.locator.languages.python.outline import definition_of
from bicameral.locator.languages.python.variables import variables_of
from bicameral.locator.languages.shared.nodes import text_of

CONSTRUCTORS = ("__new__", "__init__", "__post_init__")


def is_read_as_property(meaning: Meaning) -> bool:
    if not isinstance(meaning, Routine):
        return False
    code, symbol = meaning.function
    return code.cached(("is property", symbol), lambda: is_property(definition_of(code, symbol)))


def fields_of(owner: ClassObject) -> set[str]:
    """The names that a class declares or that its constructors set."""
    code, symbol = owner.code, owner.symbol

    def read() -> set[str]:
        names = set(variables_of(code, definition_of(code, symbol)).annotations)
        for constructor in (each for name in CONSTRUCTORS for each in code.symbols_named(f"{symbol.name}.{name}")):
            assignments, annotations = variables_of(code, definition_of(code, constructor))
            names.update(name.removeprefix("self.") for name in (*assignments, *annotations))
        return names

    return code.cached(("fields", symbol), read)


def dotted_name_of(code: CodeFile, definition: Node) -> str:
    around = (scope for scope in scopes_at(code, definition.start_byte) if scope.type in DEFINED_SCOPES)
    return ".".join(text_of(each.child_by_field_name("name")) for each in (*around, definition))


def class_around(code: CodeFile, byte: int) -> Meanings:
    classes = [scope for scope in scopes_at(code, byte) if scope.type == "class_definition"]
    return defined_as(code, dotted_name_of(code, classes[-1])) if classes else UNKNOWN


def receiver_of(code: CodeFile, function: Node) -> Meanings:
    """What the first parameter is."""
    scopes = scopes_at(code, function.start_byte)
    decorators = decorator_names(function)
    if not scopes or scopes[-1].type != "class_definition" or "staticmethod" in decorators:
        return UNKNOWN
    owner = class_around(code, function.start_byte)
    is_given_class = text_of(function.child_by_field_name("name")) in ("__new__", "__init_subclass__")
    return owner if is_given_class or "classmethod" in decorators else instances_of(owner)


def is_enum(owner: ClassObject) -> bool:
    bindings = bindings_of(owner.code, owner.symbol.name.rpartition(".")[0]).get(owner.symbol.own_name, ())
    return any(isinstance(binding, Class) and binding.is_enum for binding in bindings)
