"""Which files set-up touches for a set of choices, and which `uninstall` looks in."""

from contextlib import suppress
from typing import NamedTuple

import yaml

from bicameral.ledger.storage.event_files import list_files
from bicameral.server.guard.hosts.install import is_guard_hook
from bicameral.server.setup import agents, changes, git_hooks, repository
from bicameral.server.setup.changes import Change, Plan
from bicameral.server.setup.piece import Piece, Unparsable
from bicameral.server.setup.receipt import Receipt
from bicameral.server.setup.registrations import HOSTS, Host, registered_server, registration
from bicameral.server.setup.text_files import TextFile, read_text
from bicameral.server.workspace.errors import EXPECTED_ERRORS
from bicameral.server.workspace.settings import CONFIG_PATH, read_yaml
from bicameral.server.workspace.workspace import Workspace


class Choices(NamedTuple):
    mode: str
    guided: bool
    guard: bool
    hosts: frozenset[str]


def present_choices(workspace: Workspace) -> Choices:
    """What the repository has now, so that running set-up again changes only what is asked for."""
    settings = workspace.root / agents.CLAUDE_SETTINGS
    guard = False
    with suppress(Unparsable):
        hooks = agents.hooks_in(read_text(settings)) if changes.is_inside(workspace, settings) else ()
        guard = any(is_guard_hook(hook) for *_, hook in hooks)
    hosts = {"claude", *(name for name, host in HOSTS.items() if server_in(workspace, host) is not None)}
    # As the files say: the environment's overrides are not to be written down.
    mode = workspace.settings.mode or ("team" if any(list_files(workspace.root)) else "solo")
    guided = str(read_yaml(workspace.root / CONFIG_PATH).get("guided")).strip().lower() in ("1", "true", "yes", "on")
    return Choices(mode, guided, guard, frozenset(hosts))


def server_in(workspace: Workspace, host: Host) -> object:
    """None too if the host's file can't be read."""
    with suppress(Unparsable):
        if changes.is_inside(workspace, workspace.root / host.path):
            return registered_server(host, read_text(workspace.root / host.path))
    return None


def plan_setup(workspace: Workspace, choices: Choices) -> Plan:
    root, receipt, hooks = workspace.root, Receipt(workspace), git_hooks.plan(workspace.checkout)
    wanted = [
        repository.config(root, {"mode": choices.mode, "guided": choices.guided}),
        repository.ignore_rules(root, choices.mode),
        *([repository.attributes(root)] if choices.mode == "team" else []),
        *(registration(root, host) for name, host in HOSTS.items() if name in choices.hosts),
        *agents.skills(root),
        *(
            [agents.guarded_claude_hooks(root), agents.pi_extension(root)]
            if choices.guard
            else [agents.claude_hooks(root)]
        ),
    ]
    inside, notices = _reachable(workspace, wanted)
    planned = [changes.adding(piece, receipt) for piece in (*inside, *hooks.pieces)]
    unwanted, _ = _reachable(workspace, [] if choices.guard else [agents.pi_extension(root)])
    planned += [changes.removing(piece, receipt) for piece in unwanted]
    return Plan([each for each in planned if each.before != each.after], notices + hooks.notices, hooks)


def plan_uninstall(workspace: Workspace) -> Plan:
    """A file that can't be parsed is left, with a notice, and the rest is still undone."""
    root, receipt, planned, notices = workspace.root, Receipt(workspace), [], []
    pieces = [
        repository.config(root, {}),
        repository.ignore_rules(root, "team"),
        repository.attributes(root),
        *(registration(root, host) for host in HOSTS.values()),
        *agents.skills(root),
        agents.claude_hooks(root),
        agents.pi_extension(root),
    ]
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
    has_event_files = any(list_files(workspace.root))

    def hides_ledger(change: Change) -> bool:
        stated = (yaml.safe_load(TextFile.of(change.after).text) or {}).get("mode")
        return has_event_files and str(stated or "team").lower() != workspace.mode

    return plan._replace(changes=[each for each in plan.changes if each.path != config or not hides_ledger(each)])


def _reachable(workspace: Workspace, pieces: list[Piece]) -> tuple[list[Piece], list[str]]:
    inside = [piece for piece in pieces if changes.is_inside(workspace, piece.path)]
    outside = [piece.path for piece in pieces if piece not in inside]
    return inside, [
        f"{path} is reached through a link out of the repository, so it was left alone." for path in outside
    ]
