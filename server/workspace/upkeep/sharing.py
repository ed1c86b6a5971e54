"""Moving events between the journal and the event files, as a change of mode does."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bicameral.ledger import ids
from bicameral.ledger.events import Event, Json, encode
from bicameral.ledger.fold import fold
from bicameral.ledger.model import Decision
from bicameral.ledger.storage import backups, contents, erasure, event_files
from bicameral.ledger.storage.contents import COMMITTED, Contents, Row
from bicameral.ledger.storage.journal import Publication
from bicameral.server.workspace.status.uncommitted import pathspecs_for
from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing.binding import without_private_text

# A publication may come from an imported file, and must not name a place outside its folder.
_SAFE_TO_WRITE = re.compile(rf"{re.escape(event_files.EVENTS_FOLDER)}/[\w@+][\w@.+-]*/[\w-]+\.jsonl", re.ASCII)
_ABSOLUTE_PATH = re.compile(r"(?:/|~/|[A-Za-z]:[\\/]|\\\\|file://)")


class Unpublished(NamedTuple):
    """What only this machine's journal holds."""

    rows: list[Row]
    decisions: list[Decision]  # those that the rows are about, retracted ones included


def unpublished(workspace: Workspace) -> Unpublished:
    """Not what was published before, even if it is now on another branch or on none."""
    local = contents.of_journal(workspace.journal)
    if local.published_ids.issuperset(row.id for row in local.rows):
        return Unpublished([], [])
    shared, purged = _event_files_beside(workspace, local)
    published = local.published_ids | shared.published_ids
    rows = [row for row in local.rows if row.id not in published and not purged.owns(row)]
    ledger = fold(contents.events_in([*shared.rows, *local.rows]) if rows else [])
    decisions = {decision.id: decision for row in rows if (decision := ledger.get(row.subject))}
    return Unpublished(rows, list(decisions.values()))


def publish(workspace: Workspace, rows: Sequence[Row]) -> str:
    """Write these events as one new event file, and return its path. The rows have the journal's ids."""
    # A name of its own, so that two people who publish the same events don't conflict.
    path = event_files.path_for(Event(ids.new_event_id(), "", "", 0, "", workspace.author, "", {}))
    event_files.check_writable(workspace.root, path)
    publication = Publication(str(workspace.root), path, [row.id for row in rows])
    shareable = [_shareable(row, workspace.root) for row in rows]
    workspace.local_files.prepare()
    with workspace.journal.transaction() as connection:
        if shareable != list(rows):
            backups.save(workspace.journal, "before-sharing")
        # Event files are written from the journal, now and if one is ever restored.
        connection.executemany("UPDATE events SET line = ? WHERE id = ?", [(row.line, row.id) for row in shareable])
        contents.add_to_journal(connection, Contents(shareable, (), [publication]))
    workspace.team_store.write_out(publication)
    return path


def only_in_event_files(workspace: Workspace) -> Contents:
    local = contents.of_journal(workspace.journal)
    shared, purged = _event_files_beside(workspace, local)
    known = {row.id for row in local.rows}
    return shared._replace(rows=[row for row in shared.rows if row.id not in known and not purged.owns(row)])


def copy_to_journal(workspace: Workspace) -> int:
    """So that solo mode shows the team's decisions too. Returns how many events were new."""
    shared = only_in_event_files(workspace)
    if shared.rows:
        workspace.local_files.prepare()
        with workspace.journal.transaction() as connection:
            contents.add_to_journal(connection, shared)
        backups.save_now(workspace.journal)
    return len(shared.rows)


def deleted_before_commit(workspace: Workspace) -> list[Publication]:
    """Event files that this work tree was given, and that are now neither here nor anywhere in git."""
    publications, root = contents.all_publications(workspace.journal), str(workspace.root)
    safe = {each.path for each in publications if each.root == COMMITTED}
    absent = [
        each
        for each in publications
        # A root that no longer exists is this repository before it was moved, or a work tree that was removed.
        if (each.root == root or not os.path.exists(each.root))
        and each.path not in safe
        and _SAFE_TO_WRITE.fullmatch(each.path)
        and not os.path.lexists(workspace.root / each.path)
    ]
    committed = _ever_committed(workspace, {each.path for each in absent}) if absent else set()
    if committed is None and workspace.checkout.git_dir:
        return []
    # Mostly they are on another branch, and no event need be read.
    if not (absent := [each for each in absent if each.path not in (committed or ())]):
        return []
    local = contents.of_journal(workspace.journal)
    shared, purged = _event_files_beside(workspace, local)
    missing = {row.id for row in local.rows if not purged.owns(row)} - {row.id for row in shared.rows}
    gone = (
        each._replace(root=root, event_ids=[event_id for event_id in each.event_ids if event_id in missing])
        for each in absent
    )
    return list({each.path: each for each in gone if each.event_ids}.values())


def note_commits(workspace: Workspace) -> None:
    """Git forgets an abandoned branch in time, and its events must not then look deleted."""
    if owed := {each.path for each in workspace.journal.publications(str(workspace.root)) if each.written}:
        at_head = workspace.git.ask("ls-tree", "-r", "-z", "--name-only", "HEAD", "--", event_files.EVENTS_FOLDER)
        committed = owed.intersection((at_head or "").split("\0"))
        with workspace.journal.transaction() as connection:
            connection.executemany(
                "UPDATE OR REPLACE publications SET root = ? WHERE root = ? AND path = ?",
                [(COMMITTED, str(workspace.root), path) for path in committed],
            )


def _event_files_beside(workspace: Workspace, local: Contents) -> tuple[Contents, erasure.Traces]:
    """Their contents under the journal's ids, and what they or the journal say was purged."""
    shared = contents.of_event_files(workspace.root).with_ids_of(local.rows)
    return shared, erasure.Traces(erasure.tombstoned([*local.rows, *shared.rows]))


def _ever_committed(workspace: Workspace, paths: set[str]) -> set[str] | None:
    """At least those of them on any branch, in a stash, or in a commit that only the reflog remembers."""
    everywhere = ("--all", "--reflog", "--full-history", "--no-renames", "--no-show-signature", "--root")
    names = workspace.git.ask("log", *everywhere, "--format=", "--name-only", "-z", "--", *pathspecs_for(paths))
    return None if names is None else {name.strip() for name in names.split("\0")}


def _shareable(row: Row, root: Path) -> Row:
    if (event := row.event()) is None:
        return row
    data = _without_absolute_paths(without_private_text(event.data), root)
    for name in ("source", "anchor"):
        if isinstance(data.get(name), dict):
            data[name] = _without_absolute_paths(data[name], root)
    return row if data == event.data else row._replace(line=encode(event._replace(data=data)._asdict()))


def _without_absolute_paths(fields: Json, root: Path) -> Json:
    return fields | {name: _shareable_path(fields[name], root) for name in ("ref", "path", "title") if name in fields}


def _shareable_path(value: object, root: Path) -> object:
    """From the root if it is inside, and else just the file's name."""
    if not isinstance(value, str) or not _ABSOLUTE_PATH.match(value):
        return value
    if Path(value).is_relative_to(root):
        return Path(value).relative_to(root).as_posix()
    name = re.split(r"[\\/]", value.rstrip("\\/"))[-1]
    is_title = " " in name and "." not in name and not os.path.exists(value)  # such as "/login rate limits"
    return value if is_title else name
