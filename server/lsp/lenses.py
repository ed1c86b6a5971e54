"""Code lenses: one per region, and one per decision in a source document."""

from lsprotocol import types

from bicameral.server.lsp.markup import title
from bicameral.server.lsp.session import Session
from bicameral.server.workspace.status.reports import Report
from bicameral.server.workspace.unsaved.markers import brief

MOST_SCOPE_LENSES = 3
_SIGNS = {"reflected": "✓", "drifted": "⚠", "pending": "○", "gap": "?", "ungrounded": "◌", "superseded": "×"}


async def code_lenses(session: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    uri = params.text_document.uri
    viewed = await session.view(uri) if session.settings.code_lens else None
    if viewed is None:
        return []
    _, path, scene = viewed
    lenses = []

    def add(line: int, label: str, command: str, **argument: str) -> None:
        start = types.Position(line - 1, 0)
        lenses.append(
            types.CodeLens(types.Range(start, start), types.Command(title(label), command, arguments=[argument]))
        )

    live = [report for report in scene.snapshot.reports_for(path) if report.decision.is_live]
    for report in [each for each in live if each.has_in_scope(path)][:MOST_SCOPE_LENSES]:
        add(1, f"in scope · {_summary(report)}", "bicameral.showActions", decision_id=report.decision.id, uri=uri)
    for report in live:
        for region in report.regions:
            if region.path == path and not region.is_removed:
                status = "gap" if report.status == "gap" else region.status
                label = f"{_SIGNS[status]} {status} · {_summary(report)}"
                add(
                    region.start_line,
                    label,
                    "bicameral.showActions",
                    decision_id=report.decision.id,
                    region_id=region.id,
                    uri=uri,
                )
    for decision, span in scene.stated_in(path):
        report = scene.snapshot.report(decision)
        places = [region.label for region in report.regions if not region.is_removed]
        label = f"{_SIGNS[report.status]} {report.status} · {', '.join(places[:2]) or _summary(report)}"
        command = "bicameral.openCode" if places else "bicameral.showActions"
        add(span.start_line, label, command, decision_id=decision.id, uri=uri)
    for candidate, span in scene.candidates_in(path):
        accept = f"Accept as a decision: {brief(candidate.text, 70)}"
        add(span.start_line, accept, "bicameral.acceptCandidate", candidate_id=candidate.id, uri=uri)
        add(span.start_line, "Dismiss", "bicameral.dismissCandidate", candidate_id=candidate.id, uri=uri)
    return sorted(lenses, key=lambda lens: lens.range.start.line)


def _summary(report: Report) -> str:
    decision = report.decision
    return brief(f"{decision.text} {decision.answer_text}", 90) + " · ratified" * bool(decision.signoff)
