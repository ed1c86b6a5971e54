"""Team mode: the event files in view are the ledger."""

import json
import random
import shutil

import pytest

from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing import lifecycle
from tests.ledger_support import LOGIN, TEAM, add, decisions, judge, status, verified, writing
from tests.support import DATA, Repo

PATH = "shop/login.py"


@pytest.fixture
def origin(repo):
    repo.write({PATH: LOGIN, **TEAM}).commit()
    return repo


def event_files(repo):
    return sorted((repo.root / ".bicameral/events").rglob("*.jsonl"))


def test_concurrent_verdicts_and_amendments_agree_everywhere_and_stay_visible(origin, tmp_path):
    judged, amended = verified(origin), add(origin, "Greet by name")
    origin.edit(PATH, "= 5", "= 6").commit()
    other = origin.clone(tmp_path / "other")
    for clone, verdict, text in ((origin, "drifted", "Greet by first name"), (other, "compliant", "Greet formally")):
        judge(clone, judged, verdict)
        with writing(clone) as batch:
            lifecycle.amend(batch, amended, text)
        clone.commit()
    other.git("pull", "-q", "--no-rebase", "--no-edit")
    origin.git("pull", "-q", "--ff-only", str(other.root), "main")
    found = decisions(origin)
    assert found == decisions(other)
    assert (found[judged]["status"], found[judged]["conflicts"]) == (
        "drifted",
        [f"other@example.com also judged {PATH}:allow_login compliant"],
    )
    shown = found[amended]["description"] + found[amended]["conflicts"][0]
    assert "first name" in shown and "formally" in shown
    judge(other, judged)
    assert (status(other, judged), decisions(other)[judged]["conflicts"]) == ("reflected", [])


def test_an_abandoned_branch_leaves_no_trace_and_a_ref_brings_its_own_events(origin):
    kept = verified(origin)
    origin.commit()
    before = decisions(origin)
    origin.git("checkout", "-qb", "spike")
    spiked = add(origin, "Only on the spike")
    judge(origin, kept, "drifted")
    origin.commit()
    origin.git("checkout", "-q", "main")
    assert decisions(origin) == before
    assert (spiked in decisions(origin, "spike"), status(origin, kept, "spike")) == (True, "drifted")
    assert origin.git("status", "--porcelain") == ""


def test_events_hold_no_absolute_path_and_no_text_of_an_ignored_file(origin, tmp_path):
    origin.write({".gitignore": "local.py\n", "local.py": "def key():\n    return unlock('hunter2')\n"})
    decision_id = verified(origin, "The key stays local", "local.py:key")
    shared = "".join(file.read_text() for file in event_files(origin))
    assert not any(private in shared for private in ("hunter2", "unlock", str(tmp_path)))
    assert status(origin, decision_id) == "reflected"
    origin.commit()
    assert status(origin.clone(tmp_path / "other"), decision_id) == "pending"
    assert status(origin.edit("local.py", "hunter2", "hunter3"), decision_id) == "drifted"


def test_bad_lines_are_reported_by_file_and_line_and_the_rest_loads(origin):
    decision_id = add(origin, "Survives")
    [file] = event_files(origin)
    good = file.read_text().strip()
    newer, unknown = (json.dumps(json.loads(good) | change) for change in ({"version": 99}, {"type": "sung"}))
    file.write_bytes("\r\n".join(["\ufeff<<<<<<< HEAD", good, good[:40], newer, unknown]).encode())
    before = file.read_bytes()
    done = origin.run("list", "--json")
    assert [each["decision_id"] for each in json.loads(done.stdout)["decisions"]] == [decision_id]
    for line, cause in (
        (1, "a merge conflict marker"),
        (3, "not JSON"),
        (4, "format version 99"),
        (5, "unknown event type"),
    ):
        assert f"{file.name}:{line}: {cause}" in done.stderr
    assert file.read_bytes() == before


def test_the_event_files_of_bicameral_mcp_are_read_in_place(tmp_path):
    repo = Repo.create(shutil.copytree(DATA / "old-team-ledger", tmp_path / "old"))
    repo.commit()
    found = {each["description"]: each for each in decisions(repo).values()}
    assert {text: each["status"] for text, each in found.items()} == {
        "Late fee is two percent a day, capped at 50": "pending",
        "Refunds are allowed for 30 days": "pending",
        "Shipping is free from 75": "pending",
        "Accounts lock after five login failures": "ungrounded",
        "Can coupons be stacked?": "gap",
    }
    refunds = found["Refunds are allowed for 30 days"]
    assert [region["symbol"] for region in refunds["code_regions"]] == ["refund_allowed"]
    assert (refunds["product_signoff"]["signer"], refunds["speakers"]) == ("pia@example.com", ["Pia"])
    judge(repo, refunds["decision_id"])
    assert status(repo, refunds["decision_id"]) == "reflected"
    assert repo.git("diff", "--name-only") == ""


@pytest.mark.parametrize("seed", range(3))
def test_three_clones_at_random_lose_nothing_and_agree(origin, tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    verified(origin)
    origin.commit()
    origin.git("config", "receive.denyCurrentBranch", "updateInstead")
    # Two of them are one author, on two machines.
    clones = [origin.clone(tmp_path / f"clone{n}", email=f"author{n % 2}@example.com") for n in range(3)]
    written = set()

    def write(clone):
        monkeypatch.setattr(
            "bicameral.server.workspace.writing.batch.timestamp_now",
            lambda: f"20{chance.randint(10, 40)}-01-01T00:00:00Z",
        )
        with writing(clone) as batch:
            decision = chance.choice(batch.snapshot.ledger.decisions)
            text = f"Wording {chance.randint(0, 4)}"
            chance.choice(
                [
                    lambda: lifecycle.add(batch, lifecycle.Entry(text)),
                    lambda: lifecycle.amend(batch, decision.id, text),
                    lambda: lifecycle.ratify(batch, decision.id),
                ]
            )()
            bound = batch.snapshot.ledger.decisions[0].id
        judge(clone, bound, chance.choice(["compliant", "drifted"]))
        clone.commit()
        return {each.id for each in Workspace.open(clone.root, "cli").store.read().events}

    def sync(clone):
        clone.git("pull", "-q", "--no-edit", chance.choice(["--rebase", "--no-rebase"]))
        clone.git("push", "-q")

    for step in range(10):
        clone, ending = chance.choice(clones), chance.choice(["direct", "merge", "rebase", "squash", "abandon"])
        if ending == "direct":
            written |= write(clone)
        else:
            clone.git("checkout", "-qb", f"work{step}")
            on_branch = write(clone)
            clone.git("checkout", "-q", "main")
            sync(clone)
            if ending == "rebase":
                clone.git("rebase", "-q", "main", f"work{step}")
                clone.git("checkout", "-q", "main")
            if ending != "abandon":
                clone.git("merge", "-q", "--squash" if ending == "squash" else "--no-edit", f"work{step}")
                clone.commit()
                written |= on_branch
        if chance.random() < 0.4:
            sync(clone)
    for clone in clones + clones:
        sync(clone)
    everywhere = [*clones, origin.clone(tmp_path / "shallow", "--depth=1")]
    assert len({clone.git("rev-parse", "HEAD") for clone in everywhere}) == 1
    assert all(decisions(clone) == decisions(origin) for clone in everywhere)
    assert {each.id for each in Workspace.open(origin.root, "cli").store.read().events} == written


def test_a_ref_brings_its_events_to_a_branch_that_has_no_settings(repo, tmp_path):
    repo.write({"shop/login.py": LOGIN}).commit()
    repo.git("checkout", "-qb", "adopt")
    decision_id = verified(repo.write(TEAM))
    repo.edit("shop/login.py", "= 5", "= 50").commit()
    repo.git("checkout", "-q", "main")
    assert status(repo.clone(tmp_path / "clone"), decision_id, "origin/adopt") == "drifted"


def test_lines_of_an_ignored_file_are_followed_by_their_fingerprint(origin):
    decision_id = verified(origin.write({".gitignore": ".env\n", ".env": "A=1\nTTL=2\n"}), "Short", ".env:2")
    assert status(origin.edit(".env", "A=1", "A=1\nB=1"), decision_id) == "reflected"
    assert status(origin.edit(".env", "TTL=2", "TTL=3"), decision_id) == "drifted"


def test_events_that_only_this_clone_has_are_reported(origin):
    assert "uncommitted" not in origin.run("check").stdout
    add(origin, "Not shared yet")
    assert "1 uncommitted event file." in origin.run("check").stdout
    origin.git("clean", "-fdx")
    assert "doctor --repair" in origin.run("list").stderr
