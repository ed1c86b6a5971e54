"""Python."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from tree_sitter import Node

from bicameral.locator.languages.engine import lexicons
from bicameral.locator.languages.engine.calls import Call
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import (
    Definition,
    Language,
    Reference,
    Target,
    own_name_in,
)
from bicameral.locator.languages.engine.minor import MinorPart
from bicameral.locator.languages.engine.syntax_errors import start_of_decorators
from bicameral.locator.languages.python.bindings import Value, bindings_of
from bicameral.locator.languages.python.calls import calls_in, holds_a_place, only_passes_a_call_on
from bicameral.locator.languages.python.definitions import is_property
from bicameral.locator.languages.python.inert import is_inert
from bicameral.locator.languages.python.lookup import Lookup
from bicameral.locator.languages.python.minor import (
    SIGN_OF_MINOR_PARTS,
    has_sign_of_read_signatures,
    is_more_than_a_type,
    unread_annotations,
)
from bicameral.locator.languages.python.names import PythonNames
from bicameral.locator.languages.python.outline import definition_of, outline_of
from bicameral.locator.languages.python.rules import RULES
from bicameral.locator.languages.shared.logs import log_wording
from bicameral.locator.languages.shared.nodes import ancestor_of
from bicameral.locator.model import Symbol

_NEXT_CODE_LINE = re.compile(rb"[^\n]*\n(?:[ \t\f]*(?:#[^\n]*)?\n)*([ \t]*)([^\s#][^\n]*)")
_DEFINITION_STARTS = (b"def ", b"async def ", b"class ", b"@")
_ESCAPE = re.compile(rb"\\[ -~]")
_BASES_WITHOUT_METHODS = frozenset({b"object", b"ABC", b"abc.ABC", b"Generic", b"typing.Generic"})


class Python(Language):
    name = grammar = "python"
    containers = frozenset({"block"})
    filler = "pass"
    has_sealed_bodies = True
    comments = frozenset({"comment", "line_continuation"})
    optional_tokens = frozenset({",", ";"})
    transparent = frozenset({"parenthesized_expression", "type", "as_pattern_target", "expression_statement"})
    rules = RULES
    names = PythonNames
    sign_of_minor_parts = SIGN_OF_MINOR_PARTS
    has_hidden_text = False
    identifiers = frozenset({"identifier"})
    members = {"attribute": ("object", "attribute")}  # noqa: RUF012
    functions = frozenset({"function_definition"})
    self_names = frozenset({"self", "cls"})
    resolves_outer_locals = True
    has_dotted_origins = True
    local_import = re.compile(rb"(?m)^[ \t]+from +(?P<module>[\w.]+) +import +(?P<names>\w+(?:, *\w+)*) *(?:#.*)?$")
    skips_bad_line = True
    lexicon = lexicons.PYTHON

    def symbols(self, code: CodeFile) -> list[Symbol]:
        return outline_of(code).symbols

    def companions(self, code: CodeFile, symbol: Symbol) -> Iterable[Definition]:
        others = outline_of(code).companions.get(symbol.name, ())
        found = [Definition(code, symbol.name, each.start_byte, each.end_byte, "", each.name_span) for each in others]
        if symbol.kind == "constant":  # `NAMES.append(...)` further down
            bindings = bindings_of(code, symbol.name.rpartition(".")[0]).get(symbol.own_name, ())
            changes = (each for each in bindings if isinstance(each, Value) and each.start_byte >= symbol.end_byte)
            found += [
                Definition(code, symbol.name, start, end, "", own_name_in(code, symbol, start, end))
                for start, end, *_ in changes
                if not any(other.start_byte <= start < other.end_byte for other in others)
            ]
        return found

    def resolve(self, files: Files, code: CodeFile, scope: str, reference: Reference) -> Iterable[Target]:
        return Lookup(files).resolve(code, scope, reference)

    def calls(self, files: Files, code: CodeFile, start_byte: int, end_byte: int) -> Iterable[Call]:
        return calls_in(files, code, start_byte, end_byte)

    def is_wrapper(self, code: CodeFile, symbol: Symbol) -> bool:
        return only_passes_a_call_on(code, symbol)

    def is_abstract(self, code: CodeFile, function: Symbol) -> bool:
        return holds_a_place(code, function)

    def slice_digest(self, files: Mapping[str, CodeFile], symbols: Iterable[tuple[str, str]]) -> str:
        from bicameral.locator.languages.python.slices import slice_digest

        return slice_digest(files, symbols)

    def minor_parts(self, root: Node) -> Iterable[MinorPart]:
        return [*log_wording(root, methods=("log",)), *unread_annotations(root)]

    def reads_annotations(self, code: CodeFile) -> bool:
        return has_sign_of_read_signatures(code.text)

    def alias_may_run(self, value: str) -> bool:
        return is_more_than_a_type(value)

    def signature_holder(self, code: CodeFile, function: Symbol) -> Symbol | None:
        if function.own_name in ("__init__", "__new__"):
            return next(iter(code.symbols_named(function.name.rpartition(".")[0])), None)
        return None if is_property(definition_of(code, function)) else function

    def is_inert(self, files: Files, code: CodeFile, use: str) -> bool:
        return is_inert(files, code, use)

    def keeps_name(self, name: Node) -> bool:
        text = name.text or b""
        if text.startswith(b"__"):
            return text.endswith(b"__")
        owner = name.parent and ancestor_of(name.parent, ("class_definition", "function_definition"))
        bases = owner and owner.child_by_field_name("superclasses")
        if not bases or (name.parent and name.parent.type == "class_definition"):
            return False
        return any(
            (base.text or b"").partition(b"[")[0] not in _BASES_WITHOUT_METHODS
            for base in bases.named_children
            if base.type not in ("keyword_argument", "comment")
        )

    def is_damaged(self, code: CodeFile, start_byte: int, end_byte: int) -> bool:
        line_start, line_end = code.line_bytes(code.line_at(start_byte), code.line_at(end_byte))
        if code.data.startswith(_DEFINITION_STARTS, start_byte):
            # An error can cut a definition short, and then its own lines go on below it.
            below = _NEXT_CODE_LINE.match(code.data, line_end)
            if below and not below[2].startswith(_DEFINITION_STARTS) and super().is_damaged(code, *below.span(2)):
                further = _NEXT_CODE_LINE.match(code.data, below.end())
                below = further if further and len(further[1]) > len(below[1]) else below
            if below and len(below[1]) > start_byte - line_start:
                return True
        return super().is_damaged(code, start_of_decorators(code, start_byte), line_end)

    def suspect_bytes(self, data: bytes) -> Iterable[int]:
        """Python's own parser names the line that left a bracket open."""
        import ast

        try:
            # Without backslashes it has no invalid escapes to warn about.
            ast.parse(_ESCAPE.sub(b"__", data).decode())
        except SyntaxError as error:
            return [sum(len(line) + 1 for line in data.split(b"\n")[: (error.lineno or 1) - 1])]
        except (ValueError, RecursionError, MemoryError):
            pass
        return ()


LANGUAGE = Python()
