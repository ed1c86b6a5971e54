"""Which ledger rules apply at each moment. The workspace service is imported only once one does."""

import os
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

from bicameral.server.guard.changes import FileChange
from bicameral.server.guard.events import Response, ToolCall, combine
from bicameral.server.guard.ledger_rules.access import consult, surveyed
from bicameral.server.guard.policy import Ruling
from bicameral.server.guard.run import Run, interruption
from bicameral.server.guard.shell.places import Places
from bicameral.server.guard.shell.risk import Risk
from bicameral.server.guard.whereabouts import folder_of_bicameral

if TYPE_CHECKING:
    from bicameral.server.workspace.api.edits import Workspace

_UNREADABLE = "the ledger is unreadable"
_MAX_REASONS = 5


def on_prompt(run: Run) -> Response:
    if not run.local_files.may_have_ledger():
        return Response()
    from bicameral.server.guard.ledger_rules import context

    return consult(run, "prompt", lambda workspace: context.for_prompt(run, workspace), Ruling("warn", _UNREADABLE))


def protect_own_files(run: Run, call: ToolCall, risk: Risk) -> Response:
    """The Gate does this too, but it can be switched off, or told to allow a command."""
    places = Places(run.project.root)
    guarded = next(filter(places.is_guarded, risk.writes), None)
    return _ask_user(run, call, "the guard's own files", [f"this changes {guarded}"]) if guarded else Response()


def before_tool(run: Run, call: ToolCall, risk: Risk, proposed: Sequence[FileChange]) -> Response:
    if call.kind in ("shell", "other"):
        names_us = "bicameral" in call.name or any("bicameral" in word for argv in risk.commands for word in argv)
        return _guard_approvals(run, call, risk) if names_us else Response()
    unshown = _unshown(run, [part.path for part in call.parts])
    if not (run.local_files.may_have_ledger() and (proposed or unshown)):
        return Response()
    if_unreadable = Ruling("allow" if not proposed else "confirm" if run.settings.guided else "warn", _UNREADABLE)
    return consult(run, call.subject, partial(_on_files, run, proposed, unshown, "before"), if_unreadable)


def after_tool(run: Run, subject: str, viewed: Sequence[str], changes: Sequence[FileChange]) -> Response:
    unshown = _unshown(run, [*viewed, *(change.path for change in changes[:10])])
    if not (run.local_files.may_have_ledger() and (changes or unshown)):
        return Response()
    rule = partial(_on_files, run, changes, unshown, "after")
    return consult(run, subject, rule, Ruling("warn" if changes else "allow", _UNREADABLE))


def at_finish(run: Run) -> Response:
    if not run.session().caused_drift:
        return Response()
    from bicameral.server.guard.ledger_rules import drift

    return consult(run, "finish", lambda workspace: drift.at_finish(run, workspace), Ruling("allow", _UNREADABLE))


def _on_files(
    run: Run,
    changes: Sequence[FileChange],
    unshown: Sequence[str],
    when: Literal["before", "after"],
    workspace: "Workspace",
) -> Response:
    """A read has no changes, and a later edit has nothing unshown. Each imports only its own part."""
    near, responses = workspace.snapshot_near([*(change.path for change in changes), *unshown]), []
    if changes:
        from bicameral.server.guard.ledger_rules import drift

        responses.append((drift.before_edit if when == "before" else drift.after_changes)(run, near, changes))
    if unshown:
        from bicameral.server.guard.ledger_rules import context

        responses.append(context.for_files(run, surveyed(near), unshown))
    return combine(responses)


def _guard_approvals(run: Run, call: ToolCall, risk: Risk) -> Response:
    from bicameral.server.guard.ledger_rules.approvals import attempts, ingests

    found, rule_name = attempts(call, risk), "an agent can't approve its own work"
    if signoffs := [f"the agent wants to {each.deed}" for each in found if each.needs_user == "always"]:
        if any(each.signs for each in found) and run.local_files.may_have_ledger():
            from bicameral.server.guard.ledger_rules.signing import words_to_sign

            def ask(workspace: "Workspace") -> Response:
                return _ask_user(run, call, rule_name, signoffs + words_to_sign(workspace.snapshot(), found, risk))

            return consult(run, call.subject, ask, Ruling("confirm", _UNREADABLE))
        return _ask_user(run, call, rule_name, signoffs)
    folder = folder_of_bicameral(run, risk.commands)
    sources = ingests(call, risk, folder)
    if not (sources or (found and run.local_files.may_have_ledger())):
        return Response()
    from bicameral.server.guard.ledger_rules.ratified import objections
    from bicameral.server.guard.ledger_rules.wording import drift_list

    def rule(workspace: "Workspace") -> Response:
        for source in sources:
            from bicameral.server.guard.ledger_rules.rehearsal import attempts_by

            found.extend(attempts_by(workspace, source))
        snapshot = workspace.snapshot()
        reasons, findings = objections(snapshot, found, folder)
        if len(reasons) > _MAX_REASONS:
            reasons[_MAX_REASONS:] = [f"and {len(reasons) - _MAX_REASONS} more"]
        return _ask_user(run, call, rule_name, reasons, drift_list(snapshot, findings)) if reasons else Response()

    return consult(run, call.subject, rule, Ruling("confirm", _UNREADABLE))


def _ask_user(run: Run, call: ToolCall, rule: str, reasons: list[str], evidence: str = "") -> Response:
    ruling = run.unless_headless(Ruling("confirm", rule))
    run.record("ledger", call.subject, ruling, reasons)
    return interruption(ruling, f"{'; '.join(reasons)}\n{evidence}".rstrip())


def _unshown(run: Run, paths: Sequence[str]) -> list[str]:
    shown = run.session().shown_paths.get(run.event.agent, [])
    relative = dict.fromkeys(run.project.relative(path) for path in paths if path and not os.path.isdir(path))
    return [path for path in relative if path and path not in shown]
