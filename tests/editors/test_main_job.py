"""Record a decision, see it in the editor, watch it drift as you type, and resolve it: on click's real source."""

import json
import shutil
import subprocess
from pathlib import Path

import click
import pytest

from tests import tools
from tests.editors.neovim import open_neovim
from tests.editors.shop import line_of
from tests.support import BIN

pytestmark = pytest.mark.editor

DECISION = "Help text wraps at column 78"
FILE, SYMBOL = "click/formatting.py", "wrap_text"


@pytest.fixture
def call_tool(repo):
    command = [tools.mcp1_python(), "-I", Path(__file__).with_name("mcp_call.py"), BIN / "bicameral-mcp"]
    shutil.copytree(Path(click.__file__).parent, repo.root / "click", ignore=shutil.ignore_patterns("__pycache__"))
    repo.commit("Import click")
    with subprocess.Popen(command, cwd=repo.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:

        def call(name, **arguments):
            print(json.dumps([f"bicameral_{name}", arguments]), file=client.stdin, flush=True)
            reply = json.loads(client.stdout.readline())
            assert not reply["failed"], reply["text"]
            return json.loads(reply["text"])

        yield call


def test_the_main_job(repo, call_tool):
    def status():
        [decision] = call_tool("drift", file_path=FILE, use_working_tree=True)["decisions"]
        return decision["status"]

    mapping = {"intent": DECISION, "code_regions": [{"file_path": FILE, "symbol": SYMBOL}]}
    [check] = call_tool("ingest", payload={"mappings": [mapping]})["sync_status"]["pending_compliance_checks"]
    verdict = {key: check[key] for key in ("decision_id", "region_id", "content_hash")}
    verdict |= {"verdict": "compliant", "confidence": "high", "explanation": "The default is 78"}
    assert call_tool("resolve_compliance", phase="ingest", verdicts=[verdict])["rejected"] == []
    assert status() == "reflected"

    first = line_of(f"def {SYMBOL}", repo.read(FILE))
    with open_neovim(tools.neovim(), repo.root, FILE) as editor:
        editor.keys(f"{first}Gzz")
        editor.until_on_screen(f"reflected.*{DECISION}")
        hover = editor.hover()
        assert DECISION in hover and "The default is 78" in hover

        editor.lua("Seen.published = {}")
        editor.command("autocmd DiagnosticChanged <buffer> lua vim.list_extend(Seen.published, vim.diagnostic.get(0))")
        editor.keys("/text = text.expandtabs()<CR>O# Tabs would spoil the count.<Esc>")
        editor.command(r"+1s/ = \(.*\)/=(\r        \1\r    )/")
        assert "text=(\n" in editor.text()
        assert editor.region_statuses() == ["reflected"]

        editor.keys(f"{first}G/78<CR>cw80<Esc>")
        [warning] = editor.until(editor.warnings)
        assert all(part in warning["message"] for part in (DECISION, "78", "80"))
        assert editor.text().splitlines()[warning["lnum"]][warning["col"] : warning["end_col"]] == "80"
        published = editor.lua("return vim.tbl_map(function(each) return each.message end, Seen.published)")
        assert set(published) == {warning["message"]}, "the comment and the reformat raised nothing on the way"
        assert "width: int = 78" in repo.read(FILE)
        editor.until(lambda: editor.signs().get(line_of("# Tabs would", editor.text())) == "BicameralDrifted")

        editor.keys("gra")
        editor.choose("still complies")
        editor.until(lambda: not editor.warnings())
        editor.command("write")

    assert "width: int = 80" in repo.read(FILE)
    assert status() == "reflected"
