"""The Stuck Detector: is the agent going round in circles?"""

from collections.abc import Sequence

from bicameral.server.guard import policy
from bicameral.server.guard.backends.loops import assess_turns, is_polling, without_noise
from bicameral.server.guard.changes import FileChange
from bicameral.server.guard.digests import digest
from bicameral.server.guard.events import Response, ToolResult
from bicameral.server.guard.redaction import MAX_RECENT_ACTIONS, ending, excerpt
from bicameral.server.guard.run import Assessment, Run
from bicameral.server.guard.session import Step

WINDOW_TURNS = 6

_MAX_STEPS_IN_A_TURN = 50
_HINTS = {
    "repeat_failure": "Running it again won't help. Read the error, name its cause, and try a different approach.",
    "oscillation": "Neither version is the fix. Work out what each one breaks, and what would satisfy both.",
    "no_progress": "Step back: say what you know and what you ruled out, then choose one new thing to try.",
}
_ROOT_CAUSE_HINT = "The error names its cause. Deal with that cause first, or tell the user if you can't."


def note_result(run: Run, result: ToolResult, changes: Sequence[FileChange]) -> None:
    step = _step(result, changes)
    with run.changing_session() as session:
        turn = session.turns.setdefault(run.event.agent, [[]])[-1]
        turn[:] = [*turn, step][-_MAX_STEPS_IN_A_TURN:]


def at_turn_end(run: Run) -> Response:
    agent, batch = run.event.agent, [_step(result, ()) for result in run.event.results[:_MAX_STEPS_IN_A_TURN]]
    with run.changing_session() as session:
        turns = session.turns.get(agent, [[]])
        # A call that was refused has no result of its own, and shows only here.
        noted = {step[key] for step in turns[-1] for key in ("id", "call_digest")} - {""}
        turns[-1] += [step for step in batch if noted.isdisjoint((step["id"], step["call_digest"]))]
        if not turns[-1]:
            return Response()
        turns = turns[-WINDOW_TURNS:]
        session.turns[agent] = [*turns, []]
        # A steered agent gets one turn to act on it.
        if agent in session.just_steered:
            session.just_steered.remove(agent)
            return Response()
    return _judge(run, turns, session.steers) if run.settings.enabled("stuck") else Response()


def _judge(run: Run, turns: list[list[Step]], steers: int) -> Response:
    actions = [
        {"turn": number, "call": step["subject"], "error": step["error"], "edits": step["edits"]}
        for number, turn in enumerate(turns, 1)
        for step in turn
    ]
    state = {"recent_actions": actions[-MAX_RECENT_ACTIONS:]}
    thresholds = run.settings.guard["stuck"]
    assessment = Assessment(turns[-1][-1]["subject"], state, *assess_turns(turns))
    ruling, answers, reasons = run.judge("stuck", assessment, lambda answers: policy.stuck(answers, thresholds, steers))
    if ruling.action == "allow":
        return Response()
    evidence = "; ".join(reasons)
    with run.changing_session() as session:
        session.just_steered.append(run.event.agent)
        if ruling.action == "confirm":
            session.steers = 0
            session.question_for_user = f"the agent is still stuck after {policy.MAX_STEERS} steers: {evidence}"
            advice = "Stop now. Tell the user what you tried, and ask how to go on."
            return Response("confirm", f"Bicameral: you are still stuck: {evidence}.\n{advice}")
        session.steers += 1
    names_cause = policy.questions_reaching(answers, thresholds["name_cause"])
    hint = _ROOT_CAUSE_HINT if names_cause else _HINTS[ruling.questions[0]]
    raise_thinking = bool(policy.questions_reaching(answers, thresholds["raise_thinking"]))
    return Response("steer", f"Bicameral: you seem to be stuck: {evidence}.\n{hint}", raise_thinking=raise_thinking)


def _step(result: ToolResult, changes: Sequence[FileChange]) -> Step:
    call = result.call
    return Step(
        id=call.id,
        subject=excerpt(call.subject, 200),
        call_digest=digest(call.command or [call.name, call.arguments]),
        result_digest=digest([result.outcome, without_noise(result.output)]),
        error=ending(result.output, 400) if result.outcome == "failed" else None,
        polling=is_polling(call),
        edits=[[change.path, digest(change.before), digest(change.after)] for change in changes[:10]],
    )
