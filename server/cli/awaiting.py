"""For `review`: what `check --require-human` and `--require-review` would fail on."""

from bicameral.ledger.events import Json
from bicameral.server.cli.check_changes import DIFF_LINES_SHOWN, print_changes, remedies
from bicameral.server.cli.check_json import failure_json
from bicameral.server.cli.check_text import print_cleared_by_agents
from bicameral.server.cli.terminal import plain, say
from bicameral.server.workspace.api.checking import awaiting_a_person
from bicameral.server.workspace.api.status import Workspace


def awaiting_json(workspace: Workspace) -> list[Json]:
    awaiting = awaiting_a_person(workspace)
    return [failure_json(awaiting.inspection.snapshot, finding) for finding in awaiting.findings]


def print_awaiting(workspace: Workspace) -> int:
    """Returns how many there are."""
    awaiting = awaiting_a_person(workspace)
    inspection = awaiting.inspection
    print_cleared_by_agents(inspection, awaiting.cleared_by_agents)
    if inspection.unreviewed:
        print_changes(inspection, inspection.unreviewed, DIFF_LINES_SHOWN)
        say(plain(remedies(inspection)[-1]) + "\n")
    return len(awaiting.findings)
