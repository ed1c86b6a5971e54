"""What the guard remembers of one agent session between hooks. All text in it is redacted."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypedDict

from bicameral.server.guard.store import Store

_KEPT_SECONDS = 14 * 24 * 3600


class Step(TypedDict):
    """One finished tool call."""

    id: str
    subject: str
    call_digest: str
    result_digest: str
    # The end of the output, or None when the call succeeded.
    error: str | None
    polling: bool
    # Each is a path, and digests of the text before and after.
    edits: list[list[str]]


class Session:
    def __init__(self) -> None:
        self.edit_count = 0
        self.unchecked_paths: list[str] = []
        self.last_check: Literal["passed", "failed", "none"] = "none"
        self.suspect_passages: list[str] = []
        # By agent.
        self.shown_paths: dict[str, list[str]] = {}
        self.begin_prompt("")

    def begin_prompt(self, prompt: str) -> None:
        self.prompt = prompt
        self.edit_count_at_prompt = self.edit_count
        self.created_paths: list[str] = []
        self.follow_ups = 0
        self.subagent_follow_ups: dict[str, int] = {}
        # The agents that changed a file, and those that ran a check.
        self.changed_by: list[str] = []
        self.checked_by: list[str] = []
        self.last_message = ""
        self.last_follow_up = ""
        self.steers = 0
        self.question_for_user = ""
        # By agent. The last turn is the one under way.
        self.turns: dict[str, list[list[Step]]] = {}
        self.just_steered: list[str] = []
        # By call: the time in nanoseconds, and the edit count, when it began.
        self.started: dict[str, list[int]] = {}
        self.background_since: int | None = None
        # The commit that files without a copy were last seen at. None until the first look.
        self.head: str | None = None
        self.looked_ns: int | None = None
        # By binding that this run changed: the identity of the drift that it had before, if it had any.
        self.caused_drift: dict[str, str] = {}
        # Findings, by identity: what the agent was warned of, the user was asked about, and the agent owned up to.
        self.announced_drift: list[str] = []
        self.questioned_drift: list[str] = []
        self.disclosed_drift: list[str] = []
        # The bindings whose change the user has let through.
        self.consents: list[str] = []


def load_session(store: Store, session_id: str) -> Session:
    session = Session()
    for (state,) in store.database.execute("SELECT state FROM sessions WHERE id = ?", (session_id,)):
        vars(session).update(json.loads(state))
    return session


@contextmanager
def changing_session(store: Store, session_id: str) -> Iterator[Session]:
    """Every other hook waits meanwhile, so do no slow work inside."""
    with store.transaction():
        session = load_session(store, session_id)
        yield session
        row = (session_id, json.dumps(vars(session)), time.time())
        store.database.execute("REPLACE INTO sessions VALUES (?, ?, ?)", row)


def forget_old_sessions(store: Store) -> None:
    with store.transaction():
        store.database.execute("DELETE FROM sessions WHERE updated < ?", (time.time() - _KEPT_SECONDS,))
        store.database.execute("DELETE FROM snapshots WHERE session NOT IN (SELECT id FROM sessions)")
