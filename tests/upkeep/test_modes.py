import json
import shutil

import pytest

from bicameral.ledger.model import Source
from bicameral.server.workspace.writing import lifecycle
from tests.support import Repo
from tests.upkeep.shop import (
    TEAM,
    add,
    ask,
    event_files,
    findings,
    old_event,
    repair,
    run,
    texts,
    verify_login,
    workspace,
)


def test_switching_to_team_shows_what_it_will_publish_and_needs_consent(repo, tmp_path):
    decision_id = verify_login(repo)
    refused = run(repo, "setup", "--team", status=2)
    assert decision_id in refused.stdout and "--yes" in refused.stderr
    assert decision_id in run(repo, "setup", "--team", "--yes", "--dry-run").stdout
    assert not (repo.root / ".bicameral").exists()

    run(repo, "setup", "--team", "--yes")
    files = event_files(repo)
    run(repo, "setup", "--team", "--yes")
    assert event_files(repo) == files
    repo.commit()
    [decision] = ask(repo.clone(tmp_path / "mate"), "list")["decisions"]
    assert (decision["decision_id"], decision["status"]) == (decision_id, "reflected")


def test_no_absolute_path_and_no_ignored_text_is_published_or_restored(repo):
    repo.write({".gitignore": "local.py\n", "local.py": "def key():\n    return 'hunter2'\n"})
    run(repo, "resolve", add(repo, "Keys are local", "--at", "local.py:key"), "--verdict", "compliant")
    refs = [str(repo.root / "notes/a.md"), "/home/dev/Downloads/call.vtt", r"C:\Users\dev\b.docx", "/login rate limits"]
    with workspace(repo).writing() as batch:
        for number, ref in enumerate(refs):
            lifecycle.record(batch, lifecycle.Entry(f"Rule {number}", Source(ref=ref)))
    run(repo, "setup", "--team", "--yes")
    [(path, content)] = event_files(repo).items()
    assert b"hunter2" not in content
    decisions = ask(repo, "list")["decisions"]
    assert {each["source_ref"] for each in decisions} == {"", "notes/a.md", "call.vtt", "b.docx", "/login rate limits"}
    assert [each["status"] for each in decisions if each["code_regions"]] == ["reflected"]
    path.unlink()
    run(repo, "doctor", "--repair", status=1)
    assert path.read_bytes() == content


def test_a_round_trip_through_solo_loses_nothing_and_publishes_nothing_twice(team, tmp_path):
    mate = team.clone(tmp_path / "mate").write({".bicameral/events/dev@example.com.jsonl": old_event("From before")})
    add(mate, "From a teammate")
    mate.commit()
    team.git("checkout", "-qb", "idea")
    add(team, "An abandoned idea")
    team.commit()
    team.git("checkout", "-q", "main")
    team.git("branch", "-qD", "idea")
    team.git("pull", "-q", str(mate.root), "main")
    files = event_files(team)

    run(team, "setup", "--solo")
    assert {"From a teammate", "From before"} <= set(texts(team)) and event_files(team) == files
    add(team, "Made alone")
    run(team, "setup", "--team", "--yes")
    [new] = [content for path, content in event_files(team).items() if path not in files]
    assert json.loads(new)["data"]["text"] == "Made alone"
    assert texts(team) == ["From a teammate", "From before", "Made alone"]


def test_solo_decisions_stay_private_when_a_pull_brings_team_mode(repo):
    decision_id = add(repo, "My own note")
    repo.write(TEAM)
    assert decision_id in findings(repo)["unpublished-events"]
    assert "setup --team" in run(repo, "setup", "--yes").stdout
    assert event_files(repo) == {}


def test_doctor_says_when_solo_mode_hides_team_events(team):
    add(team, "Shared")
    (team.root / ".git/bicameral/journal.sqlite3").unlink()
    team.write({".bicameral/config.yaml": "mode: solo\n"})
    assert "team-events-unread" in findings(team)


def with_borrowed_id(repo, line, folder):
    """Another decision's event under the id of this line's."""
    event = json.loads(line)
    event |= {"subject": "d-other", "data": {"text": "Borrowed", "source": {}}}
    return repo.write({f".bicameral/events/{folder}/1.jsonl": json.dumps(event) + "\n"})


@pytest.mark.parametrize("folder", ["0", "zed"], ids=["read first", "read last"])
def test_events_that_share_an_id_survive_a_change_of_mode_and_a_repair(team, folder):
    add(team, "Mine")
    [line] = event_files(team).values()
    files = event_files(with_borrowed_id(team, line, folder))
    run(team, "setup", "--solo")
    assert texts(team) == ["Borrowed", "Mine"] and "team-events-unread" not in findings(team)
    journal = team.root / ".git/bicameral/journal.sqlite3"
    shutil.rmtree(journal.with_name("backups"))
    journal.write_bytes(b"?" * 100 + journal.read_bytes()[100:])
    assert "damaged-journal" in repair(team)
    assert texts(team) == ["Borrowed", "Mine"]
    run(team, "setup", "--team", "--yes")
    assert event_files(team) == files


def test_a_solo_event_is_published_though_a_team_event_has_its_id(repo):
    add(repo, "Mine")
    [(_, line)] = workspace(repo).journal.lines()
    run(with_borrowed_id(repo, line, "zed"), "setup", "--team", "--yes")
    assert texts(repo) == ["Borrowed", "Mine"]


def test_an_import_takes_no_place_from_an_event_with_the_same_id(either, tmp_path):
    add(either, "Mine")
    [(_, line)] = workspace(either).journal.lines()
    [file] = event_files(with_borrowed_id(Repo.create(tmp_path / "other"), line, "zed"))
    assert [ask(either, "import", file)["events"] for _ in range(2)] == [1, 0]
    assert texts(either) == ["Borrowed", "Mine"]
    assert line in dict(workspace(either).journal.lines()).values()
