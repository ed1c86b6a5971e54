"""Resolves a Go name to a constant or variable of its package or of an imported one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Callee, Outside, Reference, Target
from bicameral.locator.languages.go.nodes import BLOCKS, SPECS, declared_names
from bicameral.locator.languages.go.packages import (
    files_declaring,
    folder_of,
    imported_files,
    package_files,
    package_name,
    usual_names,
)
from bicameral.locator.languages.go.rules import DIRECTIVE, KEY
from bicameral.locator.languages.shared.initialisers import LocalValues, identifiers_in
from bicameral.locator.languages.shared.nodes import ancestor_of, child_of, descendants, parts_of, text_of
from bicameral.locator.languages.shared.rules import LOCAL_CONSTANT
from bicameral.locator.languages.shared.values import (
    Value,
    definitions,
    hidden_by_error,
    local_constant,
    typed_value,
    words_in,
)


class Declarations(NamedTuple):
    values: dict[str, list[Value]]
    structs: set[str]
    imports: list[tuple[str, str]]  # the name given to each, if any, and its path


def resolve(files: Files, code: CodeFile, reference: Reference) -> list[Target]:
    name, *members = reference.path
    if members[:1] == [LOCAL_CONSTANT]:
        return local_constant(code, reference, ("const_declaration",), "const_spec")
    if members[:1] == [KEY]:
        if any(members[1] in declarations_of(file).structs for file in package_files(files, code, members[1])):
            return []
    elif members and (path := import_named(files, code, name)):
        folder = folder_of(files, code, path)
        if folder is None:
            return [Outside(name, path)]
        package, member = imported_files(files, folder), members[0]
        owners = files_declaring(package, member)
        callees: list[Target] = [Callee(f"{name}.{member}", owners[0], member)] if len(owners) == 1 else []
        return _in_files(package, member) or callees
    if found := _in_files(package_files(files, code, name), name):
        return found
    for alias, path in declarations_of(code).imports:
        if alias == "." and (folder := folder_of(files, code, path)) is not None:
            found += _in_files(imported_files(files, folder), name)
    return found


def declarations_of(code: CodeFile) -> Declarations:
    return code.cached("declarations", lambda: _read(code))


def start_with_directives(node: Node) -> int:
    start, earlier = node.start_byte, node.prev_named_sibling
    while earlier and earlier.type == "comment":
        if DIRECTIVE.match(text_of(earlier)) and "go:build" not in text_of(earlier):
            start = earlier.start_byte
        earlier = earlier.prev_named_sibling
    return start


def _in_files(package: list[CodeFile], name: str) -> list[Target]:
    """A name can be defined once for each platform."""
    package = [file for file in package if name in words_in(file)]
    found = [target for file in package for target in definitions(file, declarations_of(file).values.get(name, ()))]
    return found + [target for file in package for target in hidden_by_error(file, name)]


def import_named(files: Files, code: CodeFile, name: str) -> str | None:
    imports = declarations_of(code).imports
    for alias, path in imports:
        if alias == name or (not alias and name in usual_names(path)):
            return path
    for alias, path in imports:
        # A package needn't be named after its folder.
        folder = None if alias or "/" not in path else folder_of(files, code, path)
        if folder is not None and any(package_name(file) == name for file in imported_files(files, folder)[:1]):
            return path
    return None


def _read(code: CodeFile) -> Declarations:
    found = Declarations({}, set(), [])
    kinds = ("import_spec", "const_declaration", "var_spec", "type_spec", "function_declaration", "method_declaration")
    for node in descendants(code.root, kinds):
        name = text_of(node.child_by_field_name("name"))
        if node.type == "import_spec":
            found.imports.append((name, text_of(node.child_by_field_name("path"))[1:-1]))
        elif node.type == "type_spec" and child_of(node, "struct_type"):
            found.structs.add(name)
        for name, values in _values_in(node):
            if name != "_":
                found.values.setdefault(name, []).extend(values)
    return found


def _values_in(node: Node) -> Iterator[tuple[str, list[Value]]]:
    if node.type == "const_declaration":
        source = None  # a constant without a value repeats the one above
        for position, spec in enumerate(parts_of(node)):
            source = spec if spec.child_by_field_name("value") else source or spec
            yield from _spec_values(spec, source, position)
    elif node.type == "var_spec":
        declaration = node.parent if node.parent and node.parent.type == "var_declaration" else node
        for name, values in _spec_values(node, node, 0):
            start = start_with_directives(declaration)
            yield name, [Value(name, start, node.end_byte)] if start < declaration.start_byte else values
    elif node.type == "function_declaration" and text_of(node.child_by_field_name("name")) == "init":
        for name, parts in _set_in_init(node).items():
            yield name, [Value(name, *part.byte_range) for part in parts]


def _set_in_init(function: Node) -> dict[str, list[Node]]:
    """For each name, its assignments with the conditions and loops around them, and then what feeds those."""
    setting: dict[str, dict[Node, None]] = {}
    for name, assignment in _assignments_in(function):
        setting.setdefault(name, {}).update(dict.fromkeys((*_heads_around(assignment), assignment)))
    statements = parts_of(child_of(function.child_by_field_name("body"), "statement_list"))
    local_values = LocalValues(statements, _declared_by, lambda each: (name for name, _ in _assignments_in(each)))
    return {name: [*parts, *local_values.feeding([*parts])] for name, parts in setting.items()}


def _assignments_in(node: Node) -> Iterator[tuple[str, Node]]:
    for assignment in descendants(node, ("assignment_statement", "func_literal")):
        for target in parts_of(assignment.child_by_field_name("left")):
            yield from ((name, assignment) for name in identifiers_in(target)[:1])


def _heads_around(statement: Node) -> Iterator[Node]:
    """What each `if`, `for`, `switch` and `case` around it tests or goes over."""
    while holder := ancestor_of(statement, BLOCKS):
        yield from (part for part in parts_of(holder) if part.type not in BLOCKS and part.type != "statement_list")
        statement = holder


def _declared_by(statement: Node) -> list[str]:
    if statement.type == "short_var_declaration":
        return identifiers_in(statement.children[0])
    specs = descendants(statement, SPECS) if statement.type.endswith("_declaration") else ()
    return [text_of(name) for spec in specs for name in declared_names(spec)]


def _spec_values(spec: Node, source: Node, position: int) -> Iterator[tuple[str, list[Value]]]:
    values = parts_of(source.child_by_field_name("value"))
    for index, name in enumerate(map(text_of, declared_names(spec))):
        value = values[min(index, len(values) - 1)] if values else None
        if value is None or value.type != "func_literal":
            implied = f"iota = {position}" if any(descendants(value, ("iota",))) else ""
            yield name, typed_value(name, value, source.child_by_field_name("type"), implied)
