"""The gate's outcome as text, JSON, SARIF 2.1.0 and GitHub annotations."""

from collections.abc import Iterator
from shlex import quote
from typing import NamedTuple

from bicameral.ledger.events import Json
from bicameral.server.cli.decisions import tally
from bicameral.server.cli.terminal import counted, dim, inert, plain, print_diff, print_json, say, styled
from bicameral.server.workspace.status import evidence
from bicameral.server.workspace.status.as_json import decision_json, region_json
from bicameral.server.workspace.status.gate import Cause, Outcome, by_cause
from bicameral.server.workspace.status.reports import RegionReport

DIFF_LINES_SHOWN = 24
RULES = {
    "drifted": "Code that implements a decision has changed since it was verified.",
    "cleared-by-agent": "Only an agent's verdict cleared the drift of a ratified decision.",
}


class _Finding(NamedTuple):
    rule: str
    region: RegionReport
    message: str


def print_text(outcome: Outcome) -> None:
    causes = by_cause(outcome.drifted)
    names = {cause.full_name for cause in by_cause(outcome.drifted + outcome.inherited) if cause.constant}
    for cause in causes:
        has_namesake = sum(name.endswith((f":{cause.constant}", f".{cause.constant}")) for name in names) > 1
        _print_cause(cause._replace(constant=cause.full_name) if cause.constant and has_namesake else cause)
    for region in outcome.cleared_by_agents:
        say(f"{styled('needs a person', 'yellow')}  Only an agent cleared the drift of {plain(region.label)}")
        say(f"  {dim(region.decision.id)}  {plain(region.decision.text)}")
        say("  " + dim(f"If you agree: bicameral {_confirmation(region)}") + "\n")
    if not outcome.snapshot.ledger.decisions and outcome.passed:
        solo = " A clone has the team's decisions only in team mode: see `bicameral setup --team`."
        say("No decisions to check." + solo * (not outcome.snapshot.is_team))
        return
    headline = "" if not outcome.passed else "No new drift. " if outcome.inherited else "No drift. "
    inherited = f" The base has the same drift in {counted(len(outcome.inherited), 'region')}."
    say(f"{headline}{tally(outcome.counts)}.{inherited * bool(outcome.inherited)}")


def print_as_json(outcome: Outcome) -> None:
    failing = {region.decision.id: region for region in outcome.drifted + outcome.cleared_by_agents}
    print_json(
        {
            "passed": outcome.passed,
            "counts": dict(outcome.counts),
            "decisions": [decision_json(each.snapshot.report(each.decision)) for each in failing.values()],
            "findings": [_finding_json(finding) for finding in _findings(outcome)],
            "causes": [_cause_json(cause) for cause in by_cause(outcome.drifted)],
            "inherited": [{"decision_id": each.decision.id, **region_json(each)} for each in outcome.inherited],
            "skipped": [problem._asdict() for problem in outcome.snapshot.ledger.problems],
        }
    )


def print_sarif(outcome: Outcome) -> None:
    from importlib.metadata import version

    rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in RULES.items()]
    run = {
        "tool": {"driver": {"name": "bicameral", "version": version("bicameral-lsp"), "rules": rules}},
        "results": [_sarif_result(finding) for finding in _findings(outcome)],
    }
    print_json({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def print_annotations(outcome: Outcome) -> None:
    def escaped(text: str) -> str:
        return inert(text).replace("%", "%25").replace("\n", "%0A")

    for finding in _findings(outcome):
        path, line = evidence.changed_at(finding.region)
        properties = {
            "file": path,
            "line": str(line),
            "title": f"Bicameral {finding.rule} {finding.region.decision.id}",
        }
        listed = [
            f"{name}={escaped(text).replace(':', '%3A').replace(',', '%2C')}" for name, text in properties.items()
        ]
        say(f"::error {','.join(listed)}::{escaped(finding.message)}")
    say(f"{tally(outcome.counts)}.")


def _print_cause(cause: Cause) -> None:
    first = cause.regions[0]
    say(f"{styled('drifted', 'red')}  {styled(evidence.drift_evidence(first))}")
    for region in cause.regions:
        say(f"  {dim(region.decision.id)}  {plain(region.decision.text)}  {styled(region.label, 'blue')}")
    target = f"--cause {quote(cause.constant)}" if cause.constant else f"{first.decision.id} {quote(first.label)}"
    if first.is_removed:
        say("  " + dim(f"If it moved: bicameral bind {first.decision.id} REGION --replace {first.id}"))
        say("  " + dim(f"If it no longer matters: bicameral resolve {target} --verdict not_relevant") + "\n")
        return
    if first.sighting.broken:
        say("  " + dim("It can't be judged until the syntax error is fixed.") + "\n")
        return
    lines = [] if cause.constant else evidence.diff(first).split("\n")[2:]
    more = [f" … `bicameral show {first.decision.id}` has the rest"] * (len(lines) > DIFF_LINES_SHOWN)
    print_diff("\n".join(lines[:DIFF_LINES_SHOWN] + more), "    ")
    say("  " + dim(f"If it still complies: bicameral resolve {target} --verdict compliant") + "\n")


def _confirmation(region: RegionReport) -> str:
    """The command with which a person says what the agent said."""
    decision = region.decision
    if decision.is_live:
        return f"resolve {decision.id} {region.id} --verdict {'not_relevant' if region.region.removal else 'compliant'}"
    has_successor = decision.superseded_by and not decision.retraction
    return f"supersede {decision.id} {decision.superseded_by}" if has_successor else f"retract {decision.id}"


def _findings(outcome: Outcome) -> Iterator[_Finding]:
    for region in outcome.drifted:
        yield _Finding("drifted", region, f"{region.decision.text}: {evidence.drift_evidence(region)}")
    for region in outcome.cleared_by_agents:
        yield _Finding("cleared-by-agent", region, f"{region.decision.text}: only an agent cleared its drift")


def _finding_json(finding: _Finding) -> Json:
    region = finding.region
    attribution = evidence.attribute(region)
    return {
        "rule": finding.rule,
        "decision_id": region.decision.id,
        "message": finding.message,
        **region_json(region),
        "diff": evidence.diff(region),
        "commit": attribution and attribution.commit.id,
        "author": attribution and attribution.commit.author,
        "pull_request": attribution and attribution.pull_request,
    }


def _cause_json(cause: Cause) -> Json:
    return {
        "constant": cause.constant,
        "evidence": evidence.drift_evidence(cause.regions[0]),
        "decision_ids": list(dict.fromkeys(region.decision.id for region in cause.regions)),
    }


def _sarif_result(finding: _Finding) -> Json:
    from urllib.parse import quote as percent_encoded

    def location(path: str, start_line: int, end_line: int) -> Json:
        artifact = {"uri": percent_encoded(path, errors="replace"), "uriBaseId": "%SRCROOT%"}
        return {
            "physicalLocation": {"artifactLocation": artifact, "region": {"startLine": start_line, "endLine": end_line}}
        }

    region = finding.region
    path, line = evidence.changed_at(region)
    # In a SARIF message, brackets make links and braces make placeholders.
    text = finding.message.replace("[", "\\[").replace("]", "\\]").replace("{", "{{").replace("}", "}}")
    return {
        "ruleId": finding.rule,
        "level": "error",
        "message": {"text": text},
        "locations": [location(path, line, line)],
        "relatedLocations": [location(region.path, region.start_line, max(region.start_line, region.end_line))],
        "partialFingerprints": {"bicameral/v1": f"{region.decision.id}/{region.id}/{region.content_hash}"},
        "properties": {"decision_id": region.decision.id, "region_id": region.id},
    }
