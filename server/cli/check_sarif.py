"""`check` as SARIF 2.1.0, with all that GitHub's code scanning requires."""

from hashlib import sha256
from typing import NamedTuple
from urllib.parse import quote

from bicameral.ledger.events import Json
from bicameral.server.cli.check_wording import sentence_of
from bicameral.server.cli.terminal import print_json
from bicameral.server.workspace.api.checking import Inspection
from bicameral.server.workspace.api.status import Finding

MOST_RESULTS = 25_000  # GitHub refuses a run with more


class Description(NamedTuple):
    short: str
    full: str
    help: str


RULES = {
    "drifted": Description(
        "Code that implements a decision has changed since it was verified.",
        "The code, or a constant or helper that it rests on, differs from the version that was judged to comply.",
        "Restore the code. If it still complies, run `bicameral resolve ID --verdict compliant` and commit the event.",
    ),
    "violated": Description(
        "Code breaks a rule of a decision.",
        "A decision holds a set of files to a rule. This code breaks it, and nobody has waived that.",
        "Change the code. If it has to stay, run `bicameral waive ID PATH:LINE -m WHY` and commit the event.",
    ),
    "pending": Description(
        "A rule of a decision no longer covers files that it covered at the base.",
        "The files were moved, deleted or marked as generated, so the rule would pass without having checked them.",
        "Make the rule again with `bicameral rule` for the files as they are now, and unbind the old one.",
    ),
    "cleared-by-agent": Description(
        "Only an agent cleared the drift of a ratified decision.",
        "A ratified decision would be drifted, but for what a coding agent recorded.",
        "If you agree with the agent, repeat its step in the CLI or the editor, or run `bicameral approve`.",
    ),
    "needs-review": Description(
        "A change to a ratified decision awaits a second person's approval.",
        "The branch cleared, waived, reworded or ended a ratified decision, and no other person has approved that.",
        "Another person checks the branch out, runs `bicameral approve --base REF` and commits the event.",
    ),
    "ledger-lost": Description(
        "The branch deletes, damages or hides events of the ledger.",
        "Events are never deleted or edited. Without them, code would no longer be held to their decisions.",
        "Restore .bicameral from the base. To end a decision, use `bicameral retract` or `bicameral supersede`.",
    ),
}


def print_sarif(inspection: Inspection) -> None:
    from importlib.metadata import version

    notices = [("error", f"{each.reason}. {each.remedy}") for each in inspection.blind_spots]
    notices += [("warning", each.sentence) for each in inspection.changed_sources]
    notices += [("warning", each.message) for each in inspection.moved_out_of_rules]
    if left_out := len(inspection.failures[MOST_RESULTS:]):
        notices.append(("warning", f"{left_out:,} more results were left out."))
    invocation = {
        "executionSuccessful": not inspection.blind_spots,
        "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in notices],
    }
    rules = [_rule(code, description) for code, description in RULES.items()]
    run = {
        "tool": {"driver": {"name": "bicameral", "version": version("bicameral-lsp"), "rules": rules}},
        "invocations": [invocation],
        "results": [
            _result(each, sentence_of(inspection.snapshot, each)) for each in inspection.failures[:MOST_RESULTS]
        ],
    }
    print_json({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _rule(code: str, description: Description) -> Json:
    return {
        "id": code,
        "name": code.title().replace("-", ""),
        "shortDescription": {"text": description.short},
        "fullDescription": {"text": description.full},
        "help": {"text": description.help, "markdown": description.help},
        "defaultConfiguration": {"level": "error"},
    }


def _result(finding: Finding, sentence: str) -> Json:
    region, place = finding.region, finding.place
    identity = finding.identity if finding.binding_id else f"{finding.identity}{finding.message}"
    # GitHub reads only this key, to know an alert again once its line has moved.
    line_hash = sha256(f"{finding.code}/{identity}".encode(errors="replace")).hexdigest()[:16]
    binding = {"region_id" if region else "rule_id": finding.binding_id} if finding.binding_id else {}
    return {
        "ruleId": finding.code,
        "ruleIndex": list(RULES).index(finding.code),
        "level": "error",
        "message": _message(sentence),
        "locations": [_location(place.path, place.span.start_line, place.span.start_line)],
        "relatedLocations": [{"id": 1, **_location(region.path, *region.lines)}] if region else [],
        "partialFingerprints": {"primaryLocationLineHash": f"{line_hash}:1", "bicameral/v1": finding.identity},
        "properties": {"decision_id": finding.decision_id, **binding},
    }


def _location(path: str, start_line: int, end_line: int) -> Json:
    artifact = {"uri": quote(path, errors="replace"), "uriBaseId": "%SRCROOT%"}
    lines = {"startLine": max(start_line, 1), "endLine": max(start_line, end_line, 1)}
    return {"physicalLocation": {"artifactLocation": artifact, "region": lines}}


def _message(text: str) -> Json:
    """In SARIF, brackets make links and braces make placeholders."""
    return {"text": text.replace("[", "\\[").replace("]", "\\]").replace("{", "{{").replace("}", "}}")}
