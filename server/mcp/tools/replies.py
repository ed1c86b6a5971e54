"""Parts that several replies share."""

from bicameral.ledger.events import Json
from bicameral.server.workspace.api.status import Snapshot


def with_warnings(snapshot: Snapshot, reply: Json) -> Json:
    """Name the stored lines that were skipped, since a decision may be missing from the reply for it."""
    return reply | {"warnings": [str(problem) for problem in snapshot.ledger.problems]}
