"""Every part agrees on where the project and its local files are, what its settings say, and how git is run."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bicameral.locator.checkout import find_checkout
from bicameral.locator.git_process import GitFailed, find_git, run_git
from bicameral.server.guard.settings import load_settings
from bicameral.server.guard.store import Store
from bicameral.server.setup.wiring import present_choices
from bicameral.server.workspace.api.project import LocalFiles, find_project
from tests.upkeep.shop import add, files_holding, findings, repair, run, workspace

TEXT = "Zanzibar gets five tries"


def test_a_purge_reaches_the_caches_of_every_work_tree(repo, tmp_path):
    decision_id = add(repo, TEXT)
    repo.write({"a.py": ""}).commit()
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    for root in (repo.root, tmp_path / "linked"):
        local = LocalFiles(find_project(root))
        local.prepare()
        for path in (local.verified_diff, local.locations, f"{local.work_tree_folder}/sightings.json"):
            Path(path).write_text(TEXT)
    run(repo, "purge", decision_id)
    assert [path for path in (repo.root / ".git").rglob("*") if path.is_file() and b"Zanz" in path.read_bytes()] == []


def test_nothing_stays_behind_in_the_project_after_git_init(repo):
    shutil.rmtree(repo.root / ".git")
    decision_id = add(repo, TEXT)
    before = LocalFiles(find_project(repo.root))
    Path(before.verified_diff).write_text(TEXT)
    sqlite3.connect(before.guard_record).close()
    shutil.copy(before.journal, f"{before.journal}.damaged-20260105T080000000000Z")
    repo.git("init", "-q")
    run(repo, "purge", decision_id)
    assert files_holding(repo, TEXT) == []
    assert {name for name in os.listdir(before.shared_folder) if not name.endswith("-shm")} == {".gitignore"}
    assert Path(LocalFiles(find_project(repo.root)).guard_record).exists()


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_purge_deletes_the_chosen_index_but_no_other_database(repo, tmp_path, monkeypatch, is_taken):
    chosen = tmp_path / "chosen" / "code.db"
    chosen.parent.mkdir()
    monkeypatch.setenv("CODE_LOCATOR_SQLITE_DB", str(chosen))
    if is_taken:
        with closing(sqlite3.connect(chosen)) as other:
            other.execute("CREATE TABLE theirs (x)")
    decision_id = add(repo.write({"login.py": f'def zanzibar():\n    """{TEXT}"""\n'}), TEXT)
    with closing(workspace(repo)) as opened:
        opened.fresh_index()
    assert any(b"zanzibar" in path.read_bytes() for path in chosen.parent.iterdir())
    run(repo, "purge", decision_id)
    assert os.listdir(chosen.parent) == (["code.db"] if is_taken else [])
    assert files_holding(repo, "Zanzibar") == []


def test_doctor_looks_at_the_chosen_index(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("CODE_LOCATOR_SQLITE_DB", str(chosen := tmp_path / "code.db"))
    chosen.write_bytes(b"garbage" * 999)
    assert str(chosen) in findings(repo)["damaged-index"]
    assert (repair(repo), chosen.exists()) == (["damaged-index"], False)


@pytest.mark.parametrize(("word", "is_on"), [("1", True), ("true", True), (" Yes", True), ("0", False), ("", False)])
def test_guided_mode_means_the_same_everywhere(repo, monkeypatch, word, is_on):
    def answers():
        opened = workspace(repo)
        in_guard = load_settings(find_project(repo.root), Store.in_memory()).guided
        return opened.settings.guided, in_guard, present_choices(opened).guided

    monkeypatch.setenv("BICAMERAL_GUIDED_MODE", word)
    assert answers() == (is_on, is_on, False)  # set-up doesn't write the environment down
    monkeypatch.delenv("BICAMERAL_GUIDED_MODE")
    repo.write({".bicameral/config.yaml": f"guided: '{word or 'off'}'"})
    assert answers() == (is_on, is_on, is_on)


def test_outside_git_only_a_ledger_or_settings_mark_a_project(tmp_path):
    (tmp_path / ".bicameral").mkdir()
    (inner := tmp_path / "shop").mkdir()
    assert find_project(inner).root == str(find_checkout(inner).root) == str(inner)
    (tmp_path / ".bicameral/config.yaml").touch()
    assert find_project(inner).root == str(find_checkout(inner).root) == str(tmp_path)


def test_git_is_never_taken_from_the_current_folder(repo, monkeypatch):
    real = find_git()
    (repo.write({"git": "#!/bin/sh\necho planted"}).root / "git").chmod(0o755)
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))
    assert find_git() == real
    assert run_git(repo.root, "--version").startswith(b"git version")


def test_git_starts_no_monitor_that_a_repository_names(repo):
    (repo.write({"monitor": "#!/bin/sh\ntouch started"}).root / "monitor").chmod(0o755)
    repo.commit()
    repo.git("config", "core.fsmonitor", str(repo.root / "monitor"))
    opened = workspace(repo)
    assert (opened.checkout.list_files(), opened.git.uncommitted(".")) == (["monitor"], [])
    assert not (repo.root / "started").exists()


def test_git_is_given_up_on_at_the_time_limit(repo):
    with pytest.raises(GitFailed, match=r"no answer in 0\.1 s"):
        run_git(repo.root, "-c", "alias.slow=!sleep 2", "slow", seconds=0.1)
