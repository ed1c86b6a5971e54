import json
import shutil

import pytest

from tests.support import Repo
from tests.upkeep.shop import TEAM, add, ask, event_files, old_event, run, texts, verify_login, workspace

FUTURE = [
    {"id": "f1", "type": "voted", "subject": "d-1", "clock": 9, "time": "", "author": "", "surface": "", "version": 1},
    {"version": 7, "shape": ["never", "seen", "é"]},
]


@pytest.mark.parametrize("other_mode", ["solo", "team"])
def test_everything_round_trips_and_importing_again_adds_nothing(either, tmp_path, other_mode):
    decision_id = verify_login(either)
    run(either, "ratify", decision_id)
    assert "kept 2 events" in run(either, "import", stdin="\n".join(map(json.dumps, FUTURE))).stderr
    workspace(either).journal.put_notes("cursors", {"#payments": {"cursor": "171.4"}})
    run(either, "export", tmp_path / "ledger.jsonl")

    other = Repo.create(tmp_path / "other").write({"login.py": either.read("login.py")})
    other.write(TEAM if other_mode == "team" else {})
    assert ask(other, "import", tmp_path / "ledger.jsonl")["decisions"] == 1
    assert ask(other, "list") == ask(either, "list")
    exported = run(other, "export").stdout
    assert sorted(exported.splitlines()) == sorted((tmp_path / "ledger.jsonl").read_text().splitlines())
    assert all(each in map(json.loads, exported.splitlines()) for each in FUTURE)
    assert workspace(other).journal.notes("cursors") == {"#payments": {"cursor": "171.4"}}

    files = event_files(other)
    again = ask(other, "import", "-", stdin=exported)
    assert (again["events"], again["notes"], event_files(other)) == (0, 0, files)
    assert ask(other, "import", stdin=json.dumps(ask(other, "export"), indent=2)) == again


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_that_a_windows_shell_saved_reads_the_same(repo, tmp_path, encoding):
    add(repo, "Prices are in €")
    saved = run(repo, "export").stdout.replace("\n", "\r\n\r\n").encode(encoding)
    other = Repo.create(tmp_path / "other")
    run(other, "import", stdin=saved)
    assert texts(other) == ["Prices are in €"]


def test_a_damaged_or_cut_export_is_reported_and_the_rest_loads(repo, tmp_path):
    for text in ("First", "Second", "Third"):
        add(repo, text)
    header, first, second, _ = run(repo, "export").stdout.splitlines()
    other = Repo.create(tmp_path / "other").write({"cut.jsonl": f"{header}\n{first[:40]}\n{second}\n"})
    warnings = run(other, "import", "cut.jsonl", status=1).stderr
    assert "cut.jsonl:2: not JSON" in warnings and "3 of its 4 lines" in warnings
    assert texts(other) == ["Second"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no Bicameral events"),
        ('{"decisions": []}', "ingest"),
        ('{"format":"bicameral-export","version":2}', "newer"),
    ],
)
def test_what_is_no_export_is_refused(repo, content, cause):
    assert cause in run(repo, "import", stdin=content, status=2).stderr
    assert not (repo.root / ".git/bicameral").exists()


def test_an_export_brings_back_deleted_event_files_and_carries_the_old_format(team):
    team.write({".bicameral/events/dev@example.com.jsonl": old_event("Shipping is free from 75")})
    add(team, "Refunds take 30 days")
    exported = run(team, "export").stdout
    assert ask(team, "import", stdin=exported)["events"] == 0
    shutil.rmtree(team.root / ".bicameral/events")
    run(team, "import", stdin=exported)
    assert texts(team) == ["Refunds take 30 days", "Shipping is free from 75"]


def test_reset_is_a_dry_run_until_confirmed_and_its_backup_restores_it(repo):
    verify_login(repo)
    workspace(repo).journal.put_notes("cursors", {"#payments": {"cursor": "171.4"}})
    before = ask(repo, "list")
    plan = ask(repo, "reset")
    assert (plan["wiped"], plan["decisions_wiped"], plan["replay_plan"][0]["cursor"]) == (False, 1, "171.4")
    assert "#payments" in run(repo, "reset").stdout
    assert ask(repo, "list") == before

    running, journal = workspace(repo), repo.root / ".git/bicameral/journal.sqlite3"
    assert running.store.read().decisions
    identity = journal.stat().st_ino
    outcome = ask(repo, "reset", "--confirm")
    assert outcome["wiped"] and f"bicameral import {outcome['backup']}" in outcome["next_action"]
    assert (running.store.read().decisions, running.journal.notes("cursors")) == ([], {})
    assert journal.stat().st_ino == identity
    run(repo, "doctor")

    run(repo, "import", outcome["backup"])
    assert ask(repo, "list") == before
    assert running.journal.notes("cursors")


def test_a_team_reset_keeps_the_event_files_and_its_backup_publishes_no_other_branch(team):
    team.git("checkout", "-qb", "idea")
    add(team, "An abandoned idea")
    team.commit()
    team.git("checkout", "-q", "main")
    add(team, "Refunds take 30 days")
    files = event_files(team)
    outcome = ask(team, "reset", "--confirm")
    assert (outcome["events_wiped"], len(workspace(team).journal.lines())) == (1, 1)
    run(team, "import", outcome["backup"])
    assert (event_files(team), texts(team)) == (files, ["Refunds take 30 days"])


def test_a_reset_with_no_ledger_creates_nothing(repo):
    assert ask(repo, "reset", "--confirm")["backup"] is None
    assert not (repo.root / ".git/bicameral").exists()


def test_a_replay_reads_the_source_files_again_and_what_was_purged_stays_out(repo):
    repo.write({"notes.md": "# Sprint\n\n## Decisions\n\n- Refunds take 30 days\n- Zanzibar is locked out\n"})
    _, private = ask(repo, "ingest", "notes.md")["decisions"]
    run(repo, "purge", private["decision_id"])
    add(repo, "Said by hand")
    outcome = ask(repo, "reset", "--confirm", "--replay")
    assert {each["source_ref"]: each["replayable"] for each in outcome["replay_plan"]} == {"notes.md": True, "": False}
    assert (outcome["replayed"], texts(repo)) == (1, ["Refunds take 30 days"])
