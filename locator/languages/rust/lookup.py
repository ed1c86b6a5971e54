"""Resolves a Rust path through modules, imports and the workspace's crates."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Hashable
from typing import NamedTuple

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.language import Callee, Definition, Outside, Target
from bicameral.locator.languages.rust.imports import RELATIVE, Path
from bicameral.locator.languages.rust.items import MEMBER_HOLDERS, Extent, Items, items_around, items_of, owner_name
from bicameral.locator.languages.rust.rules import CAST, OWN_MODULE
from bicameral.locator.languages.shared.paths import path_from
from bicameral.locator.languages.shared.values import definitions, hidden_by_error, is_first_visit

_CRATE_NAME = re.compile(r"""(?ms)^\[(?:package|lib)\](?:(?!^\[).)*?^name\s*=\s*["']([^"']+)""")
_FOLDER_FILES = ("mod.rs", "lib.rs", "main.rs")
_FOLDERS_OF_CRATES = ("bin", "tests", "examples", "benches")
_MAX_STEPS = 200


class _Module(NamedTuple):
    code: CodeFile
    items: Items


class Lookup:
    """Resolves one path. A method that returns None has not found it; an empty list means that it is no constant."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._visited: set[Hashable] = set()

    def resolve(self, code: CodeFile, position: int, path: Path) -> list[Target]:
        if path[0] == "self":
            return []
        if path[0] == "Self":
            path = (_own_type(code, position), *path[1:])
        around = items_around(code, position)
        # An `impl` needn't be in the module of its type.
        members = next(filter(None, (items.values.get("::".join(path[:2])) for items in around)), None)
        if members and len(path) > 1 and CAST not in path:
            return definitions(code, members)
        for items in around:
            found = self._from(_Module(code, items), path)
            if found is not None:
                return [Outside(path[0], each.origin) if isinstance(each, Outside) else each for each in found]
            if items.is_module:
                break
        return self._in_crate(path) or hidden_by_error(code, path[0])

    def root_of(self, code: CodeFile) -> CodeFile | None:
        """The file that a file's crate starts with."""
        root = self._root(code)
        return root.code if root else None

    def _from(self, module: _Module | None, path: Path) -> list[Target] | None:
        if module is None or not path:
            return None if module is None else []
        code, items = module
        if not is_first_visit(self._visited, (code.path, items.start_byte, path), _MAX_STEPS):
            return None
        name, rest = path[0], path[1:]
        if name in (*RELATIVE, OWN_MODULE):
            found = self._from(self._named(module, name), rest)
            return found if found is not None else self._by_layout(code, name, rest) or []
        if (own := self._declared(module, path)) is not None:
            return own
        if name in items.values:
            return definitions(code, items.values[name]) + hidden_by_error(code, name)
        if name in items.types:
            member = "::".join(path[:2])
            is_cast = CAST in path and member in items.positions
            return definitions(code, [items.positions[member]] if is_cast else items.values.get(member, ()))
        if name in items.children and (rest or name not in items.imports):
            return self._from(self._child(module, name), rest) or []
        if name in items.functions and not rest:
            return [Callee(name, code, name)] if items.is_module and not items.modules else []
        if name in items.imports:
            return [target for source in items.imports[name] for target in self._imported(module, source, rest)]
        for source in items.imports.get("*", ()):
            if found := self._in_repository(module, source + path):
                return found
        return hidden_by_error(code, name) or None

    def _declared(self, module: _Module, path: Path) -> list[Target] | None:
        """Lets a subclass look for something other than constants."""
        return None

    def _imported(self, module: _Module, source: Path, rest: Path) -> list[Target]:
        found = self._in_repository(module, source + rest)
        return [Outside("", ".".join(source))] if found is None else found

    def _in_repository(self, module: _Module, path: Path) -> list[Target] | None:
        """An import's path starts in its own module, or with the name of a crate."""
        head, owner = path[0], self._named(module, "self") or module
        # In `use log::log`, the head is the crate.
        is_imported = any(source[0] != head for source in owner.items.imports.get(head, ()))
        if head in RELATIVE or head in owner.items.children or head in owner.items.types or is_imported:
            return self._from(owner, path)
        return self._in_crate(path)

    def _by_layout(self, code: CodeFile, keyword: str, path: Path) -> list[Target] | None:
        """Where no `mod` line leads to a module, as when a macro writes it, the files' names still may."""
        folder = posixpath.dirname(code.path)
        if keyword == "crate" and "/src/" in f"/{folder}/":
            folder = f"/{folder}/".rpartition("/src/")[0].lstrip("/") + "/src"
        elif keyword == "super" and code.path.endswith("/mod.rs"):
            folder = posixpath.dirname(folder)
        for length in range(len(path) - 1, 0, -1):
            stem = posixpath.join(folder.lstrip("/"), *path[:length])
            if (module := self._first(f"{stem}.rs", f"{stem}/mod.rs")) and module.code.path != code.path:
                return self._from(module, path[length:])
        return None

    def _in_crate(self, path: Path) -> list[Target] | None:
        if len(path) < 2:
            return None
        for manifest in map(self._files.code, self._files.paths_ending("Cargo.toml")):
            if manifest and path[0] in crate_names_in(manifest):
                return self._from(self._file(posixpath.dirname(manifest.path), "src/lib.rs"), path[1:]) or []
        return None

    def _named(self, module: _Module, keyword: str) -> _Module | None:
        code, items = module
        if keyword == "crate":
            return self._root(code)
        if keyword == "super" and not items.modules:
            return self._parent(code)
        wanted = items.modules[:-1] if keyword == "super" else items.modules
        found = (each for each in items_of(code).values() if each.is_module and each.modules == wanted)
        return _Module(code, next(found, items))

    def _child(self, module: _Module, name: str) -> _Module | None:
        code, items = module
        child = items.children[name]
        if child.body_start is not None:
            return _Module(code, items_of(code)[child.body_start])
        folder, file = posixpath.split(code.path)
        if child.path:
            return self._file(folder, child.path)
        # The root of a crate, whatever its name, has its modules beside it.
        folders = [folder] if file in _FOLDER_FILES else [code.path.removesuffix(".rs"), folder]
        places = (posixpath.join(each, *items.modules) for each in folders)
        return self._first(
            *(posixpath.join(place, each) for place in places for each in (f"{name}.rs", f"{name}/mod.rs"))
        )

    def _parent(self, code: CodeFile) -> _Module | None:
        folder, file = posixpath.split(code.path)
        folder = posixpath.dirname(folder) if file == "mod.rs" else folder
        return self._first(f"{folder}.rs", *(posixpath.join(folder, name) for name in _FOLDER_FILES))

    def _root(self, code: CodeFile) -> _Module | None:
        folder, file = posixpath.split(code.path)
        if file in ("lib.rs", "main.rs") or posixpath.basename(folder) in _FOLDERS_OF_CRATES:
            return self._first(code.path)
        top = file.removesuffix(".rs")
        while True:
            roots = [root for name in ("lib.rs", "main.rs") if (root := self._file(folder, name))]
            if roots or not folder:
                return next((root for root in roots if top in root.items.children), roots[0] if roots else None)
            folder, top = posixpath.split(folder)

    def _first(self, *paths: str) -> _Module | None:
        return next(filter(None, (self._file("", path) for path in paths)), None)

    def _file(self, folder: str, relative: str) -> _Module | None:
        path = path_from(folder, relative)
        code = self._files.code(path) if path and path.endswith(".rs") else None
        return _Module(code, items_of(code)[-1]) if code else None


class FunctionLookup(Lookup):
    """Gives a free function as the definition of its whole item."""

    def _declared(self, module: _Module, path: Path) -> list[Target] | None:
        return _whole_items(module.code, module.items.functions, path)


class TypeLookup(Lookup):
    """Gives a type or a trait as the definition of its whole item."""

    def _declared(self, module: _Module, path: Path) -> list[Target] | None:
        return _whole_items(module.code, module.items.types, path)


def _whole_items(code: CodeFile, table: dict[str, list[Extent]], path: Path) -> list[Target] | None:
    extents = table.get(path[0]) if len(path) == 1 else None
    return [Definition(code, path[0], *extent) for extent in extents] if extents else None


def crate_names_in(manifest: CodeFile) -> list[str]:
    return manifest.cached("crate", lambda: [name.replace("-", "_") for name in _CRATE_NAME.findall(manifest.text)])


def _own_type(code: CodeFile, position: int) -> str:
    for node in reversed(ancestors_at(code.root, position, position + 1)):
        if node.type in MEMBER_HOLDERS:
            return owner_name(node)
    return "Self"
