"""TOML and JSON manifests, as data with the place of each part."""

from __future__ import annotations

import posixpath
import tomllib
from collections.abc import Iterator

from bicameral.locator.languages.config.language import Config
from bicameral.locator.languages.config.model import Entry, Item
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.shared.paths import folders_above
from bicameral.locator.rules.model import Unjudged

ANY = "*"


def document_of(code: CodeFile) -> Item:
    language = code.language
    assert isinstance(language, Config)
    if language.name == "toml":
        # The grammar lets through what no tool would, such as a key that is given twice.
        try:
            tomllib.loads(code.text)
        except (ValueError, RecursionError) as error:
            raise Unjudged(f"it isn't valid TOML: {error}") from error
    if code.has_errors:
        raise Unjudged(f"it isn't valid {language.name.upper()} at line {code.line_at(code.errors[0][0])}")
    documents = language.documents(code)
    if [document.kind for document in documents] != ["mapping"]:
        raise Unjudged("it isn't one JSON object")
    return documents[0]


def entries_at(item: Item, *keys: str) -> Iterator[Entry]:
    """The entries of each table or list that these keys lead to."""
    for entry in item.entries:
        if not keys:
            yield entry
        elif keys[0] in (ANY, entry.name):
            yield from entries_at(entry.value, *keys[1:])


def entry_named(item: Item, key: str) -> Entry | None:
    return next((entry for entry in item.entries if entry.name == key), None)


def string_in(entry: Entry | None) -> str:
    """Nothing, unless the value is a string."""
    return entry.value.token[1:] if entry and entry.value.token.startswith('"') else ""


def files_above(files: Files, code: CodeFile, name: str) -> Iterator[Item]:
    """The documents of this name in a manifest's folder and those above it, the nearest first."""
    for folder in folders_above(code.path):
        path = posixpath.join(folder, name)
        if other := code if path == code.path else files.code(path):
            try:
                yield document_of(other)
            except Unjudged as error:
                raise Unjudged(f"it rests on {path}, and {error}") from error
