"""The HUD and `why` as plain lines, the same in a terminal and in Pi."""

import json
from typing import Any

from bicameral.ledger.text import one_line
from bicameral.server.guard.audit import Entry


def hud_lines(status: dict[str, Any]) -> list[str]:
    recent = [
        f"{number}  {_action(entry):<9}  {entry['reflex']:<13}  {one_line(entry['subject'], 70)}"
        for number, entry in enumerate(status["recent"], 1)
    ]
    return [_printable(line) for line in (summary(status), *recent, *status["problems"])]


def summary(status: dict[str, Any]) -> str:
    latency = status["median_latency_ms"]
    parts = (
        f"guard {status['health']}",
        status["mode"],
        status["backend"],
        "no judgments yet" if latency is None else f"median {latency:g} ms",
        f"${status['cost_today_usd']:.4f} of ${status['daily_budget_usd']:g} today",
    )
    return " · ".join(parts)


def why_lines(entry: Entry) -> list[str]:
    fields = {
        "action": _action(entry),
        "rule": entry["rule"],
        "reasons": "\n".join(entry["reasons"]),
        "diff": "\n".join(each["diff"] for each in entry.get("findings", ()) if each["diff"]),
        "subject": entry["subject"],
        "host": entry["host"],
        "work tree": entry.get("work_tree"),
        "reflex": entry["reflex"],
        "pack hash": entry["pack_hash"],
        "backend": entry["backend"] + (" (cached)" if entry["cached"] else ""),
        "degraded": entry["degraded"],
        "answers": _answers(entry["answers"]),
        "local": _answers(entry["local_answers"] or {}),
        "latency": f"{entry['latency_ms']:g} ms",
        "time": entry["time"],
        "state": json.dumps(entry["state"], indent=2, ensure_ascii=False),
    }
    return [
        _printable(f"{'' if at else name:<10} {line}")
        for name, value in fields.items()
        for at, line in enumerate((value or "").splitlines())
    ]


def _action(entry: Entry) -> str:
    action: str = entry["action"].replace("_", " ")
    return action if entry["enforced"] or action == "allow" else f"{action} (observed)"


def _answers(answers: dict[str, Any]) -> str:
    return "\n".join(f"{question} {answer}" for question, answer in answers.items())


def _printable(line: str) -> str:
    """An agent wrote this text, so its escape sequences must not reach the terminal. An audit spells them out."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in line)
