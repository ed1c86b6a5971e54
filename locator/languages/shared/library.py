"""What is known of the standard library of Java or C#: enough to follow a value into a collection and out again."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from bicameral.locator.languages.shared.class_types import OUTSIDE, Type
from bicameral.locator.languages.shared.members import ARRAY

# Types that no code can write.
NULL = Type("(null)")
LAMBDA = Type("(lambda)")
_SEQUENCE = "(sequence)"
_ENTRY = "(entry)"


class Library(NamedTuple):
    root: Collection[str]  # the class above all others
    root_methods: Collection[str]  # with those that every enum or record has
    numbers: Sequence[str]  # each widens to those after it
    aliases: Mapping[str, str]  # `Integer` for `int`
    closed: Collection[str]  # they have no subclasses, and their methods return nothing of the repository
    final: Collection[str]  # others that have no subclasses
    above_closed: Collection[str]  # what else a value of theirs can be passed as
    results: Mapping[str, str]  # what a method of this name returns, whatever it is called on
    sequences: Collection[str]  # they hold values of their one argument
    maps: Collection[str]
    entries: Collection[str]
    giving_element: Collection[str]  # of a map, its value
    giving_sequence: Collection[str]
    giving_keys: Collection[str]
    giving_values: Collection[str]
    giving_key: Collection[str]
    giving_argument: Collection[str]
    wrapping: Collection[str]  # they give a sequence of their one argument
    mapping: Collection[str]  # they give a sequence of what their lambda returns
    visiting: Collection[str]  # they pass each element to their lambda
    visiting_pairs: Collection[str]  # of a map, they pass a key and its value
    functions: Collection[str]  # their first arguments are the types of a lambda's parameters

    def is_sequence(self, holder: Type) -> bool:
        return not holder.parts and (holder.name in self.sequences or holder.name in (ARRAY, _SEQUENCE))

    def element_of(self, holder: Type) -> Type | None:
        """What a loop over it gives."""
        if holder.name in self.maps:
            return Type(_ENTRY, (), holder.arguments)
        return holder.argument(0) if self.is_sequence(holder) else unless_involved([holder])

    def item_of(self, holder: Type) -> Type | None:
        """What an index gives."""
        return holder.argument(1) if holder.name in self.maps else self.element_of(holder)

    def result_of(self, holder: Type, member: str, arguments: Sequence[Type | None]) -> Type | None:
        """Of a method or a property of an outside type."""
        if member in self.results:
            return Type(self.results[member])
        if holder.name in self.closed:
            return OUTSIDE
        if member in self.giving_argument and arguments:
            return arguments[0]
        if member in self.wrapping and self.is_sequence(holder) and len(arguments) == 1:
            return sequence_of(arguments[0])
        is_map = holder.name in self.maps
        if holder.name in self.entries or holder.name == _ENTRY:
            return holder.argument(0 if member in self.giving_key else 1)
        if is_map and (member in self.giving_keys or member in self.giving_values):
            return sequence_of(holder.argument(0 if member in self.giving_keys else 1))
        if is_map or self.is_sequence(holder):
            if member in self.giving_element:
                is_by_key = is_map and bool(arguments) and arguments[0] is not LAMBDA
                return self.item_of(holder) if is_by_key else self.element_of(holder)
            if member in self.giving_sequence:
                return sequence_of(self.element_of(holder))
        return unless_involved([holder, *arguments])


def sequence_of(element: Type | None) -> Type:
    return Type(_SEQUENCE, (), (element,))


def unless_involved(types: Sequence[Type | None]) -> Type | None:
    """Outside code can only give back a value of the repository's if it was told of one."""
    pending = list(types)
    while pending:
        each = pending.pop()
        if each is None or each.parts or each is LAMBDA:
            return None
        pending += each.arguments
    return OUTSIDE


def is_vague(each: Type) -> bool:
    """Whether it stands for several outside types."""
    return not each.parts and each.name in ("", _SEQUENCE, _ENTRY)


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
