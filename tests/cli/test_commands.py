"""The core commands, as a user types them."""

import json
import os
import pty
import subprocess

import pytest

from tests.ledger_support import LOCKOUT, LOGIN, add, decisions, verified
from tests.support import BICAMERAL, Repo

PATH = "shop/login.py"


@pytest.fixture
def shop(repo):
    return repo.write({PATH: LOGIN})


def test_the_life_cycle_from_a_subfolder(shop):
    inside = Repo(shop.root / "shop")
    added = inside.json("add", LOCKOUT, "--at", "login.py:allow_login", "--feature", "Login")
    short = added["decision_id"][2:6]
    assert (added["status"], added["code_regions"][0]["file_path"], added["code_regions"][0]["lines"]) == (
        "pending",
        PATH,
        [4, 6],
    )
    assert len(inside.json("bind", short, f"{PATH}:10")["code_regions"]) == 2
    assert inside.json("resolve", short, "login.py:allow_login", "--verdict", "compliant")["judged"] == 1
    assert inside.json("unbind", short, "login.py:10")["status"] == "reflected"
    assert inside.json("ratify", short)["product_signoff"]["signer"] == "dev@example.com"
    assert [len(inside.json("why", f"login.py:{line}")["decisions"]) for line in (1, 5, 10)] == [1, 1, 0]
    assert inside.json("amend", short, "Lock after six")["status"] == "pending"
    question = inside.json("add", "How long?", "--question")["decision_id"]
    assert inside.json("answer", question, "Ten minutes")["status"] == "ungrounded"
    assert inside.json("merge", add(shop, "Duplicate"), question)["decision_id"] == question
    assert inside.json("supersede", short, question)["superseded_by"] == question
    assert inside.json("retract", question)["retracted"]
    assert [each["status"] for each in Repo(shop.root.parent).json("list", "--repo", "repo")["decisions"]] == [
        "superseded"
    ]
    assert "amended: Lock after six" in inside.run("show", short).stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["add", "x", "--at", "login.py:allow_login"], "Did you mean shop/login.py?"),
        (["add", "x", "--at", f"{PATH}:greet", "--at", f"{PATH}:allow"], "Did you mean allow_login?"),
        (["add", "x", "--at", f"{PATH}:40-46"], "which has 10 lines"),
        (["add", "x", "--at", "../outside.py:f"], "outside the repository"),
        (["add", "x", "--at", "billing/**"], "matches no file"),
        (["add", "  "], "needs some text"),
        (["ratify", "d-nope"], "No decision has the id"),
        (["check", "shpo"], "no file or folder shpo"),
        (["list", "--repo", "nowhere"], "not a folder"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(shop, arguments, said):
    done = shop.run(*arguments, status=2)
    assert (said in done.stderr, done.stderr.count("\n"), done.stdout) == (True, 1, ""), done.stderr
    assert not (shop.root / ".git/bicameral").exists()


def test_a_terminal_gets_colour_and_none_of_the_users_control_codes(shop, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    add(shop, "Clear \x1b[2J the \x1b]0;title\x07 screen")
    leader, follower = pty.openpty()
    subprocess.run([BICAMERAL, "list"], cwd=shop.root, stdout=follower, check=True)
    shown = os.read(leader, 4096).decode()
    assert "\x1b[36mungrounded" in shown
    assert not any(code in shown for code in ("\x1b[2J", "\x1b]", "\x07"))
    assert "\x1b" not in shop.run("list").stdout


def test_shell_completion_offers_commands_and_ids(shop):
    decision_id = verified(shop)

    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(len(line.split()) - 1), "_BICAMERAL_COMPLETE": "bash_complete"}
        return subprocess.run([BICAMERAL], cwd=shop.root, env=os.environ | words, capture_output=True, text=True).stdout

    assert (complete("bicameral rat"), complete("bicameral show d-")) == ("plain,ratify\n", f"plain,{decision_id}\n")


def test_a_throwaway_ledger_leaves_nothing(shop, monkeypatch):
    monkeypatch.setenv("SURREAL_URL", "memory://")
    assert json.loads(shop.run("add", LOCKOUT, "--at", f"{PATH}:greet", "--json").stdout)["status"] == "pending"
    assert (decisions(shop), (shop.root / ".git/bicameral").exists()) == ({}, False)


@pytest.mark.parametrize(("typed", "expected"), [("SIGN IN", 1), ("sign-in", 1), ("uncategorized", 1), ("pay", 0)])
def test_a_feature_is_named_as_an_agent_would_name_it(shop, typed, expected):
    shop.run("add", LOCKOUT, "--feature", "Sign in")
    add(shop, "Carts last a week")
    assert len(shop.json("list", "--feature", typed)["decisions"]) == expected
