"""Which files make up a Go package, and where an import path leads in the repository."""

from __future__ import annotations

import posixpath
import re

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.shared.values import SPACE, words_in

_MODULE = re.compile(r'(?m)^\s*module\s+"?([^\s"]+)')
_PACKAGE = re.compile(rf"(?:{SPACE})?package{SPACE}(\w+)")
_AFFIXES = re.compile(r"^go-|[-.]go$|\.v\d+$")
_BUILD_TAGS = re.compile(r"(?m)^//go:build (.*)")
_PLATFORM = re.compile(r"_(linux|darwin|windows|freebsd|netbsd|openbsd|plan9|solaris|js|wasm|amd64|arm64|arm|386)\.go$")


def package_files(files: Files, code: CodeFile, word: str) -> list[CodeFile]:
    """Those that mention a word."""
    package = files.remembered(("go package", code), lambda: _visible_files(files, code))
    return [file for file in package if word in words_in(file)]


def sources_in(files: Files, folder: str) -> list[str]:
    """Without the tests."""
    return sorted(path for path in files.list_folder(folder) if path.endswith(".go") and not path.endswith("_test.go"))


def imported_files(files: Files, folder: str) -> list[CodeFile]:
    return [file for file in map(files.code, sources_in(files, folder)) if file and package_name(file) != "main"]


def is_same_package(one: CodeFile, other: CodeFile) -> bool:
    """Of two files in one folder."""
    return package_name(one) == package_name(other)


def usual_names(path: str) -> list[str]:
    """What the package at an import path is called, by custom."""
    last = re.sub(r"/v\d+$", "", path).rpartition("/")[2]
    return list(dict.fromkeys((_AFFIXES.sub("", last).replace("-", ""), path.rpartition("/")[2])))


def folder_of(files: Files, code: CodeFile, path: str) -> str | None:
    """Where an imported package is in the repository."""
    return files.remembered(("go folder", code.path, path), lambda: _folder_of(files, code, path))


def files_declaring(package: list[CodeFile], name: str) -> list[CodeFile]:
    """A file that lacks the name's words is not parsed."""
    words = name.split(".")
    return [code for code in package if words_in(code).issuperset(words) and code.symbols_named(name)]


def build_of(code: CodeFile) -> tuple[str, ...]:
    """What limits a file to some builds."""
    return code.cached("build", lambda: (*_BUILD_TAGS.findall(code.text)[:1], *_PLATFORM.findall(code.path)))


def package_name(code: CodeFile) -> str:
    return code.cached("package", lambda: match[1] if (match := _PACKAGE.match(code.text)) else "")


def _visible_files(files: Files, code: CodeFile) -> list[CodeFile]:
    """Only a test sees other tests."""
    is_test = code.path.endswith("_test.go")
    paths = sorted({code.path, *files.list_folder(posixpath.dirname(code.path))})
    paths = [path for path in paths if path.endswith(".go") and (is_test or not path.endswith("_test.go"))]
    others = (code if path == code.path else files.code(path) for path in paths)
    return [file for file in others if file and is_same_package(file, code)]


def _folder_of(files: Files, code: CodeFile, path: str) -> str | None:
    modules = [
        (match[1], posixpath.dirname(manifest.path))
        for manifest in map(files.code, files.paths_ending("go.mod"))
        if manifest and (match := _MODULE.search(manifest.text))
    ]
    modules.sort(key=lambda module: (-len(module[0]), not code.path.startswith(module[1])))
    for module, root in modules:
        if f"{path}/".startswith(f"{module}/"):
            return posixpath.join(root, path[len(module) + 1 :]).rstrip("/")
    segments = path.split("/")
    tails = ("/".join(segments[start:]) for start in range(len(segments)))
    is_guessable = not modules and len(segments) > 1
    return next((tail for tail in tails if files.list_folder(tail)), None) if is_guessable else None
