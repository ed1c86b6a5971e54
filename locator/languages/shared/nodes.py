"""Small questions about syntax nodes."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from tree_sitter import Node

from bicameral.locator.model import Symbol


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def parts_of(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if "comment" not in child.type] if node else []


def first_part(node: Node | None) -> Node | None:
    return next(iter(parts_of(node)), None)


def child_of(node: Node | None, *kinds: str) -> Node | None:
    return next((child for child in node.children if child.type in kinds), None) if node else None


def ancestor_of(node: Node, kinds: Collection[str]) -> Node | None:
    """The nearest of these kinds."""
    ancestor = node.parent
    while ancestor and ancestor.type not in kinds:
        ancestor = ancestor.parent
    return ancestor


def parent_beyond(node: Node, kinds: Collection[str]) -> Node | None:
    """The nearest ancestor that is of none of these kinds: `f(...)` for the `a` of `f((a))`, beyond parentheses."""
    parent = node.parent
    while parent and parent.type in kinds:
        parent = parent.parent
    return parent


def descendants(top: Node | None, kinds: Collection[str]) -> Iterator[Node]:
    """The outermost nodes of these kinds, in source order."""
    pending = [top] if top else []
    while pending:
        node = pending.pop()
        if node.type in kinds:
            yield node
        else:
            pending += reversed(node.children)


def compact(node: Node | None, omitted: Collection[str] = ()) -> str:
    """A node's text in one layout, without comments or nodes of the omitted kinds."""
    text, pending = "", [node] if node else []
    while pending:
        part = pending.pop()
        if "comment" in part.type or part.type in omitted:
            continue
        if part.child_count:
            pending += reversed(part.children)
            continue
        word = text_of(part)
        is_after_word = text[-1:].isalnum() or text[-1:] == "_"
        if word in (")", ">", "]"):
            text = text.removesuffix(",")
        text += " " + word if text[-1:] == "," or (is_after_word and word[:1].isidentifier()) else word
    return text


def name_inside(owner: Symbol | None, name: str) -> str:
    return f"{owner.name}.{name}" if owner else name


def operator_of(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


def without_parentheses(node: Node) -> Node:
    while node.type == "parenthesized_expression" and len(parts := parts_of(node)) == 1:
        node = parts[0]
    return node
