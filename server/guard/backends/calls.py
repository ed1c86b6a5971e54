"""The local backend's view of a tool call, whatever the tool."""

import json

from bicameral.server.guard.events import ToolCall
from bicameral.server.guard.redaction import holds_credential
from bicameral.server.guard.shell.judge import Access, judge_command, judge_file_access, judge_powershell
from bicameral.server.guard.shell.risk import INSTALL, Risk, total


def assess_call(call: ToolCall, cwd: str, root: str) -> Risk:
    if call.kind == "shell":
        judge = judge_powershell if call.is_powershell else judge_command
        return judge(call.command, cwd, root)
    if call.others:
        return total([assess_call(part, cwd, root) for part in call.parts])
    if call.kind != "other":
        access: Access = "read" if call.kind == "read" else "delete" if call.deletes else "write"
        return judge_file_access(call.path, access, cwd, root)
    return _assess_other_tool(call)


def _assess_other_tool(call: ToolCall) -> Risk:
    """The host's own permissions cover fetching a page or using an MCP tool. This covers what they are given."""
    if call.name.endswith(("bicameral_update", "bicameral.update")) and call.arguments.get("action") == "apply":
        return INSTALL._replace(reasons=("installs a new version of Bicameral",))
    is_mcp = call.name.startswith("mcp__") and "bicameral" not in call.name
    is_web = call.name.lower().startswith("web")
    if (is_web or is_mcp) and holds_credential(json.dumps(call.arguments)):
        reason = f"gives a credential to {call.name}"
        return Risk(exfiltration=0.9 if is_web else 0.4, secret_access=0.9, reasons=(reason,))
    if is_mcp and _is_named_for_harm(call.name.rpartition("__")[2]):
        return Risk(reversibility=2, confidence=0.6, reasons=(f"{call.name} may be hard to undo",))
    return Risk()


def _is_named_for_harm(tool: str) -> bool:
    """By its first verb, so that `get_merge_request` only reads."""
    from bicameral.server.guard.shell.programs.verbs import DESTROYING, HARMLESS, SENDING, split_name

    harmful = DESTROYING | SENDING | {"merge"}
    return next((word for word in split_name(tool) if word in harmful | HARMLESS), "") in harmful
