"""The slice of some Python files that lookups can reach from a few symbols.

A lookup asks only for a special method, or for a name that is spelt in text that it has read. So the slice starts as
the symbols' own text, and takes in each import, assignment, function and class whose name it spells, until none is
left. Of a function it takes what `body_edits.py` says that other code can see. Any other statement, such as `if` or
`NAMES.append(...)`, may bind anything and is always in it. So are an enum's members and a class's declared fields,
which are read without being named.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from hashlib import blake2b
from typing import NamedTuple
from unicodedata import normalize

from tree_sitter import Node

from bicameral.locator.languages.engine.body_edits import seen_of_body
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.python.bindings import ENUM_BASES, imports_in
from bicameral.locator.languages.python.outline import DEFINITIONS, outline_of
from bicameral.locator.languages.shared.nodes import text_of
from bicameral.locator.text import line_start

_WORD = re.compile(rb"\w+")
_BETWEEN_STRINGS = re.compile(rb"""['"](?<=\w.)(?:\s*+(?:#.*\s*+)*+[ruRU]?['"])++""")
_AUTO = re.compile(rb"\bauto\b")
_ALWAYS = b""  # in place of a statement's name


class _Statement(NamedTuple):
    start_byte: int
    end_byte: int
    imported: tuple[str, ...] = ()  # for one name of an import: the module, the name there, and the name here


class _Namespace(NamedTuple):
    """A module or a class."""

    prefix: str  # of its members' dotted names
    start_byte: int
    statements: dict[bytes, list[_Statement]]  # by the name that they bind
    parts: dict[bytes, _Part]  # those that a slice has taken so far


class _Part(NamedTuple):
    """What one name of a module or class brings to a slice."""

    texts: list[tuple[int, bytes]]  # each with where it starts, since their order counts
    words: set[bytes]
    classes: list[_Namespace]


def slice_digest(files: Mapping[str, CodeFile], symbols: Iterable[tuple[str, str]]) -> str:
    """A symbol is a path and a dotted name, which is empty for a whole file. Empty if any file isn't sound."""
    if any(code.has_errors or code.gaps for code in files.values()):
        return ""
    words, texts = {_ALWAYS}, {path: list[tuple[int, bytes]]() for path in files}
    for path, symbol in symbols:
        part = files[path].cached(("slice of", symbol), partial(_whole_symbol, files[path], symbol))
        texts[path] += part.texts
        words |= part.words
    untaken = [(code, module := _module(code), set(module.statements)) for code in files.values()]
    is_growing = True
    while is_growing:
        is_growing = False
        for code, namespace, names in untaken:
            for name in names & words:
                names.remove(name)
                part, is_growing = namespace.parts.get(name) or _part(code, namespace, name), True
                texts[code.path] += part.texts
                words |= part.words
                untaken += [(code, each, set(each.statements)) for each in part.classes]
    # UTF-8 has neither of the bytes that join them.
    joined = b"\xfe".join(b"\xff".join([text for _, text in sorted(found)]) for found in texts.values())
    return blake2b(joined, digest_size=12).hexdigest()


def _module(code: CodeFile) -> _Namespace:
    return code.cached("slice of the module", lambda: _namespace(code.root, ""))


def _namespace(body: Node, prefix: str) -> _Namespace:
    statements: dict[bytes, list[_Statement]] = {}
    bases = body.parent and body.parent.child_by_field_name("superclasses")
    may_be_enum = any(ending in text_of(bases) for ending in ENUM_BASES)
    for node in body.named_children:
        for name, statement in _names_bound_by(node):
            is_read_unnamed = prefix and (may_be_enum or name.startswith(b"__") or node.child_by_field_name("type"))
            statements.setdefault(_ALWAYS if is_read_unnamed or not name.isascii() else name, []).append(statement)
    return _Namespace(prefix, body.start_byte, statements, {})


def _names_bound_by(node: Node) -> Iterator[tuple[bytes, _Statement]]:
    kind, name = node.type, None
    if kind in DEFINITIONS:
        name = (node.child_by_field_name("definition") or node).child_by_field_name("name")
    elif kind in ("import_statement", "import_from_statement"):
        for local, source in imports_in(node):
            bound = (local.text or b"") if local.type == "identifier" else _ALWAYS
            yield bound, _Statement(*local.byte_range, (source.module, *source.path, bound.decode()))
        return
    elif kind in ("assignment", "augmented_assignment"):
        target, value = node.children[0], node.children[-1]
        name = target if target.type == "identifier" and value.type != "assignment" else None
    elif kind == "comment" or (kind == "string" and (node.text or b"").startswith((b'"', b"'"))):
        return
    yield (name and name.text) or _ALWAYS, _Statement(*node.byte_range)


def _whole_symbol(code: CodeFile, name: str) -> _Part:
    """All the text of a symbol, or of the outermost function around it, and of its other definitions."""
    outermost = name
    while "." in name:
        name = name.rpartition(".")[0]
        outermost = outermost if any(each.kind == "class" for each in code.symbols_named(name)) else name
    symbols = (*code.symbols_named(outermost), *outline_of(code).companions.get(outermost, ()))
    extents = [(each.start_byte, each.end_byte) for each in symbols] or [(0, len(code.data))]
    texts = [(start, outermost.encode() + b" " + _indented(code, start, end)) for start, end in extents]
    return _Part(texts, {word for _, text in texts for word in _words_in(text)}, [])


def _part(code: CodeFile, namespace: _Namespace, name: bytes) -> _Part:
    part = _Part([], set(), [])
    for start, end, imported in namespace.statements[name]:
        if imported:
            text = " ".join(("import", *imported)).encode()
            part.words.update(_WORD.findall(" ".join(imported[1:]).encode()))
        else:
            text = _visible_text(code, namespace, start, end, part.classes)
            part.words.update(_words_in(text))
        part.texts.append((start, namespace.prefix.encode() + b" " + text))
    namespace.parts[name] = part
    return part


def _visible_text(code: CodeFile, owner: _Namespace, start: int, end: int, classes: list[_Namespace]) -> bytes:
    """What other code can see of a statement. A class's members are left to its namespace, which joins `classes`."""
    node = code.root.descendant_for_byte_range(start, end)
    definition = node and (node.child_by_field_name("definition") or node)
    if not definition or definition.type not in DEFINITIONS:
        # The value of `auto()` follows from the statements above it.
        return _indented(code, owner.start_byte if _AUTO.search(code.data, start, end) else start, end)
    name, body = definition.child_by_field_name("name"), definition.child_by_field_name("body")
    if name is None or body is None:
        return _indented(code, start, end)
    dotted, head = owner.prefix + code.text_of(name), _indented(code, start, body.start_byte)
    if definition.type == "class_definition":
        classes.append(_namespace(body, f"{dotted}."))
        return head
    seen = seen_of_body(code, code.symbol(dotted, "method" if owner.prefix else "function", name, start, end))
    return (_indented(code, start, end) if seen.is_read else head) + (b" (abstract)" if seen.is_abstract else b"")


def _words_in(text: bytes) -> list[bytes]:
    """Also as Python's own parser reads an annotation: it normalises names, and joins adjacent strings."""
    parsed = _BETWEEN_STRINGS.sub(b"", text if text.isascii() else normalize("NFKC", text.decode()).encode())
    return _WORD.findall(text if parsed == text else text + b" " + parsed)


def _indented(code: CodeFile, start_byte: int, end_byte: int) -> bytes:
    return code.data[line_start(code.data, start_byte) : end_byte]
