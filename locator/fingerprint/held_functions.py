"""The functions that a constant holds, as `RULES = [over_limit]` does. Code that reads the constant passes them on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from bicameral.locator.fingerprint.constants import Constant
from bicameral.locator.fingerprint.form import form_of
from bicameral.locator.languages.engine.calls import Call, Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files

_ARGUMENTS = re.compile(rb"\s*(?:\?\.|::)?[(<\[`]")  # of values or of types


def calls_through_constants(
    files: Files, code: CodeFile, constants: Iterable[Constant], own_calls: Iterable[Call]
) -> list[Call]:
    """One for each place where the code reads such a constant, without the functions that it calls by itself."""
    reached = {function for call in own_calls for function in call.targets}
    held: dict[tuple[int, int], dict[Function, None]] = {}
    for constant in constants:
        if constant.reads and form_of(constant.excerpt).references:
            home = code if constant.path == code.path else files.code(constant.path)
            functions = [each for each in _held_by(files, home, constant) if each not in reached]
            for read in constant.reads:
                held.setdefault(code.byte_range(read), {}).update(dict.fromkeys(functions))
    return [Call(*place, tuple(functions)) for place, functions in held.items() if functions]


def _held_by(files: Files, home: CodeFile | None, constant: Constant) -> Iterator[Function]:
    """Not those that it calls to work out its value."""
    if home is None or home.language is None:
        return
    for call in home.language.calls(files, home, *home.byte_range(constant.span)):
        # Where the code doesn't name what it calls, the bracket stands in for the name.
        if not (_ARGUMENTS.match(home.data, call.end_byte) or home.data.startswith(b"(", call.start_byte)):
            yield from call.targets
