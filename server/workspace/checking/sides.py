"""What is checked, and what it is compared with. Neither side's settings can hide the other's ledger."""

from functools import cached_property, reduce
from pathlib import Path
from typing import NamedTuple

from bicameral.ledger.events import Event
from bicameral.ledger.fold import fold
from bicameral.ledger.ledger import Ledger, without_undone
from bicameral.ledger.storage.event_files import any_under, is_event_file
from bicameral.ledger.storage.stored_ledger import joined
from bicameral.locator.git_views import FilledWorkTree, GitView, Staged
from bicameral.locator.text import decode
from bicameral.locator.views import View
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.settings import CONFIG_PATH, MAX_CONFIG_BYTES, Settings, parse_yaml, stated_settings
from bicameral.server.workspace.status.codebase import Codebase
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.workspace import Workspace

# No ref can have these names.
STAGED = "(what is staged)"
MAIN_BRANCH = "(the main branch)"


class Side(NamedTuple):
    """One view of the code, with what it says of itself."""

    view: View
    ref: str
    settings: Settings
    has_event_files: bool

    @property
    def is_team(self) -> bool:
        return self.settings.mode == "team" if self.settings.mode else self.has_event_files


class Sides:
    def __init__(self, workspace: Workspace, target: str | None = None, base: str | None = None) -> None:
        """`target` is a ref, `STAGED`, or None for the work tree. `base` is a ref, `MAIN_BRANCH`, or None."""
        self.workspace = workspace
        self._codebase = workspace.codebase()
        self._git = git = workspace.git
        self.own = _side_to_check(workspace, self._codebase, target)
        self.base_name = git.main_branch() if base == MAIN_BRANCH else base
        if self.base_name == "HEAD" and git.is_unborn():  # a hook must let the first commit through
            self.base_name = None
        self.tip = None if self.base_name is None else _base_at(self._codebase, self.base_name)
        self._merging = [] if self.own.view.commit else git.commits_being_merged()
        self.forks = self._find_forks(self.tip) if self.tip else []
        self._compared = [self.tip, *self.forks] if self.tip else []
        sides = [self.own, *self._compared]
        self.is_team = any(each.is_team for each in sides) or workspace.mode == "team"
        self._settings = self.own.settings._replace(is_strict=any(each.settings.is_strict for each in sides))
        self._ledgers: dict[View, Ledger] = {}

    @cached_property
    def head(self) -> Snapshot:
        """What is checked. A branch that loosens a setting is held to the old one until it is merged."""
        return self.snapshot(self.own, self.ledger_of(self.own))

    @cached_property
    def bases(self) -> list[Snapshot]:
        """What was wrong in one of these is inherited: drift that the base has mended since still was."""
        sides = {each.view: each for each in reversed(self._compared)}
        if isinstance(self.own.view, Staged) and not self.tip:
            sides = {(side := _base_at(self._codebase, commit)).view: side for commit in self._merging}
        return [self.snapshot(each, self.ledger_of(each)) for each in sides.values()]

    @property
    def starts(self) -> list[Side]:
        """Where the branch began. With no common history, all that is known is the base itself."""
        return self.forks or self._compared

    @property
    def start_commit(self) -> str:
        return self.starts[0].view.commit or ""

    @cached_property
    def base_label(self) -> str:
        """As a person would type it. Empty with no base."""
        name = (self.base_name or "").removeprefix("refs/remotes/")
        # Not every clone has this name for the main branch, and another person runs the commands that are printed.
        target = self._git.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD") if name == "origin/HEAD" else None
        return target or name

    @cached_property
    def start_ledger(self) -> Ledger:
        return self._joined(self.starts)

    @cached_property
    def base_ledger(self) -> Ledger:
        """With what the base has gained since the branch left it."""
        return self._joined(self._compared)

    @cached_property
    def added_events(self) -> list[Event]:
        if not self.tip:
            return []
        subjects = self.head.ledger.subjects_unlike(self.base_ledger)
        known = {event.identity for event in self.base_ledger.events_about(subjects)}
        return [event for event in self.head.ledger.events_about(subjects) if event.identity not in known]

    @cached_property
    def added_identities(self) -> set[tuple[str, str]]:
        return {event.identity for event in self.added_events}

    @cached_property
    def standing_identities(self) -> set[tuple[str, str]]:
        """Of the added events that weren't undone."""
        undoings = [event for event in self.head.ledger.events_at_hand if event.type == "undone"]
        return {event.identity for event in without_undone([*undoings, *self.added_events])}

    def ledger_of(self, side: Side) -> Ledger:
        if side.view not in self._ledgers:
            self._ledgers[side.view] = self._read_ledger(side.view)
        return self._ledgers[side.view]

    def snapshot(self, side: Side, ledger: Ledger) -> Snapshot:
        mode = "team" if self.is_team else "solo"
        snapshot = self.workspace.snapshot_of(ledger, self._codebase, self._settings, mode)
        return snapshot if side.view is snapshot.view else snapshot.in_view(side.view, side.ref)

    def held_to(self, ledger: Ledger) -> Snapshot:
        """The checked code, had the ledger been this one."""
        return self.snapshot(self.own, ledger)

    @cached_property
    def changed_paths(self) -> set[str]:
        """The files that the branch changed."""
        view, start = self.own.view, self.starts[0].view
        assert isinstance(start, GitView) and start.commit
        if view.commit or isinstance(view, Staged):
            assert isinstance(view, GitView)
            return {path for path, _ in view.blobs.items() ^ start.blobs.items()}
        untracked = (path for path in view.listing.paths if path not in start.listing)
        return {*self._git.changed_paths(start.commit, None), *untracked}

    def author_of(self, path: str) -> str:
        """Who last changed a file or folder on the branch."""
        if not self.own.view.commit and self._git.uncommitted(path):
            return self.workspace.author
        return next(iter(self.committers_of(path)), "")

    def committers_of(self, path: str) -> list[str]:
        return self._git.emails_of_authors(self.start_commit, self.head.commit or "", path)

    def _find_forks(self, tip: Side) -> list[Side]:
        base, head = tip.view.commit or "", self.own.view.commit or self._codebase.resolve("HEAD") or ""
        parents = [*self._merging, head]
        # Against HEAD, a merge answers only for what none of its parents has.
        forks = parents[::-1] if base == head else [self._git.merge_base(base, each) for each in parents]
        return [tip if fork == base else _base_at(self._codebase, fork) for fork in dict.fromkeys(forks) if fork]

    def _joined(self, sides: list[Side]) -> Ledger:
        ledgers = list({id(ledger): ledger for ledger in map(self.ledger_of, sides)}.values())
        return reduce(joined, ledgers) if ledgers else fold([])

    def _read_ledger(self, view: View) -> Ledger:
        workspace = self.workspace
        if not self.is_team:
            return workspace.solo_store.read()
        if not isinstance(view, GitView):
            return workspace.team_store.read()
        in_git = workspace.ledger_in(view.blobs)
        if not isinstance(view, FilledWorkTree):
            return in_git
        on_disk = workspace.team_store.read()
        ledger = joined(in_git, on_disk)
        ledger.problems = [*in_git.problems, *on_disk.problems]
        return ledger


def _side_to_check(workspace: Workspace, codebase: Codebase, target: str | None) -> Side:
    git, work_tree = workspace.git, codebase.work_tree
    if target is None:
        left_out = codebase.files_left_out()
        view: View = FilledWorkTree(git, work_tree, left_out) if left_out else work_tree
        settings = _settings_in(view, "the index") if CONFIG_PATH in left_out else workspace.settings
        return Side(view, "HEAD", settings, any_under(workspace.root) or any(map(is_event_file, left_out)))
    if target == STAGED:
        staged = Staged(git, work_tree)
        side = Side(staged, "HEAD", _settings_in(staged, "the index"), any(map(is_event_file, staged.blobs)))
    else:
        commit = _commit_at(codebase, target)
        side = Side(commit, target, _settings_in(commit, target), any(map(is_event_file, commit.blobs)))
    if side.is_team or side.view.digest(CONFIG_PATH):
        return side
    # In solo mode the settings needn't be committed.
    return side._replace(settings=workspace.settings._replace(mode=None))


def _base_at(codebase: Codebase, ref: str) -> Side:
    view = _commit_at(codebase, ref)
    try:
        settings = _settings_in(view, ref)
    except WorkspaceError:
        if view.why_unseen(CONFIG_PATH):
            raise
        settings = stated_settings({}, Path(CONFIG_PATH))  # or no branch could mend them
    return Side(view, ref, settings, any(map(is_event_file, view.blobs)))


def _commit_at(codebase: Codebase, ref: str) -> GitView:
    view = codebase.at(codebase.git.require(ref))
    if not view.is_listed:
        raise WorkspaceError(f"This partial clone lacks the files of {ref}. Clone it without --filter.")
    return view


def _settings_in(view: View, name: str) -> Settings:
    content, place = view.read(CONFIG_PATH), f"{CONFIG_PATH} in {name}"
    if why := view.why_unseen(CONFIG_PATH):
        raise WorkspaceError(f"{place} {why}, so nothing was checked. Fetch it, or clone without --filter.")
    text = decode(content or b"") if len(content or b"") <= MAX_CONFIG_BYTES else None
    if text is None:
        raise WorkspaceError(f"{place} is not a text file of at most {MAX_CONFIG_BYTES >> 10} KiB.")
    return stated_settings(parse_yaml(text, place), Path(place))
