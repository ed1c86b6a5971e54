"""One decision in full: what `show --json` gives, with its code and the decisions around it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from bicameral.ledger.events import Json
from bicameral.ledger.model import Decision
from bicameral.ledger.text import shorten
from bicameral.server.dashboard.listing import BRIEF_CHARACTERS
from bicameral.server.workspace.api.rules import violation_hashes
from bicameral.server.workspace.api.search import suggest_if_indexed, suggest_rules
from bicameral.server.workspace.api.status import (
    RegionReport,
    Report,
    Snapshot,
    code_of,
    detail_json,
    divergences_touching,
    remark_on,
)

MAX_CODE_CHARACTERS = 40_000
MOST_VIOLATIONS_QUOTED = 500


def page_json(snapshot: Snapshot, decision_id: str) -> Json:
    report = snapshot.find(decision_id)
    decision, [shown] = report.decision, readings_json(snapshot, [report])
    code = {region.id: _code_json(snapshot, region) for region in report.regions}
    hashes = violation_hashes(report)
    suggested = [each.to_json() for each in suggest_rules(snapshot, [decision]).get(decision.id, ())]
    for rule in (*shown["rules"], *suggested):
        _add_line_texts(snapshot, rule["violations"][:MOST_VIOLATIONS_QUOTED])
    for violation in (each for rule in shown["rules"] for each in rule["violations"]):
        violation["content_hash"] = hashes[violation["violation_id"]]
    return shown | {
        "suggested_rules": suggested,
        "code_regions": [each | code.get(each["region_id"], {}) for each in shown["code_regions"]],
        "suggestions": [each.to_json() for each in suggest_if_indexed(snapshot, [decision]).get(decision.id, ())],
    }


def readings_json(snapshot: Snapshot, reports: Sequence[Report]) -> Iterator[Json]:
    """What the dashboard and the report both show of these decisions."""
    divergences, predecessors = defaultdict(list), defaultdict(list)
    for divergence in divergences_touching(snapshot, reports):
        for side in (divergence.earlier, divergence.later):
            divergences[side.id].append(divergence.to_json() | {"detail": divergence.detail})
    for earlier in snapshot.ledger.decisions:
        predecessors[earlier.superseded_by].append(earlier)
    for report in reports:
        decision, shown = report.decision, detail_json(snapshot, report)
        for region, fields in zip(report.regions, shown["code_regions"], strict=False):
            fields["drift_evidence"] = remark_on(snapshot, region) if region.status == "drifted" else ""
            fields["is_removed"] = region.is_removed
        successor = snapshot.ledger.get(decision.superseded_by or "")
        yield shown | {
            "is_question": decision.is_question,
            "has_rival_answers": bool(decision.rival_answers),
            "divergences": divergences[decision.id],
            "successor": successor and _link_json(successor),
            "predecessors": [_link_json(each) for each in predecessors[decision.id]],
        }


def _code_json(snapshot: Snapshot, region: RegionReport) -> Json:
    code = code_of(snapshot, region)
    return {
        "code_body": None if region.is_removed else code.text[:MAX_CODE_CHARACTERS],
        "code_truncated": len(code.text) > MAX_CODE_CHARACTERS,
        "constants": {name: shorten(text, BRIEF_CHARACTERS) for name, text in code.constants.items()},
    }


def _add_line_texts(snapshot: Snapshot, violations: list[Json]) -> None:
    """A forbidden name says little without the rest of its line."""
    for path, found in groupby(violations, itemgetter("file_path")):
        lines = code.lines if (code := snapshot.view.code(path)) else ()
        for violation in found:
            line = "".join(lines[violation["lines"][0] - 1 : violation["lines"][0]]).strip()
            if violation["text"] and violation["text"] in line and len(line) <= BRIEF_CHARACTERS:
                violation["line_text"] = line


def _link_json(decision: Decision) -> Json:
    return {"decision_id": decision.id, "summary": shorten(decision.text, BRIEF_CHARACTERS)}
