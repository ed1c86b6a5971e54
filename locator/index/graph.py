"""The call, import and inheritance graph. Edges are found when asked for, so an edit never leaves a stale one."""

import functools
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from bicameral.locator.index.for_tests import is_test_file
from bicameral.locator.index.references import CALL, IMPORT, INHERITANCE, MENTION, Reference, References
from bicameral.locator.index.tables import Entry, Tables
from bicameral.locator.index.terms import words
from bicameral.locator.languages import family_of, language_for
from bicameral.locator.sequences import common_prefix_length

OUTGOING, INCOMING = "outgoing", "incoming"
MAX_FILES_READ_FOR_CALLERS = 40

_OWN_OBJECT = frozenset({"self", "this", "cls", "Self", "$this", "static"})
_PARENT_OBJECT = frozenset({"super", "base", "parent"})
# Here a bare name is never a method, and never comes from another file without an import.
_FAMILIES_WITH_EXPLICIT_IMPORTS = ("python", "ecmascript")
_BUILT_IN_METHODS = frozenset(
    {*dir(dict), *dir(list), *dir(set), *dir(str), "read", "write", "close", "push", "has", "set", "delete", "map"}
    | {"filter", "then", "catch", "slice", "test", "match", "call", "apply", "bind", "toString", "equals", "put"}
)
_MAX_INHERITANCE_DEPTH = 5


class Edge(NamedTuple):
    neighbor: Entry
    edge_type: str
    direction: str


class Graph:
    """Names are resolved without types: by scope, then imports, then uniqueness. An ambiguous one gives no edge."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._named = functools.cache(tables.entries_named)
        self._entries_in = functools.cache(tables.entries_in)
        self._references = functools.cache(lambda file_id, path: References(path, tables.text(file_id)))
        self._bases = functools.cache(self._find_bases)

    def edges(self, entry: Entry) -> list[Edge]:
        return list(dict.fromkeys([*self._outgoing(entry), *self._incoming(entry)]))

    def _outgoing(self, entry: Entry) -> Iterator[Edge]:
        references = self._references(entry.file_id, entry.path)
        for reference in references.between(entry.symbol.start_byte, entry.symbol.end_byte):
            if reference.use != MENTION or reference.imported_by:
                user = self._innermost(entry.file_id, reference.offset) or entry
                for target in self._resolve(reference, user):
                    if not entry.holds(target):
                        yield from (Edge(target, kind, OUTGOING) for kind in _edge_types(reference, user, target))

    def _incoming(self, entry: Entry) -> Iterator[Edge]:
        name = entry.symbol.own_name
        if not name or entry.symbol.kind == "key":
            return
        files = [file for file in self._tables.files_mentioning([name]) if _family(file[1]) == _family(entry.path)]
        if len(files) > MAX_FILES_READ_FOR_CALLERS:
            owner = _owner(entry).rpartition(".")[2] or _module_name(entry.path)
            aware = set(self._tables.files_mentioning([name, owner]))
            files.sort(key=lambda file: (file not in aware, is_test_file(file[1]), -_shared_depth(file[1], entry.path)))
        for file_id, path in files[:MAX_FILES_READ_FOR_CALLERS]:
            for reference in self._references(file_id, path).to(name):
                user = self._innermost(file_id, reference.offset)
                if user and not entry.holds(user) and entry in self._resolve(reference, user):
                    yield from (Edge(user, kind, INCOMING) for kind in _edge_types(reference, user, entry))

    def _innermost(self, file_id: int, offset: int) -> Entry | None:
        entries = reversed(self._entries_in(file_id))
        return next((entry for entry in entries if entry.symbol.start_byte <= offset < entry.symbol.end_byte), None)

    def _resolve(self, reference: Reference, user: Entry) -> list[Entry]:
        candidates = [
            entry
            for entry in self._named(reference.name)
            if entry.symbol.kind != "key" and _family(entry.path) == _family(user.path)
        ]
        if not is_test_file(user.path):
            candidates = [entry for entry in candidates if not is_test_file(entry.path)]
        if not candidates:
            return []
        if reference.qualifier in _OWN_OBJECT | _PARENT_OBJECT:
            return self._member(candidates, user, reference.qualifier)
        if reference.qualifier:
            return self._qualified(candidates, reference, user)
        family = _family(user.path)
        if family not in (*_FAMILIES_WITH_EXPLICIT_IMPORTS, "go") and reference.use == CALL:
            candidates = self._member(candidates, user, "this") or candidates
        elif not (candidates := [entry for entry in candidates if entry.symbol.kind != "method"]):
            return []
        in_scope = [
            entry
            for entry in candidates
            if entry.path == user.path
            and f"{user.symbol.name}.".startswith(_owner(entry) and f"{_owner(entry)}.")
            and not (reference.use == INHERITANCE and entry == user)
        ]
        if in_scope:
            return [entry for entry in in_scope if len(_owner(entry)) == max(len(_owner(other)) for other in in_scope)]
        if reference.imported_by:
            return _imported([entry for entry in candidates if not _owner(entry)], reference, user)
        if family in _FAMILIES_WITH_EXPLICIT_IMPORTS:
            return []
        beside = [entry for entry in candidates if posixpath.dirname(entry.path) == posixpath.dirname(user.path)]
        return _unambiguous(beside if beside or family == "go" else candidates)

    def _member(self, candidates: list[Entry], user: Entry, qualifier: str) -> list[Entry]:
        scope = f"{user.symbol.name}."
        siblings = [e for e in candidates if e.path == user.path and _owner(e) and scope.startswith(f"{_owner(e)}.")]
        if siblings and qualifier in _OWN_OBJECT:
            return siblings
        classes = [e for e in self._entries_in(user.file_id) if e.symbol.kind == "class" and e.holds(user)][-1:]
        for _ in range(_MAX_INHERITANCE_DEPTH):
            classes = [base for entry in classes for base in self._bases(entry)]
            for base in classes:
                if inherited := [e for e in candidates if e.path == base.path and _owner(e) == base.symbol.name]:
                    return inherited
        return []

    def _find_bases(self, entry: Entry) -> list[Entry]:
        start = entry.symbol.start_byte
        header = self._references(entry.file_id, entry.path).between(start, min(start + 600, entry.symbol.end_byte))
        return [
            base for reference in header if reference.use == INHERITANCE for base in self._resolve(reference, entry)
        ]

    def _qualified(self, candidates: list[Entry], reference: Reference, user: Entry) -> list[Entry]:
        qualifier = reference.qualifier.lower().replace("_", "")
        owned = [entry for entry in candidates if _owner(entry).rpartition(".")[2].lower() == qualifier]
        if reference.imported_by and (
            found := _imported(owned or [e for e in candidates if not _owner(e)], reference, user)
        ):
            return found
        if owned:
            return _unambiguous([entry for entry in owned if entry.path == user.path] or owned)
        methods = [entry for entry in candidates if entry.symbol.kind == "method"]
        if reference.use != CALL or (reference.imported_by and reference.qualifier.isalpha() and not methods):
            return []
        # The object's type is unknown, and may well be a built-in one.
        if reference.name in _BUILT_IN_METHODS:
            return []
        data = self._references(user.file_id, user.path).data
        known = [entry for entry in methods if _owner(entry).rpartition(".")[2].encode() in data]
        own = [entry for entry in known if _owner(entry) == _owner(user) and user.path.endswith(".go")]
        return _unambiguous(own or known or (methods if len(words(reference.name)) > 1 else []))


def _edge_types(reference: Reference, user: Entry, target: Entry) -> Iterator[str]:
    if reference.use != MENTION:
        yield reference.use
    if reference.imported_by and target.path != user.path and not _owner(target):
        yield IMPORT


def _imported(candidates: list[Entry], reference: Reference, user: Entry) -> list[Entry]:
    """Those whose path the import statement spells best. None if it names an outside package."""
    spelt = set(re.findall(r"[\w-]+", reference.imported_by))
    is_relative = re.search(r"""from \.|['"]\.\.?/""", reference.imported_by) is not None

    def fit(entry: Entry) -> tuple[bool, int, int]:
        folders = posixpath.dirname(entry.path).split("/")
        return _module_name(entry.path) in spelt, len(spelt.intersection(folders)), _shared_depth(entry.path, user.path)

    fitting = [entry for entry in candidates if entry.path != user.path and (is_relative or any(fit(entry)[:2]))]
    best = max(map(fit, fitting), default=None)
    return _unambiguous([entry for entry in fitting if fit(entry) == best])


def _unambiguous(candidates: list[Entry]) -> list[Entry]:
    """All of them if they are overloads of one name, else none."""
    return candidates if len({(entry.path, entry.symbol.name) for entry in candidates}) == 1 else []


def _owner(entry: Entry) -> str:
    return entry.symbol.name.rpartition(".")[0]


def _module_name(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if name in ("__init__", "index", "mod") else name


def _family(path: str) -> str:
    language = language_for(path)
    return family_of(language.name) if language else ""


def _shared_depth(path: str, other: str) -> int:
    return common_prefix_length(path.split("/"), other.split("/"))
