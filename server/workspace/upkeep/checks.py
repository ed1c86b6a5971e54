"""What can be wrong with a ledger and its surroundings. Looking changes nothing."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from bicameral.ledger.storage import damage
from bicameral.ledger.storage.event_files import EVENTS_FOLDER, list_files
from bicameral.ledger.storage.journal import Publication
from bicameral.server.workspace.errors import EXPECTED_ERRORS, explain
from bicameral.server.workspace.upkeep import git_facts, purge, recovery, sharing
from bicameral.server.workspace.upkeep.findings import REPAIR, Finding
from bicameral.server.workspace.workspace import Workspace

Check = Callable[[Workspace], Iterable[Finding]]

_NAMED = 5
_SPACE_NEEDED_BYTES = 1024 * 1024


def examine(workspace: Workspace, more: Sequence[Check] = ()) -> list[Finding]:
    """A check that can't run is a finding too, and the others go on."""
    findings: list[Finding] = []
    for check in (*_CHECKS, *more):
        try:
            findings.extend(check(workspace))
        except EXPECTED_ERRORS as error:
            is_explained = any(each.code == "damaged-journal" for each in findings) and "journal" in str(error)
            if not is_explained and explain(error) not in [each.message for each in findings]:
                findings.append(Finding("unreadable", "error", explain(error)))
    return findings


def repair(workspace: Workspace) -> list[Finding]:
    """Those that were mended, each with what was done as its remedy. One repair may bring the next to light."""
    mended: dict[str, Finding] = {}
    while todo := next((each for each in examine(workspace) if each.repair and each.code not in mended), None):
        assert todo.repair
        mended[todo.code] = todo._replace(remedy=todo.repair())
    return list(mended.values())


def ignore_rules(workspace: Workspace) -> Iterator[Finding]:
    paths = [path for path, _ in list_files(workspace.root)]
    if workspace.mode == "team" and (rule := git_facts.rule_hiding_events(workspace.checkout, paths)):
        yield Finding(
            "events-ignored",
            "error",
            f"The ignore rule at {rule} hides the team's event files from git, so teammates won't get them.",
            "Narrow or delete that rule, or run `bicameral setup`, which adds an exception to .gitignore.",
        )


def _surroundings(workspace: Workspace) -> Iterator[Finding]:
    if workspace.checkout.git_dir is None:
        yield Finding("no-repository", "note", "This is not a git repository, so the ledger is in .bicameral/local.")
    elif not shutil.which("git"):
        message = "Git isn't on PATH. Drift is still found, but without commits, renames, `--ref` or `--base`."
        yield Finding("git-missing", "warning", message, "Install git, or add it to PATH.")
    elif not git_facts.is_readable(workspace.checkout):
        yield Finding("git-refuses", "warning", "Git refuses to read this repository.", "`git status` says why.")
    if workspace.is_throwaway:
        message = "SURREAL_URL is memory://, so each process has a throwaway ledger and nothing is kept."
        yield Finding("surreal-url", "warning", message, "Unset it to use this repository's ledger.")
    elif os.environ.get("SURREAL_URL"):
        message = "SURREAL_URL is set, and is ignored: Bicameral keeps its ledger in SQLite, not SurrealDB."
        yield Finding("surreal-url", "warning", message, "Unset it. Only memory:// has a meaning.")
    if (main := os.environ.get("BICAMERAL_AUTHORITATIVE_REF")) and not workspace.git.resolve(main):
        message = f"BICAMERAL_AUTHORITATIVE_REF is {main!r}, and git knows no such ref."
        yield Finding("unknown-main-branch", "warning", message, "Correct it, unset it, or fetch that branch.")


def _disk(workspace: Workspace) -> Iterator[Finding]:
    targets = [
        Path(workspace.local_files.shared_folder),
        *[workspace.root / EVENTS_FOLDER] * (workspace.mode == "team"),
    ]
    for folder in {next(each for each in (target, *target.parents) if each.exists()) for target in targets}:
        if not os.access(folder, os.W_OK):
            yield Finding(
                "read-only", "warning", f"{folder} is read-only, so nothing can be recorded.", "Allow writes."
            )
        elif shutil.disk_usage(folder).free < _SPACE_NEEDED_BYTES:
            yield Finding("disk-full", "error", f"The disk that holds {folder} is full.", "Free some space.")


def _journal(workspace: Workspace) -> Iterator[Finding]:
    journal = workspace.journal

    def recover() -> str:
        return recovery.recover(workspace)

    if damage.is_damaged(journal):
        remedy = f"{REPAIR} It sets the file aside and recovers what it can from it, the backups and the event files."
        yield Finding("damaged-journal", "error", f"The journal {journal.path} is damaged.", remedy, recover)
    elif damage.awaiting_recovery(journal):
        yield Finding("damaged-journal", "error", "The repair of a damaged journal was cut short.", REPAIR, recover)
    elif lost := recovery.only_in_backups(workspace):
        message = f"The journal was deleted or emptied: the backups hold {_events(len(lost))} that it doesn't."
        yield Finding("journal-lost", "error", message, f"{REPAIR} To start afresh, `bicameral reset`.", recover)
    for path in damage.kept_aside(journal):
        yield Finding("journal-set-aside", "note", f"A damaged journal is kept at {path}.", "Delete it when you like.")


def _index(workspace: Workspace) -> Iterator[Finding]:
    path = Path(workspace.local_files.index)

    def discard() -> str:
        for ending in ("-wal", "-shm", ""):
            Path(f"{path}{ending}").unlink(missing_ok=True)
        return "Deleted it. The next search builds it again."

    if path.is_file() and _is_corrupt(path):
        message = f"The code index {path} is damaged. It is only a cache, so nothing is lost."
        yield Finding("damaged-index", "warning", message, REPAIR, discard)


def _events_in_view(workspace: Workspace) -> Iterator[Finding]:
    ledger = workspace.store.read()
    for problem in ledger.problems:
        remedy = "Run `bicameral update`." if "newer" in problem.reason else "Mend the line, or restore it with git."
        yield Finding("skipped-line", "warning", f"Skipped {problem}.", remedy)
    subjects = {event.subject for event in ledger.events if event.type != "source_read"} - ledger.purged
    if orphans := sorted(subject for subject in subjects if ledger.get(subject) is None):
        yield Finding(
            "decision-missing",
            "warning",
            f"Some events are about a decision that isn't here: {_some(orphans)}. They are kept, and have no effect.",
            "Pull or merge the branch that recorded it, or ask its author to commit their event files.",
        )


def other_mode(workspace: Workspace) -> Iterator[Finding]:
    if workspace.is_throwaway:
        return
    if workspace.mode == "team" and (hidden := sharing.unpublished(workspace)).decisions:
        ids = _some([decision.id for decision in hidden.decisions])
        yield Finding(
            "unpublished-events",
            "warning",
            f"Team mode isn't showing {_events(len(hidden.rows))} that you recorded in solo mode, about {ids}.",
            "`bicameral setup --team` shows them and offers to publish them.",
        )
    if workspace.mode == "solo" and (shared := sharing.only_in_event_files(workspace).rows):
        yield Finding(
            "team-events-unread",
            "warning",
            f"Solo mode isn't showing {_events(len(shared))} in {EVENTS_FOLDER}.",
            "Join the team with `bicameral setup --team`, or copy them with `bicameral setup --solo`.",
        )


def _event_files(workspace: Workspace) -> Iterator[Finding]:
    if workspace.mode != "team":
        return
    here = {path for path, _ in list_files(workspace.root)}
    changed = workspace.git.uncommitted(EVENTS_FOLDER) if workspace.checkout.git_dir else []
    if uncommitted := [path for path in changed if path in here]:
        message = f"Uncommitted event files, which teammates can't see: {_some(uncommitted)}."
        yield Finding("uncommitted-events", "warning", message, "Commit them: git add .bicameral && git commit")
    if removed := [path for path in changed if path not in here and path.endswith(".jsonl")]:
        message = f"Committed event files are missing from the work tree: {_some(removed)}."
        remedy = f"After a purge, commit that. Otherwise: git checkout HEAD -- {EVENTS_FOLDER}"
        yield Finding("removed-events", "warning", message, remedy)
    if deleted := sharing.deleted_before_commit(workspace):
        yield Finding(
            "deleted-events",
            "error",
            f"Event files were deleted before any commit: {_some([each.path for each in deleted])}.",
            f"{REPAIR} It restores them from the journal. To let them go, `bicameral reset`.",
            lambda: _restore(workspace, deleted),
        )


def _purges(workspace: Workspace) -> Iterator[Finding]:
    subjects = sorted(purge.unerased(workspace) | purge.unerased_in_event_files(workspace))

    def erase() -> str:
        purged = purge.erase(workspace, subjects)
        return " ".join(["Erased it.", *["Commit the event files."] * bool(purged.event_files), *purged.failures])

    if subjects:
        message = f"Content of purged decisions is still stored here: {_some(subjects)}."
        yield Finding("purge-unfinished", "warning", message, REPAIR, erase)


def _restore(workspace: Workspace, publications: list[Publication]) -> str:
    for publication in publications:
        workspace.team_store.write_out(publication)
    return "Restored them from the journal."


def _is_corrupt(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok")
    except sqlite3.Error as error:
        return error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + f" and {len(names) - _NAMED:,} more" * (len(names) > _NAMED)


def _events(count: int) -> str:
    return "1 event" if count == 1 else f"{count:,} events"


_CHECKS = (_surroundings, _disk, _journal, _index, _events_in_view, other_mode, ignore_rules, _event_files, _purges)
