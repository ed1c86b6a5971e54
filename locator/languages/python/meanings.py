"""What a Python expression may stand for, as far as following its calls needs to know."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from bicameral.locator.languages.engine.calls import Function
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Symbol


class Opaque(Enum):
    UNKNOWN = auto()  # it may be the repository's
    PLAIN = auto()  # text or a number, from which nothing of the repository's can come


class Foreign(NamedTuple):
    """Something from outside the repository."""

    name: str = ""  # its last name, if it was imported or is built in


class Module(NamedTuple):
    importer: CodeFile
    name: str  # as the importer would spell it


class ClassObject(NamedTuple):
    code: CodeFile
    symbol: Symbol


class Instance(NamedTuple):
    of: ClassObject


class Super(NamedTuple):
    of: ClassObject
    is_super: bool = True  # or else, as tuples, it would equal an instance


class Routine(NamedTuple):
    function: Function
    owner: ClassObject | None = None  # the class through which it was reached, which is what `Self` means


class Container(NamedTuple):
    """A built-in collection."""

    items: Meanings  # by subscript
    iterated: Meanings  # by `for`: a mapping gives its keys


class Accessor(NamedTuple):
    """A method of a built-in collection."""

    result: Meanings


class Assigned(NamedTuple):
    """The value of a module's or class's variable, not yet read, since it may be an object or the alias of a type."""

    code: CodeFile
    start_byte: int
    end_byte: int


Meaning = Opaque | Foreign | Module | ClassObject | Instance | Super | Routine | Container | Accessor | Assigned
Meanings = tuple[Meaning, ...]  # any of them; `None` has none

UNKNOWN: Meanings = (Opaque.UNKNOWN,)
PLAIN: Meanings = (Opaque.PLAIN,)
FOREIGN: Meanings = (Foreign(),)
ANY_CONTAINER: Meanings = (Container(UNKNOWN, UNKNOWN),)
_MAX_MEANINGS = 16


def any_of(alternatives: Iterable[Meanings]) -> Meanings:
    merged: Meanings = ()
    for meanings in alternatives:
        merged += meanings
    if len(merged) > 1:  # hashing is slow, and most have one
        merged = tuple(dict.fromkeys(merged))
    return merged if len(merged) <= _MAX_MEANINGS else (*merged[: _MAX_MEANINGS - 1], *UNKNOWN)


def instances_of(classes: Meanings) -> Meanings:
    return tuple(Instance(each) if isinstance(each, ClassObject) else each for each in classes)


def classes_of(instances: Meanings) -> Meanings:
    return tuple(each.of if isinstance(each, Instance) else each for each in instances)
