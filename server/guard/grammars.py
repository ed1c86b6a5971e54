"""One tree-sitter grammar at a time, without importing the language pack, which costs a hook a third of its time."""

import os
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language, Node, Parser


def parse(grammar: str, source: bytes) -> Node:
    return Parser(_language(grammar)).parse(source).root_node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def descendants(node: Node) -> list[Node]:
    """The node and every named node under it, in source order."""
    found, pending = [], [node]
    while pending:
        found.append(current := pending.pop())
        pending.extend(reversed(current.named_children))
    return found


@cache
def _language(grammar: str) -> Language:
    pack = find_spec("tree_sitter_language_pack")
    folders = [os.path.join(folder, "bindings") for folder in (pack and pack.submodule_search_locations) or ()]
    spec = PathFinder.find_spec(grammar, folders)
    if spec is None:
        raise LookupError(f"the {grammar} grammar is missing: reinstall tree-sitter-language-pack 0.13.0")
    return Language(module_from_spec(spec).language())
