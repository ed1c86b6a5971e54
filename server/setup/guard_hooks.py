"""The guard's hooks in the files of Cursor, Codex, Copilot CLI and VS Code."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from bicameral.server.guard.hosts import cursor, install
from bicameral.server.guard.hosts.fields import is_guard_hook
from bicameral.server.setup import agents, json_edits
from bicameral.server.setup.piece import Piece, Unparsable
from bicameral.server.setup.registrations import PROGRAM


def pieces_for(root: Path, hosts: Collection[str]) -> list[Piece]:
    pieces = []
    if "cursor" in hosts:
        pieces.append(_listed(root / cursor.HOOKS_PATH, "Cursor", install.cursor_hooks([PROGRAM])))
    if "vscode" in hosts or "copilot" in hosts:
        path = root / ".github/hooks/bicameral.json"
        pieces.append(_listed(path, "Copilot CLI and VS Code", install.copilot_hooks([PROGRAM])))
    if "codex" in hosts:
        pieces.append(_grouped(root / ".codex/hooks.json", "Codex", install.codex_hooks([PROGRAM])))
    return pieces


def _grouped(path: Path, title: str, wanted: install.Hooks) -> Piece:
    """A file in Claude Code's form."""

    def add(text: str) -> str:
        json_edits.require_strict(text)
        return agents.with_hooks(text, wanted, is_guard_hook)

    def remove(text: str, original: str) -> str:
        return agents.without_hooks(text, original, is_guard_hook) if PROGRAM in text else text

    return Piece(path, f"runs the guard in {title}", add, remove)


def _listed(path: Path, title: str, wanted: install.Hooks) -> Piece:
    """A file with a version, in which each event has a plain list of hooks."""

    def add(text: str) -> str:
        if "version" not in json_edits.read(text):
            text = json_edits.put(text, ["version"], 1)
        for event, [hook] in wanted.items():
            if not any(map(is_guard_hook, hooks := _events(text).get(event, []))):
                text = json_edits.put(text, ["hooks", event, len(hooks)], hook)
        return text

    def remove(text: str, original: str) -> str:
        if PROGRAM not in text:
            return text
        for event, hooks in _events(text).items():
            if hooks and all(map(is_guard_hook, hooks)) and event not in _events(original):
                text = json_edits.delete(text, ["hooks", event])
                continue
            for position in reversed(range(len(hooks))):
                if is_guard_hook(hooks[position]):
                    text = json_edits.delete(text, ["hooks", event, position])
        return "" if json_edits.read(text) == {"version": 1, "hooks": {}} and not original else text

    return Piece(path, f"runs the guard in {title}", add, remove)


def _events(text: str) -> dict[str, list[Any]]:
    events = json_edits.read(text).get("hooks", {})
    if not isinstance(events, dict) or not all(isinstance(hooks, list) for hooks in events.values()):
        raise Unparsable("`hooks` must hold a list for each event")
    return events
