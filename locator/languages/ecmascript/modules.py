"""Finds the file that an import names."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from bicameral.locator.code_file import CodeFile, Files

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json")
_SOURCE_SUFFIXES = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_ROOT_ALIASES = ("@/", "~/")
_STRING_OR_EXTRA = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_MAX_EXTENDS = 4


def is_package(specifier: str) -> bool:
    return not specifier.startswith((".", "/", *_ROOT_ALIASES))


def find_module(files: Files, importer: CodeFile, specifier: str) -> CodeFile | None:
    folder = posixpath.dirname(importer.path)
    stems = [posixpath.join(folder, specifier)] if specifier.startswith(".") else _aliased(files, folder, specifier)
    for stem in map(posixpath.normpath, stems):
        if stem.startswith(("/", "../")) or stem == "..":
            continue
        for path in _paths_for(stem):
            if (code := files.code(posixpath.normpath(path))) and code.language:
                return code
    return None


def _paths_for(stem: str) -> Iterator[str]:
    base, suffix = posixpath.splitext(stem)
    yield from (base + source for source in _SOURCE_SUFFIXES.get(suffix, ()))
    if suffix in _SUFFIXES:
        yield stem
    if stem != ".":
        yield from (stem + suffix for suffix in _SUFFIXES)
    yield from (f"{stem}/index{suffix}" for suffix in _SUFFIXES)


def _aliased(files: Files, folder: str, specifier: str) -> list[str]:
    """By the `paths` and `baseUrl` of the nearest tsconfig.json, and then by the custom that `@/` is `src/`."""
    if specifier.startswith("node:"):
        return []
    parts = folder.split("/") if folder else []
    folders = ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]
    configs = (files.code(posixpath.join(f, name)) for f in folders for name in ("tsconfig.json", "jsconfig.json"))
    config = next(filter(None, configs), None)
    base_url, paths_home, paths = None, "", None
    for _ in range(_MAX_EXTENDS):
        if config is None:
            break
        home, settings = posixpath.dirname(config.path), _settings_of(config)
        options = settings.get("compilerOptions")
        if isinstance(options, dict):
            if base_url is None and isinstance(options.get("baseUrl"), str):
                base_url = posixpath.join(home, options["baseUrl"])
            if paths is None and isinstance(options.get("paths"), dict):
                paths_home, paths = home, options["paths"]
        parent = posixpath.normpath(posixpath.join(home, str(settings.get("extends", "/"))))
        config = None if parent.startswith(("/", "..")) else files.code(parent.removesuffix(".json") + ".json")

    stems = []
    for pattern, targets in sorted((paths or {}).items(), key=lambda item: -len(item[0])):
        head, star, tail = pattern.partition("*")
        if (
            isinstance(targets, list)
            and specifier.startswith(head)
            and (specifier.endswith(tail) if star else head == specifier)
        ):
            middle = specifier[len(head) : len(specifier) - len(tail)]
            stems += [posixpath.join(base_url or paths_home, str(target).replace("*", middle)) for target in targets]
    if base_url is not None:
        stems.append(posixpath.join(base_url, specifier))
    if specifier.startswith(_ROOT_ALIASES):
        stems += [posixpath.join(folder, inner, specifier[2:]) for folder in folders for inner in ("src", "")]
    return stems


def _settings_of(config: CodeFile) -> dict[str, Any]:
    def read() -> dict[str, Any]:
        text = _STRING_OR_EXTRA.sub(lambda match: match[1] or "", config.text)
        try:
            settings = json.loads(re.sub(r",(\s*[}\]])", r"\1", text))
        except (ValueError, RecursionError):
            return {}
        return settings if isinstance(settings, dict) else {}

    return config.cached("tsconfig", read)
