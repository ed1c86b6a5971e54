"""What `setup --guard` writes for each host. `command` is how to start Bicameral, such as ["bicameral"]."""

import json
import re
import shlex
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from bicameral.server.guard.hosts.claude import MOMENTS

PI_EXTENSION_PATH = ".pi/extensions/bicameral.js"

# Well above the guard's own watchdog: a hook that the host times out lets the call run.
_HOST_TIMEOUT_SECONDS = 30
_DEFAULT_PI_COMMAND = 'const COMMAND = ["bicameral"];'


def claude_hooks(command: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    """The value of `hooks` in .claude/settings.json."""
    hook = {"type": "command", "command": shlex.join([*command, "hook", "claude"]), "timeout": _HOST_TIMEOUT_SECONDS}
    return {
        event: [{**({"matcher": "*"} if moment.endswith("_tool") else {}), "hooks": [dict(hook)]}]
        for event, moment in MOMENTS.items()
    }


def is_guard_hook(hook: Any) -> bool:
    return isinstance(hook, dict) and bool(re.search(r"bicameral\S* hook claude$", str(hook.get("command"))))


def pi_extension(command: Sequence[str]) -> str:
    text = files("bicameral.pi").joinpath("bicameral.js").read_text(encoding="utf-8")
    return text.replace(_DEFAULT_PI_COMMAND, f"const COMMAND = {json.dumps(list(command))};")
