"""The names that a JavaScript or TypeScript file imports and uses."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.ecmascript.bindings import imports_in, specifiers_in
from bicameral.locator.languages.ecmascript.declarations import Spot, declarations_of, nodes_at
from bicameral.locator.languages.ecmascript.modules import find_module, is_package, places_of
from bicameral.locator.languages.ecmascript.nodes import PARAMETERS, WRAPPERS, bound_names, name_in
from bicameral.locator.languages.engine.names import (
    MAX_PIECES,
    Bytes,
    FileUse,
    Imported,
    IsWanted,
    Name,
    Names,
    Use,
    WithoutSources,
    bare_pieces,
    members,
    name_of,
)
from bicameral.locator.languages.shared.nodes import child_of, first_part, parts_of, text_of

_GLOBAL_OBJECTS = ("globalThis", "window", "self", "global")
_GLOBAL_PREFIX = re.compile(rf"^(?:{'|'.join(_GLOBAL_OBJECTS)})\.")
# Node's modules that export what is also a global.
_GLOBALS_OF_MODULES = {
    "buffer": ("Buffer", "Blob", "atob", "btoa"),
    "url": ("URL", "URLSearchParams"),
    "timers": ("setTimeout", "setInterval", "setImmediate"),
    "perf_hooks": ("performance",),
}
_HEADS = ("identifier", "type_identifier", "shorthand_property_identifier")
_MEMBERS = ("member_expression", "subscript_expression", "nested_identifier", "nested_type_identifier")
_AROUND_A_VALUE = WRAPPERS | {"await_expression"}
_TAGS = ("jsx_opening_element", "jsx_self_closing_element")
_NOT_READING = frozenset(
    {"import_clause", "import_specifier", "namespace_import", "import_require_clause", "namespace_export"}
    | {"jsx_closing_element", "index_signature"}
)
_MAX_ALIASES_IN_A_ROW = 4


class EcmaScriptNames(Names):
    """A specifier that is a path is a name of one piece, which no forbidden name is above."""

    @classmethod
    def normalised(cls, name: str) -> str:
        return _GLOBAL_PREFIX.sub("globalThis.", name.removeprefix("node:"))

    def read_imports(self) -> Iterator[Imported]:
        for holder, source in self._sources():
            module, around = _module(_literal(source)), holder.byte_range
            if holder.type == "call_expression":
                found = [(use, text_of(local)) for use, local in _read_from(holder, Use(*around, module))]
            else:
                found = [(Use(*item.byte_range, module + _inside(path)), local) for item, local, path in _items(holder)]
            for use, local in found or [(Use(*source.byte_range, module), "")]:
                yield Imported(use, local, around, module)

    def read_uses(self, word: Node) -> Iterator[Use]:
        if head := _head_of(word):
            for origin in self._meanings(head, 0):
                yield from (use for use, _ in _read_from(head, origin))

    def spellings(self, use: Use, forbidden: str) -> Iterator[Name]:
        name, words = use.name, bare_pieces(use.name)
        yield name
        if words[1:] and (words[0] in _GLOBAL_OBJECTS or words[1] in _GLOBALS_OF_MODULES.get(words[0], ())):
            words = words[1:]
            yield name_of(words)
        # `window.open` is the global `open`, and not the package.
        if forbidden.startswith("globalThis.") and use.through < 0 and all(each.use != use for each in self.imports):
            yield ("globalThis", *members(words))
        package = 2 if name[0].startswith("@") else 1
        yield name[:package] + members(bare_pieces(name[package:]))  # `lodash/get` is `lodash.get`

    def rule_name(self, use: Use) -> str | None:
        for each in self.imports:
            if use.start_byte == each.use.start_byte or use.through == each.use.start_byte:
                specifier = "".join(each.module)
                if file := find_module(WithoutSources(self.files), self.code, specifier):
                    return file.path
                if not is_package(specifier):
                    return None
        return "".join(use.name)

    def file_uses(self, is_wanted: IsWanted) -> Iterator[FileUse]:
        files = WithoutSources(self.files)
        for _, source in self._sources():
            specifier = _literal(source).partition("?")[0]  # a bundler's `?raw`
            if file := find_module(files, self.code, specifier):
                paths = [file.path]
            else:  # a style sheet, a declaration file, or what is still to be written or generated
                stems = list(places_of(files, self.code, specifier))
                paths = [path for stem in stems for path in (stem, stem + ".d.ts", posixpath.join(stem, "index.d.ts"))]
                paths = [path for path in paths if path in files.paths_ending(path)]
                paths = paths or (stems if specifier.startswith(".") else [])
            if paths and is_wanted(paths[0]):
                yield FileUse(*source.byte_range, paths[0])

    def _sources(self) -> Iterator[tuple[Node, Node]]:
        """Each statement or call that imports, with the string that says what."""
        for word in ("import", "export", "require"):
            for keyword in self.nodes_spelling(word):
                holder = keyword.parent
                if holder and holder.type == "import":  # the callee of `import()`
                    holder = holder.parent
                if holder is None:
                    continue
                if holder.type in ("import_statement", "export_statement"):
                    source = (child_of(holder, "import_require_clause") or holder).child_by_field_name("source")
                elif holder.type == "call_expression" and not (word == "require" and self._is_own_require(keyword)):
                    source = first_part(child_of(holder, "arguments"))
                else:
                    continue
                if source and _literal(source):
                    yield holder, source

    def _is_own_require(self, name: Node) -> bool:
        """A function of the file's own. A parameter, or what `createRequire` gives, is still the loader."""
        owners = (node.parent for node in nodes_at(self.code, self._declarations_of(name)) if node.parent)
        values = (owner.child_by_field_name("value") or owner for owner in owners)
        return any("function" in value.type for value in values)

    def _meanings(self, head: Node, depth: int) -> Iterator[Use]:
        """What a bare name stands for."""
        if head.type not in _HEADS or not _is_read(head) or depth > _MAX_ALIASES_IN_A_ROW:
            return
        word, extent = text_of(head), head.byte_range
        spots = self._declarations_of(head)
        declared = spots[0].node_in(self.code) if spots else None
        if declared == head:
            return
        if declared and not _is_ambient(declared):
            yield from self._given_to(declared, extent, depth)
        elif imported := [each for each in self.imports_named(word) if self._is_statement(each.statement)]:
            yield Use(*extent, imported[0].use.name, imported[0].use.start_byte)
        else:
            yield Use(*extent, (word,))

    def _is_statement(self, extent: Bytes) -> bool:
        node = self.code.root.descendant_for_byte_range(*extent)
        return node is not None and node.type == "import_statement"

    def _given_to(self, declared: Node, extent: Bytes, depth: int) -> Iterator[Use]:
        """What a variable stands for, if it was given a module or a chain."""
        if required := self.code.cached("required", self._read_required).get(declared.start_byte):
            yield Use(*extent, required.name, required.start_byte)
            return
        declarator = _declarator_of(declared)
        value = declarator and declarator.child_by_field_name("value")
        if value is None:
            return
        head = _first_of(value)
        for origin in self._meanings(head, depth + 1):
            # What the alias was given is reported where it was given. Only what is read from it is new.
            yield from (Use(*extent, use.name, spare=-1) for use, name in _read_from(head, origin) if name == declared)

    def _read_required(self) -> dict[int, Use]:
        """What `require` or `import()` gave each variable, by the place of its declaration."""
        calls = (
            (call, _module(_literal(source))) for call, source in self._sources() if call.type == "call_expression"
        )
        given = (each for call, module in calls for each in _read_from(call, Use(*call.byte_range, module)))
        return {spot.start_byte: use for use, name in given if name for spot in self._declarations_of(name)}

    def _declarations_of(self, name: Node) -> list[Spot]:
        word = text_of(name)
        may_be_declared = self.code.cached(("may be declared", word), lambda: self._may_be_declared(word))
        return declarations_of(self.code, name)[1] if may_be_declared else []

    def _may_be_declared(self, word: str) -> bool:
        """Reading a file's scopes costs more than parsing it, and most names are only imported and read."""
        never = (*_MEMBERS, *_TAGS, *_NOT_READING, "call_expression", "new_expression", "arguments", "type_annotation")
        return any(node.parent and node.parent.type not in never for node in self.nodes_spelling(word))


def _module(specifier: str) -> Name:
    specifier = specifier.removeprefix("node:").removeprefix("npm:")
    return (specifier,) if specifier.startswith((".", "/")) else name_of(specifier.split("/"), "/")


def _inside(path: tuple[str, ...]) -> Name:
    """A default export goes by its module's name."""
    return members(path[1:] if path[:1] == ("default",) else path)


def _literal(node: Node) -> str:
    is_plain = node.type == "string" or (node.type == "template_string" and not child_of(node, "template_substitution"))
    return text_of(node)[1:-1] if is_plain else ""


def _items(statement: Node) -> Iterator[tuple[Node, str, tuple[str, ...]]]:
    """What a statement imports or passes on, with its name in the file and its path in the module."""
    if statement.type == "import_statement":
        yield from ((item, local, source.path) for item, local, source in imports_in(statement))
    elif clause := child_of(statement, "export_clause"):
        yield from ((item, "", (name_in(item),)) for item, _ in specifiers_in(clause))


def _first_of(node: Node) -> Node:
    """`a`, for `(await a.b).c`."""
    while (node.type in _MEMBERS or node.type in _AROUND_A_VALUE) and (parts := parts_of(node)):
        node = parts[0]
    return node


def _declarator_of(name: Node) -> Node | None:
    node = name.parent
    while node and node.type.endswith("_pattern"):
        node = node.parent
    return node if node and node.type == "variable_declarator" else None


def _is_ambient(name: Node) -> bool:
    """`declare const process: Process` only gives the global a type."""
    holder = _declarator_of(name) or name
    statement = holder.parent and holder.parent.parent
    return statement is not None and statement.type == "ambient_declaration"


def _head_of(word: Node) -> Node | None:
    """What the chain that holds a word starts with. A key of a pattern goes on from the value that is taken apart."""
    if word.type == "string_fragment" and word.parent:
        word = word.parent
    parent = word.parent
    if parent is None:
        return None
    if parent.type in _MEMBERS and (word.type != "identifier" or parent.type != "subscript_expression"):
        return _first_of(parent)
    if parent.type.endswith("_pattern") and word.type != "identifier" and (declarator := _declarator_of(word)):
        value = declarator.child_by_field_name("value")
        return value and _first_of(value)
    return word


def _read_from(head: Node, origin: Use) -> Iterator[tuple[Use, Node | None]]:
    """The chain that starts here, or each key that a pattern takes from it, with the variable that is given it."""
    node, words, end_byte = head, list[str](), head.end_byte
    while (parent := node.parent) and len(words) < MAX_PIECES and parts_of(parent)[0] == node:
        if parent.type in _MEMBERS:
            member = parts_of(parent)[-1]
            word = _literal(member) if parent.type == "subscript_expression" else text_of(member)
            if not word or (word == "then" and node.type == "call_expression"):
                break
            words.append(word)
            end_byte = parent.end_byte
        elif parent.type not in _AROUND_A_VALUE:
            break
        node = parent
    if parent and parent.type == "jsx_closing_element":
        return

    def use(extent: Bytes, keys: tuple[str, ...]) -> Use:
        rest = _inside((*words, *keys))
        return Use(*extent, origin.name + rest, origin.through, origin.spare + len(rest))

    pattern = _receiver_of(node)
    if pattern is None or pattern.type != "object_pattern":
        yield use((head.start_byte, end_byte), ()), pattern if pattern and pattern.type == "identifier" else None
        return
    for name, keys in bound_names(pattern):
        if keys is None and name.parent and name.parent.type == "object_assignment_pattern":
            keys = (text_of(name),)
        yield use(name.byte_range, keys or ()), name if keys else None


def _receiver_of(value: Node) -> Node | None:
    """The variable or pattern that is given a value, which for `import("a").then` is a parameter."""
    parent = value.parent
    if parent is None:
        return None
    if parent.type in ("variable_declarator", "assignment_expression"):
        return parent.children[0] if parent.children[0] != value else None
    is_awaited = value.type == "call_expression" and text_of(parent.child_by_field_name("property")) == "then"
    callbacks = parts_of(child_of(parent.parent, "arguments")) if is_awaited else []
    field = callbacks[0].child_by_field_name if callbacks else None
    first = field and (field("parameter") or first_part(field("parameters")))
    return first and (first.child_by_field_name("pattern") or first)


def _is_read(name: Node) -> bool:
    parent = name.parent
    if parent is None or parent.type in _NOT_READING:
        return False
    if parent.type == "export_specifier":
        statement = parent.parent and parent.parent.parent
        return parent.children[-1 if parent.child_count == 1 else 0] == name and not child_of(statement, "from")
    if parent.type in _TAGS:
        return not text_of(name)[:1].islower()  # `<input>` is an element, whatever is in scope
    is_label = parent.type in PARAMETERS and parent.child_by_field_name("value") != name
    return not is_label
