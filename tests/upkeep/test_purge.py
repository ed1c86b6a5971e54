import json
import sqlite3
from contextlib import closing

from tests.support import Repo
from tests.upkeep.shop import (
    add,
    ask,
    event_files,
    files_holding,
    findings,
    old_event,
    repair,
    run,
    texts,
    verify_login,
    workspace,
)

SECRET = "Zanzibar"
TEXT = f'Lock out the "{SECRET}" account, née admin, after five failures'


def test_no_byte_of_a_purged_decision_is_left(either):
    kept = add(either, "Refunds take 30 days")
    decision_id = verify_login(either, TEXT)
    # It keeps the write-ahead log alive, as a running editor would.
    with closing(sqlite3.connect(either.root / ".git/bicameral/journal.sqlite3")) as other_process:
        other_process.execute("SELECT count(*) FROM events").fetchall()
        run(either, "amend", decision_id, f"{SECRET} is locked out " * 400)
        run(either, "ratify", decision_id, "--note", f"{SECRET} agreed to it")
        duplicate = add(either, f"{SECRET} gets five tries")
        run(either, "merge", duplicate, decision_id)
        run(either, "import", ask(either, "reset", "--confirm")["backup"])
        workspace(either).journal.put_notes("candidates", {"c-1": {"text": TEXT}, "c-2": {"text": "Another"}})
        event = {"session_id": "s", "cwd": str(either.root), "hook_event_name": "PreToolUse", "tool_name": "Bash"}
        command = f"bicameral add '{SECRET} gets five tries'"
        either.run("hook", "claude", stdin=json.dumps(event | {"tool_input": {"command": command}}))
        assert {"guard.sqlite3", "guard.sqlite3-wal"}.intersection(files_holding(either, SECRET))

        purged = ask(either, "purge", duplicate[:7])
        assert files_holding(either, SECRET) == files_holding(either, "failures < MAX") == []
    assert purged["decision_ids"] == [decision_id, duplicate]
    assert "Git history" in purged["not_erased"][0]
    assert [each["decision_id"] for each in ask(either, "list")["decisions"]] == [kept]
    assert list(workspace(either).journal.notes("candidates")) == ["c-2"]
    assert "purged" in run(either, "show", decision_id, status=2).stderr
    assert ask(either, "purge", decision_id)["decision_ids"] == [decision_id]


def test_the_log_of_a_guard_record_that_was_deleted_is_erased(either):
    decision_id = add(either, TEXT)
    event = {"session_id": "s", "cwd": str(either.root), "hook_event_name": "PreToolUse", "tool_name": "Bash"}
    either.run("hook", "claude", stdin=json.dumps(event | {"tool_input": {"command": f"echo {SECRET}"}}))
    (either.root / ".git/bicameral/guard.sqlite3").unlink()
    assert "guard.sqlite3-wal" in files_holding(either, SECRET)
    run(either, "purge", decision_id)
    assert files_holding(either, SECRET) == []


def test_an_older_export_does_not_bring_it_back_and_a_newer_one_erases_it(either, tmp_path):
    decision_id = add(either, TEXT)
    older = run(either, "export").stdout
    other = Repo.create(tmp_path / "other")
    run(other, "import", stdin=older)
    run(either, "purge", decision_id)
    assert ask(either, "import", stdin=older)["purged"] == 1
    run(other, "import", stdin=run(either, "export").stdout)
    assert files_holding(either, SECRET) == files_holding(other, SECRET) == []


def test_its_tombstone_outlives_the_loss_of_the_journal(repo):
    decision_id = add(repo, TEXT)
    older = run(repo, "export").stdout
    run(repo, "purge", decision_id)
    for file in (repo.root / ".git/bicameral").glob("*.sqlite*"):
        file.unlink()
    repair(repo)
    assert ask(repo, "import", stdin=older)["purged"] == 1
    assert files_holding(repo, SECRET) == []


def test_a_damaged_journal_that_was_set_aside_loses_it_and_keeps_the_rest(repo):
    decision_id = add(repo, f"{SECRET} is locked out " * 400)
    add(repo, "Refunds take 30 days")
    with open(repo.root / ".git/bicameral/journal.sqlite3", "r+b") as journal:
        journal.write(b"x" * 100)
    repair(repo)
    run(repo, "purge", decision_id)
    assert files_holding(repo, SECRET) == []
    assert any(".damaged-" in name for name in files_holding(repo, "Refunds take 30 days"))


def test_a_teammate_drops_it_when_the_tombstone_arrives(team, tmp_path):
    decision_id = add(team, TEXT)
    team.commit()
    mate = team.clone(tmp_path / "mate")
    run(mate, "purge", decision_id)
    mate.commit()
    run(team, "amend", decision_id, f"{SECRET} may try ten times")
    team.commit()
    team.git("pull", "-q", "--no-rebase", "--no-edit", str(mate.root), "main")
    assert texts(team) == []

    run(team, "sync")
    assert [name for name in files_holding(team, SECRET) if name not in [p.name for p in event_files(team)]] == []
    assert team.git("status", "--porcelain") == ""
    assert decision_id in findings(team)["purge-unfinished"]
    assert repair(team) == ["purge-unfinished"]
    assert files_holding(team, SECRET) == []


def test_two_purges_from_one_event_file_merge_without_a_conflict(repo, tmp_path):
    first, second = add(repo, f"{SECRET} one is locked"), add(repo, f"{SECRET} two is locked")
    add(repo, "Refunds take 30 days")
    run(repo, "setup", "--team", "--yes")
    repo.git("config", "core.hooksPath", "/dev/null")
    repo.commit()
    mate = repo.clone(tmp_path / "mate")
    for each, decision_id in ((repo, first), (mate, second)):
        run(each, "purge", decision_id)
        each.commit()
    repo.git("pull", "-q", "--no-rebase", "--no-edit", str(mate.root), "main")
    repair(repo)
    assert (texts(repo), files_holding(repo, SECRET)) == (["Refunds take 30 days"], [])


def test_it_says_what_it_leaves(team):
    old = ".bicameral/events/dev@example.com.jsonl"
    team.write({old: old_event(TEXT)})
    [decision] = ask(team, "list")["decisions"]
    echo = add(team, f"As agreed: {TEXT}")
    said = run(team, "purge", decision["decision_id"]).stdout
    assert f"{old} was written by bicameral-mcp" in said and echo in said
    assert team.read(old) == old_event(TEXT)
    assert texts(team) == [f"As agreed: {TEXT}"]
    assert "purge-unfinished" not in findings(team)


def test_what_is_out_of_view_can_be_purged(repo):
    in_backup = add(repo, TEXT)
    run(repo, "reset", "--confirm")
    unpublished = add(repo, f"{SECRET} gets five tries")
    repo.write({".bicameral/config.yaml": "mode: team\n"})
    assert "No decision" in run(repo, "purge", "d-zzzzzzzz", status=2).stderr
    for decision_id in (in_backup, unpublished):
        run(repo, "purge", decision_id)
    assert files_holding(repo, SECRET) == []
