"""The names that a Python file imports and uses."""

from __future__ import annotations

import builtins
import posixpath
import re
import sys
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.names import (
    EVERY_NAME,
    MAX_PIECES,
    FileUse,
    Imported,
    IsWanted,
    Name,
    Names,
    Use,
    WithoutSources,
    bare_pieces,
    is_under,
    members,
    name_of,
)
from bicameral.locator.languages.python.bindings import Import, imports_in
from bicameral.locator.languages.python.instances import name_of_parameter
from bicameral.locator.languages.python.modules import module_named
from bicameral.locator.languages.python.nesting import COMPREHENSIONS
from bicameral.locator.languages.python.outline import bound_names
from bicameral.locator.languages.python.variables import Assignment, Way, variables_of
from bicameral.locator.languages.shared.nodes import child_of, parts_of, text_of, without_parentheses
from bicameral.locator.sequences import common_prefix_length
from bicameral.locator.text import whole_words

_STATEMENTS = ("import_statement", "import_from_statement", "future_import_statement")
_LOADERS = ("importlib.import_module", "importlib.__import__", "__import__", "builtins.__import__")
# Where an identifier is being named rather than read: anywhere in these, or in this field of those.
_ALL_NAMING = frozenset(
    {"parameters", "lambda_parameters", "typed_parameter", "list_splat_pattern", "dictionary_splat_pattern"}
    | {"pattern_list", "tuple_pattern", "list_pattern", "as_pattern_target", "aliased_import", "keyword_pattern"}
    | {"global_statement", "nonlocal_statement"}
)
_NAMING_FIELD = {
    **dict.fromkeys(("function_definition", "class_definition", "keyword_argument", "named_expression"), "name"),
    **dict.fromkeys(("default_parameter", "typed_default_parameter"), "name"),
    **dict.fromkeys(("assignment", "for_statement", "for_in_clause"), "left"),
}
_ONLY_READING = ("attribute", "call", "argument_list", "decorator", "type", "subscript")
_RELATIVE_IMPORT = re.compile(r"from[\s\\]*\.|import_module")
_MAX_ALIASES_IN_A_ROW = 4


class PythonNames(Names):
    """The first piece of a relative name is its dots."""

    @classmethod
    def normalised(cls, name: str) -> str:
        return name.removeprefix("builtins.").replace("-", "_")

    @classmethod
    def may_use(cls, name: str, text: str, path: str) -> bool:
        """A relative import leaves out the words that the file's place gives."""
        data, (head, *rest) = text.encode(), name.split(".")
        missing = [word for word in rest if not any(whole_words(data, word))]
        # `text.replace` is no use of `replace`, but `builtins.eval` is one of `eval`.
        is_qualified = "builtins" in text
        if not any(is_qualified or not data.endswith(b".", 0, start) for start, _ in whole_words(data, head)):
            missing.append(head)
        return set(missing) <= set(path.split("/")) and (not missing or _RELATIVE_IMPORT.search(text) is not None)

    def may_import_from(self, folder: str) -> bool:
        """From outside a package, no import leads into it without its name."""
        is_named = any(whole_words(self.code.data, posixpath.basename(folder)))
        return is_named or self.code.path.startswith(f"{folder}/") or not self._is_package(folder)

    def read_imports(self) -> Iterator[Imported]:
        yield from self._statements()
        loaders = {"import_module", "__import__"}
        loaders |= {each.local for each in self._statements() if "".join(each.use.name) in _LOADERS}
        for word in (node for loader in sorted(loaders) for node in self.nodes_spelling(loader)):
            callee = _whole_chain(word)
            if (call := callee.parent) and (module := self._loaded_by(call, 0)):
                yield Imported(Use(*call.byte_range, module), "", call.byte_range, module)

    def read_uses(self, word: Node) -> Iterator[Use]:
        if word.type == "identifier":
            yield from self._meanings(_whole_chain(word), 0)

    def spellings(self, use: Use, forbidden: str) -> Iterator[Name]:
        if use.name[0] == "builtins" and use.name[1:]:
            yield name_of(bare_pieces(use.name[1:]))
        if not use.name[0].startswith("."):
            yield use.name
            return
        for root, name in self._absolute(use.name):
            if is_under(name, forbidden) and not self._is_package(root):
                yield name

    def rule_name(self, use: Use) -> str | None:
        if not use.name[0].startswith("."):
            return "".join(use.name)
        return next(("".join(name) for root, name in self._absolute(use.name) if not self._is_package(root)), None)

    def file_uses(self, is_wanted: IsWanted) -> Iterator[FileUse]:
        attributes: set[str] = set()
        reported = set()
        for use, local, statement, module in self.imports:
            name, path = self._wanted_file([use.name, module], is_wanted)
            if path:
                reported.add(path)
                yield FileUse(*(use[:2] if name == use.name else self._module_bytes(statement)), path)
            elif local.isidentifier():
                attributes |= self._wanted_modules(local, use.name[:1] if local == use.name[0] else use.name, is_wanted)
        # After `import shop`, the first `shop.web.render()` stands for an import of `shop.web`.
        for use in sorted(use for word in attributes for use in self.uses_of(word) if use.through >= 0):
            _, path = self._wanted_file([use.name[:count] for count in range(len(use.name), 1, -1)], is_wanted)
            if path and path not in reported:
                reported.add(path)
                yield FileUse(use.start_byte, use.end_byte, path)

    def _wanted_modules(self, local: str, package: Name, is_wanted: IsWanted) -> set[str]:
        """The last word of each wanted module that the text seems to read from a package."""
        if not self.files.paths_ending(posixpath.join(self._stem_of(package), "__init__.py")):
            return set()
        chains = set(re.findall(rf"{re.escape(local)}((?:\.[a-z_]\w*){{1,{MAX_PIECES}}})", self.code.text))
        inside = {tuple(chain.split(".")[1 : count + 2]) for chain in chains for count in range(chain.count("."))}
        return {words[-1] for words in inside if any(map(is_wanted, self._possible_files(package + members(words))))}

    def _wanted_file(self, names: list[Name], is_wanted: IsWanted) -> tuple[Name, str]:
        """The first of these names that is a module of the project, with its file, if that is wanted."""
        if any(is_wanted(path) for name in names for path in self._possible_files(name)):
            name, path = next(((name, path) for name in names if (path := self._file_named(name))), ((), ""))
            if path and is_wanted(path):
                return name, path
        return (), ""

    def _file_named(self, name: Name) -> str:
        if file := module_named(WithoutSources(self.files), self.code, _spelled(name)):
            return file.path
        folder = self._stem_of(name)  # a package with no __init__.py
        is_package = folder.partition("/")[0] not in sys.stdlib_module_names or name[0].startswith(".")
        return (
            f"{folder}/" if is_package and any(each.endswith(".py") for each in self.files.list_folder(folder)) else ""
        )

    def _module_bytes(self, statement: tuple[int, int]) -> tuple[int, int]:
        node = self.code.root.descendant_for_byte_range(*statement)
        module = node and node.child_by_field_name("module_name")
        return module.byte_range if module else statement

    def _possible_files(self, name: Name) -> list[str]:
        """Asking this first spares looking for the many modules that can't be in the layer."""
        stem = self._stem_of(name)
        endings = (f"{stem}.py", posixpath.join(stem, "__init__.py"))
        if name[0].startswith("."):
            return [*endings, f"{stem}/"]
        return [*(path for ending in endings for path in self.files.paths_ending(ending)), f"{stem}/"]

    def _stem_of(self, name: Name) -> str:
        """A module's path, if the repository's root is on Python's."""
        if name[0].startswith("."):
            return "/".join((*self._package_of(name), *bare_pieces(name[1:])))
        return "/".join(bare_pieces(name))

    def _package_of(self, relative: Name) -> list[str]:
        folders = self.code.path.split("/")[:-1]
        return folders[: max(len(folders) - len(relative[0]) + 1, 0)]

    def _absolute(self, name: Name) -> Iterator[tuple[str, Name]]:
        """A relative name as it is spelled from each folder that may be on the path, the nearest first."""
        package = self._package_of(name)
        for depth in reversed(range(len(package))):
            yield "/".join(package[:depth]), name_of(package[depth:]) + name[1:]

    def _is_package(self, folder: str) -> bool:
        path = f"{folder}/__init__.py"
        return bool(folder) and path in self.files.paths_ending(path)

    def _statements(self) -> list[Imported]:
        return self.code.cached("import statements", lambda: list(self._read_statements()))

    def _read_statements(self) -> Iterator[Imported]:
        for keyword in self.nodes_spelling("import"):
            statement = keyword.parent
            if statement is None or statement.type not in _STATEMENTS:
                continue
            for local, source in imports_in(statement):
                item = local.parent if local.parent and local.type == "identifier" else local
                item = item.child_by_field_name("name") or item
                if statement.type == "import_statement":
                    module = name = name_of(map(text_of, parts_of(item)))
                elif statement.type == "future_import_statement":
                    module, name = ("__future__",), ("__future__", f".{source.module}")
                else:
                    module, name = _module(source.module), _bound_to(source)
                yield Imported(Use(*item.byte_range, name), text_of(local), statement.byte_range, module)

    def _meanings(self, chain: Node, depth: int) -> Iterator[Use]:
        head, words = _split(chain)
        extent, rest = chain.byte_range, members(words)
        if depth > _MAX_ALIASES_IN_A_ROW:
            return
        if module := self._loaded_by(head, depth + 1):
            yield Use(*extent, module + rest, spare=len(rest) - 1)
        if head.type != "identifier" or not _is_read(head):
            return
        word, assignments = text_of(head), self._assignments_of(head)
        if assignments is None:
            if hasattr(builtins, word):
                yield Use(*extent, (word, *rest))
            for star in self._statements():
                if star.local == EVERY_NAME:
                    yield Use(*extent, (*star.module, f".{word}", *rest), spare=len(rest))
        for assignment in reversed(assignments or ()):
            if isinstance(assignment.way, Import):
                name = _bound_to(assignment.way) + rest
                yield Use(*extent, name, self._import_behind(word, name, assignment))
            elif assignment.way is Way.ASSIGNED and rest:
                # What the alias was given is reported where it was given. Only what is read from it is new.
                value = self._node_at(assignment.expression)
                if value and value.end_byte <= head.start_byte:
                    for origin in self._meanings(value, depth + 1):
                        yield Use(*extent, origin.name + rest, spare=len(rest) - 1)

    def _node_at(self, extent: tuple[int, int]) -> Node | None:
        return self.code.root.descendant_for_byte_range(*extent)

    def _import_behind(self, local: str, name: Name, assignment: Assignment) -> int:
        """`import a.b` and `import a.c` both bind `a`."""

        def closeness(use: Use) -> tuple[int, int]:
            return common_prefix_length(use.name, name), -abs(use.start_byte - assignment.expression[0])

        uses = [each.use for each in self._statements() if each.local == local]
        return max(uses, key=closeness).start_byte if uses else -1

    def _assignments_of(self, name: Node) -> list[Assignment] | None:
        """Where a variable got its value. None if nothing in the file sets it."""
        word, byte = text_of(name), name.start_byte
        runs_later = False
        for scope, inner in reversed(list(pairwise(ancestors_at(self.code.root, *name.byte_range)))):
            kind = scope.type
            if kind in COMPREHENSIONS and _comprehension_binds(scope, word, byte):
                return []
            if kind == "lambda" and inner == scope.child_by_field_name("body"):
                if word in (text_of(name_of_parameter(each)) for each in parts_of(scope.child(1))):
                    return []
                runs_later = True
            is_body = kind in ("function_definition", "class_definition") and inner.type == "block"
            is_seen = (is_body and not (runs_later and kind == "class_definition")) or scope == self.code.root
            if is_seen and self._may_set(scope, word):
                variables = variables_of(self.code, scope)
                assignments = variables.assignments.get(word)
                if assignments and runs_later:
                    return variables.reaching(word, scope.end_byte - 1) if len(assignments) > 1 else assignments
                if assignments and (kind == "function_definition" or assignments[0].certain_in[0] <= byte):
                    return variables.reaching(word, byte)
            runs_later |= is_body
        return None

    def _may_set(self, scope: Node, word: str) -> bool:
        """Reading a scope's variables costs more than parsing it, and most only read the name."""

        def read() -> list[int]:
            nodes = self.nodes_spelling(word)
            return [node.start_byte for node in nodes if node.parent and node.parent.type not in _ONLY_READING]

        places = self.code.cached(("may be set at", word), read)
        return bisect_left(places, scope.start_byte) < bisect_left(places, scope.end_byte)

    def _loaded_by(self, call: Node, depth: int) -> Name:
        """The module that a call imports by a literal name, if it does."""
        callee = call.child_by_field_name("function") if call.type == "call" else None
        arguments = parts_of(call.child_by_field_name("arguments")) if callee else []
        given = {text_of(each.child_by_field_name("name")) or place: each for place, each in enumerate(arguments)}
        module = _literal(given.get(0) or given.get("name"))
        if not (callee and module and any("".join(use.name) in _LOADERS for use in self._meanings(callee, depth))):
            return ()
        name, package = _module(module), _literal(given.get(1) or given.get("package"))
        if name[0].startswith(".") and package:
            words = package.split(".")
            return name_of(words[: len(words) - len(name[0]) + 1] or words) + name[1:]
        return name


def _module(spelling: str) -> Name:
    inside = spelling.lstrip(".")
    dots, words = spelling[: len(spelling) - len(inside)], inside.split(".") if inside else []
    return (dots, *members(words)) if dots else name_of(words) or ("",)


def _spelled(name: Name) -> str:
    return name[0] + ".".join(bare_pieces(name[1:])) if name[0].startswith(".") else "".join(name)


def _bound_to(source: Import) -> Name:
    return _module(source.module) + members(source.path)


def _literal(argument: Node | None) -> str:
    value = argument and (argument.child_by_field_name("value") or argument)
    is_plain = value is not None and value.type == "string" and value.child_count == 3
    return text_of(child_of(value, "string_content")) if is_plain else ""


def _whole_chain(word: Node) -> Node:
    """`a.b.c`, for any of its words. In a pattern of a `match` statement it is a dotted name."""
    node = word
    for _ in range(MAX_PIECES):
        parent = node.parent
        if parent is None or parent.type not in ("attribute", "dotted_name"):
            break
        node = parent
    return node


def _split(chain: Node) -> tuple[Node, list[str]]:
    """What a chain starts with, and the attributes that are read from that."""
    if chain.type == "dotted_name":
        is_value = chain.parent is not None and chain.parent.type in ("case_pattern", "class_pattern", "union_pattern")
        head, *rest = parts_of(chain)
        return (head, [text_of(word) for word in rest]) if is_value else (chain, [])
    words: list[str] = []
    while chain.type == "attribute" and len(words) < MAX_PIECES:
        words.insert(0, text_of(chain.child_by_field_name("attribute")))
        chain = without_parentheses(chain.children[0])
    return chain, words


def _is_read(name: Node) -> bool:
    parent = name.parent
    if parent is None or parent.type in _ALL_NAMING:
        return False
    return parent.type not in _NAMING_FIELD or parent.child_by_field_name(_NAMING_FIELD[parent.type]) != name


def _comprehension_binds(comprehension: Node, word: str, byte: int) -> bool:
    clauses = [child for child in comprehension.named_children if child.type == "for_in_clause"]
    first = clauses[0].child_by_field_name("right") if clauses else None
    if first and first.start_byte <= byte < first.end_byte:  # the first iterable is read outside
        return False
    return any(text_of(name) == word for each in clauses for name in bound_names(each.child_by_field_name("left")))
