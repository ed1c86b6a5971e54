"""What a JavaScript or TypeScript module offers, and so what an import stands for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bicameral.locator.languages.ecmascript.bindings import EVERYTHING, EXPORT, MODULE, Alias, Import, bindings_of
from bicameral.locator.languages.ecmascript.declarations import TYPES, nodes_at, top_scope
from bicameral.locator.languages.ecmascript.modules import find_module, is_package
from bicameral.locator.languages.ecmascript.nodes import has_word
from bicameral.locator.languages.ecmascript.things import OUTSIDE, UNKNOWN, Defined, Module, Opaque, Things, is_known
from bicameral.locator.languages.engine.code_file import CodeFile

if TYPE_CHECKING:
    from bicameral.locator.languages.ecmascript.meanings import Meanings


def imported(meanings: Meanings, code: CodeFile, source: Import) -> Things:
    module = find_module(meanings.files, code, source.module)
    if module is None:
        return [OUTSIDE if is_package(source.module) else UNKNOWN]
    if module.language is None or module.language.family != "ecmascript":
        return [OUTSIDE]
    found = module_value(meanings, module)
    for name in source.path:
        found = meanings.member(found, name) or (found if name == "default" else [])
    return found


def module_value(meanings: Meanings, code: CodeFile) -> Things:
    is_assigned = ("exports",) in top_scope(code).owners
    return [Module(code), *(meanings.slot(code, code.root, ("exports",)) if is_assigned else ())]


def exported(meanings: Meanings, code: CodeFile, name: str) -> Things:
    """By `export`. What CommonJS assigns is found as a `Slot`."""
    table = bindings_of(code, MODULE)
    found: Things = []
    for binding in table.get(EXPORT + name, ()):
        if isinstance(binding, Import):
            found += imported(meanings, code, binding)
        elif isinstance(binding, Alias):
            found += meanings.at_top(code, binding.path[0])
    if found:
        return found
    for node in nodes_at(code, top_scope(code).names.get(name, ())):
        declaration = node.parent
        if declaration and declaration.type in TYPES and has_word(declaration.parent, "export"):
            return [Defined(code, declaration)]
    for source in table.get(EXPORT + EVERYTHING, ()):
        if isinstance(source, Import) and name != "default":
            found += imported(meanings, code, Import(source.module, (name,)))
            if is_known(found):
                return [thing for thing in found if not isinstance(thing, Opaque)]
    return found
