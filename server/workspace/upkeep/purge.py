"""The one deletion: a tombstone, and then the decision's content out of every file of ours."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from bicameral.ledger.errors import LedgerError, UnknownDecision
from bicameral.ledger.events import Event
from bicameral.ledger.fold import fold
from bicameral.ledger.ledger import Ledger
from bicameral.ledger.storage import backups, contents, damage, erasure
from bicameral.ledger.storage.contents import Contents
from bicameral.ledger.storage.erasure import Traces
from bicameral.server.workspace.errors import explain
from bicameral.server.workspace.upkeep import index_files, sharing
from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing.binding import keep_for_successor


class Target(NamedTuple):
    decision_ids: list[str]  # its own, then those that were merged into it
    text: str  # empty if it was purged already


class Purged(NamedTuple):
    decision_ids: list[str]
    event_files: list[str]  # those that changed
    not_erased: list[str]  # where the content is still, or may be
    failures: list[str]  # what purging again should mend


def purge(workspace: Workspace, subjects: list[str]) -> Purged:
    """Purging again finishes a purge that was interrupted."""
    snapshot = workspace.snapshot()
    if fresh := [subject for subject in subjects if subject not in snapshot.ledger.purged]:
        with workspace.writing(snapshot) as batch:
            for subject in fresh:
                keep_for_successor(batch, subject)
                batch.emit("purged", subject, {})
        # An earlier team mode may have shared it, and the team needs the tombstone too.
        if not snapshot.is_team and erasure.event_files_holding(workspace.root, Traces(subjects)):
            tombstones = [event for event in batch.events if event.type == "purged"]
            sharing.publish(workspace, [contents.Row.of(event._asdict()) for event in tombstones])
    purged = erase(workspace, subjects)
    # The tombstone must outlive the loss of the journal, or an older export could bring the decision back.
    backups.save_now(workspace.journal)
    return purged


def find_purge_target(workspace: Workspace, decision_id: str) -> Target:
    """In the ledger, or else wherever it is still stored: on another branch, in the other mode or in a backup."""
    in_view = workspace.store.read()
    try:
        return _target(in_view, decision_id)
    except UnknownDecision:
        stored = fold(contents.events_in(_everything_stored(workspace)))
        return _target(stored, decision_id)


def erase(workspace: Workspace, subjects: Collection[str]) -> Purged:
    """For decisions that have their tombstones."""
    shared = contents.of_event_files(workspace.root)
    events = contents.events_in(row for row in _everything_stored(workspace) if row.subject in subjects)
    traces = Traces(subjects, events)
    failures = _erase_locally(workspace, traces)
    changed = [] if workspace.is_throwaway else erasure.from_event_files(workspace.root, traces)
    return Purged(list(subjects), changed, list(dict.fromkeys(_elsewhere(workspace, traces, events, shared))), failures)


def unerased(workspace: Workspace) -> set[str]:
    """Purged decisions whose content is still in the journal or a backup, as after a teammate's purge."""
    if not (purged := workspace.store.read().purged):
        return set()
    rows = [*contents.of_journal(workspace.journal).rows, *_backed_up(workspace)]
    traces = Traces(purged)
    return {row.subject for row in rows if traces.owns(row)}


def unerased_in_event_files(workspace: Workspace) -> set[str]:
    """As when a merge brings in events that were written before their author saw the purge."""
    ledger = workspace.team_store.read()
    subjects = {event.subject for event in ledger.events_about(ledger.purged) if event.type != "purged"}
    return {each for each in subjects if erasure.event_files_holding(workspace.root, Traces([each]))}


def erase_what_teammates_purged(workspace: Workspace) -> None:
    """From this machine's own files. The work tree stays as it is."""
    purged = Traces(workspace.store.read().purged)
    held = contents.of_journal(workspace.journal).rows if purged.subjects else ()
    if rows := [row for row in held if purged.owns(row)]:
        _erase_locally(workspace, Traces({row.subject for row in rows}, contents.events_in(rows)))


def _erase_locally(workspace: Workspace, traces: Traces) -> list[str]:
    """The journal goes last, since it tells a second attempt which words to look for."""
    journal, failures = workspace.journal, list[str]()
    if journal.path:
        for path in map(Path, workspace.local_files.caches_with_content()):
            with _noting(failures, path):
                index_files.delete_cache(path)
        for path in index_files.own_indexes(workspace.local_files):
            with _noting(failures, path):
                index_files.delete_index(path)
        with _noting(failures, guard_record := Path(workspace.local_files.guard_record)):
            if guard_record.is_file():
                erasure.from_database(guard_record, traces)
            else:  # its log stays between hooks, so it outlasts a record that someone deleted
                Path(f"{guard_record}-wal").unlink(missing_ok=True)
        for path in [*damage.kept_aside(journal), *guard_record.parent.glob(f"{guard_record.name}.damaged-*[0-9]")]:
            with _noting(failures, path):
                erasure.from_damaged_database(path, traces)
    if journal.exists():
        erasure.from_journal(journal, traces)
        if journal.path:
            with _noting(failures, journal.path):
                erasure.compact(journal.path)
    return failures


def _target(ledger: Ledger, decision_id: str) -> Target:
    wanted = "d-" + decision_id.strip().lower().removeprefix("d-")
    fitting = [each for each in (*ledger.by_id, *ledger.aliases, *ledger.purged) if each.startswith(wanted)]
    if len(fitting) == 1 and fitting[0] in ledger.purged and wanted != "d-":
        return Target(fitting, "")
    decision = ledger.find(decision_id)
    return Target([decision.id, *decision.merged_ids], decision.text)


def _everything_stored(workspace: Workspace) -> list[contents.Row]:
    shared, local = contents.of_event_files(workspace.root), contents.of_journal(workspace.journal)
    return [*shared.rows, *local.rows, *_backed_up(workspace)]


def _backed_up(workspace: Workspace) -> list[contents.Row]:
    saved = backups.readable(backups.saved(workspace.journal))
    return list({row.identity: row for backup in saved for row in backup.rows}.values())


@contextmanager
def _noting(failures: list[str], path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, LedgerError) as error:
        failures.append(f"{path} may still hold it ({explain(error).rstrip('.')}). Purge it again.")


def _elsewhere(workspace: Workspace, traces: Traces, events: list[Event], shared: Contents) -> Iterator[str]:
    owned, left = any(map(traces.owns, shared.rows)), contents.of_event_files(workspace.root)
    remaining = {row.id for row in left.rows if traces.owns(row)}
    published = {each for publication in contents.all_publications(workspace.journal) for each in publication.event_ids}
    if workspace.checkout.git_dir:
        was_shared = owned or any(event.id in published and event.type != "purged" for event in events)
        yield (
            "Git history still holds it if its event files were ever committed, and so do other branches and clones."
            if was_shared
            else "Git history still holds whatever was committed that mentions it."
        )
    for publication in left.publications:
        if remaining.intersection(publication.event_ids):
            yield f"{publication.path} was written by bicameral-mcp, so it is left as it is. Edit it by hand."
    refs = {event.data["source"].get("ref") for event in events if event.type in ("recorded", "cited")}
    for path in sorted(refs.intersection(workspace.checkout.list_files())):
        yield f"Its source, {path}, is yours to edit."
    for event in workspace.store.read().events:
        line = "" if event.subject in traces.subjects else event.to_line()
        if any(each in line for each in traces.spellings):
            yield f"{event.subject} holds some of the same words. Purge it too if it shouldn't."
