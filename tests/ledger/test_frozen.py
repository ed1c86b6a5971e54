"""What a release stored opens, whole, in every later one. The files under tests/data/frozen are never edited."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.compatibility.encoded_files import apply
from tests.dashboard_client import Site
from tests.lsp_client import Editor
from tests.support import DATA, Repo, running

LEDGERS = sorted(folder for folder in (DATA / "frozen").iterdir() if folder.is_dir())
EXPECTED = {folder: json.loads((folder / "expected.json").read_text()) for folder in LEDGERS}
JOURNAL = ".git/bicameral/journal.sqlite3"


def as_journal(stored, repo):
    repo.write({JOURNAL: stored.read_bytes()})


def as_event_files(stored, repo):
    shutil.copytree(stored, repo.write({".bicameral/config.yaml": "mode: team\n"}).root / ".bicameral/events")


def as_export(stored, repo):
    repo.run("import", str(stored))


FORMS = {"journal.sqlite3": as_journal, "events": as_event_files, "export.jsonl": as_export}
STORED = [folder / form for folder in LEDGERS for form in FORMS if (folder / form).exists()]
# The first ledger came with no edits, and an export holds the same events as the form beside it.
EDITABLE = [each for each in STORED if "real_edits" in EXPECTED[each.parent] and each.name != "export.jsonl"]


def for_each(stored):
    return pytest.mark.parametrize("stored", stored, ids=lambda path: f"{path.parent.name}/{path.name}")


@pytest.fixture
def expected(stored):
    return EXPECTED[stored.parent]


@pytest.fixture
def opened(stored, tmp_path):
    repo = Repo.create(shutil.copytree(stored.parent / "code", tmp_path / "repo"))
    FORMS[stored.name](stored, repo)
    repo.commit()
    return repo


@pytest.fixture
def site(opened):
    """The dashboard gives what `show --json` does, without a process for each decision."""
    with running(Site(opened.root)) as site:
        yield site


def test_the_present_format_is_frozen(repo, tmp_path):
    def versions(journal, export):
        with closing(sqlite3.connect(shutil.copy(journal, tmp_path))) as connection:
            [schema] = connection.execute("PRAGMA user_version").fetchone()
        return schema, max(each["version"] for each in map(json.loads, export.splitlines()) if "id" in each)

    repo.run("add", "Invoices are numbered")
    journals = [each for each in STORED if each.name == "journal.sqlite3"]
    frozen = [versions(each, each.with_name("export.jsonl").read_text()) for each in journals]
    assert versions(repo.root / JOURNAL, repo.run("export").stdout) in frozen


@for_each(STORED)
def test_a_frozen_ledger_opens_whole_and_takes_writes(stored, opened, site, expected):
    assert_shows(site, expected["decisions"])
    assert count_events(opened) == expected["events"]
    if stored.name != "events":
        assert [each["candidate_id"] for each in opened.json("review")["candidates"]] == expected["candidates"]
    added = opened.json("add", "Recorded by a later release")["decision_id"]
    assert statuses(site)[added] == "ungrounded"


@for_each([each for each in STORED if each.name != "export.jsonl"])
def test_it_shows_the_same_after_a_harmless_edit_to_every_file(opened, site, expected):
    """While a file's bytes are those that were verified, it isn't even parsed."""
    edits = expected.get("harmless_edits", [])
    apply(opened, edits)
    for path in set(opened.git("ls-files", ":!.bicameral").split("\n")) - {path for path, *_ in edits}:
        text = opened.read(path)
        opened.write({path: text[:-1] if text.endswith("\n") else text + "\n"})
    assert_shows(site, expected["decisions"])


@for_each(EDITABLE)
def test_one_changed_character_drifts_until_a_new_verdict(opened, site, expected):
    before = {name: each["status"] for name, each in expected["decisions"].items()}
    drifted = expected["drifted_by_real_edits"]
    assert {before[each] for each in drifted} == {"reflected"}
    apply(opened, expected["real_edits"])
    assert statuses(site) == before | dict.fromkeys(drifted, "drifted")
    opened.run("resolve", *drifted, "--verdict", "compliant")
    assert statuses(site) == before


@for_each(EDITABLE)
def test_its_sources_read_as_they_did(opened, site, expected):
    sources = expected["sources"]
    with running(Editor(opened.root)) as editor:
        for path, codec in sources.items():
            text = (opened.root / path).read_bytes().decode(codec).removeprefix("\ufeff")
            editor.open(path, text)
            assert "source-changed" in [each["code"] for each in editor.type(path, text + "More words.\n")]
            assert "source-changed" not in [each["code"] for each in editor.type(path, text)]

    def ingest_again():
        stats = opened.json("ingest", *sources)["stats"]
        assert (stats["sources"], stats["added"], stats["amended"]) == (len(sources), 0, 0)

    ingest_again()
    assert count_events(opened) == expected["events"]
    apply(opened, [edit for edit in expected["harmless_edits"] if edit[0] in sources])
    ingest_again()
    assert_shows(site, expected["decisions"])


def statuses(site):
    return {each["decision_id"]: each["status"] for each in site.json("/api/decisions")["decisions"]}


def count_events(repo):
    return sum("id" in each for each in repo.json("export")["records"])


def assert_shows(site, expected):
    assert (site.json("/api/decisions")["problems"], statuses(site).keys()) == ([], expected.keys())
    assert_holds({each: site.json(f"/api/decisions/{each}") for each in expected}, expected)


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
