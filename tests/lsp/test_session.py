"""Clients of every kind, settings, folders, navigation and the end of a session."""

import io
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bicameral.ledger.text import inert_line
from bicameral.server.lsp.markup import Markdown
from bicameral.server.lsp.session import Session
from tests.ledger_support import LOCKOUT, LOGIN, verified
from tests.lsp_client import Refused
from tests.support import Repo, eventually

PATH = "shop/login.py"


def test_a_client_that_declares_nothing_gets_only_the_basics(shop, start_editor):
    decision_id = verified(shop)
    editor = start_editor(shop, capabilities={})
    editor.open(PATH)
    [found, _] = editor.type(PATH, LOGIN.replace("= 5", "= 6"))
    assert "relatedInformation" not in found
    assert editor.hover(PATH, 4).startswith(LOCKOUT)
    assert all(isinstance(action["command"], str) for action in editor.actions(PATH, 4))
    assert "+MAX_FAILURES = 6" in editor.act(PATH, 4, "Show the diff")["message"]
    assert {message["method"] for message in editor.received} == {
        "textDocument/publishDiagnostics",
        "window/showMessage",
    }

    editor.answers["window/showMessageRequest"] = {"title": f"Still complies: {LOCKOUT}"}
    editor.command("bicameral.showActions", {"decision_id": decision_id})
    eventually(lambda: not editor.diagnostics(PATH))


def test_settings_change_live(shop, start_editor):
    verified(shop)
    editor = start_editor(shop.edit(PATH, "<", ">"), options={"severity": {"drifted": "error"}})
    assert editor.await_diagnostics(PATH, "drifted")[0]["severity"] == 1
    settings = {"bicameral": {"severity": {"drifted": "off", "gap": 7}, "codeLens": False}}
    editor.notify("workspace/didChangeConfiguration", {"settings": settings})
    assert (editor.lenses(PATH), editor.diagnostics(PATH)) == ([], [])


def test_folders_come_and_go(shop, start_editor, tmp_path):
    verified(shop)
    other = Repo.create(tmp_path / "other").write({PATH: LOGIN})
    decision_id = verified(other, "The other folder's rule")
    editor, path = start_editor(shop), f"../other/{PATH}"
    editor.uri = lambda path: (shop.root / path).resolve().as_uri()
    folder = [{"uri": other.edit(PATH, "<", ">").root.as_uri(), "name": "other"}]
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": folder, "removed": []}})
    editor.await_diagnostics(path, "drifted")
    assert editor.command("bicameral.ratify", {"decision_id": decision_id})["decisions"][0]["product_signoff"]
    assert len(editor.request("workspace/symbol", {"query": ""})) == 2
    editor.notify("workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": folder}})
    eventually(lambda: not editor.diagnostics(path))


def test_navigation_search_and_refusals(shop, start_editor):
    decision_id = verified(shop)
    editor = start_editor(shop)
    editor.open("notes.py", f"x = 1  # see {decision_id}\n")
    [place] = editor.request("textDocument/definition", editor.at("notes.py", 1, 16))
    assert (place["uri"], place["range"]["start"]) == (editor.uri(PATH), {"line": 3, "character": 4})
    assert LOCKOUT in editor.hover("notes.py", 1, 16)
    assert [each["name"] for each in editor.request("workspace/symbol", {"query": "failed lock"})] == [LOCKOUT]
    assert LOCKOUT in [each["name"] for each in editor.request("workspace/symbol", {"query": "allow_log"})]
    assert (
        editor.command("bicameral.search", {"query": "locking accounts"})["decisions"][0]["decision_id"] == decision_id
    )
    for arguments, said in (
        ([], "one object"),
        ([{}], "lacks `decision_id`"),
        ([{"decision_id": "d-zz"}], "No decision has"),
    ):
        with pytest.raises(Refused, match=said):
            editor.command("bicameral.ratify", *arguments)


def test_it_exits_when_its_client_goes(shop, start_editor):
    verified(shop)
    closed = start_editor(shop)
    closed.process.stdin.close()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        orphaned = start_editor(shop, process_id=parent.pid)
        orphaned.open(PATH)
        parent.kill()
    assert (closed.process.wait(60), orphaned.process.wait(60)) == (0, 0)


PIECES = [
    "[a](command:x)",
    "![i](x)",
    "<img src=x>",
    "<a@b.c>",
    "# ",
    "> ",
    "- ",
    "1. ",
    "`",
    "```",
    "*",
    "_",
    "\\",
    "&lt;",
    "a",
    " ",
    "\n",
    "~~",
    "|",
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip))
def test_a_decisions_text_stays_text(text):
    parser = MarkdownIt().enable(["strikethrough", "table"])
    _, inline, _ = parser.parse(Markdown().text(text))
    assert [(each.type, each.content) for each in inline.children] == [("text", inert_line(text))]
    _, inline, _ = parser.parse(Markdown().phrase(f"was {text}"))
    assert {each.type for each in inline.children} <= {"text", "code_inline"}
    assert [each.type for each in parser.parse(Markdown().diff(text))] == ["fence"]


def test_notifications_leave_nothing_behind():
    protocol = Session("0").protocol
    protocol.set_writer(io.BytesIO())
    document = {"uri": "file:///a.py", "languageId": "python", "version": 1, "text": ""}
    start = {"id": 1, "method": "initialize", "params": {"processId": None, "rootUri": None, "capabilities": {}}}
    for message in (start, {"method": "textDocument/didOpen", "params": {"textDocument": document}}):
        protocol.handle_message(protocol.structure_message({"jsonrpc": "2.0", **message}))
    assert (list(protocol.workspace.text_documents), protocol._request_futures) == (["file:///a.py"], {})
