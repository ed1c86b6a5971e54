"""What `check` found, on a terminal."""

from shlex import quote

from bicameral.ledger.text import counted
from bicameral.server.cli.check_changes import DIFF_LINES_SHOWN, print_ledger_changes
from bicameral.server.cli.check_wording import as_argument, extent_of, name_of_cause, remedy_for
from bicameral.server.cli.decisions import tally
from bicameral.server.cli.rule_text import print_rule_failures, print_rule_summary
from bicameral.server.cli.terminal import complain, dim, plain, print_diff, print_remedy, say, styled
from bicameral.server.workspace.api.checking import Inspection
from bicameral.server.workspace.api.status import Finding, by_cause, diff, drift_evidence

BLIND_SPOTS_SHOWN = 5


def print_text(inspection: Inspection) -> None:
    snapshot, outcome = inspection.snapshot, inspection.outcome
    for group in by_cause(outcome.drifted):
        _print_group(inspection, group)
    print_rule_failures(
        outcome.rules._replace(emptied=[each for each in outcome.rules.emptied if each not in inspection.escapes])
    )
    for finding in inspection.escapes:
        _print_finding(inspection, "left a rule", finding.message, finding)
    print_cleared_by_agents(inspection, outcome.cleared_by_agents)
    print_ledger_changes(inspection)
    for finding in inspection.moved_out_of_rules:
        say(f"{styled('left a rule', 'yellow')}  {dim(finding.decision_id)}  {plain(finding.message)}")
    for source in inspection.changed_sources:
        say(f"{styled('source changed', 'yellow')}  {plain(source.sentence)}")
    if not snapshot.ledger.decisions and inspection.passed:
        solo = " A clone has the team's decisions only in team mode: see `bicameral setup --team`."
        say(f"No decisions to check.{'' if snapshot.is_team else solo}")
        return
    say(dim(extent_of(inspection)))
    is_inherited = outcome.inherited or outcome.rules.inherited
    headline = "" if not inspection.passed else "No new drift. " if is_inherited else "No drift. "
    inherited = f" The base has the same drift in {counted(len(outcome.inherited), 'region')}."
    say(f"{headline}{tally(outcome.counts)}.{inherited if outcome.inherited else ''}")
    print_rule_summary(outcome.rules)
    if outcome.to_renew:
        verdicts = counted(len(outcome.to_renew), "verdict")
        say(dim(f"Helpers aren't watched for {verdicts} from an earlier version. To watch them: bicameral renew"))


def print_cleared_by_agents(inspection: Inspection, findings: list[Finding]) -> None:
    for finding in findings:
        place = finding.region.label if finding.region else finding.place.label
        deed = "waived the violation at" if finding.violation and finding.violation.waiver else "cleared the drift of"
        _print_finding(inspection, "needs a person", f"Only an agent {deed} {place}", finding)


def complain_of_blind_spots(inspection: Inspection) -> None:
    spots = inspection.blind_spots
    reasons = [f"\n  {plain(each.reason)}." for each in spots[:BLIND_SPOTS_SHOWN]]
    reasons += [f"\n  And {len(spots) - BLIND_SPOTS_SHOWN:,} more."] if spots[BLIND_SPOTS_SHOWN:] else []
    if spots:
        advice = " ".join(dict.fromkeys(each.remedy for each in spots))
        complain("error", f"The check can't pass, since it couldn't see everything.{''.join(reasons)}\n{advice}")


def _print_finding(inspection: Inspection, label: str, headline: str, finding: Finding) -> None:
    say(f"{styled(label, 'yellow')}  {plain(headline)}")
    say(f"  {dim(finding.decision_id)}  {plain(finding.decision.text if finding.decision else '')}")
    print_remedy(remedy_for(inspection, finding))
    say()


def _print_group(inspection: Inspection, group: list[Finding]) -> None:
    snapshot, cause = inspection.snapshot, name_of_cause(inspection, group[0])
    first, *_ = regions = [finding.region for finding in group if finding.region]
    say(f"{styled('drifted', 'red')}  {styled(drift_evidence(snapshot, group[0]))}")
    for region in regions:
        judged = f"  {dim('judged a violation')}" if region.standing and not first.standing else ""
        say(f"  {dim(region.decision.id)}  {plain(region.decision.text)}  {styled(region.label, 'blue')}{judged}")
    # A constant's values are in the headline. A helper's diff keeps its header, which names its file.
    is_constant = cause and not first.changes[0].helper
    if not (is_constant or first.is_removed or first.is_broken):
        lines = diff(snapshot, first, DIFF_LINES_SHOWN).split("\n")
        lines = lines if any(change.cause for change in first.changes) else lines[2:]
        if len(lines) > DIFF_LINES_SHOWN:
            lines[DIFF_LINES_SHOWN:] = [f" … `bicameral show {first.decision.id}` has the rest"]
        print_diff("\n".join(lines), "    ")
    print_remedy(remedy_for(inspection, group[0]))
    if first.is_removed and not first.location.is_broken:
        target = f"{first.decision.id} {as_argument(first)}"
        print_remedy(f"If it no longer matters: `bicameral resolve {target} --verdict not_relevant`")
    elif cause and not (is_constant or first.is_broken):
        print_remedy(f"If it doesn't matter to a decision: `bicameral ignore {first.decision.id} {quote(cause)}`")
    say()
