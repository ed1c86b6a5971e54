"""The dashboard in real Chromium, on an invented ledger of 2,000 decisions."""

import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from bicameral.server.dashboard.serving import Dashboard
from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing import lifecycle
from tests.dashboard import samples
from tests.support import Repo
from tests.tools import CHROMIUM_FLAGS, chromium

DECISIONS = 2_000
RUNS = 5
IDLE_SECONDS = 5
TARGET_MS = 1_000

# Playwright's own waits back off, which would be counted as ours.
_UNTIL = """([selector, text]) => new Promise((done, fail) => {
  setTimeout(() => fail(new Error(`${selector} never showed ${text}`)), 30000);
  const look = () => document.querySelector(selector)?.textContent.includes(text) ? done() : setTimeout(look, 5);
  look();
})"""


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        repo = Repo.create(Path(folder) / "shop")
        samples.large(repo, DECISIONS)
        dashboard = Dashboard(Workspace.open(repo.root, "cli"))
        page = playwright.chromium.launch(executable_path=chromium(), args=CHROMIUM_FLAGS).new_page()
        for name, act in _actions(repo, dashboard, page).items():
            waited, computed = map(median, zip(*(_milliseconds(page, act, run) for run in range(RUNS)), strict=True))
            print(f"{name:<28}{waited:6.0f} ms   target {TARGET_MS}   (server CPU {computed:.0f} ms)")
        time.sleep(2)
        before = time.process_time()
        time.sleep(IDLE_SECONDS)
        print(f"{'Server CPU, page open, idle':<28}{(time.process_time() - before) / IDLE_SECONDS:7.1%}   target 2%")
        dashboard.stop()


def _actions(repo, dashboard, page):
    """Each does something, and gives the element and the text that show it done."""
    writer = Workspace.open(repo.root, "cli")

    def load(run):
        page.goto(dashboard.access.url, wait_until="commit")
        return ".tally", f"{DECISIONS:,}"

    def write(run):
        with writer.writing() as batch:
            lifecycle.add(batch, lifecycle.Entry(f"Keep audit record {run} for a year"))
        return ".tally", f"{DECISIONS + run + 1:,}"

    def edit(run):
        drifted = int(page.text_content(".tile.drifted .count"))
        repo.edit(f"shop/rules_{run * 7}.py", f"< {run * 70 + 12}\n", "< 0\n")
        return ".tile.drifted .count", str(drifted + 1)

    def choose(run):
        row = page.locator(".row").nth(run)
        row.dispatch_event("click")
        return f"article[data-key={row.get_attribute('data-key')}] .timeline", "Recorded"

    def search(run):
        page.fill("[type=search]", f"limit_{1402 + run * 70}")
        return ".row", f"plan {1402 + run * 70} to"

    return {
        "Load the page": load,
        "Show a new decision": write,
        "Show drift after a save": edit,
        "Open a drifted decision": choose,
        "Search": search,
    }


def _milliseconds(page, act, run):
    """From the end of the action until it shows: by the clock, and in this process's CPU time."""
    time.sleep(1)
    awaited = act(run)
    started, used = time.perf_counter(), time.process_time()
    page.evaluate(_UNTIL, awaited)
    return (time.perf_counter() - started) * 1000, (time.process_time() - used) * 1000


if __name__ == "__main__":
    main()
