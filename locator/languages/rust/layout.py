"""Which module a Rust file is, and which file a module is, by the names of the files alone.

A file that is still being written has no `mod` line that leads to it, and is held to its rules all the same.
"""

from __future__ import annotations

import posixpath

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.rust.imports import RELATIVE, Path, from_top
from bicameral.locator.languages.rust.lookup import Lookup, crate_names_in


def crate_names(files: Files) -> dict[str, str]:
    """The folder of each crate of the repository."""

    def read() -> dict[str, str]:
        manifests = filter(None, map(files.code, files.paths_ending("Cargo.toml")))
        return {name: posixpath.dirname(each.path) for each in manifests for name in crate_names_in(each)}

    return files.remembered("crate folders", read)


def from_crate_root(files: Files, code: CodeFile, path: Path) -> Path:
    """A path that starts with `self` or `super`, as one that starts with `crate`. Nothing if it leads out."""
    if path[0] == "crate":
        return path
    root = _root_of(files, code)
    inside = code.path.removeprefix(posixpath.dirname(root)).lstrip("/").removesuffix(".rs").removesuffix("/mod")
    head, *rest = from_top(path, tuple(inside.split("/")) if code.path != root else ())
    return ("crate", *rest) if head == "self" else ()


def file_of(files: Files, code: CodeFile, path: Path) -> str | None:
    """The file of the innermost module in a path."""
    if path[0] in RELATIVE:
        root, path = _root_of(files, code), from_crate_root(files, code, path)
    elif (folder := crate_names(files).get(path[0])) is not None:
        root = posixpath.join(folder, "src/lib.rs")
    else:
        return None
    stems = (posixpath.join(posixpath.dirname(root), *path[1:length]) for length in range(len(path), 1, -1))
    paths = (*(each for stem in stems for each in (f"{stem}.rs", f"{stem}/mod.rs")), root)
    return next((each for each in paths if files.code(each)), None) if path else None


def _root_of(files: Files, code: CodeFile) -> str:
    def find() -> str:
        root = Lookup(files).root_of(code)
        above, source, _ = f"/{code.path}".rpartition("/src/")
        return root.path if root else f"{above}{source}lib.rs".lstrip("/") if source else code.path

    return files.remembered(("crate root", code.path), find)
