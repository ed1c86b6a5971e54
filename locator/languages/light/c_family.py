"""What C and C++ share, which is all but the grammar."""

import posixpath
import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Reference, Target
from bicameral.locator.languages.engine.writer import Use, Writer
from bicameral.locator.languages.light.language import Light, PartlyParsed, write_text
from bicameral.locator.languages.shared.nodes import child_of, compact, descendants, first_part, parts_of
from bicameral.locator.languages.shared.paths import path_from
from bicameral.locator.languages.shared.rules import spelled
from bicameral.locator.languages.shared.values import words_in
from bicameral.locator.model import Symbol
from bicameral.locator.sequences import common_prefix_length

_TYPES = ("struct_specifier", "union_specifier", "enum_specifier", "class_specifier")
_CONDITIONALS = ("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef")
_EMPTY_CONDITIONAL = re.compile(r"(?m)^[ \t]*#[ \t]*(?:if|el)\w*$")
_CONSTANT_NAME = re.compile(r"k?[A-Z]")
_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"')
_MAX_HEADERS = 64
_OPEN_ESCAPE = re.compile(r'\\(?:x[0-9a-fA-F]*|[0-7]{1,2})"$')
_MACRO_TOKEN = re.compile(
    rb"""//.*|\w*"(?:[^"\\]|\\.)*"?|\.?\d(?:[eEpP][-+]|[\w.'])*|\w*'(?:[^'\\]|\\.)*'?|[\w\x80-\xff]+"""
    rb"""|<<=?|>>=?|->|\+\+|--|&&|\|\||##|::|\.\.\.|[-+*/%&|^<>=!]=|\\\n|\S""",
    re.DOTALL,
)


def _macro_body(writer: Writer, node: Node) -> None:
    """The grammar leaves it as text."""
    for token in _MACRO_TOKEN.finditer(writer.data, *node.byte_range):
        if not token[0].startswith((b"//", b"\\\n")):
            text = token[0].decode(errors="replace")
            if text.isidentifier():
                writer.uses.append(Use([text], [len(writer.tokens)], writer.scope, *token.span()))
            writer.token_at(text, *token.span())


def _directive(writer: Writer, node: Node) -> None:
    """`#  if` is `#if`."""
    without_spaces = spelled(lambda text: "".join(text.split()))
    writer.group_with(
        node, without_spaces, lambda child: child.type.startswith("#") or child.type == "preproc_directive"
    )


def _joined_strings(writer: Writer, node: Node) -> None:
    """clang-format splits a long string. An escape at the end of a piece could run on into the next."""
    pieces = [writer.text(part) for part in parts_of(node)]
    if all(piece.startswith('"') for piece in pieces) and not any(map(_OPEN_ESCAPE.search, pieces[:-1])):
        writer.token('"' + "".join(piece[1:-1] for piece in pieces) + '"', node)
    else:
        writer.default(node)


def _headers(files: Files, code: CodeFile) -> Iterator[CodeFile]:
    """Those that a file includes in quotes, directly or not: beside it, or else the nearest of that name."""
    found = {code.path: code}
    pending = deque([code])
    while pending and len(found) < _MAX_HEADERS:
        includer = pending.popleft()
        for name in includer.cached("includes", partial(_INCLUDE.findall, includer.text)):
            beside = path_from(posixpath.dirname(includer.path), name)
            header = files.code(beside) if beside else None
            if header is None and (paths := files.paths_ending(name)):
                header = files.code(max(sorted(paths), key=lambda path: common_prefix_length(path, code.path)))
            if header and header.path not in found:
                found[header.path] = header
                pending.append(header)
                yield header


class CFamily(PartlyParsed):
    definitions = {
        **dict.fromkeys(("function_definition", "preproc_function_def"), "function"),
        **dict.fromkeys((*_TYPES, "type_definition"), "class"),
        **dict.fromkeys(("preproc_def", "init_declarator", "field_declaration", "enumerator"), "constant"),
        "namespace_definition": "namespace",
    }
    containers = frozenset(
        {"compound_statement", "declaration_list", "field_declaration_list", "enumerator_list", "initializer_list"}
        | {*_CONDITIONALS}
    )
    optional_tokens = frozenset({"\n"})
    rules = {
        "concatenated_string": _joined_strings,
        "preproc_arg": _macro_body,
        **dict.fromkeys((*_CONDITIONALS, "preproc_def", "preproc_include", "preproc_call"), _directive),
        "preproc_function_def": _directive,
        **dict.fromkeys(("string_literal", "raw_string_literal", "char_literal"), write_text),
    }
    identifiers = frozenset({"identifier"})
    functions = frozenset({"function_definition"})
    special_names = r"main|operator\W.*|~.*"

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = self.grammar = name

    def describe(self, code: CodeFile, node: Node, owner: Symbol | None) -> Iterable[Symbol]:
        is_only_mentioned = node.type in _TYPES and not node.child_by_field_name("body")
        is_plain_field = node.type == "field_declaration" and not node.child_by_field_name("default_value")
        is_named_by_typedef = node.type in _TYPES and node.parent and node.parent.type == "type_definition"
        if is_only_mentioned or is_plain_field or is_named_by_typedef:
            return ()
        return super().describe(code, node, owner)

    def name_of(self, node: Node) -> Node | None:
        name = node.child_by_field_name("declarator") or node.child_by_field_name("name")
        while name and name.type.endswith("declarator"):
            name = name.child_by_field_name("declarator") or first_part(name)
        return name

    def extent_of(self, node: Node) -> tuple[int, int]:
        parent = node.parent
        if parent and node.type == "init_declarator" and len(parent.children_by_field_name("declarator")) == 1:
            node = parent
        while node.parent and node.parent.type == "template_declaration":
            node = node.parent
        return node.start_byte, node.start_byte + len((node.text or b"").rstrip())

    def signature_of(self, code: CodeFile, node: Node) -> str:
        declarator = next(descendants(node.child_by_field_name("declarator"), ("function_declarator",)), None)
        if self.name == "c" or declarator is None:
            return ""
        parameters = parts_of(declarator.child_by_field_name("parameters"))
        types = ", ".join(compact(parameter, ("identifier",)).partition("=")[0] for parameter in parameters)
        return f"({types}) {compact(child_of(declarator, 'type_qualifier'))}".strip()

    def may_override(self, definition: Node, name: Node) -> bool:
        marks = descendants(definition.child_by_field_name("declarator"), ("virtual_specifier",))
        holder = definition.parent.parent if definition.parent else None
        return any(marks) or bool(child_of(definition, "virtual") or child_of(holder, "base_class_clause"))

    def resolve(self, files: Files, code: CodeFile, scope: str, reference: Reference) -> Iterable[Target]:
        """Locals aren't told apart, so only a name that is spelled like a constant is looked for in headers."""
        found, name = list(super().resolve(files, code, scope, reference)), reference.path[0]
        if found or not _CONSTANT_NAME.match(name):
            return found
        for header in _headers(files, code):
            language = header.language
            if isinstance(language, CFamily) and name in words_in(header):
                found += Light.resolve(language, files, header, scope, reference)
        return found

    def value_of(self, code: CodeFile, constant: Symbol) -> tuple[int, int]:
        node = code.root.descendant_for_byte_range(constant.start_byte, constant.end_byte)
        if node and node.parent and node.type == "identifier":  # an enumerator that takes its value from its position
            return (node.parent.parent or node).start_byte, node.end_byte
        return super().value_of(code, constant)

    def frame(self, code: CodeFile, start_byte: int, end_byte: int) -> tuple[str, str]:
        """Without the conditionals around it, of which the usual frame leaves only the first word."""
        before, after = super().frame(code, start_byte, end_byte)
        return _EMPTY_CONDITIONAL.sub("", before), after
