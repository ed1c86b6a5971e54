"""Binding decisions to code. A binding is resolved when it is made, and no rebinding clears drift."""

from itertools import count

from bicameral.ledger import ids
from bicameral.ledger.events import Json
from bicameral.ledger.model import Decision, Region
from bicameral.locator.following.anchor import Anchor
from bicameral.locator.following.anchoring import anchor_at
from bicameral.locator.following.place import Place
from bicameral.locator.following.requests import RegionRequest, find_place
from bicameral.locator.scopes import in_scope, is_glob
from bicameral.server.workspace.errors import UnknownRegion, WorkspaceError
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.status.witness import witness_of
from bicameral.server.workspace.writing.batch import Batch


def bind(batch: Batch, decision_id: str, request: RegionRequest) -> str:
    """Bind by hand, and return the region's id. The request's path is from the root, or absolute."""
    decision = batch.find(decision_id)
    target = _resolve(batch.snapshot, request)
    region = _region_at(batch.snapshot, decision, target)
    if region and region.removal is None:
        return region.id
    return _emit_bound(batch, decision, region.id if region else _new_region_id(decision, target), target)


def bind_unless_removed(batch: Batch, decision_id: str, request: RegionRequest) -> None:
    """Bind what a source names. Reading the source again doesn't undo an unbinding or a `not_relevant`."""
    decision = batch.find(decision_id)
    asked = [batch.workspace.relative(request.path), request.symbol]
    # It may have been renamed since this source was first read.
    for region in decision.all_regions.values():
        first = region.placements[0].data["anchor"]
        same_spot = first.get("lines") == list(request[2:]) or (request.symbol and not first.get("signature"))
        if same_spot and [first["path"], first.get("symbol", "") * (first["kind"] != "lines")] == asked:
            return
    target = _resolve(batch.snapshot, request)
    dismissed = isinstance(target, Place) and (target.code.path, target.name) in decision.dismissed
    if not dismissed and _region_at(batch.snapshot, decision, target) is None:
        _emit_bound(batch, decision, _new_region_id(decision, target), target)


def rebind(batch: Batch, decision_id: str, region_id: str, request: RegionRequest) -> str:
    """Say where a lost region is now. It keeps its verdicts, so it stays drifted unless this is the verified code."""
    decision = batch.find(decision_id)
    [region] = find_regions(batch.snapshot, decision, region_id)
    target = _resolve(batch.snapshot, request)
    if isinstance(target, str) or region.anchor["kind"] == "scope":
        raise WorkspaceError(
            "A scope can't take a region's place, nor a region a scope's. Unbind one and bind the other."
        )
    data, left = placement(batch.snapshot, target), batch.snapshot.region_report(decision, region).place
    if left and left.symbol and (left.code.path, left.symbol) != (target.code.path, target.symbol):
        # The code that it leaves is still there, and must not be taken for it if the new code is removed.
        data["anchor"].setdefault("twins", []).append([left.code.path, left.name, left.symbol.signature])
    batch.emit("bound", decision.id, {"region_id": region.id, **data})
    return region.id


def unbind(batch: Batch, decision_id: str, region: str) -> str:
    decision = batch.find(decision_id)
    for each in find_regions(batch.snapshot, decision, region):
        batch.emit("unbound", decision.id, {"region_id": each.id})
    return decision.id


def dismiss_suggestion(batch: Batch, decision_id: str, request: RegionRequest) -> None:
    decision = batch.find(decision_id)
    place = (batch.workspace.relative(request.path), request.symbol)
    if place not in decision.inherited_suggestions:
        found = find_place(request._replace(path=place[0]), batch.snapshot.view)
        place = (found.code.path, found.name)
    if place not in decision.dismissed:
        batch.emit("dismissed", decision.id, {"path": place[0], "symbol": place[1]})


def find_regions(snapshot: Snapshot, decision: Decision, wanted: str) -> list[Region]:
    """The bindings that a region id, or a region as a user writes it, names: where it is now or where it was."""
    # An agent's removal stays open to a person's confirmation.
    regions = [each for each in decision.all_regions.values() if each.removal is None or each.removal.by_agent]
    found = [each for each in regions if each.id == wanted or (len(wanted) > 3 and each.id.startswith(wanted))]
    if not found and not wanted.startswith("r-") and wanted.strip():
        request = RegionRequest.parse(wanted, snapshot.workspace.root)
        request = request._replace(path=snapshot.workspace.relative(request.path))
        found = [each for each in regions if each.anchor["path"] in (request.path, f"{request.path}/**")]
        found = [each for each in found if each.anchor["kind"] == "scope"]
        found = found or _matching(
            [snapshot.region_report(decision, each) for each in regions if _is_code(each)], request
        )
    if not found:
        report = snapshot.report(decision)
        bound = ", ".join([*(each.label for each in report.regions), *(each.anchor["path"] for each in report.scopes)])
        raise UnknownRegion(f"{decision.id} is not bound to {wanted}. It is bound to {bound or 'nothing'}.")
    return found


def placement(snapshot: Snapshot, place: Place) -> Json:
    """The anchor and capture that a binding or verdict stores."""
    anchor = anchor_at(place, snapshot.view, snapshot.moment.search)
    anchor = anchor._replace(commit=snapshot.commit or "", branch=snapshot.branch)
    data = {"anchor": anchor.to_json(), "capture": place.capture.to_json(), **witness_of(place)}
    return without_private_text(data) if snapshot.is_team else data


def without_private_text(data: Json) -> Json:
    """An event's data as it may be shared: of a git-ignored file, only the fingerprint."""
    if not data.get("anchor", {}).get("ignored") or "capture" not in data:
        return data
    return data | {
        "capture": {name: value for name, value in data["capture"].items() if name in ("rules", "fingerprint")}
    }


def _resolve(snapshot: Snapshot, request: RegionRequest) -> Place | str:
    """A place, or a scope's glob."""
    path, view = snapshot.workspace.relative(request.path), snapshot.view
    if not request.path.strip():
        raise WorkspaceError("A region needs a path, as in shop/login.py:allow_login.")
    is_folder = (snapshot.workspace.root / path).is_dir()
    if not is_folder and (not is_glob(path) or view.code(path)):
        return find_place(request._replace(path=path), view)
    if request.symbol or request.start_line:
        raise WorkspaceError(
            f"{path} is not a file, so it has no symbols or lines. Name a file, or give the path alone."
        )
    glob = f"{path}/**".removeprefix("./") if is_folder else path
    if not any(in_scope(glob, each) for each in view.listing.paths):
        raise WorkspaceError(f"The scope {glob} matches no file. Paths start at the repository's root.")
    return glob


def _region_at(snapshot: Snapshot, decision: Decision, target: Place | str) -> Region | None:
    for region in sorted(decision.all_regions.values(), key=lambda each: each.removal is not None):
        if isinstance(target, str):
            if not _is_code(region) and region.anchor["path"] == target:
                return region
        elif region.anchor["kind"] == target.kind:
            seen = snapshot.sighting(decision, region, snapshot.view)
            if seen[:4] == (target.code.path, target.name, target.capture.start_line, target.capture.end_line):
                return region
    return None


def _new_region_id(decision: Decision, target: Place | str) -> str:
    """The same for two teammates who bind the same code."""
    if isinstance(target, str):
        identity = [target]
    elif target.symbol and target.kind != "lines":
        identity = [target.code.path, target.name, target.symbol.signature]
    else:
        identity = [target.code.path, target.name, target.kind, target.capture.fingerprint]
    candidates = (ids.region_id(*identity, *["again"] * attempt) for attempt in count())
    return next(each for each in candidates if each not in decision.all_regions)


def _emit_bound(batch: Batch, decision: Decision, region_id: str, target: Place | str) -> str:
    data = (
        {"anchor": Anchor("scope", target).to_json()} if isinstance(target, str) else placement(batch.snapshot, target)
    )
    batch.emit("bound", decision.id, {"region_id": region_id, **data})
    return region_id


def _matching(reports: list[RegionReport], request: RegionRequest) -> list[Region]:
    def named(report: RegionReport) -> bool:
        places = [(report.path, report.symbol)]
        places += [
            (each.data["anchor"]["path"], each.data["anchor"].get("symbol", "")) for each in report.region.placements
        ]
        return any(
            path == request.path and f".{name}".endswith(f".{request.symbol}" * bool(request.symbol))
            for path, name in places
        )

    found = [report for report in reports if named(report)]
    if request.start_line:
        lines = list(request[2:])
        exact = [each for each in found if lines in ([each.start_line, each.end_line], each.region.anchor.get("lines"))]
        found = exact or [each for each in found if each.start_line <= lines[0] <= lines[1] <= each.end_line]
    elif request.symbol:
        found = [each for each in found if each.kind != "lines"] or found
    else:
        found = [each for each in found if each.kind == "file"] or found
    return [report.region for report in found]


def _is_code(region: Region) -> bool:
    return bool(region.anchor["kind"] != "scope")
