"""Finds the file of the repository that a Python import names."""

import posixpath
import sys

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.sequences import common_prefix_length


def module_named(files: Files, importer: CodeFile, name: str) -> CodeFile | None:
    return files.remembered(("python module", importer.path, name), lambda: _find(files, importer, name))


def _find(files: Files, importer: CodeFile, name: str) -> CodeFile | None:
    relative = name.lstrip(".")
    stem = relative.replace(".", "/")
    folders = importer.path.split("/")[:-1]
    if level := len(name) - len(relative):
        if level - 1 > len(folders):
            return None
        return _file_for(files, posixpath.join("", *folders[: len(folders) - level + 1]), stem)
    top = relative.partition(".")[0]
    if module := _file_for(files, "", stem):
        return module
    if top in sys.stdlib_module_names or files.code(f"{top}/__init__.py"):
        return None
    # Any folder that isn't itself a package may be on the path: the importer's own, `src`, a service's root.
    endings = (f"{stem}.py", f"{stem}/__init__.py")
    roots = [path.removesuffix(ending) for ending in endings for path in files.paths_ending(ending)]
    for root in sorted(roots, key=lambda root: (-common_prefix_length(root, importer.path), len(root), root)):
        is_likely = "." in relative or importer.path.startswith(root) or root.endswith(("src/", "lib/"))
        is_likely = is_likely or files.code(f"{root}{top}/__init__.py") is not None
        if is_likely and files.code(root + "__init__.py") is None:
            return _file_for(files, root, stem)
    return None


def _file_for(files: Files, folder: str, stem: str) -> CodeFile | None:
    package = files.code(posixpath.join(folder, stem, "__init__.py"))
    return package or (files.code(posixpath.join(folder, stem + ".py")) if stem else None)
