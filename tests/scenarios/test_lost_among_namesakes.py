"""The search for lost code reads each file once, and isn't made again until something has changed."""

from contextlib import closing

import pytest

from bicameral.locator import code_cache
from bicameral.locator.following.follow import Follower
from bicameral.locator.languages.engine.language import Language
from bicameral.server.workspace import workspace as workspace_module
from bicameral.server.workspace.unsaved.buffer_snapshot import with_edits
from bicameral.server.workspace.workspace import Workspace
from tests.ledger_support import TEAM, add, decisions, judge

NAMES = [f"rule_{each}" for each in range(4)]
OLD = "".join(f"def {name}(order):\n    return order.total_{name} < order.ceiling\n\n\n" for name in NAMES)
OTHERS = {
    f"m{file}.py": f"# File {file}\n" + "".join(f"def {name}():\n    yield {file}\n\n\n" for name in NAMES)
    for file in range(8)
}


@pytest.fixture
def lost(repo):
    repo.write({"old.py": OLD, "notes.py": "a = 1\n"}).commit()
    judge(repo, add(repo, "The old rules hold", *(f"old.py:{name}" for name in NAMES)))
    return repo.write({"old.py": "KEPT = 1\n", **OTHERS})


def spy(monkeypatch, owner, method):
    real, calls = getattr(owner, method), []
    monkeypatch.setattr(owner, method, lambda *arguments: calls.append(arguments) or real(*arguments))
    return calls


def regions(repo):
    [decision] = decisions(repo).values()
    return [(each["status"], each["file_path"]) for each in decision["code_regions"]]


def test_a_server_parses_each_file_once_however_little_it_keeps(lost, monkeypatch):
    monkeypatch.setattr(workspace_module, "LEAN", code_cache.CacheLimits(files=1, trees=1))
    parses = spy(monkeypatch, Language, "parse")
    with closing(Workspace.open(lost.root, "lsp")) as workspace:
        saved = workspace.snapshot()
        assert [each.is_removed for each in saved.reports()[0].regions] == [True] * len(NAMES)
        workspace.code_cache.shrink()
        assert with_edits(saved, {"old.py": "KEPT = 2\n"}).reports()[0].status == "drifted"
    assert sorted(each[1].decode() for each in parses if each[1].startswith(b"# File")) == list(OTHERS.values())


def test_it_is_not_looked_for_again_until_a_file_or_the_history_changes(lost, monkeypatch):
    first, followed = regions(lost), spy(monkeypatch, Follower, "follow")

    def is_looked_for():
        followed.clear()
        assert regions(lost) == first
        return any(follower.reads.view.commit is None for follower, *_ in followed)

    assert not is_looked_for()
    for change in (lambda: lost.write({"notes.py": "a = 2\n"}), lost.commit, lambda: lost.git("reset", "--soft", "@~")):
        change()
        assert (is_looked_for(), is_looked_for()) == (True, False)
    assert regions(lost.write({"notes.py": OLD})) == [("reflected", "notes.py")] * len(NAMES)


def test_it_is_looked_for_again_once_more_history_is_fetched(repo, tmp_path):
    repo.write({"old.py": OLD, **TEAM}).commit()
    judge(repo, add(repo, "The old rule holds", "old.py:rule_0"))
    repo.commit()
    repo.git("mv", "old.py", "new.py")
    repo.commit()
    repo.write({"new.py": "KEPT = 1\n"}).commit()
    clone = repo.clone(tmp_path / "shallow", "--depth=1")
    assert regions(clone) == [("drifted", "old.py")]
    clone.git("fetch", "--unshallow")
    assert regions(clone) == regions(repo) == [("drifted", "new.py")]


def test_a_server_finds_it_wherever_it_comes_back(lost):
    with closing(Workspace.open(lost.root, "lsp")) as workspace:

        def found_in(buffers=()):
            saved = workspace.snapshot()
            [report] = (with_edits(saved, buffers) if buffers else saved).reports()
            workspace.save_caches()
            return {each.path for each in report.regions if each.status == "reflected"}

        assert found_in() == set()
        assert (found_in({"unsaved.py": OLD}), found_in({"notes.py": OLD})) == ({"unsaved.py"}, {"notes.py"})
        lost.write({".git/info/exclude": "new/\n", "new/rules.py": OLD, "rules.txt": OLD})
        assert found_in() == set()
        lost.write({".git/info/exclude": ""})
        assert found_in() == {"new/rules.py"}
        (lost.root / "new/rules.py").unlink()
        assert found_in() == set()
        (lost.root / "rules.txt").rename(lost.root / "rules.py")
        assert found_in() == {"rules.py"}
        (lost.root / "rules.py").unlink()
        assert found_in() == set()
        lost.git("checkout", "--", "old.py")
        assert found_in() == {"old.py"}
