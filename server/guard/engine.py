"""Which reflexes and rules run at each moment of an agent's work. Each moment imports only what it needs."""

import os
import time

from bicameral.server.guard import changes, whereabouts
from bicameral.server.guard.backends.calls import assess_call
from bicameral.server.guard.changes import FileChange
from bicameral.server.guard.digests import digest
from bicameral.server.guard.events import SOME_SUBAGENT, Response, ToolCall, ToolResult, combine
from bicameral.server.guard.ledger_rules import dispatch as ledger
from bicameral.server.guard.policy import Ruling
from bicameral.server.guard.redaction import ending, excerpt
from bicameral.server.guard.run import Run, interruption
from bicameral.server.guard.session import forget_old_sessions
from bicameral.server.guard.shell.risk import Risk
from bicameral.server.workspace.api.project import has_other_work_trees, work_tree_of

_VIEWERS = frozenset(("bat", "cat", "head", "less", "nl", "sed", "tail"))


def respond(home: Run) -> Response:
    """`home` is the work tree that the agent stands in."""
    event = home.event
    if event.call:
        responses = _before_tool(home, event.call)
    elif event.moment == "after_tool":
        responses = _after_tool(home, event.results[0])
    else:
        moments = {"prompt": _on_prompt, "turn_end": _at_turn_end, "message": _on_message, "finish": _at_finish}
        responses = moments[event.moment](home)
    return combine(responses) if home.is_enforcing else Response()


def _on_prompt(run: Run) -> list[Response]:
    prompt = excerpt(run.event.text, 2000)
    with run.changing_session() as session:
        # Some hosts hand a follow-up to the agent as the user's next prompt.
        follow_up, session.last_follow_up = session.last_follow_up, ""
        if follow_up and follow_up in prompt:
            return []
        session.begin_prompt(prompt)
    forget_old_sessions(run.store)
    whereabouts.begin_prompt(run)
    run.seen_files.clear()
    run.sound_files.clear()
    changes.note_work_tree(run)
    return [whereabouts.named(run, run, ledger.on_prompt(run))] if run.settings.enabled("ledger") else []


def _before_tool(home: Run, call: ToolCall) -> list[Response]:
    from bicameral.server.guard.reflexes import gate

    runs = whereabouts.runs_for(home, call)
    gating = whereabouts.for_gate(home, runs[0])
    risk = assess_call(call, home.event.cwd, gating.project.root)
    responses = []
    if home.settings.enabled("gate"):
        ruling = gate.before_tool(gating, call, risk, _proposed_change(runs[0], call))
        responses.append(whereabouts.named(home, runs[0], ruling))
    if home.is_enforcing and combine(responses).action == "block":
        return responses
    if home.settings.enabled("ledger") and risk.writes and combine(responses).action == "allow":
        responses.append(ledger.protect_own_files(gating, call, risk))
    responses += [whereabouts.named(home, run, combine(_before_tool_in(run, call, risk))) for run in runs]
    if question := home.session().question_for_user:
        with home.changing_session() as session:
            session.question_for_user = ""
        stuck = home.unless_headless(Ruling("confirm", "stuck"))
        home.record("stuck", call.subject, stuck, [question])
        responses.append(interruption(stuck, question))
    return responses


def _before_tool_in(run: Run, call: ToolCall, risk: Risk) -> list[Response]:
    parts, responses = _parts_in(run, call), []
    if run.settings.enabled("ledger"):
        proposed = [change for part in parts if (change := _proposed_change(run, part))]
        responses = [ledger.before_tool(run, call, risk, proposed)]
    changes.note_files(run, [part.path for part in parts] if call.kind == "edit" else _risk_in(run, risk).writes)
    if call.kind not in ("read", "edit"):
        with run.changing_session() as session:
            session.started[_call_key(call)] = [time.time_ns(), session.edit_count]
    return responses


def _after_tool(home: Run, result: ToolResult) -> list[Response]:
    from bicameral.server.guard.reflexes import gate, stuck

    runs = whereabouts.runs_for(home, result.call)
    risk = assess_call(result.call, home.event.cwd, runs[0].project.root)
    if result.outcome == "unstated":
        from bicameral.server.guard.backends.check_results import with_outcome

        result = with_outcome(result, risk)
    responses, changed = [], []
    for run in runs:
        changed += (here := _note_changes(run, result, risk))
        responses.append(whereabouts.named(home, run, combine(_judge_result(run, result, risk, here))))
    stuck.note_result(home, result, changed)
    if home.settings.enabled("gate"):
        gate.after_tool(home, result)
    return [*responses, *_at_turn_end(home)] if home.event.ends_turn else responses


def _note_changes(run: Run, result: ToolResult, risk: Risk) -> list[FileChange]:
    from bicameral.server.guard.reflexes import honest_finish

    call, agent = result.call, run.event.agent
    with run.changing_session() as session:
        started = session.started.pop(_call_key(call), None)
        # Its start is unknown if the hook before it failed.
        started_ns = started[0] if started else session.looked_ns or time.time_ns()
        if result.outcome == "running":
            session.background_since = session.background_since or started_ns
    changed = _changes_made(run, result, risk, started_ns)
    paths = [change.path for change in changed]
    if call.kind == "edit" and result.outcome == "succeeded":
        paths = [path for part in _parts_in(run, call) if (path := run.project.relative(part.path))]
    honest_finish.note_result(run, result, risk, paths, started[1] if started else None)
    if paths or result.outcome == "running":
        with run.changing_session() as session:
            session.changed_by = list({*session.changed_by, agent})
    return changed


def _judge_result(run: Run, result: ToolResult, risk: Risk, changed: list[FileChange]) -> list[Response]:
    responses = _judge_changes(run, changed)
    if run.settings.enabled("ledger"):
        viewed = _files_viewed(run, result.call, risk) if result.outcome == "succeeded" else []
        responses.append(ledger.after_tool(run, result.call.subject, viewed, changed))
    return responses


def _at_turn_end(run: Run) -> list[Response]:
    from bicameral.server.guard.reflexes import stuck

    return [stuck.at_turn_end(run)]


def _on_message(run: Run) -> list[Response]:
    with run.changing_session() as session:
        session.last_message = ending(run.event.text, 20_000)
    return []


def _at_finish(home: Run) -> list[Response]:
    agent = home.event.agent
    if not (agent or home.event.text):
        home.event = home.event._replace(text=home.session().last_message)
    runs = whereabouts.visited(home)
    responses = [whereabouts.named(home, run, combine(_finish_in(home, run))) for run in runs]
    if (response := combine(responses)).action == "follow_up":
        for run in runs:
            with run.changing_session() as session:
                session.last_follow_up = excerpt(response.reason, 2000)[:100]
                if agent:
                    session.subagent_follow_ups[agent] = session.subagent_follow_ups.get(agent, 0) + 1
                else:
                    session.follow_ups += 1
    return responses


def _finish_in(home: Run, run: Run) -> list[Response]:
    """A subagent answers for where it worked itself. Its parent also answers for the drift that it left."""
    from bicameral.server.guard.reflexes import honest_finish

    session, agent = run.session(), run.event.agent
    caller = "" if agent == SOME_SUBAGENT else agent
    changed_files = caller in session.changed_by
    worked_here = changed_files or caller in session.checked_by or (run is home and not agent)
    is_anothers_yet = not worked_here and set(session.changed_by) & set(run.event.busy_agents)
    answers_for_drift = changed_files if agent else not is_anothers_yet
    if answers_for_drift and (since := session.background_since):
        # Too late for a warning, but what this notes is judged below.
        _judge_changes(run, changed := changes.changes_since(run, since))
        if run.settings.enabled("ledger"):
            ledger.after_tool(run, "a background command", [], changed)
    responses = [honest_finish.at_finish(run)] if worked_here and run.settings.enabled("honest_finish") else []
    if answers_for_drift and run.settings.enabled("ledger"):
        responses.append(ledger.at_finish(run))
    return responses


def _parts_in(run: Run, call: ToolCall) -> list[ToolCall]:
    if not call.others:
        return [call]
    return [part for part in call.parts if work_tree_of(run.project, part.path) in (run.project, None)]


def _risk_in(run: Run, risk: Risk) -> Risk:
    """A linked work tree may lie in the main one's folder."""
    if not has_other_work_trees(run.project):
        return risk
    return risk._replace(
        writes=tuple(path for path in risk.writes if work_tree_of(run.project, path) in (run.project, None))
    )


def _proposed_change(run: Run, call: ToolCall) -> FileChange | None:
    if call.kind != "edit" or not (path := run.project.relative(call.path)):
        return None
    from bicameral.server.guard.edit_preview import preview

    before = run.read(path)
    if call.deletes:
        return None if before is None else FileChange(path, before, None)
    after = preview(call, before)
    return None if after is None else FileChange(path, before, after)


def _changes_made(run: Run, result: ToolResult, risk: Risk, started_ns: int) -> list[FileChange]:
    if result.call.kind == "edit":
        parts = _parts_in(run, result.call) if result.outcome == "succeeded" else []
        return [change for part in parts for change in changes.change_by_edit_tool(run, part)]
    return changes.changes_since(run, started_ns, _risk_in(run, risk)) if changes.may_write(result.call, risk) else []


def _judge_changes(run: Run, changed: list[FileChange]) -> list[Response]:
    from bicameral.server.guard.reflexes import honest_finish

    return [honest_finish.after_edit(run, changed)] if changed and run.settings.enabled("honest_finish") else []


def _files_viewed(run: Run, call: ToolCall, risk: Risk) -> list[str]:
    words = (word for argv in risk.commands if argv[0] in _VIEWERS for word in argv[1:20])
    return [call.path, *filter(os.path.isfile, (os.path.join(run.event.cwd, word) for word in words))]


def _call_key(call: ToolCall) -> str:
    return digest([call.id, call.subject])
