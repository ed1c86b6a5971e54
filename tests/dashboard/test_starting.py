import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.dashboard.conftest import send
from tests.support import BICAMERAL, PATIENCE, eventually, started

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses signals, a terminal and a shell script")

AS_AN_AGENTS_SERVER = """
import json, sys, urllib.request
from bicameral.server.dashboard.serving import start_for_agent
from bicameral.server.workspace.workspace import Workspace

workspace = Workspace.open(None, "mcp")
replies = [start_for_agent(workspace), start_for_agent(workspace, open_browser=True)]
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
stream = direct.open(replies[0]["url"].replace("/?", "/api/changes?"))
stream.readline()
print(json.dumps(replies), workspace.surface, sep="\\n", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Where a stand-in browser, which is as noisy as a real one, writes the URL that it was given."""
    record, program = tmp_path / "opened", tmp_path / "browser"
    program.write_text(f'#!/bin/sh\necho Opening in an existing session\necho "$1" > "{record}"\n')
    program.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(program))
    return record


@pytest.fixture
def interruptible():
    """A run that a shell started in the background ignores interrupts, and its children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def can_write(port, url):
    first = send(port, "/" + url.strip().rpartition("/")[2])
    token = (first.headers["location"] or url).strip().rpartition("=")[2]
    return send(port, f"/api/decisions?token={token}").json["can_write"]


def test_the_command_prints_its_link_and_stops_cleanly(repo, opened, interruptible):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with started([BICAMERAL, "dashboard", "--json"], cwd=repo.root, text=True, **pipes) as process:
        try:
            link = json.loads(process.stdout.readline())
            assert link["url"].startswith(f"http://127.0.0.1:{link['port']}/?token=")
            assert can_write(link["port"], link["url"])
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=PATIENCE), process.returncode) == (("", ""), 0)
    assert not opened.exists()


def test_on_a_terminal_it_opens_a_browser(repo, opened):
    ours, theirs = os.openpty()
    with started([BICAMERAL, "dashboard"], cwd=repo.root, stdout=theirs) as process:
        try:
            url = eventually(lambda: opened.exists() and opened.read_text())
            assert can_write(int(url.split(":")[2].partition("/")[0]), url)
        finally:
            process.terminate()
            os.close(ours)
            os.close(theirs)


def test_a_port_in_use_is_explained(repo, dashboard):
    refused = repo.run("dashboard", "--port", str(dashboard.port), status=2)
    assert f"Can't listen on port {dashboard.port}" in refused.stderr and "Traceback" not in refused.stderr


def test_an_agent_gets_a_link_that_reads_and_its_user_a_browser_that_writes(repo, opened):
    repo.write({"webbrowser.py": "open('ran', 'w')\n"})
    command = [sys.executable, "-P", "-c", AS_AN_AGENTS_SERVER]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with started(command, cwd=repo.root, text=True, **pipes) as process:
        first, second = json.loads(process.stdout.readline())
        assert (first["status"], second) == ("started", first | {"status": "already_running"})
        assert process.stdout.readline() == "mcp\n"
        assert not can_write(first["port"], first["url"])
        assert can_write(first["port"], eventually(lambda: opened.exists() and opened.read_text()))
        # It exits with a page still listening, and has put nothing else on the streams that MCP uses.
        assert (process.communicate(timeout=PATIENCE), process.returncode) == (("", ""), 0)
    assert not Path(repo.root, "ran").exists()
