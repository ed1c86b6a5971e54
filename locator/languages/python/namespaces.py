"""What the names of the repository's Python modules and classes stand for."""

from __future__ import annotations

import builtins

from bicameral.locator.languages.engine.calls import Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.python.bindings import STAR, Import, Value, bindings_of
from bicameral.locator.languages.python.meanings import (
    UNKNOWN,
    Assigned,
    ClassObject,
    Foreign,
    Meanings,
    Module,
    Routine,
    any_of,
)
from bicameral.locator.languages.python.modules import module_named
from bicameral.locator.languages.python.outline import definitions_named
from bicameral.locator.languages.shared.memo import Memo

_MAX_IMPORTS_IN_A_ROW = 15


class Namespaces:
    def __init__(self, files: Files) -> None:
        self._files = files
        # `from . import net` in a package's own file asks again, and means the submodule.
        self._memo = Memo(_MAX_IMPORTS_IN_A_ROW, too_deep=UNKNOWN, in_circle=())

    def global_named(self, code: CodeFile, name: str) -> Meanings:
        if found := self._in_module(code, name):
            return found
        if name in bindings_of(code, ""):
            return UNKNOWN
        stars = [source for source in bindings_of(code, "").get(STAR, ()) if isinstance(source, Import)]
        is_foreign = hasattr(builtins, name) or any(self._is_outside(code, source.module) for source in stars)
        return (Foreign(name),) if is_foreign else UNKNOWN

    def bound_in(self, code: CodeFile, owner: str, name: str) -> Meanings:
        """What a module, for an owner of "", or a class binds a name to."""
        found: list[Meanings] = []
        for binding in bindings_of(code, owner).get(name, ()):
            if isinstance(binding, Value):
                found.append((Assigned(code, binding.start_byte, binding.end_byte),))
            elif isinstance(binding, Import):
                found.append(self.imported(code, binding))
            else:
                found.append(defined_as(code, f"{owner}.{name}" if owner else name))
        return any_of(found)

    def imported(self, code: CodeFile, source: Import) -> Meanings:
        module = Module(code, source.module)
        return self.member(module, source.path[0]) if source.path else (module,)

    def member(self, module: Module, name: str) -> Meanings:
        importer = module.importer
        file = module_named(self._files, importer, module.name)
        if file and (found := self._in_module(file, name)):
            return found
        inner = module.name + name if module.name.endswith(".") else f"{module.name}.{name}"
        if module_named(self._files, importer, inner):
            return (Module(importer, inner),)
        if file is None and self._files.list_folder(inner.replace(".", "/")):  # a package with no __init__.py
            return (Module(importer, inner),)
        return (Foreign(name),) if self._is_outside(importer, module.name) else UNKNOWN

    def _is_outside(self, importer: CodeFile, module: str) -> bool:
        names = dict.fromkeys((module, module.partition(".")[0]))
        return not module.startswith(".") and not any(module_named(self._files, importer, name) for name in names)

    def _in_module(self, code: CodeFile, name: str) -> Meanings:
        def read() -> Meanings:
            return self.bound_in(code, "", name) or self._in_star_imports(code, name)

        return self._memo.answer((code.path, name), read)

    def _in_star_imports(self, code: CodeFile, name: str) -> Meanings:
        if name.startswith("_"):
            return ()
        for source in reversed(bindings_of(code, "").get(STAR, [])):
            module = module_named(self._files, code, source.module) if isinstance(source, Import) else None
            if module and (found := self._in_module(module, name)):
                return found
        return ()


def defined_as(code: CodeFile, dotted_name: str) -> Meanings:
    """The function or class of this name. Of a function's overloads, the symbol is the implementation."""
    symbols = definitions_named(code, dotted_name)
    found = (ClassObject(code, each) if each.kind == "class" else Routine(Function(code, each)) for each in symbols)
    return tuple(found) or UNKNOWN
