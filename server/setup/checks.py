"""What `doctor` looks for in the wiring, and what an old bicameral-mcp may have left."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bicameral.server.guard.audit import read_status
from bicameral.server.guard.hosts.fields import is_guard_hook
from bicameral.server.setup import agents, changes, git_hooks, json_edits, marked_text, wiring
from bicameral.server.setup.piece import Piece, Unparsable
from bicameral.server.setup.receipt import Receipt
from bicameral.server.setup.registrations import HOSTS, PROGRAM, is_current, server_as_host_reads
from bicameral.server.setup.text_files import read_text
from bicameral.server.workspace.api.project import LOCAL_FOLDER
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.api.upkeep import Diagnosis

_RUN_SETUP = "Run `bicameral setup`."
_OLD_HOOK_WORDS = ("link_commit", "bicameral-mcp", "bicameral_mcp", "bicameral.ingest", "bicameral.preflight")
_SCRIPT_BYTES = 4096


def registrations(workspace: Workspace) -> Iterator[Diagnosis]:
    for host in HOSTS.values():
        try:
            server = server_as_host_reads(host, changes.text_at(workspace, host.path))
        except Unparsable as error:
            yield _unparsable(host.path, error)
            continue
        if is_current(server) and not _can_start(workspace, command := str(server.get("command"))):
            message = f"{host.path} starts `{command}`, which isn't on PATH, so {host.title} may not find the server."
            remedy = "Put it on PATH (`pipx install` and `uv tool install` do), or start the agent where it is."
            yield Diagnosis("program-missing", "warning", message, remedy)
        elif server is not None and not is_current(server) and not _starts_our_old_name(server):
            message = f"The `bicameral` server in {host.path} doesn't start `bicameral mcp`: it may be bicameral-mcp's."
            yield Diagnosis("old-registration", "warning", message, _RUN_SETUP)


def hooks(workspace: Workspace) -> Iterator[Diagnosis]:
    receipt, settings = Receipt(workspace), workspace.root / agents.CLAUDE_SETTINGS
    try:
        text = changes.text_at(workspace, agents.CLAUDE_SETTINGS)
        json_edits.require_strict(text)
        in_claude = list(agents.hooks_in(text))
    except Unparsable as error:
        yield _unparsable(agents.CLAUDE_SETTINGS, error)
        return
    has_sync = any(agents.is_sync_hook(hook) for *_, hook in in_claude)
    if receipt.knows(settings) and not has_sync:
        yield Diagnosis("hook-missing", "warning", f"{agents.CLAUDE_SETTINGS} has lost its drift hook.", _RUN_SETUP)
    if receipt.knows(workspace.root / HOSTS["claude"].path) and wiring.server_in(workspace, HOSTS["claude"]) is None:
        yield Diagnosis("registration-missing", "warning", ".mcp.json no longer names Bicameral.", _RUN_SETUP)
    for piece in _git_hooks(workspace):
        with suppress(Unparsable):
            if not piece.path.is_symlink() and marked_text.has_block(read_text(piece.path)):
                if not git_hooks.is_switched_on(piece.path):
                    message = f"{piece.path} isn't executable, so git doesn't run it."
                    yield Diagnosis("hook-disabled", "warning", message, "Make it executable, with `chmod +x`.")
            elif receipt.knows(piece.path):
                yield Diagnosis("hook-missing", "warning", f"{piece.path} no longer reports drift.", _RUN_SETUP)
            elif piece.path.name == "post-commit" and not piece.path.exists():
                yield Diagnosis("not-set-up", "note", "No git hook reports drift in this clone.", _RUN_SETUP)


def guard(workspace: Workspace) -> Iterator[Diagnosis]:
    if not (choices := wiring.present_choices(workspace)).guard:
        return
    receipt = Receipt(workspace)
    for piece in (agents.guarded_claude_hooks(workspace.root), *wiring.guard_files(workspace.root, choices.hosts)):
        if changes.is_inside(workspace, piece.path):
            yield from _guard_file(workspace, piece, receipt)
    for problem in read_status(workspace.root)["problems"]:
        yield Diagnosis("guard", "warning", f"The guard reports: {problem}.", "`bicameral guard status` has more.")


def leftovers(workspace: Workspace) -> Iterator[Diagnosis]:
    if (program := shutil.which(f"{PROGRAM}-mcp")) and not _is_ours(Path(program)):
        yield Diagnosis(
            "old-executable",
            "warning",
            f"The first bicameral-mcp on PATH, {program}, is the old package's, and writes to another ledger.",
            "Uninstall that one, as with `pipx uninstall bicameral-mcp`.",
        )
    for name in (agents.CLAUDE_SETTINGS, ".claude/settings.local.json"):
        with suppress(Unparsable):
            text = changes.text_at(workspace, name)
            for event in dict.fromkeys(event for event, _, _, hook in agents.hooks_in(text) if _is_old_hook(hook)):
                message = f"{name} has an old {event} hook from bicameral-mcp."
                yield Diagnosis(
                    "old-hook", "warning", message, "Delete it: the hook from `bicameral setup` does its job."
                )
    for piece in _git_hooks(workspace):
        with suppress(Unparsable):
            if not piece.path.is_symlink() and f"{PROGRAM}-mcp " in marked_text.without_block(read_text(piece.path)):
                message = f"{piece.path} still runs bicameral-mcp."
                yield Diagnosis("old-hook", "warning", message, "Delete that line: `bicameral sync` does its job.")
    if skills := sorted(path.parent.name for path in workspace.root.glob(".claude/skills/bicameral-*/SKILL.md")):
        message = f".claude/skills has old skills from bicameral-mcp: {', '.join(skills)}."
        yield Diagnosis("old-skills", "warning", message, "Delete them: the /bicameral: commands take their place.")
    for folder in (workspace.root / ".bicameral", workspace.root / LOCAL_FOLDER):
        if (folder / "ledger.db").exists():
            message = f"{folder / 'ledger.db'} is the SurrealDB ledger of bicameral-mcp, which isn't read."
            remedy = "To carry its solo decisions over, ingest their sources again."
            yield Diagnosis("old-ledger", "note", message, remedy)


CHECKS = (registrations, hooks, guard, leftovers)


def _guard_file(workspace: Workspace, piece: Piece, receipt: Receipt) -> Iterator[Diagnosis]:
    name = piece.path.relative_to(workspace.root).as_posix()
    try:
        text = read_text(piece.path)
        if piece.add(text) == text:
            return
    except Unparsable as error:
        yield _unparsable(name, error)
        return
    if receipt.knows(piece.path) and PROGRAM not in text:
        yield Diagnosis("hook-missing", "warning", f"{name} no longer {piece.purpose}.", _RUN_SETUP)
    else:
        # As after an upgrade, which is no fault.
        yield Diagnosis("not-set-up", "note", f"{name} lacks some of the guard's present hooks.", _RUN_SETUP)


def _git_hooks(workspace: Workspace) -> list[Piece]:
    folder = git_hooks.folder_of(workspace.checkout)
    return git_hooks.pieces_in(workspace.checkout, folder) if folder else []


def _can_start(workspace: Workspace, command: str) -> bool:
    """One with a variable in it is the host's to work out."""
    return "$" in command or bool(shutil.which(os.path.join(workspace.root, command) if "/" in command else command))


def _starts_our_old_name(server: object) -> bool:
    """This package installs `bicameral-mcp` too, so a registration from before the switch may be working."""
    command = str(server.get("command")) if isinstance(server, dict) else ""
    program = shutil.which(command) if Path(command).stem == f"{PROGRAM}-mcp" else None
    return program is not None and _is_ours(Path(program))


def _is_ours(program: Path) -> bool:
    """Read, and never run. A launcher that isn't a script is ours if `bicameral` lies beside it."""
    with open(program, "rb") as file:
        opening = file.read(_SCRIPT_BYTES)
    if b"import " in opening and opening.startswith(b"#!"):
        return b"bicameral.server.launch" in opening
    return program.with_stem(PROGRAM).exists()


def _is_old_hook(hook: object) -> bool:
    command = str(hook.get("command")) if isinstance(hook, dict) and not is_guard_hook(hook) else ""
    return PROGRAM in command and any(word in command for word in _OLD_HOOK_WORDS)


def _unparsable(name: str, error: Unparsable) -> Diagnosis:
    return Diagnosis("unparsable-settings", "error", f"{error.placed_in(name)}, so its host ignores it.", "Mend it.")
