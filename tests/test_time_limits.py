"""A test that is stuck fails, and the run goes on."""

import subprocess
import sys

from tests.support import PATIENCE, PROJECT

STUCK = """
import threading, pytest

never = threading.Event()

@pytest.fixture
def stuck_at_the_end():
    yield
    never.wait()

def test_stuck_again_while_cleaning_up():
    try:
        never.wait()
    finally:
        never.wait()

def test_stuck_after_a_failure(stuck_at_the_end):
    assert False
"""


def test_a_wait_during_clean_up_is_ended_too(tmp_path, monkeypatch):
    (tmp_path / "test_stuck.py").write_text(STUCK)
    monkeypatch.setenv("PYTHONPATH", str(PROJECT))
    plugins = ["--disable-plugin-autoload", "-p", "pytest_timeout", "-p", "tests.time_limits"]
    command = [sys.executable, "-m", "pytest", *plugins, "--timeout=0.5", "--tb=no"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)
    assert "2 failed, 1 error" in done.stdout
