"""Resolves a C# name to a constant of a class in the repository.

C# doesn't say which file holds a class, so it is looked for where people put one: in a file of its name, in the
reader's folder and those above it, and in the folders that match the namespaces in use.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from bicameral.locator.languages.csharp.namespaces import PLATFORM_ROOTS
from bicameral.locator.languages.csharp.nodes import declarators_of, modifiers_of, path_of, value_of
from bicameral.locator.languages.csharp.rules import CLASSES, METHODS
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import MAX_SYMBOL_NESTING, Outside, Target
from bicameral.locator.languages.shared.classes import Class, ClassLookup, ClassPart, Declarations, Import, Path
from bicameral.locator.languages.shared.initialisers import fixed_in_constructor, statements_setting
from bicameral.locator.languages.shared.nodes import child_of, compact, descendants, parts_of, text_of
from bicameral.locator.languages.shared.paths import folders_above
from bicameral.locator.languages.shared.values import SPACE, Value, enum_members, typed_value

_CLASS_NAME = re.compile(rf"\b(?:class|struct|interface|enum|record(?!\s+(?:class|struct)\b))(?={SPACE}(\w+))")
_EXTENSION_NAME = re.compile(r"\b(\w+)\s*(?:<[\w\s,]*>\s*)?\(\s*(?:\[[^\]\n]*\]\s*|ref\s+|in\s+)?this\s")
_ASSIGNED_NAME = re.compile(r"(\w+)\s*=(?!=)")
_USUAL_FILES = ("Constants.cs", "Consts.cs", "Enums.cs")
_FIELDS = ("field_declaration", "property_declaration")
_NAMESPACES = ("namespace_declaration", "file_scoped_namespace_declaration")


class CSharpLookup(ClassLookup):
    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._near: dict[tuple[str, ...], list[str]] = {}

    def declarations_of(self, code: CodeFile) -> Declarations:
        return declarations_of(code)

    def classes_named(self, code: CodeFile, name: str) -> list[ClassPart]:
        if not name[:1].isupper() or any(each.name == name for each in declarations_of(code).imports):
            return []
        if own := self.in_files([code], name):
            return self.parts_of(own[0])
        used = _namespaces_used(code)
        found = self._search(code, name, used)
        # A global using, in any file, may bring in the rest.
        for wanted in (*_namespaces_around(code), *used, *(place.declared.namespace for place in found[:1])):
            if parts := [place for place in found if place.declared.namespace == wanted]:
                return parts
        return []

    def qualified(self, code: CodeFile, path: Path) -> tuple[list[ClassPart], Path]:
        for index in range(1, len(path)):
            if path[0] not in PLATFORM_ROOTS and path[index][:1].isupper():
                namespace = ".".join(path[:index])
                found = self._search(code, path[index], [namespace])
                if parts := [place for place in found if f".{place.declared.namespace}".endswith(f".{namespace}")]:
                    return parts, path[index + 1 :]
        return self.in_files([code], path[0]) or self._search(code, path[0], []), path[1:]

    def imported(self, code: CodeFile, path: Path) -> list[Target] | None:
        for each in declarations_of(code).imports:
            if each.name == path[0]:
                found, rest = self.qualified(code, (*each.path, *path[1:]))
                return self.member(found, rest) or [] if found else [Outside(each.name, ".".join(each.path))]
            if each.is_static:
                found, rest = self.qualified(code, each.path)
                if (targets := self.member(found, (*rest, *path))) is not None:
                    return targets
        return None

    def parts_of(self, place: ClassPart) -> list[ClassPart]:
        code, declared = place
        if "partial" not in code.text:
            return [place]
        others = self._files_with(declared.name.partition(".")[0], self.files.list_folder(posixpath.dirname(code.path)))
        found = self.in_files([code, *(other for other in others if other.path != code.path)], declared.name)
        parts = [part for part in found if part.declared.namespace == declared.namespace]
        return sorted(parts, key=lambda part: part.code.path)

    def classes_extending(self, code: CodeFile, method: str) -> list[ClassPart]:
        """The classes that a file can see whose own file may declare an extension method of this name."""
        used = _namespaces_used(code)
        seen = {*used, *_namespaces_around(code)}
        paths = [path for path in self.paths_near(code, used) if path.endswith(".cs")]
        files = (file for file in map(self.files.code, paths) if file and method in _extension_names(file))
        parts = (ClassPart(file, declared) for file in files for declared in declarations_of(file).classes[1:])
        return [part for part in parts if part.declared.namespace in seen]

    def paths_near(self, code: CodeFile, namespaces: list[str]) -> list[str]:
        key = code.path, *namespaces
        if key not in self._near:
            folders = set(_folders(code.path, namespaces))
            self._near[key] = sorted(path for folder in folders for path in self.files.list_folder(folder))
        return self._near[key]

    def _search(self, code: CodeFile, name: str, namespaces: list[str]) -> list[ClassPart]:
        paths = [path for file in (f"{name}.cs", *_USUAL_FILES) for path in self.files.paths_ending(file)]
        folders = set(map(posixpath.dirname, self.files.paths_ending(f"{name}.cs")))
        paths += self.paths_near(code, namespaces)
        paths += [path for folder in folders for path in self.files.list_folder(folder)]
        return self.in_files(self._files_with(name, sorted(set(paths))), name)

    def _files_with(self, name: str, paths: Iterable[str]) -> list[CodeFile]:
        files = (self.files.code(path) for path in paths if path.endswith(".cs"))
        return [file for file in files if file and name in class_names_in(file)]


def declarations_of(code: CodeFile) -> Declarations:
    def read() -> Declarations:
        top_level = Class("", "", 0, len(code.data), [], {}, set())
        found = Declarations([top_level], [])
        _read_members(found, code.root, top_level)
        return found

    return code.cached("declarations", read)


def import_in(directive: Node) -> Import:
    name = compact(directive.child_by_field_name("name"))
    return Import(name or "*", path_of(parts_of(directive)[-1]), child_of(directive, "static") is not None)


def class_names_in(code: CodeFile) -> frozenset[str]:
    return code.cached("class names", lambda: frozenset(_CLASS_NAME.findall(code.text)))


def _namespaces_used(code: CodeFile) -> list[str]:
    return [".".join(each.path) for each in declarations_of(code).imports if each.name == "*" and not each.is_static]


def _namespaces_around(code: CodeFile) -> list[str]:
    """Innermost first, and last the global one."""
    namespace = declarations_of(code).classes[-1].namespace
    return [*(namespace.rsplit(".", depth)[0] for depth in range(namespace.count(".") + 1)), ""]


def _extension_names(code: CodeFile) -> frozenset[str]:
    def read() -> frozenset[str]:
        return frozenset(_EXTENSION_NAME.findall(code.text) if "this " in code.text else ())

    return code.cached("extension names", read)


def _folders(path: str, namespaces: list[str]) -> Iterator[str]:
    """`Shop.Core.Limits` may be in `Shop.Core/Limits`, `Shop/Core/Limits` or `Limits`, beside any folder above."""
    splits = [(namespace.split("."), index) for namespace in namespaces for index in range(namespace.count(".") + 1)]
    tails = {
        posixpath.join(head, *words[index + 1 :])
        for words, index in splits
        if words[0] not in PLATFORM_ROOTS
        for head in (".".join(words[: index + 1]), words[index])
    }
    for folder in folders_above(path):
        yield from (folder, *(posixpath.join(folder, tail) for tail in tails))


def _read_members(found: Declarations, body: Node, owner: Class, depth: int = 0) -> None:
    if depth > MAX_SYMBOL_NESTING:
        return
    members = {*_FIELDS, "global_statement", "preproc_else", *METHODS}
    kinds = {"using_directive", "parameter_list", *_NAMESPACES, *CLASSES, *members}
    nodes = [node for part in body.children for node in descendants(part, kinds)]
    for node in (each for each in nodes if each.type in _FIELDS):  # a static constructor may stand above them
        owner.fields.update(text_of(each.child_by_field_name("name")) for each in declarators_of(node) or [node])
    for node in nodes:
        name = compact(node.child_by_field_name("name"))
        if node.type == "using_directive":
            found.imports.append(import_in(node))
        elif node.type in _NAMESPACES:
            inside = owner._replace(namespace=f"{owner.namespace}.{name}".strip("."))
            _read_members(found, node, inside, depth + 1)
        elif node.type in CLASSES:
            bases = [path_of(base) for base in parts_of(child_of(node, "base_list"))]
            declared = Class(f"{owner.name}.{name}".strip("."), owner.namespace, *node.byte_range, bases, {}, set())
            found.classes.append(declared)
            if node.type == "enum_declaration":
                _read_enum(declared, node)
            else:
                _read_members(found, node, declared, depth + 1)
        else:
            for name, values in _values_in(node, f"{owner.name}." if owner.name else "", owner):
                owner.values.setdefault(name, []).extend(values)


def _values_in(member: Node, prefix: str, owner: Class) -> Iterator[tuple[str, list[Value]]]:
    modifiers = modifiers_of(member)
    if member.type == "property_declaration":
        name, value = text_of(member.child_by_field_name("name")), member.child_by_field_name("value")
        if value and value.type == "arrow_expression_clause":
            value = parts_of(value)[-1]
            value = value if "static" in modifiers or value.type.endswith("literal") else None
        yield name, typed_value(prefix + name, value, value and member.child_by_field_name("type"))
    elif member.type == "preproc_else":  # the grammar doesn't look inside it
        for name in set(_ASSIGNED_NAME.findall(text_of(member))) & owner.values.keys():
            yield name, [Value(prefix + name, *member.byte_range)]
    elif member.type == "constructor_declaration" and "static" in modifiers:
        fields = {*owner.fields, *owner.values}
        for name, statements in statements_setting(member.child_by_field_name("body"), owner.name, fields).items():
            yield name, [Value(prefix + name, *statement.byte_range) for statement in statements]
    elif member.type == "parameter_list" and member.parent and member.parent.type in CLASSES:  # a primary constructor
        yield from (
            (name, [Value(prefix + name, *each.byte_range)]) for name, each in _defaults(member).items() if each
        )
    elif member.type == "constructor_declaration":
        for name, fixed in fixed_in_constructor(member, _defaults(member.child_by_field_name("parameters"))):
            yield name, [Value(prefix + name, *fixed.byte_range)]
    elif member.type in ("field_declaration", "global_statement"):
        holder = child_of(member, "local_declaration_statement") or member
        variables = child_of(holder, "variable_declaration")
        if variables and (holder == member or child_of(holder, "modifier")):
            for declarator in declarators_of(holder):
                name = text_of(declarator.child_by_field_name("name"))
                value = value_of(declarator)
                yield name, typed_value(prefix + name, value, value and variables.child_by_field_name("type"))


def _defaults(parameter_list: Node | None) -> dict[str, Node | None]:
    """The grammar gives a `params` parameter no node of its own."""
    holders = filter(None, (*parts_of(parameter_list), parameter_list))
    return {text_of(name): value_of(each) for each in holders if (name := each.child_by_field_name("name"))}


def _read_enum(declared: Class, node: Node) -> None:
    for member, value, implied in enum_members(descendants(node, ("enum_member_declaration",)), compact):
        name = member.child_by_field_name("name") or member
        declared.fields.add(text_of(name))
        declared.values[text_of(name)] = typed_value(f"{declared.name}.{text_of(name)}", value or name, None, implied)
