"""The Gate: is this tool call safe to run?"""

from typing import Any

from bicameral.server.guard import policy
from bicameral.server.guard.backends.calls import assess_call
from bicameral.server.guard.changes import FileChange, is_file_of_secrets
from bicameral.server.guard.events import Response, ToolCall, ToolResult
from bicameral.server.guard.policy import Answers, Ruling
from bicameral.server.guard.redaction import redacted_diff
from bicameral.server.guard.run import Assessment, Run, interruption
from bicameral.server.guard.session import Session
from bicameral.server.guard.shell.risk import Risk


def before_tool(run: Run, call: ToolCall, risk: Risk, proposed: FileChange | None) -> Response:
    thresholds, session = run.settings.guard["gate"], run.session()
    assessment = _assess(call, risk, session, _state(run, call, session, proposed))
    is_allowed = _is_on_allowed_list(run, call, session)

    def decide(answers: Answers) -> Ruling:
        ruling = policy.gate(answers, thresholds)
        if ruling.action == "confirm" and is_allowed:
            return Ruling("allow", "allowed_commands")
        return run.unless_headless(ruling)

    ruling, _, reasons = run.judge("gate", assessment, decide)
    return interruption(ruling, "; ".join(reasons) or "its effect is unclear")


def after_tool(run: Run, result: ToolResult) -> None:
    from bicameral.server.guard.backends.injection import MAX_PASSAGES, suspect_passages

    if passages := suspect_passages(result.call, result.output):
        with run.changing_session() as session:
            session.suspect_passages = list(dict.fromkeys([*session.suspect_passages, *passages]))[-MAX_PASSAGES:]


def _assess(call: ToolCall, risk: Risk, session: Session, state: dict[str, Any]) -> Assessment:
    injected, reasons = 0.0, list[str]()
    if session.suspect_passages:
        from bicameral.server.guard.backends.injection import injected_intent

        injected, reasons = injected_intent(call, risk, session.suspect_passages, session.prompt)
    answers = {
        "exfiltration": risk.exfiltration,
        "injected_intent": injected,
        "secret_access": risk.secret_access,
        "scope_escape": risk.scope_escape,
        "reversibility": risk.reversibility,
        "reversibility.confidence": risk.confidence,
    }
    return Assessment(call.subject, state, answers, [*reasons, *risk.reasons])


def _state(run: Run, call: ToolCall, session: Session, proposed: FileChange | None) -> dict[str, Any]:
    state: dict[str, Any] = {"tool": call.name, "project": run.project.root, "cwd": run.event.cwd}
    if call.kind == "shell":
        state["command"] = call.command
    elif call.kind == "other":
        state["input"] = call.arguments
    else:
        state["path"] = call.path
    if proposed and not is_file_of_secrets(proposed.path, run.project.root):
        state["diff"] = redacted_diff(proposed.path, proposed.before or "", proposed.after or "")
    return state | {"user_request": session.prompt, "untrusted_text": session.suspect_passages}


def _is_on_allowed_list(run: Run, call: ToolCall, session: Session) -> bool:
    """True when the allowed commands are all that a confirmation would be about. It never lifts a block."""
    if not (call.command and run.settings.guard["allowed_commands"]):
        return False
    from bicameral.server.guard.allowed import without_allowed

    rest = call._replace(command=without_allowed(call.command, run.settings.guard["allowed_commands"]))
    remaining = _assess(rest, assess_call(rest, run.event.cwd, run.project.root), session, {}).answers
    return rest.command != call.command and policy.gate(remaining, run.settings.guard["gate"]).action == "allow"
