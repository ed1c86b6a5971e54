"""Turns a syntax tree into canonical tokens. A language's rules call it for the nodes that they treat specially."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

    from bicameral.locator.languages.engine.language import Language

Rule = Callable[["Writer", "Node"], None]

# Tokens that give the tree's shape start with characters that code doesn't.
OPEN = "\x01"
CLOSE = "\x02"

# Below this depth the rules stop and every token is kept, so that the stack can't overflow.
MAX_DEPTH = 120

_CLOSING_BRACKETS = frozenset({")", "]", "}", ">", "|"})


class Variable:
    def __init__(self, name: str, scope: Scope, declared_at: int, visible_from: int) -> None:
        self.name = name
        self.scope = scope
        self.declared_at = declared_at
        self.visible_from = visible_from
        self.is_renamable = True
        self.alias: tuple[str, ...] | None = None


class Scope:
    def __init__(self, kind: str, start_byte: int, end_byte: int, parent: Scope | None) -> None:
        self.kind = kind  # function, block, or class, whose names belong to the outside world
        self.start_byte = start_byte
        self.end_byte = end_byte
        self.parent = parent
        self.variables: dict[str, list[Variable]] = {}

    def enclosing(self, *kinds: str) -> Scope:
        """This scope or the nearest around it of one of these kinds; failing that, the file's."""
        scope = self
        while scope.kind not in kinds and scope.parent:
            scope = scope.parent
        return scope

    def variable_at(self, name: str, byte: int) -> Variable | None:
        scope: Scope | None = self
        while scope:
            if namesakes := scope.variables.get(name):
                for variable in reversed(namesakes):
                    if variable.visible_from <= byte or variable.declared_at == byte:
                        return variable
            scope = scope.parent
        return None


class Use:
    """An identifier, with the members read from it: `a.b.c`."""

    __slots__ = ("end_byte", "path", "scope", "start_byte", "token_indexes")

    def __init__(self, path: list[str], token_indexes: list[int], scope: Scope, start_byte: int, end_byte: int) -> None:
        self.path = path
        self.token_indexes = token_indexes
        self.scope = scope
        self.start_byte = start_byte
        self.end_byte = end_byte

    def variable(self) -> Variable | None:
        """The local that it names."""
        return self.scope.variable_at(self.path[0], self.start_byte)


class Writer:
    def __init__(
        self, language: Language, before: str, text: str, after: str, kind: str, name_bytes: tuple[int, int]
    ) -> None:
        """`text` is the region, of this `kind`, and parses between `before` and `after`."""
        self.language = language
        low, (name_start, name_end) = len(before.encode()), name_bytes
        self.data = data = (before + text + after).encode()
        self.region = low, low + len(text.encode())
        self.region_kind = kind
        self.name_range = (low + name_start, low + name_end) if name_end else (0, 0)  # of the symbol's own name
        self.tokens: list[tuple[str, tuple[int, int]]] = []
        self.uses: list[Use] = []
        self.variables: list[Variable] = []
        self.scope = Scope("class", 0, len(data), None)
        self.kept_names: set[str] = set()
        self.keeps_all_names = False  # set where code can reach its locals by name, as with eval
        self.errors: list[tuple[int, int]] = []  # those that the grammar lets through
        self._table = language.rule_table
        self._has_hidden_text = language.has_hidden_text
        self._ascii = data.decode() if data.isascii() else None
        self._depth = 0

    def visit(self, node: Node) -> None:
        """Write a node by its rule."""
        if self._depth > MAX_DEPTH:
            self._write_plainly(node)
            return
        self._depth += 1
        self._table.get(node.kind_id, Writer.default)(self, node)
        self._depth -= 1

    def default(self, node: Node) -> None:
        """Write a node as if it had no rule."""
        children = node.children
        if not children:
            self.leaf(node)
            return
        extent = node.byte_range
        self.tokens.append((OPEN + node.type, extent))
        if self._has_hidden_text or self.language.trailing_tokens or node.is_error:
            self._write_children_with_care(node, children)
        elif self._depth > MAX_DEPTH:
            for child in children:
                self._write_plainly(child)
        else:
            # `visit`, spelled out, since most nodes pass through here.
            rule_for, default = self._table.get, Writer.default
            self._depth += 1
            for child in children:
                rule_for(child.kind_id, default)(self, child)
            self._depth -= 1
        self.tokens.append((CLOSE, extent))

    def with_hidden_text(self, node: Node) -> None:
        """Write a node as if it had no rule, with any text between its children."""
        self.open(node.type, node)
        self._write_children_with_care(node, node.children)
        self.close(node)

    def group(self, kind: str, node: Node, children: Iterable[Node], brackets: str = "") -> None:
        """Write these children as a node of this kind, between a pair of brackets that the text may lack."""
        start, end = extent = node.byte_range
        self.tokens.append((OPEN + kind, extent))
        if brackets:
            self.tokens.append((brackets[0], (start, start + 1)))
        for child in children:
            self.visit(child)
        if brackets:
            self.tokens.append((brackets[1], (end - 1, end)))
        self.tokens.append((CLOSE, extent))

    def group_with(self, node: Node, rule: Rule, is_special: Callable[[Node], bool]) -> None:
        """Write a node whose special children go by `rule`, and the others by their own."""
        self.open(node.type, node)
        for child in node.children:
            if is_special(child):
                rule(self, child)
            else:
                self.visit(child)
        self.close(node)

    def open(self, kind: str, node: Node) -> None:
        self.tokens.append((OPEN + kind, node.byte_range))

    def close(self, node: Node) -> None:
        self.tokens.append((CLOSE, node.byte_range))

    def token(self, text: str, node: Node) -> None:
        """Write `text` in place of a node."""
        self.tokens.append((text, node.byte_range))

    def token_at(self, text: str, start_byte: int, end_byte: int) -> None:
        self.tokens.append((text, (start_byte, end_byte)))

    def leaf(self, node: Node) -> None:
        """Write a node's exact text."""
        start, end = extent = node.byte_range
        if start < end:
            text = self._ascii[start:end] if self._ascii else self.data[start:end].decode(errors="replace")
            self.tokens.append((text, extent))

    def skip(self, node: Node) -> None:
        """Write nothing."""

    def unwrap(self, node: Node) -> None:
        """Write a node's named children in its place."""
        for child in node.named_children:
            self.visit(child)

    def use(self, node: Node) -> None:
        """Write an identifier that names a local variable, or something outside the region."""
        start, end = extent = node.byte_range
        name = self._ascii[start:end] if self._ascii else self.data[start:end].decode(errors="replace")
        self.uses.append(Use([name], [len(self.tokens)], self.scope, start, end))
        self.tokens.append((name, extent))

    def member(self, node: Node, owner: Node | None, name: Node | None) -> None:
        """Write `owner.name`, where the name is never a variable."""
        if owner is None or name is None:
            self.default(node)
            return
        self.open(node.type, node)
        for child in node.children:
            if child != name:
                self.visit(child)
            elif child.child_count:
                self.default(child)
            else:
                self._note_member(self.bare(owner), child)
                self.leaf(child)
        self.close(node)

    def extend_use(self, name: Node) -> None:
        """Note that the last identifier's member `name` is read. Write the name's token next."""
        use = self.uses[-1]
        use.path.append(self.text(name))
        use.token_indexes.append(len(self.tokens))
        use.end_byte = name.end_byte

    def declare(self, name: Node, scope: Scope | None = None, visible_from: int = 0) -> None:
        """Note a local variable, whose name doesn't count. This writes nothing: visit the identifier as usual.

        With `visible_from`, a byte, it is a new variable that shadows any earlier one from there on.
        """
        self._add_variable(name, scope or self.scope, visible_from)

    def declare_kept(
        self, name: Node, scope: Scope | None = None, visible_from: int = 0, alias: tuple[str, ...] | None = None
    ) -> None:
        """Note a local whose name counts, such as a parameter. Reading one with an `alias` reads that path."""
        if variable := self._add_variable(name, scope or self.scope, visible_from):
            variable.is_renamable = False
            variable.alias = alias or variable.alias

    @contextmanager
    def scoped(self, kind: str, node: Node) -> Iterator[Scope]:
        outer = self.scope
        self.scope = Scope(kind, node.start_byte, node.end_byte, outer)
        yield self.scope
        self.scope = outer

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace")

    def parts(self, node: Node) -> list[Node]:
        """A node's named children, without comments."""
        return [child for child in node.named_children if not child.is_extra or child.is_error]

    def is_in_region(self, node: Node) -> bool:
        """Of any other node, the frame may have cut parts away."""
        return self.region[0] <= node.start_byte and node.end_byte <= self.region[1]

    def bare(self, node: Node) -> Node:
        """What is inside any parentheses."""
        while node.type in self.language.transparent and len(parts := self.parts(node)) == 1:
            node = parts[0]
        return node

    def _note_member(self, owner: Node, name: Node) -> None:
        start, end = owner.byte_range
        use = self.uses[-1] if self.uses else None
        if (
            use
            and use.end_byte == end
            and start <= use.start_byte
            and not self.data[start : use.start_byte].strip(b"(* \t\n")
        ):
            self.extend_use(name)

    def _add_variable(self, node: Node, scope: Scope, visible_from: int) -> Variable | None:
        name = self.text(node)
        if scope.kind == "class":
            if scope.enclosing("function").parent:
                self.kept_names.add(name)  # a member mustn't be mistaken for a local of the function around it
            return None
        namesakes = scope.variables.setdefault(name, [])
        if not namesakes or visible_from:
            namesakes.append(Variable(name, scope, node.start_byte, visible_from))
            self.variables.append(namesakes[-1])
        return namesakes[-1]

    def _write_children_with_care(self, node: Node, children: list[Node]) -> None:
        trailing = None
        if self.language.trailing_tokens:
            code = [child for child in children if child.type not in self.language.comments]
            if len(code) > 1 and code[-1].type in _CLOSING_BRACKETS:
                code.pop()
            if code and code[-1].type in self.language.trailing_tokens:
                trailing = code[-1]
        position = node.start_byte
        for child in children:
            self._write_hidden_text(position, child.start_byte)
            position = child.end_byte
            if child is not trailing:
                self.visit(child)
        self._write_hidden_text(position, node.end_byte)

    def _write_hidden_text(self, start_byte: int, end_byte: int) -> None:
        if start_byte < end_byte and (hidden := self.data[start_byte:end_byte].replace(b"\\\n", b"").strip()):
            text = hidden.decode(errors="replace")
            if text.strip() and text not in self.language.optional_tokens:
                self.token_at(text, start_byte, end_byte)

    def _write_plainly(self, top: Node) -> None:
        self.keeps_all_names = True
        language = self.language
        pending: list[tuple[Node, bool]] = [(top, False)]
        while pending:
            node, is_finished = pending.pop()
            kind = node.type
            if is_finished:
                self.close(node)
            elif kind in language.comments:
                continue
            elif kind in language.identifiers:
                self.use(node)
            elif kind in language.members and node.descendant_count < 16:
                depth, self._depth = self._depth, MAX_DEPTH - 16
                self.visit(node)
                self._depth = depth
            elif not node.child_count or kind in language.verbatim or self._hides_text(node):
                self.leaf(node)
            else:
                self.open(kind, node)
                pending.append((node, True))
                pending += [(child, False) for child in reversed(node.children)]

    def _hides_text(self, node: Node) -> bool:
        edges = [node.start_byte, *(edge for child in node.children for edge in child.byte_range), node.end_byte]
        hidden = b"".join(self.data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        return bool(hidden if "string" in node.type else hidden.strip())
