"""The names that a Rust file imports and uses."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from tree_sitter import Node

from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.names import (
    EVERY_NAME,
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
    last_word,
    members,
    name_of,
)
from bicameral.locator.languages.rust.imports import RELATIVE, Path, from_top, leaves_of
from bicameral.locator.languages.rust.items import Items, items_around, items_of
from bicameral.locator.languages.rust.layout import crate_names, file_of, from_crate_root
from bicameral.locator.languages.rust.locals import SCOPES
from bicameral.locator.languages.rust.rules import bound_names
from bicameral.locator.languages.shared.nodes import ancestor_of, child_of, text_of
from bicameral.locator.sequences import common_prefix_length

_MACRO = "!"  # the last piece of a macro's name
_WORDS = ("identifier", "type_identifier", "primitive_type", *RELATIVE)
_CHAINS = ("scoped_identifier", "scoped_type_identifier")
_BINDING = ("let_declaration", "let_condition", "parameter", "closure_parameters", "for_expression", "match_arm")
_STANDARD = ("std", "core", "alloc")
_ALSO_MODULES = ("env", "vec")  # `std::env` is the module, and `std::env!` the macro
_PRELUDE = {
    "Box": "boxed",
    "Vec": "vec",
    "String": "string",
    "Option": "option",
    "Result": "result",
    "drop": "mem",
}
_PATH_START = re.compile(r"(?<![\w:])(\w+)\s*::")
_MAX_IMPORTS_IN_A_ROW = 4


class RustNames(Names):
    """A name inside the crate starts with `crate`, `self` or `super`, as seen from the top of the file."""

    @classmethod
    def normalised(cls, name: str) -> str:
        return name.replace("-", "_")

    @classmethod
    def may_use(cls, name: str, text: str, path: str) -> bool:
        return last_word(name) in text or ("::" in name and last_word(name) in path)

    def read_imports(self) -> Iterator[Imported]:
        for statement, leaves in groupby(self._leaves(), key=lambda leaf: leaf[0]):
            found = []
            for _, item, local, path in leaves:
                meant = self._resolved(path, item.start_byte, 0)[0] if statement.type == "use_declaration" else path
                found.append((Use(*item.byte_range, name_of(meant or path, "::")), local))
            first = found[0][0].name
            module = first[: min(common_prefix_length(first, use.name) for use, _ in found) or 1]
            yield from (Imported(use, local, statement.byte_range, module) for use, local in found)

    def read_uses(self, word: Node) -> Iterator[Use]:
        nodes, following = _chain_around(word) if word.type in _WORDS else ([], "")
        if not nodes or any(each.statement[0] <= word.start_byte < each.statement[1] for each in self.imports):
            return
        path = tuple(text_of(node).removeprefix("$") for node in nodes)
        head, extent = nodes[0], (nodes[0].start_byte, nodes[-1].end_byte)
        macro = (_MACRO,) if following == _MACRO else ()
        if len(path) == 1 and (self._is_own_macro(head) if macro else not _is_read(head) or self._is_local(head)):
            return
        if head.prev_sibling and head.prev_sibling.type == "::":  # `::log::info` is the crate's, whatever is in scope
            yield Use(*extent, name_of(path, "::") + macro)
            return
        meant, through = self._resolved(path, head.start_byte, 0)
        if meant:
            yield Use(*extent, name_of(meant, "::") + macro, through)
            return
        if meant is not None and not macro:  # the file's own item
            return
        if path[1:] or macro or path[0] in _PRELUDE:
            yield Use(*extent, name_of(path, "::") + macro)
        for glob in self.imports_named(EVERY_NAME):
            yield Use(*extent, glob.use.name + members(path, "::") + macro, spare=len(path) - 1 + len(macro))

    def spellings(self, use: Use, forbidden: str) -> Iterable[Name]:
        macro = use.name[-1:] if use.name[-1] == _MACRO else ()
        path = tuple(bare_pieces(use.name[: len(use.name) - len(macro)]))
        paths = [path]
        if macro and path[-1] in _ALSO_MODULES and forbidden in (f"{crate}::{path[-1]}" for crate in _STANDARD):
            return ()
        if path[0] in RELATIVE:
            paths = list(self._in_own_crate(path, forbidden))
        elif path[0] in _STANDARD:
            paths = [path, *((root, *path[1:]) for root in _STANDARD)]
            if macro or (path[2:] and _PRELUDE.get(path[2]) == path[1]):
                paths.append(path[-1:] if macro else path[2:])
        elif macro and len(path) == 1:
            paths = [path, *((crate, *path) for crate in self._crates_with_macros() if forbidden != crate)]
        elif path[0] in _PRELUDE and forbidden.count("::") > 1:
            paths = [path, ("std", _PRELUDE[path[0]], *path)]
        return (name_of(each, "::") + macro for each in paths)

    def rule_name(self, use: Use) -> str | None:
        if use.name[0] not in RELATIVE:
            return "".join(use.name)
        path = from_crate_root(WithoutSources(self.files), self.code, tuple(bare_pieces(use.name)))
        return "::".join(path).replace("::!", _MACRO) if path[1:] else None

    def file_uses(self, is_wanted: IsWanted) -> Iterator[FileUse]:
        files, reported = WithoutSources(self.files), set()
        heads = {*_PATH_START.findall(self.code.text)}
        inside = {*RELATIVE, *items_of(self.code)[-1].children, *crate_names(files)}
        inside |= {each.local for each in self.imports if each.use.name[0] in inside}
        chains = (use for head in sorted(heads & inside) for use in self.uses_of(head) if use.spare == MAX_PIECES)
        for use in (*(each.use for each in self.imports), *chains):
            path = file_of(files, self.code, tuple(bare_pieces(use.name))) if use.name[0] in inside else None
            if path and is_wanted(path) and use.through not in reported:
                reported.add(use.start_byte)
                yield FileUse(use.start_byte, use.end_byte, path)

    def _in_own_crate(self, path: Path, forbidden: str) -> Iterator[Path]:
        """As `crate::db`, and as the crate's users call it."""
        crate, *rest = forbidden.removesuffix(_MACRO).split("::")
        if not rest or not set(rest) <= {*path, *self.code.path.removesuffix(".rs").split("/")}:
            return
        files = WithoutSources(self.files)
        if whole := from_crate_root(files, self.code, path):
            folder = None if crate == "crate" else crate_names(files).get(crate)
            is_own = folder is not None and self.code.path.startswith(posixpath.join(folder, "src/"))
            yield (crate, *whole[1:]) if is_own else whole

    def _leaves(self) -> Iterator[tuple[Node, Node, str, Path]]:
        for keyword in self.nodes_spelling("use"):
            if (statement := keyword.parent) and statement.type == "use_declaration":
                yield from ((statement, *leaf) for leaf in leaves_of(statement))
        for keyword in self.nodes_spelling("extern"):
            statement = keyword.parent
            if (
                statement
                and statement.type == "extern_crate_declaration"
                and (name := child_of(statement, "identifier"))
            ):
                yield statement, name, text_of(statement.child_by_field_name("alias") or name), (text_of(name),)

    def _crates_with_macros(self) -> list[str]:
        """Whose macros need no import."""
        return [*_STANDARD, *re.findall(r"#\[macro_use[^\]]*\]\s*extern\s+crate\s+(\w+)", self.code.text)]

    def _resolved(self, path: Path, byte: int, depth: int) -> tuple[Path | None, int]:
        """What the scopes around a place make of a path, and the import that says so.

        Nothing for one of their own items, and None if they don't know it.
        """
        head, scopes = path[0], items_around(self.code, byte)
        if head in RELATIVE:
            return from_top(path, scopes[0].modules), -1
        for items in scopes:
            if head in items.children and (path[1:] or head not in items.imports):
                return ("self", *items.modules, *path), -1
            for source in items.imports.get(head, ()):
                # In `use log::log`, the head is the crate.
                if depth < _MAX_IMPORTS_IN_A_ROW and not (source[0] == head and source[1:] and path[1:]):
                    meant = source if source[0] == head else self._resolved(source, items.start_byte, depth + 1)[0]
                    return (*(meant or source), *path[1:]), self._start_of_import(head, items)
            if head in items.types or (len(path) == 1 and (head in items.functions or head in items.values)):
                return (), -1
            if items.is_module and ("super",) not in items.imports.get(EVERY_NAME, ()):
                break
        for start, crate in self._leaf_places().get(head, ()):
            if crate:
                return (crate, *path[1:]), start
        return None, -1

    def _start_of_import(self, local: str, items: Items) -> int:
        starts = (start for start, _ in self._leaf_places().get(local, ()))
        return next((start for start in starts if items_around(self.code, start)[0] is items), -1)

    def _leaf_places(self) -> dict[str, list[tuple[int, str]]]:
        """Where each name is imported, with the crate if that is by `extern crate`."""

        def read() -> dict[str, list[tuple[int, str]]]:
            places: dict[str, list[tuple[int, str]]] = {}
            for statement, item, local, path in self._leaves():
                crate = path[0] if statement.type == "extern_crate_declaration" else ""
                places.setdefault(local, []).append((item.start_byte, crate))
            return places

        return self.code.cached("places of imports", read)

    def _is_own_macro(self, name: Node) -> bool:
        word = text_of(name)
        return self.code.cached(("own macro", word), lambda: any(map(_names_a_macro, self.nodes_spelling(word))))

    def _is_local(self, name: Node) -> bool:
        word, byte = text_of(name), name.start_byte
        seen = self.code.cached(("bound as", word), lambda: list(self._where_bound(word))) if word.islower() else ()
        return any(start <= byte < end for start, end in seen)

    def _where_bound(self, word: str) -> Iterator[Bytes]:
        """Each name that a pattern binds, and the bytes in which it can be seen."""
        for name in self.nodes_spelling(word):
            for holder, pattern in reversed(list(pairwise(ancestors_at(self.code.root, *name.byte_range)))):
                if holder.type == "closure_parameters" or holder.child_by_field_name("pattern") == pattern:
                    if holder.type in _BINDING and name in bound_names(pattern):
                        yield name.byte_range
                        yield _scope_of(holder)
                    if holder.type != "field_pattern":
                        break


def _scope_of(binding: Node) -> Bytes:
    if binding.type in ("for_expression", "match_arm"):
        return (binding.child_by_field_name("body") or binding).byte_range
    around = ancestor_of(binding, (*SCOPES, "source_file")) or binding
    return binding.end_byte, (around.child_by_field_name("consequence") or around).end_byte


def _names_a_macro(name: Node) -> bool:
    return name.parent is not None and name.parent.type == "macro_definition"


def _is_read(name: Node) -> bool:
    parent = name.parent
    if parent is None or parent.type in ("label", "lifetime") or name.type in RELATIVE:
        return False
    if parent.type == "token_tree":
        before, after = name.prev_sibling, name.next_sibling
        return not (before and before.type == ".") and not (after and after.type in ("=", ":"))
    return parent.type == "struct_expression" or parent.child_by_field_name("name") != name


def _chain_around(word: Node) -> tuple[list[Node], str]:
    """The words of `a::b::c`, and the token after them. There are none if it starts with anything but a name."""
    if word.parent and word.parent.type == "token_tree":
        return _among_tokens(word)
    chain = word
    while (parent := chain.parent) and (parent.type in _CHAINS or _is_generic_path(parent, chain)):
        chain = parent
    following = chain.next_sibling.type if chain.next_sibling else ""
    nodes: list[Node] = []
    node: Node | None = chain
    while node and (node.type in _CHAINS or node.type == "generic_type") and len(nodes) < MAX_PIECES:
        nodes[:0] = filter(None, [node.child_by_field_name("name")])
        node = node.child_by_field_name("path") or node.child_by_field_name("type")
    return ([node, *nodes] if node.type in _WORDS else []) if node else nodes, following


def _is_generic_path(parent: Node, child: Node) -> bool:
    """`Vec::<u8>` in `Vec::<u8>::new`."""
    is_in_chain = parent.parent is not None and parent.parent.type in _CHAINS
    return parent.type == "generic_type" and parent.children[0] == child and is_in_chain


def _among_tokens(word: Node) -> tuple[list[Node], str]:
    """A macro's arguments are only tokens to the grammar."""
    nodes = [word]
    while len(nodes) < MAX_PIECES and (colons := nodes[0].prev_sibling) and colons.type == "::":
        if not (before := colons.prev_sibling) or before.type not in (*_WORDS, "metavariable"):
            break
        nodes.insert(0, before)
    while len(nodes) < MAX_PIECES and (colons := nodes[-1].next_sibling) and colons.type == "::":
        if not (after := colons.next_sibling) or after.type not in _WORDS:
            break
        nodes.append(after)
    return nodes, nodes[-1].next_sibling.type if nodes[-1].next_sibling else ""
