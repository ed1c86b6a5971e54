"""Opening the ledger from a hook, which costs nothing where there is none."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from bicameral.server.guard.events import Response
from bicameral.server.guard.policy import Ruling
from bicameral.server.guard.run import Run, interruption

if TYPE_CHECKING:
    from bicameral.server.workspace.workspace import Workspace


def has_ledger(run: Run) -> bool:
    """Asked before the workspace service is imported, which takes longer than the whole Gate."""
    own_folder = os.path.join(run.project.root, ".bicameral")
    journals = (run.local_files.journal, run.local_files.journal_from_before_git)
    return any(map(os.path.exists, (*journals, os.path.join(own_folder, "events"))))


def consult(run: Run, subject: str, rule: "Callable[[Workspace], Response]", if_unreadable: Ruling) -> Response:
    """A ledger that can't be read must not take the Gate's verdict, or the agent, down with it."""
    from bicameral.server.workspace.workspace import Workspace

    try:
        workspace = Workspace.open(run.project.root, "guard")
        workspace.journal.lock_wait_seconds = 2
        try:
            return rule(workspace)
        finally:
            workspace.close()
    except Exception as error:
        fault = f"the team's decisions can't be read: {error}"
    ruling = run.unless_headless(if_unreadable)
    run.record("ledger", subject, ruling, [fault], fault)
    return Response("warn", f"Bicameral: {fault}") if ruling.action == "warn" else interruption(ruling, fault)
