"""What Windows and macOS do otherwise, simulated on Linux. Each fixture says what it stands in for."""

import errno
import os
import sqlite3
import subprocess
import unicodedata
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from bicameral.ledger import files
from bicameral.ledger.sqlite_uris import uri_of
from bicameral.locator.checkout import is_plain_path
from bicameral.locator.project import find_project
from bicameral.server.mcp.tools.table import TOOLS
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.upkeep import update
from tests.lsp_client import Editor
from tests.support import BICAMERAL, Repo, running
from tests.upkeep.shop import LOGIN, TEAM, add, ask, event_files, files_holding, run, texts, workspace

COMPOSED = "café.py"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)
SECRET = "Zanzibar is the password"


@pytest.fixture
def names_ignore_case(monkeypatch):
    """As on macOS, `lstat` finds a name in any case and Unicode form. Opening a file still takes the true one."""
    lstat = os.lstat

    def folded(name):
        return unicodedata.normalize("NFC", name).casefold()

    def lenient(path, **options):
        found = "/"
        for name in Path(path).absolute().parts[1:]:
            names = os.listdir(found) if os.path.isdir(found) else []
            found = os.path.join(found, next((each for each in names if folded(each) == folded(name)), name))
        return lstat(found, **options)

    monkeypatch.setattr(os, "lstat", lenient)


@pytest.fixture
def open_files_stay(monkeypatch):
    """As on Windows, a file that this process has open can't be deleted."""

    def refusing(delete):
        def refuse(path, *, dir_fd=None):
            folder = os.getcwd() if dir_fd is None else os.readlink(f"/proc/self/fd/{dir_fd}")
            if os.path.join(folder, path) in map(os.path.realpath, Path("/proc/self/fd").iterdir()):
                raise PermissionError(errno.EACCES, "It is being used by another process", str(path))
            delete(path, dir_fd=dir_fd)

        return refuse

    monkeypatch.setattr(os, "unlink", refusing(os.unlink))
    monkeypatch.setattr(os, "remove", refusing(os.remove))


def test_a_path_is_stored_as_git_spells_it(repo, names_ignore_case):
    repo.write({"shop/login.py": LOGIN, DECOMPOSED: LOGIN, "docs/notes.md": "Decision: Carts expire after 30 days.\n"})
    project = find_project(repo.root)
    assert find_project(str(repo.root).upper()) == project
    assert project.relative(f"{repo.root}/shop/login.py".upper()) == "shop/login.py"
    assert project.relative("Shop/New.py") == "shop/New.py"
    assert project.relative(DECOMPOSED) == project.relative(COMPOSED.upper()) == COMPOSED
    [region] = ask(repo, "add", "Lock accounts", "--at", "Shop/Login.py:allow_login")["code_regions"]
    assert region["file_path"] == "shop/login.py"
    for spelling in ("docs/notes.md", "Docs/NOTES.md"):
        run(repo, "ingest", spelling)
    assert len(texts(repo)) == 2
    assert "outside the repository" in run(repo, "add", "No", "--at", ".GIT/config", status=2).output


def test_where_case_counts_only_unicode_forms_are_alike(repo, tmp_path):
    project = find_project(repo.write({"login.py": "", "LOGIN.PY": "", DECOMPOSED: ""}).root)
    assert [project.relative(each) for each in ("login.py", "LOGIN.PY", "Login.py")] == [
        "login.py",
        "LOGIN.PY",
        "Login.py",
    ]
    assert project.relative(COMPOSED) == DECOMPOSED
    (repo.root / f"out-{DECOMPOSED}").symlink_to(tmp_path.parent)
    assert project.relative(f"out-{COMPOSED}/secret") is None


@pytest.mark.parametrize("path", [".git./config", ".GIT /config", "GIT~1/config", "a/.git::$INDEX_ALLOCATION/config"])
def test_no_spelling_in_an_event_reaches_the_git_folder(path):
    assert not is_plain_path(path) and is_plain_path(".github/git~2/.gitignore")


def test_a_purge_empties_the_index_that_a_server_holds(repo, open_files_stay):
    decision_id = add(repo.write({"login.py": f'def zanzibar():\n    """{SECRET}"""\n'}), SECRET)
    with closing(workspace(repo)) as server:
        server.fresh_index()
        assert files_holding(repo, "zanzibar")
        assert "may still hold" not in run(repo, "purge", decision_id).output
        assert files_holding(repo, "zanzibar") == files_holding(repo, SECRET) == []
        repo.write({"login.py": LOGIN})
        assert server.fresh_index().symbols_named("allow_login")


def test_a_held_file_stops_no_other_from_being_deleted(repo, open_files_stay):
    add(repo.write({"login.py": "def zanzibar(): pass\n", **TEAM}), SECRET)
    with closing(workspace(repo)) as server:
        server.fresh_index()
        with open(server.local_files.journal):
            said = run(repo, "uninstall", "--delete-ledger", "--yes", status=2).output
            assert "except" in said and "journal.sqlite3" in said and "index.sqlite3" not in said
            assert (event_files(repo), files_holding(repo, SECRET)) == ({}, ["journal.sqlite3"])
        run(repo, "uninstall", "--delete-ledger", "--yes")
        assert files_holding(repo, SECRET) == files_holding(repo, "zanzibar") == []


def test_the_ledger_outlives_git_init_while_a_server_holds_the_index(tmp_path, open_files_stay):
    add(folder := Repo(tmp_path / "plain").write({"login.py": LOGIN}), SECRET)
    with closing(workspace(folder)) as server:
        server.fresh_index()
        assert texts(Repo.create(folder.root)) == [SECRET]


def test_a_file_that_is_being_read_is_replaced_once_it_is_free(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(errno.EACCES, "Access is denied")] * 2, os.replace

    def busy(old, new):
        if refusals:
            raise refusals.pop()
        replace(old, new)

    monkeypatch.setattr(os, "replace", busy)
    monkeypatch.setattr(files, "_PAUSES_SECONDS", (0, 0))
    files.write_whole(tmp_path / "file", b"new")
    assert (tmp_path / "file").read_bytes() == b"new"


@pytest.mark.parametrize("is_installed", [True, False])
def test_the_running_program_steps_aside_for_an_upgrade(tmp_path, monkeypatch, is_installed):
    (folder := tmp_path / "Scripts").mkdir()
    (launcher := folder / "bicameral.exe").write_text("old")
    monkeypatch.setattr(update, "_windows_launchers", lambda: [launcher])
    with update._launchers_aside(["pip"]):
        assert not launcher.exists()
        if is_installed:
            launcher.write_text("new")
    assert [(each.name, each.read_text()) for each in folder.iterdir()] == [
        (launcher.name, "new" if is_installed else "old")
    ]
    launcher.unlink()
    with pytest.raises(WorkspaceError, match=r"nothing was changed.* run: pip"), update._launchers_aside(["pip"]):
        pytest.fail("the installer ran")


def test_sqlite_takes_the_uri_of_a_unc_path(tmp_path):
    assert uri_of(r"C:\my shop\j") == "file:///C:/my shop/j?"
    assert uri_of(r"\\server\share\j", "mode=ro") == "file:////server/share/j?mode=ro"
    # Linux reads //tmp/x as /tmp/x, so the first folder can play the server.
    sqlite3.connect(uri_of(str(PureWindowsPath(f"/{tmp_path}/é 5%41 #1?"))), uri=True).close()
    assert (tmp_path / "é 5%41 #1?").exists()


@pytest.mark.parametrize(
    ("author", "folder"),
    [("con.x@example.com", "con-.x@example.com"), ("NUL", "nul-"), ("conan", "conan"), ("a" * 79 + ".b", "a" * 79)],
)
def test_windows_can_check_out_every_authors_folder(repo, monkeypatch, author, folder):
    monkeypatch.setenv("GIT_AUTHOR_EMAIL", author)
    add(repo.write(TEAM), SECRET)
    assert [path.parent.name for path in event_files(repo)] == [folder]


def test_event_files_can_be_added_where_git_converts_line_ends(repo):
    run(repo, "setup", "--yes", "--team")
    add(repo, SECRET)
    repo.git("-c", "core.autocrlf=true", "-c", "core.safecrlf=true", "add", ".bicameral/events")
    assert ".jsonl" in repo.git("diff", "--cached", "--name-only")


def test_a_pipe_gets_utf8_whatever_the_code_page(repo):
    add(repo, "Пароль не хранится")
    # As Python sets its streams up for a pipe on Windows.
    code = "import sys; sys.stdout.reconfigure(encoding='cp1252'); from bicameral.server.launch import *; bicameral()"
    command = [Path(BICAMERAL).with_name("python"), "-c", code, "list"]
    assert "Пароль" in subprocess.run(command, cwd=repo.root, capture_output=True).stdout.decode()


def test_wildcards_are_expanded_where_the_shell_did_not(repo):
    notes = {"docs/[a]/one.md": "Decision: Carts expire after 30 days.\n", "docs/[a]/two.md": "Decision: We use UTC.\n"}
    repo.write({"shop/login.py": LOGIN, **notes})
    run(repo, "ingest", "docs/[a]/*.md")
    assert len(texts(repo)) == 2
    decision_id = add(repo, "Lock accounts", "--at", "shop/login.py:allow_login", "--at", "shop/*.py")
    assert "shop/*.py" in run(repo, "show", decision_id).output
    run(repo, "resolve", decision_id, "--verdict", "compliant")
    run(repo.edit("shop/login.py", "5", "6"), "check", "**/*.py", status=1)
    assert "*.txt" in run(repo, "check", "*.txt", status=2).output


def test_the_language_server_keeps_its_input_from_libraries(repo):
    with running(Editor(repo.root)) as editor:
        assert os.readlink(f"/proc/{editor.process.pid}/fd/0") == os.devnull


@pytest.mark.parametrize("how", ["cancel", "shutdown"])
def test_a_write_that_is_recorded_is_never_answered_as_cancelled(repo, how):
    add(repo, "First")
    with running(Editor(repo.root)) as editor:
        with workspace(repo).journal.transaction():  # holds the write up
            params = {"command": "bicameral.add", "arguments": [{"text": SECRET}]}
            reply = editor.start_request("workspace/executeCommand", params)
            editor.request("bicameral/decisions", {})
            if how == "cancel":
                editor.notify("$/cancelRequest", {"id": 2})
            editor.request(*(("bicameral/decisions", {}) if how == "cancel" else ("shutdown", None)))
        answer = reply.result(60)
        assert (answer["id"], answer["result"]["message"][:8]) == (2, "Recorded")
    assert SECRET in texts(repo)


def test_only_tools_that_just_add_say_that_they_destroy_nothing():
    harmless = {name for name, each in TOOLS.items() if each.annotations.destructive_hint is False}
    assert harmless == {"bicameral_rule", "bicameral_waive", "bicameral_ratify", "bicameral_dashboard"}
