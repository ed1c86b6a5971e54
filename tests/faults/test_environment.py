"""A machine in trouble gets a clear message, and loses nothing."""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.ledger_support import LOGIN, TEAM, decisions, status, verified
from tests.support import BICAMERAL, BIN

PATH = "shop/login.py"
JOURNAL = ".git/bicameral/journal.sqlite3"
# Root may write anywhere, so it gives up that right for the command that it then becomes.
WITHOUT_OVERRIDE = (
    "import ctypes, os, sys; ctypes.CDLL(None).prctl(24, 1, 0, 0, 0); os.execv(sys.argv[1], sys.argv[1:])"
)


@pytest.fixture(params=[{}, TEAM], ids=["solo", "team"])
def shop(repo, request):
    repo.decision_id = verified(repo.write({PATH: LOGIN, **request.param}))
    repo.commit()
    return repo


def run(repo, *command, **options):
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def test_a_full_disk(shop):
    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    before = decisions(shop)
    done = run(shop, BICAMERAL, "add", "No room for this", preexec_fn=no_room)
    assert (done.returncode, "disk isn't full" in done.stderr) == (2, True)
    assert run(shop.edit(PATH, "<", ">"), BICAMERAL, "check", preexec_fn=no_room).returncode == 1
    assert decisions(shop).keys() == before.keys()


def test_a_read_only_checkout(shop):
    command = [sys.executable, "-c", WITHOUT_OVERRIDE, BICAMERAL] if os.geteuid() == 0 else [BICAMERAL]
    shop.edit(PATH, "<", ">")
    subprocess.run(["chmod", "-R", "a-w", shop.root], check=True)
    try:
        done = run(shop, *command, "add", "Nowhere to put this")
        assert (done.returncode, "read-only" in done.stderr) == (2, True)
        assert run(shop, *command, "check").returncode == 1
        assert "allow_login" in run(shop, *command, "locate", "allow login").stdout
    finally:
        subprocess.run(["chmod", "-R", "u+w", shop.root], check=True)


def test_damaged_caches_are_rebuilt(shop):
    shop.run("locate", "login")
    shop.write({f".git/bicameral/{name}": b"\x00garbage" * 999 for name in ("index.sqlite3", "locations.json")})
    shop.git("mv", PATH, "shop/auth.py")
    assert status(shop, shop.decision_id) == "reflected"
    assert "shop/auth.py" in shop.run("locate", "allow login").stdout


def test_a_damaged_journal_is_reported_and_never_overwritten(shop):
    damaged = b"not a database " * 500
    shop.write({JOURNAL: damaged})
    assert "is damaged" in shop.run("add", "Anything", status=2).stderr
    assert (shop.root / JOURNAL).read_bytes() == damaged


def test_a_journal_from_a_newer_version_is_left_alone(shop):
    with closing(sqlite3.connect(shop.root / JOURNAL)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (shop.root / JOURNAL).read_bytes()
    assert "newer Bicameral" in shop.run("add", "Anything", status=2).stderr
    assert (shop.root / JOURNAL).read_bytes() == before


def test_without_git(shop):
    environment = os.environ | {"PATH": str(BIN)}
    assert run(shop, BICAMERAL, "add", "Greet", "--at", f"{PATH}:greet", env=environment).returncode == 0
    done = run(shop.edit(PATH, "= 5", "= 6"), BICAMERAL, "check", env=environment)
    assert (done.returncode, "changed from 5 to 6" in done.stdout) == (1, True)
    assert "needs git" in run(shop, BICAMERAL, "check", "--ref", "main", env=environment).stderr
