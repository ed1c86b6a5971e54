import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bicameral.ledger.storage import backups, contents, damage
from bicameral.server.workspace.writing import lifecycle
from tests.support import BIN, Repo
from tests.upkeep.shop import add, ask, event_files, findings, repair, run, texts, verify_login, workspace

PAGE = 4096
RULES = sorted(f"Rule {number}: " + "long " * (number % 7) * 300 + "end" for number in range(40))


def journal_of(repo):
    return repo.root / ".git/bicameral/journal.sqlite3"


def fill(repo):
    with workspace(repo).writing() as batch:
        for text in RULES:
            lifecycle.add(batch, lifecycle.Entry(text))
    workspace(repo).journal.put_notes("cursors", {"#payments": "171.4"})


def forget_backups(repo):
    shutil.rmtree(repo.root / ".git/bicameral/backups", ignore_errors=True)


def test_a_healthy_project_has_no_findings_and_looking_creates_nothing(repo):
    assert findings(repo) == {}
    assert not (repo.root / ".git/bicameral").exists()
    run(repo, "setup", "--yes", "--guard", "--vscode", "--cursor", "--codex")
    verify_login(repo)
    assert run(repo, "doctor").stdout == "No problems found.\n"


def test_a_journal_without_its_first_page_is_kept_aside_and_recovered_whole(repo):
    fill(repo)
    forget_backups(repo)
    damaged = b"\xff" * PAGE + journal_of(repo).read_bytes()[PAGE:]
    journal_of(repo).write_bytes(damaged)
    assert "doctor --repair" in run(repo, "add", "More", status=2).stderr
    assert list(findings(repo)) == ["damaged-journal"]
    assert journal_of(repo).read_bytes() == damaged

    assert repair(repo) == ["damaged-journal"]
    [aside] = journal_of(repo).parent.glob("journal.sqlite3.damaged-*[0-9]Z")
    assert aside.read_bytes() == damaged
    assert (texts(repo), findings(repo)) == (RULES, {})
    assert workspace(repo).journal.notes("cursors") == {"#payments": "171.4"}


def test_writes_that_are_still_in_the_log_are_recovered(repo, tmp_path):
    add(repo, "Checkpointed")
    with closing(sqlite3.connect(journal_of(repo))) as reader:
        reader.execute("SELECT count(*) FROM events").fetchall()
        fill(repo)
        for ending in ("", "-wal"):
            shutil.copy(f"{journal_of(repo)}{ending}", tmp_path / f"copy{ending}")
    assert damage.salvage(tmp_path / "copy") == contents.of_journal(workspace(repo).journal)


@pytest.mark.parametrize("left", [b"not a database" * 999, b"", None], ids=["overwritten", "emptied", "deleted"])
def test_backups_or_event_files_replace_a_destroyed_journal_but_not_what_was_reset(either, left):
    add(either, "From before the reset")
    run(either, "reset", "--confirm")
    add(either, "Refunds take 30 days")
    backups.save_now(workspace(either).journal)
    before = texts(either)
    journal_of(either).unlink()
    if left is not None:
        journal_of(either).write_bytes(left)
    repair(either)
    assert texts(either) == before
    assert set(findings(either)) <= {"uncommitted-events"}
    add(either, "It takes writes again")


def test_a_repair_that_was_killed_is_finished(repo):
    fill(repo)
    forget_backups(repo)
    damage.set_aside(journal_of(repo))
    assert "cut short" in findings(repo)["damaged-journal"]
    repair(repo)
    assert texts(repo) == RULES


def test_salvage_survives_any_damage_and_loses_only_what_it_touched(repo, tmp_path):
    fill(repo)
    whole, rows = journal_of(repo).read_bytes(), set(contents.of_journal(workspace(repo).journal).rows)

    @settings(max_examples=40)
    @given(st.integers(0, len(whole)), st.binary(min_size=1, max_size=60))
    def check(position, noise):
        (tmp_path / "hurt").write_bytes(whole[:position] + noise + whole[position + len(noise) :])
        assert len(rows - set(damage.salvage(tmp_path / "hurt").rows)) <= 6

    check()


def test_a_journal_from_a_newer_version_is_reported_and_left_alone(repo):
    add(repo, "Refunds take 30 days")
    with closing(sqlite3.connect(journal_of(repo))) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = journal_of(repo).read_bytes()
    assert "newer Bicameral" in findings(repo)["unreadable"]
    assert repair(repo) == []
    run(repo, "reset", "--confirm", status=2)
    assert journal_of(repo).read_bytes() == before


def test_a_damaged_index_is_discarded(repo):
    verify_login(repo)
    run(repo, "locate", "allow login")
    (repo.root / ".git/bicameral/index.sqlite3").write_bytes(b"rubbish" * 999)
    assert repair(repo) == ["damaged-index"]
    assert ask(repo, "locate", "allow login")["results"]


def test_only_events_that_git_never_had_are_restored(team, tmp_path):
    team.git("checkout", "-qb", "idea")
    add(team, "On another branch")
    team.commit()
    team.git("checkout", "-q", "main")
    for text in ("In an older stash", "In a stash"):
        add(team, text)
        team.git("stash", "-qu")
    add(team, "Reverted")
    team.git("revert", "--no-edit", team.commit())
    assert findings(team) == {}

    add(team, "Cleaned away")
    assert "uncommitted-events" in findings(team)
    team.git("clean", "-qfdx")
    moved = Repo(team.root.rename(tmp_path / "moved"))
    assert repair(moved) == ["deleted-events"]
    assert texts(moved) == ["Cleaned away"]


def test_an_abandoned_branch_stays_gone_after_git_forgets_it(team):
    team.git("checkout", "-qb", "idea")
    add(team, "An abandoned idea")
    team.commit()
    run(team, "sync")
    team.git("checkout", "-q", "main")
    team.git("branch", "-qD", "idea")
    team.git("reflog", "expire", "--expire=now", "--all")
    assert findings(team) == {}


def test_skipped_lines_and_missing_decisions_are_named(team):
    decision_id = add(team, "Refunds take 30 days")
    [recorded] = event_files(team)
    run(team, "ratify", decision_id)
    team.commit()
    recorded.write_text("\n<<<<<<< HEAD\n")
    found = findings(team)
    assert f"{recorded.relative_to(team.root)}:2: a merge conflict" in found["skipped-line"]
    assert decision_id in found["decision-missing"]


def test_the_surroundings_are_checked(team, monkeypatch):
    team.write({".gitignore": "*.pyc\n.bicameral/\n"})
    monkeypatch.setenv("SURREAL_URL", "surrealkv://somewhere")
    found = findings(team)
    assert ".gitignore:2" in found["events-ignored"] and "ignored" in found["surreal-url"]
    monkeypatch.setenv("PATH", str(BIN))
    assert "isn't on PATH" in team.run("doctor", status=1).stdout


def test_settings_that_cannot_be_read_are_one_finding(repo):
    repo.write({".bicameral/config.yaml": "mode: [team\n"})
    found = ask(repo, "doctor", status=1)["findings"]
    assert ["config.yaml:2" in each["message"] for each in found] == [True]
