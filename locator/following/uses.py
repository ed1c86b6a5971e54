"""Whether the project uses a symbol.

A verdict stores only uses that are certain, and a status accepts any that is possible. So code is said to have lost
its last use only where it surely had one and surely has none.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from posixpath import basename, dirname
from typing import NamedTuple

from bicameral.locator.code_search import CodeSearch
from bicameral.locator.fingerprint.capture import Capture
from bicameral.locator.fingerprint.minor import annotations_may_be_read
from bicameral.locator.following.default_exports import (
    computed_imports,
    exported_as_default_at,
    imports_of_default,
    words_in_imports_of,
)
from bicameral.locator.following.entry_points import is_entry_point
from bicameral.locator.following.mention_lookup import MentionLookup, symbol_around
from bicameral.locator.following.mentions import Mention, mentions_of
from bicameral.locator.following.place import Place
from bicameral.locator.index.selection import is_peripheral
from bicameral.locator.languages import is_source, suffixes_of
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.language import Language
from bicameral.locator.model import Symbol
from bicameral.locator.path_kinds import is_test
from bicameral.locator.reads import Reads
from bicameral.locator.sequences import common_prefix_length
from bicameral.locator.views import View

MAX_TEXT_CHARACTERS = 100

_FAMILIES = ("python", "ecmascript", "go", "java", "csharp", "rust")
# Past these, a verdict stores the uses found so far, and a status takes the next mention for a use.
_FILES_FOR_A_VERDICT = 12
_MENTIONS_FOR_A_VERDICT = 60
_MENTIONS_FOR_A_STATUS = 200
_MAX_ALIASES = 8

_NAMES_CODE = re.compile(
    r"(?:^|/)(?:Procfile|Makefile|Dockerfile[^/]*|[Jj]ustfile)$|\.(?:html?|xhtml|xml|xaml|ini|cfg|conf|config|properties"
    r"|jinja2?|j2|tm?pl|gohtml|templ|hbs|ejs|pug|njk|mustache|liquid|mako|jspx?|ftlh?|vm|cshtml|razor|aspx|vue|svelte"
    r"|astro|mdx|graphql|gql|gradle|groovy|ipynb|pyx|vb|fs|service)$"
)
_NOT_THE_PROJECTS = re.compile(r"(?:^|/)(?:node_modules|\.bicameral)/|[.-]lock\.\w+$")
_COMPOUND_NAME = re.compile(r"[^\W_]_[^\W_]|[a-z][A-Z]")
_SELF = ("self", "cls", "this", "Self")


class Use(NamedTuple):
    path: str
    symbol: str  # the one around it, if any
    line: int
    text: str  # that line, stripped and cut short


def certain_uses(place: Place, search: CodeSearch, limit: int) -> list[Use]:
    """The nearest first, one for a line. None for code that a framework may call."""
    subject = _subject(place, search)
    if subject is None or is_test(place.code.path) or is_entry_point(subject.files, place.code, subject.symbol):
        return []
    if subject.is_exported_for_outsiders:
        return []
    uses: dict[Use, None] = {}
    for code, mention in islice(subject.likeliest_mentions(), _MENTIONS_FOR_A_VERDICT):
        if subject.is_certainly_meant_by(code, mention):
            if not uses:
                subject.note_in(place.reads, code, mention)
            uses[_use(code, mention)] = None
        if len(uses) >= limit:
            break
    return list(uses)


def possible_use(place: Place, search: CodeSearch, likely_paths: Iterable[str]) -> Use | None:
    """None only if nothing in the project may be a use. Ask only of a symbol that had certain uses."""
    subject = _subject(place, search)
    if subject is None:
        return None
    for count, (code, mention, aliased_in) in enumerate(subject.all_mentions(list(likely_paths))):
        if count >= _MENTIONS_FOR_A_STATUS or subject.lookup.look_up(code, mention) != "no":
            subject.note_in(place.reads, code, mention)
            for path in aliased_in:
                place.reads.bound_code(path)
            return _use(code, mention)
    place.reads.note_everything()
    return None


def is_given_to_reader_of_signatures(capture: Capture, reads: Reads, search: CodeSearch) -> bool:
    """Whether a file in which annotations may be read passes on a function of this code, as in `Depends(f)`."""
    code, language = capture.code, capture.code.language
    if language is None:
        return False
    holders = (
        language.signature_holder(code, each)
        for each in code.symbols
        if each.kind in ("function", "method")
        and each.start_byte < capture.end_byte
        and capture.start_byte < each.end_byte
    )
    reads.note_everything()  # any file may start or stop doing so
    return any(
        _Subject(reads.view, code, holder, language, search).is_passed_on_where_annotations_are_read()
        for holder in filter(None, holders)
    )


class _Subject:
    """The symbol whose uses are sought."""

    def __init__(self, view: View, code: CodeFile, symbol: Symbol, language: Language, search: CodeSearch) -> None:
        self.code, self.symbol, self.language = code, symbol, language
        self.files = Reads(view)  # its own, since the answer doesn't rest on all that was looked at
        self.lookup = MentionLookup(self.files, code, symbol, language)
        self._view, self._search = view, search
        self._owner = symbol.name.rpartition(".")[0]
        self._suffixes = suffixes_of(language.family)
        self._default_at = exported_as_default_at(self.code, symbol)

    def likeliest_mentions(self) -> Iterator[tuple[CodeFile, Mention]]:
        return self._mentions_in_code(self._loaded(self._likeliest_paths()))

    def is_passed_on_where_annotations_are_read(self) -> bool:
        mentions = self._mentions_in_code(filter(annotations_may_be_read, self._loaded(self._source_paths)))
        values = ((code, mention) for code, mention in mentions if _is_value(code, mention))
        return any(self.is_certainly_meant_by(*each) for each in islice(values, _MENTIONS_FOR_A_STATUS))

    def all_mentions(self, likely_paths: Sequence[str]) -> Iterator[tuple[CodeFile, Mention, tuple[str, ...]]]:
        """Each with the files that gave the symbol the name that it goes by there."""
        names: dict[str, tuple[str, ...]] = {self.symbol.own_name: ()}
        if self.language.family == "csharp":  # `[Audited]` names AuditedAttribute
            names[self.symbol.own_name.removesuffix("Attribute") or self.symbol.own_name] = ()
        likely = [path for path in dict.fromkeys(likely_paths) if _may_hold_uses(path)]
        yield from self._mentions_in(likely, self.symbol.own_name, names)
        if self._default_at is not None:
            yield from self._mentions_as_default(likely, names)
        for name in list(names)[1:]:
            yield from self._mentions_in(likely, name, names)
        searched: set[str] = set()
        while name := next((each for each in names if each not in searched), ""):
            searched.add(name)
            yield from self._mentions_in(self._paths_naming(name), name, names)

    def is_certainly_meant_by(self, code: CodeFile, mention: Mention) -> bool:
        if mention.role == "template":
            namesakes = [each for each in code.symbols if each.own_name == self.symbol.own_name]
            return namesakes == [self.symbol] if code.path == self.code.path else self.lookup.is_imported_by(code)
        answer = self.lookup.look_up(code, mention)
        return answer == "yes" if answer else self._is_plain(code, mention, symbol_around(code, mention))

    def note_in(self, reads: Reads, code: CodeFile, mention: Mention) -> None:
        """What a use rests on: its file, and any that lead from there to the symbol, as a re-export does."""
        reads.bound_code(code.path)
        MentionLookup(reads, self.code, self.symbol, self.language).look_up(code, mention)

    def _is_plain(self, code: CodeFile, mention: Mention, around: Symbol | None) -> bool:
        """Whether the name can stand for nothing else here, though no lookup says so."""
        *qualifiers, name = mention.path
        if name != self.symbol.own_name or len(self.code.symbols_named(self.symbol.name)) > 1:
            return False
        is_member = self.symbol.kind == "method" or self.code.class_around(self._owner) == self._owner != ""
        is_inside = code.path == self.code.path and f"{around.name if around else ''}.".startswith(f"{self._owner}.")
        if not qualifiers:
            if is_member and self.language.family not in ("java", "csharp"):
                return False
            if self._owner:
                return is_inside or (is_member and self._is_unique)
            return self._shares_scope_with(code) or self._is_unique
        if qualifiers[-1] in _SELF and is_member:
            return is_inside or self._is_unique
        if qualifiers[-1] == (self._owner.rpartition(".")[2] or self._module_name):
            return self._is_unique
        # `get` or `close` on a value of unknown type is as likely a library's.
        return is_member and _COMPOUND_NAME.search(name) is not None and self._is_unique

    def _shares_scope_with(self, code: CodeFile) -> bool:
        is_package_wide = self.language.family == "go" and dirname(code.path) == dirname(self.code.path)
        return code.path == self.code.path or is_package_wide

    def _holds(self, code: CodeFile, mention: Mention) -> bool:
        """Go and Rust define a type's methods outside it."""
        if code.path == self.code.path and mention.start_byte == self._default_at:
            return True
        if code.path == self.code.path and self.symbol.start_byte <= mention.start_byte < self.symbol.end_byte:
            return True
        around = symbol_around(code, mention) if self._shares_scope_with(code) else None
        return around is not None and around.name.startswith(f"{self.symbol.name}.")

    def _mentions_in_code(self, files: Iterable[CodeFile]) -> Iterator[tuple[CodeFile, Mention]]:
        for code in files:
            mentions = list(mentions_of(code, self.symbol.own_name))
            if self._default_at is not None:
                mentions += imports_of_default(self.files, code, self.code)
            for alias in [each.path[0] for each in mentions if each.role == "alias"]:
                mentions += mentions_of(code, alias)
            reading = (each for each in dict.fromkeys(mentions) if each.role in ("code", "template"))
            yield from ((code, each) for each in reading if not self._holds(code, each))

    def _mentions_in(
        self, paths: Iterable[str], name: str, names: dict[str, tuple[str, ...]]
    ) -> Iterator[tuple[CodeFile, Mention, tuple[str, ...]]]:
        for code in self._loaded(paths):
            for mention in mentions_of(code, name):
                if mention.role == "alias" and len(names) <= _MAX_ALIASES:
                    names.setdefault(mention.path[0], (*names[name], code.path))
                elif mention.role != "binding" and not self._holds(code, mention):
                    yield code, mention, names[name]

    def _mentions_as_default(
        self, likely_paths: Sequence[str], names: dict[str, tuple[str, ...]]
    ) -> Iterator[tuple[CodeFile, Mention, tuple[str, ...]]]:
        for code in self._loaded(dict.fromkeys([*likely_paths, *self._possible_importers])):
            for mention in (*imports_of_default(self.files, code, self.code), *computed_imports(code)):
                if mention.role == "alias":
                    names.setdefault(mention.path[0], (code.path,))
                else:
                    yield code, mention, ()

    @cached_property
    def is_exported_for_outsiders(self) -> bool:
        """A default export that the project never imports is there for whatever loads the module."""
        return self._default_at is not None and not self._importers

    @cached_property
    def _importers(self) -> list[str]:
        """The first few files that take it as a default export."""
        candidates = self._loaded(self._possible_importers if self._default_at is not None else ())
        importers = (code.path for code in candidates if any(imports_of_default(self.files, code, self.code)))
        return list(islice(importers, _FILES_FOR_A_VERDICT))

    @cached_property
    def _possible_importers(self) -> list[str]:
        paths = [path for word in words_in_imports_of(self.code.path) for path in self._paths_naming(word)]
        folder = dirname(self.code.path)
        is_index = basename(self.code.path).startswith("index.")  # imported as `.` or `..`
        for path in self._view.listing.paths:
            if dirname(path) == folder or (is_index and path.startswith(folder)):
                paths.append(path)
        return [path for path in dict.fromkeys(paths) if path.endswith(self._suffixes) and _may_hold_uses(path)]

    def _likeliest_paths(self) -> Iterator[str]:
        yield self.code.path
        paths = dict.fromkeys([*self._importers, *self._source_paths])
        others = [path for path in paths if path != self.code.path and not is_peripheral(path)]
        if len(others) > _FILES_FOR_A_VERDICT:
            naming_its_owner = set(self._paths_naming(self._owner.partition(".")[0] or self._module_name))
            others.sort(key=lambda path: path not in naming_its_owner)
        yield from others[:_FILES_FOR_A_VERDICT]

    def _paths_naming(self, name: str) -> list[str]:
        """The nearest first."""
        paths, here = self._search.files_naming(self._view, name, _may_hold_uses), self.code.path.split("/")
        return sorted(paths, key=lambda path: (-common_prefix_length(path.split("/"), here), path))

    def _loaded(self, paths: Iterable[str]) -> Iterator[CodeFile]:
        return filter(None, map(self.files.code, paths))

    @cached_property
    def _source_paths(self) -> list[str]:
        return [path for path in self._paths_naming(self.symbol.own_name) if path.endswith(self._suffixes)]

    @cached_property
    def _module_name(self) -> str:
        folder, stem = basename(dirname(self.code.path)), basename(self.code.path).partition(".")[0]
        return folder if self.language.family == "go" or stem in ("__init__", "index", "mod") else stem

    @cached_property
    def _is_unique(self) -> bool:
        """Whether nothing else in the project has its name. Of a name in many files, that isn't worked out."""
        if len(self._source_paths) > _FILES_FOR_A_VERDICT:
            return False
        return not any(
            each.own_name == self.symbol.own_name
            and not (code.path == self.code.path and f"{each.name}.".startswith(f"{self.symbol.name}."))
            for code in self._loaded(self._source_paths)
            for each in code.symbols
        )


def _subject(place: Place, search: CodeSearch) -> _Subject | None:
    language = place.code.language
    if place.kind != "symbol" or place.symbol is None or language is None or language.family not in _FAMILIES:
        return None
    return _Subject(place.reads.view, place.code, place.symbol, language, search)


def _may_hold_uses(path: str) -> bool:
    is_readable = is_source(path) or _NAMES_CODE.search(path) is not None
    return is_readable and not is_test(path) and not _NOT_THE_PROJECTS.search(path)


def _is_value(code: CodeFile, mention: Mention) -> bool:
    """Not so where it is called, applied as a decorator, or asked for a member."""
    is_decorator = code.data.endswith(f"@{'.'.join(mention.path)}".encode(), 0, mention.end_byte)
    return not (mention.is_called or is_decorator or code.data.startswith(b".", mention.end_byte))


def _use(code: CodeFile, mention: Mention) -> Use:
    line, around = code.line_at(mention.start_byte), symbol_around(code, mention)
    text = code.lines[line - 1].strip()
    shown = text if len(text) <= MAX_TEXT_CHARACTERS else text[: MAX_TEXT_CHARACTERS - 1] + "…"
    return Use(code.path, around.name if around else "", line, shown)
