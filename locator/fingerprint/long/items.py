"""Writes long code one item at a time, so that the members and statements that an edit left alone aren't written again.

An item is written apart from all around it. What it asked of the scopes around it is noted, and it serves again
wherever its text, its setting and the answers are the same.
"""

from __future__ import annotations

from array import array
from collections.abc import Hashable, Iterator, MutableMapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from bicameral.locator.fingerprint.stored import Excerpt
from bicameral.locator.languages.engine.language import Language
from bicameral.locator.languages.engine.writer import Scope, Use, Variable, Writer
from bicameral.locator.recent import Recent

if TYPE_CHECKING:
    from tree_sitter import Node

ITEM = "\x05"  # stands for an item among the writer's tokens
MAX_ITEM_BYTES = 1_500
_MEMBER_ALLOWANCE = 3  # times that, since a member that is split has its head written each time

_MOST_SCOPES = 40
_MAX_REMEMBERED_TOKENS = 250_000
_recent_items: Recent[Item] = Recent(_MAX_REMEMBERED_TOKENS)


class Question(NamedTuple):
    """What a rule found when it looked a name up in a scope around the item."""

    depth: int  # of the scope, from the item outwards
    name: str
    answer: Hashable


class Item:
    """What the rules wrote for one member or statement. Its bytes are those of the text that it was first seen in."""

    def __init__(self, writer: Writer, origin: int, around: list[Scope]) -> None:
        """`writer` has written nothing else, inside the stand-ins `around`."""
        asked = [cast(_Watched, scope.variables) for scope in around]
        self.origin = origin
        self.tokens = [token for token, _ in writer.tokens]
        self.starts = array("i", [start - origin for _, (start, _) in writer.tokens])
        self.ends = array("i", [end - origin for _, (_, end) in writer.tokens])
        self.uses = writer.uses
        self.kept_names = writer.kept_names
        self.keeps_all_names = writer.keeps_all_names
        self.questions = [Question(depth, *each) for depth, scope in enumerate(asked) for each in scope.answers.items()]
        # A scope that it opened for what follows, as Rust's `let` does, can't be opened again from here.
        self.is_reusable = not writer.errors and writer.scope is around[0]
        self.is_reusable &= all(each.is_only_added_to(writer.variables) for each in asked)
        self.is_reusable &= min(self.starts, default=0) >= 0 and min(self.ends, default=0) >= 0
        depths = {scope: depth for depth, scope in enumerate(around)}
        # Each with the depth of the scope around the item that it belongs to, if it isn't the item's own.
        self.variables = [(each, depths.get(each.scope)) for each in writer.variables]
        self.is_reusable &= all(depth is not None or each.scope.start_byte >= origin for each, depth in self.variables)
        self.declares = any(depth is not None for _, depth in self.variables)
        for scope in around:
            scope.variables = {}
        has_locals_around = any(scope.kind != "class" for scope in around)
        free = [(use, _depth_reached(use, depths)) for use in self.uses if has_locals_around and not use.variable()]
        self.free_uses = [(use, depth) for use, depth in free if depth is not None]
        self.settled: Any = None  # kept by `forms`


class Placed(NamedTuple):
    item: Item
    start_byte: int
    around: list[Scope]  # innermost first
    declared: Sequence[Variable]  # those that it declared in the scopes around it, as they are in this text
    uses_before: int  # how many the writer had
    variables_before: int


class ItemWriter(Writer):
    """Its own tokens, uses and variables are those outside any item."""

    def __init__(self, language: Language, excerpt: Excerpt) -> None:
        super().__init__(language, excerpt.before, excerpt.text, excerpt.after, excerpt.kind, excerpt.name_bytes)
        self.placed: list[Placed] = []
        self._rules = self._table
        self._table = dict.fromkeys(self._rules, ItemWriter._write)  # type: ignore[arg-type]
        self._lists: dict[int, str] = {}  # by an item's node id, what kind of list it is in
        self._function_names: list[bytes] = []
        self._around: tuple[list[Scope], tuple[str, ...] | None] = [self.scope], (self.scope.kind,)

    def _write(self, node: Node) -> None:
        start, end = node.byte_range
        if node.id in self._lists:
            most = MAX_ITEM_BYTES * (_MEMBER_ALLOWANCE if self.scope.kind == "class" else 1)
            if end - start <= most and self._place(node, start, end):
                return
        if end - start <= MAX_ITEM_BYTES:
            self._rules[node.kind_id](self, node)
            return
        self._note_items(node)
        outer_names = self._function_names
        if node.type in self.language.functions and (name := node.child_by_field_name("name")):
            self._function_names = [*outer_names, self.data[name.start_byte : name.end_byte]]
        self._rules[node.kind_id](self, node)
        self._function_names = outer_names

    def _note_items(self, node: Node) -> None:
        holder, (low, high) = node.parent, self.region
        if holder is None or node.type in self.language.containers:
            items = [each.id for each in node.named_children if not each.is_extra]
            # Shape at a region's edges is trimmed, so the items that may stand there are written as usual.
            items = items[2 if node.start_byte <= low else 0 : -1 if high <= node.end_byte else None]
            kind = f"{self.language.name} {self.region_kind} {holder and holder.type} {node.type}"
            self._lists.update(dict.fromkeys(items, kind))

    def _place(self, node: Node, start: int, end: int) -> bool:
        around, kinds = self._scopes_around()
        text, name_start = self.data[start:end], self.name_range[0]
        if kinds is None or start <= self.region[0] or self.region[1] <= end or start <= name_start < end:
            return False
        for name in self._function_names:
            if name in text:
                return False  # a function's rule may go back over the calls that it makes of itself
        key: Hashable = text, node.kind_id, node.descendant_count, self._lists[node.id], kinds, self._depth
        item = _recent_items.get(key)
        if item is None or (item.questions and not _has_same_answers(item, around)):
            # Two statements of one text may differ in that the first declares what the second only sets.
            if item:
                key = key, tuple(_answer(around[depth].variables.get(name)) for depth, name, _ in item.questions)
                item = _recent_items.get(key)
            if item is None or not _has_same_answers(item, around):
                item = self._write_apart(node, around)
                _recent_items.add(key, item, 30 + len(item.tokens))
        if not item.is_reusable:
            return False
        variables = _declare(item, start - item.origin, around) if item.declares else ()
        self.placed.append(Placed(item, start, around, variables, len(self.uses), len(self.variables)))
        self.tokens.append((ITEM, (start, end)))
        self.kept_names |= item.kept_names
        self.keeps_all_names |= item.keeps_all_names
        return True

    def _scopes_around(self) -> tuple[list[Scope], tuple[str, ...] | None]:
        """With their kinds, or None if they are too many, or one that can hold variables reaches outside the region."""
        if self._around[0][0] is not self.scope:
            around, (low, high) = [self.scope], self.region
            while (outer := around[-1].parent) and len(around) < _MOST_SCOPES:
                around.append(outer)
            is_own = all(each.kind == "class" or low <= each.start_byte <= each.end_byte <= high for each in around)
            self._around = around, tuple(each.kind for each in around) if is_own and not outer else None
        return self._around

    def _write_apart(self, node: Node, around: list[Scope]) -> Item:
        stand_ins: list[Scope] = []
        for scope in reversed(around):
            stand_in = Scope(scope.kind, scope.start_byte, scope.end_byte, stand_ins[0] if stand_ins else None)
            stand_in.variables = _Watched(scope.variables)  # type: ignore[assignment]
            stand_ins.insert(0, stand_in)
        writer = copy(self)
        writer.tokens, writer.uses, writer.variables, writer.errors, writer.kept_names = [], [], [], [], set()
        writer.keeps_all_names, writer.scope, writer._table = False, stand_ins[0], self._rules
        self._rules[node.kind_id](writer, node)
        return Item(writer, node.start_byte, stand_ins)


def forget_items() -> None:
    _recent_items.clear()


class _Watched(MutableMapping[str, list[Variable]]):
    """A scope's variables, which notes what is asked of them and keeps any change to itself."""

    def __init__(self, real: dict[str, list[Variable]]) -> None:
        self.answers: dict[str, Hashable] = {}
        self._real = real
        self._own: dict[str, list[Variable]] = {}

    def is_only_added_to(self, declared: Sequence[Variable]) -> bool:
        """And the answers tell all. Whether a parameter's name is taken over depends on the function's whole body."""
        for name, variables in self._own.items():
            earlier = [each for each in variables if each not in declared]
            if not variables or _answer(earlier or None) != self.answers[name]:
                return False
            if not all(each.is_renamable for each in earlier):
                return False
        return True

    def __getitem__(self, name: str) -> list[Variable]:
        self._ask(name)
        return self._own[name]

    def __setitem__(self, name: str, variables: list[Variable]) -> None:
        self._ask(name)
        self._own[name] = variables

    def __delitem__(self, name: str) -> None:
        self[name] = []

    def __iter__(self) -> Iterator[str]:
        return iter([*self._real, *(name for name in self._own if name not in self._real)])

    def __len__(self) -> int:
        return len(self._real.keys() | self._own.keys())

    def _ask(self, name: str) -> None:
        if name not in self.answers:
            self.answers[name] = _answer(self._real.get(name))
            if name in self._real:
                self._own[name] = list(map(copy, self._real[name]))


def _answer(variables: list[Variable] | None) -> Hashable:
    return None if variables is None else tuple([(each.is_renamable, each.alias) for each in variables])


def _has_same_answers(item: Item, around: list[Scope]) -> bool:
    return all(_answer(around[depth].variables.get(name)) == answer for depth, name, answer in item.questions)


def _declare(item: Item, shift: int, around: list[Scope]) -> list[Variable]:
    variables = []
    for variable, depth in item.variables:
        if depth is not None:
            first, visible_from = variable, variable.visible_from and variable.visible_from + shift
            variable = Variable(first.name, around[depth], first.declared_at + shift, visible_from)
            variable.is_renamable, variable.alias = first.is_renamable, first.alias
            around[depth].variables.setdefault(first.name, []).append(variable)
            variables.append(variable)
    return variables


def _depth_reached(use: Use, depths: dict[Scope, int]) -> int | None:
    """Of the first scope around the item in which its name would be looked up."""
    scope: Scope | None = use.scope
    while scope and scope not in depths:
        scope = scope.parent
    return depths[scope] if scope else None
