"""`kill -9` at random points in writes, migrations and indexing."""

import json
import random
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from bicameral.server.workspace.search import locating
from bicameral.server.workspace.workspace import Workspace
from tests.checking import team
from tests.ledger_support import LOGIN, TEAM, add, decisions
from tests.support import PROJECT, Repo


@pytest.fixture(scope="module")
def kill():
    """Runs a job in a fresh process that is killed at a chosen point. See killer.py."""
    command = [sys.executable, "-m", "tests.faults.killer"]
    with subprocess.Popen(command, cwd=PROJECT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as killer:

        def run(job, repo, label, step):
            print(json.dumps([job, str(repo.root), label, step]), file=killer.stdin, flush=True)
            lines = []
            while (line := killer.stdout.readline()) != "over\n":
                assert line, "the process that runs the jobs has ended"
                lines.append(line.strip())
            return lines[:-1], lines[-1]

        yield run


def steps_of(kill, job, repo):
    _, ending = kill(job, repo, "whole", 0)
    assert ending.startswith("finished"), ending
    return int(ending.split()[1])


def assert_whole(repo, acknowledged):
    batches = Counter(each["description"].rpartition(" ")[0] for each in decisions(repo).values())
    assert set(batches.values()) <= {3}
    assert set(acknowledged) <= set(batches)


@pytest.mark.parametrize("settings", [{}, TEAM], ids=["solo", "team"])
def test_killed_writers_lose_nothing_acknowledged_and_leave_no_partial_batch(repo, kill, settings):
    for part in range(3):
        add(repo.write(settings), f"first {part}")
    steps, chance, acknowledged, killed = steps_of(kill, "write", repo), random.Random(1), [], 0
    # A write's steps vary with the state of its caches, so some writers finish before their fatal one.
    for attempt in range(90):
        said, ending = kill("write", repo, f"try{attempt}", chance.randint(1, steps))
        assert ending != "failed"
        acknowledged += said
        killed += ending == "killed"
        assert_whole(repo, acknowledged)
        if killed == 45:
            break
    assert killed == 45 and acknowledged
    workspace = Workspace.open(repo.root, "cli")
    # In team mode: whatever reached the journal has reached its event file.
    assert len(workspace.store.read().events) == len(workspace.journal.lines())
    assert [each for each in repo.git("status", "--porcelain", "-uall").split("\n") if each.endswith(".tmp")] == []


@pytest.mark.parametrize("settings", [{}, TEAM], ids=["solo", "team"])
def test_kills_among_rules_waivers_and_cache_writes_lose_nothing_and_change_no_answer(repo, kill, settings):
    add(repo.write({**settings, team.PATH: team.LOGIN}), "first")
    steps, chance, acknowledged = steps_of(kill, "govern", repo), random.Random(4), []
    for attempt in range(15):
        said, ending = kill("govern", repo, f"try{attempt}", chance.randint(1, steps))
        assert ending != "failed"
        acknowledged += said
        found = decisions(repo)
        with closing(Workspace.open(repo.root, "cli")) as workspace:
            caches = {Path(each): Path(each).read_bytes() for each in workspace.local_files.caches_with_content()}
        for path in caches:
            path.unlink()
        assert decisions(repo) == found
        repo.write(caches)  # so that the next worker starts from what this one left
    _, *governed = found.values()
    assert acknowledged and set(acknowledged) <= {each["description"] for each in governed}
    [types] = {tuple(event["type"] for event in each["timeline"]) for each in governed}
    assert set(types) >= {"judged", "helper_ignored", "rule_added", "waived", "approved"}
    assert {each["status"] for each in governed} == {"reflected"}


def test_a_killed_migration_is_run_again(tmp_path, kill):
    steps = steps_of(kill, "migrate", Repo.create(tmp_path / "whole"))
    for attempt, step in enumerate(random.Random(2).sample(range(1, steps), 20)):
        repo = Repo.create(tmp_path / f"repo{attempt}")
        assert kill("migrate", repo, "", step)[1] == "killed"
        assert decisions(repo) == {}
        assert add(repo, "Recorded afterwards") in decisions(repo)


def test_a_killed_indexer_leaves_a_usable_index(repo, kill):
    repo.write({f"shop/m{n}.py": LOGIN.replace("greet", f"greet_{n}") for n in range(150)})
    index = repo.root / ".git/bicameral/index.sqlite3"
    steps = steps_of(kill, "index", repo)
    for attempt, step in enumerate(random.Random(3).sample(range(1, steps * 9 // 10), 12)):
        for file in index.parent.glob("index*"):
            file.unlink()
        assert kill("index", repo, "", step)[1] == "killed"
        with closing(Workspace.open(repo.root, "cli")) as workspace:
            assert locating.locate(workspace, f"`greet_{attempt * 12}`")[0]["file_path"] == f"shop/m{attempt * 12}.py"
        with closing(sqlite3.connect(index)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
