"""The audit record: every judgment, redacted, kept out of the model's context."""

import json
import os
import sqlite3
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, NamedTuple, TypeVar

from bicameral.ledger.text import timestamp_now
from bicameral.server.guard.settings import GuardSettings, load_settings
from bicameral.server.guard.store import DAY_SECONDS, LOCK_WAIT_SECONDS, Store, store_path
from bicameral.server.workspace.api.project import Project, find_project

MAX_ENTRIES = 50_000
DOLLARS_PER_INPUT_TOKEN = 0.042 / 1_000_000

_SHOWN_IN_STATUS = 5
_SAMPLED_FOR_STATUS = 200
_DOUBTS = "input that was not understood"
_IS_OBJECTION = "json_extract(entry, '$.action') != 'allow'"

Entry = dict[str, Any]
T = TypeVar("T")


class Stretch(NamedTuple):
    """A part of the record that stays the same as new entries come."""

    only: str = ""  # or "objections"
    before: int = 0  # an entry's number; 0 for the newest


def read_status(root: str | os.PathLike[str]) -> dict[str, Any]:
    project = find_project(root)
    settings = load_settings(project, Store.in_memory())
    return _reading(project, lambda store: status(store, settings))


def read_entries(root: str | os.PathLike[str], limit: int = 50, offset: int = 0) -> list[Entry]:
    """Newest first."""
    return _reading(find_project(root), lambda store: entries(store, limit, offset))


def read_page(
    root: str | os.PathLike[str], stretch: Stretch, limit: int, offset: int, also: Sequence[int]
) -> dict[str, Any]:
    """Newest first. The entries numbered in `also` are included wherever they lie, so that one being read stays."""

    def read(store: Store) -> dict[str, Any]:
        chosen = _IS_OBJECTION if stretch.only == "objections" else "1"
        query = f"SELECT id, entry FROM audit WHERE {chosen} AND id < ? ORDER BY id DESC LIMIT ? OFFSET ?"
        rows = store.database.execute(query, (stretch.before or sys.maxsize, limit + 1, offset)).fetchall()
        query = f"SELECT id FROM audit WHERE {chosen} AND id >= ? ORDER BY id LIMIT 1 OFFSET ?"
        newer = store.database.execute(query, (stretch.before, limit)).fetchone() if stretch.before else None
        query = "SELECT id, entry FROM audit WHERE id IN (SELECT value FROM json_each(?))"
        shown = dict([*rows[:limit], *store.database.execute(query, (json.dumps(also),))])
        [(objections,)] = store.database.execute(f"SELECT count(*) FROM audit WHERE {_IS_OBJECTION}")
        return {
            "entries": [{"id": number, **json.loads(shown[number])} for number in sorted(shown, reverse=True)],
            "objections": objections,
            "older": rows[limit - 1][0] if len(rows) > limit else None,
            "newer": newer[0] if newer else None,
        }

    return _reading(find_project(root), read)


def record(store: Store, entry: Entry) -> None:
    stamped = {"time": timestamp_now(), **entry}
    with store.transaction():
        number = store.database.execute("INSERT INTO audit (entry) VALUES (?)", (json.dumps(stamped),)).lastrowid
        store.database.execute("DELETE FROM audit WHERE id <= ? - ?", (number, MAX_ENTRIES))


def note_doubt(store: Store, doubt: str) -> None:
    """Input that wasn't understood stays in the status for a day, since the next event would hide it."""
    with store.changing(_DOUBTS, DAY_SECONDS) as doubts:
        doubts[doubt] = time.time()
        for oldest in sorted(doubts, key=doubts.__getitem__)[:-_SHOWN_IN_STATUS]:
            del doubts[oldest]


def entries(store: Store, limit: int, offset: int = 0) -> list[Entry]:
    rows = store.database.execute("SELECT id, entry FROM audit ORDER BY id DESC LIMIT ? OFFSET ?", (limit, offset))
    return [{"id": number, **json.loads(entry)} for number, entry in rows]


def status(store: Store, settings: GuardSettings) -> dict[str, Any]:
    sample = entries(store, _SAMPLED_FOR_STATUS)
    latencies = sorted(entry["latency_ms"] for entry in sample)
    middle = len(latencies) // 2
    # The ledger's rules ask no backend, so one kind of judgment says nothing of the other's health.
    latest = {entry["reflex"] == "ledger": entry for entry in reversed(sample[:_SHOWN_IN_STATUS])}
    faults = [fault for fault in (store.problem, *(entry["degraded"] for entry in latest.values())) if fault]
    doubts = [doubt for doubt, when in (store.recall(_DOUBTS) or {}).items() if when > time.time() - DAY_SECONDS]
    faults = [*(fault for fault in faults if not any(doubt.startswith(fault) for doubt in doubts)), *doubts]
    [(first, last)] = store.database.execute("SELECT (SELECT min(id) FROM audit), (SELECT max(id) FROM audit)")
    return {
        "health": "degraded" if faults else "ok",
        "problems": [*dict.fromkeys(faults), *settings.problems],
        "mode": settings.guard["mode"],
        "backend": "jev" if os.environ.get("TYPESAFE_API_KEY") else "local",
        "judgments": last - first + 1 if sample else 0,
        "median_latency_ms": round((latencies[middle] + latencies[~middle]) / 2, 1) if latencies else None,
        "cost_today_usd": cost_today(store),
        "daily_budget_usd": settings.guard["daily_budget_usd"],
        "recent": sample[:_SHOWN_IN_STATUS],
    }


def cost_today(store: Store) -> float:
    [(tokens,)] = store.database.execute("SELECT total(input_tokens) FROM spending WHERE day = date('now')")
    return round(float(tokens) * DOLLARS_PER_INPUT_TOKEN, 9)


def spend(store: Store, input_tokens: int) -> None:
    store.database.execute(
        "INSERT INTO spending VALUES (date('now'), ?)"
        " ON CONFLICT (day) DO UPDATE SET input_tokens = input_tokens + excluded.input_tokens",
        (input_tokens,),
    )


def _reading(project: Project, read: Callable[[Store], T]) -> T:
    """Reading creates nothing and repairs nothing."""
    try:
        if not os.path.exists(path := store_path(project)):
            return read(Store.in_memory())
        with closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS)) as database:
            return read(Store(database))
    except (sqlite3.Error, OSError) as error:
        return read(Store.in_memory(f"can't read the audit record ({error}); a hook sets a damaged one aside"))
