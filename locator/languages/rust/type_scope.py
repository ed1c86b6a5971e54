"""What a type means at a place in a Rust file, where `Self` and type variables may be in scope."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.rust.imports import Path
from bicameral.locator.languages.rust.signatures import signature_at, signature_of, written_type
from bicameral.locator.languages.rust.types import Bindings, Type, Types
from bicameral.locator.languages.shared.members import TypeName
from bicameral.locator.languages.shared.nodes import text_of

GENERIC_ITEMS = ("impl_item", "trait_item", "function_item")


class TypeScope:
    def __init__(self, types: Types, code: CodeFile) -> None:
        self._types = types
        self._code = code
        self.generic_items: list[Node] = []  # outer before inner
        self._bindings: dict[int, Bindings] = {}

    def written(self, node: Node | None) -> Type | None:
        return node and self._types.resolve(self._code, written_type(node), self.bindings_at(node.start_byte))

    def built_by(self, path: Path, position: int) -> Type | None:
        """The repository's type that a path names, or names a variant of."""
        may_be_variant = len(path[-1]) == 1 or not path[-1].isupper()
        for candidate in (path, path[:-1] if may_be_variant else ()):
            written = TypeName(candidate, position) if candidate else None
            named = self._types.resolve(self._code, written, self.bindings_at(position))
            if named and named.code:
                return named
        return None

    def bindings_at(self, position: int) -> Bindings:
        """What `Self` and the type variables stand for."""
        bindings: Bindings = {}
        for item in self.generic_items:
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
