"""Every command, with its arguments, flags and choices, as `--help` gives them."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.compatibility.surface import ANY_VALUE, NO_VALUE
from tests.support import BIN, PATIENCE

_POSITIONAL = re.compile(r"(?:\[[^\]]*\]|\{[^}]*\}|[^\s\[{])+(?: \| -)?")
_CHOICES = re.compile(r"[\[{]+([\w-]+(?:\|[\w-]+)+)[\]}]+")


def probe(surface, shop):
    def help_of(command):
        program, *words = command.split()
        line = [BIN / program, *words, "--help"]
        return subprocess.check_output(line, cwd=shop.repo.root, text=True, timeout=PATIENCE)

    waiting = ["bicameral", "bicameral-mcp", "bicameral-mcp setup"]
    with ThreadPoolExecutor(2) as pool:
        while waiting:
            pages = dict(zip(waiting, pool.map(help_of, waiting), strict=True))
            waiting = [f"{command} {each}" for command, page in pages.items() for each in read(surface, command, page)]


def read(surface, command, page):
    """Record one page of help, and return the subcommands that it lists."""
    usage = " ".join(page.partition("\n\n")[0].split()).partition("[OPTIONS]")[2]
    options, _, listing = page.partition("\nOptions:\n")[2].partition("\n\n")
    for entry in re.split(r"\n(?=  -)", options):
        _read_option(surface, command, entry)
    if "COMMAND" in usage:
        return re.findall(r"^  ([a-z][\w-]*)", listing, re.MULTILINE)
    for position, word in enumerate(_POSITIONAL.findall(usage), 1):
        surface.takes(command, f"argument {position}", _values(word))
        if "..." in word:
            surface.takes(command, f"more of argument {position}", _values(word))
        if not word.startswith("["):
            surface.needs(command, f"argument {position}")
    return []


def _read_option(surface, command, entry):
    words = re.split(r"\s\s+", entry.strip())[0].replace(",", "").replace(" / ", " ").split()
    flags = [word for word in words if word.startswith("-")]
    value = " ".join(words[len(flags) :])
    is_optional = value.startswith("[") and not _CHOICES.fullmatch(value)
    for flag in flags:
        surface.takes(command, flag, [*_values(value), *[NO_VALUE] * is_optional] if value else [NO_VALUE])
    if re.search(r"required\]$", entry.strip()):
        surface.needs(command, flags[-1])


def _values(placeholder):
    choices = _CHOICES.fullmatch(placeholder)
    return choices[1].split("|") if choices else [ANY_VALUE]
