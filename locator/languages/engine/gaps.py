"""Gaps in a grammar: code that it rejects, though nothing shows the code to be unfinished.

The fewest tokens that must go for the rest to parse are masked, with every offset as it was. That gives a sound tree,
in which symbols and names are found as usual. The clause around a mask is compared by its tokens: see `gap_tokens`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Tree

    from bicameral.locator.languages.engine.language import Language


class Gap(NamedTuple):
    start: int  # of the clause
    end: int
    mask_start: int
    mask_end: int
    previous_end: int  # of the clause's token before the mask, or -1
    next_start: int

    def shifted(self, distance: int) -> Gap:
        return Gap._make(byte + distance if byte >= 0 else byte for byte in self)


class Reading(NamedTuple):
    tree: Tree
    gaps: Sequence[Gap] = ()
    masked: bytes = b""  # where there are gaps, what the tree is of


def read(language: Language, data: bytes) -> Reading:
    """Errors that no mask mends stay in the tree."""
    tree, lexicon = language.parse(data), language.lexicon
    if lexicon is None or not tree.root_node.has_error:
        return Reading(tree)
    # Most code has no error, so a hook seldom pays for this import.
    from bicameral.locator.languages.engine.mending import mended_reading

    return mended_reading(language, lexicon, data, tree)


def with_masked_edges(gaps: Sequence[Gap], start_byte: int, end_byte: int) -> tuple[int, int]:
    """A node's bytes, with any masked tokens at its edges, which the tree leaves out."""
    for gap in reversed(gaps):
        start_byte = gap.mask_start if gap.next_start == start_byte else start_byte
    for gap in gaps:
        end_byte = gap.mask_end if gap.previous_end == end_byte else end_byte
    return start_byte, end_byte
