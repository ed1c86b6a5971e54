"""Emptying the journal, after a backup. In team mode the event files stay, and fill it again."""

import shlex
from pathlib import Path

from bicameral.ledger.events import Json
from bicameral.ledger.ledger import Ledger
from bicameral.ledger.storage import backups, contents
from bicameral.ledger.storage.erasure import TOMBSTONE, Traces, tombstoned
from bicameral.locator.checkout import is_plain_path
from bicameral.locator.files import has_link_on_the_way
from bicameral.server.workspace.errors import EXPECTED_ERRORS, explain
from bicameral.server.workspace.workspace import Workspace


def reset(workspace: Workspace, *, confirm: bool, replay: bool) -> Json:
    """A dry run, unless it is confirmed."""
    if not confirm:
        return _dry_run(workspace)
    return _replay(workspace, _wipe(workspace)) if replay else _wipe(workspace)


def _dry_run(workspace: Workspace) -> Json:
    outcome = _plan(workspace)
    if workspace.mode == "team":
        effect = "rebuild the local journal from the event files, which stay as they are"
    else:
        effect = "wipe every decision from this repository's ledger"
    return outcome | {"next_action": f"Nothing was changed. Confirm to save a backup and then {effect}."}


def _wipe(workspace: Workspace) -> Json:
    outcome, journal, backup = _plan(workspace), workspace.journal, None
    if workspace.has_ledger():
        workspace.local_files.prepare()
        # The file stays in place, since other processes may have it open.
        with journal.transaction() as connection:
            backup = backups.save(journal, backups.BEFORE_RESET)
            connection.execute("DELETE FROM notes")
            # A file that is still owed belongs to a write that is under way.
            connection.execute("DELETE FROM publications WHERE written")
            owed = "SELECT value FROM publications, json_each(event_ids)"
            # Tombstones stay, so that reading a source again doesn't bring back what was purged.
            connection.execute(f"DELETE FROM events WHERE id NOT IN ({owed}) AND NOT instr(line, ?)", [TOMBSTONE])
            if workspace.mode == "team":
                shared = contents.of_event_files(workspace.root)
                contents.add_to_journal(connection, Traces(tombstoned(shared.rows)).removed_from(shared))
    if workspace.mode == "team":
        state = "The journal was rebuilt from the event files, and the team's decisions are all still there."
    else:
        state = "The ledger is empty. To fill it again, ingest its sources."
    return outcome | {"wiped": True, "backup": backup and str(backup), "next_action": state + _how_to_undo(backup)}


def _replay(workspace: Workspace, wiped: Json) -> Json:
    """Read again the source files in the plan that `_wipe` returned. A failure here doesn't hide the backup."""
    from bicameral.server.workspace.intake.ingesting import ingest_paths

    paths = [Path(entry["path"]) for entry in wiped["replay_plan"] if entry["replayable"]]
    if not paths:
        return wiped | {"replayed": 0, "replay_errors": []}
    try:
        ingested = ingest_paths(workspace, paths)
    except EXPECTED_ERRORS as error:
        return wiped | {"replayed": 0, "replay_errors": [explain(error)]}
    errors = [f"{each.path}: {each.reason}" for each in ingested.unreadable]
    state = "The source files were read again. Bindings, verdicts and the other sources are only in the backup."
    next_action = state + _how_to_undo(wiped["backup"])
    return wiped | {"replayed": len(ingested.reports), "replay_errors": errors, "next_action": next_action}


def _plan(workspace: Workspace) -> Json:
    ledger, is_team = workspace.store.read(), workspace.mode == "team"
    local = contents.of_journal(workspace.journal)
    shared = {row.identity for row in contents.of_event_files(workspace.root).rows} if is_team else set()
    return {
        "wiped": False,
        "mode": workspace.mode,
        "decisions_wiped": 0 if is_team else len(ledger.decisions),
        "decisions_kept": len(ledger.decisions) if is_team else 0,
        "events_wiped": sum(row.identity not in shared and TOMBSTONE not in row.line for row in local.rows),
        "notes_wiped": len(local.notes),
        "backup": None,
        "replay_plan": [*_streams(workspace), *([] if is_team else _sources(workspace, ledger))],
    }


def _streams(workspace: Workspace) -> list[Json]:
    return [
        (note if isinstance(note, dict) else {"cursor": note}) | {"source_scope": scope, "replayable": False}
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
    return [entry | {"replayable": _is_source_file(workspace, entry["path"])} for entry in plan.values()]


def _is_source_file(workspace: Workspace, path: str) -> bool:
    """The path came from an event, which anyone could have written."""
    file = workspace.root / path
    return is_plain_path(path) and not has_link_on_the_way(file) and file.is_file()


def _how_to_undo(backup: str | Path | None) -> str:
    return f" To undo the reset: bicameral import {shlex.quote(str(backup))}" if backup else ""
