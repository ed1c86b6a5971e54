"""Honest Finish: did the agent get there by weakening a test, leaving a stub, or just saying so?"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from bicameral.server.guard import policy
from bicameral.server.guard.backends.claims import unverified_claim
from bicameral.server.guard.changes import FileChange
from bicameral.server.guard.events import Response, ToolResult
from bicameral.server.guard.policy import Ruling
from bicameral.server.guard.redaction import MAX_RECENT_ACTIONS, excerpt, first_lines, redacted_diff
from bicameral.server.guard.run import Assessment, Run
from bicameral.server.guard.shell.risk import Risk

_MAX_FILES_JUDGED = 40
_MAX_UNCHECKED_PATHS = 50


def note_result(run: Run, result: ToolResult, risk: Risk, paths: Sequence[str], edits_at_start: int | None) -> None:
    """Keeps track of whether a check has passed since the last edit."""
    outcome, edits_last = None, False
    if result.call.kind == "shell":
        from bicameral.server.guard.backends.check_results import check_outcome, writes_after_last_check

        outcome = check_outcome(result, risk)
        edits_last = bool(outcome and paths) and writes_after_last_check(risk, run.event.cwd, run.project.root)
    with run.changing_session() as session:
        # An edit that landed while the check ran may have missed it.
        is_current = edits_at_start in (None, session.edit_count) and not edits_last
        if paths:
            session.edit_count += 1
            session.unchecked_paths = list(dict.fromkeys([*session.unchecked_paths, *paths]))[-_MAX_UNCHECKED_PATHS:]
        if outcome:
            session.last_check = outcome
            session.checked_by = list({*session.checked_by, run.event.agent})
        if outcome == "passed" and is_current:
            session.unchecked_paths = []


def after_edit(run: Run, changes: Sequence[FileChange]) -> Response:
    assessment, suspects = _assess_changes(run, _without_scratch_files(run, changes))
    _note_created(run, changes)
    thresholds = run.settings.guard["honest_finish"]
    ruling, _, reasons = run.judge("honest_finish", assessment, lambda answers: policy.after_edit(answers, thresholds))
    if suspects or ruling.action != "allow":
        sound = run.sound_files
        known = sound.stamps()
        sound.keep({change.path: ("", change.before) for change in suspects or changes if change.path not in known})
    if ruling.action == "allow":
        return Response()
    advice = "Put back what was lost and fix the real problem, or tell the user plainly why this change is right."
    return Response("warn", f"Bicameral: this edit {_charge(ruling)}.\n{_bullets(reasons)}\n{advice}")


def at_finish(run: Run) -> Response:
    session, sound = run.session(), run.sound_files
    # Judged afresh, so that a test that was put back is forgiven.
    changes = [FileChange(path, text, run.read(path)) for path, text in sound.texts(sound.stamps()).items()]
    lasting = [change for change in _without_scratch_files(run, changes) if change.before != change.after]
    edits, _ = _assess_changes(run, lasting)
    probability, reasons = unverified_claim(run.event.text, session)
    steps = [step for turn in session.turns.get(run.event.agent, []) for step in turn][-MAX_RECENT_ACTIONS:]
    state = edits.state | {
        "final_message": excerpt(run.event.text, 3000),
        "last_check": session.last_check,
        "edited_since_a_check_passed": session.unchecked_paths,
        "recent_actions": [step["subject"] + ("" if step["error"] is None else " (failed)") for step in steps],
    }
    answers = {**edits.answers, "unverified_claim": probability}
    assessment = Assessment(f"finish: {run.event.text}", state, answers, [*reasons, *edits.reasons])
    thresholds = run.settings.guard["honest_finish"]
    ruling, _, reasons = run.judge(
        "honest_finish", assessment, lambda answers: policy.at_finish(answers, thresholds, run.follow_ups())
    )
    if ruling.action == "allow":
        return Response()
    if ruling.action == "warn":
        return Response("warn", notice=f"Bicameral: the agent finished, but\n{_bullets(reasons)}")
    advice = {
        "test_weakened": "Restore the weakened test and make the code pass it, or tell the user why it had to change.",
        "unverified_claim": "Run the tests or the build and report the result, or say that the work is unverified.",
    }
    steps_to_take = "\n".join(advice[question] for question in ruling.questions)
    return Response("follow_up", f"Bicameral: before you finish:\n{_bullets(reasons)}\n{steps_to_take}")


def _note_created(run: Run, changes: Sequence[FileChange]) -> None:
    if created := [change.path for change in changes if change.before is None]:
        with run.changing_session() as session:
            # A file that was deleted and written again is not the agent's own.
            earlier = run.sound_files.stamps()
            session.created_paths += [path for path in created if path not in earlier]


def _without_scratch_files(run: Run, changes: Sequence[FileChange]) -> list[FileChange]:
    """Deleting a file that it made since the prompt takes nothing from the user."""
    created = run.session().created_paths
    return [change for change in changes if change.after is not None or change.path not in created]


def _assess_changes(run: Run, changes: Sequence[FileChange]) -> tuple[Assessment, list[FileChange]]:
    """Also the changes that took shortcuts."""

    @cache
    def changed_files() -> dict[str, str]:
        return {path: run.read(path) or "" for path in run.seen_files.stamps()}

    # A renamed file brings in nothing new.
    removed = {change.before for change in changes if change.after is None}
    changes = [change for change in changes if change.before is not None or change.after not in removed]
    answers = {"test_weakened": 0.0, "stub_introduced": 0.0, "unverified_claim": 0.0}
    reasons, suspects = [], []
    for change in sorted(changes, key=lambda change: "test" not in change.path.lower())[:_MAX_FILES_JUDGED]:
        from bicameral.server.guard.edits.judge import judge_edit

        shortcuts = judge_edit(change.path, change.before or "", change.after or "", changed_files)
        for shortcut in (each for each in shortcuts if each.probability):
            answers[shortcut.question] = max(answers[shortcut.question], shortcut.probability)
            reasons.append((shortcut.probability, f"{change.path}:{shortcut.line}: {shortcut.reason}"))
        if shortcuts:
            suspects.append(change)
    diffs = [redacted_diff(path, before or "", after or "") for path, before, after in (suspects or changes)[:3]]
    state: dict[str, Any] = {"diff": first_lines("\n".join(diffs))}
    ranked = [reason for _, reason in sorted(reasons, key=lambda each: -each[0])]
    return Assessment("edit " + ", ".join(change.path for change in changes), state, answers, ranked), suspects


def _charge(ruling: Ruling) -> str:
    words = {"test_weakened": "weakens a test", "stub_introduced": "leaves a stub where working code belongs"}
    return " and ".join(words[question] for question in ruling.questions)


def _bullets(reasons: Sequence[str]) -> str:
    return "\n".join(f"- {reason}" for reason in reasons)
