"""Claude Code's hooks."""

import os
from typing import Any

from bicameral.server.guard.events import (
    Event,
    MalformedEvent,
    Moment,
    Replacement,
    Response,
    ToolCall,
    ToolResult,
    paragraphs,
)
from bicameral.server.guard.hosts.fields import (
    absolute,
    object_field,
    object_list,
    optional_text,
    output_text,
    text_field,
)

EVENT_FIELD = "hook_event_name"
MOMENTS: dict[str, Moment] = {
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "PostToolBatch": "turn_end",
    "Stop": "finish",
}
GATE_EVENT = "PreToolUse"
SHOWS_HUD = False
MAX_STRING_CHARACTERS = 10_000

_FAILURE_OPENINGS = ("Exit code ", "Error", "<tool_use_error>", "Bicameral blocked")


def is_headless(payload: dict[str, Any]) -> bool:
    return payload.get("permission_mode") == "dontAsk" or os.environ.get("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"


def project_folder() -> str:
    return os.environ.get("CLAUDE_PROJECT_DIR", "")


def complete(event: Event, payload: dict[str, Any]) -> Event:
    if event.moment == "prompt":
        return event._replace(text=optional_text(payload, "prompt"))
    if event.moment == "before_tool":
        return event._replace(call=_call(payload, event.cwd))
    if event.moment == "after_tool":
        return event._replace(results=(_result(payload, event.cwd),))
    if event.moment == "turn_end":
        return event._replace(results=tuple(_batched(each, event.cwd) for each in object_list(payload, "tool_calls")))
    return event._replace(text=optional_text(payload, "last_assistant_message"))


def render(name: str, response: Response) -> dict[str, Any] | None:
    if name == "Stop":
        return {"decision": "block", "reason": _capped(response.reason)} if response.action == "follow_up" else None
    output = {}
    # To allow is to give no decision: "allow" would skip the user's own permission prompt.
    if name == GATE_EVENT and response.action in ("confirm", "block"):
        output["permissionDecision"] = "ask" if response.action == "confirm" else "deny"
        output["permissionDecisionReason"] = _capped(response.reason)
        context = response.context
    else:
        context = paragraphs((response.reason, response.context))
    if context:
        output["additionalContext"] = _capped(context)
    return {"hookSpecificOutput": {"hookEventName": name, **output}} if output else None


def _call(fields: dict[str, Any], cwd: str) -> ToolCall:
    name, arguments = text_field(fields, "tool_name"), object_field(fields, "tool_input")
    call = ToolCall(optional_text(fields, "tool_use_id"), name, arguments)
    if name in ("Bash", "PowerShell") or (name == "Monitor" and "command" in arguments):
        return call._replace(kind="shell", command=text_field(arguments, "command"))
    if name == "Grep":
        path = absolute(optional_text(arguments, "path"), cwd)
        return call._replace(kind="read", path=os.path.normpath(os.path.join(path, optional_text(arguments, "glob"))))
    if name == "NotebookEdit":
        return call._replace(kind="edit", path=absolute(text_field(arguments, "notebook_path"), cwd))
    if name not in ("Read", "Write", "Edit", "MultiEdit"):
        return call
    call = call._replace(path=absolute(text_field(arguments, "file_path"), cwd))
    if name == "Read":
        return call._replace(kind="read")
    if name == "Write":
        return call._replace(kind="edit", content=text_field(arguments, "content"))
    replacements = tuple(
        Replacement(
            text_field(edit, "old_string"), text_field(edit, "new_string"), -1 if edit.get("replace_all") else 1
        )
        for edit in (object_list(arguments, "edits") if name == "MultiEdit" else [arguments])
    )
    return call._replace(kind="edit", replacements=replacements)


def _result(payload: dict[str, Any], cwd: str) -> ToolResult:
    call, response = _call(payload, cwd), payload.get("tool_response")
    if payload[EVENT_FIELD] == "PostToolUseFailure":
        return ToolResult(call, output_text(payload.get("error")), "failed")
    details = response if isinstance(response, dict) else {}
    if call.arguments.get("run_in_background") or details.get("backgroundTaskId"):
        return ToolResult(call, output_text(response), "running")
    return ToolResult(call, output_text(response), "failed" if details.get("interrupted") else "succeeded")


def _batched(fields: dict[str, Any], cwd: str) -> ToolResult:
    """A batch also lists the calls that were refused or invalid, and only their text says that they failed."""
    try:
        call = _call(fields, cwd)
    except MalformedEvent:
        call = ToolCall(optional_text(fields, "tool_use_id"), optional_text(fields, "tool_name"), {})
    output = output_text(fields.get("error") or fields.get("tool_response"))
    failed = fields.get("error") or fields.get("is_error") or output.startswith(_FAILURE_OPENINGS)
    return ToolResult(call, output, "failed" if failed else "succeeded")


def _capped(text: str) -> str:
    # The host counts UTF-16 units.
    units = text.encode("utf-16-le", errors="replace")
    if len(units) <= 2 * MAX_STRING_CHARACTERS:
        return units.decode("utf-16-le")
    return units[: 2 * MAX_STRING_CHARACTERS - 2].decode("utf-16-le", errors="ignore") + "…"
