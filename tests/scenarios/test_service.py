"""What adapters may count on: reports are plain data, and a cache never decides an answer."""

import subprocess
from contextlib import closing

import pytest

from bicameral.server.workspace.api.status import RegionReport, Workspace, bound_in, decisions_of, findings_of
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.unsaved.buffer_snapshot import with_edits
from tests.ledger_support import LOGIN, verified

CHARGE = "from shop.{} import FEE\n\n\ndef charge(item):\n    return item.total * FEE / 100\n"


@pytest.fixture
def workspace(repo):
    files = {"shop/__init__.py": "", "shop/rates.py": "FEE = 2\n", "shop/promotions.py": "FEE = 1\n"}
    repo.write(files | {"shop/pay.py": CHARGE.format("rates"), "shop/login.py": LOGIN}).commit()
    verified(repo, "The fee is 2%", "shop/pay.py:charge")
    verified(repo)
    with closing(Workspace.open(repo.root, "mcp")) as opened:
        yield opened


def texts(reports):
    return [report.decision.text for report in reports]


def files_in(repo):
    """A reader of the journal makes SQLite's own side files."""
    files = (path for path in repo.root.rglob("*") if path.is_file() and not path.name.endswith(("-wal", "-shm")))
    return {path: path.stat().st_mtime_ns for path in files}


def test_reports_write_no_file_and_reading_one_runs_no_git(repo, workspace, monkeypatch):
    repo.edit("shop/rates.py", "2", "3").git("mv", "shop/login.py", "shop/access.py")
    before = files_in(repo)
    reports = workspace.snapshot().reports()
    assert files_in(repo) == before

    monkeypatch.setattr(subprocess, "Popen", None)
    for path in list(repo.root.rglob("*.py")):
        path.unlink()
    properties = [name for name, each in vars(RegionReport).items() if isinstance(each, property)]
    fee, lockout = ({name: getattr(report.regions[0], name) for name in properties} for report in reports)
    assert (fee["changes"][0].phrase, lockout["label"]) == ("FEE changed from 2 to 3", "shop/access.py:allow_login")
    assert [(each.code, str(each.cause)) for each in findings_of(reports)] == [("drifted", "shop/rates.py:FEE")]


def test_a_file_that_nobody_touched_gains_the_decision_whose_import_was_switched_to_it(repo, workspace):
    assert texts(decisions_of(workspace.snapshot(), "shop/promotions.py")) == []
    repo.edit("shop/pay.py", "rates", "promotions")
    assert texts(decisions_of(workspace.snapshot(), "shop/promotions.py")) == ["The fee is 2%"]


def test_a_file_that_lost_a_constant_still_has_the_decision_that_this_drifted(repo, workspace):
    repo.write({"shop/rates.py": "TAX = 2\n"})
    assert [each.status for each in decisions_of(workspace.snapshot(), "shop/rates.py")] == ["drifted"]


def test_a_near_snapshot_leaves_out_only_what_the_file_cannot_concern(repo, workspace):
    workspace.snapshot().reports()
    repo.git("mv", "shop/pay.py", "shop/billing.py")
    near = workspace.snapshot_near(["shop/billing.py"])
    assert (
        [each.text for each in near.ledger.decisions] == texts(bound_in(near, ["shop/billing.py"])) == ["The fee is 2%"]
    )


def test_a_survey_that_runs_out_of_time_says_so(workspace):
    with pytest.raises(WorkspaceError, match="2 are still to be located"):
        workspace.snapshot().survey(seconds=-1)


def test_what_an_outdated_view_made_of_a_buffer_is_not_believed_later(repo, workspace):
    outdated = workspace.snapshot()
    assert "shop/rates.py" in outdated.view.listing
    (repo.root / "shop/rates.py").rename(repo.root / "shop/fees.py")
    assert with_edits(outdated, {"shop/pay.py": CHARGE.format("fees")}).reports()[0].status == "drifted"
    repo.write({"shop/pay.py": CHARGE.format("fees")})
    assert workspace.snapshot().reports()[0].status == "reflected"


@pytest.mark.parametrize("pasted_in", ["shop/billing.py", "shop/__init__.py"])
def test_code_that_was_cut_and_later_pasted_rests_on_its_constant_again(repo, workspace, pasted_in):
    (repo.root / "shop/pay.py").unlink()
    workspace.snapshot().reports()
    repo.write({pasted_in: CHARGE.format("rates")})
    assert texts(decisions_of(workspace.snapshot_near(["shop/rates.py"]), "shop/rates.py")) == ["The fee is 2%"]


def test_a_survey_that_was_damaged_but_still_parses_is_not_believed(repo, workspace):
    workspace.snapshot().reports()
    workspace.save_caches()
    cache = repo.root / ".git/bicameral/locations.json"
    cache.write_text(cache.read_text().replace('"shop/rates.py":[', '"shop/ratez.py":[', 1))
    with closing(Workspace.open(repo.root, "cli")) as reopened:
        assert texts(decisions_of(reopened.snapshot(), "shop/rates.py")) == ["The fee is 2%"]
