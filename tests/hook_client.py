"""Claude Code's side of the hooks, with a real process for each event."""

import itertools
import json


class Hooks:
    def __init__(self, repo, session="session-1"):
        self.repo, self.session = repo, session
        self._calls = itertools.count()

    def send(self, event, **fields):
        common = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.repo.root)}
        return json.loads(self.repo.run("hook", "claude", stdin=json.dumps(common | fields)).stdout or "{}")

    def prompt(self, text="Tidy up"):
        return self.send("UserPromptSubmit", prompt=text)

    def write(self, path, content):
        """The guard's answers before and after the agent writes a file."""
        return self._use("Write", {"file_path": str(self.repo.root / path), "content": content}, {path: content})

    def write_by_script(self, path, content):
        """The same, through a command that doesn't say what it will change. It is only described, never run."""
        return self._use("Bash", {"command": "python scripts/tidy.py"}, {path: content})

    def finish(self):
        return self.send("Stop", stop_hook_active=False, last_assistant_message="I changed it, and ran no tests.")

    def _use(self, tool, arguments, files):
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{next(self._calls)}"}
        before = self.send("PreToolUse", **call)
        self.repo.write(files)
        return before, self.send("PostToolUse", **call, tool_response={})
