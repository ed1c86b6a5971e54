"""A ledger with a long history: what is read, and that leaving old verdicts unread changes no answer."""

import json
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from zlib import crc32

import pytest

from bicameral.ledger import events
from bicameral.ledger.storage import shelves
from bicameral.server.workspace.unsaved.beyond_reach import ids_within_reach
from bicameral.server.workspace.unsaved.buffer_snapshot import with_edits
from bicameral.server.workspace.workspace import Workspace
from tests.checking.team import LOGIN, PATH, Team, rules_of
from tests.ledger_support import TEAM, add, decisions, judge, status, verified
from tests.lsp_client import Editor
from tests.support import Repo, running
from tests.upkeep.shop import files_holding

VERSIONS = range(10, 18)


def with_limit(repo, limit):
    return repo.write({PATH: LOGIN.replace("= 5\n", f"= {limit}\n")})


@pytest.fixture
def aged(repo):
    """On a branch. The lockout was verified in eight more versions, each in a commit of its own."""
    team = Team.on_a_branch(repo)
    team.git("switch", "-q", "main")
    for limit in VERSIONS:
        judge(with_limit(team, limit), team.lockout)
        team.commit(f"Limit {limit}")
    team.git("switch", "-qC", "topic")
    settle()
    team.run("check")
    return team


def settle():
    time.sleep(0.15)  # a file that was written a moment ago is read again, however its stamp looks


def old_verdict(team, limit=12):
    [path] = team.event_files(f'"text":"{limit}"')
    return path


def edit_unseen(path, old, new):
    """With the same size and the same time of change."""
    before, content = path.stat(), path.read_text()
    assert len(old) == len(new) and old in content
    path.write_text(content.replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    settle()


@pytest.fixture
def files_read(monkeypatch):
    paths = []
    for shelf in (shelves.WorkTreeShelf, shelves.GitShelf):
        monkeypatch.setattr(
            shelf, "content", lambda self, path, read=shelf.content: paths.append(path) or read(self, path)
        )
    return paths


def test_only_new_event_files_are_read(aged, files_read):
    for command in (["check"], ["why", PATH], ["list"], ["doctor"], ["check", "--base", "main", "--require-review"]):
        aged.run(*command)
    aged.edit(PATH, "import logging", "import logging  # for the audit").run("check")
    assert files_read == []
    aged.run("add", "Refunds take 30 days")
    aged.run("check", "--base", "main")
    assert {aged.root / path for path in files_read} == set(aged.event_files("Refunds"))


def test_the_look_before_an_edit_elsewhere_in_the_file_reads_no_old_verdict(aged, files_read):
    with closing(Workspace.open(aged.root, "cli")) as workspace:
        after = with_edits(workspace.snapshot_near([PATH]), {PATH: aged.read(PATH).replace("hello", "welcome")})
        assert aged.lockout in after.reading_ids - ids_within_reach(after)
    assert files_read == []


def test_an_old_verdict_still_counts_and_is_still_a_baseline(aged):
    assert status(with_limit(aged, 12), aged.lockout) == "reflected"
    aged.commit("Go back")
    [region] = decisions(with_limit(aged, 99))[aged.lockout]["code_regions"]
    assert region["status"] == "drifted"
    assert "-MAX_FAILURES = 12" in region["diff"]


@pytest.mark.parametrize("asking", ["lenses", "diagnostics"])
def test_an_editor_is_answered_straight_after_a_checkout_removes_old_verdicts(aged, asking, capfd):
    with running(Editor(aged.root)) as editor:
        editor.open(PATH)
        aged.git("checkout", "-q", "HEAD~5")
        if asking == "lenses":
            editor.change(PATH, aged.read(PATH))
            [(_, title)] = editor.lenses(PATH)
            assert "reflected" in title
        else:
            assert editor.type(PATH, aged.read(PATH)) == []
    assert "Traceback" not in capfd.readouterr().err


def test_an_old_verdict_that_is_edited_in_place_is_seen(aged):
    assert status(with_limit(aged, 12), aged.lockout) == "reflected"
    edit_unseen(old_verdict(aged), '"compliant"', '"drifted"  ')
    assert status(aged, aged.lockout) == "drifted"
    assert rules_of(with_limit(aged, VERSIONS[-1]).check(status=1)) == ["ledger-lost"]
    assert "has lost events since the last commit" in aged.run("check", status=2).output


def test_stored_code_that_is_edited_in_place_is_compared_again(aged):
    assert status(with_limit(aged, 12), aged.lockout) == "reflected"
    path = old_verdict(aged)
    capture = json.loads(path.read_text())["data"]["capture"]
    for old, new in (('"text":"12"', '"text":"77"'), (capture["fingerprint"], "0" * len(capture["fingerprint"]))):
        edit_unseen(path, old, new)
    assert status(aged, aged.lockout) == "drifted"


def test_an_old_verdict_that_is_deleted_or_damaged_fails_the_gate(aged):
    old_verdict(aged).unlink()
    assert rules_of(aged.check(status=1)) == ["ledger-lost"]
    aged.git("checkout", "-q", ".")
    edit_unseen(path := old_verdict(aged), '"capture":{', '"capture":[')
    for _ in ("as it is found", "from the cache"):
        assert f"{path.name}:1: not JSON" in aged.run("check", status=2).output


def test_an_id_that_is_borrowed_from_another_decision_hides_nothing(aged):
    borrowed = json.loads(old_verdict(aged).read_text())
    retraction = borrowed | {"type": "retracted", "subject": aged.no_requests, "clock": 999, "data": {}}
    aged.write({".bicameral/events/zed/1.jsonl": json.dumps(retraction)}).break_rule()
    assert rules_of(aged.check("--require-review", status=1)) == ["needs-review"]


@pytest.mark.parametrize("staging", ["deletion", "rewriting"])
def test_a_loss_that_is_only_in_the_index_fails_the_gate(aged, staging):
    content = (path := old_verdict(aged)).read_bytes()
    if staging == "deletion":
        aged.git("rm", "-q", "--cached", str(path))
    else:
        path.write_bytes(content.replace(b'"compliant"', b'"drifted"'))
        aged.git("add", str(path))
        path.write_bytes(content)
    assert f"{path.name} has lost events since the last commit" in aged.run("check", "--staged", status=2).output
    aged.run("check")


def line_with_checksum(event, checksum):
    """A CRC is linear, so each letter of the time can be chosen to mend one of its bits."""

    def line(bits):
        return json.dumps(event | {"time": f"{bits:064b}"}, separators=(",", ":"))

    start, basis = crc32(line(0).encode()), []

    def reduced(effect, bits):
        for other, its_bits in basis:
            if effect ^ other < effect:
                effect, bits = effect ^ other, bits ^ its_bits
        return effect, bits

    for bit in range(64):
        basis.append(reduced(crc32(line(1 << bit).encode()) ^ start, 1 << bit))
    return line(reduced(checksum ^ start, 0)[1])


def test_a_region_with_the_ids_and_checksums_of_another_does_not_answer_for_it(repo):
    team = Team.on_a_branch(repo)
    team.write({"shop/copy.py": LOGIN}).commit()
    lines = [line for path in team.event_files(team.lockout) for line in path.read_text().splitlines()]
    copies = [(json.loads(line.replace(team.lockout, "d-copy").replace(PATH, "shop/copy.py")), line) for line in lines]
    forged = [line_with_checksum(event, crc32(line.encode())) for event, line in copies]
    team.write({".bicameral/events/zed/1.jsonl": "\n".join(forged)}).break_lockout()
    assert status(team, team.lockout) == "drifted"
    assert rules_of(team.check("--require-review", status=1)) == ["drifted"]


def test_a_verdict_whose_checksum_is_zero_is_not_overlooked(aged):
    approval = json.loads(old_verdict(aged, VERSIONS[-1]).read_text())
    rival = approval | {
        "id": "rival",
        "clock": approval["clock"] - 1,
        "data": approval["data"] | {"verdict": "drifted"},
    }
    aged.write({".bicameral/events/zed/1.jsonl": line_with_checksum(rival, 0)})
    assert status(aged, aged.lockout) == "drifted"


def test_events_that_share_an_id_are_all_exported_and_imported(aged, tmp_path):
    [recorded] = (line for line in aged.event_files("shop.http")[0].read_text().splitlines() if '"recorded"' in line)
    other = recorded.replace(aged.no_requests, "d-copy")
    aged.write({".bicameral/events/zed/1.jsonl": other}).run("export", str(tmp_path / "all.jsonl"))
    elsewhere = Repo.create(tmp_path / "elsewhere")
    elsewhere.run("import", str(tmp_path / "all.jsonl"))
    assert decisions(elsewhere).keys() == decisions(aged).keys() == {aged.lockout, aged.no_requests, "d-copy"}


def test_what_an_upgrade_can_read_is_read_again(aged, monkeypatch):
    """An editable install that is pulled is still the same install."""
    with monkeypatch.context() as older:
        older.delitem(events.DATA, "retracted")
        retraction = json.loads(old_verdict(aged).read_text()) | {"id": "new", "type": "retracted", "data": {}}
        aged.write({".bicameral/events/zed/1.jsonl": json.dumps(retraction)})
        assert "unknown event type" in aged.run("check", status=2).output
    aged.run("check")


def test_a_purge_erases_what_a_killed_save_left_in_a_linked_work_tree(repo, tmp_path):
    decision_id = verified(repo.write({PATH: LOGIN}), "Lock out Zanzibar after five failures")
    repo.commit()
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    Repo(tmp_path / "linked").run("check")
    checkpoint = repo.root / ".git/worktrees/linked/bicameral/checkpoint-solo"
    left = checkpoint.rename(checkpoint.with_name(".0123456789abcdef.tmp"))
    assert b"Zanzibar" in left.read_bytes()
    repo.run("purge", decision_id, "--json")
    assert not left.exists()


@pytest.mark.parametrize("settings", [{}, TEAM], ids=["solo", "team"])
def test_a_server_that_read_before_a_purge_saves_none_of_its_words(repo, settings):
    decision_id = verified(repo.write({**settings, PATH: LOGIN}), "Lock out Zanzibar after five failures")
    with closing(Workspace.open(repo.root, "lsp")) as server:
        server.snapshot().reports()
        repo.run("purge", decision_id, "--json")
    assert files_holding(repo, "Zanzibar") == files_holding(repo, "< MAX_FAILURES") == []


def answers(team):
    with closing(Workspace.open(team.root, "cli")) as workspace:
        near = {each.decision.id: each.status for each in workspace.snapshot_near([PATH]).reports_near([PATH])}
    commands = (["check"], ["check", "--base", "main", "--require-human"], ["list"], ["list", "--ref", "HEAD"])
    done = [team.run(*each, "--json", status=None) for each in commands]
    return near, [(each.exit_code, each.output) for each in done], team.run("check", status=None).output


@pytest.mark.parametrize("seed", range(int(os.environ.get("AGE_SEEDS", "2"))))
def test_answers_are_the_same_with_and_without_the_checkpoint(aged, seed):
    chance, commits = random.Random(seed), aged.git("rev-list", "HEAD").split()

    def any_verdict():
        return chance.choice(aged.event_files('"judged"') or aged.event_files())

    def spoil():
        path = any_verdict()
        old, new = chance.choice([('"compliant"', '"drifted"  '), ('"version":1', '"version":2'), ("}\n", "]\n")])
        if old in path.read_text():
            edit_unseen(path, old, new)

    def check_out():
        commits.append(aged.commit())
        aged.git("checkout", "-q", chance.choice(commits))

    def resolve():
        aged.run("resolve", aged.lockout, "--verdict", chance.choice(["compliant", "drifted"]), status=None)

    steps = [spoil, check_out, resolve, lambda: any_verdict().unlink()]
    steps += [lambda: with_limit(aged, chance.randint(8, 20))] * 2
    steps += [lambda: aged.run("amend", aged.lockout, f"Lock after {chance.randint(1, 3)} failures", status=None)]
    checkpoint = aged.root / ".git/bicameral/checkpoint-team"
    for _ in range(10):
        chance.choice(steps)()
        settle()
        with_checkpoint, kept = answers(aged), checkpoint.read_bytes()
        checkpoint.unlink()
        assert answers(aged) == with_checkpoint
        checkpoint.write_bytes(chance.choice([kept, kept, kept[:-9] + b"?" * 9]))


@pytest.mark.parametrize("settings", [{}, TEAM], ids=["solo", "team"])
def test_writers_of_every_kind_and_readers_at_once(repo, settings):
    repo.write({**settings, PATH: LOGIN}).commit()
    decision_ids = [verified(repo, f"Lockout {number}") for number in range(3)]
    add(repo, "Nobody touches this")

    def govern(decision_id):
        for command in (
            ["ignore", decision_id, "count"],
            ["rule", decision_id, "--forbid-text", "logging", "--in", PATH],
            ["waive", decision_id, "--baseline"],
            ["ratify", decision_id],
            ["resolve", decision_id, "--verdict", "compliant", "-m", "Read again"],
        ):
            Repo.run(repo, *command)

    def read():
        while not all(each.done() for each in writers):
            assert len(decisions(repo)) == 4

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(govern, each) for each in decision_ids]
        for each in (pool.submit(read), *writers):
            each.result()
    found = decisions(repo)
    for decision_id in decision_ids:
        types = [event["type"] for event in found[decision_id]["timeline"]]
        assert types[3:] == ["helper_ignored", "rule_added", "waived", "ratified", "judged"]
        assert found[decision_id]["status"] == "reflected"
    for path in Workspace.open(repo.root, "cli").local_files.caches_with_content():
        os.remove(path)
    assert decisions(repo) == found
