import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.ledger_support import add
from tests.support import BIN
from tests.upkeep.shop import run, verify_login

DRIFT = "MAX_FAILURES changed from 5 to 500"


def git_says(repo, *arguments):
    done = subprocess.run(["git", *arguments], cwd=repo.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def write_hook(repo, path, content):
    repo.write({path: content})
    (repo.root / path).chmod(0o755)


def claude_says(repo, command):
    [group] = json.loads(repo.read(".claude/settings.json"))["hooks"]["PostToolUse"]
    event = json.dumps({"cwd": str(repo.root), "hook_event_name": "PostToolUse", "tool_input": {"command": command}})
    done = subprocess.run(group["hooks"][0]["command"], shell=True, input=event, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def drifting(team):
    verify_login(team)
    team.commit()
    return team.edit("login.py", "5", "500")


def test_a_commit_is_quiet_until_there_is_drift(repo):
    verify_login(repo)
    run(repo, "setup")
    repo.git("add", "-A")
    assert git_says(repo, "commit", "-qm", "Start") == claude_says(repo, "git commit -m Start") == ""
    repo.edit("login.py", "5", "500")
    assert git_says(repo, "commit", "-qam", "Loosen").count(DRIFT) == 1
    answer = json.loads(claude_says(repo, "cd x && git -C . pull --rebase"))["hookSpecificOutput"]
    assert answer["hookEventName"] == "PostToolUse" and DRIFT in answer["additionalContext"]
    for event in ("", "[]", '{"tool_input": {"command": "git merge-base a b; echo commit"}}'):
        assert run(repo, "sync", "--claude", stdin=event).output == ""


def test_a_commit_that_breaks_a_rule_is_reported(repo):
    verify_login(repo)
    repo.run("rule", add(repo, "Nothing is unpickled"), "--forbid-use", "pickle")
    run(repo, "setup")
    repo.write({"cache.py": "import pickle\n"}).git("add", "-A")
    said = git_says(repo, "commit", "-qm", "Cache")
    assert "1 decision drifted" in said and "cache.py:1: uses pickle" in said


@pytest.mark.parametrize("way", ["--no-rebase", "--rebase"])
def test_a_pull_reports_drift_once(drifting, tmp_path, way):
    mate = drifting.clone(tmp_path / "mate")
    for name in ("a", "b"):
        mate.write({name: name}).commit()
    drifting.commit()
    run(mate, "setup")
    assert git_says(mate, "pull", "-q", "--no-edit", way).count(DRIFT) == 1


@pytest.mark.parametrize(
    "own_hook",
    ["#!/bin/sh -eu\necho mine\nexit 0\n", "echo mine", f"#!{BIN / 'python'}\nprint('mine')\n"],
    ids=["shell", "bare", "python"],
)
def test_an_existing_hook_still_runs(drifting, own_hook):
    write_hook(drifting, ".git/hooks/post-commit", own_hook)
    run(drifting, "setup")
    said = git_says(drifting, "commit", "-qam", "Loosen")
    assert "mine" in said and DRIFT in said


def test_a_hook_that_cannot_be_extended_safely_is_left_with_advice(repo):
    by_name = "#!/usr/bin/env ruby\nrun File.basename($0)\n"
    write_hook(repo, ".git/hooks/post-commit", by_name)
    repo.write({".git/hooks/post-merge": "#!/bin/sh\necho switched off\n"})
    warnings = run(repo, "setup").stderr
    assert "Make it run `bicameral sync" in warnings and "switched off" in warnings
    assert repo.read(".git/hooks/post-commit") == by_name


def test_committed_hooks_name_no_path_and_are_harmless_without_bicameral(drifting, monkeypatch):
    write_hook(drifting, ".githooks/post-commit", "#!/bin/sh -e\necho mine\n")
    drifting.git("config", "core.hooksPath", ".githooks")
    run(drifting, "setup")
    assert drifting.git("config", "core.hooksPath") == ".githooks"
    assert str(BIN) not in drifting.read(".githooks/post-commit")
    assert DRIFT in git_says(drifting, "commit", "-qam", "Loosen")
    monkeypatch.setenv("PATH", str(Path(shutil.which("git")).parent))
    assert git_says(drifting, "commit", "-qm", "Again", "--allow-empty") == "mine\n"
    assert claude_says(drifting, "git commit") == ""


def test_husky_gets_the_hook_in_the_folder_that_it_keeps(repo):
    repo.write({".husky/_/h": "", ".husky/post-commit": "npm test\n"}).git("config", "core.hooksPath", ".husky/_")
    run(repo, "setup")
    assert "bicameral sync" in repo.read(".husky/post-commit")
    assert [path.name for path in (repo.root / ".husky/_").iterdir()] == ["h"]


def test_hooks_that_other_repositories_share_are_left_alone(repo, scratch_home):
    repo.git("config", "--global", "core.hooksPath", str(scratch_home / "hooks"))
    assert "outside this repository" in run(repo, "setup").stderr
    assert not (scratch_home / "hooks").exists()


def test_a_broken_ledger_fails_no_commit(repo):
    run(repo, "setup")
    repo.write({".git/bicameral/journal.sqlite3": "rubbish" * 999})
    assert "doctor --repair" in git_says(repo, "commit", "-qm", "Start", "--allow-empty")
