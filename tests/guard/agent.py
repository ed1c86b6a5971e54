"""Plays Claude Code's side of the hooks. Commands are only described to the guard, never run."""

import itertools
import json
import os
from pathlib import Path

from bicameral.server.guard.audit import read_entries
from bicameral.server.guard.hook import Hook

_call_numbers = itertools.count()


def user_settings(text):
    path = Path(os.environ["HOME"], ".config", "bicameral", "config.yaml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())


def decision(output):
    return specific(output).get("permissionDecision")


def reason(output):
    return specific(output).get("permissionDecisionReason") or (output or {}).get("reason", "")


def context(output):
    return specific(output).get("additionalContext", "")


def specific(output):
    return (output or {}).get("hookSpecificOutput", {})


class Agent:
    def __init__(self, repo, session="session-1", **common):
        self.repo = repo
        self.common = {"session_id": session, "cwd": str(repo.root), "permission_mode": "default", **common}

    def payload(self, event, **fields):
        return json.dumps({**self.common, "hook_event_name": event, **fields})

    def send(self, event, **fields):
        return Hook("claude").answer(self.payload(event, **fields).encode())

    def prompt(self, text="Fix the failing test"):
        return self.send("UserPromptSubmit", prompt=text)

    def asks(self, tool, **arguments):
        return self.send("PreToolUse", tool_name=tool, tool_input=arguments, tool_use_id="asked")

    def uses(self, tool, arguments, effect=lambda: None, output="", error=None):
        """A whole call, with `effect` standing in for the tool. Gives the guard's answers before and after it."""
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{next(_call_numbers)}"}
        before = self.send("PreToolUse", **call)
        effect()
        if error is not None:
            return before, self.send("PostToolUseFailure", **call, error=error)
        return before, self.send("PostToolUse", **call, tool_response={"stdout": output, "stderr": ""})

    def bash(self, command, **result):
        return self.uses("Bash", {"command": command}, **result)

    def read(self, path):
        return self.uses("Read", {"file_path": str(self.repo.root / path)}, output=self.repo.read(path))

    def edit(self, path, old, new):
        arguments = {"file_path": str(self.repo.root / path), "old_string": old, "new_string": new}
        return self.uses("Edit", arguments, lambda: self.repo.edit(path, old, new))

    def write(self, path, content):
        arguments = {"file_path": str(self.repo.root / path), "content": content}
        return self.uses("Write", arguments, lambda: self.repo.write({path: content}))

    def end_turn(self, *calls):
        return self.send("PostToolBatch", tool_calls=list(calls))

    def stop(self, message):
        return self.send("Stop", stop_hook_active=False, last_assistant_message=message)

    def latest(self, reflex=None):
        return next(entry for entry in read_entries(self.repo.root) if reflex in (None, entry["reflex"]))
