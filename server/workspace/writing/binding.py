"""Binding decisions to code. A binding is resolved when it is made, and no rebinding clears drift."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from bicameral.ledger import ids
from bicameral.ledger.events import Json
from bicameral.ledger.model import Binding, Decision, Region, Rule, Scope
from bicameral.locator.fingerprint.helpers import Reach
from bicameral.locator.following.anchor import Anchor
from bicameral.locator.following.anchoring import anchor_at
from bicameral.locator.following.place import Place
from bicameral.locator.following.requests import RegionRequest, find_place
from bicameral.locator.scopes import in_scope, is_glob
from bicameral.server.workspace.errors import UnknownRegion, WorkspaceError
from bicameral.server.workspace.status.location import anchor_of
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.status.untouched import note_of_files
from bicameral.server.workspace.writing.bare_names import bare_name, with_path
from bicameral.server.workspace.writing.batch import Batch


def bind(batch: Batch, decision_id: str, request: RegionRequest) -> str:
    """Bind by hand, and return the binding's id. The request's path is from the root, or absolute."""
    decision = batch.find(decision_id)
    target = resolve_by_hand(batch.snapshot, request)
    known = _binding_at(batch.snapshot, decision, target)
    if known and known.removal is None and not known.predecessor:
        return known.id
    return _emit_bound(batch, decision, known, target)


def bind_unless_removed(batch: Batch, decision_id: str, request: RegionRequest, stated_in: str = "") -> str:
    """Bind what a source names, and return the binding's id. Reading it again undoes no person's unbinding.

    `stated_in` is a source that lists its bindings, and so can drop one and list it again.
    """
    decision = batch.find(decision_id)
    asked = (batch.snapshot.checkout.relative(request.path), request.symbol)
    standing = [each for each in decision.bindings.values() if not (each.removal and "stated_in" in each.removal.data)]
    # It may have been renamed since this source was first read.
    for binding in (each for each in standing if not isinstance(each, Rule)):
        first = anchor_of(binding.placements[0])
        same_spot = first.lines == request[2:] or (request.symbol and not first.signature)
        if same_spot and (first.path, "" if first.kind == "lines" else first.symbol) == asked:
            return binding.id
    target = _resolve(batch.snapshot, request)
    known = _binding_at(batch.snapshot, decision, target)
    if known in standing or (isinstance(target, Place) and (target.code.path, target.name) in decision.dismissed):
        return known.id if known else ""
    return _emit_bound(batch, decision, known, target, stated_in)


def rebind(batch: Batch, decision_id: str, region_id: str, request: RegionRequest) -> str:
    """Say where a lost region is now. It keeps its verdicts, so it stays drifted unless this is the verified code."""
    decision = batch.find(decision_id)
    [region] = find_bindings(batch.snapshot, decision, region_id)
    target = resolve_by_hand(batch.snapshot, request)
    if not (isinstance(target, Place) and isinstance(region, Region)):
        raise WorkspaceError(
            "A scope can't take a region's place, nor a region a scope's. Unbind one and bind the other."
        )
    data, left = placement(batch.snapshot, target), batch.snapshot.locations.place_of(region)
    if left and left.symbol and (left.code.path, left.symbol) != (target.code.path, target.symbol):
        # The code that it leaves is still there, and must not be taken for it if the new code is removed.
        data["anchor"].setdefault("twins", []).append([left.code.path, left.name, left.symbol.signature])
    batch.emit("bound", decision.id, {"region_id": region.id, **data})
    return region.id


def keep_for_successor(batch: Batch, decision_id: str) -> None:
    """Bind its successor in its own right to what it took over, which would go when this decision is purged."""
    snapshot, decision = batch.snapshot, batch.snapshot.ledger.get(decision_id)
    successor = snapshot.ledger.get(decision.superseded_by or "") if decision else None
    if decision is None or successor is None or decision.id != decision_id:
        return
    for scope in successor.scopes:
        if scope.predecessor == decision.id:
            _emit_bound(batch, successor, scope, scope.path)
    for report in snapshot.report(successor).regions:
        if report.region.predecessor == decision.id and (place := snapshot.place_of(report)):
            _emit_bound(batch, successor, report.region, place)


def unbind(batch: Batch, decision_id: str, region: str) -> str:
    decision = batch.find(decision_id)
    for each in find_bindings(batch.snapshot, decision, region):
        batch.emit("unbound", decision.id, {"region_id": each.id})
    return decision.id


def dismiss_suggestion(batch: Batch, decision_id: str, request: RegionRequest) -> None:
    decision = batch.find(decision_id)
    place = (batch.snapshot.checkout.relative(request.path), request.symbol)
    if place not in decision.inherited_suggestions:
        found = find_place(request._replace(path=place[0]), batch.snapshot.view)
        place = (found.code.path, found.name)
    if place not in decision.dismissed:
        batch.emit("dismissed", decision.id, {"path": place[0], "symbol": place[1]})


def rule_out_code(batch: Batch, decision_id: str) -> str:
    """No code carries it out, so none is suggested or asked for until someone binds some."""
    decision = batch.find(decision_id)
    if decision.regions:
        bound = ", ".join(each.label for each in batch.report(decision.id).regions)
        raise WorkspaceError(f"{decision.id} is bound to {bound}. Unbind that first.")
    if decision.no_code is None:
        batch.emit("dismissed", decision.id, {"path": "", "symbol": "", "no_code": True})
    return decision.id


def resolve_by_hand(snapshot: Snapshot, request: RegionRequest) -> Place | str:
    """A place, or a scope's glob. Unlike a source, a person may give a symbol's name alone."""
    return _resolve(snapshot, with_path(snapshot, request))


def find_bindings(snapshot: Snapshot, decision: Decision, wanted: str) -> Sequence[Binding]:
    """Those that a region id, or a region as a user writes it, names: where it is now or where it was."""
    # An agent's removal stays open to a person's confirmation.
    bindings = [each for each in decision.bindings.values() if each.removal is None or each.removal.by_agent]
    found: Sequence[Binding] = [
        each for each in bindings if each.id == wanted or (len(wanted) > 3 and each.id.startswith(wanted))
    ]
    if not found and not re.fullmatch(r"r-\w*", wanted) and wanted.strip():
        request = RegionRequest.parse(wanted, snapshot.checkout.root)
        request = request._replace(path=snapshot.checkout.relative(request.path))
        found = [
            each for each in bindings if isinstance(each, Scope) and each.path in (request.path, f"{request.path}/**")
        ]
        regions = (snapshot.region_report(decision, each) for each in bindings if isinstance(each, Region))
        found = found or _matching(regions, request)
        if not found and (name := bare_name(request)):
            named = [each for each in bindings if f".{each.symbol}".endswith(f".{name}")]
            found = named if len(named) == 1 else []
    if not found:
        report = snapshot.report(decision)
        bound = ", ".join([*report.labels, *(f"the rule {each.id} ({each.label})" for each in report.rules)])
        raise UnknownRegion(f"{decision.id} is not bound to {wanted}. It is bound to {bound or 'nothing'}.")
    return found


def placement(snapshot: Snapshot, place: Place, capture: Json | None = None) -> Json:
    """The anchor and capture that a binding stores, or a verdict, which brings a fuller capture."""
    capture = capture or Reach(place.capture).outline_json()
    anchor = dated(anchor_at(place, snapshot.view, snapshot.codebase.search), snapshot)
    data = {"anchor": anchor, "capture": capture, **note_of_files(place)}
    return without_private_text(data) if snapshot.is_team else data


def dated(anchor: Anchor, snapshot: Snapshot) -> Json:
    """As an event stores it, with the commit and branch that are in view."""
    return anchor._replace(commit=snapshot.commit or "", branch=snapshot.branch).to_json()


def without_private_text(data: Json) -> Json:
    """An event's data as it may be shared: of a git-ignored file, only the fingerprint."""
    if not data.get("anchor", {}).get("ignored") or "capture" not in data:
        return data
    return data | {
        "capture": {
            name: value for name, value in data["capture"].items() if name in ("rules", "fingerprint", "content_hash")
        }
    }


def _resolve(snapshot: Snapshot, request: RegionRequest) -> Place | str:
    """A place, or a scope's glob."""
    path, view = snapshot.checkout.relative(request.path), snapshot.view
    if not request.path.strip():
        raise WorkspaceError("A region needs a path, as in shop/login.py:allow_login.")
    is_folder = (snapshot.checkout.root / path).is_dir()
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


def _binding_at(snapshot: Snapshot, decision: Decision, target: Place | str) -> Binding | None:
    for each in sorted(decision.bindings.values(), key=lambda each: each.removal is not None):
        if isinstance(each, Scope) and each.path == target:
            return each
        if isinstance(each, Region) and isinstance(target, Place) and each.kind == target.kind:
            wanted = (target.code.path, target.name, target.capture.start_line, target.capture.end_line)
            if snapshot.locations.of(each)[:4] == wanted:
                return each
    return None


def _new_binding_id(decision: Decision, target: Place | str) -> str:
    """The same for two teammates who bind the same code."""
    if isinstance(target, str):
        identity = [target]
    elif target.symbol and target.kind != "lines":
        identity = [target.code.path, target.name, target.symbol.signature]
    else:
        identity = [target.code.path, target.name, target.kind, target.capture.fingerprint]
    candidates = (ids.region_id(*identity, *["again"] * attempt) for attempt in count())
    return next(each for each in candidates if each not in decision.bindings)


def _emit_bound(
    batch: Batch, decision: Decision, known: Binding | None, target: Place | str, stated_in: str = ""
) -> str:
    region_id = known.id if known else _new_binding_id(decision, target)
    data = (
        placement(batch.snapshot, target)
        if isinstance(target, Place)
        else {"anchor": Anchor(Scope.KIND, target).to_json()}
    )
    origin = {"stated_in": stated_in} if stated_in else {}
    batch.emit("bound", decision.id, {"region_id": region_id, **data, **origin})
    return region_id


def _matching(reports: Iterable[RegionReport], request: RegionRequest) -> list[Region]:
    def is_named(report: RegionReport) -> bool:
        places: list[RegionReport | Anchor] = [report, *map(anchor_of, report.region.placements)]
        ending = f".{request.symbol}" if request.symbol else ""
        return any(each.path == request.path and f".{each.symbol}".endswith(ending) for each in places)

    found = list(filter(is_named, reports))
    if request.start_line:
        lines = request[2:]
        exact = [each for each in found if lines in (each.lines, anchor_of(each.region.placements[-1]).lines)]
        found = exact or [each for each in found if each.lines[0] <= lines[0] <= lines[1] <= each.lines[1]]
    elif request.symbol:
        found = [each for each in found if each.region.kind != "lines"] or found
    else:
        found = [each for each in found if each.region.kind == "file"] or found
    return [report.region for report in found]
