"""Small questions about syntax nodes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from tree_sitter import Node

from bicameral.locator.model import Symbol


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def parts_of(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if "comment" not in child.type] if node else []


def child_of(node: Node | None, *kinds: str) -> Node | None:
    return next((child for child in node.children if child.type in kinds), None) if node else None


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


def number_namesakes(symbols: Iterable[Symbol]) -> list[Symbol]:
    """Tell apart symbols that have one name and one signature, as under conditional compilation."""
    counts: Counter[tuple[str, str]] = Counter()
    numbered = []
    for symbol in symbols:
        counts[symbol.name, symbol.signature] += 1
        count = counts[symbol.name, symbol.signature]
        numbered.append(symbol._replace(signature=f"{symbol.signature}#{count}") if count > 1 else symbol)
    return numbered
