"""Decisions that arrive unasked: with a prompt, and with the first read or edit of a file."""

from collections.abc import Sequence

from bicameral.ledger.status import STATUSES_BY_URGENCY
from bicameral.server.guard.events import Response
from bicameral.server.guard.ledger_rules.wording import decision_list
from bicameral.server.guard.run import Run
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.unsaved.edit_drift import note_where_code_is
from bicameral.server.workspace.workspace import Workspace

_MAX_TOPIC_CHARACTERS = 4000


def for_prompt(run: Run, workspace: Workspace) -> Response:
    # Ranking is too slow to import for an edit check.
    from bicameral.server.workspace.finding.preflight import preflight_without_index

    snapshot = workspace.snapshot()
    note_where_code_is(snapshot)
    found = preflight_without_index(snapshot, run.event.text[:_MAX_TOPIC_CHARACTERS])
    heading = "Bicameral: the team's decisions that bear on this request. Keep to them, or tell the user why not."
    listing = decision_list(heading, [each.report for each in found.decisions])
    conflicts = [f"These disagree, so ask the user: {' '.join(each.message.split())}" for each in found.divergences[:3]]
    return Response(context="\n".join([listing, *conflicts]))


def for_files(run: Run, near: Snapshot, paths: Sequence[str]) -> Response:
    by_id = {report.decision.id: report for path in paths for report in near.reports_for(path)}
    reports = sorted(
        (report for report in by_id.values() if report.decision.is_live),
        key=lambda report: (not report.regions, not report.decision.signoff, STATUSES_BY_URGENCY.index(report.status)),
    )
    concerned = [path for path in paths if any(report.concerns(path) for report in reports)]
    with run.changing_session() as session:
        shown = session.shown_paths.setdefault(run.event.agent, [])
        if set(concerned) <= set(shown):
            return Response()
        shown += concerned
    heading = f"Bicameral: the team's decisions about {', '.join(concerned)}. Keep to them, or tell the user why not."
    return Response(context=decision_list(heading, reports))
