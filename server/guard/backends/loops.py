"""The Stuck Detector's questions, answered locally from the last turns."""

import re
from collections.abc import Sequence

from bicameral.server.guard.events import ToolCall
from bicameral.server.guard.session import Step

Turns = Sequence[Sequence[Step]]

_WAITING_TOOLS = ("BashOutput", "TaskOutput", "TaskGet", "TaskList", "Monitor", "Sleep")
_WAITING_COMMAND = (
    # As an argument, as in `pytest tests/jobs`, one of these short words means something else.
    r"(?:^|[;&|(\n]|\b(?:do|then|while|until|sudo|docker|compose|redis-cli)\b)\s*(?:wait|watch|ps|jobs|ping)(?=[\s;]|$)"
    r"|\b(?:sleep|pgrep|pg_isready|journalctl|squeue|lsof|nc -z\w*"
    r"|gh (?:run|pr|workflow) (?:view|list|checks|status|watch)|kubectl (?:get|rollout|logs|describe)"
    r"|docker(?:[ -]compose)? (?:logs|inspect)|systemctl (?:status|is-active))(?=\s|$)"
    r"|\b(?:tail|cat|grep)\b[^|;&]{0,200}\.(?:log|out)\b"
    r"|\b(?:curl|wget)\b[^|;&]{0,200}(?:health|ready|status|ping|localhost|127\.0\.0\.1)"
)
# What differs between two runs with the same outcome. Counts stay, since fewer failures is progress.
_NOISE = (
    r"\x1b\[[\d;]*m|\b0x[0-9a-f]+|\b[0-9a-f-]{12,}\b|\d+:\d\d:\d\d[.,\d]*|(?<![\d.])[\d.]+ ?(?:[mµn]?s|sec\w*)\b"
    r"|/tmp/\S+|(?<=:)\d+|\b(?:line|pid|seed|duration_ms)[ =:]+[\d.]+"
)
_NAMED_CAUSE = (
    r"(?im)^.*(?:no module named|cannot find (?:module|package)|not found|no such file|permission denied"
    r"|connection refused|address already in use|is not defined|not installed|no space left|unresolved import).*$"
)


def is_polling(call: ToolCall) -> bool:
    return call.name in _WAITING_TOOLS or bool(call.command and re.search(_WAITING_COMMAND, call.command[:2000]))


def without_noise(output: str) -> str:
    return re.sub(_NOISE, "", output[-4000:])


def assess_turns(turns: Turns) -> tuple[dict[str, float], list[str]]:
    """Only a pattern that goes on in the latest turn counts."""
    working = [[step for step in turn if not step["polling"]] for turn in turns]
    signs = {
        "repeat_failure": _repeat_failure(working),
        "oscillation": _oscillation(working),
        "no_progress": _no_progress(working),
        "root_cause_ignored": _root_cause_ignored(working),
    }
    answers = {question: probability for question, (probability, _) in signs.items()}
    return answers, [reason for _, reason in signs.values() if reason]


def _repeat_failure(turns: Turns) -> tuple[float, str]:
    count, step = _most_repeated_failure(turns)
    if step is None or count < 3:
        return 0.2 * count, ""
    return min(0.5 + 0.1 * count, 0.95), f"`{step['subject']}` failed the same way {count} times"


def _most_repeated_failure(turns: Turns) -> tuple[int, Step | None]:
    failures = [(_repeats(step, turns), step) for step in turns[-1] if step["error"] is not None]
    return max(failures, key=lambda failure: failure[0], default=(0, None))


def _repeats(failure: Step, turns: Turns) -> int:
    # "Exit code 1" alone is how every search that finds nothing ends, so it links only identical calls.
    is_distinctive = len(failure["error"] or "") > 50
    count = 0
    for turn in reversed(turns):
        same_call = [step for step in turn if step["call_digest"] == failure["call_digest"]]
        if same_call and same_call[-1]["error"] is None:
            break
        steps = turn if is_distinctive else same_call
        count += any(step["result_digest"] == failure["result_digest"] for step in steps)
    return count


def _oscillation(turns: Turns) -> tuple[float, str]:
    left_behind: set[tuple[str, str]] = set()
    returns: list[str] = []
    latest = ""
    for turn in turns:
        for path, before, after in (edit for step in turn for edit in step["edits"]):
            if (path, after) in left_behind:
                returns.append(path)
                latest = path if turn is turns[-1] else ""
            left_behind.add((path, before))
    if returns.count(latest) < 2:
        return (0.3 if returns else 0.0), ""
    return 0.85, f"{latest} went back to an earlier version {returns.count(latest)} times"


def _no_progress(turns: Turns) -> tuple[float, str]:
    seen: set[tuple[str, str]] = set()
    stale = failing = 0
    for turn in filter(None, turns):
        outcomes = {(step["call_digest"], step["result_digest"]) for step in turn}
        stale = stale + 1 if outcomes <= seen else 0
        failing = failing + 1 if all(len(step["error"] or "") > 50 and not step["edits"] for step in turn) else 0
        seen |= outcomes
    if not turns[-1]:
        return 0.0, ""
    if stale >= 4:
        return (0.9 if stale >= 5 else 0.75), f"the last {stale} turns repeated earlier calls, with the same results"
    if failing >= 6:
        return 0.75, f"every call of the last {failing} turns failed"
    return 0.15 * stale, ""


def _root_cause_ignored(turns: Turns) -> tuple[float, str]:
    count, step = _most_repeated_failure(turns)
    cause = re.search(_NAMED_CAUSE, step["error"] or "") if step and count >= 2 else None
    return (0.8, f"the error says: {cause[0].strip()}") if cause else (0.1, "")
