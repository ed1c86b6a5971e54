"""The names that a C# file imports and uses."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from tree_sitter import Node, Tree

from bicameral.locator.languages.csharp.calls import CSharpCalls
from bicameral.locator.languages.csharp.library import DOT_NET
from bicameral.locator.languages.csharp.lookup import CSharpLookup, class_names_in, import_in
from bicameral.locator.languages.csharp.namespaces import IMPLICIT, PLATFORM_ROOTS, global_usings, namespaces_in
from bicameral.locator.languages.csharp.rules import CLASSES
from bicameral.locator.languages.engine.names import (
    EVERY_NAME,
    Imported,
    IsWanted,
    Name,
    Use,
    bare_pieces,
    last_word,
    members,
    name_of,
)
from bicameral.locator.languages.shared.class_names import EVERY_CLASS, ClassNames, Role
from bicameral.locator.languages.shared.library import words
from bicameral.locator.languages.shared.nodes import parts_of, text_of
from bicameral.locator.text import whole_words

_ATTRIBUTE = "Attribute"  # `[Obsolete]` is the class ObsoleteAttribute
_CONDITION = re.compile(rb"(?m)^[ \t]*#[ \t]*(?:if|elif|else|endif)\b.*")
_OTHER_BRANCH = re.compile(rb"#[ \t]*el")
_KEYWORD_CLASSES = {keyword: name for name, keyword in DOT_NET.aliases.items()}
_ROLES = {
    **dict.fromkeys((*CLASSES, "delegate_declaration", "type_parameter"), Role.TYPE),
    **dict.fromkeys(("method_declaration", "local_function_statement"), Role.METHOD),
    **dict.fromkeys(
        words(
            "variable_declarator parameter property_declaration event_declaration enum_member_declaration"
            " declaration_pattern recursive_pattern declaration_expression catch_declaration from_clause"
        ),
        Role.VALUE,
    ),
}
_HOLDING_TYPES = words("base_list type_argument_list attribute nullable_type array_type typeof_expression")
_NOT_READING = words("member_binding_expression labeled_statement goto_statement name_colon name_equals")


class CSharpNames(ClassNames):
    suffix = ".cs"
    chains = words("member_access_expression qualified_name alias_qualified_name")
    generics = words("generic_name")
    scopes = CSharpCalls.scopes - {"field_declaration", "event_field_declaration", "property_declaration"}
    bodies = CLASSES | {"declaration_list"}
    platform_classes = words(
        "Console DateTime DateTimeOffset Environment Thread Task File Directory Path Guid Math Random Debug Trace GC"
        " Process HttpClient String Exception"
    )

    @cached_property
    def lookup(self) -> CSharpLookup:
        return CSharpLookup(self.files)

    @classmethod
    def normalised(cls, name: str) -> str:
        head, dot, rest = name.removeprefix("global::").partition(".")
        return f"System.{_KEYWORD_CLASSES[head]}.{rest}" if rest and head in _KEYWORD_CLASSES else head + dot + rest

    @classmethod
    def may_use(cls, name: str, text: str, path: str) -> bool:
        return last_word(name).removesuffix(_ATTRIBUTE) in text

    def words_for(self, forbidden: str) -> Iterable[str]:
        return last_word(forbidden), last_word(forbidden).removesuffix(_ATTRIBUTE)

    def nodes_spelling(self, word: str) -> Iterator[Node]:
        """The grammar doesn't look inside `#else`, so a word there is found in the file without its conditions."""
        yield from super().nodes_spelling(word)
        if not _OTHER_BRANCH.search(self.code.source):
            return
        for extent in whole_words(self.code.source, word):
            unread = self.code.root.descendant_for_byte_range(*extent)
            if unread and unread.type == "preproc_else":
                node = self._unconditional.root_node.descendant_for_byte_range(*extent)
                yield from [node] if node and node.byte_range == extent else ()

    @cached_property
    def _unconditional(self) -> Tree:
        assert self.code.language
        return self.code.language.parse(_CONDITION.sub(lambda line: b" " * len(line[0]), self.code.source))

    def read_imports(self) -> Iterator[Imported]:
        for keyword in self.nodes_spelling("using"):
            statement = keyword.parent
            if statement and statement.type == "using_directive" and (parts := parts_of(statement)):
                local, path, is_static = import_in(statement)
                local = EVERY_CLASS if local == EVERY_NAME and not is_static else local
                # It ends with the name, since the arguments of `using Ids = List<Guid>` are read like any code.
                extent = parts[-1].start_byte, (self.words_in_chain(parts[-1]) or parts)[-1].end_byte
                yield Imported(Use(*extent, name_of(path)), local, (statement.start_byte, extent[1]), name_of(path))

    def read_uses(self, word: Node) -> Iterator[Use]:
        chain, nodes = self.chain_around(word)
        if nodes[1:] and (name := _KEYWORD_CLASSES.get(text_of(nodes[0]))):
            yield Use(nodes[0].start_byte, nodes[-1].end_byte, name_of(("System", name, *map(text_of, nodes[1:]))))
        for use in super().read_uses(word):
            yield use
            if chain.parent and chain.parent.type == "attribute":
                yield use._replace(name=(*use.name[:-1], use.name[-1] + _ATTRIBUTE))

    def role_declared(self, name: Node) -> Role | None:
        parent = name.parent
        if name.type == "implicit_parameter":
            return Role.VALUE
        if parent and parent.type == "foreach_statement" and parent.child_by_field_name("left") == name:
            return Role.VALUE
        return _ROLES.get(parent.type) if parent and parent.child_by_field_name("name") == name else None

    def role_read(self, chain: Node, head: Node) -> Role | None:
        parent = chain.parent
        if parent is None or parent.type in _NOT_READING:
            return None
        field = parent.child_by_field_name
        if parent.type in _HOLDING_TYPES or chain in (field("type"), field("returns")):
            return Role.TYPE
        is_initialised = parent.parent is not None and parent.parent.type == "initializer_expression"
        if chain == field("name") or (is_initialised and chain == field("left")):
            return None  # a namespace, a constructor, an argument's label or a property that is being set
        is_bare = chain == head or chain.type in self.generics
        return Role.METHOD if is_bare and chain == field("function") else Role.VALUE

    def is_implied(self, namespace: str) -> bool:
        return namespace in IMPLICIT or self._is_around(namespace) or namespace in global_usings(self.files, self.code)

    def is_reached(self, namespace: str, words: list[str]) -> bool:
        """In `Shop.Web`, `Data.Store` may be `Shop.Data.Store`, or else be read from an inherited property."""
        if words[1:] and self._is_around(namespace) and namespace.partition(".")[0] not in PLATFORM_ROOTS:
            found, _ = self.lookup.qualified(self.code, (*namespace.split("."), *words))
            return any(f"{part.declared.namespace}.".startswith(f"{namespace}.") for part in found)
        return super().is_reached(namespace, words)

    def files_of(self, namespace: Name) -> Sequence[str]:
        wanted = "".join(namespace)
        if namespace[0] == "System":
            return []
        near = map(self.files.code, self._sources_near([wanted]))
        return [file.path for file in near if file and wanted in namespaces_in(file)]

    def may_declare(self, word: str, is_wanted: IsWanted) -> bool:
        def read() -> frozenset[str]:
            used = ["".join(each.use.name) for each in self.imports_named(EVERY_CLASS)]
            near = map(self.files.code, filter(is_wanted, self._sources_near(used)))
            return frozenset(name for file in near if file for name in class_names_in(file))

        known = self.files.remembered(("wanted classes", self.code, is_wanted), read)
        return word in known or super().may_declare(word, is_wanted)

    def short_names(self, name: Name) -> Iterator[Name]:
        """Nothing in a name says where its namespace ends."""
        parts = bare_pieces(name)
        if parts[0] in PLATFORM_ROOTS or any(each.use.name[0] == name[0] for each in self.imports):
            starts = (index for index in range(1, len(parts)) if not self._is_namespace(parts[: index + 1]))
            is_platform = parts[0] == "System"
            for index in (index for index in starts if is_platform or parts[index] not in self.platform_classes):
                yield (parts[index], *members(parts[index + 1 :]))

    def _is_namespace(self, parts: list[str]) -> bool:
        name = name_of(parts)
        return any(each.use.name[: len(name)] == name for each in self.imports_named(EVERY_CLASS))

    def _is_around(self, namespace: str) -> bool:
        return not namespace or any(f"{own}.".startswith(f"{namespace}.") for own in namespaces_in(self.code))

    def _sources_near(self, namespaces: list[str]) -> list[str]:
        paths = self.lookup.paths_near(self.code, namespaces)
        return [path for path in paths if posixpath.splitext(path)[1] == self.suffix and path != self.code.path]
