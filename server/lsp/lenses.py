"""Code lenses: one per region, and one per decision in a source document."""

from lsprotocol import types

from bicameral.ledger.text import one_line
from bicameral.server.lsp.markup import title
from bicameral.server.lsp.session import Session
from bicameral.server.workspace.api.status import Report, bound_in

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

    live = [report for report in bound_in(scene.snapshot, [path]) if report.decision.is_live]
    live.sort(key=lambda report: not report.is_contradicted)
    for report in [each for each in live if each.has_in_scope(path)][:MOST_SCOPE_LENSES]:
        add(1, f"in scope · {_summary(report)}", "bicameral.showActions", decision_id=report.decision.id, uri=uri)
    for report in live:
        for region in report.regions_in(path):
            status = "gap" if report.status == "gap" else region.status
            against = f" · contradicts “{one_line(region.contradicts, 30)}”" if region.contradicts else ""
            label, decision_id = f"{_SIGNS[status]} {status}{against} · {_summary(report)}", report.decision.id
            add(region.lines[0], label, "bicameral.showActions", decision_id=decision_id, region_id=region.id, uri=uri)
    for decision, span in scene.stated_in(path):
        report = scene.snapshot.report(decision)
        places = [region.label for region in report.regions if not region.is_removed]
        label = f"{_SIGNS[report.status]} {report.status} · {', '.join(places[:2]) or _summary(report)}"
        command = "bicameral.openCode" if places else "bicameral.showActions"
        add(span.start_line, label, command, decision_id=decision.id, uri=uri)
    for candidate, span in scene.candidates_in(path):
        accept = f"{candidate.acceptance}: {one_line(candidate.text, 70)}"
        add(span.start_line, accept, "bicameral.acceptCandidate", candidate_id=candidate.id, uri=uri)
        add(span.start_line, "Dismiss", "bicameral.dismissCandidate", candidate_id=candidate.id, uri=uri)
    return sorted(lenses, key=lambda lens: lens.range.start.line)


def _summary(report: Report) -> str:
    summary = one_line(report.decision.statement, 90)
    return f"{summary} · ratified" if report.decision.signoff else summary
