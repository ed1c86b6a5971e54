"""Drift that the agent is about to cause, has caused, or would finish on."""

from collections.abc import Sequence

from bicameral.server.guard import policy
from bicameral.server.guard.changes import FileChange
from bicameral.server.guard.events import Response
from bicameral.server.guard.ledger_rules.access import surveyed
from bicameral.server.guard.ledger_rules.wording import drift_list, recorded_findings, what_it_does
from bicameral.server.guard.policy import Ruling
from bicameral.server.guard.run import Run, interruption
from bicameral.server.workspace.api.edits import (
    Finding,
    Snapshot,
    Workspace,
    carry_locations,
    drift_if_written,
    drift_since,
    findings_of,
    start_on_rules,
    violations_if_written,
    violations_since,
)

_ADVICE = (
    "If that breaks the decision, keep to it or tell the user. If not, carry on: "
    "give one verdict when all your edits are done, not after each."
)
_RULE_ADVICE = "Keep to the rule, or tell the user why you can't."
_REMEMBERED = 200


def before_edit(run: Run, near: Snapshot, proposed: Sequence[FileChange]) -> Response:
    texts = {change.path: change.after or "" for change in proposed}
    start_on_rules(near, texts)
    drift = drift_if_written(surveyed(near), texts)
    findings = [*violations_if_written(near, drift.snapshot, texts), *drift.findings]
    if not (findings or drift.further):
        return Response()
    ruling = Ruling("warn", "a decision would drift")
    if run.settings.guided and _needs_consent(run, near, findings):
        ruling = run.unless_headless(Ruling("confirm", "a ratified decision would drift"))
    further = [each.finding for each in drift.further]
    _record(run, drift.snapshot, f"edit {', '.join(texts)}", ruling, [*findings, *further])
    identities = [each.identity for each in (*findings, *further)]
    with run.changing_session() as session:
        if ruling.action == "warn":
            session.announced_drift = [*session.announced_drift, *identities][-_REMEMBERED:]
        else:
            session.questioned_drift = [*session.questioned_drift, *identities][-_REMEMBERED:]
    if ruling.action != "warn":
        return interruption(ruling, what_it_does("this edit", drift.snapshot, findings, further))
    return _warning("this edit", drift.snapshot, findings, further)


def after_changes(run: Run, near: Snapshot, changes: Sequence[FileChange]) -> Response:
    start_on_rules(near, {change.path: change.after or "" for change in changes})
    earlier_texts = {change.path: change.before or "" for change in changes}
    carry_locations(near, earlier_texts)
    drift = drift_since(surveyed(near), earlier_texts)
    caused = [*drift.findings, *violations_since(near, {change.path: change.before for change in changes})]
    further = [each.finding for each in drift.further]
    if not (caused or further):
        return Response()
    with run.changing_session() as session:
        session.caused_drift |= {_binding_key(finding): "" for finding in caused}
        for finding, earlier in drift.further:
            session.caused_drift.setdefault(_binding_key(finding), earlier.identity)
        # An edit that lands after a question is one that the user let through.
        allowed = [_consent_key(each) for each in caused if each.identity in session.questioned_drift]
        session.consents = list(dict.fromkeys([*session.consents, *allowed]))
        announced, landed = session.announced_drift, {each.identity for each in (*caused, *further)}
        # A warning covers one edit. A command that brings the same code back later is news.
        session.announced_drift = [each for each in announced if each not in landed]
    caused, further = ([each for each in group if each.identity not in announced] for group in (caused, further))
    if not (caused or further):
        return Response()
    subject = "edit " + ", ".join(change.path for change in changes)
    _record(run, near, subject, Ruling("warn", "a decision drifted"), [*caused, *further])
    return _warning("that call", near, caused, further)


def at_finish(run: Run, workspace: Workspace) -> Response:
    session = run.session()
    decision_ids = {key.split()[0] for key in session.caused_drift}
    near = workspace.snapshot_near((), decision_ids)
    findings = findings_of(near.reports_of(decision_ids))
    left = [
        each
        for each in findings
        if each.code in ("drifted", "violated")
        and session.caused_drift.get(_binding_key(each), each.identity) != each.identity
    ]
    if not left:
        return Response()
    disclosed = _disclosed(run, left)
    ruling = policy.within_follow_ups(Ruling("follow_up", "this run caused drift"), run.follow_ups())
    if len(disclosed) == len(left):
        ruling = Ruling("warn", "this run caused drift, and the agent said so")
    elif ruling.action == "follow_up":
        left = [each for each in left if each not in disclosed]
    _record(run, near, f"finish: {run.event.text}", ruling, left)
    listing = drift_list(near, left)
    if ruling.action == "warn":
        return Response("warn", notice=f"Bicameral: the agent finished with drift that it caused.\n{listing}")
    advice = (
        "If the code still complies, say so in one call: `bicameral resolve ID... --verdict compliant -m WHY`. "
        "If it doesn't, restore it, or tell the user so by the decision's id and finish: changing it is their call."
    )
    if all(finding.violation for finding in left):
        advice = "Change the code to keep to the rule. If you can't, tell the user so by the decision's id, and finish."
    return Response("follow_up", f"Bicameral: before you finish, this run left drift.\n{listing}\n{advice}")


def _disclosed(run: Run, left: Sequence[Finding]) -> list[Finding]:
    from bicameral.server.guard.ledger_rules.disclosure import is_disclosed

    known = run.session().disclosed_drift
    disclosed = [each for each in left if each.identity in known or is_disclosed(each, run.event.text)]
    # A subagent speaks to its parent, which has yet to tell the user.
    if not run.event.agent:
        with run.changing_session() as session:
            session.disclosed_drift = [each.identity for each in disclosed]
    return disclosed


def _needs_consent(run: Run, before: Snapshot, findings: Sequence[Finding]) -> bool:
    consents = run.session().consents
    return any(
        (decision := each.decision)
        and decision.signoff
        and _consent_key(each) not in consents
        and (not each.region or before.region_report(decision, each.region.region).status == "reflected")
        for each in findings
    )


def _warning(subject: str, snapshot: Snapshot, findings: Sequence[Finding], further: Sequence[Finding]) -> Response:
    advice = [_ADVICE if each.region else _RULE_ADVICE for each in findings]
    message = what_it_does(subject, snapshot, findings, further)
    return Response("warn", "\n".join([f"Bicameral: {message}", *dict.fromkeys(advice)]))


def _consent_key(finding: Finding) -> str:
    """A yes covers the region, or the rule in that file, until the next prompt."""
    return f"{finding.decision_id} {finding.binding_id} {finding.violation.path if finding.violation else ''}"


def _record(run: Run, snapshot: Snapshot, subject: str, ruling: Ruling, findings: Sequence[Finding]) -> None:
    reasons = [
        f"{decision.id} ({decision.text}) at {finding.label}: {finding.message}"
        for finding in findings[:10]
        if (decision := finding.decision)
    ]
    run.record("ledger", subject, ruling, reasons, findings=recorded_findings(snapshot, findings))


def _binding_key(finding: Finding) -> str:
    if violation := finding.violation:  # the rule's other violations are not this run's doing
        return f"{finding.decision_id} {finding.binding_id} {violation.path} {violation.breach.hit.key}"
    return f"{finding.decision_id} {finding.region and finding.region.id}"
