"""`review` in a real pseudo-terminal."""

import os
import select

import pytest

from tests.sources.test_ingest import CODE, TALK, ask, run, verify
from tests.support import BICAMERAL, started

pty = pytest.importorskip("pty")
termios = pytest.importorskip("termios")


def review(repo, keys):
    """Press each key once a card has asked for one, and return all that was shown."""
    terminal, follower = pty.openpty()
    environment = os.environ | {"COLUMNS": "140", "TERM": "dumb"}
    shown, pressed = b"", 0
    with started([BICAMERAL, "review"], cwd=repo.root, env=environment, stdin=follower, stdout=follower) as process:
        while process.poll() is None or select.select([terminal], [], [], 0)[0]:
            if select.select([terminal], [], [], 0.02)[0]:
                shown += os.read(terminal, 65536)
            is_listening = not termios.tcgetattr(follower)[3] & termios.ICANON
            if is_listening and shown.count(b"q quit") > pressed:
                os.write(terminal, (keys + "q")[min(pressed, len(keys))].encode())
                pressed += 1
    os.close(terminal)
    os.close(follower)
    assert process.returncode == 0
    return shown.decode()


def test_from_a_raw_transcript_to_verified_code_in_two_keys(repo):
    run(repo.write(CODE | {"a.vtt": TALK}), "ingest", "a.vtt")
    shown = review(repo, "ac")
    assert "“Okay, so we decided to lock an account" in shown
    assert "return failed_logins < 5" in shown
    assert [each["status"] for each in ask(repo, "list")["decisions"]] == ["reflected"]


def test_drift_comes_first_and_skipping_changes_nothing(repo):
    run(repo.write(CODE | {"a.vtt": TALK}), "ingest", "a.vtt")
    verify(repo, ask(repo, "add", "Five [bold]tries[/bold] only")["decision_id"])
    repo.edit("shop/login.py", "5", "500")
    shown = review(repo, "ss")
    assert shown.index("+    return failed_logins < 500") < shown.index("Candidate")
    assert "[bold]tries[/bold]" in shown
    assert [len(ask(repo, "review")[part]) for part in ("drift", "candidates")] == [1, 1]
    review(repo, "cd")
    assert run(repo, "review").stdout == "Nothing to review.\n"
