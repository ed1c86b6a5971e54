"""HCL, as Terraform uses it. A block is named by its type and labels."""

import posixpath
from collections.abc import Iterable

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Definition, Reference, Target
from bicameral.locator.languages.engine.writer import Writer
from bicameral.locator.languages.light.language import Light
from bicameral.locator.languages.shared.nodes import descendants, name_inside, text_of
from bicameral.locator.model import Symbol


def _string(writer: Writer, node: Node) -> None:
    writer.leaf(node)
    for variable in descendants(node, ("variable_expr",)):
        _variable(writer, variable)


def _variable(writer: Writer, node: Node) -> None:
    writer.use(node)
    if (member := node.next_named_sibling) and member.type == "get_attr":
        writer.uses[-1].path.append(writer.text(member.children[-1]))
        writer.uses[-1].end_byte = member.end_byte


class Hcl(Light):
    name = grammar = "hcl"
    definitions = {"block": "class", "attribute": "constant"}
    containers = frozenset({"body"})
    optional_tokens = frozenset({","})
    rules = {
        "variable_expr": _variable,
        **dict.fromkeys(("string_lit", "quoted_template", "heredoc_template"), _string),
    }

    def describe(self, code: CodeFile, node: Node, owner: Symbol | None) -> Iterable[Symbol]:
        words = [child for child in node.children if child.type in ("identifier", "string_lit")]
        if not words:
            return ()
        name = name_inside(owner, ".".join(text_of(word).strip('"') for word in words))
        return [code.symbol(name, self.kind_of(node), words[-1], *node.byte_range)]

    def keeps_name(self, name: Node) -> bool:
        """A setting is found by its name, and a renamed resource is destroyed and made anew."""
        return True

    def resolve(self, files: Files, code: CodeFile, scope: str, reference: Reference) -> Iterable[Target]:
        """Locals, and the defaults of variables, from any file of the module."""
        kind, name = reference.path[0], reference.path[-1]
        wanted = {"local": f"locals.{name}", "var": f"variable.{name}.default"}.get(kind)
        if wanted is None:
            return ()
        others = (path for path in files.list_folder(posixpath.dirname(code.path)) if path.endswith(".tf"))
        module = (files.code(path) for path in sorted({code.path, *others}))
        return [
            Definition(file, wanted, *self.value_of(file, symbol))
            for file in module
            if file and name in file.text
            for symbol in file.symbols_named(wanted)
        ]


LANGUAGE = Hcl()
