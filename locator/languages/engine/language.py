"""What Bicameral needs to know about a language. A language is a subclass: tables first, hooks where they run out."""

from __future__ import annotations

import re
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, partial
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import tree_sitter
from tree_sitter import Node, Parser, Query, QueryCursor, Tree

from bicameral.locator.languages import family_of
from bicameral.locator.languages.engine.calls import Call
from bicameral.locator.languages.engine.frame import frame_around
from bicameral.locator.languages.engine.lexicons import Lexicon
from bicameral.locator.languages.engine.minor import MinorPart
from bicameral.locator.languages.engine.rule_table import rule_table
from bicameral.locator.languages.engine.writer import Rule, Writer
from bicameral.locator.languages.grammars import load_grammar
from bicameral.locator.model import Span, Symbol
from bicameral.locator.text import whole_words

if TYPE_CHECKING:
    from bicameral.locator.languages.engine.code_file import CodeFile, Files
    from bicameral.locator.languages.engine.names import Names

MAX_SYMBOL_NESTING = 32
_MAX_DEFINITION_DEPTH = 200  # in nodes


class Reference(NamedTuple):
    """A name that the excerpt reads and doesn't define, with the members read from it."""

    path: tuple[str, ...]
    start_byte: int  # like all of a form's offsets, from the start of the excerpt's text
    end_byte: int
    is_in_function: bool
    excerpt_start: int = 0  # in its file
    is_outer_local: bool = False  # a variable of a function around the excerpt


class Definition(NamedTuple):
    """Text outside a region that its meaning rests on: usually the value of a constant."""

    code: CodeFile
    name: str  # dotted like a symbol's; names in the text are looked up from its owner
    start_byte: int
    end_byte: int
    implied: str = ""  # meaning that the text doesn't spell out, such as an enum member's position
    name_span: Span | None = None  # in a companion, the symbol's own name


class Outside(NamedTuple):
    """An imported name that isn't defined in the repository, or that an import renames."""

    name: str  # as the code spells it: choice
    origin: str  # secrets.choice


class Callee(NamedTuple):
    """A function or class of the repository. Its code isn't covered, but another of its name is not the same one."""

    name: str  # as the code spells it
    code: CodeFile
    symbol: str


class Unreadable(NamedTuple):
    """A name that a syntax error may be hiding."""

    name: str


Target = Definition | Outside | Callee | Unreadable


def own_name_in(code: CodeFile, symbol: Symbol, start_byte: int, end_byte: int) -> Span | None:
    """Where a statement that changes a constant names it, so that the two can be renamed together."""
    found = whole_words(code.data[start_byte:end_byte], symbol.own_name)
    return next((code.span(start_byte + start, start_byte + end) for start, end in found), None)


class Language:
    name: str
    grammar: str  # in tree-sitter-language-pack

    # Symbols. Node type to kind; a "namespace" prefixes the names inside it without being a symbol.
    definitions: Mapping[str, str] = MappingProxyType({})

    # Lists of statements or members, whose other items can be cut away to leave a region that still parses.
    containers: Collection[str] = ()
    preamble = ""  # what any file must start with
    filler = ""  # where no bracket ends a block, a statement that shows that it goes on below the region
    skips_bad_line = False  # a line with a slip can be read around
    lexicon: Lexicon | None = None  # with one, code that the grammar rejects can be compared by its tokens

    # The canonical form. Whatever these don't mention is kept, token for token, with the tree's shape.
    comments: Collection[str] = ("comment",)
    optional_tokens: Collection[str] = ()  # dropped everywhere
    trailing_tokens: Collection[str] = ()  # dropped at a node's end, or before its closing bracket
    transparent: Collection[str] = ()  # only the named children count: parentheses
    verbatim: Collection[str] = ()  # the exact text counts, white space included: strings
    rules: Mapping[str, Rule] = MappingProxyType({})  # by named node type; they win over the other tables
    has_hidden_text = True  # some text belongs to no leaf, so what lies between children must be read

    # Names. Rules call `Writer.declare` for locals; all other identifiers are references, passed to `resolve`.
    identifiers: Collection[str] = ()
    members: Mapping[str, tuple[str, str]] = MappingProxyType({})  # `a.b`: node type to its two fields
    functions: Collection[str] = ()  # each opens a function scope
    scopes: Collection[str] = ()  # each opens a block scope
    self_names: Collection[str] = ()
    has_implicit_self = False  # a method can call itself by its bare name
    resolves_outer_locals = False  # `resolve` can find a variable of the function around a region
    has_dotted_origins = False  # `b.c` is one thing, whether `b` or `c` was imported, and under whatever name
    # It is certain that lookups read no comment, and of other functions' bodies only what `body_edits.py` says.
    # Stored locations are then kept across an edit, so a mistake here hides drift.
    has_sealed_bodies = False
    visibility: bytes = b""  # a pattern for the words before a definition that say who may use it
    local_import: re.Pattern[bytes] | None = None  # an import inside a function, with groups `module` and `names`
    names: type[Names] | None = None  # what a file imports and uses, for rules

    sign_of_minor_parts: re.Pattern[bytes] | None = None  # code without it has none, and isn't parsed for them
    special_methods: frozenset[str] = frozenset()  # the language or a framework calls these by name

    def __init__(self) -> None:
        self._per_thread = threading.local()

    @property
    def family(self) -> str:
        return family_of(self.name)

    def parse(self, data: bytes, old_tree: Tree | None = None) -> Tree:
        return self.parse_as_spelled(data, old_tree)

    def parse_respelled(self, data: bytes) -> tuple[bytes, Tree]:
        """The text as the grammar is given it, where its known gaps are worked around, and the tree of that."""
        return data, self.parse_as_spelled(data)

    def parse_as_spelled(self, data: bytes, old_tree: Tree | None = None) -> Tree:
        parser: Parser | None = getattr(self._per_thread, "parser", None)
        if parser is None:
            parser = self._per_thread.parser = Parser(self.syntax)
        return parser.parse(data, old_tree) if old_tree else parser.parse(data)

    def symbols(self, code: CodeFile) -> list[Symbol]:
        """In source order."""
        return number_namesakes(self.described_symbols(code))

    def described_symbols(self, code: CodeFile) -> list[Symbol]:
        """What `describe` makes of each node that `definitions` lists."""
        if not self.definitions:
            return []
        describe = partial(self._described_between, code)
        return code.typed.symbols(code.data, describe) if code.typed else describe(0, len(code.data))

    def _described_between(self, code: CodeFile, start_byte: int, end_byte: int) -> list[Symbol]:
        cursor = QueryCursor(self._definition_query)
        cursor.set_byte_range(start_byte, end_byte)
        cursor.set_max_start_depth(_MAX_DEFINITION_DEPTH)
        nodes = cursor.captures(code.root).get("definition", [])
        nodes.sort(key=lambda node: (node.start_byte, -node.end_byte))
        symbols: list[Symbol] = []
        owners: list[Symbol] = []
        for node in nodes:
            while owners and owners[-1].end_byte <= node.start_byte:
                owners.pop()
            if len(owners) < MAX_SYMBOL_NESTING:
                found = list(self.describe(code, node, owners[-1] if owners else None))
                symbols.extend(symbol for symbol in found if symbol.kind != "namespace")
                owners.extend(found[-1:])
        return symbols

    def describe(self, code: CodeFile, node: Node, owner: Symbol | None) -> Iterable[Symbol]:
        """The symbols that one node defines. The last of them owns whatever is defined inside it."""
        name_node = self.name_of(node)
        kind = self.definitions[node.type]
        if name_node is None or (kind == "constant" and owner and owner.kind in ("function", "method")):
            return ()
        if kind == "function" and owner and owner.kind == "class":
            kind = "method"
        name = f"{owner.name}.{code.text_of(name_node)}" if owner else code.text_of(name_node)
        return (code.symbol(name, kind, name_node, *self.extent_of(node), self.signature_of(code, node)),)

    def name_of(self, node: Node) -> Node | None:
        return node.child_by_field_name("name")

    def extent_of(self, node: Node) -> tuple[int, int]:
        """The bytes of a definition, with its decorators."""
        return node.byte_range

    def signature_of(self, code: CodeFile, node: Node) -> str:
        return ""

    def keeps_name(self, name: Node) -> bool:
        """Whether a symbol's name is part of its meaning, as an overriding method's is. Sees only the frame."""
        return False

    def companions(self, code: CodeFile, symbol: Symbol) -> Iterable[Definition]:
        """Text elsewhere that belongs to the symbol, such as a property's setter."""
        return ()

    def value_digest(self, code: CodeFile, symbol: Symbol) -> str:
        """For data, a hash of the symbol's value with every alias filled in. It then serves as the fingerprint."""
        return ""

    def resolve(self, files: Files, code: CodeFile, scope: str, reference: Reference) -> Iterable[Target]:
        """What a name stands for, when read inside the symbol called `scope`. By default, a constant of this file."""
        path = reference.path[1:] if reference.path[0] in self.self_names else reference.path
        owners = scope.split(".") if scope else []
        for depth in range(len(owners), -1, -1):
            for length in range(len(path), 0, -1):
                symbols = code.symbols_named(".".join((*owners[:depth], *path[:length])))
                if constants := [symbol for symbol in symbols if symbol.kind == "constant"]:
                    return [Definition(code, symbol.name, *self.value_of(code, symbol)) for symbol in constants]
        return ()

    def calls(self, files: Files, code: CodeFile, start_byte: int, end_byte: int) -> Iterable[Call]:
        """In source order. Those known to leave the repository, or to stay inside these bytes, are left out."""
        return ()

    def is_wrapper(self, code: CodeFile, symbol: Symbol) -> bool:
        """Whether a function's body only passes a call on."""
        return False

    def is_abstract(self, code: CodeFile, function: Symbol) -> bool:
        """Whether its body only holds a place for an override, so that a call of it can't be followed."""
        return False

    def names_set_by(self, node: Node) -> Iterable[str]:
        """Those whose members it sets, if it is a call that lookups take for an assignment."""
        return ()

    def slice_digest(self, files: Mapping[str, CodeFile], symbols: Iterable[tuple[str, str]]) -> str:
        """Of all in these files that bears on these symbols, or empty. While it is the same, no drift is looked for."""
        return ""

    def minor_parts(self, root: Node) -> Iterable[MinorPart]:
        """The parts of a framed region in which a change is minor, in any order."""
        return ()

    def reads_annotations(self, code: CodeFile) -> bool:
        """Whether annotations that look minor may be read at run time in this file."""
        return False

    def alias_may_run(self, value: str) -> bool:
        """Whether a constant's value is more than a type, so that an annotation that names it is there to be read."""
        return False

    def signature_holder(self, code: CodeFile, function: Symbol) -> Symbol | None:
        """What code would pass on to have this function's annotations read, if anything."""
        return None

    def is_inert(self, files: Files, code: CodeFile, use: str) -> bool:
        """Whether something that a minor part relies on, as this file spells it, evidently reads no annotation."""
        return False

    def value_of(self, code: CodeFile, constant: Symbol) -> tuple[int, int]:
        """The bytes of a constant's value, or of all of it where the value can't be told apart."""
        node = code.name_node(constant)
        while node and node.start_byte >= constant.start_byte and node.end_byte <= constant.end_byte:
            if value := node.child_by_field_name("value") or node.child_by_field_name("right"):
                return value.byte_range
            node = node.parent
        return constant.start_byte, constant.end_byte

    def frame(self, code: CodeFile, start_byte: int, end_byte: int) -> tuple[str, str]:
        """The text to put before and after a stretch of code for it to parse alone as it does in its file."""
        return frame_around(self, code, start_byte, end_byte)

    def write(self, writer: Writer, root: Node) -> None:
        """Write the canonical form of a framed region. Only tokens that overlap `writer.region` are kept."""
        writer.visit(root)

    def is_damaged(self, code: CodeFile, start_byte: int, end_byte: int) -> bool:
        """Whether a syntax error touches these bytes. Asked only of files that have one."""
        return any(start < end_byte and max(end, start + 1) > start_byte for start, end in code.errors)

    def suspect_bytes(self, data: bytes) -> Iterable[int]:
        """Where a file's syntax error is, if there is a better way to tell than the tree."""
        return ()

    def is_keyword(self, word: str) -> bool:
        return word.lower() in ("true", "false", "none", "null") or bool(self.syntax.id_for_node_kind(word, False))

    @cached_property
    def syntax(self) -> tree_sitter.Language:
        return load_grammar(self.grammar)

    @cached_property
    def rule_table(self) -> Mapping[int, Rule]:
        return rule_table(self)

    @cached_property
    def _definition_query(self) -> Query:
        known = (kind for kind in self.definitions if self.syntax.id_for_node_kind(kind, True))
        return Query(self.syntax, "[" + " ".join(f"({kind})" for kind in known) + "] @definition")


def number_namesakes(symbols: Iterable[Symbol]) -> list[Symbol]:
    """Tell apart symbols that have one name and one signature, as under conditional compilation."""
    counts: Counter[tuple[str, str]] = Counter()
    numbered = []
    for symbol in symbols:
        counts[symbol.name, symbol.signature] += 1
        count = counts[symbol.name, symbol.signature]
        numbered.append(symbol._replace(signature=f"{symbol.signature}#{count}") if count > 1 else symbol)
    return numbered
