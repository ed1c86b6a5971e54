"""A small invented project, and the CLI run in-process."""

import json
from contextlib import chdir

from click.testing import CliRunner

from bicameral.server.cli.main import main
from bicameral.server.workspace.workspace import Workspace

LOGIN = "MAX_FAILURES = 5\n\n\ndef allow_login(failures):\n    return failures < MAX_FAILURES\n"
TEAM = {".bicameral/config.yaml": "mode: team\n"}


def run(repo, *arguments, status=0, stdin=None):
    with chdir(repo.root):
        done = CliRunner().invoke(main, [str(each) for each in arguments], input=stdin, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def ask(repo, *arguments, status=0, stdin=None):
    return json.loads(run(repo, *arguments, "--json", status=status, stdin=stdin).stdout)


def add(repo, text, *arguments):
    return ask(repo, "add", text, *arguments)["decision_id"]


def verify_login(repo, text="Lock an account after five failed logins"):
    repo.write({"login.py": LOGIN})
    decision_id = add(repo, text, "--at", "login.py:allow_login")
    run(repo, "resolve", decision_id, "--verdict", "compliant")
    return decision_id


def texts(repo):
    return sorted(each["description"] for each in ask(repo, "list")["decisions"])


def workspace(repo):
    return Workspace.open(repo.root, "cli")


def event_files(repo):
    return {path: path.read_bytes() for path in (repo.root / ".bicameral/events").rglob("*.jsonl")}


def files_holding(repo, text):
    """Among all of Bicameral's own files, byte by byte."""
    paths = [path for folder in (".git/bicameral", ".bicameral") for path in (repo.root / folder).rglob("*")]
    return [path.name for path in paths if path.is_file() and text.encode() in path.read_bytes()]


def findings(repo):
    with chdir(repo.root):
        done = CliRunner().invoke(main, ["doctor", "--json"], catch_exceptions=False)
    found = json.loads(done.stdout)["findings"]
    assert done.exit_code == (1 if found else 0)
    return {each["code"]: f"{each['message']} {each['remedy']}" for each in found}


def repair(repo):
    with chdir(repo.root):
        done = CliRunner().invoke(main, ["doctor", "--repair", "--json"], catch_exceptions=False)
    return [each["code"] for each in json.loads(done.stdout)["repaired"]]


def old_event(intent):
    """A line as bicameral-mcp 0.5.8 wrote it."""
    mapping = {"intent": intent, "span": {"text": intent, "source_ref": "mtg-1"}}
    record = {"schema_version": 2, "event_type": "ingest.completed", "author": "dev@example.com"}
    return json.dumps(record | {"timestamp": "2026-01-05 08:00:00+00:00", "payload": {"mappings": [mapping]}}) + "\n"
