"""How a check went, from the result of a shell command. It needs the shell's parser, which other tools don't."""

import re
import shlex
from itertools import takewhile
from typing import Literal

from bicameral.server.guard.events import ToolResult
from bicameral.server.guard.shell.checks import is_check, is_powershell_check, names_check
from bicameral.server.guard.shell.judge import judge_command
from bicameral.server.guard.shell.risk import Risk

_MAX_OUTPUT_CHARACTERS = 20_000
_OUTPUT_FAILS = (
    r"\b[1-9]\d* (?:failed|failing|failures?|errors?|problems?)\b|\b(?:FAILED|FAIL|BUILD FAILURE)\b"
    r"|(?m:^error\b|: error\b|^npm (?:ERR!|error)|^make.*\*\*\*|^# fail [1-9])"
)
_OUTPUT_PASSES = (
    r"\b[1-9]\d* (?:passed|passing)\b|(?m:^(?:OK|ok|PASS)\b|^# fail 0|^Success\b|^\s*Finished\b)"
    r"|BUILD SUCCESS|All checks passed"
)


def check_outcome(result: ToolResult, risk: Risk) -> Literal["passed", "failed"] | None:
    """None when the command was no check, or doesn't show how the check went."""
    if result.outcome == "running":
        return None
    if (is_powershell_check if result.call.is_powershell else is_check)(result.call.command):
        return "passed" if result.outcome == "succeeded" else "failed"
    # In `pytest | tail` the exit status says nothing, so the output has to.
    if any(map(names_check, risk.commands)):
        output = result.output[-_MAX_OUTPUT_CHARACTERS:]
        if re.search(_OUTPUT_FAILS, output):
            return "failed"
        if re.search(_OUTPUT_PASSES, output):
            return "passed"
    return None


def with_outcome(result: ToolResult, risk: Risk) -> ToolResult:
    """Where the host gives no exit status, a check failed if its output says so."""
    failed = any(map(names_check, risk.commands)) and re.search(_OUTPUT_FAILS, result.output[-_MAX_OUTPUT_CHARACTERS:])
    return result._replace(outcome="failed" if failed else "succeeded")


def writes_after_last_check(risk: Risk, cwd: str, root: str) -> bool:
    later = takewhile(lambda argv: not names_check(argv), reversed(risk.commands))
    return any(argv[0] != "tee" and judge_command(shlex.join(argv), cwd, root).writes for argv in later)
