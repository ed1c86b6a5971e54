"""What the light languages share."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Definition, Language, Reference, Target
from bicameral.locator.languages.engine.writer import Rule, Writer
from bicameral.locator.languages.shared.nodes import (
    ancestor_of,
    child_of,
    compact,
    descendants,
    name_inside,
    parts_of,
    text_of,
)
from bicameral.locator.model import Symbol

_PLAIN_STRING = re.compile(r"""(['"])([^'"\\#$]*)\1""")


class Light(Language):
    trailing_tokens: Collection[str] = (",",)
    has_implicit_self = True
    special_names = "main"  # a pattern for the names that the language or its library calls

    def describe(self, code: CodeFile, node: Node, owner: Symbol | None) -> Iterable[Symbol]:
        name, kind = self.name_of(node), self.kind_of(node)
        if name is None or (kind == "constant" and owner and owner.kind in ("function", "method")):
            return ()
        dotted = name_inside(owner, re.sub(r"::?", ".", compact(name, ("template_argument_list", "type_arguments"))))
        if kind == "function" and (name.named_child_count > 1 or (owner and owner.kind == "class")):
            kind = "method"
        while name.named_child_count > 1:  # the last part of `Cart::total`
            name = name.named_children[-1]
        signature = self.signature_of(code, node) if kind in ("function", "method") else ""
        return [code.symbol(dotted.lstrip("."), kind, name, *self.extent_of(node), signature)]

    def kind_of(self, node: Node) -> str:
        return self.definitions[node.type]

    def keeps_name(self, name: Node) -> bool:
        if re.fullmatch(self.special_names, text_of(name)):
            return True
        definition = ancestor_of(name, self.definitions)
        return definition is not None and self.may_override(definition, name)

    def may_override(self, definition: Node, name: Node) -> bool:
        return bool(re.search(rb"\b(?:override|operator)\b", _header_of(definition, name)))

    def value_of(self, code: CodeFile, constant: Symbol) -> tuple[int, int]:
        """From after the equals sign to the end."""
        node = code.name_node(constant)
        while node and constant.start_byte <= node.start_byte and node.end_byte <= constant.end_byte:
            if (sign := child_of(node, "=")) and (
                values := [n for n in parts_of(node) if n.start_byte > sign.start_byte]
            ):
                is_last = not code.data[values[-1].end_byte : constant.end_byte].strip(b"; \t\n")
                return values[0].start_byte, values[-1].end_byte if is_last else constant.end_byte
            node = node.parent
        return super().value_of(code, constant)

    def resolve(self, files: Files, code: CodeFile, scope: str, reference: Reference) -> Iterable[Target]:
        """Members aren't tracked, so a capitalised name may be any class's constant."""
        if found := list(super().resolve(files, code, scope, reference)):
            return found
        constants = code.cached("capitalised constants", lambda: _capitalised_constants(code))
        return [
            Definition(code, each.name, *self.value_of(code, each)) for each in constants.get(reference.path[0], ())
        ]


class PartlyParsed(Light):
    """The grammar rejects some valid code, so an error counts only where the brackets don't match either."""

    def is_damaged(self, code: CodeFile, start_byte: int, end_byte: int) -> bool:
        if not super().is_damaged(code, start_byte, end_byte):
            return False
        counts: Counter[str] = Counter()
        pending = [code.root]
        while pending:
            node = pending.pop()
            if node.start_byte < end_byte and start_byte < node.end_byte:
                pending += node.children
                counts.update("" if node.is_named else text_of(node))
        return any(counts[opener] != counts[closer] for opener, closer in ("()", "[]", "{}"))


def is_exposed_by_subtype(method: Node, name: Node, *clauses: str) -> bool:
    """Whether a method isn't private, and its class names a supertype in one of these clauses."""
    holder = method.parent.parent if method.parent else None
    return bool(child_of(holder, *clauses)) and b"private" not in _header_of(method, name)


def bracketed(brackets: str) -> Rule:
    """A rule that writes a node's parts between these brackets, whatever the text has around them."""
    return lambda writer, node: writer.group(node.type, node, parts_of(node), brackets)


def write_text(writer: Writer, node: Node) -> None:
    """A string, to the letter."""
    write_as(writer, node, writer.text(node))


def write_quoted(writer: Writer, node: Node) -> None:
    """A string whose kind of quotes doesn't count, so long as it has nothing that they would treat differently."""
    plain = _PLAIN_STRING.fullmatch(text := writer.text(node))
    write_as(writer, node, f'"{plain[2]}"' if plain else text)


def write_to_closing_margin(writer: Writer, node: Node) -> None:
    """A string from whose lines the language takes the indentation of its last one."""
    text = writer.text(node)
    last = text.rpartition("\n")[2]
    write_as(writer, node, text.replace("\n" + last[: len(last) - len(last.lstrip())], "\n"))


def write_as(writer: Writer, node: Node, text: str) -> None:
    """The names that a string interpolates may be constants."""
    writer.token(text, node)
    for name in descendants(node, writer.language.identifiers):
        writer.use(name)


def _header_of(definition: Node, name: Node) -> bytes:
    return (definition.text or b"")[: name.start_byte - definition.start_byte]


def _capitalised_constants(code: CodeFile) -> dict[str, list[Symbol]]:
    constants: dict[str, list[Symbol]] = {}
    for symbol in code.symbols:
        if symbol.kind == "constant" and symbol.own_name[:1].isupper():
            constants.setdefault(symbol.own_name, []).append(symbol)
    return constants
