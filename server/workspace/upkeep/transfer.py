"""Export and import. Events keep their ids, so taking in the same file twice adds nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from bicameral.ledger.events import Problem
from bicameral.ledger.storage import backups, contents, erasure, exports
from bicameral.ledger.storage.contents import Contents
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.upkeep import purge, sharing
from bicameral.server.workspace.workspace import Workspace

MAX_IMPORT_BYTES = 256 * 1024 * 1024


class Imported(NamedTuple):
    events: int
    decisions: int
    notes: int
    already_here: int
    purged: int  # events of decisions that were purged, which stay out
    event_file: str | None
    skipped: Sequence[Problem]
    kept_unread: Sequence[Problem]  # events that only another version can read


def export_ledger(workspace: Workspace) -> Contents:
    """The ledger in view, with the local notes. What was purged stays out, wherever it may linger."""
    workspace.store.read()  # finishes an interrupted write
    local = contents.of_journal(workspace.journal)
    ledger = contents.of_event_files(workspace.root) if workspace.mode == "team" else local
    whole = Contents(ledger.rows, local.notes, (), ledger.problems)
    return erasure.Traces(erasure.tombstoned(ledger.rows)).removed_from(whole)


def import_ledger(workspace: Workspace, name: str, content: bytes) -> Imported:
    """Take in an export or a backup. `name` is for messages."""
    if len(content) > MAX_IMPORT_BYTES:
        raise WorkspaceError(f"{name} is larger than {MAX_IMPORT_BYTES >> 20} MiB. Split it between lines.")
    journal, is_team = workspace.journal, workspace.mode == "team"
    before, local = workspace.store.read(), contents.of_journal(journal)
    given = exports.parse(name, content).with_ids_of(local.rows)
    in_view = {row.identity for row in (contents.of_event_files(workspace.root) if is_team else local).rows}
    purged = erasure.tombstoned(given.rows) | erasure.tombstoned(local.rows) | before.purged
    wanted = erasure.Traces(purged, contents.events_in(given.rows) if purged else ()).removed_from(given)
    # A backup says which events were published already. If they aren't here, they belong to another branch.
    published = given.published_ids
    outbound = [row for row in wanted.rows if is_team and row.identity not in in_view and row.id not in published]
    known = {row.identity for row in local.rows} | in_view
    new = {row.id for row in wanted.rows if row.identity not in known} | {row.id for row in outbound}
    notes = {note[:2] for note in wanted.notes} - {note[:2] for note in local.notes}

    event_file = sharing.publish(workspace, outbound) if outbound else None
    if new or notes:
        workspace.local_files.prepare()
        rows = [row for row in wanted.rows if row.id in new]
        with journal.transaction() as connection:
            contents.add_to_journal(connection, wanted._replace(rows=rows).owed_to(workspace.root))
        backups.save_now(journal)
    if arrived := erasure.tombstoned(row for row in wanted.rows if row.id in new):
        purge.erase(workspace, arrived)
    return Imported(
        events=len(new),
        decisions=len(workspace.store.read().by_id.keys() - before.by_id.keys()),
        notes=len(notes),
        already_here=len(wanted.rows) - len(new),
        purged=len(given.rows) - len(wanted.rows),
        event_file=event_file,
        skipped=given.problems,
        kept_unread=[Problem(name, 0, reason) for row in given.rows if (reason := row.why_unread())],
    )
