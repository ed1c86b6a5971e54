"""What a `use` declaration brings in, however it is grouped."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.shared.nodes import compact, parts_of

Path = tuple[str, ...]

RELATIVE = ("crate", "self", "super")  # the heads of paths that stay in their crate


def imports_in(declaration: Node) -> Iterator[tuple[str, Path]]:
    """Each name with its path. A glob's name is `*`."""
    return ((name, path) for _, name, path in leaves_of(declaration))


def leaves_of(declaration: Node) -> Iterator[tuple[Node, str, Path]]:
    """The same, each with the node that ends its path."""
    pending: list[tuple[Node | None, Path]] = [(declaration.child_by_field_name("argument"), ())]
    while pending:
        node, prefix = pending.pop()
        if node is None:
            continue
        if node.type == "use_list":
            pending += [(part, prefix) for part in reversed(parts_of(node))]
        elif node.type == "scoped_use_list":
            pending.append((node.child_by_field_name("list"), prefix + _path(node.child_by_field_name("path"))))
        elif node.type == "use_wildcard":
            yield node, "*", prefix + _path(node)[:-1]
        else:
            is_renamed = node.type == "use_as_clause"
            leaf = (node.child_by_field_name("path") if is_renamed else None) or node
            path = prefix + _path(leaf)
            path = path[:-1] if path[-1:] == ("self",) and len(path) > 1 else path
            if path:
                yield leaf, compact(node.child_by_field_name("alias")) if is_renamed else path[-1], path


def from_top(path: Path, modules: Path) -> Path:
    """A path that is written inside these modules, as the module around them all would write it."""
    if path[0] == "crate":
        return path
    rest = path[1:] if path[0] == "self" else path
    while modules and rest[:1] == ("super",):
        modules, rest = modules[:-1], rest[1:]
    return rest if rest[:1] == ("super",) else ("self", *modules, *rest)


def _path(node: Node | None) -> Path:
    return tuple(filter(None, compact(node).split("::")))
