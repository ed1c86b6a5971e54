"""What a JavaScript or TypeScript expression can stand for."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.ecmascript.nodes import Path
from bicameral.locator.languages.engine.code_file import CodeFile

MAX_THINGS = 24


class Opaque(Enum):
    UNKNOWN = "anything, the repository's code included"
    OUTSIDE = "a builtin, a literal, or part of a package"
    CARRIER = "part of a package that may hand back the repository's objects, as a `Repository<User>` does"


class Module(NamedTuple):
    code: CodeFile


class Defined(NamedTuple):
    """A function, class, object literal, namespace or type."""

    code: CodeFile
    node: Node


class Instance(NamedTuple):
    """Of a class, a constructor function, an interface or an object type."""

    code: CodeFile
    node: Node


class Slot(NamedTuple):
    """A variable or a member of one, which statements of the block may add members to."""

    code: CodeFile
    block: Node
    path: Path


class Inheriting(NamedTuple):
    """An object whose prototype is one of these, so that its own members hide theirs."""

    prototypes: tuple[Thing, ...]


class Holder(NamedTuple):
    """An array or a promise, by the type of what it holds."""

    code: CodeFile
    node: Node
    is_promise: bool


UNKNOWN, OUTSIDE, CARRIER = Opaque.UNKNOWN, Opaque.OUTSIDE, Opaque.CARRIER
Thing = Opaque | Module | Defined | Instance | Slot | Inheriting | Holder
Things = list[Thing]  # it may be any of them; none for `null`, or a member that isn't there


def is_outside(things: Things) -> bool:
    values = [thing for thing in things if not isinstance(thing, Slot)]
    return bool(values) and all(thing in (OUTSIDE, CARRIER) for thing in values)


def is_known(things: Things) -> bool:
    """Whether any of them is the repository's."""
    return not all(isinstance(thing, (Opaque, Slot)) for thing in things)


def joined(groups: Iterable[Things]) -> Things:
    """Without repeats. As tuples, a class and its instance are equal."""
    return list({(type(thing), thing): thing for group in groups for thing in group}.values())[:MAX_THINGS]
