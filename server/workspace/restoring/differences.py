"""The smallest nodes in which two versions really differ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from bicameral.locator.languages.shared.nodes import descendants
from bicameral.server.workspace.restoring.layout import stands_alone
from bicameral.server.workspace.restoring.versions import BRACKETS, Version

if TYPE_CHECKING:
    from tree_sitter import Node

_LEAST_LIKENESS = 0.5
_LEAST_LIKENESS_OF_WRAPPED = 0.6
_MOST_PAIRS_WEIGHED = 2_500
_MOST_DEPTH = 100


class Approach(Enum):
    """From the one that keeps the most to the one that works most often."""

    BY_NAME = auto()  # entries are paired by name, since their order may not count
    IN_ORDER = auto()
    WITH_COMMAS = auto()  # an item of a list comes or goes with the comma before it, not with its line
    BY_STATEMENT = auto()  # a statement is replaced whole, as when its parentheses must come back


class Run(NamedTuple):
    """Some neighbouring nodes, or the place between two."""

    nodes: Sequence[Node]
    before: Node | None
    after: Node | None


class Difference(NamedTuple):
    old: Run
    new: Run
    additions: Sequence[str] = ()  # the names of the new nodes, where they are definitions or entries


def differences(old: Version, new: Version, approach: Approach) -> list[Difference]:
    return list(_Comparer(old, new, approach).of_lists(old.top_items(), new.top_items(), 0))


class _Comparer:
    def __init__(self, old: Version, new: Version, approach: Approach) -> None:
        self._old = old
        self._new = new
        self._approach = approach

    def of_lists(self, olds: list[Node], news: list[Node], depth: int) -> Iterator[Difference]:
        old_names = [self._old.name_of(each) for each in olds]
        new_names = [self._new.name_of(each) for each in news]
        if self._approach is Approach.BY_NAME:
            olds = _in_order_of(olds, old_names, new_names)
        added = [name if name not in old_names else "" for name in new_names]
        for is_added, group in groupby(range(len(news)), key=lambda index: bool(added[index])):
            if is_added:
                indexes = list(group)
                names = [added[index] for index in indexes]
                yield Difference(Run((), None, None), _run(news, indexes[0], indexes[-1] + 1), names)
        news = [node for node, name in zip(news, added, strict=True) if not name]
        keys = [self._old.key(each) for each in olds], [self._new.key(each) for each in news]
        for tag, a, b, c, d in SequenceMatcher(None, *keys, autojunk=False).get_opcodes():
            if tag != "equal":
                yield from self._of_block(olds, news, (a, b, c, d), depth)

    def _of_block(
        self, olds: list[Node], news: list[Node], block: tuple[int, int, int, int], depth: int
    ) -> Iterator[Difference]:
        a, b, c, d = block
        if a == b and c == d:
            return
        whole = Difference(_run(olds, a, b), _run(news, c, d))
        if b - a == d - c == 1:
            found = self._of_pair(olds[a], news[c], depth + 1)
            yield from [whole] if found is None else found
            return
        pairs = [(i, j) for i in range(a, b) for j in range(c, d)][:_MOST_PAIRS_WEIGHED]
        likeness, i, j = max(((self._likeness(olds[i], news[j]), i, j) for i, j in pairs), default=(0, 0, 0))
        if likeness >= _LEAST_LIKENESS:
            for part in ((a, i, c, j), (i, i + 1, j, j + 1), (i + 1, b, j + 1, d)):
                yield from self._of_block(olds, news, part, depth)
        else:
            yield whole

    def _of_pair(self, old: Node, new: Node, depth: int) -> list[Difference] | None:
        """None where the one must be replaced by the other whole."""
        if self._old.key(old) == self._new.key(new):
            return []
        if depth > _MOST_DEPTH or self._is_whole_statement(old, new):
            return None
        if old.type != new.type:
            # A tuple that lost its comma has left parentheses that it needs back.
            is_bracketed = self._old.key(old)[0] == "("
            if is_bracketed and self._new.data.startswith(b"(", new.start_byte) and _unwrapped(self._new, new):
                return None
            if inner := _unwrapped(self._new, new):
                found = self._of_pair(old, inner, depth + 1)
                if found is not None or inner.type == old.type:
                    return [Difference(_alone(old), _alone(inner))] if found is None else found
            if (inner := _unwrapped(self._old, old)) and _leads_to(self._old, inner, new.type):
                found = self._of_pair(inner, new, depth + 1)
                return [Difference(_alone(inner), _alone(new))] if found is None else found
        lists = self._lists_of(old, new)
        found = list(self.of_lists(*lists, depth)) if lists else []
        has_place = all(each.new.nodes or each.new.before or each.new.after for each in found)
        return found if found and has_place else None

    def _lists_of(self, old: Node, new: Node) -> tuple[list[Node], list[Node]] | None:
        """Their children; or one of them beside the other's children, where it was wrapped, as by `not` or `and`."""
        olds = self._old.items(old) if self._old.is_divisible(old) else []
        news = self._new.items(new) if self._new.is_divisible(new) else []
        least = 1 if old.type == new.type else _LEAST_LIKENESS_OF_WRAPPED
        if len(news) > 1 and any(self._likeness(old, each) >= least for each in news):
            return [old], news
        if len(olds) > 1 and any(self._likeness(each, new) >= least for each in olds):
            return olds, [new]
        return (olds, news) if olds and news and (old.type == new.type or self._are_respelt(olds, news)) else None

    def _is_whole_statement(self, old: Node, new: Node) -> bool:
        if self._approach is not Approach.BY_STATEMENT:
            return False
        return stands_alone(self._new, [new]) and not (_holds_block(self._old, old) and _holds_block(self._new, new))

    def _are_respelt(self, olds: list[Node], news: list[Node]) -> bool:
        """Built alike, as `limit=5` and `limit: int = 8` are, or `a = f()` and `a := g()`."""
        return len(olds) == len(news) > 2 and all(
            old.type == new.type or not (old.is_named or new.is_named) or self._old.key(old) == self._new.key(new)
            for old, new in zip(olds, news, strict=True)
        )

    def _likeness(self, old: Node, new: Node) -> float:
        from rapidfuzz.distance import Indel

        names = self._old.name_of(old), self._new.name_of(new)
        if any(names) and names[0] != names[1]:
            return 0
        likeness = float(Indel.normalized_similarity(self._old.key(old), self._new.key(new)))
        return likeness + any(names) if old.type == new.type or likeness == 1 else likeness / 2


def _run(nodes: list[Node], start: int, end: int) -> Run:
    return Run(nodes[start:end], nodes[start - 1] if start else None, nodes[end] if end < len(nodes) else None)


def _alone(node: Node) -> Run:
    return Run([node], None, None)


def _in_order_of(nodes: list[Node], names: list[str], wanted: list[str]) -> list[Node]:
    shared = [name for name in wanted if name and name in names]
    if len(set(shared)) != len(shared) or len(shared) != sum(name in shared for name in names):
        return nodes
    ordered = (nodes[names.index(name)] for name in shared)
    return [next(ordered) if name in shared else node for node, name in zip(nodes, names, strict=True)]


def _unwrapped(version: Version, node: Node) -> Node | None:
    """What is inside parentheses or braces that may not count."""
    inner = [each for each in version.items(node) if each.type not in BRACKETS]
    is_optional = node.type in version.containers or (inner and version.key(inner[0]) == version.key(node))
    return inner[0] if len(inner) == 1 and is_optional else None


def _leads_to(version: Version, node: Node | None, kind: str) -> bool:
    while node and node.type != kind:
        node = _unwrapped(version, node)
    return node is not None


def _holds_block(version: Version, node: Node) -> bool:
    return any(descendants(node, version.containers))
