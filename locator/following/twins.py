"""Telling code that moved from a twin: code that looked the same all along."""

from collections.abc import Callable

from bicameral.locator.code_search import Hit
from bicameral.locator.following.anchor import Anchor, Twin
from bicameral.locator.reads import Reads
from bicameral.locator.sequences import common_prefix_length

CLEAR_RESEMBLANCE = 15  # points of 100, by which a new name is more like one old name than the other


def without_twins(anchor: Anchor, hits: list[Hit], reads: Reads, is_same: Callable[[Hit], bool]) -> list[Hit]:
    """The hits that are neither a known twin nor a twin that moved or was renamed, likeliest first.

    Here and for files, a tie goes to the twin: a missed change is the worse error.
    """
    twins, origin = set(anchor.twins), (anchor.path, anchor.symbol, anchor.signature)
    new = [hit for hit in hits if (hit[0], hit[1].name, hit[1].signature) not in twins]
    present = {(path, symbol.name) for path, symbol in hits}
    for twin in dict.fromkeys(anchor.twins):
        namesakes = [hit for hit in new if hit[1].own_name == twin[1].rpartition(".")[2]]
        strangers = [hit for hit in new if hit[1].own_name != anchor.own_name and hit[0] != anchor.path]
        claimed = namesakes or ([] if twin[0] == anchor.path and anchor.alone else strangers)
        claimed = [hit for hit in claimed if _kinship(hit, twin) >= _kinship(hit, origin)]
        if claimed and twin[:2] not in present and not _still_there(twin, reads):
            claimed = [_heir(claimed, twin, origin, is_same)] if namesakes else claimed
            new = [hit for hit in new if hit not in claimed]
    return sorted(new, key=lambda hit: _kinship(hit, origin), reverse=True)


def without_twin_files(anchor: Anchor, paths: list[str], reads: Reads) -> list[str]:
    """The files that neither held a twin nor may be one that did under a new name, likeliest first."""
    twins = {twin[0] for twin in anchor.twins}
    lost = [path for path in sorted(twins) if reads.bound_code(path) is None]
    nearness = {path: _closeness(path, anchor.path) for path in paths if path not in twins}
    new = [path for path in nearness if all(_closeness(path, twin) < nearness[path] for twin in lost)]
    return sorted(new, key=nearness.__getitem__, reverse=True)


def _heir(namesakes: list[Hit], twin: Twin, origin: Twin, is_same: Callable[[Hit], bool]) -> Hit:
    """What a lost twin became. Where names don't tell, the unchanged one, which leaves any change to the region."""
    from rapidfuzz.fuzz import ratio

    def claim(hit: Hit) -> tuple[object, ...]:
        path, name = hit[0], hit[1].name
        lead = ratio(path, twin[0]) - ratio(path, origin[0]) + ratio(name, twin[1]) - ratio(name, origin[1])
        return int(lead / CLEAR_RESEMBLANCE), is_same(hit), lead

    best = max(_kinship(hit, twin) for hit in namesakes)
    tied = [hit for hit in namesakes if _kinship(hit, twin) == best]
    return max(tied, key=claim) if len(tied) > 1 else tied[0]


def _closeness(path: str, other: str) -> tuple[int, int]:
    """How many folders and names two paths share, at their ends and at their starts."""
    first, second = path.split("/"), other.split("/")
    return common_prefix_length(first[::-1], second[::-1]), common_prefix_length(first, second)


def _kinship(hit: Hit, origin: Twin) -> tuple[object, ...]:
    path, symbol = hit
    same_own_name = symbol.own_name == origin[1].rpartition(".")[2]
    return same_own_name, symbol.signature == origin[2], symbol.name == origin[1], _closeness(path, origin[0])


def _still_there(twin: Twin, reads: Reads) -> bool:
    code = reads.bound_code(twin[0])
    return bool(code and code.symbols_named(twin[1]))
