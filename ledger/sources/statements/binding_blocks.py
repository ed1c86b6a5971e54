"""Fenced `bicameral` blocks, which say what code a decision governs. They are no part of what the decision says."""

import math
from dataclasses import replace

from bicameral.ledger.sources.model import BindingBlock, Kind, Outline, Passage, Standing, Statement


def attach_to_record(record: Statement, blocks: list[BindingBlock]) -> Statement:
    return record if record.standing is Standing.REJECTED else replace(record, bindings=tuple(blocks))


def attach_to_entries(statements: list[Statement], outline: Outline) -> list[Statement]:
    """Each block goes to the nearest decision above it in its section, else to the first below it there."""
    statements = list(statements)
    lines = {index: each.place.line or 0 for index, each in enumerate(statements) if each.kind is Kind.DECISION}
    for block in outline.bindings:
        first, end = _section_around(block.line, outline.passages)
        above = [index for index, line in lines.items() if first <= line < block.line]
        below = [index for index, line in lines.items() if block.line < line < end]
        for owner in sorted(above, key=lines.__getitem__)[-1:] or sorted(below, key=lines.__getitem__)[:1]:
            statements[owner] = replace(statements[owner], bindings=(*statements[owner].bindings, block))
    return statements


def warnings_of_strays(blocks: list[BindingBlock], statements: list[Statement]) -> list[str]:
    owned = {block for statement in statements for block in statement.bindings}
    return [
        f"the bicameral block on line {block.line} belongs to no recorded decision, so it binds nothing; "
        "put it under a decision, in the same section"
        for block in blocks
        if block not in owned
    ]


def _section_around(line: int, passages: list[Passage]) -> tuple[int, float]:
    """From the heading above the line to the next heading that is not under it."""
    headings = [(each.place.line or 0, each.depth) for each in passages if each.is_heading]
    first, depth = max((heading for heading in headings if heading[0] < line), default=(0, 0))
    return first, next((start for start, level in headings if start > line and level <= depth), math.inf)
