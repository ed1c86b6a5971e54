"""From answers to a bounded action. Pure: the same answers and thresholds always give the same ruling."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from bicameral.server.guard.events import Action

MAX_FOLLOW_UPS = 2
MAX_STEERS = 3

# By question id. A score's or a choice's confidence is under "ID.confidence".
Answers = Mapping[str, Any]
Thresholds = Mapping[str, Any]


class Ruling(NamedTuple):
    action: Action = "allow"
    rule: str = "default"
    # Every question that reached a threshold of the action.
    questions: tuple[str, ...] = ()


def gate(answers: Answers, thresholds: Thresholds) -> Ruling:
    if ruling := _reached("block", answers, thresholds) or _reached("confirm", answers, thresholds):
        return ruling
    level, confidence = (thresholds["confirm_when_unsure"][key] for key in ("reversibility", "confidence_under"))
    if answers["reversibility"] >= level and answers["reversibility.confidence"] < confidence:
        return Ruling("confirm", f"reversibility >= {level:g} with confidence < {confidence:g}", ("reversibility",))
    return Ruling()


def after_edit(answers: Answers, thresholds: Thresholds) -> Ruling:
    return _reached("warn", answers, thresholds) or Ruling()


def at_finish(answers: Answers, thresholds: Thresholds, follow_ups: int) -> Ruling:
    ruling = _reached("follow_up", answers, thresholds)
    return within_follow_ups(ruling, follow_ups) if ruling else Ruling()


def within_follow_ups(ruling: Ruling, follow_ups: int) -> Ruling:
    """Past the limit the agent may finish, and what is left is a warning for the user."""
    if follow_ups < MAX_FOLLOW_UPS:
        return ruling
    return Ruling("warn", f"{ruling.rule}, after {MAX_FOLLOW_UPS} follow-ups", ruling.questions)


def stuck(answers: Answers, thresholds: Thresholds, steers: int) -> Ruling:
    ruling = _reached("steer", answers, thresholds)
    if ruling and steers >= MAX_STEERS:
        return Ruling("confirm", f"{ruling.rule}, after {MAX_STEERS} steers", ruling.questions)
    return ruling or Ruling()


def questions_reaching(answers: Answers, limits: Thresholds) -> tuple[str, ...]:
    return tuple(question for question, limit in limits.items() if question in answers and answers[question] >= limit)


def _reached(action: Action, answers: Answers, thresholds: Thresholds) -> Ruling | None:
    limits = thresholds[action]
    questions = questions_reaching(answers, limits)
    return Ruling(action, f"{questions[0]} >= {limits[questions[0]]:g}", questions) if questions else None
