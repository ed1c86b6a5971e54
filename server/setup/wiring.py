"""Which files set-up touches for a set of choices, and which `uninstall` looks in."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bicameral.server.guard.hosts.fields import is_guard_hook
from bicameral.server.setup import agents, changes, ci, git_hooks, guard_hooks, repository
from bicameral.server.setup.changes import Plan, PlannedChange
from bicameral.server.setup.piece import Piece, Unparsable
from bicameral.server.setup.receipt import Receipt
from bicameral.server.setup.registrations import HOSTS, Host, registered_server, registration
from bicameral.server.setup.text_files import TextFile
from bicameral.server.workspace.api.project import CONFIG_PATH, mode_of, parse_yaml, read_config, stated_settings
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.errors import EXPECTED_ERRORS


class Choices(NamedTuple):
    mode: str
    guided: bool
    guard: bool
    hosts: frozenset[str]
    pipeline: ci.Pipeline | None = None  # written only when it is asked for


def present_choices(workspace: Workspace) -> Choices:
    """What the repository has now, so that running set-up again changes only what is asked for."""
    guard = False
    with suppress(Unparsable):
        hooks = agents.hooks_in(changes.text_at(workspace, agents.CLAUDE_SETTINGS))
        guard = any(is_guard_hook(hook) for *_, hook in hooks)
    hosts = {"claude", *(name for name, host in HOSTS.items() if server_in(workspace, host) is not None)}
    # As the files say: the environment's overrides are not to be written down.
    stated = stated_settings(read_config(workspace.root), workspace.root / CONFIG_PATH)
    return Choices(mode_of(workspace.root, stated), stated.guided, guard, frozenset(hosts))


def server_in(workspace: Workspace, host: Host) -> object:
    """None too if the host's file can't be read."""
    with suppress(Unparsable):
        return registered_server(host, changes.text_at(workspace, host.path))
    return None


def plan_setup(workspace: Workspace, choices: Choices) -> Plan:
    root, receipt, hooks = workspace.root, Receipt(workspace), git_hooks.plan(workspace.checkout)
    inside, notices = _reachable(workspace, _pieces(root, choices))
    planned = [changes.adding(piece, receipt) for piece in (*inside, *hooks.pieces)]
    if pipeline := choices.pipeline:
        notices += ci.notices(pipeline, choices.mode)
        notices += ci.notice_of_edits(root, pipeline, changes.text_at(workspace, ci.PATHS[pipeline.forge]))
    unwanted, _ = _reachable(workspace, [] if choices.guard else guard_files(root, HOSTS))
    planned += [changes.removing(piece, receipt) for piece in unwanted]
    return Plan([each for each in planned if each.before != each.after], notices + hooks.notices, hooks)


def plan_uninstall(workspace: Workspace) -> Plan:
    """A file that can't be parsed is left, with a notice, and the rest is still undone."""
    root, receipt, planned, notices = workspace.root, Receipt(workspace), [], []
    # Either form of Claude Code's settings removes the guard's hooks too.
    everywhere = Choices("team", guided=False, guard=False, hosts=frozenset(HOSTS))
    pieces = [*_pieces(root, everywhere), *guard_files(root, HOSTS)]
    pieces += [ci.piece_for(root, ci.Pipeline(forge)) for forge in ci.PATHS]
    # core.hooksPath may have changed since set-up.
    usual = workspace.checkout.common_dir and workspace.checkout.common_dir / "hooks"
    folders = {
        folder for folder in (git_hooks.folder_of(workspace.checkout), usual) if folder and not folder.is_symlink()
    }
    hooks = [piece for folder in sorted(folders) for piece in git_hooks.pieces_in(workspace.checkout, folder)]
    for piece in (*_reachable(workspace, pieces)[0], *(each for each in hooks if not each.path.is_symlink())):
        try:
            planned.append(changes.removing(piece, receipt))
        except EXPECTED_ERRORS as error:
            notices.append(str(error).replace("Nothing was changed.", "It was left as it is."))
    return Plan([each for each in planned if each.before != each.after], notices, git_hooks.Hooks([], [], []))


def keeping_ledger_in_view(workspace: Workspace, plan: Plan) -> Plan:
    """The settings file stays where the old one, or none, would put the ledger in the other mode."""
    config = workspace.root / CONFIG_PATH
    has_event_files = mode_of(workspace.root, stated_settings({}, config)) == "team"

    def hides_ledger(change: PlannedChange) -> bool:
        stated = stated_settings(parse_yaml(TextFile.of(change.after).text, config), config)
        return has_event_files and mode_of(workspace.root, stated) != workspace.mode

    return plan._replace(changes=[each for each in plan.changes if each.path != config or not hides_ledger(each)])


def guard_files(root: Path, hosts: Collection[str]) -> list[Piece]:
    return [agents.pi_extension(root), *guard_hooks.pieces_for(root, hosts)]


def _pieces(root: Path, choices: Choices) -> list[Piece]:
    """Those in the work tree."""
    pieces = [
        repository.config(root, {"mode": choices.mode, "guided": choices.guided}),
        repository.ignore_rules(root, choices.mode),
    ]
    if choices.mode == "team":
        pieces.append(repository.attributes(root))
    pieces += [registration(root, host) for name, host in HOSTS.items() if name in choices.hosts]
    pieces += agents.skills(root)
    if choices.pipeline:
        pieces.append(ci.piece_for(root, choices.pipeline))
    if choices.guard:
        return [*pieces, agents.guarded_claude_hooks(root), *guard_files(root, choices.hosts)]
    return [*pieces, agents.claude_hooks(root)]


def _reachable(workspace: Workspace, pieces: list[Piece]) -> tuple[list[Piece], list[str]]:
    inside = [piece for piece in pieces if changes.is_inside(workspace, piece.path)]
    outside = [piece.path for piece in pieces if piece not in inside]
    return inside, [
        f"{path} is reached through a link out of the repository, so it was left alone." for path in outside
    ]
