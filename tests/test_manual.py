"""The manual is complete and true."""

import re
import shlex

import click
import pytest

from bicameral.server.cli.main import main
from bicameral.server.lsp import commands, custom_requests
from tests.ledger_support import LOGIN
from tests.support import PROJECT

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


def test_every_command_line_in_the_manual_names_real_commands_and_options():
    lines = re.findall(r"(?:^|`|\$ |run: )bicameral ([a-z][^`\n#|<>]*)", MANUAL, re.MULTILINE)
    assert len(lines) > 30
    for line in lines:
        words = line.split()
        command = COMMANDS.get(" ".join(words[:2])) or COMMANDS.get(words[0])
        assert command, line
        known = {"--help", *(flag for each in command.params for flag in each.opts + each.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z][\w-]*", line)) <= known, line


def test_the_main_job_runs_as_written(repo):
    repo.write({"shop/login.py": LOGIN})
    script = re.search(r"```sh\n(.*?)```", PAGES[PROJECT / "docs/cli.md"], re.DOTALL)[1]
    shown = [repo.run(*shlex.split(line)[1:]).stdout for line in script.splitlines()]
    assert "No drift. 1 decision: 1 reflected" in shown[-1]


def test_every_link_leads_somewhere():
    links = [(page, link) for page, text in PAGES.items() for link in re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", text)]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
