"""Claude Code's skills and hooks, and Pi's extension."""

import json
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from bicameral.server.guard.hosts import install
from bicameral.server.guard.hosts.fields import is_guard_hook
from bicameral.server.setup import json_edits
from bicameral.server.setup.marked_text import signed_piece
from bicameral.server.setup.piece import Piece, Unparsable
from bicameral.server.setup.registrations import PROGRAM

CLAUDE_SETTINGS = ".claude/settings.json"

# A plugin in the skills folder is what gives the commands their prefix, as in /bicameral:ingest.
_PLUGIN = ".claude/skills/bicameral"
_MANIFEST = {"name": "bicameral", "description": "What the team decided, bound to the code that implements it."}
_ONLY_WHEN_ASKED = ("reset",)
_SYNC = f"{PROGRAM} sync --claude"
# It follows every shell command, so a POSIX shell itself turns away those that can't be git's. PowerShell has no
# `eval`, and goes on to the rest.
_SYNC_SCRIPT = (
    f"eval 'command -v {PROGRAM} >/dev/null || exit 0; event=$(cat); "
    f'case $event in *"git "*|*"gh pr "*) printf %s "$event" | {_SYNC};; esac; exit 0\'; {_SYNC}; exit 0'
)
_SYNC_GROUP = {"matcher": "Bash|PowerShell", "hooks": [{"type": "command", "command": _SYNC_SCRIPT, "timeout": 60}]}
# As earlier releases wrote them, and so ours to replace.
_OUTDATED_COMMANDS = (
    f"{PROGRAM} hook claude",
    f"command -v {PROGRAM} >/dev/null 2>&1 || exit 0; event=$(cat); "
    f"case $event in *'git '*|*'gh pr '*) printf %s \"$event\" | {_SYNC};; esac; exit 0",
)


def skills(root: Path) -> list[Piece]:
    manifest = json.dumps(_MANIFEST, indent=2) + "\n"
    workflows = sorted(files("bicameral.server.mcp").joinpath("workflows").iterdir(), key=lambda each: each.name)
    return [
        Piece(
            root / _PLUGIN / ".claude-plugin/plugin.json",
            "names the /bicameral: commands",
            lambda text: text or manifest,
            lambda text, original: "" if text == manifest else text,
        ),
        *(_skill(root, each.name.removesuffix(".md"), each.read_text(encoding="utf-8")) for each in workflows),
    ]


def claude_hooks(root: Path) -> Piece:
    def add(text: str) -> str:
        return without_hooks(_with_sync(text), "", is_guard_hook)

    def remove(text: str, original: str) -> str:
        return without_hooks(text, original, lambda hook: is_sync_hook(hook) or is_guard_hook(hook))

    return Piece(root / CLAUDE_SETTINGS, "reports drift after a commit, merge or pull", add, remove)


def guarded_claude_hooks(root: Path) -> Piece:
    def add(text: str) -> str:
        return with_hooks(_with_sync(text), install.claude_hooks([PROGRAM]), is_guard_hook)

    unguarded = claude_hooks(root)
    return unguarded._replace(purpose=f"runs the guard, and {unguarded.purpose}", add=add)


def pi_extension(root: Path) -> Piece:
    return signed_piece(
        root / install.PI_EXTENSION_PATH, "runs the guard in Pi", install.pi_extension([PROGRAM]), "// {}"
    )


def hooks_in(settings: str) -> Iterator[tuple[str, int, int, Any]]:
    """Each hook, after its event, its group's position and its own."""
    events = json_edits.read(settings).get("hooks", {})
    if not isinstance(events, dict):
        raise Unparsable("`hooks` must be an object")
    for event, groups in events.items():
        if not isinstance(groups, list):
            continue
        for group_position, group in enumerate(groups):
            if isinstance(group, dict) and isinstance(group.get("hooks"), list):
                for position, hook in enumerate(group["hooks"]):
                    yield event, group_position, position, hook


def is_sync_hook(hook: Any) -> bool:
    return isinstance(hook, dict) and _SYNC in str(hook.get("command"))


def _skill(root: Path, name: str, workflow: str) -> Piece:
    _, front_matter, steps = workflow.split("---\n", 2)
    fields = {"name": name, **yaml.safe_load(front_matter)}
    if name in _ONLY_WHEN_ASKED:
        fields["disable-model-invocation"] = True
    content = f"---\n{yaml.safe_dump(fields, sort_keys=False, width=10_000)}---\n{steps}\n"
    return signed_piece(root / _PLUGIN / "skills" / name / "SKILL.md", f"/bicameral:{name}", content, "<!-- {} -->")


def _with_sync(text: str) -> str:
    json_edits.require_strict(text)
    return with_hooks(text, {"PostToolUse": [_SYNC_GROUP]}, is_sync_hook)


def with_hooks(text: str, wanted: install.Hooks, is_ours: Callable[[Any], bool]) -> str:
    """An event that has one of ours is left as it is, since the user may have tuned it."""
    text = _brought_up_to_date(text, wanted, is_ours)
    present = {event for event, _, _, hook in hooks_in(text) if is_ours(hook)}
    for event, groups in wanted.items():
        if event not in present:
            for group in groups:
                existing = json_edits.read(text).get("hooks", {}).get(event)
                text = json_edits.put(text, ["hooks", event, len(existing) if isinstance(existing, list) else 0], group)
    return text


def _brought_up_to_date(text: str, wanted: install.Hooks, is_ours: Callable[[Any], bool]) -> str:
    for event, group, position, hook in list(hooks_in(text)):
        if not (is_ours(hook) and event in wanted):
            continue
        [current] = wanted[event]
        scripts = {name: value for name, value in current["hooks"][0].items() if name != "timeout"}
        if hook["command"] == scripts["command"]:
            # Claude Code drops the other hosts' keys when it saves its settings.
            for name in sorted(scripts.keys() - hook.keys()):
                text = json_edits.put(text, ["hooks", event, group, "hooks", position, name], scripts[name])
        elif hook["command"] in _OUTDATED_COMMANDS:
            text = json_edits.put(text, ["hooks", event, group, "hooks", position], hook | scripts)
            as_it_is = json_edits.read(text)["hooks"][event][group]
            if as_it_is.get("matcher") == "Bash" and len(as_it_is["hooks"]) == 1 and is_sync_hook(hook):
                text = json_edits.put(text, ["hooks", event, group, "matcher"], current["matcher"])
    return text


def without_hooks(text: str, original: str, is_ours: Callable[[Any], bool]) -> str:
    """What is left empty goes too, unless it was there before set-up."""
    before = json_edits.read(original).get("hooks")
    for event, group, position, hook in reversed(list(hooks_in(text))):
        if is_ours(hook):
            events = json_edits.read(text)["hooks"]
            steps: list[str | int] = ["hooks", event, group, "hooks", position]
            if len(events[event][group]["hooks"]) == 1:
                steps = steps[:3]
                if len(events[event]) == 1 and event not in (before or {}):
                    steps = steps[:1] if len(events) == 1 and before is None else steps[:2]
            text = json_edits.delete(text, steps)
    return "" if text.strip() == "{}" and not original else text
