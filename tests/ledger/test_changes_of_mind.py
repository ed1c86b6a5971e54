"""What becomes of code when its decision is amended or superseded."""

from contextlib import closing

import pytest

from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing import binding, lifecycle
from tests.ledger_support import LOGIN, TEAM, add, decisions, judge, status, verified, writing

FILE = "shop/login.py"
ALLOW, GREET = f"{FILE}:allow_login", f"{FILE}:greet"
REVERTED = "MAX_FAILURES changed from 3 to 5; this is the code from before the decision was amended"


@pytest.fixture(params=[{}, TEAM], ids=["solo", "team"])
def shop(request, repo):
    repo.write({FILE: LOGIN} | request.param).commit()
    return repo


def allow(repo, failures):
    repo.write({FILE: LOGIN.replace("= 5", f"= {failures}")})


def step(repo, function, *arguments):
    with writing(repo) as batch:
        function(batch, *arguments)


def lower_to_three(repo, decision_id):
    step(repo, lifecycle.amend, decision_id, "Lock an account after three failed logins")
    allow(repo, 3)
    judge(repo, decision_id)
    repo.commit()


def regions(repo, decision_id):
    return [
        (f"{each['file_path']}:{each['symbol']}", each["status"])
        for each in decisions(repo)[decision_id]["code_regions"]
    ]


def test_code_put_back_is_drift_until_a_verdict(shop):
    lockout = verified(shop)
    lower_to_three(shop, lockout)
    shop.git("checkout", "-qb", "pr")
    allow(shop, 5)
    shop.commit()
    assert REVERTED in decisions(shop)[lockout]["drift_evidence"]
    assert REVERTED in shop.run("check", "--base", "main", status=1).stdout
    assert "-MAX_FAILURES = 3" in shop.run("show", lockout).stdout
    step(shop, lifecycle.amend, lockout, "Lock an account after a few failed logins")
    assert status(shop, lockout) == "drifted"
    judge(shop, lockout)
    assert status(shop, lockout) == "reflected"


def test_a_branch_that_never_had_the_new_code_has_not_gone_back(repo):
    repo.write({FILE: LOGIN}).commit()
    lockout = verified(repo)
    repo.git("checkout", "-qb", "three")
    lower_to_three(repo, lockout)
    repo.git("checkout", "-q", "main")
    [region] = decisions(repo)[lockout]["code_regions"]
    assert (region["status"], region["note"]) == ("pending", "verified on three")
    repo.git("merge", "-q", "three")
    allow(repo, 5)
    assert status(repo, lockout) == "drifted"


def test_a_concurrent_approval_on_the_old_wording_clears_nothing(repo):
    repo.write({FILE: LOGIN} | TEAM)
    lockout = verified(repo)
    repo.commit()
    repo.git("branch", "late")
    lower_to_three(repo, lockout)
    repo.git("checkout", "-q", "late")
    for text in ("One", "Two", "Three"):  # so that its verdict is the last in the fold
        add(repo, text)
    judge(repo, lockout, surface="lsp")
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "main")
    assert status(repo, lockout) == "reflected"
    allow(repo, 5)
    assert REVERTED in decisions(repo)[lockout]["drift_evidence"]


def test_a_merge_keeps_the_drift_of_code_put_back(shop):
    lockout, kept = verified(shop), add(shop, "Three failed logins lock an account")
    lower_to_three(shop, lockout)
    allow(shop, 5)
    step(shop, lifecycle.merge, lockout, kept)
    assert REVERTED in decisions(shop)[kept]["drift_evidence"]


def test_an_agent_may_judge_a_new_wording_but_not_clear_a_step_back_alone(shop):
    lockout = verified(shop)
    step(shop, lifecycle.amend, lockout, "Five failed logins lock an account")
    step(shop, lifecycle.ratify, lockout)
    judge(shop, lockout, surface="mcp")
    shop.run("check", "--require-human")
    lower_to_three(shop, lockout)
    allow(shop, 5)
    judge(shop, lockout, surface="mcp")
    shop.run("check", "--require-human", status=1)


def test_regions_pass_along_a_chain_as_pending(shop):
    first, second, third = verified(shop), add(shop, "Lock after four", GREET), add(shop, "Lock after three")
    step(shop, lifecycle.supersede, second, third)
    step(shop, lifecycle.supersede, first, second)
    assert regions(shop, third) == [(GREET, "pending"), (ALLOW, "pending")]
    with closing(Workspace.open(shop.root, "cli")) as workspace:
        assert len(workspace.snapshot_near([], [third]).find(third).regions) == 2
        assert workspace.first_look([FILE]).find(third).status == "pending"
    step(shop, binding.unbind, third, GREET)
    judge(shop, third)
    assert regions(shop, third) == [(ALLOW, "reflected")]
    allow(shop, 9)
    assert (status(shop, first), status(shop, third)) == ("superseded", "drifted")


def test_a_successor_follows_moved_code_and_leaves_out_what_is_gone_or_spoken_for(shop):
    old = add(shop, "Lock after five", ALLOW, GREET)
    judge(shop, old)
    shop.git("mv", FILE, "shop/entry.py")
    shop.edit("shop/entry.py", 'def greet(user):\n    return f"hello {user}"\n', "").commit()
    moved = "shop/entry.py:allow_login"
    bare, bound, unbound = add(shop, "Bare"), verified(shop, "Bound", moved), add(shop, "Unbound", moved)
    step(shop, binding.unbind, unbound, moved)
    for successor, expected in ((bare, [(moved, "pending")]), (bound, [(moved, "reflected")]), (unbound, [])):
        step(shop, lifecycle.supersede, old, successor)
        assert regions(shop, successor) == expected


def test_a_successor_keeps_its_regions_when_its_predecessor_is_purged(shop):
    old, new = add(shop, "Lock out the Vandelay account", ALLOW, "shop/**"), add(shop, "Lock after three")
    judge(shop, old)
    step(shop, lifecycle.supersede, old, new)
    shop.run("purge", old, "--yes")
    assert regions(shop, new) == [(ALLOW, "pending"), ("shop/**:", None)]
    assert "Vandelay" not in shop.run("export").stdout
