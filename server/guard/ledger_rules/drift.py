"""Drift that the agent is about to cause, has caused, or would finish on."""

from collections.abc import Sequence

from bicameral.server.guard import policy
from bicameral.server.guard.changes import Change
from bicameral.server.guard.events import Response
from bicameral.server.guard.ledger_rules.wording import drift_list
from bicameral.server.guard.policy import Ruling
from bicameral.server.guard.run import Run, interruption
from bicameral.server.workspace.status.evidence import what_changed
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.unsaved.edit_drift import drift_if_written, drift_since, note_where_code_is
from bicameral.server.workspace.workspace import Workspace

_ADVICE = "Keep to the decision, or tell the user that it has to change."


def before_edit(run: Run, near: Snapshot, proposed: Change) -> Response:
    found = drift_if_written(near, {proposed.path: proposed.after or ""})
    if not found:
        return Response()
    found.sort(key=lambda drift: not drift.breaks_ratified_decision)
    regions = [drift.after for drift in found]
    ruling = Ruling("warn", "a decision would drift")
    if found[0].breaks_ratified_decision and (run.settings.guided or near.workspace.settings.guided):
        ruling = run.unless_headless(Ruling("confirm", "a ratified decision would drift"))
    _record(run, f"edit {proposed.path}", ruling, regions)
    message = f"this edit departs from what the team decided.\n{drift_list(regions)}"
    if ruling.action != "warn":
        return interruption(ruling, message)
    with run.changing_session() as session:
        session.announced_drift = [*session.announced_drift, *map(_sighting_key, regions)][-200:]
    return Response("warn", f"Bicameral: {message}\n{_ADVICE}")


def after_changes(run: Run, near: Snapshot, changes: Sequence[Change]) -> Response:
    caused = [drift.after for drift in drift_since(near, {change.path: change.before or "" for change in changes})]
    if any(each.path != each.region.anchor["path"] for report in near.reports() for each in report.regions):
        note_where_code_is(near.workspace.snapshot())
    if not caused:
        return Response()
    with run.changing_session() as session:
        session.caused_drift |= {_binding_key(region): region.region.anchor["path"] for region in caused}
        news = [region for region in caused if _sighting_key(region) not in session.announced_drift]
    if not news:
        return Response()
    _record(run, "edit " + ", ".join(change.path for change in changes), Ruling("warn", "a decision drifted"), news)
    return Response(
        "warn", f"Bicameral: that change departs from what the team decided.\n{drift_list(news)}\n{_ADVICE}"
    )


def at_finish(run: Run, workspace: Workspace) -> Response:
    session = run.session()
    near = workspace.snapshot_near(sorted(set(session.caused_drift.values())))
    drifted = (region for report in near.reports() for region in report.regions_with("drifted"))
    left = [region for region in drifted if _binding_key(region) in session.caused_drift]
    if not left:
        return Response()
    ruling = policy.within_follow_ups(Ruling("follow_up", "this run caused drift"), session.follow_ups)
    _record(run, f"finish: {run.event.text}", ruling, left)
    if ruling.action == "warn":
        return Response("warn", notice=f"Bicameral: the agent finished with drift that it caused.\n{drift_list(left)}")
    advice = (
        "Restore the decided behaviour. If the code still complies, give that verdict with `bicameral resolve`. "
        "If the decision has to change, tell the user plainly: that is their call."
    )
    return Response("follow_up", f"Bicameral: before you finish, this run left drift.\n{drift_list(left)}\n{advice}")


def _record(run: Run, subject: str, ruling: Ruling, regions: Sequence[RegionReport]) -> None:
    reasons = [
        f"{each.decision.id} ({each.decision.text}) at {each.label}: {what_changed(each)}" for each in regions[:10]
    ]
    run.record("ledger", subject, ruling, reasons)


def _binding_key(region: RegionReport) -> str:
    return f"{region.decision.id} {region.id}"


def _sighting_key(region: RegionReport) -> str:
    return f"{_binding_key(region)} {region.content_hash}"
