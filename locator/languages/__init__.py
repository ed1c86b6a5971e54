"""Which language a file is in. A language's module is imported when its first file is read."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from bicameral.locator.languages.engine.language import Language


class _Entry(NamedTuple):
    module: str  # defines LANGUAGE
    family: str
    suffixes: str


_LANGUAGES = {
    "python": _Entry("python.language", "python", ".py .pyi .pyw"),
    "typescript": _Entry("ecmascript.typescript", "ecmascript", ".ts .mts .cts"),
    "tsx": _Entry("ecmascript.tsx", "ecmascript", ".tsx"),
    "javascript": _Entry("ecmascript.javascript", "ecmascript", ".js .jsx .mjs .cjs .vue .svelte"),
    "go": _Entry("go.language", "go", ".go"),
    "rust": _Entry("rust.language", "rust", ".rs"),
    "java": _Entry("java.language", "java", ".java"),
    "csharp": _Entry("csharp.language", "csharp", ".cs"),
    "c": _Entry("light.c", "c", ".c"),
    "cpp": _Entry("light.cpp", "c", ".h .cc .cpp .cxx .hh .hpp .hxx"),
    "ruby": _Entry("light.ruby", "ruby", ".rb .rake"),
    "php": _Entry("light.php", "php", ".php"),
    "kotlin": _Entry("light.kotlin", "kotlin", ".kt .kts"),
    "swift": _Entry("light.swift", "swift", ".swift"),
    "scala": _Entry("light.scala", "scala", ".scala .sc"),
    "bash": _Entry("light.bash", "bash", ".sh .bash"),
    "lua": _Entry("light.lua", "lua", ".lua"),
    "sql": _Entry("light.sql", "sql", ".sql"),
    "hcl": _Entry("light.hcl", "hcl", ".hcl .tf .tfvars"),
    "yaml": _Entry("config.yaml", "yaml", ".yaml .yml"),
    "json": _Entry("config.json", "json", ".json .jsonc"),
    "toml": _Entry("config.toml", "toml", ".toml"),
}
_NAME_BY_SUFFIX = {suffix: name for name, entry in _LANGUAGES.items() for suffix in entry.suffixes.split()}


def language_for(path: str) -> "Language | None":
    """The language of a file, or None for plain text. A component's script may name another of its family."""
    name = name_of_language(path)
    return language_named(name) if name else None


def name_of_language(path: str) -> str | None:
    return _NAME_BY_SUFFIX.get(path[path.rfind(".") :].lower())


def is_source(path: str) -> bool:
    """Whether a file has a language, without loading it."""
    return name_of_language(path) is not None


def is_program(path: str) -> bool:
    """Whether it has a language other than one for settings and data."""
    name = name_of_language(path)
    return name is not None and not _LANGUAGES[name].module.startswith("config.")


def language_named(name: str) -> "Language | None":
    """None for a name that this release doesn't know."""
    return _load(name) if name in _LANGUAGES else None


def family_of(name: str) -> str:
    """Code may move between the languages of one family."""
    return _LANGUAGES[name].family


def suffix_of(name: str) -> str:
    return _LANGUAGES[name].suffixes.split()[0]


def suffixes_of(family: str) -> tuple[str, ...]:
    return tuple(suffix for suffix, name in _NAME_BY_SUFFIX.items() if family_of(name) == family)


@cache
def _load(name: str) -> "Language":
    language: Language = import_module(f"{__name__}.{_LANGUAGES[name].module}").LANGUAGE
    return language
