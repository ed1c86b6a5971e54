"""The CLI, the language server and the MCP server, as separate processes on one ledger."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from bicameral.server.workspace.writing import lifecycle
from tests.ledger_support import LOGIN, TEAM, add, decisions, verified, writing
from tests.lsp_client import Editor
from tests.mcp_client import Sidecar
from tests.support import eventually

PATH = "shop/login.py"


@pytest.fixture
def start():
    with ExitStack() as stack:

        def started(kind, repo):
            stack.callback((process := kind(repo.root)).stop)
            return process

        yield started


@pytest.fixture(params=[{}, TEAM], ids=["solo", "team"])
def shop(repo, request):
    repo.write({PATH: LOGIN, **request.param}).commit()
    return repo


def test_every_surface_gives_the_same_statuses(shop, start):
    expected = {
        verified(shop): "drifted",
        verified(shop, "Greet by name", f"{PATH}:greet"): "reflected",
        add(shop, "Count recent failures only", f"{PATH}:5"): "pending",
        add(shop, "Receipts are kept for a year"): "ungrounded",
        (newer := add(shop, "Invoices are numbered")): "pending",  # on the code that it takes over
        (older := verified(shop, "Invoices are lettered")): "superseded",
    }
    with writing(shop) as batch:
        lifecycle.supersede(batch, older, newer)
        expected[lifecycle.add(batch, lifecycle.Entry("How long is a lock?", is_question=True)).decision_id] = "gap"
    shop.edit(PATH, "= 5", "= 50")
    features = start(Sidecar, shop).call("bicameral_history", include_superseded=True)["features"]
    for found in (
        shop.json("list")["decisions"],
        start(Editor, shop).request("bicameral/decisions", {})["decisions"],
        [decision for feature in features for decision in feature["decisions"]],
    ):
        assert {each["decision_id"]: each["status"] for each in found} == expected


def test_all_of_them_write_at_once(shop, start):
    editors, sidecars = [start(Editor, shop) for _ in range(2)], [start(Sidecar, shop) for _ in range(2)]

    def by_hook(text):
        edit = {"file_path": str(shop.root / PATH), "old_string": "hello", "new_string": text}
        event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(shop.root)}
        done = shop.run("hook", "claude", stdin=json.dumps(event | {"tool_name": "Edit", "tool_input": edit}))
        assert "permissionDecision" not in done.stdout

    def by_editor(editor):
        return lambda text: editor.command("bicameral.add", {"text": text})

    def by_sidecar(sidecar):
        region = {"file_path": PATH, "symbol": "greet"}
        return lambda text: sidecar.call(
            "bicameral_ingest", payload={"decisions": [{"text": text, "code_regions": [region]}]}
        )

    writers = [*map(by_editor, editors), *map(by_sidecar, sidecars), lambda text: shop.run("add", text), by_hook]
    with ThreadPoolExecutor(len(writers)) as pool:
        list(pool.map(lambda number: [writers[number](f"Rule {number}x{n}") for n in range(8)], range(len(writers))))
    written = {f"Rule {number}x{n}" for number in range(5) for n in range(8)}
    assert {each["description"] for each in decisions(shop).values()} == written
    for editor in editors:
        eventually(lambda editor=editor: len(editor.request("bicameral/decisions", {})["decisions"]) == len(written))
