"""Telling code that moved from a twin: code that looked the same all along."""

from collections.abc import Callable

from bicameral.locator.following.anchor import Address, Anchor
from bicameral.locator.model import SymbolAt
from bicameral.locator.reads import Reads
from bicameral.locator.sequences import common_prefix_length

CLEAR_RESEMBLANCE = 15  # points of 100, by which a new name is more like one old name than the other


def without_twins(
    anchor: Anchor, hits: list[SymbolAt], reads: Reads, is_same: Callable[[SymbolAt], bool]
) -> list[SymbolAt]:
    """The hits that are neither a known twin nor a twin that moved or was renamed, likeliest first.

    Say the region `eu/tax.py:rate` had the twin `us/tax.py:rate`, and both are gone. A hit in `us/taxes.py` is closer
    to the twin, so the twin claims that hit. A tie goes to the twin too, since a missed removal is the worse error.
    """
    twins, region = set(anchor.twins), anchor.address
    new = [hit for hit in hits if Address.of(*hit) not in twins]
    present = {(path, symbol.name) for path, symbol in hits}
    for twin in dict.fromkeys(anchor.twins):
        # A lost twin claims one hit that kept its name. Failing that, any hit under a new name may be the twin.
        namesakes = [hit for hit in new if hit.symbol.own_name == twin.own_name]
        renamed = [hit for hit in new if hit.symbol.own_name != anchor.own_name and hit.path != anchor.path]
        had_other_code = twin.path == anchor.path and anchor.alone
        claimed = namesakes or ([] if had_other_code else renamed)
        claimed = [hit for hit in claimed if _kinship(hit, twin) >= _kinship(hit, region)]
        if claimed and (twin.path, twin.symbol) not in present and not _still_there(twin, reads):
            claimed = [_what_twin_became(claimed, twin, region, is_same)] if namesakes else claimed
            new = [hit for hit in new if hit not in claimed]
    return sorted(new, key=lambda hit: _kinship(hit, region), reverse=True)


def without_twin_files(anchor: Anchor, paths: list[str], reads: Reads) -> list[str]:
    """The paths that held no twin, and are closer to the region's path than to any lost twin's, likeliest first."""
    twins = {twin.path for twin in anchor.twins}
    lost = [path for path in sorted(twins) if reads.bound_code(path) is None]
    nearness = {path: _closeness(path, anchor.path) for path in paths if path not in twins}
    new = [path for path in nearness if all(_closeness(path, twin) < nearness[path] for twin in lost)]
    return sorted(new, key=nearness.__getitem__, reverse=True)


def _what_twin_became(
    namesakes: list[SymbolAt], twin: Address, region: Address, is_same: Callable[[SymbolAt], bool]
) -> SymbolAt:
    """Kinship decides, then spelling: a twin in `us.py` became the hit in `us_tax.py`, not the one in `eu_tax.py`.

    Where neither tells, the twin takes the unchanged hit. That leaves the changed hit to the region, which drifts.
    """
    from rapidfuzz.fuzz import ratio

    def claim(hit: SymbolAt) -> tuple[object, ...]:
        path, name = hit.path, hit.symbol.name
        lead = ratio(path, twin.path) - ratio(path, region.path) + ratio(name, twin.symbol) - ratio(name, region.symbol)
        return int(lead / CLEAR_RESEMBLANCE), is_same(hit), lead

    best = max(_kinship(hit, twin) for hit in namesakes)
    tied = [hit for hit in namesakes if _kinship(hit, twin) == best]
    return max(tied, key=claim) if len(tied) > 1 else tied[0]


def _closeness(path: str, other: str) -> tuple[int, int]:
    """How many parts two paths share at their ends, and at their starts: (2, 0) for `a/eu/tax.py` and `b/eu/tax.py`."""
    first, second = path.split("/"), other.split("/")
    return common_prefix_length(first[::-1], second[::-1]), common_prefix_length(first, second)


def _kinship(hit: SymbolAt, old: Address) -> tuple[object, ...]:
    """How like an old address a hit's is, as a key to compare by."""
    path, symbol = hit
    same_own_name = symbol.own_name == old.own_name
    return same_own_name, symbol.signature == old.signature, symbol.name == old.symbol, _closeness(path, old.path)


def _still_there(twin: Address, reads: Reads) -> bool:
    code = reads.bound_code(twin.path)
    return bool(code and code.symbols_named(twin.symbol))
