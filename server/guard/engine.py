"""Which reflexes and rules run at each moment of an agent's work. Each moment imports only what it needs."""

import os
import time

from bicameral.server.guard import changes
from bicameral.server.guard.backends.calls import assess_call
from bicameral.server.guard.changes import Change
from bicameral.server.guard.digests import digest
from bicameral.server.guard.events import Response, ToolCall, ToolResult, combine
from bicameral.server.guard.ledger_rules import dispatch as ledger
from bicameral.server.guard.policy import Ruling
from bicameral.server.guard.redaction import excerpt
from bicameral.server.guard.run import Run, interruption
from bicameral.server.guard.session import forget_old_sessions
from bicameral.server.guard.shell.risk import Risk

_VIEWERS = frozenset(("bat", "cat", "head", "less", "nl", "sed", "tail"))


def respond(run: Run) -> Response:
    event = run.event
    if event.call:
        responses = _before_tool(run, event.call)
    elif event.moment == "after_tool":
        responses = _after_tool(run, event.results[0])
    else:
        responses = {"prompt": _on_prompt, "turn_end": _at_turn_end, "finish": _at_finish}[event.moment](run)
    return combine(responses) if run.is_enforcing else Response()


def _on_prompt(run: Run) -> list[Response]:
    prompt = excerpt(run.event.text, 2000)
    with run.changing_session() as session:
        session.begin_prompt(prompt)
    forget_old_sessions(run.store)
    run.seen_files.clear()
    run.sound_files.clear()
    changes.note_work_tree(run)
    return [ledger.on_prompt(run)] if run.settings.enabled("ledger") else []


def _before_tool(run: Run, call: ToolCall) -> list[Response]:
    from bicameral.server.guard.reflexes import gate

    risk, proposed = assess_call(call, run.event.cwd, run.project.root), _proposed_change(run, call)
    responses = [gate.before_tool(run, call, risk, proposed)] if run.settings.enabled("gate") else []
    if run.is_enforcing and combine(responses).action == "block":
        return responses
    if run.settings.enabled("ledger"):
        if risk.writes and combine(responses).action == "allow":
            responses.append(ledger.protect_own_files(run, call, risk))
        responses.append(ledger.before_tool(run, call, risk, proposed))
    changes.note_files(run, [call.path] if call.kind == "edit" else risk.writes)
    with run.changing_session() as session:
        question, session.question_for_user = session.question_for_user, ""
        if call.kind not in ("read", "edit"):
            session.started[_call_key(call)] = [time.time_ns(), session.edit_count]
    if question:
        ruling = run.unless_headless(Ruling("confirm", "stuck"))
        run.record("stuck", call.subject, ruling, [question])
        responses.append(interruption(ruling, question))
    return responses


def _after_tool(run: Run, result: ToolResult) -> list[Response]:
    from bicameral.server.guard.reflexes import gate, honest_finish, stuck

    call = result.call
    risk = assess_call(call, run.event.cwd, run.project.root)
    with run.changing_session() as session:
        started = session.started.pop(_call_key(call), None)
        # Its start is unknown if the hook before it failed.
        started_ns = started[0] if started else session.looked_ns or time.time_ns()
        if result.outcome == "running":
            session.background_since = session.background_since or started_ns
    changed = _changes_made(run, result, risk, started_ns)
    paths = [change.path for change in changed]
    if call.kind == "edit" and result.outcome == "succeeded" and (path := run.project.relative(call.path)):
        paths = [path]
    honest_finish.note_result(run, result, risk, paths, started[1] if started else None)
    stuck.note_result(run, result, changed)
    if run.settings.enabled("gate"):
        gate.after_tool(run, result)
    responses = _judge_changes(run, changed)
    if run.settings.enabled("ledger"):
        viewed = _files_viewed(run, call, risk) if result.outcome == "succeeded" else []
        responses.append(ledger.after_tool(run, call.subject, viewed, changed))
    return responses


def _at_turn_end(run: Run) -> list[Response]:
    from bicameral.server.guard.reflexes import stuck

    return [stuck.at_turn_end(run)]


def _at_finish(run: Run) -> list[Response]:
    from bicameral.server.guard.reflexes import honest_finish

    if since := run.session().background_since:
        # Too late for a warning, but what this notes is judged below.
        _judge_changes(run, changed := changes.changes_since(run, since))
        if run.settings.enabled("ledger"):
            ledger.after_tool(run, "a background command", [], changed)
    responses = [honest_finish.at_finish(run)] if run.settings.enabled("honest_finish") else []
    if run.settings.enabled("ledger"):
        responses.append(ledger.at_finish(run))
    if any(response.action == "follow_up" for response in responses):
        with run.changing_session() as session:
            session.follow_ups += 1
    return responses


def _proposed_change(run: Run, call: ToolCall) -> Change | None:
    if call.kind != "edit" or not (path := run.project.relative(call.path)):
        return None
    from bicameral.server.guard.edit_preview import preview

    before = run.read(path)
    after = preview(call, before)
    return None if after is None else Change(path, before, after)


def _changes_made(run: Run, result: ToolResult, risk: Risk, started_ns: int) -> list[Change]:
    if result.call.kind == "edit":
        return changes.change_by_edit_tool(run, result.call) if result.outcome == "succeeded" else []
    return changes.changes_since(run, started_ns, risk) if changes.may_write(result.call, risk) else []


def _judge_changes(run: Run, changed: list[Change]) -> list[Response]:
    from bicameral.server.guard.reflexes import honest_finish

    return [honest_finish.after_edit(run, changed)] if changed and run.settings.enabled("honest_finish") else []


def _files_viewed(run: Run, call: ToolCall, risk: Risk) -> list[str]:
    words = (word for argv in risk.commands if argv and argv[0] in _VIEWERS for word in argv[1:20])
    return [call.path, *filter(os.path.isfile, (os.path.join(run.event.cwd, word) for word in words))]


def _call_key(call: ToolCall) -> str:
    return digest([call.id, call.subject])
