"""A caller's own checkpoint in a stream of sources, such as a chat channel. It stays on this machine."""

from bicameral.ledger.events import Json
from bicameral.ledger.text import timestamp_now
from bicameral.server.workspace.workspace import Workspace

DEFAULT_SCOPE = "default"
MAX_CURSOR_CHARACTERS = 1_000

_TOPIC = "cursors"


def advance_cursor(workspace: Workspace, scope: str, cursor: str) -> Json | None:
    """Keep the cursor, if there is one, and return the scope's latest."""
    scope = scope or DEFAULT_SCOPE
    if cursor:
        workspace.local_files.prepare()
        workspace.journal.put_notes(_TOPIC, {scope: {"cursor": cursor, "synced_at": timestamp_now()}})
    note = workspace.journal.notes(_TOPIC).get(scope)
    return {"source_scope": scope, **note} if note else None
