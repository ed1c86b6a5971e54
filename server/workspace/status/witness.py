"""A binding or verdict notes the files that its fingerprint was made from. While they are the same, so is it.

This spares a fresh clone from parsing what nobody has touched. It is only a short cut to the same answer.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bicameral.ledger import ids
from bicameral.ledger.events import Json
from bicameral.ledger.model import Region
from bicameral.locator.fingerprint import stored
from bicameral.locator.reads import EVERYTHING, answers_to
from bicameral.locator.views import View

if TYPE_CHECKING:
    from bicameral.locator.following.place import Place

MOST_READS = 100

Witnessed = tuple[str, str, int, int, Sequence[int], str, bool, list[str], dict[str, str]]  # a sighting's fields


def witness_of(place: "Place") -> Json:
    """The event's `witness` field, for a place that its path and name alone lead back to."""
    seen, view, symbol = place.reads.seen, place.reads.view, place.symbol
    if symbol is None or place.kind == "lines" or place.capture.broken or EVERYTHING in seen or len(seen) > MOST_READS:
        return {}
    namesakes = [each for each in place.code.symbols_named(symbol.name) if each.signature == symbol.signature]
    # Not even a digest of a git-ignored file may reach a shared event.
    is_private = any(answer and not read.startswith("/") and view.is_ignored(read) for read, answer in seen.items())
    if is_private or len(namesakes) > 1:
        return {}
    return {"witness": {"reads": "\n".join(seen), "digest": _digest(seen), "head": list(symbol.name_span)}}


def still_as_witnessed(region: Region, view: View) -> Witnessed | None:
    newest = region.placements[-1]
    witness, anchor, capture = newest.data.get("witness"), region.anchor, newest.data.get("capture", {})
    captures = [capture, *(verdict.capture for verdict in region.verdicts)]
    if not witness or any(each.get("rules") != stored.RULES_VERSION for each in captures):
        return None
    seen = answers_to(witness["reads"].split("\n")[:MOST_READS], view)
    lines, fingerprint = anchor.get("lines", ()), capture.get("fingerprint")
    is_well_formed = (len(lines), len(witness["head"]), type(fingerprint)) == (2, 4, str) and seen.get(anchor["path"])
    # Only a verdict says which earlier verdicts were on the same code.
    if not is_well_formed or _digest(seen) != witness["digest"] or (region.verdicts and newest.type != "judged"):
        return None
    named = {newest.id, *newest.data.get("replaces", ())}
    others = [each for each in region.verdicts if each.event.id not in named]
    if any(each.capture.get("fingerprint") == fingerprint for each in others):
        return None
    verdicts = [each.event.id for each in region.verdicts if each.event.id in named]
    symbol = anchor.get("symbol", "")
    return anchor["path"], symbol, lines[0], lines[1], witness["head"], fingerprint, False, verdicts, seen


def _digest(seen: dict[str, str]) -> str:
    return ids.digest(24, *seen, *seen.values())
