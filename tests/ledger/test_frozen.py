"""What a release stored opens, whole, in every later one. The files under tests/data/frozen are never edited."""

import json
import shutil

import pytest

from bicameral.ledger.events import FORMAT_VERSION
from bicameral.ledger.storage.journal import SCHEMA_VERSION
from bicameral.server.workspace.intake import candidates
from bicameral.server.workspace.workspace import Workspace
from tests.ledger_support import TEAM, add, decisions
from tests.support import DATA, Repo

VERSIONS = sorted(folder for folder in (DATA / "frozen").iterdir() if folder.is_dir())


def as_journal(frozen, repo):
    repo.write({".git/bicameral/journal.sqlite3": (frozen / "journal.sqlite3").read_bytes()})


def as_event_files(frozen, repo):
    shutil.copytree(frozen / "events", repo.write(TEAM).root / ".bicameral/events")


def as_export(frozen, repo):
    repo.run("import", str(frozen / "export.jsonl"))


def test_the_present_format_is_frozen():
    assert f"events-{FORMAT_VERSION}-journal-{SCHEMA_VERSION}" in [folder.name for folder in VERSIONS]


@pytest.mark.parametrize("stored", [as_journal, as_event_files, as_export])
@pytest.mark.parametrize("frozen", VERSIONS, ids=lambda folder: folder.name)
def test_a_frozen_ledger_opens_whole(frozen, stored, tmp_path):
    repo = Repo.create(shutil.copytree(frozen / "code", tmp_path / "repo"))
    stored(frozen, repo)
    expected = json.loads((frozen / "expected.json").read_text())
    assert_holds(decisions(repo), expected["decisions"])
    snapshot = Workspace.open(repo.root, "cli").snapshot()
    assert (snapshot.ledger.problems, len(snapshot.ledger.events)) == ([], expected["events"])
    if stored is not as_event_files:
        assert [each.id for each in candidates.waiting(snapshot)] == expected["candidates"]
    assert add(repo, "Recorded by a later release") in decisions(repo)


def assert_holds(found, expected, where="decisions"):
    """Later releases may add fields."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(found[name], value, f"{where}.{name}")
    elif isinstance(expected, list):
        for position, (each, value) in enumerate(zip(found, expected, strict=True)):
            assert_holds(each, value, f"{where}[{position}]")
    else:
        assert found == expected, where
