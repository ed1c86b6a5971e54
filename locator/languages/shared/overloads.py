"""Which overloads a call may mean. One is dropped only where the evident types of the arguments rule it out."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from bicameral.locator.languages.shared.class_types import ClassTypes, Overload, Type
from bicameral.locator.languages.shared.library import LAMBDA, NULL, Library, is_vague
from bicameral.locator.languages.shared.members import ARRAY

_BOXING = 20
_TO_ROOT = 100


class Fit(Enum):
    """Where the number of steps from an argument's type to a parameter's can't be given."""

    NEVER = auto()
    PERHAPS = auto()


class _Match(NamedTuple):
    overload: Overload
    parameters: list[Hashable]  # one for each argument
    distances: list[int | Fit]
    is_stretched: bool  # it takes the arguments only through a default or a variadic parameter


class Overloads:
    def __init__(self, types: ClassTypes, library: Library) -> None:
        self._types = types
        self._library = library

    def choose(self, overloads: list[Overload], arguments: Sequence[Type | None] | None) -> list[Overload]:
        """`overloads` are nearest first. There are no arguments where a method is passed on."""
        if arguments is not None:
            overloads = [overload for overload in overloads if overload.method.accepts(len(arguments))]
        if len(overloads) < 2:
            return overloads
        overloads = self._without_overridden(overloads)
        if arguments is None:
            return overloads
        matches = [self._match(overload, arguments) for overload in overloads]
        possible = [match for match in matches if Fit.NEVER not in match.distances]
        best = [match.overload for match in possible if not any(_beats(other, match) for other in possible)]
        return best or overloads

    def fits_none(self, overloads: list[Overload], arguments: Sequence[Type | None]) -> bool:
        return all(Fit.NEVER in self._match(overload, arguments).distances for overload in overloads)

    def parameters_of(self, overload: Overload) -> list[Type | None]:
        owner, code, method = overload
        bindings = {**self._types.bindings_of(owner), **dict.fromkeys(method.variables)}
        return [self._types.resolve(code, parameter, bindings) for parameter in method.parameters]

    def distance(self, argument: Type | None, parameter: Type | None) -> int | Fit:
        library = self._library
        if argument is None or parameter is None:
            return Fit.PERHAPS
        if argument is NULL:
            return Fit.NEVER if parameter.name in library.numbers else Fit.PERHAPS
        is_final = not parameter.parts and parameter.name in (ARRAY, *library.closed, *library.final)
        if argument is LAMBDA:
            is_class = bool(parameter.parts) and not self._types.is_interface(parameter)
            return Fit.NEVER if is_final or is_class or parameter.name in library.maps else Fit.PERHAPS
        if is_vague(argument):
            return Fit.NEVER if parameter.parts else Fit.PERHAPS
        if argument.identity == parameter.identity:
            return self.distance(argument.argument(0), parameter.argument(0)) if argument.name == ARRAY else 0
        if parameter.name in library.root:
            return _TO_ROOT
        if argument.parts:
            lineage = self._types.lineage(argument)
            if parameter.identity in (identities := [each.identity for each in lineage]):
                return identities.index(parameter.identity)
            may_inherit_it = parameter.name in library.above_closed or not all(each.parts for each in lineage)
            return Fit.PERHAPS if may_inherit_it and not parameter.parts and not is_final else Fit.NEVER
        if parameter.parts:
            return Fit.NEVER
        if is_final:
            return self._between_closed(argument.name, parameter.name)
        is_unrelated = argument.name in library.closed and parameter.name not in library.above_closed
        return Fit.NEVER if is_unrelated else Fit.PERHAPS

    def _between_closed(self, argument: str, parameter: str) -> int | Fit:
        numbers, aliases = self._library.numbers, self._library.aliases
        given, wanted = aliases.get(argument, argument), aliases.get(parameter, parameter)
        if given == wanted:
            return _BOXING
        if given in numbers and parameter in numbers and numbers.index(given) < numbers.index(wanted):
            return numbers.index(wanted) - numbers.index(given)
        return Fit.NEVER

    def _without_overridden(self, overloads: list[Overload]) -> list[Overload]:
        owners: dict[Hashable, Hashable] = {}
        kept = []
        for overload in overloads:
            signature = tuple(map(_erased, self.parameters_of(overload)))
            if owners.setdefault(signature, overload.owner.identity) == overload.owner.identity:
                kept.append(overload)
        return kept

    def _match(self, overload: Overload, arguments: Sequence[Type | None]) -> _Match:
        parameters = self.parameters_of(overload)
        is_stretched = len(parameters) != len(arguments)
        if overload.method.is_variadic:
            array = parameters[-1]
            as_array = Fit.NEVER if is_stretched else self.distance(arguments[-1], array)
            if as_array is Fit.NEVER:
                parameters[-1:] = [array and array.argument(0) for _ in arguments]
                is_stretched = True
            elif as_array is Fit.PERHAPS:
                parameters[-1] = None
        parameters = parameters[: len(arguments)]
        distances = [self.distance(*pair) for pair in zip(arguments, parameters, strict=True)]
        # An unknown parameter is like no other.
        return _Match(overload, [each.spelling if each else object() for each in parameters], distances, is_stretched)


def _erased(parameter: Type | None) -> Hashable:
    if parameter and parameter.name == ARRAY:
        return ARRAY, _erased(parameter.argument(0))
    return parameter and parameter.identity


def _beats(one: _Match, other: _Match) -> bool:
    """Whether the compiler prefers `one` wherever it could take `other`."""
    if one.is_stretched and not other.is_stretched:
        return False
    is_better = other.is_stretched and not one.is_stretched
    for index, (own, rival) in enumerate(zip(one.distances, other.distances, strict=True)):
        if one.parameters[index] == other.parameters[index]:
            continue
        if isinstance(own, Fit) or (own > 0 if isinstance(rival, Fit) else own > rival):
            return False
        is_better |= own != rival
    return is_better
