"""Emptying the journal, after a backup. In team mode the event files stay, and fill it again."""

import shlex

from bicameral.ledger.events import Json
from bicameral.ledger.ledger import Ledger
from bicameral.ledger.storage import backups, contents
from bicameral.ledger.storage.erasure import Traces, tombstoned
from bicameral.server.workspace.workspace import Workspace


def dry_run(workspace: Workspace) -> Json:
    """What `wipe` would do. It changes nothing."""
    outcome = _plan(workspace)
    if workspace.mode == "team":
        effect = "rebuild the local journal from the event files, which stay as they are"
    else:
        effect = "wipe every decision from this repository's ledger"
    return outcome | {"next_action": f"Nothing was changed. Confirm to save a backup and then {effect}."}


def wipe(workspace: Workspace) -> Json:
    outcome, journal, backup = _plan(workspace), workspace.journal, None
    if workspace.has_ledger():
        workspace.prepare_local_folder()
        # The file stays in place, since other processes may have it open.
        with journal.transaction() as connection:
            backup = backups.save(journal, backups.BEFORE_RESET)
            connection.execute("DELETE FROM notes")
            # A file that is still owed belongs to a write that is under way.
            connection.execute("DELETE FROM publications WHERE written")
            owed = "SELECT value FROM publications, json_each(event_ids)"
            connection.execute(f"DELETE FROM events WHERE id NOT IN ({owed})")
            if workspace.mode == "team":
                shared = contents.of_event_files(workspace.root)
                contents.add_to_journal(connection, Traces(tombstoned(shared.rows)).removed_from(shared))
    if workspace.mode == "team":
        steps = ["The journal was rebuilt from the event files, and the team's decisions are all still there."]
    else:
        steps = ["The ledger is empty.", *["To fill it again, ingest the sources in the replay plan."] * bool(backup)]
    if backup:
        steps.append(f"To undo the reset: bicameral import {shlex.quote(str(backup))}")
    return outcome | {"wiped": True, "backup": backup and str(backup), "next_action": " ".join(steps)}


def _plan(workspace: Workspace) -> Json:
    ledger, is_team = workspace.store.read(), workspace.mode == "team"
    local = contents.of_journal(workspace.journal)
    shared = {row.id for row in contents.of_event_files(workspace.root).rows} if is_team else set()
    return {
        "wiped": False,
        "mode": workspace.mode,
        "decisions_wiped": 0 if is_team else len(ledger.decisions),
        "decisions_kept": len(ledger.decisions) if is_team else 0,
        "events_wiped": sum(row.id not in shared for row in local.rows),
        "notes_wiped": len(local.notes),
        "backup": None,
        "replay_plan": [*_streams(workspace), *([] if is_team else _sources(workspace, ledger))],
    }


def _streams(workspace: Workspace) -> list[Json]:
    return [
        {"source_scope": scope, "replayable": False} | (note if isinstance(note, dict) else {"cursor": note})
        for scope, note in workspace.journal.notes("cursors").items()
    ]


def _sources(workspace: Workspace, ledger: Ledger) -> list[Json]:
    """A file that is still here can be read again. The rest must come from whoever supplied them."""
    plan: dict[str, Json] = {}
    for record in ledger.sources.values():
        plan[record.ref] = {"source_type": record.type, "source_ref": record.ref, "path": record.path, "decisions": 0}
    for decision in ledger.decisions:
        for source in decision.sources:
            entry = {"source_type": source.type, "source_ref": source.ref, "path": source.path, "decisions": 0}
            plan.setdefault(source.ref, entry)["decisions"] += 1
    files = set(workspace.checkout.list_files()) if plan else set()
    return [
        entry | {"replayable": entry["path"] in files and (workspace.root / entry["path"]).is_file()}
        for entry in plan.values()
    ]
