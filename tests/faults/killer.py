"""Forks a worker for each line on stdin, and has it send itself SIGKILL at its Nth step.

A step is a SQL statement or a file operation, so the kills land where they matter.
"""

import json
import os
import signal
import sqlite3
import sys
import traceback

import bicameral.ledger.storage.migrations
import bicameral.locator.index.store  # noqa: F401  # imported once here, not in every worker
from bicameral.locator.following.requests import RegionRequest
from bicameral.locator.rules.terms import Terms
from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing import binding, ignoring, lifecycle, rules, verdicts, waiving

FILE_OPERATIONS = {"write", "writelines", "flush", "fsync", "replace", "mkdir", "unlink", "close"}


def write(workspace, label):
    for number in range(3):
        with workspace.writing() as batch:
            for part in range(3):
                lifecycle.add(batch, lifecycle.Entry(f"{label}-{number} {part}"))
        print(f"{label}-{number}", flush=True)


def govern(workspace, label):
    """Each batch has the same types of event, and the caches are saved after it."""
    for number in range(2):
        with workspace.writing() as batch:
            decision_id = lifecycle.add(batch, lifecycle.Entry(f"{label}-{number}")).decision_id
            binding.bind(batch, decision_id, RegionRequest("shop/login.py", "allow_login"))
            for _ in range(3):
                verdicts.judge_decision(batch, decision_id, None, verdicts.Judgment("compliant", f"Look {_}"))
            ignoring.ignore_helper(batch, decision_id, "count")
            rules.add_rule(batch, decision_id, Terms("forbid-text", "logging"))
            waiving.waive_all(batch, decision_id)
            batch.emit("approved", decision_id, {"changes": [], "seen": []})
        print(f"{label}-{number}", flush=True)
        workspace.snapshot().reports()
        workspace.save_caches()


def migrate(workspace, label):
    workspace.journal.put_notes("test", {"key": 1})


def index(workspace, label):
    workspace.fresh_index()


def work(job, root, label, fatal_step):
    steps, connect = 0, sqlite3.connect

    def step(*_):
        nonlocal steps
        steps += 1
        if steps == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(step)
        return connection

    def on_call(frame, event, function):
        if event == "c_call" and function.__name__ in FILE_OPERATIONS and "ledger" in frame.f_code.co_filename:
            step()

    sqlite3.connect = traced
    sys.setprofile(on_call if job in (write, govern) else None)
    job(Workspace.open(root, "cli"), label)
    print("finished", steps, flush=True)


if __name__ == "__main__":
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        if (worker := os.fork()) == 0:
            try:
                work(globals()[name], *arguments)
            except BaseException:
                traceback.print_exc()
                print("failed", flush=True)
            os._exit(0)
        print("killed\nover" if os.WIFSIGNALED(os.waitpid(worker, 0)[1]) else "over", flush=True)
