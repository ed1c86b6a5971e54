"""Telling code that moved from a twin: code that looked the same all along."""

from itertools import takewhile
from operator import eq

from bicameral.locator.code_search import Hit
from bicameral.locator.following.anchor import Anchor, Twin
from bicameral.locator.reads import Reads


def without_twins(anchor: Anchor, hits: list[Hit], reads: Reads) -> list[Hit]:
    """The hits that are neither a known twin nor a twin that moved, likeliest first."""
    twins = set(anchor.twins)
    new = [hit for hit in hits if (hit[0], hit[1].name, hit[1].signature) not in twins]
    present = {(path, symbol.name) for path, symbol in hits}
    for twin in dict.fromkeys(anchor.twins):
        own_name = twin[1].rpartition(".")[2]
        namesakes = [hit for hit in new if hit[1].own_name == own_name]
        if namesakes and twin[:2] not in present and not _still_there(twin, reads):
            heir = max(namesakes, key=lambda hit: _kinship(hit, twin))
            # A tie goes to the twin: a missed removal is the worse error.
            if _kinship(heir, twin) >= _kinship(heir, (anchor.path, anchor.symbol, anchor.signature)):
                new.remove(heir)
    return sorted(new, key=lambda hit: _kinship(hit, (anchor.path, anchor.symbol, anchor.signature)), reverse=True)


def closeness(path: str, other: str) -> tuple[int, int]:
    """How many folders and names two paths share, at their ends and at their starts."""
    first, second = path.split("/"), other.split("/")
    return _shared_start(first[::-1], second[::-1]), _shared_start(first, second)


def _shared_start(first: list[str], second: list[str]) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def _kinship(hit: Hit, origin: Twin) -> tuple[object, ...]:
    path, symbol = hit
    same_own_name = symbol.own_name == origin[1].rpartition(".")[2]
    return same_own_name, symbol.signature == origin[2], symbol.name == origin[1], closeness(path, origin[0])


def _still_there(twin: Twin, reads: Reads) -> bool:
    code = reads.bound_code(twin[0])
    return bool(code and code.symbols_named(twin[1]))
