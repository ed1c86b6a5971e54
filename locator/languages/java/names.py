"""The names that a Java file imports and uses."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from bicameral.locator.languages.engine.names import EVERY_NAME, Imported, Name, Use, bare_pieces, name_of
from bicameral.locator.languages.java.calls import JavaCalls
from bicameral.locator.languages.java.lookup import JavaLookup, dotted_name_in, import_in
from bicameral.locator.languages.java.rules import BODIES, CLASSES
from bicameral.locator.languages.shared.class_names import EVERY_CLASS, ClassNames, Role
from bicameral.locator.languages.shared.library import words
from bicameral.locator.languages.shared.nodes import child_of, parts_of

_VARIABLES = words(
    "variable_declarator formal_parameter catch_formal_parameter enhanced_for_statement resource"
    " instanceof_expression enum_constant"
)
_NOT_READING = words(
    "package_declaration labeled_statement break_statement continue_statement constructor_declaration"
    " compact_constructor_declaration annotation_type_element_declaration module_declaration"
    " exports_module_directive opens_module_directive"
)


class JavaNames(ClassNames):
    suffix = ".java"
    chains = words("field_access scoped_identifier scoped_type_identifier")
    generics = words("generic_type")
    scopes = JavaCalls.scopes
    bodies = BODIES | CLASSES
    platform_classes = words(
        "System Runtime Thread Process ProcessBuilder Math String StringBuffer Object Class Integer Long Double Float"
        " Exception RuntimeException Throwable Error"
    )

    @property
    def lookup(self) -> JavaLookup:
        return JavaLookup(self.files)

    def read_imports(self) -> Iterator[Imported]:
        for keyword in self.nodes_spelling("import"):
            statement = keyword.parent
            dotted = child_of(statement, "scoped_identifier", "identifier")
            if statement and dotted and statement.type == "import_declaration":
                local, path, is_static = import_in(statement)
                local = EVERY_CLASS if local == EVERY_NAME and not is_static and path[-1].islower() else local
                yield Imported(Use(*dotted.byte_range, name_of(path)), local, statement.byte_range, name_of(path))

    def chain_around(self, word: Node) -> tuple[Node, list[Node]]:
        """A method's name ends a chain."""
        chain, _ = super().chain_around(word)
        call = chain.parent
        if call is None or call.type not in ("method_invocation", "method_reference"):
            return chain, self.words_in_chain(chain)
        receiver, name = parts_of(call)[0], call.child_by_field_name("name") or call.children[-1]
        if receiver == name:
            return call, [name]
        before = self.words_in_chain(receiver)
        return call, [*before, name] if before and name.is_named else before

    def role_declared(self, name: Node) -> Role | None:
        parent = name.parent
        if parent is None:
            return None
        if parent.type == "type_parameter":
            return Role.TYPE
        if parent.child_by_field_name("name") == name:
            roles = {"method_declaration": Role.METHOD} | dict.fromkeys(CLASSES, Role.TYPE)
            return Role.VALUE if parent.type in _VARIABLES else roles.get(parent.type)
        is_unnamed = parent.type in ("inferred_parameters", "type_pattern", "record_pattern_component")
        is_variable = is_unnamed or parent.child_by_field_name("parameters") == name
        return Role.VALUE if is_variable and name.type == "identifier" else None

    def role_read(self, chain: Node, head: Node) -> Role | None:
        parent = chain.parent
        if parent is None or parent.type in _NOT_READING or parent.child_by_field_name("key") == chain:
            return None
        if head.type == "type_identifier" or parent.type.endswith("annotation"):
            return Role.TYPE
        return Role.METHOD if chain.child_by_field_name("name") == head else Role.VALUE

    def is_implied(self, namespace: str) -> bool:
        return namespace in ("java.lang", self._package)

    def files_of(self, namespace: Name) -> Sequence[str]:
        """Under the root of the file's own sources, and for a test under that of the code that it tests."""
        folder = f"/{posixpath.dirname(self.code.path)}"
        root = folder.removesuffix("/" + self._package.replace(".", "/")) + "/"
        roots = dict.fromkeys((root, root.replace("/src/test/", "/src/main/")))
        folders = ((each + "/".join(bare_pieces(namespace))).lstrip("/") for each in roots)
        return [path for each in folders for path in self.files.list_folder(each) if path.endswith(self.suffix)]

    def short_names(self, name: Name) -> Iterator[Name]:
        parts = bare_pieces(name)
        index = next((index for index, word in enumerate(parts) if word[:1].isupper()), 0)
        if index and (parts[index] not in self.platform_classes or parts[:index] == ["java", "lang"]):
            yield name_of(parts[index:])
        for nested, word in enumerate(parts[index + 1 :], index + 1):
            if word[:1].isupper() and not word.isupper() and word not in self.platform_classes:
                yield name_of(parts[nested:])

    @property
    def _package(self) -> str:
        return self.code.cached("package", lambda: dotted_name_in(child_of(self.code.root, "package_declaration")))
