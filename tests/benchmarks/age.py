"""What fifty times the history costs. Run with `python -m tests.benchmarks.age [RUNS [FILES]]`.

Each row is a whole process, run by turns on a young and an old ledger of the same decisions. Its ratio is of the median
CPU times, git's included. The exit status says whether the rows that are marked * met their targets.
"""

import json
import os
import re
import statistics
import sys
import tempfile
import time
from contextlib import closing
from functools import cache
from itertools import count
from pathlib import Path

from bicameral.ledger.storage import contents, event_files
from bicameral.ledger.storage.shelves import WorkTreeShelf
from bicameral.server.workspace.workspace import Workspace
from tests import aged_ledger
from tests.benchmarks.hooks import cpu_of_children
from tests.lsp_client import Editor
from tests.mcp_client import Sidecar
from tests.support import at_home, running

DECISIONS, YOUNG, OLD = 500, 1_000, 50_000
BOUND, BEFORE, DRIFTED = "rules/r7.py", "LIMIT + 3:", "LIMIT - 3:"
MEMORY_TARGET = 1.25
numbers = count()


def main(runs=5, files=OLD):
    # An installed package has its bytecode. Here the run before the timed ones writes it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch, at_home(scratch):
        young, seed = aged_ledger.seeded(Path(scratch, "young"), DECISIONS)
        old = young.copy(Path(scratch, "old"))
        repos = aged_ledger.age(young, seed, YOUNG), aged_ledger.age(old, seed, files)
        time.sleep(3)  # files that changed a moment ago are checked with more care
        print(f"{DECISIONS} decisions, {files:,} event files against {YOUNG:,}. Medians of {runs} runs.")
        bare, stamped = (min(cpu_of(work, old) for _ in range(runs)) * 1000 for work in (lstat_each, stamp_each))
        print(f"The floor, one lstat of each file: {bare:.0f} ms of CPU. With their stamps taken: {stamped:.0f} ms.")
        met = [measure(repos, runs, *row) for row in team_rows()]
        met.append(measure_memory(repos))
        for repo in repos:
            go_solo(repo)
        met += [measure(repos, runs, *row) for row in solo_rows()]
    return 0 if all(met) else 1


def team_rows():
    """A name, the target, what is timed, and what comes before each run."""
    yield "check, fresh clone *", 5, check, aged_ledger.forget_caches
    yield "check, warm *", 2, check
    yield "why, warm *", 2, lambda repo: repo.run("why", f"{BOUND}:rule_7_3")
    yield "show, warm", 2, lambda repo: repo.run("show", decision_of(repo))
    yield "hook, a command", 2, lambda repo: hook(repo, "Bash", {"command": "pytest -q"})
    yield "hook, a harmless edit", 2, lambda repo: edit(repo, "def rule_7_3", "# Read.\ndef rule_7_3", is_drift=False)
    yield "hook, a drifting edit", 2, lambda repo: edit(repo, BEFORE, DRIFTED, is_drift=True)
    yield "language server, to its lenses", 2, open_in_editor
    yield "MCP server, to its first answer", 2, ask_sidecar
    yield "check, a region drifted", 2, lambda repo: repo.run("check", status=1), drift
    yield "resolve", 2, resolve, drift
    yield "add", 2, add
    yield "check, after a pull", 2, check, pull
    yield "check --base", 2, lambda repo: repo.run("check", "--base", "HEAD~1")


def solo_rows():
    yield "solo: check, warm", 2, check
    yield "solo: add", 2, add


def check(repo):
    assert f"{DECISIONS} reflected" in repo.run("check").stdout


def add(repo):
    repo.run("add", f"Invoices of kind {next(numbers)} are kept")


def resolve(repo):
    repo.run("resolve", decision_of(repo), "--verdict", "compliant")


def drift(repo):
    repo.write({BOUND: re.sub(r"return total \* 7\.3\d*", f"return total * 7.3{next(numbers)}1", repo.read(BOUND))})


def pull(repo):
    """What a teammate's three verdicts leave behind: changed code, and event files that this clone hasn't read."""
    check(repo)
    caches = {path: path.read_bytes() for path in repo.root.glob(".git/bicameral/*") if path.is_file()}
    for _ in range(3):
        drift(repo)
        resolve(repo)
    repo.commit()
    aged_ledger.forget_caches(repo)
    repo.write({path: content for path, content in caches.items() if "sqlite" not in path.name})


@cache
def decision_of(repo):
    return repo.json("why", f"{BOUND}:rule_7_3")["decisions"][0]["decision_id"]


def edit(repo, old, new, is_drift):
    said = hook(repo, "Edit", {"file_path": BOUND, "old_string": old, "new_string": new})
    assert ("this edit changes code bound to a decision" in said) == is_drift, said


def hook(repo, tool, arguments):
    event = {"hook_event_name": "PreToolUse", "session_id": str(next(numbers)), "cwd": str(repo.root)}
    payload = json.dumps(event | {"tool_name": tool, "tool_input": arguments, "tool_use_id": str(next(numbers))})
    return repo.run("hook", "claude", stdin=payload).stdout


def open_in_editor(repo):
    with running(Editor(repo.root)) as editor:
        editor.open(BOUND)
        assert len(editor.lenses(BOUND)) == aged_ledger.FUNCTIONS_IN_A_FILE


def ask_sidecar(repo):
    with running(Sidecar(repo.root)) as sidecar:
        assert "rule 3" in json.dumps(sidecar.call("bicameral_drift", file_path=BOUND))


def go_solo(repo):
    with closing(Workspace.open(repo.root, "cli")) as workspace, workspace.journal.transaction() as connection:
        contents.add_to_journal(connection, contents.Contents(contents.of_event_files(repo.root).rows))
    repo.write({".bicameral/config.yaml": "mode: solo\n"})
    add(repo)  # which makes the day's backup


def lstat_each(repo):
    for folder in (repo.root / event_files.EVENTS_FOLDER).iterdir():
        for name in os.listdir(descriptor := os.open(folder, os.O_RDONLY)):
            os.lstat(name, dir_fd=descriptor)
        os.close(descriptor)


def stamp_each(repo):
    for _ in WorkTreeShelf(repo.root).listings():
        pass


def cpu_of(work, repo):
    started = time.process_time()
    work(repo)
    return time.process_time() - started


def measure(repos, runs, name, target, work, prepare=lambda repo: None):
    times = [], []
    for _ in range(runs + 1):
        for repo, found in zip(repos, times, strict=True):
            prepare(repo)
            started, used = time.perf_counter(), cpu_of_children()
            work(repo)
            found.append((cpu_of_children() - used, time.perf_counter() - started))
    (young, young_wall), (old, old_wall) = (map(statistics.median, zip(*each[1:], strict=True)) for each in times)
    figures = (
        f"CPU {old * 1000:5.0f} / {young * 1000:4.0f} ms = {old / young:4.1f}x   wall {old_wall / young_wall:4.1f}x"
    )
    return report(name, figures, old / young, target)


def measure_memory(repos):
    if not Path("/proc/self/status").exists():
        return True
    peaks = []
    for repo in repos:
        with running(Editor(repo.root)) as editor:
            editor.open(BOUND)
            assert editor.type(BOUND, repo.read(BOUND).replace(BEFORE, DRIFTED))
            status = Path(f"/proc/{editor.process.pid}/status").read_text()
            peaks.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024)
    young, old = peaks
    figures = f"    {old:5.0f} / {young:4.0f} MB = {old / young:4.2f}x"
    return report("language server, peak memory", f"{figures:<42}", old / young, MEMORY_TARGET)


def report(name, figures, ratio, target):
    print(f"{name:<32} {figures}   target {target}x{'' if ratio <= target else '   MISSED'}", flush=True)
    return ratio <= target or not name.endswith("*")


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
