"""The manual is complete and true."""

import re
import shlex

import click
import pytest

from bicameral.server.cli.main import main
from bicameral.server.lsp import commands, custom_requests
from tests import tutorial
from tests.mcp_client import Sidecar
from tests.support import BIN, PROJECT, running

PAGES = {page: page.read_text() for page in [PROJECT / "README.md", *(PROJECT / "docs").rglob("*.md")]}
MANUAL = "\n".join(PAGES.values())
SOURCE = "\n".join(
    file.read_text() for name in ("ledger", "locator", "server") for file in (PROJECT / name).rglob("*.py")
)


def every_command(group=main, prefix=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield " ".join([*prefix, name]), command
        if isinstance(command, click.Group):
            yield from every_command(command, [*prefix, name])


COMMANDS = dict(every_command())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    assert re.search(rf"(`|bicameral ){name}\b", MANUAL)
    options = [each for each in COMMANDS[name].params if isinstance(each, click.Option) and not each.hidden]
    assert [
        each.opts for each in options if not any(re.search(rf"(?<![\w-]){flag}\b", MANUAL) for flag in each.opts)
    ] == []


def test_every_lsp_command_and_variable_is_documented():
    variables = set(re.findall(r'"((?:BICAMERAL|TYPESAFE)_[A-Z_]+)"', SOURCE))
    assert variables
    assert [name for name in [*commands.COMMANDS, *custom_requests.REQUESTS, *variables] if name not in MANUAL] == []


def test_every_mcp_tool_has_a_row_with_its_arguments(repo):
    page = PAGES[PROJECT / "docs/reference/mcp.md"]
    rows = dict(re.findall(r"^\| `(\w+)` \| (.*?) \|", page, re.MULTILINE))
    with running(Sidecar(repo.root)) as sidecar:
        tools = sidecar.request("tools/list", {})["tools"]
    for tool in tools:
        arguments = tool["inputSchema"]["properties"].keys() - {"brief", "page", "work_tree"}
        assert set(re.findall(r"`(\w+)`", rows[tool["name"]])) == arguments, tool["name"]
        assert set(re.findall(r"`(\w+)`\*", rows[tool["name"]])) == set(tool["inputSchema"].get("required", ()))


@pytest.mark.parametrize(
    ("page", "in_source"),
    [("dashboard.md", r'Route\(\s*"(/api/[^"]+)"'), ("doctor.md", r'Diagnosis\(\s*"([a-z-]+)"')],
)
def test_every_route_and_diagnosis_is_documented(page, in_source):
    names = re.findall(in_source, SOURCE)
    assert names
    assert [name for name in names if f"{name}`" not in PAGES[PROJECT / "docs/reference" / page]] == []


def test_every_command_line_in_the_manual_names_real_commands_and_options():
    lines = re.findall(r"(?:^|`|\$ |run: )bicameral ([a-z][^`\n#|<>]*)", MANUAL, re.MULTILINE)
    assert len(lines) > 30
    for line in lines:
        words = line.split()
        command = COMMANDS.get(" ".join(words[:2])) or COMMANDS.get(words[0])
        assert command, line
        known = {"--help", *(flag for each in command.params for flag in each.opts + each.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z][\w-]*", line)) <= known, line


def test_the_tutorial_does_what_it_shows(tmp_path):
    tutorial.follow(tmp_path, BIN)


def test_the_rules_in_the_guide_find_what_they_say(repo):
    repo.write(
        {
            "shop/web/views.py": "PAGE = 1\n",
            "shop/domain/tax.py": "import requests\nfrom shop.web import views\nprint(requests.get(views.PAGE))\n",
            "scripts/deploy.sh": "echo\n",
            "package.json": '{"dependencies": {"moment": "2"}}',
        }
    )
    decision = repo.json("add", "Keep the shop tidy")["decision_id"]
    rules = re.findall(r"\| `(--.*)` \|", PAGES[PROJECT / "docs/guides/rules.md"])
    assert rules
    for rule in rules:
        assert "1 violation" in repo.run("rule", decision, *shlex.split(rule), "--dry-run").stdout, rule


@pytest.mark.parametrize(
    ("path", "old", "new", "message"),
    [
        ("refunds.py", "today", "now", "`today` changed to `now` in `def "),
        ("refunds.py", "def can_refund(today):\n    return today < 30", "", "can_refund was removed from "),
        ("refunds.py", "< 30", "<=", "can_refund doesn't parse"),
        ("views.py", "can_refund(1)", "True", "nothing uses can_refund any more"),
    ],
)
def test_troubleshooting_quotes_real_messages(repo, path, old, new, message):
    repo.write(
        {
            "refunds.py": "def can_refund(today):\n    return today < 30\n",
            "views.py": "from refunds import can_refund\n\ndef view():\n    return can_refund(1)\n",
        }
    ).commit()
    repo.run("add", "Refunds are open for a month", "--at", "refunds.py:can_refund", "--verify")
    assert message in repo.edit(path, old, new).run("check", status=1).stdout
    assert message in PAGES[PROJECT / "docs/troubleshooting.md"]


def anchors(page):
    prose = re.sub(r"^(`{3,}).*?^\1$", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", PAGES[page]):
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_somewhere():
    assert [
        (page.name, target.name, anchor)
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ] == []


def test_the_readme_leads_to_every_page():
    readme = PROJECT / "README.md"
    assert {page.resolve() for page in PAGES if page != readme} <= {target for target, _ in links(readme)}
