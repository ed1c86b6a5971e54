"""What `check` found, as GitHub's annotations."""

from bicameral.ledger.text import inert
from bicameral.server.cli.check_changes import remedies
from bicameral.server.cli.check_wording import extent_of, sentence_of
from bicameral.server.cli.decisions import tally
from bicameral.server.cli.terminal import plain, say
from bicameral.server.workspace.api.checking import Inspection


def print_annotations(inspection: Inspection) -> None:
    for finding in inspection.failures:
        title, place = f"Bicameral {finding.code} {finding.decision_id}".strip(), finding.place
        sentence = sentence_of(inspection.snapshot, finding)
        _annotate("error", sentence, file=place.path, line=str(place.span.start_line), title=title)
    for spot in inspection.blind_spots:
        _annotate("error", f"{spot.reason}. {spot.remedy}", file=spot.path, title="Bicameral couldn't check")
    for finding in inspection.moved_out_of_rules:
        title, place = f"Bicameral left a rule {finding.decision_id}", finding.place
        _annotate("warning", finding.message, file=place.path, line=str(place.span.start_line), title=title)
    for change in inspection.changes:
        if change.is_weighty and not inspection.fails_on(change):
            at = change.excused[0].place if change.excused else None
            where = {"file": at.path, "line": str(at.span.start_line)} if at else {}
            words = f"{change.decision.text}: " if change.decision else ""
            title = f"Bicameral {change.kind} {change.decision_id or ''}".strip()
            _annotate("notice", words + change.sentence, **where, title=title)
    for source in inspection.changed_sources:
        _annotate("warning", source.sentence, file=source.path, title="Bicameral source changed")
    for remedy in remedies(inspection):
        say(plain(remedy))
    say(f"{tally(inspection.outcome.counts)}. {plain(extent_of(inspection))}")


def _annotate(level: str, message: str, **properties: str) -> None:
    def escaped(text: str) -> str:
        return inert(text).replace("%", "%25").replace("\n", "%0A")

    listed = [f"{name}={escaped(text).replace(':', '%3A').replace(',', '%2C')}" for name, text in properties.items()]
    say(f"::{level} {','.join(listed)}::{escaped(message)}")
