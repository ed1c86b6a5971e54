"""A binding or verdict notes the files that its fingerprint was made from. While they are untouched, so is it.

This spares a fresh clone from parsing them. A verdict also notes the slice of those files that bears on its code,
where the language can cut one, so that edits elsewhere in them cost only a parse. Both are only short cuts to the same
answer. Events call the note `witness`.
"""

from sys import intern
from typing import TYPE_CHECKING

from bicameral.ledger import ids
from bicameral.ledger.abridged import at_hand, left_out_of
from bicameral.ledger.events import Json
from bicameral.ledger.model import Region
from bicameral.ledger.status import sole_approval, unreplaced
from bicameral.locator.fingerprint import stored
from bicameral.locator.following.anchor import Anchor
from bicameral.locator.languages import name_of_language
from bicameral.locator.reads import EVERYTHING, answers_to
from bicameral.locator.views import Buffers, View
from bicameral.server.workspace.status.location import Location, anchor_of

if TYPE_CHECKING:
    from bicameral.locator.following.place import Place

MOST_READS = 300  # past this, a note would be larger than most verdicts


def note_of_files(place: "Place") -> Json:
    """The event's field, for a place that its path and name alone lead back to."""
    seen, view, symbol = place.reads.seen, place.reads.view, place.symbol
    if symbol is None or place.kind == "lines" or place.capture.broken or EVERYTHING in seen or len(seen) > MOST_READS:
        return {}
    namesakes = [each for each in place.code.symbols_named(symbol.name) if each.signature == symbol.signature]
    # Not even a digest of a git-ignored file may reach a shared event.
    is_private = any(answer and not read.startswith("/") and view.is_ignored(read) for read, answer in seen.items())
    if is_private or len(namesakes) > 1:
        return {}
    return {"witness": {"reads": "\n".join(seen), "digest": _digest(seen), "head": list(symbol.name_span)}}


def with_note_of_slice(data: Json, view: View) -> Json:
    """A verdict's fields."""
    if not (note := data.get("witness")):
        return data
    seen, region = _answers(note, view), Anchor.from_json(data["anchor"]).address[:2]
    digest = _digest(seen) == note["digest"] and _digest_of_slice(seen, view, region, data["capture"])
    return data | {"witness": note | {"slice": digest}} if digest else data


def location_if_untouched(region: Region, view: View) -> Location | None:
    if not (note := region.placements[-1].data.get("witness")):
        return None
    seen = _answers(note, view)
    return _as_noted(region, seen) if _digest(seen) == note["digest"] else None


def location_if_slice_is_untouched(region: Region, view: View) -> Location | None:
    """Not for a buffer, where the long way also gives the extents that spare the next keystroke."""
    newest = region.placements[-1]
    note = newest.data.get("witness", {})
    if "slice" not in note or isinstance(view, Buffers) or not (location := _as_noted(region, _answers(note, view))):
        return None
    code = view.code(location.path)
    symbols = code.symbols_named(location.symbol) if code else ()
    digest = len(symbols) == 1 and _digest_of_slice(location.reads, view, location[:2], newest.capture)
    if not digest or digest != note["slice"]:
        return None
    return location._replace(start_line=symbols[0].start_line, end_line=symbols[0].end_line, head=symbols[0].name_span)


def _as_noted(region: Region, seen: dict[str, str]) -> Location | None:
    """The location at its newest note, with the present answers to its reads."""
    newest = region.placements[-1]
    note, capture, anchor = newest.data["witness"], newest.capture, anchor_of(newest)
    if capture.get("rules") != stored.RULES_VERSION:
        return None
    fingerprint = capture.get("content_hash", 0)
    if (len(anchor.lines), len(note["head"]), type(fingerprint)) != (2, 4, str) or not seen.get(anchor.path):
        return None
    # Only an approval says which earlier verdicts were on the same code, and leaves no changes to describe.
    verdicts = [each.event.id for each in sole_approval(region)]
    if region.verdicts and (verdicts[-1:] != [newest.id] or _may_be_contested(region)):
        return None
    start, end = anchor.lines
    approval = newest.id if region.verdicts else ""
    location = Location(anchor.path, anchor.symbol, start, end, note["head"], fingerprint, verdicts, seen)
    return location._replace(watched=stored.watched_in(capture), baseline=approval, compared=approval)


def _may_be_contested(region: Region) -> bool:
    """A violation may be on a version that differs harmlessly from the approved one. Only comparing them tells."""
    verdicts = region.verdicts
    return left_out_of(verdicts).has_violations or any(
        each.value == "drifted" for each in unreplaced(at_hand(verdicts))
    )


def _answers(note: Json, view: View) -> dict[str, str]:
    return answers_to(map(intern, note["reads"].split("\n")[:MOST_READS]), view)


def _digest_of_slice(seen: dict[str, str], view: View, region: tuple[str, str], capture: Json) -> str:
    """With every answer but the contents of the files that it is cut from. Empty if there is none."""
    name = name_of_language(region[0])
    paths = (read for read, answer in seen.items() if answer and read[0] != "/" and name_of_language(read) == name)
    files = {path: code for path in paths if (code := view.code(path)) and not view.is_ignored(path)}
    symbols = [region, *((path, symbol) for path, symbol in stored.watched_in(capture).helpers)]
    symbols += [use[:2] for use in stored.uses_in(capture)[:1]]
    # A view reads a file again once its parse is dropped, and the file may have been saved since.
    is_as_seen = all(view.digest(path) == seen[path] for path in files)
    language = is_as_seen and all(path in files for path, _ in symbols) and files[region[0]].language
    digest = language.slice_digest(files, symbols) if language else ""
    return digest and _digest(seen | dict.fromkeys(files, digest))


def _digest(seen: dict[str, str]) -> str:
    return ids.digest(24, *seen, *seen.values())
