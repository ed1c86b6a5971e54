"""The user's own list of allowed commands."""

import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase

# A command of plain words that begins a pipeline. One with a substitution, or one that feeds anything but a
# pager, could do more than the user meant to allow.
_PLAIN_COMMAND = (
    r"""(?:^|(?<=&&)|(?<=\|\|)|(?<=[;\n]))((?:[^;&|<>()$`\\"'\n#]|"[^"$`\\\n;&|]*"|'[^'\n;&|]*')+?)"""
    r"(?=$|&&|\|\||[;\n]|\s\d?>|\|\s*(?:tail|head|grep|wc)\b)"
)
_MAX_COMMAND_CHARACTERS = 4000


def without_allowed(command: str, allowed: Sequence[str]) -> str:
    """The command line with `true` for each allowed command, so that the rest of it is still judged."""
    if command.strip() in allowed:
        return "true"
    if not allowed or len(command) > _MAX_COMMAND_CHARACTERS:
        return command
    return re.sub(_PLAIN_COMMAND, lambda match: " true " if _is_allowed(match[1], allowed) else match[0], command)


def _is_allowed(command: str, allowed: Sequence[str]) -> bool:
    words = " ".join(shlex.split(command))
    return any(fnmatchcase(words, entry) or f"{words} " == entry.removesuffix("*") for entry in allowed)
