"""What is said of code that seems gone or unused. The code is invented."""

import pytest

from tests.ledger_support import decisions, status, verified

ALLOW = "def allow(tries):\n    return tries < 5\n"
CALLER = "from login import allow\n\n\ndef view(tries):\n    return allow(tries)\n"


@pytest.mark.parametrize("head", ["def allow(tries:", "def allow(tries)"])
def test_a_function_that_no_longer_parses_was_not_removed(repo, head):
    verified(repo.write({"login.py": ALLOW}), "Five tries", "login.py:allow")
    repo.edit("login.py", "def allow(tries):", head)
    [decision] = decisions(repo).values()
    assert decision["status"] == "drifted" and "login.py has a syntax error" in decision["drift_evidence"]


def test_a_function_that_is_gone_from_a_broken_file_was_removed(repo):
    verified(repo.write({"login.py": ALLOW}), "Five tries", "login.py:allow")
    [decision] = decisions(repo.write({"login.py": "def other(tries:\n    pass\n"})).values()
    assert "allow was removed from login.py" in decision["drift_evidence"]


def test_saved_reports_are_no_uses(repo):
    decision_id = verified(repo.write({"login.py": ALLOW, "views.py": CALLER}), "Five tries", "login.py:allow")
    repo.run("report", "--html", "decisions.html")
    repo.write({f"{command}.json": repo.run(command, "--json").stdout for command in ("list", "export", "check")})
    assert status(repo.edit("views.py", "allow(tries)", "True"), decision_id) == "drifted"


@pytest.mark.parametrize("rules", [".gitignore", "old/.gitignore", ".git/info/exclude"])
@pytest.mark.parametrize("region", ["login.py:allow", "login.py"])
def test_moved_code_is_lost_once_git_ignores_its_new_file(repo, rules, region):
    decision_id = verified(repo.write({"login.py": ALLOW}), "Five tries", region)
    (repo.root / "login.py").unlink()
    assert status(repo.write({"old/login.py": ALLOW}), decision_id) == "reflected"
    assert status(repo.write({rules: "login.py\n"}), decision_id) == "drifted"
    assert status(repo.write({rules: ""}), decision_id) == "reflected"
