"""Real repositories and real processes for the tests."""

import json
import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent
DATA = PROJECT / "tests" / "data"
TOOLS = PROJECT / ".tools"
SHARED = PROJECT.parent / "shared"
BIN = Path(sys.executable).parent
BICAMERAL = str(BIN / "bicameral")
PRODUCT_VARIABLES = ("BICAMERAL_", "TYPESAFE_", "CLAUDE_", "GIT_", "XDG_", "REPO_PATH", "SURREAL_URL", "CODE_LOCATOR_")
# How long to wait for a process. It only stops a hang: it measures nothing.
PATIENCE = 120


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, email="dev@example.com"):
        root.mkdir(parents=True, exist_ok=True)
        repo = cls(root)
        repo.git("init", "-q", "-b", "main")
        return repo.identify(email)

    def clone(self, root, *options, email="other@example.com"):
        self.git("clone", "-q", *options, self.root.as_uri(), str(root))
        return Repo(root).identify(email)

    def copy(self, root, ignore=None):
        return Repo(shutil.copytree(self.root, root, symlinks=True, ignore=ignore))

    def identify(self, email):
        with (self.root / ".git" / "config").open("a") as config:
            # Or else every commit starts a second git, to find that there is nothing to tidy.
            config.write("[maintenance]\n\tauto = false\n")
            config.write(f"[user]\n\temail = {email}\n\tname = {email.partition('@')[0]}\n")
        return self

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True, timeout=PATIENCE)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def write(self, files):
        for path, content in files.items():
            target = self.root / path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def edit(self, path, old, new):
        assert old in self.read(path), f"{old!r} is not in {path}"
        return self.write({path: self.read(path).replace(old, new)})

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, status=0, stdin=""):
        """Run the installed command, and hold it to an exit status."""
        command = [BICAMERAL, *arguments]
        done = subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)


@contextmanager
def at_home(home):
    """Nothing inside sees or changes the settings of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(PRODUCT_VARIABLES) and name != "GIT_SSL_CAINFO":
                patch.delenv(name)
        patch.setenv("HOME", str(home))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        yield home


def missing_tool(reason):
    """A tool that isn't installed skips a test, except in CI."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def eventually(probe, seconds=30):
    """The first true result of `probe`. The limit only stops a hang: it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.02)
    return result


def lines_of(stream):
    """A `readline` for a process's output that gives up on a silent one. The stream must be read no other way."""
    lines = queue.SimpleQueue()

    def read():
        while line := stream.readline():
            lines.put(line)
        lines.put(line)

    threading.Thread(target=read, daemon=True).start()
    return lambda: lines.get(timeout=PATIENCE)


@contextmanager
def started(command, **options):
    """As `with Popen(...)`, which after a failure would wait for a process that has no reason to end."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
            process.wait(PATIENCE)
        finally:
            process.kill()


@contextmanager
def running(client):
    try:
        yield client
    finally:
        client.stop()
