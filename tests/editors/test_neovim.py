import re
import shutil

import pytest

from bicameral.server.demo.sample import FILES, TRANSCRIPT
from tests import tools
from tests.editors import shop
from tests.editors.neovim import CLIENT, open_neovim, recipe
from tests.editors.processes import TrackedServer
from tests.editors.shop import HOSTILE, LOCKOUT, PASSWORDS, SHIPPING, line_of
from tests.ledger_support import add, verified
from tests.support import PROJECT, Repo

pytestmark = pytest.mark.editor

PLUGIN = PROJECT / "editors" / "nvim"
FIRST, LAST = line_of("def allow_login"), line_of("    return True")
TEST_LINE = line_of("if len(failures)")


@pytest.fixture(params=[tools.neovim, tools.oldest_neovim], ids=["0.12", "0.11"])
def each_neovim(request):
    return request.param()


def with_setup(configuration):
    return f"vim.opt.runtimepath:append([[{PLUGIN}]])\nrequire('bicameral').setup({configuration})"


def signs(highlight):
    return dict.fromkeys(range(FIRST, LAST + 1), highlight)


def test_the_whole_flow(each_neovim, project):
    with open_neovim(each_neovim, project.root, "shop/login.py") as editor:
        editor.until_attached()
        editor.keys(f"{FIRST}GV{LAST}G:Bicameral record<CR>")
        editor.answer(LOCKOUT)
        editor.until_on_screen(f"pending.*{LOCKOUT}")
        editor.until(lambda: editor.signs() == signs("BicameralPending"))
        assert [region["symbol"] for region in shop.decision(project, LOCKOUT)["code_regions"]] == ["allow_login"]

        editor.keys(f"{FIRST}G")
        editor.lua("vim.lsp.codelens.run()")
        editor.choose("complies")
        editor.until_on_screen(f"reflected.*{LOCKOUT}")
        assert LOCKOUT in editor.hover()

        editor.keys(f"{TEST_LINE}Gf=x")
        [warning] = editor.until(editor.warnings)
        assert (warning["source"], warning["code"], warning["lnum"] + 1) == ("bicameral", "drifted", TEST_LINE)
        assert LOCKOUT in warning["message"]
        editor.until_on_screen(f"drifted.*{LOCKOUT}")
        editor.until(lambda: editor.signs() == signs("BicameralDrifted"))

        editor.command("Bicameral diff")
        editor.until_on_screen(r">= MAX_FAILURES:.*> MAX_FAILURES:")
        assert editor.lua("return { vim.wo.diff, vim.bo.modifiable, vim.bo.filetype }") == [True, False, "python"]
        editor.lua("vim.fn.setbufline('^shop/login.py$', ...)", TEST_LINE, "    if len(failures) == MAX_FAILURES:")
        editor.until_on_screen(r">= MAX_FAILURES:.*== MAX_FAILURES:")
        editor.keys("q")

        editor.keys("gra")
        editor.choose("still complies")
        editor.until(lambda: not editor.warnings())
        editor.command("write")
        assert shop.decision(project, LOCKOUT)["status"] == "reflected"

        editor.command("Bicameral")
        editor.choose("ratify")
        decision = editor.until(lambda: (found := shop.decision(project, LOCKOUT))["product_signoff"] and found)

        project.run("resolve", decision["decision_id"], "--verdict", "drifted")
        editor.until(editor.warnings)
        editor.until_on_screen(f"drifted.*{LOCKOUT}")


def test_bind_search_drift_restore_and_completion(each_neovim, project):
    lockout = shop.record(project, LOCKOUT)
    shop.record_and_verify(project, SHIPPING, "--at", "shop/checkout.py:shipping_cost")
    with open_neovim(each_neovim, project.root, "shop/login.py") as editor:
        editor.until_attached()
        complete = "return vim.fn.getcompletion(..., 'cmdline')"
        assert editor.lua(complete, "Bicameral d") == ["diff", "drift"]
        assert editor.lua(complete, "'<,'>Bicameral ingest sh") == ["shop/"]
        editor.until(lambda: lockout in editor.lua(complete, "Bicameral bind d-"))

        editor.keys(f"{TEST_LINE}G:Bicameral bind<CR>")
        editor.choose(LOCKOUT)
        editor.until(lambda: editor.signs() == signs("BicameralPending"))

        editor.command("Bicameral drift")
        editor.until_notice("nothing has drifted")
        project.edit("shop/checkout.py", ">= 50", ">= 75")
        editor.until(lambda: editor.lua("return #vim.diagnostic.get(nil, { severity = 'WARN' }) > 0"))
        editor.command("Bicameral drift")
        [item] = editor.until(lambda: editor.lua("return vim.fn.getqflist()"))
        assert SHIPPING in item["text"] and "75" in item["text"]
        editor.command("cclose")

        editor.command("Bicameral search free shipping")
        editor.choose(SHIPPING)
        editor.until(lambda: "def shipping_cost" in editor.text())
        editor.until_attached()
        editor.command("Bicameral")
        editor.choose("violates")
        editor.answer("The threshold was agreed with finance")
        editor.until(
            lambda: "agreed with finance" in project.run("show", shop.decision(project, SHIPPING)["decision_id"]).stdout
        )
        editor.command("Bicameral")
        editor.choose("restore")
        editor.until(lambda: editor.text() == shop.CHECKOUT)


def test_suggestion_cause_restore_and_rebind_as_code_actions(project):
    readers = "LIMIT = 5\n\n\ndef first(n):\n    return n < LIMIT\n\n\ndef second(n):\n    return n + 1 > LIMIT\n"
    project.write({"rules.py": readers + "\n\ndef greet_by_name(user):\n    return user.name\n"})
    for name in ("first", "second"):
        verified(project, f"The {name} rule", f"rules.py:{name}")
    add(project, "`greet_by_name` says hello")
    with open_neovim(tools.neovim(), project.root, "rules.py") as editor:

        def act(keys, title):
            editor.keys(f"{keys}gra")
            editor.choose(title)

        editor.until(lambda: editor.lua("return #vim.diagnostic.get(0, { severity = 'HINT' }) > 0"))
        act("12G", "confirm")
        editor.until_on_screen("pending.*says hello")

        editor.keys("1G$r7")
        editor.until(editor.warnings)
        act("", "all 2 decisions that rest on LIMIT still comply")
        editor.until(lambda: not editor.warnings())

        before = editor.text()
        editor.keys("5Gf<lt>r>")
        editor.until(editor.warnings)
        act("", "restore")
        editor.until(lambda: editor.text() == before and not editor.warnings())

        editor.keys("4Gcjdef gate(door):<CR><C-u>    door.shut()<Esc>")
        editor.until(editor.warnings)
        act("4G", "rebind first here")
        editor.until_on_screen("drifted.*The first rule.*\n.*def gate")


def test_candidates_are_accepted_and_dismissed(project):
    project.write({TRANSCRIPT: FILES[TRANSCRIPT]}).run("ingest", TRANSCRIPT)
    with open_neovim(tools.neovim(), project.root, TRANSCRIPT) as editor:
        editor.until_on_screen("Accept as a decision")
        waiting = project.json("review")["candidates"]
        for candidate, title, notice in zip(waiting, ("^accept", "^dismiss"), ("recorded", "dismissed"), strict=True):
            editor.keys(f"{candidate['line']}Ggra")
            editor.choose(title)
            editor.until_notice(notice)
        editor.until(lambda: "Accept as" not in editor.screen() and "ungrounded" in editor.screen())


def test_late_answers_lost_code_and_the_list_of_candidates(each_neovim, project):
    project.write({TRANSCRIPT: FILES[TRANSCRIPT], "rates.py": "RATE = 4\n"})
    project.write(
        {"rules.py": "from rates import RATE\n\n\ndef first():\n    pass\n\n\ndef cost(n):\n    return n * RATE\n"}
    )
    project.run("ingest", TRANSCRIPT)
    with open_neovim(each_neovim, project.root, "rules.py") as editor:
        editor.until_attached()
        editor.keys("8G:Bicameral record-verified<CR>")
        editor.until(lambda: editor.lua("return Seen.input ~= nil"))
        editor.keys("gg4O<Esc>")
        editor.answer(SHIPPING)
        editor.until(lambda: editor.signs() == dict.fromkeys((12, 13), "BicameralReflected"))

        project.write({"rates.py": "RATE = 9  # a kilo\n"})
        editor.until(editor.warnings)
        editor.keys("Ggra")
        editor.choose("restore")
        editor.until(lambda: not editor.warnings())
        assert editor.lua("return vim.fn.getbufline('rates.py', 1)") == ["RATE = 4  # a kilo"]

        editor.keys("Gckdef vet(door):<CR><C-u>    door.shut()<Esc>")
        [warning] = editor.until(editor.warnings)
        editor.keys(f"{warning['lnum'] + 1}G:Bicameral<CR>")
        editor.choose("open where cost was")
        editor.keys("G:Bicameral bind<CR>")
        editor.choose(SHIPPING)
        editor.choose("replace the lost cost with it, and record")
        editor.until(lambda: editor.region_statuses() == ["reflected"] and not editor.warnings())

        editor.command("Bicameral candidates")
        editor.choose(".")
        editor.choose("reword")
        editor.answer(PASSWORDS)
        editor.until(lambda: PASSWORDS in project.run("list").stdout)


def test_a_file_with_no_file_type_is_ingested(project):
    project.write({"notes/monday": f"# Monday\n\n## Decisions\n\n- {SHIPPING}\n"})
    with open_neovim(tools.neovim(), project.root, "notes/monday") as editor:
        editor.until_attached()
        editor.command("Bicameral ingest")
        editor.until_on_screen("ungrounded")
        assert shop.decision(project, SHIPPING)["source_ref"] == "notes/monday"


def test_a_diff_keeps_to_its_repository_wherever_neovim_was_started(project, tmp_path_factory):
    shop.record_and_verify(project, LOCKOUT, "--at", "shop/login.py:allow_login")
    with open_neovim(tools.neovim(), tmp_path_factory.mktemp("elsewhere"), project.root / "shop/login.py") as editor:
        editor.keys(f"{TEST_LINE}Gf=x")
        editor.until(editor.warnings)
        editor.command("Bicameral diff")
        editor.until_on_screen(r">= MAX_FAILURES:.*> MAX_FAILURES:")
        editor.command("Bicameral")
        assert editor.lua("return #vim.lsp.get_clients({ name = 'bicameral' })") == 1
        editor.choose("still complies")


def test_failures_are_plain_and_text_stays_text(project):
    shop.record_and_verify(project, HOSTILE, "--at", "shop/login.py:allow_login")
    with open_neovim(tools.neovim(), project.root, "shop/login.py") as editor:
        editor.until_on_screen(re.escape("[this](command:workbench"))
        editor.command("Bicameral frobnicate")
        assert "record" in editor.until_notice("no subcommand")
        editor.command("Bicameral bind d-nothing")
        assert "Traceback" not in editor.until_notice("d-nothing")

        editor.command("Bicameral search")
        editor.choose(re.escape(HOSTILE))
        editor.until(lambda: editor.lua("return vim.fn.line('.')") == FIRST)

        before = len(editor.notices())
        editor.keys(f"{line_of('def start_session') - 1}G:Bicameral record<CR>")
        editor.answer(SHIPPING)
        editor.until(lambda: len(editor.notices()) > before)
        editor.keys(f"{FIRST}G:Bicameral record<CR>")
        assert editor.answer(SHIPPING) == SHIPPING, "text that was refused is offered again"


def test_a_crashed_server_comes_back_with_the_unsaved_text(each_neovim, project, tmp_path):
    shop.record_and_verify(project, LOCKOUT, "--at", "shop/login.py:allow_login")
    server = TrackedServer(tmp_path)
    init = with_setup(f"{{ cmd = {{ [[{server.program}]], 'lsp' }} }}")
    with open_neovim(each_neovim, project.root, "shop/login.py", init=init) as editor:
        editor.keys(f"{TEST_LINE}Gf=x")
        editor.until(editor.warnings)
        for starts, stop in enumerate([server.crash, lambda: editor.command("Bicameral restart")], 2):
            stop()
            editor.until(lambda starts=starts: editor.lua(f"return ({CLIENT} or {{}}).id") == starts)
            editor.until(lambda: len(editor.warnings()) == 1 and editor.signs() == signs("BicameralDrifted"))
            editor.until_on_screen(f"drifted.*{LOCKOUT}")
        assert len(server.starts()) == 3


LANGUAGE_SERVER = """
local answers = {
  initialize = { capabilities = { hoverProvider = true, codeLensProvider = {}, textDocumentSync = 1 } },
  ['textDocument/hover'] = { contents = 'the other hover' },
  ['textDocument/codeLens'] = { { command = { title = 'the other lens', command = 'other' },
    range = { start = { line = 4, character = 0 }, ['end'] = { line = 4, character = 1 } } } },
}
vim.lsp.config('other', { filetypes = { 'python' }, cmd = function()
  return {
    request = function(method, _, reply)
      vim.schedule(function() reply(nil, answers[method]) end)
      return true, 1
    end,
    notify = function() return true end,
    is_closing = function() return false end,
    terminate = function() end,
  }
end })
vim.lsp.enable('other')
"""


def test_it_leaves_the_languages_own_server_alone(project):
    decision_id = shop.record(project, LOCKOUT, "--at", "shop/login.py:allow_login")
    with open_neovim(tools.neovim(), project.root, "shop/login.py", init=with_setup("") + LANGUAGE_SERVER) as editor:
        editor.until_on_screen(f"pending.*{LOCKOUT}")
        assert "the other lens" not in editor.screen()
        editor.keys(f"{FIRST}G")
        hover = editor.hover()
        assert "the other hover" in hover and LOCKOUT in hover

        editor.lua("vim.lsp.codelens.enable(true, { bufnr = 0 })")
        editor.keys("Go# An edit, after which Neovim ignores requests to refresh.<Esc>gg")
        editor.until_on_screen("the other lens")
        project.run("resolve", decision_id, "--verdict", "compliant")
        editor.until(
            lambda: re.findall(f"(?i)(pending|reflected).*{LOCKOUT}", editor.screen().lower()) == ["reflected"]
        )
        editor.until_on_screen("the other lens")


def test_a_project_with_no_ledger_stays_untouched(project):
    def files():
        return sorted(project.root.rglob("*"))

    before = files()
    with open_neovim(tools.neovim(), project.root, "shop/login.py") as editor:
        editor.until_attached()
        editor.keys(f"{TEST_LINE}Gf=x")
        assert editor.region_statuses() == []
        assert (editor.notices(), editor.signs(), editor.lua("return vim.diagnostic.get()")) == ([], {}, [])
        editor.command("checkhealth bicameral")
        editor.until(lambda: "Decisions: 0" in editor.text())
        assert "ERROR" not in editor.text() and "WARNING" not in editor.text()
    assert files() == before


def test_a_missing_program_is_explained(each_neovim, project):
    init = with_setup("{ cmd = { 'no-such-bicameral', 'lsp' } }")
    with open_neovim(each_neovim, project.root, "shop/login.py", init=init) as editor:
        assert editor.notices() == []
        editor.command("Bicameral drift")
        assert "pipx install" in editor.until_notice("no-such-bicameral")
        editor.command("checkhealth bicameral")
        editor.until(lambda: "pipx install" in editor.text())


def test_vim_lsp_enable_is_enough(project):
    shop.record(project, LOCKOUT, "--at", "shop/login.py:allow_login")
    init = f"vim.opt.runtimepath:append([[{PLUGIN}]])\nvim.lsp.enable('bicameral')"
    with open_neovim(tools.neovim(), project.root, "shop/login.py", init=init) as editor:
        editor.until_on_screen(f"pending.*{LOCKOUT}")


@pytest.mark.parametrize(
    ("heading", "load"),
    [
        ("With lazy.nvim", "vim.opt.runtimepath:append(spec.dir); require(spec.main).setup(spec.opts)"),
        ("With lazy.nvim, from a git URL", "spec.config({ dir = ... })"),
    ],
    ids=["folder", "url"],
)
def test_the_lazy_recipes_work_when_loaded_late(project, heading, load):
    """lazy.nvim is in no package registry, so this takes the steps that it takes with each spec."""
    shop.record(project, LOCKOUT, "--at", "shop/login.py:allow_login")
    with open_neovim(tools.neovim(), project.root, "shop/login.py", init="vim.o.loadplugins = false") as editor:
        editor.until(lambda: editor.lua("return vim.v.vim_did_enter == 1"))
        editor.lua(f"local spec = {recipe(heading)}{load}", str(PROJECT))
        editor.until_on_screen(f"pending.*{LOCKOUT}")


def test_the_help_covers_every_subcommand_and_its_tags_are_current(tmp_path):
    shutil.copytree(PLUGIN / "doc", tmp_path / "doc")
    with open_neovim(tools.neovim(), tmp_path) as editor:
        editor.command("helptags doc")
        assert (tmp_path / "doc" / "tags").read_text() == (PLUGIN / "doc" / "tags").read_text()
        subcommands = editor.lua("return vim.fn.getcompletion('Bicameral ', 'cmdline')")
        assert "record" in subcommands
        for name in subcommands:
            editor.command(f"help :Bicameral-{name}")
            assert f"*:Bicameral-{name}*" in editor.lua("return vim.api.nvim_get_current_line()")


def test_no_green_mark_stays_when_the_repository_is_moved(tmp_path):
    project = Repo.create(tmp_path / "shop").write(shop.FILES)
    verified(project, LOCKOUT)
    with open_neovim(tools.neovim(), project.root, "shop/login.py") as editor:
        editor.until(lambda: editor.signs() == signs("BicameralReflected"))
        moved = project.root.rename(tmp_path / "renamed")
        editor.until(lambda: not editor.signs() and "was moved to" in str(editor.warnings()))
        moved.rename(project.root)
        editor.until(lambda: editor.signs() == signs("BicameralReflected") and not editor.warnings())
