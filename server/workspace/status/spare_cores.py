"""Locating many regions at once. What a worker finds goes into the cache, which checks it like any other location."""

from collections.abc import Sequence
from contextlib import closing, suppress
from copy import copy
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from bicameral.ledger.abridged import Abridged
from bicameral.ledger.model import Region
from bicameral.locator.checkout import Checkout
from bicameral.locator.code_cache import CacheLimits, CodeCache
from bicameral.locator.fingerprint.stored import Leniency
from bicameral.locator.git import Git
from bicameral.locator.views import WorkTree
from bicameral.server.workspace.local_files import LocalFiles
from bicameral.server.workspace.status.codebase import Codebase
from bicameral.server.workspace.status.location import Location
from bicameral.server.workspace.status.location_cache import LocationCache
from bicameral.server.workspace.status.locations import Locations
from bicameral.server.workspace.status.sweep_cache import SweepCaches
from bicameral.server.workspace.status.untouched import location_if_untouched

if TYPE_CHECKING:
    from bicameral.locator.index.store import Index

REGIONS_WORTH_A_WORKER = 300
_REGIONS_IN_A_TASK = 20
_SAMPLED_ONE_IN = 10


def locate_on_spare_cores(regions: Sequence[Region], locations: Locations) -> None:
    """Give them file by file. It does nothing unless many must be parsed."""
    if len(regions) < REGIONS_WORTH_A_WORKER or locations.view is not locations.codebase.work_tree:
        return
    unknown = _SAMPLED_ONE_IN * sum(_needs_parsing(each, locations) for each in regions[::_SAMPLED_ONE_IN])
    if unknown < REGIONS_WORTH_A_WORKER:
        return
    from bicameral.locator.workers import Workers, spare_cores

    # Where code was last seen may settle a tie, and a worker does not know it.
    keys = {each: key for each in regions if (key := locations.key_of(each)) not in locations.cache.last_seen}
    shared = [each for each in keys if not locations.cache.get(keys[each], locations.view)]
    tasks = [shared[start : start + _REGIONS_IN_A_TASK] for start in range(0, len(shared), _REGIONS_IN_A_TASK)]
    locate = partial(_locate, locations.codebase.checkout, locations.view.cache.limits, locations.ref)
    with closing(Workers(min(spare_cores(), unknown // REGIONS_WORTH_A_WORKER))) as workers:
        # They start from the far end, so that few files are parsed on both sides.
        offers = [
            workers.offer(locate, {_as_sent(each): locations.leniency_for(each) for each in task})
            for task in reversed(tasks)
        ]
        for task, offer in zip(tasks, reversed(offers), strict=True):
            found = None if offer.cancel() else offer.result()
            for region, location in zip(task, found or [None] * len(task), strict=True):
                if location:
                    locations.cache.put(keys[region], locations.view, location)
                else:
                    locations.of(region)


def _needs_parsing(region: Region, locations: Locations) -> bool:
    view = locations.view
    return not (locations.cache.get(locations.key_of(region), view) or location_if_untouched(region, view))


class _NotSent(Exception):
    """The answer needs an old verdict, which only the caller can read."""


class _PartAtHand(Abridged[Any]):
    def __reduce__(self) -> tuple[Any, ...]:
        return Abridged, (self.at_hand, self.left_out, _refuse_the_rest)


def _refuse_the_rest() -> NoReturn:
    raise _NotSent


def _as_sent(region: Region) -> Region:
    """Without the old verdicts that haven't been read, or a worker would cost more the older the ledger is."""
    sent = copy(region)
    if isinstance(placements := region.placements, Abridged):
        sent.placements = _PartAtHand(placements.at_hand, placements.left_out, _refuse_the_rest)
    if isinstance(verdicts := region.verdicts, Abridged):
        sent.verdicts = _PartAtHand(verdicts.at_hand, verdicts.left_out, _refuse_the_rest)
    return sent


def _locate(
    checkout: Checkout, limits: CacheLimits, ref: str, leniencies: dict[Region, Leniency]
) -> list[Location | None]:
    """Runs in a worker."""
    codebase = _codebase_of(checkout, limits)
    no_cache = LocationCache(None, codebase.work_tree.cache)
    locations = Locations(codebase, no_cache, leniencies.__getitem__, codebase.work_tree, ref)
    found: dict[Region, Location] = {}
    for region in leniencies:
        with suppress(_NotSent):
            found[region] = locations.of(region)
    return list(map(found.get, leniencies))


@cache
def _codebase_of(checkout: Checkout, limits: CacheLimits) -> Codebase:
    @cache
    def index() -> "Index":
        from bicameral.locator.index.store import Index

        return Index(Path(LocalFiles(checkout.project).index), checkout.root)

    return Codebase(WorkTree(checkout, CodeCache(limits)), Git(checkout), index, index, SweepCaches(None, None, None))
