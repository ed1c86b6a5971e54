"""The sentences that `check`'s formats share."""

from shlex import quote

from bicameral.ledger.text import counted
from bicameral.server.cli.terminal import plain
from bicameral.server.workspace.api.checking import Inspection
from bicameral.server.workspace.api.status import Finding, RegionReport, Snapshot, drift_evidence


def extent_of(inspection: Inspection) -> str:
    extent, base = inspection.extent, inspection.sides.base_label
    parts = [f"{counted(extent.regions, 'region')} in {counted(extent.files, 'file')}"]
    parts += [counted(extent.rules, "rule")] if extent.rules else []
    against = f" against `{base}`" if base else ""
    checked = f"Checked {counted(extent.decisions, 'decision')} ({', '.join(parts)}){against}."
    left = f" Pending, and so not compared: {counted(extent.regions_not_compared, 'region')}."
    return checked + (left if extent.regions_not_compared else "")


def sentence_of(snapshot: Snapshot, finding: Finding) -> str:
    what = drift_evidence(snapshot, finding)
    return f"{finding.decision.text}: {what}" if finding.decision else what


def remedy_for(inspection: Inspection, finding: Finding) -> str:
    """The one step that is most often wanted, with its command between backticks."""
    decision_id, region = finding.decision_id, finding.region
    if finding.code == "cleared-by-agent":
        return f"If you agree: `bicameral {_confirmation(inspection, finding)}`"
    if region is None:
        return remedy_for_rule(finding)
    if region.is_removed and not region.location.is_broken:
        return f"If it moved: `bicameral bind {decision_id} REGION --replace {region.id}`"
    if region.is_broken:
        return "It can't be judged until the syntax error is fixed."
    cause = name_of_cause(inspection, finding)
    target = f"--cause {quote(cause)}" if cause else f"{decision_id} {as_argument(region)}"
    return f"If it still complies: `bicameral resolve {target} --verdict compliant`"


def remedy_for_rule(finding: Finding) -> str:
    if finding.violation and finding.rule and not finding.rule.failure:
        return f"If it has to stay: `bicameral waive {finding.decision_id} {quote(finding.violation.label)} -m WHY`"
    unbind = f"bicameral unbind {finding.decision_id} {finding.binding_id}"
    return f"If the rule no longer fits, make it again, then: `{unbind}`"


def name_of_cause(inspection: Inspection, finding: Finding) -> str | None:
    return finding.cause and finding.cause.shortest_name(inspection.causes)


def as_argument(region: RegionReport) -> str:
    """Its label, or its id where the label would be read as an option or an id, or wouldn't survive printing."""
    is_safe = not region.label.startswith(("-", "r-")) and plain(region.label) == region.label
    return quote(region.label) if is_safe and not region.is_guess else region.id


def _confirmation(inspection: Inspection, finding: Finding) -> str:
    """The command with which a person says what the agent said."""
    decision = inspection.snapshot.ledger.get(finding.decision_id)
    binding = decision and decision.bindings.get(finding.binding_id)
    if decision and not decision.is_live:
        has_successor = decision.superseded_by and not decision.retraction
        return f"supersede {decision.id} {decision.superseded_by}" if has_successor else f"retract {decision.id}"
    if not (decision and binding):
        return "approve"
    if violation := finding.violation:
        return (
            f"unbind {decision.id} {binding.id}"
            if binding.removal
            else f"waive {decision.id} {quote(violation.label)} -m WHY"
        )
    return f"resolve {decision.id} {binding.id} --verdict {'not_relevant' if binding.removal else 'compliant'}"
