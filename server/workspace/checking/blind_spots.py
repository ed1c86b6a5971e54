"""What a check couldn't see. With any of these, it doesn't pass."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bicameral.ledger.events import Problem
from bicameral.ledger.storage.event_files import (
    EVENTS_FOLDER,
    MAX_EVENT_FILE_BYTES,
    is_event_file,
    may_hide_events,
    readable_events,
)
from bicameral.locator.git_views import Staged
from bicameral.server.workspace.checking.losses import lost_events, missing_from
from bicameral.server.workspace.checking.sides import Sides
from bicameral.server.workspace.settings import CONFIG_PATH
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.status.rule_reports import RuleReport
from bicameral.server.workspace.status.unseen import what_is_unseen

_FETCH = "Clone without `--filter`, and fetch what is in Git LFS."
_UPGRADE = "Upgrade Bicameral: `bicameral update`."
_MOST_FILES_ASKED_BY_PATH = 200  # listing the commit costs as much as asking git for so many


class BlindSpot(NamedTuple):
    path: str
    reason: str
    remedy: str
    decision_id: str | None = None


def in_the_ledger(sides: Sides) -> Iterator[BlindSpot]:
    for problem in filter(may_hide_events, sides.head.ledger.problems):
        yield _of_problem(problem, "")
    known = {problem.path for problem in sides.head.ledger.problems}
    if sides.is_team:
        # A branch may mend a damaged line, but what is merely out of sight may be anything.
        for problem in (each for base in sides.bases for each in base.ledger.problems):
            if problem.path not in known and _remedy_for_unseen(problem):
                known.add(problem.path)
                yield _of_problem(problem, "in the base, ")
    if not sides.is_team and sides.own.has_event_files and not sides.head.ledger.events_at_hand:
        remedy = "Set `mode: team` in .bicameral/config.yaml, or copy them with `bicameral setup --solo`."
        yield BlindSpot(EVENTS_FOLDER, f"Solo mode doesn't read {EVENTS_FOLDER}, so nothing was checked", remedy)
    if _is_clone_of_solo_project(sides):
        reason = "This project is in solo mode, and its decisions aren't in this clone, so nothing was checked"
        yield BlindSpot(CONFIG_PATH, reason, "Where they were recorded, run `bicameral setup --team` and commit.")
    if has_no_history(sides) and lost_events(sides.base_ledger, sides.head.ledger):
        reason = "This clone is too shallow to tell the base's new events from those that the branch deleted"
        yield BlindSpot(EVENTS_FOLDER, reason, "Fetch the whole history: `git fetch --unshallow`.")
    if sides.is_team and not (sides.tip or sides.own.view.commit):
        yield from _deleted_since_commit(sides)


def in_the_code(sides: Sides, pending: Iterable[RegionReport]) -> Iterator[BlindSpot]:
    """`pending` are the regions that the check covers, and that it found neither drifted nor reflected."""
    for region in pending:
        verdicts = region.region.verdicts
        if (
            verdicts
            and not region.standing
            and (why := what_is_unseen(verdicts[-1], region.location, sides.head.locations))
        ):
            yield BlindSpot(region.path, f"{region.label} wasn't checked: {why}", _FETCH, region.decision.id)


def under_rules(sides: Sides, rules: Sequence[RuleReport]) -> Iterator[BlindSpot]:
    """Files that weren't fetched, and changed code that is in Git LFS, where a rule would find nothing wrong."""
    if not rules:
        return
    from bicameral.locator.sweeps import reaches

    view = sides.own.view
    paths = {each.path for rule in rules for each in rule.unwaived if each.is_whole_file}
    # A rule on text reaches pictures too, which are rightly in Git LFS.
    on_code = [rule.terms for rule in rules if not rule.terms.form.endswith("-text")]
    if sides.tip and on_code:
        paths.update(path for path in sides.changed_paths if any(reaches(terms, path) for terms in on_code))
    for path in sorted(paths):
        if why := view.why_unseen(path):
            yield BlindSpot(path, f"{path} wasn't held to its rules: it {why}", _FETCH)


def in_the_bases(sides: Sides) -> Iterator[BlindSpot]:
    """Ask once drift has been looked for there."""
    for base in sides.bases:
        if path := base.view.unfetched_read():
            reason = f"In the base, {path} {base.view.why_unseen(path)}, so drift may look new when it isn't"
            yield BlindSpot(path, reason, _FETCH)
            return


def has_no_history(sides: Sides) -> bool:
    return bool(sides.tip) and not sides.forks and sides.workspace.git.is_shallow()


def _is_clone_of_solo_project(sides: Sides) -> bool:
    """Only when a branch is gated. A hook must not stop the commits of someone who keeps no ledger."""
    is_gate = sides.tip and not isinstance(sides.own.view, Staged)
    if not is_gate or sides.is_team or sides.own.settings.mode != "solo":
        return False
    local = sides.workspace.local_files
    return not (sides.head.ledger.events_at_hand or local.may_have_ledger() or os.path.exists(local.setup_receipt))


def _deleted_since_commit(sides: Sides) -> Iterator[BlindSpot]:
    if not (commit := sides.head.commit):
        return
    for path, blob in sorted(_changed_event_files(sides, commit)):
        committed = sides.workspace.git.blob(blob, MAX_EVENT_FILE_BYTES) or b""
        if missing_from(sides.head.ledger, readable_events(committed)):
            reason = f"{path} has lost events since the last commit"
            yield BlindSpot(path, reason, f"Restore them: `git checkout HEAD -- {EVENTS_FOLDER}`.")


def _changed_event_files(sides: Sides, commit: str) -> list[tuple[str, str]]:
    """In what is checked. Each comes with git's name for what the commit holds there."""
    view, committed = sides.own.view, sides.head.codebase.at(commit)
    if isinstance(view, Staged):  # it may differ from the commit where the work tree doesn't
        return [each for each in committed.blobs.items() - view.blobs.items() if is_event_file(each[0])]
    changed = sides.workspace.uncommitted_event_files()
    if len(changed) < _MOST_FILES_ASKED_BY_PATH and all(map(str.isprintable, changed)):
        return [(path, f"{commit}:{path}") for path in changed]
    return [(path, committed.blobs[path]) for path in changed if path in committed.blobs]


def _of_problem(problem: Problem, where: str) -> BlindSpot:
    remedy = _remedy_for_unseen(problem) or "Mend the line, or restore the file with git."
    return BlindSpot(problem.path, f"Events can't be read: {where}{problem}", remedy)


def _remedy_for_unseen(problem: Problem) -> str:
    if problem.needs_upgrade:
        return _UPGRADE
    return _FETCH if "partial clone" in problem.reason else ""
