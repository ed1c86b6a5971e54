"""Filling the journal again from a damaged one, the backups and the event files."""

from bicameral.ledger.storage import backups, contents, damage, erasure
from bicameral.ledger.storage.contents import Contents, Row
from bicameral.server.workspace.workspace import Workspace


def recover(workspace: Workspace) -> str:
    """Set a damaged journal aside, fill the new one, and say what came from where."""
    journal = workspace.journal
    if journal.path and damage.is_damaged(journal):
        damage.set_aside(journal.path)
    damaged = damage.awaiting_recovery(journal)
    backed_up = list(backups.readable(reversed(backups.since_last_reset(journal))))
    # The first copy of an event stands. Damage can alter one and leave it readable, so the damaged journal is last.
    origins = {
        "the event files": [contents.of_event_files(workspace.root)] if workspace.mode == "team" else [],
        # Notes are deleted once they are dealt with, so older backups would bring back stale ones.
        "the backups": [each.owed_to(workspace.root)._replace(notes=()) for each in backed_up],
        "the damaged journal": [damage.salvage(path) for path in damaged],
    }
    has_notes = any(each.notes for each in origins["the damaged journal"])
    found = [row for held in origins.values() for each in held for row in each.rows]
    purged = erasure.Traces(erasure.tombstoned([*found, *contents.of_journal(journal).rows]))
    counts = {}
    workspace.local_files.prepare()
    with journal.transaction() as connection:
        for name, held in origins.items():
            [(before,)] = connection.execute("SELECT count(*) FROM events")
            for each in held:
                contents.add_to_journal(connection, purged.removed_from(each))
            counts[name] = connection.execute("SELECT count(*) FROM events").fetchone()[0] - before
        if backed_up and not has_notes:
            contents.add_to_journal(connection, purged.removed_from(Contents(notes=backed_up[0].notes)))
    kept_at = [str(damage.mark_recovered(path)) for path in damaged]
    backups.save_now(journal)
    recovered = ", ".join(f"{count:,} from {name}" for name, count in counts.items() if count) or "none"
    outcome = f"Recovered events: {recovered}."
    if kept_at:
        outcome += f" Anything in a destroyed part since the last backup is lost. It is kept at {', '.join(kept_at)}."
    return outcome


def only_in_backups(workspace: Workspace) -> list[Row]:
    """Only a reset or a purge removes events, so these mean that the journal was deleted or emptied."""
    local = contents.of_journal(workspace.journal).rows
    saved = backups.readable(backups.since_last_reset(workspace.journal))
    known = {row.identity for row in local}
    if not (rows := {row.identity: row for each in saved for row in each.rows if row.identity not in known}):
        return []
    shared = contents.of_event_files(workspace.root).rows if workspace.mode == "team" else ()
    known = {row.identity for row in shared}
    purged = erasure.Traces(erasure.tombstoned([*local, *shared, *rows.values()]))
    return [row for row in rows.values() if row.identity not in known and not purged.owns(row)]
