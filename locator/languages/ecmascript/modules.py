"""Finds the file that an import names."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from bicameral.locator.languages import components
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.shared.paths import folders_above, path_from

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json")
_SOURCE_SUFFIXES = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_ROOT_ALIASES = ("@/", "~/")
_STRING_OR_EXTRA = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_BUILT_OUTPUT = re.compile(r"^(?:\./)?(?:dist|build|lib)/")
_MAX_CONFIGS = 8


def is_package(specifier: str) -> bool:
    return not specifier.startswith((".", "/", *_ROOT_ALIASES))


def find_module(files: Files, importer: CodeFile, specifier: str) -> CodeFile | None:
    return files.remembered(("ecmascript module", importer.path, specifier), lambda: _find(files, importer, specifier))


def places_of(files: Files, importer: CodeFile, specifier: str) -> Iterator[str]:
    """Where in the repository a specifier may lead, the likeliest first. A suffix may be left out."""
    folders = folders_above(importer.path)
    stems: Iterable[str]
    stems = [posixpath.join(folders[0], specifier)] if specifier.startswith(".") else _named(files, folders, specifier)
    if specifier.startswith("$lib/") and importer.path.endswith(".svelte"):
        # SvelteKit declares this alias only in a generated file, which git ignores.
        stems = chain(stems, _named(files, folders, "@/" + specifier[1:]))
    return filter(None, (path_from("", stem) for stem in stems))


def _find(files: Files, importer: CodeFile, specifier: str) -> CodeFile | None:
    for stem in places_of(files, importer, specifier):
        for path in _paths_for(stem):
            if (code := files.code(posixpath.normpath(path))) and code.language:
                return code
    return None


def _paths_for(stem: str) -> Iterator[str]:
    base, suffix = posixpath.splitext(stem)
    yield from (base + source for source in _SOURCE_SUFFIXES.get(suffix, ()))
    if suffix in _SUFFIXES or suffix in components.SUFFIXES:
        yield stem
    if stem != ".":
        yield from (stem + suffix for suffix in _SUFFIXES)
    yield from (f"{stem}/index{suffix}" for suffix in _SUFFIXES)


def _named(files: Files, folders: list[str], specifier: str) -> Iterator[str]:
    """By the nearest tsconfig.json and package.json, by the custom that `@/` is `src/`, and then as a workspace."""
    if specifier.startswith("node:"):
        return
    if config := next(_files_in(files, folders, ("tsconfig.json", "jsconfig.json")), None):
        yield from _by_compiler_options(files, config, specifier)
    if specifier.startswith(_ROOT_ALIASES):
        yield from (posixpath.join(folder, inner, specifier[2:]) for folder in folders for inner in ("src", ""))
    elif specifier.startswith("#"):
        if manifest := next(_files_in(files, folders, ("package.json",)), None):
            targets = _mapped(_settings_of(manifest).get("imports"), specifier)
            yield from (posixpath.join(posixpath.dirname(manifest.path), target) for target in targets)
    elif _has_workspaces(files, folders):
        yield from _in_workspaces(files, specifier)


def _files_in(files: Files, folders: list[str], names: tuple[str, ...]) -> Iterator[CodeFile]:
    return filter(None, (files.code(posixpath.join(folder, name)) for folder in folders for name in names))


def _by_compiler_options(files: Files, nearest: CodeFile, specifier: str) -> Iterator[str]:
    """`paths` and `baseUrl`, from the first to set each of a file and those that it extends or refers to."""
    base_url, paths_folder, paths = None, "", None
    configs = [nearest]
    for config in islice(configs, _MAX_CONFIGS):
        config_folder, settings = posixpath.dirname(config.path), _settings_of(config)
        options = settings.get("compilerOptions")
        if isinstance(options, dict):
            if base_url is None and isinstance(options.get("baseUrl"), str):
                base_url = posixpath.join(config_folder, options["baseUrl"])
            if paths is None and isinstance(options.get("paths"), dict):
                paths_folder, paths = config_folder, options["paths"]
        for name in (*reversed(_texts_in(settings.get("extends"))), *_texts_in(settings.get("references"))):
            path = path_from(config_folder, name)
            if path and (other := files.code(path.removesuffix(".json") + ".json")):
                configs.append(other)
    yield from (posixpath.join(base_url or paths_folder, target) for target in _mapped(paths, specifier))
    if base_url is not None:
        yield posixpath.join(base_url, specifier)


def _has_workspaces(files: Files, folders: list[str]) -> bool:
    """Only then is it worth listing the repository's packages."""
    roots = _files_in(files, folders, ("package.json", "pnpm-workspace.yaml"))
    return any(root.path.endswith(".yaml") or "workspaces" in _settings_of(root) for root in roots)


def _in_workspaces(files: Files, specifier: str) -> Iterator[str]:
    """A package's entry is often built output, so its sources are tried first."""
    for path in files.paths_ending("package.json"):
        manifest = None if "node_modules/" in path else files.code(path)
        settings = _settings_of(manifest) if manifest else {}
        name = settings.get("name")
        if isinstance(name, str) and f"{specifier}/".startswith(f"{name}/"):
            inside, exports = "." + specifier.removeprefix(name), settings.get("exports")
            entries = _mapped(exports, inside)
            if inside == "." and not entries:
                entries = _texts_in([exports, settings.get("module"), settings.get("main")])
            sources = [_BUILT_OUTPUT.sub("src/", entry) for entry in entries]
            stems = (*sources, *entries, f"src/{inside}", inside)
            yield from (posixpath.join(posixpath.dirname(path), stem) for stem in stems)


def _mapped(patterns: object, specifier: str) -> list[str]:
    """What a table such as `{"@/*": ["src/*"]}` makes of a specifier, the longest pattern first."""
    if not isinstance(patterns, dict):
        return []
    stems = []
    for pattern in sorted(patterns, key=len, reverse=True):
        head, star, tail = pattern.partition("*")
        if specifier.startswith(head) and (specifier.endswith(tail) if star else head == specifier):
            middle = specifier[len(head) : len(specifier) - len(tail)]
            stems += [target.replace("*", middle) for target in _texts_in(patterns[pattern])]
    return stems


def _texts_in(setting: object) -> list[str]:
    """A setting may be one path, a list of them, or one for each condition."""
    texts, pending = [], [setting]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            texts.append(item)
        elif isinstance(item, (list, dict)):
            pending += reversed(item.values() if isinstance(item, dict) else item)
    return texts


def _settings_of(config: CodeFile) -> dict[str, Any]:
    def read() -> dict[str, Any]:
        text = _STRING_OR_EXTRA.sub(lambda match: match[1] or "", config.text)
        try:
            settings = json.loads(re.sub(r",(\s*[}\]])", r"\1", text))
        except (ValueError, RecursionError):
            return {}
        return settings if isinstance(settings, dict) else {}

    return config.cached("settings", read)
