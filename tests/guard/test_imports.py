"""A hook is a new process each time, and most of its time goes on imports. Each must load only what its call needs."""

import json
import subprocess
import sys
from fnmatch import fnmatch

import pytest

from tests.guard.agent import Agent, context
from tests.ledger_support import add, verified

# `-X importtime` leaves out what `import_module` loads.
HOOK = """import os, sys
from bicameral.server.launch import bicameral
leave, os._exit = os._exit, lambda code: (print(*sys.modules, file=sys.stderr, flush=True), leave(code))
bicameral()
"""
CODE = "LIMIT = 5\n\n\ndef allow(failures):\n    return failures < LIMIT\n"
WHOLE_RULE = "language: python\nrule:\n  pattern: time.sleep($$$)\n"

NEVER = (
    "ast_grep_py click dataclasses inspect mcp numpy packaging pydantic rich tempfile tomllib urllib.request xml yaml"
)
NOT_FOR_THE_GATE = "hashlib subprocess *.api.edits *.fingerprint *.ledger.model *.hosts.cursor"
NOT_FOR_AN_EDIT = """*.api.status *.status.as_json *.status.check *.workspace.search *.workspace.intake *.ledger.sources
    *.index.store *.languages.ecmascript *.languages.config *.engine.mending *.engine.gap_tokens *.shell.source
    *.manifests.requirements *.rules.whole_rules tree_sitter_language_pack"""


@pytest.fixture
def agent(repo, tmp_path):
    repo.write({"login.py": CODE, "requirements.txt": "asgiref\n", ".bicameral/config.yaml": "mode: team\n"}).commit()
    verified(repo, "Lock an account after five failed logins", "login.py:allow")
    (rule_file := tmp_path / "rule.yml").write_text(WHOLE_RULE)
    for rule in (["--forbid-dependency", "pytz"], ["--forbid-use", "pickle"], ["--yaml", str(rule_file)]):
        repo.run("rule", add(repo, f"Keep to {rule[0]}"), *rule)
    agent = Agent(repo)
    # The first hook reads the settings and the whole rule, for those that follow.
    agent.edit("login.py", "LIMIT = 5", "LIMIT = 5  # a day")
    return agent


def hook(agent, event, tool, **arguments):
    """Its answer, and the modules that it loaded."""
    payload = agent.payload(event, tool_name=tool, tool_input=arguments, tool_response={})
    command = [sys.executable, "-c", HOOK, "hook", "claude"]
    done = subprocess.run(command, input=payload, capture_output=True, text=True, check=True)
    return json.loads(done.stdout or "null"), done.stderr.split()


def among(modules, patterns):
    return [module for module in modules if any(fnmatch(module, each) for each in patterns.split())]


def test_the_gate_loads_nothing_of_the_service(agent):
    _, modules = hook(agent, "PreToolUse", "Bash", command="pytest -q")
    assert among(modules, "*.shell.walker")
    assert not among(modules, f"{NEVER} {NOT_FOR_THE_GATE}")


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
def test_a_read_follows_no_code(agent, event):
    answer, modules = hook(Agent(agent.repo, "another"), event, "Read", file_path="login.py")
    assert "five failed logins" in context(answer)
    assert not among(modules, f"{NEVER} {NOT_FOR_AN_EDIT} *.following.follow")


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
def test_an_edit_check_loads_one_language_and_no_other_feature(agent, event):
    if event == "PostToolUse":
        agent.repo.edit("login.py", "< LIMIT", "<= LIMIT")
    answer, modules = hook(agent, event, "Edit", file_path="login.py", old_string="< LIMIT", new_string="<= LIMIT")
    assert "changes code bound to a decision" in context(answer)
    assert among(modules, "*.rules.checker")
    assert not among(modules, f"{NEVER} {NOT_FOR_AN_EDIT}")


@pytest.mark.parametrize("cache", ["kept", "damaged", "absent"])
def test_a_whole_rule_is_read_once_an_edit_brings_its_words(agent, cache):
    words = agent.repo.root / ".git/bicameral/rule-words.json"
    assert "sleep" in words.read_text()
    if cache == "damaged":
        words.write_text(words.read_text().replace("sleep", "sheep"))
    elif cache == "absent":
        words.unlink()
    answer = agent.asks("Write", file_path="wait.py", content="import time\n\ntime.sleep(1)\n")
    assert "breaks a rule" in context(answer)


def test_purge_erases_the_words_kept_of_rules(agent):
    agent.repo.run("purge", add(agent.repo, "A secret"), "--yes")
    assert not (agent.repo.root / ".git/bicameral/rule-words.json").exists()
