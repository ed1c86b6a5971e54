"""The hosts' own files: those that they have an agent write to, and those that start the guard."""

import os
from fnmatch import fnmatchcase

# Each as it lies in a project or a home folder.
HOOK_SETTINGS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/hooks",
    ".pi/extensions",
    ".pi/settings.json",
    ".pi/agent/extensions",
    ".pi/agent/settings.json",
    ".cursor/hooks.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".github/hooks",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".copilot/hooks",
    ".copilot/settings.json",
)

# By the variable that moves a host's folder, and its usual name.
_NOTES = {
    ("CLAUDE_CONFIG_DIR", ".claude"): ("plans/*.md", "projects/*/memory/*.md", "agent-memory/*.md"),
    ("COPILOT_HOME", ".copilot"): ("session-state/*/plan.md", "session-state/*/files/*"),
    ("", ".cursor"): ("plans/*.md",),
}


def is_agent_note(path: str) -> bool:
    """Hosts have their agents keep plans, memories and scratch files outside the project, as a matter of course."""
    places = [
        (os.environ.get(variable) or os.path.join("~", usual), patterns)
        for (variable, usual), patterns in _NOTES.items()
    ]
    if job := os.environ.get("CLAUDE_JOB_DIR"):
        places.append((job, ("tmp", "tmp/*")))
    for folder, patterns in places:
        start = os.path.realpath(os.path.expanduser(folder)) + os.sep
        rest = path.removeprefix(start).replace(os.sep, "/")
        if path.startswith(start) and any(fnmatchcase(rest, pattern) for pattern in patterns):
            return True
    return False
