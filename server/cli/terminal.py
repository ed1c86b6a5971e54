"""Printing. Colour appears only on a terminal, and users' text can't move its cursor or recolour it."""

import json
import os
import sys

import click

from bicameral.ledger.text import inert, inert_line
from bicameral.server.workspace.api.status import is_diff_header

STATUS_COLOURS = {
    "drifted": "red",
    "gap": "magenta",
    "pending": "yellow",
    "ungrounded": "cyan",
    "reflected": "green",
    "superseded": "bright_black",
}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

plain = inert_line  # beside `styled` and `dim`


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def say(line: str = "") -> None:
    """Print a line whose parts came from `plain` or `styled`."""
    click.echo(line, color=_colour_setting())


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def complain(level: str, message: str) -> None:
    """`level` is error or warning."""
    label = click.style(f"{level}:", fg="red" if level == "error" else "yellow", bold=True)
    click.echo(f"{label} {inert(message)}", err=True, color=_colour_setting())


def styled(text: str, colour: str | None = None) -> str:
    """On one line, in a colour, or else bold."""
    return click.style(plain(text), fg=colour, bold=colour is None or None)


def dim(text: str) -> str:
    return click.style(plain(text), dim=True)


def status_word(status: str, width: int = 0) -> str:
    return styled(status, STATUS_COLOURS[status]) + " " * (width - len(status))


def print_remedy(remedy: str) -> None:
    """Without the backticks around its command, so that the line's end can be copied."""
    say("  " + dim(remedy.replace("`bicameral ", "bicameral ", 1).removesuffix("`")))


def print_diff(diff: str, indent: str) -> None:
    for line in inert(diff).splitlines():
        is_header = is_diff_header(line)
        say(indent + (click.style(line, dim=True) if is_header else click.style(line, fg=_DIFF_COLOURS.get(line[:1]))))


def _colour_setting() -> bool | None:
    """None leaves it to click, which colours only a terminal."""
    return False if os.environ.get("NO_COLOR") else None
