"""Settings and environment variables, each by an effect that can be seen from outside."""

import os
from pathlib import Path
from unittest import mock

from tests.hook_client import Hooks
from tests.support import Repo

CONFIG = ".bicameral/config.yaml"
GUARD_SETTINGS = Path(__file__).with_name("guard_settings.yaml")


def probe(surface, shop):
    repo, outside = shop.repo, shop.repo.root.parent

    def preflight(field):
        return lambda: repo.json("preflight", "failed logins")[field]

    def is_counting():
        return repo.json("stats")["telemetry"]

    def count(folder):
        return lambda: len(folder.json("list")["decisions"])

    def is_index_elsewhere():
        return bool(repo.run("locate", "fee")) and (outside / "index.sqlite3").exists()

    def inherited_drift():
        return len(repo.json("check", "--base", status=1)["inherited"])

    def risky_call():
        answer = Hooks(repo).send("PreToolUse", tool_name="Bash", tool_input={"command": "git push -f origin main"})
        return answer.get("hookSpecificOutput", {}).get("permissionDecision")

    (outside / "elsewhere").mkdir()
    Repo(outside / "own").write({"bicameral/config.yaml": GUARD_SETTINGS.read_bytes()})
    for name, value, effect in [
        ("REPO_PATH", repo.root, count(Repo(outside / "elsewhere"))),
        ("SURREAL_URL", "memory://", count(repo)),
        ("CODE_LOCATOR_SQLITE_DB", outside / "index.sqlite3", is_index_elsewhere),
        ("BICAMERAL_AUTHORITATIVE_REF", "HEAD~1", inherited_drift),
        ("BICAMERAL_PREFLIGHT_MUTE", "1", preflight("reason")),
        ("BICAMERAL_GUIDED_MODE", "1", preflight("guided_mode")),
        ("BICAMERAL_TELEMETRY", "0", is_counting),
        ("CLAUDE_CODE_ENTRYPOINT", "sdk-cli", risky_call),
        # No call is judged with this key set, so nothing is sent anywhere.
        ("TYPESAFE_API_KEY", "invented", lambda: repo.json("guard", "status")["backend"]),
    ]:
        with mock.patch.dict(os.environ, {name: str(value)}):
            surface.does(name, "effect", effect())
    with mock.patch.dict(os.environ, XDG_CONFIG_HOME=str(outside / "own")):
        # The guard names each key that it ignores.
        surface.does("guard:", "keys that are ignored", repo.json("guard", "status")["problems"])
        surface.does("guard:", "mode: observe", risky_call())
    for line, effect in [
        ("guided: true", preflight("guided_mode")),
        ("telemetry: false", is_counting),
        ("mode: solo", count(repo)),
        ("mode: team", count(repo)),
    ]:
        repo.write({CONFIG: line + "\n"})
        surface.does(line, "effect", effect())
