"""The questions that `setup` asks on a terminal. It skips those that a flag answered."""

from typing import NamedTuple

import click

from bicameral.server.setup.registrations import HOSTS
from bicameral.server.setup.wiring import Choices


class Answers(NamedTuple):
    mode: str | None
    guided: bool | None
    guard: bool | None
    hosts: frozenset[str]

    def over(self, present: Choices) -> Choices:
        given = {name: value for name, value in self._asdict().items() if value is not None}
        return present._replace(**given)._replace(hosts=present.hosts | self.hosts)


def ask(present: Choices, given: Answers) -> Choices:
    if given.mode is None:
        question = _question("Share decisions with your team?", "In team mode, decisions are files that you commit.")
        given = given._replace(mode="team" if click.confirm(question, present.mode == "team") else "solo")
    if given.guided is None:
        question = _question("Use guided mode?", "In guided mode, agents stop for drift and open questions.")
        given = given._replace(guided=click.confirm(question, present.guided))
    if given.guard is None:
        question = _question("Install the guard?", "The guard asks you before an agent runs a risky command.")
        given = given._replace(guard=click.confirm(question, present.guard))
    if not given.hosts and (others := [name for name in HOSTS if name not in present.hosts]):
        wired = ", ".join(host.title for name, host in HOSTS.items() if name in present.hosts)
        question = _question(f"Other agents ({', '.join(others)})", f"The MCP server goes to {wired}.")
        given = given._replace(hosts=click.prompt(question, default="none", value_proc=_hosts_in))
    click.echo()
    return given.over(present)


def _question(question: str, explanation: str) -> str:
    click.echo(f"\n{click.style(explanation, dim=True)}")
    return click.style(question, bold=True)


def _hosts_in(answer: str) -> frozenset[str]:
    names = frozenset(answer.lower().replace("vs code", "vscode").replace(",", " ").split()) - {"none", "no", "n"}
    if unknown := sorted(names - set(HOSTS)):
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(HOSTS)}. Name any of them, or none.")
    return names
