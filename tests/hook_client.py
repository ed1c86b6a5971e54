"""Claude Code's side of the hooks, with a real process for each event."""

import itertools
import json


class Hooks:
    def __init__(self, repo):
        self.repo = repo
        self._calls = itertools.count()

    def send(self, event, **fields):
        common = {"hook_event_name": event, "session_id": "session-1", "cwd": str(self.repo.root)}
        return json.loads(self.repo.run("hook", "claude", stdin=json.dumps(common | fields)).stdout or "{}")

    def prompt(self, text="Tidy up"):
        return self.send("UserPromptSubmit", prompt=text)

    def write(self, path, content):
        """The guard's answers before and after the agent writes a file."""
        arguments = {"file_path": str(self.repo.root / path), "content": content}
        call = {"tool_name": "Write", "tool_input": arguments, "tool_use_id": f"toolu_{next(self._calls)}"}
        before = self.send("PreToolUse", **call)
        self.repo.write({path: content})
        return before, self.send("PostToolUse", **call, tool_response={})

    def finish(self):
        return self.send("Stop", stop_hook_active=False, last_assistant_message="I changed it, and ran no tests.")
