"""What the hooks answer to each agent host. Commands are only described to the guard, never run."""

import json

from tests.compatibility.shop import CHECKOUT
from tests.hook_client import Hooks


def probe(surface, shop):
    repo, hooks = shop.repo, Hooks(shop.repo)
    risky = {"command": "git push --force origin main"}
    surface.gives("claude: a prompt", hooks.prompt("Raise the limit on failed logins"))
    surface.gives("claude: a risky call", hooks.send("PreToolUse", tool_name="Bash", tool_input=risky))
    before, _ = hooks.write(CHECKOUT, repo.read(CHECKOUT).replace("<= 30", "<= 3"))
    surface.gives("claude: an edit that drifts", before)
    surface.gives("claude: a finish with drift", hooks.finish())
    event = {"event": "tool_call", "session_id": "session-2", "cwd": str(repo.root), "toolName": "bash", "input": risky}
    answer = surface.gives("pi: a risky call", json.loads(repo.run("hook", "pi", stdin=json.dumps(event)).stdout))
    surface.does("pi: a risky call", "action", answer["action"])
    commit = json.dumps({"tool_input": {"command": "git commit"}, "cwd": str(repo.root)})
    surface.gives("sync --claude", json.loads(repo.run("sync", "--claude", stdin=commit).stdout))
