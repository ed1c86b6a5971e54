"""What can be wrong with a ledger and its surroundings. Looking changes nothing."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from bicameral.ledger.events import Json
from bicameral.ledger.storage import backups, damage
from bicameral.ledger.storage.event_files import EVENTS_FOLDER, is_event_file, list_files
from bicameral.ledger.storage.journal import Publication
from bicameral.ledger.text import counted, first_of
from bicameral.locator.git_process import find_git
from bicameral.server.workspace.errors import EXPECTED_ERRORS, explain
from bicameral.server.workspace.status.reports import regions_with
from bicameral.server.workspace.upkeep import index_files, purge, recovery, sharing
from bicameral.server.workspace.workspace import Workspace

REPAIR = "Run `bicameral doctor --repair`."


class Diagnosis(NamedTuple):
    code: str
    level: Literal["error", "warning", "note"]  # a note needs no action, and doesn't fail the check
    message: str
    remedy: str = ""
    repair: Callable[[], str] | None = None  # returns what it did

    def to_json(self) -> Json:
        fields = {"code": self.code, "level": self.level, "message": self.message, "remedy": self.remedy}
        return fields | {"repairable": self.repair is not None}


Check = Callable[[Workspace], Iterable[Diagnosis]]

_NAMED = 5
_WITHOUT_DECISION = ("approved", "source_read", "undone")  # the types of event that need none
_SPACE_NEEDED_BYTES = 1024 * 1024


def examine(workspace: Workspace, more: Sequence[Check] = ()) -> list[Diagnosis]:
    """A check that can't run is reported too, and the others go on."""
    diagnoses: list[Diagnosis] = []
    for check in (*_CHECKS, *more):
        try:
            diagnoses.extend(check(workspace))
        except EXPECTED_ERRORS as error:
            is_explained = any(each.code == "damaged-journal" for each in diagnoses) and "journal" in str(error)
            if not is_explained and explain(error) not in [each.message for each in diagnoses]:
                diagnoses.append(Diagnosis("unreadable", "error", explain(error)))
    return diagnoses


def repair(workspace: Workspace) -> list[Diagnosis]:
    """Those that were mended, each with what was done as its remedy. One repair may bring the next to light."""
    mended: dict[str, Diagnosis] = {}
    while todo := next((each for each in examine(workspace) if each.repair and each.code not in mended), None):
        assert todo.repair
        mended[todo.code] = todo._replace(remedy=todo.repair())
    return list(mended.values())


def _ignore_rules(workspace: Workspace) -> Iterator[Diagnosis]:
    if workspace.mode == "team" and (rule := _rule_hiding_events(workspace)):
        yield Diagnosis(
            "events-ignored",
            "error",
            f"The ignore rule at {rule} hides the team's event files from git, so teammates won't get them.",
            "Narrow or delete that rule, or run `bicameral setup`, which adds an exception to .gitignore.",
        )


def _events_out_of_sight(workspace: Workspace) -> Iterator[Diagnosis]:
    if any(map(is_event_file, workspace.git.files_left_out())):
        message = "This sparse checkout leaves out the team's event files, so only `check` sees their decisions."
        yield Diagnosis("events-left-out", "error", message, "Run `git sparse-checkout add .bicameral`.")
    if workspace.mode == "team":
        attribute = workspace.git.ask("check-attr", "filter", "--", f"{EVENTS_FOLDER}/author/event.jsonl") or ""
        if attribute.endswith(": lfs"):
            message = "Git LFS takes the team's event files, so a commit holds only pointers to them."
            remedy = "Run `bicameral setup`, which exempts them, and then `git add --renormalize .bicameral`."
            yield Diagnosis("events-in-lfs", "error", message, remedy)


def _surroundings(workspace: Workspace) -> Iterator[Diagnosis]:
    if workspace.checkout.git_dir is None:
        yield Diagnosis("no-repository", "note", "This is not a git repository, so the ledger is in .bicameral/local.")
    elif not find_git():
        message = "Git isn't on PATH. Drift is still found, but without commits, renames, `--ref` or `--base`."
        yield Diagnosis("git-missing", "warning", message, "Install git, or add it to PATH.")
    elif workspace.git.ask("rev-parse", "--git-dir") is None:
        yield Diagnosis("git-refuses", "warning", "Git refuses to read this repository.", "`git status` says why.")
    if workspace.is_throwaway:
        message = "SURREAL_URL is memory://, so each process has a throwaway ledger and nothing is kept."
        yield Diagnosis("surreal-url", "warning", message, "Unset it to use this repository's ledger.")
    elif os.environ.get("SURREAL_URL"):
        message = "SURREAL_URL is set, and is ignored: Bicameral keeps its ledger in SQLite, not SurrealDB."
        yield Diagnosis("surreal-url", "warning", message, "Unset it. Only memory:// has a meaning.")
    if (main := os.environ.get("BICAMERAL_AUTHORITATIVE_REF")) and not workspace.git.resolve(main):
        message = f"BICAMERAL_AUTHORITATIVE_REF is {main!r}, and git knows no such ref."
        yield Diagnosis("unknown-main-branch", "warning", message, "Correct it, unset it, or fetch that branch.")


def _disk(workspace: Workspace) -> Iterator[Diagnosis]:
    targets = [Path(workspace.local_files.shared_folder)]
    if workspace.mode == "team":
        targets.append(workspace.root / EVENTS_FOLDER)
    for folder in {next(each for each in (target, *target.parents) if each.exists()) for target in targets}:
        if not os.access(folder, os.W_OK):
            yield Diagnosis(
                "read-only", "warning", f"{folder} is read-only, so nothing can be recorded.", "Allow writes."
            )
        elif shutil.disk_usage(folder).free < _SPACE_NEEDED_BYTES:
            yield Diagnosis("disk-full", "error", f"The disk that holds {folder} is full.", "Free some space.")


def _journal(workspace: Workspace) -> Iterator[Diagnosis]:
    journal = workspace.journal
    recover = partial(recovery.recover, workspace)
    if damage.is_damaged(journal):
        remedy = f"{REPAIR} It sets the file aside and recovers what it can from it, the backups and the event files."
        yield Diagnosis("damaged-journal", "error", f"The journal {journal.path} is damaged.", remedy, recover)
    elif damage.awaiting_recovery(journal):
        yield Diagnosis("damaged-journal", "error", "The repair of a damaged journal was cut short.", REPAIR, recover)
    elif lost := recovery.only_in_backups(workspace):
        message = f"The journal was deleted or emptied: the backups hold {counted(len(lost), 'event')} that it doesn't."
        yield Diagnosis("journal-lost", "error", message, f"{REPAIR} To start afresh, `bicameral reset`.", recover)
    for path in damage.kept_aside(journal):
        yield Diagnosis(
            "journal-set-aside", "note", f"A damaged journal is kept at {path}.", "Delete it when you like."
        )


def _clock(workspace: Workspace) -> Iterator[Diagnosis]:
    def date_again() -> str:
        backups.date_again(workspace.journal)
        return "Dated them by the clock as it is now, in the same order."

    if ahead := backups.dated_ahead(workspace.journal):
        yield Diagnosis(
            "clock-jumped",
            "warning",
            f"Backups are dated up to {max(ahead.values()):%Y-%m-%d %H:%M} UTC, which is still to come: this machine's "
            "clock was ahead, or is behind now. Backups go on, and nothing is ordered by the dates of events.",
            "If the clock is wrong, set it. If it is right, run `bicameral doctor --repair`.",
            date_again,
        )


def _old_verdicts(workspace: Workspace) -> Iterator[Diagnosis]:
    regions = regions_with(workspace.snapshot().reports(), "reflected")
    if ids := list(dict.fromkeys(each.decision.id for each in regions if each.needs_renewal)):
        message = f"Verdicts from an earlier version don't watch their helpers, for {_some(ids)}."
        yield Diagnosis("verdicts-to-renew", "note", message, "Run `bicameral renew`.")


def _index(workspace: Workspace) -> Iterator[Diagnosis]:
    def discard(path: Path) -> str:
        index_files.delete_index(path)
        return "Deleted it. The next search builds it again."

    for path in filter(index_files.is_damaged, index_files.own_indexes(workspace.local_files)):
        message = f"The code index {path} is damaged. It is only a cache, so nothing is lost."
        yield Diagnosis("damaged-index", "warning", message, REPAIR, partial(discard, path))


def _events_in_view(workspace: Workspace) -> Iterator[Diagnosis]:
    ledger = workspace.store.read()
    for problem in ledger.problems:
        remedy = "Run `bicameral update`." if problem.needs_upgrade else "Mend the line, or restore it with git."
        yield Diagnosis("skipped-line", "warning", f"Skipped {problem}.", remedy)
    subjects = {event.subject for event in ledger.standing_events_at_hand if event.type not in _WITHOUT_DECISION}
    if orphans := sorted(subject for subject in subjects - ledger.purged if ledger.get(subject) is None):
        yield Diagnosis(
            "decision-missing",
            "warning",
            f"Some events are about a decision that isn't here: {_some(orphans)}. They are kept, and have no effect.",
            "Pull or merge the branch that recorded it, or ask its author to commit their event files.",
        )


def _other_mode(workspace: Workspace) -> Iterator[Diagnosis]:
    if workspace.is_throwaway:
        return
    if workspace.mode == "team" and (hidden := sharing.unpublished(workspace)).decisions:
        events, ids = counted(len(hidden.rows), "event"), _some([decision.id for decision in hidden.decisions])
        yield Diagnosis(
            "unpublished-events",
            "warning",
            f"Team mode isn't showing {events} that you recorded in solo mode, about {ids}.",
            "`bicameral setup --team` shows them and offers to publish them.",
        )
    if workspace.mode == "solo" and (shared := sharing.only_in_event_files(workspace).rows):
        yield Diagnosis(
            "team-events-unread",
            "warning",
            f"Solo mode isn't showing {counted(len(shared), 'event')} in {EVENTS_FOLDER}.",
            "Join the team with `bicameral setup --team`, or copy them with `bicameral setup --solo`.",
        )


def _event_files(workspace: Workspace) -> Iterator[Diagnosis]:
    if workspace.mode != "team":
        return
    here = set(list_files(workspace.root))
    changed = workspace.git.uncommitted(EVENTS_FOLDER) if workspace.checkout.git_dir else []
    if uncommitted := [path for path in changed if path in here]:
        message = f"Uncommitted event files, which teammates can't see: {_some(uncommitted)}."
        yield Diagnosis("uncommitted-events", "warning", message, "Commit them: git add .bicameral && git commit")
    if removed := [path for path in changed if path not in here and is_event_file(path)]:
        message = f"Committed event files are missing from the work tree: {_some(removed)}."
        remedy = f"After a purge, commit that. Otherwise: git checkout HEAD -- {EVENTS_FOLDER}"
        yield Diagnosis("removed-events", "warning", message, remedy)
    if deleted := sharing.deleted_before_commit(workspace):
        yield Diagnosis(
            "deleted-events",
            "error",
            f"Event files were deleted before any commit: {_some([each.path for each in deleted])}.",
            f"{REPAIR} It restores them from the journal. To let them go, `bicameral reset`.",
            lambda: _restore(workspace, deleted),
        )


def _purges(workspace: Workspace) -> Iterator[Diagnosis]:
    subjects = sorted(purge.unerased(workspace) | purge.unerased_in_event_files(workspace))

    def erase() -> str:
        purged = purge.erase(workspace, subjects)
        done = "Erased it. Commit the event files." if purged.event_files else "Erased it."
        return " ".join([done, *purged.failures])

    if subjects:
        message = f"Content of purged decisions is still stored here: {_some(subjects)}."
        yield Diagnosis("purge-unfinished", "warning", message, REPAIR, erase)


def _rule_hiding_events(workspace: Workspace) -> str | None:
    """The ignore rule, as `file:line (pattern)`, that hides an event file, or would hide the next one."""
    paths = [*list_files(workspace.root), f"{EVENTS_FOLDER}/author/event.jsonl", ""]
    answer = workspace.git.ask("check-ignore", "--verbose", "--no-index", "-z", "--stdin", given="\0".join(paths))
    fields = (answer or "").split("\0")
    rules = zip(fields[::4], fields[1::4], fields[2::4], strict=False)
    return next((f"{file}:{line} ({pattern})" for file, line, pattern in rules if not pattern.startswith("!")), None)


def _restore(workspace: Workspace, publications: list[Publication]) -> str:
    for publication in publications:
        workspace.team_store.write_out(publication)
    return "Restored them from the journal."


def _some(names: list[str]) -> str:
    return first_of(names, _NAMED)


SHARING_CHECKS = (_other_mode, _ignore_rules, _events_out_of_sight)  # what can keep decisions from a team
_CHECKS = (
    _surroundings,
    _disk,
    _journal,
    _clock,
    _index,
    _events_in_view,
    *SHARING_CHECKS,
    _event_files,
    _purges,
    _old_verdicts,
)
