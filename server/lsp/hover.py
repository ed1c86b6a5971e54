"""Hover: on a region's first line, a marked range, a decision's line in its source, or a decision id."""

from lsprotocol import types

from bicameral.ledger.text import first_of, one_line
from bicameral.locator.model import Span
from bicameral.server.lsp.markup import BRIEF_CHARACTERS, Markdown, PlainText
from bicameral.server.lsp.navigation import decision_named_at
from bicameral.server.lsp.session import Session, Viewed
from bicameral.server.workspace.api.status import (
    RegionReport,
    Report,
    Snapshot,
    bound_in,
    changed_lines,
    conflicts,
    judge_of,
    note_on,
    note_on_rule,
    remark_on,
    rules_over,
    what_is_violated,
    what_is_watched,
)

MOST_DECISIONS = 5
MOST_DIFF_LINES = 30
MOST_NAMES = 8


async def hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    viewed = await session.view(params.text_document.uri)
    found = _under(viewed, params.position) if viewed else []
    if not (viewed and found):
        return None
    markup = Markdown() if session.client.markdown else PlainText()
    snapshot, line = viewed.scene.snapshot, params.position.line + 1
    cards = [
        "\n\n".join(_card(markup, snapshot, report, region, _on_rules(report, viewed.path, line)))
        for report, region in found[:MOST_DECISIONS]
    ]
    if len(found) > MOST_DECISIONS:
        cards.append(f"And {len(found) - MOST_DECISIONS} more.")
    kind = types.MarkupKind.Markdown if session.client.markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, markup.separator.join(cards)))


def _under(viewed: Viewed, position: types.Position) -> list[tuple[Report, RegionReport | None]]:
    project, path, scene = viewed
    snapshot = scene.snapshot
    mapper = project.mapper(snapshot, path)
    line, column = mapper.point(position)

    def holds(span: Span) -> bool:
        span = mapper.visible(span)
        return span[:2] <= (line, column) <= span[2:]

    found: dict[str, RegionReport | None] = {}
    for finding, mark in scene.marks_in_open_file(path):
        if finding.decision and holds(mark.span):
            found.setdefault(finding.decision.id, finding.region)
    for report in bound_in(snapshot, [path]):
        for region in report.regions_in(path):
            if region.lines[0] <= line <= region.head.start_line:
                found.setdefault(report.decision.id, region)
        if line == 1 and report.decision.is_live and report.has_in_scope(path):
            found.setdefault(report.decision.id, None)
    for report in snapshot.reports_of(decision.id for decision, _ in rules_over(snapshot, [path])):
        if any(
            each.path == path and not each.is_whole_file and holds(each.span)
            for rule in report.rules
            for each in rule.debt
        ):
            found.setdefault(report.decision.id, None)
    named = decision_named_at(viewed, position)
    for decision in [
        *(each for each, span in scene.stated_in(path) if span.start_line == line),
        *filter(None, [named]),
    ]:
        found.setdefault(decision.id, None)
    subjects = [(snapshot.find(decision_id), region) for decision_id, region in found.items()]
    return sorted(subjects, key=lambda each: not (each[1] and each[1].contradicts))


def _card(
    markup: PlainText, snapshot: Snapshot, report: Report, region: RegionReport | None, on_rules: list[str]
) -> list[str]:
    decision, source = report.decision, report.decision.source
    status = region.status if region and report.status not in ("gap", "superseded") else report.status
    facts = [
        status,
        *filter(None, [note_on(region) if region and status != "drifted" else "", decision.feature_group]),
        decision.id,
    ]
    card = [markup.strong(one_line(decision.text, 600)), markup.text(" · ".join(facts))]
    if decision.answer:
        card.append(markup.text(f"Answer: {decision.answer_text}"))
    if decision.superseded_by:
        card.append(markup.text(f"Superseded by {decision.superseded_by}"))
    for drifted in [each for each in report.regions_with("drifted") if not region or region.id == each.id][:2]:
        card.append(markup.phrase(remark_on(snapshot, drifted)))
        # Without context, since a hover is small and the code is right there.
        if lines := changed_lines(snapshot, drifted):
            card.append(markup.diff("\n".join([*lines[:MOST_DIFF_LINES], " …"] if lines[MOST_DIFF_LINES:] else lines)))
    card += map(markup.phrase, on_rules)
    if source.quote:
        card.append(markup.quotation(one_line(source.quote, 400)))
    if origin := ", ".join(filter(None, (*source.speakers[:4], source.ref, source.timestamp, source.date))):
        card.append(markup.text(f"— {origin}"))
    card.append(markup.text(" ".join(_standing(report, region))))
    for heading, names in (what_is_watched(region) if region else {}).items():
        card.append(markup.text(f"{heading}: {first_of(names, MOST_NAMES)}"))
    return card + [markup.text(f"Conflict: {each}") for each in conflicts(report)]


def _on_rules(report: Report, path: str, line: int) -> list[str]:
    """The rules that this line breaks, or else all of them."""
    said = []
    for rule in report.rules:
        if here := next((each for each in rule.violations if each.overlaps(path, line, line)), None):
            waived = (
                f" Waived by {judge_of(here.waiver)}: {one_line(here.waiver.reason, BRIEF_CHARACTERS)}"
                if here.waiver
                else ""
            )
            said += [f"Here: {what_is_violated(rule, here)}.{waived}", f"Rule: {rule.label} ({note_on_rule(rule)})"]
    return said or [f"Rule: {rule.label} ({note_on_rule(rule)})" for rule in report.rules[:MOST_NAMES]]


def _standing(report: Report, region: RegionReport | None) -> list[str]:
    decision = report.decision
    said = [] if decision.source.ref else [f"Recorded by {decision.recorded.author} on {decision.recorded.time[:10]}."]
    if signoff := decision.signoff or decision.stale_signoff:
        stale = "" if decision.signoff else f", {decision.why_signoff_is_stale}"
        said.append(f"Ratified by {signoff.signer} on {signoff.timestamp[:10]}{stale}.")
    else:
        said.append("Not ratified.")
    if region and (verdict := region.last_verdict):
        why = f": {one_line(verdict.explanation, BRIEF_CHARACTERS)}" if verdict.explanation else "."
        said.append(f"Last verdict {verdict.value}, by {judge_of(verdict)} on {verdict.event.time[:10]}{why}")
    return said
