"""Real Pi, offline, against a scripted model on loopback."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from bicameral.server.guard.hosts.install import pi_extension
from tests import tools
from tests.guard.loopback import serving
from tests.support import BICAMERAL


class ScriptedModel:
    """Gives the replies of its script in order: a text, or a tool's name and arguments."""

    def __init__(self):
        self.script = []
        self.requests = []

    def __call__(self, handler, body):
        self.requests.append(body)
        reply = self.script.pop(0) if self.script else "The script is over."
        if isinstance(reply, str):
            delta, finish_reason = {"content": reply}, "stop"
        else:
            function = {"name": reply[0], "arguments": json.dumps(reply[1])}
            call = {"index": 0, "id": f"call_{len(self.requests)}", "type": "function", "function": function}
            delta, finish_reason = {"tool_calls": [call]}, "tool_calls"
        handler.start(200, "text/event-stream")
        for choice in ({"delta": {"role": "assistant", **delta}}, {"delta": {}, "finish_reason": finish_reason}):
            handler.wfile.write(f"data: {json.dumps({'id': 'c', 'choices': [{'index': 0, **choice}]})}\n\n".encode())
        handler.wfile.write(b"data: [DONE]\n\n")

    def heard(self):
        """The whole conversation, as the model was last sent it."""
        return json.dumps(self.requests[-1]["messages"], ensure_ascii=False)


class Pi:
    def __init__(self, repo, home, model_url, model, command):
        self.repo, self.model = repo, model
        self.shown = []
        models = [{"id": "m", "reasoning": True}]
        provider = {"baseUrl": model_url, "api": "openai-completions", "apiKey": "dummy", "models": models}
        (home / ".pi/agent").mkdir(parents=True)
        (home / ".pi/agent/models.json").write_text(json.dumps({"providers": {"mock": provider}}))
        extension = home / "bicameral.js"
        extension.write_text(pi_extension(command))
        path = f"{Path(tools.node()).parent}:/usr/bin:/bin"
        self._place = {"cwd": repo.root, "env": {"HOME": str(home), "PATH": path, "PI_OFFLINE": "1"}, "text": True}
        self._command = [tools.pi(), "--provider", "mock", "--model", "m", "--thinking", "low", "-e", str(extension)]
        self.process = None

    def print_mode(self, prompt, *script):
        self.model.script = list(script)
        subprocess.run([*self._command, "-p", prompt], input="", capture_output=True, check=True, **self._place)

    def prompt(self, text, *script, confirmations=()):
        """Runs until Pi settles, giving these answers when it asks the user."""
        self.model.script, answers = list(script), list(confirmations)
        self._send(type="prompt", message=text)
        while (event := self._next_event())["type"] != "agent_settled":
            if event.get("method") == "confirm":
                self._send(type="extension_ui_response", id=event["id"], confirmed=answers.pop(0))
        assert (answers, self.model.script) == ([], [])

    def slash(self, command):
        self._send(type="prompt", message=command)
        while (event := self._next_event()).get("method") != "notify":
            pass
        return event["message"]

    def last_shown(self, method):
        return next(event for event in reversed(self.shown) if event["method"] == method)

    def _send(self, **message):
        if self.process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.process = subprocess.Popen([*self._command, "--mode", "rpc"], **pipes, **self._place)
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def _next_event(self):
        event = json.loads(self.process.stdout.readline())
        assert event["type"] != "extension_error", event
        assert event.get("success", True), event
        if event["type"] == "extension_ui_request":
            self.shown.append(event)
        return event


@contextmanager
def running_pi(repo, home, command=(BICAMERAL,)):
    model = ScriptedModel()
    with serving(model) as url:
        pi = Pi(repo, home, url, model, command)
        try:
            yield pi
        finally:
            if pi.process:
                with pi.process:
                    pi.process.terminate()
