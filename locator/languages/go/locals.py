"""Which declaration inside a Go function a name stands for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.go.nodes import BLOCKS, FUNCTIONS, SHORT_DECLARATIONS, SPECS, declared_names
from bicameral.locator.languages.shared.nodes import child_of, descendants, parts_of, text_of

_SCOPES = BLOCKS | FUNCTIONS | {"function_type", "method_elem", "type_spec"}
_PARAMETERS = frozenset({"parameter_declaration", "variadic_parameter_declaration", "type_parameter_declaration"})


class Local(NamedTuple):
    declaration: Node
    position: int  # among the names that it declares
    visible_from: int
    scope: Node


class Locals:
    """Of any files. It holds nodes, so it serves one question."""

    def __init__(self) -> None:
        self._by_top: dict[tuple[str, Node], _Declared] = {}

    def declaration_of(self, code: CodeFile, name: Node) -> Local | None:
        top = code.root.child_with_descendant(name) or name
        if (code.path, top) not in self._by_top:
            self._by_top[code.path, top] = _Declared(top)
        return self._by_top[code.path, top].declaration_of(name)


class _Declared:
    """The names that one declaration at the top of a file declares inside itself."""

    def __init__(self, top: Node) -> None:
        self._by_name: dict[str, list[Local]] = {}
        pending = [(top, top)]
        while pending:
            node, scope = pending.pop()
            if node.type in _PARAMETERS or scope.type in BLOCKS or node.type == "method_declaration":
                for name, local in _declared_by(node, scope):
                    self._add(text_of(name), local)
            inner = node if node.type in _SCOPES else scope
            pending += [(child, inner) for child in reversed(node.named_children) if child.child_count]

    def declaration_of(self, name: Node) -> Local | None:
        candidates = reversed(self._by_name.get(text_of(name), ()))
        return next((each for each in candidates if each.visible_from <= name.start_byte < each.scope.end_byte), None)

    def _add(self, name: str, local: Local) -> None:
        """`:=` only assigns to a name that its block already has."""
        known = self._by_name.setdefault(name, [])
        if not known or known[-1].scope != local.scope:
            known.append(local)


def _declared_by(node: Node, scope: Node) -> Iterator[tuple[Node, Local]]:
    kind = node.type
    if kind in _PARAMETERS or kind in SPECS:
        body = scope.child_by_field_name("body") if kind != "type_parameter_declaration" else None
        visible_from = body.start_byte if body and kind in _PARAMETERS else node.end_byte
        for position, name in enumerate(declared_names(node)):
            yield name, Local(node, position, visible_from, scope)
    elif kind in SHORT_DECLARATIONS and child_of(node, ":="):
        for position, name in enumerate(parts_of(node.child_by_field_name("left"))):
            yield name, Local(node, position, node.end_byte, scope)
    elif kind in ("type_case", "default_case"):
        for name in parts_of(scope.child_by_field_name("alias")):
            yield name, Local(node, 0, node.start_byte, node)
    elif kind == "method_declaration":  # `func (s *Set[T])` declares T
        for arguments in descendants(node.child_by_field_name("receiver"), ("type_arguments",)):
            for name in descendants(arguments, ("type_identifier",)):
                yield name, Local(arguments, 0, node.start_byte, node)
