"""Walks the code whose calls are wanted, and turns what was found there into a `Call`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from tree_sitter import Node

from bicameral.locator.languages.engine.calls import Call, Function
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.shared.nodes import compact

_MAX_DEPTH = 400  # in nodes; asking for a node's parent costs its depth
_MAX_RECEIVER_LENGTH = 60


def nodes_within(code: CodeFile, start_byte: int, end_byte: int, kinds: Collection[str]) -> Iterator[tuple[Node, Node]]:
    """Each node of these kinds that ends in these bytes, with its parent. Children come first."""
    pending = [(child, code.root, 0, False) for child in _overlapping(code.root, start_byte, end_byte)]
    while pending:
        node, parent, depth, is_finished = pending.pop()
        if is_finished:
            yield node, parent
        elif depth < _MAX_DEPTH:
            if node.type in kinds and node.end_byte <= end_byte:
                pending.append((node, parent, depth, True))
            pending += [(child, node, depth + 1, False) for child in _overlapping(node, start_byte, end_byte)]


def calls_that_leave(calls: Iterable[Call], code: CodeFile, start_byte: int, end_byte: int) -> list[Call]:
    """In source order, without the functions that these bytes hold themselves."""

    def is_elsewhere(target: Function) -> bool:
        symbol = target.symbol
        return target.code.path != code.path or symbol.start_byte < start_byte or symbol.end_byte > end_byte

    kept = []
    for call in sorted(calls, key=lambda call: call.start_byte):
        targets = tuple({(each.code.path, each.symbol): each for each in filter(is_elsewhere, call.targets)}.values())
        if start_byte <= call.start_byte and call.end_byte <= end_byte and (targets or not call.targets):
            kept.append(call._replace(targets=targets))
    return kept


def receiver_text(receiver: Node | None) -> str:
    """A long one, such as a chain of calls, isn't worth showing."""
    if receiver is None:
        return ""
    return compact(receiver) if receiver.end_byte - receiver.start_byte <= _MAX_RECEIVER_LENGTH else "(…)"


def _overlapping(node: Node, start_byte: int, end_byte: int) -> list[Node]:
    """Last first."""
    children = reversed(node.named_children)
    return [child for child in children if child.start_byte < end_byte and child.end_byte > start_byte]
