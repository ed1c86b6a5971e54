"""Follows a Python name through classes and imports to the constant or outside package behind it."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Iterator

from bicameral.locator.code_file import CodeFile, Files
from bicameral.locator.fingerprint.form import Reference
from bicameral.locator.languages.base import Definition, Outside, Target, Unreadable
from bicameral.locator.languages.python.bindings import STAR, Binding, Class, Import, Value, bindings_of

# The head of a path that an import inside a function stands for; the module's name follows it.
IMPORTED = "(import)"
_MAX_STEPS = 60

Path = tuple[str, ...]


class Lookup:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._visited: set[tuple[str, str, Path]] = set()
        self._spelling = ""

    def resolve(self, code: CodeFile, scope: str, reference: Reference) -> list[Target]:
        path = reference.path
        self._spelling = path[0]
        if path[0] == IMPORTED:
            found = self._in_import(code, Import(path[1], ()), path[2:])
            return [target for target in found if not isinstance(target, Outside)]
        if path[0] in ("self", "cls"):
            owner, path = _class_around(code, scope), path[2:] if path[1:2] == ("__class__",) else path[1:]
            members = self._in_class(code, owner, path) if owner and path else ()
            return [target for target in members if not isinstance(target, Outside)]
        owner = scope
        while owner:
            kinds = {symbol.kind for symbol in code.symbols_named(owner)}
            is_searched = not reference.is_in_function if "class" in kinds else reference.is_outer_local
            if is_searched and scope != f"{owner}.{path[0]}" and (bindings := bindings_of(code, owner).get(path[0])):
                return [target for binding in bindings for target in self._in_binding(code, owner, binding, path)]
            owner = owner.rpartition(".")[0]
        return [] if reference.is_outer_local else list(self._in_module(code, path))

    def _in_module(self, code: CodeFile, path: Path) -> Iterator[Target]:
        if not self._is_first_visit(code, "", path):
            return
        table = bindings_of(code, "")
        bindings = table.get(path[0], ())
        for binding in bindings:
            yield from self._in_binding(code, "", binding, path)
        for binding in table.get(".".join(path[:2]), ()) if path[1:] else ():  # `Class.LIMIT = 5`, further down
            yield from self._in_binding(code, path[0], binding, path[1:])
        if STAR in table and not path[0].startswith("_"):
            names = list(table)
            if not bindings or names.index(path[0]) < names.index(STAR) or len(table[STAR]) > 1:
                yield from self._in_star_imports(code, table[STAR], path)
        if code.has_errors and _error_may_hide(code, path[0]):
            yield Unreadable(path[0])

    def _in_star_imports(self, code: CodeFile, sources: list[Binding], path: Path) -> list[Target]:
        for source in reversed(sources):
            module = self._module(code, source.module) if isinstance(source, Import) else None
            if module and (found := list(self._in_module(module, path))):
                return found
        return []

    def _in_binding(self, code: CodeFile, owner: str, binding: Binding, path: Path) -> Iterator[Target]:
        """`path` starts with the name that is bound."""
        name, rest = path[0], path[1:]
        if isinstance(binding, Value):
            dotted = f"{owner}.{name}" if owner else name
            yield Definition(code, dotted, binding.start_byte, binding.end_byte, binding.implied)
            if binding.source and rest:
                members = self._in_module(code, (*binding.source, *rest))
                yield from (member for member in members if not isinstance(member, Outside))
        elif isinstance(binding, Import):
            found = list(self._in_import(code, binding, rest))
            if not found and binding.path and binding.path[-1] != name:
                found.append(Outside(self._spelling, binding.path[-1]))
            yield from found
        elif isinstance(binding, Class) and rest:
            members = self._in_class(code, binding.name, rest)
            yield from (member for member in members if not isinstance(member, Outside))

    def _in_class(self, code: CodeFile, name: str, path: Path) -> Iterator[Target]:
        if not self._is_first_visit(code, name, path):
            return
        if code.has_errors and _error_may_hide(code, path[0]):
            yield Unreadable(path[0])
        if bindings := bindings_of(code, name).get(path[0]):
            for binding in bindings:
                yield from self._in_binding(code, name, binding, path)
            return
        owner, _, own_name = name.rpartition(".")
        for definition in bindings_of(code, owner).get(own_name, ()):
            for base in definition.bases if isinstance(definition, Class) else ():
                inherited = [t for t in self._in_module(code, (*base, *path)) if not isinstance(t, Outside)]
                if inherited:
                    yield from inherited
                    return

    def _in_import(self, code: CodeFile, source: Import, rest: Path) -> Iterator[Target]:
        name, path = source.module, (*source.path, *rest)
        module = self._module(code, name)
        is_inside = module is not None or name.startswith(".")
        while path:
            if module and (bindings := bindings_of(module, "").get(path[0])):
                found = list(self._in_module(module, path))
                if found or not isinstance(bindings[-1], Import):
                    yield from found
                    return
            is_package = module is None or module.path.endswith(("__init__.py", "__init__.pyi"))
            inner_name = name + path[0] if name.endswith(".") else f"{name}.{path[0]}"
            inner = self._module(code, inner_name) if is_package else None
            if inner is None and module:
                yield from self._in_module(module, path)
                return
            name, module, path = inner_name, inner, path[1:]
            is_inside |= module is not None
        if not is_inside:
            yield Outside(self._spelling, ".".join((source.module, *source.path)))

    def _module(self, importer: CodeFile, name: str) -> CodeFile | None:
        relative = name.lstrip(".")
        stem = relative.replace(".", "/")
        folders = importer.path.split("/")[:-1]
        if level := len(name) - len(relative):
            if level - 1 > len(folders):
                return None
            return self._file_for(posixpath.join("", *folders[: len(folders) - level + 1]), stem)
        top = relative.partition(".")[0]
        if module := self._file_for("", stem):
            return module
        if top in sys.stdlib_module_names or self._files.code(f"{top}/__init__.py"):
            return None
        # Any folder that isn't itself a package may be on the path: the importer's own, `src`, a service's root.
        endings = (f"{stem}.py", f"{stem}/__init__.py")
        roots = [path.removesuffix(ending) for ending in endings for path in self._files.paths_ending(ending)]
        for root in sorted(
            roots, key=lambda root: (-len(posixpath.commonprefix([root, importer.path])), len(root), root)
        ):
            is_likely = "." in relative or importer.path.startswith(root) or root.endswith(("src/", "lib/"))
            is_likely = is_likely or self._files.code(f"{root}{top}/__init__.py") is not None
            if is_likely and self._files.code(root + "__init__.py") is None:
                return self._file_for(root, stem)
        return None

    def _file_for(self, folder: str, stem: str) -> CodeFile | None:
        package = self._files.code(posixpath.join(folder, stem, "__init__.py"))
        return package or (self._files.code(posixpath.join(folder, stem + ".py")) if stem else None)

    def _is_first_visit(self, code: CodeFile, owner: str, path: Path) -> bool:
        """Imports and base classes can go round in circles."""
        key = (code.path, owner, path)
        if key in self._visited or len(self._visited) > _MAX_STEPS:
            return False
        self._visited.add(key)
        return True


def _class_around(code: CodeFile, scope: str) -> str:
    while scope and not any(symbol.kind == "class" for symbol in code.symbols_named(scope)):
        scope = scope.rpartition(".")[0]
    return scope


def _error_may_hide(code: CodeFile, name: str) -> bool:
    """Whether a line that seems to bind the name has a syntax error, or was swallowed by one."""
    word = re.escape(name.encode())
    binding = rb"(?m)^(?:[ \t]*%s[ \t]*(?:[:=].*)?|(?:from|import)\b.*\b%s\b.*|[ \t]+%s,[ \t]*)$" % (word, word, word)
    for match in re.finditer(binding, code.data):
        if any(start < match.end() and end > match.start() for start, end in code.errors):
            return True
        is_top_level = not match[0][:1].isspace()
        if is_top_level and name not in bindings_of(code, ""):
            return True
    return False
