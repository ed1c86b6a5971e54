"""Real repositories and real processes for the tests."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent
DATA = PROJECT / "tests" / "data"
TOOLS = PROJECT / ".tools"
SHARED = PROJECT.parent / "shared"
BIN = Path(sys.executable).parent
BICAMERAL = str(BIN / "bicameral")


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

    def identify(self, email):
        with (self.root / ".git" / "config").open("a") as config:
            config.write(f"[user]\n\temail = {email}\n\tname = {email.partition('@')[0]}\n")
        return self

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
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
        done = subprocess.run([BICAMERAL, *arguments], cwd=self.root, input=stdin, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)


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
